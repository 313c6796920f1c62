// Writes a file so that its path holds either the old contents or the whole of the new. The bytes
// go to a hidden file beside it, which takes its place once they have all arrived. Standard output
// ("-"), devices and pipes cannot be replaced, and are written directly.
//
// A function that fails returns false with the reason in errno. One output is open at a time.
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct {
    FILE *stream; // Writers need not check it: `output_commit` does.
    char path[PATH_MAX];
    char temporary[PATH_MAX]; // Empty when the path is written directly.
} Output;

// Whether the path could be written now. It leaves nothing behind, so call it before long work.
bool output_check(const char *path);

// Whether both paths lead to one regular file, by whatever links.
bool output_is_same_file(const char *path, const char *other);

// Whether the stream is a terminal whose user has not asked for plain text.
bool output_takes_color(FILE *stream);

bool output_open(Output *output, const char *path);

// Each open output ends in one of these two. A commit that fails has discarded it.
bool output_commit(Output *output);
void output_discard(Output *output);

// Removes the hidden file of the open output, if there is one. A signal handler may call this.
void output_abandon(void);
