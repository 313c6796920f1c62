// From one tree to the pieces that it is the sharp union of, and to its props. Poses and materials
// are carried down through the unions. So is anything else that gives the same shape when it is
// applied to each member in turn, where that is worth while.
#include <math.h>

#include "scene/shapes/tree.h"

enum {
    MAX_KEPT_WHOLE = 64
}; // Flat pieces that become one solid instance for the sake of their order.

typedef struct {
    const Shape *shape;
    const Pose *pose;
    const Coat *coats;
    const char *name;
} Pending;

typedef LIST(Pending) PendingList;

// `halo` is how far from a piece the glow of the whole reaches. It is infinite if that is not
// known.
static Shapes pieces_of(SceneBuilder *builder, const Shape *shape, double halo);

// Glass must be an instance of its own for what lies inside it to be seen. Otherwise a union is not
// split at the price of searching and measuring each member.
static bool distributes(const Shape *shape) {
    enum { INEXACT = HAS_OWN_STEP | HAS_HIDDEN_FACES | HAS_RAW_FORMULA | HAS_UNKNOWN_BOUNDS };
    bool has_glass = shape->flags & HAS_GLASS;
    switch (shape->kind) {
    case SHAPE_MAP:
        if (shape->map->is_wall) return !(shape->flags & (INEXACT | HAS_MATERIAL));
        if (shape->map->distance.function && !shape->map->keeps_order) return false;
        return has_glass || !(shape_own_flags(shape) & (HAS_UNKNOWN_SLOPE | HAS_UNKNOWN_BOUNDS));
    case SHAPE_REPEAT: return has_glass;
    default: return shape->child != NULL;
    }
}

static const Material *outermost_material(const Shape *shape) {
    while (shape->kind == SHAPE_POSE || shape->kind == SHAPE_STRETCH) shape = shape->child;
    return shape->kind == SHAPE_MATERIAL ? shape->material : NULL;
}

// Flat pieces that overlap would get faces in one plane, and which of them shows would be chance.
static bool would_share_faces(SceneBuilder *builder, const Shape *shape, Shapes pieces) {
    if (shape->extent == shape->child->extent || shape->child->extent != EXTENT_FLAT ||
        (shape->flags & (HAS_MATERIAL | HAS_GLASS)) != HAS_MATERIAL ||
        pieces.count > MAX_KEPT_WHOLE)
        return false;
    Bounds boxes[MAX_KEPT_WHOLE];
    for (int i = 0; i < pieces.count; i++) {
        boxes[i] = shape_bounds(builder, pieces.items[i]);
        for (int j = 0; j < i; j++) {
            if (outermost_material(pieces.items[i]) == outermost_material(pieces.items[j]))
                continue;
            Bounds both = bounds_meet(builder, &boxes[i], &boxes[j]);
            if (!bounds_is_empty(&both)) return true;
        }
    }
    return false;
}

static double constant_or_infinite(Operand operand) {
    return operand.live ? INFINITY : operand.value;
}

// Whether a map only changes distances, or extrudes.
static bool keeps_gaps(const Shape *shape) {
    const ShapeMap *map = shape->map;
    if (!map->point.function) return map->has_reach && !map->bounds.function;
    return map->is_extrusion;
}

// A halo as seen from a shape's child.
static double halo_within(const Shape *shape, double halo) {
    if (shape->kind == SHAPE_MATERIAL)
        return operand_is(shape->material->glow, 0) ? halo : INFINITY;
    if (halo == 0) return 0;
    if (shape->kind == SHAPE_POSE && !shape->pose->scale.live)
        return halo / shape->pose->scale.value;
    if (shape->kind != SHAPE_MAP || !keeps_gaps(shape)) return INFINITY;
    return halo + fmax(constant_or_infinite(shape->map->reach), 0);
}

