// Where a cut ends exactly in the face that it cuts, the distance falls to zero on a film with
// nothing on either side, and rays would stop there. A cut that ends just beyond the face is hardly
// better, since soft shadows see the low distance. So the shape that is drawn has its straight
// cutters lengthened wherever they end in the open. The solid is the same, and the script's own
// distance is left alone. Any other film is looked for and noted in its join, for steps.c to let
// rays through.
//
// An offset, a blend or a displacement makes a surface out of other distances than zero, which a
// longer cutter would change. Beneath those, only a cutter that really leaves a film is lengthened.
#include <assert.h>
#include <math.h>

#include "scene/shapes/tree.h"

// Faces count as flush within this share of the cutter's size.
#define FLUSH 1e-6

// How far a cut goes on past a flush face inside the body's box, where more of the body may be
// near.
#define SLIVER 5e-3

enum {
    MAX_BODIES = 16,   // Times that one fold works out the box of all that comes before a cut.
    LARGEST_SPLIT = 6, // Shapes in a cutter that is taken apart, in case its pieces only touch.
    LARGEST_TRIED = 64 // Shapes in a body whose faces are tried against the ends of its cutters.
};

// What is cut, as a cutter sees it.
typedef struct {
    Bounds bounds;      // In the cutter's coordinates.
    const Shape *shape; // NULL if it is not to be tried.
    Affine from_cutter;
    bool values_matter; // Not just their signs.
} Body;

static double body_distance(SceneBuilder *builder, const Body *body, int axis, double place) {
    Operand point[3] = {0};
    point[axis].value = place;
    const Node *node = operands_node(builder, point, shape_width(body->shape));
    node = shape_distance(builder, body->shape, affine_point(builder, &body->from_cutter, node));
    return operand_from_node(builder, node).value;
}

// How much to lengthen one end, on the side of `sign`.
static Operand lengthening(SceneBuilder *builder, const Body *body, const Prism *prism, int axis,
                           double sign) {
    double size = 0;
    for (int i = 0; i < 3; i++) size = fmax(size, 2 * prism->half[i].value);
    Operand side = sign > 0 ? body->bounds.high[axis] : body->bounds.low[axis];
    Operand lead =
        operand_sub(builder, prism->half[axis], operand_mul(builder, side, operand_constant(sign)));
    if (body->values_matter)
        lead = operand_unary(builder, OP_NEG, operand_unary(builder, OP_ABS, lead));
    Operand is_open = operand_binary(builder, OP_STEP, operand_constant(-FLUSH * size), lead);
    if (is_open.value > 0)
        return operand_mul(builder, is_open, operand_constant(size + bounds_size(&body->bounds)));
    double end = sign * prism->half[axis].value, sliver = SLIVER * size;
    bool is_flush = body->shape && fabs(body_distance(builder, body, axis, end)) < FLUSH * size &&
                    body_distance(builder, body, axis, end + sign * sliver) > 0;
    return operand_constant(is_flush ? sliver : 0);
}

static Closure with_half(SceneBuilder *builder, Closure closure, const Prism *prism) {
    const Node **captured = arena_copy(builder->arena, closure.captured,
                                       (size_t)closure.captured_count * sizeof(const Node *));
    captured[0] = operands_node(builder, prism->half, captured[0]->width);
    closure.captured = captured;
    return closure;
}

static const Shape *resized(SceneBuilder *builder, const Shape *shape, const Prism *prism) {
    if (shape->kind == SHAPE_MAP) {
        ShapeMap map = *shape->map;
        map.distance = with_half(builder, map.distance, prism);
        map.prism = prism;
        return shape_map(builder, shape->child, &map);
    }
    Leaf leaf = *shape->leaf;
    Bounds bounds = bounds_centred(builder, prism->half, shape_width(shape));
    leaf.distance = with_half(builder, leaf.distance, prism);
    leaf.prism = prism;
    leaf.bounds = &bounds;
    return shape_leaf(builder, &leaf, shape->span);
}

static const Shape *lengthened(SceneBuilder *builder, const Shape *shape, Prism prism,
                               const Body *body) {
    Prism longer = prism;
    Affine shift = affine_identity();
    Operand half = operand_constant(0.5);
    bool changes = false;
    for (int i = 0; i < 3; i++) {
        if (!(prism.axes >> i & 1)) continue;
        Operand up = operand_mul(builder, lengthening(builder, body, &prism, i, 1), half);
        Operand down = operand_mul(builder, lengthening(builder, body, &prism, i, -1), half);
        changes |= up.value > 0 || down.value > 0;
        longer.half[i] = operand_add(builder, prism.half[i], operand_add(builder, up, down));
        shift.rows[i][3] = operand_sub(builder, up, down);
    }
    return changes ? shape_move(builder, resized(builder, shape, &longer), &shift) : shape;
}

