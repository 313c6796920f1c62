// The answers to what shading asks about the scene; formula/query.h defines them, and their text is
// in templates/queries.glsl. Each is a *visitor* that takes one part, and a *round* that calls it
// for every part that may matter: one by one, or by searching the hierarchy.
#include <math.h>

#include "glsl/emitter.h"

// What the shading uses.
typedef struct {
    Arena *arena;
    bool queries[QUERY_COUNT], fields[SURFACE_COUNT], counts_steps;
    Map seen;
} Needs;

typedef struct {
    int holds;                 // Which parts to visit.
    const char *visitor;       // The section, and the function in it.
    const char *plane_visitor; // Likewise, for planes.
    const char *arguments;     // After the part.
    const char *search;        // The section and the function that give the next part.
    const char *limits;        // Its arguments after the cursor.
    const char *goes_on;       // What must hold for the search to go on, with its `&&`.
} Round;

static void find_needs(Needs *needs, const Node *const *roots, int count) {
    enum { TRACE_STEPS = 2 };
    NodeList order = formula_order(needs->arena, roots, count);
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

static const char *const walk_names[WALK_COUNT] = {"hit_walk", "shade_walk", "glow_walk"};

static void write_walk(Emitter *emitter, Walk walk) {
    bool is_exact = template_is_set(emitter->template, "exact");
    Block *body = printer_begin(emitter->printer);
    const Node *state = block_input(body, 4, "walk");
    const Node *step = block_input(body, 1, is_exact ? "d" : "d.x");
    const Node *clearance = is_exact ? step : block_input(body, 1, "d.y");
    if (walk == WALK_PENUMBRA) clearance = block_input(body, 1, "room");
    const Node *args[] = {state, step, clearance, block_input(body, 1, "tolerance"),
                          block_input(body, 1, "reach")};
    block_return(body, tidy_inline(emitter->tidy, emitter->scene->shading.walks[walk], args)[0]);
    printer_end(body, template_phrase(emitter->template, walk_names[walk]));
}

// Writes a function of the templates the first time that it is needed, after those that it calls.
static void need_section(Emitter *emitter, const char *section) {
    static const char *const calls[][2] = {
        {"meet", "clip"},          {"meet", "hit_walk"},
        {"shade", "clip_cone"},    {"shade", "room_at"},
        {"shade", "shade_walk"},   {"add_glow", "clip"},
        {"add_glow", "glow_walk"}, {"approach", "room_at"},
        {"next_on_ray", "clip"},   {"next_in_cone", "clip_cone"}};
    if (template_is_set(emitter->template, section)) return;
    template_flag(emitter->template, section, true);
    for (int i = 0; i < COUNT_OF(calls); i++)
        if (strcmp(section, calls[i][0]) == 0) need_section(emitter, calls[i][1]);
    for (int walk = 0; walk < WALK_COUNT; walk++)
        if (strcmp(section, walk_names[walk]) == 0) {
            write_walk(emitter, (Walk)walk);
            return;
        }
    printer_section(emitter->printer, section);
}

static void write_search(Emitter *emitter, const Round *round, Text *visits) {
    Template *template = emitter->template;
    need_section(emitter, round->search);
    template_set(template, "visitor", round->visitor);
    template_set(template, "arguments", round->arguments);
    template_set(template, "search", round->search);
    template_set(template, "limits", round->limits);
    template_set(template, "goes_on", round->goes_on ?: "");
    template_number(template, "wanted", round->holds);
    text_add(visits, template_fill(template, "search"));
}

// Planes come first, since they cost nothing and cut a ray short.
static void write_round(Emitter *emitter, const Round *round, const char *section) {
    const Layout *layout = emitter->layout;
    Text visits = {.arena = emitter->arena};
    bool needs_search = false;
    for (int is_plane = 1; is_plane >= 0; is_plane--)
        for (int id = 0; id < layout->parts.count; id++) {
            const Part *part = layout->parts.items[id];
            if (part->is_plane != is_plane || !(layout_holds(part) & round->holds)) continue;
            const char *visitor = is_plane ? round->plane_visitor : round->visitor;
            need_section(emitter, visitor);
            needs_search = layout->has_table && !is_plane;
            if (needs_search) break;
            text_line(&visits, "%s(part_at(%d), %s);", visitor, id, round->arguments);
        }
    if (needs_search) write_search(emitter, round, &visits);
    template_set(emitter->template, "visits", text_string(&visits));
    printer_section(emitter->printer, section);
}

static void write_trace(Emitter *emitter, const char *name, int holds, const char *goes_on) {
    template_set(emitter->template, "name", name);
    Round round = {holds,         "meet",
                   "meet_plane",  "origin, direction, tolerance, hit",
                   "next_on_ray", "origin, direction, hit.t, 0.0",
                   goes_on};
    write_round(emitter, &round, goes_on ? "sharp_shadow" : "trace");
}

static void write_traces(Emitter *emitter, const Needs *needs, int holds) {
    const bool *queries = needs->queries;
    bool has_glass = holds & HOLDS_GLASS;
    template_flag(emitter->template, "steps", needs->counts_steps);
    template_set(emitter->template, "no_steps", needs->counts_steps ? ", 0.0" : "");
    printer_section(emitter->printer, "hit");
    if (queries[QUERY_TRACE_GLASS] || has_glass)
        write_trace(emitter, "trace_glass", HOLDS_GLASS, NULL);
    write_trace(emitter, has_glass ? "trace_opaque" : "trace", HOLDS_OPAQUE, NULL);
    if (has_glass) printer_section(emitter->printer, "trace both");
    if (queries[QUERY_SHADOW]) write_trace(emitter, "", HOLDS_OPAQUE, "hit.part < 0.0 && ");
}

// The longest reach of any halo, for the search.
static double longest_glow(const Scene *scene) {
    double longest = 0;
    LIST_EACH (part, &scene->parts) {
        const Operand *glow = &scene->operands.items[part->row + ROW_GLOW];
        if (part->glows) longest = fmax(longest, glow->live ? SCENE_ENDLESS : glow->value);
    }
    return longest;
}

static void write_glow(Emitter *emitter) {
    const char *reach = text_number(emitter->arena, longest_glow(emitter->scene));
    Round round = {HOLDS_GLOW,    "add_glow",
                   "add_glow",    "origin, direction, far, tolerance, light",
                   "next_on_ray", EMITTER_FORMAT(emitter, "origin, direction, far, %s", reach)};
    write_round(emitter, &round, "glow_along");
}

static void write_penumbra(Emitter *emitter) {
    static const Round round = {
        HOLDS_OPAQUE,        "shade",
        "shade_plane",       "origin, direction, far, tolerance, spread, darkness",
        "next_in_cone",      "origin, direction, far, spread",
        "darkness < 1.0 && "};
    write_round(emitter, &round, "soft_shadow");
}

static void write_point_queries(Emitter *emitter, const bool *queries) {
    static const Round clearance = {HOLDS_OPAQUE,   "approach",  "approach",
                                    "point, least", "next_near", "point, least"};
    static const Round medium = {HOLDS_GLASS,   "enter",     "enter",
                                 "point, last", "next_near", "point, 0.0"};
    if (queries[QUERY_CLEARANCE]) write_round(emitter, &clearance, "clearance_at");
    if (queries[QUERY_MEDIUM]) write_round(emitter, &medium, "glass_at");
}

static void set_constants(Emitter *emitter) {
    const Layout *layout = emitter->layout;
    Template *template = emitter->template;
    Arena *arena = emitter->arena;
    template_number(template, "most_steps", SCENE_MOST_STEPS);
    template_set(template, "tolerance_rate", text_number(arena, SCENE_TOLERANCE));
    template_set(template, "glass_yield", text_number(arena, SCENE_GLASS_YIELD));
    template_flag(template, "table", layout->has_table);
    template_number(template, "loose_count", layout->loose_count);
    template_number(template, "branch_count", layout->branch_count);
    template_number(template, "first_branch", layout->stride * layout->parts.count);
    template_set(template, "corner", text_vector(arena, layout->corner, 3));
    template_set(template, "cell", text_vector(arena, layout->cell, 3));
}

void queries_write(Emitter *emitter, const Node *const *roots, int count) {
    Needs needs = {emitter->arena};
    find_needs(&needs, roots, count);
    const bool *queries = needs.queries;
    needs.fields[SURFACE_EMISSION] |= queries[QUERY_GLOW];
    int holds = 0;
    LIST_EACH (part, &emitter->scene->parts) holds |= layout_holds(part);

    emitter->table = emitter->layout->table;
    set_constants(emitter);
    template_flag(emitter->template, "has_parts", holds != 0);
    if (holds) parts_write(emitter);
    if (queries[QUERY_SURFACE] || queries[QUERY_GLOW]) parts_write_surface(emitter, needs.fields);
    if (queries[QUERY_NORMAL]) printer_section(emitter->printer, "normal_at");
    if (emitter->layout->has_table) printer_section(emitter->printer, "branches");
    write_traces(emitter, &needs, holds);
    if (queries[QUERY_PENUMBRA]) write_penumbra(emitter);
    if (queries[QUERY_GLOW]) write_glow(emitter);
    write_point_queries(emitter, queries);
}
