// A thin wall, a narrow gap or a sharp edge can cross an edge twice. The field then dips to the
// other side of zero, and the edge is split in that dip. So walls and gaps far thinner than a leaf
// stay whole, and sharp edges do not fray.
//
// An edge whose ends are near different faces is scanned for where the field comes closest to zero.
// The deepest place there is found by intersecting tangent lines (Kelley's cutting planes).
#include "mesh/contour/tetrahedra.h"
#include "mesh/sample/roots.h"

enum {
    SLOT_EDGES = 400,
    STEPS = 10,
    MAX_ROUNDS = 8,
    // Each split makes new edges. After some generations of them, only walls and gaps are followed.
    GENERATIONS = 6,
    THIN_GENERATIONS = 8,
    MAX_TURNS = 4,
    NO_POINT = -1
};

// The cosine between two gradients that are taken for one face's.
#define SAME_FACE 0.9F
// The depth of a thin wall, as a share of the length of an edge through it.
#define THIN_WALL 0.03F

// Values and slopes are signed so that the ends are positive. Places are distances along the edge.
typedef struct {
    float place, value, slope;
} End;

typedef struct {
    int from, to;
    End ends[2];
    float length, steepest, sign;
    float place, floor; // Where the tangent lines meet.
    int point;          // That splits the edge.
    int round;          // Of the search at this place.
    bool needs_scan;
    bool must_be_thin;             // Only a wall or a gap is worth a split.
    bool leaves_start, leaves_end; // The field is known to move away from zero at that end.
    float values[STEPS + 1];       // Of the scan.
    unsigned inside_samples;
    int next_sample;
} Dip;

typedef struct {
    const Sampler *sampler;
    Complex *complex;
    int first_added,
        first_new; // The first point that a dip added, and that the last generation did.
    int generation;
    LIST(Dip) dips;
    Map dip_on; // By edge.
} Search;

// Returns whether the field may still reach zero between the ends.
static bool aim(Dip *dip) {
    End a = dip->ends[0], b = dip->ends[1];
    float width = b.place - a.place,
          run = (b.value - a.value - b.slope * width) / (a.slope - b.slope);
    if (!(run > 0.02F * width && run < 0.98F * width))
        run = run > 0.5F * width ? 0.98F * width : 0.02F * width;
    float from_a = a.value + a.slope * run, from_b = b.value + b.slope * (run - width);
    dip->place = a.place + run;
    dip->floor = from_a < from_b ? from_a : from_b;
    return dip->floor < 0;
}

static void consider(Search *search, int from, int to) {
    int newer = from < to ? to : from;
    const Point *a = &search->complex->points.items[from], *b = &search->complex->points.items[to];
    bool is_same_side = a->is_inside == b->is_inside;
    if (newer < search->first_new) return;
    // An edge from a point in a thin, curved wall may leave it and come back, and does no harm.
    bool must_be_thin = search->generation >= GENERATIONS || a->is_in_wall || b->is_in_wall;
    if (!is_same_side && must_be_thin) return;
    // At a jump the field has no slope to follow.
    if (newer >= search->first_added &&
        !(fabsf(a->value - b->value) <=
          2 * fmaxf(a->slope, b->slope) * vec_length(b->position - a->position)))
        return;
    bool is_one_face = vec_dot(a->direction, b->direction) > SAME_FACE;
    Vec along = b->position - a->position;
    // Just under a face, a slot shows in neither end's gradient. Leaves around a slot are small,
    // or hold its corners.
    float short_edge = search->sampler->grid->size / SLOT_EDGES;
    is_one_face = is_one_face && vec_square(along) > short_edge * short_edge &&
                  !(is_same_side && (a->is_at_corner || b->is_at_corner));
    if (is_one_face && !is_same_side) return;
    float sign = a->is_inside ? -1 : 1;
    float start = sign * vec_dot(a->direction, along), end = sign * vec_dot(b->direction, along);
    if (is_one_face && !(start < 0 && end > 0)) return;
    if (a->key > b->key) {
        consider(search, to, from);
        return;
    }
    float length = vec_length(along), steepest = a->slope > b->slope ? a->slope : b->slope;
    Dip dip = {from,
               to,
               {{0, fabsf(a->value), start * a->slope / length},
                {length, fabsf(b->value), end * b->slope / length}},
               length,
               steepest,
               sign,
               .point = NO_POINT,
               .needs_scan = !is_one_face,
               .must_be_thin = must_be_thin,
               .leaves_start = start > 0,
               .leaves_end = (b->is_inside == a->is_inside ? end : -end) < 0};
    bool may_dip =
        is_one_face ? aim(&dip) : fabsf(a->value) + fabsf(b->value) < 1.1F * steepest * length;
    if (!may_dip || map_get(&search->dip_on, edge_key(from, to))) return;
    bool is_across_wall =
        !search->generation && is_same_side && vec_dot(a->direction, b->direction) < -SAME_FACE;
    if (!is_across_wall && box_tree_touches(&search->sampler->thickets, a->position, b->position))
        return;
    index_add(search->sampler->scratch, &search->dip_on, edge_key(from, to), search->dips.count);
    LIST_PUSH(search->sampler->scratch, &search->dips, dip);
}