static Body body_for_child(SceneBuilder *builder, const Shape *cutter, Body body) {
    if (cutter->kind == SHAPE_POSE || cutter->kind == SHAPE_STRETCH) {
        Affine inwards = shape_to_child(builder, cutter);
        Affine outwards = shape_from_child(builder, cutter);
        body.bounds = bounds_transform(builder, &body.bounds, &inwards);
        body.from_cutter = affine_compose(builder, &body.from_cutter, &outwards);
    }
    for (int i = 0; cutter->kind == SHAPE_REPEAT && i < 3; i++) {
        if (operand_is(cutter->tiling->repeat.spacing[i], 0)) continue;
        bounds_grow_axis(builder, &body.bounds, i, operand_constant(SCENE_ENDLESS));
        body.shape = NULL;
    }
    return body;
}

static const Shape *rewrapped(SceneBuilder *builder, const Shape *shape, const Shape *child) {
    return child == shape->child ? shape : shape_wrap(builder, shape, child);
}

static const Shape *opened(SceneBuilder *builder, const Shape *cutter, const Body *body);

static const Shape *opened_union(SceneBuilder *builder, const Shape *cutter, const Body *body) {
    Members members = shape_members(builder, cutter);
    bool changes = false;
    LIST_EACH (member, &members)
        if (member->join && (member->join->kind != JOIN_UNION || !join_is_sharp(member->join)))
            return cutter;
    LIST_EACH (member, &members) {
        const Shape *shape = opened(builder, member->shape, body);
        changes |= shape != member->shape;
        member->shape = shape;
    }
    return changes ? shape_of_members(builder, members, cutter->span) : cutter;
}

static const Shape *opened(SceneBuilder *builder, const Shape *cutter, const Body *body) {
    if (cutter->extent == EXTENT_NONE) return cutter;
    if (cutter->kind == SHAPE_COMBINE) return opened_union(builder, cutter, body);
    if (cutter->kind == SHAPE_LEAF || cutter->kind == SHAPE_MAP) {
        const Prism *prism = cutter->kind == SHAPE_LEAF ? cutter->leaf->prism : cutter->map->prism;
        return prism ? lengthened(builder, cutter, *prism, body) : cutter;
    }
    Body inner = body_for_child(builder, cutter, *body);
    return rewrapped(builder, cutter, opened(builder, cutter->child, &inner));
}

static bool is_sharp_cut(const Join *join) {
    return join->kind == JOIN_DIFFERENCE && join_is_sharp(join);
}

// A formula's box is not searched for just to look for a film.
static bool is_plain_overlap(const Join *join, const Shape *a, const Shape *b) {
    return join->kind == JOIN_INTERSECTION && join_is_sharp(join) &&
           !((a->flags | b->flags) & HAS_UNKNOWN_BOUNDS);
}

typedef struct {
    SceneBuilder *builder;
    Members members;
    Member cut;
} Cuts;

static void add_cut(void *context, const Shape *shape, const Pose *pose, const Coat *coats,
                    const char *name) {
    (void)coats, (void)name;
    Cuts *cuts = context;
    cuts->cut.shape = shape_pose(cuts->builder, shape, pose);
    LIST_PUSH(cuts->builder->arena, &cuts->members, cuts->cut);
}

// To cut by a union is to cut by each of its pieces.
static Members members_cut_by_cut(SceneBuilder *builder, const Shape *shape) {
    Members members = shape_members(builder, shape);
    Cuts cuts = {.builder = builder};
    LIST_EACH (member, &members) {
        cuts.cut = *member;
        double size = member->shape->size;
        if (member->join && is_sharp_cut(member->join) && size > 1 && size <= LARGEST_SPLIT)
            shape_split(builder, member->shape, add_cut, &cuts);
        else
            LIST_PUSH(builder->arena, &cuts.members, *member);
    }
    return cuts.members;
}

