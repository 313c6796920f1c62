// The text that `--probe` reads and prints.
#pragma once

enum { DISTANCE_MAX_BYTES = 16 };

// Reads the numbers on one line, which ends in a line break at `end`. The first three go into
// `point`, which is filled up with zeros. Returns NULL, or what is wrong with the line.
const char *point_parse(const char *line, const char *end, float point[3], int *count);

// Prints the value as "%.7g\n" would, and returns the end of the text.
char *distance_print(char *text, float value);
