// Expressions, and the places that they assign to.
#include <math.h>

#include "glsl/trace/tracing.h"

// A variable or a part of one, with its indices worked out.
typedef struct Place {
    const GlslExpression *expression;
    const struct Place *whole;
    GlslLeaf index;
} Place;

// The items that an index can reach. One outside the array gives the nearest.
static Interval reach_of(Tracing *tracing, GlslLeaf index, const GlslType *whole) {
    Interval range = integer_range(tracing, index);
    range = (Interval){fmin(fmax(range.low, 0), whole->length - 1),
                       fmin(fmax(range.high, 0), whole->length - 1)};
    if (range.low == range.high) return range;
    if (tracing->now.wants_constants) glsl_fail(tracing->unit, tracing->now.span, "a live index");
    tracing->open_ends++;
    return range;
}

static const Node *compare_index(Tracing *tracing, GlslOperator op, GlslLeaf index, int item) {
    return integer_operate(tracing, op, index, integer_constant(tracing, index.base, item)).node;
}

static GlslValue pick(Tracing *tracing, GlslValue whole, GlslLeaf index, int first, int last) {
    if (first == last) return tracing_part(tracing, whole, first);
    int middle = (first + last) / 2;
    GlslValue a = pick(tracing, whole, index, first, middle);
    GlslValue b = pick(tracing, whole, index, middle + 1, last);
    const Node *is_early = compare_index(tracing, GLSL_LESS_EQUAL, index, middle);
    return (GlslValue){a.type,
                       leaves_select(tracing, is_early, a.leaves, b.leaves, a.type->leaf_count)};
}

static GlslValue part_of(Tracing *tracing, const GlslExpression *access, GlslValue whole,
                         GlslLeaf index) {
    if (access->kind == GLSL_MEMBER) return tracing_part(tracing, whole, access->field);
    if (access->kind == GLSL_INDEX) {
        Interval reach = reach_of(tracing, index, whole.type);
        return pick(tracing, whole, index, (int)reach.low, (int)reach.high);
    }
    GlslLeaf lanes[4];
    for (int i = 0; i < glsl_width(access->type); i++)
        lanes[i] = tracing_lane(tracing, whole, access->lanes[i]);
    return tracing_gather(tracing, access->type, lanes);
}

static GlslValue with_item(Tracing *tracing, GlslValue whole, GlslLeaf index, GlslValue item) {
    Interval reach = reach_of(tracing, index, whole.type);
    if (reach.low == reach.high && index.node->op == OP_CONSTANT)
        return index.node->values[0] == reach.low
                   ? tracing_with_part(tracing, whole, (int)reach.low, item)
                   : whole;
    GlslValue *items = ARENA_ARRAY(tracing->arena, GlslValue, whole.type->length);
    for (int i = 0; i < whole.type->length; i++) {
        items[i] = tracing_part(tracing, whole, i);
        items[i].leaves = leaves_select(tracing, compare_index(tracing, GLSL_EQUAL, index, i),
                                        item.leaves, items[i].leaves, item.type->leaf_count);
    }
    return tracing_compose(tracing, whole.type, items);
}

static GlslLeaf index_of(Tracing *tracing, const GlslExpression *access) {
    if (access->kind != GLSL_INDEX) return (GlslLeaf){0};
    return tracing_evaluate(tracing, access->args.items[1]).leaves[0];
}

static const Place *place_of(Tracing *tracing, const GlslExpression *expression) {
    Place *place = ARENA_NEW(tracing->scratch, Place);
    place->expression = expression;
    if (expression->kind != GLSL_NAME) place->whole = place_of(tracing, expression->args.items[0]);
    place->index = index_of(tracing, expression);
    return place;
}

static GlslValue read_place(Tracing *tracing, const Place *place) {
    const GlslExpression *access = place->expression;
    if (!place->whole) return tracing_read(tracing, access->variable, access->span);
    return part_of(tracing, access, read_place(tracing, place->whole), place->index);
}

static void write_place(Tracing *tracing, const Place *place, GlslValue value) {
    const GlslExpression *access = place->expression;
    if (!place->whole) {
        slots_set(tracing, access->variable, value);
        return;
    }
    GlslValue whole = read_place(tracing, place->whole);
    if (access->kind == GLSL_MEMBER)
        whole = tracing_with_part(tracing, whole, access->field, value);
    if (access->kind == GLSL_INDEX) whole = with_item(tracing, whole, place->index, value);
    for (int i = 0; access->kind == GLSL_SWIZZLE && i < glsl_width(access->type); i++)
        whole = tracing_with_part(tracing, whole, access->lanes[i],
                                  access->type->length ? tracing_part(tracing, value, i) : value);
    write_place(tracing, place->whole, whole);
}

// The target is read after the right side has run, as Mesa and glslang have it.
static GlslValue assign(Tracing *tracing, const GlslExpression *assignment) {
    const Place *place = place_of(tracing, assignment->args.items[0]);
    GlslValue value = tracing_evaluate(tracing, assignment->args.items[1]), old = value;
    if (assignment->op != GLSL_PLAIN) {
        old = read_place(tracing, place);
        value = tracing_binary(tracing, assignment->op, assignment->type, old, value);
    }
    write_place(tracing, place, value);
    return assignment->gives_old_value ? old : value;
}

typedef struct {
    const GlslExpression *sides[2]; // By whether the condition holds. NULL gives the condition.
    GlslValue values[2];
} Choice;

