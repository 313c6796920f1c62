// The lines take the place of the script's own, so they keep what the window does not change: a
// camera's lens, and a param's range.
#include "preview/ui/excerpt.h"

#include "syntax/parse.h"

// Rounds to a ten-thousandth or so of the camera's distance, which no picture can show.
static const char *vector_text(Arena *arena, Vec vector, double distance) {
    double unit = pow(10, floor(log10(distance)) - 4);
    return arena_format(arena, "[%.9g, %.9g, %.9g]", unit * round(vector[0] / unit) + 0.0,
                        unit * round(vector[1] / unit) + 0.0, unit * round(vector[2] / unit) + 0.0);
}

static bool is_in_orbit(const Name *label) {
    static const char *const labels[] = {"position", "target", "fov", "up"};
    for (int i = 0; i < COUNT_OF(labels); i++)
        if (strcmp(label->text, labels[i]) == 0) return true;
    return false;
}

// The other named arguments of the script's call, as they were written.
static const char *lens_text(Arena *arena, Span call) {
    const char *text = "";
    if (!call.source) return text;
    AstList statements = parse_span(call, &(Names){arena}, &(Diagnostics){arena})->block.statements;
    if (statements.count != 1 || statements.items[0]->kind != AST_POSTFIX) return text;
    LIST_EACH (argument, &statements.items[0]->postfix.suffixes.items[0].arguments) {
        Span value = argument->value->span;
        if (argument->label && !is_in_orbit(argument->label->name))
            text = arena_format(arena, "%s, %s: %.*s", text, argument->label->name->text,
                                span_length(value), span_text(value));
    }
    return text;
}

static const char *camera_text(Arena *arena, const Scene *scene, const Orbit *camera) {
    double distance = vec_wide_length(camera->target - camera->eye);
    const char *up = camera->up[1] == 1
                         ? ""
                         : arena_format(arena, ", up: %s", vector_text(arena, camera->up, 1));
    return arena_format(arena, "camera(position: %s, target: %s, fov: %.5gdeg%s%s)",
                        vector_text(arena, camera->eye, distance),
                        vector_text(arena, camera->target, distance), camera->fov * 180 / M_PI, up,
                        lens_text(arena, scene->camera_call));
}

const char *excerpt_text(Arena *arena, const Scene *scene, const Orbit *camera,
                         const Controls *controls) {
    const char *text = camera_text(arena, scene, camera);
    for (int i = 0; i < controls->list.count; i++) {
        const Control *control = &controls->list.items[i];
        if (control_is_changed(control))
            text = arena_format(arena, "%s\nparam %s = %s%s", text, control->name,
                                control_text(arena, control), control->range_text);
    }
    return text;
}
