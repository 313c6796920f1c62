// What shading may ask about the scene. The library's shading is an ordinary formula but for these
// queries, so they are all that a back end must supply. Instances are given by their number, and -1
// is none. Inside a loop, a query is only answered for the rays that are still in that loop.
//
// `tolerance` is how close to a surface counts as on it at the ray's origin; see scene/scene.h for
// the marches that answer the queries along a ray.
#pragma once

#include "ir/graph.h"
#include "ir/material.h"

typedef enum {
    // (origin, direction, far, tolerance) -> (distance, instance, steps): the first surface, met
    // from either side. A miss gives `far` and -1.
    QUERY_TRACE,
    QUERY_TRACE_GLASS, // The same among glass instances alone.
    QUERY_SHADOW, // (origin, direction, far, tolerance) -> 0 if an opaque instance is met, else 1.
    QUERY_PENUMBRA, // (origin, direction, far, tolerance, spread) -> 1 less the greatest darkness.
    // The same -> (that, the instance that casts it, the t of the narrowest gap). The instance is
    // only given if it understates its clearance.
    QUERY_PENUMBRA_SOURCE,
    QUERY_GLOW,      // (origin, direction, far, tolerance) -> the light of the halos on the way.
    QUERY_CLEARANCE, // (point, limit) -> the least clearance of an opaque instance, at most
                     // `limit`.
    QUERY_CLEARANCE_SOURCE, // (point, (limit, -1)) -> (that, its instance), likewise.
    QUERY_MEDIUM,           // (point) -> the last glass instance that holds it.
    // (instance, point, the way from there onto the surface or 0, spacing) -> (the outward unit
    // normal, the clearance).
    QUERY_NORMAL,
    QUERY_SOURCE_NORMAL, // The same, only for an instance that a query has given as a source.
    QUERY_SURFACE,       // (instance, point, normal, view, matcap's uv) -> the material's fields.
    QUERY_PHOTONS,       // (key: two hashes) -> the power that photons have left under that key.
    // (source, point, reach) -> 0, or a tag for another ray that has asked about the same source
    // within that reach. That one is given 0, and leads.
    QUERY_LEADER,
    // (that tag, 1 if a face was shown to be hidden or else 0) -> the leader's number. A back end
    // that has heard of no such face from many rays may stop giving sources to others among them.
    QUERY_LEADERS_ANSWER,
    QUERY_COUNT
} Query;

enum { QUERY_MAX_ARGS = 5 };

typedef struct {
    const char *name;                   // For the library's `_ask`, and of the shader's function.
    uint8_t arg_widths[QUERY_MAX_ARGS]; // 0 after the last.
    const FieldInfo *results;
    int result_count;
    const char *type; // Of the shader's struct, if there are several results.
} QueryInfo;

extern const QueryInfo query_table[QUERY_COUNT];

static inline int query_arg_count(Query query) {
    int count = 0;
    while (count < QUERY_MAX_ARGS && query_table[query].arg_widths[count]) count++;
    return count;
}

// Read its answers with `ir_result`.
const Node *ir_query(Graph *graph, Query query, const Node *const *args);
