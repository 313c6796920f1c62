// The stages of reading a file, and failures. A failure is a long jump, which is safe because all
// memory lies in the arena.
#include "glsl/unit.h"

#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

#include "glsl/check/check.h"
#include "glsl/parse/parse.h"

enum { LONGEST_MESSAGE = 600 };

// What Shadertoy, glslViewer and their like give to a shader. A file may declare any of them again.
// trace/globals.c knows the clocks; the others have the values of a page that has just been opened.
static const char given_text[] =
    "uniform float iTime, iGlobalTime, u_time, time;"
    "uniform int iFrame = int(max(iTime, 0.0) * 60.0), u_frame = iFrame;"
    "uniform float iTimeDelta = 1.0 / 60.0, u_delta = iTimeDelta, iFrameRate = 60.0;"
    "uniform float iSampleRate = 44100.0, iChannelTime[4] = float[](iTime, iTime, iTime, iTime);"
    "uniform vec3 iResolution = vec3(800, 450, 1), iChannelResolution[4];"
    "uniform vec2 u_resolution = iResolution.xy, resolution = u_resolution;"
    "uniform vec2 u_mouse = vec2(0), mouse = u_mouse;"
    "uniform vec4 iMouse = vec4(0), iDate = vec4(0, 0, 0, iTime), u_date = iDate;"
    "uniform sampler2D iChannel0, iChannel1, iChannel2, iChannel3;"
    "in vec4 gl_FragCoord;"
    "out vec4 gl_FragColor;";

static const Source given_source = {"<GLSL>", given_text, sizeof given_text - 1, true};

GlslUnit *glsl_unit_new(Arena *arena, GlslHost host) {
    GlslUnit *unit = ARENA_NEW(arena, GlslUnit);
    *unit = (GlslUnit){arena, host, {arena}};
    words_intern(unit);
    return unit;
}

static bool run_guarded(GlslUnit *unit, GlslTask *task, void *context) {
    jmp_buf handler;
    unit->handler = &handler;
    if (_setjmp(handler)) return false;
    task(unit, context);
    return true;
}

bool glsl_try(GlslUnit *unit, GlslTask *task, void *context) {
    jmp_buf *outer = unit->handler;
    bool has_succeeded = run_guarded(unit, task, context);
    unit->handler = outer;
    return has_succeeded;
}

_Noreturn void glsl_fail_again(GlslUnit *unit, const GlslFailure *failure) {
    unit->failure = ARENA_NEW(unit->arena, GlslFailure);
    *unit->failure = (GlslFailure){failure->span, failure->message};
    LIST_EACH (site, &failure->call_sites)
        LIST_PUSH(unit->arena, &unit->failure->call_sites, *site);
    _longjmp(*unit->handler, 1);
}

_Noreturn void glsl_fail(GlslUnit *unit, Span span, const char *format, ...) {
    char message[LONGEST_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    glsl_fail_again(unit, &(GlslFailure){span, arena_format(unit->arena, "%s", message)});
}

void glsl_spend(GlslUnit *unit, int64_t steps) {
    if (unit->host.spend) unit->host.spend(unit->host.context, steps);
}

bool glsl_is_path(const char *path) {
    static const char *const extensions[] = {".glsl", ".frag", ".fs", ".fsh", ".fp", ".vert"};
    const char *dot = strrchr(path, '.');
    for (int i = 0; dot && i < COUNT_OF(extensions); i++)
        if (!strcasecmp(dot, extensions[i])) return true;
    return false;
}

static void read_source(GlslUnit *unit, void *context) {
    GlslStatements given = parse_items(unit, scan_tokens(unit, &given_source));
    unit->items = parse_items(unit, preprocess(unit, context));
    int position = 0;
    LIST_EACH (item, &given) check_item(unit, *item, ++position);
    LIST_EACH (item, &unit->items) check_item(unit, *item, ++position);
}

bool glsl_read(GlslUnit *unit, const Source *source) {
    return glsl_try(unit, read_source, (void *)source);
}

const GlslStatement *glsl_body(GlslUnit *unit, GlslFunction *function) {
    if (function->body) return function->body;
    if (function->failure) glsl_fail_again(unit, function->failure);
    if (!function->tokens.count)
        glsl_fail(unit, function->span, "`%s` is declared, but has no body", function->name->text);
    GlslStatement *body = parse_body(unit, function->tokens);
    check_body(unit, function, body);
    return function->body = body;
}

GlslFunction *glsl_function_named(GlslUnit *unit, const char *name) {
    return map_get(&unit->overloads, (uintptr_t)glsl_name(unit, name));
}

static void read_macro(GlslUnit *unit, void *context) {
    GlslVariable *variable = context;
    GlslToken name = {GLSL_TOKEN_NAME, .name = variable->name, .span = variable->span};
    GlslTokens tokens = {0};
    macros_expand(unit, (GlslTokens){&name, 1}, &tokens);
    variable->value = parse_expression(unit, tokens, variable->span);
    variable->type = check_expression(&(Checker){unit, .position = INT32_MAX}, variable->value);
}

GlslVariables glsl_macro_constants(GlslUnit *unit) {
    GlslVariables constants = {0};
    LIST_EACH (item, &unit->macro_list) {
        const GlslMacro *macro = *item;
        if (macro != macros_find(unit, macro->name) || macro->is_function) continue;
        GlslVariable variable = {macro->name, macro->span, GLSL_CONST, .is_global = true};
        if (glsl_try(unit, read_macro, &variable))
            LIST_PUSH(unit->arena, &constants, arena_copy(unit->arena, &variable, sizeof variable));
    }
    return constants;
}
