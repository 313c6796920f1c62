// From the pieces of a shape to a scene's instances. A piece's rigid motion goes into its data, so
// that its box is tight and turned with it; what remains is lowered to its two kernels.
#include <math.h>

#include "scene/bounds/extent.h"
#include "scene/instances/kernel.h"
#include "scene/instances/layers.h"
#include "scene/instances/recentre.h"

// A box is grown by these shares of its longest side and of its distance from the origin, so that
// the surface lies strictly inside it in floats. More would cost each ray more steps.
#define BOX_ROOM 1e-4
#define BOX_ROOM_FOR_ROUNDING 1e-6

// The half thickness of a flat instance, as a share of the scene's size.
#define SLAB_THICKNESS 2e-3

// From one layer of flat instances to the next, and the most for them all, likewise.
#define LAYER_HEIGHT 5e-4
#define PILE_HEIGHT 0.02

typedef struct {
    Placed placed;
    Closure distance;
    Finish finish;
    const Sharing *distance_sharing, *surface_sharing;
    bool is_plane;
    unsigned traits;
    int layer;
    const char *name;
    const Coat *coats;
    Closure recentred; // Its distances, if it lies so far off that it needs `recentre`.
} Piece;

typedef struct {
    SceneBuilder *builder;
    const Material *clay;
    LIST(Piece *) pieces;
    Sharings sharings;
    Map leaf_functions; // From a leaf's function to the same with three results.
    Bounds extent;      // Of the instances that have an end, in the world.
    double thickness, layer_height;
} Maker;

static void add_piece(void *context, const Shape *shape, const Pose *pose, const Coat *coats,
                      const char *name) {
    Maker *maker = context;
    SceneBuilder *builder = maker->builder;
    bool is_plane = shape->kind == SHAPE_LEAF && shape->leaf->is_plane;
    Piece *piece = ARENA_NEW(builder->arena, Piece);
    *piece = (Piece){placed_piece(builder, shape, pose), .is_plane = is_plane, .name = name,
                     .coats = coats};
    LIST_PUSH(builder->arena, &maker->pieces, piece);
}

// An exact solid leaf keeps its captured values, so a crowd of them is not traced again.
static Closure leaf_distances(Maker *maker, Closure leaf) {
    SceneBuilder *builder = maker->builder;
    const Function *function = leaf.function;
    leaf.function = map_get(&maker->leaf_functions, (uintptr_t)function);
    if (leaf.function) return leaf;
    const Node **inputs = ARENA_ARRAY(builder->arena, const Node *, function->input_count);
    for (int i = 0; i < function->input_count; i++)
        inputs[i] = ir_variable(builder->graph, function->inputs[i]->width, false,
                                function->input_names[i]);
    const Node *value = closure_apply(builder, (Closure){.function = function}, inputs);
    leaf.function = ir_close(builder->graph, "shape", CAPTURE_NOTHING, inputs,
                             function->input_count, (const Node *[]){value, value, value}, 3)
                        .function;
    map_put(builder->arena, &maker->leaf_functions, (uintptr_t)function, leaf.function);
    return leaf;
}

static unsigned piece_traits(const Piece *piece, bool is_ranged) {
    const Shape *shape = piece->placed.shape;
    unsigned traits = shape_traits(shape, is_ranged);
    // Inside glass, the faces where two pieces touch are as hidden as those of a cutter.
    if (piece->finish.is_glass && shape->kind != SHAPE_LEAF && !(shape->flags & HAS_UNSIGNED))
        traits &= ~(unsigned)KERNEL_TOUCHES;
    return traits;
}

static Closure piece_distances(Maker *maker, Piece *piece) {
    SceneBuilder *builder = maker->builder;
    const Shape *shape = piece->placed.shape;
    piece->traits = piece_traits(piece, false);
    if (piece->recentred.function) return piece->recentred;
    if (shape->kind == SHAPE_LEAF && shape->extent == EXTENT_SOLID && !shape->flags) {
        if (shape->leaf->ray.function) piece->traits |= KERNEL_IS_SOLVED;
        return leaf_distances(maker, shape->leaf->distance);
    }
    const Node *point = ir_variable(builder->graph, 3, false, "p"), *distances[3];
    if (!shape_distances(builder, shape, &piece->placed.bounds, shape_point(builder, shape, point),
                         distances))
        piece->traits = piece_traits(piece, true);
    if (shape->extent == EXTENT_FLAT) {
        const Node *height = node_op(builder, OP_ABS, ir_lane(builder->graph, point, 2), NULL);
        const Node *slab =
            node_op(builder, OP_SUB, height, ir_number(builder->graph, maker->thickness));
        for (int i = DISTANCE_STEP; i <= DISTANCE_CLEARANCE; i++)
            distances[i] = node_op(builder, OP_MAX, distances[i], slab);
    }
    return ir_close(builder->graph, "shape", CAPTURE_OPERANDS, &point, 1, distances, 3);
}

