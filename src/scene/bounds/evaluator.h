// A formula of the point, ready to be tried at points and over boxes while a script compiles. Not
// for use outside this folder.
#pragma once

#include "ir/program/program.h"
#include "scene/bounds/cuboid.h"

// A number that a formula depends on besides the point: time, a param or a variable.
typedef struct {
    int slot; // Among the uniforms, or -1 for a variable.
    double present;
    Interval ever, allowed; // All its values, and those that are tried.
} Unknown;

typedef struct {
    SceneBuilder *builder;
    Arena *arena;
    const Program *program;
    double cost; // Of one run, in instructions, with each trip of a loop counted.
    int width;
    bool uses_axis[3];
    LIST(Unknown) unknowns;
    uint64_t key; // The same for evaluators that must give the same answers.
    uint64_t seed;
    double *inputs, *values; // `values` holds each instruction's value at the last point.
    double *results;
    Interval *input_ranges, *ranges;
} Evaluator;

// `point` is a variable. The unknowns start at their present values, and may have any.
Evaluator *evaluator_new(SceneBuilder *builder, const Node *point, const Node *formula);
// For values alone: `evaluator_value` gives the first, and leaves them all in `results`.
Evaluator *evaluator_of_many(SceneBuilder *builder, const Node *point, const Node *const *formulas,
                             int count);
void evaluator_free(Evaluator *evaluator);

double evaluator_value(Evaluator *evaluator, const double point[3]);
Interval evaluator_range(Evaluator *evaluator, const Cuboid *cuboid);

// Gives the gradient's length, by differences over `spacing` from the value at the point.
double evaluator_gradient(Evaluator *evaluator, const double point[3], double value, double spacing,
                          double gradient[3]);

// Sets the unknowns for `evaluator_value`: setting 0 is the present, 1 and 2 are the ends of what
// is allowed, and the others are random. Unless `goes_far`, one with no end stays near the present.
void evaluator_choose(Evaluator *evaluator, int setting, bool goes_far);

// From a fixed seed, so a script always compiles to the same scene.
double evaluator_random(Evaluator *evaluator, double low, double high);
void evaluator_random_point(Evaluator *evaluator, const Cuboid *cuboid, double point[3]);

// How many of `wanted` tries to make: fewer for a long formula, and after many others.
int evaluator_effort(const Evaluator *evaluator, int wanted);
