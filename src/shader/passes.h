// A scene's shader in two passes, for a host that adds up the samples itself. That keeps each draw
// short, and lets a picture be refined while it is shown.
//
// Both passes take `u_resolution`, `u_time`, the params, and `u_corner`: the pixel of the picture
// at the corner of the viewport. The first gives sample `u_sample` of each pixel. It takes the
// camera as `u_eye` and `u_target`, its pictures as `u_tex0` and so on (linear, bottom row first),
// and its table as `u_table`. The second encodes the texture `u_sums` times `u_share`.
// A scene with guides gives them in three more outputs, and one with photons reads `u_photons`.
// A sample whose loops the driver cut short has a hugely negative alpha.
//
// For a page, sums are the bits of floats in RGBA32UI textures, and the first pass adds its sample
// to `u_sums` itself. A third pass gives a row of pixels in that form: the script's eye, target and
// up, each with the fov in w, and then the equation of each opaque plane.
#pragma once

#include "scene/scene.h"

// The table is an RGBA32UI texture of this width.
enum { GLSL_TABLE_WIDTH = 1024 };

typedef struct {
    const char *vertex, *sample, *finish; // The vertex shader draws three vertices, with no data.
    const char *const *param_uniforms;    // NULL for a param that is fixed.
    LIST(const Texture *) pictures;
    const uint32_t *table;
    int table_height;
    const char *camera; // For a page only.
    int camera_pixels;
    bool camera_varies; // With time or a param.
} GlslPasses;

// For OpenGL 3.3, or for WebGL 2.
GlslPasses glsl_passes(Arena *arena, const Scene *scene, const char *title, bool is_for_page);
