// The state of the window, shared by the files that handle its events and draw it. All of them run
// on the main thread, which never compiles or renders, and so never keeps the user waiting.
#pragma once

#include <pthread.h>

#include "preview/draw/render_thread.h"
#include "preview/preview.h"
#include "preview/ui/canvas.h"
#include "preview/ui/controls.h"
#include "preview/watch.h"

// A fresh compile follows a save, and takes the script as it is. The other adds the user's values.
typedef enum { COMPILE_NOTHING, COMPILE_WITH_VALUES, COMPILE_FRESH } CompileKind;

typedef struct {
    CompileKind running, wanted;
    pthread_t thread;
    Arena *arena; // For the options.
    ScriptOptions options;
    atomic_bool cancel;
    double started;
    struct timespec started_on_disk;
} Compile;

typedef enum { DRAG_NONE, DRAG_CLICK, DRAG_ORBIT, DRAG_PAN, DRAG_SLIDER, DRAG_TIME } DragKind;

typedef struct {
    DragKind kind;
    Point last;
    int control, slider; // Of DRAG_SLIDER.
} Drag;

typedef struct {
    PreviewOptions options;
    Arena *scratch; // Rewound after each batch of events.
    Canvas *canvas;
    RenderThread *render_thread;
    Watch *watch;
    Compile compile;

    Script *script;      // Owned by the render thread. NULL until one compiles.
    int generation;      // Counts the scripts shown.
    double unseen_since; // When the picture fell behind the script.
    Orbit script_camera;
    Orbit written_camera; // The last one that was not a default.
    bool was_flat;        // The last scene that had shapes.
    Controls controls;
    View view;
    RenderResult result;              // The latest.
    char backend[BACKEND_NAME_BYTES]; // The last that was named.
    double reload_started;            // Or 0, once the picture of that reload has been shown.
    char *error;                      // The diagnostics of a broken save, or NULL.
    bool failed_with_values;          // The error came with the values of the controls.

    Rect window, picture;
    Drag drag;
    float panel_scroll;
    char message[1024];
    double message_ends;
    int help_first, help_next; // The first lines of the help's page and of the next, or 0 for none.
    const char *slow_work;     // What is taking long, or NULL.
    bool is_paused, is_hidden, shows_help, hides_controls;
    bool has_new_view, needs_redraw, is_over;
    PreviewOutcome outcome;
} App;

// preview.c

// Shows a line in the window for a few seconds. The second also prints it on the terminal.
void app_say(App *app, const char *format, ...) __attribute__((format(printf, 2, 3)));
void app_report(App *app, const char *text);

// For `--stats`.
void app_stat(const App *app, const char *name, double value);

// Hands the view to the render thread, with a new script or NULL.
void app_show(App *app, Script *script);

bool app_is_animated(const App *app);
double app_time(const App *app);
void app_set_time(App *app, double time);

// The present camera. The second makes it the user's, in place of the script's.
const Orbit *app_camera(const App *app);
Orbit *app_take_camera(App *app);

// reload.c
void reload_request(App *app, CompileKind kind);
void reload_finish(App *app); // On EVENT_COMPILED.
void reload_stop(App *app);
void reload_follow_controls(App *app); // After the user has changed one.

// mouse.c and keys.c
void mouse_handle(App *app, const SDL_Event *event);
void keys_handle(App *app, const SDL_KeyboardEvent *event);

// Gives false past the last line.
bool keys_help_line(int index, const char **keys, const char **meaning);

// panel.c: the params' controls. The press and the scroll return whether the point is on the panel.
Rect panel_place(const App *app);
void panel_draw(App *app);
bool panel_press(App *app, Point point, bool resets);
void panel_drag(App *app, Point point);
bool panel_scroll(App *app, Point point, float notches);

// timeline.c
Rect timeline_place(const App *app);
void timeline_draw(App *app);
bool timeline_press(App *app, Point point);
void timeline_drag(App *app, Point point);

// notices.c: the error, the message, the help and the progress of a slow picture.
void notices_draw(App *app);

// The gap around and inside a card, and the radius of its corners.
#define CARD_GAP 12.0F
#define CARD_RADIUS 9.0F

// A track with a knob at a share of its length. The part before the knob has the given colour.
void slider_draw(Canvas *canvas, Rect track, double share, uint32_t color);
double slider_share(Rect track, Point point);
