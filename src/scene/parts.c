// From the pieces of a shape to a scene's parts. A piece's rigid motion goes into its row, so that
// its box is tight and turned with it; what remains is lowered to its two kernels.
#include <math.h>

#include "scene/extent.h"
#include "scene/kernel.h"
#include "scene/layers.h"

// A box is grown by these shares of its longest side and of its distance from the origin, so that
// the surface lies strictly inside it in floats. More would cost each ray more steps.
#define BOX_ROOM 1e-4
#define BOX_ROOM_FOR_ROUNDING 1e-6

// The half thickness of a flat part, as a share of the scene's size.
#define SLAB_THICKNESS 2e-3

// From one layer of flat parts to the next, and the most for them all, likewise.
#define LAYER_HEIGHT 5e-4
#define PILE_HEIGHT 0.02

typedef struct {
    Placed placed;
    Closure distance;
    Finish finish;
    const Sharing *distance_sharing, *surface_sharing;
    bool is_plane;
    int layer;
    const char *name;
} Draft;

typedef struct {
    Modeller *modeller;
    const Material *clay;
    LIST(Draft *) drafts;
    Sharings sharings;
    Map leaf_functions; // From a leaf's function to the same with three results.
    Bounds extent;      // Of the parts that have an end, in the world.
    double thickness, layer_height;
} Maker;

static void draft_piece(void *context, const Shape *shape, const Pose *pose, const Coat *coats,
                        const char *name) {
    Maker *maker = context;
    Modeller *modeller = maker->modeller;
    bool is_plane = shape->kind == SHAPE_LEAF && shape->leaf->is_plane;
    Draft *draft = ARENA_NEW(modeller->arena, Draft);
    *draft = (Draft){placed_piece(modeller, shape, pose), .is_plane = is_plane, .name = name};
    draft->finish = shape_finish(modeller, draft->placed.shape, &pose->motion, coats, maker->clay);
    LIST_PUSH(modeller->arena, &maker->drafts, draft);
}

// An exact solid leaf keeps its captured values, so a crowd of them is not traced again.
static Closure leaf_distances(Maker *maker, Closure leaf) {
    Modeller *modeller = maker->modeller;
    const Function *function = leaf.function;
    leaf.function = map_get(&maker->leaf_functions, (uintptr_t)function);
    if (leaf.function) return leaf;
    const Node **inputs = ARENA_ARRAY(modeller->arena, const Node *, function->input_count);
    for (int i = 0; i < function->input_count; i++)
        inputs[i] = formula_variable(modeller->graph, function->inputs[i]->width, false,
                                     function->input_names[i]);
    const Node *value = closure_apply(modeller, (Closure){.function = function}, inputs);
    leaf.function = formula_close(modeller->graph, "shape", CAPTURE_NOTHING, inputs,
                                  function->input_count, (const Node *[]){value, value, value}, 3)
                        .function;
    map_put(modeller->arena, &maker->leaf_functions, (uintptr_t)function, leaf.function);
    return leaf;
}

static Closure draft_distances(Maker *maker, const Draft *draft) {
    Modeller *modeller = maker->modeller;
    const Shape *shape = draft->placed.shape;
    if (shape->kind == SHAPE_LEAF && shape->extent == EXTENT_SOLID && !shape->flags)
        return leaf_distances(maker, shape->leaf->distance);
    const Node *point = formula_variable(modeller->graph, 3, false, "p"), *distances[3];
    shape_distances(modeller, shape, &draft->placed.bounds, shape_point(modeller, shape, point),
                    distances);
    if (shape->extent == EXTENT_FLAT) {
        const Node *height =
            node_op(modeller, OP_ABS, formula_lane(modeller->graph, point, 2), NULL);
        const Node *slab =
            node_op(modeller, OP_SUB, height, formula_number(modeller->graph, maker->thickness));
        for (int i = DISTANCE_STEP; i <= DISTANCE_CLEARANCE; i++)
            distances[i] = node_op(modeller, OP_MAX, distances[i], slab);
    }
    return formula_close(modeller->graph, "shape", CAPTURE_OPERANDS, &point, 1, distances, 3);
}

// A shape with no points at all still has a distance, so it stays a part, with a box of no size.
static Bounds roomy_bounds(Maker *maker, const Draft *draft) {
    Modeller *modeller = maker->modeller;
    Bounds bounds = bounds_is_empty(&draft->placed.bounds) ? (Bounds){0} : draft->placed.bounds;
    double size = bounds_size(&bounds);
    if (size == 0) size = fmax(bounds_size(&maker->extent), 1e-3);
    double far = 0;
    for (int i = 0; i < 3; i++) {
        far += fabs(draft->placed.motion->rows[i][3].value);
        if (!bounds_axis_is_endless(&bounds, i))
            far += fabs(bounds.low[i].value + bounds.high[i].value) / 2;
    }
    bounds = bounds_grow(modeller, &bounds,
                         operand_constant(BOX_ROOM * size + BOX_ROOM_FOR_ROUNDING * far));
    // The same for all flat parts, or a large one would be met before a small one on top of it.
    if (draft->placed.shape->extent == EXTENT_FLAT) {
        bounds.high[2] = operand_constant(maker->thickness * (1 + BOX_ROOM / SLAB_THICKNESS));
        bounds.low[2] = operand_constant(-bounds.high[2].value);
    }
    return bounds;
}

