// Offers everything that could stand at the cursor, the nearest first, and leaves the matching of
// what has been typed to the editor.
#include <ctype.h>

#include "lsp/features/describe.h"
#include "lsp/request.h"
#include "lsp/transport.h"

// From the protocol's CompletionItemKind.
enum { KIND_FUNCTION = 3, KIND_FIELD = 5, KIND_VARIABLE = 6, KIND_TYPE = 7, KIND_KEYWORD = 14 };

static const char swizzles[] = "x y z w xy xz yz xyz r g b rgb";
static const char types[] =
    "number angle bool string vec2 vec3 color list record function shape flat";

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

typedef bool Filter(const Symbol *symbol);

static bool is_method(const Symbol *symbol) {
    return symbol->function && symbol->function->parameters.count;
}

// The script's own functions seldom state a type, and are few.
static bool may_take_shape(const Symbol *symbol) {
    if (!is_method(symbol)) return false;
    const AstParameter *first = &symbol->function->parameters.items[0];
    const char *kind = (first->type.name ? first->type.name : first->name.name)->text;
    return !symbol->entry || !strncmp(kind, "shape", strlen("shape")) || !strcmp(kind, "flat");
}

static void add_symbols(const Request *request, json_t *items, Map *offered, Filter *is_wanted) {
    const Name *module = symbols_module(&request->symbols, request->cursor.qualifier);
    LIST_EACH (symbol, &request->symbols) {
        const Name *name = symbol->name.name;
        if (symbol->module != module || (is_wanted && !is_wanted(symbol)) ||
            map_get(offered, (uintptr_t)name))
            continue;
        map_put(request->arena, offered, (uintptr_t)name, name);
        add_symbol(request->arena, items, symbol, name->text,
                   symbol->function ? KIND_FUNCTION : KIND_VARIABLE);
    }
}

// Nothing has been run, so the text before the dot must tell: a call or a line break is most likely
// a shape's, and a name or an index may be a vector's.
static void add_members(const Request *request, json_t *items) {
    const char *dot = span_text(request->cursor.word) - 1;
    unsigned char before = dot > request->source->text ? (unsigned char)dot[-1] : 0;
    bool may_be_vector = isalnum(before) || before == ']';
    Map offered = {0};
    if (may_be_vector) add_words(request->arena, items, swizzles, KIND_FIELD);
    add_symbols(request, items, &offered, may_take_shape);
    if (!may_be_vector) add_words(request->arena, items, swizzles, KIND_FIELD);
    add_symbols(request, items, &offered, is_method);
}

json_t *request_completion(Request *request) {
    json_t *items = json_array();
    Role role = request->cursor.role;
    if (role == ROLE_TYPE) add_words(request->arena, items, types, KIND_TYPE);
    if (symbols_module(&request->symbols, request->cursor.qualifier))
        add_symbols(request, items, &(Map){0}, NULL);
    else if (role == ROLE_MEMBER)
        add_members(request, items);
    if (role == ROLE_ARGUMENT) add_labels(request, items);
    if (role == ROLE_ARGUMENT || role == ROLE_VALUE) {
        add_symbols(request, items, &(Map){0}, NULL);
        LIST_EACH (keyword, &request->workspace->keywords)
            json_object_set_new(add_item(items, keyword->name, KIND_KEYWORD), "documentation",
                                json_string(keyword->summary));
    }
    return items;
}
