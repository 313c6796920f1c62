// Reads the values of options. Each function ends the program if the value is wrong, with a message
// that names the option and what it takes.
#pragma once

#include "base/arena.h"

typedef struct {
    Arena *arena;
    const char *option; // As the user could have typed it.
    const char *text;
} Argument;

_Noreturn void value_refuse(Argument argument, const char *wanted);

double value_number(Argument argument);
double value_positive(Argument argument);
int value_count(Argument argument, int most);

// The position of the text among the names.
int value_choice(Argument argument, const char *const *names, int count);

// Reads up to `most` whole numbers with one of the separators between them, and returns how many.
// Any other text gives 0, for the caller to refuse.
int value_integers(Argument argument, const char *separators, int *numbers, int most);
int value_within(Argument argument, int number, int low, int high);
