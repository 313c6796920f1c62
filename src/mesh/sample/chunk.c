// Samples a chunk in bricks. Intervals settle most bricks whole and shorten the tape for the rest.
// A brick is sampled with a rim of one point, because a point's neighbours reveal two things that
// its own sign hides: a thin wall that passes beside it, and a face at which two shapes only
// touch, where the field is zero and its sign mere rounding.
#include "mesh/sample/chunk.h"

#include "mesh/sample/thin.h"

enum {
    BRICK_SIDE = 8,
    BRICKS_ACROSS = CHUNK_SIDE / BRICK_SIDE,
    RIMMED_SIDE = BRICK_SIDE + 2,
    RIMMED_POINTS = RIMMED_SIDE * RIMMED_SIDE * RIMMED_SIDE,
    LANES = 4,
};

// A value is rounding noise when both neighbours are this many times greater.
#define NOISE_RATIO 2000.0F

typedef float Lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));
typedef int Mask __attribute__((vector_size(LANES * sizeof(int))));

static const int strides[3] = {1, RIMMED_SIDE, RIMMED_SIDE *RIMMED_SIDE};

typedef struct {
    Sampler *sampler;
    const Chunk *chunk;
    Signs signs;
    Anchors dips; // Points outside that may lie beside a thin wall.
} Sampling;

static void evaluate_brick(const Sampler *sampler, const Tape *tape, GridIndex low, float *values) {
    float lines[3][RIMMED_SIDE];
    for (int i = 0; i < RIMMED_SIDE; i++) {
        Vec position = grid_position(sampler->grid, grid_corner(low, 7, i - 1));
        for (int axis = 0; axis < 3; axis++) lines[axis][i] = position[axis] * sampler->grid->cell;
    }
    _Alignas(64) float xs[RIMMED_POINTS], ys[RIMMED_POINTS], zs[RIMMED_POINTS];
    for (int z = 0, at = 0; z < RIMMED_SIDE; z++)
        for (int y = 0; y < RIMMED_SIDE; y++, at += RIMMED_SIDE) {
            memcpy(xs + at, lines[0], sizeof lines[0]);
            for (int x = 0; x < RIMMED_SIDE; x++) ys[at + x] = lines[1][y];
            for (int x = 0; x < RIMMED_SIDE; x++) zs[at + x] = lines[2][z];
        }
    field_evaluate(sampler->worker, tape, xs, ys, zs, values, RIMMED_POINTS);
}

static Lanes magnitudes(Lanes values) {
    return (Lanes)((Mask)values & INT32_MAX);
}

// Where the field turns back along an axis, so near to zero and so steeply that it may have touched
// or crossed it between the samples.
static Mask turning_points(const float *values) {
    Lanes here = magnitudes(*(const Lanes *)values), steep = here * (1 + 1 / THIN_REACH);
    Mask turns = {0};
    for (int axis = 0; axis < 3; axis++) {
        Lanes before = *(const Lanes *)(values - strides[axis]);
        Lanes after = *(const Lanes *)(values + strides[axis]);
        Mask same_side = ((Mask)before ^ (Mask)after) >= 0;
        before = magnitudes(before);
        after = magnitudes(after);
        turns |=
            same_side & (before >= here) & (after >= here) & ((before > steep) | (after > steep));
    }
    return turns;
}

// A point at which the field only touches zero is on the side of its neighbours.
static bool is_inside_at_turn(const float *value) {
    float loud = fabsf(*value) * NOISE_RATIO;
    for (int axis = 0; axis < 3; axis++) {
        float before = value[-strides[axis]], after = value[strides[axis]];
        if (before < -loud && after < -loud) return true;
        if (before > loud && after > loud) return false;
    }
    return *value < 0;
}

static uint32_t row_signs(Sampling *sampling, const float *values, GridIndex first) {
    Mask found = {0}, bits = {1, 2, 4, 8};
    for (int x = 0; x < BRICK_SIDE; x += LANES, bits <<= LANES) {
        found |= (*(const Lanes *)(values + x) < 0) & bits;
        found |= turning_points(values + x) & bits << BRICK_SIDE;
    }
    uint32_t both = (uint32_t)(found[0] | found[1] | found[2] | found[3]);
    uint32_t turns = both >> BRICK_SIDE, inside = both & ~turns & ((1 << BRICK_SIDE) - 1);
    for (; turns; turns &= turns - 1) {
        int x = __builtin_ctz(turns);
        if (is_inside_at_turn(values + x))
            inside |= 1U << x;
        else
            LIST_PUSH(sampling->sampler->scratch, &sampling->dips,
                      (Anchor){.point = grid_corner(first, 1, x)});
    }
    return inside;
}

