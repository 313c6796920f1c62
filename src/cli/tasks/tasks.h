// The things that the command does with a compiled scene. Each reports its own faults, and returns
// whether it succeeded.
#pragma once

#include "cli/options/options.h"

bool task_draw(const Options *options, const Script *script);
bool task_write_glsl(const Options *options, const Script *script);
bool task_write_mesh(const Options *options, const Script *script);
bool task_probe(const Options *options, const Script *script);

// A rule for make, by which the output depends on each file that the script read.
bool task_write_dependencies(const Options *options, const Script *script);

// Whether the path can be written, and is none of the script's inputs.
bool task_may_write(const Script *script, const char *path);
