// Many fractals come as an estimate of distance that is never negative, and so has no solid. A
// sheet where a formula only touches zero has none either, and must stay nothing. The two differ in
// how the value rises from its zeros: in a straight line from a sheet, and raggedly from a fractal.
#include "mesh/plan.h"
#include "mesh/sample/sampler.h"

enum { SAMPLES = 256, DESCENT_STEPS = 8 };

// Shares of the solid's size: a fractal's thickness, and how far from a zero its rise is tested.
#define THICKNESS 0.002F
#define RISE 0.02F

static const Function *distance_of(const Scene *scene, const Instance *instances, int count) {
    Scene some = *scene;
    some.instances.items = (Instance *)instances;
    some.instances.count = count;
    return scene_distance(&some, DISTANCE_VALUE, false);
}

// Moves the places towards zeros. Returns false on meeting a value that is clearly inside.
static bool descend(const Sampler *sampler, Vec *places, const float *steps, Vec *normals) {
    for (int round = 0; round < DESCENT_STEPS; round++) {
        const Tangent *tangents = sampler_tangents(sampler, places, steps, SAMPLES);
        for (int i = 0; i < SAMPLES; i++) {
            if (tangents[i].value <= -4 * sampler->grid->grain * tangents[i].slope) return false;
            float distance = tangents[i].value / tangents[i].slope;
            if (!(distance > steps[i] && distance < sampler->grid->size)) continue;
            normals[i] = tangents[i].normal;
            places[i] -= normals[i] * (distance + sampler->grid->thinnest / 2);
        }
    }
    return true;
}

// The value to take from the field to give it a thickness, or 0 if it needs none.
static float level_of(const Sampler *sampler, const Box *box) {
    const Grid *grid = sampler->grid;
    Vec places[SAMPLES], normals[SAMPLES] = {0}, sides[2 * SAMPLES];
    float steps[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        uint64_t bits = hash_mix(hash_mix(1, (uint64_t)i), 2);
        Vec shares =
            (Vec){(uint16_t)bits, (uint16_t)(bits >> 16), (uint16_t)(bits >> 32)} / 0x1p16F;
        places[i] = (vec_load(box->low) + box_size(box) * shares) / grid->unit;
        steps[i] = grid->thinnest / 2;
    }
    const Tangent *first = sampler_tangents(sampler, places, steps, SAMPLES);
    if (!descend(sampler, places, steps, normals)) return 0;
    float rise = RISE * grid->size, slope = 0;
    for (int i = 0; i < 2 * SAMPLES; i++)
        sides[i] = places[i / 2] + normals[i / 2] * (i % 2 ? rise : -rise);
    const float *at_zeros = sampler_values(sampler, places, SAMPLES),
                *beside = sampler_values(sampler, sides, 2 * SAMPLES);
    int zero_count = 0, ragged_count = 0;
    for (int i = 0; i < SAMPLES; i++, beside += 2) {
        if (!(at_zeros[i] < THICKNESS * grid->size * first[i].slope)) continue;
        if (at_zeros[i] > 0 && (beside[0] <= 0 || beside[1] <= 0)) return 0;
        zero_count++;
        slope += logf(first[i].slope);
        ragged_count += fminf(beside[0], beside[1]) < 0.5F * rise * first[i].slope;
    }
    return 2 * ragged_count > zero_count ? THICKNESS * grid->size * expf(slope / (float)zero_count)
                                         : 0;
}

static float level_of_instance(const Frame *frame, const BvhNode *leaf, const Cpu *cpu) {
    const Scene *scene = frame->scene;
    Field *field = field_new(distance_of(scene, &scene->instances.items[leaf->instance], 1),
                             frame->uniforms, cpu->engine);
    Arena *arena = arena_new();
    Grid grid = grid_around(&leaf->box, (Detail){0}, false);
    Sampler sampler = {&grid, field_worker_new(field, arena), .tape = field_tape(field),
                       .scratch = arena};
    float level = level_of(&sampler, &leaf->box);
    arena_free(arena);
    field_free(field);
    return level;
}

// One instance speaks for all that share its kernel, unless it has no solid.
const Function *unsigned_thicken(const Frame *frame, double cell, const Cpu *cpu) {
    const Scene *scene = frame->scene;
    Graph *graph = scene->graph;
    const Function *whole = scene_distance(scene, DISTANCE_VALUE, false);
    const Node *point = ir_variable(graph, 3, false, "p"), *least = NULL;
    bool *is_signed = ARENA_ARRAY(graph_arena(graph), bool, scene->kernels.count);
    const Bvh *trees[] = {&frame->still, &frame->moving};
    for (int i = 0; i < COUNT_OF(trees); i++)
        for (int at = 0; at < trees[i]->count; at++) {
            const BvhNode *leaf = &trees[i]->leaves[at];
            if (!(vec_greatest(box_size(&leaf->box)) > 0)) continue;
            const Instance *instance = &scene->instances.items[leaf->instance];
            float level = is_signed[instance->distance] ? 0 : level_of_instance(frame, leaf, cpu);
            if ((is_signed[instance->distance] = !(level > 0))) continue;
            level *= fmaxf(1, (float)cell / (THICKNESS * vec_greatest(box_size(&leaf->box))));
            const Node *own = ir_result(
                graph, ir_call(graph, (Closure){distance_of(scene, instance, 1)}, &point), 0);
            least = least ?: ir_result(graph, ir_call(graph, (Closure){whole}, &point), 0);
            least = ir_op(graph, OP_MIN, least,
                          ir_op(graph, OP_SUB, own, ir_number(graph, level), NULL), NULL);
        }
    return least ? ir_close(graph, "scene", CAPTURE_NOTHING, &point, 1, &least, 1).function : whole;
}
