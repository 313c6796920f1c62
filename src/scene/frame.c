// The numbers of a scene at one moment. All that is live is one program, which each update runs
// once; the parts that never move are sorted into their hierarchy only at the start.
#include <math.h>

#include "formula/program.h"
#include "scene/hierarchy.h"

typedef LIST(int) Indices;

typedef struct FrameState {
    Arena *arena;
    const Program *view, *live;
    Indices live_operands, moving_parts;
    double *values, *results;
    Branch *leaves, *branches; // For the moving parts.
} FrameState;

// The box in the world around a part's own box.
static Branch leaf_of(const Frame *frame, int index) {
    const Part *part = &frame->scene->parts.items[index];
    const float *row = frame->operands + part->row;
    Branch leaf = {.part = index, .glow = row[ROW_GLOW]};
    leaf.holds = (part->is_glass ? HOLDS_GLASS : HOLDS_OPAQUE) | (part->glows ? HOLDS_GLOW : 0);
    for (int i = 0; i < 3; i++) {
        double low = 0, high = 0;
        for (int j = 0; j < 3; j++) {
            const float *to_local = &row[ROW_TO_LOCAL + 4 * j];
            double a = to_local[i] * ((double)row[ROW_LOW + j] - to_local[3]);
            double b = to_local[i] * ((double)row[ROW_HIGH + j] - to_local[3]);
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

static void sort_parts(Frame *frame) {
    const Scene *scene = frame->scene;
    FrameState *state = frame->state;
    state->leaves = ARENA_ARRAY(state->arena, Branch, scene->parts.count);
    int still_count = 0;
    for (int i = 0; i < scene->parts.count; i++) {
        const Part *part = &scene->parts.items[i];
        if (part->is_endless)
            LIST_PUSH(state->arena, &frame->endless, i);
        else if (part->moves)
            LIST_PUSH(state->arena, &state->moving_parts, i);
        else
            state->leaves[still_count++] = leaf_of(frame, i);
    }
    frame->still = hierarchy_build(state->leaves, still_count,
                                   ARENA_ARRAY(state->arena, Branch, 2 * still_count));
    state->branches = ARENA_ARRAY(state->arena, Branch, 2 * state->moving_parts.count);
}

Frame *frame_new(const Scene *scene, double time, int width, int height) {
    Arena *arena = arena_new();
    Frame *frame = ARENA_NEW(arena, Frame);
    frame->scene = scene;
    frame->state = ARENA_NEW(arena, FrameState);
    frame->state->arena = arena;
    set_uniforms(frame, time, width, height);
    prepare_operands(frame);
    sort_parts(frame);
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
    for (int i = 0; i < state->moving_parts.count; i++)
        state->leaves[i] = leaf_of(frame, state->moving_parts.items[i]);
    frame->moving = hierarchy_build(state->leaves, state->moving_parts.count, state->branches);
}
