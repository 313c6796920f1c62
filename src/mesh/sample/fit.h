// Tells from samples how simple the surface is in each eighth of a cube.
#pragma once

#include "mesh/sample/sampler.h"

// One face is a smooth sheet, two are a crease, a wall or a gap, and three are a corner.
enum { FIT_MAX_FACES = 3, FIT_FAILED };

// The cosine between two faces from which they are a wall or a gap.
#define FIT_OPPOSED (-0.9F)

typedef struct FitFaces {
    int count; // Or FIT_FAILED, if the cell must be split.
    Vec points[FIT_MAX_FACES], normals[FIT_MAX_FACES];
    float slack; // How far the faces may be from those planes.
} FitFaces;

typedef struct {
    FitFaces faces;
    bool is_clear;    // Its one face passes the cell by.
    int spot_count;   // 0 or 2.
    Vec spots[2];     // Places on the surface, or between two faces, far apart.
    Vec foot;         // A place where the field is zero.
    bool has_speck;   // The field nears zero at something too small for the samples to hit.
    bool is_missed;   // The surface runs through `foot`, though all samples are on one side.
    float leaf_count; // If it failed for its curvature alone, how many leaves it will need.
} Fit;

// Whether a cell has no faces but those of a larger one.
bool fit_is_within(const Fit *fit, const FitFaces *outer);

// Fills in the fits of the children whose bits are set in `wanted`.
void fit_children(const Sampler *sampler, GridIndex low, int bits, unsigned wanted, Fit fits[8]);
