// Finds what full light aims at: the surfaces that give off light, and the glass and metal that
// cast caustics. Each such instance's box is halved again and again, keeping the cells that its
// surface passes through, and proxies are then fitted to all the cells.
#include <math.h>
#include <stdlib.h>

#include "script/builtins/aiming/gauge.h"
#include "script/builtins/aiming/proxies.h"

// For all the instances together. Long formulas get fewer cells.
enum { CELLS_FOR_A_PROXY = 350, MAX_INSTRUCTIONS = 1 << 21, MAX_HALVINGS = 40 };
enum { MAX_VIEWS_ACROSS = 4 };

typedef LIST(Vec) Centers;
typedef LIST(Cell) Cells;

typedef struct {
    Eval *eval;
    const Scene *scene;
    Arena *arena;
    bool is_for_caustics;
    int most;               // Of the proxies.
    double focus[3], reach; // The part of the scene that matters, for what has no end.
    LIST(const Instance *) instances;
} Survey;

static double read_at(const Gauge *gauge, Vec point) {
    return gauge_read(gauge, (double[]){point[0], point[1], point[2]});
}

static bool is_target(const Survey *survey, const Instance *instance) {
    if (!survey->is_for_caustics)
        return !field_is_always(survey->eval, instance, SURFACE_EMISSION, 0);
    return !field_is_always(survey->eval, instance, SURFACE_METAL, 0) ||
           (instance->is_glass && !field_is_always(survey->eval, instance, SURFACE_IOR, 1));
}

// The instance's box. Of a side that is far longer than the view, such as a floor's, it is only
// what lies near the focus. Returns false if none does.
static bool first_cell(const Survey *survey, const Instance *instance, Vec *center, Vec *half) {
    const Operand *row = instance_row(survey->scene, instance);
    bool may_cut = survey->is_for_caustics || instance->is_endless;
    double focus[3], reach = survey->reach;
    row_to_local(row, survey->focus, 1, focus);
    for (int i = 0; i < 3; i++) {
        double low = row[DATA_LOW + i].value, high = row[DATA_HIGH + i].value;
        if (may_cut && high - low > MAX_VIEWS_ACROSS * reach)
            low = fmax(low, focus[i] - reach), high = fmin(high, focus[i] + reach);
        if (!(low < high)) return false;
        (*center)[i] = (float)(low + high) / 2;
        (*half)[i] = (float)(high - low) / 2;
    }
    return true;
}

// Halves each cell across its longest side, and keeps the halves that the surface may be in.
static Centers halved(Arena *arena, const Gauge *distance, Centers cells, Vec *half) {
    int axis = 0;
    for (int i = 1; i < 3; i++)
        if ((*half)[i] > (*half)[axis]) axis = i;
    Vec step = {0};
    step[axis] = (*half)[axis] /= 2;
    Centers kept = {0};
    LIST_EACH (cell, &cells)
        for (int side = -1; side <= 1; side += 2) {
            Vec center = *cell + step * (float)side;
            if (fabs(read_at(distance, center)) <= vec_length(*half))
                LIST_PUSH(arena, &kept, center);
        }
    return kept;
}

static Vec to_world(const Operand *row, Vec local, float weight) {
    Vec world = {0};
    for (int i = 0; i < 3; i++) {
        const Operand *map = row + DATA_TO_LOCAL + (ptrdiff_t)4 * i;
        float along = local[i] - weight * (float)map[3].value;
        for (int j = 0; j < 3; j++) world[j] += (float)map[j].value * along;
    }
    return world;
}

