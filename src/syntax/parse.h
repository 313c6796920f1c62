// From text to a tree. Several parses may run at once on different threads.
#pragma once

#include "base/diagnostics.h"
#include "syntax/ast.h"

// Returns the file as an AST_BLOCK in the arena of `names`, never NULL. Mistakes go to
// `diagnostics`; the tree then lacks the statements that held them, and is good for an editor to
// look at but not for running.
//
// Besides the grammar, this checks that `param` and `import` are at the top level, that named
// arguments come last and are not repeated, and that a function's parameters differ.
Ast *parse_source(const Source *source, Names *names, Diagnostics *diagnostics);
