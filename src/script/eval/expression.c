// Works out expressions. Chains of operators and of calls are lists in the tree, so a long one is a
// loop here and not a recursion.
#include "base/math/srgb.h"
#include "script/eval/if_conversion.h"

// Inlined, each kind of expression would add its variables to every level of a recursion.
#define OWN_FRAME __attribute__((noinline))

static Value literal(Value value) {
    value.is_literal = true;
    return value;
}

OWN_FRAME static Value run_color(Eval *eval, uint32_t color) {
    double linear[3];
    for (int i = 0; i < 3; i++) linear[i] = srgb_to_linear((color >> (16 - 8 * i) & 0xff) / 255.0);
    Value value = value_vector(eval, linear, 3);
    value.is_color = true;
    return literal(value);
}

OWN_FRAME static Value run_list(Eval *eval, const Ast *node) {
    int first = eval->yields.count;
    LIST_EACH (item, &node->items) statement_run(eval, *item);
    eval->now.span = node->span;
    return statement_take_yields(eval, first);
}

// The side of a condition that the params' present values do not take.
typedef struct {
    const Ast *node;
    Value value;
    Value condition, taken; // For `?:` only.
} OtherSide;

static void run_other_operand(Eval *eval, void *context) {
    OtherSide *side = context;
    side->value = logic_boolean(eval, side->node);
}

static void run_other_choice(Eval *eval, void *context) {
    OtherSide *side = context;
    Value other = expression_run(eval, side->node);
    if (value_holds_shapes(eval, other)) eval_abandon(eval);
    side->value = logic_select(eval, side->condition.node, side->taken, other);
}

// Leaves the params of a condition live if the other side can be run too, and else fixes them.
// Speculation does not nest, since the params may be all that ends a recursion.
static bool keeps_params_live(Eval *eval, Value condition, EvalTask *task, OtherSide *side) {
    bool is_nested = eval->now.is_on_other_side;
    eval->now.is_on_other_side = true;
    bool has_run = !is_nested && eval_speculate(eval, task, side);
    eval->now.is_on_other_side = is_nested;
    if (!has_run) params_fix(eval, condition);
    return has_run;
}

OWN_FRAME static Value run_connective(Eval *eval, Value left, const Term *term) {
    bool is_and = term->op == OPERATOR_AND;
    if (!value_is_boolean(left))
        eval_fail_at(eval, term->span, "`%s` joins booleans, and before it is %s",
                     operator_spelling(term->op), value_describe(eval, left));
    Value present = params_peek(eval, left);
    OtherSide right = {term->operand};
    if (present.kind == VALUE_LIVE) {
        IfConversion conversion;
        if_convert_begin(eval, &conversion, (is_and ? left : logic_not(eval, left)).node,
                         right.node->span);
        run_other_operand(eval, &right);
        if_convert_switch(eval);
        if_convert_join(eval);
    } else if ((present.number != 0) == is_and) {
        run_other_operand(eval, &right);
    } else if (left.kind != VALUE_LIVE ||
               !keeps_params_live(eval, left, run_other_operand, &right)) {
        return present;
    }
    if (left.kind != VALUE_LIVE) return right.value;
    return arithmetic_trace(eval, is_and ? OP_AND : OP_OR, (Value[3]){left, right.value});
}

OWN_FRAME static Value run_binary(Eval *eval, const Ast *node) {
    Value value = expression_run(eval, node->binary.first);
    LIST_EACH (term, &node->binary.terms) {
        if (term->op == OPERATOR_AND || term->op == OPERATOR_OR) {
            value = run_connective(eval, value, term);
            continue;
        }
        Value operand = expression_run(eval, term->operand);
        eval->now.span =
            (Span){node->span.source, node->binary.first->span.start, term->operand->span.end};
        value = arithmetic_operator(eval, term->op, value, operand);
    }
    return value;
}

