// Affine maps of operands, and the formulas that apply them to points. Entries that are a constant
// 0 or 1 leave no trace in a formula, so a shape that is only moved costs one subtraction.
#include <math.h>

#include "scene/operands/operand.h"

// Sines and cosines of right angles miss 0 by about this much.
#define ROUNDING 1e-15

Affine affine_identity(void) {
    Affine affine = {0};
    for (int i = 0; i < 3; i++) affine.rows[i][i].value = 1;
    return affine;
}

static Operand settled(Operand entry) {
    if (!entry.live && fabs(entry.value) < ROUNDING) entry.value = 0;
    return entry;
}

// Rodrigues's formula, arranged so that the entries along a coordinate axis come out constant.
Affine affine_rotation(SceneBuilder *builder, const Operand unit_axis[3], Operand angle) {
    Operand cosine = settled(operand_unary(builder, OP_COS, angle));
    Operand sine = settled(operand_unary(builder, OP_SIN, angle));
    Affine affine = {0};
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            Operand along = operand_mul(builder, unit_axis[i], unit_axis[j]);
            Operand across = operand_sub(builder, operand_constant(i == j), along);
            Operand entry = operand_add(builder, along, operand_mul(builder, across, cosine));
            if (i != j) {
                Operand turn = operand_mul(builder, unit_axis[3 - i - j], sine);
                entry = (j == (i + 1) % 3 ? operand_sub : operand_add)(builder, entry, turn);
            }
            affine.rows[i][j] = entry;
        }
    }
    return affine;
}

Affine affine_compose(SceneBuilder *builder, const Affine *outer, const Affine *inner) {
    Affine result;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 4; j++) {
            Operand sum = j == 3 ? outer->rows[i][3] : operand_constant(0);
            for (int k = 0; k < 3; k++)
                sum = operand_add(builder, sum,
                                  operand_mul(builder, outer->rows[i][k], inner->rows[k][j]));
            result.rows[i][j] = j == 3 ? sum : settled(sum);
        }
    }
    return result;
}

// Completes an inverse whose first three columns are in place.
static void undo_shift(SceneBuilder *builder, const Affine *affine, Affine *inverse) {
    for (int i = 0; i < 3; i++) {
        Operand sum = operand_constant(0);
        for (int k = 0; k < 3; k++)
            sum = operand_add(builder, sum,
                              operand_mul(builder, inverse->rows[i][k], affine->rows[k][3]));
        inverse->rows[i][3] = operand_sub(builder, operand_constant(0), sum);
    }
}

Affine affine_inverse_motion(SceneBuilder *builder, const Affine *motion) {
    Affine inverse;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) inverse.rows[i][j] = motion->rows[j][i];
    undo_shift(builder, motion, &inverse);
    return inverse;
}

static Operand cofactor(SceneBuilder *builder, const Affine *affine, int row, int column) {
    const Operand *next = affine->rows[(row + 1) % 3], *last = affine->rows[(row + 2) % 3];
    int a = (column + 1) % 3, b = (column + 2) % 3;
    return operand_sub(builder, operand_mul(builder, next[a], last[b]),
                       operand_mul(builder, next[b], last[a]));
}

Operand affine_determinant(SceneBuilder *builder, const Affine *affine) {
    Operand sum = operand_constant(0);
    for (int j = 0; j < 3; j++) {
        Operand term = operand_mul(builder, affine->rows[0][j], cofactor(builder, affine, 0, j));
        sum = operand_add(builder, sum, term);
    }
    return sum;
}

Affine affine_inverse(SceneBuilder *builder, const Affine *affine) {
    Operand determinant = affine_determinant(builder, affine);
    Operand factor = operand_binary(builder, OP_DIV, operand_constant(1), determinant);
    Affine inverse;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            inverse.rows[i][j] = operand_mul(builder, cofactor(builder, affine, j, i), factor);
    undo_shift(builder, affine, &inverse);
    return inverse;
}

Affine affine_scaling(const Operand by[3]) {
    Affine affine = {0};
    for (int i = 0; i < 3; i++) affine.rows[i][i] = by[i];
    return affine;
}

