// Measures the finished instances, for the sake of the view: how far they extend, for the default
// camera and the studio's floor, and why a camera will see nothing or a light will light nothing.
#include <math.h>

#include "script/builtins/aiming/gauge.h"

// So many instances fill their common box well enough.
enum { MAX_INSTANCES_MEASURED = 64 };

// A scene that moves is measured at present and over twenty seconds, if that takes no more than so
// many instructions for each moment.
enum { MOMENTS = 64, MAX_WORK_A_MOMENT = 20000 };
#define SECONDS_APART (5.0 / 16)

// Seen from this many times its size away, the nearest point of a shape is its furthest that way.
#define FAR_OFF 1e4

static double distance_at(Eval *eval, const Scene *scene, const Instance *instance,
                          const double local[3]) {
    Arena *arena = arena_new();
    Gauge gauge = gauge_new(arena, eval, scene, instance, DISTANCE_VALUE);
    double distance = gauge_read(&gauge, local);
    arena_free(arena);
    return distance;
}

// The greatest dot product of a point of the instance with a unit direction. It is taken from the
// instance's box, unless the safe step from far off gives a nearer one.
static double present_extent(const Gauge *gauge, const double world[3]) {
    const Operand *row = gauge->row;
    double direction[3], far_point[3], middle = 0, half = 0, size = 0;
    row_to_local(row, world, 0, direction);
    for (int i = 0; i < 3; i++) size += row[DATA_HIGH + i].value - row[DATA_LOW + i].value;
    for (int i = 0; i < 3; i++) {
        double low = row[DATA_LOW + i].value, high = row[DATA_HIGH + i].value;
        middle += direction[i] * ((low + high) / 2 - row[DATA_TO_LOCAL + 4 * i + 3].value);
        half += fabs(direction[i]) * (high - low) / 2;
        far_point[i] = (low + high) / 2 + FAR_OFF * size * direction[i];
    }
    if (!gauge->has_safe_step) return middle + half;
    double measured = FAR_OFF * size - gauge_read(gauge, far_point);
    return middle + (fabs(measured) < half ? measured : half);
}

// The same, wherever the instance goes. It is endless once the `work` that is left runs out.
static double lasting_extent(Arena *arena, const Gauge *gauge, const double world[3], int *work) {
    const Node **nodes = ARENA_ARRAY(arena, const Node *, gauge->row_length);
    int count = 0;
    for (int i = 0; i < gauge->row_length; i++)
        if (gauge->row[i].live) nodes[count++] = gauge->row[i].live;
    const Program *motion = program_of_nodes(arena, nodes, count);
    *work -= motion->length + gauge->program->length;
    if (*work < 0) return INFINITY;
    double *values = ARENA_ARRAY(arena, double, motion->length);
    double *results = ARENA_ARRAY(arena, double, count), extent = present_extent(gauge, world);
    for (int moment = 0; moment < MOMENTS; moment++) {
        gauge->uniforms[UNIFORM_TIME] = (float)(moment * SECONDS_APART);
        program_run(motion, gauge->uniforms, NULL, values, results);
        for (int i = 0, next = 0; i < gauge->row_length; i++)
            if (gauge->row[i].live) gauge->row[i].value = results[next++];
        extent = fmax(extent, present_extent(gauge, world));
    }
    return extent;
}

static double measure_instances(Eval *eval, const Scene *scene, const double direction[3]) {
    double extent = -INFINITY;
    int work = MAX_WORK_A_MOMENT;
    LIST_EACH (instance, &scene->instances) {
        if (instance->is_endless || work < 0) continue;
        Arena *arena = arena_new();
        Gauge gauge = gauge_new(arena, eval, scene, instance, DISTANCE_STEP);
        extent = fmax(extent, scene->is_animated ? lasting_extent(arena, &gauge, direction, &work)
                                                 : present_extent(&gauge, direction));
        arena_free(arena);
    }
    return extent;
}

Value shading_extent(Eval *eval, const Value *args) {
    const Scene *scene = shading_scene(eval);
    double direction[3], boxed = 0;
    expect_numbers(eval, args[0], 3, direction, "`direction`");
    for (int i = 0; i < 3; i++)
        boxed += direction[i] * (direction[i] > 0 ? scene->high[i] : scene->low[i]);
    if (scene->instances.count > MAX_INSTANCES_MEASURED) return value_number(boxed);
    double measured = measure_instances(eval, scene, direction);
    return value_number(isfinite(measured) ? fmin(measured, boxed) : boxed);
}

