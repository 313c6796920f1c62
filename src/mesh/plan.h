// Decides what to mesh and how finely. Functions that fail have reported why.
#pragma once

#include "base/diagnostics.h"
#include "mesh/volume.h"

// The box around the parts that have an end. Warns of the others.
bool plan_bounds(const Frame *frame, Diagnostics *diagnostics, Box *bounds);

typedef struct {
    const Field *field;
    Box bounds;
    Pool *pool;
    Diagnostics *diagnostics;
} Plan;

// The cell to use: the one that is wanted, or with 0 one that suits the scene. Fails with 0.
double plan_cell(const Plan *plan, double wanted);

// Reports that the wanted cell gave no triangles.
void plan_report_no_surface(const Plan *plan, double wanted);
