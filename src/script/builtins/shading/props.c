// Lights and settings, and what the library's shading may know about the scene that is being
// compiled. A prop holds a function of the library's, which describes it once its place is known.
#include <math.h>

#include "script/builtins/shading/shading.h"

typedef struct {
    const char *kind;
    Value describe;
    bool is_setting;
} Payload;

typedef struct {
    const Scene *scene;
    PropList props;
} Revealed;

static const char revealed_key;

static Value make_prop(Eval *eval, const Value *args, bool is_setting) {
    Payload payload = {expect_string(eval, args[0], "`kind`"),
                       expect_function(eval, args[1], "`describe`"), is_setting};
    const Payload *kept = arena_copy(eval_arena(eval), &payload, sizeof payload);
    return value_shape(shape_prop(scene_builder_of(eval), kept, eval_user_span(eval)));
}

Value shading_light(Eval *eval, const Value *args) {
    return make_prop(eval, args, false);
}

Value shading_setting(Eval *eval, const Value *args) {
    return make_prop(eval, args, true);
}

static _Noreturn void fail_twice(Eval *eval, const Prop *first, const Prop *second) {
    const Payload *payload = first->payload;
    const Source *source = first->span.source;
    if (first->span.start == second->span.start && source == second->span.source)
        eval_fail_at(eval, second->span, "`%s` is given twice\nthis call is used more than once",
                     payload->kind);
    eval_fail_at(eval, second->span, "`%s` is given twice\nit was first given at %s:%d",
                 payload->kind, source->path, source_position(source, first->span.start).line);
}

static void check_props(Eval *eval, PropList props) {
    LIST(const Prop *) settings = {0};
    int light_count = 0;
    LIST_EACH (prop, &props) {
        const Payload *payload = prop->payload;
        if (!payload->is_setting) {
            if (++light_count > SHADING_MAX_LIGHTS)
                eval_fail_at(eval, prop->span, "a scene can have at most %d lights",
                             SHADING_MAX_LIGHTS);
            continue;
        }
        if (prop->condition)
            eval_fail_at(eval, prop->span, "whether there is a `%s` cannot depend on `time`\n%s",
                         payload->kind, "give it once, and let its arguments choose");
        LIST_EACH (earlier, &settings)
            if (!strcmp(((const Payload *)(*earlier)->payload)->kind, payload->kind))
                fail_twice(eval, *earlier, prop);
        LIST_PUSH(eval_arena(eval), &settings, prop);
    }
}

void shading_reveal(Eval *eval, const Scene *scene, PropList props) {
    check_props(eval, props);
    Revealed revealed = {scene, props};
    *eval_state(eval, &revealed_key) = arena_copy(eval_arena(eval), &revealed, sizeof revealed);
}

static const Revealed *revealed_scene(Eval *eval) {
    const Revealed *revealed = *eval_state(eval, &revealed_key);
    if (!revealed) eval_fail(eval, "only the library's shading can ask about the scene");
    return revealed;
}

const Scene *shading_scene(Eval *eval) {
    return revealed_scene(eval)->scene;
}

const Prop *shading_find_prop(Eval *eval, const char *kind, int skipped) {
    LIST_EACH (prop, &revealed_scene(eval)->props)
        if (!strcmp(((const Payload *)prop->payload)->kind, kind) && skipped-- == 0) return prop;
    return NULL;
}

// As src/library/lights.sdf reads it: the rows of the map, its scale, and whether the prop is on.
static Value transform_of(Eval *eval, const Prop *prop) {
    SceneBuilder *builder = scene_builder_of(eval);
    Graph *graph = eval_graph(eval);
    Affine affine = prop->to_world ? *prop->to_world : affine_identity();
    Value rows[3];
    for (int i = 0; i < 3; i++)
        rows[i] = value_of_node(eval, operands_node(builder, affine.rows[i], 4));
    const Node *on = ir_number(graph, 1);
    if (prop->condition) on = ir_op(graph, OP_SELECT, prop->condition, on, ir_number(graph, 0));
    Value items[] = {value_list(eval, rows, 3),
                     value_of_node(eval, operand_node(builder, prop->scale)),
                     value_of_node(eval, on)};
    return value_list(eval, items, COUNT_OF(items));
}

