// False position with the Illinois rule, run on all edges in step so that each round is one batch.
// A flat face is found in the first round. Since the root stays bracketed, and every third round
// bisects, the field need not be a distance or even continuous.
#include "mesh/crossing.h"

enum { MOST_ROUNDS = 30, BISECT_EVERY = 3 };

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
} Search;

// The signs were settled earlier, and hold even if the field rounds the other way now.
static void open_brackets(Search *search) {
    float *outer = ARENA_ARRAY(search->sampler->scratch, float, search->open_count);
    sampler_values(search->sampler, search->insides, search->open_count, search->values);
    sampler_values(search->sampler, search->outsides, search->open_count, outer);
    for (int i = 0; i < search->open_count; i++)
        search->brackets[i] = (Bracket){{0, 1},
                                        {-fabsf(search->values[i]), fabsf(outer[i])},
                                        .edge = i,
                                        .last_moved = END_NEITHER};
}

static float next_guess(const Bracket *bracket, bool must_bisect) {
    const float *values = bracket->values, *shares = bracket->shares;
    float part = values[END_INSIDE] / (values[END_INSIDE] - values[END_OUTSIDE]);
    if (must_bisect || !(part > 0 && part < 1)) part = 0.5F;
    return shares[END_INSIDE] + part * (shares[END_OUTSIDE] - shares[END_INSIDE]);
}

// Returns whether the guess was close enough, going by the gentler of the slopes to the two ends.
static bool narrow(Bracket *bracket, float value, float precision) {
    End moved = value < 0 ? END_INSIDE : END_OUTSIDE, kept = !moved;
    float size = fabsf(value), width = fabsf(bracket->guess - bracket->shares[kept]);
    float step = fabsf(bracket->guess - bracket->shares[moved]);
    bool is_close = size * width <= precision * fabsf(bracket->values[kept]) &&
                    size * step <= precision * fabsf(bracket->values[moved] - value);
    if (bracket->last_moved == moved) bracket->values[kept] /= 2;
    bracket->shares[moved] = bracket->guess;
    bracket->values[moved] = value;
    bracket->last_moved = moved;
    return is_close || width < precision;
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
        if (!narrow(&search->brackets[i], search->values[i], precision))
            search->brackets[count++] = search->brackets[i];
    search->open_count = count;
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
                     .values = ARENA_ARRAY(sampler->scratch, float, count),
                     .open_count = count};
    open_brackets(&search);
    for (int round = 0; round < MOST_ROUNDS && search.open_count > 0; round++)
        run_round(&search, round > 0 && round % BISECT_EVERY == 0);
    const Tangent *tangents = sampler_tangents(sampler, search.found, count);
    for (int i = 0; i < count; i++) {
        // A field that jumps at the surface has no gradient worth following.
        bool is_smooth = fabsf(tangents[i].value) < 0.05F * tangents[i].slope;
        vertices[i].position = search.found[i];
        vertices[i].normal = is_smooth ? tangents[i].normal : (Vec){0};
    }
    arena_rewind(sampler->scratch, before);
}