static void run_side(Tracing *tracing, void *context, bool holds) {
    Choice *choice = context;
    const GlslType *truth = glsl_vector(tracing->unit, GLSL_BOOL, 1);
    choice->values[holds] =
        choice->sides[holds]
            ? tracing_evaluate(tracing, choice->sides[holds])
            : tracing_leaf(tracing, truth,
                           (GlslLeaf){ir_boolean(tracing->graph, holds), GLSL_BOOL});
}

static GlslValue choose(Tracing *tracing, const GlslExpression *whole, const GlslExpression *yes,
                        const GlslExpression *no) {
    const Node *condition = tracing_condition(tracing, whole->args.items[0]);
    Choice choice = {{no, yes}};
    flow_branch(tracing, condition, run_side, &choice);
    if (condition->op == OP_CONSTANT) return choice.values[condition == tracing->yes];
    return (GlslValue){whole->type,
                       leaves_select(tracing, condition, choice.values[1].leaves,
                                     choice.values[0].leaves, whole->type->leaf_count)};
}

static GlslValue call(Tracing *tracing, const GlslExpression *expression, GlslFunction *function) {
    int count = expression->args.count;
    GlslValue *args = ARENA_ARRAY(tracing->scratch, GlslValue, count);
    const Place **places = ARENA_ARRAY(tracing->scratch, const Place *, count);
    for (int i = 0; i < count; i++) {
        const GlslExpression *arg = expression->args.items[i];
        int qualifiers = function->parameters.items[i]->qualifiers;
        if (qualifiers & GLSL_OUT) places[i] = place_of(tracing, arg);
        if (qualifiers & GLSL_IN)
            args[i] = places[i] ? read_place(tracing, places[i]) : tracing_evaluate(tracing, arg);
    }
    GlslValue result = tracing_invoke(tracing, function, args, expression->span);
    for (int i = 0; i < count; i++)
        if (places[i]) write_place(tracing, places[i], args[i]);
    return result;
}

// An operation spreads a number by itself.
static const GlslExpression *unspread(const GlslExpression *arg) {
    bool is_spread =
        arg->kind == GLSL_CONSTRUCT && arg->is_implicit && arg->type->base == GLSL_FLOAT;
    return is_spread && arg->args.items[0]->type == arg->type->element ? arg->args.items[0] : arg;
}

static GlslValue builtin(Tracing *tracing, const GlslExpression *expression) {
    const GlslBuiltin *meaning = expression->builtin;
    if (meaning->how == BY_DEFINITION)
        return call(tracing, expression, glsl_definition(tracing->unit, expression));
    if (meaning->how == BY_PIXELS)
        glsl_fail(
            tracing->unit, expression->span,
            "`%s` cannot be used in a formula\nit needs a texture or the pixels around, and a "
            "formula has only the point and the time",
            meaning->name);
    GlslValue args[3] = {0};
    for (int i = 0; i < expression->args.count; i++) {
        const GlslExpression *arg = expression->args.items[i];
        args[i] = tracing_evaluate(tracing, meaning->how == BY_OPERATION ? unspread(arg) : arg);
    }
    return tracing_builtin(tracing, expression, args);
}

static GlslValue construct(Tracing *tracing, const GlslExpression *expression) {
    GlslValue *args = ARENA_ARRAY(tracing->scratch, GlslValue, expression->args.count);
    for (int i = 0; i < expression->args.count; i++)
        args[i] = tracing_evaluate(tracing, expression->args.items[i]);
    return tracing_construct(tracing, expression->type, args, expression->args.count);
}

static GlslValue with_first(Tracing *tracing, const GlslExpression *expression, GlslValue first) {
    if (expression->kind == GLSL_UNARY) return tracing_unary(tracing, expression->op, first);
    if (expression->kind != GLSL_BINARY && expression->kind != GLSL_SEQUENCE)
        return part_of(tracing, expression, first, index_of(tracing, expression));
    GlslValue second = tracing_evaluate(tracing, expression->args.items[1]);
    if (expression->kind == GLSL_SEQUENCE) return second;
    return tracing_binary(tracing, expression->op, expression->type, first, second);
}

GlslValue tracing_evaluate(Tracing *tracing, const GlslExpression *expression) {
    GlslExpression *const *args = expression->args.items;
    glsl_spend(tracing->unit, 10);
    switch (expression->kind) {
    case GLSL_LITERAL:
        return tracing_import(tracing, expression->type,
                              expression->type->base == GLSL_BOOL
                                  ? ir_boolean(tracing->graph, expression->number != 0)
                                  : NUMBER(expression->number));
    case GLSL_NAME: return tracing_read(tracing, expression->variable, expression->span);
    case GLSL_ASSIGN: return assign(tracing, expression);
    case GLSL_CHOICE: return choose(tracing, expression, args[1], args[2]);
    case GLSL_CALL: return call(tracing, expression, expression->function);
    case GLSL_BUILTIN: return builtin(tracing, expression);
    case GLSL_CONSTRUCT: return construct(tracing, expression);
    default: break;
    }
    if (expression->op == GLSL_AND) return choose(tracing, expression, args[1], NULL);
    if (expression->op == GLSL_OR) return choose(tracing, expression, NULL, args[1]);
    return with_first(tracing, expression, tracing_evaluate(tracing, args[0]));
}

const Node *tracing_condition(Tracing *tracing, const GlslExpression *expression) {
    return tracing_settle(tracing, tracing_evaluate(tracing, expression).leaves[0].node);
}