Value shading_props(Eval *eval, const Value *args) {
    const char *kind = expect_string(eval, args[0], "`kind`");
    LIST(Value) found = {0};
    PropList props = revealed_scene(eval)->props;
    LIST_EACH (prop, &props) {
        const Payload *payload = prop->payload;
        if (strcmp(payload->kind, kind) != 0) continue;
        Value transform = transform_of(eval, prop);
        Value described = eval_call(eval, payload->describe, &transform, 1);
        LIST_PUSH(eval_arena(eval), &found, described);
    }
    return value_list(eval, found.items, found.count);
}

// The root mean square of the radii of the instances that have an end, or 0.
static double instance_radius(const Scene *scene) {
    double total = 0, count = 0;
    LIST_EACH (instance, &scene->instances) {
        const Operand *row = scene->operands.items + instance->data;
        for (int i = 0; i < 3 && !instance->is_endless; i++)
            total += pow((row[DATA_HIGH + i].value - row[DATA_LOW + i].value) / 2, 2);
        count += !instance->is_endless;
    }
    return count > 0 ? sqrt(total / count) : 0;
}

// Each field that is the same on every instance, and `none` for the others.
static Value same_surface(Eval *eval, const Scene *scene) {
    Value fields[SURFACE_COUNT];
    for (int i = 0; i < SURFACE_COUNT; i++)
        fields[i] =
            scene->same_surface[i] ? value_of_node(eval, scene->same_surface[i]) : value_none();
    return shading_record(eval, surface_fields, fields, SURFACE_COUNT);
}

typedef struct {
    const char *name;
    Value value;
} Fact;

typedef LIST(Fact) FactList;

static FactList gather_facts(Eval *eval, const Scene *scene) {
    static const char *const pass_names[PASS_COUNT] = {"color", "depth", "normal", "steps",
                                                       "albedo"};
    const ScriptOptions *options = eval_options(eval);
    bool has_glass = false, has_glow = false, has_planes = false, has_endless = false;
    bool understates = false;
    LIST_EACH (instance, &scene->instances) {
        has_glass |= instance->is_glass;
        has_glow |= instance->glows;
        understates |= !instance->is_glass &&
                       scene->kernels.items[instance->distance].traits & KERNEL_UNDERSTATES;
        has_planes |= instance->is_plane;
        has_endless |= instance->is_endless && !instance->is_plane;
    }
    double size[] = {options->width, options->height};
    Fact facts[] = {
        {"has_glass", value_boolean(has_glass)},
        {"has_glow", value_boolean(has_glow)},
        {"has_planes", value_boolean(has_planes)},
        {"has_endless", value_boolean(has_endless)}, // Other than planes.
        {"is_flat", value_boolean(scene->is_flat)},
        {"low", value_vector(eval, scene->low, 3)},
        {"high", value_vector(eval, scene->high, 3)},
        {"part_radius", value_number(instance_radius(scene))},
        {"same_surface", same_surface(eval, scene)},
        {"light", options->light
                      ? value_string(eval, options->light == LIGHT_FULL ? "full" : "fast")
                      : value_none()},
        {"keeps_noise", value_boolean(options->keeps_noise)},
        {"has_budget", value_boolean(options->has_budget)},
        {"is_linear", value_boolean(options->is_linear)},
        {"has_film", value_boolean(!options->has_no_film)},
        {"circles", value_boolean(options->circles)},
        {"is_real_time", value_boolean(options->is_real_time)},
        {"understates", value_boolean(understates)},
        {"pass", value_string(eval, pass_names[options->pass])},
        {"size", options->width ? value_vector(eval, size, 2) : value_none()},
        {"samples", options->samples ? value_number(options->samples) : value_none()},
    };
    return (FactList){arena_copy(eval_arena(eval), facts, sizeof facts), COUNT_OF(facts)};
}

Value shading_fact(Eval *eval, const Value *args) {
    static const char key;
    const Scene *scene = shading_scene(eval);
    if (!*eval_state(eval, &key)) {
        FactList facts = gather_facts(eval, scene);
        *eval_state(eval, &key) = arena_copy(eval_arena(eval), &facts, sizeof facts);
    }
    const char *name = expect_string(eval, args[0], "`name`");
    const FactList *facts = *eval_state(eval, &key);
    LIST_EACH (fact, facts)
        if (!strcmp(fact->name, name)) return fact->value;
    eval_fail(eval, "there is no fact called `%s`", name);
}
