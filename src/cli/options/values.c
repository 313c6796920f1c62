// The program never leaves the C locale, so numbers read the same everywhere.
#include "cli/options/values.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/report.h"

void option_refuse(OptionValue argument, const char *wanted) {
    report_usage("%s takes %s, not '%s'", argument.option, wanted, argument.text);
}

double option_number(OptionValue argument) {
    char *end;
    double number = strtod(argument.text, &end);
    if (end == argument.text || *end || !isfinite((float)number))
        option_refuse(argument, "a number, such as 2.5");
    return number;
}

double option_positive(OptionValue argument) {
    double number = option_number(argument);
    if (number <= 0) option_refuse(argument, "a number above 0");
    return number;
}

int option_count(OptionValue argument, int max) {
    int count;
    if (!option_integers(argument, "", &count, 1))
        option_refuse(argument, "a whole number from 1 up");
    return option_within(argument, count, 1, max);
}

int option_choice(OptionValue argument, const char *const *names, int count) {
    for (int i = 0; i < count; i++)
        if (strcmp(names[i], argument.text) == 0) return i;
    const char *wanted = names[0];
    for (int i = 1; i < count; i++)
        wanted =
            arena_format(argument.arena, i + 1 < count ? "%s, %s" : "%s or %s", wanted, names[i]);
    option_refuse(argument, wanted);
}

int option_integers(OptionValue argument, const char *separators, int *numbers, int max) {
    const char *at = argument.text;
    for (int count = 0; count < max && isdigit((unsigned char)*at);) {
        char *end;
        long number = strtol(at, &end, 10);
        numbers[count++] = number > INT_MAX ? INT_MAX : (int)number;
        if (!*end) return count;
        if (!strchr(separators, *end)) break;
        at = end + 1;
    }
    return 0;
}

int option_within(OptionValue argument, int number, int low, int high) {
    if (number < low || number > high)
        option_refuse(argument, arena_format(argument.arena, "numbers from %d to %d", low, high));
    return number;
}