// What is dark at present may be lit at another time, or where it faces another way.
static void add_cells(const Survey *survey, const Instance *instance, bool in_world, Cells *cells) {
    Vec center = {0}, half = {0};
    if (!first_cell(survey, instance, &center, &half)) return;
    Arena *arena = arena_new();
    const Scene *scene = survey->scene;
    Gauge distance = gauge_new(arena, survey->eval, scene, instance, DISTANCE_STEP);
    Gauge emission = gauge_of_field(arena, survey->eval, scene, instance, SURFACE_EMISSION);
    int length = distance.program->length + emission.program->length;
    double wanted = fmin(survey->most * CELLS_FOR_A_PROXY, (double)MAX_INSTRUCTIONS / length) /
                    survey->instances.count;
    Centers centers = {&center, 1};
    for (int i = 0; i < MAX_HALVINGS && centers.count < wanted; i++)
        centers = halved(arena, &distance, centers, &half);
    bool may_change = field_reads(scene, instance, SURFACE_EMISSION) & ~READS_POINT;
    LIST_EACH (at, &centers) {
        Cell cell = {*at, {{half[0]}, {0, half[1]}, {0, 0, half[2]}}, vec_square(half), 1};
        if (!survey->is_for_caustics)
            cell.brightness = (float)fmax(read_at(&emission, *at), may_change ? 1 : 0);
        if (in_world) cell.center = to_world(distance.row, cell.center, 1);
        for (int i = 0; i < 3 && in_world; i++)
            cell.arms[i] = to_world(distance.row, cell.arms[i], 0);
        if (cell.brightness > 0 && isfinite(cell.brightness)) LIST_PUSH(survey->arena, cells, cell);
    }
    arena_free(arena);
}

static void add_proxy(Proxies *proxies, Cells cells, const Instance *mover) {
    if (cells.count) proxies->items[proxies->count++] = (Proxy){cells.items, cells.count, mover};
}

// An instance that moves takes its own proxies along, while there are some to spare.
static void find_proxies(Survey *survey, Proxies *proxies) {
    Cells still = {0};
    LIST_EACH (instance, &survey->scene->instances)
        if (is_target(survey, instance)) LIST_PUSH(survey->arena, &survey->instances, instance);
    LIST_EACH (instance, &survey->instances) {
        bool is_followed = (*instance)->moves && proxies->count + 1 < survey->most;
        Cells own = {0};
        add_cells(survey, *instance, !is_followed, is_followed ? &own : &still);
        add_proxy(proxies, own, *instance);
    }
    add_proxy(proxies, still, NULL);
    proxies_fit(proxies, survey->most, survey->is_for_caustics);
}

static Value vector_of(Eval *eval, Vec vector) {
    return value_vector(eval, (double[]){vector[0], vector[1], vector[2]}, 3);
}

// The rows of the map from the world to a mover's coordinates, or `none`.
static Value map_of(Eval *eval, const Scene *scene, const Instance *mover) {
    if (!mover) return value_none();
    Value rows[3];
    for (ptrdiff_t i = 0; i < 3; i++) {
        const Operand *row = instance_row(scene, mover) + DATA_TO_LOCAL + 4 * i;
        rows[i] = value_of_node(eval, operands_node(scene_builder_of(eval), row, 4));
    }
    return value_list(eval, rows, 3);
}

static Value describe(Eval *eval, const Scene *scene, const Proxy *proxy) {
    static const char *const names[] = {"center", "axes", "half", "radius", "weight", "map"};
    Value axes[3];
    for (int i = 0; i < 3; i++) axes[i] = vector_of(eval, proxy->axes[i]);
    Value fields[] = {vector_of(eval, proxy->center), value_list(eval, axes, 3),
                      vector_of(eval, proxy->half),   value_number(proxy->radius),
                      value_number(proxy->weight),    map_of(eval, scene, proxy->mover)};
    return eval_record(eval, names, fields, COUNT_OF(fields));
}

static int by_radius(const void *a, const void *b) {
    float first = ((const Proxy *)a)->radius, second = ((const Proxy *)b)->radius;
    return (first > second) - (first < second);
}

static Value list_proxies(Eval *eval, const Value *args, bool is_for_caustics) {
    Survey survey = {eval, shading_scene(eval), .is_for_caustics = is_for_caustics};
    expect_numbers(eval, args[0], 3, survey.focus, "`focus`");
    survey.reach = expect_number(eval, args[1], "`reach`");
    survey.most = expect_integer(eval, args[2], 2, MAX_PROXIES, "`most`");
    survey.arena = arena_new();
    Proxies proxies = {0};
    find_proxies(&survey, &proxies);
    arena_free(survey.arena);
    qsort(proxies.items, (size_t)proxies.count, sizeof(Proxy), by_radius);
    Value items[MAX_PROXIES];
    for (int i = 0; i < proxies.count; i++)
        items[i] = describe(eval, survey.scene, &proxies.items[i]);
    return value_list(eval, items, proxies.count);
}

Value shading_emitter_boxes(Eval *eval, const Value *args) {
    return list_proxies(eval, args, false);
}

Value shading_caster_balls(Eval *eval, const Value *args) {
    return list_proxies(eval, args, true);
}
