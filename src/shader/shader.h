// A scene as GLSL: a standalone fragment shader, its distance functions alone, or a web page. The
// text lives in the given arena. The scene is only read, so other threads may draw it meanwhile.
#pragma once

#include "scene/scene.h"

typedef enum { GLSL_ES300, GLSL_330, GLSL_SHADERTOY, GLSL_VULKAN, GLSL_TARGET_COUNT } GlslTarget;

// As they are spelled after `--target`.
extern const char *const glsl_target_names[GLSL_TARGET_COUNT];

// In all three, `title` names the script in a comment or a heading, and may be any text.
const char *glsl_shader(Arena *arena, const Scene *scene, const char *title, GlslTarget target);

// Why that shader may not run everywhere, or NULL.
const char *glsl_warning(const Scene *scene);

// One HTML file that shows the scene through WebGL 2, with a control for each live param.
const char *glsl_page(Arena *arena, const Scene *scene, const char *title);

// For pasting into a shader of any target: `scene_distance(p)`, `scene_step(p)` and
// `scene_surface(p, normal)`. Every global name starts with the prefix, which may be empty.
const char *glsl_distance(Arena *arena, const Scene *scene, const char *title, const char *prefix);

// Whether names that start like this are allowed in GLSL.
bool glsl_is_prefix(const char *prefix);
