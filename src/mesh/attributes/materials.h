// The scene's materials, as meshes use them.
#pragma once

#include "cpu/render.h"
#include "mesh/contour/patch.h"

typedef struct {
    Renderer *renderer;
    const Frame *frame;
} Materials;

// Whether the material differs from place to place.
bool materials_vary(const Scene *scene);

// Gives the vertices their attributes. It uses the pool, so no job may call it.
void materials_sample_patch(const Materials *materials, Patch *patch, float unit, Arena *scratch);

// Where a field's numbers start in a sample.
static inline const float *material_field(const SurfaceSample *sample, SurfaceField field) {
    return sample->numbers + surface_offset(field);
}

static inline bool material_is_glass(const SurfaceSample *sample) {
    return *material_field(sample, SURFACE_GLASS) > 0.5F;
}

// A colour from 0 to 1. One that is too bright is dimmed as a whole, to keep its hue.
Vec color_within_range(Vec color);

// The linear colour of the surface itself, from 0 to 1.
Vec material_base_color(const SurfaceSample *sample);

// The base colour plus the emission, in sRGB, for formats that hold only a colour.
void material_color_bytes(const SurfaceSample *sample, uint8_t rgb[3]);
