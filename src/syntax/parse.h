// From text to a tree. Several parses may run at once on different threads.
#pragma once

#include "base/diagnostics.h"
#include "syntax/ast.h"

enum {
    PARSE_MAX_NESTING = 1000, // Brackets inside one another. Those who walk the tree recurse.
    PARSE_MAX_NAMES = 256,    // In one list of parameters or arguments, which are checked pairwise.
    PARSE_MAX_ERRORS = 20,    // Past this many the text is hardly a script, and parsing stops.
    PARSE_MAX_MEGABYTES = 2048, // The arena's size. A tree takes 10 to 30 times its text.
};

// Returns the file as an AST_BLOCK in the arena of `names`, never NULL. Mistakes go to
// `diagnostics`; the tree then lacks the statements that held them, and is good for an editor to
// look at but not for running.
//
// Besides the grammar, this checks that `param` and `import` are at the top level, that named
// arguments come last and are not repeated, and that a function's parameters differ.
Ast *parse_source(const Source *source, Names *names, Diagnostics *diagnostics);

// The same for a span of a file that holds whole statements.
Ast *parse_span(Span span, Names *names, Diagnostics *diagnostics);
