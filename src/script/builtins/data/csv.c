// The syntax of CSV (RFC 4180), with what spreadsheets and people add to it: other separators, a
// `sep=` line, comments, padding, and numbers as a locale writes them.
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "script/builtins/data/data.h"

enum { ROWS_TO_JUDGE_BY = 200, LONGEST_NUMBER = 80 };

typedef struct {
    Eval *eval;
    const Source *source;
    const char *at;
    char separator;
    Span unclosed; // The first quote that has no partner.
} Reader;

// The length of whichever of the words the text starts with, or 0.
static size_t starts_with(const char *text, const char *const *words) {
    for (; *words; words++)
        if (strncmp(text, *words, strlen(*words)) == 0) return strlen(*words);
    return 0;
}

static size_t space_at(const char *text) {
    static const char *const wide[] = {"\u00a0", "\u202f", "\u200b", "\u3000", "\uFEFF", NULL};
    if (!(*text & 0x80)) return *text == ' ' || *text == '\t' || *text == '\x1a';
    return starts_with(text, wide);
}

static Span span_of(const Reader *reader, const char *start, const char *end) {
    const char *text = reader->source->text;
    return (Span){reader->source, (uint32_t)(start - text), (uint32_t)(end - text)};
}

// Skips a quoted part, in which a doubled quote stands for one.
static void skip_quoted(Reader *reader) {
    const char *start = reader->at;
    do {
        reader->at = strchrnul(reader->at + 1, '"');
        if (!*reader->at && !reader->unclosed.source)
            reader->unclosed = span_of(reader, start, start + 1);
    } while (*reader->at && *++reader->at == '"');
}

// Takes the quotes off, ends lines in LF, and trims the spaces.
static const char *clean(char *text) {
    char *to = text, *end = text;
    bool is_quoted = *text == '"';
    for (const char *from = text + is_quoted; *from; from++) {
        if (is_quoted && *from == '"' && *++from != '"') is_quoted = false;
        if (!*from) break;
        if (*from != '\r' || from[1] != '\n') *to++ = *from == '\r' ? '\n' : *from;
    }
    *to = '\0';
    while (space_at(text)) end = text += space_at(text);
    for (char *at = text; *at;) {
        size_t space = space_at(at);
        at += space ? space : 1;
        if (!space) end = at;
    }
    *end = '\0';
    return text;
}

static Cell read_cell(Reader *reader) {
    while (*reader->at != reader->separator && space_at(reader->at))
        reader->at += space_at(reader->at);
    const char *start = reader->at;
    if (*start == '"') skip_quoted(reader);
    reader->at += strcspn(reader->at, (char[]){'\r', '\n', reader->separator, '\0'});
    eval_spend(reader->eval, 4);
    return (Cell){clean(arena_string(reader->eval->scratch, start, (size_t)(reader->at - start))),
                  span_of(reader, start, reader->at)};
}

// The space tells a comment from a colour, or a column called "#". A Markdown fence is skipped too.
static Row read_row(Reader *reader) {
    Row row = {0};
    if (starts_with(reader->at, (const char *[]){"# ", "```", NULL})) {
        reader->at += strcspn(reader->at, "\r\n");
    } else {
        do LIST_PUSH(reader->eval->scratch, &row, read_cell(reader));
        while (*reader->at == reader->separator && reader->at++);
    }
    reader->at += strspn(reader->at, "\r\n");
    while (row.count > 0 && !*row.items[row.count - 1].text) row.count--;
    return row;
}

// How many rows are as wide as the first one that the separator splits.
static int rows_that_fit(Reader reader) {
    ArenaMark mark = arena_mark(reader.eval->scratch);
    int width = 0, count = 0;
    for (int i = 0; i < ROWS_TO_JUDGE_BY && *reader.at; i++) {
        Row row = read_row(&reader);
        if (row.count > width) width = row.count, count = 0;
        count += row.count == width && width > 1;
    }
    arena_rewind(reader.eval->scratch, mark);
    return count;
}

// A comma loses a tie, since it may be a decimal one.
static char find_separator(Reader reader) {
    char best = ',';
    int best_count = 0;
    for (const char *each = "\t;|,"; *each; each++) {
        reader.separator = *each;
        int count = rows_that_fit(reader);
        if (count > best_count) best = *each, best_count = count;
    }
    return best;
}

Rows csv_split(Eval *eval, const Source *source, char separator) {
    Reader reader = {eval, source, source->text, separator};
    if (strncasecmp(reader.at, "sep=", 4) == 0 && reader.at[4] && strchr("\r\n", reader.at[5])) {
        if (!separator) reader.separator = reader.at[4];
        reader.at += strlen("sep=;");
    }
    if (!reader.separator) reader.separator = find_separator(reader);
    Rows rows = {0};
    while (*reader.at) {
        Row row = read_row(&reader);
        if (row.count > 0) LIST_PUSH(eval->scratch, &rows, row);
    }
    if (reader.unclosed.source) eval_fail_at(eval, reader.unclosed, "this quote is never closed");
    return rows;
}

// Copies the digits before the decimal mark, without what groups them. Returns false if there are
// none, or they start with a needless zero.
static bool copy_whole_part(const char **text, char decimal, char **plain) {
    const char *const groupers[] = {
        decimal == '.' ? "," : ".", " ", "'", "\u2019", "\u00a0", "\u202f", NULL};
    const char *at = *text;
    size_t first = strspn(at, "0123456789");
    if (first > 1 && *at == '0') return false;
    bool may_group = first >= 1 && first <= 3 && *at != '0';
    *plain = mempcpy(*plain, at, first);
    at += first;
    for (size_t gap;
         may_group && (gap = starts_with(at, groupers)) && strspn(at + gap, "0123456789") == 3;
         at += gap + 3)
        *plain = mempcpy(*plain, at + gap, 3);
    *text = at;
    return first > 0 || (*at == decimal && isdigit((unsigned char)at[1]));
}

bool csv_number(const char *text, char decimal, double *number) {
    static const char *const minus_signs[] = {"-", "\u2212", "\u2013", NULL};
    char plain[LONGEST_NUMBER + 1], *end = plain;
    if (strlen(text) >= LONGEST_NUMBER) return false;
    size_t minus = starts_with(text, minus_signs);
    text += minus ? minus : *text == '+';
    if (!copy_whole_part(&text, decimal, &end)) return false;
    if (*text == decimal)
        *end++ = '.', text++;
    else if (*text && *text != 'e' && *text != 'E')
        return false;
    memcpy(end, text, strlen(text) + 1);
    *number = (minus ? -1 : 1) * strtod(plain, &end);
    return !*end && isfinite(*number);
}
