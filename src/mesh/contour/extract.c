// Each chunk is contoured and simplified at once, while it is in the cache, so the full grid of
// triangles never exists. Then neighbouring patches are joined and their seams simplified, in ever
// larger cubes, until one is left. Every job depends on its own inputs alone and results are joined
// in a fixed order, so threads cannot change the mesh.
#include "mesh/contour/extract.h"

#include <stdlib.h>

#include "mesh/contour/contour.h"
#include "mesh/contour/crease.h"
#include "mesh/simplify/simplify.h"

enum {
    JOIN_BITS = 2,   // A join covers 4 × 4 × 4 patches.
    WAVE_SIZE = 256, // How many patches wait to be painted at once.
};

typedef struct {
    Volume *volume;
    const Materials *materials;
    Contour **contours; // One for each thread.
    Patch *patches;
    int count;
    int first; // The chunk of job 0.
} Extraction;

typedef struct {
    const Volume *volume;
    Patch *parts, *wholes;
    int *starts; // The first part of each whole, and then the number of parts.
    int bits;
} Join;

static void refine(Patch *patch, Arena *scratch) {
    if (patch->vertex_count == 0) return;
    ArenaMark before = arena_mark(scratch);
    Rings rings = rings_new(patch, scratch);
    crease_connect(&rings);
    simplify_patch(&rings, scratch);
    arena_rewind(scratch, before);
    patch_compact(patch, scratch);
    arena_rewind(scratch, before);
}

static void refine_job(void *context, int job, int worker) {
    const Extraction *extraction = context;
    refine(&extraction->patches[extraction->first + job],
           extraction->volume->samplers[worker].scratch);
}

static void contour_job(void *context, int job, int worker) {
    const Extraction *extraction = context;
    int index = extraction->first + job;
    extraction->patches[index] =
        contour_chunk(extraction->contours[worker], extraction->volume->chunks.items[index]);
    if (!extraction->materials) refine_job(context, job, worker);
}

// Painting needs the pool itself, so it comes between two rounds of jobs.
static void run_in_waves(Extraction *extraction, Progress progress) {
    const Volume *volume = extraction->volume;
    for (int first = 0; first < extraction->count; first += WAVE_SIZE) {
        int end = first + WAVE_SIZE < extraction->count ? first + WAVE_SIZE : extraction->count;
        extraction->first = first;
        pool_run(volume->pool, end - first, contour_job, extraction);
        for (Patch *patch = extraction->patches + first; patch < extraction->patches + end; patch++)
            if (patch->vertex_count > 0)
                materials_sample_patch(extraction->materials, patch, volume->grid.cell,
                                       volume->samplers->scratch);
        double total = extraction->count;
        progress_run(progress_part(progress, first / total, end / total), volume->pool, end - first,
                     refine_job, extraction);
    }
}

static void make_patches(Extraction *extraction, Progress progress) {
    Volume *volume = extraction->volume;
    CellLoops *table = ARENA_ARRAY(volume->arena, CellLoops, LOOP_CASES);
    loops_tabulate(table);
    extraction->contours = ARENA_ARRAY(volume->arena, Contour *, pool_size(volume->pool));
    for (int i = 0; i < pool_size(volume->pool); i++)
        extraction->contours[i] = contour_new(volume, table, &volume->samplers[i]);
    if (extraction->materials)
        run_in_waves(extraction, progress);
    else
        progress_run(progress, volume->pool, extraction->count, contour_job, extraction);
}

static void drop_empty_patches(Extraction *extraction) {
    int count = 0;
    for (Patch *patch = extraction->patches; patch < extraction->patches + extraction->count;
         patch++)
        if (patch->vertex_count > 0)
            extraction->patches[count++] = *patch;
        else
            patch_free(patch);
    extraction->count = count;
}

static uint64_t cube_key(const Patch *patch, int bits) {
    return grid_key((GridIndex){patch->low.x >> bits, patch->low.y >> bits, patch->low.z >> bits});
}

static int compare_patches(const void *first, const void *second) {
    const Patch *a = first, *b = second;
    int bits = a->bits + JOIN_BITS;
    if (cube_key(a, bits) == cube_key(b, bits)) bits = 0;
    return (cube_key(a, bits) > cube_key(b, bits)) - (cube_key(a, bits) < cube_key(b, bits));
}

static void join_job(void *context, int job, int worker) {
    const Join *join = context;
    Arena *scratch = join->volume->samplers[worker].scratch;
    int start = join->starts[job];
    join->wholes[job] =
        patch_join(join->parts + start, join->starts[job + 1] - start, join->bits, scratch);
    refine(&join->wholes[job], scratch);
}

static void join_patches(Extraction *extraction, Progress progress) {
    const Volume *volume = extraction->volume;
    Patch *parts = extraction->patches;
    qsort(parts, (size_t)extraction->count, sizeof *parts, compare_patches);
    Join join = {volume, parts, .starts = ARENA_ARRAY(volume->arena, int, extraction->count + 1),
                 .bits = parts->bits + JOIN_BITS};
    int count = 0;
    for (int i = 0; i < extraction->count; i++)
        if (i == 0 || cube_key(&parts[i], join.bits) != cube_key(&parts[i - 1], join.bits))
            join.starts[count++] = i;
    join.starts[count] = extraction->count;
    join.wholes = ARENA_ARRAY(volume->arena, Patch, count);
    progress_run(progress, volume->pool, count, join_job, &join);
    extraction->patches = join.wholes;
    extraction->count = count;
}

Patch extract_surface(Volume *volume, const Materials *materials, Progress progress) {
    Extraction extraction = {volume, materials, .count = volume->chunks.count};
    extraction.patches = ARENA_ARRAY(volume->arena, Patch, extraction.count);
    make_patches(&extraction, progress_part(progress, 0, 0.8));
    drop_empty_patches(&extraction);
    for (progress = progress_part(progress, 0.8, 1); extraction.count > 1;
         progress = progress_part(progress, 0.7, 1))
        join_patches(&extraction, progress_part(progress, 0, 0.7));
    return extraction.count > 0 ? extraction.patches[0] : (Patch){0};
}
