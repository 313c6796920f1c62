// A vertex is removed by collapsing it into a neighbour, the nearest that will do. No vertex ever
// moves, so all stay on the true surface. A collapse must keep the topology (the link condition of
// Dey et al., 1999), sweep no more than a sliver of volume, and leave no triangle folded or
// needle-thin. Flat faces pass these tests at any size, and a box ends as twelve triangles.
//
// There is no priority queue. Work goes in passes, and a vertex that has grown waits for the next
// one, so triangles grow evenly and each step touches only memory near the last.
#include "mesh/simplify/simplify.h"

// How far a collapse may move the surface: a share of the edge's length, so that tight curves keep
// more of their vertices, between two limits in cells. The lower one alone holds where a vertex
// would go to one of lower rank.
#define TOLERATED_SLOPE 0.02F
#define MIN_TOLERANCE 0.01F
#define MAX_TOLERANCE 0.05F
// Vertices this close, in cells, are always merged.
#define SAME_PLACE 0.02F
// A triangle lower than this, in cells, may only replace one that was as bad.
#define MIN_HEIGHT 0.03F
// An edge shorter than this, in cells, holds no detail of colour worth keeping.
#define SHORT_EDGE 0.3F

// A vertex with more triangles waits until its neighbours have gone.
enum { MAX_SPOKES = 64 };

// A triangle at the vertex in hand. Vectors start at that vertex.
typedef struct {
    Vec to_tip, to_next;
    Vec area; // Along the normal, and twice the area long.
    int corner, tip, next;
} Spoke;

typedef struct {
    const Vertex *hub;
    int vertex, count;
    bool meets_seam;
    float lengths[MAX_SPOKES]; // Squared; infinite once tried.
    Spoke spokes[MAX_SPOKES];
} Star;

typedef struct {
    int neighbour_of; // The vertex in hand when this was last its neighbour, as a number of turn.
    int grown_in;     // The last pass in which it took in another.
    bool is_queued;
} Status;

typedef struct {
    Rings *rings;
    Patch *patch;
    Status *statuses;
    int *queue; // Circular; it never holds a vertex twice.
    int head, queued_count;
    int pass, turn;
} Simplifier;

static void enqueue(Simplifier *simplifier, int vertex) {
    Status *status = &simplifier->statuses[vertex];
    if (status->is_queued || patch_is_on_seam(simplifier->patch, vertex)) return;
    int slot = simplifier->head + simplifier->queued_count++,
        size = simplifier->patch->vertex_count;
    simplifier->queue[slot < size ? slot : slot - size] = vertex;
    status->is_queued = true;
}

static int dequeue(Simplifier *simplifier) {
    int vertex = simplifier->queue[simplifier->head++];
    if (simplifier->head == simplifier->patch->vertex_count) simplifier->head = 0;
    simplifier->queued_count--;
    simplifier->statuses[vertex].is_queued = false;
    return vertex;
}

static void add_spoke(Simplifier *simplifier, Star *star, int corner) {
    const Patch *patch = simplifier->patch;
    Spoke *spoke = &star->spokes[star->count];
    spoke->corner = corner;
    spoke->tip = patch->corners[corner_next(corner)];
    spoke->next = patch->corners[corner_previous(corner)];
    spoke->to_tip = patch->vertices[spoke->tip].position - star->hub->position;
    spoke->to_next = patch->vertices[spoke->next].position - star->hub->position;
    spoke->area = vec_cross(spoke->to_tip, spoke->to_next);
    star->lengths[star->count++] = vec_square(spoke->to_tip);
    star->meets_seam |= patch_is_on_seam(patch, spoke->tip);
    simplifier->statuses[spoke->tip].neighbour_of = simplifier->turn;
}

// Also clears the removed triangles out of the ring. Fails if there are too many others.
static bool gather_star(Simplifier *simplifier, Star *star, int vertex) {
    Rings *rings = simplifier->rings;
    star->hub = &simplifier->patch->vertices[vertex];
    star->vertex = vertex;
    star->count = 0;
    star->meets_seam = false;
    simplifier->turn++;
    for (int *link = &rings->first[vertex]; *link != NO_CORNER;) {
        if (simplifier->patch->corners[*link] == NO_VERTEX) {
            *link = rings->next[*link];
            continue;
        }
        if (star->count == MAX_SPOKES) return false;
        add_spoke(simplifier, star, *link);
        link = &rings->next[*link];
    }
    return true;
}

