// Each region is contoured and simplified at once, while it is in the cache, so all the triangles
// of the leaves never exist together. Then patches are joined and their seams simplified, in ever
// larger cubes, until one is left. Every job depends on its own inputs alone and results are joined
// in a fixed order, so threads cannot change the mesh.
#include "mesh/contour/extract.h"

#include "mesh/contour/apexes.h"
#include "mesh/contour/contour.h"
#include "mesh/contour/subdivide.h"
#include "mesh/simplify/simplify.h"

enum {
    REGION_LEAVES = 3000,
    JOIN_GROWTH = 16, // By how much the number of leaves under a patch grows from join to join.
    WAVE_SIZE = 64,   // How many patches wait for their materials at once.
};

typedef struct {
    Region region;
    Patch patch;
    Suspects suspects;
    bool is_kept;               // Its patch outlasts the joins.
    int first_part, part_count; // Among the pieces of the level before.
} Piece;

typedef LIST(Piece) Pieces;

struct Extraction {
    Octree *octree;
    const Materials *materials;
    Pieces regions;
    Pieces pieces, parts; // What the jobs in hand make, and from what.
    int first;            // The piece of job 0.
};

// The largest cubes that have at most so many leaves, in depth-first order.
static void find_regions(Arena *arena, const Octant *cube, int max_leaves, Pieces *pieces) {
    for (int i = 0; i < 8; i++) {
        const Octant *child = cube->children[i];
        if (child && child->leaf_count > max_leaves)
            find_regions(arena, child, max_leaves, pieces);
        else if (cube->occupied >> i & 1)
            LIST_PUSH(arena, pieces, (Piece){{cube, i}});
    }
}

static void refine(const Sampler *sampler, Patch *patch) {
    if (sampler->grid->is_flat) return;
    apexes_restore(sampler, patch);
    subdivide_patch(patch, sampler);
}

static void simplify(const Octree *octree, Patch *patch, Pool *pool, Arena *scratch) {
    if (patch->vertex_count > 0 && !octree->grid.is_flat)
        simplify_patch(patch, &octree->grid, octree->max_leaf_side, pool, scratch);
}

static void simplify_job(void *context, int job, int worker) {
    const Extraction *extraction = context;
    simplify(extraction->octree, &extraction->pieces.items[extraction->first + job].patch, NULL,
             extraction->octree->samplers[worker].scratch);
}

static void contour_job(void *context, int job, int worker) {
    const Extraction *extraction = context;
    const Sampler *sampler = &extraction->octree->samplers[worker];
    Piece *piece = &extraction->pieces.items[extraction->first + job];
    piece->patch = contour_region(sampler, piece->region, &piece->suspects);
    refine(sampler, &piece->patch);
    if (!extraction->materials) simplify_job(context, job, worker);
}

// Sampling materials needs the pool itself, so it comes between two rounds of jobs.
static void run_in_waves(Extraction *extraction, Progress progress) {
    const Octree *octree = extraction->octree;
    int count = extraction->pieces.count;
    for (int first = 0; first < count; first += WAVE_SIZE) {
        int end = first + WAVE_SIZE < count ? first + WAVE_SIZE : count;
        extraction->first = first;
        pool_run(octree->pool, end - first, contour_job, extraction);
        for (Piece *piece = extraction->pieces.items + first;
             piece < extraction->pieces.items + end; piece++)
            if (piece->patch.vertex_count > 0)
                materials_sample_patch(extraction->materials, &piece->patch, octree->grid.unit,
                                       octree->samplers->scratch);
        progress_run(progress_part(progress, (double)first / count, (double)end / count),
                     octree->pool, end - first, simplify_job, extraction);
    }
}

static Patch join(const Octree *octree, const Piece *parts, int count, int bits, int worker,
                  Pool *pool) {
    const Sampler *sampler = &octree->samplers[worker];
    if (count == 1 && parts->patch.bits == bits)
        return parts->is_kept ? patch_copy(parts->patch) : parts->patch;
    ArenaMark before = arena_mark(sampler->scratch);
    Patch *patches = SCRATCH(sampler, Patch, count);
    for (int i = 0; i < count; i++) patches[i] = parts[i].patch;
    Patch whole = patch_join(patches, count, bits, sampler->scratch);
    for (int i = 0; i < count; i++)
        if (!parts[i].is_kept) patch_free(&patches[i]);
    arena_rewind(sampler->scratch, before);
    refine(sampler, &whole);
    simplify(octree, &whole, pool, sampler->scratch);
    return whole;
}

