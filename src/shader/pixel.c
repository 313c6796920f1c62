// The library's shading and the loop that drives it: for each sample, the camera's ray and then the
// tree of rays that it spawns, followed depth first on a small stack. The targets differ only in
// the header and in `main`, whose text is in templates/frame.glsl.
#include "render/photons.h"
#include "shader/emitter.h"
#include "shader/layout/polyhedra.h"
#include "shader/passes.h"

// A formula that loops no more than this, such as the one for occlusion, adds little to a march.
enum { FEW_TRIPS = 4, FEW_SAMPLES = 32 };

static const Node **camera_ray(Emitter *emitter, Block *body) {
    const Node *args[] = {block_input(body, 2, "pixel"), block_input(body, 1, "index")};
    return specialize_inline(emitter->specializer, emitter->scene->shading.camera, args);
}

static int ray_fields(const Emitter *emitter) {
    return emitter->scene->shading.camera->result_count;
}

// Such as "Ray(a, b, c, d)".
static const char *call_text(const Emitter *emitter, const char *name, const char **args,
                             int count) {
    Text list = {.arena = emitter->arena};
    for (int i = 0; i < count; i++) text_item(&list, args[i]);
    return EMITTER_FORMAT(emitter, "%s(%s)", name, text_string(&list));
}

static void write_camera(Emitter *emitter) {
    Block *body = printer_begin_terse(emitter->printer);
    const char **texts = block_write(body, camera_ray(emitter, body), ray_fields(emitter));
    text_line(body->text, "return %s;", call_text(emitter, "Ray", texts, ray_fields(emitter)));
    printer_end(body, template_phrase(emitter->template, "camera"));
}

// Writes the queries that a ray's bounce asks, and gives its results.
static const Node **bounce_of(Emitter *emitter, const Node *const *ray) {
    const Function *bounce = emitter->scene->shading.bounce;
    const Node **results = specialize_inline(emitter->specializer, bounce, ray);
    queries_write(emitter, results, bounce->result_count);
    return results;
}

static void write_bounce(Emitter *emitter) {
    static const char *const names[RAY_MAX_FIELDS] = {"ray.origin", "ray.direction", "ray.weight",
                                                      "ray.state", "ray.more"};
    const Shading *shading = &emitter->scene->shading;
    Block *body = printer_begin_terse(emitter->printer);
    const Node *ray[RAY_MAX_FIELDS];
    int fields = ray_fields(emitter), count = shading->bounce->result_count;
    for (int i = 0; i < fields; i++)
        ray[i] = block_input(body, shading->camera->results[i]->width, names[i]);
    const Node **results = bounce_of(emitter, ray);
    template_number(emitter->template, "pending_limit", shading->pending_limit);
    template_set(emitter->template, "more",
                 fields < RAY_MAX_FIELDS
                     ? ""
                     : EMITTER_FORMAT(emitter, " %s more;", text_type(ray[fields - 1]->width)));
    printer_section(emitter->printer, "spawn");
    const char **texts = block_write(body, results, count);
    for (int i = 1; i < shading->layer_count; i++)
        text_line(body->text, "guides[%d] += %s;", i - 1, texts[i]);
    for (int i = shading->layer_count; i < count; i += fields)
        text_line(body->text, "spawn(%s);", call_text(emitter, "Ray", texts + i, fields));
    text_line(body->text, "return %s;", texts[0]);
    printer_end(body, template_phrase(emitter->template, "bounce"));
}

// Where no ray spawns another, one function goes all the way from the pixel to its light.
static void write_light(Emitter *emitter) {
    if (emitter->scene->shading.spawn_count > 0) {
        write_bounce(emitter);
        write_camera(emitter);
        printer_section(emitter->printer, "follow");
        return;
    }
    Block *body = printer_begin_terse(emitter->printer);
    const Node **ray = camera_ray(emitter, body);
    ir_name(ray[RAY_DIRECTION], "direction");
    block_return(body, bounce_of(emitter, ray)[0]);
    printer_end(body, template_phrase(emitter->template, "light_at"));
}

