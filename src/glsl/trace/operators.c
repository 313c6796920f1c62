// GLSL's operators and built-in functions. Floats are worked on as whole vectors, and anything else
// lane by lane.
#include <math.h>

#include "glsl/trace/tracing.h"

// Stands for infinity, and is still finite when it is squared.
#define ENDLESS 1e18

static const Node *column(GlslValue value, int index) {
    return value.leaves[glsl_is_matrix(value.type) ? index : 0].node;
}

static const Node *row_times_matrix(Tracing *tracing, const Node *row, GlslValue matrix) {
    const Node *dots[4];
    for (int i = 0; i < matrix.type->length; i++) dots[i] = OP2(OP_DOT, row, column(matrix, i));
    return ir_vector(tracing->graph, dots, matrix.type->length);
}

// Dot products with constant rows are printed as a matrix again.
static const Node *matrix_times_column(Tracing *tracing, GlslValue matrix, const Node *vector) {
    int columns = matrix.type->length, rows = matrix.type->element->length;
    const Node *sum = NUMBER(0), *dots[4], *row[4];
    bool is_constant = true;
    for (int i = 0; i < columns; i++) is_constant &= column(matrix, i)->op == OP_CONSTANT;
    for (int k = 0; is_constant && k < rows; k++) {
        for (int i = 0; i < columns; i++) row[i] = ir_lane(tracing->graph, column(matrix, i), k);
        dots[k] = OP2(OP_DOT, vector, ir_vector(tracing->graph, row, columns));
    }
    if (is_constant) return ir_vector(tracing->graph, dots, rows);
    for (int i = 0; i < columns; i++)
        sum = OP2(OP_ADD, sum, OP2(OP_MUL, column(matrix, i), ir_lane(tracing->graph, vector, i)));
    return sum;
}

static GlslValue float_arithmetic(Tracing *tracing, GlslOperator op, const GlslType *type,
                                  GlslValue a, GlslValue b) {
    bool is_product = op == GLSL_MULTIPLY && a.type->length && b.type->length;
    GlslLeaf *leaves = leaves_new(tracing, type->leaf_count);
    for (int i = 0; i < type->leaf_count; i++) {
        leaves[i].base = GLSL_FLOAT;
        if (is_product && glsl_is_matrix(a.type))
            leaves[i].node = matrix_times_column(tracing, a, column(b, i));
        else if (is_product && glsl_is_matrix(b.type))
            leaves[i].node = row_times_matrix(tracing, column(a, 0), b);
        else
            leaves[i].node = OP2(OP_ADD + (op - GLSL_ADD), column(a, i), column(b, i));
    }
    return (GlslValue){type, leaves};
}

static GlslLeaf truth(const Node *node) {
    return (GlslLeaf){node, GLSL_BOOL};
}

static GlslLeaf operate(Tracing *tracing, GlslOperator op, GlslLeaf a, GlslLeaf b) {
    switch (op) {
    case GLSL_GREATER: return operate(tracing, GLSL_LESS, b, a);
    case GLSL_GREATER_EQUAL: return operate(tracing, GLSL_LESS_EQUAL, b, a);
    case GLSL_XOR:
    case GLSL_NOT_EQUAL: return truth(OP1(OP_NOT, operate(tracing, GLSL_EQUAL, a, b).node));
    case GLSL_NOT: return truth(OP1(OP_NOT, a.node));
    case GLSL_AND: return truth(OP2(OP_AND, a.node, b.node));
    case GLSL_OR: return truth(OP2(OP_OR, a.node, b.node));
    default: break;
    }
    if (a.base == GLSL_BOOL) return truth(OP3(OP_SELECT, b.node, a.node, OP1(OP_NOT, a.node)));
    if (a.base != GLSL_FLOAT) return integer_operate(tracing, op, a, b);
    return truth(OP2(op == GLSL_EQUAL ? OP_EQUAL : OP_LESS + (op - GLSL_LESS), a.node, b.node));
}

