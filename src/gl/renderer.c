// A picture is drawn tile by tile. Each sample of a tile is one draw, which is added into a texture
// of floats; a second shader then turns the sums into pixels. So no draw runs long enough for a
// driver to reset the GPU, and few reach llvmpipe's limit of 65,535 trips of loops.
#include "gl/renderer.h"

#include <epoxy/gl.h>
#include <math.h>

#include "render/photons.h"
#include "shader/passes.h"

enum { TILE_SIZE = 256, LONGEST_LOG = 400 };
enum { UNIT_SUMS, UNIT_PIXELS = LAYER_COUNT, UNIT_PHOTONS, UNIT_TABLE, UNIT_PICTURES };

struct GlRenderer {
    Arena *arena;
    const Scene *scene;
    GlslPasses passes;
    GLuint sample, finish, vertices;
    GLuint sums, pixels; // Framebuffers. The first has a texture for each layer.
    GLuint *textures;    // One for each unit.
    int texture_count;
    float *floats; // Room for a tile, with its bottom row first.
    const char *problem;
};

// In the job's region, from its top left.
typedef struct {
    int x, y, width, height;
} Tile;

static void fail(GlRenderer *renderer, const char *what, const char *detail) {
    if (renderer->problem) return;
    renderer->problem =
        arena_format(renderer->arena, "%s: %.*s", what, (int)strcspn(detail, "\n"), detail);
}

static void check_errors(GlRenderer *renderer) {
    GLenum error = glGetError();
    if (error == GL_NO_ERROR) return;
    fail(renderer, "the OpenGL driver failed",
         error == GL_OUT_OF_MEMORY ? "out of memory"
                                   : arena_format(renderer->arena, "error 0x%x", error));
}

static void attach(GlRenderer *renderer, GLuint program, GLenum stage, const char *source) {
    GLuint shader = glCreateShader(stage);
    GLint is_compiled = 0;
    char log[LONGEST_LOG] = "";
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    if (!is_compiled) fail(renderer, "the OpenGL driver could not compile the shader", log);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static GLuint new_program(GlRenderer *renderer, const char *fragment_shader) {
    GLuint program = glCreateProgram();
    GLint is_linked = 0;
    char log[LONGEST_LOG] = "";
    attach(renderer, program, GL_VERTEX_SHADER, renderer->passes.vertex);
    attach(renderer, program, GL_FRAGMENT_SHADER, fragment_shader);
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
    glGetProgramInfoLog(program, sizeof log, NULL, log);
    if (!is_linked) fail(renderer, "the OpenGL driver could not link the shader", log);
    return program;
}

static void bind_texture(const GlRenderer *renderer, int unit) {
    glActiveTexture(GL_TEXTURE0 + (GLenum)unit);
    glBindTexture(GL_TEXTURE_2D, renderer->textures[unit]);
}

static void set_up_texture(const GlRenderer *renderer, int unit, GLint filter) {
    bind_texture(renderer, unit);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

static GLuint make_target(GlRenderer *renderer, int unit, int layer_count) {
    GLuint target;
    GLenum attachments[LAYER_COUNT];
    glGenFramebuffers(1, &target);
    glBindFramebuffer(GL_FRAMEBUFFER, target);
    for (int i = 0; i < layer_count; i++) {
        set_up_texture(renderer, unit + i, GL_NEAREST);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, TILE_SIZE, TILE_SIZE, 0, GL_RGBA, GL_FLOAT,
                     NULL);
        attachments[i] = GL_COLOR_ATTACHMENT0 + (GLenum)i;
        glFramebufferTexture(GL_FRAMEBUFFER, attachments[i], renderer->textures[unit + i], 0);
    }
    glDrawBuffers(layer_count, attachments);
    return target;
}

static void upload_photons(const GlRenderer *renderer, const PhotonMap *map) {
    set_up_texture(renderer, UNIT_PHOTONS, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, PHOTON_MAP_WIDTH, map->size / PHOTON_MAP_WIDTH, 0,
                 GL_RGBA, GL_FLOAT, map->slots);
    glUniform1i(glGetUniformLocation(renderer->sample, "u_photons"), UNIT_PHOTONS);
}

static void upload_picture(GlRenderer *renderer, int index) {
    const Texture *picture = renderer->passes.pictures.items[index];
    set_up_texture(renderer, UNIT_PICTURES + index, GL_LINEAR);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, picture->width, picture->height, 0, GL_RGBA,
                 GL_FLOAT, NULL);
    size_t length = 4 * (size_t)picture->width;
    float *row = ARENA_ARRAY(renderer->arena, float, length);
    for (int y = 0; y < picture->height; y++) {
        for (size_t i = 0; i < length; i++) row[i] = texels_value(&picture->texels, y * length + i);
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, picture->height - 1 - y, picture->width, 1, GL_RGBA,
                        GL_FLOAT, row);
    }
    const char *name = arena_format(renderer->arena, "u_tex%d", index);
    glUniform1i(glGetUniformLocation(renderer->sample, name), UNIT_PICTURES + index);
}

