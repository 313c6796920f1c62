// Gives the page's own code, which is in this folder, a poster, the shaders and data of each
// variant, and a description of them in JSON. Whatever comes from a script or a file's name goes
// into that JSON or is escaped, and the page only ever shows it as text.
#include "shader/web/page.h"

#include <float.h>
#include <glib.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#include "io/image/picture.h"
#include "render/backend.h"
#include "script/slider.h"
#include "shader/layout/data.h"
#include "shader/passes.h"
#include "shader/template.h"
#include "shader/web/variants.h"

// Each texel costs the page a little over five bytes.
enum { MAX_TEXELS = 1024 * 1024, POSTER_SIDE = 960, POSTER_SAMPLES = 4, NUMBER_DIGITS = 15 };

// A page has no filter, so in full light it takes this many samples for each that the script asks.
enum { UNFILTERED_SAMPLES = 16 };

typedef struct {
    Arena *arena;
    Template template;
    Text resources;
    Map ids, pictures; // Variants mostly have the same resources, which the page holds once.
} PageWriter;

// Moves a string of GLib's into the arena.
static const char *take(Arena *arena, char *string) {
    const char *copy = arena_string(arena, string, strlen(string));
    g_free(string);
    return copy;
}

static json_t *json_text(Arena *arena, const char *string) {
    return json_string(take(arena, g_utf8_make_valid(string, -1)));
}

static json_t *json_number(double value) {
    return json_real(fmax(fmin(value, FLT_MAX), -FLT_MAX));
}

// Adds an inert script element, and returns its id.
static const char *add_resource(PageWriter *writer, const char *type, const char *name,
                                const char *text) {
    uint64_t key = hash_bytes(text, strlen(text)), name_key = hash_bytes(name, strlen(name));
    const char *id = map_get(&writer->ids, key);
    if (id) return id;
    id = map_get(&writer->ids, name_key)
             ? arena_format(writer->arena, "%s-%d", name, (int)writer->ids.count)
             : name;
    map_put(writer->arena, &writer->ids, key, id);
    map_put(writer->arena, &writer->ids, name_key, id);
    template_set(&writer->template, "type", type);
    template_set(&writer->template, "id", id);
    template_set(&writer->template, "text", text);
    text_paragraph(&writer->resources, template_fill(&writer->template, "page resource"));
    return id;
}

static const char *add_shader(PageWriter *writer, const char *name, const char *text) {
    return add_resource(writer, "x-shader/x-fragment", name, text);
}

// The format is the name of WebGL's constant.
static json_t *texture_json(PageWriter *writer, const char *format, int width, int height,
                            const uint32_t *words, size_t count) {
    const char *text = take(writer->arena, g_base64_encode((const guchar *)words, 4 * count));
    return json_pack("{ss si si ss}", "format", format, "width", width, "height", height, "texels",
                     add_resource(writer, "text/plain", "texels", text));
}

static json_t *picture_json(PageWriter *writer, const Texture *texture) {
    uint64_t key = hash_bytes(texture->path, strlen(texture->path));
    json_t *json = map_get(&writer->pictures, key);
    if (json) return json_incref(json);
    PackedPicture picture = data_pack_picture(writer->arena, texture, MAX_TEXELS);
    json = texture_json(writer, picture.has_alpha ? "SRGB8_ALPHA8" : "RGB9_E5", picture.width,
                        picture.height, picture.texels, (size_t)picture.width * picture.height);
    map_put(writer->arena, &writer->pictures, key, json);
    return json;
}

static json_t *switch_value(Arena *arena, const Param *param, int value) {
    return param->choices ? json_text(arena, param->choices[value]) : json_integer(value);
}

static json_t *param_json(Arena *arena, const Param *param, const char *uniform,
                          const Switch *found) {
    static const char *const kinds[] = {"number", "boolean", "vector", "color", "string"};
    Slider slider = slider_of(arena, param);
    json_t *values = json_array(), *choices = json_array();
    if (found)
        json_array_append_new(values, switch_value(arena, param, found->initial));
    else if (param->kind == PARAM_STRING)
        json_array_append_new(values, json_text(arena, param->string));
    for (int i = 0; i < param->width && !found; i++)
        json_array_append_new(values, json_number(param->values[i]));
    for (int i = 0; i < param->choice_count; i++)
        json_array_append_new(choices, switch_value(arena, param, i));
    return json_pack("{ss ss ss* so so so* sb sb so so so so}", "name", param->name, "kind",
                     kinds[param->kind], "uniform", uniform, "values", values, "choices", choices,
                     "builtIn", found ? switch_value(arena, param, (int)param->values[0]) : NULL,
                     "isAngle", slider.is_angle, "hasRange", param->has_range, "low",
                     json_number(slider.low), "high", json_number(slider.high), "step",
                     json_number(slider.step), "origin", json_number(slider.origin));
}

