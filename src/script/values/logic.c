// Comparisons, conditions, and the choice between two values by a condition that is live.
#include "script/eval/eval.h"

static Value connect(Eval *eval, Op op, Value a, Value b) {
    if (a.kind == VALUE_LIVE || b.kind == VALUE_LIVE)
        return arithmetic_trace(eval, op, (Value[3]){a, b});
    arithmetic_check_fragile(eval, op, a.number, b.number);
    return value_boolean(op_table[op].value(a.number, b.number, 0) != 0);
}

Value logic_not(Eval *eval, Value value) {
    if (!value_is_boolean(value))
        eval_fail(eval, "`!` works on a boolean, not on %s", value_describe(eval, value));
    return connect(eval, OP_NOT, value, value);
}

static Value equal(Eval *eval, Value a, Value b);

static Value equal_lists(Eval *eval, Value a, Value b) {
    Value all =
        value_boolean(value_count(a) == value_count(b) &&
                      value_is_record(a) == value_is_record(b) && record_reorder(eval, a, &b));
    for (int i = 0; i < value_count(a) && (all.kind == VALUE_LIVE || all.number != 0); i++)
        all =
            connect(eval, OP_AND, all, equal(eval, value_item(eval, a, i), value_item(eval, b, i)));
    return all;
}

// Anything may be compared with `none` or a string, which often stand in for other values. Any
// other mixture is an error.
static Value equal(Eval *eval, Value a, Value b) {
    eval_step(eval);
    if (value_is_number(a) && value_is_number(b)) return connect(eval, OP_EQUAL, a, b);
    if (value_count(a) >= 0 && value_count(b) >= 0) return equal_lists(eval, a, b);
    if (value_is_boolean(a) && value_is_boolean(b))
        return connect(eval, OP_OR, connect(eval, OP_AND, a, b),
                       logic_not(eval, connect(eval, OP_OR, a, b)));
    if (a.kind == VALUE_STRING && b.kind == VALUE_STRING) {
        eval_spend(eval, string_length(b) == string_length(a) ? string_length(a) / 64 : 0);
        return value_boolean(string_equals(a, b));
    }
    if (a.kind == VALUE_NONE || b.kind == VALUE_NONE || a.kind == VALUE_STRING ||
        b.kind == VALUE_STRING)
        return value_boolean(a.kind == b.kind);
    eval_fail(eval, "cannot compare %s with %s", value_describe(eval, a), value_describe(eval, b));
}

Value logic_compare(Eval *eval, Operator op, Value a, Value b) {
    if (op == OPERATOR_EQUAL) return equal(eval, a, b);
    if (op == OPERATOR_NOT_EQUAL) return logic_not(eval, equal(eval, a, b));
    if (!value_is_number(a) || !value_is_number(b))
        eval_fail(
            eval, "`%s` compares two numbers, not %s and %s%s", operator_spelling(op),
            value_describe(eval, a), value_describe(eval, b),
            value_is_vector(a) || value_is_vector(b)
                ? "\ncompare one item, as in `p.x`, or the `length`; `lessThan` compares each item"
                : "");
    Op order = op == OPERATOR_LESS || op == OPERATOR_GREATER ? OP_LESS : OP_LESS_EQUAL;
    bool is_reversed = op == OPERATOR_GREATER || op == OPERATOR_GREATER_EQUAL;
    return is_reversed ? connect(eval, order, b, a) : connect(eval, order, a, b);
}

Value logic_boolean(Eval *eval, const Ast *node) {
    Value value = expression_run(eval, node);
    if (value_is_boolean(value)) return value;
    eval_fail_at(eval, node->span, "a condition must be a boolean, not %s%s",
                 value_describe(eval, value),
                 value_is_number(value) ? "\ncompare it, as in `x != 0` or `x > 0`" : "");
}

static Value select_items(Eval *eval, const Node *condition, Value a, Value b) {
    int count = value_count(a);
    Value *items = list_items(eval, count);
    for (int i = 0; i < count; i++)
        items[i] = logic_select(eval, condition, value_item(eval, a, i), value_item(eval, b, i));
    return list_like(eval, a, items);
}

static Value member_or_nothing(Value shapes, int index) {
    if (shapes.kind != VALUE_LIST) return index == 0 ? shapes : value_nothing();
    return index < shapes.list->count ? value_share(list_item(shapes.list, index))
                                      : value_nothing();
}

// The members of lists are paired in order, so that each is still one of its own in a blend.
static Value select_shapes(Eval *eval, const Node *condition, Value a, Value b) {
    if (value_count(a) == 0) a = value_nothing();
    if (value_count(b) == 0) b = value_nothing();
    int count = value_count(a) > value_count(b) ? value_count(a) : value_count(b);
    if (count > 0) {
        Value *items = list_items(eval, count);
        for (int i = 0; i < count; i++)
            items[i] =
                logic_select(eval, condition, member_or_nothing(a, i), member_or_nothing(b, i));
        return list_of(eval, items, count);
    }
    if (a.kind == VALUE_NOTHING && b.kind == VALUE_NOTHING) return a;
    eval->shapes_made++;
    return value_shape(shape_hook_select(eval, condition, a.kind == VALUE_SHAPE ? a.shape : NULL,
                                         b.kind == VALUE_SHAPE ? b.shape : NULL));
}

static bool share_an_item(Value a, Value b) {
    if (a.kind != VALUE_LIST || b.kind != VALUE_LIST) return false;
    for (int i = 0; i < a.list->count && i < b.list->count; i++)
        if (value_is_same(list_item(a.list, i), list_item(b.list, i))) return true;
    return false;
}

// Whether both are one node of the same type. Two lists with an item in common stay lists, since
// that item need not become live.
static bool fit_one_node(Value a, Value b) {
    if (value_is_number(a) && value_is_number(b)) return true;
    if (value_is_boolean(a)) return value_is_boolean(b);
    // A number spreads to fit, as it does in arithmetic, and so a grey goes with a colour.
    if (value_is_number(a))
        a = b;
    else if (value_is_number(b))
        b = a;
    else if (share_an_item(a, b))
        return false;
    int count = value_count(a);
    if (!value_is_vector(a) || !value_is_vector(b) || value_count(b) != count) return false;
    return count >= 2 && count <= 4;
}

Value logic_select(Eval *eval, const Node *condition, Value a, Value b) {
    if (value_is_same(a, b)) return a;
    if (fit_one_node(a, b))
        return arithmetic_trace(eval, OP_SELECT, (Value[3]){value_of_node(eval, condition), a, b});
    b = record_paired(eval, a, b);
    if (value_count(a) >= 0 && value_count(a) == value_count(b))
        return select_items(eval, condition, a, b);
    if (!value_holds_shapes(eval, a) || !value_holds_shapes(eval, b))
        eval_fail(eval,
                  "a condition on time or the point cannot choose between %s and %s\n"
                  "it chooses between two numbers, two vectors of one length, or two shapes",
                  value_describe(eval, a), value_describe(eval, b));
    return select_shapes(eval, condition, a, b);
}
