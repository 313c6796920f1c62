// Reads the values of options. Each function ends the program if the value is wrong, with a message
// that names the option and what it takes.
#pragma once

#include "base/arena.h"

typedef struct {
    Arena *arena;
    const char *option; // As the user could have typed it.
    const char *text;
} OptionValue;

_Noreturn void option_refuse(OptionValue argument, const char *wanted);

double option_number(OptionValue argument);
double option_positive(OptionValue argument);
int option_count(OptionValue argument, int max);

// The position of the text among the names.
int option_choice(OptionValue argument, const char *const *names, int count);

// Reads up to `max` whole numbers with one of the separators between them, and returns how many.
// Any other text gives 0, for the caller to refuse.
int option_integers(OptionValue argument, const char *separators, int *numbers, int max);
int option_within(OptionValue argument, int number, int low, int high);
