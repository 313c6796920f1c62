// Reads the reference from the library. The parser finds the declarations, and the comments are
// taken line by line from the gaps between them. Nothing is checked here, since the library is
// fixed when the program is built: the tests see to it that every entry is complete.
#include <ctype.h>

#include "reference/reference.h"
#include "script/library.h"
#include "syntax/parse.h"

static const char *const topics[] = {
    "Solids",
    "Flat shapes",
    "From flat to solid",
    "Formulas",
    "Combining",
    "Transforms",
    "Deformations",
    "Repetition",
    "Materials",
    "Lights",
    "Camera and settings",
    "Noise and patterns",
    "Colour",
    "Motion",
    "Maths",
    "Lists",
    "Records and tables",
};

typedef struct {
    Arena *arena;
    const char *topic;
    const char *paragraph; // The lines so far of one that has not ended, or NULL.
    ReferenceEntry entry;
} Reader;

// What follows the prefix, or NULL if the text does not start with it.
static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static void end_paragraph(Reader *reader) {
    const char *text = reader->paragraph;
    if (!text) return;
    reader->paragraph = NULL;
    const char *distance = after(text, "Distance: ");
    if (distance)
        reader->entry.distance = distance;
    else if (!*reader->entry.summary)
        reader->entry.summary = text;
    else
        LIST_PUSH(reader->arena, &reader->entry.details, text);
}

static void read_line(Reader *reader, const char *line) {
    const char *topic = after(line, "//! ");
    const char *code = after(line, "///     ");
    const char *words = after(line, "/// ");
    if (topic) reader->topic = topic;
    if (words && !code) {
        const char *before = reader->paragraph;
        reader->paragraph = before ? arena_format(reader->arena, "%s %s", before, words) : words;
        return;
    }
    end_paragraph(reader);
    if (code)
        reader->entry.example = arena_format(reader->arena, "%s%s\n", reader->entry.example, code);
}

static void read_comments(Reader *reader, const char *text, size_t size) {
    reader->entry = (ReferenceEntry){.summary = "", .distance = "", .example = ""};
    char *rest = arena_string(reader->arena, text, size);
    while (rest) read_line(reader, strsep(&rest, "\n"));
    end_paragraph(reader);
    reader->entry.topic = reader->topic;
}

// The text with each run of white space as one space, and none just inside parentheses.
static const char *on_one_line(Arena *arena, Span span) {
    const char *text = span.source->text;
    char *line = arena_alloc(arena, span.end - span.start + 1);
    char *end = line;
    for (uint32_t i = span.start; i < span.end; i++) {
        if (!isspace((unsigned char)text[i]))
            *end++ = text[i];
        else if (!isspace((unsigned char)text[i + 1]) && text[i + 1] != ')' && end[-1] != '(')
            *end++ = ' ';
    }
    // A list that was written over several lines ends in a comma.
    if (end[-2] == ',') memcpy(end - 2, ")", 2);
    return line;
}

static void read_declaration(Reader *reader, const Ast *statement) {
    ReferenceEntry *entry = &reader->entry;
    entry->function = statement->kind == AST_FN ? statement->function : NULL;
    Identifier name = entry->function ? entry->function->name : statement->declaration->name;
    entry->name = name.name->text;
    entry->span = name.span;
    entry->signature =
        entry->function ? on_one_line(reader->arena, entry->function->signature) : entry->name;
}

static void read_source(Names *names, const Source *source, Reference *reference) {
    Reader reader = {.arena = names->arena, .topic = ""};
    Diagnostics diagnostics = {.arena = names->arena};
    const Ast *file = parse_source(source, names, &diagnostics);
    uint32_t offset = 0;
    LIST_EACH (statement, &file->block.statements) {
        read_comments(&reader, source->text + offset, (*statement)->span.start - offset);
        read_declaration(&reader, *statement);
        if (reader.entry.name[0] != '_') LIST_PUSH(reader.arena, reference, reader.entry);
        offset = (*statement)->span.end;
    }
}

// Topics that the table lacks come last.
static int topic_rank(const char *topic) {
    int rank = 0;
    while (rank < COUNT_OF(topics) && strcmp(topics[rank], topic) != 0) rank++;
    return rank;
}

Reference reference_load(Arena *arena) {
    Names *names = ARENA_NEW(arena, Names);
    names->arena = arena;
    Reference unsorted = {0};
    for (int i = 0; i < library_source_count; i++)
        read_source(names, &library_sources[i], &unsorted);

    Reference reference = {0};
    for (int rank = 0; rank <= COUNT_OF(topics); rank++) {
        LIST_EACH (entry, &unsorted) {
            if (topic_rank(entry->topic) == rank) LIST_PUSH(arena, &reference, *entry);
        }
    }
    return reference;
}

const ReferenceEntry *reference_find(const Reference *reference, const char *name) {
    LIST_EACH (entry, reference) {
        if (strcmp(entry->name, name) == 0) return entry;
    }
    return NULL;
}
