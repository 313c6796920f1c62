// Declarations are shown as they were written, on one line. A signature is put together from its
// parameters, because the editor wants to know where each of them stands in it.
#include "lsp/features/describe.h"

#include <stdlib.h>

#include "lsp/places.h"
#include "lsp/transport.h"

enum { LONGEST_LINE = 120 };

static const char *one_line(Arena *arena, Span span) {
    char line[LONGEST_LINE];
    int length = 0;
    for (const char *at = span_text(span); at < span.source->text + span.end; at++) {
        if (length == LONGEST_LINE) {
            while (length > 0 && line[length - 1] & 0x80) length--;
            return arena_format(arena, "%.*s ...", length, line);
        }
        if (!strchr(" \t\r\n", *at))
            line[length++] = *at;
        else if (length > 0 && line[length - 1] != ' ')
            line[length++] = ' ';
    }
    return arena_string(arena, line, (size_t)length);
}

// Appends a ParameterInformation for each parameter to `places`, unless that is NULL.
static const char *signature_text(Arena *arena, const AstFunction *function, json_t *places,
                                  bool takes_offsets) {
    const char *text = arena_format(arena, "%s(", function->name.name->text), *comma = "";
    bool is_past_positional = false;
    LIST_EACH (parameter, &function->parameters) {
        text = arena_format(arena, "%s%s%s", text, comma,
                            parameter->is_named_only && !is_past_positional ? "*, " : "");
        int start = places_utf16_length(text);
        size_t offset = strlen(text);
        text = arena_format(arena, "%s%s%s", text,
                            one_line(arena, symbol_of_parameter(parameter).declaration),
                            parameter->is_rest ? "..." : "");
        if (places)
            json_array_append_new(
                places, takes_offsets
                            ? json_pack("{s[ii]}", "label", start, places_utf16_length(text))
                            : json_pack("{so}", "label", transport_string(text + offset)));
        is_past_positional = parameter->is_rest || parameter->is_named_only;
        comma = ", ";
    }
    return arena_format(arena, "%s)", text);
}

const char *describe_declaration(Arena *arena, const Symbol *symbol) {
    return symbol->function ? signature_text(arena, symbol->function, NULL, false)
                            : one_line(arena, symbol->declaration);
}

const char *describe_summary(Arena *arena, const Symbol *symbol) {
    if (symbol->entry) return symbol->entry->summary;
    const char *doc = ast_doc(arena, symbol->doc), *end = strstr(doc, "\n\n");
    return end ? arena_string(arena, doc, (size_t)(end - doc)) : doc;
}

static json_t *markup(const char *text, bool in_markdown) {
    return json_pack("{ss so}", "kind", in_markdown ? "markdown" : "plaintext", "value",
                     transport_string(text));
}

static const char *plain_entry(Arena *arena, const ReferenceEntry *entry) {
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream) return entry->summary;
    reference_print_entry(stream, entry);
    fclose(stream);
    const char *kept = arena_string(arena, text, size);
    free(text);
    return kept;
}

static const char *full_text(Arena *arena, const Symbol *symbol, bool in_markdown) {
    if (symbol->entry)
        return (in_markdown ? reference_markdown : plain_entry)(arena, symbol->entry);
    return arena_format(arena, in_markdown ? "```sdf\n%s\n```\n\n%s" : "%s\n\n%s",
                        describe_declaration(arena, symbol),
                        symbol->owner ? full_text(arena, symbol->owner, in_markdown)
                                      : ast_doc(arena, symbol->doc));
}

json_t *describe_fully(Arena *arena, const Symbol *symbol, bool in_markdown) {
    return markup(full_text(arena, symbol, in_markdown), in_markdown);
}

json_t *describe_signature(Arena *arena, const Symbol *symbol, const Workspace *workspace) {
    json_t *places = json_array();
    json_t *label = transport_string(
        signature_text(arena, symbol->function, places, workspace->labels_take_offsets));
    const char *summary = describe_summary(arena, symbol);
    return json_pack("{so so so}", "label", label, "parameters", places, "documentation",
                     workspace->signatures_take_markdown ? markup(summary, true)
                                                         : transport_string(summary));
}
