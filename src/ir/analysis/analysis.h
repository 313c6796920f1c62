// Facts about a formula that hold everywhere.
#pragma once

#include "ir/analysis/enclosure.h"

// In `high`, a Lipschitz constant of the program's result, or infinity if none can be proved. In
// `low`, that of the flattest term that the result picks among. `ranges` holds each instruction's
// range over all space.
Interval lipschitz_constants(Arena *arena, const Patterns *patterns, const Interval *ranges);

// A far tighter one for each whole polynomial in the sines and cosines of up to three linear
// phases, such as a gyroid's. Every other instruction gets infinity.
const double *lipschitz_of_waves(Arena *arena, const Patterns *patterns);

// The gradient of an instruction that is linear in the point. False for any other.
bool linear_gradient(const Patterns *patterns, int position, double gradient[3]);

// Whether a function iterates a nonlinear map, as the formula of a fractal does.
bool function_iterates(Arena *arena, const Function *function);