// The wall of exact shapes is the union of their walls if they lie apart. The halos of instances
// add up, so those must not meet either.
static bool lie_apart(SceneBuilder *builder, Shapes pieces, double halo) {
    if (pieces.count > MAX_KEPT_WHOLE || isinf(halo)) return false;
    Bounds boxes[MAX_KEPT_WHOLE];
    for (int i = 0; i < pieces.count; i++) {
        boxes[i] = shape_bounds(builder, pieces.items[i]);
        boxes[i] = bounds_grow(builder, &boxes[i], operand_constant(halo));
        for (int j = 0; j < i; j++) {
            Bounds both = bounds_meet(builder, &boxes[i], &boxes[j]);
            if (!bounds_is_empty(&both)) return false;
        }
    }
    return true;
}

static void append_wrapped(SceneBuilder *builder, const Shape *shape, double halo, Shapes *pieces) {
    halo = halo_within(shape, halo);
    Shapes inner = pieces_of(builder, shape->child, halo);
    bool is_wall = shape->kind == SHAPE_MAP && shape->map->is_wall;
    if (inner.count == 1 || would_share_faces(builder, shape, inner) ||
        (is_wall && !lie_apart(builder, inner, halo)))
        LIST_PUSH(builder->arena, pieces, shape);
    else
        LIST_EACH (piece, &inner)
            LIST_PUSH(builder->arena, pieces, shape_wrap(builder, shape, *piece));
}

// A cut through glass and what it holds is a cut through each.
static void append_cut(SceneBuilder *builder, const Shape *shape, Shapes *pieces) {
    Shapes inner = pieces_of(builder, shape->members[0], INFINITY);
    const Shape **members = arena_copy(builder->arena, shape->members,
                                       (size_t)shape->member_count * sizeof(const Shape *));
    if (inner.count == 1) LIST_PUSH(builder->arena, pieces, shape);
    for (int i = 0; inner.count > 1 && i < inner.count; i++) {
        members[0] = inner.items[i];
        LIST_PUSH(builder->arena, pieces,
                  shape_combine(builder, members, shape->member_count, shape->join, shape->span));
    }
}

static bool cuts_glass(const Shape *shape) {
    if (shape->kind != SHAPE_COMBINE || shape->join->kind == JOIN_UNION) return false;
    const Shape *body = shape->members[0];
    bool is_chain = body->kind == SHAPE_COMBINE && !body->is_all_group;
    return !shape->join->joint.function && body->flags & HAS_GLASS && !is_chain;
}

// One level of splitting, for a shape that is no group. It may give just the shape itself.
static Shapes split_once(SceneBuilder *builder, const Shape *shape, double halo) {
    Shapes pieces = shape->kind == SHAPE_REPEAT ? tiling_unfold(builder, shape) : (Shapes){0};
    if (pieces.count) return pieces;
    if (cuts_glass(shape))
        append_cut(builder, shape, &pieces);
    else if (distributes(shape))
        append_wrapped(builder, shape, halo, &pieces);
    else
        LIST_PUSH(builder->arena, &pieces, shape);
    return pieces;
}

static Shapes pieces_of(SceneBuilder *builder, const Shape *shape, double halo) {
    Shapes pieces = {0}, pending = {0};
    LIST_PUSH(builder->arena, &pending, shape);
    while (pending.count) {
        const Shape *next = pending.items[--pending.count];
        if (next->extent == EXTENT_NONE) continue;
        if (shape_is_group(next)) {
            for (int i = next->member_count - 1; i >= 0; i--)
                LIST_PUSH(builder->arena, &pending, next->members[i]);
            continue;
        }
        Shapes split = split_once(builder, next, halo);
        LIST_EACH (piece, &split) LIST_PUSH(builder->arena, &pieces, *piece);
    }
    return pieces;
}

static void push_all(Arena *arena, PendingList *pending, Pending around, const Shape *const *shapes,
                     int count) {
    for (int i = count - 1; i >= 0; i--)
        LIST_PUSH(arena, pending, (Pending){shapes[i], around.pose, around.coats, around.name});
}

static const Pose *posed(SceneBuilder *builder, const Pose *outer, const Pose *inner) {
    if (!outer) return inner;
    Pose pose = pose_compose(builder, outer, inner);
    return arena_copy(builder->arena, &pose, sizeof pose);
}

