// Cone marching: a beam from one point, or along one direction, is cut across into 4 x 4 bundles,
// and one ray down the middle of each stands for the rest while it is far from the surface. In a
// tile that costs a sixteenth of what the rays' own steps would.
//
// Rays that look for the first hit then start where their bundle stopped. For all others the
// bundles go backwards from the far end, and the rays end where those stopped.
#include <assert.h>

#include "cpu/trace/beam.h"

enum {
    SIDE = 4,
    BUNDLES = SIDE * SIDE,
    BUNDLE_VECTORS = BUNDLES / LANES,
    MAX_STEPS = 100,
    MIN_RAYS_SERVED = 40, // Fewer take a step by themselves at about the same cost.
    SHORTEST_TAPE = 13,   // The steps of a simpler shape cost less than the bundles do.
};

// In radii of a bundle: how far from the surface its middle ray must be to stand for the others,
// and where it aims to stop. The room is for formulas that are a little steeper than they claim.
#define LEAST_ROOM 1.5F
#define AIMED_ROOM 1.8F

// The sine of the widest angle between a ray and its beam.
#define WIDEST_CONE 0.3F

// Axes across and along the beam, and where the rays lie on them. Across, that is the direction if
// they share their origin, and otherwise the origin.
typedef struct {
    Slot places[3];
    float axes[3][3];
    float low[3], high[3];
} Section;

// Distances along a bundle are negated if it goes backwards.
typedef struct {
    Floats origin[3], direction[3];
    Floats at;         // The next sample.
    Floats last, room; // The last sample that stood, and its safe step.
    Floats proved;     // The bundle is empty up to here.
    Floats side;
    Mask runs;
} Bundles;

