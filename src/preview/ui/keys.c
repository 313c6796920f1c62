// One table binds the keys and is the text of the help. A line has two keys where an action has two
// directions, or two spellings.
#include "preview/app.h"
#include "preview/ui/excerpt.h"

static const double frame_seconds = 1 / 30.0, scrub_seconds = 0.5, cut_lines_per_step = 0.25;

// `way` is -1 for a line's first key, and 1 for its second.
typedef void Action(App *app, int way);

#define ACTION(name) static void name(App *app, __attribute__((unused)) int way)

ACTION(reset_view) {
    app->view.has_orbit = false;
    app->view.turn_seconds = app->options.turn_seconds;
    app->has_new_view = true;
}

ACTION(frame_scene) {
    orbit_frame(app_take_camera(app), app->script->scene);
}

ACTION(toggle_pause) {
    app->is_paused = !app->is_paused;
    app->has_new_view = app->needs_redraw = true;
    if (!app_is_animated(app)) app_say(app, "Nothing in this scene depends on time");
}

ACTION(step_time) {
    app->is_paused = true;
    app_set_time(app, frame_seconds * (round(app_time(app) / frame_seconds) + way));
}

ACTION(scrub_time) {
    app_set_time(app, fmax(app_time(app) + way * scrub_seconds, fmin(app_time(app), 0)));
}

ACTION(rewind_time) {
    app_set_time(app, 0);
}

ACTION(next_pass) {
    Pass *pass = &app->options.script.pass;
    *pass = (Pass)((*pass + 1) % PASS_COUNT);
    app_say(app, "Pass: %s", pass_names[*pass]);
    reload_request(app, COMPILE_WITH_VALUES);
}

ACTION(switch_light) {
    bool is_full = !app->script->scene->shading.is_full;
    app->options.script.light = is_full ? LIGHT_FULL : LIGHT_FAST;
    app->options.script.pass = PASS_COLOR;
    app_say(app, "%s light", is_full ? "Full" : "Fast");
    reload_request(app, COMPILE_WITH_VALUES);
}

static void describe_cut(App *app) {
    const Cut *cut = &app->view.cut;
    app->has_new_view = true;
    if (cut->is_shown)
        app_say(app, "Cut at %c = %.4g, with a line every %g  ·  ↑ ↓ move it", 'x' + cut->axis,
                cut->at, cut->spacing);
    else
        app_say(app, "No cut");
}

// The plane faces along z, then y, then x. A flat scene has only the first.
ACTION(next_cut) {
    const Scene *scene = app->script->scene;
    Cut *cut = &app->view.cut;
    int axis = !cut->is_shown ? 2 : scene->is_flat ? -1 : cut->axis - 1;
    *cut = (Cut){axis >= 0, axis};
    cut_fit(cut, scene, app_camera(app));
    double step = cut_lines_per_step * cut->spacing;
    if (cut->is_shown) cut->at = step * round((cut->low[axis] + cut->high[axis]) / 2 / step) + 0.0;
    describe_cut(app);
}

ACTION(move_cut) {
    Cut *cut = &app->view.cut;
    if (!cut->is_shown) return;
    double step = cut_lines_per_step * cut->spacing;
    cut->at = step * (round(cut->at / step) + way);
    describe_cut(app);
}

ACTION(switch_backend) {
    app->view.backend_kind = app->result.backend_kind == BACKEND_GL ? BACKEND_CPU : BACKEND_GL;
    app->has_new_view = true;
    if (app->view.backend_kind == BACKEND_GL) app_say(app, "Compiling the shader…");
}

ACTION(copy_view) {
    Arena *arena = app->scratch;
    const char *text = excerpt_text(arena, app->script->scene, app_camera(app), &app->controls);
    sdl.SetClipboardText(arena_format(arena, "%s\n", text));
    app_report(app, text);
    app_say(app, "Copied:\n%s", text);
}

ACTION(save_screenshot) {
    app_say(app, "Drawing a screenshot…");
    render_thread_save(app->render_thread);
}

ACTION(toggle_controls) {
    app->hides_controls = !app->hides_controls;
    app->needs_redraw = true;
}

static bool is_full_screen(const App *app) {
    return sdl.GetWindowFlags(canvas_window(app->canvas)) & SDL_WINDOW_FULLSCREEN;
}

ACTION(toggle_full_screen) {
    sdl.SetWindowFullscreen(canvas_window(app->canvas),
                            is_full_screen(app) ? 0 : SDL_WINDOW_FULLSCREEN_DESKTOP);
}

// Opens the help, turns its pages, and closes it after the last.
ACTION(next_help) {
    app->shows_help = !app->shows_help || app->help_next;
    app->help_first = app->help_next;
    app->help_next = 0;
    app->needs_redraw = true;
}

