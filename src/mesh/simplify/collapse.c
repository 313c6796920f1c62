// No vertex moves, so all stay on the true surface. A collapse keeps the topology by the link
// condition (Dey et al., 1999). There is no priority queue: work goes in passes, and a vertex that
// has grown waits for the next one, so triangles grow evenly.
//
// Few collapses make triangles cross, and testing each would cost more than all the rest. So they
// are logged, the result is tested, and the guilty ones are undone.
#include "mesh/simplify/collapse.h"

#include "mesh/geometry/crossings.h"

// How often the vertices that were put back are offered again.
enum { MAX_ATTEMPTS = 4 };

typedef struct {
    int neighbour_of; // The vertex in hand when this was last its neighbour, as a number of turn.
    int grown_in;     // The last pass in which it took in another.
    bool is_queued;
} Status;

// A triangle as it was before a collapse.
typedef struct {
    int corner, tip, next; // The corner was the removed vertex's.
    int earlier;           // The collapse that had changed it last, or 0.
} Change;

typedef struct {
    int vertex, target, first_change, change_count;
} Collapse;

struct Collapser {
    Patch *patch;
    CollapseRules rules;
    Arena *arena;
    Rings rings;
    Status *statuses;
    int *queue; // Circular; it never holds a vertex twice.
    int head, queued_count;
    int pass, turn;
    LIST(Collapse) collapses; // Numbered from 1.
    LIST(Change) changes;
    int *changed_by;  // For each triangle.
    bool *is_changed; // Since it was last tested.
};

static void enqueue(Collapser *collapser, int vertex) {
    Status *status = &collapser->statuses[vertex];
    if (status->is_queued || patch_is_on_seam(collapser->patch, vertex) ||
        collapser->patch->vertices[vertex].is_pinned)
        return;
    int slot = collapser->head + collapser->queued_count++, size = collapser->patch->vertex_count;
    collapser->queue[slot < size ? slot : slot - size] = vertex;
    status->is_queued = true;
}

static int dequeue(Collapser *collapser) {
    int vertex = collapser->queue[collapser->head++];
    if (collapser->head == collapser->patch->vertex_count) collapser->head = 0;
    collapser->queued_count--;
    collapser->statuses[vertex].is_queued = false;
    return vertex;
}

static void add_spoke(Collapser *collapser, Star *star, int corner) {
    const Patch *patch = collapser->patch;
    Spoke *spoke = &star->spokes[star->count];
    spoke->corner = corner;
    spoke->tip = patch->corners[corner_next(corner)];
    spoke->next = patch->corners[corner_previous(corner)];
    spoke->to_tip = patch->vertices[spoke->tip].position - star->hub->position;
    spoke->to_next = patch->vertices[spoke->next].position - star->hub->position;
    star->costs[star->count++] = vec_square(spoke->to_tip);
    collapser->statuses[spoke->tip].neighbour_of = collapser->turn;
}

// Also clears the removed triangles out of the ring. Fails if there are too many others.
static bool gather_star(Collapser *collapser, Star *star, int vertex) {
    Rings *rings = &collapser->rings;
    star->patch = collapser->patch;
    star->hub = &collapser->patch->vertices[vertex];
    star->vertex = vertex;
    star->count = 0;
    collapser->turn++;
    rings_drop_removed(rings, vertex);
    RING_EACH (corner, rings, vertex) {
        if (star->count == MAX_SPOKES) return false;
        add_spoke(collapser, star, corner);
    }
    return star->count > 0;
}

const Spoke *star_take_cheapest(Star *star) {
    float least = INFINITY;
    int best = -1;
    for (int i = 0; i < star->count; i++) {
        bool is_cheaper = star->costs[i] < least;
        best = is_cheaper ? i : best;
        least = is_cheaper ? star->costs[i] : least;
    }
    if (best < 0) return NULL;
    star->costs[best] = INFINITY;
    return &star->spokes[best];
}

static int tip_before(const Star *star, const Spoke *edge) {
    for (const Spoke *spoke = star->spokes; spoke < star->spokes + star->count; spoke++)
        if (spoke->next == edge->tip) return spoke->tip;
    return NO_VERTEX;
}

// Another patch may hold an edge between two vertices of the seam, so none is made here.
static bool would_bridge_seam(const Patch *patch, const Star *star, const Spoke *edge, int before) {
    if (!patch_is_on_seam(patch, edge->tip)) return false;
    for (const Spoke *spoke = star->spokes; spoke < star->spokes + star->count; spoke++)
        if (spoke != edge && spoke->tip != edge->next && spoke->tip != before &&
            patch_is_on_seam(patch, spoke->tip))
            return true;
    return false;
}

// The ends of the edge may share no neighbours but the two beside it, and a tetrahedron is the
// least solid there is. An open ring does not list its last neighbour, but that is on the seam.
bool collapse_is_safe(const Collapser *collapser, const Star *star, const Spoke *edge) {
    const Patch *patch = collapser->patch;
    int before = tip_before(star, edge), triangle_count = 0;
    if (before == NO_VERTEX || would_bridge_seam(patch, star, edge, before)) return false;
    if (!collapser->rules.changed && star->hub->banned == (uint32_t)patch->vertices[edge->tip].key)
        return false;
    RING_EACH (corner, &collapser->rings, edge->tip) {
        if (patch->corners[corner] == NO_VERTEX) continue;
        int other = patch->corners[corner_next(corner)];
        if ((collapser->statuses[other].neighbour_of == collapser->turn) & (other != before) &
            (other != edge->next))
            return false;
        triangle_count++;
    }
    return triangle_count > 3 || star->count > 3;
}

