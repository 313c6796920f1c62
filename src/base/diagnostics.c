// Diagnostics are printed as compilers print them, so that editors can jump to them: the place and
// the message, then the line with the span underlined. Scripts that a tool wrote may have endless
// lines and the same mistake on each, so excerpts, messages and their number are cut short.
#include "base/diagnostics.h"

#include "base/utf8.h"

enum {
    MAX_SHOWN = 50,         // Of each severity.
    EXCERPT_BEFORE = 80,    // Bytes of a long line that are shown before the span's start,
    EXCERPT_AFTER = 100,    // and after it.
    LONGEST_MESSAGE = 8000, // It may quote a name or a string of any length.
    TAB_WIDTH = 4,
};

static const char *format_message(Arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

static const char *format_message(Arena *arena, const char *format, va_list arguments) {
    char text[LONGEST_MESSAGE + 1];
    int length = vsnprintf(text, sizeof text, format, arguments);
    return arena_format(arena, "%s%s", text, length > LONGEST_MESSAGE ? "..." : "");
}

static bool is_same_text(const void *stored, const void *wanted) {
    return !strcmp(stored, wanted);
}

void diagnostics_vreport(Diagnostics *diagnostics, Severity severity, Span span, const char *format,
                         va_list arguments) {
    Arena *arena = diagnostics->arena;
    ArenaMark mark = arena_mark(arena);
    const char *message = format_message(arena, format, arguments);
    uint64_t hash = hash_mix(hash_bytes(message, strlen(message)), hash_bytes(&span, sizeof span));
    diagnostics->was_dropped = map_find(&diagnostics->seen, hash, is_same_text, message);
    if (diagnostics->was_dropped) {
        arena_rewind(arena, mark);
        return;
    }
    map_add(arena, &diagnostics->seen, hash, message);
    LIST_PUSH(arena, &diagnostics->list, (Diagnostic){severity, span, message});
    diagnostics->error_count += severity == SEVERITY_ERROR;
}

void diagnostics_report(Diagnostics *diagnostics, Severity severity, Span span, const char *format,
                        ...) {
    va_list arguments;
    va_start(arguments, format);
    diagnostics_vreport(diagnostics, severity, span, format, arguments);
    va_end(arguments);
}

void diagnostics_note(Diagnostics *diagnostics, Span span, const char *format, ...) {
    if (diagnostics->was_dropped || !diagnostics->list.count) return;
    va_list arguments;
    va_start(arguments, format);
    Note note = {span, format_message(diagnostics->arena, format, arguments)};
    va_end(arguments);
    LIST_PUSH(diagnostics->arena, &diagnostics->list.items[diagnostics->list.count - 1].notes,
              note);
}

typedef struct {
    const char *label, *color;
} Style;

typedef struct {
    FILE *stream;
    bool in_color;
} Printer;

static void set_color(Printer printer, const char *color) {
    if (printer.in_color) fprintf(printer.stream, "\033[%sm", color);
}

static uint32_t character_start(const Source *source, uint32_t offset, uint32_t min) {
    while (offset > min && (source->text[offset] & 0xc0) == 0x80) offset--;
    return offset;
}

// Prints part of a line, and returns the number of columns that it took.
static int print_text(FILE *stream, const Source *source, uint32_t from, uint32_t to) {
    int width = 0;
    for (const char *at = source->text + from, *end = source->text + to; at < end;) {
        const char *start = at;
        if (utf8_next(&at, end) == '\t') {
            width += fprintf(stream, "%*s", TAB_WIDTH, "");
        } else {
            utf8_print_safely(stream, start, (size_t)(at - start));
            width++;
        }
    }
    return width;
}

static void print_excerpt(Printer printer, Style style, Span span, int line_number) {
    const Source *source = span.source;
    Span line = source_line(source, span.start), shown = line;
    if (span.start < line.start) span.start = line.start;
    if (span.start - line.start > EXCERPT_BEFORE)
        shown.start = character_start(source, span.start - EXCERPT_BEFORE, line.start);
    if (line.end - span.start > EXCERPT_AFTER)
        shown.end = character_start(source, span.start + EXCERPT_AFTER, span.start);
    if (span.end > shown.end) span.end = shown.end;
    if (span.end < span.start) span.end = span.start;

    FILE *stream = printer.stream;
    int gutter = fprintf(stream, "%5d", line_number);
    fputs(" | ", stream);
    int indent = shown.start > line.start ? fprintf(stream, "...") : 0;
    indent += print_text(stream, source, shown.start, span.start);
    int width = print_text(stream, source, span.start, span.end);
    print_text(stream, source, span.end, shown.end);
    fprintf(stream, "%s\n%*s | %*s", shown.end < line.end ? "..." : "", gutter, "", indent, "");
    set_color(printer, style.color);
    fputc('^', stream);
    while (--width > 0) fputc('~', stream);
    set_color(printer, "0");
    fputc('\n', stream);
}

// A newline in a message could pass for the start of another diagnostic, unless it is indented.
static void print_message(FILE *stream, const char *message) {
    for (const char *end; (end = strchr(message, '\n')); message = end + 1) {
        utf8_print_safely(stream, message, (size_t)(end - message));
        fputs("\n  ", stream);
    }
    utf8_print_safely(stream, message, strlen(message));
}

static void print_entry(Printer printer, Style style, Span span, const char *message,
                        const char *no_place) {
    Position position = {0};
    set_color(printer, "1");
    if (span.source) {
        position = source_position(span.source, span.start);
        print_message(printer.stream, span.source->path);
        fprintf(printer.stream, ":%d:%d: ", position.line, position.column);
    } else {
        fputs(no_place, printer.stream);
    }
    set_color(printer, style.color);
    fprintf(printer.stream, "%s: ", style.label);
    set_color(printer, "0");
    print_message(printer.stream, message);
    fputc('\n', printer.stream);
    if (span.source) print_excerpt(printer, style, span, position.line);
}

void diagnostics_print(const Diagnostics *diagnostics, FILE *stream, bool in_color) {
    static const Style styles[] = {
        [SEVERITY_ERROR] = {"error", "1;31"}, [SEVERITY_WARNING] = {"warning", "1;35"}};
    static const Style note_style = {"note", "1;36"};
    Printer printer = {stream, in_color};
    int counts[COUNT_OF(styles)] = {0};
    LIST_EACH (each, &diagnostics->list) {
        if (++counts[each->severity] > MAX_SHOWN) continue;
        print_entry(printer, styles[each->severity], each->span, each->message, "sdfc: ");
        LIST_EACH (note, &each->notes)
            print_entry(printer, note_style, note->span, note->message, "  ");
    }
    for (int i = 0; i < COUNT_OF(styles); i++)
        if (counts[i] > MAX_SHOWN)
            fprintf(stream, "sdfc: more %ss, not shown: %d\n", styles[i].label,
                    counts[i] - MAX_SHOWN);
}