static GlslValue each_lane(Tracing *tracing, GlslOperator op, const GlslType *type, GlslValue a,
                           GlslValue b) {
    GlslLeaf lanes[4];
    for (int i = 0; i < glsl_width(type); i++)
        lanes[i] = operate(tracing, op, tracing_lane(tracing, a, i), tracing_lane(tracing, b, i));
    return tracing_gather(tracing, type, lanes);
}

static const Node *are_equal(Tracing *tracing, GlslValue a, GlslValue b) {
    if (!a.type->length) return operate(tracing, GLSL_EQUAL, a.leaves[0], b.leaves[0]).node;
    const Node *all = tracing->yes;
    for (int i = 0; i < a.type->length; i++)
        all = OP2(OP_AND, all,
                  are_equal(tracing, tracing_part(tracing, a, i), tracing_part(tracing, b, i)));
    return all;
}

GlslValue tracing_binary(Tracing *tracing, GlslOperator op, const GlslType *type, GlslValue a,
                         GlslValue b) {
    if (type->base == GLSL_FLOAT) return float_arithmetic(tracing, op, type, a, b);
    if (op != GLSL_EQUAL && op != GLSL_NOT_EQUAL) return each_lane(tracing, op, type, a, b);
    const Node *equal = are_equal(tracing, a, b);
    return tracing_leaf(tracing, type, truth(op == GLSL_EQUAL ? equal : OP1(OP_NOT, equal)));
}

GlslValue tracing_unary(Tracing *tracing, GlslOperator op, GlslValue a) {
    if (op == GLSL_NOT) return each_lane(tracing, op, a.type, a, a);
    const GlslType *scalar = glsl_vector(tracing->unit, a.type->base, 1);
    GlslLeaf start = integer_constant(tracing, a.type->base, op == GLSL_BIT_NOT ? -1 : 0);
    return tracing_binary(tracing, GLSL_SUBTRACT, a.type, tracing_leaf(tracing, scalar, start), a);
}

static GlslLeaf integer_operation(Tracing *tracing, Op op, const GlslLeaf *args) {
    GlslLeaf a = args[0], b = args[1], zero = integer_constant(tracing, a.base, 0);
    switch (op) {
    case OP_SIGN: return (GlslLeaf){OP1(OP_SIGN, integer_to_float(tracing, a)), a.base};
    case OP_ABS:
        if (integer_is_narrow(a)) return (GlslLeaf){OP1(OP_ABS, a.node), a.base};
        b = integer_operate(tracing, GLSL_SUBTRACT, zero, a);
        return integer_operation(tracing, OP_MAX, (GlslLeaf[]){a, b});
    case OP_CLAMP:
        a = integer_operation(tracing, OP_MAX, args);
        return integer_operation(tracing, OP_MIN, (GlslLeaf[]){a, args[2]});
    default: break;
    }
    if (integer_range(tracing, a).high <= integer_range(tracing, b).low) return args[op == OP_MAX];
    const Node *is_rising = integer_operate(tracing, GLSL_LESS, a, b).node;
    if (is_rising->op != OP_CONSTANT && integer_is_narrow(a) && integer_is_narrow(b))
        return (GlslLeaf){OP2(op, a.node, b.node), a.base};
    return leaf_select(tracing, is_rising, args[op == OP_MAX], args[op == OP_MIN]);
}

static GlslLeaf builtin_lane(Tracing *tracing, const GlslExpression *call, const GlslLeaf *args) {
    const GlslBuiltin *builtin = call->builtin;
    switch (builtin->how) {
    case BY_OPERATOR: return operate(tracing, (GlslOperator)builtin->op, args[0], args[1]);
    case BY_SELECTING: return leaf_select(tracing, args[2].node, args[1], args[0]);
    case BY_BITS: return bits_cast(tracing, args[0], call->type->base);
    default: return integer_operation(tracing, (Op)builtin->op, args);
    }
}

// `min(iTime, 0.0)` is how shaders hide a zero from the compiler, to keep it from unrolling a loop.
static bool is_hidden_zero(Tracing *tracing, const Node *a, const Node *b) {
    return a->op == OP_UNIFORM && a->index == UNIFORM_TIME && b == NUMBER(0);
}