Value shading_endless_distance(Eval *eval, const Value *args) {
    const Scene *scene = shading_scene(eval);
    double point[3], local[3], least = SHAPE_FAR;
    expect_numbers(eval, args[0], 3, point, "`point`");
    int measured = 0;
    LIST_EACH (instance, &scene->instances) {
        if (!instance->is_endless || ++measured > MAX_INSTANCES_MEASURED) continue;
        row_to_local(instance_row(scene, instance), point, 1, local);
        least = fmin(least, distance_at(eval, scene, instance, local));
    }
    return value_number(fmax(least, -SHAPE_FAR));
}

Value shading_clearance(Eval *eval, const Value *args) {
    const Scene *scene = shading_scene(eval);
    double point[3], local[3], least = expect_number(eval, args[1], "`limit`");
    expect_numbers(eval, args[0], 3, point, "`point`");
    LIST_EACH (instance, &scene->instances) {
        const Operand *row = instance_row(scene, instance);
        row_to_local(row, point, 1, local);
        bool is_near = !instance->is_glass && least > 0;
        for (int i = 0; i < 3; i++)
            is_near &= local[i] > row[DATA_LOW + i].value - least &&
                       local[i] < row[DATA_HIGH + i].value + least;
        if (is_near) least = fmin(least, distance_at(eval, scene, instance, local));
    }
    return value_number(least);
}

static bool instance_holds(Eval *eval, const Scene *scene, const Instance *instance,
                           const double point[3], double depth) {
    const Operand *row = instance_row(scene, instance);
    double local[3];
    row_to_local(row, point, 1, local);
    for (int i = 0; i < 3; i++)
        if (local[i] < row[DATA_LOW + i].value || local[i] > row[DATA_HIGH + i].value) return false;
    return distance_at(eval, scene, instance, local) < -depth;
}

// An opaque instance that holds the point by more than `depth`, or NULL.
static const Instance *instance_around(Eval *eval, const Scene *scene, const double point[3],
                                       double depth, bool planes_only) {
    LIST_EACH (instance, &scene->instances)
        if (!instance->is_glass && (instance->is_plane || !planes_only) &&
            instance_holds(eval, scene, instance, point, depth))
            return instance;
    return NULL;
}

static void warn_of_burial(Eval *eval, Span span, const char *what, const Instance *around,
                           const char *remedy) {
    eval_warn_at(eval, span, "the %s is %s, which hides the rest of the scene from it", what,
                 around->is_plane ? "under a plane" : "inside a shape");
    diagnostics_note(eval_diagnostics(eval), around->span, "this is the %s%s",
                     around->is_plane ? "plane" : "shape; ", around->is_plane ? "" : remedy);
}

static void check_camera(Eval *eval, const Scene *scene, Span camera) {
    double eye[3];
    ir_evaluate(scene->eye, eval_uniforms(eval), eye);
    const Instance *around = instance_around(eval, scene, eye, 0, false);
    if (around) {
        warn_of_burial(eval, camera, "camera", around, "`shell` would make a room of it");
    } else if (eval_call(eval, eval_library(eval, "_faces_away"), NULL, 0).number != 0) {
        const double *low = scene->low, *high = scene->high;
        eval_warn_at(eval, camera,
                     "no shape is in the camera's view\n"
                     "they lie around [%.3g, %.3g, %.3g]: try that as its `target`",
                     (low[0] + high[0]) / 2, (low[1] + high[1]) / 2, (low[2] + high[2]) / 2);
    }
}

// The items that `_light_places` gives for each light, after its x, y and z.
enum { LIGHT_DEPTH = 3, LIGHT_IS_SUN, LIGHT_NUMBERS };

static void check_lights(Eval *eval, const Scene *scene) {
    Value places = eval_call(eval, eval_library(eval, "_light_places"), NULL, 0);
    for (int i = 0; i < value_count(places); i++) {
        double light[LIGHT_NUMBERS];
        expect_numbers(eval, value_item(eval, places, i), LIGHT_NUMBERS, light, "a light");
        bool is_sun = light[LIGHT_IS_SUN] != 0;
        const Instance *around = instance_around(eval, scene, light, light[LIGHT_DEPTH], is_sun);
        if (around)
            warn_of_burial(eval, shading_find_prop(eval, "light", i)->span,
                           is_sun ? "sun" : "light", around,
                           "as a bulb, it must lie within the light's `radius`");
    }
}

// These are warnings, since the user can still orbit in the window, or move a slider.
void shading_check_view(Eval *eval, const Scene *scene, Span camera) {
    if (scene->is_animated || scene->is_flat || !scene->instances.count) return;
    check_camera(eval, scene, camera);
    check_lights(eval, scene);
}
