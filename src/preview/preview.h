// The window: it shows a script, and follows every save.
#pragma once

#include "render/backend.h"
#include "script/script.h"

typedef struct {
    ScriptOptions script;
    BackendKind backend_kind;
    CpuOptions cpu;
    double turn_seconds; // The period of the turntable, or 0 for none.
    bool is_quiet, prints_stats;
} PreviewOptions;

typedef enum { PREVIEW_CLOSED, PREVIEW_FAILED, PREVIEW_BAD_DEFINE } PreviewOutcome;

// Runs until the user quits. It reports its own faults on standard error.
PreviewOutcome preview_run(const PreviewOptions *options);