static void append_row(Maker *maker, const Draft *draft, const Bounds *bounds) {
    Modeller *modeller = maker->modeller;
    Scene *scene = modeller->scene;
    Affine motion = *draft->placed.motion;
    motion.rows[2][3] = operand_add(modeller, motion.rows[2][3],
                                    operand_constant(draft->layer * maker->layer_height));
    Affine to_local = affine_inverse_motion(modeller, &motion);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 4; j++)
            LIST_PUSH(modeller->arena, &scene->operands, to_local.rows[i][j]);
    for (int i = 0; i < 3; i++) LIST_PUSH(modeller->arena, &scene->operands, bounds->low[i]);
    for (int i = 0; i < 3; i++) LIST_PUSH(modeller->arena, &scene->operands, bounds->high[i]);
    LIST_PUSH(modeller->arena, &scene->operands, draft->finish.glow);
    sharing_append_operands(modeller, draft->distance_sharing, draft->distance);
    sharing_append_operands(modeller, draft->surface_sharing, draft->finish.fields);
}

static Part make_part(Maker *maker, const Draft *draft) {
    Bounds bounds = roomy_bounds(maker, draft);
    Part part = {
        .distance = draft->distance_sharing->index,
        .surface = draft->surface_sharing->index,
        .row = maker->modeller->scene->operands.count,
        .is_plane = draft->is_plane,
        .is_glass = draft->finish.is_glass,
        .glows = !operand_is(draft->finish.glow, 0),
        .is_endless = bounds_is_endless(&bounds),
        .moves = affine_is_live(draft->placed.motion) || bounds_is_live(&bounds) ||
                 draft->finish.glow.live,
        .span = draft->placed.shape->span,
        .shape = draft->placed.shape,
        .name = draft->name,
    };
    append_row(maker, draft, &bounds);
    return part;
}

// The rows are the largest thing in a scene of many parts, so their room is taken once.
static void reserve_rows(Maker *maker) {
    Scene *scene = maker->modeller->scene;
    int count = 0;
    LIST_EACH (draft, &maker->drafts)
        count += ROW_OPERANDS +
                 scene->kernels.items[(*draft)->distance_sharing->index].operand_count +
                 scene->kernels.items[(*draft)->surface_sharing->index].operand_count;
    scene->operands.items = ARENA_ARRAY(maker->modeller->arena, Operand, count);
    scene->operands.capacity = count;
}

static void find_same_surface(Scene *scene) {
    for (int i = 0; scene->parts.count && i < SURFACE_COUNT; i++) {
        const Node *same = scene->kernels.items[scene->parts.items[0].surface].function->results[i];
        for (int j = 0; same && j < scene->parts.count; j++) {
            const Function *surface = scene->kernels.items[scene->parts.items[j].surface].function;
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
    const Placed **shapes =
        ARENA_ARRAY(maker->modeller->arena, const Placed *, maker->drafts.count);
    bool has_ground = false;
    for (int i = 0; i < maker->drafts.count; i++) {
        shapes[i] = &maker->drafts.items[i]->placed;
        has_ground |= bounds_is_endless(&shapes[i]->bounds);
    }
    return extent_of(maker->modeller, shapes, maker->drafts.count,
                     !has_ground || !shape_has_props(whole));
}

// Parts that follow each other with the same closure look alike, as the letters of a text do.
static bool have_one_paint(const Finish *a, const Finish *b) {
    if (a->fields.function != b->fields.function) return false;
    for (int i = 0; i < a->fields.captured_count; i++)
        if (a->fields.captured[i] != b->fields.captured[i]) return false;
    return true;
}

static void pile_up(Maker *maker, double size) {
    Layers *layers = ARENA_NEW(maker->modeller->arena, Layers);
    layers->extent = maker->extent;
    int paint = 0, highest = 1;
    LIST_EACH (each, &maker->drafts) {
        Draft *draft = *each;
        paint += paint == 0 || !have_one_paint(&each[-1]->finish, &draft->finish);
        Bounds box = bounds_transform(maker->modeller, &draft->placed.bounds, draft->placed.motion);
        draft->layer = layers_add(layers, &box, paint);
        if (draft->layer > highest) highest = draft->layer;
    }
    maker->layer_height = size * fmin(LAYER_HEIGHT, PILE_HEIGHT / highest);
}

void shape_make_parts(Modeller *modeller, const Shape *shape, const Material *clay) {
    Scene *scene = modeller->scene;
    Maker maker = {.modeller = modeller, .clay = clay};
    scene->is_flat = shape->extent == EXTENT_FLAT;
    shape_split(modeller, shape, draft_piece, &maker);
    maker.extent = find_extent(&maker, shape);
    double size = bounds_size(&maker.extent) ?: 2;
    maker.thickness = SLAB_THICKNESS * size;
    if (scene->is_flat) pile_up(&maker, size);
    LIST_EACH (each, &maker.drafts) {
        Draft *draft = *each;
        draft->distance = draft_distances(&maker, draft);
        draft->distance_sharing = sharings_add(modeller, &maker.sharings, draft->distance);
        draft->surface_sharing = sharings_add(modeller, &maker.sharings, draft->finish.fields);
    }
    sharings_make_kernels(modeller, &maker.sharings);
    reserve_rows(&maker);
    LIST_EACH (draft, &maker.drafts)
        LIST_PUSH(modeller->arena, &scene->parts, make_part(&maker, *draft));
    sum_up(&maker, scene);
}
