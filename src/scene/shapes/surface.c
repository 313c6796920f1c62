// From a shape to the formula of its materials. It follows the lowering of the distance, and
// carries beside each distance the fields of the material that belongs to it. An attribute takes
// the same way, as a material with one value in all its fields.
#include "scene/instances/kernel.h"
#include "scene/shapes/tree.h"

// A place on a surface, in some shape's coordinates.
typedef struct {
    const Node *point, *normal, *view; // The view points back along the ray.
} Place;

typedef struct {
    const Node *value;
    const Node *fields[SURFACE_COUNT]; // NULL for a shape with no material.
} Painted;

typedef struct {
    SceneBuilder *builder;
    const Material *clay;
    const Node *uv;
    Operand glow;
    bool is_glass;
    const char *attribute; // If not NULL, it is painted in place of the materials.
} Backend;

static Painted paint(Backend *backend, const Shape *shape, Place place, Operand scale);

static const Node *widened(SceneBuilder *builder, const Node *point) {
    if (point->width == 3) return point;
    const Node *instances[] = {point, ir_number(builder->graph, 0)};
    return ir_vector(builder->graph, instances, 2);
}

static void inline_at(Backend *backend, Closure closure, Place place, const Node **results) {
    const Node *args[] = {widened(backend->builder, place.point), place.normal, place.view,
                          backend->uv};
    ir_inline(backend->builder->graph, closure, args, results);
}

static void default_to_clay(Backend *backend, Painted *painted, Place place) {
    if (!painted->fields[0] && backend->clay)
        inline_at(backend, backend->clay->fields, place, painted->fields);
}

static void lay_over(Backend *backend, const Material *material, Place place, Painted *beneath,
                     const Node **own) {
    const Node *opacity;
    inline_at(backend, material->opacity, place, &opacity);
    default_to_clay(backend, beneath, place);
    for (int i = 0; i < SURFACE_COUNT; i++) {
        // Bumps add up, and so may emission.
        bool adds = i == SURFACE_HEIGHT || material->only_adds;
        const Node *under = adds ? ir_number(backend->builder->graph, 0) : beneath->fields[i];
        if (!nodes_are_same_constant(under, own[i]) || under->width != own[i]->width)
            own[i] = ir_op(backend->builder->graph, OP_MIX, under, own[i], opacity);
    }
}

static void apply(Backend *backend, const Material *material, Place place, Operand scale,
                  Painted *painted) {
    SceneBuilder *builder = backend->builder;
    backend->is_glass |= material->is_glass;
    if (!operand_is(material->glow, 0))
        backend->glow = operand_binary(builder, OP_MAX, backend->glow,
                                       operand_mul(builder, material->glow, scale));
    const Node *own[SURFACE_COUNT], **fields = painted->fields;
    inline_at(backend, material->fields, place, own);
    if (material->opacity.function) lay_over(backend, material, place, painted, own);
    const Node *height = own[SURFACE_HEIGHT];
    if (material->has_bumps)
        height = node_op(builder, OP_MUL, height, operand_node(builder, scale));
    if (fields[0]) height = node_op(builder, OP_ADD, fields[SURFACE_HEIGHT], height);
    if (material->only_adds && fields[0])
        fields[SURFACE_EMISSION] =
            node_op(builder, OP_ADD, fields[SURFACE_EMISSION], own[SURFACE_EMISSION]);
    else
        memcpy(fields, own, sizeof own);
    fields[SURFACE_HEIGHT] = height;
}

// How much of the material is b's: a boolean where the join is sharp.
static const Node *share_of(SceneBuilder *builder, const Join *join, const Node *a, const Node *b,
                            const Node *point) {
    Graph *graph = builder->graph;
    if (join->share.function)
        return closure_apply(builder, join->share, (const Node *[]){a, b, point});
    if (join->kind == JOIN_DIFFERENCE) b = node_op(builder, OP_NEG, b, NULL);
    const Node *lead =
        join->kind == JOIN_UNION ? node_op(builder, OP_SUB, a, b) : node_op(builder, OP_SUB, b, a);
    // Flat shapes are seen from above, where a later one covers an earlier.
    if (point->width == 2 && join->kind == JOIN_UNION && join_is_sharp(join))
        return node_op(builder, OP_LESS_EQUAL, b, node_op(builder, OP_MAX, a, ir_number(graph, 0)));
    if (operand_is(join->blend, 0))
        return node_op(builder, OP_LESS_EQUAL, ir_number(graph, 0), lead);
    const Node *blend = operand_node(builder, join->blend);
    return ir_op(graph, OP_SMOOTHSTEP, node_op(builder, OP_NEG, blend, NULL), blend, lead);
}

