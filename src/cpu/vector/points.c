// Answers the queries about a point. For each part in turn, the vectors that have a lane to do with
// it are gathered whole into the part slots, so nothing is moved lane by lane.
#include "cpu/vector/tracer.h"

// The vectors gathered for one part.
typedef struct {
    Tracer *tracer;
    const Part *part;
    const float *row;
    int count;
    bool is_whole;       // No other lane of the batch needs an answer.
    int from[VECTORS];   // Where each came from.
    Mask lanes[VECTORS]; // Which of its lanes matter.
} Gathering;

static void gather_begin(Gathering *gathering, Tracer *tracer, int part) {
    gathering->tracer = tracer;
    gathering->part = part_at(tracer, part);
    gathering->row = row_of(tracer, gathering->part);
    gathering->count = 0;
    gathering->is_whole = false;
}

static inline void gather(Gathering *gathering, int v, Mask lanes) {
    gathering->from[gathering->count] = v;
    gathering->lanes[gathering->count] = lanes;
    gathering->count += bits_of(lanes) != 0;
}

static inline Floats *slot_at(const Gathering *gathering, int slot, int k) {
    return &vectors_of(&gathering->tracer->part_slots[slot])[k];
}

static inline void place_point(const Gathering *gathering, const Floats *const *point, int k,
                               int v) {
    for (int axis = 0; axis < 3; axis++)
        *slot_at(gathering, WALK_POINT + axis, k) =
            local_point(gathering->row, axis, point, (size_t)v);
}

static Box box_around(const Gathering *gathering, float margin) {
    Box box;
    for (int axis = 0; axis < 3; axis++) {
        Floats least = splat(INFINITY), greatest = -least;
        for (int k = 0; k < gathering->count; k++) {
            Floats at = *slot_at(gathering, WALK_POINT + axis, k);
            least = choose(gathering->lanes[k], lesser(at, least), least);
            greatest = choose(gathering->lanes[k], greater(at, greatest), greatest);
        }
        box.low[axis] = least_lane(least) - margin;
        box.high[axis] = greatest_lane(greatest) + margin;
    }
    return box;
}

// The part's distance tape, for use within `margin` of the gathered points.
static const Tape *distance_tape(const Gathering *gathering, float margin) {
    Tracer *tracer = gathering->tracer;
    const Tape *tape = tracer->routines->kernels[gathering->part->distance];
    if (!tracer->routines->skips || !pruner_is_worthwhile(tape)) return tape;
    Box box = box_around(gathering, margin);
    pruner_start(&tracer->pruner, tape, &box, 1);
    find_ranges(&tracer->pruner, gathering->row + ROW_OPERANDS);
    return pruner_shorten(&tracer->pruner, 0, tracer->scratch);
}

static void run_distance(const Gathering *gathering, const Tape *tape) {
    interpret(NULL, tape, gathering->tracer->part_slots, gathering->row + ROW_OPERANDS,
              gathering->count * LANES);
}

// From the gathered point at `k` to the part's box; 0 inside it.
static inline Floats box_gap(const Gathering *gathering, int k) {
    Floats gap[3];
    for (int axis = 0; axis < 3; axis++) {
        Floats at = *slot_at(gathering, WALK_POINT + axis, k);
        gap[axis] = greater(
            greater(gathering->row[ROW_LOW + axis] - at, at - gathering->row[ROW_HIGH + axis]),
            splat(0));
    }
    return length3(gap[0], gap[1], gap[2]);
}

// The findings of a search among points: a distance within which parts matter, and a part.
enum { FOUND_LIMIT, FOUND_PART };

// Gathers the points that are within their limit of the part's box, and leaves their clearances.
static void measure(Gathering *gathering, const Search *search, int part, VectorSet vectors) {
    Tracer *tracer = search->tracer;
    gather_begin(gathering, tracer, part);
    EACH_VECTOR (v, vectors) {
        place_point(gathering, search->origin, gathering->count, (int)v);
        Floats gap = box_gap(gathering, gathering->count);
        Mask is_near = (gap <= 0) | (gap < search->findings[FOUND_LIMIT][v]);
        if (!tracer->routines->skips) is_near |= -1;
        gather(gathering, (int)v, (search->far[v] >= 0) & is_near);
    }
    if (gathering->count == 0) return;
    ArenaMark mark = arena_mark(tracer->scratch);
    run_distance(gathering, distance_tape(gathering, 0));
    arena_rewind(tracer->scratch, mark);
    for (int k = 0; k < gathering->count; k++) {
        Floats gap = box_gap(gathering, k), *clearance = slot_at(gathering, WALK_CLEARANCE, k);
        *clearance = choose(gap > 0, greater(*clearance, gap), *clearance);
    }
}

static void visit_clearance(Search *search, int part, VectorSet vectors) {
    Gathering gathering;
    measure(&gathering, search, part, vectors);
    for (int k = 0; k < gathering.count; k++) {
        Floats *least = &search->findings[FOUND_LIMIT][gathering.from[k]];
        *least = choose(gathering.lanes[k], lesser(*slot_at(&gathering, WALK_CLEARANCE, k), *least),
                        *least);
    }
}

