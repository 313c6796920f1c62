// Materials are sampled before simplifying, to keep patterns, and again after it, for the file.
#include "mesh/attributes/materials.h"

#include "base/math/srgb.h"

bool materials_vary(const Scene *scene) {
    for (int field = 0; field < SURFACE_COUNT; field++)
        if (!scene->same_surface[field]) return true;
    return false;
}

void materials_sample_patch(const Materials *materials, Patch *patch, float unit, Arena *scratch) {
    int count = patch->vertex_count;
    ArenaMark before = arena_mark(scratch);
    float(*points)[3] = arena_alloc(scratch, sizeof *points * (size_t)count);
    float(*normals)[3] = arena_alloc(scratch, sizeof *normals * (size_t)count);
    SurfaceSample *samples = ARENA_ARRAY(scratch, SurfaceSample, count);
    for (int i = 0; i < count; i++) {
        vec_store(patch->vertices[i].position * unit, points[i]);
        vec_store(patch->vertices[i].normals[0], normals[i]);
    }
    renderer_surfaces(materials->renderer, materials->frame, points, normals, count, samples);
    for (int i = 0; i < count; i++)
        for (int number = 0; number < SURFACE_NUMBERS; number++)
            patch->vertices[i].attributes.levels[number] =
                attributes_level(samples[i].numbers[number]);
    patch->has_attributes = true;
    arena_rewind(scratch, before);
}

Vec color_within_range(Vec color) {
    for (int i = 0; i < 3; i++) color[i] = isfinite(color[i]) && color[i] > 0 ? color[i] : 0;
    return color / fmaxf(1, vec_greatest(color));
}

Vec material_base_color(const SurfaceSample *sample) {
    return color_within_range(vec_load(material_field(sample, SURFACE_COLOR)) +
                              vec_load(material_field(sample, SURFACE_MATCAP)));
}

void material_color_bytes(const SurfaceSample *sample, uint8_t rgb[3]) {
    Vec emission = vec_load(material_field(sample, SURFACE_EMISSION));
    Vec color = color_within_range(material_base_color(sample) + emission);
    for (int i = 0; i < 3; i++) rgb[i] = (uint8_t)lrint(255 * srgb_from_linear(color[i]));
}