static Contrast contrast_around(const Patch *patch, const Star *star) {
    Contrast greatest = CONTRAST_NONE;
    for (int i = 0; patch->has_attributes && i < star->count; i++) {
        Contrast contrast = attributes_contrast(&star->hub->attributes,
                                                &patch->vertices[star->spokes[i].tip].attributes);
        if (contrast > greatest) greatest = contrast;
    }
    return greatest;
}

// Foil can be thinner than the tolerance, which then would not stop its rim from wearing away.
static bool is_on_rim_of_foil(const Patch *patch, const Star *star) {
    if (!star->hub->is_on_foil) return false;
    for (const Spoke *spoke = star->spokes; spoke < star->spokes + star->count; spoke++)
        if (vec_dot(star->hub->normal, patch->vertices[spoke->tip].normal) < 0) return true;
    return star->hub->rank != RANK_SMOOTH;
}

static float greater(float a, float b) {
    return a > b ? a : b;
}

static float longest_side_squared(Vec a, Vec b) {
    return greater(greater(vec_square(a), vec_square(b)), vec_square(a - b));
}

static bool is_same_place(Vec between) {
    return vec_square(between) < SAME_PLACE * SAME_PLACE;
}

static bool points_along(Vec a, Vec b, float cosine) {
    float dot = vec_dot(a, b);
    return dot > 0 && dot * dot > cosine * cosine * vec_square(a) * vec_square(b);
}

// The field's normal judges a triangle best: it lets a fold be undone, and a sliver's own normal
// means little.
static bool faces_outward(const Patch *patch, const Star *star, const Spoke *spoke, Vec area) {
    Vec normal = star->hub->normal;
    if (star->hub->rank != RANK_SMOOTH)
        normal = patch->vertices[spoke->tip].normal + patch->vertices[spoke->next].normal;
    return points_along(area, normal, 0.8F) || points_along(area, spoke->area, 0.95F);
}

// Whether a triangle stays good when its corner at the hub goes to `target`. It sweeps a
// tetrahedron, whose height over its larger face is how far the surface moves.
static bool may_stretch(const Patch *patch, const Star *star, const Spoke *spoke, Vec target,
                        float tolerance) {
    Vec a = spoke->to_tip - target, b = spoke->to_next - target, area = vec_cross(a, b);
    float swept = vec_dot(target, spoke->area);
    float before = vec_square(spoke->area), after = vec_square(area);
    if (swept * swept > tolerance * tolerance * greater(before, after)) return false;
    // Several cells can find the same corner. Bringing two of those together lets them merge next.
    if (is_same_place(a) || is_same_place(b)) return true;
    if (!faces_outward(patch, star, spoke, area)) return false;
    float base = longest_side_squared(a, b);
    return after >= MIN_HEIGHT * MIN_HEIGHT * base ||
           2 * after * longest_side_squared(spoke->to_tip, spoke->to_next) >= before * base;
}

// The two triangles beside the edge do not.
static bool survives(const Spoke *spoke, const Spoke *edge) {
    return spoke != edge && spoke->next != edge->tip;
}

static float tolerance_along(const Patch *patch, const Star *star, const Spoke *edge) {
    if (patch->vertices[edge->tip].rank < star->hub->rank) return MIN_TOLERANCE;
    float tolerance = greater(TOLERATED_SLOPE * vec_length(edge->to_tip), MIN_TOLERANCE);
    return tolerance < MAX_TOLERANCE ? tolerance : MAX_TOLERANCE;
}

static bool keeps_shape(const Patch *patch, const Star *star, const Spoke *edge) {
    if (is_same_place(edge->to_tip)) return patch->vertices[edge->tip].rank >= star->hub->rank;
    float tolerance = tolerance_along(patch, star, edge);
    for (const Spoke *spoke = star->spokes; spoke < star->spokes + star->count; spoke++)
        if (survives(spoke, edge) && !may_stretch(patch, star, spoke, edge->to_tip, tolerance))
            return false;
    return true;
}

// The counterpart of the swept tetrahedron, with colour for height.
static bool stretches_along_ramp(const Patch *patch, const Star *star, const Spoke *spoke,
                                 const Spoke *edge) {
    Vec target = edge->to_tip, after = vec_cross(spoke->to_tip - target, spoke->to_next - target);
    Vec larger = vec_square(after) > vec_square(spoke->area) ? after : spoke->area;
    Vec unit = larger / vec_square(larger);
    const Vertex *vertices = patch->vertices;
    return attributes_is_ramp(
        (const Attributes *[]){&vertices[edge->tip].attributes, &star->hub->attributes,
                               &vertices[spoke->tip].attributes, &vertices[spoke->next].attributes},
        (float[]){-vec_dot(spoke->area, unit), vec_dot(after, unit),
                  vec_dot(vec_cross(target, spoke->to_next), unit),
                  vec_dot(vec_cross(spoke->to_tip, target), unit)});
}

