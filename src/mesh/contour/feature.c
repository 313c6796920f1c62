// A feature lies where tangent planes meet (Kobbelt et al., "Feature Sensitive Surface Extraction
// from Volume Data", 2001). Creases are found on the faces of the tetrahedra, as in Ho et al.,
// "Cubical Marching Squares" (2005), so that each triangle stays in its own tetrahedron.
//
// The field has the last word. The planes of a sharp edge meet on the surface, while those of a
// tight curve, or of two edges in a row, meet off it. Such a segment is halved and tried again.
#include "mesh/contour/feature.h"

// The sine of the least angle between a crease and a third plane that makes a corner.
#define CORNER_SINE 0.15F
// Cosines: a segment that bends more is always halved, and normals nearer than this are one face's.
#define SHARP_BEND 0.77F
#define SAME_FACE 0.88F
// How far a corner may lie from its sources, as a multiple of their spread.
#define CORNER_REACH 4
// A corner's normals were taken so near its creases that they may have a share of each other.
#define CORNER_NOISE 0.04F

typedef struct {
    Vec position, normal;
} Plane;

// A feature before the field has confirmed it. A crease's third plane is its face.
typedef struct {
    Vertex vertex;
    Plane planes[3];
    float reach; // The length of the segment or the spread of the corner's sources.
} Guess;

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

// The planes meet at `origin + result / *weight`.
static Vec meet(const Plane planes[3], Vec origin, float *weight) {
    Vec sum = {0};
    for (int i = 0; i < 3; i++)
        sum += vec_cross(planes[(i + 1) % 3].normal, planes[(i + 2) % 3].normal) *
               vec_dot(planes[i].position - origin, planes[i].normal);
    *weight = vec_dot(planes[0].normal, vec_cross(planes[1].normal, planes[2].normal));
    return sum;
}

