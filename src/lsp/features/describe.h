// The texts that an editor shows for a name.
#pragma once

#include <jansson.h>

#include "lsp/features/symbols.h"

// One line: a function's signature, or a value's declaration.
const char *describe_declaration(Arena *arena, const Symbol *symbol);

// The first paragraph of its documentation, or "".
const char *describe_summary(Arena *arena, const Symbol *symbol);

// All that is known, as MarkupContent.
json_t *describe_fully(Arena *arena, const Symbol *symbol, bool in_markdown);

// A function as SignatureInformation.
json_t *describe_signature(Arena *arena, const Symbol *symbol, const Workspace *workspace);
