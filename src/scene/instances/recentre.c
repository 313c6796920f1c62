// The shape's formula is rewritten about the world's origin, where the camera and the small things
// are; see ir/passes/recentre.c.
#include "scene/instances/recentre.h"

#include <math.h>

#include "ir/passes/passes.h"

// A float is exact to a ten-thousandth of a size from this many sizes away.
#define FAR_IN_SIZES 500

// A scene with nothing small in it may still be seen from this close.
#define LARGEST_SIZE 10

static Closure distances_about(SceneBuilder *builder, const Shape *shape, const double origin[3]) {
    Graph *graph = builder->graph;
    const Node *far = ir_variable(graph, 3, false, "p"), *near = ir_variable(graph, 3, false, "p");
    const Node *value = shape_distance(builder, shape, far);
    const Function *function = ir_close(graph, NULL, CAPTURE_NOTHING, &far, 1, &value, 1).function;
    value = pass_recentre(graph, (PassInput){function, 0, &near}, origin);
    return ir_close(graph, "shape", CAPTURE_OPERANDS, &near, 1,
                    (const Node *[]){value, value, value}, 3);
}

Closure recentre(SceneBuilder *builder, Placed *placed, double size) {
    const Operand(*rows)[4] = placed->motion->rows;
    double far = FAR_IN_SIZES * fmin(size, LARGEST_SIZE), origin[3];
    if (!(bounds_size(&placed->bounds) > far) || placed->shape->extent != EXTENT_SOLID ||
        placed->shape->flags & HAS_OWN_STEP || affine_is_live(placed->motion) ||
        hypot(hypot(rows[0][3].value, rows[1][3].value), rows[2][3].value) < far / 2)
        return (Closure){0};
    Affine to_local = affine_inverse_motion(builder, placed->motion);
    Affine there = affine_identity(), back = there;
    for (int i = 0; i < 3; i++) {
        origin[i] = back.rows[i][3].value = to_local.rows[i][3].value;
        there.rows[i][3].value = -origin[i];
    }
    Closure distances = distances_about(builder, placed->shape, origin);
    Affine motion = affine_compose(builder, placed->motion, &back);
    *placed = (Placed){shape_move(builder, placed->shape, &there),
                       arena_copy(builder->arena, &motion, sizeof motion),
                       bounds_transform(builder, &placed->bounds, &there),
                       bounds_transform(builder, &placed->drawn_bounds, &there)};
    return distances;
}
