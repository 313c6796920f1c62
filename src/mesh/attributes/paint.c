// Materials are asked for twice: at the full grid of vertices, so that simplifying keeps the
// outlines of patterns, and at those that are left, for the file.
#include "mesh/attributes/paint.h"

#include "base/math/srgb.h"

bool paint_varies(const Scene *scene) {
    for (int field = 0; field < SURFACE_COUNT; field++)
        if (!scene->same_surface[field]) return true;
    return false;
}

void paint_patch(const Brush *brush, Patch *patch, float cell, Arena *scratch) {
    int count = patch->vertex_count;
    ArenaMark before = arena_mark(scratch);
    float(*points)[3] = arena_alloc(scratch, sizeof *points * (size_t)count);
    float(*normals)[3] = arena_alloc(scratch, sizeof *normals * (size_t)count);
    SurfaceSample *samples = ARENA_ARRAY(scratch, SurfaceSample, count);
    for (int i = 0; i < count; i++) {
        vec_store(patch->vertices[i].position * cell, points[i]);
        vec_store(patch->vertices[i].normal, normals[i]);
    }
    renderer_surfaces(brush->renderer, brush->frame, points, normals, count, samples);
    for (int i = 0; i < count; i++)
        for (int number = 0; number < SURFACE_NUMBERS; number++)
            patch->vertices[i].look.levels[number] = look_level(samples[i].numbers[number]);
    patch->is_painted = true;
    arena_rewind(scratch, before);
}

Vec paint_within_range(Vec color) {
    for (int i = 0; i < 3; i++) color[i] = isfinite(color[i]) && color[i] > 0 ? color[i] : 0;
    return color / fmaxf(1, vec_greatest(color));
}

Vec paint_base_color(const SurfaceSample *sample) {
    return paint_within_range(vec_load(paint_field(sample, SURFACE_COLOR)) +
                              vec_load(paint_field(sample, SURFACE_MATCAP)));
}

void paint_color_bytes(const SurfaceSample *sample, uint8_t rgb[3]) {
    Vec emission = vec_load(paint_field(sample, SURFACE_EMISSION));
    Vec color = paint_within_range(paint_base_color(sample) + emission);
    for (int i = 0; i < 3; i++) rgb[i] = (uint8_t)lrint(255 * srgb_from_linear(color[i]));
}
