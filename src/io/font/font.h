// Text laid out in a font: HarfBuzz chooses and places the glyphs, and FreeType reads their
// outlines. All lengths are in units of a capital's height.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/list.h"

// A Bézier curve of two to four points.
typedef struct {
    double points[4][2];
    int count;
} Curve;

// A closed run of curves, counter-clockwise around ink and clockwise around a hole.
typedef LIST(Curve) Contour;

typedef struct {
    LIST(Contour) contours;
    uint64_t key; // The same for the same glyph of the same file.
} Outline;

typedef struct {
    int outline; // In the layout's list.
    double place[2];
} Letter;

typedef struct {
    LIST(Letter) letters; // Without those that have no ink.
    double width;
} TextLine;

typedef struct {
    LIST(TextLine) lines;
    LIST(Outline) outlines; // Each different one once.
    const char *error;      // NULL unless the font is unreadable or lacks a character.
} TextLayout;

// `spacing` is added between letters.
TextLayout text_lay_out(Arena *arena, const char *font_path, const char *text, double spacing);