// A shape with no points at all still has a distance, so it stays an instance, with a box of no
// size.
static Bounds roomy_bounds(Maker *maker, const Piece *piece) {
    SceneBuilder *builder = maker->builder;
    Bounds bounds =
        bounds_is_empty(&piece->placed.bounds) ? (Bounds){0} : piece->placed.drawn_bounds;
    double size = bounds_size(&bounds);
    if (size == 0) size = fmax(bounds_size(&maker->extent), 1e-3);
    double far = 0;
    for (int i = 0; i < 3; i++) {
        far += fabs(piece->placed.motion->rows[i][3].value);
        if (!bounds_axis_is_endless(&bounds, i))
            far += fabs(bounds.low[i].value + bounds.high[i].value) / 2;
    }
    bounds = bounds_grow(builder, &bounds,
                         operand_constant(BOX_ROOM * size + BOX_ROOM_FOR_ROUNDING * far));
    // The same for all flat instances, or a large one would be met before a small one on top of it.
    if (piece->placed.shape->extent == EXTENT_FLAT) {
        bounds.high[2] = operand_constant(maker->thickness * (1 + BOX_ROOM / SLAB_THICKNESS));
        bounds.low[2] = operand_constant(-bounds.high[2].value);
    }
    return bounds;
}

static void append_data(Maker *maker, const Piece *piece, const Bounds *bounds) {
    SceneBuilder *builder = maker->builder;
    Scene *scene = builder->scene;
    Affine motion = *piece->placed.motion;
    motion.rows[2][3] = operand_add(builder, motion.rows[2][3],
                                    operand_constant(piece->layer * maker->layer_height));
    Affine to_local = affine_inverse_motion(builder, &motion);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 4; j++)
            LIST_PUSH(builder->arena, &scene->operands, to_local.rows[i][j]);
    for (int i = 0; i < 3; i++) LIST_PUSH(builder->arena, &scene->operands, bounds->low[i]);
    for (int i = 0; i < 3; i++) LIST_PUSH(builder->arena, &scene->operands, bounds->high[i]);
    LIST_PUSH(builder->arena, &scene->operands, piece->finish.glow);
    sharing_append_operands(builder, piece->distance_sharing, piece->distance);
    sharing_append_operands(builder, piece->surface_sharing, piece->finish.fields);
}

static Instance make_instance(Maker *maker, const Piece *piece) {
    Bounds bounds = roomy_bounds(maker, piece);
    Instance instance = {
        .distance = piece->distance_sharing->index,
        .surface = piece->surface_sharing->index,
        .data = maker->builder->scene->operands.count,
        .is_plane = piece->is_plane,
        .is_glass = piece->finish.is_glass,
        .glows = !operand_is(piece->finish.glow, 0),
        .is_endless = bounds_is_endless(&bounds),
        .moves = affine_is_live(piece->placed.motion) || bounds_is_live(&bounds) ||
                 piece->finish.glow.live,
        .span = piece->placed.shape->span,
        .shape = piece->placed.shape,
        .name = piece->name,
    };
    append_data(maker, piece, &bounds);
    return instance;
}

// The rows are the largest thing in a scene of many instances, so their room is taken once.
static void reserve_data(Maker *maker) {
    Scene *scene = maker->builder->scene;
    int count = 0;
    LIST_EACH (piece, &maker->pieces)
        count += DATA_OPERANDS +
                 scene->kernels.items[(*piece)->distance_sharing->index].operand_count +
                 scene->kernels.items[(*piece)->surface_sharing->index].operand_count;
    scene->operands.items = ARENA_ARRAY(maker->builder->arena, Operand, count);
    scene->operands.capacity = count;
}

static void find_same_surface(Scene *scene) {
    for (int i = 0; scene->instances.count && i < SURFACE_COUNT; i++) {
        const Node *same =
            scene->kernels.items[scene->instances.items[0].surface].function->results[i];
        for (int j = 0; same && j < scene->instances.count; j++) {
            const Function *surface =
                scene->kernels.items[scene->instances.items[j].surface].function;
            if (!nodes_are_same_constant(same, surface->results[i])) same = NULL;
        }
        scene->same_surface[i] = same;
    }
}

