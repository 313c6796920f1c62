// Along a knife edge or the rim of a gap, sampling can leave a tiny bridge or tunnel that the
// solid does not have. Simplifying shrinks it to a ring of three edges that is no triangle's. Such
// a ring is cut, and both ends are capped (Guskov and Wood, "Topological Noise Removal", 2001).
#include "mesh/simplify/rings.h"
#include "mesh/simplify/simplify.h"

// A handle that takes more triangles than this to go round is part of the shape.
enum { MAX_DETOUR = 150 };

// The cosine between two normals of one face.
#define SAME_FACE 0.8F
// In cells: the shortest edge of a false ring is below this.
#define MAX_EDGE 16
// In cells: the way round a false handle stays so near, while that of a hole leads round the part.
#define MAX_REACH 64

typedef struct {
    Patch *patch;
    const BoxTree *tangles;
    Rings rings;
    int *visits; // For each triangle, the last search that reached it.
    int search;
} Cutter;

static bool lies_on_a_face(const Vertex *a, const Vertex *b) {
    Vec way = vec_unit(b->position - a->position);
    for (int i = 0; i <= a->rank; i++)
        if (vec_dot(vertex_normal_near(b, a->normals[i]), a->normals[i]) > SAME_FACE &&
            fabsf(vec_dot(a->normals[i], way)) < 0.3F)
            return true;
    return false;
}

// The ring around a real pin or hole of three sides runs along those sides.
static bool is_false(const Patch *patch, const Grid *grid, const int ring[3]) {
    bool is_on_surface = true, is_small = false;
    for (int i = 0; i < 3; i++) {
        const Vertex *a = &patch->vertices[ring[i]], *b = &patch->vertices[ring[(i + 1) % 3]];
        is_on_surface &= lies_on_a_face(a, b);
        is_small |= vec_length(b->position - a->position) < MAX_EDGE * grid->cell;
    }
    return is_small && !is_on_surface;
}

static bool is_in_ring(const int ring[3], int vertex) {
    return vertex == ring[0] || vertex == ring[1] || vertex == ring[2];
}

// Whether a short way leads from one side of a ring to the other without crossing it.
static bool has_detour(Cutter *cutter, const Grid *grid, const int ring[3]) {
    const int *corners = cutter->patch->corners;
    const Vertex *vertices = cutter->patch->vertices;
    Vec start = vertices[ring[0]].position;
    int queue[MAX_DETOUR + 3], count = 0,
                               goal = rings_find_edge(&cutter->rings, ring[1], ring[0]) / 3;
    queue[count++] = rings_find_edge(&cutter->rings, ring[0], ring[1]) / 3;
    cutter->visits[queue[0]] = ++cutter->search;
    for (int at = 0; at < count && count <= MAX_DETOUR; at++)
        for (int corner = 3 * queue[at]; corner < 3 * queue[at] + 3; corner++) {
            int from = corners[corner], to = corners[corner_next(corner)];
            if (is_in_ring(ring, from) && is_in_ring(ring, to)) continue;
            if (fminf(vec_length(vertices[from].position - start),
                      vec_length(vertices[to].position - start)) > MAX_REACH * grid->cell)
                continue;
            int next = rings_find_edge(&cutter->rings, to, from) / 3;
            if (next == goal) return true;
            if (cutter->visits[next] != cutter->search) queue[count++] = next;
            cutter->visits[next] = cutter->search;
        }
    return false;
}

static bool find_ring(Cutter *cutter, const Grid *grid, int corner, int ring[3]) {
    const int *corners = cutter->patch->corners;
    ring[0] = corners[corner], ring[1] = corners[corner_next(corner)];
    // A ring with no crease may be that of a fine, round hole. At tangles no creases were sought.
    const Vertex *start = &cutter->patch->vertices[ring[0]];
    if (!start->rank && !box_tree_touches(cutter->tangles, start->position, start->position))
        return false;
    RING_EACH (other, &cutter->rings, ring[1]) {
        ring[2] = corners[corner_next(other)];
        if (ring[2] == ring[0] || ring[2] == corners[corner_previous(corner)] ||
            corners[corner_previous(other)] == ring[0])
            continue;
        int closing = rings_find_edge(&cutter->rings, ring[2], ring[0]);
        if (closing != NO_CORNER &&
            corners[corner_previous(rings_find_edge(&cutter->rings, ring[1], ring[0]))] !=
                ring[2] &&
            is_false(cutter->patch, grid, ring) && has_detour(cutter, grid, ring))
            return true;
    }
    return false;
}

// The triangles to the left of the ring get copies of its vertices, which draw back so that the
// caps do not touch.
static void cut(Cutter *cutter, const Grid *grid, const int ring[3], Arena *scratch) {
    Patch *patch = cutter->patch;
    LIST(int) left = {0};
    for (int i = 0; i < 3; i++)
        for (int to = ring[(i + 1) % 3]; to != ring[(i + 2) % 3];) {
            LIST_PUSH(scratch, &left, rings_find_edge(&cutter->rings, ring[i], to));
            to = patch->corners[corner_previous(left.items[left.count - 1])];
        }
    Vec start = patch->vertices[ring[0]].position, inward = {0};
    Vec axis = vec_unit(vec_cross(patch->vertices[ring[1]].position - start,
                                  patch->vertices[ring[2]].position - start));
    LIST_EACH (corner, &left)
        inward += vec_unit(patch_position(patch, corner_previous(*corner)) -
                           patch_position(patch, *corner));
    int first = patch->vertex_count;
    patch_reserve(patch, patch->vertex_count += 3, patch->corner_count + 6);
    for (int i = 0; i < 3; i++) {
        patch->vertices[first + i] = patch->vertices[ring[i]];
        patch->vertices[first + i].position +=
            axis * copysignf(grid->thinnest, vec_dot(axis, inward));
        patch->vertices[first + i].key = hash_mix(patch->vertices[ring[i]].key, 1);
        patch->corners[patch->corner_count + i] = ring[i];
        patch->corners[patch->corner_count + 3 + i] = first + 2 - i;
    }
    patch->corner_count += 6;
    LIST_EACH (corner, &left) {
        int *vertex = &patch->corners[*corner];
        *vertex = first + (*vertex == ring[1]) + 2 * (*vertex == ring[2]);
    }
}

bool handles_cut(Patch *patch, const Grid *grid, const BoxTree *tangles, Arena *scratch) {
    bool has_cut = false;
    for (int corner = 0, ring[3]; corner < patch->corner_count;) {
        ArenaMark before = arena_mark(scratch);
        Cutter cutter = {patch, tangles, rings_new(patch, scratch),
                         ARENA_ARRAY(scratch, int, patch->corner_count / 3)};
        while (corner < patch->corner_count && !find_ring(&cutter, grid, corner, ring)) corner++;
        if (corner < patch->corner_count) cut(&cutter, grid, ring, scratch), has_cut = true;
        arena_rewind(scratch, before);
    }
    return has_cut;
}