static void join_painted(Backend *backend, const Join *join, Painted *a, Painted b, Place place) {
    SceneBuilder *builder = backend->builder;
    if (join->kind == JOIN_UNION && join_is_sharp(join) && (a->fields[0] || b.fields[0])) {
        default_to_clay(backend, a, place);
        default_to_clay(backend, &b, place);
    }
    const Node *share = share_of(builder, join, a->value, b.value, place.point);
    for (int i = 0; b.fields[0] && i < SURFACE_COUNT; i++) {
        const Node *mine = a->fields[i], *other = b.fields[i];
        if (!mine || mine == other)
            a->fields[i] = other;
        else if (share->is_boolean)
            a->fields[i] = ir_op(builder->graph, OP_SELECT, share, other, mine);
        else
            a->fields[i] = ir_op(builder->graph, OP_MIX, mine, other, share);
    }
    a->value = join_values(builder, join, a->value, b.value, place.point);
}

static Painted paint_combination(Backend *backend, const Shape *shape, Place place, Operand scale) {
    Members members = shape_members(backend->builder, shape);
    Painted so_far = paint(backend, members.items[0].shape, place, scale);
    for (int i = 1; i < members.count; i++)
        join_painted(backend, members.items[i].join, &so_far,
                     paint(backend, members.items[i].shape, place, scale), place);
    return so_far;
}

static void trace_copy(SceneBuilder *builder, const Shape *repeat, const Node *point,
                       const Node *cell, const Node **results) {
    results[0] = shape_distance(builder, repeat->child, point);
    tiling_bind(builder, repeat->tiling, cell, results, 1);
    results[1] = cell;
}

static void keep_nearer_copy(SceneBuilder *builder, const Node **so_far, const Node *const *next) {
    const Node *is_nearer = node_op(builder, OP_LESS, next[0], so_far[0]);
    so_far[0] = node_op(builder, OP_MIN, so_far[0], next[0]);
    so_far[1] = ir_op(builder->graph, OP_SELECT, is_nearer, next[1], so_far[1]);
}

static Painted paint_repeat(Backend *backend, const Shape *shape, Place place, Operand scale) {
    SceneBuilder *builder = backend->builder;
    const Node *nearest[TILING_RESULTS];
    tiling_fold(builder, shape, place.point, &(TilingFold){trace_copy, keep_nearer_copy}, nearest);
    place.point = tiling_local_point(builder, shape->tiling, place.point, nearest[1]);
    Painted painted = paint(backend, shape->child, place, scale);
    painted.value = nearest[0];
    if (painted.fields[0])
        tiling_bind(builder, shape->tiling, nearest[1], painted.fields, SURFACE_COUNT);
    return painted;
}

// A normal goes inwards by the transpose of the map that takes points outwards.
static const Node *inner_normal(SceneBuilder *builder, const Affine *outwards, const Node *normal) {
    Affine transposed = affine_inverse_motion(builder, outwards);
    return affine_direction(builder, &transposed, normal);
}

// A material that covers a shape hides all those inside it, but for their bumps.
static Painted paint_wrapper(Backend *backend, const Shape *shape, Place place, Operand scale) {
    SceneBuilder *builder = backend->builder;
    Place inner = {shape_inner_point(builder, shape, place.point), place.normal, place.view};
    if (shape->kind == SHAPE_POSE) {
        inner.normal = inner_normal(builder, &shape->pose->motion, place.normal);
        inner.view = inner_normal(builder, &shape->pose->motion, place.view);
        scale = operand_mul(builder, scale, shape->pose->scale);
    } else if (shape->kind == SHAPE_STRETCH) {
        inner.normal = node_op(builder, OP_NORMALIZE,
                               inner_normal(builder, &shape->stretch->forward, place.normal), NULL);
        inner.view = node_op(builder, OP_NORMALIZE,
                             affine_direction(builder, &shape->stretch->inverse, place.view), NULL);
    }
    bool applies = shape->kind == SHAPE_MATERIAL && !backend->attribute;
    bool is_covered =
        applies && material_hides_others(shape->material) && !(shape->child->flags & HAS_BUMPS);
    Painted painted = is_covered ? (Painted){.value = shape_distance(builder, shape, place.point)}
                                 : paint(backend, shape->child, inner, scale);
    if (applies) apply(backend, shape->material, place, scale, &painted);
    painted.value = shape_outer_value(builder, shape, painted.value, place.point);
    return painted;
}

static Painted paint_leaf(Backend *backend, const Shape *shape, const Node *point) {
    Painted painted = {shape_distance(backend->builder, shape, point)};
    LIST_EACH (attribute, &shape->leaf->attributes) {
        if (attribute->name != backend->attribute) continue;
        const Node *value = closure_apply(backend->builder, attribute->value, &point);
        for (int i = 0; i < SURFACE_COUNT; i++) painted.fields[i] = value;
    }
    return painted;
}

