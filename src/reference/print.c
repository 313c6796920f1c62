// The reference as text: plain for `--doc`, filled to the width of a terminal, and as Markdown for
// editors and the documentation.
#include <strings.h>

#include "reference/reference.h"

enum { LINE_WIDTH = 80, NAME_WIDTH = 22 };

const char *reference_markdown(Arena *arena, const ReferenceEntry *entry) {
    const char *text =
        arena_format(arena, "```sdf\n%s\n```\n\n%s", entry->signature, entry->summary);
    LIST_EACH (detail, &entry->details) text = arena_format(arena, "%s\n\n%s", text, *detail);
    if (*entry->distance) text = arena_format(arena, "%s\n\nDistance: %s", text, entry->distance);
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

static void print_entry(FILE *stream, const ReferenceEntry *entry) {
    print_filled(stream, entry->signature, ',', 0, (int)strlen(entry->name) + 1);
    print_paragraph(stream, "", entry->summary);
    LIST_EACH (detail, &entry->details) print_paragraph(stream, "", *detail);
    if (*entry->distance) print_paragraph(stream, "Distance: ", entry->distance);
    fputs("\n    Example:\n", stream);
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
    fputs("`sdfc --doc NAME` explains one of these. A topic or any other word lists what fits.\n",
          stream);
}

typedef bool Matcher(const ReferenceEntry *entry, const char *query);

static bool has_topic(const ReferenceEntry *entry, const char *query) {
    return strcasecmp(entry->topic, query) == 0;
}

static bool mentions(const ReferenceEntry *entry, const char *query) {
    LIST_EACH (detail, &entry->details) {
        if (strcasestr(*detail, query)) return true;
    }
    return strcasestr(entry->name, query) || strcasestr(entry->summary, query) ||
           strcasestr(entry->topic, query);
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

bool reference_print(const char *query, FILE *stream, FILE *errors) {
    Arena *arena = arena_new();
    Reference reference = reference_load(arena);
    const ReferenceEntry *entry = query ? reference_find(&reference, query) : NULL;
    bool found = true;
    if (!query)
        print_index(stream, arena, &reference);
    else if (entry)
        print_entry(stream, entry);
    else
        found = print_matches(stream, &reference, has_topic, query) ||
                print_matches(stream, &reference, mentions, query);
    if (!found)
        fprintf(errors, "sdfc: nothing in the library mentions '%s'; `sdfc --doc` lists it all\n",
                query);
    arena_free(arena);
    return found;
}