static void join_job(void *context, int job, int worker) {
    const Extraction *extraction = context;
    Piece *piece = &extraction->pieces.items[job];
    piece->patch = join(extraction->octree, extraction->parts.items + piece->first_part,
                        piece->part_count, piece->region.parent->bits - 1, worker, NULL);
}

static bool holds(Region outer, Region inner) {
    GridIndex low = octant_child_low(outer.parent, outer.child),
              at = octant_child_low(inner.parent, inner.child);
    int moved = (low.at[0] ^ at.at[0]) | (low.at[1] ^ at.at[1]) | (low.at[2] ^ at.at[2]);
    return moved >> (outer.parent->bits - 1) == 0;
}

static void join_pieces(Extraction *extraction, int max_leaves, Progress progress) {
    Octree *octree = extraction->octree;
    Pieces parts = extraction->parts = extraction->pieces;
    extraction->pieces = (Pieces){0};
    find_regions(octree->arena, octree->root, max_leaves, &extraction->pieces);
    int next = 0;
    LIST_EACH (piece, &extraction->pieces)
        for (piece->first_part = next;
             next < parts.count && holds(piece->region, parts.items[next].region); next++)
            piece->part_count++;
    progress_run(progress, octree->pool, extraction->pieces.count, join_job, extraction);
}

Extraction *extraction_new(Octree *octree, const Materials *materials) {
    Extraction *extraction = ARENA_NEW(octree->arena, Extraction);
    *extraction = (Extraction){octree, materials};
    find_regions(octree->arena, octree->root, REGION_LEAVES, &extraction->regions);
    return extraction;
}

void extraction_free(Extraction *extraction) {
    LIST_EACH (region, &extraction->regions) patch_free(&region->patch);
}

static bool has_changed(const Octree *octree, const BoxTree *changes, Region region) {
    BoxNode box = box_node_grown(octant_child_box(&octree->grid, region.parent, region.child),
                                 octree->grid.cell);
    return box_tree_touches(changes, box.low, box.high);
}

static void contour_regions(Extraction *extraction, const BoxTree *changes, Progress progress) {
    Octree *octree = extraction->octree;
    extraction->pieces = (Pieces){0};
    extraction->first = 0;
    LIST_EACH (piece, &extraction->regions) {
        if (piece->is_kept && !has_changed(octree, changes, piece->region)) continue;
        patch_free(&piece->patch);
        piece->is_kept = false;
        LIST_PUSH(octree->arena, &extraction->pieces, (Piece){piece->region, .is_kept = true});
    }
    if (extraction->materials)
        run_in_waves(extraction, progress);
    else
        progress_run(progress, octree->pool, extraction->pieces.count, contour_job, extraction);
    for (int i = 0, next = 0; next < extraction->pieces.count; i++)
        if (!extraction->regions.items[i].is_kept)
            extraction->regions.items[i] = extraction->pieces.items[next++];
}

Patch extraction_run(Extraction *extraction, const BoxTree *changes, Suspects *suspects,
                     Progress progress) {
    Octree *octree = extraction->octree;
    contour_regions(extraction, changes, progress_part(progress, 0, 0.8));
    if (progress_is_cancelled(progress)) return (Patch){0};
    // Joins are quick, and each frees the patches that it is given.
    progress.cancel = NULL;
    extraction->pieces = extraction->regions;
    LIST_EACH (piece, &extraction->pieces)
        LIST_EACH (suspect, &piece->suspects) LIST_PUSH(octree->arena, suspects, *suspect);
    progress = progress_part(progress, 0.8, 1);
    for (int leaves = REGION_LEAVES * JOIN_GROWTH; leaves / 2 < octree->root->leaf_count;
         leaves *= JOIN_GROWTH) {
        join_pieces(extraction, leaves, progress_part(progress, 0, 0.6));
        progress = progress_part(progress, 0.6, 1);
    }
    // One bit more than the root's, so that the plane z = 0 of a flat grid is its only seam.
    return join(octree, extraction->pieces.items, extraction->pieces.count, octree->root->bits + 1,
                0, octree->pool);
}
