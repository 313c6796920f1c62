// Hover, go to definition and signature help: the requests about one name.
#include "lsp/features/describe.h"
#include "lsp/features/library_copy.h"
#include "lsp/places.h"
#include "lsp/request.h"
#include "script/files.h"

const Symbol *request_callee(const Request *request) {
    const OpenCall *call = &request->cursor.call;
    const Symbol *symbol = symbols_find(
        &request->symbols, symbols_module(&request->symbols, call->qualifier), call->callee, true);
    return symbol && symbol->function ? symbol : NULL;
}

int request_next_parameter(const Request *request, const AstFunction *callee) {
    const OpenCall *call = &request->cursor.call;
    bool has_receiver = call->is_method &&
                        (call->is_chained || !symbols_module(&request->symbols, call->qualifier));
    int index = call->positional_count + has_receiver, places = 0;
    LIST_EACH (parameter, &callee->parameters) {
        if (parameter->is_rest) return index < places ? index : places;
        places += !parameter->is_named_only;
    }
    // With no `rest...` to take it, a trailing block is the first argument.
    index += call->has_block;
    return index < places ? index : callee->parameters.count;
}

// The library's names are interned elsewhere, so this goes by their text.
static int parameter_named(const AstFunction *function, const Name *name) {
    int index = 0;
    while (index < function->parameters.count &&
           strcmp(function->parameters.items[index].name.name->text, name->text) != 0)
        index++;
    return index;
}

static const Symbol *labelled_parameter(const Request *request, const Name *label) {
    const Symbol *callee = request_callee(request);
    if (!callee) return NULL;
    int index = parameter_named(callee->function, label);
    if (index == callee->function->parameters.count) return NULL;
    Symbol symbol = symbol_of_parameter(&callee->function->parameters.items[index]);
    symbol.owner = callee;
    return arena_copy(request->arena, &symbol, sizeof symbol);
}

static const Symbol *symbol_at_cursor(Request *request) {
    const Cursor *cursor = &request->cursor;
    const Name *name =
        names_intern(&request->names, span_text(cursor->word), (size_t)span_length(cursor->word));
    bool is_called = cursor->next == '(' || cursor->next == '{';
    if (cursor->role == ROLE_NONE || cursor->role == ROLE_IMPORT || cursor->role == ROLE_TYPE)
        return NULL;
    const Name *module = symbols_module(&request->symbols, cursor->qualifier);
    if (cursor->role == ROLE_MEMBER && !is_called && !module) return NULL;
    if (cursor->role == ROLE_ARGUMENT && cursor->next == ':')
        return labelled_parameter(request, name);
    return symbols_find(&request->symbols, module, name, is_called);
}

json_t *request_hover(Request *request) {
    const Symbol *symbol = symbol_at_cursor(request);
    if (!symbol) return json_null();
    return json_pack(
        "{so so}", "contents",
        describe_fully(request->arena, symbol, request->workspace->hovers_take_markdown), "range",
        places_range(&(PositionCache){0}, request->cursor.word));
}

static json_t *imported_file(const Request *request) {
    Span word = request->cursor.word;
    const Source *source = files_read_import(
        request->arena, request->source->path,
        arena_string(request->arena, span_text(word), (size_t)span_length(word)),
        request->workspace->import_folders, request->workspace->import_folder_count);
    if (!source) return json_null();
    return json_pack("{ss so}", "uri", places_uri(request->arena, source->path), "range",
                     places_range(&(PositionCache){0}, (Span){source}));
}

json_t *request_definition(Request *request) {
    if (request->cursor.role == ROLE_IMPORT) return imported_file(request);
    const Symbol *symbol = symbol_at_cursor(request);
    if (!symbol) return json_null();
    const Source *source = symbol->name.span.source;
    const char *path =
        source->is_library ? library_copy_write(request->arena, source) : source->path;
    if (!path) return json_null();
    return json_pack("{ss so}", "uri",
                     path == request->source->path ? request->uri
                                                   : places_uri(request->arena, path),
                     "range", places_range(&(PositionCache){0}, symbol->name.span));
}

json_t *request_signature_help(Request *request) {
    const Symbol *callee = request_callee(request);
    if (!callee) return json_null();
    const Name *label = request->cursor.call.label;
    int active = label ? parameter_named(callee->function, label)
                       : request_next_parameter(request, callee->function);
    // An editor takes a missing or bad index for 0, so with none active it is given no parameters.
    bool has_active = active < callee->function->parameters.count;
    json_t *signature = describe_signature(request->arena, callee, request->workspace);
    if (!has_active) json_object_del(signature, "parameters");
    return json_pack("{s[o] si so*}", "signatures", signature, "activeSignature", 0,
                     "activeParameter", has_active ? json_integer(active) : NULL);
}
