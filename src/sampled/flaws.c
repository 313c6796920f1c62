// A union's distance is right outside it, and an intersection's inside. On the other side the faces
// that one shape buries in another still count, and make a valley in the distance where there is no
// surface:
//
//      +--------+            From any point, stepping down the distance should lead to the other
//      |    +---|----+       side of the surface: at once from a face, and in a few zigzags from a
//      |    | ->|<-  |       mitred corner. In a valley it goes to and fro for ever.
//      |    +---|----+
//      +--------+
//
// So this walks the tree, and tries such descents from the surface of each member, where it lies in
// the box of the others. That keeps to the size of each feature, however large the whole.
#include "sampled/flaws.h"

#include <stdlib.h>

#include "scene/shapes/tree.h"

// The members of a large fold share SEEDS_IN_A_FOLD, and so get fewer each.
enum { SEEDS = 384, MIN_SEEDS = 32, SEEDS_IN_A_FOLD = 100000 };
enum { MAX_DESCENT_STEPS = 42, SEAM_SEEDS = 256, SEAM_STEPS = 10 };

// A step aims past the surface by this share of the level, and most also by this share of their
// own length, up to the level. That ends the zigzags in any corner wider than about 30 degrees.
#define OVERSHOOT 0.04F
#define RELAXATION 0.5F

// Of the angle between two faces: the largest cosine that counts as square, and the least as flush.
#define SQUARE 0.02F
#define FLUSH 0.98F

typedef LIST(Vec) Points;

typedef struct {
    const Workshop *workshop;
    bool is_strict;
    Arena *arena;
    Map *sound; // By the hash of a shape or a formula, and a level: those found to have no flaw.
} Inspector;

// A step of Newton's method that lowers the value by `fall`. It is held back where the slope fades.
static Vec step_down(Reading reading, float fall) {
    Vec step = -reading.gradient * (fall / fmaxf(vec_square(reading.gradient), 0.25F));
    return isfinite(vec_square(step)) ? step : (Vec){0};
}

// Adds points of a box, after moving them to where a shape's distance is half the level.
static void add_seeds(const Gauge *gauge, Arena *arena, const Box *box, float level, int count,
                      Points *seeds) {
    Vec points[SEEDS] = {0};
    for (int i = 0; i < count; i++) points[i] = box_scatter(box, i);
    const float *values = gauge_values(gauge, arena, points, count);
    for (int i = 0; i < count; i++)
        if (values[i] * level > 0) LIST_PUSH(arena, seeds, points[i]);
    for (int pass = 0; pass < 2; pass++) {
        const Reading *readings = gauge_readings(gauge, arena, points, count, fabsf(level) / 100);
        for (int i = 0; i < count; i++)
            points[i] += step_down(readings[i], readings[i].value - level / 2);
    }
    for (int i = 0; i < count; i++) LIST_PUSH(arena, seeds, points[i]);
}

// Takes one step with each point that is still on the level's side, and drops the others. Each
// step's middle goes to `middles`.
static int descend(const Gauge *gauge, Arena *arena, Vec *points, Vec *middles, int count,
                   float level, int number) {
    const Reading *readings = gauge_readings(gauge, arena, points, count, fabsf(level) / 500);
    Box nudges = box_grown((Box){0}, fabsf(level) / 100, gauge->width);
    int kept = 0;
    for (int i = 0; i < count; i++) {
        // A face that two shapes share only touches zero, so that is not yet the other side.
        if (!(readings[i].value / level > -OVERSHOOT / 20)) continue;
        float relaxation = number % 14 ? RELAXATION * fminf(readings[i].value / level, 1) : 0;
        float fall = readings[i].value + (relaxation + OVERSHOOT) * level;
        // The nudge takes a point off a ridge, where it has no gradient.
        Vec step = step_down(readings[i], fall) + box_scatter(&nudges, i + number);
        middles[kept] = points[i] + step / 2;
        points[kept++] = points[i] + step;
    }
    return kept;
}

// A step may also leap over a thin wall or gap, so the middles of the last ones have a say.
static bool has_valley(const Gauge *gauge, Arena *arena, Points seeds, float level) {
    Vec *middles = ARENA_ARRAY(arena, Vec, seeds.count + 1);
    int count = seeds.count;
    for (int number = 0; number < MAX_DESCENT_STEPS && count > 0; number++)
        count = descend(gauge, arena, seeds.items, middles, count, level, number);
    const float *ends = gauge_values(gauge, arena, seeds.items, count);
    const float *values = gauge_values(gauge, arena, middles, count);
    for (int i = 0; i < count; i++) {
        float least = fminf(ends[i] / level, values[i] / level);
        if (least > -OVERSHOOT / 20 && least < 0.99F) return true;
    }
    return false;
}

