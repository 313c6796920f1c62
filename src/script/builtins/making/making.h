// The built-ins of src/library/making.sdf.
#pragma once

#include "script/builtins/shapes/values.h"

BuiltinFunction making_part, making_detail, making_volume, making_gap, making_shadow;

// Finishes the scene of what the script yielded, or of the part that the options name. Gives the
// script its `detail`, and its `parts` if the options ask for them.
void making_finish(Eval *eval, Script *script, ShapeList yields, Span whole);
