// Name resolution, before any code runs. Each use of a name is pointed at its `Variable`, and each
// function at its `Code`, through the `resolved` fields of the tree.
#pragma once

#include "script/builtins/builtin.h"
#include "syntax/ast.h"

typedef struct Code Code;
typedef struct GlslOverloads GlslOverloads;
typedef struct Variable Variable;
typedef LIST(Variable *) VariableList;

// Variables in order, each with its position plus one.
typedef struct {
    VariableList list;
    Map positions;
} VariableSet;

typedef enum {
    VARIABLE_LET,
    VARIABLE_VAR, // A function's parameter too.
    VARIABLE_LOOP,
    VARIABLE_PARAM,
    VARIABLE_FN,
    VARIABLE_MODULE, // The name after `import … as`.
} VariableKind;

// What a `for` must know in order to stay a loop in the formula.
typedef struct {
    uint32_t start;      // In the text.
    VariableSet carried; // Those from outside that its body assigns.
    bool can_leave;      // It holds a `break` of its own, or a `return`.
} LoopFacts;

struct Variable {
    const Name *name;
    Span span;
    VariableKind kind;
    bool is_global; // At the top of a file. Its value is kept here, and any other's in a slot.
    bool is_read;
    int slot;
    uint32_t block_start; // Where the block of a fn starts.
    Value value;
    Code *owner;             // The function or file that declares it.
    Code *code;              // Of a fn.
    Variable *shadowed;      // What the name meant before.
    Variable *function;      // The nearest fn among this and those it shadows.
    const Code *last_caller; // The latest function in which a call of the name was resolved.
    LoopFacts *loop;         // For the first variable of a `for`.
    const Variable
        *rival; // Another that an import brought under this name, so neither can be used.
    VariableList *members; // Of a module.
    Span unparsed;         // A declaration in the library that has not been parsed yet.
};

typedef enum {
    TYPE_ANY,
    TYPE_NUMBER,
    TYPE_ANGLE,
    TYPE_BOOL,
    TYPE_STRING,
    TYPE_VEC2,
    TYPE_VEC3,
    TYPE_COLOR,
    TYPE_LIST,
    TYPE_RECORD,
    TYPE_FUNCTION,
    TYPE_SHAPE,
    TYPE_FLAT,
    TYPE_COUNT
} Type;

// A function as a value: its code, and a copy of each variable in `code_captures`.
struct Callable {
    Code *code;
    const Value *captured;
};

// A function, or the top level of a file. The parameters are the first slots.
struct Code {
    const AstFunction *ast; // NULL for a file.
    Code *parent;
    BuiltinFunction *builtin;
    const GlslOverloads *glsl; // For a function of an imported GLSL file.
    Type *types;
    int slot_count;
    int positional_count; // Parameters before any `*` or `rest...`.
    int rest;             // The position of that parameter, or -1.
    bool is_global;       // It captures nothing, and reads a top-level `var` as it stands.
    bool makes_record;    // It is `record`, which takes any named arguments.
    bool has_result, has_captures;
    VariableSet outer, captures; // `captures` replaces each fn in `outer` by what it reads.
    Callable plain;              // Itself as a value, if it captures nothing.
};

// The slots of a block with a fn in it, which could read them before they are set.
typedef struct {
    int first, end;
} SlotRange;

// Resolves a file that sees the library and `imported`, and lists its own top-level names. Mistakes
// are reported, and leave names that fail silently when they are read.
Code *resolve_file(Eval *eval, Ast *file, VariableList imported, VariableList *declared);

// Resolves the `fn` or `let` that declares a name of the library.
void resolve_library(Eval *eval, Variable *variable, Ast *declaration);

// scope.c

// Makes the variable what its name means, until `scope_remove`.
void scope_add(Eval *eval, Variable *variable);
void scope_remove(Eval *eval, const Variable *variable);
Variable *scope_find(const Eval *eval, const Name *name);

bool variable_set_add(Arena *arena, VariableSet *set, Variable *variable);
int variable_set_position(const VariableSet *set, const Variable *variable); // -1 if absent.

// The variables from outside that a function reads, itself or through the fns that it calls.
const VariableSet *code_captures(Eval *eval, Code *code);

// For messages: "`box`" or "this function"; and the same with its parameters.
const char *code_title(Eval *eval, const Code *code);
const char *code_signature(Eval *eval, const Code *code);

// imports.c

// The names that a file's imports have brought so far.
typedef struct {
    VariableList list;
    Map by_name; // Those of the files themselves, of which the list holds copies.
} Imported;

// Brings in a file's names, either one by one or, with an alias, as one module.
void imports_add(Eval *eval, Imported *imported, VariableList names, const Identifier *alias);

// Reports the use of a name that two imports brought, and returns whether it is one.
bool imports_report_clash(Eval *eval, const Variable *variable, Span use);

// If the chain starts with `module.name`, puts that one name in place of the two and returns it.
Variable *imports_resolve_member(Eval *eval, Ast *chain);

// The same for `.module.name(…)` at one of a chain's suffixes, which becomes a method call.
Variable *imports_resolve_method(Eval *eval, Ast *chain, Suffix *suffix);

// The module in scope that declares this name, or NULL.
const Variable *imports_module_with(const Eval *eval, const Name *name);

// unknown_names.c

// The blocks around a place, from the innermost out.
typedef struct Enclosing {
    const struct Enclosing *outer;
    const Ast *block;
} Enclosing;

void unknown_name_report(Eval *eval, const Identifier *use, bool is_called,
                         const Enclosing *enclosing);

// Lines to append to the message that a function stands where a value is wanted; or "".
const char *unknown_name_for_function(Eval *eval, Span use);

// signature.c

// Fills in what a function's list of parameters says, and finds the C function of a built-in.
void signature_resolve(Eval *eval, Code *code);

// A line to append to the message that a parameter cannot take this value; or "".
const char *signature_advice(Eval *eval, const Code *code, int parameter, Value value);

// The value as a parameter of this type takes it, or an error at `span`.
Value signature_check(Eval *eval, const Code *code, int parameter, Value value, Span span);