static void set_cross(float out[3], const float a[3], const float b[3]) {
    for (int i = 0; i < 3; i++)
        out[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

static float normalize(float v[3]) {
    float length = sqrtf(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    for (int i = 0; i < 3; i++) v[i] /= length;
    return length;
}

// Cameras are mostly upright, so a level axis follows the rows of a tile.
static void set_axes(Section *section, const Beam *beam, const float *data) {
    const float *turn = data + DATA_TO_LOCAL;
    memcpy(section->axes[2], beam->direction, sizeof beam->direction);
    normalize(section->axes[2]);
    for (int up = 1; up >= 0; up--) {
        set_cross(section->axes[0], section->axes[2],
                  (float[]){turn[up], turn[4 + up], turn[8 + up]});
        if (normalize(section->axes[0]) > 0.1F) break;
    }
    set_cross(section->axes[1], section->axes[0], section->axes[2]);
}

static void cut_across(Section *section, const Marcher *marcher, const Beam *beam) {
    set_axes(section, beam, marcher->data);
    int from = marcher->has_one_origin ? MARCH_DIRECTION : MARCH_ORIGIN;
    const float *middle = marcher->has_one_origin ? beam->direction : beam->origin;
    int vectors = vectors_for(marcher->count);
    assert(vectors > 0);
    for (int i = 0; i < 3; i++) {
        const float *axis = section->axes[i];
        float weight = i == 2 && marcher->has_one_origin ? 0 : 1;
        for (int v = 0; v < vectors; v++)
            vectors_of(&section->places[i])[v] =
                weight * ((FIELD(from)[v] - middle[0]) * axis[0] +
                          (FIELD(from + 1)[v] - middle[1]) * axis[1] +
                          (FIELD(from + 2)[v] - middle[2]) * axis[2]);
        slot_range(&section->places[i], marcher->count, &section->low[i], &section->high[i]);
    }
}

static float cell_size(const Section *section, int axis) {
    return (section->high[axis] - section->low[axis]) / SIDE;
}

// Leaves each ray's bundle in `numbers`, and returns a bit for each bundle that has a ray.
static unsigned number_rays(Section *section, int count, Mask *numbers) {
    Mask present = {0};
    for (int v = 0; v < vectors_for(count); v++) {
        Floats number = splat(0);
        for (int axis = 1; axis >= 0; axis--) {
            Floats cell = (vectors_of(&section->places[axis])[v] - section->low[axis]) *
                          (1 / cell_size(section, axis));
            number = number * SIDE + whole_below(lesser(greater(cell, splat(0)), splat(SIDE - 1)));
        }
        numbers[v] = __builtin_convertvector(number, Mask);
        present |= ((Mask){0} + 1) << numbers[v];
    }
    unsigned bits = 0;
    EACH_LANE (lane) bits |= (unsigned)present[lane];
    return bits;
}

static void aim(Bundles *bundles, int v, const Section *section, const Beam *beam, bool is_cone) {
    Floats number = lane_numbers() + (float)(v * LANES), row = whole_below(number / SIDE);
    Floats x = section->low[0] + (number - SIDE * row + 0.5F) * cell_size(section, 0);
    Floats y = section->low[1] + (row + 0.5F) * cell_size(section, 1);
    Floats z = is_cone ? root(1 - x * x - y * y) : splat(1);
    for (int i = 0; i < 3; i++) {
        Floats across = x * section->axes[0][i] + y * section->axes[1][i];
        bundles->origin[i] = beam->origin[i] + (is_cone ? splat(0) : across);
        bundles->direction[i] = z * section->axes[2][i] + (is_cone ? across : splat(0));
    }
}

// Takes the sample at `at`, where the bundle has this radius and the safe step is `room`. The next
// lies where its sphere will just meet this one's if the slope holds. One that fails is taken again
// at the end of what is proved.
static inline void advance(Bundles *bundles, Floats room, Floats radius, float end) {
    Floats at = bundles->at, chord = root(greater(room * room - radius * radius, splat(0)));
    Mask stands = bundles->runs & (room > LEAST_ROOM * radius) & (at - chord <= bundles->proved);
    Mask retries = bundles->runs & ~stands & (at > bundles->proved);
    Floats slope = (room - bundles->room) / (at - bundles->last);
    slope = lesser(greater(slope, splat(-1)), splat(0.5F));
    Floats stride = lesser(chord * (1 + 0.8F * (1 + slope) / (1 - slope)),
                           (room - AIMED_ROOM * radius) / greater(-slope, splat(0.1F)));
    bundles->proved = choose(stands, at + chord, bundles->proved);
    bundles->last = choose(stands, at, bundles->last);
    bundles->room = choose(stands, room, bundles->room);
    bundles->at = choose(stands, lesser(at + stride, splat(end)), bundles->proved);
    bundles->runs = retries | (stands & (stride > radius) & (bundles->proved < end));
}

// How the bundles are marched.
typedef struct {
    float sense; // -1 for backwards.
    float start, end;
    float radius, flare; // A bundle's radius is the first, and the second for each unit of length.
    float earliest;      // The least that a ray's own t lags behind its bundle's.
} Course;

static Course course_of(const Marcher *marcher, const Section *section, float first, float last) {
    float size = hypotf(cell_size(section, 0), cell_size(section, 1)) / 2;
    first += section->low[2];
    last += section->high[2];
    bool is_cone = marcher->has_one_origin, is_forward = marcher->errand == ERRAND_HIT;
    // Directions lie further apart than their shadows on the section.
    return (Course){is_forward ? 1 : -1,
                    is_forward ? first : -last,
                    is_forward ? last : -first,
                    is_cone ? 0 : size,
                    is_cone ? size / sqrtf(1 - WIDEST_CONE * WIDEST_CONE) : 0,
                    section->low[2]};
}

static inline Floats place_of(const Bundles *bundles, int axis, float sense) {
    return mul_add(bundles->direction[axis], sense * bundles->at, bundles->origin[axis]);
}

static void march_bundles(Bundles *all, const Course *course, const Marcher *marcher,
                          const Beam *beam, const Tape *distance, int fewest) {
    for (int steps = 0, running = BUNDLES; running >= fewest && steps < MAX_STEPS; steps++) {
        for (int v = 0; v < BUNDLE_VECTORS; v++)
            for (int i = 0; i < 3; i++)
                FIELD(MARCH_POINT + i)[v] = place_of(&all[v], i, course->sense);
        run_kernel(marcher->tracer, marcher->instance, distance, BUNDLES);
        running = 0;
        for (int v = 0; v < BUNDLE_VECTORS; v++) {
            Floats step = FIELD(MARCH_STEP)[v];
            if (steps == 0 && marcher->march == MARCH_HIT)
                all[v].side = choose(step < 0, splat(-1), splat(1));
            Floats furthest = course->sense * all[v].at + absolute(step);
            advance(&all[v],
                    all[v].side * step - beam_reach(marcher, beam, furthest - course->earliest),
                    course->radius + course->flare * furthest, course->end);
            running += __builtin_popcount(bits_of(all[v].runs));
        }
    }
}

// A ray starts at a sample, where it is known to be clear, but ends where the proof does.
static void trim_rays(Marcher *marcher, const Bundles *all, const Course *course, Section *section,
                      const Mask *numbers) {
    _Alignas(Floats) float stops[BUNDLES];
    for (int v = 0; v < BUNDLE_VECTORS; v++)
        ((Floats *)stops)[v] = choose(all[v].proved >= course->end, splat(INFINITY),
                                      course->sense > 0 ? all[v].last : all[v].proved);
    for (int v = 0; v < vectors_for(marcher->count); v++) {
        Floats stop;
        EACH_LANE (lane) stop[lane] = stops[numbers[v][lane]];
        stop = course->sense * stop - vectors_of(&section->places[2])[v];
        if (course->sense > 0)
            FIELD(MARCH_X)[v] = greater(stop, FIELD(MARCH_X)[v]);
        else
            FIELD(MARCH_END)[v] = lesser(stop, FIELD(MARCH_END)[v]);
    }
}

void trim_by_bundles(Marcher *marcher, const Beam *beam, const Tape *distance, float first,
                     float last) {
    const float *widths = beam->direction_width;
    if (distance->length < SHORTEST_TAPE || marcher->has_one_origin == marcher->has_one_direction ||
        !(widths[0] + widths[1] + widths[2] < WIDEST_CONE / 2))
        return;
    Section section;
    Mask numbers[VECTORS];
    cut_across(&section, marcher, beam);
    unsigned present = number_rays(&section, marcher->count, numbers);
    Course course = course_of(marcher, &section, first, last);
    Bundles all[BUNDLE_VECTORS];
    for (int v = 0; v < BUNDLE_VECTORS; v++) {
        aim(&all[v], v, &section, beam, marcher->has_one_origin);
        all[v].at = all[v].last = all[v].proved = splat(course.start);
        all[v].room = splat(INFINITY);
        all[v].side = splat(1);
        EACH_LANE (lane) all[v].runs[lane] = -(int)(present >> (v * LANES + lane) & 1);
    }
    int fewest = (MIN_RAYS_SERVED * __builtin_popcount(present) - 1) / marcher->count + 1;
    march_bundles(all, &course, marcher, beam, distance, fewest);
    trim_rays(marcher, all, &course, &section, numbers);
}
