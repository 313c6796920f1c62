// Reads the reference from the library or from a user's files. The parser finds the declarations
// and their comments. Nothing is checked here: the tests see to it that the library's are complete.
#include <ctype.h>

#include "reference/reference.h"
#include "script/files.h"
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
    const char *code = after(line, "    ");
    if (*line && !code) {
        const char *before = reader->paragraph;
        reader->paragraph = before ? arena_format(reader->arena, "%s %s", before, line) : line;
        return;
    }
    end_paragraph(reader);
    if (code)
        reader->entry.example = arena_format(reader->arena, "%s%s\n", reader->entry.example, code);
}

static void read_doc(Reader *reader, Span doc) {
    reader->entry =
        (ReferenceEntry){.topic = reader->topic, .summary = "", .distance = "", .example = ""};
    char *rest = arena_format(reader->arena, "%s", ast_doc(reader->arena, doc));
    while (rest) read_line(reader, strsep(&rest, "\n"));
    end_paragraph(reader);
}

static void read_topic(Reader *reader, Span gap) {
    char *rest = arena_string(reader->arena, span_text(gap), (size_t)span_length(gap));
    while (rest) {
        const char *topic = after(strsep(&rest, "\n"), "//! ");
        if (topic) reader->topic = topic;
    }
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
    if (end - line > 2 && end[-2] == ',' && end[-1] == ')') memcpy(end - 2, ")", 2);
    return line;
}

// A user's param shows its value and its range.
static void read_declaration(Reader *reader, const Ast *statement, const char *prefix) {
    const AstFunction *function = statement->kind == AST_FN ? statement->function : NULL;
    Identifier name = function ? function->name : statement->declaration->name;
    read_doc(reader, function ? function->doc : statement->declaration->doc);
    ReferenceEntry *entry = &reader->entry;
    entry->function = function;
    entry->name = arena_format(reader->arena, "%s%s", prefix, name.name->text);
    entry->span = name.span;
    Span shown = function ? function->signature : name.span;
    if (statement->kind == AST_PARAM) shown.end = statement->span.end;
    entry->signature =
        arena_format(reader->arena, "%s%s%s", statement->kind == AST_PARAM ? "param " : "", prefix,
                     on_one_line(reader->arena, shown));
}

static const Ast *read_source(Names *names, const Source *source, const char *prefix,
                              Reference *reference) {
    Reader reader = {.arena = names->arena, .topic = source->is_library ? "" : source->path};
    const Ast *file = parse_source(source, names, &(Diagnostics){names->arena});
    uint32_t offset = 0;
    LIST_EACH (statement, &file->block.statements) {
        if (source->is_library)
            read_topic(&reader, (Span){source, offset, (*statement)->span.start});
        offset = (*statement)->span.end;
        if ((*statement)->kind != AST_FN && !ast_is_declaration(*statement)) continue;
        read_declaration(&reader, *statement, prefix);
        if (*span_text(reader.entry.span) != '_') LIST_PUSH(reader.arena, reference, reader.entry);
    }
    return file;
}

const char *reference_load_script(Arena *arena, const ScriptOptions *script, Reference *reference) {
    Names names = {arena};
    const char *fault;
    const Source *source = files_read(arena, script->path, &fault);
    if (!source) return fault;
    const Ast *file = read_source(&names, source, "", reference);
    LIST_EACH (statement, &file->block.statements) {
        if ((*statement)->kind != AST_IMPORT) continue;
        const Identifier *alias = (*statement)->import.alias;
        const Source *imported =
            files_read_import(arena, source->path, (*statement)->import.path->string,
                              script->import_folders, script->import_folder_count);
        if (imported)
            read_source(&names, imported,
                        alias ? arena_format(arena, "%s.", alias->name->text) : "", reference);
    }
    return NULL;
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
        read_source(names, &library_sources[i], "", &unsorted);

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
