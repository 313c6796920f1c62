// Removes vertices by collapsing them into neighbours. What may be collapsed is the caller's
// choice; this keeps the patch a manifold, and free of new crossings.
#pragma once

#include "base/list.h"
#include "base/pool.h"
#include "mesh/geometry/box_tree.h"
#include "mesh/simplify/rings.h"

// A vertex with more triangles waits until its neighbours have gone.
enum { MAX_SPOKES = 64 };

// A triangle at the vertex in hand, and its edge to `tip`. Vectors start at that vertex.
typedef struct {
    Vec to_tip, to_next;
    int corner, tip, next;
} Spoke;

typedef struct {
    const Patch *patch;
    const Vertex *hub;
    int vertex, count;
    float costs[MAX_SPOKES]; // At first the edges' squared lengths.
    Spoke spokes[MAX_SPOKES];
} Star;

typedef struct Collapser Collapser;

// Picks the edge along which a star's hub goes, or NULL. It must be one that `collapse_is_safe`.
typedef const Spoke *CollapseChoice(void *context, const Collapser *collapser, Star *star);

// The edge of least finite cost, which then becomes infinite; or NULL.
const Spoke *star_take_cheapest(Star *star);

bool collapse_is_safe(const Collapser *collapser, const Star *star, const Spoke *edge);

// The two triangles beside the edge do not.
static inline bool spoke_survives(const Spoke *spoke, const Spoke *edge) {
    return spoke != edge && spoke->next != edge->tip;
}

typedef struct {
    CollapseChoice *choose;
    void *context;
    bool is_one_pass; // Otherwise the neighbours of a removed vertex are offered again.
    // Collapses are kept even if they make triangles cross. Those that change are marked here.
    bool *changed;
    Pool *pool;    // May be NULL.
    BoxNode *runs; // For `crossings_find`, if the caller has them.
} CollapseRules;

// Offers the fresh vertices. Removed triangles are only marked; `patch_compact` drops them.
void collapse_patch(Patch *patch, CollapseRules rules, Arena *scratch);
