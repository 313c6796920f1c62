// The last stage of compiling. What the script yielded becomes instances and props; then the
// library's shading, which can now see them, is traced into the scene's functions.
#include "script/builtins/shading/shading.h"

enum { MAX_INPUTS = GIVEN_COUNT };

// How a function of the scene's is called; see scene/scene.h.
typedef struct {
    const char *name;
    struct {
        const char *name;
        int width;
    } inputs[MAX_INPUTS];
    bool gives_list;
} Stage;

static const Stage camera_stage = {"camera", {{"pixel", 2}, {"sample", 1}}, true};
static const Stage emit_stage = {"emit", {{"pixel", 2}, {"sample", 1}}, true};
static const Stage lookout_stage = {"lookout", {{"corner", 2}}};
static const Stage encode_stage = {"encode", {{"color", 4}, {"pixel", 2}}};

static const Stage march_stage = {"march",
                                  {{"march", 4},
                                   {"step", 1},
                                   {"clearance", 1},
                                   {"share", 1},
                                   {"border", 1},
                                   {"tolerance", 1},
                                   {"reach", 1},
                                   {"count", 1},
                                   {"touches", 1},
                                   {"any_hit", 1}}};

static const Function *trace_stage(Eval *eval, const Stage *stage, Value function) {
    Graph *graph = eval_graph(eval);
    const Node *inputs[MAX_INPUTS];
    Value args[MAX_INPUTS];
    int input_count = 0;
    for (int i = 0; i < MAX_INPUTS && stage->inputs[i].name; i++, input_count++) {
        inputs[i] = ir_variable(graph, stage->inputs[i].width, false, stage->inputs[i].name);
        args[i] = value_of_node(eval, inputs[i]);
    }
    Value given = eval_call(eval, function, args, input_count);
    int count = stage->gives_list ? value_count(given) : 1;
    const Node **results = ARENA_ARRAY(eval_arena(eval), const Node *, count);
    for (int i = 0; i < count; i++) {
        Value result = stage->gives_list ? value_item(eval, given, i) : given;
        int width = value_count(result) > 0 ? value_count(result) : 1;
        results[i] = expect_node(eval, result, width, true, stage->name);
    }
    return ir_close(graph, stage->name, CAPTURE_NOTHING, inputs, input_count, results, count)
        .function;
}

static Value call_library(Eval *eval, const char *name) {
    return eval_call(eval, eval_library(eval, name), NULL, 0);
}

// A stage that takes the rays which `start` gives.
static Stage stage_after(const char *name, const Function *start) {
    static const char *const names[RAY_MAX_FIELDS] = {"origin", "direction", "weight", "state",
                                                      "more"};
    Stage stage = {name, .gives_list = true};
    for (int i = 0; i < start->result_count; i++)
        stage.inputs[i].name = names[i], stage.inputs[i].width = start->results[i]->width;
    return stage;
}

static void trace_photons(Eval *eval, Shading *shading, Value emit, Value carry) {
    if (emit.kind == VALUE_NONE) return;
    shading->emit = trace_stage(eval, &emit_stage, emit);
    Stage carry_stage = stage_after("carry", shading->emit);
    shading->carry = trace_stage(eval, &carry_stage, carry);
}

// The items of `_stages`.
enum { CAMERA, BOUNCE, EXPOSE, ENCODE, EMIT, CARRY };

static void trace_shading(Eval *eval, Shading *shading) {
    const Value *stages = call_library(eval, "_stages").list->items;
    shading->camera = trace_stage(eval, &camera_stage, stages[CAMERA]);
    Stage bounce_stage = stage_after("bounce", shading->camera);
    shading->bounce = trace_stage(eval, &bounce_stage, stages[BOUNCE]);
    Stage expose_stage = {"expose", .gives_list = true};
    for (int i = 0; i < shading->layer_count; i++)
        expose_stage.inputs[i].name = "layer", expose_stage.inputs[i].width = 4;
    shading->expose = trace_stage(eval, &expose_stage, stages[EXPOSE]);
    shading->encode = trace_stage(eval, &encode_stage, stages[ENCODE]);
    shading->spawn_count =
        (shading->bounce->result_count - shading->layer_count) / shading->camera->result_count;
    trace_photons(eval, shading, stages[EMIT], stages[CARRY]);
    if (expect_boolean(eval, eval_library(eval, "_is_adaptive"), "`samples`"))
        shading->lookout = trace_stage(eval, &lookout_stage, eval_library(eval, "_lookout"));
    Value marches = call_library(eval, "_marches");
    for (int i = 0; i < MARCH_COUNT; i++)
        shading->marches[i] = trace_stage(eval, &march_stage, value_item(eval, marches, i));
}