// Guides go straight to their own outputs.
static void write_expose(Emitter *emitter) {
    const Shading *shading = &emitter->scene->shading;
    Block *body = printer_begin_terse(emitter->printer);
    const Node *layers[LAYER_COUNT] = {block_input(body, 4, "light")};
    for (int i = 1; i < shading->layer_count; i++)
        layers[i] = block_input(body, 4, EMITTER_FORMAT(emitter, "guides[%d]", i - 1));
    const Node **results = specialize_inline(emitter->specializer, shading->expose, layers);
    if (shading->layer_count == 1) {
        block_return(body, results[0]);
    } else {
        const char **texts = block_write(body, results, LAYER_COUNT);
        for (int i = 1; i < LAYER_COUNT; i++)
            text_line(body->text, "frag_guides[%d] = %s;", i - 1, texts[i]);
        text_line(body->text, "return %s;", texts[0]);
    }
    printer_end(body, "vec4 expose(vec4 light)");
}

// A camera that does not move is given where `eye` and `target` are declared, and any other in
// `main`. Then the user may steer it.
static void write_view(Emitter *emitter) {
    const Scene *scene = emitter->scene;
    Template *template = emitter->template;
    Block *body = printer_begin(emitter->printer);
    names_reserve(&body->names, template_fill(template, "parameters"));
    body->text->depth = 0;
    const Node **view = specialize_nodes(emitter->specializer,
                                         (const Node *[]){scene->eye, scene->target, scene->up}, 3);
    view[2] = emitter_op(emitter, OP_NORMALIZE, view[2], NULL);
    const char **texts = block_write(body, view, 3);
    if (view[0]->varies || view[1]->varies || view[2]->varies) {
        text_line(body->text, "eye = %s;", texts[0]);
        text_line(body->text, "target = %s;", texts[1]);
    }
    template_set(template, "view_lines", text_string(body->text));
    template_set(template, "eye", texts[0]);
    template_set(template, "target", texts[1]);
    template_set(template, "up", texts[2]);
    printer_drop(body);
    template_flag(template, "orbits", !scene->is_flat);
    template_set(template, "steer", template_fill(template, "steer"));
    if (!scene->is_flat) printer_section(emitter->printer, "orbit");
}

static void write_sampling(Emitter *emitter) {
    template_flag(emitter->template, "has_guides", emitter->scene->shading.layer_count > 1);
    template_number(emitter->template, "photon_width", PHOTON_MAP_WIDTH);
    write_light(emitter);
    write_expose(emitter);
    if (!emitter_is_hosted(emitter)) write_view(emitter);
    template_flag(emitter->template, "samples_rays", true);
    template_number(emitter->template, "samples", emitter->scene->samples);
}

static void write_encode(Emitter *emitter) {
    Block *body = printer_begin_terse(emitter->printer);
    const Node *args[] = {block_input(body, 4, "light"), block_input(body, 2, "pixel")};
    block_return(body,
                 specialize_inline(emitter->specializer, emitter->scene->shading.encode, args)[0]);
    printer_end(body, "vec4 encode(vec4 light, vec2 pixel)");
}

// Whether all the samples of a pixel together could reach llvmpipe's limit on loops.
static bool has_long_loops(const Emitter *emitter) {
    const Scene *scene = emitter->scene;
    return scene->samples > 1 &&
           (scene->samples > FEW_SAMPLES || scene->shading.spawn_count > 0 ||
            emitter->layout->has_endless || emitter->layout->table.count > 0 ||
            emitter->printer->max_trips > FEW_TRIPS);
}

static void write_whole(Emitter *emitter) {
    write_sampling(emitter);
    write_encode(emitter);
    template_flag(emitter->template, "has_long_loops", has_long_loops(emitter));
    if (has_long_loops(emitter)) printer_section(emitter->printer, "loops_still_run");
    printer_section(emitter->printer, "main");
}

static void write_sample_pass(Emitter *emitter) {
    write_sampling(emitter);
    bool is_page = emitter->host == HOST_PAGE;
    template_flag(emitter->template, "gives_bits", is_page);
    printer_section(emitter->printer, is_page ? "sums" : "loops_still_run");
    printer_section(emitter->printer, "sample pass");
}

