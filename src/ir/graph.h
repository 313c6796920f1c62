// Formulas: what a script leaves to be worked out later, for each point or each frame.
//
// A node is a boolean, a number or a vector of up to four. Nodes never change, and the constructors
// fold constants and share equal nodes, so there are no clean-up passes. A graph can be far deeper
// than the C stack: walk it with `ir_order`, never by recursion.
#pragma once

#include <stdint.h>

#include "base/list.h"
#include "base/math/texels.h"
#include "ir/op.h"

typedef struct Graph Graph;
typedef struct Function Function;

typedef struct {
    const char *path;
    int width, height;
    Texels texels;
    float excess;    // How far above 1 the brightest of them lies, in a high-range picture.
    bool has_alpha;  // Some texel is not opaque.
    bool is_blurred; // It was made from a file, and is not the file itself.
    // In place of texels. It is read at a vec3, and gives the signed distance and then how far off
    // that may be, which is 0 but in a shader's copy. The copy extends `reach` beyond the faces.
    const struct Polyhedron *polyhedron;
    float reach;
} Texture;

// What a node's value depends on.
enum {
    VARIES_PARAM = 1,
    VARIES_TIME = 2,  // Or another uniform that is no `param`.
    VARIES_POINT = 4, // Any variable or input: the point, a ray, a loop's state.
};

// The values that a host sets for a frame are one array of floats, laid out like this.
enum {
    UNIFORM_TIME = 0,
    UNIFORM_RESOLUTION = 1, // Two numbers.
    UNIFORM_EYE = 3,        // Three: the camera's position, after any orbit by the user.
    UNIFORM_TARGET = 6,     // Three.
    UNIFORM_PARAMS = 9,     // The script's, in order. A boolean is a number there.
};

typedef struct Node {
    Op op;
    uint8_t width; // 1 to 4; 0 for a call, loop or query, which is read with `ir_result`.
    uint8_t varies;
    bool is_boolean;
    bool is_literal; // A constant that is written in the function's own text; see function.h.
    uint32_t id;     // Greater than that of each argument.
    uint32_t height; // The longest chain of arguments below it.
    int index;       // UNIFORM: slot. INPUT, RESULT: position. LOOP: trips. QUERY: which.
    int count;
    const char *name; // The script's name for it, if any. It only serves to make shaders readable.
    union {
        double values[4];         // CONSTANT; a number is repeated in all four.
        uint8_t lanes[4];         // SWIZZLE
        const Function *function; // CALL, LOOP
        const Texture *texture;   // TEXTURE
    };
    const struct Node *args[];
} Node;

typedef LIST(const Node *) NodeList;

Graph *graph_new(Arena *arena);
Arena *graph_arena(const Graph *graph);
uint32_t graph_size(const Graph *graph); // Nodes made so far.

// A literal number or boolean.
const Node *ir_number(Graph *graph, double value);
const Node *ir_boolean(Graph *graph, bool value);

// A constant that may differ between uses of the same code, such as a sphere's radius, unless
// `is_literal`. The name may be NULL.
const Node *ir_constant(Graph *graph, const double *values, int width, bool is_literal,
                        const char *name);
const Node *ir_uniform(Graph *graph, int slot, int width, const char *name);

// An elementwise or vector operation up to OP_CROSS, with NULL for arguments beyond its arity.
// A number spreads to fit a vector; other widths must agree.
const Node *ir_op(Graph *graph, Op op, const Node *a, const Node *b, const Node *c);
const Node *ir_vector(Graph *graph, const Node *const *parts, int count);
const Node *ir_swizzle(Graph *graph, const Node *vector, const uint8_t *lanes, int width);
const Node *ir_lane(Graph *graph, const Node *vector, int lane);
const Node *ir_texture(Graph *graph, const Texture *texture, const Node *uv);

// Names a node that is worked out from others and has no name yet.
void ir_name(const Node *node, const char *name);

// Every node that the roots need, arguments first. It does not enter the bodies of functions.
NodeList ir_order(Arena *arena, const Node *const *roots, int count);

// The `width` values of a node that does not vary with the point.
void ir_evaluate(const Node *node, const float *uniforms, double *values);

// One channel at each of `count` places.
void texture_sample(const Texture *texture, int channel, const float *u, const float *v,
                    float *values, int count);

// The most that one channel changes over a unit of uv.
double texture_steepest(const Texture *texture, int channel);

static inline float texture_ceiling(const Texture *texture) {
    return 1 + texture->excess;
}
