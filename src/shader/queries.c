// The answers to what shading asks about the scene; ir/query.h defines them, and their text is
// in templates/queries.glsl. Each is a *visitor* that takes one instance, and a *traversal* that
// calls it for every instance that may matter: one by one, or by searching the BVH. In a scene of
// one instance, the visitor is the whole answer.
#include <math.h>

#include "shader/emitter.h"

// What the shading uses.
typedef struct {
    Arena *arena;
    bool queries[QUERY_COUNT], fields[SURFACE_COUNT], counts_steps;
    Map seen;
} Needs;

// Functions go by the names of their sections.
typedef struct {
    const char *section, *name;
    int kind; // Which instances to visit, as HOLDS_ bits.
    const char *visitor, *plane_visitor;
    const char *before, *after;  // A visit is these, around the visitor and its instance.
    const char *search, *limits; // What gives the next instance, and its last arguments.
    const char *goes_on;         // What must hold for the search to go on, with its `&&`.
} Traversal;

static const char *const march_names[MARCH_COUNT] = {"hit_march", "shade_march", "glow_march",
                                                     "ranged_hit_step", "ranged_shade_step"};

static void find_needs(Needs *needs, const Node *const *roots, int count) {
    enum { TRACE_STEPS = 2 };
    NodeList order = ir_order(needs->arena, roots, count);
    LIST_EACH (item, &order) {
        const Node *node = *item;
        if (node->op == OP_RESULT && node->args[0]->op == OP_QUERY) {
            Query query = (Query)node->args[0]->index;
            needs->queries[query] = true;
            if (query == QUERY_SURFACE) needs->fields[node->index] = true;
            needs->counts_steps |= query != QUERY_SURFACE && node->index == TRACE_STEPS;
        }
        if (node->op != OP_CALL && node->op != OP_LOOP) continue;
        if (map_get(&needs->seen, (uintptr_t)node->function)) continue;
        map_put(needs->arena, &needs->seen, (uintptr_t)node->function, node);
        find_needs(needs, node->function->results, node->function->result_count);
    }
}

static void write_march(Emitter *emitter, March march) {
    Template *template = emitter->template;
    bool is_ranged = march >= MARCH_RANGED_HIT, is_exact = template_is_set(template, "exact");
    Block *body = printer_begin_terse(emitter->printer);
    const Node *args[GIVEN_COUNT] = {block_input(body, 4, "march")};
    args[GIVEN_STEP] = block_input(body, 1, is_ranged ? "d.z" : is_exact ? "d" : "d.x");
    args[GIVEN_CLEARANCE] = is_exact ? args[GIVEN_STEP] : block_input(body, 1, "d.y");
    if (march == MARCH_PENUMBRA || march == MARCH_RANGED_PENUMBRA)
        args[GIVEN_CLEARANCE] = block_input(body, 1, "room");
    args[GIVEN_SHARE] = block_input(body, 1, "d.x");
    args[GIVEN_BORDER] = block_input(body, 1, "d.y");
    args[GIVEN_TOLERANCE] = block_input(body, 1, "tolerance");
    args[GIVEN_REACH] = block_input(body, 1, "reach");
    args[GIVEN_STEPS_TAKEN] = block_input(body, 1, "float(count)");
    args[GIVEN_TOUCHES] = emitter->landing < 0 ? block_input(body, 1, "touches")
                                               : ir_number(emitter->graph, emitter->landing);
    args[GIVEN_ANY_HIT] = ir_number(emitter->graph, 0);
    block_return(body, specialize_inline(emitter->specializer,
                                         emitter->scene->shading.marches[march], args)[0]);
    printer_end(body, template_phrase(template, march_names[march]));
}

// Writes a function of the templates the first time that it is needed, after those that it calls.
static void need_function(Emitter *emitter, const char *section) {
    static const char *const helpers[] = {"clip", "clip_cone", "room_at", "keep_hit", "meet_plane"};
    Template *template = emitter->template;
    if (template_is_set(template, section)) return;
    template_flag(template, section, true);
    const char *text = template_fill(template, section);
    for (int i = 0; i < COUNT_OF(helpers); i++)
        if (strstr(text, EMITTER_FORMAT(emitter, "%s(", helpers[i])))
            need_function(emitter, helpers[i]);
    for (int march = 0; march < MARCH_COUNT; march++)
        if (strstr(text, march_names[march])) write_march(emitter, (March)march);
    text_paragraph(&emitter->printer->code, text);
}

