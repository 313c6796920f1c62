// The params' controls, on a card at the top right. Each has a line with its name and value, and
// under that its sliders, or the choices of its menu while that is open. Nothing of the layout is
// stored: drawing and pointing work it out alike.
#include "preview/app.h"

enum { WIDTH = 224, SLIDER_HEIGHT = 17, ROW_GAP = 7, SCROLL_STEP = 40, GRADIENT_BANDS = 50 };
enum { CHOICE_HEIGHT = 21, MENU_GAP = 4 };

static const float track_height = 4, knob_radius = 6;

static float row_height(const Control *control) {
    int menu = control->is_open ? MENU_GAP + CHOICE_HEIGHT * control->choice_count : 0;
    return (float)(LINE_HEIGHT + SLIDER_HEIGHT * control_slider_count(control) + menu + ROW_GAP);
}

static float rows_height(const App *app, int count) {
    float height = 0;
    for (int i = 0; i < count; i++) height += row_height(&app->controls.list.items[i]);
    return height;
}

static float full_height(const App *app) {
    return rows_height(app, app->controls.list.count) - ROW_GAP + 2 * CARD_GAP - 4;
}

Rect panel_place(const App *app) {
    if (app->hides_controls || !app->controls.list.count) return (Rect){app->window.w};
    float room = timeline_place(app).y - 2 * CARD_GAP;
    return (Rect){app->window.w - WIDTH - CARD_GAP, CARD_GAP, WIDTH, fminf(full_height(app), room)};
}

static float scrolled(const App *app) {
    return fmaxf(fminf(app->panel_scroll, full_height(app) - panel_place(app).h), 0);
}

static Rect first_line(const App *app) {
    Rect panel = panel_place(app);
    return (Rect){panel.x + CARD_GAP, panel.y + CARD_GAP - 2 - scrolled(app), WIDTH - 2 * CARD_GAP,
                  LINE_HEIGHT};
}

static Rect track_of(Rect line, int slider) {
    float middle = line.y + LINE_HEIGHT + SLIDER_HEIGHT * ((float)slider + 0.5F);
    return (Rect){line.x, floorf(middle) - track_height / 2, line.w, track_height};
}

static void draw_knob(Canvas *canvas, Rect track, double share) {
    Rect centre = {roundf(track.x + knob_radius + (float)share * (track.w - 2 * knob_radius)),
                   track.y + track.h / 2};
    canvas_box(canvas, rect_grow(centre, knob_radius + 1, knob_radius + 1), knob_radius + 1,
               COLOR_CARD);
    canvas_box(canvas, rect_grow(centre, knob_radius, knob_radius), knob_radius, COLOR_TEXT);
}

void slider_draw(Canvas *canvas, Rect track, double share, uint32_t color) {
    canvas_box(canvas, track, track.h, COLOR_TRACK);
    canvas_box(canvas, (Rect){track.x, track.y, (float)share * track.w, track.h}, track.h, color);
    draw_knob(canvas, track, share);
}

double slider_share(Rect track, Point point) {
    return SDL_clamp((point.x - track.x - knob_radius) / (track.w - 2 * knob_radius), 0, 1);
}

static uint32_t opaque(uint32_t rgb) {
    return rgb << 8 | UINT8_MAX;
}

static void draw_gradient(Canvas *canvas, const Control *control, int slider, Rect track) {
    Rect band = {track.x, track.y - 1, track.w / GRADIENT_BANDS, track.h + 2};
    for (int i = 0; i < GRADIENT_BANDS; i++) {
        band.x = track.x + (float)i * band.w;
        canvas_box(canvas, band, 0,
                   opaque(control_color_at(control, slider, (i + 0.5) / GRADIENT_BANDS)));
    }
    draw_knob(canvas, track, control_share(control, slider));
}

// These draw at the right end of the line, and return the width that they took.
static float draw_toggle(Canvas *canvas, const Control *control, Rect line) {
    bool is_on = control->values[0] != 0;
    Rect pill = {line.x + line.w - 30, line.y + 1, 30, 16};
    canvas_box(canvas, pill, pill.h, is_on ? COLOR_ACCENT : COLOR_TRACK);
    canvas_box(canvas, (Rect){pill.x + (is_on ? 16.0F : 2.0F), pill.y + 2, 12, 12}, 6,
               is_on ? COLOR_CARD : COLOR_TEXT);
    return pill.w;
}

static float draw_swatch(Canvas *canvas, const Control *control, Rect line) {
    Rect swatch = {line.x + line.w - 22, line.y + 2, 22, 14};
    canvas_box(canvas, swatch, 4, opaque(control_color_at(control, 0, control->hsv[0])));
    return swatch.w + 6;
}

static const char *shortened(App *app, Font font, const char *text, float width) {
    if (canvas_text_width(app->canvas, font, text) <= width) return text;
    size_t size =
        canvas_text_fit(app->canvas, font, text, width - canvas_text_width(app->canvas, font, "…"));
    return arena_format(app->scratch, "%.*s…", (int)size, text);
}

static float draw_value(App *app, const Control *control, Rect line) {
    float name_width = fminf(canvas_text_width(app->canvas, FONT_PLAIN, control->name), line.w / 2);
    const char *text = shortened(app, FONT_CODE, control_text(app->scratch, control),
                                 line.w - name_width - CARD_GAP);
    float width = canvas_text_width(app->canvas, FONT_CODE, text);
    canvas_text(app->canvas, FONT_CODE, (Point){line.x + line.w - width, line.y},
                control_is_changed(control) ? COLOR_ACCENT : COLOR_FAINT, text);
    return width;
}

