// The built-ins that look at a shape while the script runs. What they find holds for the params'
// present values alone, so those that give data fix the params that the shape depends on.
#include "script/builtins/sampled/sampled.h"

#include "sampled/flaws.h"
#include "sampled/hull.h"
#include "sampled/measure.h"
#include "scene/shapes/tree.h"

// What a look costs for each shape in it, in the steps of the script's budget.
enum { STEPS_PER_MEMBER = 500, STEPS_PER_MEASURING = 200000 };

// A hull keeps to a shape within these shares of its size.
#define SOLID_HULL_SHARE 1.5e-4
#define FLAT_HULL_SHARE 3e-5

typedef LIST(Vec) Points;

static void close_workshop(void *workshop) {
    cpu_close(&((Workshop *)workshop)->cpu);
}

static const Workshop *workshop_of(Eval *eval) {
    static const char key;
    void **state = eval_state(eval, &key);
    if (*state) return *state;
    Workshop workshop = {scene_builder_of(eval),
                         cpu_open((CpuOptions){.threads = eval_options(eval)->threads}),
                         eval_options(eval)->cancel};
    *state = arena_copy(eval_arena(eval), &workshop, sizeof workshop);
    arena_defer(eval_arena(eval), close_workshop, *state);
    return *state;
}

static const Node *distance_at_origin(Eval *eval, const Shape *shape) {
    eval_spend(eval, (int64_t)shape_size(shape) * STEPS_PER_MEMBER);
    return shape_distance(
        scene_builder_of(eval), shape,
        ir_constant(eval_graph(eval), (double[3]){0}, shape_width(shape), true, NULL));
}

static bool holds_still(Eval *eval, const Shape *shape) {
    return !(distance_at_origin(eval, shape)->varies & ~VARIES_PARAM);
}

static void fix_params(Eval *eval, const Shape *shape) {
    const Node *distance = distance_at_origin(eval, shape);
    if (distance->varies) expect_number(eval, value_of_node(eval, distance), "the distance");
}

static bool can_be_measured(Eval *eval, const Shape *shape) {
    Box box = gauge_box(workshop_of(eval), shape);
    return box_is_finite(&box) && holds_still(eval, shape);
}

Value sampled_can_measure(Eval *eval, const Value *args) {
    return value_boolean(can_be_measured(eval, args[0].shape));
}

// A number that may be live, as it stands. Reading it fixes no param.
static double present(Eval *eval, Value value, const char *what) {
    return expect_operand(eval, value, what).value;
}

Value sampled_present(Eval *eval, const Value *args) {
    return value_number(present(eval, args[0], "the number"));
}

Value sampled_is_flawed(Eval *eval, const Value *args) {
    enum { SHAPE, LEVEL, STRICT };
    const Shape *shape = args[SHAPE].shape;
    double level = present(eval, args[LEVEL], "the distance");
    // What is too large to be one formula is about to be refused.
    if (shape_size(shape) > SHAPE_MAX_FUSED) return value_boolean(false);
    eval_spend(eval, (int64_t)shape_size(shape) * STEPS_PER_MEMBER);
    return value_boolean(flaws_at_level(workshop_of(eval), shape, level,
                                        expect_boolean(eval, args[STRICT], "`strict`")) &&
                         can_be_measured(eval, shape));
}

// Marks a shape as one whose level sets are to be kept.
Value sampled_raw(Eval *eval, const Value *args) {
    Shape *shape = arena_copy(eval_arena(eval), args[0].shape, sizeof(Shape));
    shape->flags |= HAS_RAW_FORMULA;
    return value_shape(shape);
}

// Marks a deformation as one that leaves a true distance.
Value sampled_trued(Eval *eval, const Value *args) {
    if (args[0].shape->kind != SHAPE_MAP) return args[0];
    Shape *shape = arena_copy(eval_arena(eval), args[0].shape, sizeof(Shape));
    ShapeMap *map = arena_copy(eval_arena(eval), shape->map, sizeof *map);
    map->is_measured = true;
    shape->map = map;
    return value_shape(shape);
}

