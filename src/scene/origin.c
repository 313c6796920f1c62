// Which of the shapes in a part made a point of its surface. The part is lowered again, and each
// distance carries the number of the leaf that decided it.
#include "scene/tree.h"

typedef struct {
    Modeller modeller; // First, so that a repeat's callbacks can get from it to the rest.
    Shapes leaves;
} Inquiry;

enum { VALUE, LEAF };

static void trace(Inquiry *inquiry, const Shape *shape, const Node *point, const Node **results);

static const Node *if_less(Modeller *modeller, const Node *a, const Node *b, const Node *then,
                           const Node *otherwise) {
    return formula_op(modeller->graph, OP_SELECT, node_op(modeller, OP_LESS, a, b), then,
                      otherwise);
}

static void trace_copy(Modeller *modeller, const Shape *repeat, const Node *point, const Node *cell,
                       const Node **results) {
    trace((Inquiry *)modeller, repeat->child, point, results);
    tiling_bind(modeller, repeat->tiling, cell, results, TILING_RESULTS);
}

static void keep_nearer(Modeller *modeller, const Node **so_far, const Node *const *next) {
    so_far[LEAF] = if_less(modeller, next[VALUE], so_far[VALUE], next[LEAF], so_far[LEAF]);
    so_far[VALUE] = node_op(modeller, OP_MIN, so_far[VALUE], next[VALUE]);
}

static void trace_combination(Inquiry *inquiry, const Shape *shape, const Node *point,
                              const Node **so_far) {
    Modeller *modeller = &inquiry->modeller;
    Members members = shape_members(modeller, shape);
    trace(inquiry, members.items[0].shape, point, so_far);
    for (int i = 1; i < members.count; i++) {
        const Join *join = members.items[i].join;
        const Node *next[TILING_RESULTS];
        trace(inquiry, members.items[i].shape, point, next);
        const Node *a = so_far[VALUE], *b = next[VALUE];
        if (join->kind == JOIN_DIFFERENCE) b = node_op(modeller, OP_NEG, b, NULL);
        so_far[LEAF] = join->kind == JOIN_UNION ? if_less(modeller, b, a, next[LEAF], so_far[LEAF])
                                                : if_less(modeller, a, b, next[LEAF], so_far[LEAF]);
        so_far[VALUE] = join_values(modeller, join, a, next[VALUE], point);
    }
}

static void trace(Inquiry *inquiry, const Shape *shape, const Node *point, const Node **results) {
    Modeller *modeller = &inquiry->modeller;
    if (shape->kind == SHAPE_LEAF || shape->extent == EXTENT_NONE) {
        results[VALUE] = shape_distance(modeller, shape, point);
        results[LEAF] = formula_number(modeller->graph, inquiry->leaves.count);
        LIST_PUSH(modeller->arena, &inquiry->leaves, shape);
    } else if (shape->kind == SHAPE_COMBINE) {
        trace_combination(inquiry, shape, point, results);
    } else if (shape->kind == SHAPE_REPEAT) {
        tiling_fold(modeller, shape, point, &(TilingFold){trace_copy, keep_nearer}, results);
    } else {
        trace(inquiry, shape->child, shape_inner_point(modeller, shape, point), results);
        results[VALUE] = shape_outer_value(modeller, shape, results[VALUE], point);
    }
}

Span scene_origin(const Scene *scene, const Part *part, const float *uniforms,
                  const float point[3]) {
    Scene copy = *scene;
    Inquiry inquiry = {*modeller_new(&copy, 0)};
    Modeller *modeller = &inquiry.modeller;
    Affine to_local;
    memcpy(to_local.rows, &scene->operands.items[part->row + ROW_TO_LOCAL], sizeof to_local.rows);
    double place[] = {point[0], point[1], point[2]};
    const Node *world = formula_constant(scene->graph, place, 3, true, NULL);
    const Node *local = affine_point(modeller, &to_local, world), *results[TILING_RESULTS];
    trace(&inquiry, part->shape, shape_point(modeller, part->shape, local), results);
    double leaf[4];
    formula_evaluate(results[LEAF], uniforms, leaf);
    return inquiry.leaves.items[(int)leaf[0]]->span;
}
