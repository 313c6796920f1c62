// The types of names, operators, members and indices. An expression's type is set last, so one that
// has a type is whole and right.
#include <assert.h>

#include "glsl/check/check.h"
#include "glsl/parse/parse.h"

static const GlslType *with_base(GlslUnit *unit, const GlslType *type, GlslBase base) {
    return glsl_is_matrix(type) ? type : glsl_vector(unit, base, glsl_width(type));
}

bool check_converts(const GlslType *from, const GlslType *to) {
    if (from == to) return true;
    return glsl_is_integer(from) && glsl_is_basic(to) && !glsl_is_matrix(to) &&
           from->base < to->base && from->length == to->length;
}

void check_convert(GlslUnit *unit, GlslExpression **place, const GlslType *type) {
    if ((*place)->type == type) return;
    *place = tree_expression(unit, GLSL_CONSTRUCT, (*place)->span, *place, NULL);
    (*place)->type = type;
    (*place)->is_implicit = true;
}

void check_as(Checker *checker, GlslExpression **place, const GlslType *type) {
    const GlslType *given = check_expression(checker, *place);
    if (!check_converts(given, type))
        glsl_fail(checker->unit, (*place)->span, "this must be %s, not %s", type->name,
                  given->name);
    check_convert(checker->unit, place, type);
}

void check_target(Checker *checker, const GlslExpression *target) {
    GlslVariable *variable = glsl_root_variable(target);
    if (!variable || variable->qualifiers & (GLSL_CONST | GLSL_UNIFORM))
        glsl_fail(checker->unit, target->span, "this cannot be assigned to");
    variable->is_assigned = true;
}

static const GlslType *check_name(Checker *checker, GlslExpression *name) {
    const GlslMeaning *meaning = check_meaning(checker, name->name);
    if (!meaning || !meaning->variable)
        glsl_fail(checker->unit, name->span, "unknown name `%s` in GLSL", name->name->text);
    name->variable = meaning->variable;
    if (!name->variable->type) glsl_fail_again(checker->unit, name->variable->failure);
    return name->variable->type;
}

static bool is_number(const GlslType *type) {
    return glsl_is_basic(type) && type->base != GLSL_BOOL;
}

static const GlslType *product_type(GlslUnit *unit, const GlslType *a, const GlslType *b) {
    int inner = glsl_is_matrix(b) ? b->element->length : b->length;
    if (a->length != inner) return NULL;
    if (!glsl_is_matrix(b)) return a->element;
    return glsl_is_matrix(a) ? glsl_matrix(unit, b->length, a->element->length)
                             : glsl_vector(unit, GLSL_FLOAT, b->length);
}

// Brings two numbers to the same base.
static void balance(GlslUnit *unit, GlslExpression **pair) {
    const GlslType *a = pair[0]->type, *b = pair[1]->type;
    if (!is_number(a) || !is_number(b)) return;
    GlslBase base = a->base > b->base ? a->base : b->base;
    check_convert(unit, &pair[0], with_base(unit, a, base));
    check_convert(unit, &pair[1], with_base(unit, b, base));
}

// NULL if the operator does not take these.
static const GlslType *binary_type(GlslUnit *unit, GlslOperator op, GlslExpression **pair) {
    if (!glsl_is_shift(op)) balance(unit, pair);
    const GlslType *a = pair[0]->type, *b = pair[1]->type, *truth = glsl_vector(unit, GLSL_BOOL, 1);
    if (op >= GLSL_AND) return a == truth && b == truth ? truth : NULL;
    if (op >= GLSL_EQUAL) return a == b && a->leaf_count ? truth : NULL;
    if (!is_number(a) || !is_number(b)) return NULL;
    if (op >= GLSL_LESS) return !a->length && !b->length ? truth : NULL;
    if (op >= GLSL_REMAINDER && !(glsl_is_integer(a) && glsl_is_integer(b))) return NULL;
    if (glsl_is_shift(op)) return !b->length || a->length == b->length ? a : NULL;
    if (!a->length || !b->length) return a->length ? a : b;
    if (op == GLSL_MULTIPLY && (glsl_is_matrix(a) || glsl_is_matrix(b)))
        return product_type(unit, a, b);
    return a == b ? a : NULL;
}