static Boundary boundary_of(Eval *eval, const Shape *shape, double tolerance) {
    const Workshop *workshop = workshop_of(eval);
    eval_spend(eval, STEPS_PER_MEASURING);
    Box box = gauge_box(workshop, shape);
    Boundary boundary = {0};
    if (!box_is_finite(&box)) return boundary;
    Gauge gauge = gauge_open(workshop, shape);
    bool fits = gauge.field &&
                measure_boundary(workshop, &gauge, box, tolerance, eval_arena(eval), &boundary);
    gauge_close(&gauge);
    eval_spend(eval, boundary.faces.count);
    if (!fits) eval_fail(eval, "this shape has too much detail to be measured");
    return boundary;
}

// Gives a `model`, which is `none` for a solid with nothing in it, and the `errors` to add to its
// distance for the least and the greatest that the true one can be.
Value sampled_measure(Eval *eval, const Value *args) {
    enum { SHAPE, TOLERANCE, REACH };
    const Shape *shape = args[SHAPE].shape;
    double tolerance = present(eval, args[TOLERANCE], "`tolerance`");
    fix_params(eval, shape);
    Boundary found = boundary_of(eval, shape, shape_is_flat(shape) ? tolerance / 8 : tolerance);
    double errors[] = {-found.sunk, found.raised};
    Value model = value_none();
    if (found.rings.count > 0) {
        // Arches are fitted to what is curved, and may stray to either side.
        double fit = errors[0] < errors[1] ? tolerance / 2 : 0;
        model = islands_value(eval, (Islands){&found.rings, 1}, fit);
        errors[0] -= fit, errors[1] += fit;
    }
    if (found.faces.count > 0)
        model = model_value(eval, found.faces, "a measured shape",
                            present(eval, args[REACH], "`reach`"));
    return eval_record(eval, (const char *[]){"model", "errors"},
                       (Value[]){model, value_vector(eval, errors, 2)}, 2);
}

// For each of some shapes its side, as `Jointed` has it. It gives `none` if they cannot be
// measured.
Value sampled_seams(Eval *eval, const Value *args) {
    enum { SHAPES, SIDES, RADIUS };
    int count = value_count(args[SHAPES]), width = 3;
    Jointed *members = ARENA_ARRAY(eval_arena(eval), Jointed, count + 1);
    for (int i = 0; i < count; i++) {
        members[i].shape = expect_shape(eval, value_item(eval, args[SHAPES], i), "each member");
        members[i].side = (float)expect_number(eval, value_item(eval, args[SIDES], i), "a side");
        if (shape_is_flat(members[i].shape)) width = 2;
        eval_spend(eval, count + (int64_t)shape_size(members[i].shape) * STEPS_PER_MEMBER);
    }
    float radius = (float)present(eval, args[RADIUS], "`radius`");
    Seams seams = flaws_of_seams(workshop_of(eval), members, count, radius);
    if (!box_is_finite(&seams.box)) return value_none();
    Value fields[] = {value_boolean(seams.is_slanted), value_boolean(seams.is_flush),
                      box_value(eval, &seams.box, width), box_value(eval, &seams.ends, width)};
    return eval_record(eval, (const char *[]){"is_slanted", "is_flush", "box", "ends"}, fields, 4);
}

Value sampled_each_shape(Eval *eval, const Value *args) {
    ShapeList shapes = expect_shapes(eval, args[0], "each member");
    Value *values = ARENA_ARRAY(eval_arena(eval), Value, shapes.count + 1);
    for (int i = 0; i < shapes.count; i++) values[i] = value_shape(shapes.items[i]);
    return value_list(eval, values, shapes.count);
}

// Gives the tolerance that the points keep to.
static double add_surface_points(Eval *eval, const Shape *shape, Points *points, Polylines *rings) {
    Box box = gauge_box(workshop_of(eval), shape);
    double share = shape_is_flat(shape) ? FLAT_HULL_SHARE : SOLID_HULL_SHARE;
    double tolerance = share * fmax(vec_greatest(box_size(&box)), 0);
    Boundary boundary = boundary_of(eval, shape, tolerance);
    LIST_EACH (face, &boundary.faces)
        for (int k = 0; k < 3; k++) LIST_PUSH(eval_arena(eval), points, face->corners[k]);
    LIST_EACH (ring, &boundary.rings)
        LIST_EACH (point, ring)
            LIST_PUSH(eval_arena(eval), points, (Vec){(float)(*point)[0], (float)(*point)[1]});
    *rings = boundary.rings;
    return tolerance;
}

