// A thin wall, a narrow gap or a sharp edge can cross an edge twice. The field then dips to the
// other side of zero, and the edge is split in that dip. So walls and gaps far thinner than a leaf
// stay whole, and sharp edges do not fray.
//
// An edge whose ends are near different faces is scanned for where the field comes closest to zero.
// The deepest place there is found by intersecting tangent lines (Kelley's cutting planes).
#include "mesh/contour/tetrahedra.h"

enum {
    SLOT_EDGES = 400,
    STEPS = 10,
    MAX_ROUNDS = 8,
    GENERATIONS = 6,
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
    bool needs_scan;
} Dip;

typedef struct {
    const Sampler *sampler;
    Complex *complex;
    int first_added,
        first_new; // The first point that a dip added, and that the last generation did.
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
    // An edge from a point in a thin, curved wall may leave it and come back, and does no harm.
    const Point *a = &search->complex->points.items[from], *b = &search->complex->points.items[to];
    bool is_same_side = a->is_inside == b->is_inside;
    if (newer < search->first_new || a->is_in_wall || b->is_in_wall) return;
    // At a jump the field has no slope to follow.
    if (newer >= search->first_added &&
        !(fabsf(a->value - b->value) <=
          2 * fmaxf(a->slope, b->slope) * vec_length(b->position - a->position)))
        return;
    bool is_one_face = vec_dot(a->direction, b->direction) > SAME_FACE;
    Vec along = b->position - a->position;
    // Just under a face, a slot shows in neither end's gradient. Leaves around a slot are small.
    float short_edge = search->sampler->grid->size / SLOT_EDGES;
    is_one_face = is_one_face && vec_square(along) > short_edge * short_edge;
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
               .needs_scan = !is_one_face};
    bool may_dip =
        is_one_face ? aim(&dip) : fabsf(a->value) + fabsf(b->value) < 1.1F * steepest * length;
    if (!may_dip || map_get(&search->dip_on, edge_key(from, to))) return;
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
static bool narrow(Search *search, Dip *dip, const float values[3], float step, int round) {
    const Grid *grid = search->sampler->grid;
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
        LIST_PUSH(search->sampler->scratch, &search->complex->suspects, position);
    return false;
}

// Splits the edge if its values cross the surface more than once. Otherwise aims at the lowest
// place where they turn back from zero, and returns whether there is one.
static bool read_scan(Search *search, Dip *dip, const float *inner) {
    const Point *a = &search->complex->points.items[dip->from],
                *b = &search->complex->points.items[dip->to];
    float values[STEPS + 1], spacing = dip->length / STEPS;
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
    int first = 1, last = STEPS - 1, deepest = 0, lowest = -1;
    while (first < STEPS && sides[first] == sides[0]) first++;
    while (last > 0 && sides[last] == sides[STEPS]) last--;
    for (int i = first; i <= last; i++)
        if (sides[i] != sides[0] && (!deepest || fabsf(values[i]) > fabsf(values[deepest])))
            deepest = i;
    if (deepest && fabsf(values[deepest]) > search->sampler->grid->thinnest / 3 * dip->steepest) {
        dip->place = spacing * (float)deepest;
        add_point(search, dip, values[deepest]);
        return false;
    }
    for (int i = 0; i <= STEPS; i++) {
        int before = i - (i > 0), after = i + (i < STEPS);
        float here = fabsf(values[i]);
        if (sides[before] != sides[after] || here > fabsf(values[before]) ||
            here > fabsf(values[after]) || (i == 0 && dip->ends[0].slope > 0) ||
            (i == STEPS && dip->ends[1].slope < 0))
            continue;
        if (lowest < 0 || here < fabsf(values[lowest])) lowest = i;
    }
    if (lowest < 0 || fabsf(values[lowest]) > 0.6F * dip->steepest * spacing) return false;
    int before = lowest - (lowest > 0), after = lowest + (lowest < STEPS);
    dip->sign = sides[before] ? -1 : 1;
    dip->ends[0] = (End){spacing * (float)before, fabsf(values[before]), -1.1F * dip->steepest};
    dip->ends[1] = (End){spacing * (float)after, fabsf(values[after]), 1.1F * dip->steepest};
    return aim(dip);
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
        if (!dip->needs_scan || read_scan(search, dip, values)) open[count++] = dip;
        if (dip->needs_scan) values += STEPS - 1;
    }
    return count;
}

static void search_dips(Search *search) {
    float step = search->sampler->grid->thinnest / 2;
    Dip **open = SCRATCH(search->sampler, Dip *, search->dips.count);
    int count = scan(search, open);
    Vec *places = SCRATCH(search->sampler, Vec, 3 * count);
    for (int round = 1; count > 0; round++) {
        const float shifts[3] = {0, -step, step};
        for (int i = 0; i < 3 * count; i++)
            places[i] = position_on(search, open[i / 3], open[i / 3]->place + shifts[i % 3]);
        const float *values = sampler_values(search->sampler, places, 3 * count);
        int left = 0;
        for (int i = 0; i < count; i++, values += 3)
            if (narrow(search, open[i], values, step, round)) open[left++] = open[i];
        count = left;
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
    for (int generation = 0; generation < GENERATIONS; generation++) {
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
