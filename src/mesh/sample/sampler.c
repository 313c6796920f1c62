// Turns lists of positions into the batches that the vector evaluator wants. Gradients are central
// differences, so they need nothing of the field but its values.
#include "mesh/sample/sampler.h"

// A tangent takes a point, and two more for each axis.
enum { TANGENT_POINTS = 7, TANGENT_BATCH = 256, BATCH = TANGENT_POINTS * TANGENT_BATCH };

// Below these, shortening the tape for one batch costs more than it saves.
enum { MIN_SLICED_POINTS = 512, SHORTEST_SLICED_TAPE = 400 };

// The share by which the slopes to either side may differ, beyond rounding, on a smooth surface.
#define SMOOTH_SHARE 0.01F

typedef struct {
    _Alignas(64) float coordinates[3][BATCH];
} Batch;

static void load(Batch *batch, const Sampler *sampler, const Vec *positions, int count) {
    for (int i = 0; i < count; i++) {
        Vec place = positions[i] * sampler->grid->cell;
        for (int axis = 0; axis < 3; axis++) batch->coordinates[axis][i] = place[axis];
    }
}

// Positions come in the order of the grid, so a batch of them is a thin slice of a chunk.
static const Tape *tape_for(const Batch *batch, const Sampler *sampler, int count) {
    if (count < MIN_SLICED_POINTS || field_tape_length(sampler->tape) < SHORTEST_SLICED_TAPE)
        return sampler->tape;
    const float(*rows)[BATCH] = batch->coordinates;
    Box box = box_of_nothing();
    for (int i = 0; i < count; i++) box_add_point(&box, (Vec){rows[0][i], rows[1][i], rows[2][i]});
    Interval range;
    field_ranges(sampler->worker, sampler->tape, &box, 1, &range);
    return sampler_shorten(sampler, sampler->tape, 0, sampler->scratch);
}

static void evaluate(const Batch *batch, const Sampler *sampler, int count, float *values) {
    ArenaMark before = arena_mark(sampler->scratch);
    field_evaluate(sampler->worker, tape_for(batch, sampler, count), batch->coordinates[0],
                   batch->coordinates[1], batch->coordinates[2], values, count);
    arena_rewind(sampler->scratch, before);
}

void sampler_values(const Sampler *sampler, const Vec *positions, int count, float *values) {
    Batch batch;
    for (int done = 0; done < count; done += BATCH) {
        int size = count - done < BATCH ? count - done : BATCH;
        load(&batch, sampler, positions + done, size);
        evaluate(&batch, sampler, size, values + done);
    }
}

// Follows the loaded points with copies that are moved back and forth along each axis.
static void add_steps(Batch *batch, const Grid *grid, int count) {
    float step = sampler_step(grid) * grid->cell;
    for (int axis = 0; axis < 3; axis++) {
        float *row = batch->coordinates[axis];
        for (int copy = 1; copy < TANGENT_POINTS; copy++)
            memcpy(row + (ptrdiff_t)copy * count, row, sizeof(float) * (size_t)count);
        for (int i = 0; i < count; i++) {
            row[(1 + axis) * count + i] -= step;
            row[(4 + axis) * count + i] += step;
        }
    }
}

// For each axis, the number of the copy that was moved along it, from `first` on.
static Vec copies_of(const float *const rows[3], int first, int count) {
    return (Vec){rows[0][first], rows[1][first + count], rows[2][first + 2 * count]};
}

static Tangent tangent_of(const Batch *batch, const Grid *grid, const float *values, int i,
                          int count) {
    const float *const places[3] = {batch->coordinates[0], batch->coordinates[1],
                                    batch->coordinates[2]};
    const float *const heights[3] = {values, values, values};
    Vec run = copies_of(places, 4 * count + i, count) - copies_of(places, count + i, count);
    run = run / grid->cell + (Vec){0, 0, 0, 1};
    Vec here = {values[i], values[i], values[i]};
    Vec behind = here - copies_of(heights, count + i, count);
    Vec ahead = copies_of(heights, 4 * count + i, count) - here;
    Vec gradient = (ahead + behind) / run, normal = vec_unit(gradient);
    float slope = vec_dot(gradient, normal), share = SMOOTH_SHARE + 2 * sampler_step(grid);
    return (Tangent){normal, values[i], slope,
                     vec_square((ahead - behind) / (run * slope)) < share * share};
}

Tangent *sampler_tangents(const Sampler *sampler, const Vec *positions, int count) {
    Tangent *tangents = ARENA_ARRAY(sampler->scratch, Tangent, count);
    Batch batch;
    float values[BATCH];
    for (int done = 0; done < count; done += TANGENT_BATCH) {
        int size = count - done < TANGENT_BATCH ? count - done : TANGENT_BATCH;
        load(&batch, sampler, positions + done, size);
        add_steps(&batch, sampler->grid, size);
        evaluate(&batch, sampler, TANGENT_POINTS * size, values);
        for (int i = 0; i < size; i++)
            tangents[done + i] = tangent_of(&batch, sampler->grid, values, i, size);
    }
    return tangents;
}

const Tape *sampler_shorten(const Sampler *sampler, const Tape *tape, int box, Arena *arena) {
    return field_tape_is_worth_shortening(tape) ? field_shorten(sampler->worker, box, arena) : tape;
}
