// The names that can be seen from a place in a script.
#pragma once

#include "lsp/features/cursor.h"
#include "reference/reference.h"

typedef struct Symbol {
    Identifier name;
    const AstFunction *function; // NULL for a value.
    const ReferenceEntry *entry; // Only for the library's names.
    Span declaration, doc;       // The text to show for it, and its `///` lines.
    int64_t rank;                // Of two with one name, the higher hides the lower.
    const struct Symbol *owner;  // Of a named argument: the function, whose text explains it.
} Symbol;

typedef LIST(Symbol) Symbols;

// What every script's names are looked up in, after its own.
typedef struct {
    Reference library;
    const char *const *import_folders;
    int import_folder_count;
} Workspace;

// From the innermost scope outwards, hidden names included.
Symbols symbols_at(Names *names, const Workspace *workspace, const Cursor *cursor);

// What the name means, or NULL. A call looks for a `fn` before anything else.
const Symbol *symbols_find(const Symbols *symbols, const Name *name, bool is_called);

Symbol symbol_of_parameter(const AstParameter *parameter);
