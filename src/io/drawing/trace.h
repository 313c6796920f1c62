// The outline of a logo in a picture.
#pragma once

#include "io/drawing/path.h"
#include "io/image/read.h"

// Adds the closed lines along which the ink is `threshold`, from 0 to 1. They are in pixels, with y
// up, about the picture's centre. Ink is what is opaque in a picture that has a transparent ground,
// and otherwise what is dark. `is_inverted` swaps ink and ground. Returns NULL, or a reason.
const char *trace_picture(Arena *arena, const Image *image, double threshold, bool is_inverted,
                          Polylines *lines);
