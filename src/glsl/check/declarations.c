// Scopes, types as they are written, and declarations of variables and functions. A declaration
// with a mistake still declares its name, and the mistake comes up when that name is used.
#include "glsl/check/check.h"

typedef struct {
    Checker *checker;
    GlslVariable *variable;
    GlslFunction *function;
} Job;

const GlslMeaning *check_meaning(const Checker *checker, const Name *name) {
    const GlslMeaning *meaning = map_get(&checker->unit->meanings, (uintptr_t)name);
    while (meaning && meaning->position > checker->position) meaning = meaning->hidden;
    return meaning && (meaning->variable || meaning->type) ? meaning : NULL;
}

void check_declare(Checker *checker, const Name *name, GlslMeaning meaning) {
    GlslUnit *unit = checker->unit;
    if (!name) return;
    meaning.position = checker->function ? 0 : checker->position;
    meaning.hidden =
        map_get(&unit->meanings, (uintptr_t)name) ?: ARENA_NEW(unit->arena, GlslMeaning);
    map_put(unit->arena, &unit->meanings, (uintptr_t)name,
            arena_copy(unit->arena, &meaning, sizeof meaning));
    if (checker->function) LIST_PUSH(unit->arena, &checker->locals, name);
}

void check_leave_scope(Checker *checker, int local_count) {
    Map *meanings = &checker->unit->meanings;
    while (checker->locals.count > local_count) {
        uintptr_t key = (uintptr_t)checker->locals.items[--checker->locals.count];
        const GlslMeaning *meaning = map_get(meanings, key);
        map_put(checker->unit->arena, meanings, key, meaning->hidden);
    }
}

// In `a[2][3]` the last brackets are nearest to the element.
static const GlslType *with_lengths(Checker *checker, GlslExpression *written,
                                    const GlslType *type) {
    for (; written && written->kind == GLSL_INDEX; written = written->args.items[0]) {
        double length = 0;
        if (written->args.count > 1) {
            GlslExpression *given = written->args.items[1];
            if (!given->type) check_expression(checker, given);
            length = check_constant(checker->unit, given);
            if (!glsl_is_integer(given->type) || !(length >= 1 && length <= GLSL_MAX_LEAVES))
                glsl_fail(checker->unit, given->span,
                          "an array's length must be a whole number from 1 to %d", GLSL_MAX_LEAVES);
        }
        type = glsl_array(checker->unit, type, (int)length, written->span);
    }
    return type;
}

static const GlslType *type_of(Checker *checker, GlslExpression *written) {
    const GlslType *type = check_type_or_not(checker, written);
    if (!type)
        glsl_fail(checker->unit, written->span, "unknown type `%.*s`", span_length(written->span),
                  span_text(written->span));
    return type;
}

static const GlslType *declared_type(Checker *checker, const GlslVariable *variable) {
    const GlslType *type =
        with_lengths(checker, variable->declarator, type_of(checker, variable->written_type));
    if (type->base == GLSL_VOID) glsl_fail(checker->unit, variable->span, "this cannot be `void`");
    if (type->base == GLSL_ARRAY && !type->length && !variable->value)
        glsl_fail(checker->unit, variable->span, "this array needs a length");
    return type;
}

static const GlslType *struct_type(Checker *checker, const GlslExpression *written) {
    GlslUnit *unit = checker->unit;
    GlslType *type = ARENA_NEW(unit->arena, GlslType);
    *type = (GlslType){GLSL_STRUCT, written->name ? written->name->text : "struct"};
    LIST_EACH (member, &written->members->items)
        LIST_EACH (field, &(*member)->variables) {
            (*field)->value = NULL;
            (*field)->type = declared_type(checker, *field);
            LIST_PUSH(unit->arena, &type->fields, *field);
            if ((type->leaf_count += (*field)->type->leaf_count) > GLSL_MAX_LEAVES)
                glsl_fail(unit, (*field)->span, "a struct cannot hold more than %d values",
                          GLSL_MAX_LEAVES);
        }
    type->length = type->fields.count;
    check_declare(checker, written->name, (GlslMeaning){.type = type});
    return type;
}

const GlslType *check_type_or_not(Checker *checker, GlslExpression *written) {
    if (written->type) return written->kind == GLSL_LITERAL ? NULL : written->type;
    if (written->kind == GLSL_STRUCT_TYPE) return written->type = struct_type(checker, written);
    const GlslExpression *root = written;
    while (root->kind == GLSL_INDEX) root = root->args.items[0];
    if (root->kind != GLSL_NAME) return NULL;
    const GlslMeaning *meaning = check_meaning(checker, root->name);
    const GlslType *type = meaning ? meaning->type : glsl_type_named(checker->unit, root->name);
    return written->type = type ? with_lengths(checker, written, type) : NULL;
}

