// Steps through a formula that nothing is stated for. Not for use outside this folder.
#pragma once

#include "scene/steps/measure.h"

// How far a ray steps through a film, and how far off the solid is taken to be there, as shares of
// the cutter's size.
#define FILM_STEP 2e-3
#define FILM_CLEARANCE 0.2

// A number that depends on a variable for the point.
typedef struct {
    const Node *variable, *value;
} Formula;

// DISTANCE_STEP and DISTANCE_CLEARANCE.
typedef struct {
    const Node *step, *clearance;
} Paces;

typedef struct {
    const Node *value, *slope;
} Local;

// A formula at a point, and its slope there by differences, for a shape of about this size.
Local estimate_locally(SceneBuilder *builder, Formula formula, const Node *point, double size);

// In both, `region` holds all of the surface that matters, and may be live.
Slopes estimate_slopes(SceneBuilder *builder, Formula formula, const Bounds *region);
Paces estimate_paces(SceneBuilder *builder, Formula formula, const Node *point,
                     const Bounds *region);
