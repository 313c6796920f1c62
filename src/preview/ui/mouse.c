// A press goes to the panel or the timeline if it lands on one, and otherwise to the picture. There
// it is a click until the pointer has moved a little, and then a drag of the camera.
#include "preview/app.h"

// A drag from the top of the picture to the bottom turns the camera this far.
static const double radians_across = 1.2 * M_PI;
static const double zoom_per_notch = 0.88;
static const float click_slack = 3;

static bool pans(const App *app) {
    return app->script->scene->is_flat || (sdl.GetModState() & KMOD_SHIFT);
}

static void press(App *app, const SDL_MouseButtonEvent *event) {
    Point point = canvas_mouse_point(app->canvas, event->x, event->y);
    bool is_left = event->button == SDL_BUTTON_LEFT;
    app->drag = (Drag){.last = point};
    if (panel_press(app, point, !is_left) || timeline_press(app, point)) return;
    app->drag.kind = is_left ? DRAG_CLICK : DRAG_PAN;
}

static void move(App *app, Point point) {
    Drag *drag = &app->drag;
    float x = point.x - drag->last.x, y = point.y - drag->last.y, height = app->picture.h;
    if (drag->kind == DRAG_CLICK) {
        if (hypotf(x, y) < click_slack) return;
        drag->kind = pans(app) ? DRAG_PAN : DRAG_ORBIT;
    }
    drag->last = point;
    switch (drag->kind) {
    case DRAG_ORBIT:
        orbit_turn(app_take_camera(app), -radians_across * x / height, radians_across * y / height);
        break;
    case DRAG_PAN: orbit_pan(app_take_camera(app), -x / height, y / height); break;
    case DRAG_SLIDER: panel_drag(app, point); break;
    case DRAG_TIME: timeline_drag(app, point); break;
    default: break;
    }
}

static void release(App *app) {
    Point point = app->drag.last;
    Rect picture = app->picture;
    if (app->drag.kind == DRAG_CLICK && rect_holds(picture, point))
        render_thread_pick(app->render_thread, (point.x - picture.x) / picture.w,
                           (point.y - picture.y) / picture.h);
    if (app->drag.kind == DRAG_TIME) app->has_new_view = true;
    app->drag.kind = DRAG_NONE;
}

static void scroll(App *app, const SDL_MouseWheelEvent *event) {
    Point point = canvas_mouse_point(app->canvas, event->mouseX, event->mouseY);
    if (panel_scroll(app, point, event->preciseY)) return;
    double factor = pow(zoom_per_notch, event->preciseY);
    Orbit *camera = app_take_camera(app);
    // A flat scene zooms as a map does, about the pointer.
    if (app->script->scene->is_flat) {
        Rect picture = app->picture;
        orbit_pan(camera, (1 - factor) * (point.x - picture.x - picture.w / 2) / picture.h,
                  (1 - factor) * (picture.y + picture.h / 2 - point.y) / picture.h);
    }
    orbit_zoom(camera, factor);
}

void mouse_handle(App *app, const SDL_Event *event) {
    switch (event->type) {
    case SDL_MOUSEBUTTONDOWN: press(app, &event->button); break;
    case SDL_MOUSEMOTION:
        move(app, canvas_mouse_point(app->canvas, event->motion.x, event->motion.y));
        break;
    case SDL_MOUSEBUTTONUP: release(app); break;
    case SDL_MOUSEWHEEL: scroll(app, &event->wheel); break;
    default: break;
    }
}
