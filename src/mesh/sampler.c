// Turns lists of positions into the batches that the vector evaluator wants. Gradients are forward
// differences, so they need nothing of the field but its values.
#include "mesh/sampler.h"

enum { BATCH = 1024, TANGENT_BATCH = BATCH / 4 };

typedef struct {
    _Alignas(64) float coordinates[3][BATCH];
} Batch;

static void load(Batch *batch, const Sampler *sampler, const Vec *positions, int count) {
    for (int i = 0; i < count; i++) {
        Vec place = positions[i] * sampler->grid->cell;
        for (int axis = 0; axis < 3; axis++) batch->coordinates[axis][i] = place[axis];
    }
}

static void evaluate(const Batch *batch, const Sampler *sampler, int count, float *values) {
    field_evaluate(sampler->worker, sampler->tape, batch->coordinates[0], batch->coordinates[1],
                   batch->coordinates[2], values, count);
}

void sampler_values(const Sampler *sampler, const Vec *positions, int count, float *values) {
    Batch batch;
    for (int done = 0; done < count; done += BATCH) {
        int size = count - done < BATCH ? count - done : BATCH;
        load(&batch, sampler, positions + done, size);
        evaluate(&batch, sampler, size, values + done);
    }
}

// Follows the loaded points with three copies, each moved along one axis. A longer step blurs
// sharp edges and a shorter one drowns in rounding; this one makes the two errors alike.
static void add_steps(Batch *batch, const Grid *grid, int count) {
    float step = 2 * sqrtf(grid->grain) * grid->cell;
    for (int axis = 0; axis < 3; axis++) {
        float *row = batch->coordinates[axis];
        for (int copy = 1; copy <= 3; copy++) {
            float shift = copy == axis + 1 ? step : 0;
            for (int i = 0; i < count; i++) row[copy * count + i] = row[i] + shift;
        }
    }
}

static Tangent tangent_of(const Batch *batch, const float *values, int i, int count, float cell) {
    int x = count + i, y = 2 * count + i, z = 3 * count + i;
    const float(*rows)[BATCH] = batch->coordinates;
    Vec rise = {values[x] - values[i], values[y] - values[i], values[z] - values[i]};
    Vec run = {rows[0][x] - rows[0][i], rows[1][y] - rows[1][i], rows[2][z] - rows[2][i], 1};
    Vec gradient = rise / run;
    Vec normal = vec_unit(gradient);
    return (Tangent){values[i], vec_dot(gradient, normal) * cell, normal};
}

Tangent *sampler_tangents(const Sampler *sampler, const Vec *positions, int count) {
    Tangent *tangents = ARENA_ARRAY(sampler->scratch, Tangent, count);
    Batch batch;
    float values[BATCH];
    for (int done = 0; done < count; done += TANGENT_BATCH) {
        int size = count - done < TANGENT_BATCH ? count - done : TANGENT_BATCH;
        load(&batch, sampler, positions + done, size);
        add_steps(&batch, sampler->grid, size);
        evaluate(&batch, sampler, 4 * size, values);
        for (int i = 0; i < size; i++)
            tangents[done + i] = tangent_of(&batch, values, i, size, sampler->grid->cell);
    }
    return tangents;
}

const Tape *sampler_shorten(const Sampler *sampler, const Tape *tape, int box, Arena *arena) {
    return field_tape_is_worth_shortening(tape) ? field_shorten(sampler->worker, box, arena) : tape;
}
