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
    RECENT_EDGES = 2048,
    NO_POINT = -1
};

// The cosine between two gradients that are taken for one face's.
#define SAME_FACE 0.9F
// The depth of a thin wall, as a share of the length of an edge through it.
#define THIN_WALL 0.03F
// In cells: a gap or a wall of this width is sure to be found.
#define NARROWEST_GAP 1.5F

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
    bool may_dip, needs_scan, needs_sweep;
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
    EdgeMap dip_on;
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

// Whether there is room for a gap or a wall between two places, going by the sum of their values.
static bool may_hide_gap(const Search *search, const Dip *dip, float sum, float width) {
    return sum < dip->steepest * (width - NARROWEST_GAP * search->sampler->grid->cell);
}

static void consider(Search *search, int newer, int older) {
    const Point *points = search->complex->points.items;
    int from = points[newer].key < points[older].key ? newer : older, to = newer + older - from;
    const Point *a = &points[from], *b = &points[to];
    bool is_same_side = a->is_inside == b->is_inside;
    // An edge from a point in a thin, curved wall may leave it and come back, and does no harm. At
    // a tangle, splits have made slivers that floats cannot hold.
    bool must_be_thin = search->generation >= GENERATIONS || a->is_in_wall || b->is_in_wall ||
                        box_tree_touches(&search->sampler->tangles, a->position, b->position);
    if (!is_same_side && must_be_thin) return;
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
    bool needs_sweep = is_same_side && (a->is_intricate || b->is_intricate);
    bool turns = start < 0 && end > 0;
    if (is_one_face && !turns && !needs_sweep) return;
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
    dip.may_dip = is_one_face ? turns && aim(&dip)
                              : fabsf(a->value) + fabsf(b->value) < 1.1F * steepest * length;
    dip.needs_sweep =
        needs_sweep && may_hide_gap(search, &dip, fabsf(a->value) + fabsf(b->value), length);
    if (!(dip.may_dip || dip.needs_sweep) || edge_map_get(&search->dip_on, from, to) != NO_EDGE)
        return;
    bool is_across_wall =
        !search->generation && is_same_side && vec_dot(a->direction, b->direction) < -SAME_FACE;
    if (!is_across_wall && box_tree_touches(&search->sampler->thickets, a->position, b->position))
        return;
    edge_map_add(search->sampler->scratch, &search->dip_on, from, to, search->dips.count);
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
                   .is_intricate = a->is_intricate || b->is_intricate,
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
    if (turn_count >= MAX_TURNS) return dip->needs_sweep = false;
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
        for (int i = 1; dip->may_dip && dip->needs_scan && i < STEPS; i++)
            places[count++] = position_on(search, dip, dip->length / STEPS * (float)i);
    const float *values = sampler_values(search->sampler, places, count);
    count = 0;
    LIST_EACH (dip, &search->dips) {
        if (!dip->may_dip) continue;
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

typedef struct {
    Dip *dip;
    float places[2], values[2];
} Stretch;

typedef LIST(Stretch) Stretches;

static void add_stretch(const Search *search, Stretches *open, Stretch stretch) {
    if (may_hide_gap(search, stretch.dip, stretch.values[0] + stretch.values[1],
                     stretch.places[1] - stretch.places[0]))
        LIST_PUSH(search->sampler->scratch, open, stretch);
}

// Where an edge runs just under a face, the values say little about what else it passes. So it is
// halved until they leave no room for a gap.
static void sweep(Search *search) {
    const Sampler *sampler = search->sampler;
    Stretches open = {0};
    LIST_EACH (dip, &search->dips) {
        if (!dip->needs_sweep || dip->point != NO_POINT) continue;
        const Point *a = &search->complex->points.items[dip->from],
                    *b = &search->complex->points.items[dip->to];
        if (!dip->needs_scan)
            add_stretch(search, &open,
                        (Stretch){dip, {0, dip->length}, {fabsf(a->value), fabsf(b->value)}});
        float spacing = dip->length / STEPS;
        for (int i = 0; dip->needs_scan && i < STEPS; i++)
            add_stretch(search, &open,
                        (Stretch){dip,
                                  {spacing * (float)i, spacing * (float)(i + 1)},
                                  {dip->values[i], dip->values[i + 1]}});
    }
    while (open.count > 0) {
        Vec *places = SCRATCH(sampler, Vec, open.count);
        for (int i = 0; i < open.count; i++)
            places[i] = position_on(search, open.items[i].dip,
                                    (open.items[i].places[0] + open.items[i].places[1]) / 2);
        const float *values = sampler_values(sampler, places, open.count);
        Stretches next = {0};
        LIST_EACH (stretch, &open) {
            Dip *dip = stretch->dip;
            float value = *values++, height = dip->sign * value,
                  middle = (stretch->places[0] + stretch->places[1]) / 2;
            if (dip->point != NO_POINT) continue;
            if (-height > sampler->grid->thinnest / 3 * dip->steepest) {
                dip->place = middle;
                add_point(search, dip, value);
                continue;
            }
            add_stretch(search, &next,
                        (Stretch){dip, {stretch->places[0], middle}, {stretch->values[0], height}});
            add_stretch(search, &next,
                        (Stretch){dip, {middle, stretch->places[1]}, {height, stretch->values[1]}});
        }
        open = next;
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
            brackets[count++] = bracket_between(in->position, in->value, out->position, out->value);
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

typedef LIST(Tetrahedron) Tetrahedra;

// The point that splits each edge.
static EdgeMap find_splits(const Search *search) {
    EdgeMap splits = edge_map_new(search->sampler->scratch, search->complex->points.count);
    LIST_EACH (dip, &search->dips)
        if (dip->point != NO_POINT)
            edge_map_add(search->sampler->scratch, &splits, dip->from, dip->to, dip->point);
    return splits;
}

// Edges are split in the order of their keys, so that neighbours cut a face alike. Returns whether
// there was one.
static bool split(const Search *search, const EdgeMap *splits, Tetrahedron tetrahedron,
                  Tetrahedra *pieces) {
    const Point *points = search->complex->points.items;
    int best = -1, best_point = NO_POINT;
    for (int edge = 0; edge < 6; edge++) {
        int point = edge_map_get(splits, tetrahedron.points[tetrahedron_edges[edge][0]],
                                 tetrahedron.points[tetrahedron_edges[edge][1]]);
        if (point != NO_EDGE && (best < 0 || points[point].key < points[best_point].key))
            best = edge, best_point = point;
    }
    for (int end = 0; best >= 0 && end < 2; end++) {
        Tetrahedron half = tetrahedron_half(tetrahedron, best, end, best_point);
        if (!split(search, splits, half, pieces)) LIST_PUSH(search->sampler->scratch, pieces, half);
    }
    return best >= 0;
}

// An edge belongs to about five tetrahedra, which mostly follow each other closely.
static void consider_new_edges(Search *search, Tetrahedra open) {
    uint64_t recent[RECENT_EDGES] = {0}, edges[6];
    LIST_EACH (each, &open) {
        int count = 0;
        for (int i = 0; i < 6; i++) {
            int a = each->points[tetrahedron_edges[i][0]],
                b = each->points[tetrahedron_edges[i][1]];
            int newer = a < b ? b : a, older = a < b ? a : b;
            uint64_t *known = &recent[(unsigned)(newer + 41 * (newer - older)) % RECENT_EDGES];
            uint64_t edge = edges[count] = (uint64_t)newer << 32 | (uint64_t)older;
            count += (*known != edge) & (newer >= search->first_new);
            *known = edge;
        }
        for (int i = 0; i < count; i++) consider(search, (int)(edges[i] >> 32), (int)edges[i]);
    }
}

static bool is_crossed(const Complex *complex, const Tetrahedron *tetrahedron) {
    int inside_count = 0;
    for (int i = 0; i < 4; i++)
        inside_count += complex->points.items[tetrahedron->points[i]].is_inside;
    return inside_count % 4;
}

// Returns the pieces of those that were split. The others are finished.
static Tetrahedra split_generation(Search search, Tetrahedra open) {
    Complex *complex = search.complex;
    search.dip_on = edge_map_new(search.sampler->scratch, complex->points.count);
    consider_new_edges(&search, open);
    search_dips(&search);
    sweep(&search);
    keep_thin_dips(&search);
    EdgeMap splits = find_splits(&search);
    Tetrahedra pieces = {0};
    LIST_EACH (each, &open)
        if (!(splits.entries.count && split(&search, &splits, *each, &pieces)) &&
            is_crossed(complex, each))
            LIST_PUSH(search.sampler->scratch, &complex->tetrahedra, *each);
    return pieces;
}

// Near a saddle, the edges that a split adds can have dips of their own.
void dips_split(const Sampler *sampler, Complex *complex) {
    Search search = {sampler, complex, complex->points.count};
    Tetrahedra open = {complex->tetrahedra.items, complex->tetrahedra.count};
    // The first generation writes its finished tetrahedra over those that it has read.
    for (complex->tetrahedra.count = 0; open.count > 0; search.generation++) {
        int before = complex->points.count;
        open = split_generation(search, open);
        search.first_new = before;
    }
}
