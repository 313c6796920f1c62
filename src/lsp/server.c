// The server keeps nothing but the text of each open document. A request scans and parses that
// text afresh, which takes less time than a keystroke, so there is no cache to go stale. Only the
// diagnostics, which need the script to run, are worked out in the background.
#include "lsp/server.h"

#include <stdlib.h>

#include "lsp/checker.h"
#include "lsp/places.h"
#include "lsp/request.h"
#include "lsp/transport.h"

// From JSON-RPC and the protocol.
enum {
    ERROR_PARSE = -32700,
    ERROR_INVALID_REQUEST = -32600,
    ERROR_UNKNOWN_METHOD = -32601,
    ERROR_NOT_INITIALIZED = -32002,
    SYNC_INCREMENTAL = 2,
};

typedef struct {
    FILE *out;
    Workspace workspace;
    json_t *documents; // Each a TextDocumentItem, by its URI.
    Checker *checker;  // From `initialize` until `shutdown`.
    bool is_shut_down;
} Server;

static json_t *find_document(const Server *server, const json_t *params) {
    return json_object_get(server->documents,
                           json_text(json_object_get(params, "textDocument"), "uri"));
}

static Source source_of(const json_t *document, const char *path) {
    const json_t *text = json_object_get(document, "text");
    return (Source){path, json_string_value(text), (uint32_t)json_string_length(text)};
}

static void did_open(Server *server, const json_t *params) {
    json_t *document = json_object_get(params, "textDocument");
    if (!json_text(document, "uri") || !json_text(document, "text")) return;
    json_object_set(server->documents, json_text(document, "uri"), document);
    checker_submit(server->checker, document);
}

static void apply_change(json_t *document, const json_t *change) {
    const json_t *range = json_object_get(change, "range");
    Source old = source_of(document, NULL), inserted = source_of(change, NULL);
    uint32_t start = range ? places_offset(&old, json_object_get(range, "start")) : 0;
    uint32_t end = range ? places_offset(&old, json_object_get(range, "end")) : old.size;
    if (!inserted.text || start > end) return;

    size_t size = (size_t)old.size - (end - start) + inserted.size;
    char *text = memory_resize(NULL, size);
    char *rest = mempcpy(mempcpy(text, old.text, start), inserted.text, inserted.size);
    memcpy(rest, old.text + end, old.size - end);
    json_object_set_new(document, "text", json_stringn_nocheck(text, size));
    free(text);
}

static void did_change(Server *server, const json_t *params) {
    json_t *document = find_document(server, params);
    if (!document) return;
    const json_t *changes = json_object_get(params, "contentChanges");
    for (size_t i = 0; i < json_array_size(changes); i++)
        apply_change(document, json_array_get(changes, i));
    json_object_set(document, "version",
                    json_object_get(json_object_get(params, "textDocument"), "version"));
    checker_submit(server->checker, document);
}

// Imports are read from disk, so a save may mend or break any other document.
static void did_save(Server *server, const json_t *params) {
    const json_t *saved = find_document(server, params);
    const char *uri = NULL;
    json_t *document = NULL;
    json_object_foreach (server->documents, uri, document)
        if (document != saved) checker_submit(server->checker, document);
}

static void did_close(Server *server, const json_t *params) {
    json_t *document = find_document(server, params);
    if (!document) return;
    json_object_del(document, "text");
    checker_submit(server->checker, document);
    json_object_del(server->documents, json_text(json_object_get(params, "textDocument"), "uri"));
}

static void notice(Server *server, const char *method, const json_t *params) {
    if (!server->checker) return;
    if (!strcmp(method, "textDocument/didOpen")) did_open(server, params);
    if (!strcmp(method, "textDocument/didChange")) did_change(server, params);
    if (!strcmp(method, "textDocument/didSave")) did_save(server, params);
    if (!strcmp(method, "textDocument/didClose")) did_close(server, params);
}

typedef struct {
    const char *method;
    json_t *(*answer)(Request *request);
    bool has_position;
} Handler;

static const Handler handlers[] = {
    {"textDocument/completion", request_completion, true},
    {"textDocument/hover", request_hover, true},
    {"textDocument/signatureHelp", request_signature_help, true},
    {"textDocument/definition", request_definition, true},
    {"textDocument/documentColor", request_colors, false},
    {"textDocument/colorPresentation", request_color_text, false},
};

static json_t *ask(const Server *server, const Handler *handler, const json_t *params) {
    const json_t *document = find_document(server, params);
    if (!document) return json_null();
    Arena *arena = arena_new();
    const char *uri = json_text(document, "uri");
    Source source = source_of(document, places_path(arena, uri));
    Request request = {arena, {arena}, &source, uri, params, &server->workspace};
    if (handler->has_position) {
        uint32_t offset = places_offset(&source, json_object_get(params, "position"));
        request.cursor = cursor_at(&request.names, &source, offset);
        request.symbols = symbols_at(&request.names, &server->workspace, &request.cursor);
    }
    json_t *result = handler->answer(&request);
    arena_free(arena);
    return result;
}

