// Proves that a shape is its own mirror image, by the parity of each operation in one coordinate.
#include <math.h>

#include "scene/bounds/evaluator.h"
#include "scene/shapes/tree.h"

// A term this small is what rounding has left of a turn by a right angle.
#define RESIDUE 1e-12

typedef enum { NEITHER, EVEN, ODD } Parity;

static Parity parity_of_sum(const Linear *sum, const Parity *parities, double size) {
    bool has[3] = {[EVEN] = fabs(sum->constant) > RESIDUE * size};
    for (int i = 0; i < sum->count; i++)
        has[parities[sum->terms[i]]] |= fabs(sum->factors[i]) > RESIDUE;
    return has[NEITHER] || (has[EVEN] && has[ODD]) ? NEITHER : has[ODD] ? ODD : EVEN;
}

static Parity parity_of_op(const Instruction *in, const Parity *parities) {
    Parity args[3];
    for (int k = 0; k < 3; k++) args[k] = in->args[k] >= 0 ? parities[in->args[k]] : EVEN;
    if (!op_is_primitive(in->op) || !args[0] || !args[1] || !args[2]) return NEITHER;
    if (in->op == OP_ABS || in->op == OP_SQUARE || in->op == OP_COS) return EVEN;
    if (in->op == OP_MUL || in->op == OP_DIV) return args[0] == args[1] ? EVEN : ODD;
    if (in->op == OP_SIN) return args[0];
    return args[0] == EVEN && args[1] == EVEN && args[2] == EVEN ? EVEN : NEITHER;
}

bool shape_is_symmetric(SceneBuilder *builder, const Shape *shape, int axis, Operand centre,
                        double size) {
    // A grid of like copies lies evenly about its child.
    while (shape->kind == SHAPE_MATERIAL ||
           (shape->kind == SHAPE_REPEAT && !shape->tiling->repeat.cell))
        shape = shape->child;
    const Node *point = ir_variable(builder->graph, shape_width(shape), false, "p");
    Operand shift[3] = {0};
    shift[axis] = centre;
    const Node *moved =
        node_op(builder, OP_ADD, point, operands_node(builder, shift, point->width));
    Evaluator *evaluator = evaluator_new(builder, point, shape_distance(builder, shape, moved));
    const Program *program = evaluator->program;
    const Linear *sums = patterns_find(evaluator->arena, program).linear;
    Parity *parities = ARENA_ARRAY(evaluator->arena, Parity, program->length);
    for (int i = 0; i < program->length; i++) {
        const Instruction *in = &program->code[i];
        if (in->op == OP_INPUT || in->op == OP_UNIFORM)
            parities[i] = in->op == OP_INPUT && in->index == axis ? ODD : EVEN;
        else if (sums[i].count == 1 && sums[i].terms[0] == i)
            parities[i] = parity_of_op(in, parities);
        else
            parities[i] = parity_of_sum(&sums[i], parities, size + fabs(centre.value));
    }
    bool is_even = parities[program->results[0]] == EVEN;
    evaluator_free(evaluator);
    return is_even;
}
