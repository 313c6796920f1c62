// Arithmetic on numbers, lists and matrices. Constants are worked out with the formulas' own table
// of operations, so a value is the same whether it is live or not; but a constant with no answer is
// an error, where a formula has to go on.
#include <math.h>

#include "script/eval/eval.h"

// Says why these arguments have no answer although the table gives one, or returns NULL.
static const char *domain_fault(Op op, double a, double b) {
    switch (op) {
    case OP_DIV:
    case OP_MOD: return b == 0 ? "it divides by zero" : NULL;
    case OP_SQRT: return a < -ROUNDING_ERROR ? "the number is negative" : NULL;
    case OP_LOG:
    case OP_LOG2: return a <= 0 ? "the number must be above 0" : NULL;
    case OP_ASIN:
    case OP_ACOS: return fabs(a) > 1 + ROUNDING_ERROR ? "the number must be from -1 to 1" : NULL;
    case OP_POW:
        if (a == 0 && b < 0) return "it divides by zero";
        return a < 0 && b != floor(b) ? "a negative number has whole powers only" : NULL;
    default: return NULL;
    }
}

static bool is_near(double a, double b) {
    return fabs(a - b) <= 1e-5 * fmax(fmax(fabs(a), fabs(b)), 1);
}

// In a large number, rounding alone moves the fraction, as in `fract(sin(i) * 43758.5)`.
static bool has_doubtful_fraction(double x) {
    return fabs(x) > 1000 || is_near(x, rint(x));
}

static bool is_whole(double x) {
    return x == floor(x);
}

static bool is_at_discontinuity(Op op, double a, double b) {
    switch (op) {
    case OP_FLOOR:
    case OP_CEIL:
    case OP_TRUNC:
    case OP_FRACT: return has_doubtful_fraction(a);
    case OP_ROUND: return has_doubtful_fraction(a + 0.5);
    case OP_MOD: return !(is_whole(a) && b == 2) && has_doubtful_fraction(a / b);
    case OP_HASH: return !is_whole(a);
    case OP_STEP:
    case OP_LESS:
    case OP_LESS_EQUAL:
    case OP_EQUAL: return is_near(a, b) && !(is_whole(a) && is_whole(b));
    default: return false;
    }
}

void arithmetic_check_fragile(Eval *eval, Op op, double a, double b) {
    eval->fragile_constants += is_at_discontinuity(op, a, b);
}

static Value fold(Eval *eval, Op op, const Value *args, const char *what) {
    int arity = op_table[op].arity;
    Value a = args[0], b = args[arity > 1], c = args[arity - 1];
    Value result = value_number(op_table[op].value(a.number, b.number, c.number));
    result.is_literal = a.is_literal && b.is_literal && c.is_literal;
    if (!result.is_literal) arithmetic_check_fragile(eval, op, a.number, b.number);
    const char *fault = domain_fault(op, a.number, b.number);
    if (!fault && isfinite(result.number)) return result;
    const char *operands =
        string_text(eval, value_text(eval, value_list(eval, args, arity), " and "));
    const Code *callee = eval_library_callee(eval);
    if (callee && !callee->builtin)
        eval_fail(eval, "%s has no answer for these arguments\nit comes to `%s` of %s",
                  code_title(eval, callee), what, operands);
    eval_fail(eval, "`%s` has no answer for %s: %s", what, operands,
              fault ? fault : "the result is too large");
}

Value arithmetic_trace(Eval *eval, Op op, const Value *args) {
    const Node *nodes[3] = {0};
    for (int i = 0; i < op_table[op].arity; i++) nodes[i] = value_to_node(eval, args[i]);
    eval_spend(eval, STEPS_FOR_A_NODE);
    const Node *result = ir_op(eval->graph, op, nodes[0], nodes[1], nodes[2]);
    eval->operations++;
    eval->point_operations += (result->varies & VARIES_POINT) != 0;
    eval->repeated_operations += (result->varies & (VARIES_POINT | VARIES_TIME)) != 0;
    return value_of_node(eval, result);
}

static const char *advice_on_operand(Value value) {
    switch (value.kind) {
    case VALUE_SHAPE:
        return "\nshapes are joined by `union`, `difference` and `intersection`, and moved by "
               "`translate` and `scale`";
    case VALUE_STRING: return "\n`str` joins any values into a string, as in `str(\"n = \", 1)`";
    case VALUE_FUNCTION: return "\nto call it, put its arguments in parentheses";
    default: return value_is_boolean(value) ? "\n`float` makes it 0 or 1" : "";
    }
}

// The first list among the arguments, which any other must match; or else a number.
static Value widest_argument(Eval *eval, const Value *args, int arity, const char *what) {
    Value widest = value_number(0);
    for (int i = 0; i < arity; i++) {
        if (value_is_number(args[i])) continue;
        if (value_count(args[i]) < 0)
            eval_fail(eval, "`%s` works on numbers and lists of them, not on %s%s", what,
                      value_describe(eval, args[i]), advice_on_operand(args[i]));
        if (widest.kind == VALUE_NUMBER) widest = args[i];
        if (value_count(args[i]) != value_count(widest) ||
            value_depth(args[i]) != value_depth(widest))
            eval_fail(eval, "`%s` cannot pair %s with %s%s", what, value_describe(eval, widest),
                      value_describe(eval, args[i]),
                      *what == '*' && value_depth(args[i]) != value_depth(widest)
                          ? "\na matrix is made by `mat2`, `mat3` or `mat4`"
                          : "");
    }
    return widest;
}

