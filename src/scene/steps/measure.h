// What sampling shows about a formula's slope. Not for use outside this folder.
#pragma once

#include "scene/operands/operand.h"

typedef struct {
    Bounds region;                              // What was measured.
    double size;                                // Its length, or a usual one where it is endless.
    double steepest;                            // Anywhere in it, with a margin.
    double typical, flattest, surface_steepest; // On the surface.
    double deepest; // The longest step inside, where it is steeper than that; or INFINITY.
    // Whether no one number will do for the slope. Along a step, it then grows by at most
    // `curvature` for each unit.
    bool is_uneven;
    double curvature;
    double jump;         // The greatest break in the values, or 0.
    double jump_spacing; // How far apart breaks lie.
    bool is_level;       // No sample had a slope.
    bool is_steeper_outside;
    bool is_undefined_at_origin;
} Slopes;

// How much steeper than at its start a step takes an uneven formula to be.
#define SLOPES_LOCAL_MARGIN 1.25

// `point` is the variable that `formula` depends on.
Slopes slopes_measure(SceneBuilder *builder, const Node *point, const Node *formula,
                      const Bounds *region);

// The power of the distance from the origin that the slope grows by, far from there. It is one less
// than a polynomial's degree, and 0 for a distance.
int slopes_growth(SceneBuilder *builder, const Node *point, const Node *formula);
