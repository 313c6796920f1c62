// One HTML file that shows a script through WebGL 2, with a control for each param.
#pragma once

#include "cpu/cpu.h"
#include "script/script.h"

typedef struct {
    const char *text;
    const char *warning; // What the page lacks, or NULL.
} Page;

// `options` are those that the script was compiled with. `title` may be any text.
Page page_new(Arena *arena, const Script *script, const ScriptOptions *options, CpuOptions cpu,
              const char *title);