static bool shape_has_valley(const Inspector *inspector, const Shape *shape, float level) {
    Box box = gauge_box(inspector->workshop, shape);
    Gauge gauge = box_is_finite(&box) ? gauge_open(inspector->workshop, shape) : (Gauge){0};
    if (!gauge.field) return false;
    Arena *arena = arena_new();
    Points seeds = {0};
    box = box_grown(box, fmaxf(level, 0), gauge.width);
    add_seeds(&gauge, arena, &box, level, SEEDS, &seeds);
    bool found = has_valley(&gauge, arena, seeds, level);
    arena_free(arena);
    gauge_close(&gauge);
    return found;
}

static float level_in(const Member *member, float level) {
    return member->join && member->join->kind == JOIN_DIFFERENCE ? -level : level;
}

static bool may_bury_faces(const Join *join, float level) {
    return join && (join->joint.function || (join->kind == JOIN_UNION) == (level < 0));
}

typedef struct {
    const Member *member;
    Box own, shared; // Its box, and the part of that which lies in those of earlier members.
} Overlap;

static int compare_left_sides(const void *first, const void *second) {
    const Overlap *a = first, *b = second;
    if (a->own.low[0] != b->own.low[0]) return a->own.low[0] < b->own.low[0] ? -1 : 1;
    return (a->member > b->member) - (a->member < b->member);
}

// Sweeps along x, so that a crowd of shapes that lie apart costs little. Boxes that touch count.
static Overlap *find_overlaps(const Inspector *inspector, Arena *arena, Members members,
                              float gap) {
    Overlap *all = ARENA_ARRAY(arena, Overlap, members.count);
    for (int i = 0; i < members.count; i++) {
        const Shape *shape = members.items[i].shape;
        Box own = box_grown(gauge_box(inspector->workshop, shape), gap, shape_width(shape));
        all[i] = (Overlap){&members.items[i], own, box_of_nothing()};
    }
    qsort(all, members.count, sizeof *all, compare_left_sides);
    for (Overlap *a = all, *end = all + members.count; a < end; a++)
        for (Overlap *b = a + 1; b < end && b->own.low[0] <= a->own.high[0]; b++) {
            if (b->own.low[1] > a->own.high[1] || a->own.low[1] > b->own.high[1]) continue;
            Box shared = box_overlap(&a->own, &b->own);
            if (box_is_finite(&shared))
                box_add_box(&(a->member > b->member ? a : b)->shared, &shared);
        }
    return all;
}

static bool fold_has_valley(const Inspector *inspector, const Shape *shape, Members members,
                            float level) {
    bool may_have = false;
    LIST_EACH (member, &members) may_have |= may_bury_faces(member->join, level);
    if (!may_have) return false;
    Arena *arena = arena_new();
    Points seeds = {0};
    int count = (int)fmin(fmax((double)SEEDS_IN_A_FOLD / members.count, MIN_SEEDS), SEEDS);
    const Overlap *all = find_overlaps(inspector, arena, members, fabsf(level) / 100);
    for (const Overlap *each = all; each < all + members.count; each++) {
        if (!may_bury_faces(each->member->join, level) || !box_is_finite(&each->shared)) continue;
        Gauge gauge = gauge_open(inspector->workshop, each->member->shape);
        Box box = box_grown(each->shared, fabsf(level), gauge.width);
        if (gauge.field)
            add_seeds(&gauge, arena, &box, level_in(each->member, level), count, &seeds);
        gauge_close(&gauge);
    }
    Gauge gauge = seeds.count ? gauge_open(inspector->workshop, shape) : (Gauge){0};
    bool found = gauge.field && has_valley(&gauge, arena, seeds, level);
    gauge_close(&gauge);
    arena_free(arena);
    return found;
}

static bool is_flawed(const Inspector *inspector, const Shape *shape, float level);

static bool fold_is_flawed(const Inspector *inspector, const Shape *shape, float level) {
    Members members = shape_members(inspector->workshop->builder, shape);
    LIST_EACH (member, &members) {
        if (inspector->is_strict && member->join && !join_is_sharp(member->join)) return true;
        if (is_flawed(inspector, member->shape, level_in(member, level))) return true;
    }
    return fold_has_valley(inspector, shape, members, level);
}

