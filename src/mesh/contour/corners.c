// A corner is where three tangent planes meet, if the field confirms it. Most are found within a
// tetrahedron, and the rest from the creases that end near them.
#include "mesh/contour/guess.h"
#include "mesh/geometry/crossings.h"
#include "mesh/simplify/rings.h"

// The sine of the least angle between a crease and a third plane that makes a corner.
#define CORNER_SINE 0.15F
// How far a corner may lie from its sources, as a multiple of their spread.
#define CORNER_REACH 4
// The cosine between two normals of one plane, give or take a curve.
#define SAME_PLANE 0.95F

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
        corners[i].pokes = !is_in_tetrahedron(corners[i].limits, places[i]);
        corners[i].vertex = vertices->count;
        LIST_PUSH(sampler->scratch, vertices, guesses[i].vertex);
    }
}

// Two creases that share one face and are joined by an edge may end at a corner near them.
static bool guess_missed_corner(const Grid *grid, const Vertex *a, const Vertex *b, Guess *guess) {
    if (a->rank != RANK_CREASE || b->rank != RANK_CREASE) return false;
    Vec along = vec_unit(vec_cross(a->normals[0], a->normals[1]));
    Vec third =
        b->normals[fabsf(vec_dot(b->normals[1], along)) > fabsf(vec_dot(b->normals[0], along))];
    *guess =
        (Guess){*a,
                {{a->position, a->normals[0]}, {a->position, a->normals[1]}, {b->position, third}},
                fmaxf(2 * grid->tolerance, vec_length(b->position - a->position) / 2)};
    guess->vertex.rank = RANK_CORNER;
    guess->vertex.normals[2] = third;
    return fabsf(vec_dot(third, along)) > 0.5F && place_corner(grid, guess);
}

// The third plane may be that of a face elsewhere. If not, the face has one of the four sectors
// between its creases.
static bool has_third_face(const Sampler *sampler, const Vertex *corner) {
    const Vec *normals = corner->normals;
    float step = grid_step(sampler->grid, 0), steps[4] = {step, step, step, step};
    Vec first = vec_unit(vec_cross(normals[2], normals[0])),
        second = vec_unit(vec_cross(normals[2], normals[1])), places[4];
    for (int i = 0; i < 4; i++)
        places[i] = corner->position +
                    vec_unit((i & 1 ? first : -first) + (i & 2 ? second : -second)) * (8 * step);
    const Tangent *tangents = sampler_tangents(sampler, places, steps, 4);
    for (int i = 0; i < 4; i++)
        if (vec_dot(tangents[i].normal, normals[2]) > SAME_PLANE &&
            fabsf(tangents[i].value) < step * tangents[i].slope)
            return true;
    return false;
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
               8 * sampler->grid->grain * guess->vertex.slope &&
           has_third_face(sampler, &guess->vertex);
}

// Whether each triangle at a vertex stays in its plane, or comes to lie on one of the corner's.
static bool keeps_planes(const Grid *grid, const Patch *patch, const Rings *rings, int vertex,
                         const Vertex *moved) {
    RING_EACH (corner, rings, vertex) {
        Vec tip = patch_position(patch, corner_next(corner)) - moved->position,
            next = patch_position(patch, corner_previous(corner)) - moved->position;
        if (vec_length(tip) < grid->thinnest) return false;
        Vec before = patch_area(patch, corner - corner % 3), after = vec_unit(vec_cross(tip, next));
        if (vec_dot(vec_unit(before), after) < SAME_PLANE &&
            vec_dot(vertex_normal_near(moved, after), after) < SAME_PLANE)
            return false;
    }
    return true;
}

// Creases may line up from one feature to the next, as along the feet of letters. The edges at a
// vertex must not come to span the space between them.
static bool keeps_to_surface(const Sampler *sampler, const Patch *patch, const Rings *rings,
                             int vertex, const Vertex *moved) {
    RING_EACH (corner, rings, vertex) {
        Vec tip = patch_position(patch, corner_next(corner));
        Vec middles[2] = {(tip + moved->position) / 2,
                          (tip + patch->vertices[vertex].position) / 2};
        const float *values = sampler_values(sampler, middles, 2);
        if (fabsf(values[0]) - fabsf(values[1]) > sampler->grid->tolerance / 4 * moved->slope)
            return false;
    }
    return true;
}

typedef struct {
    Vertex before;
    int vertex;
} Move;

typedef LIST(Move) Moves;

// Puts vertices back until no crossing has one that moved. Returns whether any is left.
static bool undo_crossings(Patch *patch, const Rings *rings, Moves moves, Arena *scratch) {
    int *move_of = ARENA_ARRAY(scratch, int, patch->vertex_count), left = moves.count;
    bool *is_changed = ARENA_ARRAY(scratch, bool, patch->corner_count / 3);
    BoxNode *runs = crossings_runs_new(patch, scratch);
    LIST_EACH (move, &moves) {
        move_of[move->vertex] = (int)(move - moves.items) + 1;
        RING_EACH (corner, rings, move->vertex) is_changed[corner / 3] = true;
    }
    for (int before = 0; left != before;) {
        before = left;
        Crossings crossings = crossings_find(patch, is_changed, runs, NULL, scratch);
        memset(is_changed, 0, (size_t)patch->corner_count / 3);
        LIST_EACH (crossing, &crossings) {
            int latest = 0;
            for (int i = 0; i < 6; i++) {
                int number = move_of[patch->corners[crossing->triangles[i / 3] + i % 3]];
                if (number > latest) latest = number;
            }
            if (!latest || is_changed[crossing->triangles[0] / 3] ||
                is_changed[crossing->triangles[1] / 3])
                continue;
            const Move *move = &moves.items[latest - 1];
            patch->vertices[move->vertex] = move->before;
            patch->vertices[move->vertex].is_held = true;
            move_of[move->vertex] = 0, left--;
            RING_EACH (corner, rings, move->vertex) is_changed[corner / 3] = true;
        }
    }
    return left > 0;
}

bool feature_restore_corners(const Sampler *sampler, Patch *patch) {
    ArenaMark before = arena_mark(sampler->scratch);
    Rings rings = rings_new(patch, sampler->scratch);
    const Grid *grid = sampler->grid;
    Moves moves = {0};
    for (int corner = 0; corner < patch->corner_count; corner++) {
        int index = patch->corners[corner];
        Vertex *vertex = &patch->vertices[index];
        Guess guess;
        if (vertex->is_held ||
            !guess_missed_corner(grid, vertex,
                                 &patch->vertices[patch->corners[corner_next(corner)]], &guess) ||
            sampler_is_at_tangle(sampler, vertex->position, guess.vertex.position) ||
            !confirm_corner(sampler, &guess) ||
            !keeps_planes(grid, patch, &rings, index, &guess.vertex) ||
            !keeps_to_surface(sampler, patch, &rings, index, &guess.vertex))
            continue;
        LIST_PUSH(sampler->scratch, &moves, (Move){*vertex, index});
        *vertex = guess.vertex;
    }
    bool has_restored = undo_crossings(patch, &rings, moves, sampler->scratch);
    arena_rewind(sampler->scratch, before);
    return has_restored;
}
