// What the files that serve the library's shading share.
#pragma once

#include "script/builtins/shapes/values.h"

// Each costs every hit a shadow ray, and lengthens the shader.
enum { SHADING_MAX_LIGHTS = 256 };

// The built-ins of src/library/materials.sdf and lights.sdf, and of src/library/shading.
BuiltinFunction shading_material, shading_image, shading_texture, shading_texture_size;
BuiltinFunction shading_light, shading_setting, shading_props, shading_fact;
BuiltinFunction shading_extent, shading_endless_distance, shading_clearance;
BuiltinFunction shading_depends_on, shading_has_both;
BuiltinFunction shading_emitter_boxes, shading_caster_balls, shading_bright_patches;

// The material of a shape that has none.
Material shading_clay(Eval *eval);

// An image, given by its name or by its number from `_image`. A panorama may be blurred by an
// angle.
const Texture *shading_find_texture(Eval *eval, Value image, double blur);

// Lets the library see the facts and props of a scene whose instances are made.
void shading_reveal(Eval *eval, const Scene *scene, PropList props);

// The scene that was revealed. Before that, this fails.
const Scene *shading_scene(Eval *eval);

// The first setting or light of a kind in the revealed scene, after `skipped` others, or NULL.
const Prop *shading_find_prop(Eval *eval, const char *kind, int skipped);

// Warns if the camera, which was made at `camera`, can see nothing, or a light can light nothing.
void shading_check_view(Eval *eval, const Scene *scene, Span camera);

// A record with one value for each field.
Value shading_record(Eval *eval, const FieldInfo *fields, const Value *values, int count);

// The fields of a white matte surface.
BuiltinFunction shading_white_surface;
