// The maths that is an operation of formulas, or that builds vectors and matrices. It is declared
// and documented in library/core/maths.sdf, where the rest is written in terms of it.
#include "script/eval/eval.h"

#define ELEMENTWISE(name, op)                                                                      \
    static Value builtin_##name(Eval *eval, const Value *args) {                                   \
        return arithmetic_apply(eval, op, args, #name);                                            \
    }

ELEMENTWISE(abs, OP_ABS)
ELEMENTWISE(sign, OP_SIGN)
ELEMENTWISE(floor, OP_FLOOR)
ELEMENTWISE(ceil, OP_CEIL)
ELEMENTWISE(round, OP_ROUND)
ELEMENTWISE(trunc, OP_TRUNC)
ELEMENTWISE(fract, OP_FRACT)
ELEMENTWISE(mod, OP_MOD)
ELEMENTWISE(sqrt, OP_SQRT)
ELEMENTWISE(pow, OP_POW)
ELEMENTWISE(exp, OP_EXP)
ELEMENTWISE(exp2, OP_EXP2)
ELEMENTWISE(log, OP_LOG)
ELEMENTWISE(log2, OP_LOG2)
ELEMENTWISE(sin, OP_SIN)
ELEMENTWISE(cos, OP_COS)
ELEMENTWISE(tan, OP_TAN)
ELEMENTWISE(asin, OP_ASIN)
ELEMENTWISE(acos, OP_ACOS)
ELEMENTWISE(tanh, OP_TANH)
ELEMENTWISE(step, OP_STEP)
ELEMENTWISE(clamp, OP_CLAMP)
ELEMENTWISE(smoothstep, OP_SMOOTHSTEP)
ELEMENTWISE(smooth_min, OP_BLEND)

static Value builtin_atan(Eval *eval, const Value *args) {
    return arithmetic_apply(eval, args[1].kind == VALUE_NONE ? OP_ATAN : OP_ATAN2, args, "atan");
}

static Value builtin_mix(Eval *eval, const Value *args);

static Value mix_by_booleans(Eval *eval, const Value *args) {
    int count = value_count(args[2]);
    if (value_count(args[0]) != count || value_count(args[1]) != count)
        eval_fail(eval, "`mix` by a list of booleans needs two lists of that length");
    Value *items = list_items(eval, count);
    for (int i = 0; i < count; i++)
        items[i] =
            builtin_mix(eval, (Value[]){value_item(eval, args[0], i), value_item(eval, args[1], i),
                                        value_item(eval, args[2], i)});
    return list_of(eval, items, count);
}

static bool starts_with_boolean(Value value) {
    return value.kind == VALUE_LIST && value.list->count > 0 &&
           value_is_boolean(list_item(value.list, 0));
}

static Value builtin_mix(Eval *eval, const Value *args) {
    if (starts_with_boolean(args[2])) return mix_by_booleans(eval, args);
    if (!value_is_boolean(args[2])) return arithmetic_apply(eval, OP_MIX, args, "mix");
    if (args[2].kind != VALUE_LIVE) return args[args[2].number != 0];
    return logic_select(eval, args[2].node, args[1], args[0]);
}

static Value fold_list(Eval *eval, Op op, Value start, Value list, int first, const char *what) {
    for (int i = first; i < value_count(list); i++) {
        eval_step(eval);
        start = arithmetic_pair(eval, op, start, value_item(eval, list, i), what);
    }
    return start;
}

// Of two or more arguments, or of the items of the only one.
static Value extreme(Eval *eval, Op op, const Value *args, const char *what) {
    if (args[1].kind != VALUE_NONE)
        return fold_list(eval, op, arithmetic_apply(eval, op, args, what), args[2], 0, what);
    if (value_count(args[0]) < 1)
        eval_fail(eval, "`%s` needs two arguments, or one list that is not empty", what);
    return fold_list(eval, op, value_item(eval, args[0], 0), args[0], 1, what);
}

static Value builtin_min(Eval *eval, const Value *args) {
    return extreme(eval, OP_MIN, args, "min");
}

static Value builtin_max(Eval *eval, const Value *args) {
    return extreme(eval, OP_MAX, args, "max");
}