static json_t *success(json_t *result) {
    return json_pack("{so?}", "result", result);
}

static json_t *failure(int code, const char *message) {
    return json_pack("{s{si ss}}", "error", "code", code, "message", message);
}

// The editor lists the formats that it takes, its favourite first.
static bool prefers_markdown(const json_t *capabilities, const char *key) {
    const char *first = json_string_value(json_array_get(json_object_get(capabilities, key), 0));
    return first && strcmp(first, "markdown") == 0;
}

static void note_capabilities(Workspace *workspace, const json_t *params) {
    const json_t *all = json_object_get(json_object_get(params, "capabilities"), "textDocument");
    const json_t *signatures =
        json_object_get(json_object_get(all, "signatureHelp"), "signatureInformation");
    workspace->hovers_take_markdown =
        prefers_markdown(json_object_get(all, "hover"), "contentFormat");
    workspace->signatures_take_markdown = prefers_markdown(signatures, "documentationFormat");
    workspace->labels_take_offsets = json_is_true(
        json_object_get(json_object_get(signatures, "parameterInformation"), "labelOffsetSupport"));
}

static json_t *initialize(Server *server, const json_t *params) {
    note_capabilities(&server->workspace, params);
    server->checker = checker_new(server->out, &server->workspace);
    if (!server->checker) return failure(ERROR_NOT_INITIALIZED, "cannot start a thread");
    json_t *capabilities = json_pack("{sb sb sb}", "hoverProvider", true, "definitionProvider",
                                     true, "colorProvider", true);
    json_object_set_new(
        capabilities, "textDocumentSync",
        json_pack("{sb si sb}", "openClose", true, "change", SYNC_INCREMENTAL, "save", true));
    json_object_set_new(capabilities, "completionProvider",
                        json_pack("{s[s]}", "triggerCharacters", "."));
    json_object_set_new(capabilities, "signatureHelpProvider",
                        json_pack("{s[sss]}", "triggerCharacters", "(", ",", ":"));
    return success(json_pack("{so s{ss ss}}", "capabilities", capabilities, "serverInfo", "name",
                             "sdfc", "version", PACKAGE_VERSION));
}

static json_t *shut_down(Server *server) {
    checker_free(server->checker);
    server->checker = NULL;
    server->is_shut_down = true;
    return success(json_null());
}

static json_t *answer(Server *server, const char *method, const json_t *params) {
    if (server->is_shut_down) return failure(ERROR_INVALID_REQUEST, "the server is shut down");
    if (!strcmp(method, "initialize"))
        return server->checker ? failure(ERROR_INVALID_REQUEST, "already initialized")
                               : initialize(server, params);
    if (!server->checker) return failure(ERROR_NOT_INITIALIZED, "not initialized");
    if (!strcmp(method, "shutdown")) return shut_down(server);
    for (int i = 0; i < COUNT_OF(handlers); i++)
        if (!strcmp(method, handlers[i].method)) return success(ask(server, &handlers[i], params));
    return failure(ERROR_UNKNOWN_METHOD, "unknown method");
}

static void reply(const Server *server, json_t *id, json_t *response) {
    json_object_set(response, "id", id ? id : json_null());
    transport_write(server->out, response);
}

// Returns false when it is time to exit. A message that was not JSON is NULL.
static bool receive(Server *server, const json_t *message) {
    const char *method = json_text(message, "method");
    json_t *id = json_object_get(message, "id");
    const json_t *params = json_object_get(message, "params");
    if (!message)
        reply(server, NULL, failure(ERROR_PARSE, "the message is not JSON, or is too long"));
    else if (!method)
        reply(server, id, failure(ERROR_INVALID_REQUEST, "the message has no method"));
    else if (id)
        reply(server, id, answer(server, method, params));
    else
        notice(server, method, params);
    return !method || strcmp(method, "exit") != 0;
}

int lsp_serve(FILE *in, FILE *out, const char *const *import_folders, int import_folder_count) {
    Arena *arena = arena_new();
    Server server = {
        out,
        {reference_load(arena), import_folders, import_folder_count, reference_keywords(arena)},
        json_object()};
    json_t *message = NULL;
    for (bool goes_on = true; goes_on && transport_read(in, &message); json_decref(message))
        goes_on = receive(&server, message) && !ferror(out);
    checker_free(server.checker);
    json_decref(server.documents);
    arena_free(arena);
    return server.is_shut_down ? EXIT_SUCCESS : EXIT_FAILURE;
}