static bool keeps_colors(const Patch *patch, const Star *star, const Spoke *edge,
                         Contrast contrast) {
    if (contrast == CONTRAST_NONE || vec_length(edge->to_tip) < SHORT_EDGE) return true;
    if (contrast == CONTRAST_STRONG) return false;
    for (const Spoke *spoke = star->spokes; spoke < star->spokes + star->count; spoke++)
        if (survives(spoke, edge) && !stretches_along_ramp(patch, star, spoke, edge)) return false;
    return true;
}

static bool is_neighbour(const Simplifier *simplifier, int vertex) {
    return simplifier->statuses[vertex].neighbour_of == simplifier->turn;
}

static int tip_before(const Star *star, const Spoke *edge) {
    const Spoke *spoke = star->spokes;
    while (spoke->next != edge->tip) spoke++;
    return spoke->tip;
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
static bool keeps_topology(const Simplifier *simplifier, const Star *star, const Spoke *edge) {
    const int *corners = simplifier->patch->corners;
    int before = tip_before(star, edge), triangle_count = 0;
    RING_EACH (corner, simplifier->rings, edge->tip) {
        if (corners[corner] == NO_VERTEX) continue;
        int other = corners[corner_next(corner)];
        if (is_neighbour(simplifier, other) & (other != before) & (other != edge->next))
            return false;
        triangle_count++;
    }
    return (triangle_count > 3 || star->count > 3) &&
           !would_bridge_seam(simplifier->patch, star, edge, before);
}

static void collapse(Simplifier *simplifier, const Star *star, const Spoke *edge) {
    for (const Spoke *spoke = star->spokes; spoke < star->spokes + star->count; spoke++) {
        int *triangle = &simplifier->patch->corners[spoke->corner - spoke->corner % 3];
        if (!survives(spoke, edge))
            triangle[0] = triangle[1] = triangle[2] = NO_VERTEX;
        else
            rings_attach(simplifier->rings, spoke->corner, edge->tip);
        enqueue(simplifier, spoke->tip);
    }
    simplifier->rings->first[star->vertex] = NO_CORNER;
    simplifier->statuses[edge->tip].grown_in = simplifier->pass;
}

// The shortest edge not yet tried, or NULL.
static const Spoke *take_shortest(Star *star) {
    float least = INFINITY;
    int best = -1;
    for (int i = 0; i < star->count; i++) {
        bool is_shorter = star->lengths[i] < least;
        best = is_shorter ? i : best;
        least = is_shorter ? star->lengths[i] : least;
    }
    if (best < 0) return NULL;
    star->lengths[best] = INFINITY;
    return &star->spokes[best];
}

static void try_to_remove(Simplifier *simplifier, int vertex) {
    const Patch *patch = simplifier->patch;
    Star star;
    if (!gather_star(simplifier, &star, vertex)) return;
    // A feature beside the seam has yet to be joined to the one beyond it.
    if (star.meets_seam && star.hub->rank != RANK_SMOOTH) return;
    if (is_on_rim_of_foil(patch, &star)) return;
    Contrast contrast = contrast_around(patch, &star);
    for (const Spoke *edge; (edge = take_shortest(&star));)
        if (keeps_colors(patch, &star, edge, contrast) && keeps_shape(patch, &star, edge) &&
            keeps_topology(simplifier, &star, edge)) {
            collapse(simplifier, &star, edge);
            return;
        }
}

static void run_pass(Simplifier *simplifier) {
    simplifier->pass++;
    for (int left = simplifier->queued_count; left > 0; left--) {
        int vertex = dequeue(simplifier);
        if (simplifier->statuses[vertex].grown_in == simplifier->pass)
            enqueue(simplifier, vertex);
        else
            try_to_remove(simplifier, vertex);
    }
}

void simplify_patch(Rings *rings, Arena *scratch) {
    Patch *patch = rings->patch;
    Simplifier simplifier = {rings, patch, ARENA_ARRAY(scratch, Status, patch->vertex_count),
                             ARENA_ARRAY(scratch, int, patch->vertex_count)};
    for (int vertex = 0; vertex < patch->vertex_count; vertex++)
        if (patch_is_fresh(patch, vertex) || patch->vertices[vertex].rank != RANK_SMOOTH)
            enqueue(&simplifier, vertex);
    while (simplifier.queued_count > 0) run_pass(&simplifier);
}