static Value builtin_sum(Eval *eval, const Value *args) {
    if (value_count(args[0]) == 0) return value_number(0);
    return fold_list(eval, OP_ADD, value_item(eval, args[0], 0), args[0], 1, "sum");
}

static Value builtin_dot(Eval *eval, const Value *args) {
    return arithmetic_dot(eval, args[0], args[1]);
}

static bool is_live_vector(Value value) {
    return value_varies(value) && value_is_vector(value) && value_count(value) >= 2 &&
           value_count(value) <= 4;
}

static Value length_of(Eval *eval, Value vector, const char *what) {
    if (is_live_vector(vector)) return arithmetic_trace(eval, OP_LENGTH, (Value[3]){vector});
    if (value_is_number(vector)) return arithmetic_apply(eval, OP_ABS, (Value[3]){vector}, what);
    if (!value_is_vector(vector) || value_count(vector) == 0)
        eval_fail(eval, "`%s` needs a vector, not %s%s", what, value_describe(eval, vector),
                  vector.kind == VALUE_LIST ? "\n`len` counts the items of a list" : "");
    return arithmetic_apply(eval, OP_SQRT, (Value[3]){arithmetic_dot(eval, vector, vector)}, what);
}

static Value builtin_length(Eval *eval, const Value *args) {
    return length_of(eval, args[0], "length");
}

static Value builtin_normalize(Eval *eval, const Value *args) {
    if (is_live_vector(args[0])) return arithmetic_trace(eval, OP_NORMALIZE, args);
    Value length = length_of(eval, args[0], "normalize");
    if (length.kind == VALUE_NUMBER && length.number == 0) {
        // The library's code is written for live values, where the answer is zero.
        if (eval->now.span.source->is_library) return args[0];
        eval_fail(eval, "a vector of length 0 has no direction");
    }
    if (value_is_number(args[0])) return arithmetic_apply(eval, OP_SIGN, args, "normalize");
    return arithmetic_pair(eval, OP_DIV, args[0], length, "normalize");
}

static Value builtin_cross(Eval *eval, const Value *args) {
    if (value_varies(args[0]) || value_varies(args[1]))
        return arithmetic_trace(eval, OP_CROSS, args);
    // Constants stay out of the graph, which never frees a node.
    Value *items = list_items(eval, 3), products[2];
    for (int i = 0; i < 3; i++) {
        for (int k = 0; k < 2; k++)
            products[k] = arithmetic_pair(eval, OP_MUL, value_item(eval, args[0], (i + 1 + k) % 3),
                                          value_item(eval, args[1], (i + 2 - k) % 3), "cross");
        items[i] = arithmetic_pair(eval, OP_SUB, products[0], products[1], "cross");
    }
    return list_of(eval, items, 3);
}

static Value builtin_hash(Eval *eval, const Value *args) {
    Value hash = value_of_node(eval, ir_number(eval->graph, 0));
    if (args[1].kind != VALUE_NONE) hash = arithmetic_pair(eval, OP_HASH, args[1], hash, "hash");
    if (value_is_number(args[0])) return arithmetic_pair(eval, OP_HASH, args[0], hash, "hash");
    if (!value_is_vector(args[0]))
        eval_fail(eval, "`hash` needs a number or a vector, not %s", value_describe(eval, args[0]));
    for (int i = 0; i < value_count(args[0]); i++)
        hash = arithmetic_pair(eval, OP_HASH, value_item(eval, args[0], i), hash, "hash");
    return hash;
}

// As in GLSL, a boolean counts as 0 or 1.
static Value number_of(Eval *eval, Value value) {
    if (value.kind == VALUE_BOOLEAN) return value_number(value.number);
    if (!value_is_boolean(value)) return value;
    return logic_select(eval, value.node, value_of_node(eval, ir_number(eval->graph, 1)),
                        value_of_node(eval, ir_number(eval->graph, 0)));
}

static Value expect_part(Eval *eval, Value part, const char *what) {
    Value number = number_of(eval, part);
    if (!value_is_number(number))
        eval_fail(eval, "`%s` needs numbers, not %s", what, value_describe(eval, part));
    return number;
}

