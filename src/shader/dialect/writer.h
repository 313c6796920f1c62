// The inside of the translator: one printer, and a table of what differs between the languages.
//
// Neither language has all of GLSL's expressions. In WGSL an assignment is a statement, and in both
// a choice works out both its sides. So writing an expression may first *spill* statements, and
// then gives the text of what is left.
#pragma once

#include "glsl/check/builtins.h"
#include "shader/dialect/dialect.h"
#include "shader/print/text.h"

// In a pattern, %1 to %9 are the arguments, and %T is the type of the result. A built-in with no
// spelling is written out if it has a definition, and otherwise keeps its name.
typedef struct {
    const char *name;    // Of a built-in, with its number of arguments after it where that matters.
    const char *pattern; // NULL to write it out from its definition in GLSL.
} Spelling;

typedef struct {
    const char *scalars[GLSL_FLOAT + 1];
    const char *vectors[GLSL_FLOAT + 1]; // %1 is the width.
    const char *matrix;                  // %1 columns of %2.
    const char *splat, *choice;          // (value) and (condition, a, b).
    const char *reserved;                // Words that GLSL allows as names, between spaces.
    const Spelling *spellings;           // Those that differ from GLSL's; the last has no name.
} Dialect;

extern const Dialect wgsl_dialect, hlsl_dialect;

// How tightly an expression holds together.
typedef enum {
    LEVEL_CHOICE,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_BITS,
    LEVEL_ORDER,
    LEVEL_SHIFT,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_UNARY,
    LEVEL_ATOM
} Level;

typedef struct {
    const char *text;
    Level level;
    GlslOperator op; // Of LEVEL_BITS, which may only be chained with itself.
} Phrase;

typedef struct {
    GlslUnit *unit;
    Arena *arena;
    const Source *source;
    const Dialect *dialect;
    bool is_wgsl;
    const char *prefix;
    Text *text, helpers;
    const GlslFunction *function;
    Map names;          // By variable, function or struct.
    Map reserved, made; // By name: the language's own, and the helpers that have been written.
    Map in_scope;       // By name: the local that last took it.
    LIST(const char *) locals; // Those in scope.
    const char *tail;          // Statements that must come before a `continue`, or NULL.
    int source_name_count, next_comment, next_binding;
    uint32_t written; // How far the source has been dealt with.
    const GlslVariable *color, *coordinate;
} Writer;

#define FORMAT(...) arena_format(writer->arena, __VA_ARGS__)

// words.c

void words_reserve(Writer *writer);
const char *words_type(Writer *writer, const GlslType *type);
const char *words_declare(Writer *writer, const GlslType *type, const char *name);
const char *words_fill(Writer *writer, const char *pattern, const GlslType *type,
                       const Phrase *args);

// A global's or a field's own name if the language allows it, and otherwise a new one.
const char *words_legal(Writer *writer, const char *name);
const char *words_function(Writer *writer, const GlslFunction *function);

// A name for a local that hides no other. With `is_new` it is none that the source has, either.
const char *words_local(Writer *writer, const char *wanted, bool is_new);

// expressions.c

Phrase write_expression(Writer *writer, const GlslExpression *expression);
const char *write_bracketed(Writer *writer, Phrase phrase, Level least);
Phrase write_operator(Writer *writer, GlslOperator op, Phrase a, Phrase b);
Phrase write_arithmetic(Writer *writer, GlslOperator op, const GlslType *const types[3], Phrase a,
                        Phrase b);
Phrase write_part(Writer *writer, Phrase whole, const GlslType *type, int index);

// All the arguments, in order, even if later ones spill.
Phrase *write_arguments(Writer *writer, const GlslExpression *expression);

// A new variable that holds the value; and one only if the phrase is more than a name.
Phrase write_temporary(Writer *writer, const GlslType *type, const char *value, bool may_change);
Phrase write_once(Writer *writer, const GlslType *type, Phrase phrase);

// effects.c

bool has_effects(Writer *writer, const GlslExpression *expression);
void write_effects(Writer *writer, const GlslExpression *expression); // As statements alone.
Phrase write_assignment(Writer *writer, const GlslExpression *assignment, bool is_read);
Phrase write_call(Writer *writer, const GlslExpression *call, GlslFunction *function);
Phrase write_choice(Writer *writer, const GlslExpression *choice); // `&&` and `||` too.

// constructors.c

Phrase write_constructor(Writer *writer, const GlslExpression *constructor);
Phrase write_conversion(Writer *writer, Phrase phrase, const GlslType *from, const GlslType *to);
Phrase write_list(Writer *writer, const char *head, const Phrase *items, int count);

// What follows the `=` of a declaration, where HLSL wants braces.
const char *write_initializer(Writer *writer, const GlslExpression *value);

// statements.c

// Collects what is written in between, in place of adding it to the text.
Text *capture_begin(Writer *writer);
const char *capture_end(Writer *writer, Text *outer);
void write_lines(Writer *writer, const char *lines);

// Writes the comments and the blank line that the source has before a place; and after one.
void write_comments(Writer *writer, uint32_t offset);
void write_remark(Writer *writer, uint32_t offset);

void write_items(Writer *writer, const GlslStatement *block);
void write_braced(Writer *writer, const char *head, const char *lines, Span source);
const char *write_declaration(Writer *writer, const GlslVariable *variable);

// items.c

void write_struct(Writer *writer, const GlslType *type);
void write_function(Writer *writer, GlslFunction *function, Span source);
