// Edges between triangles that face up and down form the silhouette: closed curves that wind around
// each point once for every layer of solid above it. The shadow's outline is the part of those
// curves that has a winding number of zero on its right. So the edges are cut where they cross,
// and those pieces are linked up.
//
// Upright walls make edges lie on each other. Each vertex is shifted by a tiny random amount, far
// below the grain of floats and far above that of doubles, so that no such tie is left.
#include <stdlib.h>

#include "base/map.h"
#include "mesh/geometry/box_tree.h"
#include "mesh/geometry/edge_map.h"
#include "mesh/outline/outline.h"

#define JITTER 1e-9

typedef struct {
    int from, to;
} Edge;

// A place where another edge crosses the one in hand.
typedef struct {
    double share;
    int turn; // What it adds to the winding number.
    int node;
} Cut;

typedef struct {
    Arena *arena;
    LIST(Point2) nodes; // The vertices, and then the crossings.
    LIST(int) next;     // For each node, along the outline.
    LIST(Edge) edges;
    BoxTree tree;
    EdgeMap crossings; // By pair of edges.
    LIST(Cut) cuts;
} Shadow;

static double cross(Point2 a, Point2 b, Point2 c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static int add_node(Shadow *shadow, Point2 point) {
    LIST_PUSH(shadow->arena, &shadow->nodes, point);
    LIST_PUSH(shadow->arena, &shadow->next, NO_VERTEX);
    return shadow->nodes.count - 1;
}

static bool faces_up(const Shadow *shadow, const int *corners) {
    const Point2 *nodes = shadow->nodes.items;
    return cross(nodes[corners[0]], nodes[corners[1]], nodes[corners[2]]) > 0;
}

static void find_silhouette(Shadow *shadow, const Patch *patch) {
    EdgeMap down = edge_map_new(shadow->arena, patch->vertex_count);
    for (int pass = 0; pass < 2; pass++)
        for (int corner = 0; corner < patch->corner_count; corner++) {
            if (faces_up(shadow, patch->corners + corner - corner % 3) != pass) continue;
            Edge edge = {patch->corners[corner], patch->corners[corner_next(corner)]};
            if (pass == 0) edge_map_add(shadow->arena, &down, edge.from, edge.to, corner);
            if (pass == 1 && edge_map_get(&down, edge.from, edge.to) != NO_EDGE)
                LIST_PUSH(shadow->arena, &shadow->edges, edge);
        }
    shadow->crossings = edge_map_new(shadow->arena, shadow->edges.count);
}

static BoxNode box_of(Point2 a, Point2 b, float room, int id) {
    Vec first = {(float)a.x, (float)a.y}, second = {(float)b.x, (float)b.y};
    return box_node_grown(box_node_around(first, second, second, id), room);
}

// Just to the right of a point on an edge, by a ray towards +x.
static int winding_beside(const Shadow *shadow, int own, Point2 point) {
    const Point2 *nodes = shadow->nodes.items;
    BoxNode ray = box_of(point, (Point2){INFINITY, point.y}, 0, 0);
    Edge edge = shadow->edges.items[own];
    // To the right of an edge that runs down lies -x, and the ray crosses that edge too.
    int winding = nodes[edge.to].y < nodes[edge.from].y ? -1 : 0;
    BOX_TREE_EACH (at, &shadow->tree, &ray) {
        edge = shadow->edges.items[shadow->tree.nodes[at].id];
        bool rises = nodes[edge.to].y > point.y;
        if (shadow->tree.nodes[at].id != own && rises != (nodes[edge.from].y > point.y) &&
            (cross(nodes[edge.from], nodes[edge.to], point) > 0) == rises)
            winding += rises ? 1 : -1;
    }
    return winding;
}

static Point2 point_on(const Shadow *shadow, Edge edge, double share) {
    Point2 a = shadow->nodes.items[edge.from], b = shadow->nodes.items[edge.to];
    return (Point2){a.x + share * (b.x - a.x), a.y + share * (b.y - a.y)};
}

static int compare_cuts(const void *first, const void *second) {
    const Cut *a = first, *b = second;
    return (a->share > b->share) - (a->share < b->share);
}

// The edge's own ends are the first cut and the last.
static void find_cuts(Shadow *shadow, int own) {
    Edge edge = shadow->edges.items[own];
    Point2 a = shadow->nodes.items[edge.from], b = shadow->nodes.items[edge.to];
    BoxNode box = box_of(a, b, 0, own);
    shadow->cuts.count = 0;
    LIST_PUSH(shadow->arena, &shadow->cuts, (Cut){0, 0, edge.from});
    BOX_TREE_EACH (at, &shadow->tree, &box) {
        int id = shadow->tree.nodes[at].id;
        Point2 c = shadow->nodes.items[shadow->edges.items[id].from],
               d = shadow->nodes.items[shadow->edges.items[id].to];
        double start = cross(c, d, a), end = cross(c, d, b);
        if (!(start * end < 0 && cross(a, b, c) * cross(a, b, d) < 0)) continue;
        Cut cut = {start / (start - end), end > 0 ? 1 : -1,
                   edge_map_get(&shadow->crossings, own, id)};
        if (cut.node < 0)
            edge_map_add(shadow->arena, &shadow->crossings, own, id,
                         cut.node = add_node(shadow, point_on(shadow, edge, cut.share)));
        LIST_PUSH(shadow->arena, &shadow->cuts, cut);
    }
    qsort(shadow->cuts.items + 1, (size_t)shadow->cuts.count - 1, sizeof(Cut), compare_cuts);
    LIST_PUSH(shadow->arena, &shadow->cuts, (Cut){1, 0, edge.to});
}

// The winding number is found in the middle of the longest piece, and carried to the others.
static void link_outer_pieces(Shadow *shadow, int own) {
    find_cuts(shadow, own);
    const Cut *cuts = shadow->cuts.items;
    int longest = 0, count = shadow->cuts.count - 1;
    for (int i = 1; i < count; i++)
        if (cuts[i + 1].share - cuts[i].share > cuts[longest + 1].share - cuts[longest].share)
            longest = i;
    double middle = (cuts[longest].share + cuts[longest + 1].share) / 2;
    int winding = winding_beside(shadow, own, point_on(shadow, shadow->edges.items[own], middle));
    for (int i = 0; i <= longest; i++) winding -= cuts[i].turn;
    for (int i = 0; i < count; i++)
        if ((winding += cuts[i].turn) == 0) shadow->next.items[cuts[i].node] = cuts[i + 1].node;
}

Outline outline_of_shadow(const Patch *patch, const Grid *grid, Arena *arena) {
    if (patch->vertex_count <= 0) return (Outline){0};
    Shadow shadow = {arena_new()};
    for (int i = 0; i < patch->vertex_count; i++) {
        uint64_t bits = hash_mix(hash_mix(1, (uint64_t)i), 2);
        double scale = JITTER * grid->size * 0x1p-32;
        Vec position = patch->vertices[i].position;
        add_node(&shadow, (Point2){position[0] + scale * (int32_t)bits,
                                   position[1] + scale * (int32_t)(bits >> 32)});
    }
    find_silhouette(&shadow, patch);
    BoxNode *leaves = ARENA_ARRAY(shadow.arena, BoxNode, shadow.edges.count);
    for (int i = 0; i < shadow.edges.count; i++)
        leaves[i] = box_of(shadow.nodes.items[shadow.edges.items[i].from],
                           shadow.nodes.items[shadow.edges.items[i].to], 2 * grid->grain, i);
    shadow.tree = box_tree_new(shadow.arena, leaves, shadow.edges.count);
    for (int i = 0; i < shadow.edges.count; i++) link_outer_pieces(&shadow, i);
    Outline outline = {0};
    LIST(Knot) knots = {0};
    int *next = shadow.next.items;
    for (int start = 0; start < shadow.nodes.count; start++) {
        knots.count = 0;
        for (int at = start, following; (following = next[at]) != NO_VERTEX;
             next[at] = NO_VERTEX, at = following)
            LIST_PUSH(shadow.arena, &knots, (Knot){shadow.nodes.items[at], grid->tolerance / 2});
        if (knots.count >= 3) outline_add_polygon(&outline, knots.items, knots.count, grid, arena);
    }
    arena_free(shadow.arena);
    return outline;
}