// Returns the statement that visits an instance.
static const char *visit(Emitter *emitter, const Traversal *traversal, bool is_plane,
                         const char *instance) {
    const char *visitor =
        is_plane && traversal->plane_visitor ? traversal->plane_visitor : traversal->visitor;
    template_set(emitter->template, "visitor", visitor);
    need_function(emitter, visitor);
    return EMITTER_FORMAT(emitter, "%s%s(%s, %s;", traversal->before, visitor, instance,
                          traversal->after);
}

static const char *search(Emitter *emitter, const Traversal *traversal) {
    Template *template = emitter->template;
    template_set(template, "visit", visit(emitter, traversal, false, "instance"));
    need_function(emitter, traversal->search);
    template_set(template, "search", traversal->search);
    template_number(template, "kind", traversal->kind);
    template_set(template, "limits",
                 template_is_set(template, "mixed")
                     ? EMITTER_FORMAT(emitter, "%du, %s", traversal->kind, traversal->limits)
                     : traversal->limits);
    template_set(template, "goes_on", traversal->goes_on ?: "");
    return template_fill(template, "search");
}

// Compilers of SPIR-V inline every call before they fold constants. With a call for each instance,
// SwiftShader took minutes over five glasses, and with one call in a loop it takes a second.
static const char *visits_in_a_loop(Emitter *emitter, const Traversal *traversal) {
    const Layout *layout = emitter->layout;
    Text test = {.arena = emitter->arena};
    int first = -1, last = -1;
    for (int id = 0; id < layout->instances.count; id++) {
        const Instance *instance = layout->instances.items[id];
        if (instance->is_plane || !(layout_holds(instance) & traversal->kind)) continue;
        while (first >= 0 && ++last < id)
            text_add(&test, EMITTER_FORMAT(emitter, "%sid == %s", test.chars.count ? " || " : "",
                                           emitter->instance_ids[last]));
        if (first < 0) first = last = id;
    }
    if (first == last) return NULL;
    Text loop = {.arena = emitter->arena};
    text_line(&loop, "for (int id = %s; id <= %s; id++) {", emitter->instance_ids[first],
              emitter->instance_ids[last]);
    if (test.chars.count) text_line(&loop, "if (%s) continue;", text_string(&test));
    text_line(&loop, "%s", visit(emitter, traversal, false, "instance_at(id)"));
    text_line(&loop, "}");
    return text_string(&loop);
}

// Planes come first, since they cost nothing and cut a ray short.
static const char *all_visits(Emitter *emitter, const Traversal *traversal) {
    const Layout *layout = emitter->layout;
    Text visits = {.arena = emitter->arena};
    for (int is_plane = 1; is_plane >= 0; is_plane--)
        for (int id = 0; id < layout->instances.count; id++) {
            const Instance *instance = layout->instances.items[id];
            if (instance->is_plane != is_plane || !(layout_holds(instance) & traversal->kind))
                continue;
            if (layout->has_table && !is_plane)
                return EMITTER_FORMAT(emitter, "%s%s", text_string(&visits),
                                      search(emitter, traversal));
            const char *loop = emitter->target == GLSL_VULKAN && !is_plane
                                   ? visits_in_a_loop(emitter, traversal)
                                   : NULL;
            if (loop) return EMITTER_FORMAT(emitter, "%s%s", text_string(&visits), loop);
            const char *place =
                EMITTER_FORMAT(emitter, "instance_at(%s)", emitter->instance_ids[id]);
            text_line(&visits, "%s", visit(emitter, traversal, is_plane, place));
        }
    return text_string(&visits);
}

static void write_traversal(Emitter *emitter, Traversal traversal) {
    const Layout *layout = emitter->layout;
    template_set(emitter->template, "name", traversal.name ?: traversal.section);
    if (layout->is_solo && layout_holds(layout->instances.items[0]) & traversal.kind) {
        template_set(emitter->template, "visitor", traversal.name ?: traversal.section);
        need_function(emitter, traversal.visitor);
        return;
    }
    template_set(emitter->template, "visits", all_visits(emitter, &traversal));
    printer_section(emitter->printer, traversal.section);
}

