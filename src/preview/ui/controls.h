// The user's values for a script's params. They outlive each compiled script, and are matched to
// the next one's params by name.
#pragma once

#include "script/slider.h"

typedef struct {
    const char *name;
    const char *string, *initial_string; // Empty unless the param is a string.
    const char **choices;
    int choice_count;
    bool is_open;           // Its choices are on show.
    const char *range_text; // Such as " in [0, 1]", or empty.
    ParamKind kind;
    Slider slider;
    int width;
    double values[4], initial[4];
    double hsv[3]; // A colour as its sliders have it, since a grey forgets its hue.
} Control;

typedef LIST(Control) ControlList;

// A zeroed one is empty.
typedef struct {
    Arena *arena;
    ControlList list;
    ControlList absent; // Changed ones whose params have gone, perhaps only for a save or two.
} Controls;

// Makes a control for each param of a scene that was compiled without the user's values. A value
// that the user has changed is kept, unless the script has changed it since.
void controls_adopt(Controls *controls, const Scene *scene);
void controls_free(Controls *controls);

// The scene's uniforms, with the user's values.
void controls_fill(const Controls *controls, const Scene *scene, float *uniforms);

// Whether the scene was steered by a param that now has another value, and must be compiled again.
bool controls_outdate(const Controls *controls, const Scene *scene);

bool control_is_changed(const Control *control);
void control_reset(Control *control);

// The value as a script would write it.
const char *control_text(Arena *arena, const Control *control);

// The name and the exact value, as after -D.
const char *control_define(Arena *arena, const Control *control);

// A control has a slider for each number, or for hue, saturation and brightness. A slider's place
// is a share of its length.
int control_slider_count(const Control *control);
double control_share(const Control *control, int slider);
void control_slide(Control *control, int slider, double share);

// The sRGB colour, as 0xRRGGBB, that a colour's slider would give at a place.
uint32_t control_color_at(const Control *control, int slider, double share);
