// Walks over the tree. They may recurse, since the parser limits its height.
#include "glsl/tree.h"

#include "glsl/check/builtins.h"
#include "glsl/unit.h"

const char *const glsl_operator_spellings[GLSL_OPERATOR_COUNT] = {
    "",  "+",  "-", "*",  "/",  "%",  "<<", ">>", "&",  "^", "|",
    "<", "<=", ">", ">=", "==", "!=", "&&", "^^", "||", "!", "~"};

void glsl_visit_expression(const GlslExpression *expression, GlslVisitor *visit, void *context) {
    if (!expression) return;
    LIST_EACH (arg, &expression->args) glsl_visit_expression(*arg, visit, context);
    if (expression->type) visit(context, expression);
}

void glsl_visit_statement(const GlslStatement *statement, GlslVisitor *visit, void *context) {
    if (!statement) return;
    glsl_visit_statement(statement->start, visit, context);
    if (statement->kind != GLSL_DECLARATION)
        glsl_visit_expression(statement->expression, visit, context);
    LIST_EACH (variable, &statement->variables)
        glsl_visit_expression((*variable)->value, visit, context);
    LIST_EACH (item, &statement->items) glsl_visit_statement(*item, visit, context);
    glsl_visit_statement(statement->body, visit, context);
    glsl_visit_statement(statement->otherwise, visit, context);
    glsl_visit_expression(statement->step, visit, context);
}

GlslVariable *glsl_root_variable(const GlslExpression *target) {
    while (target->kind == GLSL_MEMBER || target->kind == GLSL_INDEX ||
           target->kind == GLSL_SWIZZLE)
        target = target->args.items[0];
    return target->kind == GLSL_NAME ? target->variable : NULL;
}

GlslVariable *glsl_changed_variable(const GlslExpression *expression, int index) {
    bool is_changed = expression->kind == GLSL_ASSIGN && index == 0;
    if (expression->kind == GLSL_CALL)
        is_changed = expression->function->parameters.items[index]->qualifiers & GLSL_OUT;
    if (expression->kind == GLSL_BUILTIN) is_changed = builtin_sets(expression->builtin, index);
    return is_changed ? glsl_root_variable(expression->args.items[index]) : NULL;
}

static void note_body(GlslUnit *unit, void *context) {
    glsl_body(unit, context);
}

void glsl_note_function(GlslEffects *effects, GlslFunction *function) {
    GlslUnit *unit = effects->unit;
    if (map_get(&effects->seen, (uintptr_t)function)) return;
    map_put(unit->arena, &effects->seen, (uintptr_t)function, function);
    glsl_spend(unit, 1);
    if (glsl_try(unit, note_body, function))
        glsl_visit_statement(function->body, glsl_note_effects, effects);
}

void glsl_note_effects(void *context, const GlslExpression *expression) {
    GlslEffects *effects = context;
    Arena *arena = effects->unit->arena;
    if (expression->kind == GLSL_CALL) glsl_note_function(effects, expression->function);
    if (expression->kind == GLSL_NAME && expression->variable->is_global)
        map_put(arena, &effects->seen, (uintptr_t)expression->variable, expression->variable);
    for (int i = 0; i < expression->args.count; i++) {
        const GlslVariable *changed = glsl_changed_variable(expression, i);
        if (!changed || !changed->is_global) continue;
        map_put(arena, &effects->assigned, (uintptr_t)changed, changed);
        effects->assigns_a_global = true;
    }
}