OWN_FRAME static Value run_both_sides(Eval *eval, const Ast *node, const Node *condition) {
    IfConversion conversion;
    if_convert_begin(eval, &conversion, condition, node->span);
    Value first = expression_run(eval, node->conditional.then);
    if_convert_switch(eval);
    Value second = expression_run(eval, node->conditional.otherwise);
    if_convert_join(eval);
    return logic_select(eval, condition, first, second);
}

// In the library, a choice between numbers leaves params live, so that any argument of a shape can
// go on a slider.
OWN_FRAME static Value run_conditional(Eval *eval, const Ast *node) {
    Value condition = logic_boolean(eval, node->conditional.condition);
    if (!node->span.source->is_library) condition = params_fix(eval, condition);
    Value present = params_peek(eval, condition);
    if (present.kind == VALUE_LIVE) return run_both_sides(eval, node, present.node);
    const Ast *sides[] = {node->conditional.otherwise, node->conditional.then};
    bool holds = present.number != 0;
    Value taken = expression_run(eval, sides[holds]);
    if (condition.kind != VALUE_LIVE) return taken;
    OtherSide other = {sides[!holds], .condition = holds ? condition : logic_not(eval, condition),
                       .taken = taken};
    return keeps_params_live(eval, condition, run_other_choice, &other) ? other.value : taken;
}

OWN_FRAME static Value run_suffix(Eval *eval, const Ast *node, Value value, const Suffix *suffix) {
    Span so_far = {node->span.source, node->postfix.first->span.start, suffix->span.end};
    if (suffix->kind == SUFFIX_CALL) return call_value(eval, value, suffix, so_far);
    if (suffix->kind == SUFFIX_METHOD) {
        so_far.end = suffix == node->postfix.suffixes.items ? node->postfix.first->span.end
                                                            : suffix[-1].span.end;
        return call_name(eval, &suffix->name, suffix, &(Actual){value, so_far});
    }
    Value index = suffix->index ? expression_run(eval, suffix->index) : value_none();
    eval->now.span = suffix->span;
    return suffix->index ? access_index(eval, value, index)
                         : access_member(eval, value, suffix->name.name);
}

OWN_FRAME static Value run_postfix(Eval *eval, const Ast *node) {
    const Ast *first = node->postfix.first;
    const Suffix *suffixes = node->postfix.suffixes.items;
    bool calls_name = first->kind == AST_NAME && suffixes[0].kind == SUFFIX_CALL;
    Value value =
        calls_name ? call_name(eval, &first->name, suffixes, NULL) : expression_borrow(eval, first);
    for (int i = calls_name; i < node->postfix.suffixes.count; i++)
        value = run_suffix(eval, node, value, &suffixes[i]);
    return value;
}

OWN_FRAME static Value run_unary(Eval *eval, const Ast *node) {
    Value operand = expression_run(eval, node->operand);
    eval->now.span = node->span;
    if (node->kind == AST_NOT) return logic_not(eval, operand);
    return arithmetic_apply(eval, OP_NEG, (Value[3]){operand}, "-");
}

Value expression_borrow(Eval *eval, const Ast *node) {
    eval_step(eval);
    switch (node->kind) {
    case AST_NUMBER: return literal(value_number(node->number));
    case AST_BOOL: return value_boolean(node->boolean);
    case AST_STRING: return value_string(eval, node->string);
    case AST_COLOR: return run_color(eval, node->color);
    case AST_NAME: return variable_borrow(eval, node->name.resolved, node->span);
    case AST_LIST: return run_list(eval, node);
    case AST_NEGATE:
    case AST_NOT: return run_unary(eval, node);
    case AST_BINARY: return run_binary(eval, node);
    case AST_POSTFIX: return run_postfix(eval, node);
    case AST_CONDITIONAL: return run_conditional(eval, node);
    case AST_LAMBDA: return variable_closure(eval, node->function->resolved);
    default: return value_none();
    }
}

Value expression_run(Eval *eval, const Ast *node) {
    return value_share(expression_borrow(eval, node));
}
