// The numbers of a scene at one moment. All that is live is one program, which each update runs
// once; the instances that never move are sorted into their BVH only at the start.
#include <math.h>

#include "ir/program/program.h"
#include "scene/bvh.h"

typedef LIST(int) Indices;

typedef struct FrameState {
    Arena *arena;
    const Program *view, *live;
    Indices live_operands, moving_instances;
    double *values, *results;
    BvhNode *leaves, *nodes; // For the moving instances.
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

static void prepare_operands(Frame *frame) {
    const Scene *scene = frame->scene;
    FrameState *state = frame->state;
    Arena *arena = state->arena;
    NodeList live = {0};
    frame->operands = ARENA_ARRAY(arena, float, scene->operands.count);
    for (int i = 0; i < scene->operands.count; i++) {
        frame->operands[i] = (float)scene->operands.items[i].value;
        if (!scene->operands.items[i].live) continue;
        LIST_PUSH(arena, &live, scene->operands.items[i].live);
        LIST_PUSH(arena, &state->live_operands, i);
    }
    state->live = program_of_nodes(arena, live.items, live.count);
    state->view = program_of_nodes(arena, (const Node *[]){scene->eye, scene->target}, 2);
    state->values = ARENA_ARRAY(arena, double, state->live->length + state->view->length);
    state->results = ARENA_ARRAY(arena, double, live.count + state->view->result_count);
}

static void sort_instances(Frame *frame) {
    const Scene *scene = frame->scene;
    FrameState *state = frame->state;
    state->leaves = ARENA_ARRAY(state->arena, BvhNode, scene->instances.count);
    int still_count = 0;
    for (int i = 0; i < scene->instances.count; i++) {
        const Instance *instance = &scene->instances.items[i];
        if (instance->is_endless)
            LIST_PUSH(state->arena, &frame->endless, i);
        else if (instance->moves)
            LIST_PUSH(state->arena, &state->moving_instances, i);
        else
            state->leaves[still_count++] = leaf_of(frame, i);
    }
    frame->still =
        bvh_build(state->leaves, still_count, ARENA_ARRAY(state->arena, BvhNode, 2 * still_count));
    state->nodes = ARENA_ARRAY(state->arena, BvhNode, 2 * state->moving_instances.count);
}

Frame *frame_new(const Scene *scene, double time, int width, int height) {
    Arena *arena = arena_new();
    Frame *frame = ARENA_NEW(arena, Frame);
    frame->scene = scene;
    frame->state = ARENA_NEW(arena, FrameState);
    frame->state->arena = arena;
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
    for (int i = 0; i < state->moving_instances.count; i++)
        state->leaves[i] = leaf_of(frame, state->moving_instances.items[i]);
    frame->moving = bvh_build(state->leaves, state->moving_instances.count, state->nodes);
}
