// What one thread needs to ask the field about positions on a grid.
#pragma once

#include "cpu/field.h"
#include "mesh/geometry/box_tree.h"
#include "mesh/sample/grid.h"

typedef struct Octant Octant;

typedef struct {
    const Grid *grid;
    FieldWorker *worker;
    // With a root, each position picks its own tape from the octree. Two tapes may round
    // differently, and this way all threads get the same value at the same position.
    const Octant *root;
    const Tape *tape; // For every position if there is no root, and else for those outside it.
    Arena *scratch;   // Each job leaves it as it was found.
    Arena *kept;      // For results that outlast the job.
    // Places where triangles crossed in an earlier attempt. There the only vertices are those on
    // the tetrahedra's edges, whose triangles cannot cross.
    BoxTree tangles;
    // Places that are full of detail finer than the leaves, as in a fractal. Following it would
    // take hundreds of triangles a leaf, so they are treated like tangles.
    BoxTree thickets;
} Sampler;

static inline bool sampler_is_at_tangle(const Sampler *sampler, Vec from, Vec to) {
    return box_tree_touches(&sampler->tangles, from, to) ||
           box_tree_touches(&sampler->thickets, from, to);
}

// The solid is where the value is not above zero. NaN is outside.
static inline bool value_is_inside(float value) {
    return value <= 0;
}

// The result is in the scratch arena.
float *sampler_values(const Sampler *sampler, const Vec *positions, int count);

// The field near a point, to first order.
typedef struct {
    Vec normal; // Zero where the field is level, or no number.
    float value, slope;
    bool is_smooth; // The field neither jumps nor turns sharply here, so the normal can be trusted.
} Tangent;

// By central differences, with a step for each position. The result is in the scratch arena.
Tangent *sampler_tangents(const Sampler *sampler, const Vec *positions, const float *steps,
                          int count);

// Where one step of Newton's method lands.
static inline Vec tangent_foot(const Tangent *tangent, Vec position) {
    return position - tangent->normal * (tangent->value / tangent->slope);
}

// The shortest way to two planes that are not parallel, from their normals and heights.
static inline Vec way_to_crease(Vec first, float a, Vec second, float b) {
    float cosine = vec_dot(first, second);
    return (first * (a - cosine * b) + second * (b - cosine * a)) / (1 - cosine * cosine);
}

// Room for results that are written before they are read.
#define SCRATCH(sampler, Type, count)                                                              \
    ((Type *)arena_take((sampler)->scratch, sizeof(Type) * (size_t)(count)))
