// The built-ins that move, turn and scale shapes. They are in C because a crowd calls them for each
// of its members. A flat shape must stay in its plane.
#include <math.h>

#include "script/builtins/shapes/values.h"

#define STAYS_FLAT "\nmake it solid first, as in `.extrude(0.2)`"

// How far the columns of a `move` may be from unit length and from right angles.
#define MOTION_TOLERANCE 1e-4

static Value moved(Eval *eval, const Shape *shape, const Affine *motion) {
    return shape_value(eval, shape_move(scene_builder_of(eval), shape, motion));
}

Value shape_builtin_translate(Eval *eval, const Value *args) {
    enum { SHAPE, BY, X };
    static const char *const names[] = {"`x`", "`y`", "`z`"};
    Operand by[3];
    expect_operands(eval, args[BY], by, "`by`");
    Affine motion = affine_identity();
    for (int i = 0; i < 3; i++)
        motion.rows[i][3] =
            operand_add(scene_builder_of(eval), by[i], expect_operand(eval, args[X + i], names[i]));
    if (shape_is_flat(args[SHAPE].shape) && !operand_is(motion.rows[2][3], 0))
        eval_fail(eval, "a flat shape cannot move along z" STAYS_FLAT);
    return moved(eval, args[SHAPE].shape, &motion);
}

static void expect_axis(Eval *eval, Value value, const Shape *shape, Operand axis[3]) {
    SceneBuilder *builder = scene_builder_of(eval);
    if (value.kind == VALUE_NONE && !shape_is_flat(shape))
        eval_fail(eval, "only a flat shape turns without an axis\n"
                        "name one, as in `rotate(y: 45deg)` or `rotate(45deg, [1, 1, 0])`");
    if (value.kind == VALUE_NONE) {
        axis[0] = axis[1] = operand_constant(0), axis[2] = operand_constant(1);
        return;
    }
    if (expect_operands(eval, value, axis, "`axis`") != 3)
        eval_fail(eval, "`axis` must be three numbers, such as [0, 1, 0]");
    Operand square = operand_constant(0);
    for (int i = 0; i < 3; i++)
        square = operand_add(builder, square, operand_mul(builder, axis[i], axis[i]));
    if (operand_is(square, 0)) eval_fail(eval, "`axis` has no length, and so no direction");
    Operand length = operand_unary(builder, OP_SQRT, square);
    if (length.live) length = operand_binary(builder, OP_MAX, length, operand_constant(1e-20));
    for (int i = 0; i < 3; i++)
        if (!operand_is(axis[i], 0)) axis[i] = operand_binary(builder, OP_DIV, axis[i], length);
}

static const Shape *turned(Eval *eval, const Shape *shape, const Operand axis[3], Operand angle) {
    if (operand_is(angle, 0)) return shape;
    if (shape_is_flat(shape) && (!operand_is(axis[0], 0) || !operand_is(axis[1], 0)))
        eval_fail(eval, "a flat shape can only turn about z" STAYS_FLAT);
    Affine motion = affine_rotation(scene_builder_of(eval), axis, angle);
    return moved(eval, shape, &motion).shape;
}

Value shape_builtin_rotate(Eval *eval, const Value *args) {
    enum { SHAPE, ANGLE, AXIS, X };
    static const char *const names[] = {"`x`", "`y`", "`z`"};
    const Shape *shape = args[SHAPE].shape;
    Operand angle = expect_operand(eval, args[ANGLE], "`angle`"), axis[3];
    if (!operand_is(angle, 0) || args[AXIS].kind != VALUE_NONE) {
        expect_axis(eval, args[AXIS], shape, axis);
        shape = turned(eval, shape, axis, angle);
    }
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) axis[j] = operand_constant(i == j);
        shape = turned(eval, shape, axis, expect_operand(eval, args[X + i], names[i]));
    }
    return value_shape(shape);
}

Value shape_builtin_scale(Eval *eval, const Value *args) {
    const Shape *shape = args[0].shape;
    Operand by[3];
    if (expect_spread_operands(eval, args[1], by, "`by`") == 2) {
        if (shape_extent(shape) == EXTENT_SOLID)
            eval_fail(eval, "a solid is scaled by one number or by three, not by two");
        by[2] = operand_constant(1);
    }
    for (int i = 0; i < (shape_is_flat(shape) ? 2 : 3); i++)
        if (operand_is(by[i], 0)) eval_fail(eval, "a shape cannot be scaled by 0");
    return shape_value(eval, shape_scale(scene_builder_of(eval), shape, by));
}

// From the arguments (shape, columns, by).
static Affine expect_affine(Eval *eval, const Value *args) {
    int count = value_count(args[1]);
    if (count < 2 || count > 3 || value_is_vector(args[1]))
        eval_fail(eval, "`columns` must be a matrix, or a list of two or three vectors");
    Affine affine = affine_identity();
    Operand column[3];
    for (int j = 0; j < count; j++) {
        if (expect_operands(eval, value_item(eval, args[1], j), column, "a column") != count)
            eval_fail(eval, "each of %d columns must have %d numbers", count, count);
        for (int i = 0; i < count; i++) affine.rows[i][j] = column[i];
    }
    expect_spread_operands(eval, args[2], column, "`by`");
    for (int i = 0; i < 3; i++) affine.rows[i][3] = column[i];
    for (int i = 0; shape_is_flat(args[0].shape) && i < 4; i++)
        if (i != 2 && !operand_is(affine.rows[2][i], 0))
            eval_fail(eval, "a flat shape cannot leave its plane" STAYS_FLAT);
    return affine;
}

Value shape_builtin_move(Eval *eval, const Value *args) {
    Affine motion = expect_affine(eval, args);
    for (int a = 0; a < 3 && !affine_is_live(&motion); a++) {
        for (int b = 0; b <= a; b++) {
            double dot = 0;
            for (int i = 0; i < 3; i++) dot += motion.rows[i][a].value * motion.rows[i][b].value;
            if (fabs(dot - (a == b)) > MOTION_TOLERANCE)
                eval_fail(eval, "`columns` must have unit length and be at right angles\n"
                                "`transform` takes any others");
        }
    }
    return moved(eval, args[0].shape, &motion);
}

Value shape_builtin_transform(Eval *eval, const Value *args) {
    SceneBuilder *builder = scene_builder_of(eval);
    Affine affine = expect_affine(eval, args);
    if (operand_is(affine_determinant(builder, &affine), 0))
        eval_fail(eval, "these `columns` would squash the shape to nothing");
    return shape_value(eval, shape_transform(builder, args[0].shape, &affine));
}