static Vec position_on(const Search *search, const Dip *dip, float place) {
    const Point *points = search->complex->points.items;
    Vec from = points[dip->from].position;
    return from + (points[dip->to].position - from) * (place / dip->length);
}

// An edge that is short, or has both ends close to the surface, may only graze a gap's side.
static bool is_through_wall(const Search *search, const Dip *dip, float value) {
    const Point *a = &search->complex->points.items[dip->from],
                *b = &search->complex->points.items[dip->to];
    float short_edge = search->sampler->grid->size / SLOT_EDGES;
    return vec_dot(a->direction, b->direction) < -SAME_FACE && dip->length > short_edge &&
           fabsf(value) < THIN_WALL * dip->length * dip->steepest &&
           fmaxf(fabsf(a->value), fabsf(b->value)) > 0.1F * short_edge * dip->steepest;
}

static void add_point(Search *search, Dip *dip, float value) {
    Complex *complex = search->complex;
    const Point *a = &complex->points.items[dip->from], *b = &complex->points.items[dip->to];
    Point point = {position_on(search, dip, dip->place),
                   .key = key_between(a->key, b->key),
                   .value = value,
                   .is_in_wall = is_through_wall(search, dip, value),
                   .slope = dip->steepest,
                   .is_inside = value_is_inside(value)};
    for (int axis = 0; axis < 3; axis++)
        point.index.at[axis] =
            a->index.at[axis] == b->index.at[axis] ? a->index.at[axis] : OFF_LATTICE;
    if (grid_is_on_border(search->sampler->grid, point.index)) return;
    dip->point = complex->points.count;
    LIST_PUSH(search->sampler->scratch, &complex->points, point);
}

// The values are those at the dip's place, and a step before and after it. Returns whether the
// search goes on.
static bool narrow(Search *search, Dip *dip, const float values[3], float step) {
    const Grid *grid = search->sampler->grid;
    int round = ++dip->round;
    float value = dip->sign * values[0], depth = -value / dip->steepest;
    // A field that is zero throughout its solid has no depth, but stays zero to both sides.
    bool is_level = dip->sign > 0 && values[0] == 0 && values[1] == 0 && values[2] == 0;
    if (is_level || (depth > grid->thinnest / 3 && (round >= 3 || value < dip->floor / 2))) {
        add_point(search, dip, values[0]);
        return false;
    }
    float slope = dip->sign * (values[2] - values[1]) / (2 * step);
    Vec position = position_on(search, dip, dip->place);
    dip->ends[slope > 0] = (End){dip->place, value, slope};
    if (round < MAX_ROUNDS && aim(dip) && dip->floor < -grid->thinnest / 3 * dip->steepest)
        return true;
    if (depth > 6 * grid->grain && depth <= grid->thinnest / 3 && values[0] * dip->sign < 0 &&
        dip->ends[0].slope < -0.5F * dip->steepest)
        LIST_PUSH(search->sampler->scratch, &search->complex->suspects, (Suspect){position});
    return false;
}

