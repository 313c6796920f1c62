// A feature lies where tangent planes meet (Kobbelt et al., "Feature Sensitive Surface Extraction
// from Volume Data", 2001).
#include "mesh/contour/guess.h"

// The cosine between two normals that are one face's.
#define SAME_FACE 0.88F

uint8_t feature_seam_bits(const Complex *complex, const int *points, int count) {
    int bits = 0;
    for (int axis = 0; axis < 3; axis++) {
        int index = complex->points.items[points[0]].index.at[axis];
        for (int i = 1; i < count; i++)
            if (complex->points.items[points[i]].index.at[axis] != index) index = OFF_LATTICE;
        int own = index == OFF_LATTICE ? 0 : __builtin_ctz((unsigned)index | 1U << 30) + 1;
        if (own > bits) bits = own;
    }
    return (uint8_t)bits;
}

Vec planes_meet(const Plane planes[3], Vec origin, float *weight) {
    Vec sum = {0};
    for (int i = 0; i < 3; i++)
        sum += vec_cross(planes[(i + 1) % 3].normal, planes[(i + 2) % 3].normal) *
               vec_dot(planes[i].position - origin, planes[i].normal);
    *weight = vec_dot(planes[0].normal, vec_cross(planes[1].normal, planes[2].normal));
    return sum;
}

Guess guess_from(const Vertex *vertices, const int *sources, Rank rank) {
    Guess guess = {{.rank = rank, .is_fresh = true}};
    for (int i = 0; i <= (int)rank && i < COUNT_OF(guess.planes); i++) {
        const Vertex *source = &vertices[sources[i]];
        guess.planes[i] = (Plane){source->position, source->normals[0]};
        guess.vertex.key = key_between(guess.vertex.key, source->key);
        guess.vertex.slope += source->slope / (float)(rank + 1);
        guess.vertex.noise = fmaxf(guess.vertex.noise, source->noise);
        guess.vertex.tolerance = fmaxf(guess.vertex.tolerance, source->tolerance);
        guess.reach = fmaxf(guess.reach, vec_length(source->position - guess.planes[0].position));
    }
    return guess;
}

// A place on one face of a feature, a little way from the others.
static Vec beside(const Guess *guess, int face, float step) {
    Vec way = guess->planes[face].position - guess->vertex.position;
    if (guess->vertex.rank == RANK_CORNER) return guess->vertex.position + way * 0.2F;
    Vec along = vec_unit(vec_cross(guess->planes[0].normal, guess->planes[1].normal));
    way = vec_unit(way - along * vec_dot(way, along));
    return guess->vertex.position + way * (4 * step + 0.04F * guess->reach);
}

typedef struct {
    Guess *guess;
    int face;
} Side;

// Returns how many sides did not find their own face, which are left at the front.
static int polish_sides(const Sampler *sampler, Side *sides, int count, bool is_halfway) {
    Vec *places = SCRATCH(sampler, Vec, count);
    float *steps = SCRATCH(sampler, float, count);
    for (int i = 0; i < count; i++) {
        const Guess *guess = sides[i].guess;
        steps[i] = grid_step(sampler->grid, guess->reach);
        places[i] = is_halfway
                        ? (guess->vertex.position + guess->planes[sides[i].face].position) / 2
                        : beside(guess, sides[i].face, steps[i]);
    }
    const Tangent *tangents = sampler_tangents(sampler, places, steps, count);
    int left = 0;
    for (int i = 0; i < count; i++) {
        Side side = sides[i];
        Plane *plane = &side.guess->planes[side.face];
        if (tangents[i].is_smooth && vec_dot(tangents[i].normal, plane->normal) > SAME_FACE)
            *plane = (Plane){tangent_foot(&tangents[i], places[i]), tangents[i].normal};
        else
            sides[left++] = side;
        side.guess->vertex.normals[side.face] = plane->normal;
    }
    return left;
}

// A guess may lie so far along one face that the other does not show right beside it.
void guesses_polish(const Sampler *sampler, Guess *guesses, int count) {
    Side *sides = SCRATCH(sampler, Side, 3 * count);
    int total = 0;
    for (int i = 0; i < count; i++)
        for (int face = 0; face <= guesses[i].vertex.rank; face++)
            sides[total++] = (Side){&guesses[i], face};
    polish_sides(sampler, sides, polish_sides(sampler, sides, total, false), true);
}
