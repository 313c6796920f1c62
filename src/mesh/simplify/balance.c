// Triangles with their corners on a curved surface all lie on its hollow side, which makes rods too
// thin and holes too tight. So the field is asked how far each triangle sags, and each smooth
// vertex moves along its normal by the mean around it. That halves the greatest error and leaves
// almost none in the volume. Sharp features stay, and so do the rims of flat faces.
#include "mesh/simplify/balance.h"

// These are in cells. A sag is found from the field at a triangle's centre and a step above it.
#define STEP 0.05F
#define FLAT_SAG 2e-4F
#define GREATEST_SAG 0.15F

// Under a quadratic surface, the mean gap over a triangle as a share of the gap at its centre.
#define MEAN_SHARE 0.75F

typedef struct {
    float sag, weight; // Sums over the triangles around a vertex, weighted by area.
    bool is_pinned;
} Tally;

// Two for each triangle.
static const float *probe_centres(const Patch *patch, const Volume *volume, Arena *scratch) {
    int count = patch->corner_count / 3 * 2;
    float(*points)[3] = arena_alloc(scratch, sizeof *points * (size_t)count);
    for (int corner = 0, at = 0; corner < patch->corner_count; corner += 3, at += 2) {
        Vec centre = (patch_position(patch, corner) + patch_position(patch, corner + 1) +
                      patch_position(patch, corner + 2)) /
                     3;
        vec_store(centre * volume->grid.cell, points[at]);
        vec_store((centre + vec_unit(patch_area(patch, corner, 1)) * STEP) * volume->grid.cell,
                  points[at + 1]);
    }
    float *values = ARENA_ARRAY(scratch, float, count);
    field_probe(volume->field, volume->pool, points, values, count);
    return values;
}

static void add_triangle(Tally *tallies, const Patch *patch, int first, const float values[2]) {
    float rise = values[1] - values[0], sag = -values[0] / rise * STEP;
    float weight = vec_length(patch_area(patch, first, 1));
    bool is_curved = rise > 0 && fabsf(sag) > FLAT_SAG && fabsf(sag) < GREATEST_SAG;
    for (int corner = first; corner < first + 3; corner++) {
        Tally *tally = &tallies[patch->corners[corner]];
        tally->sag += sag * weight;
        tally->weight += weight;
        tally->is_pinned |= !is_curved;
    }
}

void balance_patch(Patch *patch, const Volume *volume, Arena *scratch) {
    ArenaMark before = arena_mark(scratch);
    const float *values = probe_centres(patch, volume, scratch);
    Tally *tallies = ARENA_ARRAY(scratch, Tally, patch->vertex_count);
    for (int corner = 0; corner < patch->corner_count; corner += 3, values += 2)
        add_triangle(tallies, patch, corner, values);
    for (int i = 0; i < patch->vertex_count; i++) {
        Vertex *vertex = &patch->vertices[i];
        // Triangles can sag right through foil, where the field tells of its other face.
        if (!vertex->is_on_foil && !tallies[i].is_pinned && tallies[i].weight > 0)
            vertex->position += vertex->normal * (MEAN_SHARE * tallies[i].sag / tallies[i].weight);
    }
    arena_rewind(scratch, before);
}
