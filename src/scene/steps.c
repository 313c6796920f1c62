// The safe step and the clearance of a shape.
#include "scene/tree.h"

void shape_distances(Modeller *modeller, const Shape *shape, const Bounds *bounds,
                     const Node *point, const Node *distances[3]) {
    (void)bounds;
    Lowered lowered = shape_lower(modeller, shape, point);
    distances[DISTANCE_VALUE] = distances[DISTANCE_CLEARANCE] = lowered.value;
    distances[DISTANCE_STEP] =
        lowered.slope ? node_op(modeller, OP_DIV, lowered.value, lowered.slope) : lowered.value;
}
