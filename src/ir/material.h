// The fields of a material. C, the library and the shader all take their lists from this table.
// Every field mixes linearly across a blend.
#pragma once

#include <math.h>

// Each row has the constant's suffix, the name, the width, the value in a material that does not
// give the field, and the least and the greatest that a script may give. `material` in
// library/materials.sdf has a parameter of each name.
#define SURFACE_FIELDS(ROW)                                                                        \
    ROW(COLOR, color, 3, 0, 0, INFINITY) /* For glass, what is left of white after one unit. */    \
    ROW(EMISSION, emission, 3, 0, 0, INFINITY)                                                     \
    ROW(MATCAP, matcap, 3, 0, 0, INFINITY) /* The matcap's color here. */                          \
    ROW(ROUGHNESS, roughness, 1, 0, 0, 1)                                                          \
    ROW(METAL, metal, 1, 0, 0, 1)                                                                  \
    ROW(SPECULAR, specular, 1, 0, 0, 1) /* 0 for matte, 1 for a glossy coat. */                    \
    ROW(GLASS, glass, 1, 0, 0, 1)                                                                  \
    ROW(IOR, ior, 1, 1.5, 0.1, 10)                                                                 \
    ROW(DISPERSION, dispersion, 1, 0, -1, 1)                                                       \
    ROW(HAZE, haze, 1, 0, 0, INFINITY)             /* Scattering for each unit inside glass. */    \
    ROW(HAZE_COLOR, haze_color, 3, 1, 0, INFINITY) /* What one scattering leaves of white. */      \
    ROW(HEIGHT, height, 1, 0, -INFINITY, INFINITY) /* Of bumps, which only turn the normal. */     \
    ROW(BRUSHED, brushed, 1, 0, -1, 1) /* Above 0, grooves follow the contours of `grain`. */      \
    ROW(GRAIN, grain, 1, 0, -INFINITY, INFINITY)

#define SURFACE_CONSTANT(suffix, ...) SURFACE_##suffix,
typedef enum { SURFACE_FIELDS(SURFACE_CONSTANT) SURFACE_COUNT } SurfaceField;

// NOLINTNEXTLINE(bugprone-macro-parentheses): the rows make one sum.
#define SURFACE_WIDTH(suffix, name, width, ...) +(width)
enum { SURFACE_NUMBERS = SURFACE_FIELDS(SURFACE_WIDTH) };

// A field of a material, or of a query's answer.
typedef struct {
    const char *name;
    int width;
    double usual, min, max;
} FieldInfo;

extern const FieldInfo surface_fields[SURFACE_COUNT];

// Where a field starts among the SURFACE_NUMBERS.
static inline int surface_offset(SurfaceField field) {
    int offset = 0;
    for (int i = 0; i < (int)field; i++) offset += surface_fields[i].width;
    return offset;
}
