// The exact signed distance to a closed surface of triangles. Its size is that to the nearest
// triangle, found in a BVH of oriented boxes. Its sign comes from the winding number, so shells may
// overlap or be inside out.
#pragma once

#include <stdbool.h>

#include "base/arena.h"
#include "base/math/box.h"
#include "ir/op.h"

// Counter-clockwise, as seen from outside.
typedef struct {
    Vec corners[3];
} Face;

typedef struct {
    Face *items;
    int count, capacity;
    int hidden_count; // So many at the end only serve to close the surface, and are no part of it.
    bool is_simple;   // None cross and all face outward, so the nearest one tells a point's side.
} Faces;

// A face in a frame of its own, where its corners are (0, 0), (base, 0) and `apex`, all at z = 0.
typedef struct {
    float origin[3], axes[3][3];
    float base, apex[2];
    float weights[2]; // The reciprocal squares of the lengths of the sides that meet at the apex.
} FramedFace;

// Boxes that lie along the surface are far thinner than upright ones, so a point well away from a
// fine mesh still opens few of them.
typedef struct {
    float rows[3][4]; // Take a point into the box's frame, whose origin is its centre.
    float half[3];
    int first, count; // A leaf's faces. With a count of 0, the first of two children.
} FaceNode;

enum { POLYHEDRON_MAX_FACES = 1 << 23, POLYHEDRON_MAX_DEPTH = 64 };

typedef struct Columns Columns;

typedef struct Polyhedron {
    Faces faces;
    const FramedFace *framed;
    const FaceNode *nodes; // The root is first.
    const Columns *columns;
    Box box;
} Polyhedron;

// Keeps the faces, of which there must be one at least, and changes their order.
const Polyhedron *polyhedron_new(Arena *arena, Faces faces);

// The plain reference for the vector code in cpu/simd.
double polyhedron_distance(const Polyhedron *polyhedron, const double point[3]);

// The least that the distance can be in a box, going by the polyhedron's own box.
double polyhedron_floor(const Polyhedron *polyhedron, const Interval box[3]);

// Faces sorted by where their shadows fall along x, for counting those that a ray crosses.
const Columns *columns_new(Arena *arena, Faces faces);
bool columns_hold(const Columns *columns, Vec point);

static inline Box faces_box(Faces faces) {
    Box box = box_of_nothing();
    for (int i = 0; i < faces.count; i++)
        for (int k = 0; k < 3; k++) box_add_point(&box, faces.items[i].corners[k]);
    return box;
}

// Along the normal, and twice the area long.
static inline Vec face_area(const Face *face) {
    return vec_cross(face->corners[1] - face->corners[0], face->corners[2] - face->corners[0]);
}

static inline Vec face_centre(const Face *face) {
    return (face->corners[0] + face->corners[1] + face->corners[2]) / 3;
}
