// Turns a ring of many short pieces into a few lines and arches, as the outline of a letter has.
#pragma once

#include "io/drawing/path.h"
#include "io/font/outline.h"

// The curves start and end at points of the ring, and stay within `tolerance` of it.
Contour fit_ring(Arena *arena, Polyline ring, double tolerance);
