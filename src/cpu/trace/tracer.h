// What the files of the vector code share.
#pragma once

#include "base/map.h"
#include "cpu/simd/simd.h"
#include "cpu/tape/atlas.h"

// A bit for each vector of a batch.
typedef uint64_t VectorSet;

#define EACH_VECTOR(v, set)                                                                        \
    for (VectorSet v##_rest = (set), v;                                                            \
         v##_rest && ((v) = (VectorSet)__builtin_ctzll(v##_rest), 1); v##_rest &= v##_rest - 1)

// Further rays that wait for their turn: each one's pixel, then its numbers.
typedef struct {
    Slot slots[1 + RAY_MAX_NUMBERS];
    int count;
} RayBatch;

// Beside the slots from MARCH_LANE to MARCH_DARKEST, a finished ray has the number of its steps.
enum { FINISHED_STEPS = MARCH_DARKEST + 1 };

// An instance's atlas, and the epoch in which that was last known to be current.
typedef struct {
    Atlas *atlas;
    unsigned epoch, calls;
    float share; // What it has cost of late, as a share of what the whole tape would have.
} Plot;

struct Tracer {
    const Routines *routines;
    const Frame *frame;
    Arena *arena, *scratch;
    Slot *pixel_slots, *bounce_slots, *instance_slots, *side_slots;
    Slot waiting[MARCH_SLOTS];         // Rays that have paused in an instance.
    Slot finished[FINISHED_STEPS + 1]; // Rays that are through with it.
    int waiting_count, finished_count;
    bool has_met_shape;       // Other than a plane, since the tracer was made.
    bool has_met_hidden_face; // In this tile.
    bool trusts_distances;    // No source is given, so that shading looks for no witness.
    Pruner pruner;
    Nursery nursery;
    Map plots;                // By instance.
    LIST(RayBatch *) pending; // A stack; those above `pending_count` are spare.
    int pending_count;
    struct Wavefront *wavefront; // Made when full light first needs it.
    const struct PhotonMap *photons;
};

// One query's slots.
typedef struct {
    Query query;
    const Floats *args[QUERY_MAX_NUMBERS];
    Floats *results[SURFACE_NUMBERS]; // NULL for what nothing reads.
    const Mask *mask;                 // The lanes that are asking.
    unsigned same_args;
    int vectors;
} Question;

// The rays or points of a query on their way through the BVH.
typedef struct Search Search;

typedef void Visit(Search *search, int instance, VectorSet vectors);

struct Search {
    Tracer *tracer;
    const Floats *const *origin, *const *direction; // Points have no direction.
    const Floats *tolerance, *spread;               // Only a penumbra has a spread.
    int vectors;
    unsigned same_args;
    unsigned holds; // The kinds of instance to visit.
    float margin;   // An instance matters within this of its box.
    Visit *visit;
    Floats **findings;
    Floats *far;      // Negative in a lane that is not searching, or no longer. For a point, 0.
    VectorSet active; // The vectors with a lane that set out to search.
};

// Sets the lanes of one vector out on the search, as far as they are to go.
static inline void search_enlist(Search *search, int v, Mask lanes, Floats far) {
    search->far[v] = choose(lanes, far, splat(-1));
    search->active |= (VectorSet)(bits_of(lanes) != 0) << v;
}

static inline Search search_for(Tracer *tracer, const Question *question, Floats *far) {
    return (Search){.tracer = tracer,
                    .origin = question->args,
                    .vectors = question->vectors,
                    .same_args = question->same_args,
                    .far = far};
}

// Visits every instance that a lane may come near, and perhaps a few more.
void search_run(Search *search) PER_ENGINE(search_run);

// Marches the search's rays through an instance. Those that found something are left in `finished`.
void march_instance(const Search *search, Errand errand, int index, VectorSet vectors)
    PER_ENGINE(march_instance);

void answer_rays(Tracer *tracer, const Question *question) PER_ENGINE(answer_rays);
void answer_proximity(Tracer *tracer, const Question *question) PER_ENGINE(answer_proximity);
void answer_leaders(Tracer *tracer, const Question *question) PER_ENGINE(answer_leaders);
void answer_points(Tracer *tracer, const Question *question) PER_ENGINE(answer_points);

// With a NULL tracer, the tape must have no queries.
void interpret(Tracer *tracer, const Tape *tape, Slot *slots, const float *operands, int count)
    PER_ENGINE(interpret);
void find_ranges(Pruner *pruner, const float *operands) PER_ENGINE(find_ranges);
void draw_tile(Tracer *tracer, const RenderJob *job, int x, int y) PER_ENGINE(draw_tile);

// For each point, the instance with an end whose surface is nearest, or -1.
void find_nearest(Tracer *tracer, const Floats *const *point, int count, Floats *instances)
    PER_ENGINE(find_nearest);

// The material of one instance at its own points and normals, which are in the instance slots.
static inline void run_surface(Tracer *tracer, const Instance *instance, int count) {
    const Scene *scene = tracer->routines->scene;
    const float *operands = tracer->frame->operands + instance->data + DATA_OPERANDS +
                            scene->kernels.items[instance->distance].operand_count;
    interpret(NULL, tracer->routines->kernels[instance->surface], tracer->instance_slots, operands,
              count);
}

static inline const Instance *instance_at(const Tracer *tracer, int index) {
    return &tracer->routines->scene->instances.items[index];
}

static inline unsigned traits_of(const Tracer *tracer, const Instance *instance) {
    return tracer->routines->scene->kernels.items[instance->distance].traits;
}

// What a query about a source gives for an instance.
static inline float source_number(const Tracer *tracer, int index) {
    bool understates = traits_of(tracer, instance_at(tracer, index)) & KERNEL_UNDERSTATES;
    return understates && !tracer->trusts_distances ? (float)index : -1;
}

static inline const float *data_of(const Tracer *tracer, const Instance *instance) {
    return tracer->frame->operands + instance->data;
}

// As many as the instance slots, for work that must leave those alone.
static inline Slot *side_slots(Tracer *tracer) {
    if (!tracer->side_slots)
        tracer->side_slots = ARENA_ARRAY(tracer->arena, Slot, tracer->routines->instance_slots);
    return tracer->side_slots;
}

void run_by_atlas(Tracer *tracer, const Instance *instance, int count) PER_ENGINE(run_by_atlas);

// Runs one of an instance's tapes on the instance slots. Where that is its whole distance, pruned
// ones may stand in.
static inline void run_kernel(Tracer *tracer, const Instance *instance, const Tape *tape,
                              int count) {
    if (tape == tracer->routines->further[instance->distance].mapped && tracer->routines->skips)
        run_by_atlas(tracer, instance, count);
    else
        interpret(NULL, tape, tracer->instance_slots, data_of(tracer, instance) + DATA_OPERANDS,
                  count);
}

// One coordinate of a world vector in an instance's own axes.
static inline Floats to_local(const float *data, int axis, const Floats *const *world, size_t v,
                              float offset) {
    const float *turn = data + DATA_TO_LOCAL + 4 * (size_t)axis;
    return mul_add(
        splat(turn[0]), world[0][v],
        mul_add(splat(turn[1]), world[1][v], mul_add(splat(turn[2]), world[2][v], splat(offset))));
}

static inline Floats local_point(const float *data, int axis, const Floats *const *world,
                                 size_t v) {
    return to_local(data, axis, world, v, data[DATA_TO_LOCAL + 4 * axis + 3]);
}

static inline Floats local_direction(const float *data, int axis, const Floats *const *world,
                                     size_t v) {
    return to_local(data, axis, world, v, 0);
}
