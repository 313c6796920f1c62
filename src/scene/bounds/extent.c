// The extent of a scene. An instance that moves counts with all the places that it goes to, so that
// it stays in the frame and above the floor. The box of a still instance is often too large, so the
// real ends of the outermost ones are searched for.
#include "scene/bounds/extent.h"

#include <math.h>

#include "ir/program/program.h"

enum {
    MOMENTS = 64,        // At which a moving instance is looked at,
    SECONDS_APART = 5,   // in sixteenths of a second: they span twenty seconds.
    LATE_SECONDS = 1000, // An instance that is far away by then never comes back.
};

// What the search for one side may cost.
typedef struct {
    int instances;
    double largest; // Shapes in an instance.
    int64_t work;   // Instructions for each instance.
} Effort;

// A frame need only look right, while a script may build on the answer.
static const Effort for_framing = {6, 300, 500 * 1000};
static const Effort for_placing = {1000, INFINITY, 5 * 1000 * 1000};

typedef struct {
    const Placed *placed;
    double sides[6]; // How far out each lies: -low.x, high.x, -low.y, and so on.
    uint8_t settled; // A bit for each side that needs no search.
} Reach;

// A plane is the same at any scale, and must stay a leaf to be met exactly.
Placed placed_piece(SceneBuilder *builder, const Shape *shape, const Pose *pose) {
    if (!operand_is(pose->scale, 1) && !(shape->kind == SHAPE_LEAF && shape->leaf->is_plane))
        shape = shape_pose(builder, shape, &(Pose){affine_identity(), pose->scale});
    Bounds bounds = shape_bounds_at(builder, shape, operand_constant(0));
    return (Placed){shape, &pose->motion, bounds_resolved(builder, bounds, false),
                    bounds_resolved(builder, bounds, true)};
}

static double longest_side(const double sides[6]) {
    return fmax(fmax(sides[0] + sides[1], sides[2] + sides[3]), sides[4] + sides[5]);
}

static void sweep(SceneBuilder *builder, const Program *program, double start, double sides[6]) {
    const float *present = scene_builder_uniforms(builder);
    ArenaMark mark = arena_mark(builder->arena);
    float *uniforms =
        arena_copy(builder->arena, present, (size_t)builder->uniforms.count * sizeof(float));
    double *values = ARENA_ARRAY(builder->arena, double, program->length), results[6];
    for (int moment = 0; moment < MOMENTS; moment++) {
        uniforms[UNIFORM_TIME] = (float)(start + moment * SECONDS_APART / 16.0);
        program_run(program, uniforms, NULL, values, results);
        for (int side = 0; side < 6; side++)
            sides[side] =
                fmax(moment ? sides[side] : -INFINITY, (side % 2 ? 1 : -1) * results[side]);
    }
    arena_rewind(builder->arena, mark);
}

// An instance that wanders off for good is taken where it is at present.
static void follow_motion(SceneBuilder *builder, const Bounds *world, Reach *reach) {
    const Node *nodes[6];
    int varies = 0;
    for (int side = 0; side < 6; side++) {
        nodes[side] = operand_node(builder, (side % 2 ? world->high : world->low)[side / 2]);
        varies |= nodes[side]->varies;
    }
    if (!(varies & VARIES_TIME)) return;
    reach->settled = UINT8_MAX;
    const Program *program = program_of_nodes(builder->arena, nodes, 6);
    double early[6], late[6], both[6];
    sweep(builder, program, 0, early);
    sweep(builder, program, LATE_SECONDS, late);
    for (int side = 0; side < 6; side++) both[side] = fmax(early[side], late[side]);
    if (!(longest_side(both) < fmin(2 * longest_side(early), SHAPE_FAR))) return;
    for (int side = 0; side < 6; side++) reach->sides[side] = fmax(early[side], reach->sides[side]);
}

static Reach reach_of(SceneBuilder *builder, const Placed *placed) {
    Bounds world = bounds_transform(builder, &placed->bounds, placed->motion);
    Reach reach = {.placed = placed};
    for (int side = 0; side < 6; side++)
        reach.sides[side] = side % 2 ? world.high[side / 2].value : -world.low[side / 2].value;
    if (bounds_is_live(&world)) follow_motion(builder, &world, &reach);
    return reach;
}

static void settle(SceneBuilder *builder, Reach *reach, int side, const Effort *effort) {
    const Shape *shape = shape_move(builder, reach->placed->shape, reach->placed->motion);
    int sign = side % 2 ? 1 : -1;
    Bounds world = bounds_transform(builder, &reach->placed->bounds, reach->placed->motion);
    if (side / 2 < shape_width(shape) && shape->size <= effort->largest)
        reach->sides[side] =
            sign * shape_search_end(builder, shape, &world, side / 2, sign, effort->work);
    reach->settled |= (uint8_t)(1 << side);
}

static double furthest(SceneBuilder *builder, Reach *reaches, int count, int side,
                       const Effort *effort) {
    for (int searches = effort->instances;; searches--) {
        Reach *outermost = reaches;
        for (int i = 1; i < count; i++)
            if (reaches[i].sides[side] > outermost->sides[side]) outermost = &reaches[i];
        if (searches == 0 || outermost->settled >> side & 1) return outermost->sides[side];
        settle(builder, outermost, side, effort);
    }
}

Bounds extent_of(SceneBuilder *builder, const Placed *const *shapes, int count, bool is_tight) {
    Reach *reaches = ARENA_ARRAY(builder->arena, Reach, count);
    int bounded = 0;
    for (int i = 0; i < count; i++)
        if (!bounds_is_empty(&shapes[i]->bounds) && !bounds_is_endless(&shapes[i]->bounds))
            reaches[bounded++] = reach_of(builder, shapes[i]);
    Bounds extent = bounds_empty();
    const Effort *effort = is_tight ? &for_framing : &(Effort){0};
    for (int i = 0; bounded && i < 3; i++) {
        extent.low[i].value = -furthest(builder, reaches, bounded, 2 * i, effort);
        extent.high[i].value = furthest(builder, reaches, bounded, 2 * i + 1, effort);
    }
    return extent;
}

typedef struct {
    SceneBuilder *builder;
    LIST(Reach) reaches;
} Pieces;

static void add_piece(void *context, const Shape *shape, const Pose *pose, const Coat *coats,
                      const char *name) {
    (void)coats, (void)name;
    Pieces *pieces = context;
    Arena *arena = pieces->builder->arena;
    Placed placed = placed_piece(pieces->builder, shape, pose);
    if (!bounds_is_empty(&placed.bounds))
        LIST_PUSH(arena, &pieces->reaches,
                  reach_of(pieces->builder, arena_copy(arena, &placed, sizeof placed)));
}

double shape_end(SceneBuilder *builder, const Shape *shape, int axis, int sign) {
    Pieces pieces = {.builder = builder};
    shape_split(builder, shape, add_piece, &pieces);
    if (pieces.reaches.count == 0) return 0;
    return sign * furthest(builder, pieces.reaches.items, pieces.reaches.count,
                           2 * axis + (sign > 0), &for_placing);
}