static void write_finish_pass(Emitter *emitter) {
    write_encode(emitter);
    printer_section(emitter->printer, "sums");
    printer_section(emitter->printer, "finish pass");
}

// The pixels of the camera pass, four numbers to each; see passes.h.
static NodeList camera_nodes(Emitter *emitter) {
    const Scene *scene = emitter->scene;
    const Node *view[] = {scene->eye, scene->target, scene->up, scene->fov};
    const Node **copies = specialize_nodes(emitter->specializer, view, COUNT_OF(view));
    NodeList pixels = {0};
    for (int i = 0; i < 3; i++)
        LIST_PUSH(emitter->arena, &pixels,
                  ir_vector(emitter->graph, (const Node *[]){copies[i], copies[3]}, 2));
    LIST_EACH (instance, &scene->instances)
        if (instance->is_plane && !instance->is_glass) {
            const Node **height = emitter_operands(emitter, instance->data + DATA_TO_LOCAL + 4, 4);
            LIST_PUSH(emitter->arena, &pixels, ir_vector(emitter->graph, height, 4));
        }
    return pixels;
}

static void write_camera_pass(Emitter *emitter) {
    NodeList pixels = camera_nodes(emitter);
    Block *body = printer_begin(emitter->printer);
    const char **texts = block_write(body, pixels.items, pixels.count);
    for (int i = 0; i < pixels.count; i++)
        text_line(body->text, "if (int(gl_FragCoord.x) == %d) frag_color = floatBitsToUint(%s);", i,
                  texts[i]);
    printer_end(body, "void main()");
    template_flag(emitter->template, "gives_bits", true);
}

static void add_camera_pass(Emitter *emitter, GlslPasses *passes) {
    passes->camera = emitter_run(emitter, write_camera_pass);
    NodeList pixels = camera_nodes(emitter);
    passes->camera_pixels = pixels.count;
    LIST_EACH (pixel, &pixels) passes->camera_varies |= (*pixel)->varies != 0;
}

const char *glsl_shader(Arena *arena, const Scene *scene, const char *title, GlslTarget target,
                        double time) {
    Emitter emitter = {arena,
                       scene,
                       title,
                       .target = target,
                       .start_time = time,
                       .layout = layout_new(arena, scene, false)};
    return emitter_run(&emitter, write_whole);
}

GlslPasses glsl_passes(Arena *arena, const Scene *scene, const char *title, bool is_for_page) {
    Emitter emitter = {arena, scene, title, .layout = layout_new(arena, scene, true)};
    emitter.target = is_for_page ? GLSL_ES300 : GLSL_330;
    emitter.host = is_for_page ? HOST_PAGE : HOST_RENDERER;
    GlslPasses passes = {.finish = emitter_run(&emitter, write_finish_pass)};
    if (is_for_page) add_camera_pass(&emitter, &passes);
    passes.sample = emitter_run(&emitter, write_sample_pass);
    passes.vertex = template_fill(emitter.template, "vertex");
    passes.param_uniforms = emitter.param_uniforms;
    LIST_EACH (picture, &emitter.printer->pictures)
        LIST_PUSH(arena, &passes.pictures, picture->texture);
    Words table = emitter.layout->table;
    while (table.count % (4 * GLSL_TABLE_WIDTH)) LIST_PUSH(arena, &table, 0);
    passes.table = table.items;
    passes.table_height = table.count / (4 * GLSL_TABLE_WIDTH);
    return passes;
}

const char *glsl_warning(const Scene *scene, bool has_tables) {
    Arena *arena = arena_new();
    bool is_too_long = has_tables && layout_is_too_long(layout_new(arena, scene, false));
    arena_free(arena);
    if (!is_too_long && polyhedra_need_grids(scene))
        return "this shader has room for only a coarse copy of the scene's meshes and measured "
               "shapes; a page (-o scene.html) and --backend gl hold a finer one";
    return is_too_long ? "this shader's tables are longer than many drivers can hold; a page (-o "
                         "scene.html) and --backend gl have no such limit"
                       : NULL;
}
