// Reads an SVG file as the outline of what it paints.
#pragma once

#include "io/drawing/sheet.h"

typedef struct {
    Islands islands;  // In millimetres, with y up, about the origin of the file's own coordinates.
    bool has_bitmaps; // Pictures, masks or filters, which have no outline, were passed over.
} Drawing;

// Without `has_strokes`, every stroke is taken for a hairline. Returns NULL, or the reason for
// failure as a phrase that can follow "cannot read 'x.svg': ".
const char *svg_decode(Arena *arena, const char *bytes, size_t size, bool has_strokes,
                       Drawing *drawing);