static void sum_up(const Maker *maker, Scene *scene) {
    bool is_empty = bounds_is_empty(&maker->extent);
    for (int i = 0; i < 3; i++) {
        scene->low[i] = is_empty ? -1 : maker->extent.low[i].value;
        scene->high[i] = is_empty ? 1 : maker->extent.high[i].value;
    }
    LIST_EACH (operand, &scene->operands)
        scene->is_animated |= operand->live && operand->live->varies & VARIES_TIME;
    LIST_EACH (kernel, &scene->kernels)
        scene->is_animated |= (kernel->function->varies & VARIES_TIME) != 0;
    find_same_surface(scene);
}

// A scene with settings and a ground of its own is unlikely to use the default camera, and has no
// studio floor.
static Bounds find_extent(const Maker *maker, const Shape *whole) {
    const Placed **shapes = ARENA_ARRAY(maker->builder->arena, const Placed *, maker->pieces.count);
    bool has_ground = false;
    for (int i = 0; i < maker->pieces.count; i++) {
        shapes[i] = &maker->pieces.items[i]->placed;
        has_ground |= bounds_is_endless(&shapes[i]->bounds);
    }
    return extent_of(maker->builder, shapes, maker->pieces.count,
                     !has_ground || !shape_has_props(whole));
}

// Instances that follow each other with the same closure look alike, as the letters of a text do.
static bool have_one_paint(const Finish *a, const Finish *b) {
    if (a->fields.function != b->fields.function) return false;
    for (int i = 0; i < a->fields.captured_count; i++)
        if (a->fields.captured[i] != b->fields.captured[i]) return false;
    return true;
}

static void pile_up(Maker *maker, double size) {
    Layers *layers = ARENA_NEW(maker->builder->arena, Layers);
    layers->extent = maker->extent;
    int paint = 0, highest = 1;
    LIST_EACH (each, &maker->pieces) {
        Piece *piece = *each;
        paint += paint == 0 || !have_one_paint(&each[-1]->finish, &piece->finish);
        Bounds box = bounds_transform(maker->builder, &piece->placed.bounds, piece->placed.motion);
        piece->layer = layers_add(layers, &box, paint);
        if (piece->layer > highest) highest = piece->layer;
    }
    maker->layer_height = size * fmin(LAYER_HEIGHT, PILE_HEIGHT / highest);
}

static void finish_pieces(Maker *maker) {
    double smallest = INFINITY;
    LIST_EACH (piece, &maker->pieces)
        smallest = fmin(smallest, bounds_size(&(*piece)->placed.bounds) ?: INFINITY);
    LIST_EACH (each, &maker->pieces) {
        Piece *piece = *each;
        piece->recentred = recentre(maker->builder, &piece->placed, smallest);
        piece->finish = shape_finish(maker->builder, piece->placed.shape, piece->placed.motion,
                                     piece->coats, maker->clay);
    }
}

void shape_make_instances(SceneBuilder *builder, const Shape *shape, const Material *clay) {
    Scene *scene = builder->scene;
    Maker maker = {.builder = builder, .clay = clay};
    scene->is_flat = shape->extent == EXTENT_FLAT;
    shape_split(builder, shape, add_piece, &maker);
    maker.extent = find_extent(&maker, shape);
    double size = bounds_size(&maker.extent) ?: 2;
    maker.thickness = SLAB_THICKNESS * size;
    finish_pieces(&maker);
    if (scene->is_flat) pile_up(&maker, size);
    LIST_EACH (each, &maker.pieces) {
        Piece *piece = *each;
        piece->distance = piece_distances(&maker, piece);
        Sharing *sharing = sharings_add(builder, &maker.sharings, piece->distance, piece->traits);
        if (piece->traits & KERNEL_IS_SOLVED) sharing->ray = piece->placed.shape->leaf->ray;
        piece->distance_sharing = sharing;
        piece->surface_sharing = sharings_add(builder, &maker.sharings, piece->finish.fields, 0);
    }
    sharings_make_kernels(builder, &maker.sharings);
    reserve_data(&maker);
    LIST_EACH (piece, &maker.pieces)
        LIST_PUSH(builder->arena, &scene->instances, make_instance(&maker, *piece));
    sum_up(&maker, scene);
}
