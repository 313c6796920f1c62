// The vector code in simd/ and trace/ is built once for each instruction set, and each build is an
// engine.
#pragma once

#include "cpu/render.h"
#include "cpu/routines.h"
#include "cpu/tape/pruner.h"

enum { TILE_SIDE = 16, TILE_PIXELS = TILE_SIDE * TILE_SIDE };

// Everything that one thread needs to trace rays.
typedef struct Tracer Tracer;

struct Engine {
    const char *name;
    int lanes;
    const struct Target *target; // What tapes are compiled for, or NULL.

    // Runs a tape that has no queries on the first `count` lanes.
    void (*run)(const Tape *tape, Slot *slots, const float *operands, int count);
    // Runs the pruner's tape on intervals.
    void (*find_ranges)(Pruner *pruner, const float *operands);

    Tracer *(*tracer_new)(Arena *arena, const Routines *routines);
    // Draws the job's share of the tile whose top left pixel is at (x, y). Returns whether this
    // tracer has ever met a shape other than a plane.
    bool (*draw_tile)(Tracer *tracer, const Frame *frame, const RenderJob *job, int x, int y);
    // Runs a tape that may ask queries on one lane.
    void (*ask)(Tracer *tracer, const Frame *frame, const Tape *tape, Slot *slots);
    // For at most as many points as a tile has.
    void (*paint)(Tracer *tracer, const Frame *frame, const float (*points)[3],
                  const float (*normals)[3], int count, SurfaceSample *samples);
};

// Where to gather machine code for this engine, or NULL if it runs none.
Assembly *engine_assembly(const Engine *engine, Arena *arena);
