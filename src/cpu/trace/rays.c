// Answers the queries that go along a ray. Each is a search whose visits solve for the hit or march
// the rays through an instance, and fold what they find into the answer.
#include "cpu/trace/tracer.h"

enum { ARG_DIRECTION = 3, ARG_FAR = 6, ARG_TOLERANCE, ARG_SPREAD };

// A trace finds distance, instance and steps; a shadow how lit a ray is, by which instance and
// where; a glow its three colors.
enum {
    FOUND_DISTANCE = 0,
    FOUND_INSTANCE,
    FOUND_STEPS,
    FOUND_LIT = 0,
    FOUND_DARKEST = 2,
    FOUND_COUNT = 3
};

static Floats *found(const Search *search, int which) {
    return search->findings[which];
}

static float *found_lanes(const Search *search, int which) {
    return (float *)found(search, which);
}

static void solve_plane(const Search *search, const Instance *instance, VectorSet vectors,
                        Floats *ts) {
    float plane[4]; // The row that gives the height, which as a copy can stay in registers.
    memcpy(plane, data_of(search->tracer, instance) + DATA_TO_LOCAL + 4, sizeof plane);
    EACH_VECTOR (v, vectors)
        *ts++ = -local_point(plane, 0, search->origin, v) /
                local_direction(plane, 0, search->direction, v);
}

// Where the rays meet an instance that needs no march, for each of the vectors in turn; or NULL.
static const Floats *solve(const Search *search, const Instance *instance, VectorSet vectors) {
    Slot *slots = search->tracer->instance_slots;
    const Tape *ray = search->tracer->routines->further[instance->distance].ray;
    if (instance->is_plane) {
        solve_plane(search, instance, vectors, vectors_of(&slots[MARCH_SHARE]));
        return vectors_of(&slots[MARCH_SHARE]);
    }
    if (!ray || search->spread) return NULL;
    const float *data = data_of(search->tracer, instance);
    float place[DATA_LOW];
    memcpy(place, data + DATA_TO_LOCAL, sizeof place);
    int count = 0;
    EACH_VECTOR (v, vectors) {
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            vectors_of(&slots[MARCH_POINT + axis])[count] =
                local_point(place, axis, search->origin, v);
            vectors_of(&slots[MARCH_AHEAD + axis])[count] =
                local_direction(place, axis, search->direction, v);
        }
        count++;
    }
    interpret(NULL, ray, slots, data + DATA_OPERANDS, count * LANES);
    return vectors_of(&slots[MARCH_SHARE]);
}

// How far behind its place a glass surface counts when hits are compared.
#define GLASS_YIELD(search, tolerance, t)                                                          \
    ((float)SCENE_GLASS_YIELD *                                                                    \
     ((tolerance) + (float)(search)->tracer->routines->scene->shading.tolerance_rate * (t)))

static void keep_solved_hits(Search *search, int index, VectorSet vectors, const Floats *ts) {
    const Instance *instance = instance_at(search->tracer, index);
    Floats *distances = found(search, FOUND_DISTANCE), *instances = found(search, FOUND_INSTANCE);
    Mask any = {0};
    EACH_VECTOR (v, vectors) {
        Floats t = *ts++, rank = t;
        if (instance->is_glass) rank += GLASS_YIELD(search, search->tolerance[v], t);
        Mask meets = (t > 0) & (rank < search->far[v]);
        any |= meets;
        search->far[v] = choose(meets, rank, search->far[v]);
        distances[v] = choose(meets, t, distances[v]);
        instances[v] = choose(meets, splat((float)index), instances[v]);
    }
    search->tracer->has_met_shape |= !instance->is_plane && bits_of(any);
}

static void trace_instance(Search *search, int index, VectorSet vectors) {
    Tracer *tracer = search->tracer;
    const Instance *instance = instance_at(tracer, index);
    const Floats *solved = solve(search, instance, vectors);
    if (solved) {
        keep_solved_hits(search, index, vectors, solved);
        return;
    }
    march_instance(search, ERRAND_HIT, index, vectors);
    tracer->has_met_shape |= tracer->finished_count > 0;
    float *far = (float *)search->far, *distances = found_lanes(search, FOUND_DISTANCE);
    float *instances = found_lanes(search, FOUND_INSTANCE);
    const Slot *finished = tracer->finished;
    bool counts_steps = tracer->routines->counts_steps;
    for (int i = 0; i < tracer->finished_count; i++) {
        int lane = (int)finished[MARCH_LANE].lanes[i];
        float t = finished[MARCH_X].lanes[i];
        if (counts_steps) {
            found_lanes(search, FOUND_STEPS)[lane] += finished[FINISHED_STEPS].lanes[i];
            if (!(finished[MARCH_W].lanes[i] >= 1)) continue;
        }
        float rank = t;
        if (instance->is_glass)
            rank += GLASS_YIELD(search, ((const float *)search->tolerance)[lane], t);
        if (!(rank < far[lane])) continue;
        far[lane] = rank;
        distances[lane] = t;
        instances[lane] = (float)index;
    }
}

static void keep_solved_shadows(Search *search, VectorSet vectors, const Floats *ts) {
    Floats *lit = found(search, FOUND_LIT), *sources = found(search, FOUND_INSTANCE);
    EACH_VECTOR (v, vectors) {
        Floats t = *ts++;
        Mask meets = (t > 0) & (t < search->far[v]);
        if (!bits_of(meets)) continue;
        lit[v] = choose(meets, splat(0), lit[v]);
        sources[v] = choose(meets, splat(-1), sources[v]);
        search->far[v] = choose(meets, splat(-1), search->far[v]);
    }
}

