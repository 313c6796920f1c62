// Answers the queries about what is near a point. Each is a search whose visits measure the points
// against one instance, and fold the clearances into the answer.
#include "cpu/trace/gathering.h"

// The findings of a search among points: a distance within which instances matter, and an instance.
enum { FOUND_LIMIT, FOUND_INSTANCE };

typedef void Fold(Floats *const findings[], size_t v, float instance, Mask lanes, Floats clearance);

// Gathers the points that are within their limit of the instance's box, and their squared gaps to
// it.
static void gather_near(Gathering *gathering, const Search *search, VectorSet vectors,
                        Floats gaps[]) {
    const float *data = gathering->data;
    bool skips = search->tracer->routines->skips;
    EACH_VECTOR (v, vectors) {
        Floats at[3], gap = splat(0), limit = search->findings[FOUND_LIMIT][v];
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            at[axis] = local_point(data, axis, search->origin, v);
            Floats side =
                greater(data[DATA_LOW + axis] - at[axis], at[axis] - data[DATA_HIGH + axis]);
            side = greater(side, splat(0));
            gap = mul_add(side, side, gap);
        }
        Mask lanes = search->far[v] >= 0;
        if (skips) lanes &= gap <= greater(limit, splat(0)) * limit;
        if (!bits_of(lanes)) continue;
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++)
            *slot_at(gathering, MARCH_POINT + axis, gathering->count) = at[axis];
        gaps[gathering->count] = gap;
        gather(gathering, (int)v, lanes);
    }
}

static void find_clearances(const Gathering *gathering) {
    Tracer *tracer = gathering->tracer;
    const Tape *tape = distance_tape(gathering);
    ArenaMark mark = arena_mark(tracer->scratch);
    if (tracer->routines->skips && pruner_pays(tape, gathering->count)) {
        const Floats *point[3];
        for (int axis = 0; axis < 3; axis++)
            point[axis] = slot_at(gathering, MARCH_POINT + axis, 0);
        Box box = box_around(gathering, point, 0, gathering->count, 0);
        pruner_start(&tracer->pruner, tape, &box, 1);
        find_ranges(&tracer->pruner, gathering->data + DATA_OPERANDS);
        tape = pruner_shorten(&tracer->pruner, 0, tracer->scratch);
    }
    run_distance(gathering, tape, gathering->count);
    arena_rewind(tracer->scratch, mark);
}

ALWAYS_INLINE void measure(const Search *search, int instance, float number, VectorSet vectors,
                           Fold *fold) {
    Gathering gathering;
    gather_begin(&gathering, search->tracer, instance);
    if (gathering.instance->is_plane) {
        EACH_VECTOR (v, vectors)
            fold(search->findings, v, number, search->far[v] >= 0,
                 local_point(gathering.data, 1, search->origin, v));
        return;
    }
    Floats gaps[VECTORS];
    gather_near(&gathering, search, vectors, gaps);
    if (gathering.count == 0) return;
    find_clearances(&gathering);
    for (int k = 0; k < gathering.count; k++) {
        Floats clearance = *slot_at(&gathering, MARCH_CLEARANCE, k);
        clearance = choose(gaps[k] > 0, greater(clearance, root(gaps[k])), clearance);
        fold(search->findings, (size_t)gathering.from[k], number, gathering.lanes[k], clearance);
    }
}

ALWAYS_INLINE void fold_medium(Floats *const findings[], size_t v, float instance, Mask lanes,
                               Floats clearance) {
    findings[FOUND_INSTANCE][v] =
        greater(only_in(lanes & (clearance < 0), splat(instance)), findings[FOUND_INSTANCE][v]);
}

ALWAYS_INLINE void fold_nearest(Floats *const findings[], size_t v, float instance, Mask lanes,
                                Floats clearance) {
    Mask is_nearer = lanes & (absolute(clearance) < findings[FOUND_LIMIT][v]);
    findings[FOUND_LIMIT][v] = choose(is_nearer, absolute(clearance), findings[FOUND_LIMIT][v]);
    findings[FOUND_INSTANCE][v] = choose(is_nearer, splat(instance), findings[FOUND_INSTANCE][v]);
}

ALWAYS_INLINE void fold_source(Floats *const findings[], size_t v, float source, Mask lanes,
                               Floats clearance) {
    Mask is_nearer = lanes & (clearance < findings[FOUND_LIMIT][v]);
    findings[FOUND_LIMIT][v] = choose(is_nearer, clearance, findings[FOUND_LIMIT][v]);
    findings[FOUND_INSTANCE][v] = choose(is_nearer, splat(source), findings[FOUND_INSTANCE][v]);
}

static void visit_clearance(Search *search, int instance, VectorSet vectors) {
    measure(search, instance, source_number(search->tracer, instance), vectors, fold_source);
}

static void visit_medium(Search *search, int instance, VectorSet vectors) {
    measure(search, instance, (float)instance, vectors, fold_medium);
}

static void visit_nearest(Search *search, int instance, VectorSet vectors) {
    if (!instance_at(search->tracer, instance)->is_endless)
        measure(search, instance, (float)instance, vectors, fold_nearest);
}

void answer_proximity(Tracer *tracer, const Question *question) {
    bool is_medium = question->query == QUERY_MEDIUM;
    Floats far[VECTORS], unread[2][VECTORS], widest = splat(0);
    Floats *findings[] = {is_medium ? unread[0] : question->results[0] ?: unread[0],
                          question->results[is_medium ? 0 : 1] ?: unread[1]};
    Search search = search_for(tracer, question, far);
    for (int v = 0; v < question->vectors; v++) {
        Floats limit = is_medium ? splat(0) : question->args[3][v];
        search_enlist(&search, v, question->mask[v], splat(0));
        widest = choose(question->mask[v], greater(limit, widest), widest);
        findings[FOUND_LIMIT][v] = limit;
        findings[FOUND_INSTANCE][v] = splat(-1);
    }
    search.holds = is_medium ? HOLDS_GLASS : HOLDS_OPAQUE;
    search.visit = is_medium ? visit_medium : visit_clearance;
    search.findings = findings;
    search.margin = max_lane(widest);
    search_run(&search);
}

// The first search looks this far, in sizes of the scene, and each further one ten times as far.
#define NEAREST_REACH 1e-3F
enum { NEAREST_SEARCHES = 5 };

void find_nearest(Tracer *tracer, const Floats *const *point, int count, Floats *instances) {
    Floats far[VECTORS], limits[VECTORS], *findings[] = {limits, instances};
    Search search = {.tracer = tracer, .origin = point, .vectors = vectors_for(count), .far = far};
    search.holds = HOLDS_OPAQUE | HOLDS_GLASS;
    search.visit = visit_nearest;
    search.findings = findings;
    search.margin = NEAREST_REACH * tracer->routines->span;
    for (int v = 0; v < search.vectors; v++) instances[v] = splat(-1);
    for (int i = 0; i < NEAREST_SEARCHES; i++) {
        search.active = 0;
        for (int v = 0; v < search.vectors; v++) {
            search_enlist(&search, v,
                          (instances[v] < 0) & (lane_numbers() < (float)(count - v * LANES)),
                          splat(0));
            limits[v] = splat(search.margin);
        }
        search_run(&search);
        search.margin *= 10;
    }
}
