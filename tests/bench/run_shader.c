// Times a standalone GLSL 330 fragment shader on the system's OpenGL, and writes its picture.
//
//   run_shader SHADER WIDTH HEIGHT FRAMES > picture.ppm
//
// On standard error, first_ms is the time to the first picture, compiling included, and frame_ms
// is the best frame.
#include <epoxy/gl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/arena.h"
#include "base/clock.h"
#include "gl/context.h"

static const char *const COVER_THE_PICTURE =
    "#version 330 core\n"
    "void main() { gl_Position = vec4(gl_VertexID / 2 * 4 - 1, gl_VertexID % 2 * 4 - 1, 0, 1); }";

static _Noreturn void fail(const char *problem) {
    fprintf(stderr, "run_shader: %s\n", problem);
    exit(1);
}

static char *read_text(const char *path) {
    FILE *file = fopen(path, "r");
    char *text = NULL;
    if (!file || getdelim(&text, &(size_t){0}, '\0', file) < 0) fail("cannot read the shader");
    fclose(file);
    return text;
}

static void make_target(int width, int height) {
    GLuint frame, color, vertices;
    glGenFramebuffers(1, &frame);
    glBindFramebuffer(GL_FRAMEBUFFER, frame);
    glGenRenderbuffers(1, &color);
    glBindRenderbuffer(GL_RENDERBUFFER, color);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, width, height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, color);
    glGenVertexArrays(1, &vertices);
    glBindVertexArray(vertices);
    glViewport(0, 0, width, height);
}

static void attach(GLuint program, GLenum stage, const char *source) {
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    GLint is_compiled;
    char log[4096];
    glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    if (!is_compiled) fail(log);
    glAttachShader(program, shader);
}

static void use_shader(const char *source, int width, int height) {
    GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, COVER_THE_PICTURE);
    attach(program, GL_FRAGMENT_SHADER, source);
    glLinkProgram(program);
    glUseProgram(program);
    if (glGetError() != GL_NO_ERROR) fail("the shader does not link");
    glUniform2f(glGetUniformLocation(program, "u_resolution"), (float)width, (float)height);
}

static double draw_since(double start) {
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glFinish();
    return 1000 * (clock_seconds() - start);
}

static void write_picture(int width, int height) {
    unsigned char *row = memory_resize(NULL, 3 * (size_t)width);
    printf("P6\n%d %d\n255\n", width, height);
    for (int y = height - 1; y >= 0; y--) {
        glReadPixels(0, y, width, 1, GL_RGB, GL_UNSIGNED_BYTE, row);
        fwrite(row, 3, (size_t)width, stdout);
    }
    free(row);
}

int main(int argc, char **argv) {
    if (argc != 5) fail("usage: run_shader SHADER WIDTH HEIGHT FRAMES > picture.ppm");
    int width = (int)strtol(argv[2], NULL, 10), height = (int)strtol(argv[3], NULL, 10);
    const char *problem = NULL;
    GlContext *context = gl_context_new(&problem);
    if (!context) fail(problem);
    make_target(width, height);
    char *source = read_text(argv[1]);

    double start = clock_seconds();
    use_shader(source, width, height);
    double first = draw_since(start), best = first;
    for (long frames = strtol(argv[4], NULL, 10); frames > 0; frames--)
        best = fmin(best, draw_since(clock_seconds()));
    fprintf(stderr, "first_ms: %.2f\nframe_ms: %.2f\n", first, best);
    write_picture(width, height);
    free(source);
    gl_context_free(context);
    return 0;
}
