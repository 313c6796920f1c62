// A shader's first lines: what it is, and what a host may set. Each target keeps a param's value in
// its own way until the host sets another; see the sections on params in templates/frame.glsl.
#include "shader/emitter.h"

enum { GLOBAL_TIME };

static bool is_live(const Param *param) {
    return !param->is_fixed && param->width > 0;
}

// Whether the code reads a param's uniform itself, and not a variable that stands for it.
static bool reads_uniforms(const Emitter *emitter) {
    return emitter_is_hosted(emitter) || (emitter->host == HOST_ANY && emitter->target == GLSL_330);
}

static void add_global(Emitter *emitter, const char *name, int slot, int width) {
    LIST_PUSH(emitter->arena, &emitter->printer->globals, (Global){name, slot, width});
}

static void name_view(Emitter *emitter) {
    Printer *printer = emitter->printer;
    bool is_toy = emitter->target == GLSL_SHADERTOY, is_set = emitter_is_hosted(emitter);
    const char *time = is_toy ? "iTime" : "u_time";
    if (emitter->host == HOST_PASTE) time = printer_global(printer, "scene_time");
    const char *resolution = is_toy ? "iResolution.xy" : "u_resolution";
    template_set(emitter->template, "resolution", resolution);
    template_set(emitter->template, "time_name", time);
    // Vulkan counts rows from the top.
    bool is_flipped = emitter->target == GLSL_VULKAN;
    template_set(emitter->template, "pixel", is_toy || is_flipped ? "pixel" : "gl_FragCoord.xy");
    template_set(emitter->template, "mouse", is_toy ? "iMouse.xy" : "u_mouse");
    template_set(emitter->template, "mouse_rise", is_flipped ? "-2.0" : "2.0");
    const char *start = text_number(emitter->arena, emitter->start_time);
    template_set(emitter->template, "start_time", start);
    if (emitter->host == HOST_ANY && emitter->start_time != 0)
        time = EMITTER_FORMAT(emitter, "(%s + %s)", time, start);
    add_global(emitter, time, UNIFORM_TIME, 1);
    add_global(emitter, resolution, UNIFORM_RESOLUTION, 2);
    add_global(emitter, is_set ? "u_eye" : "eye", UNIFORM_EYE, 3);
    add_global(emitter, is_set ? "u_target" : "target", UNIFORM_TARGET, 3);
}

static const char *param_value(const Emitter *emitter, const Param *param) {
    if (param->kind == PARAM_STRING)
        return EMITTER_FORMAT(emitter, "\"%s\"", text_comment(emitter->arena, param->string));
    return text_vector(emitter->arena, param->values, param->width);
}

static const char *param_remark(const Emitter *emitter, const Param *param) {
    if (param->kind == PARAM_BOOLEAN) return " // 0 or 1.";
    if (param->kind == PARAM_COLOR) return " // A linear color.";
    if (!param->has_range) return "";
    return EMITTER_FORMAT(emitter, " // From %g to %g.", param->low, param->high);
}

static void add_to_setting(Emitter *emitter, Text *text, const char *section) {
    text_add(text, template_fill(emitter->template, section));
    template_set(emitter->template, section, text_string(text));
}

static const char *name_param(Emitter *emitter, const Param *param) {
    Printer *printer = emitter->printer;
    const char *uniform = printer_global(printer, EMITTER_FORMAT(emitter, "u_%s", param->name));
    const char *flag = printer_global(printer, EMITTER_FORMAT(emitter, "%s_set", uniform));
    const char *name = reads_uniforms(emitter) ? uniform : printer_global(printer, param->name);
    add_global(emitter, name, param->slot, param->width);
    template_set(emitter->template, "name", name);
    template_set(emitter->template, "uniform", uniform);
    template_set(emitter->template, "flag", flag);
    template_set(emitter->template, "type", text_type(param->width));
    template_set(emitter->template, "zero",
                 text_vector(emitter->arena, (double[4]){0}, param->width));
    template_set(emitter->template, "remark", param_remark(emitter, param));
    return uniform;
}

void uniforms_name(Emitter *emitter) {
    const Scene *scene = emitter->scene;
    Arena *arena = emitter->arena;
    name_view(emitter);
    emitter->param_uniforms = ARENA_ARRAY(arena, const char *, scene->params.count);
    bool has_flags = emitter->host == HOST_ANY &&
                     (emitter->target == GLSL_ES300 || emitter->target == GLSL_VULKAN);
    Text fixed = {arena}, uniforms = {arena}, variables = {arena}, choices = {arena};
    for (int i = 0; i < scene->params.count; i++) {
        const Param *param = &scene->params.items[i];
        template_set(emitter->template, "value", param_value(emitter, param));
        template_set(emitter->template, "name", text_comment(arena, param->name));
        if (!is_live(param)) {
            add_to_setting(emitter, &fixed, "fixed_params");
            continue;
        }
        emitter->param_uniforms[i] = name_param(emitter, param);
        add_to_setting(emitter, &uniforms, "params");
        if (has_flags) add_to_setting(emitter, &variables, "param_variables");
        if (has_flags) add_to_setting(emitter, &choices, "param_choices");
    }
}

const char *uniforms_declare(Emitter *emitter) {
    template_flag(emitter->template, "time", emitter->printer->globals.items[GLOBAL_TIME].is_used);
    // In GLSL ES an int has 16 bits unless it is asked for more, and a hash or a table needs 32.
    template_flag(emitter->template, "needs_wide_integers",
                  emitter->slices.count > 0 || emitter->printer->pictures.count > 0 ||
                      emitter->printer->polyhedra.count > 0 ||
                      strstr(text_string(&emitter->printer->helpers), "uint"));
    return template_fill(emitter->template,
                         emitter->host == HOST_PASTE ? "paste header" : "header");
}
