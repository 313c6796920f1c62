// Collapses that go beyond the tolerance. Their cost is the sum of the squared volumes that the
// triangles sweep (Lindstrom and Turk, "Fast and Memory Efficient Polygonal Simplification", 1998).
// Each round finds every vertex's cost, and then removes the cheapest share.
#include <stdlib.h>

#include "mesh/simplify/collapse.h"
#include "mesh/simplify/simplify.h"

enum { MAX_IDLE_ROUNDS = 3 };

#define ROUND_SHARE 0.3
// Heights, as shares of an edge's length, that stand for any collapse and for one across colours.
#define FLAT_HEIGHT 1e-4F
#define COLOR_HEIGHT 0.2F

typedef struct {
    float *costs; // For each vertex, while they are being measured; else NULL.
    float max_cost;
    int removable; // How many more vertices should go.
} Round;

// Infinite for a collapse that folds a triangle over.
static float cost_of(const Star *star, const Spoke *edge) {
    const Vertex *target = &star->patch->vertices[edge->tip];
    bool loses_color =
        star->patch->has_attributes &&
        attributes_contrast(&star->hub->attributes, &target->attributes) == CONTRAST_STRONG;
    float height = (loses_color ? COLOR_HEIGHT : FLAT_HEIGHT) * vec_length(edge->to_tip), cost = 0;
    for (const Spoke *spoke = star->spokes; spoke < star->spokes + star->count; spoke++) {
        Vec before = vec_cross(spoke->to_tip, spoke->to_next);
        float swept = vec_dot(edge->to_tip, before);
        cost += swept * swept + height * height * vec_square(before);
        if (!spoke_survives(spoke, edge)) continue;
        Vec a = spoke->to_tip - edge->to_tip, b = spoke->to_next - edge->to_tip,
            after = vec_cross(a, b);
        if (vec_dot(vec_unit(before), vec_unit(after)) < 0.1F ||
            vec_length(after) < 1e-4F * (vec_square(a) + vec_square(b)))
            return INFINITY;
    }
    return cost;
}

static const Spoke *choose_cheapest(void *context, const Collapser *collapser, Star *star) {
    Round *round = context;
    if (round->removable <= 0) return NULL;
    for (int i = 0; i < star->count; i++) star->costs[i] = cost_of(star, &star->spokes[i]);
    const Spoke *edge;
    while ((edge = star_take_cheapest(star)) && !collapse_is_safe(collapser, star, edge)) continue;
    float cost = edge ? cost_of(star, edge) : INFINITY;
    if (round->costs) round->costs[star->vertex] = cost;
    if (round->costs || !edge || cost > round->max_cost) return NULL;
    round->removable--;
    return edge;
}

static int compare_costs(const void *first, const void *second) {
    float a = *(const float *)first, b = *(const float *)second;
    return (a > b) - (a < b);
}

static void run_round(Patch *patch, int removable, double share, Pool *pool, Arena *scratch) {
    int count = patch->vertex_count;
    Round round = {ARENA_ARRAY(scratch, float, 2 * count), .removable = removable};
    float *costs = round.costs, *sorted = costs + count;
    for (int i = 0; i < count; i++) patch->vertices[i].is_fresh = true, costs[i] = INFINITY;
    CollapseRules rules = {choose_cheapest, &round, .is_one_pass = true, .pool = pool};
    collapse_patch(patch, rules, scratch);
    memcpy(sorted, costs, sizeof *costs * (size_t)count);
    qsort(sorted, (size_t)count, sizeof *sorted, compare_costs);
    round.max_cost = sorted[(int)fmin(share * fmin(count, 8.0 * removable), count - 1)];
    round.costs = NULL;
    for (int i = 0; i < count; i++) patch->vertices[i].is_fresh = costs[i] <= round.max_cost;
    collapse_patch(patch, rules, scratch);
    patch_compact(patch, scratch);
}

// After a round in which nothing could go, the next one tries dearer vertices.
void decimate_patch(Patch *patch, int triangle_count, Pool *pool, Arena *scratch) {
    for (int idle = 0; idle < MAX_IDLE_ROUNDS && patch->corner_count / 3 > triangle_count;) {
        int before = patch->corner_count;
        ArenaMark mark = arena_mark(scratch);
        run_round(patch, (before / 3 - triangle_count + 1) / 2, ROUND_SHARE * pow(16, idle), pool,
                  scratch);
        arena_rewind(scratch, mark);
        idle = patch->corner_count < before ? 0 : idle + 1;
    }
}

typedef struct {
    float max_damage, length_share;
} Repair;

// How far a collapse moves the surface, with a share of its length.
static float damage_of(const Repair *repair, const Vertex *hub, const Vertex *target) {
    Vec edge = target->position - hub->position;
    float damage = 0;
    for (int i = 0; i <= hub->rank; i++)
        damage = fmaxf(damage, fabsf(vec_dot(hub->normals[i], edge)));
    return damage + (target->rank < hub->rank ? 1 : repair->length_share) * vec_length(edge);
}

static const Spoke *choose_least_damage(void *context, const Collapser *collapser, Star *star) {
    const Repair *repair = context;
    for (int i = 0; i < star->count; i++) {
        float damage = damage_of(repair, star->hub, &star->patch->vertices[star->spokes[i].tip]);
        star->costs[i] = damage <= repair->max_damage ? damage : INFINITY;
    }
    const Spoke *edge;
    while ((edge = star_take_cheapest(star)) && !collapse_is_safe(collapser, star, edge)) continue;
    return edge;
}

// First come the collapses that leave no crossing behind. A tangle may need several steps, so then
// its short edges go whatever that leads to.
void decimate_crossings(Patch *patch, Crossings crossings, float max_damage, bool is_forced,
                        bool *is_changed, BoxNode *runs, Arena *scratch) {
    for (int i = 0; i < patch->vertex_count; i++) patch->vertices[i].is_fresh = false;
    LIST_EACH (crossing, &crossings)
        for (int i = 0; i < 6; i++) {
            patch->vertices[patch->corners[crossing->triangles[i / 3] + i % 3]].is_fresh = true;
            is_changed[crossing->triangles[i / 3] / 3] = true;
        }
    Repair repair = {max_damage, is_forced ? 0.5F : 0.02F};
    collapse_patch(patch,
                   (CollapseRules){choose_least_damage, &repair, .is_one_pass = true,
                                   .changed = is_forced ? is_changed : NULL, .runs = runs},
                   scratch);
}