// Splits the edge if its values cross the surface more than once, and deeply. Otherwise keeps them
// for a closer look, and returns true.
static bool read_scan(Search *search, Dip *dip, const float *inner) {
    const Point *a = &search->complex->points.items[dip->from],
                *b = &search->complex->points.items[dip->to];
    float *values = dip->values;
    bool sides[STEPS + 1];
    for (int i = 1; i < STEPS; i++) sides[i] = value_is_inside(values[i] = inner[i - 1]);
    values[0] = a->value, values[STEPS] = b->value, sides[0] = a->is_inside,
    sides[STEPS] = b->is_inside;
    // Noise has dips at every scale, and splitting would never end.
    int turn_count = 0;
    for (int i = 1; i < STEPS; i++)
        turn_count += (values[i] > values[i - 1]) != (values[i + 1] > values[i]) &&
                      fabsf(values[i] - values[i - 1]) > 1e-3F * fabsf(values[i]);
    if (turn_count >= MAX_TURNS) return false;
    int first = 1, last = STEPS - 1, deepest = 0;
    while (first < STEPS && sides[first] == sides[0]) first++;
    while (last > 0 && sides[last] == sides[STEPS]) last--;
    for (int i = first; i <= last; i++)
        if (sides[i] != sides[0] && (!deepest || fabsf(values[i]) > fabsf(values[deepest])))
            deepest = i;
    if (deepest && fabsf(values[deepest]) > search->sampler->grid->thinnest / 3 * dip->steepest) {
        dip->place = dip->length / STEPS * (float)deepest;
        add_point(search, dip, values[deepest]);
        return false;
    }
    // From here on, a sample that only just crossed counts as a low place on its neighbours' side.
    for (int i = 0; i <= STEPS; i++) {
        bool is_inside = i <= last ? sides[0] : sides[STEPS];
        dip->inside_samples |= (unsigned)is_inside << i;
        values[i] = sides[i] == is_inside ? fabsf(values[i]) : -fabsf(values[i]);
    }
    dip->next_sample = 0;
    return true;
}

// Aims at the next place in a scan where the values turn back from zero, if there is one.
static bool aim_at_next_turn(Dip *dip) {
    const float *values = dip->values;
    float spacing = dip->length / STEPS, steep = 1.1F * dip->steepest;
    while (dip->needs_scan && dip->point == NO_POINT && dip->next_sample <= STEPS) {
        int i = dip->next_sample++, before = i - (i > 0), after = i + (i < STEPS);
        bool is_inside = dip->inside_samples >> before & 1;
        if (is_inside != (dip->inside_samples >> after & 1) || values[i] > values[before] ||
            (i < STEPS && values[i] >= values[after]) ||
            values[i] > 0.6F * dip->steepest * spacing || (i == 0 && dip->leaves_start) ||
            (i == STEPS && dip->leaves_end))
            continue;
        dip->sign = is_inside ? -1 : 1;
        dip->round = 0;
        dip->ends[0] = (End){spacing * (float)before, values[before], -steep};
        dip->ends[1] = (End){spacing * (float)after, values[after], steep};
        if (aim(dip)) return true;
    }
    return false;
}

// Lists the dips that are worth a search, and returns their number.
static int scan(Search *search, Dip **open) {
    Vec *places = SCRATCH(search->sampler, Vec, (STEPS - 1) * search->dips.count);
    int count = 0;
    LIST_EACH (dip, &search->dips)
        for (int i = 1; dip->needs_scan && i < STEPS; i++)
            places[count++] = position_on(search, dip, dip->length / STEPS * (float)i);
    const float *values = sampler_values(search->sampler, places, count);
    count = 0;
    LIST_EACH (dip, &search->dips) {
        if (!dip->needs_scan || (read_scan(search, dip, values) && aim_at_next_turn(dip)))
            open[count++] = dip;
        if (dip->needs_scan) values += STEPS - 1;
    }
    return count;
}

static void search_dips(Search *search) {
    float step = search->sampler->grid->thinnest / 2;
    Dip **open = SCRATCH(search->sampler, Dip *, search->dips.count);
    int count = scan(search, open);
    Vec *places = SCRATCH(search->sampler, Vec, 3 * count);
    while (count > 0) {
        const float shifts[3] = {0, -step, step};
        for (int i = 0; i < 3 * count; i++)
            places[i] = position_on(search, open[i / 3], open[i / 3]->place + shifts[i % 3]);
        const float *values = sampler_values(search->sampler, places, 3 * count);
        int left = 0;
        for (int i = 0; i < count; i++, values += 3)
            if (narrow(search, open[i], values, step) || aim_at_next_turn(open[i]))
                open[left++] = open[i];
        count = left;
    }
}

