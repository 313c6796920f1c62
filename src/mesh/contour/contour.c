// Marching cubes on rows of bits. There is a vertex on each edge whose ends differ, and a polygon
// for each loop of each cell. A polygon becomes a fan about one of its vertices or, if it cuts off
// a sharp feature, about a new vertex there. Which vertices are joined follows from the signs and
// never from the positions, so the surface is a manifold whatever the field does.
#include "mesh/contour/contour.h"

#include "mesh/contour/crossing.h"
#include "mesh/contour/feature.h"
#include "mesh/sample/thin.h"

enum { POINTS = CHUNK_SIDE + 1 };

#define ALL_CELLS ((UINT64_C(1) << CHUNK_SIDE) - 1)

struct Contour {
    const Volume *volume;
    const CellLoops *table;
    Sampler *sampler;
    GridIndex low;
    Map anchors;
    // The lists are emptied for each chunk, and keep their memory.
    LIST(Vertex) vertices;
    LIST(Vec) insides, outsides; // The ends of each vertex's edge.
    LIST(Feature) features;
    LIST(int) corners;
    uint64_t rows[POINTS][POINTS];
    int vertex_on[POINTS][POINTS][POINTS][3]; // Stale for edges that are not crossed.
};

Contour *contour_new(const Volume *volume, const CellLoops *table, Sampler *sampler) {
    Contour *contour = ARENA_NEW(sampler->kept, Contour);
    contour->volume = volume;
    contour->table = table;
    contour->sampler = sampler;
    return contour;
}

static bool are_all_alike(const Chunk *const chunks[8]) {
    for (int i = 0; i < 8; i++)
        if (chunks[i]->signs || chunks[i]->is_full != chunks[0]->is_full) return false;
    return true;
}

static void gather_signs(Contour *contour, const Chunk *const chunks[8]) {
    for (int z = 0; z < POINTS; z++)
        for (int y = 0; y < POINTS; y++) {
            const Chunk *const *pair = &chunks[z / CHUNK_SIDE * 4 + y / CHUNK_SIDE * 2];
            uint64_t own = chunk_row(pair[0], y % CHUNK_SIDE, z % CHUNK_SIDE);
            uint64_t next = chunk_row(pair[1], y % CHUNK_SIDE, z % CHUNK_SIDE);
            contour->rows[z][y] = own | (next & 1) << CHUNK_SIDE;
        }
    contour->anchors = (Map){0};
    for (int i = 0; i < 8; i++)
        LIST_EACH (anchor, &chunks[i]->anchors)
            map_put(contour->sampler->scratch, &contour->anchors, grid_key(anchor->point), anchor);
}

static Vec inside_position(const Contour *contour, GridIndex point) {
    const Anchor *anchor = NULL;
    if (contour->anchors.count > 0) anchor = map_get(&contour->anchors, grid_key(point));
    return anchor ? anchor->position : grid_position(contour->sampler->grid, point);
}

// An edge lies in a face of every cube whose side divides one of its two fixed indices. Neither is
// 0, because the border is all outside.
static uint8_t seam_bits(GridIndex low, int axis) {
    int u = __builtin_ctz((unsigned)(axis == 0 ? low.y : low.x));
    int v = __builtin_ctz((unsigned)(axis == 2 ? low.y : low.z));
    return (uint8_t)(u > v ? u : v);
}

static uint64_t crossed_edges(const Contour *contour, int y, int z, int axis) {
    uint64_t row = contour->rows[z][y];
    if (axis == 0) return (row ^ row >> 1) & ALL_CELLS;
    if (axis == 1) return y < CHUNK_SIDE ? row ^ contour->rows[z][y + 1] : 0;
    return z < CHUNK_SIDE ? row ^ contour->rows[z + 1][y] : 0;
}

static void add_vertex(Contour *contour, GridIndex at, int axis) {
    Arena *kept = contour->sampler->kept;
    GridIndex low = grid_add(contour->low, at), high = grid_corner(low, 1 << axis, 1);
    bool starts_inside = contour->rows[at.z][at.y] >> at.x & 1;
    LIST_PUSH(kept, &contour->insides, inside_position(contour, starts_inside ? low : high));
    LIST_PUSH(kept, &contour->outsides,
              grid_position(contour->sampler->grid, starts_inside ? high : low));
    contour->vertex_on[at.z][at.y][at.x][axis] = contour->vertices.count;
    LIST_PUSH(
        kept, &contour->vertices,
        (Vertex){.edge = grid_key(low) * 4 + (uint64_t)axis, .seam_bits = seam_bits(low, axis)});
}

static void add_vertices(Contour *contour) {
    contour->vertices.count = contour->insides.count = contour->outsides.count = 0;
    for (int z = 0; z < POINTS; z++)
        for (int y = 0; y < POINTS; y++)
            for (int axis = 0; axis < 3; axis++)
                for (uint64_t xs = crossed_edges(contour, y, z, axis); xs; xs &= xs - 1)
                    add_vertex(contour, (GridIndex){__builtin_ctzll(xs), y, z}, axis);
    crossing_locate(contour->sampler, contour->insides.items, contour->outsides.items,
                    contour->vertices.items, contour->vertices.count);
    thin_mark_foil(contour->sampler, contour->vertices.items, contour->vertices.count);
}

