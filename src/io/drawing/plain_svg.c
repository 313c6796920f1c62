#include "io/drawing/plain_svg.h"

#include <cairo-svg.h>
#include <librsvg/rsvg.h>
#include <math.h>
#include <pthread.h>

#include "base/system/dynamic.h"

// Cairo's and GObject's functions are found through librsvg, which needs them.
// clang-format off
#define USED_FUNCTIONS(X) \
    X(rsvg_handle_new_from_data) X(rsvg_handle_set_dpi) X(rsvg_handle_render_document) \
    X(rsvg_handle_get_intrinsic_dimensions) X(rsvg_handle_get_intrinsic_size_in_pixels) \
    X(rsvg_handle_get_geometry_for_layer) X(g_object_unref) X(cairo_create) X(cairo_destroy) \
    X(cairo_svg_surface_create_for_stream) X(cairo_surface_destroy) X(cairo_scale)
// clang-format on
DYNAMIC_LIBRARY(rsvg, RSVG_LIBRARY, USED_FUNCTIONS)

#define PIXELS_PER_INCH 96
#define MILLIMETRES_PER_PIXEL (25.4 / PIXELS_PER_INCH)

// Cairo rounds to 1/256 of a unit, so a page of this size is kept to a millionth.
enum { SURFACE_SIZE = 4096, MAX_PLAIN_BYTES = 128 << 20 };

typedef struct {
    Arena *arena;
    Element *open;
    GMarkupParseContext *markup;
    size_t size;
} Reader;

const char *element_get(const Element *element, const char *name, const char *fallback) {
    for (int i = 0; i < element->properties.count; i += 2)
        if (strcmp(element->properties.items[i], name) == 0)
            return element->properties.items[i + 1];
    return fallback;
}

static void add_property(Arena *arena, Element *element, const char *name, const char *value) {
    LIST_PUSH(arena, &element->properties, name + strspn(name, " "));
    LIST_PUSH(arena, &element->properties, value);
}

static void open_element(GMarkupParseContext *markup, const char *name, const char **names,
                         const char **values, void *context, GError **error) {
    (void)markup, (void)error;
    Reader *reader = context;
    Arena *arena = reader->arena;
    Element *element = ARENA_NEW(arena, Element);
    *element = (Element){arena_format(arena, "%s", name), .parent = reader->open};
    for (; *names; names++, values++) {
        char *text = arena_format(arena, "%s", *values);
        add_property(arena, element, arena_format(arena, "%s", *names), text);
        while (strcmp(*names, "style") == 0 && text) {
            char *value = strsep(&text, ";"), *key = strsep(&value, ":");
            if (value) add_property(arena, element, key, value);
        }
    }
    LIST_PUSH(arena, &reader->open->children, element);
    reader->open = element;
}

static void close_element(GMarkupParseContext *markup, const char *name, void *context,
                          GError **error) {
    (void)markup, (void)name, (void)error;
    Reader *reader = context;
    reader->open = reader->open->parent;
}

static cairo_status_t take_bytes(void *context, const unsigned char *bytes, unsigned size) {
    Reader *reader = context;
    if (reader->size > MAX_PLAIN_BYTES) return CAIRO_STATUS_WRITE_ERROR;
    reader->size += size;
    if (!g_markup_parse_context_parse(reader->markup, (const char *)bytes, size, NULL))
        reader->size = MAX_PLAIN_BYTES + 1;
    return CAIRO_STATUS_SUCCESS;
}

static const char *take_message(Arena *arena, GError *error) {
    const char *text = error ? error->message : "it is damaged";
    text = arena_string(arena, text, strcspn(text, "\n"));
    g_clear_error(&error);
    return text;
}

// The page in pixels, and where the origin of the file's coordinates lies on it. A file that
// states no size is as large as its view box, or else as what it draws.
static RsvgRectangle find_page(RsvgHandle *file, Vec2 *origin) {
    gboolean has_box = false;
    RsvgRectangle box, page = {0};
    rsvg.rsvg_handle_get_intrinsic_dimensions(file, NULL, NULL, NULL, NULL, &has_box, &box);
    has_box = has_box && box.width > 0 && box.height > 0;
    if (!rsvg.rsvg_handle_get_intrinsic_size_in_pixels(file, &page.width, &page.height)) {
        if (!has_box)
            rsvg.rsvg_handle_get_geometry_for_layer(file, NULL, &(RsvgRectangle){0, 0, 1e3, 1e3},
                                                    &box, NULL, NULL);
        page.width = has_box ? box.width : box.x + box.width + 1;
        page.height = has_box ? box.height : box.y + box.height + 1;
    }
    *origin = (Vec2){0, 0};
    if (has_box)
        *origin -= (Vec2){box.x * page.width / box.width, box.y * page.height / box.height};
    return page;
}

static const char *redraw(Arena *arena, RsvgHandle *file, PlainSvg *svg) {
    Vec2 origin;
    RsvgRectangle page = find_page(file, &origin);
    if (!(page.width > 0 && page.height > 0 && page.width + page.height < 1e12))
        return "its page has no size";
    double scale = SURFACE_SIZE / fmax(page.width, page.height), unit = MILLIMETRES_PER_PIXEL;
    svg->size = (Vec2){page.width, page.height} * scale;
    svg->to_scene = (Matrix2){{unit / scale, 0}, {0, -unit / scale}, origin * (Vec2){-unit, unit}};
    static const GMarkupParser handlers = {open_element, close_element};
    Element *top = ARENA_NEW(arena, Element);
    Reader reader = {arena, top};
    reader.markup = g_markup_parse_context_new(&handlers, 0, &reader, NULL);
    cairo_surface_t *surface = rsvg.cairo_svg_surface_create_for_stream(
        take_bytes, &reader, ceil(svg->size[0]), ceil(svg->size[1]));
    cairo_t *pen = rsvg.cairo_create(surface);
    rsvg.cairo_scale(pen, scale, scale);
    GError *error = NULL;
    bool is_drawn = rsvg.rsvg_handle_render_document(file, pen, &page, &error);
    rsvg.cairo_destroy(pen);
    rsvg.cairo_surface_destroy(surface);
    g_markup_parse_context_free(reader.markup);
    if (!is_drawn) return take_message(arena, error);
    if (reader.size > MAX_PLAIN_BYTES || top->children.count == 0) return "it draws too much";
    svg->root = top->children.items[0];
    return NULL;
}

static GLogWriterOutput drop_message(GLogLevelFlags level, const GLogField *fields, gsize count,
                                     void *context) {
    (void)level, (void)fields, (void)count, (void)context;
    return G_LOG_WRITER_HANDLED;
}

// Pango warns that it has no bitmaps for letters this large, though only their outlines are drawn.
static void silence_libraries(void) {
    g_log_set_writer_func(drop_message, NULL, NULL);
}

const char *plain_svg_new(Arena *arena, const char *bytes, size_t size, PlainSvg *svg) {
    const char *problem = size ? rsvg_load() : "it is empty";
    if (problem) return problem;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, silence_libraries);
    GError *error = NULL;
    // With no address of its own, the file can refer to no other.
    RsvgHandle *file = rsvg.rsvg_handle_new_from_data((const guint8 *)bytes, size, &error);
    if (!file) return take_message(arena, error);
    rsvg.rsvg_handle_set_dpi(file, PIXELS_PER_INCH);
    problem = redraw(arena, file, svg);
    rsvg.g_object_unref(file);
    return problem;
}
