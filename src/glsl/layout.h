// How a shader holds a scene's parts. A few are written into the code, and each query visits them
// one by one. Many go into a table, under a hierarchy of boxes. The table is an array of uvec4: a
// row of `stride` for each part, then one for each branch, and then the chains.
#pragma once

#include "glsl/chain.h"
#include "scene/frame.h"

// A part's row is made of these, each grouped into families by itself.
typedef enum { ASPECT_PLACE, ASPECT_SHAPE, ASPECT_SURFACE, ASPECT_HEAD, ASPECT_COUNT } Aspect;

// The operands of the head, after the index of the family for each of the other aspects.
enum { HEAD_HOLDS = ASPECT_HEAD, HEAD_ORDER, HEAD_COUNT };

// The most uvec4 that llvmpipe and Direct3D keep as constants, less some room for uniforms.
enum { LAYOUT_MOST_CONSTANTS = 4000 };

// Parts are numbered by their place in `parts`. With a table, that is first those that are outside
// the hierarchy, then those in it, and then the planes.
typedef struct {
    LIST(const Part *) parts;
    Grouping aspects[ASPECT_COUNT];
    int holds;        // The HOLDS_ bits of all parts.
    bool is_solo;     // The only part is opaque, still and no plane.
    bool has_endless; // Other than a plane.
    bool has_table;
    int loose_count, stride, branch_count;
    double corner[3], cell[3]; // The grid that the boxes of branches lie on.
    Chains chains;
    Words table;
} Layout;

// A hosted shader has its table in a texture, where room is plentiful. In any other, a table that
// would be slow to compile has its parts' numbers rounded.
const Layout *layout_new(Arena *arena, const Scene *scene, bool is_hosted);

static inline bool layout_is_too_long(const Layout *layout) {
    return layout->table.count > 4 * LAYOUT_MOST_CONSTANTS;
}

// The HOLDS_ bits of one part.
int layout_holds(const Part *part);
