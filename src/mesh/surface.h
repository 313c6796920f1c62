// The surface of one field, as triangles or as a flat outline. This knows nothing of scenes or
// files.
#pragma once

#include "mesh/attributes/materials.h"
#include "mesh/outline/outline.h"
#include "mesh/progress.h"
#include "mesh/simplify/balance.h"

typedef struct {
    const Field *field;
    Box bounds;
    bool is_flat;
    bool may_be_fractal; // As may a model from a shader, with its noise.
} Solid;

// Shrinks the box to where ranges allow a solid. Returns false if they allow none.
bool solid_tighten(Solid *solid);

typedef struct {
    const Cpu *cpu;
    Detail detail;              // Its `triangles` are left to `surface_finish`.
    const Materials *materials; // If they vary and the file will hold them; else NULL.
    Progress progress;
    bool keeps_vertices; // They stay on the surface, unrounded, though triangles then sag more.
} SurfaceOptions;

typedef struct {
    Arena *arena;
    Grid grid;
    SurfaceOptions options;
    Patch patch;        // In the grid's units.
    Outline outline;    // Of a flat solid, in the scene's.
    float pattern_cell; // The spacing at which materials were sampled.
    Balance balance;

    // If the solid had too much detail to follow: the cell at which that was stopped, and where.
    float stopped_cell;
    Vec stopped_at;
    // The same if only the search for small shapes was: the size of those that it may have missed.
    float unsearched_size;
    Vec unsearched_at;
    double fitting_cell; // If the given detail would not fit in memory, there is no surface.
    // Points of the true surface that are far from the mesh, one for each place.
    LIST(Vec) losses;
    int loss_count;
    struct Draft *draft; // Until it is finished.
} Surface;

// The patch or the outline may be empty.
Surface *surface_new(const Solid *solid, const SurfaceOptions *options);

// Gives a patch its final vertices, and at most so many triangles if that is not 0.
void surface_finish(Surface *surface, const Solid *solid, int max_triangles);

void surface_free(Surface *surface);
