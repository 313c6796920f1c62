// The constructors of shapes. Each works out in constant time, from its children alone, the few
// facts that later stages ask about a whole tree.
#include "scene/shapes/tree.h"

#include <math.h>

#define KEEP(builder, value) arena_copy((builder)->arena, value, sizeof *(value))

// A stretch less even than this is a squash.
#define SQUASHED 0.3

static const Join sharp_union = {.kind = JOIN_UNION};
static const Join sharp_intersection = {.kind = JOIN_INTERSECTION};

// Imported formulas of up to the first many operations are proved like any other. Up to the second,
// a proof is still cheap enough to be taken on any doubt.
enum { SHORTEST_MODEL = 24, LONGEST_DOUBTED = 64 };

// A longer one is taken as signed, since a script that grows without end must soon be refused.
enum { LONGEST_STUDIED = 1 << 17 };

static unsigned slope_flags(Operand lipschitz) {
    if (operand_is(lipschitz, 0)) return HAS_UNKNOWN_SLOPE | HAS_HIDDEN_FACES;
    return operand_is(lipschitz, 1) ? 0 : HAS_SLOPE;
}

static const Shape *plain_leaf(SceneBuilder *builder, Leaf leaf, unsigned flags, Span span) {
    if (!leaf.lipschitz.live && leaf.lipschitz.value > 0 && !leaf.is_plane)
        leaf.distance =
            ir_bound_slope(builder->graph, leaf.distance,
                           (SlopeBound){leaf.lipschitz.value, 0, {-INFINITY, INFINITY}});
    if (leaf.bounds) leaf.bounds = KEEP(builder, leaf.bounds);
    Shape shape = {.kind = SHAPE_LEAF, .depth = 1, .size = 1, .span = span};
    shape.extent = leaf.is_flat ? EXTENT_FLAT : EXTENT_SOLID;
    shape.flags = flags | slope_flags(leaf.lipschitz) | (leaf.bounds ? 0 : HAS_UNKNOWN_BOUNDS);
    if (leaf.attributes.count) shape.flags |= HAS_ATTRIBUTES;
    shape.leaf = KEEP(builder, &leaf);
    return KEEP(builder, &shape);
}

static const Shape *box_leaf(SceneBuilder *builder, const Bounds *bounds, bool is_flat, Span span) {
    const Node *point = ir_variable(builder->graph, is_flat ? 2 : 3, false, "p");
    const Node *distance = bounds_distance(builder, bounds, point);
    Leaf leaf = {.is_flat = is_flat, .bounds = bounds, .is_exact = true, .lipschitz.value = 1};
    leaf.distance = ir_close(builder->graph, "bounds", CAPTURE_OPERANDS, &point, 1, &distance, 1);
    return plain_leaf(builder, leaf, 0, span);
}

static bool bounds_hold_everything(const Bounds *bounds) {
    for (int i = 0; i < 3; i++)
        if (!operand_is(bounds->low[i], -SCENE_ENDLESS) ||
            !operand_is(bounds->high[i], SCENE_ENDLESS))
            return false;
    return true;
}

// Ranges say nothing of a fractal, and little of a whole model from a shader. If such a formula
// looks like a distance, it is trusted as one, within the box that is found for it.
static const Shape *trusted_leaf(SceneBuilder *builder, const Shape *raw, const Bounds *cut,
                                 bool iterates) {
    Leaf leaf = *raw->leaf;
    Bounds bounds = cut ? bounds_endless() : shape_bounds(builder, raw);
    leaf.lipschitz.value = formula_trusted_slope(builder, leaf.distance, cut ?: &bounds, iterates);
    if (leaf.lipschitz.value == 0) return raw;
    if (!iterates && leaf.distance.function->size <= LONGEST_DOUBTED &&
        formula_oversteps(builder, leaf.distance, cut ?: &bounds, leaf.lipschitz.value))
        return raw;
    leaf.bounds = &bounds;
    return plain_leaf(builder, leaf,
                      HAS_UNSIGNED | HAS_SHEETS | HAS_HIDDEN_FACES | (raw->flags & HAS_FRACTAL),
                      raw->span);
}

static const Shape *formula_leaf(SceneBuilder *builder, const Leaf *leaf, const Bounds *cut,
                                 Span span) {
    if (leaf->distance.function->size > LONGEST_STUDIED)
        return plain_leaf(builder, *leaf, HAS_HIDDEN_FACES, span);
    bool iterates = formula_iterates(leaf->distance);
    unsigned zeros = iterates ? HAS_UNSIGNED | HAS_SHEETS | HAS_FRACTAL
                              : formula_zero_flags(builder, leaf->distance);
    const Shape *shape = plain_leaf(builder, *leaf, HAS_HIDDEN_FACES | zeros, span);
    bool is_model = leaf->is_imported && leaf->distance.function->size > SHORTEST_MODEL;
    return (iterates || is_model) && operand_is(leaf->lipschitz, 0)
               ? trusted_leaf(builder, shape, cut, iterates)
               : shape;
}