// A map that keeps the point and states its reach is an offset, or else a shell with two sides.
static bool map_is_flawed(const Inspector *inspector, const Shape *shape, float level) {
    const ShapeMap *map = shape->map;
    if (map->is_measured) return false;
    if (!map->keeps_slope) return true;
    float inner = map->point.function ? level : level + (float)map->reach.value;
    if (is_flawed(inspector, shape->child, inner)) return true;
    bool is_shell = !map->point.function && !map->keeps_order;
    if (is_shell && is_flawed(inspector, shape->child, -inner)) return true;
    // A map of the point buries no face outside, where a sheet with no inside would seem to be one.
    if (map->point.function && level > 0) return false;
    // Growing further, or shrinking further, only meets what the child's own level does.
    if (!map->point.function && !is_shell && map->reach.value * level >= 0) return false;
    return shape_has_valley(inspector, shape, level);
}

static bool inspect(const Inspector *inspector, const Shape *shape, float level) {
    switch (shape->kind) {
    case SHAPE_LEAF:
        if (inspector->is_strict && !shape->leaf->is_exact) return true;
        return level < 0 && shape_has_valley(inspector, shape, level);
    case SHAPE_COMBINE: return fold_is_flawed(inspector, shape, level);
    case SHAPE_MAP: return map_is_flawed(inspector, shape, level);
    case SHAPE_POSE:
        return is_flawed(inspector, shape->child, level / (float)shape->pose->scale.value);
    case SHAPE_STRETCH:
        return shape->stretch->evenness < 0.9999 ||
               is_flawed(inspector, shape->child, level / (float)shape->stretch->least.value);
    case SHAPE_REPEAT:
        return is_flawed(inspector, shape->child, level) ||
               (level < 0 && shape_has_valley(inspector, shape, level));
    default: return is_flawed(inspector, shape->child, level);
    }
}

// Leaves that are made alike are inspected once.
static bool is_flawed(const Inspector *inspector, const Shape *shape, float level) {
    if (shape->extent == EXTENT_NONE || level == 0) return false;
    uint64_t key = hash_bytes(&level, sizeof level);
    Closure formula = shape->kind == SHAPE_LEAF ? shape->leaf->distance : (Closure){0};
    key = hash_mix(key, formula.function ? (uintptr_t)formula.function : (uintptr_t)shape);
    for (int i = 0; i < formula.captured_count; i++)
        key = hash_mix(key, (uintptr_t)formula.captured[i]);
    if (map_get(inspector->sound, key)) return false;
    if (inspect(inspector, shape, level)) return true;
    map_put(inspector->arena, inspector->sound, key, shape);
    return false;
}

bool flaws_at_level(const Workshop *workshop, const Shape *shape, double level, bool is_strict) {
    if (shape->flags & (HAS_RAW_FORMULA | HAS_UNKNOWN_SLOPE) && !is_strict) return false;
    Inspector inspector = {workshop, is_strict, arena_new(), &(Map){0}};
    bool found = is_flawed(&inspector, shape, (float)level);
    arena_free(inspector.arena);
    return found;
}

// The shortest step that brings two values to zero, damped for gradients that are alike.
static Vec step_to_both(Reading a, Reading b) {
    float aa = vec_square(a.gradient) + 0.02F, bb = vec_square(b.gradient) + 0.02F;
    float ab = vec_dot(a.gradient, b.gradient);
    Vec step =
        a.gradient * (ab * b.value - bb * a.value) + b.gradient * (ab * a.value - aa * b.value);
    step /= aa * bb - ab * ab;
    return isfinite(vec_square(step)) ? step : (Vec){0};
}

static Reading *clearances(const Gauge *gauge, float side, Arena *arena, const Vec *centres,
                           float radius) {
    Reading *readings = gauge_readings(gauge, arena, centres, SEAM_SEEDS, radius / 200);
    for (int i = 0; i < SEAM_SEEDS; i++)
        readings[i] = (Reading){side * readings[i].gradient, side * readings[i].value - radius};
    return readings;
}

// Moves balls until they touch both shapes, and notes the angle between the faces there.
static void roll_between(const Gauge *const gauges[2], const float sides[2], const Box *box,
                         float radius, Seams *seams) {
    Arena *arena = arena_new();
    Vec centres[SEAM_SEEDS];
    for (int i = 0; i < SEAM_SEEDS; i++) centres[i] = box_scatter(box, i);
    for (int step = 0; step < SEAM_STEPS; step++) {
        const Reading *a = clearances(gauges[0], sides[0], arena, centres, radius);
        const Reading *b = clearances(gauges[1], sides[1], arena, centres, radius);
        for (int i = 0; i < SEAM_SEEDS; i++) {
            centres[i] += step_to_both(a[i], b[i]);
            if (!(fmaxf(fabsf(a[i].value), fabsf(b[i].value)) < radius / 500)) continue;
            float cosine = vec_dot(vec_unit(a[i].gradient), vec_unit(b[i].gradient));
            float slopes = vec_length(a[i].gradient) * vec_length(b[i].gradient);
            seams->is_slanted |= fabsf(cosine) > SQUARE || fabsf(slopes - 1) > SQUARE;
            seams->is_flush |= cosine > FLUSH;
        }
    }
    arena_free(arena);
}

