// The built-in that finds where a shape ends.
#pragma once

#include "script/builtin.h"

// (shape, axis, sign) -> that coordinate of its end on that side. For a shape that has no end or
// changes with time, it is that of the shape's box.
BuiltinFunction shape_builtin_end;
