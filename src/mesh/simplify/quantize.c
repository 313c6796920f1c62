// Coordinates are rounded to a decimal step, far below a cell but above the noise of floats, so
// that a 20 mm box has its faces at exactly 10. Vertices may then coincide or line up. Each such
// vertex is pushed outward until its position is unique and none of its triangles is degenerate.
#include "mesh/simplify/quantize.h"

#include "base/map.h"
#include "mesh/simplify/rings.h"

// The step is at most this share of a cell, unless floats are coarser.
#define COARSEST_STEP 5e-4
// The least height of a triangle, in steps.
#define MIN_HEIGHT 0.2

typedef struct {
    Patch *patch;
    Arena *scratch;
    double step;
    Rings rings;      // Built when first needed.
    uint64_t *places; // An open hash table of the places that have been taken. 0 is a free slot.
    size_t capacity;
} Quantizer;

static Vec round_to_step(Vec position, double scale, double step) {
    Vec rounded = {0};
    // Adding zero turns -0 into 0.
    for (int axis = 0; axis < 3; axis++)
        rounded[axis] = (float)(rint(position[axis] * (scale / step)) * step + 0.0);
    return rounded;
}

// Two places with one hash only cost a needless push.
static uint64_t hash_of(Vec position) {
    uint64_t words[2];
    memcpy(words, &position, sizeof words);
    return hash_mix(hash_mix(0, words[0]), words[1]) | UINT64_C(1) << 63;
}

static bool claim_position(Quantizer *quantizer, Vec position) {
    uint64_t hash = hash_of(position);
    size_t slot = hash & (quantizer->capacity - 1);
    for (; quantizer->places[slot]; slot = (slot + 1) & (quantizer->capacity - 1))
        if (quantizer->places[slot] == hash) return false;
    quantizer->places[slot] = hash;
    return true;
}

// In doubles, where the differences and their products are as good as exact.
static bool is_degenerate(const Patch *patch, int corner, double min_height) {
    Vec a = patch_position(patch, corner);
    Vec b = patch_position(patch, corner_next(corner));
    Vec c = patch_position(patch, corner_previous(corner));
    double u[3], v[3], area = 0, sides = 0;
    for (int i = 0; i < 3; i++) {
        u[i] = (double)b[i] - a[i];
        v[i] = (double)c[i] - a[i];
        sides += u[i] * u[i] + v[i] * v[i] + (u[i] - v[i]) * (u[i] - v[i]);
    }
    for (int i = 0; i < 3; i++) {
        double part = u[i] * v[(i + 1) % 3] - v[i] * u[(i + 1) % 3];
        area += part * part;
    }
    // Half the sum of a thin triangle's squared sides is about the square of its base.
    return area <= min_height * min_height * sides / 2;
}

static bool has_degenerate_triangle(const Quantizer *quantizer, int vertex, double min_height) {
    RING_EACH (corner, &quantizer->rings, vertex)
        if (is_degenerate(quantizer->patch, corner, min_height)) return true;
    return false;
}

static Vec outward_at(Quantizer *quantizer, int vertex) {
    if (!quantizer->rings.patch) quantizer->rings = rings_new(quantizer->patch, quantizer->scratch);
    Vec sum = {0};
    RING_EACH (corner, &quantizer->rings, vertex) sum += patch_normal(quantizer->patch, corner);
    return vec_unit(sum);
}

// Later attempts stray farther and in more directions, so one of them succeeds.
static Vec pushed(const Quantizer *quantizer, Vec start, Vec outward, int attempt) {
    uint64_t bits = hash_mix(hash_of(start), (uint64_t)attempt);
    Vec stray = {(int8_t)bits, (int8_t)(bits >> 8), (int8_t)(bits >> 16)};
    Vec steps = outward + (outward + stray / 128) * ((float)attempt / 4);
    return round_to_step(start + steps * (float)quantizer->step, 1, quantizer->step);
}

static void push(Quantizer *quantizer, int vertex, bool must_mend_triangles) {
    Vec *position = &quantizer->patch->vertices[vertex].position;
    Vec start = *position, outward = outward_at(quantizer, vertex);
    for (int attempt = 0;; attempt++) {
        *position = pushed(quantizer, start, outward, attempt);
        double min_height = MIN_HEIGHT * quantizer->step * 16 / (16 + attempt);
        if (must_mend_triangles && has_degenerate_triangle(quantizer, vertex, min_height)) continue;
        if (claim_position(quantizer, *position)) return;
    }
}

// Far from the origin floats cannot hold a decimal step, and their own spacing is used.
static double choose_step(const Grid *grid) {
    double decimal = pow(10, floor(log10(COARSEST_STEP * grid->cell)));
    return fmax(decimal, exp2(ceil(log2((double)grid->grain * grid->cell))));
}

double quantize_patch(Patch *patch, const Grid *grid, Arena *scratch) {
    Quantizer quantizer = {patch, scratch, choose_step(grid), .capacity = 1};
    // Each vertex takes one place, and each triangle at most one more.
    while (quantizer.capacity <= (size_t)patch->vertex_count + (size_t)patch->corner_count / 3)
        quantizer.capacity *= 2;
    quantizer.places = ARENA_ARRAY(scratch, uint64_t, quantizer.capacity);
    for (int vertex = 0; vertex < patch->vertex_count; vertex++) {
        Vec *position = &patch->vertices[vertex].position;
        *position = round_to_step(*position, grid->cell, quantizer.step);
    }
    for (int vertex = 0; vertex < patch->vertex_count; vertex++)
        if (!claim_position(&quantizer, patch->vertices[vertex].position))
            push(&quantizer, vertex, false);
    for (int corner = 0; corner < patch->corner_count; corner += 3)
        if (is_degenerate(patch, corner, MIN_HEIGHT * quantizer.step))
            push(&quantizer, patch->corners[corner], true);
    return quantizer.step;
}
