// The extent of a scene. A part that moves counts with all the places that it goes to, so that it
// stays in the frame and above the floor. The box of a still part is often too large, so the real
// ends of the outermost ones are searched for.
#include "scene/extent.h"

#include <math.h>

#include "formula/program.h"

enum {
    MOMENTS = 64,        // At which a moving part is looked at,
    SECONDS_APART = 5,   // in sixteenths of a second: they span twenty seconds.
    LATE_SECONDS = 1000, // A part that is far away by then never comes back.
};

// What the search for one side may cost.
typedef struct {
    int parts;
    double largest; // Shapes in a part.
    int64_t work;   // Instructions for each part.
} Effort;

// A frame need only look right, while a script may build on the answer.
static const Effort for_framing = {6, 300, 500 * 1000};
static const Effort for_placing = {1000, INFINITY, 20 * 1000 * 1000};

typedef struct {
    const Placed *placed;
    double sides[6]; // How far out each lies: -low.x, high.x, -low.y, and so on.
    uint8_t settled; // A bit for each side that needs no search.
} Reach;

// A plane is the same at any scale, and must stay a leaf to be met exactly.
Placed placed_piece(Modeller *modeller, const Shape *shape, const Pose *pose) {
    if (!operand_is(pose->scale, 1) && !(shape->kind == SHAPE_LEAF && shape->leaf->is_plane))
        shape = shape_pose(modeller, shape, &(Pose){affine_identity(), pose->scale});
    return (Placed){shape, &pose->motion, shape_bounds(modeller, shape)};
}

static double longest_side(const double sides[6]) {
    return fmax(fmax(sides[0] + sides[1], sides[2] + sides[3]), sides[4] + sides[5]);
}

static void sweep(Modeller *modeller, const Program *program, double start, double sides[6]) {
    const float *present = modeller_uniforms(modeller);
    ArenaMark mark = arena_mark(modeller->arena);
    float *uniforms =
        arena_copy(modeller->arena, present, (size_t)modeller->uniforms.count * sizeof(float));
    double *values = ARENA_ARRAY(modeller->arena, double, program->length), results[6];
    for (int moment = 0; moment < MOMENTS; moment++) {
        uniforms[UNIFORM_TIME] = (float)(start + moment * SECONDS_APART / 16.0);
        program_run(program, uniforms, NULL, values, results);
        for (int side = 0; side < 6; side++)
            sides[side] =
                fmax(moment ? sides[side] : -INFINITY, (side % 2 ? 1 : -1) * results[side]);
    }
    arena_rewind(modeller->arena, mark);
}

// A part that wanders off for good is taken where it is at present.
static void follow_motion(Modeller *modeller, const Bounds *world, Reach *reach) {
    const Node *nodes[6];
    int varies = 0;
    for (int side = 0; side < 6; side++) {
        nodes[side] = operand_node(modeller, (side % 2 ? world->high : world->low)[side / 2]);
        varies |= nodes[side]->varies;
    }
    if (!(varies & VARIES_TIME)) return;
    reach->settled = UINT8_MAX;
    const Program *program = program_of_nodes(modeller->arena, nodes, 6);
    double early[6], late[6], both[6];
    sweep(modeller, program, 0, early);
    sweep(modeller, program, LATE_SECONDS, late);
    for (int side = 0; side < 6; side++) both[side] = fmax(early[side], late[side]);
    if (!(longest_side(both) < fmin(2 * longest_side(early), SHAPE_FAR))) return;
    for (int side = 0; side < 6; side++) reach->sides[side] = fmax(early[side], reach->sides[side]);
}

static Reach reach_of(Modeller *modeller, const Placed *placed) {
    Bounds world = bounds_transform(modeller, &placed->bounds, placed->motion);
    Reach reach = {.placed = placed};
    for (int side = 0; side < 6; side++)
        reach.sides[side] = side % 2 ? world.high[side / 2].value : -world.low[side / 2].value;
    if (bounds_is_live(&world)) follow_motion(modeller, &world, &reach);
    return reach;
}

static void settle(Modeller *modeller, Reach *reach, int side, const Effort *effort) {
    const Shape *shape = shape_move(modeller, reach->placed->shape, reach->placed->motion);
    int sign = side % 2 ? 1 : -1;
    Bounds world = bounds_transform(modeller, &reach->placed->bounds, reach->placed->motion);
    if (side / 2 < shape_width(shape) && shape->size <= effort->largest)
        reach->sides[side] =
            sign * shape_search_end(modeller, shape, &world, side / 2, sign, effort->work);
    reach->settled |= (uint8_t)(1 << side);
}

static double furthest(Modeller *modeller, Reach *reaches, int count, int side,
                       const Effort *effort) {
    for (int searches = effort->parts;; searches--) {
        Reach *outermost = reaches;
        for (int i = 1; i < count; i++)
            if (reaches[i].sides[side] > outermost->sides[side]) outermost = &reaches[i];
        if (searches == 0 || outermost->settled >> side & 1) return outermost->sides[side];
        settle(modeller, outermost, side, effort);
    }
}

Bounds extent_of(Modeller *modeller, const Placed *const *shapes, int count, bool is_tight) {
    Reach *reaches = ARENA_ARRAY(modeller->arena, Reach, count);
    int bounded = 0;
    for (int i = 0; i < count; i++)
        if (!bounds_is_empty(&shapes[i]->bounds) && !bounds_is_endless(&shapes[i]->bounds))
            reaches[bounded++] = reach_of(modeller, shapes[i]);
    Bounds extent = bounds_empty();
    const Effort *effort = is_tight ? &for_framing : &(Effort){0};
    for (int i = 0; bounded && i < 3; i++) {
        extent.low[i].value = -furthest(modeller, reaches, bounded, 2 * i, effort);
        extent.high[i].value = furthest(modeller, reaches, bounded, 2 * i + 1, effort);
    }
    return extent;
}

typedef struct {
    Modeller *modeller;
    LIST(Reach) reaches;
} Pieces;

static void add_piece(void *context, const Shape *shape, const Pose *pose, const Coat *coats,
                      const char *name) {
    (void)coats, (void)name;
    Pieces *pieces = context;
    Arena *arena = pieces->modeller->arena;
    Placed placed = placed_piece(pieces->modeller, shape, pose);
    if (!bounds_is_empty(&placed.bounds))
        LIST_PUSH(arena, &pieces->reaches,
                  reach_of(pieces->modeller, arena_copy(arena, &placed, sizeof placed)));
}

double shape_end(Modeller *modeller, const Shape *shape, int axis, int sign) {
    Pieces pieces = {.modeller = modeller};
    shape_split(modeller, shape, add_piece, &pieces);
    if (pieces.reaches.count == 0) return 0;
    return sign * furthest(modeller, pieces.reaches.items, pieces.reaches.count,
                           2 * axis + (sign > 0), &for_placing);
}
