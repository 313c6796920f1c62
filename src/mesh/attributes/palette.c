// A scene of plain materials gets exactly those. Patterns and blends give endless different ones,
// so then the colour is left to the vertices, and the other fields are put into bins that widen
// until there are few enough.
#include "mesh/attributes/palette.h"

#include "base/map.h"

// A game engine needs a draw call for each material.
enum { MAX_ENTRIES = 48 };

// Of a triangle where two materials meet, in the pattern's cells.
#define LARGEST_BORDER_AREA 2

typedef struct {
    bool ignores_color;
    int dropped_bits; // Of each level.
} Binning;

static bool is_color(const SurfaceSample *sample, const float *number) {
    const float *color = material_field(sample, SURFACE_COLOR);
    const float *matcap = material_field(sample, SURFACE_MATCAP);
    return (number >= color && number < color + 3) || (number >= matcap && number < matcap + 3);
}

// Glass keeps its colour, because that tints its volume and not its surface.
static uint64_t bin_of(const SurfaceSample *sample, Binning binning) {
    bool ignores_color = binning.ignores_color && !material_is_glass(sample);
    uint64_t hash = 0;
    for (const float *number = sample->numbers; number < sample->numbers + SURFACE_NUMBERS;
         number++)
        if (!ignores_color || !is_color(sample, number))
            hash = hash_mix(hash + 1, attributes_level(*number) >> binning.dropped_bits);
    return hash;
}

// A triangle goes with the bin that two of its corners are in, if there is one.
static int leading_wedge(const int wedges[3], const uint64_t *bins) {
    return bins[wedges[1]] == bins[wedges[2]] ? wedges[1] : wedges[0];
}

// A bin takes its largest triangle's material, since triangles in a blend are small.
static void choose_sample(PaletteEntry *entry, const Mesh *mesh, const uint64_t *bins) {
    float largest = -1;
    LIST_EACH (corner, &entry->triangles) {
        float area = vec_square(patch_area(mesh->patch, *corner));
        if (area <= largest) continue;
        largest = area;
        entry->sample = *mesh_sample(mesh, leading_wedge(mesh->wedge_at + *corner, bins));
    }
}

// Where two materials meet, triangles are small and can take either. A larger one with different
// corners is part of a ramp.
static bool is_on_ramp(const Mesh *mesh, int corner, const uint64_t *bins) {
    const int *wedges = mesh->wedge_at + corner;
    float cell = mesh->surface->pattern_cell;
    if (bins[wedges[0]] == bins[wedges[1]] && bins[wedges[0]] == bins[wedges[2]]) return false;
    return vec_length(patch_area(mesh->patch, corner)) > 2 * LARGEST_BORDER_AREA * cell * cell;
}

static bool sort_triangles(Palette *palette, const Mesh *mesh, Binning binning, Arena *arena) {
    uint64_t *bins = ARENA_ARRAY(arena, uint64_t, mesh->wedges.count);
    for (int i = 0; i < mesh->wedges.count; i++) bins[i] = bin_of(mesh_sample(mesh, i), binning);
    Map entry_in = {0};
    for (int corner = 0; corner < mesh->patch->corner_count; corner += 3) {
        if (!binning.ignores_color && is_on_ramp(mesh, corner, bins)) return false;
        uint64_t bin = bins[leading_wedge(mesh->wedge_at + corner, bins)];
        PaletteEntry *entry = map_get(&entry_in, bin);
        if (!entry) {
            if (palette->entries.count == MAX_ENTRIES) return false;
            entry = ARENA_NEW(arena, PaletteEntry);
            map_put(arena, &entry_in, bin, entry);
            LIST_PUSH(arena, &palette->entries, entry);
        }
        LIST_PUSH(arena, &entry->triangles, corner);
    }
    LIST_EACH (entry, &palette->entries) choose_sample(*entry, mesh, bins);
    return true;
}

// With all eight bits dropped there are two bins at most, so this ends.
Palette palette_of(const Mesh *mesh, Arena *arena) {
    ArenaMark before = arena_mark(arena);
    for (Binning binning = {0};; binning.ignores_color = true) {
        Palette palette = {.has_vertex_colors = binning.ignores_color};
        if (sort_triangles(&palette, mesh, binning, arena)) return palette;
        arena_rewind(arena, before);
        binning.dropped_bits += binning.ignores_color;
    }
}
