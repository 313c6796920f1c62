// The tree of a GLSL file. The parser makes it, and check/ then fills in what each name means and
// the type of each expression, and spells out the conversions that GLSL makes by itself.
#pragma once

#include "glsl/types.h"

typedef struct GlslExpression GlslExpression;
typedef struct GlslStatement GlslStatement;
typedef struct GlslFunction GlslFunction;
typedef struct GlslBuiltin GlslBuiltin;
typedef struct GlslFailure GlslFailure;
typedef struct GlslToken GlslToken;
typedef LIST(GlslStatement *) GlslStatements;
typedef LIST(GlslToken) GlslTokens;

typedef enum {
    GLSL_PLAIN, // The assignment `=`.
    GLSL_ADD,
    GLSL_SUBTRACT,
    GLSL_MULTIPLY,
    GLSL_DIVIDE,
    GLSL_REMAINDER,
    GLSL_SHIFT_LEFT,
    GLSL_SHIFT_RIGHT,
    GLSL_BIT_AND,
    GLSL_BIT_XOR,
    GLSL_BIT_OR,
    GLSL_LESS,
    GLSL_LESS_EQUAL,
    GLSL_GREATER,
    GLSL_GREATER_EQUAL,
    GLSL_EQUAL,
    GLSL_NOT_EQUAL,
    GLSL_AND,
    GLSL_XOR,
    GLSL_OR,
    GLSL_NOT,
    GLSL_BIT_NOT,
    GLSL_OPERATOR_COUNT
} GlslOperator;

extern const char *const glsl_operator_spellings[GLSL_OPERATOR_COUNT];

static inline bool glsl_is_comparison(GlslOperator op) {
    return op >= GLSL_LESS && op <= GLSL_NOT_EQUAL;
}

static inline bool glsl_is_shift(GlslOperator op) {
    return op == GLSL_SHIFT_LEFT || op == GLSL_SHIFT_RIGHT;
}

// A type is parsed as an expression too: `vec2[3]` is an index, and `struct {…}` has a kind of its
// own. So the grammar need not know which names are types.
typedef enum {
    GLSL_LITERAL,
    GLSL_NAME,
    GLSL_UNARY,
    GLSL_BINARY,
    GLSL_ASSIGN,   // (target, value). `++x` is `x += 1`, and `x++` the same with `gives_old_value`.
    GLSL_CHOICE,   // (condition, a, b)
    GLSL_SEQUENCE, // The comma.
    GLSL_MEMBER,   // Of a struct, once checked.
    GLSL_INDEX,    // (whole, index), where a type may lack the index.
    GLSL_CALL,     // Of the file's own function, once checked.
    GLSL_BRACES,   // An initialiser, until it is checked.
    GLSL_STRUCT_TYPE,
    // Only after checking.
    GLSL_SWIZZLE,
    GLSL_CONSTRUCT,
    GLSL_BUILTIN,
} GlslExpressionKind;

struct GlslExpression {
    GlslExpressionKind kind;
    GlslOperator op;
    Span span;
    const GlslType *type;
    LIST(GlslExpression *) args;
    const Name *name; // Of a variable, member or struct; or a literal as it was written.
    int height;
    bool is_implicit; // Not written: a conversion, or the 1 of `++`.
    bool gives_old_value;
    union {
        double number;
        GlslVariable *variable;
        GlslExpression *callee; // Until it is checked.
        GlslFunction *function;
        const GlslBuiltin *builtin;
        GlslStatement *members; // A block of declarations.
        int field;
        uint8_t lanes[4];
    };
};

enum { GLSL_CONST = 1, GLSL_IN = 2, GLSL_OUT = 4, GLSL_UNIFORM = 8 };

struct GlslVariable {
    const Name *name; // A parameter may have none.
    Span span;
    int qualifiers;
    GlslExpression *written_type, *declarator, *value; // The declarator is `a` or `a[3]`.
    const GlslType *type;                              // NULL if it has none that is known.
    bool is_global, is_assigned;
    int position;               // Of a global, among the items of the file.
    const GlslFailure *failure; // Why it has no type or value.
    int slot;                   // For the use of trace/.
};

typedef enum {
    GLSL_BLOCK,
    GLSL_DECLARATION,
    GLSL_EXPRESSION,
    GLSL_IF,
    GLSL_WHILE, // `for` too.
    GLSL_DO,
    GLSL_SWITCH,
    GLSL_CASE, // A label among the items of a switch; `default` has no expression.
    GLSL_BREAK,
    GLSL_CONTINUE,
    GLSL_RETURN,
    GLSL_DISCARD,
    // Only at the top of a file.
    GLSL_FUNCTION,
    GLSL_INTERFACE, // A block of uniforms, whose body declares them.
} GlslStatementKind;

struct GlslStatement {
    GlslStatementKind kind;
    Span span;
    int height;
    GlslExpression *expression; // The value, the condition, or the type that is declared.
    GlslExpression *step;
    GlslStatement *start, *body, *otherwise;
    GlslStatements items;
    GlslVariables variables;
    int qualifiers;
    GlslFunction *function;
    bool is_prototype;
    const GlslFailure *failure; // A mistake in it, which counts only if it is reached.
};

struct GlslFunction {
    const Name *name;
    Span span, head; // Of the name, and from the type to the closing parenthesis.
    GlslExpression *written_type;
    const GlslType *type;
    GlslVariables parameters;
    int position, body_position; // Among the items of the file: first declared, and defined.
    GlslTokens tokens;           // The body, which is parsed only when it is needed.
    GlslStatement *body;
    GlslFunction *overload;     // The one before it with the same name.
    const GlslFailure *failure; // In its signature.
    bool is_builtin;
    bool is_running; // For the use of trace/.
};

// Calls `visit` on each expression at or below this place.
typedef void GlslVisitor(void *context, const GlslExpression *expression);
void glsl_visit_expression(const GlslExpression *expression, GlslVisitor *visit, void *context);
void glsl_visit_statement(const GlslStatement *statement, GlslVisitor *visit, void *context);

// The variable that an assignment to this would change, or NULL.
GlslVariable *glsl_root_variable(const GlslExpression *target);

// The variable that an expression changes through its argument `index`, or NULL.
GlslVariable *glsl_changed_variable(const GlslExpression *expression, int index);

// The functions that a function calls, at any depth, and the globals that they use.
typedef struct {
    GlslUnit *unit;
    Map seen, assigned; // By the address of a function or a global.
    bool assigns_a_global;
} GlslEffects;

// A visitor that adds to a GlslEffects.
GlslVisitor glsl_note_effects;
void glsl_note_function(GlslEffects *effects, GlslFunction *function);
