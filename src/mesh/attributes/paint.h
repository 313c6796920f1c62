// The scene's materials, as meshes use them.
#pragma once

#include "cpu/render.h"
#include "mesh/contour/patch.h"

typedef struct {
    Renderer *renderer;
    const Frame *frame;
} Brush;

// Whether the material differs from place to place.
bool paint_varies(const Scene *scene);

// Gives the vertices their looks. It uses the pool, so no job may call it.
void paint_patch(const Brush *brush, Patch *patch, float cell, Arena *scratch);

// Where a field's numbers start in a sample.
static inline const float *paint_field(const SurfaceSample *sample, SurfaceField field) {
    return sample->numbers + surface_offset(field);
}

static inline bool paint_is_glass(const SurfaceSample *sample) {
    return *paint_field(sample, SURFACE_GLASS) > 0.5F;
}

// A colour from 0 to 1. One that is too bright is dimmed as a whole, to keep its hue.
Vec paint_within_range(Vec color);

// The linear colour of the surface itself, from 0 to 1.
Vec paint_base_color(const SurfaceSample *sample);

// All that a format with only colours can show of a material, in sRGB.
void paint_color_bytes(const SurfaceSample *sample, uint8_t rgb[3]);
