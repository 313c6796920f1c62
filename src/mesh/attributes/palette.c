// A scene of plain materials gets exactly those. Patterns and blends give endless different ones,
// so then the colour is left to the vertices, and the other fields are put into bins that widen
// until there are few enough.
#include "mesh/attributes/palette.h"

#include "base/map.h"

// Each material costs a game a draw call, and an artist a slot to edit.
enum { MAX_SWATCHES = 48 };

// Of a triangle where two materials meet, in cells.
#define LARGEST_BORDER_AREA 8

typedef struct {
    bool ignores_color;
    int dropped_bits; // Of each level.
} Binning;

static bool is_color(const SurfaceSample *sample, const float *number) {
    const float *color = paint_field(sample, SURFACE_COLOR);
    const float *matcap = paint_field(sample, SURFACE_MATCAP);
    return (number >= color && number < color + 3) || (number >= matcap && number < matcap + 3);
}

// Glass keeps its colour, because that tints its volume and not its surface.
static uint64_t bin_of(const SurfaceSample *sample, Binning binning) {
    bool ignores_color = binning.ignores_color && !paint_is_glass(sample);
    uint64_t hash = 0;
    for (const float *number = sample->numbers; number < sample->numbers + SURFACE_NUMBERS;
         number++)
        if (!ignores_color || !is_color(sample, number))
            hash = hash_mix(hash + 1, look_level(*number) >> binning.dropped_bits);
    return hash;
}

// A triangle goes with the bin that two of its corners are in, if there is one.
static int leading_wedge(const int wedges[3], const uint64_t *bins) {
    return bins[wedges[1]] == bins[wedges[2]] ? wedges[1] : wedges[0];
}

// The largest triangle speaks for a bin: blends are cut small, so it has the plain material.
static void choose_sample(Swatch *swatch, const Mesh *mesh, const uint64_t *bins) {
    float largest = -1;
    LIST_EACH (corner, &swatch->triangles) {
        float area = vec_square(patch_area(&mesh->patch, *corner, (float)mesh->cell));
        if (area <= largest) continue;
        largest = area;
        swatch->sample = *mesh_sample(mesh, leading_wedge(mesh->wedge_at + *corner, bins));
    }
}

// Where two materials meet, triangles are small and can take either. A larger one with different
// corners is part of a ramp.
static bool is_on_ramp(const Mesh *mesh, int corner, const uint64_t *bins) {
    const int *wedges = mesh->wedge_at + corner;
    if (bins[wedges[0]] == bins[wedges[1]] && bins[wedges[0]] == bins[wedges[2]]) return false;
    return vec_length(patch_area(&mesh->patch, corner, (float)mesh->cell)) >
           2 * LARGEST_BORDER_AREA;
}

static bool sort_triangles(Palette *palette, const Mesh *mesh, Binning binning, Arena *arena) {
    uint64_t *bins = ARENA_ARRAY(arena, uint64_t, mesh->wedges.count);
    for (int i = 0; i < mesh->wedges.count; i++) bins[i] = bin_of(mesh_sample(mesh, i), binning);
    Map swatch_in = {0};
    for (int corner = 0; corner < mesh->patch.corner_count; corner += 3) {
        if (!binning.ignores_color && is_on_ramp(mesh, corner, bins)) return false;
        uint64_t bin = bins[leading_wedge(mesh->wedge_at + corner, bins)];
        Swatch *swatch = map_get(&swatch_in, bin);
        if (!swatch) {
            if (palette->swatches.count == MAX_SWATCHES) return false;
            swatch = ARENA_NEW(arena, Swatch);
            map_put(arena, &swatch_in, bin, swatch);
            LIST_PUSH(arena, &palette->swatches, swatch);
        }
        LIST_PUSH(arena, &swatch->triangles, corner);
    }
    LIST_EACH (swatch, &palette->swatches) choose_sample(*swatch, mesh, bins);
    return true;
}

// With all eight bits dropped there are two bins at most, so this ends.
Palette swatch_palette(const Mesh *mesh, Arena *arena) {
    ArenaMark before = arena_mark(arena);
    for (Binning binning = {0};; binning.ignores_color = true) {
        Palette palette = {.has_vertex_colors = binning.ignores_color};
        if (sort_triangles(&palette, mesh, binning, arena)) return palette;
        arena_rewind(arena, before);
        binning.dropped_bits += binning.ignores_color;
    }
}