static Guess guess_from(const Vertices *vertices, const int *sources, Rank rank) {
    Guess guess = {{.rank = rank, .is_fresh = true}};
    for (int i = 0; i <= (int)rank; i++) {
        const Vertex *source = &vertices->items[sources[i]];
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

// On curved faces, the tangent planes right beside a feature place it better than the first ones.
static void polish(const Sampler *sampler, Guess *guesses, int count) {
    Vec *places = SCRATCH(sampler, Vec, 3 * count);
    float *steps = SCRATCH(sampler, float, 3 * count);
    int total = 0;
    for (Guess *guess = guesses; guess < guesses + count; guess++)
        for (int face = 0; face <= guess->vertex.rank; face++, total++) {
            steps[total] = grid_step(sampler->grid, guess->reach);
            places[total] = beside(guess, face, steps[total]);
        }
    const Tangent *tangent = sampler_tangents(sampler, places, steps, total);
    for (Guess *guess = guesses; guess < guesses + count; guess++) {
        for (int face = 0; face <= guess->vertex.rank; face++, tangent++, places++) {
            Plane *plane = &guess->planes[face];
            if (tangent->is_smooth && vec_dot(tangent->normal, plane->normal) > SAME_FACE)
                *plane = (Plane){tangent_foot(tangent, *places), tangent->normal};
            guess->vertex.normals[face] = plane->normal;
        }
    }
}

static Vec middle_of(const Vertices *vertices, const Segment *segment) {
    return (vertices->items[segment->from].position + vertices->items[segment->to].position) / 2;
}

// Goes from `start` by `way`, and stops just before leaving the segment's face.
static Vec within_face(const Complex *complex, const Segment *segment, Vec normal, Vec start,
                       Vec way) {
    float share = 1;
    for (int i = 0; i < 3; i++) {
        Vec a = complex->points.items[segment->face[i]].position;
        Vec inward =
            vec_cross(normal, complex->points.items[segment->face[(i + 1) % 3]].position - a);
        float room = 0.9995F * vec_dot(start - a, inward), fall = -vec_dot(way, inward);
        if (fall > 0 && room < share * fall) share = room > 0 ? room / fall : 0;
    }
    return start + way * share;
}

typedef struct {
    const Sampler *sampler;
    const Complex *complex;
    Segments *segments;
    Vertices *vertices;
} Creases;

static void place_crease(const Creases *creases, const Segment *segment, Guess *guess) {
    float weight;
    Vec middle = middle_of(creases->vertices, segment), way = meet(guess->planes, middle, &weight);
    way /= copysignf(fabsf(weight) + 1e-6F, weight);
    guess->vertex.position =
        within_face(creases->complex, segment, guess->planes[2].normal, middle, way);
}

static Guess guess_crease(const Creases *creases, const Segment *segment) {
    const Point *points = creases->complex->points.items;
    Guess guess = guess_from(creases->vertices, (int[]){segment->from, segment->to}, RANK_CREASE);
    Vec first = points[segment->face[0]].position;
    guess.planes[2] = (Plane){middle_of(creases->vertices, segment),
                              vec_unit(vec_cross(points[segment->face[1]].position - first,
                                                 points[segment->face[2]].position - first))};
    guess.vertex.seam_bits = feature_seam_bits(creases->complex, segment->face, 3);
    place_crease(creases, segment, &guess);
    return guess;
}

// From a segment's middle to the rim of its face, on the side where the curve runs.
static Vec across(const Creases *creases, const Segment *segment, const Guess *guess,
                  bool is_inside) {
    const Point *lone = &creases->complex->points.items[segment->face[0]];
    Vec middle = guess->planes[2].position, normal = guess->planes[2].normal;
    Vec side = vec_unit(vec_cross(normal, guess->planes[1].position - middle));
    if ((vec_dot(side, lone->position - middle) > 0) == (lone->is_inside == is_inside))
        side = -side;
    float weight;
    Vec way = vec_unit(meet(guess->planes, middle, &weight));
    float agreement = vec_dot(way, side);
    way = fabsf(agreement) < 0.02F ? side : agreement < 0 ? -way : way;
    return within_face(creases->complex, segment, normal, middle,
                       way * creases->sampler->grid->size);
}

static void add_half(const Creases *creases, int whole, int half) {
    Segment segment = creases->segments->items[whole];
    *(half ? &segment.from : &segment.to) = segment.middle;
    const Vertex *vertices = creases->vertices->items;
    if (!feature_may_lie_between(vertices[segment.from].normals[0],
                                 vertices[segment.to].normals[0]))
        return;
    segment.depth++;
    segment.middle = NO_VERTEX;
    segment.halves[0] = segment.halves[1] = NO_SEGMENT;
    creases->segments->items[whole].halves[half] = creases->segments->count;
    LIST_PUSH(creases->sampler->scratch, creases->segments, segment);
}

static void set_middle(const Creases *creases, int segment, Vertex vertex) {
    creases->segments->items[segment].middle = creases->vertices->count;
    LIST_PUSH(creases->sampler->scratch, creases->vertices, vertex);
}

// Segments, each with its guess and the field's value at its middle.
typedef struct {
    int *segments;
    Guess *guesses;
    float *values;
    int count;
} Batch;

static Batch batch_new(const Sampler *sampler, int capacity) {
    return (Batch){SCRATCH(sampler, int, capacity), SCRATCH(sampler, Guess, capacity),
                   SCRATCH(sampler, float, capacity)};
}

static void batch_add(Batch *batch, int segment, const Guess *guess, float value) {
    batch->segments[batch->count] = segment;
    batch->guesses[batch->count] = *guess;
    batch->values[batch->count++] = value;
}

static void halve(const Creases *creases, Batch batch) {
    const Sampler *sampler = creases->sampler;
    Vec *ends = SCRATCH(sampler, Vec, batch.count);
    for (int i = 0; i < batch.count; i++)
        ends[i] = across(creases, &creases->segments->items[batch.segments[i]], &batch.guesses[i],
                         value_is_inside(batch.values[i]));
    const float *values = sampler_values(sampler, ends, batch.count);
    Bracket *brackets = SCRATCH(sampler, Bracket, batch.count);
    int *chosen = SCRATCH(sampler, int, batch.count), count = 0;
    for (int i = 0; i < batch.count; i++) {
        Vec middle = batch.guesses[i].planes[2].position;
        if (value_is_inside(values[i]) == value_is_inside(batch.values[i])) continue;
        chosen[count] = i;
        brackets[count++] = value_is_inside(values[i])
                                ? (Bracket){ends[i], middle, values[i], batch.values[i]}
                                : (Bracket){middle, ends[i], batch.values[i], values[i]};
    }
    const SurfacePoint *points = roots_describe(sampler, brackets, count);
    for (int i = 0; i < count; i++) {
        const Vertex *guessed = &batch.guesses[chosen[i]].vertex;
        int segment = batch.segments[chosen[i]];
        set_middle(creases, segment, vertex_of(&points[i], guessed->key, guessed->seam_bits));
        for (int half = 0; half < 2; half++) add_half(creases, segment, half);
    }
}

static void refine_segments(const Creases *creases, int first, int count) {
    const Sampler *sampler = creases->sampler;
    float tolerance = sampler->grid->tolerance;
    Guess *guesses = SCRATCH(sampler, Guess, count);
    Vec *places = SCRATCH(sampler, Vec, 2 * count);
    for (int i = 0, at = 0; i < count; i++) {
        guesses[i] = guess_crease(creases, &creases->segments->items[first + i]);
        places[at++] = guesses[i].vertex.position;
        places[at++] = guesses[i].planes[2].position;
    }
    const float *values = sampler_values(sampler, places, 2 * count);
    Batch sharp = batch_new(sampler, count), curved = batch_new(sampler, count);
    for (int i = 0; i < count; i++, values += 2) {
        const Guess *guess = &guesses[i];
        float cosine = vec_dot(guess->planes[0].normal, guess->planes[1].normal);
        float miss = fabsf(values[0]) / guess->vertex.slope,
              sag = fabsf(values[1]) / guess->vertex.slope;
        // One that had to be pulled into its face may be on the surface, and yet off the crease.
        for (const Plane *plane = guess->planes; plane < guess->planes + 2; plane++)
            miss = fmaxf(miss,
                         fabsf(vec_dot(guess->vertex.position - plane->position, plane->normal)) -
                             sampler->grid->thinnest);
        // A sharper crease may miss by more, since the faces that meet there may be curved.
        float allowed = 0.3F * sag + 0.03F * (1 - cosine) * guess->reach + 4 * sampler->grid->grain;
        if (miss <= fminf(allowed, tolerance))
            batch_add(&sharp, first + i, guess, values[1]);
        else if ((cosine < SHARP_BEND || sag > tolerance) &&
                 creases->segments->items[first + i].depth < SEGMENT_MAX_DEPTH)
            batch_add(&curved, first + i, guess, values[1]);
    }
    polish(sampler, sharp.guesses, sharp.count);
    for (int i = 0; i < sharp.count; i++) {
        Guess *guess = &sharp.guesses[i];
        Vec before = guess->vertex.position;
        place_crease(creases, &creases->segments->items[sharp.segments[i]], guess);
        if (!(vec_length(guess->vertex.position - before) < 0.25F * guess->reach))
            guess->vertex.position = before;
        set_middle(creases, sharp.segments[i], guess->vertex);
    }
    halve(creases, curved);
}

void feature_find_creases(const Sampler *sampler, const Complex *complex, Segments *segments,
                          Vertices *vertices) {
    Creases creases = {sampler, complex, segments, vertices};
    for (int first = 0, end; first < segments->count; first = end) {
        end = segments->count;
        refine_segments(&creases, first, end - first);
    }
}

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
    Vec origin = guess->planes[0].position, way = meet(guess->planes, origin, &weight);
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
    polish(sampler, guesses, count);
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
    polish(sampler, &polished, 1);
    if (place_corner(sampler->grid, &polished) &&
        vec_length(polished.vertex.position - guess->vertex.position) < sampler->grid->cell / 2)
        *guess = polished;
    return fabsf(*sampler_values(sampler, &guess->vertex.position, 1)) <=
           8 * sampler->grid->grain * guess->vertex.slope;
}

bool feature_restore_corners(const Sampler *sampler, Patch *patch) {
    const Grid *grid = sampler->grid;
    bool has_restored = false;
    for (int corner = 0; corner < patch->corner_count; corner++) {
        Vertex *vertex = &patch->vertices[patch->corners[corner]];
        Guess guess;
        if (!guess_missed_corner(grid, vertex,
                                 &patch->vertices[patch->corners[corner_next(corner)]], &guess) ||
            sampler_is_at_tangle(sampler, vertex->position, guess.vertex.position) ||
            !confirm_corner(sampler, &guess))
            continue;
        *vertex = guess.vertex;
        has_restored = true;
    }
    return has_restored;
}
