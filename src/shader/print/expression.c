// One node as a GLSL expression, with no more brackets than it needs. Where GLSL leaves a case of
// an operation undefined, its own function is still used if the arguments cannot reach that case.
// Expressions are short, since block.c gives long ones variables, so this may recurse.
#include <math.h>

#include "shader/print/block.h"

// How tightly an expression holds together.
typedef enum { CHOICE, OR, AND, EQUALITY, ORDER, SUM, PRODUCT, UNARY, ATOM } Level;

typedef struct {
    const char *text;
    Level level;
} Expression;

#define FORMAT(block, ...) arena_format((block)->printer->arena, __VA_ARGS__)

static Expression define(Block *block, const Node *node);

static Expression read(Block *block, const Node *node) {
    NodeState *value = block_value(block, node);
    if (!value->text) return define(block, node);
    value->is_freed = --value->uses == 0;
    return (Expression){value->text, ATOM};
}

static const char *bracket(Block *block, Expression expression, Level least) {
    return expression.level >= least ? expression.text : FORMAT(block, "(%s)", expression.text);
}

static const char *operand(Block *block, const Node *node, Level least) {
    return bracket(block, read(block, node), least);
}

static Expression number(Block *block, double value) {
    return (Expression){text_number(block->printer->arena, value), value < 0 ? UNARY : ATOM};
}

// Whether one number can stand for all elements.
static bool is_single(const Node *node) {
    for (int i = 1; i < node->width; i++)
        if (node->op != OP_CONSTANT || node->values[i] != node->values[0]) return false;
    return true;
}

// The node as a value of `width` elements. One that is narrowed must be single.
static Expression resize(Block *block, const Node *node, int width) {
    if (width < node->width) return number(block, node->values[0]);
    Expression expression = read(block, node);
    if (width == node->width) return expression;
    return (Expression){FORMAT(block, "%s(%s)", text_type(width), expression.text), ATOM};
}

static Interval constant_range(const Node *node) {
    if (node->op != OP_CONSTANT) return (Interval){-INFINITY, INFINITY};
    Interval range = {INFINITY, -INFINITY};
    for (int i = 0; i < node->width; i++)
        range = (Interval){fmin(range.low, node->values[i]), fmax(range.high, node->values[i])};
    return range;
}

enum { SIGN_DEPTH = 4 };

// Looks `depth` operations deep.
static bool is_never_negative(const Node *node, int depth) {
    if (node->op == OP_CONSTANT || depth == 0) return constant_range(node).low >= 0;
    switch (node->op) {
    case OP_ABS:
    case OP_SQUARE:
    case OP_SQRT:
    case OP_LENGTH: return true;
    case OP_DOT: return node->args[0] == node->args[1];
    case OP_CLAMP:
        return is_never_negative(node->args[1], 0) && is_never_negative(node->args[2], 0);
    case OP_MAX:
        return is_never_negative(node->args[0], depth - 1) ||
               is_never_negative(node->args[1], depth - 1);
    case OP_ADD:
    case OP_MUL:
    case OP_MIN:
        return is_never_negative(node->args[0], depth - 1) &&
               is_never_negative(node->args[1], depth - 1);
    default: return false;
    }
}

static bool is_safe_in_glsl(const Node *node) {
    const Node *const *args = node->args;
    switch (node->op) {
    case OP_SQRT: return is_never_negative(args[0], SIGN_DEPTH);
    case OP_LOG:
    case OP_LOG2: return args[0]->op == OP_MAX && constant_range(args[0]->args[1]).low >= OP_TINY;
    case OP_POW: return is_never_negative(args[0], SIGN_DEPTH) && constant_range(args[1]).low > 0;
    case OP_SMOOTHSTEP: return constant_range(args[0]).high < constant_range(args[1]).low;
    default: return false;
    }
}

// The arguments that GLSL's own functions take as single numbers beside a vector, as bits.
static unsigned single_arguments(const Node *node) {
    static const unsigned allowed[OP_COUNT] = {
        [OP_MIN] = 2, [OP_MAX] = 2,  [OP_MOD] = 2,       [OP_CLAMP] = 6,
        [OP_MIX] = 4, [OP_STEP] = 1, [OP_SMOOTHSTEP] = 3};
    for (int i = 0; i < node->count; i++)
        if (allowed[node->op] >> i & 1 && !is_single(node->args[i])) return 0;
    return allowed[node->op];
}

static int widest_argument(const Node *node) {
    int width = 1;
    for (int i = 0; i < node->count; i++)
        if (node->args[i]->width > width) width = node->args[i]->width;
    return width;
}

