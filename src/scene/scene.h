// A compiled script, as the back ends see it: instances to find rays' hits on, and the library's
// shading as functions. Nothing here changes after compiling; frame.h gives the numbers for one
// moment.
#pragma once

#include "base/source.h"
#include "ir/function.h"
#include "ir/query.h"

// A number of an instance. `live` is a single number that varies with time or params, or NULL.
typedef struct {
    const Node *live;
    double value;
} Operand;

// The results of an instance's `distance`. For an exact shape all three are one node.
enum {
    DISTANCE_VALUE, // What the script defines, and `--probe` prints.
    DISTANCE_STEP,  // With the value's sign; a ray can go this far without crossing the surface.
    DISTANCE_CLEARANCE, // With the value's sign; the best guess at the true distance. It is smooth
                        // and has a slope near 1 at the surface, for hits, normals and shading.
};

// Each instance has a row of operands that starts like this. Its own coordinates are a rigid
// motion, perhaps mirrored, of the world's, so lengths are the same in both.
enum {
    DATA_TO_LOCAL = 0, // Three rows of four: local.x = dot(row[0..2], world) + row[3], and so on.
    DATA_LOW = 12,     // A local box that holds the instance, with a little room.
    DATA_HIGH = 15,    // A side with no end lies at SCENE_ENDLESS.
    DATA_GLOW = 18,    // The reach of its halo.
    DATA_OPERANDS = 19 // The further inputs of `distance`, then those of `surface`.
};

#define SCENE_ENDLESS 1e15

// What a ray may rely on in an instance's distances.
enum {
    KERNEL_TOUCHES = 1,      // Every zero is a surface. Otherwise only a change of sign is.
    KERNEL_IS_FRACTAL = 2,   // So is all within the tolerance of one, since it may be mere dust.
    KERNEL_IS_RANGED = 4,    // No safe step is known, and DISTANCE_STEP is just the clearance.
    KERNEL_UNDERSTATES = 8,  // The clearance may be small far from any surface.
    KERNEL_IS_UNSIGNED = 16, // The formula may be flat behind a surface.
    KERNEL_IS_SOLVED = 32,   // Its `ray` takes the place of MARCH_HIT. It is convex.
    KERNEL_LANDING = KERNEL_TOUCHES | KERNEL_IS_FRACTAL,
    KERNEL_MARCH_TRAITS = KERNEL_LANDING | KERNEL_IS_RANGED | KERNEL_IS_SOLVED,
};

// The results of a kernel's `segment`; see `Segment` in ir/passes/passes.h.
enum { SEGMENT_SHARE, SEGMENT_BORDER, SEGMENT_VALUE, SEGMENT_CLEARANCE, SEGMENT_COUNT };

// A function that instances share. Operands that are the same constant in all of them are built in.
typedef struct {
    const Function *function;
    int operand_count; // In numbers, not inputs.
    int instance_count;
    unsigned traits;
    const Function *ray; // (origin, direction, operands...) -> the hit's t, or SCENE_ENDLESS.
    // Only with KERNEL_IS_RANGED.
    const Function *segment; // (point, ahead: vec3, operands...) -> what is proved on the way.
    const Function *cone;    // (point, ahead, widths at both ends, operands...) -> the share.
    const Function *normal;  // (point, (onto, spacing), operands...) -> as QUERY_NORMAL.
} Kernel;

// A material's inputs before its operands: the local point, normal and view, and the matcap's uv.
enum { SURFACE_INPUTS = 4 };

typedef struct {
    int distance;  // A kernel of (local point, operands...) -> the three distances.
    int surface;   // A kernel of (a material's inputs, operands...) -> the fields.
    int data;      // Where its operands start.
    bool is_plane; // The distance is the local y, and rays meet it exactly.
    bool is_glass, glows, is_endless;
    bool moves;                // Its place or its box is live.
    Span span;                 // The user's call that made it.
    const struct Shape *shape; // In its own coordinates.
    const char *name;          // The script's name for it or for a shape that holds it, or NULL.
} Instance;

// A march goes along a ray through one instance's box, one step at a time:
//
//   (march: vec4, the numbers below...) -> march
//
// It starts as (t where the ray enters, 0, 0, 0), and ends when march.w >= 1, when march.x is past
// the box or the ray's end, or after SCENE_MAX_STEPS.
enum {
    GIVEN_STEP = 1, // With the next three, what the instance's kernel gives at march.x.
    GIVEN_CLEARANCE,
    GIVEN_SHARE,
    GIVEN_BORDER,
    GIVEN_TOLERANCE,
    GIVEN_REACH,
    GIVEN_STEPS_TAKEN,
    GIVEN_TOUCHES, // Its traits among KERNEL_LANDING.
    GIVEN_ANY_HIT, // 1 if it does not matter where the hit is.
    GIVEN_COUNT
};

typedef enum {
    MARCH_HIT, // Only ending by march.w is a hit, at march.x. `reach` is the t where it must end.
    // march.w is the darkness. `reach` is the spread of the light's cone: the box is grown so as to
    // hold every point within spread * t of it, and the clearance is at least the distance to the
    // box itself, so that an instance out of the cone adds nothing. Planes cast sharp shadows.
    MARCH_PENUMBRA,
    // The box is grown by `reach`, the halo's. The light is march.z times the instance's emission
    // at t = march.y.
    MARCH_GLOW,
    // The first two for a ranged kernel. They are given its `segment` for the length march.z, which
    // starts as SCENE_FIRST_TRIAL of the way through the box.
    MARCH_RANGED_HIT,
    MARCH_RANGED_PENUMBRA,
    MARCH_COUNT
} March;

