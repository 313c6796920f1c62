// From a shape to the formula of its materials. It follows the lowering of the distance, and
// carries beside each distance the fields of the material that belongs to it.
#include "scene/tree.h"

// A place on a surface, in some shape's coordinates.
typedef struct {
    const Node *point, *normal;
} Place;

typedef struct {
    const Node *value;
    const Node *fields[SURFACE_COUNT]; // NULL for a shape with no material.
} Painted;

typedef struct {
    Modeller *modeller;
    const Material *clay;
    const Node *uv;
    Operand glow;
    bool is_glass;
} Painter;

static Painted paint(Painter *painter, const Shape *shape, Place place, Operand scale);

static const Node *widened(Modeller *modeller, const Node *point) {
    if (point->width == 3) return point;
    const Node *parts[] = {point, formula_number(modeller->graph, 0)};
    return formula_vector(modeller->graph, parts, 2);
}

static void fields_of(Painter *painter, const Material *material, Place place,
                      const Node **fields) {
    const Node *args[] = {widened(painter->modeller, place.point), place.normal, painter->uv};
    formula_inline(painter->modeller->graph, material->fields, args, fields);
}

static void default_to_clay(Painter *painter, Painted *painted, Place place) {
    if (!painted->fields[0]) fields_of(painter, painter->clay, place, painted->fields);
}

static void apply(Painter *painter, const Material *material, Place place, Operand scale,
                  Painted *painted) {
    Modeller *modeller = painter->modeller;
    painter->is_glass |= material->is_glass;
    if (!operand_is(material->glow, 0))
        painter->glow = operand_binary(modeller, OP_MAX, painter->glow,
                                       operand_mul(modeller, material->glow, scale));
    if (!material->only_adds || !painted->fields[0]) {
        fields_of(painter, material, place, painted->fields);
        return;
    }
    const Node *added[SURFACE_COUNT], **emission = &painted->fields[SURFACE_EMISSION];
    fields_of(painter, material, place, added);
    *emission = node_op(modeller, OP_ADD, *emission, added[SURFACE_EMISSION]);
}

// How much of the material is b's: a boolean where the join is sharp.
static const Node *share_of(Modeller *modeller, const Join *join, const Node *a, const Node *b,
                            const Node *point) {
    Graph *graph = modeller->graph;
    if (join->share.function)
        return closure_apply(modeller, join->share, (const Node *[]){a, b, point});
    if (join->kind == JOIN_DIFFERENCE) b = node_op(modeller, OP_NEG, b, NULL);
    const Node *lead = join->kind == JOIN_UNION ? node_op(modeller, OP_SUB, a, b)
                                                : node_op(modeller, OP_SUB, b, a);
    // Flat shapes are seen from above, where a later one covers an earlier.
    if (point->width == 2 && join->kind == JOIN_UNION && join_is_sharp(join))
        return node_op(modeller, OP_LESS_EQUAL, b,
                       node_op(modeller, OP_MAX, a, formula_number(graph, 0)));
    if (operand_is(join->blend, 0))
        return node_op(modeller, OP_LESS_EQUAL, formula_number(graph, 0), lead);
    const Node *blend = operand_node(modeller, join->blend);
    return formula_op(graph, OP_SMOOTHSTEP, node_op(modeller, OP_NEG, blend, NULL), blend, lead);
}

static void join_painted(Painter *painter, const Join *join, Painted *a, Painted b, Place place) {
    Modeller *modeller = painter->modeller;
    if (join->kind == JOIN_UNION && join_is_sharp(join) && (a->fields[0] || b.fields[0])) {
        default_to_clay(painter, a, place);
        default_to_clay(painter, &b, place);
    }
    const Node *share = share_of(modeller, join, a->value, b.value, place.point);
    for (int i = 0; b.fields[0] && i < SURFACE_COUNT; i++) {
        const Node *mine = a->fields[i], *other = b.fields[i];
        if (!mine || mine == other)
            a->fields[i] = other;
        else if (share->is_boolean)
            a->fields[i] = formula_op(modeller->graph, OP_SELECT, share, other, mine);
        else
            a->fields[i] = formula_op(modeller->graph, OP_MIX, mine, other, share);
    }
    a->value = join_values(modeller, join, a->value, b.value, place.point);
}

static Painted paint_combination(Painter *painter, const Shape *shape, Place place, Operand scale) {
    Members members = shape_members(painter->modeller, shape);
    Painted so_far = paint(painter, members.items[0].shape, place, scale);
    for (int i = 1; i < members.count; i++)
        join_painted(painter, members.items[i].join, &so_far,
                     paint(painter, members.items[i].shape, place, scale), place);
    return so_far;
}

static void trace_copy(Modeller *modeller, const Shape *repeat, const Node *point, const Node *cell,
                       const Node **results) {
    results[0] = shape_distance(modeller, repeat->child, point);
    tiling_bind(modeller, repeat->tiling, cell, results, 1);
    results[1] = cell;
}

static void keep_nearer_copy(Modeller *modeller, const Node **so_far, const Node *const *next) {
    const Node *is_nearer = node_op(modeller, OP_LESS, next[0], so_far[0]);
    so_far[0] = node_op(modeller, OP_MIN, so_far[0], next[0]);
    so_far[1] = formula_op(modeller->graph, OP_SELECT, is_nearer, next[1], so_far[1]);
}