static Painted paint(Backend *backend, const Shape *shape, Place place, Operand scale) {
    if (shape->extent == EXTENT_NONE ||
        !(shape->flags & (backend->attribute ? HAS_ATTRIBUTES : HAS_MATERIAL)))
        return (Painted){.value = shape_distance(backend->builder, shape, place.point)};
    if (shape->kind == SHAPE_LEAF) return paint_leaf(backend, shape, place.point);
    if (shape->kind == SHAPE_COMBINE) return paint_combination(backend, shape, place, scale);
    if (shape->kind == SHAPE_REPEAT) return paint_repeat(backend, shape, place, scale);
    return paint_wrapper(backend, shape, place, scale);
}

const Node *shape_attribute(SceneBuilder *builder, const Shape *shape, const char *name,
                            const Node *point) {
    Backend backend = {builder, .attribute = name};
    Place place = {shape_point(builder, shape, point), point, point};
    return paint(&backend, shape, place, operand_constant(1)).fields[0];
}

static void gather_attributes(Arena *arena, const Shape *shape, AttributeList *found) {
    if (!(shape->flags & HAS_ATTRIBUTES)) return;
    if (shape->child) gather_attributes(arena, shape->child, found);
    for (int i = 0; shape->kind == SHAPE_COMBINE && i < shape->member_count; i++)
        gather_attributes(arena, shape->members[i], found);
    for (int i = 0; shape->kind == SHAPE_LEAF && i < shape->leaf->attributes.count; i++) {
        Attribute attribute = shape->leaf->attributes.items[i];
        bool is_new = true;
        LIST_EACH (other, found)
            is_new &=
                other->name != attribute.name || other->value.function->results[0]->width !=
                                                     attribute.value.function->results[0]->width;
        if (is_new) LIST_PUSH(arena, found, attribute);
    }
}

AttributeList shape_attributes(SceneBuilder *builder, const Shape *shape) {
    AttributeList found = {0};
    gather_attributes(builder->arena, shape, &found);
    return found;
}

static Place place_in_coat(SceneBuilder *builder, const Coat *coat, const Affine *motion,
                           Place place) {
    if (affines_are_equal(motion, &coat->pose->motion) && operand_is(coat->pose->scale, 1))
        return place;
    Affine from_world = pose_inverse(builder, coat->pose);
    Affine unturn = affine_inverse_motion(builder, &coat->pose->motion);
    Affine points = affine_compose(builder, &from_world, motion);
    Affine normals = affine_compose(builder, &unturn, motion);
    return (Place){affine_point(builder, &points, place.point),
                   affine_direction(builder, &normals, place.normal),
                   affine_direction(builder, &normals, place.view)};
}

// Whether its fields are constants and captured values, with no work on the point.
static bool is_uniform(const Material *material) {
    const Function *function = material->fields.function;
    for (int i = 0; i < SURFACE_COUNT; i++) {
        const Node *field = function->results[i];
        if (field->op != OP_CONSTANT && (field->op != OP_INPUT || field->index < SURFACE_INPUTS))
            return false;
    }
    return true;
}

// Most instances have one plain material, whose closure will do as it is.
static const Material *sole_material(const Shape *shape, const Coat *coats, const Material *clay) {
    bool is_bare = !(shape->flags & HAS_MATERIAL);
    if (!coats) return is_bare && is_uniform(clay) ? clay : NULL;
    const Material *material = coats->material;
    bool is_alone =
        !coats->outer && !(shape->flags & HAS_BUMPS) && (is_bare || !material->only_adds);
    return is_alone && !material->opacity.function && operand_is(material->glow, 0) &&
                   is_uniform(material)
               ? material
               : NULL;
}

Finish shape_finish(SceneBuilder *builder, const Shape *shape, const Affine *motion,
                    const Coat *coats, const Material *clay) {
    const Material *sole = sole_material(shape, coats, clay);
    if (sole) return (Finish){sole->fields, sole->glow, sole->is_glass};
    Graph *graph = builder->graph;
    const Node *inputs[] = {
        ir_variable(graph, 3, false, "p"), ir_variable(graph, 3, false, "normal"),
        ir_variable(graph, 3, false, "view"), ir_variable(graph, 2, false, "uv")};
    Backend backend = {.builder = builder, .clay = clay, .uv = inputs[3]};
    Place place = {inputs[0], inputs[1], inputs[2]};
    Painted painted = {0};
    if (!coats || !material_hides_others(coats->material) || shape->flags & HAS_BUMPS) {
        Place own = {shape_point(builder, shape, place.point), place.normal, place.view};
        painted = paint(&backend, shape, own, operand_constant(1));
    }
    for (const Coat *coat = coats; coat; coat = coat->outer)
        apply(&backend, coat->material, place_in_coat(builder, coat, motion, place),
              coat->pose->scale, &painted);
    default_to_clay(&backend, &painted, place);
    Closure fields = ir_close(graph, "surface", CAPTURE_OPERANDS, inputs, COUNT_OF(inputs),
                              painted.fields, SURFACE_COUNT);
    return (Finish){fields, backend.glow, backend.is_glass};
}
