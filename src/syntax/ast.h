// The tree of a parsed script. Whatever repeats from left to right (sums, chains of calls, `else
// if`) is one node with a list, and the parser refuses a tree deeper than AST_MAX_DEPTH, so a
// walker may recurse. The parser leaves each `resolved` field NULL, for the evaluator.
#pragma once

#include <stdio.h>

#include "base/list.h"
#include "base/source.h"
#include "syntax/names.h"

enum { AST_MAX_DEPTH = 10000 };

typedef struct Ast Ast;
typedef LIST(Ast *) AstList;

typedef enum {
    AST_NUMBER,      // number, in radians if it was written with `deg`
    AST_BOOL,        // boolean
    AST_NONE,        //
    AST_STRING,      // string, unescaped
    AST_COLOR,       // color, as sRGB in the form 0xrrggbb
    AST_NAME,        // name
    AST_LIST,        // items; an AST_FOR or AST_IF among them adds whatever it yields
    AST_NEGATE,      // operand
    AST_NOT,         // operand
    AST_BINARY,      // binary
    AST_POSTFIX,     // postfix
    AST_CONDITIONAL, // conditional
    AST_LAMBDA,      // function, with no name

    // Statements. An expression that stands for one yields its value.
    AST_BLOCK,    // block
    AST_LET,      // declaration
    AST_VAR,      // declaration
    AST_PARAM,    // declaration
    AST_FN,       // function
    AST_IMPORT,   // import
    AST_ASSIGN,   // assign
    AST_FOR,      // for_loop
    AST_WHILE,    // while_loop
    AST_IF,       // branching
    AST_RETURN,   // operand
    AST_BREAK,    //
    AST_CONTINUE, //
} AstKind;

typedef enum {
    OPERATOR_ASSIGN, // Only in a plain `=`.
    OPERATOR_ADD,
    OPERATOR_SUBTRACT,
    OPERATOR_MULTIPLY,
    OPERATOR_DIVIDE,
    OPERATOR_MODULO,
    OPERATOR_POWER,
    OPERATOR_LESS,
    OPERATOR_LESS_EQUAL,
    OPERATOR_GREATER,
    OPERATOR_GREATER_EQUAL,
    OPERATOR_EQUAL,
    OPERATOR_NOT_EQUAL,
    OPERATOR_AND,
    OPERATOR_OR,
} Operator;

// A name where it is declared or used.
typedef struct {
    const Name *name;
    Span span;
    void *resolved;
} Identifier;

// One step of an AST_BINARY: the value so far, `op`, `operand`.
typedef struct {
    Operator op;
    Span span; // The operator's.
    Ast *operand;
} Term;

typedef struct {
    Identifier *label; // NULL for a positional argument. Those always come first.
    Ast *value;
} Argument;
typedef LIST(Argument) ArgumentList;

typedef enum {
    SUFFIX_CALL,   // `(arguments)`, `(arguments) { block }` or `{ block }`
    SUFFIX_METHOD, // `.name` and then any of those
    SUFFIX_MEMBER, // `.name`
    SUFFIX_INDEX,  // `[index]`
} SuffixKind;

// One step of an AST_POSTFIX. Its span starts at the dot or bracket and ends before any block.
typedef struct {
    SuffixKind kind;
    Span span;
    Identifier name;
    ArgumentList arguments;
    Ast *block, *index;
} Suffix;

typedef struct {
    Identifier name;
    Identifier type; // Its name is NULL if there is none. The parser accepts any word.
    Ast *fallback;   // The default, or NULL.
    bool is_rest, is_named_only;
} AstParameter;

typedef struct {
    Identifier name;
    LIST(AstParameter) parameters;
    Ast *body;      // An AST_BLOCK or an expression.
    Span signature; // From the name to the closing parenthesis.
    Span doc;       // The `///` lines as written, or empty. See `ast_doc`.
    void *resolved;
} AstFunction;

typedef struct {
    Identifier name;
    Ast *value;
    Ast *range; // What follows a param's `in`, or NULL.
    Span doc;
} Declaration;

typedef struct {
    Identifier name;
    Ast *list;
} Clause;
typedef LIST(Clause) ClauseList;

typedef struct {
    Ast *condition; // NULL for a last `else`.
    Ast *body;
} AstBranch;

// The bodies of loops and branches are blocks, but in a list they may be items too.
struct Ast {
    AstKind kind;
    bool is_parenthesized;
    Span span;
    union {
        double number;
        bool boolean;
        const char *string;
        uint32_t color;
        Identifier name;
        AstList items;
        Ast *operand;
        // Folds from the left: `a * b + c < d` is one node, and in `a + b * c` the product is one.
        struct {
            Ast *first;
            LIST(Term) terms;
        } binary;
        // `f(1).g(2).x` is the name `f` and three suffixes.
        struct {
            Ast *first;
            LIST(Suffix) suffixes;
        } postfix;
        struct {
            Ast *condition, *then, *otherwise;
        } conditional;
        struct {
            AstList statements;
            void *resolved;
        } block;
        struct {
            Ast *path;         // An AST_STRING.
            Identifier *alias; // The name after `as`, or NULL.
        } import;
        AstFunction *function;
        Declaration *declaration;
        struct {
            Operator op;
            Ast *target; // An AST_NAME, or an AST_POSTFIX of one with only members and indices.
            Ast *value;
        } assign;
        struct {
            ClauseList clauses;
            Ast *body;
        } for_loop;
        AstBranch while_loop;
        struct {
            LIST(AstBranch) branches;
        } branching;
    };
};

static inline bool ast_is_declaration(const Ast *node) {
    return node->kind == AST_LET || node->kind == AST_VAR || node->kind == AST_PARAM;
}

static inline bool ast_is_exit(const Ast *node) {
    return node->kind == AST_RETURN || node->kind == AST_BREAK || node->kind == AST_CONTINUE;
}

// Such a statement is often meant as the rest of a sum on the line above.
static inline bool ast_starts_with_minus(const Ast *node) {
    return *span_text(node->span) == '-';
}

const char *operator_spelling(Operator op);

// The `///` lines of a function or a declaration without their slashes; "" if it has none.
const char *ast_doc(Arena *arena, Span doc);

// Calls `visit` on each node directly below this one, in the order of the text.
typedef void AstVisitor(void *context, Ast *child);
void ast_each_child(const Ast *node, AstVisitor *visit, void *context);

// Prints the tree as an outline, for `--dump ast`.
void ast_print(const Ast *node, FILE *stream);
