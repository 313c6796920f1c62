// A scene as one web page. The page's own code is in page.html and page.js; this gives it the two
// shaders, and a description of the scene in JSON. Whatever comes from a script or a file's name
// goes into that JSON or is escaped, and the page only ever shows it as text.
#include <float.h>
#include <math.h>

#include "shader/layout/data.h"
#include "shader/passes.h"
#include "shader/shader.h"
#include "shader/template.h"

// Each texel costs the page a little over five bytes.
enum { MAX_TEXELS = 1024 * 1024 };

#define ADD(text, ...) text_add(text, arena_format((text)->arena, __VA_ARGS__))

// Each ASCII character that is not plainly harmless is written as a number, for JSON or for HTML.
static const char *escape(Arena *arena, const char *string, bool is_json) {
    Text text = {.arena = arena};
    for (const unsigned char *c = (const unsigned char *)string; *c; c++) {
        if (*c >= ' ' && !strchr("\"'&<>\\\x7f", *c))
            text_append(&text, (const char *)c, 1);
        else
            ADD(&text, is_json ? "\\u%04x" : "&#%d;", *c);
    }
    return text_string(&text);
}

// Base64, of little-endian words.
static void add_words(Text *text, const uint32_t *words, size_t count) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint32_t bits = 0;
    int held = 0;
    text_add(text, "\"");
    for (size_t i = 0; i < 4 * count; i++) {
        bits = bits << 8 | (words[i / 4] >> i % 4 * 8 & 0xff);
        for (held += 8; held >= 6; held -= 6)
            text_append(text, &digits[bits >> (held - 6) & 63], 1);
    }
    if (held > 0) text_append(text, &digits[bits << (6 - held) & 63], 1);
    text_add(text, "\"");
}

static double finite_number(double value) {
    return fmax(fmin(value, FLT_MAX), -FLT_MAX);
}

static void add_param(Text *json, const Param *param, const char *uniform) {
    static const char *const kinds[] = {"number", "boolean", "vector", "color", "string"};
    ADD(json, "{\"name\": \"%s\", \"kind\": \"%s\", ", escape(json->arena, param->name, true),
        kinds[param->kind]);
    if (uniform) ADD(json, "\"uniform\": \"%s\", ", uniform);
    if (param->has_range)
        ADD(json, "\"range\": [%.9g, %.9g, %.9g], ", finite_number(param->low),
            finite_number(param->high), finite_number(param->step));
    text_add(json, "\"values\": [");
    if (param->kind == PARAM_STRING) ADD(json, "\"%s\"", escape(json->arena, param->string, true));
    for (int i = 0; i < param->width; i++)
        ADD(json, "%s%.9g", i ? ", " : "", finite_number(param->values[i]));
    text_add(json, "]}");
}

static void add_picture(Text *json, const Texture *texture) {
    PackedPicture picture = data_pack_picture(json->arena, texture, MAX_TEXELS);
    ADD(json, "{\"width\": %d, \"height\": %d, \"texels\": ", picture.width, picture.height);
    add_words(json, picture.texels, (size_t)picture.width * (size_t)picture.height);
    text_add(json, "}");
}

static const char *describe(Arena *arena, const Scene *scene, const GlslPasses *passes) {
    Text json = {.arena = arena};
    ADD(&json, "{\"samples\": %d, \"isAnimated\": %s, \"isTransparent\": %s,\n\"params\": [",
        scene->samples, scene->is_animated ? "true" : "false",
        scene->is_transparent ? "true" : "false");
    for (int i = 0; i < scene->params.count; i++) {
        text_add(&json, i ? ",\n  " : "\n  ");
        add_param(&json, &scene->params.items[i], passes->param_uniforms[i]);
    }
    text_add(&json, "],\n\"pictures\": [");
    for (int i = 0; i < passes->pictures.count; i++) {
        text_add(&json, i ? ",\n  " : "\n  ");
        add_picture(&json, passes->pictures.items[i]);
    }
    ADD(&json, "],\n\"table\": {\"width\": %d, \"height\": %d, \"texels\": ", GLSL_TABLE_WIDTH,
        passes->table_height);
    add_words(&json, passes->table, (size_t)passes->table_height * GLSL_TABLE_WIDTH * 4);
    text_add(&json, "}}");
    return text_string(&json);
}

const char *glsl_page(Arena *arena, const Scene *scene, const char *title) {
    GlslPasses passes = glsl_passes(arena, scene, title, true);
    Template template = {.arena = arena};
    template_set(&template, "title", escape(arena, title, false));
    template_set(&template, "vertex", passes.vertex);
    template_set(&template, "sample", passes.sample);
    template_set(&template, "finish", passes.finish);
    template_set(&template, "scene", describe(arena, scene, &passes));
    template_set(&template, "script", template_fill(&template, "page script"));
    return template_fill(&template, "page");
}
