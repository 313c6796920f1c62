// The library is built into the program, and an editor can only jump to a file. So a library file
// is copied to the user's cache folder when a definition in it is asked for.
#pragma once

#include "base/source.h"

// Returns the path of the copy, or NULL if it cannot be written.
const char *library_copy_write(Arena *arena, const Source *source);

bool library_copy_is_at(const char *path);