static void make_textures(GlRenderer *renderer) {
    const GlslPasses *passes = &renderer->passes;
    renderer->texture_count = UNIT_PICTURES + passes->pictures.count;
    renderer->textures = ARENA_ARRAY(renderer->arena, GLuint, renderer->texture_count);
    glGenTextures(renderer->texture_count, renderer->textures);
    renderer->sums = make_target(renderer, UNIT_SUMS, renderer->scene->shading.layer_count);
    renderer->pixels = make_target(renderer, UNIT_PIXELS, 1);
    glUseProgram(renderer->sample);
    set_up_texture(renderer, UNIT_TABLE, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32UI, GLSL_TABLE_WIDTH, passes->table_height, 0,
                 GL_RGBA_INTEGER, GL_UNSIGNED_INT, passes->table);
    glUniform1i(glGetUniformLocation(renderer->sample, "u_table"), UNIT_TABLE);
    for (int i = 0; i < passes->pictures.count; i++) upload_picture(renderer, i);
}

GlRenderer *gl_renderer_new(const Scene *scene) {
    Arena *arena = arena_new();
    GlRenderer *renderer = ARENA_NEW(arena, GlRenderer);
    *renderer = (GlRenderer){arena, scene, glsl_passes(arena, scene, "The scene", false)};
    renderer->floats = ARENA_ARRAY(arena, float, 4 * TILE_SIZE * TILE_SIZE);
    renderer->sample = new_program(renderer, renderer->passes.sample);
    renderer->finish = new_program(renderer, renderer->passes.finish);
    glGenVertexArrays(1, &renderer->vertices);
    make_textures(renderer);
    check_errors(renderer);
    return renderer;
}

void gl_renderer_free(GlRenderer *renderer) {
    if (!renderer) return;
    glUseProgram(0);
    glDeleteProgram(renderer->sample);
    glDeleteProgram(renderer->finish);
    glDeleteVertexArrays(1, &renderer->vertices);
    glDeleteFramebuffers(2, (GLuint[]){renderer->sums, renderer->pixels});
    glDeleteTextures(renderer->texture_count, renderer->textures);
    arena_free(renderer->arena);
}

const char *gl_renderer_problem(const GlRenderer *renderer) {
    return renderer->problem;
}

static void set_uniform(GLuint program, const char *name, const float *values, int width) {
    GLint place = glGetUniformLocation(program, name);
    if (width == 1) glUniform1fv(place, 1, values);
    if (width == 2) glUniform2fv(place, 1, values);
    if (width == 3) glUniform3fv(place, 1, values);
    if (width == 4) glUniform4fv(place, 1, values);
}

static void set_frame(const GlRenderer *renderer, GLuint program, const float *uniforms) {
    glUseProgram(program);
    set_uniform(program, "u_time", uniforms + UNIFORM_TIME, 1);
    set_uniform(program, "u_resolution", uniforms + UNIFORM_RESOLUTION, 2);
    set_uniform(program, "u_eye", uniforms + UNIFORM_EYE, 3);
    set_uniform(program, "u_target", uniforms + UNIFORM_TARGET, 3);
    for (int i = 0; i < renderer->scene->params.count; i++) {
        const Param *param = &renderer->scene->params.items[i];
        const char *name = renderer->passes.param_uniforms[i];
        if (name) set_uniform(program, name, uniforms + param->slot, param->width);
    }
}

// Where a row of the tile starts among the job's numbers. OpenGL counts rows from the bottom.
static size_t job_offset(const RenderJob *job, Tile tile, int row) {
    return 4 * ((size_t)(tile.y + tile.height - 1 - row) * (size_t)job->width + (size_t)tile.x);
}

// Copies one layer of the job's sums to the tile's floats, or back.
static void copy_layer(const GlRenderer *renderer, const RenderJob *job, Tile tile, int layer,
                       bool is_back) {
    size_t layers = (size_t)renderer->scene->shading.layer_count;
    Vec *own = (Vec *)renderer->floats;
    for (int row = 0; row < tile.height; row++) {
        Vec *sum = (Vec *)(job->sums + layers * job_offset(job, tile, row)) + layer;
        for (int x = 0; x < tile.width; x++, own++, sum += layers)
            *(is_back ? sum : own) = *(is_back ? own : sum);
    }
}

