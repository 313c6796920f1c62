// A frame's file carries a stamp of all that it was made from, by which `--resume` knows it.
#pragma once

#include "cli/options/options.h"

// A digest of the program's version, the script, the files that it read, and the options.
uint64_t stamp_of_run(const Options *options, const Script *script);

const char *stamp_text(Arena *arena, uint64_t run, int frame);

// Whether the file is whole and has this text near its start, where every format puts it.
bool stamp_is_in_file(const char *text, const char *path);
