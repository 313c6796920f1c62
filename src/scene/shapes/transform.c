// Moved, scaled and stretched shapes. Poses keep distances exact and fold into one another, so any
// run of translations, turns and even scalings is one node. Whatever else is affine is a stretch.
#include <math.h>

#include "scene/shapes/tree.h"

// A live scale may pass through 0, where it would have no inverse.
#define MIN_LIVE_SCALE 1e-6

Pose pose_identity(void) {
    return (Pose){affine_identity(), operand_constant(1)};
}

Pose pose_compose(SceneBuilder *builder, const Pose *outer, const Pose *inner) {
    Affine scaled = inner->motion;
    for (int i = 0; i < 3; i++)
        scaled.rows[i][3] = operand_mul(builder, scaled.rows[i][3], outer->scale);
    return (Pose){affine_compose(builder, &outer->motion, &scaled),
                  operand_mul(builder, outer->scale, inner->scale)};
}

// Multiplies the first `columns` of a map.
static Affine scaled_affine(SceneBuilder *builder, Affine affine, Operand factor, int columns) {
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < columns; j++)
            affine.rows[i][j] = operand_mul(builder, affine.rows[i][j], factor);
    return affine;
}

Affine pose_affine(SceneBuilder *builder, const Pose *pose) {
    return scaled_affine(builder, pose->motion, pose->scale, 3);
}

Affine pose_inverse(SceneBuilder *builder, const Pose *pose) {
    Operand factor = operand_binary(builder, OP_DIV, operand_constant(1), pose->scale);
    return scaled_affine(builder, affine_inverse_motion(builder, &pose->motion), factor, 4);
}

const Shape *shape_pose(SceneBuilder *builder, const Shape *child, const Pose *pose) {
    Pose *kept = arena_copy(builder->arena, pose, sizeof *pose);
    if (child->kind == SHAPE_POSE) {
        *kept = pose_compose(builder, pose, child->pose);
        child = child->child;
    }
    return shape_wrap(builder, &(Shape){.kind = SHAPE_POSE, .pose = kept}, child);
}

const Shape *shape_move(SceneBuilder *builder, const Shape *child, const Affine *motion) {
    return shape_pose(builder, child, &(Pose){*motion, operand_constant(1)});
}

static const Shape *stretched(SceneBuilder *builder, const Shape *child, const Stretch *stretch) {
    Shape model = {.kind = SHAPE_STRETCH};
    model.stretch = arena_copy(builder->arena, stretch, sizeof *stretch);
    return shape_wrap(builder, &model, child);
}

static Operand size_of_factor(SceneBuilder *builder, Operand factor) {
    Operand size = operand_unary(builder, OP_ABS, factor);
    if (!size.live) return size;
    return operand_binary(builder, OP_MAX, size, operand_constant(MIN_LIVE_SCALE));
}

// 1 or -1, and never 0.
static Operand sign_of_factor(SceneBuilder *builder, Operand factor) {
    Operand step = operand_binary(builder, OP_STEP, operand_constant(0), factor);
    return operand_sub(builder, operand_add(builder, step, step), operand_constant(1));
}

const Shape *shape_scale(SceneBuilder *builder, const Shape *child, const Operand by[3]) {
    int width = shape_width(child);
    Operand sizes[3], signs[3], least = size_of_factor(builder, by[0]);
    bool is_even = true;
    double most = least.value;
    for (int i = 0; i < 3; i++) {
        sizes[i] = i < width ? size_of_factor(builder, by[i]) : least;
        signs[i] = i < width ? sign_of_factor(builder, by[i]) : operand_constant(1);
        is_even &= sizes[i].live == sizes[0].live && sizes[i].value == sizes[0].value;
        if (!is_even) least = operand_binary(builder, OP_MIN, least, sizes[i]);
        most = fmax(most, sizes[i].value);
    }
    if (is_even) return shape_pose(builder, child, &(Pose){affine_scaling(signs), least});
    Operand factors[3], inverses[3];
    for (int i = 0; i < 3; i++) {
        factors[i] = operand_mul(builder, signs[i], sizes[i]);
        inverses[i] = operand_binary(builder, OP_DIV, signs[i], sizes[i]);
    }
    return stretched(
        builder, child,
        &(Stretch){affine_scaling(factors), affine_scaling(inverses), least, least.value / most});
}

const Shape *shape_transform(SceneBuilder *builder, const Shape *child, const Affine *affine) {
    int width = shape_width(child);
    Stretch stretch = {.forward = *affine, .inverse = affine_inverse(builder, affine)};
    stretch.least = operand_binary(builder, OP_DIV, operand_constant(1),
                                   affine_greatest_stretch(builder, &stretch.inverse, width));
    stretch.evenness = stretch.least.value / affine_greatest_stretch(builder, affine, width).value;
    return stretched(builder, child, &stretch);
}

Affine shape_to_child(SceneBuilder *builder, const Shape *shape) {
    if (shape->kind == SHAPE_STRETCH) return shape->stretch->inverse;
    return pose_inverse(builder, shape->pose);
}

Affine shape_from_child(SceneBuilder *builder, const Shape *shape) {
    if (shape->kind == SHAPE_STRETCH) return shape->stretch->forward;
    return pose_affine(builder, shape->pose);
}

Operand shape_factor(const Shape *shape) {
    return shape->kind == SHAPE_STRETCH ? shape->stretch->least : shape->pose->scale;
}