static json_t *variant_json(PageWriter *writer, const Variant *variant, const char *title) {
    const Scene *scene = variant->scene;
    GlslPasses passes = glsl_passes(writer->arena, scene, title, true);
    add_resource(writer, "x-shader/x-vertex", "vertex", passes.vertex);
    const char *sample = add_shader(writer, "sample", passes.sample);
    const char *finish = add_shader(writer, "finish", passes.finish);
    const char *camera = add_shader(writer, "camera", passes.camera);
    int samples = scene->samples * (scene->shading.is_full ? UNFILTERED_SAMPLES : 1);
    json_t *params = json_array(), *pictures = json_array(), *table = NULL;
    for (int i = 0; i < scene->params.count; i++) {
        const Param *param = &scene->params.items[i];
        json_array_append_new(params, param_json(writer->arena, param, passes.param_uniforms[i],
                                                 variant_switch(variant, param)));
    }
    LIST_EACH (picture, &passes.pictures)
        json_array_append_new(pictures, picture_json(writer, *picture));
    if (passes.table_height > 0)
        table = texture_json(writer, "RGBA32UI", GLSL_TABLE_WIDTH, passes.table_height,
                             passes.table, (size_t)4 * GLSL_TABLE_WIDTH * passes.table_height);
    return json_pack("{ss ss ss si sb si si si sb sb so so so*}", "sample", sample, "finish",
                     finish, "camera", camera, "cameraPixels", passes.camera_pixels, "cameraVaries",
                     passes.camera_varies, "width", scene->width, "height", scene->height,
                     "samples", samples, "isAnimated", scene->is_animated, "isFlat", scene->is_flat,
                     "params", params, "pictures", pictures, "table", table);
}

// A `<` could end the script element.
static const char *json_in_html(Arena *arena, json_t *json) {
    char *plain = json_dumps(json, JSON_REAL_PRECISION(NUMBER_DIGITS));
    GString *text = g_string_new(plain);
    g_string_replace(text, "<", "\\u003c", 0);
    free(plain);
    json_decref(json);
    return take(arena, g_string_free(text, false));
}

static void draw_poster(const Scene *scene, double time, CpuOptions cpu, const Picture *picture) {
    Frame *frame = frame_new(scene, time, picture->width, picture->height, NULL);
    Backend *backend = backend_new(cpu);
    RenderJob job = {0, 0, picture->width, picture->height, .pixels = picture->pixels};
    job.sample_count = MIN(scene->samples, POSTER_SAMPLES);
    backend_draw(backend, frame, &job);
    backend_free(backend);
    frame_free(frame);
}

// The CPU's picture as a data URL. It shows until the shader has compiled and drawn.
static const char *poster_url(Arena *arena, const Scene *scene, double time, CpuOptions options) {
    double scale = fmin(POSTER_SIDE / fmax(scene->width, scene->height), 1);
    Picture picture = {(int)ceil(scale * scene->width), (int)ceil(scale * scene->height),
                       scene->is_transparent ? PICTURE_RGBA : PICTURE_RGB};
    picture.pixels = arena_alloc(arena, picture_size(&picture));
    draw_poster(scene, time, options, &picture);
    char *bytes;
    size_t size;
    FILE *stream = open_memstream(&bytes, &size);
    Cpu cpu = cpu_open(options);
    if (scene->is_transparent)
        picture_write_png(&picture, cpu.pool, stream);
    else
        picture_write_jpeg(&picture, stream);
    fclose(stream);
    cpu_close(&cpu);
    const char *text = take(arena, g_base64_encode((const guchar *)bytes, size));
    free(bytes);
    return arena_format(arena, "data:image/%s;base64,%s", scene->is_transparent ? "png" : "jpeg",
                        text);
}

static const char *page_script(const Template *template) {
    static const char *const sections[] = {"page view",     "page address", "page camera",
                                           "page controls", "page gpu",     "page progressive",
                                           "page main"};
    Text script = {.arena = template->arena};
    for (int i = 0; i < COUNT_OF(sections); i++)
        text_paragraph(&script, template_fill(template, sections[i]));
    return text_string(&script);
}

Page page_new(Arena *arena, const Script *script, const ScriptOptions *options, CpuOptions cpu,
              const char *title) {
    PageWriter writer = {arena, {arena}, {arena}};
    title = take(arena, g_utf8_make_valid(title, -1));
    Variants variants = variants_new(arena, script, options);
    json_t *list = json_array();
    LIST_EACH (variant, &variants.list)
        json_array_append_new(list, variant_json(&writer, variant, title));
    variants_free(&variants);
    const char *dot = strrchr(title, '.');
    json_t *json =
        json_pack("{ss% so sb so}", "name", title, dot ? (size_t)(dot - title) : strlen(title),
                  "time", json_number(options->time), "isTransparent",
                  script->scene->is_transparent, "variants", list);
    Template *template = &writer.template;
    template_set(template, "scene", json_in_html(arena, json));
    template_set(template, "title", take(arena, g_markup_escape_text(title, -1)));
    template_set(template, "poster", poster_url(arena, script->scene, options->time, cpu));
    template_set(template, "resources", text_string(&writer.resources));
    template_set(template, "style", template_fill(template, "page style"));
    template_set(template, "script", page_script(template));
    return (Page){template_fill(template, "page"), variants.warning};
}
