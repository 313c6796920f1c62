// The changed triangles are sorted into small bunches, which go into a tree. Every bunch, and every
// run of other triangles, looks for its neighbours there.
//
// Most pairs whose boxes overlap share a vertex. They need no test if the triangles around that
// vertex, as seen along its normal, all face the same way and go round it just once.
#include "mesh/geometry/crossings.h"

#include <assert.h>

#include "mesh/geometry/triangles.h"

enum { BUNCH_SIZE = 8, JOB_NODES = 1024, RUN_CORNERS = 3 * 64, JOB_RUNS = 64, UNKNOWN_TURNS = 2 };

// The square of the least sine between two edges that surely turn the way that floats say.
#define SURE_TURN 1e-6F

typedef struct {
    const BoxNode *boxes; // Of triangles.
    int count;
} Bunch;

typedef struct {
    const Patch *patch;
    const bool *is_changed;
    BoxNode *runs;
    const uint8_t *turns; // How often the triangles go round each vertex; 1 only if that is sure.
    LIST(Bunch) bunches;
    BoxTree tree;
    int tree_job_count;
    Arena **arenas;
    Crossings *found; // For each job.
} Finder;

static int turns_at(const Vertex *hub, Vec to_tip, Vec to_next, Vec area) {
    Vec normal = hub->normals[0];
    for (int i = 1; i <= hub->rank; i++) normal += hub->normals[i];
    float facing = vec_dot(area, normal);
    if (!(facing * fabsf(facing) >
          SURE_TURN * vec_square(to_tip) * vec_square(to_next) * vec_square(normal)))
        return UNKNOWN_TURNS;
    Vec across = vec_cross(normal, (Vec){0.5272F, 0.3183F, 0.7879F});
    return vec_dot(to_tip, across) <= 0 && vec_dot(to_next, across) > 0;
}

// Only the vertices of changed triangles are counted. A ring on the seam is open.
static const uint8_t *count_turns(const Patch *patch, Bunch changed, Arena *arena) {
    uint8_t *turns = memset(arena_take(arena, (size_t)patch->vertex_count), UNKNOWN_TURNS,
                            (size_t)patch->vertex_count);
    for (int i = 0; i < 3 * changed.count; i++) {
        int vertex = patch->corners[changed.boxes[i / 3].id + i % 3];
        turns[vertex] = patch_is_on_seam(patch, vertex) ? UNKNOWN_TURNS : 0;
    }
    for (int first = 0; first < patch->corner_count; first += 3) {
        const int *at = patch->corners + first;
        if (at[0] == NO_VERTEX || (turns[at[0]] & turns[at[1]] & turns[at[2]] & UNKNOWN_TURNS))
            continue;
        Vec a = patch->vertices[at[0]].position, b = patch->vertices[at[1]].position,
            c = patch->vertices[at[2]].position, sides[4] = {a - c, b - a, c - b, a - c};
        Vec area = vec_cross(sides[0], sides[1]);
        for (int i = 0; i < 3; i++) {
            int sum =
                turns[at[i]] + turns_at(&patch->vertices[at[i]], sides[i + 1], -sides[i], area);
            turns[at[i]] = (uint8_t)(sum < UNKNOWN_TURNS ? sum : UNKNOWN_TURNS);
        }
    }
    return turns;
}

static void add_bunches(Finder *finder, Arena *arena, BoxNode *boxes, int count) {
    if (count > BUNCH_SIZE) {
        int first_count = box_nodes_partition(boxes, count);
        add_bunches(finder, arena, boxes, first_count);
        add_bunches(finder, arena, boxes + first_count, count - first_count);
    } else if (count > 0) {
        LIST_PUSH(arena, &finder->bunches, (Bunch){boxes, count});
    }
}

static BoxNode box_of(Bunch bunch, int id) {
    BoxNode box = {bunch.boxes->low, bunch.boxes->high, id};
    for (int i = 1; i < bunch.count; i++) {
        box.low = vec_min(box.low, bunch.boxes[i].low);
        box.high = vec_max(box.high, bunch.boxes[i].high);
    }
    return box;
}

static void sort_changed(Finder *finder, Arena *arena) {
    const Patch *patch = finder->patch;
    int count = 0;
    for (int i = 0; i < patch->corner_count / 3; i++) count += finder->is_changed[i];
    BoxNode *boxes = arena_take(arena, sizeof(BoxNode) * (size_t)count);
    count = 0;
    for (int first = 0; first < patch->corner_count; first += 3)
        if (finder->is_changed[first / 3] && patch->corners[first] != NO_VERTEX)
            boxes[count++] = triangle_box(patch, first);
    finder->turns = count_turns(patch, (Bunch){boxes, count}, arena);
    add_bunches(finder, arena, boxes, count);
    BoxNode *leaves = ARENA_ARRAY(arena, BoxNode, finder->bunches.count);
    for (int i = 0; i < finder->bunches.count; i++) leaves[i] = box_of(finder->bunches.items[i], i);
    finder->tree = box_tree_new(arena, leaves, finder->bunches.count);
}

typedef struct {
    const Finder *finder;
    Arena *arena;
    Crossings *found;
} Job;

