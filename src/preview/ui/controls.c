// A colour snaps to whole sRGB bytes, so that the text that is shown and copied is exactly the
// value that is drawn.
#include "preview/ui/controls.h"

#include <math.h>

#include "base/math/srgb.h"

static const double degree = M_PI / 180;

static const Control *find_control(const ControlList *list, const Param *param) {
    for (int i = 0; i < list->count; i++) {
        const Control *control = &list->items[i];
        if (strcmp(control->name, param->name) == 0 && control->width == param->width &&
            control->kind == param->kind)
            return control;
    }
    return NULL;
}

static bool are_equal(const double *a, const double *b, int count) {
    for (int i = 0; i < count; i++)
        if (fabs(a[i] - b[i]) > 1e-9 * fabs(a[i])) return false;
    return true;
}

// A colour brighter than white is scaled down to it by the control's range.
static void find_hsv(Control *control) {
    double rgb[3];
    for (int i = 0; i < 3; i++)
        rgb[i] = srgb_from_linear(fmax(control->values[i] / control->slider.high, 0));
    double max = fmax(rgb[0], fmax(rgb[1], rgb[2])), min = fmin(rgb[0], fmin(rgb[1], rgb[2]));
    int top = rgb[0] == max ? 0 : rgb[1] == max ? 1 : 2;
    double sixths =
        max > min ? 2 * top + (rgb[(top + 1) % 3] - rgb[(top + 2) % 3]) / (max - min) : 0;
    control->hsv[0] = fmod(sixths / 6 + 1, 1);
    control->hsv[1] = max > 0 ? 1 - min / max : 0;
    control->hsv[2] = fmin(max, 1);
}

static int byte_of_hsv(const double hsv[3], int channel) {
    double sixths = fmod(5 - 2 * channel + 6 * hsv[0], 6);
    return (int)lrint(255 * hsv[2] * (1 - hsv[1] * fmax(fmin(fmin(sixths, 4 - sixths), 1), 0)));
}

static const char *number_text(Arena *arena, const Control *control, double value) {
    return control->slider.is_angle ? arena_format(arena, "%.7gdeg", value / degree)
                                    : arena_format(arena, "%.7g", value);
}

static void set_values(Control *control, const double *values) {
    memcpy(control->values, values, sizeof control->values);
    if (control->kind == PARAM_COLOR) find_hsv(control);
}

static bool is_in_range(const Param *param, const double *values) {
    for (int i = 0; i < param->width && param->has_range; i++)
        if (values[i] < param->low || values[i] > param->high) return false;
    return true;
}

static const char *quoted(Arena *arena, const char *string) {
    char *text = arena_alloc(arena, 2 * strlen(string) + sizeof "\"\""), *end = text;
    for (*end++ = '"'; *string; string++) {
        if (strchr("\"\\\n", *string)) *end++ = '\\';
        *end++ = *string == '\n' ? 'n' : *string;
    }
    *end = '"';
    return text;
}

static void copy_choices(Arena *arena, Control *control, const Param *param, const Control *old) {
    bool is_kept = old && strcmp(old->initial_string, control->initial_string) == 0;
    control->choices = ARENA_ARRAY(arena, const char *, param->choice_count);
    control->choice_count = param->choice_count;
    for (int i = 0; i < param->choice_count; i++) {
        const char *choice = control->choices[i] = arena_format(arena, "%s", param->choices[i]);
        if (is_kept && strcmp(choice, old->string) == 0) control->string = choice;
        control->range_text =
            arena_format(arena, "%s%s%s", i ? control->range_text : " in [", quoted(arena, choice),
                         i + 1 < param->choice_count ? ", " : "]");
    }
}

static const char *range_text(Arena *arena, const Control *control, const Param *param) {
    if (!param->has_range) return "";
    return arena_format(arena, " in [%s, %s%s%s]", number_text(arena, control, param->low),
                        number_text(arena, control, param->high), param->step ? ", " : "",
                        param->step ? number_text(arena, control, param->step) : "");
}

static Control control_new(Arena *arena, const Param *param, const Control *old) {
    Control control = {
        .name = arena_format(arena, "%s", param->name),
        .string = arena_format(arena, "%s", param->kind == PARAM_STRING ? param->string : ""),
        .kind = param->kind,
        .slider = slider_of(arena, param),
        .width = param->width};
    control.initial_string = control.string;
    control.range_text = range_text(arena, &control, param);
    copy_choices(arena, &control, param, old);
    memcpy(control.initial, param->values, sizeof control.initial);
    bool is_kept = old && are_equal(old->initial, param->values, param->width) &&
                   is_in_range(param, old->values);
    set_values(&control, is_kept ? old->values : param->values);
    return control;
}

static bool has_name(const ControlList *list, const char *name) {
    for (int i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, name) == 0) return true;
    return false;
}