static void load_sums(const GlRenderer *renderer, const RenderJob *job, Tile tile) {
    glClear(GL_COLOR_BUFFER_BIT);
    if (!job->sums || job->first_sample == 0) return;
    for (int layer = 0; layer < renderer->scene->shading.layer_count; layer++) {
        copy_layer(renderer, job, tile, layer, false);
        bind_texture(renderer, UNIT_SUMS + layer);
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, tile.width, tile.height, GL_RGBA, GL_FLOAT,
                        renderer->floats);
    }
}

static void store_sums(GlRenderer *renderer, const RenderJob *job, Tile tile) {
    for (int layer = renderer->scene->shading.layer_count - 1; layer >= 0; layer--) {
        glReadBuffer(GL_COLOR_ATTACHMENT0 + (GLenum)layer);
        glReadPixels(0, 0, tile.width, tile.height, GL_RGBA, GL_FLOAT, renderer->floats);
        if (job->sums) copy_layer(renderer, job, tile, layer, true);
    }
    for (int i = 0; i < tile.width * tile.height; i++)
        if (renderer->floats[4 * i + 3] < -1e20F)
            fail(renderer, "the OpenGL driver cut the shader short", "its loops are too long");
}

static void store_pixels(const GlRenderer *renderer, const RenderJob *job, Tile tile) {
    static const GLenum types[] = {GL_UNSIGNED_BYTE, GL_UNSIGNED_SHORT, GL_FLOAT};
    size_t size = (size_t)1 << job->depth, row_size = 4 * size * tile.width;
    glReadPixels(0, 0, tile.width, tile.height, GL_RGBA, types[job->depth], renderer->floats);
    for (int row = 0; row < tile.height; row++)
        memcpy((char *)job->pixels + size * job_offset(job, tile, row),
               (const char *)renderer->floats + row * row_size, row_size);
}

static void begin_pass(const GlRenderer *renderer, int unit, const float *corner) {
    GLuint program = unit == UNIT_SUMS ? renderer->sample : renderer->finish;
    glBindFramebuffer(GL_FRAMEBUFFER, unit == UNIT_SUMS ? renderer->sums : renderer->pixels);
    glUseProgram(program);
    set_uniform(program, "u_corner", corner, 2);
    (unit == UNIT_SUMS ? glEnable : glDisable)(GL_BLEND);
}

static void draw_tile(GlRenderer *renderer, const Frame *frame, const RenderJob *job, Tile tile) {
    float bottom = frame->uniforms[UNIFORM_RESOLUTION + 1] - (float)(job->y + tile.y + tile.height);
    float corner[] = {(float)(job->x + tile.x), bottom};
    glViewport(0, 0, tile.width, tile.height);
    begin_pass(renderer, UNIT_SUMS, corner);
    load_sums(renderer, job, tile);
    for (int sample = job->first_sample; sample < job->sample_count; sample++) {
        if (job_is_cancelled(job)) return;
        set_uniform(renderer->sample, "u_sample", &(float){(float)sample}, 1);
        glDrawArrays(GL_TRIANGLES, 0, 3);
        glFinish();
    }
    store_sums(renderer, job, tile);
    check_errors(renderer);
    if (!job->pixels) return;
    begin_pass(renderer, UNIT_PIXELS, corner);
    set_uniform(renderer->finish, "u_share", &(float){1 / (float)job->sample_count}, 1);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    store_pixels(renderer, job, tile);
    check_errors(renderer);
}

bool gl_renderer_draw(GlRenderer *renderer, const Frame *frame, const RenderJob *job) {
    if (renderer->problem) return false;
    glBindVertexArray(renderer->vertices);
    glBlendFunc(GL_ONE, GL_ONE);
    for (int unit = 0; unit < renderer->texture_count; unit++) bind_texture(renderer, unit);
    set_frame(renderer, renderer->sample, frame->uniforms);
    if (job->photons) upload_photons(renderer, job->photons);
    set_frame(renderer, renderer->finish, frame->uniforms);
    int columns = (job->width + TILE_SIZE - 1) / TILE_SIZE;
    int count = columns * ((job->height + TILE_SIZE - 1) / TILE_SIZE);
    for (int i = 0; i < count && !renderer->problem && !job_is_cancelled(job); i++) {
        Tile tile = {i % columns * TILE_SIZE, i / columns * TILE_SIZE};
        tile.width = (int)fmin(job->width - tile.x, TILE_SIZE);
        tile.height = (int)fmin(job->height - tile.y, TILE_SIZE);
        draw_tile(renderer, frame, job, tile);
        if (job->progress) job->progress(job->context, (i + 1.0) / count);
    }
    return !renderer->problem;
}
