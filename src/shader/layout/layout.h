// How a shader holds a scene's instances. A few are written into the code, and each query visits
// them one by one. Many go into a table, under a BVH. The table is an array of uvec4: a row of
// `stride` for each instance, then one for each node, then the folds, and then the rows of rerolled
// loops.
#pragma once

#include "scene/frame.h"
#include "shader/layout/fold.h"
#include "shader/reroll/reroll.h"

// An instance's row is made of these, each grouped into prototypes by itself.
typedef enum { ASPECT_PLACE, ASPECT_SHAPE, ASPECT_SURFACE, ASPECT_HEAD, ASPECT_COUNT } Aspect;

// The operands of the head, after the index of the prototype for each of the other aspects.
enum { HEAD_HOLDS = ASPECT_HEAD, HEAD_ORDER, HEAD_COUNT };

// The most uvec4 that llvmpipe and Direct3D keep as constants, less some room for uniforms.
enum { LAYOUT_MAX_CONSTANTS = 4000 };

// Instances are numbered by their place in `instances`. With a table, that is first those that are
// outside the BVH, then those in it, and then the planes.
typedef struct {
    const Scene *scene; // With its long chains rerolled. The shader is written from this one.
    LIST(const Instance *) instances;
    Instancing aspects[ASPECT_COUNT];
    int holds;        // The HOLDS_ bits of all instances.
    bool is_solo;     // The only instance is opaque, still and no plane.
    bool has_endless; // Other than a plane.
    bool has_table;
    int loose_count, stride, node_count;
    double corner[3], cell[3]; // The grid that the boxes of nodes lie on.
    Folds folds;
    const LoopRows *loops;
    int loop_count, first_loop_row;
    Map polyhedra; // Of a hosted shader: how each is packed into the table, by its texture.
    Words table;
} Layout;

// A hosted shader has its table in a texture, where room is plentiful. In any other, a table that
// would be slow to compile has its instances' numbers rounded.
const Layout *layout_new(Arena *arena, const Scene *scene, bool is_hosted);

static inline bool layout_is_too_long(const Layout *layout) {
    return layout->table.count > 4 * LAYOUT_MAX_CONSTANTS;
}

// The HOLDS_ bits of one instance.
int layout_holds(const Instance *instance);
