// A formula of the point, ready to be run at points and over boxes while a script compiles. Not for
// use outside src/scene.
#pragma once

#include "ir/analysis/enclosure.h"
#include "scene/bounds/cuboid.h"

// A number that a formula depends on besides the point: time, a param or a variable.
typedef struct {
    int slot; // Among the uniforms, or -1 for a variable.
    double present;
    Interval allowed; // At first, every value that it can ever have.
} Unknown;

typedef struct {
    SceneBuilder *builder;
    Arena *arena;
    const Program *program;
    const Function *function;
    Enclosure *enclosure; // NULL until `evaluator_enclosure`, since it is far larger than the rest.
    double cost;          // Of one run, in instructions, with each trip of a loop counted.
    int width;
    bool uses_axis[3];
    LIST(Unknown) unknowns; // The variables come first.
    uint64_t key;           // The same for evaluators that must give the same answers.
    uint64_t seed;
    float *uniforms;
    double *inputs, *values;
    Interval *input_ranges;
} Evaluator;

// `point` is a variable. Values are worked out with the unknowns as they are at present, and ranges
// with all that is allowed.
Evaluator *evaluator_new(SceneBuilder *builder, const Node *point, const Node *formula);
void evaluator_free(Evaluator *evaluator);

double evaluator_value(Evaluator *evaluator, const double point[3]);
Interval evaluator_range(Evaluator *evaluator, const Cuboid *cuboid);

Enclosure *evaluator_enclosure(Evaluator *evaluator);

// The range of each of the enclosure's instructions over all space.
const Interval *evaluator_ranges_everywhere(Evaluator *evaluator);

// Gives the gradient's length, by differences over `spacing` from the value at the point.
double evaluator_gradient(Evaluator *evaluator, const double point[3], double value, double spacing,
                          double gradient[3]);

// From a fixed seed, so a script always compiles to the same scene.
double evaluator_random(Evaluator *evaluator, Interval range);
void evaluator_random_point(Evaluator *evaluator, const Cuboid *cuboid, double point[3]);

// Sets an unknown for `evaluator_value`.
void evaluator_set(Evaluator *evaluator, const Unknown *unknown, double value);

// A quantile of the slopes at random points of a box. It only ever decides what is quickest, or
// what to trust of a fractal or a model.
double evaluator_typical_slope(Evaluator *evaluator, const Bounds *bounds, double quantile);

// A slope that most of the surface in a box exceeds, or 1 if none is found. It only serves shading.
double evaluator_gentle_slope(Evaluator *evaluator, const Bounds *bounds);
