// Our shaders in other languages. The emitter only writes GLSL; this reads that text with src/glsl,
// and prints the typed tree again, with its names and comments. So no template is written twice.
#pragma once

#include "base/arena.h"

typedef enum { DIALECT_NONE, DIALECT_WGSL, DIALECT_HLSL, DIALECT_COUNT } DialectKind;

// Takes GLSL ES 3.00, or GLSL for Vulkan with its uniforms in a block. The helpers that are added
// start with `prefix`. If it cannot be translated, the result is NULL, and `fault` says why.
const char *dialect_translate(Arena *arena, const char *glsl, DialectKind kind, const char *prefix,
                              const char **fault);