static void collapse(Collapser *collapser, const Star *star, const Spoke *edge) {
    LIST_PUSH(collapser->arena, &collapser->collapses,
              (Collapse){star->vertex, edge->tip, collapser->changes.count, star->count});
    for (const Spoke *spoke = star->spokes; spoke < star->spokes + star->count; spoke++) {
        int triangle = spoke->corner / 3, *corners = collapser->patch->corners;
        LIST_PUSH(
            collapser->arena, &collapser->changes,
            (Change){spoke->corner, spoke->tip, spoke->next, collapser->changed_by[triangle]});
        collapser->changed_by[triangle] = collapser->collapses.count;
        collapser->is_changed[triangle] = true;
        if (spoke_survives(spoke, edge))
            rings_attach(&collapser->rings, spoke->corner, edge->tip);
        else
            for (int i = 3 * triangle; i < 3 * triangle + 3; i++) corners[i] = NO_VERTEX;
        if (!collapser->rules.is_one_pass) enqueue(collapser, spoke->tip);
    }
    collapser->rings.first[star->vertex] = NO_CORNER;
    collapser->statuses[edge->tip].grown_in = collapser->pass;
}

static void run_pass(Collapser *collapser) {
    collapser->pass++;
    for (int left = collapser->queued_count; left > 0; left--) {
        int vertex = dequeue(collapser);
        Star star;
        if (collapser->statuses[vertex].grown_in == collapser->pass) {
            if (!collapser->rules.is_one_pass) enqueue(collapser, vertex);
        } else if (gather_star(collapser, &star, vertex)) {
            const Spoke *edge = collapser->rules.choose(collapser->rules.context, collapser, &star);
            if (edge) collapse(collapser, &star, edge);
        }
    }
}

// Later collapses of the same triangles are undone first.
static void undo(Collapser *collapser, int number) {
    const Collapse *collapse = &collapser->collapses.items[number - 1];
    const Change *first = &collapser->changes.items[collapse->first_change];
    for (const Change *change = first; change < first + collapse->change_count; change++)
        while (collapser->changed_by[change->corner / 3] != number)
            undo(collapser, collapser->changed_by[change->corner / 3]);
    int *corners = collapser->patch->corners;
    for (const Change *change = first; change < first + collapse->change_count; change++) {
        corners[change->corner] = collapse->vertex;
        corners[corner_next(change->corner)] = change->tip;
        corners[corner_previous(change->corner)] = change->next;
        collapser->changed_by[change->corner / 3] = change->earlier;
        collapser->is_changed[change->corner / 3] = true;
    }
    enqueue(collapser, collapse->vertex);
}

// Returns whether anything was undone. Crossings that were there before are left.
static bool undo_crossings(Collapser *collapser) {
    Patch *patch = collapser->patch;
    Crossings crossings = crossings_find(patch, collapser->is_changed, collapser->rules.runs,
                                         collapser->rules.pool, collapser->arena);
    memset(collapser->is_changed, 0, (size_t)patch->corner_count / 3);
    bool has_undone = false;
    LIST_EACH (crossing, &crossings) {
        int a = crossing->triangles[0] / 3, b = crossing->triangles[1] / 3;
        int latest =
            collapser->changed_by[collapser->changed_by[a] > collapser->changed_by[b] ? a : b];
        if (collapser->is_changed[a] || collapser->is_changed[b] || !latest) continue;
        const Collapse *guilty = &collapser->collapses.items[latest - 1];
        patch->vertices[guilty->vertex].banned = (uint32_t)patch->vertices[guilty->target].key;
        undo(collapser, latest);
        has_undone = true;
    }
    return has_undone;
}

void collapse_patch(Patch *patch, CollapseRules rules, Arena *scratch) {
    ArenaMark before = arena_mark(scratch);
    int triangle_count = patch->corner_count / 3;
    if (!rules.runs) rules.runs = crossings_runs_new(patch, scratch);
    Collapser collapser = {patch,
                           rules,
                           scratch,
                           .statuses = ARENA_ARRAY(scratch, Status, patch->vertex_count),
                           .queue = ARENA_ARRAY(scratch, int, patch->vertex_count),
                           .changed_by = ARENA_ARRAY(scratch, int, triangle_count),
                           .is_changed =
                               rules.changed ?: ARENA_ARRAY(scratch, bool, triangle_count)};
    for (int vertex = 0; vertex < patch->vertex_count; vertex++)
        if (patch->vertices[vertex].is_fresh) enqueue(&collapser, vertex);
    for (int attempt = 0; attempt < MAX_ATTEMPTS && collapser.queued_count > 0; attempt++) {
        collapser.rings = rings_new(patch, scratch);
        while (collapser.queued_count > 0) run_pass(&collapser);
        while (!rules.changed && undo_crossings(&collapser)) continue;
    }
    arena_rewind(scratch, before);
}
