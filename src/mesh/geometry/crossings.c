// The changed triangles go into a tree, and every triangle looks for its neighbours there.
#include "mesh/geometry/crossings.h"

#include "mesh/geometry/triangles.h"

enum { JOB_CORNERS = 3 << 12 };

typedef struct {
    const Patch *patch;
    const bool *is_changed;
    BoxTree tree;
    int *places; // Of each changed triangle in the tree.
    Arena **arenas;
    Crossings *found; // For each job.
} Finder;

// A changed triangle looks only from its own leaf on, so that each pair is tested once.
static void find_job(void *context, int job, int worker) {
    const Finder *finder = context;
    const Patch *patch = finder->patch;
    const BoxTree *tree = &finder->tree;
    for (int first = job * JOB_CORNERS;
         first < (job + 1) * JOB_CORNERS && first < patch->corner_count; first += 3) {
        if (patch->corners[first] == NO_VERTEX) continue;
        BoxNode box = triangle_box(patch, first);
        int start = finder->is_changed[first / 3] ? finder->places[first / 3] : 0;
        for (int at = start; (at = box_tree_next(tree, &box, at)) < tree->count; at++)
            if (triangles_cross(patch, first, tree->nodes[at].id))
                LIST_PUSH(finder->arenas[worker], &finder->found[job],
                          (Crossing){{first, tree->nodes[at].id}});
    }
}

Crossings crossings_find(const Patch *patch, const bool *is_changed, Pool *pool, Arena *arena) {
    Arena *results = arena_new();
    ArenaMark before = arena_mark(arena);
    int job_count = (patch->corner_count + JOB_CORNERS - 1) / JOB_CORNERS;
    int thread_count = pool ? pool_size(pool) : 1;
    Finder finder = {patch,
                     is_changed,
                     triangles_tree(arena, patch, is_changed),
                     arena_take(arena, sizeof(int) * (size_t)patch->corner_count / 3),
                     ARENA_ARRAY(results, Arena *, thread_count),
                     ARENA_ARRAY(results, Crossings, job_count)};
    for (int i = 0; i < thread_count; i++) finder.arenas[i] = i ? arena_child(results) : results;
    for (int at = 0; at < finder.tree.count; at++)
        if (finder.tree.nodes[at].id >= 0) finder.places[finder.tree.nodes[at].id / 3] = at;
    if (finder.tree.count == 0) job_count = 0;
    if (pool) pool_run(pool, job_count, find_job, &finder);
    for (int job = 0; !pool && job < job_count; job++) find_job(&finder, job, 0);
    arena_rewind(arena, before);
    Crossings all = {0};
    for (int job = 0; job < job_count; job++)
        LIST_EACH (crossing, &finder.found[job]) LIST_PUSH(arena, &all, *crossing);
    arena_free(results);
    return all;
}
