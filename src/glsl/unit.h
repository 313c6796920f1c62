// A GLSL file that has been read. It serves both `import`, through trace/, and the translation of
// our own shaders to other languages, in shader/dialect.
//
//     text ─ parse/ ─► tree ─ check/ ─► typed tree ─ trace/ ─► formulas
//
// Reading only finds the top-level declarations. A function's body is parsed and checked when it is
// first needed, and a mistake in a statement is kept there until the statement is reached. So code
// that is never run may use anything.
#pragma once

#include <setjmp.h>

#include "glsl/tree.h"

// Whoever reads the file. Each function may be NULL, and may leave by a long jump of its own.
typedef const Source *GlslIncluder(void *context, Span site, const char *name);

typedef struct {
    void *context;
    GlslIncluder *include;
    void (*spend)(void *context, int64_t steps); // Counts work, and watches the stack.
    void (*warn)(void *context, Span span, const char *message);
} GlslHost;

struct GlslFailure {
    Span span;
    const char *message;   // Lines after the first are notes.
    LIST(Span) call_sites; // The calls that led there, from the innermost out.
};

// What a name means in some scope.
typedef struct GlslMeaning {
    GlslVariable *variable;
    const GlslType *type;
    int position; // Among the items of the file. Only later ones see it.
    struct GlslMeaning *hidden;
} GlslMeaning;

struct GlslUnit {
    Arena *arena;
    GlslHost host;
    Names names;
    GlslStatements items;
    GlslVariables globals;          // Those that Shadertoy and glslViewer give come first.
    LIST(GlslFunction *) functions; // Each once, however often it is declared.
    LIST(Span) comments;
    LIST(const struct GlslMacro *) macro_list; // All that were ever defined.
    Map macros, meanings, overloads;           // By the address of a name.
    Map types, definitions;
    int expanded_count, constant_steps; // So far.
    jmp_buf *handler;
    GlslFailure *failure; // The latest.
};

GlslUnit *glsl_unit_new(Arena *arena, GlslHost host);

// Runs a task, and returns false if it failed. Every function here that can fail must run in one.
typedef void GlslTask(GlslUnit *unit, void *context);
bool glsl_try(GlslUnit *unit, GlslTask *task, void *context);

_Noreturn void glsl_fail(GlslUnit *unit, Span span, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
_Noreturn void glsl_fail_again(GlslUnit *unit, const GlslFailure *failure);
void glsl_spend(GlslUnit *unit, int64_t steps);

// Whether a script that imports this path means GLSL.
bool glsl_is_path(const char *path);

// Reads a file, or returns false with `failure` set.
bool glsl_read(GlslUnit *unit, const Source *source);

// The checked body of a function.
const GlslStatement *glsl_body(GlslUnit *unit, GlslFunction *function);

// The last function of this name, from which `overload` leads to the others; or NULL.
GlslFunction *glsl_function_named(GlslUnit *unit, const char *name);

// The GLSL function that defines this call of a built-in, or NULL if it has no such definition.
GlslFunction *glsl_definition(GlslUnit *unit, const GlslExpression *call);

// The macros that stand for an expression, each as a constant of its name.
GlslVariables glsl_macro_constants(GlslUnit *unit);

static inline const Name *glsl_name(GlslUnit *unit, const char *text) {
    return names_intern(&unit->names, text, strlen(text));
}