static void mark(Sampling *sampling, GridIndex first, uint32_t bits) {
    sampling->signs.rows[first.z % CHUNK_SIDE][first.y % CHUNK_SIDE] |= bits
                                                                        << first.x % CHUNK_SIDE;
}

static void sample_brick(Sampling *sampling, GridIndex low, int box) {
    Sampler *sampler = sampling->sampler;
    _Alignas(64) float values[RIMMED_POINTS];
    ArenaMark before = arena_mark(sampler->scratch);
    evaluate_brick(sampler, sampler_shorten(sampler, sampler->tape, box, sampler->scratch), low,
                   values);
    arena_rewind(sampler->scratch, before);
    for (int z = 0; z < BRICK_SIDE; z++)
        for (int y = 0; y < BRICK_SIDE; y++) {
            GridIndex first = grid_add(low, (GridIndex){0, y, z});
            int at = 1 + (y + 1) * strides[1] + (z + 1) * strides[2];
            mark(sampling, first, row_signs(sampling, values + at, first));
        }
}

static void fill_brick(Sampling *sampling, GridIndex low) {
    for (int z = 0; z < BRICK_SIDE; z++)
        for (int y = 0; y < BRICK_SIDE; y++)
            mark(sampling, grid_add(low, (GridIndex){0, y, z}), (1 << BRICK_SIDE) - 1);
}

static void sample_layer(Sampling *sampling, int z) {
    enum { COUNT = BRICKS_ACROSS * BRICKS_ACROSS };
    _Static_assert((int)COUNT <= (int)FIELD_MAX_BOXES, "a layer's ranges come from one call");
    const Sampler *sampler = sampling->sampler;
    GridIndex lows[COUNT];
    Box boxes[COUNT];
    Interval ranges[COUNT];
    for (int i = 0; i < COUNT; i++) {
        GridIndex offset = {i % BRICKS_ACROSS * BRICK_SIDE, i / BRICKS_ACROSS * BRICK_SIDE, z};
        lows[i] = grid_add(sampling->chunk->low, offset);
        boxes[i] = grid_box(sampler->grid, lows[i], BRICK_SIDE, 1);
    }
    field_ranges(sampler->worker, sampler->tape, boxes, COUNT, ranges);
    for (int i = 0; i < COUNT; i++) {
        if (ranges[i].high < 0)
            fill_brick(sampling, lows[i]);
        else if (!(ranges[i].low >= 0))
            sample_brick(sampling, lows[i], i);
    }
}

// The bits of the points along one axis that are not on or beyond the grid's border.
static uint32_t within_border(int low, int last) {
    uint32_t bits = last - low >= CHUNK_SIDE ? UINT32_MAX : (1U << (last - low)) - 1;
    return low == 0 ? bits & ~1U : bits;
}

// With nothing inside on the border, the surface closes even if the solid runs on.
static void clear_border(Signs *signs, GridIndex low, GridIndex last) {
    uint32_t xs = within_border(low.x, last.x), ys = within_border(low.y, last.y),
             zs = within_border(low.z, last.z);
    for (int z = 0; z < CHUNK_SIDE; z++)
        for (int y = 0; y < CHUNK_SIDE; y++) signs->rows[z][y] &= (ys >> y & zs >> z & 1) ? xs : 0;
}

// Most rows are empty, and the plain instruction set has no bit count.
static int count_bits(uint32_t bits) {
    return bits ? __builtin_popcount(bits) : 0;
}

static int count_crossings(const Signs *signs) {
    int count = 0;
    for (int z = 0; z < CHUNK_SIDE; z++)
        for (int y = 0; y < CHUNK_SIDE; y++) {
            uint32_t row = signs->rows[z][y];
            count += count_bits((row ^ row << 1) >> 1);
            if (y > 0) count += count_bits(row ^ signs->rows[z][y - 1]);
            if (z > 0) count += count_bits(row ^ signs->rows[z - 1][y]);
        }
    return count;
}

void chunk_sample(Chunk *chunk, Sampler *sampler) {
    ArenaMark before = arena_mark(sampler->scratch);
    sampler->tape = chunk->tape;
    Sampling sampling = {sampler, chunk};
    for (int z = 0; z < CHUNK_SIDE; z += BRICK_SIDE) sample_layer(&sampling, z);
    chunk->anchors = thin_find_anchors(sampler, &sampling.dips);
    LIST_EACH (anchor, &chunk->anchors) mark(&sampling, anchor->point, 1);
    clear_border(&sampling.signs, chunk->low, sampler->grid->last);
    chunk->crossing_count = count_crossings(&sampling.signs);
    if (chunk->crossing_count > 0)
        chunk->signs = arena_copy(sampler->kept, &sampling.signs, sizeof(Signs));
    else
        chunk->is_full = sampling.signs.rows[0][0] != 0;
    arena_rewind(sampler->scratch, before);
}