static Traversal trace_traversal(const char *section, const char *name, int kind) {
    Traversal traversal = {section, name, kind, "meet", "meet_plane", .search = "next_on_ray"};
    traversal.before = "keep_hit(hit, ";
    traversal.after = "origin, direction, hit.t, tolerance))";
    traversal.limits = "origin, direction, hit.t, 0.0";
    return traversal;
}

// Without a BVH, an any-hit search gains little over the closest hit.
static void write_sharp_shadow(Emitter *emitter) {
    Traversal traversal = trace_traversal("sharp_shadow", NULL, HOLDS_OPAQUE);
    traversal.goes_on = "hit.instance < 0.0 && ";
    if (emitter->layout->has_table)
        write_traversal(emitter, traversal);
    else
        printer_section(emitter->printer, traversal.section);
}

static void write_traces(Emitter *emitter, const Needs *needs) {
    bool has_glass = emitter->layout->holds & HOLDS_GLASS;
    if (!emitter->layout->is_solo) need_function(emitter, "keep_hit");
    if (needs->queries[QUERY_TRACE_GLASS] || has_glass)
        write_traversal(emitter, trace_traversal("trace", "trace_glass", HOLDS_GLASS));
    write_traversal(emitter,
                    trace_traversal("trace", has_glass ? "trace_opaque" : "trace", HOLDS_OPAQUE));
    if (has_glass) printer_section(emitter->printer, "trace both");
    if (needs->queries[QUERY_SHADOW]) write_sharp_shadow(emitter);
}

// The longest reach of any halo, for the search.
static const char *glow_limits(const Emitter *emitter) {
    const Scene *scene = emitter->scene;
    double longest = 0;
    LIST_EACH (instance, &scene->instances) {
        const Operand *glow = &scene->operands.items[instance->data + DATA_GLOW];
        if (instance->glows) longest = fmax(longest, glow->live ? SCENE_ENDLESS : glow->value);
    }
    return EMITTER_FORMAT(emitter, "origin, direction, far, %s",
                          text_number(emitter->arena, longest));
}

static void write_other_traversals(Emitter *emitter, const bool *queries) {
    // clang-format off
    const Traversal traversals[QUERY_COUNT] = {
        [QUERY_PENUMBRA] = {"soft_shadow", NULL, HOLDS_OPAQUE, "shade", "shade_plane",
                            "if (light > 0.0) light = min(light, ",
                            "origin, direction, far, tolerance, spread))",
                            "next_in_cone", "origin, direction, far, spread", "light > 0.0 && "},
        [QUERY_PENUMBRA_SOURCE] = {"soft_shadow_source", NULL, HOLDS_OPAQUE, "shade", "shade_plane",
                                   "if (light.x > 0.0) darken(light, ",
                                   "origin, direction, far, tolerance, spread))",
                                   "next_in_cone", "origin, direction, far, spread", "light.x > 0.0 && "},
        [QUERY_CLEARANCE_SOURCE] = {"clearance_source", NULL, HOLDS_OPAQUE, "approach_source", NULL,
                                    "least = ", "point, least)", "next_near", "point, least.x"},
        [QUERY_GLOW] = {"glow_along", NULL, HOLDS_GLOW, "halo", NULL, "light += ",
                        "origin, direction, far, tolerance)", "next_on_ray", glow_limits(emitter)},
        [QUERY_CLEARANCE] = {"clearance_at", NULL, HOLDS_OPAQUE, "approach", NULL, "least = ",
                             "point, least)", "next_near", "point, least"},
        [QUERY_MEDIUM] = {"glass_at", NULL, HOLDS_GLASS, "enclose", NULL, "", "point, last)",
                          "next_near", "point, 0.0"}};
    // clang-format on
    if (queries[QUERY_PENUMBRA_SOURCE] && !emitter->layout->is_solo)
        need_function(emitter, "darken");
    for (int query = 0; query < QUERY_COUNT; query++)
        if (queries[query] && traversals[query].section)
            write_traversal(emitter, traversals[query]);
}

static void write_nodes(Emitter *emitter) {
    const Layout *layout = emitter->layout;
    Template *template = emitter->template;
    Slice nodes = {layout->stride * layout->instances.count, 1, layout->node_count};
    template_set(template, "nodes", data_slice(emitter, "nodes", nodes));
    template_number(template, "loose_count", layout->loose_count);
    template_number(template, "node_count", layout->node_count);
    template_set(template, "corner", text_vector(emitter->arena, layout->corner, 3));
    template_set(template, "cell", text_vector(emitter->arena, layout->cell, 3));
    if (template_is_set(template, "mixed")) {
        template_set(template, "kind_parameter", ", uint kind");
        template_set(template, "kind_test", " && (node.bits >> 4 & kind) != 0u");
    }
    printer_section(emitter->printer, "nodes");
}

