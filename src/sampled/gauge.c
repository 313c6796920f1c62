#include "sampled/gauge.h"

#include "scene/shapes/tree.h"

// As a share of a point's largest coordinate, the shortest step that rounding does not swamp.
#define FINEST_STEP 5e-5F

Gauge gauge_open(const Workshop *workshop, const Shape *shape) {
    SceneBuilder *builder = workshop->builder;
    Gauge gauge = {.pool = workshop->cpu.pool, .width = shape_width(shape)};
    const Node *point = ir_variable(builder->graph, 3, false, "p");
    const Node *distance = shape_distance(builder, shape, shape_point(builder, shape, point));
    if (distance->varies & VARIES_TIME) return gauge;
    Arena *scratch = arena_new();
    NodeList variables = nodes_variables(scratch, &distance, 1);
    bool has_others = false;
    LIST_EACH (variable, &variables) has_others |= *variable != point;
    arena_free(scratch);
    if (has_others) return gauge;
    Closure closure = ir_close(builder->graph, "gauge", CAPTURE_NOTHING, &point, 1, &distance, 1);
    gauge.field =
        field_new(closure.function, scene_builder_uniforms(builder), workshop->cpu.engine);
    return gauge;
}

void gauge_close(Gauge *gauge) {
    field_free(gauge->field);
    gauge->field = NULL;
}

float *gauge_values(const Gauge *gauge, Arena *arena, const Vec *points, int count) {
    float(*places)[3] = arena_take(arena, (count + 1) * sizeof *places);
    float *values = ARENA_ARRAY(arena, float, count + 1);
    for (int i = 0; i < count; i++) vec_store(points[i], places[i]);
    field_probe(gauge->field, gauge->pool, (const float(*)[3])places, values, count);
    return values;
}

Reading *gauge_readings(const Gauge *gauge, Arena *arena, const Vec *points, int count,
                        float step) {
    int stride = 1 + gauge->width;
    Vec *taps = ARENA_ARRAY(arena, Vec, (stride * count) + 1);
    for (int i = 0; i < count; i++) {
        float reach = fmaxf(step, FINEST_STEP * vec_length(points[i]));
        for (int k = 0; k < stride; k++)
            taps[i * stride + k] = points[i] + reach * (Vec){k == 1, k == 2, k == 3};
    }
    const float *values = gauge_values(gauge, arena, taps, stride * count);
    Reading *readings = ARENA_ARRAY(arena, Reading, count + 1);
    for (int i = 0; i < count; i++, values += stride, taps += stride) {
        readings[i].value = values[0];
        for (int axis = 0; axis < gauge->width; axis++)
            readings[i].gradient[axis] =
                (values[1 + axis] - values[0]) / (taps[1 + axis][axis] - taps[0][axis]);
    }
    return readings;
}

Box gauge_box(const Workshop *workshop, const Shape *shape) {
    if (shape->extent == EXTENT_NONE) return box_of_nothing();
    Bounds bounds = shape_bounds(workshop->builder, shape);
    Box box = {0};
    for (int axis = 0; axis < shape_width(shape); axis++) {
        box.low[axis] = (float)bounds.low[axis].value;
        box.high[axis] = (float)bounds.high[axis].value;
    }
    return box;
}

// The R3 sequence of Roberts (2018).
Vec box_scatter(const Box *box, int index) {
    static const double steps[] = {0.8191725134, 0.6710436067, 0.5497004779};
    Vec shares = {0};
    for (int axis = 0; axis < 3; axis++)
        shares[axis] = (float)fmod(0.5 + (index + 1) * steps[axis], 1);
    return vec_load(box->low) + shares * box_size(box);
}

Box box_grown(Box box, float by, int width) {
    for (int axis = 0; axis < width; axis++) box.low[axis] -= by, box.high[axis] += by;
    return box;
}

Box box_overlap(const Box *a, const Box *b) {
    Box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = fmaxf(a->low[axis], b->low[axis]);
        box.high[axis] = fminf(a->high[axis], b->high[axis]);
    }
    return box;
}

bool box_is_finite(const Box *box) {
    for (int axis = 0; axis < 3; axis++)
        if (!(box->low[axis] <= box->high[axis]) || bounds_side_is_endless(box->low[axis]) ||
            bounds_side_is_endless(box->high[axis]))
            return false;
    return true;
}