// A member's join, or a copy of it that notes a film. `cutter` is the member as it is drawn.
static const Join *with_film(SceneBuilder *builder, const Member *member, const Shape *cutter,
                             const Shape *body, const Bounds *body_bounds) {
    const Join *join = member->join;
    if (body->size > LARGEST_TRIED || cutter->size > LARGEST_TRIED ||
        cutter->flags & HAS_UNKNOWN_BOUNDS || body->extent != cutter->extent)
        return join;
    Bounds bounds = shape_bounds(builder, member->shape), near = bounds_at_present(body_bounds);
    bounds = bounds_at_present(&bounds);
    near = bounds_grow(builder, &near, operand_constant(SLIVER * bounds_size(&near)));
    bounds = bounds_meet(builder, &bounds, &near);
    Film film = {body, .size = bounds_size(&bounds), .body_size = bounds_size(&near)};
    if (bounds_is_empty(&bounds) || film.size == 0) return join;
    double sign = join->kind == JOIN_DIFFERENCE ? 1 : -1;
    film.ratio = sign * shape_shared_face(builder, body, cutter, &bounds, sign);
    if (film.ratio == 0) return join;
    Join noted = *join;
    noted.film = arena_copy(builder->arena, &film, sizeof film);
    return arena_copy(builder->arena, &noted, sizeof noted);
}

static const Shape *mended(SceneBuilder *builder, const Shape *shape, bool values_matter);

static const Member *last_soft_member(Members members) {
    const Member *last = NULL;
    LIST_EACH (member, &members)
        if (member->join && !join_is_sharp(member->join)) last = member;
    return last;
}

// What a fold has become before one of its members.
typedef struct {
    const Shape *shape;
    const Shape *uncut; // The same before its latest run of cuts.
    Body body;
    int body_count;
} Fold;

// A member that takes something away, as it is drawn.
static Member mended_cut(SceneBuilder *builder, Fold *fold, Member member, bool follows_cut) {
    Body *body = &fold->body;
    if (!follows_cut) {
        fold->uncut = fold->shape;
        body->bounds =
            fold->body_count++ < MAX_BODIES ? shape_bounds(builder, fold->shape) : bounds_endless();
    }
    if (bounds_is_empty(&body->bounds)) return member;
    double room = LARGEST_TRIED - member.shape->size;
    const Shape *tried = fold->shape->size <= room ? fold->shape : fold->uncut;
    body->shape = tried->size <= room ? tried : NULL;
    const Shape *longer =
        is_sharp_cut(member.join) ? opened(builder, member.shape, body) : member.shape;
    if (!body->values_matter)
        member.join = with_film(builder, &member, longer, tried, &body->bounds);
    // A longer cutter would not share the edges of the body, which would stay as wires.
    if (!member.join->film) member.shape = longer;
    return member;
}

static const Shape *mended_combination(SceneBuilder *builder, const Shape *shape,
                                       bool values_matter) {
    Members members = members_cut_by_cut(builder, shape);
    assert(members.count > 0);
    const Member *last_soft = last_soft_member(members);
    const Shape *first = mended(builder, members.items[0].shape, values_matter || last_soft);
    Fold fold = {first, first, {.from_cutter = affine_identity()}, 0};
    bool changes = first != members.items[0].shape;
    for (const Member *member = members.items + 1; member < members.items + members.count;
         member++) {
        fold.body.values_matter = values_matter || (last_soft && member <= last_soft);
        Member next = *member;
        next.shape = mended(builder, member->shape, fold.body.values_matter);
        if (is_sharp_cut(next.join) || is_plain_overlap(next.join, fold.shape, next.shape))
            next =
                mended_cut(builder, &fold, next, member[-1].join && is_sharp_cut(member[-1].join));
        changes |= next.shape != member->shape || next.join != member->join;
        fold.shape = shape_combine(builder, (const Shape *[]){fold.shape, next.shape}, 2, next.join,
                                   shape->span);
        shape_name(fold.shape, member->name);
    }
    return changes ? fold.shape : shape;
}

static const Shape *mended(SceneBuilder *builder, const Shape *shape, bool values_matter) {
    if (!(shape->flags & HAS_FILM) || shape->extent == EXTENT_NONE) return shape;
    if (shape->kind == SHAPE_COMBINE) return mended_combination(builder, shape, values_matter);
    if (shape->kind != SHAPE_MAP)
        return rewrapped(builder, shape, mended(builder, shape->child, values_matter));
    ShapeMap map = *shape->map;
    values_matter |= map_reads_values(&map);
    const Shape *child = mended(builder, shape->child, values_matter);
    if (!map.drawn_point.function) return rewrapped(builder, shape, child);
    map.point = map.drawn_point;
    return shape_map(builder, child, &map);
}

const Shape *shape_without_films(SceneBuilder *builder, const Shape *shape) {
    return mended(builder, shape, false);
}
