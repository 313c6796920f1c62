// The bar under a scene that moves: a pause button, the time, and a slider for it. Time has no end,
// so the slider shows the ten seconds that the present moment falls in.
#include "preview/app.h"

enum { HEIGHT = 30, MAX_WIDTH = 460, BUTTON_WIDTH = 36, CLOCK_WIDTH = 74, PAGE_SECONDS = 10 };

// With no timeline, this is the window's lower edge.
Rect timeline_place(const App *app) {
    if (app->hides_controls || !app_is_animated(app)) return (Rect){0, app->window.h};
    float width = fminf(app->window.w - 2 * CARD_GAP, MAX_WIDTH);
    return (Rect){roundf((app->window.w - width) / 2), app->window.h - HEIGHT - CARD_GAP, width,
                  HEIGHT};
}

static Rect track_of(Rect bar) {
    return (Rect){bar.x + BUTTON_WIDTH, bar.y + bar.h / 2 - 2, bar.w - BUTTON_WIDTH - CLOCK_WIDTH,
                  4};
}

static double page_start(double time) {
    return PAGE_SECONDS * floor(time / PAGE_SECONDS);
}

static void draw_button(App *app, Rect bar) {
    Point at = {bar.x + 14, bar.y + (bar.h - LINE_HEIGHT) / 2};
    if (app->is_paused) canvas_text(app->canvas, FONT_PLAIN, at, COLOR_TEXT, "▶");
    for (int i = 0; i < 2 && !app->is_paused; i++)
        canvas_box(app->canvas, (Rect){at.x + 6 * (float)i, at.y + 4, 3, 10}, 1, COLOR_TEXT);
}

void timeline_draw(App *app) {
    Rect bar = timeline_place(app);
    if (bar.w < BUTTON_WIDTH + 2 * CLOCK_WIDTH) return;
    double time = app_time(app);
    canvas_box(app->canvas, bar, HEIGHT, COLOR_CARD);
    draw_button(app, bar);
    slider_draw(app->canvas, track_of(bar), (time - page_start(time)) / PAGE_SECONDS, COLOR_ACCENT);
    const char *text = arena_format(app->scratch, fabs(time) < 100 ? "%.2f s" : "%.0f s", time);
    Point at = {bar.x + bar.w - CARD_GAP - canvas_text_width(app->canvas, FONT_CODE, text),
                bar.y + (bar.h - LINE_HEIGHT) / 2};
    canvas_text(app->canvas, FONT_CODE, at, COLOR_FAINT, text);
}

bool timeline_press(App *app, Point point) {
    Rect bar = timeline_place(app);
    if (!rect_holds(bar, point)) return false;
    if (point.x < bar.x + BUTTON_WIDTH - 4) {
        app->is_paused = !app->is_paused;
        app->has_new_view = app->needs_redraw = true;
    } else {
        app->drag.kind = DRAG_TIME;
        timeline_drag(app, point);
    }
    return true;
}

void timeline_drag(App *app, Point point) {
    // The very end would turn the page, again at each move.
    double share = fmin(slider_share(track_of(timeline_place(app)), point), 0.999);
    app_set_time(app, page_start(app_time(app)) + share * PAGE_SECONDS);
    app->needs_redraw = true;
}
