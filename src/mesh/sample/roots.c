// False position with the Illinois rule (Dowell and Jarratt, 1971), run on all brackets in step so
// that each round is one batch. A flat face is found in the first round. Since the root stays
// bracketed, and every fourth round bisects, the field need not be a distance or even continuous.
//
// Where two shapes lie flush the field touches zero without crossing it, and false position can
// stop there. The field has a kink at such a place, so any root on a kink is sought again by
// bisection.
#include "mesh/sample/roots.h"

enum { BISECT_EVERY = 4 };

// Near another sheet, the tolerance is this share of the distance to it.
#define CLEARANCE_SHARE 0.45F

typedef enum { END_INSIDE, END_OUTSIDE, END_NEITHER } End;

typedef struct {
    float shares[2], values[2]; // For each End; a share is how far along the bracket it lies.
    float guess, precision;     // Shares too.
    int index;
    End last_moved;
} Search;

static float next_guess(const Search *search, bool must_bisect) {
    const float *values = search->values, *shares = search->shares;
    float part = values[END_INSIDE] / (values[END_INSIDE] - values[END_OUTSIDE]);
    if (must_bisect || !(part > 0 && part < 1)) part = 0.5F;
    return shares[END_INSIDE] + part * (shares[END_OUTSIDE] - shares[END_INSIDE]);
}

// Returns whether the guess was close enough, going by the gentler of the slopes to the two ends.
static bool narrow(Search *search, float value, bool trusts_slopes) {
    End moved = value_is_inside(value) ? END_INSIDE : END_OUTSIDE, kept = !moved;
    float size = fabsf(value), width = fabsf(search->guess - search->shares[kept]);
    float step = fabsf(search->guess - search->shares[moved]);
    bool is_close = size * width < search->precision * fabsf(search->values[kept]) &&
                    size * step < search->precision * fabsf(search->values[moved] - value);
    if (search->last_moved == moved) search->values[kept] /= 2;
    search->shares[moved] = search->guess;
    search->values[moved] = value;
    search->last_moved = moved;
    return (trusts_slopes && is_close) || width < search->precision;
}

static Vec *search_all(const Sampler *sampler, const Bracket *brackets, int count, float precision,
                       bool only_bisects) {
    Vec *found = SCRATCH(sampler, Vec, count);
    ArenaMark before = arena_mark(sampler->scratch);
    Vec *guesses = SCRATCH(sampler, Vec, count);
    Search *open = SCRATCH(sampler, Search, count);
    for (int i = 0; i < count; i++) {
        const Bracket *bracket = &brackets[i];
        open[i] = (Search){{0, 1},
                           {-fabsf(bracket->inside_value), fabsf(bracket->outside_value)},
                           .precision =
                               precision / vec_length(bracket->outside - bracket->inside) + 2e-7F,
                           .index = i,
                           .last_moved = END_NEITHER};
    }
    for (int round = 1; count > 0; round++) {
        for (int i = 0; i < count; i++) {
            const Bracket *bracket = &brackets[open[i].index];
            open[i].guess = next_guess(&open[i], only_bisects || round % BISECT_EVERY == 0);
            guesses[i] = bracket->inside + (bracket->outside - bracket->inside) * open[i].guess;
            found[open[i].index] = guesses[i];
        }
        const float *values = sampler_values(sampler, guesses, count);
        int left = 0;
        for (int i = 0; i < count; i++)
            if (!narrow(&open[i], values[i], !only_bisects)) open[left++] = open[i];
        count = left;
    }
    arena_rewind(sampler->scratch, before);
    return found;
}

Vec *roots_find(const Sampler *sampler, const Bracket *brackets, int count, float precision) {
    return search_all(sampler, brackets, count, precision, false);
}

// Where a point on a kink looks for a normal, in steps.
static const Vec ways[] = {{0, 0, 0},  {3, 0, 0}, {-3, 0, 0},  {0, 3, 0},   {0, -3, 0}, {0, 0, 3},
                           {0, 0, -3}, {2, 2, 2}, {2, -2, -2}, {-2, 2, -2}, {-2, -2, 2}};

