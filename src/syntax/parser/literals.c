// Turns the text of numbers, colours and strings into values, the same in any locale. The scanner
// has already checked their form.
#include "syntax/parser/literals.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>

#include "base/utf8.h"

// A double holds a whole number of this many digits exactly, and that power of ten too.
enum { EXACT_DIGITS = 15 };

static int invalid(YYSTYPE *value, const char *message) {
    value->text = message;
    return TOKEN_INVALID;
}

static double read_any_number(const char *text, const char **end) {
    locale_t locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    double number = strtod_l(text, (char **)end, locale);
    freelocale(locale);
    return number;
}

// Big scripts are mostly short numbers. One division of two exact values rounds as strtod does,
// in a tenth of the time.
static double read_number(const char *text, const char **end) {
    int64_t digits = 0, divisor = 1;
    bool is_past_point = false;
    for (*end = text; **end == '.' || (**end >= '0' && **end <= '9'); ++*end) {
        if (*end - text == EXACT_DIGITS) return read_any_number(text, end);
        if (is_past_point) divisor *= 10;
        if (**end == '.')
            is_past_point = true;
        else
            digits = 10 * digits + (**end - '0');
    }
    if (**end == 'e' || **end == 'E') return read_any_number(text, end);
    return (double)digits / (double)divisor;
}

int literal_number(const char *text, YYSTYPE *value) {
    const char *unit = NULL;
    double number = read_number(text, &unit);
    if (isinf(number)) return invalid(value, "this number is too large");
    value->number = *unit ? number / 180 * M_PI : number;
    return TOKEN_NUMBER;
}

int literal_color(const char *text, YYSTYPE *value) {
    uint32_t rgb = (uint32_t)strtoul(text + 1, NULL, 16);
    bool is_short = strlen(text) == strlen("#f80");
    value->color = is_short ? ((rgb & 0xf00) << 8 | (rgb & 0xf0) << 4 | (rgb & 0xf)) * 0x11 : rgb;
    return TOKEN_COLOR;
}

int literal_string(Arena *arena, Span span, YYSTYPE *value) {
    const char *text = span_text(span) + 1;
    size_t size = (size_t)span_length(span) - 2;
    if (!utf8_is_valid(text, size)) return invalid(value, LITERAL_NOT_UTF8);
    if (memchr(text, '\0', size)) return invalid(value, "a string cannot hold a NUL character");

    char *string = arena_alloc(arena, size + 1);
    value->text = string;
    for (const char *at = text; at < text + size; at++) {
        bool is_escaped = *at == '\\';
        at += is_escaped;
        if (is_escaped && !strchr("\"\\n", *at))
            return invalid(value,
                           "a string has only the escapes \\\", \\n and \\\\ for a backslash");
        *string++ = is_escaped && *at == 'n' ? '\n' : *at;
    }
    return TOKEN_STRING;
}
