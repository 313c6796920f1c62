// Offers everything that could stand at the cursor, the nearest first, and leaves the matching of
// what has been typed to the editor.
#include "lsp/describe.h"
#include "lsp/request.h"
#include "lsp/transport.h"

// From the protocol's CompletionItemKind.
enum { KIND_FUNCTION = 3, KIND_FIELD = 5, KIND_VARIABLE = 6, KIND_TYPE = 7, KIND_KEYWORD = 14 };

static const char keywords[] =
    "let var fn param import for in if else return break continue while true false none";
static const char types[] = "number angle bool string vec2 vec3 color list function shape flat";

static json_t *add_item(json_t *items, const char *label, int kind) {
    char order[16];
    snprintf(order, sizeof order, "%07zu", json_array_size(items));
    json_t *item = json_pack("{ss si ss}", "label", label, "kind", kind, "sortText", order);
    json_array_append_new(items, item);
    return item;
}

static void add_words(Arena *arena, json_t *items, const char *words, int kind) {
    char *rest = arena_string(arena, words, strlen(words));
    while (rest) add_item(items, strsep(&rest, " "), kind);
}

static json_t *add_symbol(Arena *arena, json_t *items, const Symbol *symbol, const char *label,
                          int kind) {
    json_t *item = add_item(items, label, kind);
    json_object_set_new(item, "detail", transport_string(describe_declaration(arena, symbol)));
    const char *summary = describe_summary(arena, symbol);
    if (*summary) json_object_set_new(item, "documentation", transport_string(summary));
    return item;
}

static bool is_given(const OpenCall *call, const Name *parameter) {
    LIST_EACH (label, &call->earlier_labels)
        if (!strcmp((*label)->text, parameter->text)) return true;
    return false;
}

static void add_labels(const Request *request, json_t *items) {
    const Symbol *callee = request_callee(request);
    if (!callee) return;
    int next = request_next_parameter(request, callee->function);
    for (int i = 0; i < callee->function->parameters.count; i++) {
        const AstParameter *parameter = &callee->function->parameters.items[i];
        const Name *name = parameter->name.name;
        bool is_free = i >= next || parameter->is_named_only;
        if (!is_free || parameter->is_rest || is_given(&request->cursor.call, name)) continue;
        Symbol symbol = symbol_of_parameter(parameter);
        const char *label = arena_format(request->arena, "%s:", name->text);
        json_t *item = add_symbol(request->arena, items, &symbol, label, KIND_FIELD);
        json_object_set_new(
            item, "insertText",
            json_sprintf("%s%s", name->text, request->cursor.next == ':' ? "" : ": "));
    }
}

static void add_symbols(const Request *request, json_t *items, bool only_methods) {
    Map offered = {0};
    LIST_EACH (symbol, &request->symbols) {
        const Name *name = symbol->name.name;
        bool is_method = symbol->function && symbol->function->parameters.count;
        if ((only_methods && !is_method) || map_get(&offered, (uintptr_t)name)) continue;
        map_put(request->arena, &offered, (uintptr_t)name, name);
        add_symbol(request->arena, items, symbol, name->text,
                   symbol->function ? KIND_FUNCTION : KIND_VARIABLE);
    }
}

json_t *request_completion(Request *request) {
    json_t *items = json_array();
    Role role = request->cursor.role;
    if (role == ROLE_TYPE) add_words(request->arena, items, types, KIND_TYPE);
    if (role == ROLE_MEMBER) add_symbols(request, items, true);
    if (role == ROLE_ARGUMENT) add_labels(request, items);
    if (role == ROLE_ARGUMENT || role == ROLE_VALUE) {
        add_symbols(request, items, false);
        add_words(request->arena, items, keywords, KIND_KEYWORD);
    }
    return items;
}