static void shade_with_instance(Search *search, int index, VectorSet vectors) {
    const Tracer *tracer = search->tracer;
    const Floats *solved = solve(search, instance_at(tracer, index), vectors);
    if (solved) {
        keep_solved_shadows(search, vectors, solved);
        return;
    }
    march_instance(search, search->spread ? ERRAND_PENUMBRA : ERRAND_ANY_HIT, index, vectors);
    float *far = (float *)search->far, *lit = found_lanes(search, FOUND_LIT);
    float source = source_number(tracer, index);
    bool has_darkness = search->spread || tracer->routines->counts_steps;
    for (int i = 0; i < tracer->finished_count; i++) {
        int lane = (int)tracer->finished[MARCH_LANE].lanes[i];
        float left = has_darkness ? 1 - tracer->finished[MARCH_W].lanes[i] : 0;
        if (!(left < lit[lane])) continue;
        lit[lane] = left > 0 ? left : 0;
        if (left <= 0) far[lane] = -1;
        if (!search->spread) continue;
        found_lanes(search, FOUND_INSTANCE)[lane] = source;
        found_lanes(search, FOUND_DARKEST)[lane] = tracer->finished[MARCH_DARKEST].lanes[i];
    }
}

// Readies the instance slots for the material at the point where each finished ray glowed most.
static void place_glow_points(const Search *search, const float *data) {
    Tracer *tracer = search->tracer;
    Slot *slots = tracer->instance_slots;
    for (int i = 0; i < tracer->finished_count; i++) {
        int lane = (int)tracer->finished[MARCH_LANE].lanes[i];
        for (int axis = 0; axis < 3; axis++) {
            float direction = ((const float *)search->direction[axis])[lane];
            slots[PAINT_NORMAL + axis].lanes[i] = -direction;
            slots[PAINT_POINT + axis].lanes[i] = ((const float *)search->origin[axis])[lane] +
                                                 direction * tracer->finished[MARCH_Y].lanes[i];
        }
    }
    const Floats *world[PAINT_VIEW];
    for (int i = 0; i < PAINT_VIEW; i++) world[i] = vectors_of(&slots[i]);
    for (int v = 0; v < vectors_for(tracer->finished_count); v++) {
        Floats local[PAINT_FIELDS] = {0};
        for (int axis = 0; axis < 3; axis++) {
            local[PAINT_POINT + axis] = local_point(data, axis, world + PAINT_POINT, (size_t)v);
            local[PAINT_VIEW + axis] = local[PAINT_NORMAL + axis] =
                local_direction(data, axis, world + PAINT_NORMAL, (size_t)v);
        }
        for (int i = 0; i < PAINT_FIELDS; i++) vectors_of(&slots[i])[v] = local[i];
    }
}

static void glow_with_instance(Search *search, int index, VectorSet vectors) {
    Tracer *tracer = search->tracer;
    const Instance *instance = instance_at(tracer, index);
    march_instance(search, ERRAND_GLOW, index, vectors);
    if (tracer->finished_count == 0) return;
    if (tracer->routines->kernels[instance->surface]->reads_lanes)
        place_glow_points(search, data_of(tracer, instance));
    run_surface(tracer, instance, tracer->finished_count);
    const Slot *emission = &tracer->instance_slots[PAINT_FIELDS + surface_offset(SURFACE_EMISSION)];
    for (int i = 0; i < tracer->finished_count; i++) {
        int lane = (int)tracer->finished[MARCH_LANE].lanes[i];
        float amount = tracer->finished[MARCH_Z].lanes[i];
        for (int color = 0; color < 3 && amount > 0; color++)
            found_lanes(search, color)[lane] += amount * emission[color].lanes[i];
    }
}

typedef struct {
    Visit *visit;
    unsigned holds;
    float start[FOUND_COUNT];
} Method;

static const Method METHODS[] = {
    [QUERY_TRACE] = {trace_instance, HOLDS_OPAQUE | HOLDS_GLASS, {0, -1, 0}},
    [QUERY_TRACE_GLASS] = {trace_instance, HOLDS_GLASS, {0, -1, 0}},
    [QUERY_SHADOW] = {shade_with_instance, HOLDS_OPAQUE, {1}},
    [QUERY_PENUMBRA] = {shade_with_instance, HOLDS_OPAQUE, {1}},
    [QUERY_PENUMBRA_SOURCE] = {shade_with_instance, HOLDS_OPAQUE, {1, -1, 0}},
    [QUERY_GLOW] = {glow_with_instance, HOLDS_GLOW, {0, 0, 0}},
};

void answer_rays(Tracer *tracer, const Question *question) {
    const Method *method = &METHODS[question->query];
    Floats unread[FOUND_COUNT][VECTORS], *findings[FOUND_COUNT];
    for (int i = 0; i < FOUND_COUNT; i++)
        findings[i] = question->results[i] ? question->results[i] : unread[i];
    Floats reach[VECTORS];
    Search search = search_for(tracer, question, reach);
    search.holds = method->holds;
    search.visit = method->visit;
    search.findings = findings;
    search.direction = question->args + ARG_DIRECTION;
    search.tolerance = question->args[ARG_TOLERANCE];
    search.spread = question->args[ARG_SPREAD];
    bool is_trace = method->visit == trace_instance;
    for (int v = 0; v < search.vectors; v++) {
        Floats far = question->args[ARG_FAR][v];
        search_enlist(&search, v, question->mask[v] & (far > 0), far);
        findings[0][v] = is_trace ? far : splat(method->start[0]);
    }
    bool adds_up = method->visit == glow_with_instance || tracer->routines->counts_steps;
    for (int i = 1; i < FOUND_COUNT; i++)
        if (question->results[i] || adds_up)
            fill(findings[i], search.vectors, splat(method->start[i]));
    search_run(&search);
}