// Fills `numbers` from numbers and vectors. As in GLSL, the last part may have some left over.
static void fill_from_parts(Eval *eval, Value parts, Value *numbers, int count, const char *what) {
    int filled = 0;
    for (int i = 0; i < value_count(parts); i++) {
        Value part = value_item(eval, parts, i);
        if (filled == count) eval_fail(eval, "`%s` is given more than %d numbers", what, count);
        if (value_count(part) < 0) numbers[filled++] = expect_part(eval, part, what);
        for (int k = 0; k < value_count(part) && filled < count; k++)
            numbers[filled++] = expect_part(eval, value_item(eval, part, k), what);
    }
    if (filled < count)
        eval_fail(eval, "`%s` needs %d numbers, and is given %d", what, count, filled);
}

static Value only_part(Eval *eval, Value parts) {
    return value_count(parts) == 1 ? number_of(eval, value_item(eval, parts, 0)) : value_none();
}

static Value make_vector(Eval *eval, Value parts, int count, const char *what) {
    Value *numbers = list_items(eval, count), only = only_part(eval, parts);
    for (int i = 0; i < count; i++) numbers[i] = only;
    if (!value_is_number(only)) fill_from_parts(eval, parts, numbers, count, what);
    return list_of(eval, numbers, count);
}

// One number gives a diagonal, and one matrix is cut down or filled out from the identity.
static Value make_matrix(Eval *eval, Value parts, int size, const char *what) {
    Value *numbers = list_items(eval, (int64_t)size * size), *columns = list_items(eval, size);
    Value only = only_part(eval, parts);
    for (int i = 0; i < size * size; i++) {
        int column = i / size, row = i % size, known = only.is_matrix ? value_count(only) : 0;
        numbers[i] = value_of_node(eval, ir_number(eval->graph, column == row));
        if (column == row && value_is_number(only)) numbers[i] = only;
        if (column < known && row < known)
            numbers[i] = value_item(eval, value_item(eval, only, column), row);
    }
    if (!value_is_number(only) && !only.is_matrix)
        fill_from_parts(eval, only.kind == VALUE_LIST ? only : parts, numbers, size * size, what);
    for (int i = 0; i < size; i++)
        columns[i] = list_of(eval, &numbers[(size_t)i * (size_t)size], size);
    Value matrix = list_of(eval, columns, size);
    matrix.is_matrix = true;
    return matrix;
}

#define CONSTRUCTOR(name, make, size)                                                              \
    static Value builtin_##name(Eval *eval, const Value *args) {                                   \
        return make(eval, args[0], size, #name);                                                   \
    }

CONSTRUCTOR(vec2, make_vector, 2)
CONSTRUCTOR(vec3, make_vector, 3)
CONSTRUCTOR(vec4, make_vector, 4)
CONSTRUCTOR(mat2, make_matrix, 2)
CONSTRUCTOR(mat3, make_matrix, 3)
CONSTRUCTOR(mat4, make_matrix, 4)

static Value builtin_float(Eval *eval, const Value *args) {
    return expect_part(eval, args[0], "float");
}

#define ENTRY(name)                                                                                \
    { #name, builtin_##name }

// clang-format off
const Builtin maths_builtins[] = {
    ENTRY(abs), ENTRY(sign), ENTRY(floor), ENTRY(ceil), ENTRY(round), ENTRY(trunc), ENTRY(fract),
    ENTRY(mod), ENTRY(sqrt), ENTRY(pow), ENTRY(exp), ENTRY(exp2), ENTRY(log), ENTRY(log2),
    ENTRY(sin), ENTRY(cos), ENTRY(tan), ENTRY(asin), ENTRY(acos), ENTRY(atan), ENTRY(tanh),
    ENTRY(step), ENTRY(clamp), ENTRY(smoothstep), ENTRY(smooth_min), ENTRY(mix), ENTRY(min),
    ENTRY(max), ENTRY(sum), ENTRY(dot), ENTRY(length), ENTRY(normalize), ENTRY(cross), ENTRY(hash),
    ENTRY(vec2), ENTRY(vec3), ENTRY(vec4), ENTRY(mat2), ENTRY(mat3), ENTRY(mat4), ENTRY(float),
    {0},
};
// clang-format on
