// Runs the open scripts on a thread of its own and publishes their diagnostics, so that a slow or
// endless script never holds up an answer.
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "lsp/features/symbols.h"

typedef struct Checker Checker;

// NULL if no thread can be started.
Checker *checker_new(FILE *out, const Workspace *workspace);

// Asks for a check of a copy of this TextDocumentItem, in place of any earlier one of its URI that
// has not finished. An item with no text has its diagnostics cleared.
void checker_submit(Checker *checker, const json_t *document);

// Gives the checks that are left a moment to finish, and cancels the rest.
void checker_free(Checker *checker);