// Whether a shape has a flat face on a plane, with walls at right angles to it, within a box.
static bool is_cut_square(const Gauge *gauge, Box box, int axis, float level, float depth) {
    Arena *arena = arena_new();
    Vec points[2 * SEAM_SEEDS];
    for (int i = 0; i < 2 * SEAM_SEEDS; i++) {
        points[i] = box_scatter(&box, i / 2);
        points[i][axis] = i % 2 ? level + depth : level;
    }
    const float *values = gauge_values(gauge, arena, points, 2 * SEAM_SEEDS);
    bool is_square = true;
    for (int i = 0; i < 2 * SEAM_SEEDS; i += 2)
        is_square &= fabsf(values[i] - fmaxf(values[i + 1], 0)) < fabsf(depth) / 100;
    arena_free(arena);
    return is_square;
}

static float side_of(const Box *box, int axis, bool is_high) {
    return is_high ? box->high[axis] : box->low[axis];
}

// The outermost level of the members along an axis, if several end there and all of those squarely.
static float find_end(const Gauge *gauges, const Box *boxes, int count, const Box *seams, int axis,
                      bool is_high, float radius) {
    float way = is_high ? 1 : -1, level = -way * INFINITY, none = way * (float)SHAPE_FAR;
    for (int i = 0; i < count; i++)
        level = way * fmaxf(way * level, way * side_of(&boxes[i], axis, is_high));
    if (bounds_side_is_endless(level)) return none;
    int ending_count = 0;
    for (int i = 0; i < count; i++) {
        if (fabsf(side_of(&boxes[i], axis, is_high) - level) > radius / 1000) continue;
        if (!is_cut_square(&gauges[i], *seams, axis, level, -way * radius / 10)) return none;
        ending_count++;
    }
    return ending_count > 1 ? level : none;
}

static Box find_ends(const Workshop *workshop, const Jointed *members, const Gauge *gauges,
                     int count, const Box *seams, float radius, Arena *arena) {
    Box *boxes = ARENA_ARRAY(arena, Box, count), ends = box_grown((Box){0}, SHAPE_FAR, 3);
    for (int i = 0; i < count; i++) {
        if (members[i].side < 0) return ends;
        boxes[i] = gauge_box(workshop, members[i].shape);
    }
    for (int axis = 0; axis < gauges->width; axis++) {
        ends.low[axis] = find_end(gauges, boxes, count, seams, axis, false, radius);
        ends.high[axis] = find_end(gauges, boxes, count, seams, axis, true, radius);
    }
    return ends;
}

Seams flaws_of_seams(const Workshop *workshop, const Jointed *members, int count, float radius) {
    Arena *arena = arena_new();
    Gauge *gauges = ARENA_ARRAY(arena, Gauge, count);
    Box *boxes = ARENA_ARRAY(arena, Box, count);
    Seams seams = {.box = box_of_nothing()};
    bool holds_still = true;
    for (int i = 0; i < count; i++) {
        gauges[i] = gauge_open(workshop, members[i].shape);
        holds_still &= gauges[i].field != NULL;
        boxes[i] = box_grown(gauge_box(workshop, members[i].shape), radius, gauges[i].width);
    }
    for (int i = 0; i < count && holds_still; i++)
        for (int k = 0; k < i; k++) {
            Box box = box_overlap(&boxes[i], &boxes[k]);
            if (!(vec_greatest(-box_size(&box)) <= 0)) continue;
            box_add_box(&seams.box, &box);
            if (box_is_finite(&box) && !seams.is_flush)
                roll_between((const Gauge *[]){&gauges[i], &gauges[k]},
                             (float[]){members[i].side, members[k].side}, &box, radius, &seams);
        }
    if (box_is_finite(&seams.box))
        seams.ends = find_ends(workshop, members, gauges, count, &seams.box, radius, arena);
    for (int i = 0; i < count; i++) gauge_close(&gauges[i]);
    arena_free(arena);
    return seams;
}
