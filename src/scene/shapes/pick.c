// Which of the shapes in an instance made a point of its surface. The instance is lowered again,
// and each distance carries the number of the leaf that decided it.
#include "scene/shapes/tree.h"

typedef struct {
    SceneBuilder builder; // First, so that a repeat's callbacks can get from it to the rest.
    Shapes leaves;
} Inquiry;

enum { VALUE, LEAF };

static void trace(Inquiry *inquiry, const Shape *shape, const Node *point, const Node **results);

static const Node *if_less(SceneBuilder *builder, const Node *a, const Node *b, const Node *then,
                           const Node *otherwise) {
    return ir_op(builder->graph, OP_SELECT, node_op(builder, OP_LESS, a, b), then, otherwise);
}

static void trace_copy(SceneBuilder *builder, const Shape *repeat, const Node *point,
                       const Node *cell, const Node **results) {
    trace((Inquiry *)builder, repeat->child, point, results);
    tiling_bind(builder, repeat->tiling, cell, results, TILING_RESULTS);
}

static void keep_nearer(SceneBuilder *builder, const Node **so_far, const Node *const *next) {
    so_far[LEAF] = if_less(builder, next[VALUE], so_far[VALUE], next[LEAF], so_far[LEAF]);
    so_far[VALUE] = node_op(builder, OP_MIN, so_far[VALUE], next[VALUE]);
}

static void trace_combination(Inquiry *inquiry, const Shape *shape, const Node *point,
                              const Node **so_far) {
    SceneBuilder *builder = &inquiry->builder;
    Members members = shape_members(builder, shape);
    trace(inquiry, members.items[0].shape, point, so_far);
    for (int i = 1; i < members.count; i++) {
        const Join *join = members.items[i].join;
        const Node *next[TILING_RESULTS];
        trace(inquiry, members.items[i].shape, point, next);
        const Node *a = so_far[VALUE], *b = next[VALUE];
        if (join->kind == JOIN_DIFFERENCE) b = node_op(builder, OP_NEG, b, NULL);
        so_far[LEAF] = join->kind == JOIN_UNION ? if_less(builder, b, a, next[LEAF], so_far[LEAF])
                                                : if_less(builder, a, b, next[LEAF], so_far[LEAF]);
        so_far[VALUE] = join_values(builder, join, a, next[VALUE], point);
    }
}

static void trace(Inquiry *inquiry, const Shape *shape, const Node *point, const Node **results) {
    SceneBuilder *builder = &inquiry->builder;
    if (shape->kind == SHAPE_LEAF || shape->extent == EXTENT_NONE) {
        results[VALUE] = shape_distance(builder, shape, point);
        results[LEAF] = ir_number(builder->graph, inquiry->leaves.count);
        LIST_PUSH(builder->arena, &inquiry->leaves, shape);
    } else if (shape->kind == SHAPE_COMBINE) {
        trace_combination(inquiry, shape, point, results);
    } else if (shape->kind == SHAPE_REPEAT) {
        tiling_fold(builder, shape, point, &(TilingFold){trace_copy, keep_nearer}, results);
    } else {
        trace(inquiry, shape->child, shape_inner_point(builder, shape, point), results);
        results[VALUE] = shape_outer_value(builder, shape, results[VALUE], point);
    }
}

Span scene_pick(const Scene *scene, const Instance *instance, const float *uniforms,
                const float point[3]) {
    Scene copy = *scene;
    Inquiry inquiry = {*scene_builder_new(&copy, 0)};
    SceneBuilder *builder = &inquiry.builder;
    Affine to_local;
    memcpy(to_local.rows, &scene->operands.items[instance->data + DATA_TO_LOCAL],
           sizeof to_local.rows);
    double place[] = {point[0], point[1], point[2]};
    const Node *world = ir_constant(scene->graph, place, 3, true, NULL);
    const Node *local = affine_point(builder, &to_local, world), *results[TILING_RESULTS];
    trace(&inquiry, instance->shape, shape_point(builder, instance->shape, local), results);
    double leaf[4];
    ir_evaluate(results[LEAF], uniforms, leaf);
    return inquiry.leaves.items[(int)leaf[0]]->span;
}
