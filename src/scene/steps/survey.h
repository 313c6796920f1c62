// Seeded samples of a formula's value and slope in a region. Not for use outside this folder.
#pragma once

#include "scene/bounds/evaluator.h"
#include "scene/steps/measure.h"

// Lengths, as shares of the region's size.
#define SURVEY_SPACING 1e-7 // Of a gradient.
#define SURVEY_CHORD 2e-3 // Steepness over less than this cannot hide anything that would be seen.

// On any slope that is measured.
#define SURVEY_MARGIN 1.1

typedef struct {
    double point[3], gradient[3];
    double value, slope;
    double steepness; // The slope, unless it is less along a chord.
    int setting;
    bool is_on_surface;
    bool is_guided; // From a seam, and so no fair sample of the surface.
} Sample;

typedef struct {
    Evaluator *evaluator;
    const Bounds *region;
    double size;
    Cuboid focus; // Around the surface, if that fills little of the region. Otherwise it is empty.
    Cuboid ends;  // Around the ends of the latest walks.
    LIST(Sample) samples;
} Survey;

// Fills in the samples.
void survey_walk(Survey *survey);

// Where the try with this number takes place, and with which setting of time and the params.
Cuboid survey_cuboid(const Survey *survey, int number);
int survey_setting(const Survey *survey, int number);
void survey_choose(Survey *survey, int setting);

// At the chosen setting. It gives false where there is no slope.
bool survey_sample(Survey *survey, const double point[3], int setting, Sample *sample);

bool survey_holds(const Survey *survey, const double point[3]);

// Moves a point by a random length, from the shortest chord up to a share of the size.
void survey_scatter(Survey *survey, double point[3], double share);

// breaks.c: finds `jump` and `jump_spacing`, and raises `steepest` to what the jumps add up to.
void survey_jumps(Survey *survey, Slopes *slopes);
