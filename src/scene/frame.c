// The numbers of a scene at one moment. All that is live is one program, which each update runs
// once; the instances that never move are sorted into their BVH only at the start.
#include "scene/frame.h"

#include "ir/program/program.h"

// How many operands or instances make one thread's job.
enum { OPERANDS_IN_A_JOB = 1 << 14, LEAVES_IN_A_JOB = 1 << 10 };

typedef LIST(int) Indices;

typedef struct FrameState {
    Arena *arena;
    Pool *pool;
    const Program *view, *live;
    Indices live_operands;
    double *values, *results;
    BvhNode *moving_leaves;
} FrameState;

// The box in the world around an instance's own box.
static BvhNode leaf_of(const Frame *frame, int index) {
    const Instance *instance = &frame->scene->instances.items[index];
    const float *data = frame->operands + instance->data;
    BvhNode leaf = {.instance = index, .glow = data[DATA_GLOW]};
    leaf.holds =
        (instance->is_glass ? HOLDS_GLASS : HOLDS_OPAQUE) | (instance->glows ? HOLDS_GLOW : 0);
    for (int i = 0; i < 3; i++) {
        double low = 0, high = 0;
        for (int j = 0; j < 3; j++) {
            const float *to_local = &data[DATA_TO_LOCAL + 4 * j];
            double a = to_local[i] * ((double)data[DATA_LOW + j] - to_local[3]);
            double b = to_local[i] * ((double)data[DATA_HIGH + j] - to_local[3]);
            low += a < b ? a : b;
            high += a < b ? b : a;
        }
        leaf.box.low[i] = (float)low, leaf.box.high[i] = (float)high;
    }
    return leaf;
}

static void set_uniforms(Frame *frame, double time, int width, int height) {
    const Scene *scene = frame->scene;
    frame->uniforms =
        ARENA_ARRAY(frame->state->arena, float, UNIFORM_PARAMS + scene->uniform_count);
    frame->uniforms[UNIFORM_TIME] = (float)time;
    frame->uniforms[UNIFORM_RESOLUTION] = (float)width;
    frame->uniforms[UNIFORM_RESOLUTION + 1] = (float)height;
    LIST_EACH (param, &scene->params)
        for (int i = 0; i < param->width; i++)
            frame->uniforms[param->slot + i] = (float)param->values[i];
}

typedef struct {
    Frame *frame;
    bool *has_live; // For each job.
} Conversion;

static int job_end(int job, int size, int count) {
    return count - job * size < size ? count : (job + 1) * size;
}

static void convert_operands(void *context, int job, int worker) {
    (void)worker;
    const Conversion *conversion = context;
    const Scene *scene = conversion->frame->scene;
    bool has_live = false;
    int end = job_end(job, OPERANDS_IN_A_JOB, scene->operands.count);
    for (int i = job * OPERANDS_IN_A_JOB; i < end; i++) {
        conversion->frame->operands[i] = (float)scene->operands.items[i].value;
        has_live |= scene->operands.items[i].live != NULL;
    }
    conversion->has_live[job] = has_live;
}

static void prepare_operands(Frame *frame) {
    const Scene *scene = frame->scene;
    FrameState *state = frame->state;
    Arena *arena = state->arena;
    int count = scene->operands.count, jobs = count / OPERANDS_IN_A_JOB + 1;
    frame->operands = arena_take(arena, (size_t)count * sizeof(float));
    Conversion conversion = {frame, ARENA_ARRAY(arena, bool, jobs)};
    pool_run(state->pool, jobs, convert_operands, &conversion);
    NodeList live = {0};
    for (int job = 0; job < jobs; job++) {
        int end = conversion.has_live[job] ? job_end(job, OPERANDS_IN_A_JOB, count) : 0;
        for (int i = job * OPERANDS_IN_A_JOB; i < end; i++) {
            if (!scene->operands.items[i].live) continue;
            LIST_PUSH(arena, &live, scene->operands.items[i].live);
            LIST_PUSH(arena, &state->live_operands, i);
        }
    }
    state->live = program_of_nodes(arena, live.items, live.count);
    state->view = program_of_nodes(arena, (const Node *[]){scene->eye, scene->target}, 2);
    state->values = ARENA_ARRAY(arena, double, state->live->length + state->view->length);
    state->results = ARENA_ARRAY(arena, double, live.count + state->view->result_count);
}

typedef struct {
    const Frame *frame;
    BvhNode *leaves;
    int count;
} Placing;

static void place_leaves(void *context, int job, int worker) {
    (void)worker;
    const Placing *placing = context;
    for (int i = job * LEAVES_IN_A_JOB; i < job_end(job, LEAVES_IN_A_JOB, placing->count); i++)
        placing->leaves[i] = leaf_of(placing->frame, placing->leaves[i].instance);
}

// So far, the leaves need only name their instances.
static void build_bvh(const Frame *frame, Bvh *bvh, BvhNode *leaves) {
    FrameState *state = frame->state;
    pool_run(state->pool, bvh->count / LEAVES_IN_A_JOB + 1, place_leaves,
             &(Placing){frame, leaves, bvh->count});
    bvh->leaves = leaves;
    bvh_build(bvh, state->arena, state->pool);
}

// The still leaves fill one array from its start, and the moving ones from its end.
static void sort_instances(Frame *frame) {
    const Scene *scene = frame->scene;
    FrameState *state = frame->state;
    int count = scene->instances.count;
    BvhNode *leaves = arena_take(state->arena, (size_t)count * sizeof(BvhNode));
    for (int i = 0; i < count; i++) {
        const Instance *instance = &scene->instances.items[i];
        if (instance->is_endless)
            LIST_PUSH(state->arena, &frame->endless, i);
        else if (instance->moves)
            leaves[count - ++frame->moving.count].instance = i;
        else
            leaves[frame->still.count++].instance = i;
    }
    state->moving_leaves = leaves + count - frame->moving.count;
    build_bvh(frame, &frame->still, leaves);
}

Frame *frame_new(const Scene *scene, double time, int width, int height, Pool *pool) {
    Arena *arena = arena_new();
    Frame *frame = ARENA_NEW(arena, Frame);
    frame->scene = scene;
    frame->state = ARENA_NEW(arena, FrameState);
    frame->state->arena = arena;
    frame->state->pool = pool;
    set_uniforms(frame, time, width, height);
    prepare_operands(frame);
    sort_instances(frame);
    frame_update(frame, false);
    return frame;
}

void frame_free(Frame *frame) {
    if (frame) arena_free(frame->state->arena);
}

void frame_update(Frame *frame, bool keep_view) {
    FrameState *state = frame->state;
    if (!keep_view) {
        program_run(state->view, frame->uniforms, NULL, state->values, state->results);
        for (int i = 0; i < 3; i++) {
            frame->uniforms[UNIFORM_EYE + i] = (float)state->results[i];
            frame->uniforms[UNIFORM_TARGET + i] = (float)state->results[3 + i];
        }
    }
    program_run(state->live, frame->uniforms, NULL, state->values, state->results);
    for (int i = 0; i < state->live_operands.count; i++)
        frame->operands[state->live_operands.items[i]] = (float)state->results[i];
    build_bvh(frame, &frame->moving, state->moving_leaves);
}
