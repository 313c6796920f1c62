// Tests and distances on triangles.
#pragma once

#include "mesh/contour/patch.h"
#include "mesh/geometry/box_tree.h"

// Here a triangle is known by its first corner.
static inline BoxNode triangle_box(const Patch *patch, int first) {
    return box_node_around(patch_position(patch, first), patch_position(patch, first + 1),
                           patch_position(patch, first + 2), first);
}

// Whether two triangles of a patch have a point in common beyond the vertices or the edge that they
// share. In doubt they do. A triangle with no area crosses itself.
bool triangles_cross(const Patch *patch, int first, int second);

Vec triangle_nearest_point(const Vec corners[3], Vec point);

// A nearest pair of points of two triangles, and its distance.
float triangles_nearest_points(const Vec first[3], const Vec second[3], Vec nearest[2]);