static Expression apply(Block *block, const char *name, const Node *node, unsigned singles) {
    Text list = {.arena = block->printer->arena};
    for (int i = 0; i < node->count; i++) {
        int width = singles >> i & 1 ? 1 : widest_argument(node);
        text_item(&list, resize(block, node->args[i], width).text);
    }
    return (Expression){FORMAT(block, "%s(%s)", name, text_string(&list)), ATOM};
}

// Some operations only need their argument kept in range.
static const char *guard(Block *block, const Node *node) {
    const Node *a = node->args[0];
    switch (node->op) {
    case OP_SQRT: return FORMAT(block, "max(%s, 0.0)", read(block, a).text);
    case OP_LOG:
    case OP_LOG2: return FORMAT(block, "max(%s, %g)", read(block, a).text, OP_TINY);
    case OP_ASIN:
    case OP_ACOS: return FORMAT(block, "clamp(%s, -1.0, 1.0)", read(block, a).text);
    case OP_TANH: return FORMAT(block, "clamp(%s, -10.0, 10.0)", read(block, a).text);
    default: return NULL;
    }
}

// Dividing by a power of two is exact on any hardware.
static bool divides_exactly(const Node *divisor) {
    int exponent;
    for (int i = 0; i < divisor->width; i++)
        if (divisor->op != OP_CONSTANT || fabs(frexp(divisor->values[i], &exponent)) != 0.5)
            return false;
    return true;
}

// A GPU may give 0.99999994 for 3.0 / 3.0, which matters to whatever jumps at whole numbers.
static bool is_fragile_quotient(const Node *node) {
    bool jumps =
        node->op == OP_FLOOR || node->op == OP_CEIL || node->op == OP_TRUNC || node->op == OP_FRACT;
    return jumps && node->args[0]->op == OP_DIV && !divides_exactly(node->args[0]->args[1]);
}

void expression_plan(Block *block, const Node *node) {
    if (is_fragile_quotient(node)) block_value(block, node->args[0])->must_be_exact = true;
}

static Expression helper(Block *block, const char *section, const Node *node) {
    return apply(block, printer_helper(block->printer, section, node->count, node->width), node, 0);
}

static Expression modulo(Block *block, const Node *node) {
    if (divides_exactly(node->args[1])) return apply(block, "mod", node, single_arguments(node));
    printer_helper(block->printer, "sdf_divide", 2, 1);
    return helper(block, "sdf_mod", node);
}

// GLSL's `clamp` is undefined for ends that cross.
static Expression clamp(Block *block, const Node *node) {
    const Node *low = node->args[1], *high = node->args[2];
    bool is_ordered = constant_range(low).high <= (is_never_negative(high, SIGN_DEPTH)
                                                       ? fmax(constant_range(high).low, 0)
                                                       : constant_range(high).low);
    if (low->op == OP_CONSTANT && high->op == OP_CONSTANT) {
        is_ordered = true;
        for (int i = 0; i < node->width; i++) is_ordered &= low->values[i] <= high->values[i];
    }
    if (is_ordered) return apply(block, "clamp", node, single_arguments(node));
    const char *texts[3];
    for (int i = 0; i < 3; i++)
        texts[i] =
            resize(block, node->args[i], i > 0 && is_single(node->args[i]) ? 1 : node->width).text;
    return (Expression){FORMAT(block, "min(max(%s, %s), %s)", texts[0], texts[1], texts[2]), ATOM};
}

static Expression function(Block *block, const Node *node) {
    static const char helper_mark[] = "sdf_";
    const char *name = op_table[node->op].glsl;
    bool differs = strncmp(name, helper_mark, strlen(helper_mark)) == 0;
    if (differs) name += strlen(helper_mark);
    if (!differs || is_safe_in_glsl(node)) return apply(block, name, node, single_arguments(node));
    const char *guarded = guard(block, node);
    if (guarded) return (Expression){FORMAT(block, "%s(%s)", name, guarded), ATOM};
    return helper(block, op_table[node->op].glsl, node);
}

static Level level_of(Op op) {
    switch (op) {
    case OP_OR: return OR;
    case OP_AND: return AND;
    case OP_EQUAL: return EQUALITY;
    case OP_LESS:
    case OP_LESS_EQUAL: return ORDER;
    case OP_ADD:
    case OP_SUB: return SUM;
    default: return PRODUCT;
    }
}