static void visit_medium(Search *search, int part, VectorSet vectors) {
    Gathering gathering;
    measure(&gathering, search, part, vectors);
    for (int k = 0; k < gathering.count; k++) {
        Floats *last = &search->findings[FOUND_PART][gathering.from[k]];
        Mask is_inside = gathering.lanes[k] & (*slot_at(&gathering, WALK_CLEARANCE, k) < 0);
        *last = choose(is_inside, greater(splat((float)part), *last), *last);
    }
}

static void visit_nearest(Search *search, int part, VectorSet vectors) {
    if (part_at(search->tracer, part)->is_endless) return;
    Gathering gathering;
    measure(&gathering, search, part, vectors);
    for (int k = 0; k < gathering.count; k++) {
        Floats *least = &search->findings[FOUND_LIMIT][gathering.from[k]];
        Floats *nearest = &search->findings[FOUND_PART][gathering.from[k]];
        Floats distance = absolute(*slot_at(&gathering, WALK_CLEARANCE, k));
        Mask is_nearer = gathering.lanes[k] & (distance < *least);
        *least = choose(is_nearer, distance, *least);
        *nearest = choose(is_nearer, splat((float)part), *nearest);
    }
}

static void answer_by_search(Tracer *tracer, const Question *question) {
    bool is_medium = question->query == QUERY_MEDIUM;
    Floats far[VECTORS], other[VECTORS], widest = splat(0);
    Floats *findings[] = {is_medium ? other : question->results[0],
                          is_medium ? question->results[0] : other};
    for (int v = 0; v < question->vectors; v++) {
        Floats limit = is_medium ? splat(0) : question->args[3][v];
        far[v] = choose(question->mask[v], splat(0), splat(-1));
        widest = choose(question->mask[v], greater(limit, widest), widest);
        findings[FOUND_LIMIT][v] = limit;
        findings[FOUND_PART][v] = splat(-1);
    }
    Search search = search_for(tracer, question, far);
    search.holds = is_medium ? HOLDS_GLASS : HOLDS_OPAQUE;
    search.visit = is_medium ? visit_medium : visit_clearance;
    search.findings = findings;
    search.margin = greatest_lane(widest);
    search_run(&search);
}

// The first search looks this far, in sizes of the scene, and each further one ten times as far.
#define NEAREST_REACH 1e-3F
enum { NEAREST_SEARCHES = 5 };

void find_nearest(Tracer *tracer, const Floats *const *point, int count, Floats *parts) {
    Floats far[VECTORS], limits[VECTORS], *findings[] = {limits, parts};
    Search search = {.tracer = tracer, .origin = point, .vectors = vectors_for(count), .far = far};
    search.holds = HOLDS_OPAQUE | HOLDS_GLASS;
    search.visit = visit_nearest;
    search.findings = findings;
    search.margin = NEAREST_REACH * tracer->routines->span;
    for (int v = 0; v < search.vectors; v++) parts[v] = splat(-1);
    for (int i = 0; i < NEAREST_SEARCHES; i++, search.margin *= 10) {
        for (int v = 0; v < search.vectors; v++) {
            far[v] = choose((parts[v] < 0) & (lane_numbers() < (float)(count - v * LANES)),
                            splat(0), splat(-1));
            limits[v] = splat(search.margin);
        }
        search_run(&search);
    }
}

enum { ARG_PART, ARG_POINT, ARG_SPACING = 4, ARG_NORMAL = 4, ARG_UV = 7 };

// `values` holds one vector for each gathered one, or with no stride one for all.
static void scatter(const Gathering *gathering, Floats *result, const Floats *values,
                    size_t stride) {
    if (!result) return;
    const int *from = gathering->from, *end = from + gathering->count;
    if (gathering->is_whole)
        for (; from < end; from++, values += stride) result[*from] = *values;
    for (const Mask *lanes = gathering->lanes; from < end; from++, lanes++, values += stride)
        result[*from] = choose(*lanes, *values, result[*from]);
}

// Sums the clearances at the corners of a tetrahedron, each times its own direction.
static void sample_slope(const Gathering *gathering, const Question *question,
                         Floats slope[3][VECTORS]) {
    static const float CORNERS[4][3] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
    Floats centre[3][VECTORS], widest = splat(0);
    const Floats *spacing = question->args[ARG_SPACING];
    for (int k = 0; k < gathering->count; k++) {
        place_point(gathering, question->args + ARG_POINT, k, gathering->from[k]);
        widest = choose(gathering->lanes[k], greater(spacing[gathering->from[k]], widest), widest);
        for (int axis = 0; axis < 3; axis++) {
            centre[axis][k] = *slot_at(gathering, WALK_POINT + axis, k);
            slope[axis][k] = splat(0);
        }
    }
    ArenaMark mark = arena_mark(gathering->tracer->scratch);
    const Tape *tape = distance_tape(gathering, greatest_lane(widest));
    for (int corner = 0; corner < 4; corner++) {
        const float *sign = CORNERS[corner];
        for (int axis = 0; axis < 3; axis++)
            for (int k = 0; k < gathering->count; k++)
                *slot_at(gathering, WALK_POINT + axis, k) =
                    mul_add(splat(sign[axis]), spacing[gathering->from[k]], centre[axis][k]);
        run_distance(gathering, tape);
        for (int axis = 0; axis < 3; axis++)
            for (int k = 0; k < gathering->count; k++)
                slope[axis][k] = mul_add(splat(sign[axis]), *slot_at(gathering, WALK_CLEARANCE, k),
                                         slope[axis][k]);
    }
    arena_rewind(gathering->tracer->scratch, mark);
}