static void draw_choices(App *app, const Control *control, Rect line) {
    Rect panel = panel_place(app);
    float top = line.y + LINE_HEIGHT + MENU_GAP;
    for (int i = 0; i < control->choice_count; i++) {
        Rect item = {line.x, top + (float)i * CHOICE_HEIGHT, line.w, CHOICE_HEIGHT};
        if (item.y + item.h < panel.y || item.y > panel.y + panel.h) continue;
        bool is_chosen = strcmp(control->choices[i], control->string) == 0;
        if (is_chosen) canvas_box(app->canvas, item, 5, COLOR_TRACK);
        canvas_text(app->canvas, FONT_PLAIN, (Point){item.x + 8, item.y + 2},
                    is_chosen ? COLOR_ACCENT : COLOR_TEXT,
                    shortened(app, FONT_PLAIN, control->choices[i], item.w - 16));
    }
}

static float draw_menu(App *app, const Control *control, Rect line) {
    if (control->is_open) draw_choices(app, control, line);
    const char *text =
        arena_format(app->scratch, "%s %s", shortened(app, FONT_PLAIN, control->string, line.w / 2),
                     control->is_open ? "▴" : "▾");
    float width = canvas_text_width(app->canvas, FONT_PLAIN, text) + 14;
    Rect button = {line.x + line.w - width, line.y - 1, width, LINE_HEIGHT + 1};
    canvas_box(app->canvas, button, 5, COLOR_TRACK);
    canvas_text(app->canvas, FONT_PLAIN, (Point){button.x + 7, line.y},
                control_is_changed(control) ? COLOR_ACCENT : COLOR_TEXT, text);
    return width;
}

static void draw_row(App *app, const Control *control, Rect line) {
    Canvas *canvas = app->canvas;
    for (int i = 0; i < control_slider_count(control); i++) {
        if (control->kind == PARAM_COLOR)
            draw_gradient(canvas, control, i, track_of(line, i));
        else
            slider_draw(canvas, track_of(line, i), control_share(control, i), COLOR_ACCENT);
    }
    if (control->kind == PARAM_COLOR) line.w -= draw_swatch(canvas, control, line);
    line.w -= control->kind == PARAM_BOOLEAN ? draw_toggle(canvas, control, line)
              : control->choice_count        ? draw_menu(app, control, line)
                                             : draw_value(app, control, line);
    canvas_text(canvas, FONT_PLAIN, (Point){line.x, line.y}, COLOR_TEXT,
                shortened(app, FONT_PLAIN, control->name, line.w - 6));
}

static void draw_scroll_bar(App *app, Rect panel) {
    Rect rail = rect_grow((Rect){panel.x + panel.w - 6, panel.y, 3, panel.h}, 0, -CARD_RADIUS);
    float factor = rail.h / full_height(app);
    canvas_box(app->canvas,
               (Rect){rail.x, rail.y + factor * scrolled(app), rail.w, factor * panel.h}, rail.w,
               COLOR_FAINT);
}

void panel_draw(App *app) {
    Rect panel = panel_place(app), line = first_line(app), inside = rect_grow(panel, 0, -3);
    if (inside.h <= 0) return;
    canvas_box(app->canvas, panel, CARD_RADIUS, COLOR_CARD);
    if (panel.h < full_height(app)) draw_scroll_bar(app, panel);
    canvas_clip(app->canvas, &inside);
    LIST_EACH (control, &app->controls.list) {
        if (line.y + row_height(control) > panel.y && line.y < panel.y + panel.h)
            draw_row(app, control, line);
        line.y += row_height(control);
    }
    canvas_clip(app->canvas, NULL);
}

static void press_menu(Control *control, float depth) {
    int choice = (int)floorf((depth - LINE_HEIGHT - MENU_GAP) / CHOICE_HEIGHT);
    if (control->is_open && choice >= 0 && choice < control->choice_count)
        control->string = control->choices[choice];
    control->is_open = !control->is_open;
}

static void press_row(App *app, int index, float depth, Point point, bool resets) {
    Control *control = &app->controls.list.items[index];
    int slider = SDL_min((int)floorf((depth - LINE_HEIGHT) / SLIDER_HEIGHT),
                         control_slider_count(control) - 1);
    if (resets)
        control_reset(control);
    else if (control->kind == PARAM_BOOLEAN)
        control->values[0] = control->values[0] == 0;
    else if (control->choice_count)
        press_menu(control, depth);
    else if (slider >= 0)
        app->drag = (Drag){DRAG_SLIDER, point, index, slider};
    if (app->drag.kind == DRAG_SLIDER)
        panel_drag(app, point);
    else
        reload_follow_controls(app);
}

bool panel_press(App *app, Point point, bool resets) {
    if (!rect_holds(panel_place(app), point)) return false;
    float depth = point.y - first_line(app).y;
    for (int i = 0; i < app->controls.list.count && depth >= 0; i++) {
        float height = row_height(&app->controls.list.items[i]);
        if (depth < height) press_row(app, i, depth, point, resets);
        depth -= height;
    }
    return true;
}

void panel_drag(App *app, Point point) {
    Control *control = &app->controls.list.items[app->drag.control], before = *control;
    control_slide(control, app->drag.slider, slider_share(first_line(app), point));
    app->needs_redraw = true;
    bool has_changed = false;
    for (int i = 0; i < control->width; i++) has_changed |= control->values[i] != before.values[i];
    if (has_changed) reload_follow_controls(app);
}

bool panel_scroll(App *app, Point point, float notches) {
    if (!rect_holds(panel_place(app), point)) return false;
    app->panel_scroll = scrolled(app) - SCROLL_STEP * notches;
    app->needs_redraw = true;
    return true;
}
