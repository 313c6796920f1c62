// The table of shading's built-ins, and the small ones among them: the queries, which become nodes
// that a back end answers, and the host's uniforms.
#include "script/builtins/shading/shading.h"

static const Node *ask_node(Eval *eval, Query query, const Value *args) {
    const QueryInfo *info = &query_table[query];
    const Node *nodes[QUERY_MAX_ARGS];
    // Instances' formulas are traced before the scene is revealed, and so can never hold a query.
    shading_scene(eval);
    for (int i = 0; i < info->arg_count; i++)
        nodes[i] = expect_node(eval, args[i], info->arg_widths[i], true, "a query's argument");
    return ir_query(eval_graph(eval), query, nodes);
}

// One answer is given as it is, and several as a list. What every instance's surface has in common
// is a constant, so that the shading of unused features folds away.
static Value ask(Eval *eval, Query query, const Value *args) {
    const Node *asked = ask_node(eval, query, args);
    int count = query_table[query].result_count;
    Value answers[SURFACE_COUNT];
    for (int i = 0; i < count; i++) {
        const Node *known = query == QUERY_SURFACE ? shading_scene(eval)->same_surface[i] : NULL;
        answers[i] = value_of_node(eval, known ? known : ir_result(eval_graph(eval), asked, i));
    }
    return count == 1 ? answers[0] : value_list(eval, answers, count);
}

#define DEFINE_QUERY(name, query)                                                                  \
    static Value ask_##name(Eval *eval, const Value *args) {                                       \
        return ask(eval, query, args);                                                             \
    }

DEFINE_QUERY(trace, QUERY_TRACE)
DEFINE_QUERY(trace_glass, QUERY_TRACE_GLASS)
DEFINE_QUERY(shadow, QUERY_SHADOW)
DEFINE_QUERY(penumbra, QUERY_PENUMBRA)
DEFINE_QUERY(glow, QUERY_GLOW)
DEFINE_QUERY(clearance, QUERY_CLEARANCE)
DEFINE_QUERY(medium, QUERY_MEDIUM)
DEFINE_QUERY(normal, QUERY_NORMAL)
DEFINE_QUERY(surface, QUERY_SURFACE)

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
    {"_uniform", uniform},
    {"_at_present", at_present},
    {"_whole", whole},
    {"_any_direction", any_direction},
    {"_ask_trace", ask_trace},
    {"_ask_trace_glass", ask_trace_glass},
    {"_shadow", ask_shadow},
    {"_penumbra", ask_penumbra},
    {"_glow", ask_glow},
    {"_clearance", ask_clearance},
    {"_medium", ask_medium},
    {"_normal", ask_normal},
    {"_ask_surface", ask_surface},
    {0},
};
