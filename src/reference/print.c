// The reference as text: plain for `--doc`, filled to the width of a terminal, and as Markdown for
// editors and the documentation.
#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "base/utf8.h"
#include "reference/reference.h"
#include "script/resolve/suggest.h"

enum { LINE_WIDTH = 80, NAME_WIDTH = 22 };

const char *reference_markdown(Arena *arena, const ReferenceEntry *entry) {
    const char *text =
        arena_format(arena, "```sdf\n%s\n```\n\n%s", entry->signature, entry->summary);
    LIST_EACH (detail, &entry->details) text = arena_format(arena, "%s\n\n%s", text, *detail);
    if (*entry->distance) text = arena_format(arena, "%s\n\nDistance: %s", text, entry->distance);
    if (!*entry->example) return text;
    return arena_format(arena, "%s\n\n```sdf\n%s```\n", text, entry->example);
}

// Fills lines with the pieces of a text that end at `separator`. The cursor is at `column`, and
// further lines start at `indent`.
static void print_filled(FILE *stream, const char *text, char separator, int column, int indent) {
    bool is_first = true;
    while (*text) {
        const char *end = strchrnul(text, separator);
        int length = (int)(end - text) + (*end == ',');
        if (!is_first && column + 1 + length > LINE_WIDTH)
            column = fprintf(stream, "\n%*s", indent, "") - 1;
        else if (!is_first)
            column += fprintf(stream, " ");
        column += fprintf(stream, "%.*s", length, text);
        text += length + strspn(text + length, " ");
        is_first = false;
    }
    fputc('\n', stream);
}

static void print_paragraph(FILE *stream, const char *label, const char *text) {
    int column = fprintf(stream, "\n    %s", label) - 1;
    print_filled(stream, text, ' ', column, 4);
}

void reference_print_entry(FILE *stream, const ReferenceEntry *entry) {
    print_filled(stream, entry->signature, ',', 0, (int)strlen(entry->name) + 1);
    if (*entry->summary) print_paragraph(stream, "", entry->summary);
    LIST_EACH (detail, &entry->details) print_paragraph(stream, "", *detail);
    if (*entry->distance) print_paragraph(stream, "Distance: ", entry->distance);
    if (*entry->example) fputs("\n    Example:\n", stream);
    for (const char *line = entry->example; *line; line += strcspn(line, "\n") + 1)
        fprintf(stream, "        %.*s\n", (int)strcspn(line, "\n"), line);
}

static void print_index(FILE *stream, Arena *arena, const Reference *reference) {
    for (int i = 0; i < reference->count;) {
        const char *topic = reference->items[i].topic;
        const char *names = "";
        for (; i < reference->count && strcmp(reference->items[i].topic, topic) == 0; i++)
            names = arena_format(arena, "%s%s ", names, reference->items[i].name);
        fputs(topic, stream);
        print_paragraph(stream, "", names);
        fputc('\n', stream);
    }
    fputs("`sdfc --doc NAME` explains one of these. A topic or any other word lists what fits.\n"
          "`sdfc --doc FILE.sdf` shows a script's own names.\n",
          stream);
}

typedef bool Matcher(const ReferenceEntry *entry, const char *query);

static bool has_topic(const ReferenceEntry *entry, const char *query) {
    return strcasecmp(entry->topic, query) == 0;
}

static bool mentions_word(const ReferenceEntry *entry, const char *query) {
    LIST_EACH (detail, &entry->details) {
        if (strcasestr(*detail, query)) return true;
    }
    return strcasestr(entry->name, query) || strcasestr(entry->summary, query) ||
           strcasestr(entry->topic, query);
}

static bool mentions(const ReferenceEntry *entry, const char *query) {
    char *words = strdupa(query);
    for (const char *word; (word = strsep(&words, " "));)
        if (!mentions_word(entry, word)) return false;
    return true;
}

// Prints a line for each entry that matches, and tells whether there was one.
static bool print_matches(FILE *stream, const Reference *reference, Matcher *matches,
                          const char *query) {
    bool found = false;
    LIST_EACH (entry, reference) {
        if (!matches(entry, query)) continue;
        int column = fprintf(stream, "%-*s ", NAME_WIDTH - 1, entry->name);
        print_filled(stream, entry->summary, ' ', column, NAME_WIDTH);
        found = true;
    }
    return found;
}

static void print_script(FILE *stream, const Reference *own) {
    LIST_EACH (entry, own) {
        if (entry == own->items || entry[-1].topic != entry->topic)
            fprintf(stream, "== %s ==\n\n", entry->topic);
        reference_print_entry(stream, entry);
        fputc('\n', stream);
    }
}

static bool print_answer(FILE *stream, const Reference *reference, const char *query) {
    const ReferenceEntry *entry = reference_find(reference, query);
    if (entry) reference_print_entry(stream, entry);
    if (entry || print_matches(stream, reference, has_topic, query)) return true;
    char word[NAME_WIDTH] = "";
    for (size_t i = 0; query[i] && i + 1 < sizeof word; i++)
        word[i] = (char)tolower((unsigned char)query[i]);
    const char *advice = suggestion_for_foreign_word(query);
    if (!advice) advice = suggestion_for_foreign_word(word);
    if (advice) print_filled(stream, advice, ' ', fprintf(stream, "%s: ", query), 4);
    return print_matches(stream, reference, mentions, query) || advice;
}

static void report_no_answer(FILE *errors, const Reference *reference, const char *query) {
    Suggestion suggestion = {query};
    LIST_EACH (entry, reference) suggestion_offer(&suggestion, entry->name);
    fprintf(errors, "sdfc: nothing in the library mentions '%s'; ", query);
    if (suggestion.best)
        fprintf(errors, "did you mean `%s`?\n", suggestion.best);
    else
        fputs("`sdfc --doc` lists it all\n", errors);
}

static bool print_query(Arena *arena, const ScriptOptions *script, const char *query, FILE *stream,
                        FILE *errors) {
    Reference all = {0};
    const char *fault = script->path ? reference_load_script(arena, script, &all) : NULL;
    if (fault) fprintf(errors, "sdfc: error: cannot read '%s': %s\n", script->path, fault);
    if (fault || (script->path && !query)) {
        print_script(stream, &all);
        return !fault;
    }
    Reference library = reference_load(arena), keywords = reference_keywords(arena);
    LIST_EACH (entry, &library) LIST_PUSH(arena, &all, *entry);
    LIST_EACH (entry, &keywords) LIST_PUSH(arena, &all, *entry);
    if (!query) print_index(stream, arena, &all);
    if (!query || print_answer(stream, &all, query)) return true;
    report_no_answer(errors, &all, query);
    return false;
}

// A script's comments pass through memory, to be rid of what could drive a terminal.
bool reference_print(const ScriptOptions *script, const char *query, FILE *stream, FILE *errors) {
    char *text;
    size_t size;
    FILE *memory = open_memstream(&text, &size);
    if (!memory) return false;
    Arena *arena = arena_new();
    bool found = print_query(arena, script, query, memory, errors);
    arena_free(arena);
    fclose(memory);
    utf8_print_safely(stream, text, size);
    free(text);
    return found;
}
