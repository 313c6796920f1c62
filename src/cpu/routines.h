// The tapes that draw a scene, and the slots in which each takes and leaves its values.
#pragma once

#include "base/pool.h"
#include "cpu/tape.h"
#include "scene/frame.h"

enum { RAY_NUMBERS = 3 + 3 + 3 + 4 };

// The slots of a batch of pixels.
enum {
    PIXEL_X,
    PIXEL_Y,
    PIXEL_SUM = 2,   // Four: the exposed samples so far, or at last the finished pixel.
    PIXEL_LIGHT = 6, // Four: the light of the present sample. Further rays follow it.
};

// The slots of a batch of further rays: the ray, then its light and its own further rays.
enum { BOUNCE_RAY = 0, BOUNCE_LIGHT = RAY_NUMBERS, LIGHT_NUMBERS = 4 };

// The slots in which a part's distance is worked out, and rays walk through it.
enum {
    WALK_POINT = 0, // Three.
    WALK_STEP = 3,
    WALK_CLEARANCE,
    WALK_RUNNING,
    // From here on they belong to a ray, and move with it when the batch is packed.
    WALK_LANE, // The ray's place in its query.
    WALK_X,
    WALK_Y,
    WALK_Z,
    WALK_W,
    WALK_ORIGIN,                      // Three.
    WALK_DIRECTION = WALK_ORIGIN + 3, // Three.
    WALK_TOLERANCE = WALK_DIRECTION + 3,
    WALK_END,
    WALK_SPREAD,
    WALK_SLOTS
};

// A walk's tape takes these from the part's row, and from the stretch of the ray in hand.
enum { WALK_BOX = 0, WALK_GLOW_REACH = 6, WALK_PAUSE, WALK_OPERANDS };

// The slots in which a material is worked out.
enum { PAINT_POINT = 0, PAINT_NORMAL = 3, PAINT_UV = 6, PAINT_FIELDS = 8 };

typedef struct {
    const Scene *scene;
    const Tape *first;  // pixel, operand sample -> light, further rays
    const Tape *bounce; // ray -> light, further rays. NULL in a scene without further rays.
    const Tape *expose; // sum, light -> sum
    const Tape *encode; // pixel, sum, operand 1 / samples -> finished pixel in the sum's place
    const Tape *walks[WALK_COUNT]; // Takes one step where the ray is running.
    const Tape *shadow_walk;       // A hit walk that need not find where the hit is.
    const Tape **kernels;          // For each of the scene's.
    LIST(const Tape *) all;
    int shading_slots, part_slots, longest_kernel;
    float span;        // The sides of the scene's box, added up.
    bool counts_steps; // Shading reads the third result of a trace.
    bool skips;        // False only to test that skipping work never changes the picture.
} Routines;

// Where one thread makes tapes. They get twins if there is an assembly.
typedef struct {
    Arena *arena;
    Assembly *assembly;
} Workshop;

// Takes a workshop for each of the pool's threads.
Routines *routines_new(Arena *arena, const Scene *scene, Pool *pool, const Workshop *workshops);

// pixel -> the part that is seen there and the point on it, in the slots of the light.
const Tape *routines_pick(Arena *arena, const Routines *routines);

void routines_print(const Routines *routines, FILE *stream);