static inline March march_for(March march, unsigned traits) {
    return traits & KERNEL_IS_RANGED && march != MARCH_GLOW ? march + MARCH_RANGED_HIT : march;
}

enum { SCENE_MAX_STEPS = 4000 };

#define SCENE_FIRST_TRIAL 0.25

// A march starts at this share of the t where the ray enters the box, so that rounding never puts
// it inside the instance.
#define SCENE_EARLY_START (1 - 4e-6)

// A normal's samples lie at least this share of the point's distance from the instance's own
// origin. Closer ones would measure rounding on a very large shape.
#define SCENE_FINEST_SPACING 2e-5

// An opaque surface wins over glass that is nearer by less than this many tolerances, so that
// a glass standing on the floor shows the floor.
#define SCENE_GLASS_YIELD 4

// A ray is these values, and then whatever state the library's camera gives it. A back end only
// looks at the weight: a ray with none is not followed.
enum { RAY_ORIGIN, RAY_DIRECTION, RAY_WEIGHT, RAY_STATE, RAY_MAX_FIELDS = RAY_STATE + 2 };

// What a ray adds to its pixel, each a vec4. All but the first are only there to guide the filter.
enum {
    LAYER_LIGHT,  // In w, the coverage.
    LAYER_ALBEDO, // In w, after `expose`, the square of the brightness that is to be filtered.
    LAYER_NORMAL, // In w, the distance.
    LAYER_CLEAN,  // A part of the light that has no noise. A ray with 0 in w gives no guides.
    LAYER_COUNT
};

// What a photon leaves where it lands, each a vec4.
enum {
    DEPOSIT_POWER,
    DEPOSIT_KEYS /* Of two cells, as QUERY_PHOTONS takes them. */,
    DEPOSIT_COUNT
};

// The library's shading. A pixel is
//
//   encode(mean over samples of expose(sum of bounce over the tree of rays from camera))
//
// where the host may filter the mean; see render/film.h. Pixels are counted as in gl_FragCoord: y
// is up, and centres lie at halves.
typedef struct {
    const Function *camera; // (pixel: vec2, sample) -> ray. Sample 0 goes through the pixel.
    const Function *bounce; // (ray) -> (layers, already weighted..., further rays...)
    const Function *expose; // (layers...) -> (layers...)
    const Function *encode; // (vec4, pixel: vec2) -> vec4, as it is stored.
    // Photons are rays from the lights. Both are NULL in a scene that needs none.
    const Function *emit;  // (pixel: vec2, sample) -> ray
    const Function *carry; // (ray) -> (deposit..., one further ray)
    // (corner: vec2) -> above 0 if a shape may hide between the centres of the four pixels around
    // it. NULL if every pixel must take all its samples.
    const Function *lookout;
    const Function *marches[MARCH_COUNT];
    double tolerance_rate; // At t, a ray is on a surface within its tolerance plus this times t.
    int layer_count;       // 1 or LAYER_COUNT.
    int spawn_count;       // How many further rays `bounce` gives; 0 in a matte scene.
    int pending_limit;     // The most rays that wait at once when the tree is followed depth first.
    bool is_full;          // Full light: each ray gives one further ray, in a random direction.
    const Node *bloom, *shutter; // As `render` takes them, or NULL for none.
} Shading;

typedef enum { PARAM_NUMBER, PARAM_BOOLEAN, PARAM_VECTOR, PARAM_COLOR, PARAM_STRING } ParamKind;

typedef struct {
    const char *name;
    ParamKind kind;
    int slot, width;            // Among the uniforms; the width of a string is 0.
    double values[4];           // After any -D.
    const char *string;         // Likewise.
    const char *const *choices; // The strings that it may be; `values[0]` is the index of its own.
    int choice_count;           // 0 if it may be any.
    bool has_range;
    double low, high, step; // A step of 0 is none.
    bool is_fixed;          // It steered the script, which must run again when it changes.
    Span span;
} Param;

typedef enum { PASS_COLOR, PASS_DEPTH, PASS_NORMAL, PASS_STEPS, PASS_ALBEDO, PASS_COUNT } Pass;

typedef struct {
    Graph *graph;
    LIST(Instance) instances; // In source order.
    LIST(Kernel) kernels;
    LIST(Operand) operands;
    LIST(Param) params;
    int uniform_count;

    // The value of each field that is the same constant on every instance, else NULL. Shading never
    // asks for those.
    const Node *same_surface[SURFACE_COUNT];
    // For framing: the box that the instances with an end keep to, as far as a search shows. With
    // none, it is a box at the origin.
    double low[3], high[3];
    // Flat shapes alone. The instances are thin slabs about z = 0, but DISTANCE_VALUE ignores z.
    bool is_flat;

    Shading shading;
    const Node *eye, *target, *up, *fov; // The script's camera, or the default one.
    Span camera_call;                    // Where the script gave one, or nowhere.
    int width, height, samples;
    bool is_transparent; // The picture has an alpha channel.
    bool is_animated;    // Something depends on time.
} Scene;

// (world point) -> one of the three distances to the union of the instances, with all operands
// built in. This adds to the scene's graph, so it is for one thread at a time.
const Function *scene_distance(const Scene *scene, int which, bool with_endless_instances);

// The user's call that made the shape, among those of an instance, whose surface a point lies on.
// This too adds to the graph.
Span scene_pick(const Scene *scene, const Instance *instance, const float *uniforms,
                const float point[3]);

void scene_print(const Scene *scene, FILE *stream);
