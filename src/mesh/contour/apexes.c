// The tetrahedra cut off corners. The triangles there lie on none of the faces, and where many
// faces meet they may even form a handle or a crumb that the solid does not have. So a triangle
// whose vertices have three faces is the *seed* of a fan, from where those meet.
#include "mesh/contour/apexes.h"

#include "mesh/contour/fan.h"

typedef struct {
    LIST(Guess) guesses;
    LIST(int) triangles; // For each, the first corner of the one that led to it.
} Seeds;

static bool guess_apex(const Patch *patch, int first, Guess *guess) {
    Plane planes[9];
    int count = 0, chosen[3];
    bool has_corner = false;
    for (int corner = first; corner < first + 3; corner++) {
        const Vertex *vertex = patch_vertex(patch, corner);
        has_corner |= vertex->rank == RANK_CORNER;
        for (int i = 0; i <= vertex->rank; i++)
            planes[count++] = (Plane){vertex->position, vertex->normals[i]};
    }
    if (!corner_choose_planes(planes, count, chosen) ||
        (has_corner && !triangle_is_ragged(patch, first)))
        return false;
    *guess = guess_from(patch->vertices, patch->corners + first, RANK_CORNER);
    guess->vertex.attributes = patch_vertex(patch, first)->attributes;
    for (int i = 0; i < 3; i++) guess->planes[i] = planes[chosen[i]];
    return true;
}

static bool may_be_seed(const Sampler *sampler, const Patch *patch, int first) {
    const Vertex *a = patch_vertex(patch, first), *b = patch_vertex(patch, first + 1),
                 *c = patch_vertex(patch, first + 2);
    return (a->is_fresh || b->is_fresh || c->is_fresh) &&
           (a->rank || b->rank || c->rank ||
            feature_may_lie_between(a->normals[0], b->normals[0])) &&
           !sampler_is_at_tangle(sampler, a->position, b->position);
}

static Seeds find_seeds(const Sampler *sampler, const Patch *patch) {
    Seeds seeds = {0};
    for (int first = 0; first < patch->corner_count; first += 3) {
        Guess guess;
        if (!may_be_seed(sampler, patch, first) || !guess_apex(patch, first, &guess)) continue;
        LIST_PUSH(sampler->scratch, &seeds.guesses, guess);
        LIST_PUSH(sampler->scratch, &seeds.triangles, first);
    }
    if (seeds.guesses.count == 0) return seeds;
    const bool *is_found = corners_confirm(sampler, seeds.guesses.items, seeds.guesses.count);
    int count = 0;
    for (int i = 0; i < seeds.guesses.count; i++) {
        seeds.guesses.items[count] = seeds.guesses.items[i];
        seeds.triangles.items[count] = seeds.triangles.items[i];
        count += is_found[i];
    }
    seeds.guesses.count = seeds.triangles.count = count;
    return seeds;
}

void apexes_restore(const Sampler *sampler, Patch *patch) {
    ArenaMark before = arena_mark(sampler->scratch);
    for (int i = 0; i < patch->vertex_count; i++) {
        Vertex *vertex = &patch->vertices[i];
        vertex->is_fresh |= vertex->is_pinned;
        vertex->is_pinned = false;
    }
    Seeds seeds = find_seeds(sampler, patch);
    if (seeds.guesses.count) {
        Fanner *fanner = fanner_new(sampler, patch, seeds.guesses.count);
        for (int i = 0; i < seeds.guesses.count; i++)
            fanner_add(fanner, &seeds.guesses.items[i], seeds.triangles.items[i]);
        patch_compact(patch, sampler->scratch);
    }
    arena_rewind(sampler->scratch, before);
}
