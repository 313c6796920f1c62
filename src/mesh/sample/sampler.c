// Turns lists of positions into the batches that the vector evaluator wants. Gradients are central
// differences, so they need nothing of the field but its values.
#include "mesh/sample/sampler.h"

#include "mesh/sample/octree.h"

enum { BATCH = 256, TANGENT_POINTS = 7, TANGENT_BATCH = 1024 };

// The share by which the slopes to either side may differ, beyond rounding, on a smooth surface.
#define SMOOTH_SHARE 0.03F

// The positions that share a tape, as a list linked through their indices.
typedef struct {
    const Tape *tape;
    int first;
} Group;

typedef LIST(Group) Groups;

enum { END = -1 };

static void evaluate(const Sampler *sampler, const Tape *tape, const Vec *positions, int count,
                     float *values) {
    field_evaluate(sampler->worker, tape, positions, sampler->grid->unit, values, count);
}

static void evaluate_group(const Sampler *sampler, Group group, const int *next,
                           const Vec *positions, float *values) {
    Vec gathered[BATCH];
    float results[BATCH];
    int indices[BATCH];
    for (int at = group.first; at != END;) {
        int size = 0;
        for (; at != END && size < BATCH; at = next[at], size++)
            indices[size] = at, gathered[size] = positions[at];
        evaluate(sampler, group.tape, gathered, size, results);
        for (int i = 0; i < size; i++) values[indices[i]] = results[i];
    }
}

static Group *group_of(Arena *arena, Groups *groups, const Tape *tape) {
    for (int i = groups->count - 1; i >= 0; i--)
        if (groups->items[i].tape == tape) return &groups->items[i];
    LIST_PUSH(arena, groups, (Group){tape, END});
    return &groups->items[groups->count - 1];
}

static void evaluate_by_place(const Sampler *sampler, const Vec *positions, int count,
                              float *values) {
    typedef int Cells __attribute__((vector_size(16)));
    const Grid *grid = sampler->grid;
    ArenaMark before = arena_mark(sampler->scratch);
    int *next = SCRATCH(sampler, int, count), bits = 0;
    Groups groups = {0};
    Group *group = NULL;
    Cells last = {0};
    float scale = 1 / grid->cell;
    for (int i = count - 1; i >= 0; i--) {
        Vec place = (positions[i] - grid->origin) * scale;
        // A place below the root, or no number, gets the index -1.
        Cells is_valid = (place >= 0) & (place < 0x1p24F);
        Cells cells = __builtin_convertvector((Vec)((Cells)place & is_valid), Cells) | ~is_valid;
        Cells moved = cells ^ last;
        if (!group || (unsigned)(moved[0] | moved[1] | moved[2]) >> bits) {
            const Tape *tape = octree_tape_at(sampler->root, cells[0], cells[1], cells[2], &bits);
            group = group_of(sampler->scratch, &groups, tape ? tape : sampler->tape);
            last = cells;
        }
        next[i] = group->first;
        group->first = i;
    }
    if (groups.count == 1)
        evaluate(sampler, groups.items->tape, positions, count, values);
    else
        LIST_EACH (each, &groups) evaluate_group(sampler, *each, next, positions, values);
    arena_rewind(sampler->scratch, before);
}

float *sampler_values(const Sampler *sampler, const Vec *positions, int count) {
    float *values = SCRATCH(sampler, float, count);
    if (sampler->root && sampler->root->has_own_batch)
        evaluate_by_place(sampler, positions, count, values);
    else
        evaluate(sampler, sampler->tape, positions, count, values);
    return values;
}

// The points are the centre, then one behind and one ahead along each axis.
static Tangent tangent_of(const Vec *points, const float *values, float noise) {
    Vec run = {points[2][0] - points[1][0], points[4][1] - points[3][1],
               points[6][2] - points[5][2], 1};
    Vec here = {values[0], values[0], values[0]};
    Vec behind = (here - (Vec){values[1], values[3], values[5]}) / run;
    Vec ahead = ((Vec){values[2], values[4], values[6]} - here) / run;
    Vec normal = vec_unit(ahead + behind);
    float slope = vec_dot(ahead + behind, normal), share = SMOOTH_SHARE + noise;
    return (Tangent){normal, values[0], slope,
                     vec_square((ahead - behind) / slope) < share * share};
}

Tangent *sampler_tangents(const Sampler *sampler, const Vec *positions, const float *steps,
                          int count) {
    static const Vec stencil[TANGENT_POINTS] = {{0},       {-1, 0, 0}, {1, 0, 0}, {0, -1, 0},
                                                {0, 1, 0}, {0, 0, -1}, {0, 0, 1}};
    Tangent *tangents = SCRATCH(sampler, Tangent, count);
    for (int done = 0; done < count; done += TANGENT_BATCH) {
        int size = count - done < TANGENT_BATCH ? count - done : TANGENT_BATCH;
        ArenaMark before = arena_mark(sampler->scratch);
        Vec *points = SCRATCH(sampler, Vec, size * TANGENT_POINTS), *point = points;
        for (int i = done; i < done + size; i++)
            for (int k = 0; k < TANGENT_POINTS; k++)
                *point++ = positions[i] + stencil[k] * steps[i];
        const float *values = sampler_values(sampler, points, size * TANGENT_POINTS);
        for (int i = done; i < done + size; i++, points += TANGENT_POINTS, values += TANGENT_POINTS)
            tangents[i] = tangent_of(points, values, 2 * sampler->grid->grain / steps[i]);
        arena_rewind(sampler->scratch, before);
    }
    return tangents;
}
