// The built-ins whose shapes come from data: from files, or from measuring other shapes.
#pragma once

#include "io/drawing/sheet.h"
#include "script/builtins/builtin.h"

BuiltinFunction shape_builtin_svg, shape_builtin_path, shape_builtin_silhouette;

// A list of islands, each a list of contours of curves, as the library's `_islands` takes it.
Value islands_value(Eval *eval, Islands islands, double least_tolerance);