// The items of `_describe_picture`.
enum { SIZE, SAMPLES, IS_TRANSPARENT, PENDING_LIMIT, EYE, TARGET, UP, FOV, TOLERANCE_RATE, FILM };
enum { IS_FULL, HAS_GUIDES, BLOOM, SHUTTER };

static const Node *number_or_none(Eval *eval, Value value, const char *what) {
    return value.kind == VALUE_NONE ? NULL : expect_node(eval, value, 1, false, what);
}

static void describe_film(Eval *eval, const Value *items, Shading *shading) {
    shading->is_full = expect_boolean(eval, items[IS_FULL], "`light`");
    shading->layer_count = expect_boolean(eval, items[HAS_GUIDES], "`light`") ? LAYER_COUNT : 1;
    shading->bloom = number_or_none(eval, items[BLOOM], "`bloom`");
    shading->shutter = number_or_none(eval, items[SHUTTER], "`shutter`");
}

static void describe_picture(Eval *eval, Scene *scene) {
    const Value *items = call_library(eval, "_describe_picture").list->items;
    double size[2];
    expect_numbers(eval, items[SIZE], 2, size, "`size`");
    scene->width = (int)size[0];
    scene->height = (int)size[1];
    scene->samples = (int)expect_number(eval, items[SAMPLES], "`samples`");
    scene->is_transparent = expect_boolean(eval, items[IS_TRANSPARENT], "`transparent`");
    scene->shading.pending_limit = (int)expect_number(eval, items[PENDING_LIMIT], "`bounces`");
    scene->eye = expect_node(eval, items[EYE], 3, false, "`position`");
    scene->target = expect_node(eval, items[TARGET], 3, false, "`target`");
    scene->up = expect_node(eval, items[UP], 3, false, "`up`");
    scene->fov = expect_node(eval, items[FOV], 1, false, "`fov`");
    scene->shading.tolerance_rate = expect_number(eval, items[TOLERANCE_RATE], "`fov`");
    describe_film(eval, items[FILM].list->items, &scene->shading);
}

// The view is a uniform too, so VARIES_TIME alone does not tell.
static bool reads_time(Arena *arena, const Node *const *roots, int count, Map *seen) {
    NodeList nodes = ir_order(arena, roots, count);
    LIST_EACH (item, &nodes) {
        const Node *node = *item;
        if (node->op == OP_UNIFORM && node->index == UNIFORM_TIME) return true;
        if (node->op != OP_CALL && node->op != OP_LOOP) continue;
        const Function *function = node->function;
        if (!(function->varies & VARIES_TIME) || map_get(seen, (uintptr_t)function)) continue;
        map_put(arena, seen, (uintptr_t)function, function);
        if (reads_time(arena, function->results, function->result_count, seen)) return true;
    }
    return false;
}

static bool shading_is_animated(Arena *arena, const Scene *scene) {
    const Shading *shading = &scene->shading;
    const Function *functions[] = {shading->camera, shading->bounce, shading->expose};
    Map seen = {0};
    for (int i = 0; i < COUNT_OF(functions); i++)
        if (reads_time(arena, functions[i]->results, functions[i]->result_count, &seen))
            return true;
    return (scene->eye->varies | scene->target->varies) & VARIES_TIME;
}

void shading_hook_finish(Eval *eval, Scene *scene, ShapeList yields, Span whole) {
    SceneBuilder *builder = scene_builder_of(eval);
    const Shape *top = shape_hook_group(eval, yields.items, yields.count);
    Material clay = shading_clay(eval);
    shape_make_instances(builder, top, &clay);
    shape_check_instances(eval, scene);
    shading_reveal(eval, scene, shape_props(builder, top));
    describe_picture(eval, scene);
    trace_shading(eval, &scene->shading);
    scene->is_animated |= shading_is_animated(eval_arena(eval), scene);
    const Prop *camera = shading_find_prop(eval, "camera", 0);
    if (camera) scene->camera_call = camera->span;
    shading_check_view(eval, scene, camera ? camera->span : whole);
}
