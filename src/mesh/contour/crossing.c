// False position with the Illinois rule, run on all edges in step so that each round is one batch.
// A flat face is found in the first round. Since the root stays bracketed, and every third round
// bisects, the field need not be a distance or even continuous.
//
// Where two shapes lie flush the field touches zero without crossing it, and false position can
// stop there. The field has a kink at such a place, so any root on a kink is sought again by
// bisection.
#include "mesh/contour/crossing.h"

enum { BISECT_EVERY = 3 };

// In cells, unless floats are coarser.
#define PRECISION 1e-4F

typedef enum { END_INSIDE, END_OUTSIDE, END_NEITHER } End;

typedef struct {
    float shares[2], values[2]; // For each End; a share is how far along the edge it lies.
    float guess;
    int edge;
    End last_moved;
} Bracket;

typedef struct {
    const Sampler *sampler;
    const Vec *insides, *outsides;
    Vec *found;
    Bracket *brackets; // Those still open.
    Vec *guesses;
    float *values;
    int open_count;
    bool only_bisects;
} Search;

// The edges whose roots lie where the field is not smooth.
typedef LIST(int) Kinks;

// The signs were settled earlier, and hold even if the field rounds the other way now.
static void open_every_bracket(Search *search, int count) {
    float *outer = ARENA_ARRAY(search->sampler->scratch, float, count);
    sampler_values(search->sampler, search->insides, count, search->values);
    sampler_values(search->sampler, search->outsides, count, outer);
    for (int i = 0; i < count; i++)
        search->brackets[i] = (Bracket){{0, 1},
                                        {-fabsf(search->values[i]), fabsf(outer[i])},
                                        .edge = i,
                                        .last_moved = END_NEITHER};
    search->open_count = count;
}

static float next_guess(const Bracket *bracket, bool must_bisect) {
    const float *values = bracket->values, *shares = bracket->shares;
    float part = values[END_INSIDE] / (values[END_INSIDE] - values[END_OUTSIDE]);
    if (must_bisect || !(part > 0 && part < 1)) part = 0.5F;
    return shares[END_INSIDE] + part * (shares[END_OUTSIDE] - shares[END_INSIDE]);
}

// Returns whether the guess was close enough, going by the gentler of the slopes to the two ends.
static bool narrow(Bracket *bracket, float value, float precision, bool trusts_slopes) {
    End moved = value < 0 ? END_INSIDE : END_OUTSIDE, kept = !moved;
    float size = fabsf(value), width = fabsf(bracket->guess - bracket->shares[kept]);
    float step = fabsf(bracket->guess - bracket->shares[moved]);
    bool is_close = size * width <= precision * fabsf(bracket->values[kept]) &&
                    size * step <= precision * fabsf(bracket->values[moved] - value);
    if (bracket->last_moved == moved) bracket->values[kept] /= 2;
    bracket->shares[moved] = bracket->guess;
    bracket->values[moved] = value;
    bracket->last_moved = moved;
    return (trusts_slopes && is_close) || width < precision;
}

static void run_round(Search *search, bool must_bisect) {
    for (int i = 0; i < search->open_count; i++) {
        Bracket *bracket = &search->brackets[i];
        Vec inside = search->insides[bracket->edge], outside = search->outsides[bracket->edge];
        bracket->guess = next_guess(bracket, must_bisect);
        search->guesses[i] = inside + (outside - inside) * bracket->guess;
        search->found[bracket->edge] = search->guesses[i];
    }
    sampler_values(search->sampler, search->guesses, search->open_count, search->values);
    float precision = fmaxf(PRECISION, search->sampler->grid->grain);
    int count = 0;
    for (int i = 0; i < search->open_count; i++)
        if (!narrow(&search->brackets[i], search->values[i], precision, !search->only_bisects))
            search->brackets[count++] = search->brackets[i];
    search->open_count = count;
}

static void close_brackets(Search *search) {
    for (int round = 0; search->open_count > 0; round++)
        run_round(search, search->only_bisects || (round > 0 && round % BISECT_EVERY == 0));
}

static void bisect_again(Search *search, const Kinks *kinks) {
    LIST_EACH (edge, kinks)
        search->brackets[search->open_count++] = (Bracket){{0, 1}, .edge = *edge};
    search->only_bisects = true;
    close_brackets(search);
}

// Where a point on a kink looks for a normal, in the sampler's steps.
static const Vec ways[] = {{0, 0, 0},  {3, 0, 0}, {-3, 0, 0},  {0, 3, 0},   {0, -3, 0}, {0, 0, 3},
                           {0, 0, -3}, {2, 2, 2}, {2, -2, -2}, {-2, 2, -2}, {-2, -2, 2}};

// The smooth tangent plane that passes nearest to the point is that of the face which it lies on. A
// field that jumps has none.
static Vec best_normal(const Tangent *tangents, float step) {
    Vec normal = {0};
    float min_miss = INFINITY;
    for (int i = 0; i < COUNT_OF(ways); i++) {
        const Tangent *tangent = &tangents[i];
        float miss =
            fabsf(tangent->value / tangent->slope - step * vec_dot(tangent->normal, ways[i]));
        if (!tangent->is_smooth || miss >= min_miss) continue;
        min_miss = miss;
        normal = tangent->normal;
    }
    return normal;
}

static void find_normals_nearby(const Search *search, const Kinks *kinks, Vertex *vertices) {
    const Sampler *sampler = search->sampler;
    Vec *places = ARENA_ARRAY(sampler->scratch, Vec, kinks->count * COUNT_OF(ways));
    float step = sampler_step(sampler->grid);
    int count = 0;
    LIST_EACH (edge, kinks)
        for (int i = 0; i < COUNT_OF(ways); i++)
            places[count++] = search->found[*edge] + ways[i] * step;
    const Tangent *tangents = sampler_tangents(sampler, places, count);
    for (int i = 0; i < kinks->count; i++, tangents += COUNT_OF(ways))
        vertices[kinks->items[i]].normal = best_normal(tangents, step);
}

void crossing_locate(const Sampler *sampler, const Vec *insides, const Vec *outsides,
                     Vertex *vertices, int count) {
    ArenaMark before = arena_mark(sampler->scratch);
    Search search = {sampler,
                     insides,
                     outsides,
                     .found = ARENA_ARRAY(sampler->scratch, Vec, count),
                     .brackets = ARENA_ARRAY(sampler->scratch, Bracket, count),
                     .guesses = ARENA_ARRAY(sampler->scratch, Vec, count),
                     .values = ARENA_ARRAY(sampler->scratch, float, count)};
    open_every_bracket(&search, count);
    close_brackets(&search);
    const Tangent *tangents = sampler_tangents(sampler, search.found, count);
    Kinks kinks = {0};
    for (int edge = 0; edge < count; edge++)
        if (tangents[edge].is_smooth)
            vertices[edge].normal = tangents[edge].normal;
        else
            LIST_PUSH(sampler->scratch, &kinks, edge);
    bisect_again(&search, &kinks);
    find_normals_nearby(&search, &kinks, vertices);
    for (int edge = 0; edge < count; edge++) vertices[edge].position = search.found[edge];
    arena_rewind(sampler->scratch, before);
}
