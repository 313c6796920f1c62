// The tapes that draw a scene, and the slots in which each takes and leaves its values.
#pragma once

#include "base/pool.h"
#include "cpu/tape/tape.h"
#include "scene/frame.h"

enum { RAY_MAX_NUMBERS = 3 + 3 + 3 + 4 + 4 };

// The slots of a batch of pixels.
enum {
    PIXEL_X,
    PIXEL_Y,
    PIXEL_SAMPLE = 2, // Only for `mixed`.
    PIXEL_SUM = 2,    // Four: the exposed samples so far, or at last the finished pixel.
    PIXEL_LIGHT = 6,  // Four: the light of the present sample. Further rays follow it.
};

// The slots of a batch of further rays: the ray, then its light and its own further rays.
enum { BOUNCE_RAY = 0, BOUNCE_LIGHT = RAY_MAX_NUMBERS, LIGHT_NUMBERS = 4 };

// The slots in which an instance's distance is worked out, and rays march through it.
enum {
    MARCH_POINT = 0, // Three.
    MARCH_AHEAD = 3, // Three: a trial segment or a ray's direction. Or four, for a normal.
    MARCH_SHARE = 6, // Four: what a kernel gives.
    MARCH_BORDER,
    MARCH_STEP,
    MARCH_CLEARANCE,
    MARCH_RUNNING,
    // From here on they belong to a ray, and move with it when the batch is packed.
    MARCH_LANE, // The ray's place in its query.
    MARCH_X,
    MARCH_Y,
    MARCH_Z,
    MARCH_W,
    MARCH_DARKEST,                      // The t where a penumbra last grew darker.
    MARCH_ORIGIN,                       // Three.
    MARCH_DIRECTION = MARCH_ORIGIN + 3, // Three.
    MARCH_TOLERANCE = MARCH_DIRECTION + 3,
    MARCH_END,
    MARCH_SPREAD,
    MARCH_SLOTS
};

// The slots of a ranged kernel's cones, which are marched apart from the rays.
enum { CONE_POINT = 0, CONE_AHEAD = 3, CONE_START_WIDTH = 6, CONE_END_WIDTH = 9, CONE_SHARE = 12 };

// A march's tape takes these from the instance's row, and from the marcher.
enum { MARCH_BOX = 0, MARCH_GLOW_REACH = 6, MARCH_PAUSE, MARCH_STEPS_TAKEN, MARCH_OPERANDS };

// The slots in which a material is worked out.
enum { PAINT_POINT = 0, PAINT_NORMAL = 3, PAINT_VIEW = 6, PAINT_UV = 9, PAINT_FIELDS = 11 };

// What a ray marches for. The first three are those of `March`.
typedef enum { ERRAND_HIT, ERRAND_PENUMBRA, ERRAND_GLOW, ERRAND_ANY_HIT, ERRAND_COUNT } Errand;

static inline March march_of(Errand errand) {
    return errand == ERRAND_ANY_HIT ? MARCH_HIT : (March)errand;
}

// The tapes of a kernel's further functions, where it has them.
typedef struct {
    const Tape *hit, *penumbra; // Its segment, without and with the clearance.
    const Tape *value;          // Only the formula of the segment, to be run on intervals.
    const Tape *cone, *normal, *ray;
    const Tape *mapped; // The kernel's own, if its instances are to have atlases.
} FurtherTapes;

typedef struct {
    const Scene *scene;
    const Tape *first; // pixel, operand sample -> light, further rays
    const Tape *mixed; // As `first`, with a sample for each lane. NULL unless sampling is adaptive.
    const Tape
        *lookout; // corner -> the scene's `lookout`, in the first slot of the light. Likewise.
    const Tape *bounce;       // ray -> light, further rays. NULL in a scene without further rays.
    const Tape *expose;       // sum, light -> sum. In full light: layers -> layers, after them.
    const Tape *emit, *carry; // As `first` and `bounce`, for photons; or NULL.
    const Tape *encode; // pixel, sum, operand 1 / samples -> finished pixel in the sum's place
    // Each takes one step where the ray is running. Only those that the scene needs are made.
    const Tape *marches[ERRAND_COUNT][KERNEL_MARCH_TRAITS + 1];
    const Tape **kernels;  // For each of the scene's.
    FurtherTapes *further; // Likewise.
    LIST(const Tape *) all;
    int ray_numbers, photon_numbers; // In one ray.
    int shading_slots, instance_slots, longest_kernel;
    unsigned epoch;    // Counts the times that the uniforms were set.
    float span;        // The sides of the scene's box, added up.
    bool has_marches;  // Otherwise every ray is solved for.
    bool counts_steps; // Shading reads the third result of a trace.
    bool skips;        // False only to test that skipping work never changes the picture.
} Routines;

// Where one thread makes tapes. They get compiled tapes if there is an assembly.
typedef struct {
    Arena *arena;
    Assembly *assembly;
} TapeFactory;

// Takes a factory for each of the pool's threads.
Routines *routines_new(Arena *arena, const Scene *scene, Pool *pool, const TapeFactory *factories);

// pixel -> the instance that is seen there and the point on it, in the slots of the light.
const Tape *routines_pick(Arena *arena, const Routines *routines);

void routines_print(const Routines *routines, FILE *stream);