// Rounding depends on the order of operations, so an equal level is bracketed on the right.
static Expression join(Block *block, Expression a, const char *sign, Expression b, Level level) {
    // An `&&` inside an `||` needs no brackets, but readers do.
    const char *left = bracket(block, a, a.level == AND && level == OR ? EQUALITY : level);
    const char *right = bracket(block, b, level == OR ? EQUALITY : level + 1);
    return (Expression){FORMAT(block, "%s %s %s", left, sign, right), level};
}

// `p - vec3(1, 0, -2)` is the usual way to write a translation.
static bool reads_better_negated(const Node *sum) {
    Interval range = constant_range(sum->args[1]);
    return sum->args[1]->op == OP_CONSTANT && (sum->op == OP_ADD ? range.low : range.high) < 0;
}

static Expression binary(Block *block, const Node *node) {
    const Node *a = node->args[0], *b = node->args[1];
    Level level = level_of(node->op);
    const char *sign = op_table[node->op].glsl;
    Expression left = resize(block, a, is_single(a) && b->width > 1 ? 1 : a->width);
    if (level == SUM && reads_better_negated(node)) {
        b = ir_op(block->printer->graph, OP_NEG, b, NULL, NULL);
        sign = node->op == OP_ADD ? "-" : "+";
    }
    Expression right =
        resize(block, b, is_single(b) && !is_single(a) && a->width > 1 ? 1 : b->width);
    if (level == ORDER && a->op == OP_CONSTANT)
        return join(block, right, node->op == OP_LESS ? ">" : ">=", left, level);
    return join(block, left, sign, right, level);
}

static Expression negate(Block *block, const Node *node) {
    bool is_inline = !block_value(block, node)->text;
    if (is_inline && node->op == OP_NOT) return read(block, node->args[0]);
    if (is_inline && node->op == OP_EQUAL) {
        Expression left = read(block, node->args[0]);
        return join(block, left, "!=", read(block, node->args[1]), EQUALITY);
    }
    return (Expression){FORMAT(block, "!%s", operand(block, node, ATOM)), UNARY};
}

static Expression choice(Block *block, const Node *node) {
    const char *condition = operand(block, node->args[0], OR);
    const char *yes = bracket(block, resize(block, node->args[1], node->width), OR);
    const char *no = resize(block, node->args[2], node->width).text;
    return (Expression){FORMAT(block, "%s ? %s : %s", condition, yes, no), CHOICE};
}

static Expression square(Block *block, const Node *node) {
    const Node *a = node->args[0];
    const Node *whole = a->op == OP_SWIZZLE ? a->args[0] : a;
    if (!block_value(block, whole)->text && whole->count > 0) return function(block, node);
    Expression factor = read(block, a);
    return join(block, factor, "*", factor, PRODUCT);
}

static Expression swizzle(Block *block, const Node *node) {
    char letters[5] = {0};
    for (int i = 0; i < node->width; i++) letters[i] = "xyzw"[node->lanes[i]];
    return (Expression){FORMAT(block, "%s.%s", operand(block, node->args[0], ATOM), letters), ATOM};
}

static Expression call(Block *block, const char *name, const Node *node) {
    return (Expression){FORMAT(block, "%s(%s)", name, expression_arguments(block, node)), ATOM};
}

// The constant that a part of a vector takes the dot product of `point` with, or NULL.
static const Node *matrix_row(Block *block, const Node *part, const Node *point) {
    if (part->op == OP_SWIZZLE && part->width == 1 && part->args[0] == point) {
        double axis[3] = {0};
        axis[part->lanes[0]] = 1;
        return ir_constant(block->printer->graph, axis, point->width, true, NULL);
    }
    if (part->op != OP_DOT || block_value(block, part)->text) return NULL;
    const Node *row = part->args[part->args[0] == point];
    bool is_row = row->op == OP_CONSTANT && row->width == point->width;
    return is_row && (part->args[0] == point || part->args[1] == point) ? row : NULL;
}

// Prints dot products of one variable with constants as a matrix product, or gives NULL text.
static Expression matrix_product(Block *block, const Node *node) {
    const Node *first = node->args[0], *rows[3];
    int size = node->width;
    if (node->count != size || (size != 2 && size != 3) || first->count == 0)
        return (Expression){0};
    const Node *point = first->args[first->op == OP_DOT && first->args[0]->op == OP_CONSTANT];
    bool is_variable = block_value(block, point)->text || point->op == OP_SWIZZLE;
    if (point->width != size || !is_variable) return (Expression){0};
    for (int i = 0; i < size; i++)
        if (!(rows[i] = matrix_row(block, node->args[i], point))) return (Expression){0};
    const char *name = NULL;
    for (int i = 0; i < size; i++) name = read(block, point).text;
    return (Expression){FORMAT(block, "%s * %s", name, block_matrix(block, rows)), PRODUCT};
}