// A mere bound may grow slowly away from its shape. Cut off at its box it cannot, so the box of
// any offset or blend of it is known.
const Shape *shape_leaf(SceneBuilder *builder, const Leaf *leaf, Span span) {
    if (leaf->is_exact && !operand_is(leaf->lipschitz, 0))
        return plain_leaf(builder, *leaf, 0, span);
    if (leaf->is_exact || !leaf->bounds || bounds_hold_everything(leaf->bounds))
        return formula_leaf(builder, leaf, NULL, span);
    Bounds endless = bounds_endless();
    Leaf uncut = *leaf;
    uncut.bounds = operand_is(leaf->lipschitz, 0) ? NULL : &endless;
    const Shape *both[] = {formula_leaf(builder, &uncut, leaf->bounds, span),
                           box_leaf(builder, leaf->bounds, leaf->is_flat, span)};
    return shape_combine(builder, both, 2, &sharp_intersection, span);
}

const Shape *shape_prop(SceneBuilder *builder, const void *payload, Span span) {
    Shape shape = {.kind = SHAPE_PROP, .flags = HAS_PROPS, .depth = 1, .size = 1, .span = span};
    shape.payload = payload;
    return KEEP(builder, &shape);
}

static unsigned map_flags(const ShapeMap *map) {
    unsigned flags = map->lipschitz.function ? HAS_SLOPE | HAS_SHEAR : 0;
    if (!map->lipschitz.function && !map->keeps_slope)
        flags |= HAS_UNKNOWN_SLOPE | HAS_HIDDEN_FACES;
    bool knows_level = map->has_reach || map->outward.function || !map->distance.function;
    bool knows_place = map->bounds.function || !map->point.function;
    return knows_level && knows_place ? flags : flags | HAS_UNKNOWN_BOUNDS;
}

unsigned shape_own_flags(const Shape *shape) {
    switch (shape->kind) {
    case SHAPE_STRETCH: return shape->stretch->evenness < SQUASHED ? HAS_SQUASH : 0;
    case SHAPE_MAP: return map_flags(shape->map);
    case SHAPE_REPEAT:
        return (shape->tiling->repeat.cell ? HAS_CELLS : 0) |
               (shape->tiling->is_exact ? 0 : HAS_UNKNOWN_SLOPE);
    case SHAPE_MATERIAL:
        return HAS_MATERIAL | (shape->material->is_glass ? HAS_GLASS : 0) |
               (shape->material->has_bumps ? HAS_BUMPS : 0);
    default: return 0;
    }
}

// A safe step cannot stand in for a distance whose values matter.
static unsigned with_values_read(unsigned flags) {
    return flags & HAS_CELLS ? flags | HAS_UNKNOWN_SLOPE : flags;
}

const Shape *shape_wrap(SceneBuilder *builder, const Shape *model, const Shape *child) {
    Shape *shape = KEEP(builder, model);
    shape->child = child;
    shape->extent = child->extent;
    if (shape->kind == SHAPE_MAP && child->extent != EXTENT_NONE)
        shape->extent = shape->map->is_flat ? EXTENT_FLAT : EXTENT_SOLID;
    shape->flags = child->flags | shape_own_flags(shape);
    if (shape->kind == SHAPE_MAP && map_reads_values(shape->map))
        shape->flags = with_values_read(shape->flags);
    shape->depth = child->depth + 1;
    shape->size = child->size;
    if (shape->kind == SHAPE_REPEAT) shape->size *= tiling_weight(shape->tiling, child);
    bool fuses = shape->kind == SHAPE_MAP || shape->kind == SHAPE_REPEAT;
    shape->fused_size = fuses ? shape->size : child->fused_size;
    shape->span = child->span;
    return shape;
}

const Shape *shape_map(SceneBuilder *builder, const Shape *child, const ShapeMap *map) {
    ShapeMap *kept = KEEP(builder, map);
    return shape_wrap(builder, &(Shape){.kind = SHAPE_MAP, .map = kept}, child);
}

const Shape *shape_material(SceneBuilder *builder, const Shape *child, const Material *material) {
    while (material_hides_others(material) && child->kind == SHAPE_MATERIAL &&
           !(child->flags & HAS_BUMPS))
        child = child->child;
    Shape model = {.kind = SHAPE_MATERIAL, .material = KEEP(builder, material)};
    return shape_wrap(builder, &model, child);
}

// Whether `shape_members` lays a member's own steps in line with the combination's.
static bool continues_fold(const Shape *combination, int index) {
    const Shape *member = combination->members[index];
    if (member->kind != SHAPE_COMBINE) return false;
    return index == 0 || (shape_is_group(combination) && member->is_all_group);
}

