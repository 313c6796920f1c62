// Creases are found on the faces of the tetrahedra, as in Ho et al., "Cubical Marching Squares"
// (2005), so that each triangle stays in its own tetrahedron.
//
// The field has the last word. The planes of a sharp edge meet on the surface, while those of a
// tight curve, or of two edges in a row, meet off it. Such a segment is halved and tried again.
#include "mesh/contour/guess.h"

// The cosine beyond which a segment that bends is always halved.
#define SHARP_BEND 0.77F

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
    Vec middle = middle_of(creases->vertices, segment),
        way = planes_meet(guess->planes, middle, &weight);
    way /= copysignf(fabsf(weight) + 1e-6F, weight);
    guess->vertex.position =
        within_face(creases->complex, segment, guess->planes[2].normal, middle, way);
}

static Guess guess_crease(const Creases *creases, const Segment *segment) {
    const Point *points = creases->complex->points.items;
    Guess guess =
        guess_from(creases->vertices->items, (int[]){segment->from, segment->to}, RANK_CREASE);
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
    Vec way = vec_unit(planes_meet(guess->planes, middle, &weight));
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
        brackets[count++] = bracket_between(ends[i], values[i], middle, batch.values[i]);
    }
    const SurfacePoint *points = roots_describe(sampler, brackets, count);
    for (int i = 0; i < count; i++) {
        const Vertex *guessed = &batch.guesses[chosen[i]].vertex;
        int segment = batch.segments[chosen[i]];
        set_middle(creases, segment, vertex_of(&points[i], guessed->key, guessed->seam_bits));
        for (int half = 0; half < 2; half++) add_half(creases, segment, half);
    }
}

static float miss_of(const Guess *guess) {
    float miss = 0;
    for (const Plane *plane = guess->planes; plane < guess->planes + 2; plane++)
        miss = fmaxf(miss, fabsf(vec_dot(guess->vertex.position - plane->position, plane->normal)));
    return miss;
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
        miss = fmaxf(miss, miss_of(guess) - sampler->grid->thinnest);
        // A sharper crease may miss by more, since the faces that meet there may be curved.
        float allowed = 0.3F * sag + 0.03F * (1 - cosine) * guess->reach + 4 * sampler->grid->grain;
        if (miss <= fminf(allowed, tolerance))
            batch_add(&sharp, first + i, guess, values[1]);
        else if ((cosine < SHARP_BEND || sag > tolerance) &&
                 creases->segments->items[first + i].depth < SEGMENT_MAX_DEPTH)
            batch_add(&curved, first + i, guess, values[1]);
    }
    guesses_polish(sampler, sharp.guesses, sharp.count);
    for (int i = 0; i < sharp.count; i++) {
        Guess *guess = &sharp.guesses[i];
        Vec before = guess->vertex.position;
        place_crease(creases, &creases->segments->items[sharp.segments[i]], guess);
        if (!(vec_length(guess->vertex.position - before) < 0.25F * guess->reach))
            guess->vertex.position = before;
        guess->vertex.miss = miss_of(guess);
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
