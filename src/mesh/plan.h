// Decides what of a scene is meshed, and says what went wrong or was lost.
#pragma once

#include "base/diagnostics.h"
#include "mesh/surface.h"

// Whether a scene has shapes of the right kind. Warns of the endless ones, which are left out.
bool plan_check_scene(const Scene *scene, bool wants_flat, Diagnostics *diagnostics);

void plan_report_endless(const Instance *instance, Diagnostics *diagnostics);

// The box of the instances that have an end.
Box plan_bounds(const Frame *frame);

// Whether the detail suits the solid, before and after it is meshed. If not, this reports why.
bool plan_check_detail(const Solid *solid, Detail detail, Diagnostics *diagnostics);
bool plan_check_memory(const Surface *surface, Diagnostics *diagnostics);

// Warns of detail that is not in the mesh.
void plan_report_losses(const Surface *surface, Diagnostics *diagnostics);

// The distance to the instances that have an end. An instance whose formula only falls towards
// zero, as many fractals' estimates do, is given a thickness, of at least the cell.
const Function *unsigned_thicken(const Frame *frame, double cell, const Cpu *cpu);