// A test of `instance`, or nothing if there are no planes. In a table they come last.
static const char *plane_test(const Emitter *emitter) {
    const Layout *layout = emitter->layout;
    Text test = {.arena = emitter->arena};
    for (int id = 0; id < layout->instances.count; id++) {
        if (!layout->instances.items[id]->is_plane) continue;
        if (layout->has_table) return EMITTER_FORMAT(emitter, "instance.id >= %d", id);
        text_add(&test, EMITTER_FORMAT(emitter, "%sinstance.id == %s",
                                       test.chars.count ? " || " : "", emitter->instance_ids[id]));
    }
    return text_string(&test);
}

static void set_constants(Emitter *emitter, const Needs *needs) {
    const Layout *layout = emitter->layout;
    Template *template = emitter->template;
    template_number(template, "max_steps", SCENE_MAX_STEPS);
    template_set(template, "tolerance_rate",
                 text_number(emitter->arena, emitter->scene->shading.tolerance_rate));
    template_set(template, "finest_spacing", text_number(emitter->arena, SCENE_FINEST_SPACING));
    template_set(template, "first_trial", text_number(emitter->arena, SCENE_FIRST_TRIAL));
    template_flag(template, "sources", needs->queries[QUERY_PENUMBRA_SOURCE]);
    template_set(template, "shade_type", needs->queries[QUERY_PENUMBRA_SOURCE] ? "vec3" : "float");
    template_set(template, "glass_yield", text_number(emitter->arena, SCENE_GLASS_YIELD));
    template_set(template, "early", text_number(emitter->arena, SCENE_EARLY_START));
    template_set(template, "steps", needs->counts_steps ? ", steps" : "");
    template_set(template, "no_steps", needs->counts_steps ? ", 0.0" : "");
    template_flag(template, "has_instances", layout->instances.count > 0);
    template_flag(template, "table", layout->has_table);
    template_flag(template, "mixed", layout->has_table && layout->holds != HOLDS_OPAQUE);
    template_flag(template, "solo", layout->is_solo);
    template_flag(template, "cones_only", layout->is_solo && needs->queries[QUERY_PENUMBRA]);
    template_set(template, "instance", layout->is_solo ? "" : "Instance instance, ");
    template_set(template, "order", layout->has_table ? "order_of(instance)" : "instance.id");
}

static void write_normal(Emitter *emitter, Query query, const char *distance) {
    template_set(emitter->template, "name", query_table[query].name);
    template_set(emitter->template, "distance", distance);
    printer_section(emitter->printer, "normal_at");
}

void queries_write(Emitter *emitter, const Node *const *roots, int count) {
    Needs needs = {emitter->arena};
    find_needs(&needs, roots, count);
    const bool *queries = needs.queries;
    needs.fields[SURFACE_EMISSION] |= queries[QUERY_GLOW];
    set_constants(emitter, &needs);
    printer_section(emitter->printer, "types");
    if (emitter->layout->instances.count > 0) instances_write(emitter);
    template_set(emitter->template, "solve", template_fill(emitter->template, "solve"));
    template_set(emitter->template, "start", template_fill(emitter->template, "start"));
    template_set(emitter->template, "shade_step", template_fill(emitter->template, "shade_step"));
    template_set(emitter->template, "is_plane", plane_test(emitter));
    if (queries[QUERY_SURFACE] || queries[QUERY_GLOW])
        instances_write_surface(emitter, needs.fields);
    if (queries[QUERY_PHOTONS]) printer_section(emitter->printer, "photons_in");
    if (queries[QUERY_LEADER]) printer_section(emitter->printer, "leaders");
    if (queries[QUERY_NORMAL]) write_normal(emitter, QUERY_NORMAL, "instance_distance");
    if (queries[QUERY_SOURCE_NORMAL])
        write_normal(emitter, QUERY_SOURCE_NORMAL, instances_write_source_distance(emitter));
    if (emitter->layout->has_table) write_nodes(emitter);
    write_traces(emitter, &needs);
    write_other_traversals(emitter, queries);
}