// Escape first backs out of whatever covers the screen.
ACTION(quit) {
    if (way < 0 && app->shows_help) {
        app->help_next = 0;
        next_help(app, way);
    } else if (way < 0 && is_full_screen(app)) {
        toggle_full_screen(app, way);
    } else {
        app->is_over = true;
    }
}

enum { NEEDS_SCENE = 1, REPEATS = 2 };

static const struct {
    const char *label, *meaning;
    SDL_Keycode keys[2];
    Action *action;
    int traits;
} bindings[] = {
    {"drag", "orbit"},
    {"right drag", "pan (or drag with Shift)"},
    {"wheel", "zoom"},
    {"click", "tell the line that made a surface"},
    {"right click", "reset a param's control"},
    {"R", "reset the view", {SDLK_r}, reset_view, NEEDS_SCENE},
    {"F", "frame the scene", {SDLK_f}, frame_scene, NEEDS_SCENE},
    {"C", "copy the camera and changed params", {SDLK_c}, copy_view, NEEDS_SCENE},
    {"Space", "pause or play", {SDLK_SPACE}, toggle_pause, NEEDS_SCENE},
    {",  .", "step one frame", {SDLK_COMMA, SDLK_PERIOD}, step_time, NEEDS_SCENE | REPEATS},
    {"←  →", "scrub time", {SDLK_LEFT, SDLK_RIGHT}, scrub_time, NEEDS_SCENE | REPEATS},
    {"Home  0", "go back to time 0", {SDLK_HOME, SDLK_0}, rewind_time, NEEDS_SCENE},
    {"L", "fast or full light", {SDLK_l}, switch_light, NEEDS_SCENE},
    {"P", "color, depth, normal, steps or albedo", {SDLK_p}, next_pass, NEEDS_SCENE},
    {"X", "cut through the distance field", {SDLK_x}, next_cut, NEEDS_SCENE},
    {"↓  ↑", "move the cut", {SDLK_DOWN, SDLK_UP}, move_cut, NEEDS_SCENE | REPEATS},
    {"B", "draw with the CPU or OpenGL", {SDLK_b}, switch_backend, NEEDS_SCENE},
    {"S", "save a screenshot", {SDLK_s}, save_screenshot, NEEDS_SCENE},
    {"Tab", "hide or show the controls", {SDLK_TAB}, toggle_controls},
    {"F11", "full screen", {SDLK_F11}, toggle_full_screen},
    {"H  F1", "this help", {SDLK_h, SDLK_F1}, next_help},
    {"Esc  Q", "quit", {SDLK_ESCAPE, SDLK_q}, quit},
};

bool keys_help_line(int index, const char **keys, const char **meaning) {
    if (index >= COUNT_OF(bindings)) return false;
    *keys = bindings[index].label;
    *meaning = bindings[index].meaning;
    return true;
}

// A key that types no ASCII, as on a Russian or Greek layout, counts as it does on an American one.
// French and Belgian ones have the period above the semicolon.
static SDL_Keycode key_of(const SDL_Keysym *keysym) {
    SDL_Scancode place = keysym->scancode;
    if (keysym->sym == SDLK_SEMICOLON && place == SDL_SCANCODE_COMMA) return SDLK_PERIOD;
    if (keysym->sym > SDLK_UNKNOWN && keysym->sym <= SDLK_DELETE) return keysym->sym;
    if (place >= SDL_SCANCODE_A && place <= SDL_SCANCODE_Z)
        return SDLK_a + (int)(place - SDL_SCANCODE_A);
    if (place == SDL_SCANCODE_COMMA) return SDLK_COMMA;
    if (place == SDL_SCANCODE_PERIOD) return SDLK_PERIOD;
    return place == SDL_SCANCODE_0 ? SDLK_0 : keysym->sym;
}

void keys_handle(App *app, const SDL_KeyboardEvent *event) {
    SDL_Keycode key = key_of(&event->keysym);
    if ((event->keysym.mod & KMOD_CTRL) && (key == SDLK_c || key == SDLK_q)) app->is_over = true;
    // Other chords belong to the desktop, or were meant for the editor.
    if (key == SDLK_UNKNOWN || (event->keysym.mod & (KMOD_CTRL | KMOD_ALT | KMOD_GUI))) return;
    for (int i = 0; i < COUNT_OF(bindings); i++) {
        int traits = bindings[i].traits;
        if (key != bindings[i].keys[0] && key != bindings[i].keys[1]) continue;
        if ((app->script || !(traits & NEEDS_SCENE)) && (!event->repeat || (traits & REPEATS)))
            bindings[i].action(app, key == bindings[i].keys[0] ? -1 : 1);
    }
}
