// Checks statements, and keeps each mistake in the statement that holds it.
#include "glsl/check/check.h"

typedef struct {
    Checker *checker;
    GlslStatement *statement;
} Job;

static void check_return(Checker *checker, GlslStatement *statement) {
    const GlslType *type = checker->function->type;
    if (statement->expression)
        check_as(checker, &statement->expression, type);
    else if (type->base != GLSL_VOID)
        glsl_fail(checker->unit, statement->span, "`return` needs a %s here", type->name);
}

static void check_selector(Checker *checker, GlslExpression *selector) {
    const GlslType *type = check_expression(checker, selector);
    if (!glsl_is_integer(type) || type->length)
        glsl_fail(checker->unit, selector->span, "`switch` and `case` need an int, not %s",
                  type->name);
}

// All of a statement but the statements inside it.
static void check_head(GlslUnit *unit, void *context) {
    Checker *checker = ((Job *)context)->checker;
    GlslStatement *statement = ((Job *)context)->statement;
    GlslStatementKind kind = statement->kind;
    int depth = checker->loop_depth + (kind == GLSL_BREAK ? checker->switch_depth : 0);
    if ((kind == GLSL_BREAK || kind == GLSL_CONTINUE) && !depth)
        glsl_fail(unit, statement->span, "this is not inside a loop");
    if (kind == GLSL_RETURN) check_return(checker, statement);
    if (statement->step) check_expression(checker, statement->step);
    if (!statement->expression || kind == GLSL_RETURN) return;
    if (kind == GLSL_EXPRESSION)
        check_expression(checker, statement->expression);
    else if (kind == GLSL_SWITCH || kind == GLSL_CASE)
        check_selector(checker, statement->expression);
    else
        check_as(checker, &statement->expression, glsl_vector(unit, GLSL_BOOL, 1));
    if (kind == GLSL_CASE) check_constant(unit, statement->expression);
}

static void check_statement(Checker *checker, GlslStatement *statement);

static void check_scoped(Checker *checker, GlslStatement *statement) {
    int local_count = checker->locals.count;
    if (statement) check_statement(checker, statement);
    check_leave_scope(checker, local_count);
}

static void check_statement(Checker *checker, GlslStatement *statement) {
    if (statement->kind == GLSL_DECLARATION) {
        check_declaration(checker, statement);
        return;
    }
    int local_count = checker->locals.count;
    int loops = statement->kind == GLSL_WHILE || statement->kind == GLSL_DO;
    if (statement->start) check_statement(checker, statement->start);
    if (!glsl_try(checker->unit, check_head, &(Job){checker, statement}))
        statement->failure = checker->unit->failure;
    LIST_EACH (item, &statement->items) check_statement(checker, *item);
    checker->loop_depth += loops;
    checker->switch_depth += statement->kind == GLSL_SWITCH;
    check_scoped(checker, statement->body);
    checker->loop_depth -= loops;
    checker->switch_depth -= statement->kind == GLSL_SWITCH;
    check_scoped(checker, statement->otherwise);
    check_leave_scope(checker, local_count);
}

// The names that the definition of a built-in has for types; see builtins.h.
static void declare_generic_types(Checker *checker) {
    GlslUnit *unit = checker->unit;
    const GlslFunction *function = checker->function;
    const GlslType *first = function->parameters.items[0]->type;
    int width = glsl_is_vector(first) ? first->length : 1;
    const GlslType *types[] = {function->type, glsl_vector(unit, GLSL_INT, width),
                               glsl_vector(unit, GLSL_UINT, width)};
    for (int i = 0; i < COUNT_OF(types); i++)
        check_declare(checker, glsl_name(unit, (char[]){"TIU"[i], 0}),
                      (GlslMeaning){.type = types[i]});
}

void check_body(GlslUnit *unit, GlslFunction *function, GlslStatement *body) {
    Checker checker = {unit, function, function->body_position};
    if (function->is_builtin) declare_generic_types(&checker);
    LIST_EACH (parameter, &function->parameters)
        check_declare(&checker, (*parameter)->name, (GlslMeaning){*parameter});
    check_statement(&checker, body);
    check_leave_scope(&checker, 0);
}
