// The requests that an editor makes about a document. Each function returns the protocol's result.
#pragma once

#include <jansson.h>

#include "lsp/features/symbols.h"

typedef struct {
    Arena *arena; // Lasts for this request.
    Names names;
    const Source *source;
    const char *uri;
    const json_t *params;
    const Workspace *workspace;
    // Only for requests about a position.
    Cursor cursor;
    Symbols symbols;
} Request;

json_t *request_completion(Request *request);
json_t *request_hover(Request *request);
json_t *request_signature_help(Request *request);
json_t *request_definition(Request *request);
json_t *request_colors(Request *request);
json_t *request_color_text(Request *request);

// The function of the call around the cursor, or NULL.
const Symbol *request_callee(const Request *request);

// The index of the parameter that a positional argument at the cursor would go to, or the number of
// parameters if there is none.
int request_next_parameter(const Request *request, const AstFunction *callee);
