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
    bool is_module;              // It is the name after `import … as`.
    const Name *module;          // That name, for what such a file declares.
    const struct Symbol *owner;  // Of a named argument: the function, whose text explains it.
} Symbol;

typedef LIST(Symbol) Symbols;

// What every script's names are looked up in, after its own, and how they are to be shown.
typedef struct {
    Reference library;
    const char *const *import_folders;
    int import_folder_count;
    Reference keywords;
    // What the editor has said that it can show.
    bool hovers_take_markdown, signatures_take_markdown, labels_take_offsets;
} Workspace;

// From the innermost scope outwards, hidden names included.
Symbols symbols_at(Names *names, const Workspace *workspace, const Cursor *cursor);

// What the name means in a module, or else in the script; or NULL. A call prefers a `fn`.
const Symbol *symbols_find(const Symbols *symbols, const Name *module, const Name *name,
                           bool is_called);

// The name itself if it stands for a module, or else NULL.
const Name *symbols_module(const Symbols *symbols, const Name *name);

Symbol symbol_of_parameter(const AstParameter *parameter);