static void set_aside(Controls *next, const ControlList *old) {
    for (int i = 0; i < old->count; i++) {
        Control control = old->items[i];
        if (!control_is_changed(&control) || has_name(&next->list, control.name)) continue;
        control.name = arena_format(next->arena, "%s", control.name);
        control.string = arena_format(next->arena, "%s", control.string);
        control.initial_string = arena_format(next->arena, "%s", control.initial_string);
        LIST_PUSH(next->arena, &next->absent, control);
    }
}

void controls_adopt(Controls *controls, const Scene *scene) {
    Controls next = {.arena = arena_new()};
    for (int i = 0; i < scene->params.count; i++) {
        const Param *param = &scene->params.items[i];
        const Control *old = find_control(&controls->list, param);
        if (!old) old = find_control(&controls->absent, param);
        LIST_PUSH(next.arena, &next.list, control_new(next.arena, param, old));
    }
    set_aside(&next, &controls->list);
    set_aside(&next, &controls->absent);
    controls_free(controls);
    *controls = next;
}

void controls_free(Controls *controls) {
    if (controls->arena) arena_free(controls->arena);
}

static const double *values_for(const Controls *controls, const Param *param) {
    const Control *control = find_control(&controls->list, param);
    return control ? control->values : param->values;
}

void controls_fill(const Controls *controls, const Scene *scene, float *uniforms) {
    for (int i = 0; i < scene->params.count; i++) {
        const Param *param = &scene->params.items[i];
        const double *values = values_for(controls, param);
        for (int k = 0; k < param->width; k++) uniforms[param->slot + k] = (float)values[k];
    }
}

bool controls_outdate(const Controls *controls, const Scene *scene) {
    for (int i = 0; i < scene->params.count; i++) {
        const Param *param = &scene->params.items[i];
        const Control *control = find_control(&controls->list, param);
        if (param->choice_count && control && strcmp(param->string, control->string) != 0)
            return true;
        if (param->is_fixed && !are_equal(param->values, values_for(controls, param), param->width))
            return true;
    }
    return false;
}

bool control_is_changed(const Control *control) {
    return !are_equal(control->values, control->initial, control->width) ||
           strcmp(control->string, control->initial_string) != 0;
}

void control_reset(Control *control) {
    set_values(control, control->initial);
    control->string = control->initial_string;
}

const char *control_text(Arena *arena, const Control *control) {
    const double *values = control->values;
    if (control->kind == PARAM_STRING) return quoted(arena, control->string);
    if (control->kind == PARAM_BOOLEAN) return values[0] != 0 ? "true" : "false";
    if (control->kind == PARAM_COLOR && control->slider.high == 1)
        return arena_format(arena, "#%06x", control_color_at(control, 0, control->hsv[0]));
    const char *text = number_text(arena, control, values[0]);
    for (int i = 1; i < control->width; i++)
        text = arena_format(arena, "%s, %s", text, number_text(arena, control, values[i]));
    return control->width > 1 ? arena_format(arena, "[%s]", text) : text;
}

// Every digit is needed, or a range's end such as `pi` would round to a value outside it.
const char *control_define(Arena *arena, const Control *control) {
    if (control->kind == PARAM_BOOLEAN || control->kind == PARAM_STRING)
        return arena_format(arena, "%s=%s", control->name, control_text(arena, control));
    const char *text = arena_format(arena, "%s=", control->name);
    for (int i = 0; i < control->width; i++)
        text = arena_format(arena, "%s%s%.17g", text, i ? "," : "", control->values[i]);
    return text;
}

int control_slider_count(const Control *control) {
    return control->kind == PARAM_BOOLEAN ? 0 : control->width;
}

double control_share(const Control *control, int slider) {
    if (control->kind == PARAM_COLOR) return control->hsv[slider];
    double span = control->slider.high - control->slider.low;
    return span > 0 ? fmin(fmax((control->values[slider] - control->slider.low) / span, 0), 1) : 0;
}

static double snapped(const Control *control, double share) {
    double span = control->slider.high - control->slider.low;
    if (span <= 0) return control->slider.low;
    double step = control->slider.step, start = control->slider.origin;
    double value = start + step * round((control->slider.low + share * span - start) / step);
    if (fabs(value) < 1e-6 * step) value = 0;
    return fmin(fmax(value, control->slider.low), control->slider.high);
}

void control_slide(Control *control, int slider, double share) {
    share = fmin(fmax(share, 0), 1);
    if (control->kind != PARAM_COLOR) {
        control->values[slider] = snapped(control, share);
        return;
    }
    control->hsv[slider] = share;
    for (int i = 0; i < 3; i++)
        control->values[i] =
            control->slider.high * srgb_to_linear(byte_of_hsv(control->hsv, i) / 255.0);
}

uint32_t control_color_at(const Control *control, int slider, double share) {
    double hsv[] = {control->hsv[0], control->hsv[1], control->hsv[2]};
    hsv[slider] = share;
    return (uint32_t)(byte_of_hsv(hsv, 0) << 16 | byte_of_hsv(hsv, 1) << 8 | byte_of_hsv(hsv, 2));
}
