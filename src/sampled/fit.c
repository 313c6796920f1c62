// From the sharpest corner on, each curve takes in as many points as it can. It is a parabola over
// its chord, whose height is fitted by least squares.
#include "sampled/fit.h"

#include <math.h>

// As a share of its chord, the height of an arch that the library can measure in one step.
#define HIGHEST_ARCH 0.12

typedef struct {
    Polyline ring;
    int start;
    double tolerance;
} Fitter;

static Vec2 point_at(const Fitter *fitter, int index) {
    return fitter->ring.items[(fitter->start + index) % fitter->ring.count];
}

static int sharpest_corner(Polyline ring) {
    int sharpest = 0;
    double greatest = 0;
    for (int i = 0; i < ring.count; i++) {
        Vec2 in = ring.items[i] - ring.items[(i + ring.count - 1) % ring.count];
        Vec2 out = ring.items[(i + 1) % ring.count] - ring.items[i];
        double turn = fabs(atan2(vec2_cross(in, out), vec2_dot(in, out)));
        if (turn > greatest) greatest = turn, sharpest = i;
    }
    return sharpest;
}

// A point of the ring, or for an odd number the middle of a piece, over a chord from 0 to 1.
static Vec2 over_chord(const Fitter *fitter, int halves, Vec2 from, Vec2 chord) {
    Vec2 point = (point_at(fitter, halves / 2) + point_at(fitter, (halves + 1) / 2)) / 2 - from;
    return (Vec2){vec2_dot(point, chord), vec2_cross(chord, point)} / vec2_dot(chord, chord);
}

// The height of the arch between two points as a share of its chord, or NaN if none fits.
static double arch_height(const Fitter *fitter, int first, int last) {
    Vec2 from = point_at(fitter, first), chord = point_at(fitter, last) - from;
    double slack = fitter->tolerance / vec2_length(chord), moment = 0, weight = 0, highest = 0;
    if (!(slack < 1e9)) return last == first + 1 ? 0 : NAN;
    for (int i = 2 * first + 1; i < 2 * last; i++) {
        Vec2 point = over_chord(fitter, i, from, chord);
        double shape = 4 * point[0] * (1 - point[0]);
        if (point[0] < -slack || point[0] > 1 + slack) return NAN;
        moment += shape * point[1];
        weight += shape * shape;
        highest = fmax(highest, fabs(point[1]));
    }
    if (highest <= slack / 2) return 0;
    double height = moment / weight;
    if (!(fabs(height) <= HIGHEST_ARCH)) return NAN;
    for (int i = 2 * first + 1; i < 2 * last; i++) {
        Vec2 point = over_chord(fitter, i, from, chord);
        if (fabs(point[1] - 4 * height * point[0] * (1 - point[0])) > slack) return NAN;
    }
    return height;
}

// Where a long straight side meets a curve, so that the side stays exactly where it is.
static bool ends_side(const Fitter *fitter, int index) {
    double in = vec2_length(point_at(fitter, index) - point_at(fitter, index - 1));
    double out = vec2_length(point_at(fitter, index + 1) - point_at(fitter, index));
    return fmax(in, out) > fmax(6 * fmin(in, out), 200 * fitter->tolerance);
}

// Doubles the reach while it fits, and then halves the step.
static int furthest_fit(const Fitter *fitter, int first, int limit) {
    int last = first + 1, step = 1;
    for (bool is_growing = true; step > 0; step = is_growing ? 2 * step : step / 2) {
        if (last + step <= limit && !isnan(arch_height(fitter, first, last + step)))
            last += step;
        else
            is_growing = false;
    }
    return last;
}

static Curve curve_between(Vec2 from, Vec2 to, double height) {
    if (height == 0) return (Curve){{{from[0], from[1]}, {to[0], to[1]}}, 2};
    Vec2 chord = to - from, control = (from + to) / 2 + 2 * height * (Vec2){-chord[1], chord[0]};
    return (Curve){{{from[0], from[1]}, {control[0], control[1]}, {to[0], to[1]}}, 3};
}

Contour fit_ring(Arena *arena, Polyline ring, double tolerance) {
    Fitter fitter = {ring, sharpest_corner(ring), tolerance};
    Contour contour = {0};
    for (int first = 0, limit = 0; first < ring.count;) {
        if (limit == first)
            for (limit++; limit < ring.count && !ends_side(&fitter, limit);) limit++;
        int last = furthest_fit(&fitter, first, limit);
        Vec2 from = point_at(&fitter, first), to = point_at(&fitter, last);
        if (vec2_length(to - from) > 0)
            LIST_PUSH(arena, &contour, curve_between(from, to, arch_height(&fitter, first, last)));
        first = last;
    }
    return contour;
}
