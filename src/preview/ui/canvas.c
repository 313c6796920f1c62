// Everything is drawn by SDL's renderer from three kinds of texture: the picture, lines of text,
// and discs whose quarters make smooth corners. The last two are white, get their colour when they
// are drawn, and are kept in small caches, since the same ones are wanted frame after frame.
#include "preview/ui/canvas.h"

#include "base/list.h"
#include "base/map.h"
#include "render/backend.h"

enum { MAX_RADIUS = 64, LABEL_SLOTS = 512, USUAL_DPI = 96, MIN_SIDE = 64 };

typedef struct {
    uint64_t hash;
    SDL_Texture *texture;
} Label;

struct Canvas {
    SDL_Window *window;
    SDL_Renderer *renderer;
    SDL_Texture *picture;
    float zoom;  // The window's own units in a point.
    float scale; // Pixels in a point.
    SDL_Texture *discs[MAX_RADIUS + 1];
    Label labels[LABEL_SLOTS];
};

static bool is_driver(const char *name) {
    return strcmp(sdl.GetCurrentVideoDriver(), name) == 0;
}

// X11 counts in pixels however dense they are; other systems scale the window themselves.
static float display_zoom(void) {
    float dpi;
    if (!is_driver("x11") || sdl.GetDisplayDPI(0, NULL, NULL, &dpi) != 0) return 1;
    return SDL_clamp(floorf(2 * dpi / USUAL_DPI + 0.1F) / 2, 1, 3);
}

Canvas *canvas_new(void) {
    const char *problem = sdl_load() ?: lettering_load();
    if (problem) {
        fprintf(stderr, "sdfc: error: the window needs SDL 2.26 and Pango: %s\n", problem);
        return NULL;
    }
    sdl.SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    sdl.SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    sdl.SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    // Without this folder Wayland is out of the question, and its library would complain.
    if (!getenv("XDG_RUNTIME_DIR")) sdl.SetHint(SDL_HINT_VIDEODRIVER, "x11");
    // With no display, SDL falls back on a driver that shows nothing.
    if (sdl.Init(SDL_INIT_VIDEO) != 0 || is_driver("offscreen") || is_driver("dummy")) {
        fputs("sdfc: error: there is no display to open a window on; to write a picture instead, "
              "add -o picture.png\n",
              stderr);
        sdl.Quit();
        return NULL;
    }
    Canvas *canvas = memory_resize(NULL, sizeof *canvas);
    *canvas = (Canvas){.zoom = display_zoom()};
    return canvas;
}

// The window goes with the process. SDL wakes the main thread by a second connection to the X
// server, and if such a call arrived after the window was destroyed, Xlib would exit with status 1.
void canvas_free(Canvas *canvas) {
    if (canvas->renderer) sdl.DestroyRenderer(canvas->renderer);
    free(canvas);
}

static SDL_Renderer *open_renderer(SDL_Window *window) {
    // With no GPU, SDL would show its pixels through a software OpenGL, on the cores that we need.
    bool is_plain = !backend_may_have_gpu() && is_driver("x11");
    if (is_plain) sdl.SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    return sdl.CreateRenderer(window, -1,
                              is_plain ? SDL_RENDERER_SOFTWARE : SDL_RENDERER_PRESENTVSYNC);
}

