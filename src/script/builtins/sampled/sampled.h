// The built-ins whose shapes come from data: from files, or from measuring other shapes.
//
// Those that make a solid give the library a *model*: a record of the `number` that `_model_at`
// knows it by, and its `box`. A flat one is a list of islands.
#pragma once

#include "io/drawing/sheet.h"
#include "io/font/outline.h"
#include "ir/polyhedron/polyhedron.h"
#include "script/builtins/shapes/values.h"

BuiltinFunction sampled_svg, sampled_path, sampled_silhouette;
BuiltinFunction sampled_mesh, sampled_polyhedron, sampled_model_at;
BuiltinFunction sampled_holds_still, sampled_can_measure, sampled_present;
BuiltinFunction sampled_fix_params, sampled_is_flawed, sampled_raw;
BuiltinFunction sampled_trued, sampled_measure, sampled_seams;
BuiltinFunction sampled_each_shape, sampled_hull, sampled_convex_corners;
BuiltinFunction sampled_face_depths;

// A list of curves, each a list of points.
Value contour_value(Eval *eval, const Contour *contour);

// A list of islands, each a list of contours of curves, as the library's `_islands` takes it. A
// ring is kept to within a small share of its size, or else `least_tolerance` if that is more.
Value islands_value(Eval *eval, Islands islands, double least_tolerance);

// The faces must be in the script's arena. The distance matters up to `reach` from their box.
Value model_value(Eval *eval, Faces faces, const char *name, double reach);

Value box_value(Eval *eval, const Box *box, int width);