// A sharp edge that an edge clips only gets a notch, but a gap would get a bridge and a wall a
// hole. Those dips are told by their faces, which are back to back.
static void keep_thin_dips(Search *search) {
    const Point *points = search->complex->points.items;
    Bracket *brackets = SCRATCH(search->sampler, Bracket, 2 * search->dips.count);
    int count = 0;
    LIST_EACH (dip, &search->dips)
        for (int end = 0; dip->must_be_thin && dip->point != NO_POINT && end < 2; end++) {
            const Point *in = &points[dip->point], *out = &points[end ? dip->to : dip->from];
            brackets[count++] = in->is_inside
                                    ? (Bracket){in->position, out->position, in->value, out->value}
                                    : (Bracket){out->position, in->position, out->value, in->value};
        }
    const SurfacePoint *faces = roots_describe(search->sampler, brackets, count);
    LIST_EACH (dip, &search->dips) {
        if (!dip->must_be_thin || dip->point == NO_POINT) continue;
        bool is_thin = vec_dot(faces[0].normal, faces[1].normal) < -SAME_FACE;
        bool is_too_late = search->generation == GENERATIONS + THIN_GENERATIONS;
        if (is_thin && is_too_late)
            LIST_PUSH(search->sampler->scratch, &search->complex->suspects,
                      (Suspect){points[dip->point].position, .is_lost = true});
        if (!is_thin || is_too_late) dip->point = NO_POINT;
        faces += 2;
    }
}

// Edges are split in the order of their keys, so that neighbours cut a face alike.
static void split(const Search *search, Tetrahedron tetrahedron, const bool *has_dip,
                  Complex *result) {
    const Point *points = result->points.items;
    int best = -1, best_point = NO_POINT;
    for (int edge = 0; edge < 6; edge++) {
        int a = tetrahedron.points[tetrahedron_edges[edge][0]];
        int b = tetrahedron.points[tetrahedron_edges[edge][1]];
        int dip = has_dip[a] && has_dip[b] ? index_at(&search->dip_on, edge_key(a, b)) : -1;
        int point = dip < 0 ? NO_POINT : search->dips.items[dip].point;
        if (point != NO_POINT && (best < 0 || points[point].key < points[best_point].key))
            best = edge, best_point = point;
    }
    for (int end = 0; best >= 0 && end < 2; end++)
        split(search, tetrahedron_half(tetrahedron, best, end, best_point), has_dip, result);
    if (best < 0) LIST_PUSH(search->sampler->scratch, &result->tetrahedra, tetrahedron);
}

// Returns whether any edge was split.
static bool split_generation(Search search) {
    Complex *complex = search.complex;
    int before = complex->points.count;
    LIST_EACH (each, &complex->tetrahedra)
        for (int edge = 0; edge < 6; edge++)
            consider(&search, each->points[tetrahedron_edges[edge][0]],
                     each->points[tetrahedron_edges[edge][1]]);
    search_dips(&search);
    if (complex->points.count == before) return false;
    keep_thin_dips(&search);
    bool *has_dip = ARENA_ARRAY(search.sampler->scratch, bool, complex->points.count);
    LIST_EACH (dip, &search.dips)
        if (dip->point != NO_POINT) has_dip[dip->from] = has_dip[dip->to] = true;
    Complex result = {complex->points, .suspects = complex->suspects};
    LIST_EACH (each, &complex->tetrahedra) split(&search, *each, has_dip, &result);
    *complex = result;
    return true;
}

// Near a saddle, the edges that a split adds can have dips of their own.
void dips_split(const Sampler *sampler, Complex *complex) {
    Search search = {sampler, complex, complex->points.count};
    for (;; search.generation++) {
        int before = complex->points.count;
        if (!split_generation(search)) break;
        search.first_new = before;
    }
    int count = 0;
    LIST_EACH (each, &complex->tetrahedra) {
        int inside_count = 0;
        for (int i = 0; i < 4; i++)
            inside_count += complex->points.items[each->points[i]].is_inside;
        if (inside_count % 4) complex->tetrahedra.items[count++] = *each;
    }
    complex->tetrahedra.count = count;
}
