// Everything goes through here so that a message never lands in the middle of the progress bar.
#include "cli/report.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/output.h"
#include "cli/options/options.h"

enum { BAR_WIDTH = 30 };

// Work that is over sooner than the delay needs no bar.
static const double bar_delay = 0.5, bar_interval = 0.1;

static struct {
    bool is_quiet, prints_stats, is_terminal, shows_bar;
    double started, next_bar;
} state;

void report_configure(bool is_quiet, bool prints_stats) {
    state.is_quiet = is_quiet;
    state.prints_stats = prints_stats;
    state.is_terminal = isatty(STDERR_FILENO);
}

static void wipe_bar(void) {
    if (state.shows_bar) fputs("\r\x1b[K", stderr);
    state.shows_bar = false;
}

#define PRINT_LINE(heading, format)                                                                \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        wipe_bar();                                                                                \
        fputs(heading, stderr);                                                                    \
        vfprintf(stderr, format, arguments);                                                       \
        fputc('\n', stderr);                                                                       \
        va_end(arguments);                                                                         \
    } while (0)

void report_usage(const char *format, ...) {
    PRINT_LINE("sdfc: error: ", format);
    fprintf(stderr, "Try '%s --help'.\n", program_invocation_short_name);
    exit(STATUS_USAGE);
}

bool report_error(const char *format, ...) {
    PRINT_LINE("sdfc: error: ", format);
    return false;
}

bool report_write_problem(const char *path, const char *problem) {
    if (strcmp(path, "-") == 0) return report_error("cannot write to standard output: %s", problem);
    return report_error("cannot write '%s': %s", path, problem);
}

bool report_write_error(const char *path) {
    return report_write_problem(path, strerror(errno));
}

void report_warning(const char *format, ...) {
    if (!state.is_quiet) PRINT_LINE("sdfc: warning: ", format);
}

void report_note(const char *format, ...) {
    if (!state.is_quiet) PRINT_LINE("", format);
}

void report_diagnostics(const Diagnostics *diagnostics) {
    if (state.is_quiet && !diagnostics->error_count) return;
    wipe_bar();
    diagnostics_print(diagnostics, stderr, output_takes_color(stderr));
}

void report_count(const char *name, long count) {
    if (state.prints_stats) fprintf(stderr, "%s: %ld\n", name, count);
}

void report_number(const char *name, double number) {
    if (state.prints_stats) fprintf(stderr, "%s: %.7g\n", name, number);
}

void report_time(const char *name, double seconds) {
    if (state.prints_stats) fprintf(stderr, "%s: %.3f\n", name, 1000 * seconds);
}

void report_progress(double share) {
    if (!state.is_terminal || state.is_quiet) return;
    double now = clock_seconds();
    if (!state.started) state.started = now, state.next_bar = now + bar_delay;
    if (now < state.next_bar || share <= 0) return;
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++) bar[i] = i < (int)(share * BAR_WIDTH) ? '#' : '-';
    long left = (long)((now - state.started) * (1 - share) / share) + 1;
    fprintf(stderr, "\r[%s] %3d%%  %ld:%02ld:%02ld left\x1b[K", bar, (int)(100 * share),
            left / 3600, left / 60 % 60, left % 60);
    state.shows_bar = true;
    state.next_bar = now + bar_interval;
}

void report_progress_end(void) {
    wipe_bar();
    state.started = 0;
}

int report_finish(int status) {
    if (fflush(stdout) == 0 && !ferror(stdout)) return status;
    report_write_error("-");
    return STATUS_FAULT;
}
