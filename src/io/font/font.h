// Text laid out in a font: Raqm orders, chooses and places the glyphs, with FriBidi and HarfBuzz,
// and FreeType reads their outlines. All lengths are in units of a capital's height.
#pragma once

#include "io/font/outline.h"

// One glyph, or several that belong together.
typedef struct {
    Outline outline; // As the font has it, with any overlaps.
    double place[2];
    double left, right; // The ends of its ink, from its place.
    int character;      // The index in the whole text of the one that it stands for.
} Letter;

typedef LIST(Letter) Letters;

typedef struct {
    Letters letters; // From left to right, without those that have no ink.
    double width;
} TextLine;

typedef struct {
    LIST(TextLine) lines;
    const char *error; // NULL unless the font is unreadable or lacks a character.
} TextLayout;

// `spacing` is added between letters. Glyphs that touch become one letter, unless `keeps_apart`:
// then there are no optional ligatures, and a letter is one character with its accents.
TextLayout text_lay_out(Arena *arena, const char *font_path, const char *text, double spacing,
                        bool keeps_apart);
