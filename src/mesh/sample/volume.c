// Finds the chunks near the surface by halving cubes, one level of an octree at a time. A cube
// whose interval excludes zero is settled, and the others pass a shorter tape to their children, so
// the work follows the surface's area and each chunk evaluates only the shapes near it.
#include "mesh/sample/volume.h"

typedef struct {
    GridIndex low;
    const Tape *tape; // NULL for a cube that is empty.
    bool is_full;
} Cube;

typedef struct {
    Volume *volume;
    Cube *cubes, *children; // Eight children for each cube.
    int count, side;
} Level;

static bool starts_on_grid(const Grid *grid, GridIndex low) {
    return low.x < grid->last.x && low.y < grid->last.y && low.z < grid->last.z;
}

static bool is_clear_of_border(const Grid *grid, GridIndex low, int side) {
    return low.x > 0 && low.y > 0 && low.z > 0 && starts_on_grid(grid, grid_corner(low, 7, side));
}

static void split_cube(void *context, int job, int worker) {
    const Level *level = context;
    const Sampler *sampler = &level->volume->samplers[worker];
    const Cube *cube = &level->cubes[job];
    Cube *children = level->children + (size_t)job * 8;
    int side = level->side / 2;
    Box boxes[8];
    for (int i = 0; i < 8; i++) {
        children[i] = (Cube){grid_corner(cube->low, i, side), cube->tape, cube->is_full};
        boxes[i] = grid_box(sampler->grid, children[i].low, side, CHUNK_MARGIN);
    }
    if (cube->is_full) return;
    Interval ranges[8];
    field_ranges(sampler->worker, cube->tape, boxes, 8, ranges);
    for (int i = 0; i < 8; i++) {
        if (ranges[i].low >= 0 || !starts_on_grid(sampler->grid, children[i].low))
            children[i].tape = NULL;
        else if (ranges[i].high < 0 && is_clear_of_border(sampler->grid, children[i].low, side))
            children[i].is_full = true;
        else
            children[i].tape = sampler_shorten(sampler, cube->tape, i, sampler->kept);
    }
}

static Level next_level(Level level) {
    level.children = ARENA_ARRAY(level.volume->arena, Cube, 8 * level.count);
    pool_run(level.volume->pool, level.count, split_cube, &level);
    Level next = {level.volume, level.children, .side = level.side / 2};
    for (int i = 0; i < 8 * level.count; i++)
        if (level.children[i].tape) next.cubes[next.count++] = level.children[i];
    return next;
}

static void add_chunk(Volume *volume, Chunk chunk) {
    Chunk *stored = arena_copy(volume->arena, &chunk, sizeof chunk);
    LIST_PUSH(volume->arena, &volume->chunks, stored);
    map_put(volume->arena, &volume->chunk_at, grid_key(chunk.low), stored);
}

static void find_chunks(Volume *volume, const Tape *tape) {
    GridIndex last = volume->grid.last;
    Cube whole = {.tape = tape};
    Level level = {volume, &whole, .count = 1, .side = CHUNK_SIDE};
    while (level.side < last.x || level.side < last.y || level.side < last.z) level.side *= 2;
    while (level.side > CHUNK_SIDE) level = next_level(level);
    for (const Cube *cube = level.cubes; cube < level.cubes + level.count; cube++) {
        add_chunk(volume, (Chunk){cube->low, cube->tape, .is_full = cube->is_full});
        volume->sampled_count += !cube->is_full;
    }
}

static void sample_chunk(void *context, int job, int worker) {
    Volume *volume = context;
    Chunk *chunk = volume->chunks.items[job];
    if (!chunk->is_full) chunk_sample(chunk, &volume->samplers[worker]);
}

// A chunk's last cells have corners in the next chunks. Intervals promise that those are outside if
// this chunk is empty, but the surface must close even where rounding breaks that promise.
static void add_chunks_before(Volume *volume, const Chunk *chunk, const Tape *tape) {
    for (int corner = 1; corner < 8; corner++) {
        GridIndex low = grid_corner(chunk->low, corner, -CHUNK_SIDE);
        if (low.x >= 0 && low.y >= 0 && low.z >= 0 && !map_get(&volume->chunk_at, grid_key(low)))
            add_chunk(volume, (Chunk){low, tape});
    }
}

static void add_samplers(Volume *volume) {
    volume->samplers = ARENA_ARRAY(volume->arena, Sampler, pool_size(volume->pool));
    for (int i = 0; i < pool_size(volume->pool); i++) {
        Arena *kept = arena_new();
        volume->samplers[i] = (Sampler){&volume->grid, field_worker_new(volume->field, kept),
                                        .scratch = arena_new(), .kept = kept};
    }
}

Volume *volume_new(const Field *field, Grid grid, Pool *pool, Progress progress) {
    Arena *arena = arena_new();
    Volume *volume = ARENA_NEW(arena, Volume);
    *volume = (Volume){field, grid, pool, arena};
    add_samplers(volume);
    find_chunks(volume, field_tape(field));
    int count = volume->chunks.count;
    progress_run(progress, pool, count, sample_chunk, volume);
    for (int i = 0; i < count; i++) {
        const Chunk *chunk = volume->chunks.items[i];
        volume->crossing_count += chunk->crossing_count;
        if (chunk->signs || chunk->is_full) add_chunks_before(volume, chunk, field_tape(field));
    }
    return volume;
}

void volume_free(Volume *volume) {
    for (int i = 0; i < pool_size(volume->pool); i++) {
        arena_free(volume->samplers[i].scratch);
        arena_free(volume->samplers[i].kept);
    }
    arena_free(volume->arena);
}

const Chunk *volume_chunk(const Volume *volume, GridIndex low) {
    static const Chunk empty;
    const Chunk *chunk = map_get(&volume->chunk_at, grid_key(low));
    return chunk ? chunk : &empty;
}
