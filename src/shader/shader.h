// A scene as GLSL: a standalone fragment shader, or its distance functions alone. The
// text lives in the given arena. The scene is only read, so other threads may draw it meanwhile.
#pragma once

#include "scene/scene.h"

typedef enum { GLSL_ES300, GLSL_330, GLSL_SHADERTOY, GLSL_VULKAN, GLSL_TARGET_COUNT } GlslTarget;

// As they are spelled after `--target`.
extern const char *const glsl_target_names[GLSL_TARGET_COUNT];

// `title` names the script in a comment, and may be any text. The scene starts at `time`.
const char *glsl_shader(Arena *arena, const Scene *scene, const char *title, GlslTarget target,
                        double time);

// Why that shader may not run everywhere, or NULL.
const char *glsl_warning(const Scene *scene, bool has_tables);

// For pasting into a shader of any target: `scene_distance(p)`, `scene_step(p)` and
// `scene_surface(p, normal)`. Every global name starts with the prefix, which may be empty.
const char *glsl_distance(Arena *arena, const Scene *scene, const char *title, const char *prefix,
                          double time);

// Whether names that start like this are allowed in GLSL.
bool glsl_is_prefix(const char *prefix);
