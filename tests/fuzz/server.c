// A libFuzzer target for the language server. An input that starts like a header is the server's
// whole input. Mutations rarely keep a length or JSON right, so any other input is taken for a
// script with a `$` at the cursor, and asked about in a session that is framed for it.
#include "lsp/server.h"

#include <stdlib.h>
#include <string.h>

#include "base/list.h"
#include "fuzz.h"
#include "lsp/places.h"
#include "lsp/transport.h"

static void serve(const void *input, size_t size) {
    FILE *in = fmemopen((void *)input, size, "r"), *out = fuzz_nowhere();
    lsp_serve(in, out, NULL, 0);
    fclose(in);
    fclose(out);
}

static void write_session(FILE *stream, json_t *text, json_t *range) {
    static const char *const handlers[] = {"completion", "hover", "signatureHelp", "definition",
                                           "documentColor"};
    json_t *params = json_pack("{s{ss so} sO s[{so ss}]}", "textDocument", "uri", "file:fuzz",
                               "text", text, "position", json_object_get(range, "start"),
                               "contentChanges", "range", range, "text", "");
    transport_write(stream, json_pack("{si ss}", "id", 0, "method", "initialize"));
    transport_write(stream,
                    json_pack("{ss sO}", "method", "textDocument/didOpen", "params", params));
    transport_write(stream,
                    json_pack("{ss sO}", "method", "textDocument/didChange", "params", params));
    for (int i = 0; i < COUNT_OF(handlers); i++)
        transport_write(stream, json_pack("{si ss+ sO}", "id", i, "method", "textDocument/",
                                          handlers[i], "params", params));
    json_decref(params);
}

static void ask_about(const char *script) {
    Source source = {"", script, (uint32_t)strlen(script)};
    uint32_t cursor = (uint32_t)strcspn(script, "$");
    char *session = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&session, &size);
    write_session(stream, transport_string(script),
                  places_range(&(PositionCache){0},
                               (Span){&source, cursor, cursor + (cursor < source.size)}));
    fclose(stream);
    serve(session, size);
    free(session);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size && data[0] == 'C') {
        serve(data, size);
    } else {
        char *script = strndup((const char *)data, size);
        ask_about(script);
        free(script);
    }
    return 0;
}
