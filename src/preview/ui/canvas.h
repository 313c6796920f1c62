// The window, and the few things that are drawn in it. Places and sizes are in points, which are
// several pixels each on a dense screen.
#pragma once

#include <stdbool.h>

#include "io/image/picture.h"
#include "preview/ui/lettering.h"

typedef struct Canvas Canvas;
typedef SDL_FRect Rect;
typedef SDL_FPoint Point;

// Colours, as 0xRRGGBBAA.
#define COLOR_BACKDROP 0x101114ffU
#define COLOR_CARD 0x17191ee6U
#define COLOR_TEXT 0xeceef2ffU
#define COLOR_FAINT 0x9aa1adffU
#define COLOR_TRACK 0xffffff2eU
#define COLOR_ACCENT 0xffb347ffU
#define COLOR_ERROR 0xff7b72ffU

// Connects to the display, or says why it cannot and returns NULL. The window comes later.
Canvas *canvas_new(void);
void canvas_free(Canvas *canvas);

// Opens the window, as near to this size as the screen allows.
bool canvas_open(Canvas *canvas, const char *title, int width, int height);
SDL_Window *canvas_window(const Canvas *canvas);

// Takes note of the window's present size and density, and returns the size.
Rect canvas_measure(Canvas *canvas);
float canvas_pixels_per_point(const Canvas *canvas);
Point canvas_mouse_point(const Canvas *canvas, int x, int y);

void canvas_set_picture(Canvas *canvas, const Picture *picture);

// Clears the window, and stretches the picture, if there is one, over a part of it.
void canvas_begin(Canvas *canvas, Rect picture_place);
void canvas_present(Canvas *canvas);

// NULL lifts the clip.
void canvas_clip(Canvas *canvas, const Rect *rect);
void canvas_box(Canvas *canvas, Rect rect, float radius, uint32_t color);

// One line, from its top left corner.
void canvas_text(Canvas *canvas, Font font, Point at, uint32_t color, const char *text);
float canvas_text_width(Canvas *canvas, Font font, const char *text);

// How many bytes of the text fit in the width. That is one letter at least.
size_t canvas_text_fit(Canvas *canvas, Font font, const char *text, float width);

static inline bool rect_holds(Rect rect, Point point) {
    return SDL_PointInFRect(&point, &rect);
}

static inline Rect rect_grow(Rect rect, float x, float y) {
    return (Rect){rect.x - x, rect.y - y, rect.w + 2 * x, rect.h + 2 * y};
}
