// All that the command says on standard error: faults, notes, figures and the progress bar.
#pragma once

#include <stdbool.h>

#include "base/diagnostics.h"

#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))

void report_configure(bool is_quiet, bool prints_stats);

// A mistake in the command line, which ends the program.
PRINTF_LIKE _Noreturn void report_usage(const char *format, ...);

// These return false, for the caller to pass on. The last takes its reason from errno.
PRINTF_LIKE bool report_error(const char *format, ...);
bool report_write_problem(const char *path, const char *problem);
bool report_write_error(const char *path);

// `--quiet` silences these.
PRINTF_LIKE void report_warning(const char *format, ...);
PRINTF_LIKE void report_note(const char *format, ...);

void report_diagnostics(const Diagnostics *diagnostics);

// Lines of `--stats`.
void report_count(const char *name, long count);
void report_number(const char *name, double number);
void report_time(const char *name, double seconds);

// Shows a bar with the time left, on a terminal, once the work has gone on for a while. Any other
// report wipes it.
void report_progress(double share);
void report_progress_end(void);

// Flushes standard output, and gives the exit status: STATUS_FAULT if that failed.
int report_finish(int status);
