// Most edges in a leaf are far shorter than the leaf. So it is cheaper to take large leaves and
// split their few long edges than to make all edges short. A new vertex starts on the cubic that
// the ends' normals describe, and goes to the surface by one step of Newton's method.
#include "mesh/contour/subdivide.h"

#include "mesh/contour/tetrahedra.h"

enum { MAX_ROUNDS = 4 };

// The cosine beyond which two normals are not one smooth face's.
#define SAME_FACE 0.7F

typedef struct {
    int from, to;
    Vec middle, normal;
    float length;
} Split;

typedef struct {
    Patch *patch;
    const Sampler *sampler;
    LIST(Split) splits;
    EdgeMap middles;
} Round;

// An edge along a crease is left, and so is one near another sheet, which it might come to cross.
static void consider(Round *round, int from, int to) {
    const Grid *grid = round->sampler->grid;
    const Vertex *a = &round->patch->vertices[from], *b = &round->patch->vertices[to];
    if (!a->is_fresh || !b->is_fresh || (a->rank && b->rank)) return;
    Vec first = vertex_normal_near(a, b->normals[0]), second = vertex_normal_near(b, first);
    Vec chord = b->position - a->position;
    float cosine = vec_dot(first, second), start = vec_dot(first, chord),
          end = vec_dot(second, chord);
    float height = fabsf(start) > fabsf(end) ? fabsf(start) : fabsf(end);
    bool is_bent = cosine < 2 * grid->min_cosine * grid->min_cosine - 1 && height > grid->cell / 4;
    if ((height < 3 * grid->tolerance && !is_bent) || cosine < SAME_FACE) return;
    if (patch_is_on_seam(round->patch, from) && patch_is_on_seam(round->patch, to)) return;
    if (fmaxf(a->tolerance, b->tolerance) < fminf(grid->tolerance, height / 2)) return;
    if (sampler_is_at_tangle(round->sampler, a->position, b->position)) return;
    Vec normal = vec_unit(first + second);
    Vec middle = (a->position + b->position) / 2 + normal * ((end - start) / 8);
    LIST_PUSH(round->sampler->scratch, &round->splits,
              (Split){from, to, middle, normal, vec_length(chord)});
}

static void add_vertices(Round *round) {
    const Sampler *sampler = round->sampler;
    Patch *patch = round->patch;
    int count = round->splits.count;
    Vec *places = SCRATCH(sampler, Vec, count);
    float *steps = SCRATCH(sampler, float, count);
    for (int i = 0; i < count; i++) {
        places[i] = round->splits.items[i].middle;
        steps[i] = grid_step(sampler->grid, round->splits.items[i].length);
    }
    const Tangent *tangents = sampler_tangents(sampler, places, steps, count);
    patch_reserve(patch, patch->vertex_count + count, patch->corner_count + 6 * count);
    round->middles = edge_map_new(sampler->scratch, patch->vertex_count + count);
    for (int i = 0; i < count; i++) {
        Split *split = &round->splits.items[i];
        if (!tangents[i].is_smooth || vec_dot(tangents[i].normal, split->normal) < 0.9F ||
            !(fabsf(tangents[i].value) < 0.1F * split->length * tangents[i].slope))
            continue;
        const Vertex *a = &patch->vertices[split->from], *b = &patch->vertices[split->to];
        patch->vertices[patch->vertex_count] =
            (Vertex){tangent_foot(&tangents[i], places[i]), {tangents[i].normal},
                     key_between(a->key, b->key),           tangents[i].slope,
                     sampler->grid->grain / (2 * steps[i]), fmaxf(a->tolerance, b->tolerance),
                     .attributes = a->attributes,           .is_fresh = true};
        edge_map_add(sampler->scratch, &round->middles, split->from, split->to,
                     patch->vertex_count++);
    }
}

// Splits a triangle at its longest marked edge, and returns whether it had one.
static bool split_triangle(Patch *patch, const EdgeMap *middles, int first) {
    int *corners = patch->corners + first, side = 0, vertex = NO_EDGE;
    float longest = -1;
    for (int i = 0; i < 3; i++) {
        int middle = edge_map_get(middles, corners[i], corners[corner_next(i)]);
        if (middle == NO_EDGE) continue;
        float square = vec_square(patch_position(patch, first + i) -
                                  patch_position(patch, corner_next(first + i)));
        if (square > longest) longest = square, vertex = middle, side = i;
    }
    if (vertex == NO_EDGE) return false;
    int *added = memcpy(patch->corners + patch->corner_count, corners, 3 * sizeof *corners);
    patch->corner_count += 3;
    added[side] = corners[corner_next(side)] = vertex;
    return true;
}

void subdivide_triangles(Patch *patch, const EdgeMap *middles) {
    for (int first = 0; middles->entries.count && first < patch->corner_count; first += 3)
        while (split_triangle(patch, middles, first)) continue;
}

void subdivide_patch(Patch *patch, const Sampler *sampler) {
    for (int number = 0, newest = 0; number < MAX_ROUNDS && newest < patch->vertex_count;
         number++) {
        ArenaMark before = arena_mark(sampler->scratch);
        Round round = {patch, sampler};
        for (int corner = 0; corner < patch->corner_count; corner++) {
            int from = patch->corners[corner], to = patch->corners[corner_next(corner)];
            if (from < to && to >= newest) consider(&round, from, to);
        }
        newest = patch->vertex_count;
        add_vertices(&round);
        subdivide_triangles(patch, &round.middles);
        arena_rewind(sampler->scratch, before);
    }
}
