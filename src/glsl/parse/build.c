// Makes the nodes of the tree, and keeps it low enough to be walked by recursion.
#include "glsl/parse/parse.h"

static void rise_above(GlslUnit *unit, int *height, int below, Span span) {
    if (below >= *height) *height = below + 1;
    if (*height > GLSL_MAX_NESTING)
        glsl_fail(unit, span, "this is nested more than %d deep", GLSL_MAX_NESTING);
}

GlslExpression *tree_argument(GlslUnit *unit, GlslExpression *whole, GlslExpression *arg) {
    if (!arg) return whole;
    rise_above(unit, &whole->height, arg->height, arg->span);
    LIST_PUSH(unit->arena, &whole->args, arg);
    return whole;
}

GlslExpression *tree_expression(GlslUnit *unit, GlslExpressionKind kind, Span span,
                                GlslExpression *a, GlslExpression *b) {
    GlslExpression *expression = ARENA_NEW(unit->arena, GlslExpression);
    *expression = (GlslExpression){kind, .span = span};
    return tree_argument(unit, tree_argument(unit, expression, a), b);
}

GlslExpression *tree_operator(GlslUnit *unit, GlslExpressionKind kind, GlslOperator op, Span span,
                              GlslExpression *a, GlslExpression *b) {
    GlslExpression *expression = tree_expression(unit, kind, span, a, b);
    expression->op = op;
    return expression;
}

GlslExpression *tree_named(GlslUnit *unit, GlslExpressionKind kind, Span span, const Name *name,
                           GlslExpression *a) {
    GlslExpression *expression = tree_expression(unit, kind, span, a, NULL);
    expression->name = name;
    return expression;
}

GlslExpression *tree_literal(GlslUnit *unit, Span span, GlslBase base, double number) {
    GlslExpression *literal = tree_expression(unit, GLSL_LITERAL, span, NULL, NULL);
    literal->type = glsl_vector(unit, base, 1);
    literal->number = number;
    return literal;
}

GlslExpression *tree_increment(GlslUnit *unit, GlslOperator op, Span span, GlslExpression *target,
                               bool gives_old_value) {
    GlslExpression *one = tree_literal(unit, span, GLSL_INT, 1);
    GlslExpression *increment = tree_operator(unit, GLSL_ASSIGN, op, span, target, one);
    increment->is_implicit = true;
    increment->gives_old_value = gives_old_value;
    return increment;
}

GlslExpression *tree_call(GlslUnit *unit, Span span, GlslExpression *callee, GlslExpression *args) {
    GlslExpression *call = args ?: tree_expression(unit, GLSL_CALL, span, NULL, NULL);
    rise_above(unit, &call->height, callee->height, span);
    call->kind = GLSL_CALL;
    call->span = span;
    call->callee = callee;
    return call;
}

GlslExpression *tree_struct(GlslUnit *unit, Span span, const Name *name, GlslStatement *members) {
    GlslExpression *type = tree_named(unit, GLSL_STRUCT_TYPE, span, name, NULL);
    type->members = members;
    members->span = span;
    rise_above(unit, &type->height, members->height, span);
    return type;
}

GlslStatement *tree_statement(GlslUnit *unit, GlslStatement model) {
    const GlslStatement *children[] = {model.start, model.body, model.otherwise};
    for (int i = 0; i < COUNT_OF(children); i++)
        if (children[i]) rise_above(unit, &model.height, children[i]->height, model.span);
    if (model.expression) rise_above(unit, &model.height, model.expression->height, model.span);
    return arena_copy(unit->arena, &model, sizeof model);
}

GlslStatement *tree_item(GlslUnit *unit, GlslStatement *block, GlslStatement *item) {
    if (!block) block = tree_statement(unit, (GlslStatement){GLSL_BLOCK});
    if (!item) return block;
    rise_above(unit, &block->height, item->height, item->span);
    LIST_PUSH(unit->arena, &block->items, item);
    return block;
}

GlslStatement *tree_variable(GlslUnit *unit, GlslStatement *declaration, GlslExpression *declarator,
                             GlslExpression *value) {
    const GlslExpression *name = declarator;
    while (name && name->kind == GLSL_INDEX) name = name->args.items[0];
    GlslVariable variable = {name ? name->name : NULL,
                             name ? name->span : declaration->span,
                             declaration->qualifiers,
                             declaration->expression,
                             declarator,
                             value};
    LIST_PUSH(unit->arena, &declaration->variables,
              arena_copy(unit->arena, &variable, sizeof variable));
    return declaration;
}

GlslStatement *tree_tested_body(GlslUnit *unit, GlslStatement *declaration, GlslStatement *body) {
    const GlslVariable *variable = declaration->variables.items[0];
    Span span = variable->span;
    GlslExpression *name = tree_named(unit, GLSL_NAME, span, variable->name, NULL);
    GlslStatement test = {GLSL_IF, span,
                          .expression = tree_operator(unit, GLSL_UNARY, GLSL_NOT, span, name, NULL),
                          .body = tree_statement(unit, (GlslStatement){GLSL_BREAK, span})};
    GlslStatement *block = tree_item(unit, NULL, declaration);
    block->span = body->span;
    return tree_item(unit, tree_item(unit, block, tree_statement(unit, test)), body);
}

GlslStatement *tree_function(GlslUnit *unit, Span head, const GlslStatement *type,
                             const GlslExpression *name, const GlslStatement *parameters) {
    GlslFunction *function = ARENA_NEW(unit->arena, GlslFunction);
    *function = (GlslFunction){name->name, name->span, head, type->expression};
    LIST_EACH (parameter, &parameters->items) {
        const Name *word = (*parameter)->expression->name;
        if (!word || strcmp(word->text, "void") != 0)
            LIST_PUSH(unit->arena, &function->parameters, (*parameter)->variables.items[0]);
    }
    return tree_statement(unit, (GlslStatement){GLSL_FUNCTION, head, .function = function});
}
