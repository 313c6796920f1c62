// Decides what to mesh and how finely. Functions that fail have reported why.
#pragma once

#include "base/diagnostics.h"
#include "mesh/sample/volume.h"

typedef struct {
    const Cpu *cpu;
    Diagnostics *diagnostics;
    Box bounds;
    double smallest_instance; // The longest side of its box.
    const Field *field;
} Plan;

// Measures the parts that have an end, and warns of the others. It needs no field.
bool plan_bounds(Plan *plan, const Frame *frame);

// The cell to use: the one that is wanted, or with 0 one that suits the scene. Fails with 0.
double plan_cell(const Plan *plan, double wanted);

// Whether the mesh of a sampled volume will fit in memory.
bool plan_check_size(const Plan *plan, const Volume *volume);

// Reports that the wanted cell gave no triangles.
void plan_report_no_surface(const Plan *plan, double wanted);