static void check_initializer(Checker *checker, GlslExpression **place, const GlslType *type) {
    GlslExpression *value = *place;
    if (value->kind != GLSL_BRACES) {
        check_as(checker, place, type);
        return;
    }
    if (!type->length || value->args.count != type->length)
        glsl_fail(checker->unit, value->span, "%s does not have %d parts", type->name,
                  value->args.count);
    for (int i = 0; i < type->length; i++)
        check_initializer(checker, &value->args.items[i], glsl_part(type, i));
    check_constructor(checker, value, type);
}

static void check_variable(GlslUnit *unit, void *context) {
    const Job *job = context;
    GlslVariable *variable = job->variable;
    const GlslType *type = declared_type(job->checker, variable);
    if (type->base == GLSL_ARRAY && !type->length) {
        GlslExpression *value = variable->value;
        int length = value->kind == GLSL_BRACES ? value->args.count
                                                : check_expression(job->checker, value)->length;
        type = glsl_array(unit, type->element, length ?: 1, variable->span);
    }
    variable->type = type;
    if (variable->value) check_initializer(job->checker, &variable->value, type);
}

static void check_lone_struct(GlslUnit *unit, void *context) {
    (void)unit;
    const Job *job = context;
    type_of(job->checker, job->variable->written_type);
}

void check_declaration(Checker *checker, GlslStatement *declaration) {
    GlslUnit *unit = checker->unit;
    GlslVariable lone = {.written_type = declaration->expression};
    if (!declaration->variables.count && !glsl_try(unit, check_lone_struct, &(Job){checker, &lone}))
        declaration->failure = unit->failure;
    LIST_EACH (item, &declaration->variables) {
        GlslVariable *variable = *item;
        variable->is_global = !checker->function;
        variable->position = checker->position;
        if (!glsl_try(unit, check_variable, &(Job){checker, variable}))
            variable->failure = unit->failure;
        check_declare(checker, variable->name, (GlslMeaning){variable});
        if (variable->is_global) LIST_PUSH(unit->arena, &unit->globals, variable);
    }
}

static void check_signature(GlslUnit *unit, void *context) {
    const Job *job = context;
    GlslFunction *function = job->function;
    LIST_EACH (parameter, &function->parameters) {
        if (!((*parameter)->qualifiers & GLSL_OUT)) (*parameter)->qualifiers |= GLSL_IN;
        (*parameter)->type = declared_type(job->checker, *parameter);
    }
    const GlslType *type = type_of(job->checker, function->written_type);
    if (type->base == GLSL_ARRAY && !type->length)
        glsl_fail(unit, function->written_type->span, "this array needs a length");
    function->type = type;
}

static bool same_parameters(const GlslFunction *a, const GlslFunction *b) {
    if (a->failure || b->failure || a->parameters.count != b->parameters.count) return false;
    for (int i = 0; i < a->parameters.count; i++)
        if (a->parameters.items[i]->type != b->parameters.items[i]->type) return false;
    return true;
}

// A definition takes the place of its prototype.
static GlslFunction *declare_function(Checker *checker, GlslFunction *function) {
    GlslUnit *unit = checker->unit;
    if (!glsl_try(unit, check_signature, &(Job){checker, .function = function}))
        function->failure = unit->failure;
    function->position = function->body_position = checker->position;
    function->overload = map_get(&unit->overloads, (uintptr_t)function->name);
    for (GlslFunction *earlier = function->overload; earlier; earlier = earlier->overload) {
        glsl_spend(unit, 1);
        if (!same_parameters(earlier, function)) continue;
        if (!function->tokens.count) return earlier;
        if (earlier->tokens.count || earlier->type != function->type)
            glsl_fail(unit, function->span, "`%s` is already defined with these parameters",
                      function->name->text);
        function->position = earlier->position;
        function->overload = earlier->overload;
        *earlier = *function;
        return earlier;
    }
    map_put(unit->arena, &unit->overloads, (uintptr_t)function->name, function);
    LIST_PUSH(unit->arena, &unit->functions, function);
    return function;
}

void check_item(GlslUnit *unit, GlslStatement *item, int position) {
    Checker checker = {unit, .position = position};
    if (item->kind == GLSL_FUNCTION) item->function = declare_function(&checker, item->function);
    if (item->kind == GLSL_DECLARATION) check_declaration(&checker, item);
    if (item->kind != GLSL_INTERFACE) return;
    LIST_EACH (member, &item->body->items) {
        LIST_EACH (variable, &(*member)->variables) (*variable)->qualifiers |= item->qualifiers;
        check_declaration(&checker, *member);
    }
}