static void answer_normal(const Gathering *gathering, const Question *question) {
    const float *turn = gathering->row + ROW_TO_LOCAL;
    if (gathering->part->is_plane) {
        for (int axis = 0; axis < 3; axis++) {
            Floats up = splat(turn[4 + axis]);
            scatter(gathering, question->results[axis], &up, 0);
        }
        return;
    }
    Floats slope[3][VECTORS];
    sample_slope(gathering, question, slope);
    for (int k = 0; k < gathering->count; k++) {
        Floats x = slope[0][k], y = slope[1][k], z = slope[2][k];
        Floats scale = 1 / greater(length3(x, y, z), splat((float)OP_TINY));
        for (int axis = 0; axis < 3; axis++)
            slope[axis][k] = scale * mul_add(splat(turn[axis]), x,
                                             mul_add(splat(turn[4 + axis]), y, turn[8 + axis] * z));
    }
    for (int axis = 0; axis < 3; axis++)
        scatter(gathering, question->results[axis], slope[axis], 1);
}

static void answer_surface(const Gathering *gathering, const Question *question) {
    Tracer *tracer = gathering->tracer;
    bool varies = tracer->routines->kernels[gathering->part->surface]->reads_lanes;
    for (int k = 0; k < gathering->count && varies; k++) {
        int v = gathering->from[k];
        place_point(gathering, question->args + ARG_POINT, k, v);
        for (int axis = 0; axis < 3; axis++)
            *slot_at(gathering, PAINT_NORMAL + axis, k) =
                local_direction(gathering->row, axis, question->args + ARG_NORMAL, (size_t)v);
        for (int i = 0; i < 2; i++)
            *slot_at(gathering, PAINT_UV + i, k) = question->args[ARG_UV + i][v];
    }
    run_surface(tracer, gathering->part, varies ? gathering->count * LANES : LANES);
    for (int i = 0; i < SURFACE_NUMBERS; i++)
        scatter(gathering, question->results[i], slot_at(gathering, PAINT_FIELDS + i, 0), varies);
}

static void answer_gathered(const Gathering *gathering, const Question *question) {
    (question->query == QUERY_NORMAL ? answer_normal : answer_surface)(gathering, question);
}

// Most batches see a single part, and then no answer has to be fitted in among others.
static bool answer_one_part(Tracer *tracer, const Question *question) {
    const Floats *parts = question->args[ARG_PART];
    float part = parts[0][0];
    if (!(part >= 0 && part < (float)tracer->routines->scene->parts.count)) return false;
    Gathering gathering;
    gather_begin(&gathering, tracer, (int)part);
    gathering.is_whole = true;
    Mask others = {0};
    int vectors = question->vectors;
    for (int v = 0; v < vectors; v++) {
        others |= question->mask[v] & (parts[v] != part);
        gathering.from[v] = v;
        gathering.lanes[v] = question->mask[v];
    }
    gathering.count = vectors;
    if (bits_of(others)) return false;
    answer_gathered(&gathering, question);
    return true;
}

static void answer_part_by_part(Tracer *tracer, const Question *question) {
    Floats left[VECTORS]; // The part of each lane that has no answer yet, else -1.
    int vectors = question->vectors;
    for (int v = 0; v < vectors; v++)
        left[v] = choose(question->mask[v], question->args[ARG_PART][v], splat(-1));
    for (int i = 0; i < SURFACE_NUMBERS; i++)
        if (question->results[i]) fill(question->results[i], vectors, splat(0));
    float part_count = (float)tracer->routines->scene->parts.count;
    for (int first = 0; first < vectors;) {
        unsigned waiting = bits_of((left[first] >= 0) & (left[first] < part_count));
        if (!waiting) {
            first++;
            continue;
        }
        float part = left[first][__builtin_ctz(waiting)];
        Gathering gathering;
        gather_begin(&gathering, tracer, (int)part);
        for (int v = first; v < vectors; v++) {
            Mask is_this = left[v] == part;
            gather(&gathering, v, is_this);
            left[v] = choose(is_this, splat(-1), left[v]);
        }
        answer_gathered(&gathering, question);
    }
}

void answer_points(Tracer *tracer, const Question *question) {
    if (question->query != QUERY_NORMAL && question->query != QUERY_SURFACE)
        answer_by_search(tracer, question);
    else if (!answer_one_part(tracer, question))
        answer_part_by_part(tracer, question);
}
