// The built-ins that mesh a shape while the script runs, to measure it or to take its outline.
#include "mesh/geometry/components.h"
#include "mesh/geometry/gap.h"
#include "script/builtins/making/making.h"

// What meshing costs, in the steps of the script's budget.
enum { STEPS_PER_MESH = 2000000, STEPS_PER_VERTEX = 100 };

// Of a shadow, as a share of the solid's size.
#define SHADOW_TOLERANCE 1e-4

typedef struct {
    const Function *distance;
    Solid solid;
    Surface *surface; // NULL if there is no solid.
} Measured;

// This may fail, so it comes before anything that must be freed.
static Measured prepare(Eval *eval, const Shape *shape) {
    SceneBuilder *builder = scene_builder_of(eval);
    Graph *graph = eval_graph(eval);
    eval_spend(eval, STEPS_PER_MESH);
    Bounds bounds = shape_bounds(builder, shape);
    if (shape_extent(shape) == EXTENT_NONE || bounds_is_empty(&bounds)) return (Measured){0};
    if (bounds_is_endless(&bounds))
        eval_fail(eval, "this shape is endless\ncut a piece from it: shape.intersection(box(20))");
    int width = shape_is_flat(shape) ? 2 : 3;
    // The answer only holds for the params' present values, and reading this fixes them.
    const Node *probe = shape_distance(builder, shape, operands_node(builder, bounds.low, width));
    if (probe->varies) expect_number(eval, value_of_node(eval, probe), "a shape that is measured");
    const Node *point = ir_variable(graph, 3, false, "p");
    const Node *distance =
        shape_distance(builder, shape, ir_swizzle(graph, point, (const uint8_t[]){0, 1, 2}, width));
    Measured measured = {
        ir_close(graph, "shape", CAPTURE_NOTHING, &point, 1, &distance, 1).function,
        {.is_flat = width == 2}};
    for (int axis = 0; axis < width; axis++) {
        measured.solid.bounds.low[axis] = (float)bounds.low[axis].value;
        measured.solid.bounds.high[axis] = (float)bounds.high[axis].value;
    }
    return measured;
}

static void mesh(Eval *eval, Measured *measured, double tolerance_share, const Cpu *cpu) {
    if (!measured->distance) return;
    Solid *solid = &measured->solid;
    solid->field = field_new(measured->distance, eval_uniforms(eval), cpu->engine);
    if (!solid_tighten(solid)) return;
    Detail detail = {.tolerance = tolerance_share * vec_greatest(box_size(&solid->bounds))};
    measured->surface = surface_new(
        solid, &(SurfaceOptions){cpu, detail, .progress.cancel = eval_options(eval)->cancel});
    if (measured->surface->patch.corner_count > 0) return;
    surface_free(measured->surface);
    measured->surface = NULL;
}

// Returns what the work cost.
static int64_t release(Measured *measured) {
    int64_t steps =
        measured->surface ? (int64_t)measured->surface->patch.vertex_count * STEPS_PER_VERTEX : 0;
    surface_free(measured->surface);
    field_free((Field *)measured->solid.field);
    return steps;
}

static Cpu open_cpu(Eval *eval) {
    return cpu_open((CpuOptions){.threads = eval_options(eval)->threads});
}

Value making_volume(Eval *eval, const Value *args) {
    Measured measured = prepare(eval, args[0].shape);
    Cpu cpu = open_cpu(eval);
    mesh(eval, &measured, 0, &cpu);
    Surface *surface = measured.surface;
    double volume = 0;
    if (surface && measured.solid.is_flat) {
        LIST_EACH (polygon, &surface->outline) volume += polygon_area(polygon);
    } else if (surface) {
        surface_finish(surface, &measured.solid, 0);
        Components components = components_of(&surface->patch, surface->arena);
        LIST_EACH (component, &components.list)
            volume += component->volume * pow(surface->grid.unit, 3);
    }
    cpu_close(&cpu);
    eval_spend(eval, release(&measured));
    return value_number(volume);
}

Value making_gap(Eval *eval, const Value *args) {
    Measured a = prepare(eval, args[0].shape), b = prepare(eval, args[1].shape);
    Cpu cpu = open_cpu(eval);
    mesh(eval, &a, 0, &cpu);
    mesh(eval, &b, 0, &cpu);
    bool has_both = a.surface && b.surface;
    double gap = has_both ? gap_between((Solid[]){a.solid, b.solid},
                                        (Surface *[]){a.surface, b.surface}, cpu.pool)
                          : 0;
    cpu_close(&cpu);
    eval_spend(eval, release(&a) + release(&b));
    if (!has_both) eval_fail(eval, "there is no gap to a shape that has no solid");
    return value_number(gap);
}

// The polygons of the shadow, each a list of points.
Value making_shadow(Eval *eval, const Value *args) {
    Arena *arena = eval_arena(eval);
    Measured measured = prepare(eval, args[0].shape);
    Cpu cpu = open_cpu(eval);
    mesh(eval, &measured, SHADOW_TOLERANCE, &cpu);
    Surface *surface = measured.surface;
    Outline outline =
        surface ? outline_of_shadow(&surface->patch, &surface->grid, arena) : (Outline){0};
    cpu_close(&cpu);
    eval_spend(eval, release(&measured));
    Value *polygons = ARENA_ARRAY(arena, Value, outline.count);
    for (int i = 0; i < outline.count; i++) {
        const Polygon *polygon = &outline.items[i];
        Value *points = ARENA_ARRAY(arena, Value, polygon->count);
        for (int k = 0; k < polygon->count; k++)
            points[k] = value_vector(eval, (double[]){polygon->items[k].x, polygon->items[k].y}, 2);
        polygons[i] = value_list(eval, points, polygon->count);
    }
    return value_list(eval, polygons, outline.count);
}
