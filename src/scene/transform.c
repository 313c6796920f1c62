// Moved, scaled and stretched shapes. Poses keep distances exact and fold into one another, so any
// run of translations, turns and even scalings is one node. Whatever else is affine is a stretch.
#include <math.h>

#include "scene/tree.h"

// A live scale may pass through 0, where it would have no inverse.
#define LEAST_LIVE_SCALE 1e-6

Pose pose_identity(void) {
    return (Pose){affine_identity(), operand_constant(1)};
}

Pose pose_compose(Modeller *modeller, const Pose *outer, const Pose *inner) {
    Affine scaled = inner->motion;
    for (int i = 0; i < 3; i++)
        scaled.rows[i][3] = operand_mul(modeller, scaled.rows[i][3], outer->scale);
    return (Pose){affine_compose(modeller, &outer->motion, &scaled),
                  operand_mul(modeller, outer->scale, inner->scale)};
}

// Multiplies the first `columns` of a map.
static Affine scaled_affine(Modeller *modeller, Affine affine, Operand factor, int columns) {
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < columns; j++)
            affine.rows[i][j] = operand_mul(modeller, affine.rows[i][j], factor);
    return affine;
}

Affine pose_affine(Modeller *modeller, const Pose *pose) {
    return scaled_affine(modeller, pose->motion, pose->scale, 3);
}

Affine pose_inverse(Modeller *modeller, const Pose *pose) {
    Operand factor = operand_binary(modeller, OP_DIV, operand_constant(1), pose->scale);
    return scaled_affine(modeller, affine_inverse_motion(modeller, &pose->motion), factor, 4);
}

const Shape *shape_pose(Modeller *modeller, const Shape *child, const Pose *pose) {
    Pose *kept = arena_copy(modeller->arena, pose, sizeof *pose);
    if (child->kind == SHAPE_POSE) {
        *kept = pose_compose(modeller, pose, child->pose);
        child = child->child;
    }
    return shape_wrap(modeller, &(Shape){.kind = SHAPE_POSE, .pose = kept}, child);
}

const Shape *shape_move(Modeller *modeller, const Shape *child, const Affine *motion) {
    return shape_pose(modeller, child, &(Pose){*motion, operand_constant(1)});
}

static const Shape *stretched(Modeller *modeller, const Shape *child, const Stretch *stretch) {
    Shape model = {.kind = SHAPE_STRETCH};
    model.stretch = arena_copy(modeller->arena, stretch, sizeof *stretch);
    return shape_wrap(modeller, &model, child);
}

static Operand size_of_factor(Modeller *modeller, Operand factor) {
    Operand size = operand_unary(modeller, OP_ABS, factor);
    if (!size.live) return size;
    return operand_binary(modeller, OP_MAX, size, operand_constant(LEAST_LIVE_SCALE));
}

// 1 or -1, and never 0.
static Operand sign_of_factor(Modeller *modeller, Operand factor) {
    Operand step = operand_binary(modeller, OP_STEP, operand_constant(0), factor);
    return operand_sub(modeller, operand_add(modeller, step, step), operand_constant(1));
}

const Shape *shape_scale(Modeller *modeller, const Shape *child, const Operand by[3]) {
    int width = shape_width(child);
    Operand sizes[3], signs[3], least = size_of_factor(modeller, by[0]);
    bool is_even = true;
    double most = least.value;
    for (int i = 0; i < 3; i++) {
        sizes[i] = i < width ? size_of_factor(modeller, by[i]) : least;
        signs[i] = i < width ? sign_of_factor(modeller, by[i]) : operand_constant(1);
        is_even &= sizes[i].live == sizes[0].live && sizes[i].value == sizes[0].value;
        if (!is_even) least = operand_binary(modeller, OP_MIN, least, sizes[i]);
        most = fmax(most, sizes[i].value);
    }
    if (is_even) return shape_pose(modeller, child, &(Pose){affine_scaling(signs), least});
    Operand factors[3], inverses[3];
    for (int i = 0; i < 3; i++) {
        factors[i] = operand_mul(modeller, signs[i], sizes[i]);
        inverses[i] = operand_binary(modeller, OP_DIV, signs[i], sizes[i]);
    }
    return stretched(
        modeller, child,
        &(Stretch){affine_scaling(factors), affine_scaling(inverses), least, least.value / most});
}

const Shape *shape_transform(Modeller *modeller, const Shape *child, const Affine *affine) {
    int width = shape_width(child);
    Stretch stretch = {.forward = *affine, .inverse = affine_inverse(modeller, affine)};
    stretch.least = operand_binary(modeller, OP_DIV, operand_constant(1),
                                   affine_greatest_stretch(modeller, &stretch.inverse, width));
    stretch.evenness = stretch.least.value / affine_greatest_stretch(modeller, affine, width).value;
    return stretched(modeller, child, &stretch);
}

Affine shape_to_child(Modeller *modeller, const Shape *shape) {
    if (shape->kind == SHAPE_STRETCH) return shape->stretch->inverse;
    return pose_inverse(modeller, shape->pose);
}

Affine shape_from_child(Modeller *modeller, const Shape *shape) {
    if (shape->kind == SHAPE_STRETCH) return shape->stretch->forward;
    return pose_affine(modeller, shape->pose);
}

Operand shape_factor(const Shape *shape) {
    return shape->kind == SHAPE_STRETCH ? shape->stretch->least : shape->pose->scale;
}
