// The tables of queries and of material fields.
#include "ir/query.h"

#include <assert.h>

#include "ir/node.h"

#define SURFACE_ROW(suffix, name, ...) {#name, __VA_ARGS__},
const FieldInfo surface_fields[SURFACE_COUNT] = {SURFACE_FIELDS(SURFACE_ROW)};

static const FieldInfo hit[] = {{"t", 1}, {"instance", 1}, {"steps", 1}};
static const FieldInfo number[] = {{"value", 1}}, pair[] = {{"value", 2}},
                       vector[] = {{"value", 3}}, four[] = {{"value", 4}};

#define GIVES(fields) fields, COUNT_OF(fields)

const QueryInfo query_table[QUERY_COUNT] = {
    [QUERY_TRACE] = {"trace", {3, 3, 1, 1}, GIVES(hit), "Hit"},
    [QUERY_TRACE_GLASS] = {"trace_glass", {3, 3, 1, 1}, GIVES(hit), "Hit"},
    [QUERY_SHADOW] = {"sharp_shadow", {3, 3, 1, 1}, GIVES(number)},
    [QUERY_PENUMBRA] = {"soft_shadow", {3, 3, 1, 1, 1}, GIVES(number)},
    [QUERY_PENUMBRA_SOURCE] = {"soft_shadow_source", {3, 3, 1, 1, 1}, GIVES(vector)},
    [QUERY_GLOW] = {"glow_along", {3, 3, 1, 1}, GIVES(vector)},
    [QUERY_CLEARANCE] = {"clearance_at", {3, 1}, GIVES(number)},
    [QUERY_CLEARANCE_SOURCE] = {"clearance_source", {3, 2}, GIVES(pair)},
    [QUERY_MEDIUM] = {"glass_at", {3}, GIVES(number)},
    [QUERY_NORMAL] = {"normal_at", {1, 3, 3, 1}, GIVES(four)},
    [QUERY_SOURCE_NORMAL] = {"source_normal", {1, 3, 3, 1}, GIVES(four)},
    [QUERY_SURFACE] = {"surface_at", {1, 3, 3, 3, 2}, GIVES(surface_fields), "Surface"},
    [QUERY_PHOTONS] = {"photons_in", {2}, GIVES(vector)},
    [QUERY_LEADER] = {"leader_of", {1, 3, 1}, GIVES(number)},
    [QUERY_LEADERS_ANSWER] = {"leaders_answer", {1, 1}, GIVES(number)},
};

const Node *ir_query(Graph *graph, Query query, const Node *const *args) {
    const QueryInfo *info = &query_table[query];
    for (int i = 0; i < query_arg_count(query); i++) assert(args[i]->width == info->arg_widths[i]);
    // An answer is only known while rays are traced, even for constant arguments.
    Node model = {.op = OP_QUERY, .index = (int)query, .varies = VARIES_POINT};
    return node_share(graph, &model, args, query_arg_count(query));
}
