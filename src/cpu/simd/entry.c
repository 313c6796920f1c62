// The engine's table, through which the rest of the program reaches this build of the vector code.
#include "cpu/jit/target.h"
#include "cpu/trace/tracer.h"

extern const Engine engine PER_ENGINE(engine);

static void run(const Tape *tape, Slot *slots, const float *operands, int count) {
    unsigned mode = flush_tiny_numbers();
    interpret(NULL, tape, slots, operands, count);
    restore_float_mode(mode);
}

static Tracer *tracer_new(Arena *arena, const Routines *routines) {
    Tracer *tracer = ARENA_NEW(arena, Tracer);
    tracer->routines = routines;
    tracer->arena = arena;
    tracer->scratch = arena_child(arena);
    tracer->pixel_slots = ARENA_ARRAY(arena, Slot, routines->shading_slots);
    if (routines->bounce) tracer->bounce_slots = ARENA_ARRAY(arena, Slot, routines->shading_slots);
    tracer->instance_slots = ARENA_ARRAY(arena, Slot, routines->instance_slots);
    tracer->pruner = pruner_new(arena, routines->longest_kernel, routines->instance_slots);
    tracer->nursery = (Nursery){&engine, &tracer->pruner, tracer->scratch};
    return tracer;
}

static bool draw(Tracer *tracer, const Frame *frame, const RenderJob *job, int x, int y) {
    unsigned mode = flush_tiny_numbers();
    tracer->frame = frame;
    draw_tile(tracer, job, x, y);
    restore_float_mode(mode);
    return tracer->has_met_shape;
}

static void ask(Tracer *tracer, const Frame *frame, const Tape *tape, Slot *slots) {
    tracer->frame = frame;
    interpret(tracer, tape, slots, NULL, 1);
}

static void paint(Tracer *tracer, const Frame *frame, const float (*points)[3],
                  const float (*normals)[3], int count, SurfaceSample *samples) {
    enum { INSTANCE, POINT, NORMAL = 4, VIEW = 7, UV = 10 };
    Slot args[QUERY_MAX_NUMBERS], results[SURFACE_NUMBERS], mask;
    Question question = {
        .query = QUERY_SURFACE, .mask = (Mask *)mask.lanes, .vectors = vectors_for(count)};
    memset(&mask, 0, sizeof mask);
    memset(&mask, 0xff, (size_t)count * sizeof(float));
    memset(args, 0, sizeof args);
    for (int i = 0; i < count; i++)
        for (int axis = 0; axis < 3; axis++) {
            args[POINT + axis].lanes[i] = points[i][axis];
            args[VIEW + axis].lanes[i] = args[NORMAL + axis].lanes[i] = normals[i][axis];
            // A matcap is seen from the front.
            if (axis < 2) args[UV + axis].lanes[i] = (1 + normals[i][axis]) / 2;
        }
    for (int i = 0; i < QUERY_MAX_NUMBERS; i++) question.args[i] = vectors_of(&args[i]);
    for (int i = 0; i < SURFACE_NUMBERS; i++) question.results[i] = vectors_of(&results[i]);
    tracer->frame = frame;
    find_nearest(tracer, question.args + POINT, count, vectors_of(&args[INSTANCE]));
    answer_points(tracer, &question);
    for (int i = 0; i < count; i++)
        for (int k = 0; k < SURFACE_NUMBERS; k++) samples[i].numbers[k] = results[k].lanes[i];
}

const Engine engine = {ENGINE_NAME, LANES, ENGINE_TARGET, run,  find_ranges,
                       tracer_new,  draw,  ask,           paint};
