// The built-ins whose shapes come from data: from files, or from measuring other shapes.
//
// Those that make a solid give the library a *model*: a record of the `number` that `_model_at`
// knows it by, and its `box`. A flat one is a list of islands.
#pragma once

#include "io/drawing/sheet.h"
#include "ir/polyhedron/polyhedron.h"
#include "script/builtins/shapes/values.h"

BuiltinFunction shape_builtin_svg, shape_builtin_path, shape_builtin_silhouette;
BuiltinFunction shape_builtin_mesh, shape_builtin_polyhedron, shape_builtin_model_at;

// A list of islands, each a list of contours of curves, as the library's `_islands` takes it. A
// ring is kept to within a small share of its size, or else `least_tolerance` if that is more.
Value islands_value(Eval *eval, Islands islands, double least_tolerance);

// The faces must be in the script's arena. The distance matters up to `reach` from their box.
Value model_value(Eval *eval, Faces faces, const char *name, double reach);

Value box_value(Eval *eval, const Box *box, int width);