static bool is_wholly_live(Value value) {
    if (value.kind != VALUE_LIST) return value.kind == VALUE_LIVE;
    for (int i = 0; i < value.list->count; i++)
        if (list_item(value.list, i).kind != VALUE_LIVE) return false;
    return true;
}

// Whether to make one node of it. Going item by item instead keeps constant items constant.
static bool suits_a_node(Value widest, const Value *args, int arity) {
    int count = value_count(widest);
    if (count >= 0 && (count < 2 || count > 4)) return false;
    bool is_live = false;
    for (int i = 0; i < arity; i++) {
        if (args[i].kind == VALUE_LIST && !args[i].list->is_vector) return false;
        is_live |= is_wholly_live(args[i]);
    }
    return is_live;
}

Value arithmetic_apply(Eval *eval, Op op, const Value *args, const char *what) {
    int arity = op_table[op].arity;
    if (args[0].kind == VALUE_NUMBER && args[arity > 1].kind == VALUE_NUMBER &&
        args[arity - 1].kind == VALUE_NUMBER)
        return fold(eval, op, args, what);
    Value widest = widest_argument(eval, args, arity, what);
    if (suits_a_node(widest, args, arity)) return arithmetic_trace(eval, op, args);
    int count = value_count(widest);
    Value *items = list_items(eval, count), lists[3];
    for (int k = 0; k < arity; k++) lists[k] = record_paired(eval, widest, args[k]);
    for (int i = 0; i < count; i++) {
        Value parts[3] = {0};
        for (int k = 0; k < arity; k++)
            parts[k] = value_count(lists[k]) < 0 ? lists[k] : value_item(eval, lists[k], i);
        items[i] = arithmetic_apply(eval, op, parts, what);
    }
    return list_like(eval, widest, items);
}

Value arithmetic_pair(Eval *eval, Op op, Value a, Value b, const char *what) {
    return arithmetic_apply(eval, op, (Value[3]){a, b}, what);
}

// The sum of each item of `a` times its partner in `b`, of which there is at least one.
static Value sum_of_products(Eval *eval, Value a, Value b) {
    Value sum = value_none();
    for (int i = 0; i < value_count(a); i++) {
        Value term =
            arithmetic_pair(eval, OP_MUL, value_item(eval, a, i), value_item(eval, b, i), "*");
        sum = i ? arithmetic_pair(eval, OP_ADD, sum, term, "+") : term;
    }
    return sum;
}

Value arithmetic_dot(Eval *eval, Value a, Value b) {
    int count = value_count(a);
    if (value_is_number(a) && value_is_number(b)) return arithmetic_pair(eval, OP_MUL, a, b, "dot");
    if (!value_is_vector(a) || !value_is_vector(b) || value_count(b) != count || count == 0)
        eval_fail(eval, "`dot` needs two vectors of one length, not %s and %s",
                  value_describe(eval, a), value_describe(eval, b));
    if (count >= 2 && count <= 4 && (value_varies(a) || value_varies(b)))
        return arithmetic_trace(eval, OP_DOT, (Value[3]){a, b});
    return sum_of_products(eval, a, b);
}

static Value matrix_product(Eval *eval, Value a, Value b) {
    int count = value_count(b);
    if (value_count(a) != count || !(a.is_matrix || value_is_vector(a)) ||
        !(b.is_matrix || value_is_vector(b)))
        eval_fail(eval, "`*` cannot multiply %s by %s", value_describe(eval, a),
                  value_describe(eval, b));
    if (!b.is_matrix) return sum_of_products(eval, a, b);
    Value *items = list_items(eval, count);
    for (int i = 0; i < count; i++) {
        Value column = value_item(eval, b, i);
        items[i] = a.is_matrix ? sum_of_products(eval, a, column) : arithmetic_dot(eval, a, column);
    }
    return list_like(eval, a, items);
}

Value arithmetic_operator(Eval *eval, Operator op, Value a, Value b) {
    static const Op ops[] = {
        [OPERATOR_ADD] = OP_ADD,    [OPERATOR_SUBTRACT] = OP_SUB, [OPERATOR_MULTIPLY] = OP_MUL,
        [OPERATOR_DIVIDE] = OP_DIV, [OPERATOR_MODULO] = OP_MOD,   [OPERATOR_POWER] = OP_POW,
    };
    if (op > OPERATOR_POWER) return logic_compare(eval, op, a, b);
    if (op == OPERATOR_MULTIPLY && (a.is_matrix || b.is_matrix) && value_count(a) >= 0 &&
        value_count(b) >= 0)
        return matrix_product(eval, a, b);
    if (op == OPERATOR_POWER && a.is_matrix)
        eval_fail(eval, "`^` does not multiply matrices\nwrite `m * m`");
    if (op == OPERATOR_ADD && a.kind == VALUE_STRING && b.kind == VALUE_STRING)
        return string_join(eval, a, b);
    return arithmetic_pair(eval, ops[op], a, b, operator_spelling(op));
}
