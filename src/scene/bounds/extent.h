// The box that a default camera frames and a studio floor lies under. Not for use outside this
// folder.
#pragma once

#include "scene/shapes/tree.h"

// A shape that a rigid motion puts in the world, and its box before that motion.
typedef struct {
    const Shape *shape;
    const Affine *motion;
    Bounds bounds, drawn_bounds; // See `bounds_resolved`.
} Placed;

// The piece that `shape_split` gives with this pose.
Placed placed_piece(SceneBuilder *builder, const Shape *shape, const Pose *pose);

// A constant box around those that have an end. If `is_tight`, it is worth some work to make its
// sides touch them.
Bounds extent_of(SceneBuilder *builder, const Placed *const *shapes, int count, bool is_tight);
