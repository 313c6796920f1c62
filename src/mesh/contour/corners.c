// A corner is where three tangent planes meet, if the field confirms it.
#include "mesh/contour/guess.h"

// The sine of the least angle between a crease and a third plane that makes a corner.
#define CORNER_SINE 0.15F
// How far a corner may lie from its sources, as a multiple of their spread.
#define CORNER_REACH 4

bool corner_choose_planes(const Plane *planes, int count, int chosen[3]) {
    float best = 0.04F;
    Vec along = {0};
    for (int i = 0; i < count; i++)
        for (int j = 0; j < i; j++) {
            Vec cross = vec_cross(planes[i].normal, planes[j].normal);
            if (vec_square(cross) <= best) continue;
            best = vec_square(along = cross);
            chosen[0] = i, chosen[1] = j;
        }
    along = vec_unit(along);
    best = CORNER_SINE;
    for (int i = 0; i < count; i++) {
        float sine = fabsf(vec_dot(planes[i].normal, along));
        if (sine > best) best = sine, chosen[2] = i;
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

// Once they are polished, two planes of one curved face are nearly the same.
static bool has_three_faces(const Guess *guess) {
    for (int i = 0; i < 3; i++)
        if (!feature_may_lie_between(guess->planes[i].normal, guess->planes[(i + 1) % 3].normal))
            return false;
    return true;
}

const bool *corners_confirm(const Sampler *sampler, Guess *guesses, int count) {
    const Grid *grid = sampler->grid;
    bool *is_found = SCRATCH(sampler, bool, count);
    Vec *places = SCRATCH(sampler, Vec, count);
    for (int i = 0; i < count; i++) is_found[i] = place_corner(grid, &guesses[i]);
    guesses_polish(sampler, guesses, count);
    for (int i = 0; i < count; i++) {
        is_found[i] =
            is_found[i] && place_corner(grid, &guesses[i]) && has_three_faces(&guesses[i]);
        places[i] = guesses[i].vertex.position;
    }
    const float *values = sampler_values(sampler, places, count);
    for (int i = 0; i < count; i++) {
        float allowed = fminf(0.01F * guesses[i].reach, grid->tolerance / 2) + 8 * grid->grain;
        is_found[i] &= fabsf(values[i]) <= allowed * guesses[i].vertex.slope;
    }
    return is_found;
}
