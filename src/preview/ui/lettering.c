// Each line is laid out afresh, since the canvas keeps what is drawn. All lines have their baseline
// at the same height, whichever fonts they come to use.
#include "preview/ui/lettering.h"

#include <pango/pangocairo.h>

#include "base/system/dynamic.h"
#include "base/utf8.h"

// clang-format off
#define USED_FUNCTIONS(X) \
    X(cairo_create) X(cairo_destroy) X(cairo_move_to) X(cairo_surface_destroy) \
    X(cairo_image_surface_create_for_data) X(cairo_font_options_create) \
    X(cairo_font_options_destroy) X(cairo_font_options_set_antialias) \
    X(cairo_font_options_set_hint_style) X(g_object_unref) X(pango_cairo_font_map_get_default) \
    X(pango_cairo_context_set_font_options) X(pango_cairo_show_layout_line) \
    X(pango_font_map_create_context) X(pango_font_description_from_string) \
    X(pango_font_description_set_absolute_size) X(pango_font_description_free) X(pango_layout_new) \
    X(pango_layout_get_line_readonly) X(pango_layout_get_pixel_size) X(pango_layout_set_auto_dir) \
    X(pango_layout_set_font_description) X(pango_layout_set_single_paragraph_mode) \
    X(pango_layout_set_text) X(pango_layout_set_width) X(pango_layout_set_wrap)
// clang-format on
DYNAMIC_LIBRARY(pango, PANGO_LIBRARY, USED_FUNCTIONS)

enum { FONT_SIZE = 12, BASELINE = 13 };

// More than a line of any screen shows, and no more than a texture can hold.
enum { MAX_BYTES = 2048, MAX_WIDTH = 8192 };

static const char *const font_names[] = {[FONT_PLAIN] = "DejaVu Sans, sans-serif",
                                         [FONT_BOLD] = "DejaVu Sans, sans-serif Bold",
                                         [FONT_CODE] = "DejaVu Sans Mono, monospace"};

const char *lettering_load(void) {
    return pango_load();
}

static PangoLayout *new_layout(void) {
    PangoContext *context =
        pango.pango_font_map_create_context(pango.pango_cairo_font_map_get_default());
    cairo_font_options_t *options = pango.cairo_font_options_create();
    pango.cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    pango.cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
    pango.pango_cairo_context_set_font_options(context, options);
    pango.cairo_font_options_destroy(options);
    PangoLayout *layout = pango.pango_layout_new(context);
    pango.g_object_unref(context);
    return layout;
}

// Pango complains on the terminal of bytes that are not UTF-8, which the name of a file may hold.
static void set_text(PangoLayout *layout, const char *text) {
    char valid[MAX_BYTES];
    size_t size = strnlen(text, sizeof valid);
    memcpy(valid, text, size);
    for (const char *at = valid, *end = valid + size; at < end;)
        if (utf8_next(&at, end) == UTF8_INVALID) valid[at - 1 - valid] = '?';
    pango.pango_layout_set_text(layout, valid, (int)size);
}

static PangoLayout *lay_out(Font font, float scale, const char *text) {
    PangoLayout *layout = new_layout();
    PangoFontDescription *description = pango.pango_font_description_from_string(font_names[font]);
    pango.pango_font_description_set_absolute_size(description,
                                                   PANGO_SCALE * roundf(FONT_SIZE * scale));
    pango.pango_layout_set_font_description(layout, description);
    pango.pango_font_description_free(description);
    pango.pango_layout_set_single_paragraph_mode(layout, true);
    // A line of code runs from the left, even if its first word does not.
    pango.pango_layout_set_auto_dir(layout, font != FONT_CODE);
    set_text(layout, text);
    return layout;
}

static void paint(SDL_Surface *surface, PangoLayout *layout, float baseline) {
    cairo_surface_t *target = pango.cairo_image_surface_create_for_data(
        surface->pixels, CAIRO_FORMAT_ARGB32, surface->w, surface->h, surface->pitch);
    cairo_t *pen = pango.cairo_create(target);
    pango.cairo_move_to(pen, 0, baseline);
    pango.pango_cairo_show_layout_line(pen, pango.pango_layout_get_line_readonly(layout, 0));
    pango.cairo_destroy(pen);
    pango.cairo_surface_destroy(target);
    // Cairo multiplies colours by their alpha and SDL does not, so only the alpha is kept.
    Uint32 *pixels = surface->pixels;
    for (int i = 0; i < surface->pitch / 4 * surface->h; i++) pixels[i] |= 0xffffff;
}

SDL_Surface *lettering_draw(Font font, float scale, const char *text) {
    PangoLayout *layout = lay_out(font, scale, text);
    int width, height = (int)lrintf(LINE_HEIGHT * scale);
    pango.pango_layout_get_pixel_size(layout, &width, NULL);
    SDL_Surface *surface = NULL;
    if (width > 0)
        surface = sdl.CreateRGBSurfaceWithFormat(0, SDL_min(width, MAX_WIDTH), height, 32,
                                                 SDL_PIXELFORMAT_ARGB8888);
    if (surface) paint(surface, layout, roundf(BASELINE * scale));
    pango.g_object_unref(layout);
    return surface;
}

size_t lettering_fit(Font font, float scale, const char *text, float width) {
    PangoLayout *layout = lay_out(font, scale, text);
    pango.pango_layout_set_wrap(layout, PANGO_WRAP_CHAR);
    pango.pango_layout_set_width(layout, (int)(PANGO_SCALE * fmaxf(width * scale, 0)));
    size_t size = (size_t)pango.pango_layout_get_line_readonly(layout, 0)->length;
    pango.g_object_unref(layout);
    return size;
}