static Painted paint_repeat(Painter *painter, const Shape *shape, Place place, Operand scale) {
    Modeller *modeller = painter->modeller;
    const Node *nearest[TILING_RESULTS];
    tiling_fold(modeller, shape, place.point, &(TilingFold){trace_copy, keep_nearer_copy}, nearest);
    place.point = tiling_local_point(modeller, shape->tiling, place.point, nearest[1]);
    Painted painted = paint(painter, shape->child, place, scale);
    painted.value = nearest[0];
    if (painted.fields[0])
        tiling_bind(modeller, shape->tiling, nearest[1], painted.fields, SURFACE_COUNT);
    return painted;
}

// A normal goes inwards by the transpose of the map that takes points outwards.
static const Node *inner_normal(Modeller *modeller, const Affine *outwards, const Node *normal) {
    Affine transposed = affine_inverse_motion(modeller, outwards);
    return affine_direction(modeller, &transposed, normal);
}

// A material that covers a shape hides all those inside it.
static Painted paint_wrapper(Painter *painter, const Shape *shape, Place place, Operand scale) {
    Modeller *modeller = painter->modeller;
    Place inner = {shape_inner_point(modeller, shape, place.point), place.normal};
    if (shape->kind == SHAPE_POSE) {
        inner.normal = inner_normal(modeller, &shape->pose->motion, place.normal);
        scale = operand_mul(modeller, scale, shape->pose->scale);
    } else if (shape->kind == SHAPE_STRETCH) {
        inner.normal =
            node_op(modeller, OP_NORMALIZE,
                    inner_normal(modeller, &shape->stretch->forward, place.normal), NULL);
    }
    bool is_covered = shape->kind == SHAPE_MATERIAL && !shape->material->only_adds;
    Painted painted = is_covered ? (Painted){.value = shape_distance(modeller, shape, place.point)}
                                 : paint(painter, shape->child, inner, scale);
    if (shape->kind == SHAPE_MATERIAL) apply(painter, shape->material, place, scale, &painted);
    painted.value = shape_outer_value(modeller, shape, painted.value, place.point);
    return painted;
}

static Painted paint(Painter *painter, const Shape *shape, Place place, Operand scale) {
    if (shape->extent == EXTENT_NONE || !(shape->flags & HAS_MATERIAL))
        return (Painted){.value = shape_distance(painter->modeller, shape, place.point)};
    if (shape->kind == SHAPE_COMBINE) return paint_combination(painter, shape, place, scale);
    if (shape->kind == SHAPE_REPEAT) return paint_repeat(painter, shape, place, scale);
    return paint_wrapper(painter, shape, place, scale);
}

static Place place_in_coat(Modeller *modeller, const Coat *coat, const Affine *motion,
                           Place place) {
    if (affines_are_equal(motion, &coat->pose->motion) && operand_is(coat->pose->scale, 1))
        return place;
    Affine from_world = pose_inverse(modeller, coat->pose);
    Affine unturn = affine_inverse_motion(modeller, &coat->pose->motion);
    Affine points = affine_compose(modeller, &from_world, motion);
    Affine normals = affine_compose(modeller, &unturn, motion);
    return (Place){affine_point(modeller, &points, place.point),
                   affine_direction(modeller, &normals, place.normal)};
}

// Whether its fields are constants and captured values, with no work on the point.
static bool is_uniform(const Material *material) {
    const Function *function = material->fields.function;
    for (int i = 0; i < SURFACE_COUNT; i++) {
        const Node *field = function->results[i];
        if (field->op != OP_CONSTANT && (field->op != OP_INPUT || field->index < 3)) return false;
    }
    return true;
}

// Most parts have one plain material, whose closure will do as it is.
static const Material *sole_material(const Shape *shape, const Coat *coats, const Material *clay) {
    bool is_bare = !(shape->flags & HAS_MATERIAL);
    if (!coats) return is_bare && is_uniform(clay) ? clay : NULL;
    const Material *material = coats->material;
    bool is_alone = !coats->outer && (is_bare || !material->only_adds);
    return is_alone && operand_is(material->glow, 0) && is_uniform(material) ? material : NULL;
}

Finish shape_finish(Modeller *modeller, const Shape *shape, const Affine *motion, const Coat *coats,
                    const Material *clay) {
    const Material *sole = sole_material(shape, coats, clay);
    if (sole) return (Finish){sole->fields, sole->glow, sole->is_glass};
    Graph *graph = modeller->graph;
    const Node *inputs[] = {formula_variable(graph, 3, false, "p"),
                            formula_variable(graph, 3, false, "normal"),
                            formula_variable(graph, 2, false, "uv")};
    Painter painter = {.modeller = modeller, .clay = clay, .uv = inputs[2]};
    Place place = {inputs[0], inputs[1]};
    Painted painted = {0};
    if (!coats || coats->material->only_adds) {
        Place own = {shape_point(modeller, shape, place.point), place.normal};
        painted = paint(&painter, shape, own, operand_constant(1));
    }
    for (const Coat *coat = coats; coat; coat = coat->outer)
        apply(&painter, coat->material, place_in_coat(modeller, coat, motion, place),
              coat->pose->scale, &painted);
    default_to_clay(&painter, &painted, place);
    Closure fields =
        formula_close(graph, "surface", CAPTURE_OPERANDS, inputs, 3, painted.fields, SURFACE_COUNT);
    return (Finish){fields, painter.glow, painter.is_glass};
}
