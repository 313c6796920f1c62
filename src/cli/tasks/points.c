// strtod and printf would take ten times as long as working out the distances, so plain decimals
// have a fast path, and only the rest goes to the C library.
//
// Numbers are set apart by spaces, commas or semicolons. A line must keep to one kind, which is how
// a decimal comma gets an error and not a different point.
#include "cli/tasks/points.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLAIN_DIGITS = 19, PRINTED_DIGITS = 7, MAX_DECIMALS = 10 };

static const double tens[MAX_PLAIN_DIGITS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,
                                                  1e7,  1e8,  1e9,  1e10, 1e11, 1e12, 1e13,
                                                  1e14, 1e15, 1e16, 1e17, 1e18, 1e19};

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool skip_text(const char **at, const char *text) {
    size_t length = strlen(text);
    if (**at != text[0] || strncmp(*at, text, length) != 0) return false;
    *at += length;
    return true;
}

static const char *skip_spaces(const char *at) {
    while (skip_text(&at, " ") || skip_text(&at, "\t") || skip_text(&at, "\u00a0")) continue;
    return at;
}

static const char *read_digits(const char *at, uint64_t *number) {
    for (; is_digit(*at); at++) *number = 10 * *number + (uint64_t)(*at - '0');
    return at;
}

// Returns the end of the number, or NULL if there is none.
static const char *read_number(const char *at, float *value) {
    bool is_quoted = skip_text(&at, "\"");
    bool is_negative = skip_text(&at, "-") || skip_text(&at, "\u2212");
    if (!is_negative) skip_text(&at, "+");
    uint64_t digits = 0;
    const char *point = read_digits(at, &digits);
    const char *end = *point == '.' ? read_digits(point + 1, &digits) : point;
    long decimals = end > point ? end - point - 1 : 0, count = point - at + decimals;
    if (count == 0) return NULL;
    bool is_plain = count <= MAX_PLAIN_DIGITS && *end != 'e' && *end != 'E';
    double size = is_plain ? (double)digits / tens[decimals] : strtod(at, (char **)&end);
    *value = (float)(is_negative ? -size : size);
    return !is_quoted || skip_text(&end, "\"") ? end : NULL;
}

// Gives ',', ';' or ' ' for what lies between two numbers, or 0 if nothing does.
static int read_separator(const char **at) {
    const char *next = skip_spaces(*at);
    int separator = *next == ',' || *next == ';' ? *next++ : next > *at ? ' ' : 0;
    *at = skip_spaces(next);
    return separator;
}

// The space tells a comment from a spreadsheet's #N/A. Its empty rows are separators alone.
static bool is_over(const char *at, const char *end) {
    return at + strspn(at, ",;") == end || (at[0] == '#' && (at[1] == ' ' || at + 1 == end));
}

const char *point_parse(const char *line, const char *end, float point[3], int *count) {
    static const char not_numbers[] = "a point is three numbers, as in \"1 0.5 -2\"";
    if (skip_text(&line, "\xff\xfe") || skip_text(&line, "\xfe\xff"))
        return "the text is UTF-16; save it as UTF-8";
    skip_text(&line, "\ufeff");
    point[0] = point[1] = point[2] = 0;
    *count = 0;
    int first_separator = 0;
    for (const char *at = skip_spaces(line); !is_over(at, end);) {
        if (*count == 3 || !(at = read_number(at, &point[*count]))) return not_numbers;
        if (!isfinite(point[(*count)++])) return "a number is too large";
        int separator = read_separator(&at);
        if (is_over(at, end)) break;
        if (!separator) return not_numbers;
        if (!first_separator) first_separator = separator;
        if (separator != first_separator)
            return "separators are mixed; a number takes a decimal point, not a comma";
    }
    return NULL;
}

static char *print_decimal(char *text, uint32_t digits, int decimals) {
    for (; decimals > 0 && digits % 10 == 0; decimals--) digits /= 10;
    char reversed[DISTANCE_MAX_BYTES];
    int length = 0;
    for (; digits > 0 || length <= decimals; digits /= 10)
        reversed[length++] = (char)('0' + digits % 10);
    while (length > 0) {
        if (length == decimals) *text++ = '.';
        *text++ = reversed[--length];
    }
    *text++ = '\n';
    return text;
}

char *distance_print(char *text, float value) {
    double size = fabsf(value);
    if (!(size >= tens[PRINTED_DIGITS - 1] / tens[MAX_DECIMALS] && size < tens[PRINTED_DIGITS - 1]))
        // Adding zero takes the sign off -0.
        return text +
               snprintf(text, DISTANCE_MAX_BYTES, "%.7g\n", isnan(value) ? NAN : value + 0.0F);
    int decimals = 0;
    while (size * tens[decimals] < tens[PRINTED_DIGITS - 1]) decimals++;
    if (value < 0) *text++ = '-';
    return print_decimal(text, (uint32_t)lrint(size * tens[decimals]), decimals);
}
