// Lines of text as pixels. Pango orders and joins the letters of any script, and takes those that
// our fonts lack from the system's others.
#pragma once

#include "preview/sdl.h"

typedef enum { FONT_PLAIN, FONT_BOLD, FONT_CODE } Font;

enum { LINE_HEIGHT = 18 }; // In points.

// Returns NULL, or why there can be no lettering.
const char *lettering_load(void);

// White letters on nothing, one line high, with `scale` pixels in a point. NULL for an empty text.
SDL_Surface *lettering_draw(Font font, float scale, const char *text);

// How many bytes of the text fit in so many points. That is one letter at least.
size_t lettering_fit(Font font, float scale, const char *text, float width);