// The largest eigenvalue of MᵀM is at most its largest row sum. Squaring it a few times first
// brings that bound within a percent or two.
Operand affine_greatest_stretch(SceneBuilder *builder, const Affine *affine, int width) {
    enum { SQUARINGS = 3 };
    Affine linear = {0}, transposed = {0};
    for (int i = 0; i < width; i++)
        for (int j = 0; j < width; j++)
            linear.rows[i][j] = transposed.rows[j][i] = affine->rows[i][j];
    int squarings = affine_is_live(&linear) ? 0 : SQUARINGS;
    Operand largest = operand_constant(0), unit = operand_constant(0);
    for (int i = 0; i < width; i++)
        for (int j = 0; j < width; j++)
            unit.value = fmax(unit.value, fabs(linear.rows[i][j].value));
    unit.value = squarings ? unit.value : 1;
    Affine shrink = affine_scaling((Operand[]){
        {.value = 1 / unit.value}, {.value = 1 / unit.value}, {.value = 1 / unit.value}});
    linear = affine_compose(builder, &shrink, &linear);
    transposed = affine_compose(builder, &shrink, &transposed);
    Affine power = affine_compose(builder, &transposed, &linear);
    for (int i = 0; i < squarings; i++) power = affine_compose(builder, &power, &power);
    for (int i = 0; i < width; i++) {
        Operand sum = operand_constant(0);
        for (int j = 0; j < width; j++)
            sum = operand_add(builder, sum, operand_unary(builder, OP_ABS, power.rows[i][j]));
        largest = operand_binary(builder, OP_MAX, largest, sum);
    }
    for (int i = 0; i <= squarings; i++) largest = operand_unary(builder, OP_SQRT, largest);
    return operand_mul(builder, largest, unit);
}

bool affine_is_live(const Affine *affine) {
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 4; j++)
            if (affine->rows[i][j].live) return true;
    return false;
}

static bool is_diagonal_row(const Affine *affine, int row, int width) {
    for (int j = 0; j < width; j++)
        if (j != row && !operand_is(affine->rows[row][j], 0)) return false;
    return true;
}

static const Node *apply_row(SceneBuilder *builder, const Affine *affine, int row,
                             const Node *vector) {
    Graph *graph = builder->graph;
    const Operand *entries = affine->rows[row];
    int used = 0, last = 0;
    for (int j = 0; j < vector->width; j++)
        if (!operand_is(entries[j], 0)) used++, last = j;
    if (used != 1)
        return ir_op(graph, OP_DOT, operands_node(builder, entries, vector->width), vector, NULL);
    const Node *lane = ir_lane(graph, vector, last);
    if (operand_is(entries[last], -1)) return ir_op(graph, OP_NEG, lane, NULL, NULL);
    return node_times(builder, lane, entries[last]);
}

const Node *affine_direction(SceneBuilder *builder, const Affine *affine, const Node *direction) {
    int width = direction->width;
    bool is_diagonal = true, is_identity = true;
    Operand diagonal[3];
    for (int i = 0; i < width; i++) {
        diagonal[i] = affine->rows[i][i];
        is_diagonal &= is_diagonal_row(affine, i, width);
        is_identity &= operand_is(diagonal[i], 1);
    }
    if (is_diagonal && is_identity) return direction;
    if (is_diagonal)
        return node_op(builder, OP_MUL, direction, operands_node(builder, diagonal, width));
    const Node *lanes[3];
    for (int i = 0; i < width; i++) lanes[i] = apply_row(builder, affine, i, direction);
    return ir_vector(builder->graph, lanes, width);
}

const Node *affine_point(SceneBuilder *builder, const Affine *affine, const Node *point) {
    const Node *turned = affine_direction(builder, affine, point);
    Operand shift[3];
    bool shifts = false;
    for (int i = 0; i < point->width; i++) {
        shift[i] = affine->rows[i][3];
        shifts |= !operand_is(shift[i], 0);
    }
    if (!shifts) return turned;
    return node_op(builder, OP_ADD, turned, operands_node(builder, shift, point->width));
}

bool affines_are_equal(const Affine *a, const Affine *b) {
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 4; j++)
            if (a->rows[i][j].live != b->rows[i][j].live ||
                a->rows[i][j].value != b->rows[i][j].value)
                return false;
    return true;
}
