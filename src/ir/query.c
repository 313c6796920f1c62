// The shapes of the queries' arguments and answers.
#include "ir/query.h"

#include <assert.h>

#include "ir/node.h"

const QueryInfo query_table[QUERY_COUNT] = {
    [QUERY_TRACE] = {"trace", 4, 3, {3, 3, 1, 1}, {1, 1, 1}},
    [QUERY_TRACE_GLASS] = {"trace_glass", 4, 3, {3, 3, 1, 1}, {1, 1, 1}},
    [QUERY_SHADOW] = {"shadow", 4, 1, {3, 3, 1, 1}, {1}},
    [QUERY_PENUMBRA] = {"penumbra", 5, 1, {3, 3, 1, 1, 1}, {1}},
    [QUERY_GLOW] = {"glow", 4, 1, {3, 3, 1, 1}, {3}},
    [QUERY_CLEARANCE] = {"clearance", 2, 1, {3, 1}, {1}},
    [QUERY_MEDIUM] = {"medium", 1, 1, {3}, {1}},
    [QUERY_NORMAL] = {"normal", 3, 1, {1, 3, 1}, {3}},
    [QUERY_SURFACE] = {"surface", 4, SURFACE_COUNT, {1, 3, 3, 2}, {3, 3, 3, 1, 1, 1, 1, 1, 1, 1}},
};

const Node *ir_query(Graph *graph, Query query, const Node *const *args) {
    const QueryInfo *info = &query_table[query];
    for (int i = 0; i < info->arg_count; i++) assert(args[i]->width == info->arg_widths[i]);
    // An answer is only known while rays are traced, even for constant arguments.
    Node model = {.op = OP_QUERY, .index = (int)query, .varies = VARIES_POINT};
    return node_share(graph, &model, args, info->arg_count);
}