bool expression_is_spread(const Node *node) {
    bool is_spread = node->op == OP_VECTOR && node->args[0]->width == 1;
    for (int i = 1; is_spread && i < node->count; i++) is_spread = node->args[i] == node->args[0];
    return is_spread;
}

static Expression vector(Block *block, const Node *node) {
    if (expression_is_spread(node)) return resize(block, node->args[0], node->width);
    Expression product = matrix_product(block, node);
    return product.text ? product : call(block, text_type(node->width), node);
}

static Expression result(Block *block, const Node *node) {
    const Node *source = node->args[0];
    if (source->op == OP_CALL || query_table[source->index].result_count == 1)
        return read(block, source);
    const char *field = query_table[source->index].results[node->index].name;
    return (Expression){FORMAT(block, "%s.%s", read(block, source).text, field), ATOM};
}

static Expression constant(Block *block, const Node *node) {
    if (node->is_boolean) return (Expression){node->values[0] != 0 ? "true" : "false", ATOM};
    if (node->width == 1) return number(block, node->values[0]);
    return (Expression){text_vector(block->printer->arena, node->values, node->width), ATOM};
}

static Expression define(Block *block, const Node *node) {
    Printer *printer = block->printer;
    switch (node->op) {
    case OP_CONSTANT: return constant(block, node);
    case OP_UNIFORM: return (Expression){printer_uniform(printer, node), ATOM};
    case OP_NEG:
        return (Expression){FORMAT(block, "-%s", operand(block, node->args[0], ATOM)), UNARY};
    case OP_NOT: return negate(block, node->args[0]);
    case OP_MOD: return modulo(block, node);
    case OP_CLAMP: return clamp(block, node);
    case OP_DIV:
        return block_value(block, node)->must_be_exact ? helper(block, "sdf_divide", node)
                                                       : binary(block, node);
    case OP_ADD ... OP_MUL:
    case OP_LESS ... OP_EQUAL:
    case OP_AND:
    case OP_OR: return binary(block, node);
    case OP_SELECT: return choice(block, node);
    case OP_SQUARE: return square(block, node);
    case OP_SWIZZLE: return swizzle(block, node);
    case OP_VECTOR: return vector(block, node);
    case OP_TEXTURE: return call(block, printer_picture(printer, node->texture), node);
    case OP_CALL: return call(block, printer_function(printer, node->function), node);
    case OP_QUERY: return call(block, query_table[node->index].name, node);
    case OP_RESULT: return result(block, node);
    default: return function(block, node);
    }
}

bool expression_is_brief(const Node *node) {
    if (node->op == OP_RESULT && node->args[0]->op == OP_QUERY)
        return query_table[node->args[0]->index].result_count > 1;
    return (node->count == 0 && node->op != OP_CALL) || node->op == OP_SWIZZLE;
}

const char *expression_read(Block *block, const Node *node) {
    return read(block, node).text;
}

const char *expression_negate(Block *block, const Node *node) {
    return negate(block, node).text;
}

const char *expression_arguments(Block *block, const Node *node) {
    Text list = {.arena = block->printer->arena};
    for (int i = 0; i < node->count;) {
        bool is_matrix = node->op == OP_CALL && declared_starts_matrix(node->function, i);
        int count = is_matrix ? node->args[i]->width : 1;
        const char *texts[4];
        for (int k = 0; k < count; k++) texts[k] = read(block, node->args[i++]).text;
        text_item(&list, is_matrix ? text_matrix(list.arena, texts, count) : texts[0]);
    }
    return text_string(&list);
}

const char *expression_define(Block *block, const Node *node) {
    return define(block, node).text;
}

const char *expression_type(const Node *node) {
    if (node->op == OP_QUERY) return query_table[node->index].type;
    return node->is_boolean ? "bool" : text_type(node->width);
}

const char *block_matrix(const Block *block, const Node *const *columns) {
    Text numbers = {.arena = block->printer->arena};
    int size = columns[0]->width;
    bool is_identity = true;
    for (int i = 0; i < size * size; i++) {
        const double *column = columns[i / size]->values;
        double value = text_is_residue(column, size, i % size) ? 0 : column[i % size];
        is_identity &= value == (i / size == i % size);
        text_item(&numbers, value == 0 || fabs(value) == 1 ? FORMAT(block, "%d", (int)value)
                                                           : text_number(numbers.arena, value));
    }
    return FORMAT(block, "mat%d(%s)", size, is_identity ? "1.0" : text_string(&numbers));
}
