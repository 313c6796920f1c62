// Boils an SVG file down to a few kinds of element. librsvg settles the style sheets, units, text,
// markers and references, and draws on a Cairo surface that writes SVG again.
#pragma once

#include "io/drawing/sheet.h"

typedef struct Element {
    const char *name;
    LIST(const char *) properties; // Names and values in turn, from attributes and from `style`.
    LIST(struct Element *) children;
    struct Element *parent;
} Element;

typedef struct {
    const Element *root;
    Vec2 size;        // Of the page, in the elements' coordinates.
    Matrix2 to_scene; // From those to millimetres; see `Drawing`.
} PlainSvg;

// Returns NULL, or the reason for failure.
const char *plain_svg_new(Arena *arena, const char *bytes, size_t size, PlainSvg *svg);

// The value of a property, or else `fallback`.
const char *element_get(const Element *element, const char *name, const char *fallback);