static void test_triangle(const Job *job, const BoxNode *box, Bunch others) {
    const Patch *patch = job->finder->patch;
    VecMask flat = {NO_VERTEX, NO_VERTEX, NO_VERTEX, NO_VERTEX};
    for (int i = 0; i < 3; i++) {
        int vertex = patch->corners[box->id + i];
        flat[i] = job->finder->turns[vertex] == 1 ? vertex : NO_VERTEX;
    }
    int near[BUNCH_SIZE] = {0}, count = 0;
    for (const BoxNode *other = others.boxes; other < others.boxes + others.count; other++) {
        const int *at = patch->corners + (near[count] = other->id);
        count += !vec_any((other->low > box->high) | (other->high < box->low) | (flat == at[0]) |
                          (flat == at[1]) | (flat == at[2]));
    }
    for (int i = 0; i < count; i++)
        if (triangles_cross(patch, box->id, near[i]))
            LIST_PUSH(job->arena, job->found, (Crossing){{box->id, near[i]}});
}

// Against the bunches from a node of the tree on.
static void test_bunch(const Job *job, Bunch bunch, int start) {
    const BoxTree *tree = &job->finder->tree;
    BoxNode box = box_of(bunch, 0);
    for (int at = start; (at = box_tree_next(tree, &box, at)) < tree->count; at++) {
        const BoxNode *node = &tree->nodes[at];
        Bunch others = job->finder->bunches.items[node->id];
        int near[BUNCH_SIZE] = {0}, count = 0, is_same = others.boxes == bunch.boxes;
        for (int i = 0; i < bunch.count; i++) {
            near[count] = i;
            count += box_nodes_overlap(&bunch.boxes[i], node);
        }
        for (int i = 0; i < count; i++) {
            int skipped = is_same ? near[i] : 0;
            test_triangle(job, &bunch.boxes[near[i]],
                          (Bunch){others.boxes + skipped, others.count - skipped});
        }
    }
}

static int run_count(const Patch *patch) {
    return (patch->corner_count + RUN_CORNERS - 1) / RUN_CORNERS;
}

// An `id` of 0 marks a box as not yet known.
BoxNode *crossings_runs_new(const Patch *patch, Arena *arena) {
    return ARENA_ARRAY(arena, BoxNode, run_count(patch));
}

static void test_run(const Job *job, int number) {
    const Finder *finder = job->finder;
    const Patch *patch = finder->patch;
    BoxNode *run = &finder->runs[number], boxes[RUN_CORNERS / 3];
    int first = number * RUN_CORNERS, left = patch->corner_count - first, count = 0;
    int end = first + (left < RUN_CORNERS ? left : RUN_CORNERS);
    bool is_stale = memchr(finder->is_changed + first / 3, true, (size_t)(end - first) / 3);
    if (run->id && !is_stale && box_tree_next(&finder->tree, run, 0) == finder->tree.count) return;
    for (; first < end; first += 3)
        if (patch->corners[first] != NO_VERTEX && !finder->is_changed[first / 3])
            boxes[count++] = triangle_box(patch, first);
    *run = count && !is_stale ? box_of((Bunch){boxes, count}, 1) : (BoxNode){0};
    if (run->id && box_tree_next(&finder->tree, run, 0) == finder->tree.count) return;
    for (int i = 0; i < count; i += BUNCH_SIZE)
        test_bunch(job, (Bunch){boxes + i, count - i < BUNCH_SIZE ? count - i : BUNCH_SIZE}, 0);
}

// A bunch in the tree looks only from its own leaf on, so that each pair is tested once.
static void find_job(void *context, int number, int worker) {
    const Finder *finder = context;
    const BoxTree *tree = &finder->tree;
    assert(finder->bunches.items); // There are no jobs without them.
    Job job = {finder, finder->arenas[worker], &finder->found[number]};
    for (int at = number * JOB_NODES; at < (number + 1) * JOB_NODES && at < tree->count; at++)
        if (tree->nodes[at].id >= 0)
            test_bunch(&job, finder->bunches.items[tree->nodes[at].id], at);
    int first = (number - finder->tree_job_count) * JOB_RUNS;
    for (int i = first; i >= 0 && i < first + JOB_RUNS && i < run_count(finder->patch); i++)
        test_run(&job, i);
}

Crossings crossings_find(const Patch *patch, const bool *is_changed, BoxNode *runs, Pool *pool,
                         Arena *arena) {
    Arena *results = arena_new();
    ArenaMark before = arena_mark(arena);
    int thread_count = pool ? pool_size(pool) : 1, job_count = 0;
    Finder finder = {patch, is_changed, runs,
                     .arenas = ARENA_ARRAY(results, Arena *, thread_count)};
    for (int i = 0; i < thread_count; i++) finder.arenas[i] = i ? arena_child(results) : results;
    sort_changed(&finder, arena);
    finder.tree_job_count = (finder.tree.count + JOB_NODES - 1) / JOB_NODES;
    if (finder.tree.count)
        job_count = finder.tree_job_count + (run_count(patch) + JOB_RUNS - 1) / JOB_RUNS;
    finder.found = ARENA_ARRAY(results, Crossings, job_count);
    if (pool) pool_run(pool, job_count, find_job, &finder);
    for (int job = 0; !pool && job < job_count; job++) find_job(&finder, job, 0);
    arena_rewind(arena, before);
    Crossings all = {0};
    for (int job = 0; job < job_count; job++)
        LIST_EACH (crossing, &finder.found[job]) LIST_PUSH(arena, &all, *crossing);
    arena_free(results);
    return all;
}
