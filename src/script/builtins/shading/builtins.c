// The table of shading's built-ins, and the small ones among them: the queries, which become nodes
// that a back end answers, and the host's uniforms.
#include "script/builtins/shading/shading.h"

static Query query_named(Eval *eval, const char *name) {
    for (Query query = 0; query < QUERY_COUNT; query++)
        if (!strcmp(query_table[query].name, name)) return query;
    eval_fail(eval, "there is no query called `%s`", name);
}

Value shading_record(Eval *eval, const FieldInfo *fields, const Value *values, int count) {
    const char **names = ARENA_ARRAY(eval_arena(eval), const char *, count);
    for (int i = 0; i < count; i++) names[i] = fields[i].name;
    return eval_record(eval, names, values, count);
}

// One answer is given as it is, and several as a record. A field that is the same on every
// instance's surface is a constant, so that the shading of unused features folds away.
static Value ask(Eval *eval, const Value *args) {
    // Shapes are traced before there is a scene, so this fails for a query inside one.
    const Scene *scene = shading_scene(eval);
    Query query = query_named(eval, expect_string(eval, args[0], "`query`"));
    const QueryInfo *info = &query_table[query];
    if (value_count(args[1]) != query_arg_count(query))
        eval_fail(eval, "`%s` takes %d arguments", info->name, query_arg_count(query));
    const Node *nodes[QUERY_MAX_ARGS];
    for (int i = 0; i < query_arg_count(query); i++)
        nodes[i] = expect_node(eval, value_item(eval, args[1], i), info->arg_widths[i], true,
                               "a query's argument");
    const Node *asked = ir_query(eval_graph(eval), query, nodes);
    Value answers[SURFACE_COUNT];
    for (int i = 0; i < info->result_count; i++) {
        const Node *known = query == QUERY_SURFACE ? scene->same_surface[i] : NULL;
        answers[i] = value_of_node(eval, known ? known : ir_result(eval_graph(eval), asked, i));
    }
    return info->type ? shading_record(eval, info->results, answers, info->result_count)
                      : answers[0];
}

static Value uniform(Eval *eval, const Value *args) {
    static const struct {
        const char *name;
        int slot, width;
    } uniforms[] = {{"resolution", UNIFORM_RESOLUTION, 2},
                    {"eye", UNIFORM_EYE, 3},
                    {"target", UNIFORM_TARGET, 3}};
    const char *name = expect_string(eval, args[0], "`name`");
    shading_scene(eval);
    for (int i = 0; i < COUNT_OF(uniforms); i++)
        if (!strcmp(uniforms[i].name, name))
            return value_of_node(eval, ir_uniform(eval_graph(eval), uniforms[i].slot,
                                                  uniforms[i].width, uniforms[i].name));
    eval_fail(eval, "there is no uniform called `%s`", name);
}

static Value at_present(Eval *eval, const Value *args) {
    const Node *node = expect_node(eval, args[0], 1, false, "`number`");
    if (node->varies & VARIES_POINT) eval_fail(eval, "this cannot depend on the point");
    double value;
    ir_evaluate(node, eval_uniforms(eval), &value);
    return value_number(value);
}

static Value whole(Eval *eval, const Value *args) {
    int least = expect_integer(eval, args[1], 0, INT32_MAX, "`least`");
    int most = expect_integer(eval, args[2], least, INT32_MAX, "`most`");
    const char *what = expect_string(eval, args[3], "`what`");
    return value_number(expect_integer(eval, args[0], least, most, what));
}

static Value any_direction(Eval *eval, const Value *args) {
    (void)args;
    return value_of_node(eval, ir_variable(eval_graph(eval), 3, false, "direction"));
}

const Builtin shading_builtins[] = {
    {"material", shading_material},
    {"_image", shading_image},
    {"_texture", shading_texture},
    {"_texture_size", shading_texture_size},
    {"_light", shading_light},
    {"_setting", shading_setting},
    {"_props", shading_props},
    {"_fact", shading_fact},
    {"_extent", shading_extent},
    {"_endless_distance", shading_endless_distance},
    {"_clearance", shading_clearance},
    {"_depends_on", shading_depends_on},
    {"_has_both", shading_has_both},
    {"_emitter_boxes", shading_emitter_boxes},
    {"_caster_balls", shading_caster_balls},
    {"_bright_patches", shading_bright_patches},
    {"_uniform", uniform},
    {"_at_present", at_present},
    {"_whole", whole},
    {"_any_direction", any_direction},
    {"_ask", ask},
    {"_white_surface", shading_white_surface},
    {0},
};