static const GlslType *check_operator(Checker *checker, GlslExpression *expression) {
    GlslExpression **pair = expression->args.items, *target = pair[0];
    const GlslType *a = pair[0]->type, *b = pair[1]->type;
    assert(a && b);
    const GlslType *type = binary_type(checker->unit, expression->op, pair);
    bool assigns = expression->kind == GLSL_ASSIGN;
    if (!type || (assigns && (type != a || pair[0] != target)))
        glsl_fail(checker->unit, expression->span, "`%s%s` does not take %s and %s",
                  glsl_operator_spellings[expression->op], assigns ? "=" : "", a->name, b->name);
    return type;
}

static const GlslType *check_unary(Checker *checker, const GlslExpression *unary) {
    const GlslType *type = unary->args.items[0]->type;
    bool fits = unary->op == GLSL_NOT       ? type->base == GLSL_BOOL && !type->length
                : unary->op == GLSL_BIT_NOT ? glsl_is_integer(type)
                                            : is_number(type);
    if (!fits)
        glsl_fail(checker->unit, unary->span, "`%s` does not take %s",
                  glsl_operator_spellings[unary->op], type->name);
    return type;
}

static const GlslType *check_choice(Checker *checker, GlslExpression *choice) {
    GlslExpression **sides = choice->args.items + 1;
    check_as(checker, &choice->args.items[0], glsl_vector(checker->unit, GLSL_BOOL, 1));
    balance(checker->unit, sides);
    if (sides[0]->type != sides[1]->type)
        glsl_fail(checker->unit, choice->span, "one side of this choice is %s, and the other %s",
                  sides[0]->type->name, sides[1]->type->name);
    return sides[0]->type;
}

static bool read_lanes(GlslExpression *member, const char *letters, int width) {
    for (int i = 0; i < member->name->length; i++) {
        const char *letter = strchr(letters, member->name->text[i]);
        if (i == 4 || !letter || letter - letters >= width) return false;
        member->lanes[i] = (uint8_t)(letter - letters);
    }
    return true;
}

static const GlslType *check_member(Checker *checker, GlslExpression *member) {
    static const char *const letters[] = {"xyzw", "rgba", "stpq"};
    const GlslType *whole = member->args.items[0]->type;
    for (int i = 0; i < whole->fields.count; i++)
        if (whole->fields.items[i]->name == member->name)
            return glsl_part(whole, member->field = i);
    for (int i = 0; i < COUNT_OF(letters) && glsl_is_basic(whole) && !glsl_is_matrix(whole); i++) {
        if (!read_lanes(member, letters[i], glsl_width(whole))) continue;
        member->kind = whole->length ? GLSL_SWIZZLE : GLSL_CONSTRUCT;
        return glsl_vector(checker->unit, whole->base, member->name->length);
    }
    glsl_fail(checker->unit, member->span, "%s has no `.%s`", whole->name, member->name->text);
}

static const GlslType *check_index(Checker *checker, const GlslExpression *index) {
    const GlslType *whole = index->args.items[0]->type;
    if (!whole->element || whole->base == GLSL_SAMPLER)
        glsl_fail(checker->unit, index->span, "%s cannot be indexed", whole->name);
    const GlslType *type = index->args.count > 1 ? index->args.items[1]->type : NULL;
    if (!type || !glsl_is_integer(type) || type->length)
        glsl_fail(checker->unit, index->span, "an index must be an int");
    return whole->element;
}

static const GlslType *type_of(Checker *checker, GlslExpression *expression) {
    GlslExpression **args = expression->args.items;
    switch (expression->kind) {
    case GLSL_NAME: return check_name(checker, expression);
    case GLSL_UNARY: return check_unary(checker, expression);
    case GLSL_BINARY: return check_operator(checker, expression);
    case GLSL_CHOICE: return check_choice(checker, expression);
    case GLSL_SEQUENCE: return args[1]->type;
    case GLSL_MEMBER: return check_member(checker, expression);
    case GLSL_INDEX: return check_index(checker, expression);
    case GLSL_CALL: check_call(checker, expression); return expression->type;
    case GLSL_ASSIGN:
        check_target(checker, args[0]);
        if (expression->op != GLSL_PLAIN) return check_operator(checker, expression);
        check_as(checker, &args[1], args[0]->type);
        return args[0]->type;
    default: glsl_fail(checker->unit, expression->span, "this is not a value");
    }
}

const GlslType *check_expression(Checker *checker, GlslExpression *expression) {
    if (expression->type) return expression->type;
    glsl_spend(checker->unit, 5);
    LIST_EACH (arg, &expression->args) check_expression(checker, *arg);
    return expression->type = type_of(checker, expression);
}
