// GLSL's types. Those of one unit are shared, so two types are equal when their addresses are.
#pragma once

#include "base/list.h"
#include "base/source.h"
#include "syntax/names.h"

typedef struct GlslUnit GlslUnit;
typedef struct GlslType GlslType;
typedef struct GlslVariable GlslVariable;
typedef LIST(GlslVariable *) GlslVariables;

// A number converts by itself to those that follow it.
typedef enum {
    GLSL_VOID,
    GLSL_BOOL,
    GLSL_INT,
    GLSL_UINT,
    GLSL_FLOAT,
    GLSL_STRUCT,
    GLSL_ARRAY,
    GLSL_SAMPLER,
} GlslBase;

// The parts of a type are the lanes of a vector, the columns of a matrix, the items of an array or
// the fields of a struct.
struct GlslType {
    GlslBase base;
    const char *name;
    int length;              // How many parts. 0 for an array whose length is not known yet.
    const GlslType *element; // Of each part but a field. For a sampler, what it gives.
    GlslVariables fields;
    int leaf_count; // How many nodes a value takes: a vector of floats is one, any other one a
                    // lane.
};

enum { GLSL_MAX_LEAVES = 1 << 20, GLSL_MAX_NESTING = 2000 };

// A width of 1 gives the scalar.
const GlslType *glsl_vector(GlslUnit *unit, GlslBase base, int width);
const GlslType *glsl_matrix(GlslUnit *unit, int columns, int rows);
const GlslType *glsl_array(GlslUnit *unit, const GlslType *element, int length, Span span);

// One of the language's own types, or NULL.
const GlslType *glsl_type_named(GlslUnit *unit, const Name *name);

const GlslType *glsl_part(const GlslType *type, int index);

// A scalar, vector or matrix.
static inline bool glsl_is_basic(const GlslType *type) {
    return type->base >= GLSL_BOOL && type->base <= GLSL_FLOAT;
}

static inline bool glsl_is_scalar(const GlslType *type) {
    return glsl_is_basic(type) && !type->length;
}

static inline bool glsl_is_matrix(const GlslType *type) {
    return type->base == GLSL_FLOAT && type->length && type->element->length;
}

static inline bool glsl_is_vector(const GlslType *type) {
    return glsl_is_basic(type) && type->length && !type->element->length;
}

static inline bool glsl_is_integer(const GlslType *type) {
    return type->base == GLSL_INT || type->base == GLSL_UINT;
}

// How many scalars a basic type holds.
static inline int glsl_width(const GlslType *type) {
    return type->element ? type->length * glsl_width(type->element) : 1;
}
