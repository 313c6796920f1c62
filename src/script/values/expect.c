// Values in the forms that C code wants, or else an error that says what was wanted.
#include <math.h>

#include "script/eval/eval.h"

static _Noreturn void refuse(Eval *eval, Value value, const char *what, const char *wanted) {
    eval_fail(eval, "%s must be %s, not %s", what, wanted, value_describe(eval, value));
}

static double constant_of(Eval *eval, Value value, const char *what) {
    value = params_fix(eval, value);
    if (value.kind == VALUE_LIVE) eval_fail(eval, "%s cannot depend on time or the point", what);
    return value.number;
}

double expect_number(Eval *eval, Value value, const char *what) {
    if (!value_is_number(value)) refuse(eval, value, what, "a number");
    return constant_of(eval, value, what);
}

int expect_integer(Eval *eval, Value value, int min, int max, const char *what) {
    double number = expect_number(eval, value, what), whole = rint(number);
    if (!(fabs(number - whole) <= ROUNDING_ERROR) || whole < min || whole > max)
        eval_fail(eval, "%s must be a whole number from %d to %d, not %.10g", what, min, max,
                  number);
    return (int)whole;
}

bool expect_boolean(Eval *eval, Value value, const char *what) {
    if (!value_is_boolean(value)) refuse(eval, value, what, "a boolean");
    return constant_of(eval, value, what) != 0;
}

static void expect_vector(Eval *eval, Value value, int count, const char *what) {
    if (!value_is_vector(value) || value_count(value) != count)
        refuse(eval, value, what, arena_format(eval->arena, "a list of %d numbers", count));
}

void expect_numbers(Eval *eval, Value value, int count, double *numbers, const char *what) {
    expect_vector(eval, value, count, what);
    for (int i = 0; i < count; i++)
        numbers[i] = constant_of(eval, value_item(eval, value, i), what);
}

const char *expect_string(Eval *eval, Value value, const char *what) {
    if (value.kind != VALUE_STRING) refuse(eval, value, what, "a string");
    return string_text(eval, value);
}

Value expect_function(Eval *eval, Value value, const char *what) {
    if (value.kind != VALUE_FUNCTION) refuse(eval, value, what, "a function, such as `p => p.x`");
    return value;
}

const Node *expect_node(Eval *eval, Value value, int width, bool spread, const char *what) {
    if (value_is_number(value) && (width == 1 || spread))
        return ir_swizzle(eval->graph, value_to_node(eval, value), (uint8_t[4]){0}, width);
    if (width == 1) refuse(eval, value, what, "a number");
    expect_vector(eval, value, width, what);
    return value_to_node(eval, value);
}

void expect_more_shapes(Eval *eval, Value value, const char *what, ShapeList *shapes) {
    eval_step(eval);
    if (value.kind == VALUE_SHAPE) {
        if (shapes->count == MAX_LIST_ITEMS)
            eval_fail(eval, "a group cannot hold more than %d shapes", MAX_LIST_ITEMS);
        LIST_PUSH(eval->arena, shapes, value.shape);
    } else if (value.kind == VALUE_LIST && !(value.list->is_vector && value.list->count)) {
        for (int i = 0; i < value.list->count; i++)
            expect_more_shapes(eval, list_item(value.list, i), what, shapes);
    } else if (value.kind != VALUE_NOTHING) {
        refuse(eval, value, what, "a shape");
    }
}

ShapeList expect_shapes(Eval *eval, Value value, const char *what) {
    ShapeList shapes = {0};
    expect_more_shapes(eval, value, what, &shapes);
    return shapes;
}

const Shape *expect_shape(Eval *eval, Value value, const char *what) {
    if (value.kind == VALUE_SHAPE) return value.shape;
    ShapeList shapes = expect_shapes(eval, value, what);
    return shape_hook_group(eval, shapes.items, shapes.count);
}
