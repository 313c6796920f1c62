// A formula of the point, ready to be tried at points and over boxes while a script compiles. Not
// for use outside this folder.
#pragma once

#include "formula/program.h"
#include "scene/cuboid.h"

// A number that a formula depends on besides the point: time, a param or a variable.
typedef struct {
    int slot; // Among the uniforms, or -1 for a variable.
    double present;
    Interval ever, allowed; // All its values, and those that are tried.
} Unknown;

typedef struct {
    Modeller *modeller;
    Arena *arena;
    const Program *program;
    double cost; // Of one run, in instructions, with each trip of a loop counted.
    int width;
    bool uses_axis[3];
    LIST(Unknown) unknowns;
    uint64_t key; // The same for samplers that must give the same answers.
    uint64_t seed;
    double *inputs, *values; // `values` holds each instruction's value at the last point.
    double *results;
    Interval *input_ranges, *ranges;
} Sampler;

// `point` is a variable. The unknowns start at their present values, and may have any.
Sampler *sampler_new(Modeller *modeller, const Node *point, const Node *formula);
// For values alone: `sampler_value` gives the first, and leaves them all in `results`.
Sampler *sampler_of_many(Modeller *modeller, const Node *point, const Node *const *formulas,
                         int count);
void sampler_free(Sampler *sampler);

double sampler_value(Sampler *sampler, const double point[3]);
Interval sampler_range(Sampler *sampler, const Cuboid *cuboid);

// Gives the gradient's length, by differences over `spacing` from the value at the point.
double sampler_gradient(Sampler *sampler, const double point[3], double value, double spacing,
                        double gradient[3]);

// Sets the unknowns for `sampler_value`: setting 0 is the present, 1 and 2 are the ends of what is
// allowed, and the others are random. Unless `goes_far`, one with no end stays near the present.
void sampler_choose(Sampler *sampler, int setting, bool goes_far);

// From a fixed seed, so a script always compiles to the same scene.
double sampler_random(Sampler *sampler, double low, double high);
void sampler_random_point(Sampler *sampler, const Cuboid *cuboid, double point[3]);

// How many of `wanted` tries to make: fewer for a long formula, and after many others.
int sampler_effort(const Sampler *sampler, int wanted);
