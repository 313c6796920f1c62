// The most widespread colours get extruders, as long as they differ clearly from those before.
#include "io/mesh/extruders.h"

#include <stdlib.h>

// Colours are counted in bins of 16 levels. Those nearer than the least distance are one filament,
// and one that covers less than the least share of the model is a blend between others.
enum { BIN_BITS = 4, BIN_COUNT = 1 << 3 * BIN_BITS, MIN_DISTANCE = 32 };
#define MIN_BLEND_SHARE 0.02

typedef struct {
    double area;
    float largest; // The triangle whose colour stands for the bin.
    bool is_plain; // Some triangle has it at all three corners.
    uint8_t color[3];
} Bin;

// The colour of two corners if they agree, else that of the first. Returns whether all three do.
static bool triangle_color(const Mesh *mesh, int first, uint8_t color[3]) {
    uint8_t colors[3][3];
    for (int i = 0; i < 3; i++)
        material_color_bytes(mesh_sample(mesh, mesh->wedge_at[first + i]), colors[i]);
    bool last_agree = memcmp(colors[1], colors[2], 3) == 0;
    memcpy(color, colors[last_agree], 3);
    return last_agree && memcmp(colors[0], colors[1], 3) == 0;
}

static int nearest(const Extruders *extruders, const uint8_t color[3], int *least) {
    int best = 0;
    *least = INT32_MAX;
    for (int i = 0; i < extruders->count; i++) {
        int square = 0;
        for (int k = 0; k < 3; k++)
            square += (color[k] - extruders->colors[i][k]) * (color[k] - extruders->colors[i][k]);
        if (square < *least) *least = square, best = i;
    }
    return best;
}

static int compare_bins(const void *first, const void *second) {
    const Bin *a = first, *b = second;
    return a->area != b->area ? (a->area < b->area) - (a->area > b->area)
                              : memcmp(a->color, b->color, 3);
}

static double add_mesh(Bin *bins, const Mesh *mesh) {
    double total = 0;
    for (int first = 0; first < mesh->patch->corner_count; first += 3) {
        uint8_t rgb[3];
        bool is_plain = triangle_color(mesh, first, rgb);
        int drop = 8 - BIN_BITS;
        Bin *bin =
            &bins[((rgb[0] >> drop) << BIN_BITS | rgb[1] >> drop) << BIN_BITS | rgb[2] >> drop];
        float unit = mesh->surface->grid.unit,
              area = vec_length(patch_area(mesh->patch, first)) * unit * unit;
        if (area >= bin->largest) bin->largest = area, memcpy(bin->color, rgb, 3);
        bin->is_plain |= is_plain;
        bin->area += area;
        total += area;
    }
    return total;
}

Extruders extruders_of(const Model *model) {
    Bin *bins = memset(memory_resize(NULL, sizeof(Bin[BIN_COUNT])), 0, sizeof(Bin[BIN_COUNT]));
    double total = 0;
    LIST_EACH (mesh, &model->meshes) total += add_mesh(bins, mesh);
    qsort(bins, BIN_COUNT, sizeof *bins, compare_bins);
    Extruders extruders = {0};
    for (const Bin *bin = bins; bin < bins + BIN_COUNT && extruders.count < MAX_EXTRUDERS; bin++) {
        int square;
        nearest(&extruders, bin->color, &square);
        if (square >= MIN_DISTANCE * MIN_DISTANCE &&
            (bin == bins || bin->is_plain || bin->area > MIN_BLEND_SHARE * total))
            memcpy(extruders.colors[extruders.count++], bin->color, 3);
    }
    free(bins);
    return extruders;
}

int extruder_of(const Extruders *extruders, const Mesh *mesh, int first) {
    uint8_t color[3];
    int square;
    triangle_color(mesh, first, color);
    return nearest(extruders, color, &square);
}
