// Code is written one statement to a line, however long, and is wrapped once at the end. So nothing
// that writes code has to think about columns.
#include "shader/print/text.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { INDENT = 4, LONGEST_COMMENT = 72 };

void text_append(Text *text, const char *chars, size_t length) {
    for (size_t i = 0; i < length; i++) LIST_PUSH(text->arena, &text->chars, chars[i]);
}

void text_add(Text *text, const char *string) {
    text_append(text, string, strlen(string));
}

void text_item(Text *text, const char *string) {
    if (text->chars.count > 0) text_add(text, ", ");
    text_add(text, string);
}

static void add_spaces(Text *text, int count) {
    for (int i = 0; i < count; i++) text_add(text, " ");
}

void text_line(Text *text, const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *line = NULL;
    int length = vasprintf(&line, format, args);
    va_end(args);
    if (length <= 0) abort();
    text->depth -= line[0] == '}';
    add_spaces(text, INDENT * text->depth);
    text_add(text, line);
    text_add(text, "\n");
    text->depth += line[length - 1] == '{';
    free(line);
}

static bool is_one_line(const char *string) {
    size_t length = strcspn(string, "\n");
    return length <= TEXT_COLUMNS && !string[length + 1];
}

void text_paragraph(Text *text, const char *string) {
    if (!*string) return;
    int count = text->chars.count;
    bool follows_one_line = count > 2 && text->chars.items[count - 3] != '\n';
    if (count > 0 && !(follows_one_line && is_one_line(string))) text_add(text, "\n");
    text_add(text, string);
}

const char *text_string(const Text *text) {
    if (text->chars.count == 0) return "";
    return arena_string(text->arena, text->chars.items, (size_t)text->chars.count);
}

const char *text_only_line(Arena *arena, const char *lines) {
    lines += strspn(lines, " ");
    return *lines && is_one_line(lines) ? arena_string(arena, lines, strlen(lines) - 1) : NULL;
}

// A break is best after a comma, then after the loosest operator. Elsewhere it would split a term.
static int break_cost(char before) {
    const char *ranked = ",;?:|&+-<>=*/)";
    const char *found = strchr(ranked, before);
    return found ? (int)(found - ranked) : 100;
}

// The space to break at: one within `room` that lies in the fewest brackets, and late in the line.
static int best_break(const char *line, int length, int room) {
    int best = length, least = INT_MAX, depth = 0;
    for (int i = 1; i < length && (i <= room || best == length); i++) {
        depth += (line[i - 1] == '(') - (line[i - 1] == ')');
        int cost = 40 * depth + break_cost(line[i - 1]) - i + (length - i > room ? 60 : 0);
        if (line[i] == ' ' && cost <= least) {
            best = i;
            least = cost;
        }
    }
    return best;
}

static void add_wrapped(Text *text, const char *line, int length) {
    int indent = (int)strspn(line, " ");
    bool is_code = line[indent] != '/' && line[indent] != '#';
    int margin = indent;
    for (int start = indent; start < length; margin = indent + 2 * INDENT) {
        int rest = length - start, room = TEXT_COLUMNS - margin;
        int taken = is_code && rest > room ? best_break(line + start, rest, room) : rest;
        if (start > indent) text_add(text, "\n");
        add_spaces(text, margin);
        text_append(text, line + start, (size_t)taken);
        start += taken + 1;
    }
    text_add(text, "\n");
}

const char *text_wrap(Arena *arena, const char *code) {
    Text text = {.arena = arena};
    while (*code) {
        int length = (int)strcspn(code, "\n");
        add_wrapped(&text, code, length);
        code += length + (code[length] == '\n');
    }
    return text_string(&text);
}

// A backslash would join the next line to the comment, and `<` could end a page's script.
const char *text_comment(Arena *arena, const char *string) {
    char *safe = arena_string(arena, string, strnlen(string, LONGEST_COMMENT));
    for (char *c = safe; *c; c++)
        if (*c < ' ' || *c > '~' || *c == '\\' || *c == '<') *c = '_';
    return safe;
}

const char *text_number(Arena *arena, double value) {
    // GLSL has no literal for infinity, and may refuse one that is too small to be a normal float.
    float number = fabs(value) < FLT_MIN ? 0 : (float)fmax(fmin(value, 1e38), -1e38);
    if (number == floorf(number) && fabsf(number) < 1e7F)
        return arena_format(arena, "%.1f", number);
    char digits[32];
    for (int precision = 1; precision <= FLT_DECIMAL_DIG; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, number);
        if (strtof(digits, NULL) == number) break;
    }
    return arena_format(arena, "%s%s", digits, strpbrk(digits, ".e") ? "" : ".0");
}

bool text_is_residue(const double *values, int width, int index) {
    double largest = 0;
    for (int i = 0; i < width; i++) largest = fmax(largest, fabs(values[i]));
    return fabs(values[index]) < 1e-14 * fmin(largest, 1);
}

const char *text_vector(Arena *arena, const double *values, int width) {
    if (width == 1) return text_number(arena, values[0]);
    bool is_even = true;
    for (int i = 1; i < width; i++) is_even &= (float)values[i] == (float)values[0];
    Text items = {.arena = arena};
    for (int i = 0; i < (is_even ? 1 : width); i++)
        text_item(&items, text_number(arena, text_is_residue(values, width, i) ? 0 : values[i]));
    return arena_format(arena, "%s(%s)", text_type(width), text_string(&items));
}

const char *text_matrix(Arena *arena, const char *const *columns, int size) {
    const char *name = arena_string(arena, columns[0], strcspn(columns[0], "[ ("));
    Text items = {.arena = arena};
    bool is_whole = true;
    for (int i = 0; i < size; i++) {
        is_whole &= strcmp(columns[i], arena_format(arena, "%s[%d]", name, i)) == 0;
        text_item(&items, columns[i]);
    }
    return is_whole ? name : arena_format(arena, "mat%d(%s)", size, text_string(&items));
}

const char *text_type(int width) {
    static const char *const types[] = {"void", "float", "vec2", "vec3", "vec4"};
    return types[width];
}