// Of some shapes and points, all flat or all solid. The model also has its `tolerance`.
Value sampled_hull(Eval *eval, const Value *args) {
    enum { SHAPES, POINTS, FLAT };
    bool is_flat = expect_boolean(eval, args[FLAT], "`flat`");
    Points points = {0};
    Polylines rings;
    double tolerance = 0;
    ShapeList shapes = expect_shapes(eval, args[SHAPES], "each member");
    LIST_EACH (shape, &shapes) {
        fix_params(eval, *shape);
        tolerance = fmax(tolerance, add_surface_points(eval, *shape, &points, &rings));
    }
    for (int i = 0; i < value_count(args[POINTS]); i++) {
        double place[3] = {0};
        expect_numbers(eval, value_item(eval, args[POINTS], i), is_flat ? 2 : 3, place,
                       "each point");
        LIST_PUSH(eval_arena(eval), &points, vec_of_doubles(place));
    }
    Value fields[] = {value_none(), value_number(tolerance)};
    if (is_flat) {
        Polyline ring = hull_ring(eval_arena(eval), points.items, points.count);
        if (ring.count < 3) eval_fail(eval, "cannot make this hull: it has no width");
        fields[0] = islands_value(eval, (Islands){&(Island){&ring, 1}, 1}, 0);
    } else {
        Faces faces;
        const char *problem = hull_faces(eval_arena(eval), points.items, points.count, &faces);
        if (problem) eval_fail(eval, "cannot make this hull: %s", problem);
        fields[0] = model_value(eval, faces, "a hull", 0);
    }
    return eval_record(eval, (const char *[]){"model", "tolerance"}, fields, 2);
}

static double ring_area(Polyline ring) {
    double twice = 0;
    for (int i = 2; i < ring.count; i++)
        twice += vec2_cross(ring.items[i - 1] - ring.items[0], ring.items[i] - ring.items[0]);
    return twice / 2;
}

// The corners of a flat shape that is convex, or else `none`. It fixes no param.
Value sampled_convex_corners(Eval *eval, const Value *args) {
    if (!can_be_measured(eval, args[0].shape)) return value_none();
    Points points = {0};
    Polylines rings;
    double tolerance = add_surface_points(eval, args[0].shape, &points, &rings);
    if (rings.count != 1) return value_none();
    Polyline hull = hull_ring(eval_arena(eval), points.items, points.count);
    if (ring_area(hull) - ring_area(rings.items[0]) > 4 * tolerance * tolerance / FLAT_HULL_SHARE)
        return value_none();
    Value *corners = ARENA_ARRAY(eval_arena(eval), Value, hull.count + 1);
    for (int i = 0; i < hull.count; i++)
        corners[i] = value_vector(eval, (double[]){hull.items[i][0], hull.items[i][1]}, 2);
    return value_list(eval, corners, hull.count);
}

Value sampled_fix_params(Eval *eval, const Value *args) {
    fix_params(eval, args[0].shape);
    return value_nothing();
}

// The least and the greatest z of a solid's face behind a flat pattern, or `none` if they miss.
Value sampled_face_depths(Eval *eval, const Value *args) {
    const Workshop *workshop = workshop_of(eval);
    const Shape *solid = args[0].shape, *pattern = args[1].shape;
    fix_params(eval, solid);
    fix_params(eval, pattern);
    eval_spend(eval, STEPS_PER_MEASURING);
    Box box = gauge_box(workshop, solid), shadow = gauge_box(workshop, pattern);
    shadow.low[2] = -INFINITY, shadow.high[2] = INFINITY;
    box = box_overlap(&box, &shadow);
    Gauge gauges[] = {gauge_open(workshop, solid), gauge_open(workshop, pattern)};
    float depths[2];
    bool meets = box_is_finite(&box) && measure_depths(&gauges[0], &gauges[1], box, depths);
    gauge_close(&gauges[0]);
    gauge_close(&gauges[1]);
    return meets ? value_vector(eval, (double[]){depths[0], depths[1]}, 2) : value_none();
}

Value sampled_holds_still(Eval *eval, const Value *args) {
    return value_boolean(holds_still(eval, args[0].shape));
}
