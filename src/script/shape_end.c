// Finds where a shape really ends along an axis, for `align` and `rest`, since the box of a turned,
// cut or deformed shape is too large to stand it on a floor by.
//
// Points on one face of the box are dropped onto the surface by Newton's method, and the furthest
// few then climb along it. A point dropped from far away lands on the very end of any exact shape,
// however thin it is there; the others serve for distances that are only right near the surface.
#include "script/shape_end.h"

#include <math.h>
#include <stdlib.h>

#include "formula/program.h"
#include "script/shape_values.h"

enum { START_COUNT = 40, CLIMBER_COUNT = 4, MOST_DROP_STEPS = 16, MOST_CLIMB_STEPS = 40 };
// Instructions run, after which a long formula makes do with the best point so far.
#define MOST_WORK 2e7

typedef struct {
    double at[3];
    double reach; // Towards the end that is sought; -INFINITY if it is not on the surface.
} Spot;

typedef struct {
    const Program *program;
    const float *uniforms;
    double *values;
    double low[3], high[3], size;
    int width, axis, sign;
    double work;
} EndSearch;

static double distance_at(EndSearch *search, const double *point) {
    double distance = 0;
    program_run(search->program, search->uniforms, point, search->values, &distance);
    search->work += search->program->length;
    return distance;
}

static void step_towards_surface(EndSearch *search, double *point, double distance) {
    double spacing = 1e-8 * (search->size + fabs(distance));
    double gradient[3] = {0};
    double square = 0;
    for (int i = 0; i < search->width; i++) {
        double beside[3] = {point[0], point[1], point[2]};
        beside[i] += spacing;
        gradient[i] = (distance_at(search, beside) - distance) / spacing;
        square += gradient[i] * gradient[i];
    }
    for (int i = 0; i < search->width; i++) point[i] -= gradient[i] * distance / square;
}

// Lifts a spot towards the end, and lets it fall onto the surface.
static Spot drop(EndSearch *search, Spot spot, double lift) {
    spot.at[search->axis] += search->sign * lift;
    spot.reach = -INFINITY;
    for (int i = 0; i < MOST_DROP_STEPS && search->work < MOST_WORK; i++) {
        double distance = distance_at(search, spot.at);
        if (!isfinite(distance)) break;
        if (distance < 1e-7 * search->size) {
            spot.reach = search->sign * spot.at[search->axis];
            break;
        }
        step_towards_surface(search, spot.at, distance);
    }
    return spot;
}

static double climb(EndSearch *search, Spot spot) {
    double lift = search->size / 8;
    for (int i = 0; i < MOST_CLIMB_STEPS && lift > 1e-4 * search->size; i++) {
        Spot next = drop(search, spot, lift);
        if (!(next.reach > spot.reach + 1e-7 * search->size)) lift /= 3;
        if (next.reach > spot.reach) spot = next;
    }
    return spot.reach;
}

// A point on the face, spread by the plastic number so that no symmetry repeats one.
static Spot start(const EndSearch *search, int index) {
    static const double strides[] = {0.7548776662, 0.5698402910};
    Spot spot = {0};
    for (int i = 0, across = 0; i < search->width; i++) {
        double share = search->sign > 0;
        if (i != search->axis) share = fmod(0.49 + index * strides[across++], 1);
        spot.at[i] = search->low[i] + share * (search->high[i] - search->low[i]);
    }
    return spot;
}

static int furthest_first(const void *a, const void *b) {
    double first = ((const Spot *)a)->reach;
    double second = ((const Spot *)b)->reach;
    return (first < second) - (first > second);
}

// The furthest reach that is found, or -INFINITY. Nothing can be beyond `limit`.
static double find_reach(EndSearch *search, double limit) {
    Spot far = start(search, 0);
    far.at[search->axis] += search->sign * 1e4 * search->size;
    double promised = search->sign * far.at[search->axis] - distance_at(search, far.at);
    Spot spots[START_COUNT] = {drop(search, far, 0)};
    if (fabs(spots[0].reach - promised) < 1e-4 * search->size) return spots[0].reach;
    for (int i = 1; i < START_COUNT; i++) {
        spots[i] = drop(search, start(search, i), 0);
        if (spots[i].reach >= limit) return limit;
    }
    qsort(spots, START_COUNT, sizeof *spots, furthest_first);
    double reach = -INFINITY;
    for (int i = 0; i < CLIMBER_COUNT && isfinite(spots[i].reach); i++)
        reach = fmax(reach, climb(search, spots[i]));
    return reach;
}

static void read_box(Eval *eval, Value box, EndSearch *search) {
    for (int corner = 0; corner < 2; corner++) {
        double values[4];
        formula_evaluate(value_to_node(eval, value_item(eval, box, corner)), search->uniforms,
                         values);
        memcpy(corner ? search->high : search->low, values, (size_t)search->width * sizeof(double));
    }
    for (int i = 0; i < search->width; i++)
        search->size = hypot(search->size, search->high[i] - search->low[i]);
}

static void compile_distance(Eval *eval, const Shape *shape, EndSearch *search) {
    const Node *point = formula_variable(eval_graph(eval), search->width, false, "p");
    const Node *distance = shape_distance(shape_modeller(eval), shape, point);
    Closure closure =
        formula_close(eval_graph(eval), "extent", CAPTURE_NOTHING, &point, 1, &distance, 1);
    search->program = program_new(eval_arena(eval), closure.function, PROGRAM_ALL_RESULTS);
    search->values = ARENA_ARRAY(eval_arena(eval), double, search->program->length);
}

Value shape_builtin_end(Eval *eval, const Value *args) {
    EndSearch search = {.uniforms = eval_uniforms(eval),
                        .width = shape_is_flat(args[0].shape) ? 2 : 3};
    Value box = eval_call(eval, eval_library(eval, "bounds"), args, 1);
    search.axis = expect_integer(eval, args[1], 0, search.width - 1, "the axis");
    search.sign = expect_number(eval, args[2], "the side") > 0 ? 1 : -1;
    Value stated = value_item(eval, value_item(eval, box, search.sign > 0), search.axis);
    if (value_varies(box) & ~VARIES_PARAM) return stated;
    read_box(eval, box, &search);
    Value at_corner[] = {args[0], value_vector(eval, search.low, search.width)};
    Value probe = eval_call(eval, eval_library(eval, "distance"), at_corner, 2);
    if (search.size >= SCENE_ENDLESS || value_varies(probe) & ~VARIES_PARAM) return stated;

    compile_distance(eval, args[0].shape, &search);
    double limit = search.sign > 0 ? search.high[search.axis] : -search.low[search.axis];
    limit -= 1e-4 * search.size;
    double reach = find_reach(&search, limit);
    eval_spend(eval, (int64_t)search.work / 2);
    if (!isfinite(reach) || reach >= limit) return stated;
    // The answer only holds for the params' present values, and reading this fixes them.
    expect_number(eval, probe, "the distance");
    return value_number(search.sign * reach);
}