static bool is_exponential(const Node *node) {
    return node->op == OP_EXP || node->op == OP_EXP2;
}

static bool is_sum_of_exponentials(const Node *node, int depth) {
    if (node->op != OP_ADD || depth == 0) return is_exponential(node);
    return is_sum_of_exponentials(node->args[0], depth - 1) &&
           is_sum_of_exponentials(node->args[1], depth - 1);
}

// The logarithm of such a sum, in a form that cannot overflow.
static const Node *log_of_sum(Tracing *tracing, Op op, const Node *sum) {
    if (is_exponential(sum)) {
        double scale = (sum->op == OP_EXP2 ? M_LN2 : 1) / (op == OP_LOG2 ? M_LN2 : 1);
        return OP2(OP_MUL, sum->args[0], NUMBER(scale));
    }
    const Node *a = log_of_sum(tracing, op, sum->args[0]),
               *b = log_of_sum(tracing, op, sum->args[1]);
    const Node *lesser =
        OP1(op == OP_LOG ? OP_EXP : OP_EXP2, OP1(OP_NEG, OP1(OP_ABS, OP2(OP_SUB, a, b))));
    return OP2(OP_ADD, OP2(OP_MAX, a, b), OP1(op, OP2(OP_ADD, NUMBER(1), lesser)));
}

// The exponential smooth minimum leaves the range of floats a short way from its surface. A GPU
// then gives an infinity, which a later `min` discards, and models are made to that.
static const Node *smooth_extreme(Tracing *tracing, Op op, const Node *sum) {
    const Node *value = log_of_sum(tracing, op, sum);
    double unit = op == OP_LOG ? M_LN2 : 1;
    const Node *is_finite =
        OP2(OP_LESS, OP1(OP_ABS, OP2(OP_SUB, value, NUMBER(unit))), NUMBER(127 * unit));
    return OP3(OP_SELECT, is_finite, value, OP2(OP_MUL, OP1(OP_SIGN, value), NUMBER(ENDLESS)));
}

static GlslValue float_operation(Tracing *tracing, const GlslExpression *call,
                                 const GlslValue *args) {
    const Node *nodes[3] = {args->leaves[0].node};
    Op op = (Op)call->builtin->op;
    for (int i = 1; i < call->args.count; i++) nodes[i] = args[i].leaves[0].node;
    bool is_extreme = (op == OP_LOG || op == OP_LOG2) && nodes[0]->width == 1 &&
                      is_sum_of_exponentials(nodes[0], 8);
    const Node *node =
        is_extreme ? smooth_extreme(tracing, op, nodes[0]) : OP3(op, nodes[0], nodes[1], nodes[2]);
    if (op == OP_MIN && nodes[1] &&
        (is_hidden_zero(tracing, nodes[0], nodes[1]) ||
         is_hidden_zero(tracing, nodes[1], nodes[0])))
        node = NUMBER(0);
    return tracing_leaf(tracing, call->type, (GlslLeaf){node, GLSL_FLOAT});
}

GlslValue tracing_builtin(Tracing *tracing, const GlslExpression *call, const GlslValue *args) {
    const GlslBuiltin *builtin = call->builtin;
    if (builtin->how == BY_OPERATION && call->type->base == GLSL_FLOAT)
        return float_operation(tracing, call, args);
    GlslLeaf lanes[4], given[3];
    for (int i = 0; i < glsl_width(args->type); i++) {
        for (int k = 0; k < COUNT_OF(given); k++)
            given[k] = tracing_lane(tracing, args[k < call->args.count ? k : 0], i);
        if (builtin->how != BY_FOLDING)
            lanes[i] = builtin_lane(tracing, call, given);
        else
            lanes[0] =
                i ? operate(tracing, (GlslOperator)builtin->op, lanes[0], given[0]) : given[0];
    }
    return tracing_gather(tracing, call->type, lanes);
}
