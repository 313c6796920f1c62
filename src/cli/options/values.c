// The program never leaves the C locale, so numbers read the same everywhere.
#include "cli/options/values.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/report.h"

void value_refuse(Argument argument, const char *wanted) {
    report_usage("%s takes %s, not '%s'", argument.option, wanted, argument.text);
}

double value_number(Argument argument) {
    char *end;
    double number = strtod(argument.text, &end);
    if (end == argument.text || *end || !isfinite((float)number))
        value_refuse(argument, "a number, such as 2.5");
    return number;
}

double value_positive(Argument argument) {
    double number = value_number(argument);
    if (number <= 0) value_refuse(argument, "a number above 0");
    return number;
}

int value_count(Argument argument, int most) {
    int count;
    if (!value_integers(argument, "", &count, 1))
        value_refuse(argument, "a whole number from 1 up");
    return value_within(argument, count, 1, most);
}

int value_choice(Argument argument, const char *const *names, int count) {
    for (int i = 0; i < count; i++)
        if (strcmp(names[i], argument.text) == 0) return i;
    const char *wanted = names[0];
    for (int i = 1; i < count; i++)
        wanted =
            arena_format(argument.arena, i + 1 < count ? "%s, %s" : "%s or %s", wanted, names[i]);
    value_refuse(argument, wanted);
}

int value_integers(Argument argument, const char *separators, int *numbers, int most) {
    const char *at = argument.text;
    for (int count = 0; count < most && isdigit((unsigned char)*at);) {
        char *end;
        long number = strtol(at, &end, 10);
        numbers[count++] = number > INT_MAX ? INT_MAX : (int)number;
        if (!*end) return count;
        if (!strchr(separators, *end)) break;
        at = end + 1;
    }
    return 0;
}

int value_within(Argument argument, int number, int low, int high) {
    if (number < low || number > high)
        value_refuse(argument, arena_format(argument.arena, "numbers from %d to %d", low, high));
    return number;
}