static void add_triangle(Contour *contour, int a, int b, int c) {
    LIST_PUSH(contour->sampler->kept, &contour->corners, a);
    LIST_PUSH(contour->sampler->kept, &contour->corners, b);
    LIST_PUSH(contour->sampler->kept, &contour->corners, c);
}

static void add_plain_fan(Contour *contour, const Polygon *polygon) {
    for (int i = 2; i < polygon->count; i++)
        add_triangle(contour, polygon->vertices[0], polygon->vertices[i - 1], polygon->vertices[i]);
}

static void add_feature_fan(Contour *contour, const Feature *feature) {
    const Polygon *polygon = &feature->polygon;
    Vertex apex = {feature->position, .rank = feature->rank};
    for (int i = 0; i < polygon->count; i++) {
        apex.is_on_foil |= contour->vertices.items[polygon->vertices[i]].is_on_foil;
        add_triangle(contour, contour->vertices.count, polygon->vertices[i],
                     polygon->vertices[(i + 1) % polygon->count]);
    }
    LIST_PUSH(contour->sampler->kept, &contour->vertices, apex);
}

static bool is_bent(const Polygon *polygon, const Vertex *vertices) {
    Vec first = {0};
    for (int i = 0; i < polygon->count; i++) {
        Vec normal = vertices[polygon->vertices[i]].normal;
        if (feature_may_lie_between(first, normal)) return true;
        if (vec_square(first) == 0) first = normal;
    }
    return false;
}

static void add_loop(Contour *contour, GridIndex cell, const Loop *loop) {
    Polygon polygon = {loop->count};
    for (int i = 0; i < loop->count; i++) {
        GridIndex at = grid_corner(cell, loop->edges[i] / 3, 1);
        polygon.vertices[i] = contour->vertex_on[at.z][at.y][at.x][loop->edges[i] % 3];
    }
    if (is_bent(&polygon, contour->vertices.items))
        LIST_PUSH(contour->sampler->kept, &contour->features, (Feature){polygon});
    else
        add_plain_fan(contour, &polygon);
}

static void add_row_of_cells(Contour *contour, int y, int z) {
    uint64_t rows[4], some = 0, all = UINT64_MAX;
    for (int i = 0; i < 4; i++) {
        rows[i] = contour->rows[z + i / 2][y + i % 2];
        some |= rows[i] | rows[i] >> 1;
        all &= rows[i] & rows[i] >> 1;
    }
    for (uint64_t xs = some & ~all & ALL_CELLS; xs; xs &= xs - 1) {
        int x = __builtin_ctzll(xs), inside = 0;
        for (int i = 0; i < 4; i++) inside |= (int)(rows[i] >> x & 3) << 2 * i;
        const CellLoops *cell = &contour->table[inside];
        for (int i = 0; i < cell->count; i++)
            add_loop(contour, (GridIndex){x, y, z}, &cell->loops[i]);
    }
}

static void add_triangles(Contour *contour) {
    contour->features.count = contour->corners.count = 0;
    for (int z = 0; z < CHUNK_SIDE; z++)
        for (int y = 0; y < CHUNK_SIDE; y++) add_row_of_cells(contour, y, z);
    feature_locate(contour->sampler, contour->vertices.items, contour->features.items,
                   contour->features.count);
    LIST_EACH (feature, &contour->features) {
        if (feature->rank == RANK_SMOOTH)
            add_plain_fan(contour, &feature->polygon);
        else
            add_feature_fan(contour, feature);
    }
}

static void copy_out(const Contour *contour, Patch *patch) {
    if (contour->vertices.count == 0) return;
    patch->vertex_count = contour->vertices.count;
    patch->corner_count = contour->corners.count;
    patch_reserve(patch, patch->vertex_count, patch->corner_count);
    memcpy(patch->vertices, contour->vertices.items, sizeof(Vertex) * (size_t)patch->vertex_count);
    memcpy(patch->corners, contour->corners.items, sizeof(int) * (size_t)patch->corner_count);
}

Patch contour_chunk(Contour *contour, const Chunk *chunk) {
    Patch patch = {chunk->low, CHUNK_BITS};
    const Chunk *chunks[8];
    for (int i = 0; i < 8; i++)
        chunks[i] = volume_chunk(contour->volume, grid_corner(chunk->low, i, CHUNK_SIDE));
    if (are_all_alike(chunks)) return patch;
    ArenaMark before = arena_mark(contour->sampler->scratch);
    contour->sampler->tape = chunk->tape;
    contour->low = chunk->low;
    gather_signs(contour, chunks);
    add_vertices(contour);
    add_triangles(contour);
    copy_out(contour, &patch);
    arena_rewind(contour->sampler->scratch, before);
    return patch;
}