bool canvas_open(Canvas *canvas, const char *title, int width, int height) {
    SDL_Rect screen;
    float zoom = canvas->zoom;
    if (sdl.GetDisplayUsableBounds(0, &screen) == 0)
        zoom = fminf(zoom, fminf((float)screen.w / (float)width, (float)screen.h / (float)height));
    canvas->window = sdl.CreateWindow(title, SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED,
                                      SDL_max((int)(zoom * (float)width), MIN_SIDE),
                                      SDL_max((int)(zoom * (float)height), MIN_SIDE),
                                      SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (canvas->window) canvas->renderer = open_renderer(canvas->window);
    if (!canvas->renderer) {
        fprintf(stderr, "sdfc: error: cannot open a window: %s\n", sdl.GetError());
        return false;
    }
    sdl.SetRenderDrawBlendMode(canvas->renderer, SDL_BLENDMODE_BLEND);
    // Keys are commands here, so an input method must not hold them back.
    sdl.StopTextInput();
    return true;
}

SDL_Window *canvas_window(const Canvas *canvas) {
    return canvas->window;
}

Rect canvas_measure(Canvas *canvas) {
    int width, height, own_width;
    sdl.GetWindowSizeInPixels(canvas->window, &width, &height);
    sdl.GetWindowSize(canvas->window, &own_width, NULL);
    float scale = canvas->zoom * roundf(8 * (float)width / (float)own_width) / 8;
    canvas->scale = scale;
    return (Rect){0, 0, (float)width / scale, (float)height / scale};
}

float canvas_pixels_per_point(const Canvas *canvas) {
    return canvas->scale;
}

Point canvas_mouse_point(const Canvas *canvas, int x, int y) {
    return (Point){((float)x + 0.5F) / canvas->zoom, ((float)y + 0.5F) / canvas->zoom};
}

static SDL_Rect pixels_of(const Canvas *canvas, Rect rect) {
    int x = (int)lrintf(rect.x * canvas->scale), y = (int)lrintf(rect.y * canvas->scale);
    return (SDL_Rect){x, y, (int)lrintf((rect.x + rect.w) * canvas->scale) - x,
                      (int)lrintf((rect.y + rect.h) * canvas->scale) - y};
}

static SDL_Rect extent_of(SDL_Texture *texture) {
    SDL_Rect extent = {0};
    if (texture) sdl.QueryTexture(texture, NULL, NULL, &extent.w, &extent.h);
    return extent;
}

void canvas_set_picture(Canvas *canvas, const Picture *picture) {
    SDL_Rect extent = extent_of(canvas->picture);
    if (extent.w != picture->width || extent.h != picture->height) {
        if (canvas->picture) sdl.DestroyTexture(canvas->picture);
        // The software renderer only stretches quickly from the window's own format.
        canvas->picture =
            sdl.CreateTexture(canvas->renderer, SDL_PIXELFORMAT_XRGB8888,
                              SDL_TEXTUREACCESS_STREAMING, picture->width, picture->height);
        sdl.SetTextureScaleMode(canvas->picture, SDL_ScaleModeLinear);
    }
    void *pixels;
    int pitch;
    if (sdl.LockTexture(canvas->picture, NULL, &pixels, &pitch) != 0) return;
    sdl.ConvertPixels(picture->width, picture->height, SDL_PIXELFORMAT_RGBA32, picture->pixels,
                      4 * picture->width, SDL_PIXELFORMAT_XRGB8888, pixels, pitch);
    sdl.UnlockTexture(canvas->picture);
}

static SDL_Color channels_of(uint32_t color) {
    return (SDL_Color){(Uint8)(color >> 24), (Uint8)(color >> 16), (Uint8)(color >> 8),
                       (Uint8)color};
}

static void choose_color(Canvas *canvas, uint32_t color) {
    SDL_Color c = channels_of(color);
    sdl.SetRenderDrawColor(canvas->renderer, c.r, c.g, c.b, c.a);
}

static void tint(SDL_Texture *texture, uint32_t color) {
    SDL_Color c = channels_of(color);
    sdl.SetTextureColorMod(texture, c.r, c.g, c.b);
    sdl.SetTextureAlphaMod(texture, c.a);
}

void canvas_begin(Canvas *canvas, Rect picture_place) {
    choose_color(canvas, COLOR_BACKDROP);
    sdl.RenderClear(canvas->renderer);
    SDL_Rect place = pixels_of(canvas, picture_place);
    if (canvas->picture) sdl.RenderCopy(canvas->renderer, canvas->picture, NULL, &place);
}

void canvas_present(Canvas *canvas) {
    sdl.RenderPresent(canvas->renderer);
}

void canvas_clip(Canvas *canvas, const Rect *rect) {
    SDL_Rect clip = rect ? pixels_of(canvas, *rect) : (SDL_Rect){0};
    sdl.RenderSetClipRect(canvas->renderer, rect ? &clip : NULL);
}

static SDL_Texture *take_surface(Canvas *canvas, SDL_Surface *surface) {
    SDL_Texture *texture = sdl.CreateTextureFromSurface(canvas->renderer, surface);
    sdl.FreeSurface(surface);
    return texture;
}

static SDL_Texture *disc_of(Canvas *canvas, int radius) {
    if (canvas->discs[radius]) return canvas->discs[radius];
    SDL_Surface *disc =
        sdl.CreateRGBSurfaceWithFormat(0, 2 * radius, 2 * radius, 32, SDL_PIXELFORMAT_ARGB8888);
    for (int y = 0; disc && y < disc->h; y++) {
        Uint32 *row = (Uint32 *)((char *)disc->pixels + (ptrdiff_t)y * disc->pitch);
        for (int x = 0; x < disc->w; x++) {
            double cover = radius + 0.5 - hypot(x + 0.5 - radius, y + 0.5 - radius);
            row[x] = (Uint32)(255 * SDL_clamp(cover, 0, 1)) << 24 | 0xffffff;
        }
    }
    return canvas->discs[radius] = take_surface(canvas, disc);
}

static void draw_corners(Canvas *canvas, SDL_Rect box, int r, uint32_t color) {
    SDL_Texture *disc = disc_of(canvas, r);
    tint(disc, color);
    for (int corner = 0; corner < 4; corner++) {
        int right = corner % 2, lower = corner / 2;
        sdl.RenderCopy(canvas->renderer, disc, &(SDL_Rect){right * r, lower * r, r, r},
                       &(SDL_Rect){box.x + right * (box.w - r), box.y + lower * (box.h - r), r, r});
    }
}

void canvas_box(Canvas *canvas, Rect rect, float radius, uint32_t color) {
    SDL_Rect box = pixels_of(canvas, rect);
    int r = (int)fminf(radius * canvas->scale,
                       (float)SDL_min(SDL_min(box.w, box.h), 2 * MAX_RADIUS) / 2);
    if (r > 0) draw_corners(canvas, box, r, color);
    SDL_Rect bands[] = {{box.x + r, box.y, box.w - 2 * r, r},
                        {box.x, box.y + r, box.w, box.h - 2 * r},
                        {box.x + r, box.y + box.h - r, box.w - 2 * r, r}};
    choose_color(canvas, color);
    for (int i = 0; i < COUNT_OF(bands); i++)
        if (!SDL_RectEmpty(&bands[i])) sdl.RenderFillRect(canvas->renderer, &bands[i]);
}

// NULL for an empty text.
static SDL_Texture *label_of(Canvas *canvas, Font font, const char *text) {
    uint64_t hash =
        hash_mix(hash_mix(hash_bytes(text, strlen(text)), font), (uint64_t)(64 * canvas->scale));
    Label *label = &canvas->labels[hash % LABEL_SLOTS];
    if (label->hash == hash) return label->texture;
    if (label->texture) sdl.DestroyTexture(label->texture);
    *label = (Label){hash, take_surface(canvas, lettering_draw(font, canvas->scale, text))};
    return label->texture;
}

void canvas_text(Canvas *canvas, Font font, Point at, uint32_t color, const char *text) {
    SDL_Texture *label = label_of(canvas, font, text);
    if (!label) return;
    SDL_Rect corner = pixels_of(canvas, (Rect){at.x, at.y}), place = extent_of(label);
    place.x = corner.x;
    place.y = corner.y;
    tint(label, color);
    sdl.RenderCopy(canvas->renderer, label, NULL, &place);
}

float canvas_text_width(Canvas *canvas, Font font, const char *text) {
    return (float)extent_of(label_of(canvas, font, text)).w / canvas->scale;
}

size_t canvas_text_fit(Canvas *canvas, Font font, const char *text, float width) {
    return lettering_fit(font, canvas->scale, text, width);
}