const Shape *shape_combine(SceneBuilder *builder, const Shape *const *members, int count,
                           const Join *join, Span span) {
    if (count == 1) return members[0];
    Shape *shape = ARENA_NEW(builder->arena, Shape);
    *shape = (Shape){.kind = SHAPE_COMBINE, .depth = 1, .size = count == 0, .span = span};
    shape->members = arena_copy(builder->arena, members, (size_t)count * sizeof(const Shape *));
    shape->member_count = count;
    shape->join = join == &sharp_union ? join : KEEP(builder, join);
    if (join->joint.function) shape->flags |= slope_flags(join->lipschitz);
    if (join->kind != JOIN_UNION && join != &sharp_intersection) shape->flags |= HAS_HIDDEN_FACES;
    for (int i = 0; i < count; i++) {
        if (members[i]->extent != EXTENT_NONE) shape->extent = members[i]->extent;
        shape->flags |= members[i]->flags;
        shape->size += members[i]->size;
        shape->fused_size = fmax(shape->fused_size, members[i]->fused_size);
        int depth = members[i]->depth + !continues_fold(shape, i);
        if (depth > shape->depth) shape->depth = depth;
    }
    if (!join_is_sharp(join)) shape->flags = with_values_read(shape->flags);
    if (!shape_is_group(shape)) shape->fused_size = shape->size;
    shape->is_all_group = shape_is_group(shape) &&
                          (!count || members[0]->kind != SHAPE_COMBINE || members[0]->is_all_group);
    return shape;
}

const Shape *shape_group(SceneBuilder *builder, const Shape *const *members, int count, Span span) {
    return shape_combine(builder, members, count, &sharp_union, span);
}

// Each side becomes a gate of its own, so that the two can be different instances.
const Shape *shape_select(SceneBuilder *builder, const Node *condition, const Shape *if_true,
                          const Shape *if_false, Span span) {
    const Shape *gates[2];
    int count = 0;
    Shape gate = {.kind = SHAPE_GATE, .condition = condition};
    if (if_true) gates[count++] = shape_wrap(builder, &gate, if_true);
    gate.condition = node_op(builder, OP_NOT, condition, NULL);
    if (if_false) gates[count++] = shape_wrap(builder, &gate, if_false);
    return shape_group(builder, gates, count, span);
}

// Lights pass through a combination. An empty group is a shape all the same: it has no points.
static bool is_only_props(const Shape *shape) {
    return shape->extent == EXTENT_NONE && shape->flags & HAS_PROPS;
}

static void push_members(Arena *arena, Members *pending, Member member, bool is_first) {
    const Shape *shape = member.shape;
    for (int i = shape->member_count - 1; i >= 0; i--) {
        const Join *join = i == 0 && is_first ? member.join : shape->join;
        const char *name = is_first && i == shape->member_count - 1 ? shape->name : NULL;
        if (!is_only_props(shape->members[i]))
            LIST_PUSH(arena, pending, (Member){shape->members[i], join, name});
    }
}

Members shape_members(SceneBuilder *builder, const Shape *combination) {
    Members members = {0}, pending = {0};
    push_members(builder->arena, &pending, (Member){combination, NULL}, true);
    while (pending.count) {
        Member member = pending.items[--pending.count];
        bool is_first = members.count == 0;
        bool has_steps = member.shape->kind == SHAPE_COMBINE && member.shape->extent != EXTENT_NONE;
        if (has_steps &&
            (is_first || (shape_is_group(member.shape) && member.join->kind == JOIN_UNION &&
                          join_is_sharp(member.join)))) {
            push_members(builder->arena, &pending, member, is_first);
            continue;
        }
        if (is_first) member.join = NULL;
        LIST_PUSH(builder->arena, &members, member);
    }
    return members;
}

const Shape *shape_of_members(SceneBuilder *builder, Members members, Span span) {
    const Shape *shape = members.items[0].shape;
    for (int i = 1; i < members.count; i++) {
        const Shape *pair[] = {shape, members.items[i].shape};
        shape = shape_combine(builder, pair, 2, members.items[i].join, span);
    }
    return shape;
}

void shape_name(const Shape *shape, const char *name) {
    if (shape->extent != EXTENT_NONE && !shape->name) ((Shape *)shape)->name = name;
}

Span shape_span(const Shape *shape) {
    return shape->span;
}

Extent shape_extent(const Shape *shape) {
    return shape->extent;
}

bool shape_has_props(const Shape *shape) {
    return shape->flags & HAS_PROPS;
}

double shape_size(const Shape *shape) {
    return shape->size;
}

double shape_fused_size(const Shape *shape) {
    return shape->fused_size;
}

int shape_depth(const Shape *shape) {
    return shape->depth;
}
