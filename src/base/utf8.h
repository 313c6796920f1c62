// Characters in UTF-8 text.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum { UTF8_INVALID = -1 };

// The character at `*text`, which moves past it but never past `end`. A byte that starts no
// character gives UTF8_INVALID.
int32_t utf8_next(const char **text, const char *end);
bool utf8_is_valid(const char *text, size_t size);

// Prints untrusted text, with U+FFFD for whatever could drive a terminal or reorder a line.
// Tabs and newlines pass.
void utf8_print_safely(FILE *stream, const char *text, size_t size);
