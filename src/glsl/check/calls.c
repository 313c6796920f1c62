// What a call means: a constructor, `.length()`, or the function or built-in that needs the fewest
// conversions. The file's own function wins a tie, since shaders often define what old GLSL lacked.
#include "glsl/check/builtins.h"
#include "glsl/check/check.h"

static void check_basic_constructor(GlslUnit *unit, const GlslExpression *call,
                                    const GlslType *type) {
    int count = 0, wanted = glsl_width(type);
    LIST_EACH (arg, &call->args) {
        if (!glsl_is_basic((*arg)->type))
            glsl_fail(unit, (*arg)->span, "%s cannot be made of %s", type->name,
                      (*arg)->type->name);
        if (count >= wanted)
            glsl_fail(unit, (*arg)->span, "%s is given more than %d numbers", type->name, wanted);
        count += glsl_width((*arg)->type);
    }
    const GlslType *only = call->args.count == 1 ? call->args.items[0]->type : NULL;
    bool fills = only && (!only->length || (glsl_is_matrix(only) && glsl_is_matrix(type)));
    if (count < wanted && !fills)
        glsl_fail(unit, call->span, "%s needs %d numbers, and is given %d", type->name, wanted,
                  count);
}

void check_constructor(Checker *checker, GlslExpression *call, const GlslType *type) {
    GlslUnit *unit = checker->unit;
    if (type->base == GLSL_ARRAY && !type->length)
        type = glsl_array(unit, type->element, call->args.count ?: 1, call->span);
    if (glsl_is_basic(type)) {
        check_basic_constructor(unit, call, type);
    } else {
        if (!type->leaf_count) glsl_fail(unit, call->span, "%s cannot be made", type->name);
        if (call->args.count != type->length)
            glsl_fail(unit, call->span, "%s has %d parts, and is given %d", type->name,
                      type->length, call->args.count);
        for (int i = 0; i < type->length; i++)
            check_as(checker, &call->args.items[i], glsl_part(type, i));
    }
    call->kind = GLSL_CONSTRUCT;
    call->type = type;
}

static void check_length(Checker *checker, GlslExpression *call) {
    const GlslExpression *method = call->callee;
    const GlslType *type = check_expression(checker, method->args.items[0]);
    if (strcmp(method->name->text, "length") != 0 || call->args.count || !type->element)
        glsl_fail(checker->unit, call->span, "%s has no `.%s()`", type->name, method->name->text);
    call->kind = GLSL_LITERAL;
    call->number = type->length;
    call->type = glsl_vector(checker->unit, GLSL_INT, 1);
}

// How many arguments must be converted, or -1 if they do not fit.
static int cost_of(const GlslFunction *function, const GlslExpression *call) {
    if (function->failure || function->parameters.count != call->args.count) return -1;
    int cost = 0;
    for (int i = 0; i < call->args.count; i++) {
        const GlslVariable *parameter = function->parameters.items[i];
        const GlslType *given = call->args.items[i]->type;
        if (given == parameter->type) continue;
        if (parameter->qualifiers & GLSL_OUT || !check_converts(given, parameter->type)) return -1;
        cost++;
    }
    return cost;
}

static _Noreturn void refuse_call(Checker *checker, const GlslExpression *call,
                                  const GlslFunction *seen) {
    GlslUnit *unit = checker->unit;
    const char *name = call->callee->name->text, *types = "";
    if (seen && seen->failure) glsl_fail_again(unit, seen->failure);
    if (!seen && !builtin_exists(name))
        glsl_fail(unit, call->callee->span, "unknown function `%s` in GLSL", name);
    for (int i = 0; i < call->args.count && i < 16; i++)
        types = arena_format(unit->arena, "%s%s%s", types, i ? ", " : "",
                             call->args.items[i]->type->name);
    glsl_fail(unit, call->span, "no `%s` takes (%s)", name, types);
}

// Other languages have these for vectors only.
static void simplify_scalar_call(GlslUnit *unit, GlslExpression *call) {
    GlslExpression **args = call->args.items;
    const GlslBuiltin *builtin = call->builtin;
    if (builtin->how == BY_SELECTING) {
        GlslExpression *no = args[0];
        args[0] = args[2];
        args[2] = no;
        call->kind = GLSL_CHOICE;
    } else if (builtin->how == BY_OPERATION && builtin->op == OP_DOT) {
        call->kind = GLSL_BINARY;
        call->op = GLSL_MULTIPLY;
    } else if (builtin->how == BY_OPERATION && builtin->op == OP_NORMALIZE) {
        call->builtin = builtin_match(unit, glsl_name(unit, "sign"), call).builtin;
    }
}

static void call_builtin(Checker *checker, GlslExpression *call, const BuiltinMatch *match) {
    for (int i = 0; i < call->args.count; i++) {
        if (builtin_sets(match->builtin, i)) check_target(checker, call->args.items[i]);
        check_convert(checker->unit, &call->args.items[i], match->parameters[i]);
    }
    call->kind = GLSL_BUILTIN;
    call->builtin = match->builtin;
    call->type = match->result;
    if (!call->args.items[0]->type->length) simplify_scalar_call(checker->unit, call);
}

static void call_function(Checker *checker, GlslExpression *call, GlslFunction *function) {
    for (int i = 0; i < call->args.count; i++) {
        const GlslVariable *parameter = function->parameters.items[i];
        if (parameter->qualifiers & GLSL_OUT) check_target(checker, call->args.items[i]);
        check_convert(checker->unit, &call->args.items[i], parameter->type);
    }
    call->function = function;
    call->type = function->type;
}

static void choose_function(Checker *checker, GlslExpression *call) {
    const Name *name = call->callee->name;
    BuiltinMatch match = builtin_match(checker->unit, name, call);
    GlslFunction *best = NULL, *seen = NULL;
    int least = match.cost;
    for (GlslFunction *function = map_get(&checker->unit->overloads, (uintptr_t)name); function;
         function = function->overload) {
        glsl_spend(checker->unit, 1);
        if (function->position > checker->position) continue;
        seen = function;
        int cost = cost_of(function, call);
        if (cost < 0 || (least >= 0 && cost > least)) continue;
        best = function;
        least = cost;
    }
    if (best)
        call_function(checker, call, best);
    else if (match.cost >= 0)
        call_builtin(checker, call, &match);
    else
        refuse_call(checker, call, seen);
}

void check_call(Checker *checker, GlslExpression *call) {
    const GlslType *type = check_type_or_not(checker, call->callee);
    if (type)
        check_constructor(checker, call, type);
    else if (call->callee->kind == GLSL_MEMBER)
        check_length(checker, call);
    else if (call->callee->kind == GLSL_NAME)
        choose_function(checker, call);
    else
        glsl_fail(checker->unit, call->callee->span, "this cannot be called");
}