// The smooth tangent plane that passes nearest to the point, and faces the way that the bracket
// runs, is that of the face which it lies on. A field that jumps has none.
static void take_best_normal(SurfacePoint *point, const Tangent *tangents, float step, Vec out) {
    float min_miss = 2 * step;
    point->normal = (Vec){0};
    for (int i = 0; i < COUNT_OF(ways); i++) {
        const Tangent *tangent = &tangents[i];
        float miss =
            fabsf(tangent->value / tangent->slope - step * vec_dot(tangent->normal, ways[i]));
        if (!tangent->is_smooth || miss >= min_miss || vec_dot(tangent->normal, out) < 0) continue;
        min_miss = miss;
        point->normal = tangent->normal;
        point->slope = tangent->slope;
    }
}

static void describe_kinks(const Sampler *sampler, const Bracket *all, const int *kinks, int count,
                           SurfacePoint *points) {
    const Grid *grid = sampler->grid;
    Bracket *brackets = SCRATCH(sampler, Bracket, count);
    for (int i = 0; i < count; i++) brackets[i] = all[kinks[i]];
    const Vec *found = search_all(sampler, brackets, count, grid->grain, true);
    Vec *places = SCRATCH(sampler, Vec, count * COUNT_OF(ways));
    float *steps = SCRATCH(sampler, float, count *COUNT_OF(ways)), step = grid_step(grid, 0);
    for (int i = 0; i < count * COUNT_OF(ways); i++) {
        places[i] = found[i / COUNT_OF(ways)] + ways[i % COUNT_OF(ways)] * step;
        steps[i] = step;
    }
    const Tangent *tangents = sampler_tangents(sampler, places, steps, count * COUNT_OF(ways));
    for (int i = 0; i < count; i++, tangents += COUNT_OF(ways)) {
        points[kinks[i]].position = found[i];
        points[kinks[i]].noise = grid->grain / (2 * step);
        take_best_normal(&points[kinks[i]], tangents, step,
                         brackets[i].outside - brackets[i].inside);
    }
}

// Across a wall or a gap of width w, the field at a distance d from one face is about w - d, once
// it has turned back towards zero.
static void limit_tolerances(const Sampler *sampler, SurfacePoint *points, int count) {
    const Grid *grid = sampler->grid;
    float reach = grid->tolerance / CLEARANCE_SHARE;
    Vec *places = SCRATCH(sampler, Vec, 2 * count);
    for (int i = 0, at = 0; i < count; i++) {
        places[at++] = points[i].position + points[i].normal * reach;
        places[at++] = points[i].position - points[i].normal * reach;
    }
    const float *values = sampler_values(sampler, places, 2 * count);
    for (SurfacePoint *point = points; point < points + count; point++, values += 2) {
        float width = reach + (values[0] < -values[1] ? values[0] : -values[1]) / point->slope;
        if (width < grid->thinnest) width = grid->thinnest;
        point->tolerance = width < reach ? CLEARANCE_SHARE * width : grid->tolerance;
    }
}

// Keeping clear of the ends keeps the roots on different edges of one point apart.
static Vec clear_of_ends(const Grid *grid, const Bracket *bracket, Vec root) {
    Vec along = bracket->outside - bracket->inside;
    float room = 4 * grid->grain;
    bool is_low = vec_square(root - bracket->inside) < room * room;
    if (!is_low && vec_square(root - bracket->outside) >= room * room) return root;
    Vec step = along * fminf(room / vec_length(along), 0.5F);
    return is_low ? bracket->inside + step : bracket->outside - step;
}

SurfacePoint *roots_describe(const Sampler *sampler, const Bracket *brackets, int count) {
    const Grid *grid = sampler->grid;
    SurfacePoint *points = SCRATCH(sampler, SurfacePoint, count);
    ArenaMark before = arena_mark(sampler->scratch);
    const Vec *found = roots_find(sampler, brackets, count, 2 * grid->grain);
    float *steps = SCRATCH(sampler, float, count);
    for (int i = 0; i < count; i++)
        steps[i] = grid_step(grid, vec_length(brackets[i].outside - brackets[i].inside));
    const Tangent *tangents = sampler_tangents(sampler, found, steps, count);
    int *kinks = SCRATCH(sampler, int, count), kink_count = 0;
    for (int i = 0; i < count; i++) {
        points[i] = (SurfacePoint){found[i], tangents[i].normal, tangents[i].slope,
                                   grid->grain / (2 * steps[i])};
        if (!tangents[i].is_smooth) kinks[kink_count++] = i;
    }
    describe_kinks(sampler, brackets, kinks, kink_count, points);
    limit_tolerances(sampler, points, count);
    for (int i = 0; i < count; i++)
        points[i].position = clear_of_ends(grid, &brackets[i], points[i].position);
    arena_rewind(sampler->scratch, before);
    return points;
}
