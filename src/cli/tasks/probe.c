// `--probe`: distances at the points on standard input. The lines that have arrived are answered
// as one batch, which suits both a file and a program that asks one point at a time.
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/report.h"
#include "cli/tasks/points.h"
#include "cli/tasks/tasks.h"
#include "cpu/field.h"

enum { BATCH_POINTS = 1 << 18, BUFFER_BYTES = 8 << 20 };

typedef struct {
    float points[BATCH_POINTS][3], values[BATCH_POINTS];
    char input[BUFFER_BYTES], output[BATCH_POINTS * DISTANCE_MAX_BYTES];
} Buffers;

typedef struct {
    const Field *field;
    Pool *pool;
    Buffers *buffers;
    bool is_flat, follows_return;
    long line, point_total;
    int count;
    size_t size;
    double seconds;
} Probe;

static bool answer(Probe *probe) {
    double started = clock_seconds();
    field_probe(probe->field, probe->pool, (const float(*)[3])probe->buffers->points,
                probe->buffers->values, probe->count);
    probe->seconds += clock_seconds() - started;
    char *end = probe->buffers->output;
    for (int i = 0; i < probe->count; i++) end = distance_print(end, probe->buffers->values[i]);
    fwrite(probe->buffers->output, 1, (size_t)(end - probe->buffers->output), stdout);
    probe->point_total += probe->count;
    probe->count = 0;
    return fflush(stdout) == 0 && !ferror(stdout);
}

static bool refuse_line(Probe *probe, const char *reason) {
    answer(probe);
    return report_error("line %ld of standard input: %s", probe->line, reason);
}

static bool take_line(Probe *probe, const char *line, const char *end) {
    probe->line++;
    float *point = probe->buffers->points[probe->count];
    int count;
    const char *problem = point_parse(line, end, point, &count);
    if (problem) return refuse_line(probe, problem);
    if (count == 0) return true;
    if (count != 3 && !(count == 2 && probe->is_flat))
        return refuse_line(probe, "a point is three numbers, as in \"1 0.5 -2\"");
    return ++probe->count < BATCH_POINTS || answer(probe);
}

// Takes the whole lines from the buffer, and leaves the rest at its start.
static bool take_lines(Probe *probe) {
    const char *line = probe->buffers->input, *limit = line + probe->size;
    for (const char *at = line; at < limit; at++) {
        if (*at != '\n' && *at != '\r') continue;
        bool ends_pair = probe->follows_return && at == line && *at == '\n';
        if (!ends_pair && !take_line(probe, line, at)) return false;
        probe->follows_return = *at == '\r';
        line = at + 1;
    }
    probe->size = (size_t)(limit - line);
    memmove(probe->buffers->input, line, probe->size);
    return answer(probe);
}

static bool take_input(Probe *probe) {
    for (bool is_over = false; !is_over;) {
        if (probe->size == BUFFER_BYTES)
            return report_error("line %ld of standard input is too long", probe->line + 1);
        ssize_t count =
            read(STDIN_FILENO, probe->buffers->input + probe->size, BUFFER_BYTES - probe->size);
        if (count < 0) return report_error("cannot read standard input: %s", strerror(errno));
        is_over = count == 0;
        probe->size += (size_t)count;
        if (is_over) probe->buffers->input[probe->size++] = '\n';
        if (!take_lines(probe)) return false;
    }
    return true;
}

bool task_probe(const Options *options, const Script *script) {
    const Scene *scene = script->scene;
    double started = clock_seconds();
    Frame *frame = frame_new(scene, options->script.time, scene->width, scene->height, NULL);
    Cpu cpu = cpu_open(options->cpu);
    Field *field =
        field_new(scene_distance(scene, DISTANCE_VALUE, true), frame->uniforms, cpu.engine);
    Probe probe = {field, cpu.pool, memory_resize(NULL, sizeof(Buffers)), scene->is_flat};
    probe.seconds = clock_seconds() - started;

    bool is_done = take_input(&probe);
    report_time("render_ms", probe.seconds);
    report_count("points", probe.point_total);
    free(probe.buffers);
    cpu_close(&cpu);
    field_free(field);
    frame_free(frame);
    return is_done;
}
