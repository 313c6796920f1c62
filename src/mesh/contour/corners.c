// A corner is where three tangent planes meet, if the field confirms it. Most are found within a
// tetrahedron, and the rest from the creases that end near them.
#include "mesh/contour/guess.h"
#include "mesh/simplify/rings.h"

// The sine of the least angle between a crease and a third plane that makes a corner.
#define CORNER_SINE 0.15F
// How far a corner may lie from its sources, as a multiple of their spread.
#define CORNER_REACH 4
// A corner's normals were taken so near its creases that they may have a share of each other.
#define CORNER_NOISE 0.04F

bool feature_choose_corner(const Vertices *vertices, const int *choices, int count,
                           Corner *corner) {
    float best = 0.04F;
    Vec along = {0};
    for (int i = 0; i < count; i++)
        for (int j = 0; j < i; j++) {
            Vec cross = vec_cross(vertices->items[choices[i]].normals[0],
                                  vertices->items[choices[j]].normals[0]);
            if (vec_square(cross) <= best) continue;
            best = vec_square(along = cross);
            corner->sources[0] = choices[i], corner->sources[1] = choices[j];
        }
    along = vec_unit(along);
    best = CORNER_SINE;
    for (int i = 0; i < count; i++) {
        float sine = fabsf(vec_dot(vertices->items[choices[i]].normals[0], along));
        if (sine > best) best = sine, corner->sources[2] = choices[i];
    }
    return best > CORNER_SINE;
}

static bool place_corner(const Grid *grid, Guess *guess) {
    float weight;
    Vec origin = guess->planes[0].position, way = planes_meet(guess->planes, origin, &weight);
    bool is_near = vec_length(way) < fabsf(weight) * CORNER_REACH * (guess->reach + grid->cell);
    guess->vertex.position = is_near ? origin + way / weight : origin;
    return is_near;
}

static bool is_in_tetrahedron(const Vec limits[4], Vec point) {
    for (int i = 0; i < 4; i++) {
        Vec a = limits[(i + 1) % 4],
            normal = vec_cross(limits[(i + 2) % 4] - a, limits[(i + 3) % 4] - a);
        if (vec_dot(point - a, normal) * vec_dot(limits[i] - a, normal) < 0) return false;
    }
    return true;
}

// Once they are polished, two planes of one curved face are nearly the same.
static bool is_corner(const Guess *guess, const Corner *corner) {
    for (int i = 0; i < 3; i++)
        if (!feature_may_lie_between(guess->planes[i].normal, guess->planes[(i + 1) % 3].normal))
            return false;
    return corner->may_poke || is_in_tetrahedron(corner->limits, guess->vertex.position);
}

// A corner may lie outside its tetrahedron, since it can poke through a face and touch no edge.
void feature_find_corners(const Sampler *sampler, Corner *corners, int count, Vertices *vertices) {
    const Grid *grid = sampler->grid;
    Guess *guesses = SCRATCH(sampler, Guess, count);
    bool *is_near = SCRATCH(sampler, bool, count);
    Vec *places = SCRATCH(sampler, Vec, count);
    for (int i = 0; i < count; i++) {
        guesses[i] = guess_from(vertices, corners[i].sources, RANK_CORNER);
        is_near[i] = place_corner(grid, &guesses[i]);
    }
    guesses_polish(sampler, guesses, count);
    for (int i = 0; i < count; i++) {
        is_near[i] =
            is_near[i] && place_corner(grid, &guesses[i]) && is_corner(&guesses[i], &corners[i]);
        places[i] = guesses[i].vertex.position;
    }
    const float *values = sampler_values(sampler, places, count);
    for (int i = 0; i < count; i++) {
        float allowed = fminf(0.01F * guesses[i].reach, grid->tolerance / 2) + 8 * grid->grain;
        if (!is_near[i] || !(fabsf(values[i]) <= allowed * guesses[i].vertex.slope)) continue;
        guesses[i].vertex.noise += CORNER_NOISE;
        corners[i].vertex = vertices->count;
        LIST_PUSH(sampler->scratch, vertices, guesses[i].vertex);
    }
}

// Two creases that share one face and are joined by a short edge end at a corner near them.
static bool guess_missed_corner(const Grid *grid, const Vertex *a, const Vertex *b, Guess *guess) {
    if (a->rank != RANK_CREASE || b->rank != RANK_CREASE) return false;
    Vec along = vec_unit(vec_cross(a->normals[0], a->normals[1]));
    Vec third =
        b->normals[fabsf(vec_dot(b->normals[1], along)) > fabsf(vec_dot(b->normals[0], along))];
    *guess =
        (Guess){*a,
                {{a->position, a->normals[0]}, {a->position, a->normals[1]}, {b->position, third}},
                2 * grid->tolerance};
    guess->vertex.rank = RANK_CORNER;
    guess->vertex.normals[2] = third;
    guess->vertex.noise += CORNER_NOISE;
    return fabsf(vec_dot(third, along)) > 0.5F && place_corner(grid, guess);
}

// It is polished as if it were convex. At any other corner that changes nothing.
static bool confirm_corner(const Sampler *sampler, Guess *guess) {
    Guess polished = *guess;
    const Vec *normals = guess->vertex.normals;
    float reach = 40 * grid_step(sampler->grid, guess->reach);
    for (int i = 0; i < 3; i++)
        polished.planes[i].position =
            guess->vertex.position - (normals[(i + 1) % 3] + normals[(i + 2) % 3]) * reach;
    guesses_polish(sampler, &polished, 1);
    if (place_corner(sampler->grid, &polished) &&
        vec_length(polished.vertex.position - guess->vertex.position) < sampler->grid->cell / 2)
        *guess = polished;
    return fabsf(*sampler_values(sampler, &guess->vertex.position, 1)) <=
           8 * sampler->grid->grain * guess->vertex.slope;
}

// Whether a vertex's larger triangles stay in their planes if it moves there.
static bool keeps_planes(const Grid *grid, const Patch *patch, const Rings *rings, int vertex,
                         Vec place) {
    Vec move = place - patch->vertices[vertex].position;
    RING_EACH (corner, rings, vertex) {
        Vec area = patch_area(patch, corner - corner % 3);
        if (vec_length(area) > 16 * vec_square(move) &&
            fabsf(vec_dot(vec_unit(area), move)) > grid->tolerance)
            return false;
    }
    return true;
}

bool feature_restore_corners(const Sampler *sampler, Patch *patch) {
    ArenaMark before = arena_mark(sampler->scratch);
    Rings rings = rings_new(patch, sampler->scratch);
    const Grid *grid = sampler->grid;
    bool has_restored = false;
    for (int corner = 0; corner < patch->corner_count; corner++) {
        Vertex *vertex = &patch->vertices[patch->corners[corner]];
        Guess guess;
        if (!guess_missed_corner(grid, vertex,
                                 &patch->vertices[patch->corners[corner_next(corner)]], &guess) ||
            sampler_is_at_tangle(sampler, vertex->position, guess.vertex.position) ||
            !confirm_corner(sampler, &guess) ||
            !keeps_planes(grid, patch, &rings, patch->corners[corner], guess.vertex.position))
            continue;
        *vertex = guess.vertex;
        has_restored = true;
    }
    arena_rewind(sampler->scratch, before);
    return has_restored;
}