// Takes off the poses and materials around a shape. A coat that covers hides those that follow,
// but for their bumps.
static Pending peeled(SceneBuilder *builder, Pending item, const Pose *identity) {
    for (;; item.shape = item.shape->child) {
        item.name = item.shape->name ?: item.name;
        if (item.shape->kind == SHAPE_POSE) {
            item.pose = posed(builder, item.pose, item.shape->pose);
        } else if (item.shape->kind != SHAPE_MATERIAL) {
            return item;
        } else if (!item.coats || !material_hides_others(item.coats->material) ||
                   item.shape->flags & HAS_BUMPS) {
            Coat coat = {item.shape->material, item.pose ? item.pose : identity, item.coats};
            item.coats = arena_copy(builder->arena, &coat, sizeof coat);
        }
    }
}

// In the units of the shape inside the poses.
static double halo_of(const Pending *item) {
    double halo = 0;
    for (const Coat *coat = item->coats; coat; coat = coat->outer) {
        if (operand_is(coat->material->glow, 0)) continue;
        if (item->pose && item->pose->scale.live) return INFINITY;
        halo = fmax(halo, constant_or_infinite(coat->material->glow) * coat->pose->scale.value);
    }
    return item->pose ? halo / item->pose->scale.value : halo;
}

void shape_split(SceneBuilder *builder, const Shape *shape, PieceVisitor *visit, void *context) {
    Pose *identity = ARENA_NEW(builder->arena, Pose);
    *identity = pose_identity();
    PendingList pending = {0};
    LIST_PUSH(builder->arena, &pending, (Pending){.shape = shape});
    while (pending.count) {
        Pending item = pending.items[--pending.count];
        if (item.shape->extent == EXTENT_NONE) continue;
        item = peeled(builder, item, identity);
        if (shape_is_group(item.shape)) {
            push_all(builder->arena, &pending, item, item.shape->members, item.shape->member_count);
            continue;
        }
        Shapes pieces = item.shape->kind == SHAPE_LEAF
                            ? (Shapes){0}
                            : split_once(builder, item.shape, halo_of(&item));
        if (pieces.count > 1)
            push_all(builder->arena, &pending, item, pieces.items, pieces.count);
        else
            visit(context, item.shape, item.pose ? item.pose : identity, item.coats, item.name);
    }
}

typedef struct {
    const Shape *shape;
    Prop prop;
} PendingProp;

static Prop prop_within(SceneBuilder *builder, const Shape *shape, Prop prop) {
    if (shape->kind == SHAPE_GATE)
        prop.condition = prop.condition ? node_op(builder, OP_AND, prop.condition, shape->condition)
                                        : shape->condition;
    if (shape->kind != SHAPE_POSE && shape->kind != SHAPE_STRETCH) return prop;
    Affine affine = shape_from_child(builder, shape);
    if (prop.to_world) affine = affine_compose(builder, prop.to_world, &affine);
    prop.to_world = arena_copy(builder->arena, &affine, sizeof affine);
    prop.scale = operand_mul(builder, prop.scale, shape_factor(shape));
    return prop;
}

PropList shape_props(SceneBuilder *builder, const Shape *shape) {
    Arena *arena = builder->arena;
    PropList props = {0};
    LIST(PendingProp) pending = {0};
    LIST_PUSH(arena, &pending, (PendingProp){shape, {.scale.value = 1}});
    while (pending.count) {
        PendingProp item = pending.items[--pending.count];
        const Shape *next = item.shape;
        if (!(next->flags & HAS_PROPS)) continue;
        if (next->kind == SHAPE_PROP) {
            item.prop.payload = next->payload, item.prop.span = next->span;
            LIST_PUSH(arena, &props, item.prop);
        } else if (next->kind == SHAPE_COMBINE) {
            for (int i = next->member_count - 1; i >= 0; i--)
                if (next->members[i]->flags & HAS_PROPS)
                    LIST_PUSH(arena, &pending, (PendingProp){next->members[i], item.prop});
        } else {
            LIST_PUSH(arena, &pending,
                      (PendingProp){next->child, prop_within(builder, next, item.prop)});
        }
    }
    return props;
}
