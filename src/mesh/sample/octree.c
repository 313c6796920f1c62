// The octree grows one level at a time. Interval arithmetic discards the cubes that hold no
// surface, and shortens the tape for the rest. A cube is split if its samples fit no simple
// surface (fit.c).
//
// Samples miss what lies between them, so ranges have a say too. A cube is compared with small
// boxes at spots on its surface. If its tape is longer than theirs, some other shape may reach into
// it, and if its range is far wider, so may a spike. Such a cube is searched: it is split like any
// other, and joined again at the end if nothing new turned up.
#include "mesh/sample/octree.h"

#include <limits.h>

#include "mesh/sample/fit.h"

typedef enum { SPLIT_NOT, SPLIT_TO_FIT, SPLIT_FOR_SHAPES, SPLIT_FOR_SPIKES, REASON_COUNT } Reason;

enum {
    JOB_SIZE = 16,
    JOB_POSITIONS = 4096,
    // Every cube is searched down to this many along the solid, and no leaf is longer than that.
    MIN_SEARCHED_CELLS = 40,
    MIN_LEAF_CELLS = 10,
    // A search ends at cubes of so many bits. Samples there are within the influence of any feature
    // that is two cells across. Along a crease, where tapes stay long, it ends sooner.
    FACE_SEARCH_BITS = 3,
    CREASE_SEARCH_BITS = 4,
    CROWDED_SEARCH_BITS = 2,
    // Spikes are few. More wide ranges than this in one level come from a formula whose ranges are
    // loose, and say nothing.
    MAX_SPIKES = 2000,
    // Loose ranges can also let another shape seem to reach everywhere. That search ends with a
    // warning.
    MAX_SEARCHES = 1000000,
    // A cube that is split has about so many children at the surface.
    LEAVES_PER_SPLIT = 5,
    // A cube of so many leaves a side is a thicket if a whole layer's worth of them fit nothing. A
    // wire or a rim fills only a few rows.
    THICKET_SIDE = 8,
    // One more batch costs as much as running its tape for so many leaves, and gathering its
    // positions as much as so many steps.
    BATCH_COST = 24,
    GATHERING_STEPS = 200,
};

// A small box is a quarter as wide as its cube, so its range should be too.
#define SPOT_SHARE 0.25F
#define SPIKE_RATIO 16

typedef LIST(Octant *) Octants;

typedef struct {
    Octree *octree;
    Octants cubes;
    Suspects *suspects; // For each job.
} Level;

// What is known of the children of the cube in hand.
typedef struct {
    Vec centres[8];
    Interval ranges[8];
    Fit fits[8];
    int tape_lengths[FIELD_MAX_BOXES], plain_lengths[8];
    Reason reasons[8];
    bool agrees[8]; // With the faces of the cube.
} Children;

static bool touches_border(const Grid *grid, GridIndex low, int bits) {
    return grid_is_on_border(grid, low) || grid_is_on_border(grid, grid_corner(low, 7, 1 << bits));
}

// A ninth box stands for the whole cube, for its tape. The border counts as outside, so a solid
// that reaches it has a surface there.
static void find_occupied(const Sampler *sampler, Octant *cube, Children *children) {
    const Grid *grid = sampler->grid;
    float half = grid_side(grid, cube->bits - 1) / 2, room = 1.02F;
    Box boxes[8];
    for (int i = 0; i < 8; i++) {
        children->centres[i] =
            grid_position(grid, octant_child_low(cube, i)) + (Vec){half, half, half};
        boxes[i] = grid_box(grid, children->centres[i], half * room);
    }
    field_ranges(sampler->worker, cube->tape, boxes, 8, children->ranges);
    field_join_boxes(sampler->worker);
    for (int i = 0; i < (grid->is_flat ? 4 : 8); i++) {
        bool is_full = children->ranges[i].high <= 0 &&
                       !touches_border(grid, octant_child_low(cube, i), cube->bits - 1);
        if (!is_full && !(children->ranges[i].low > 0)) cube->occupied |= 1U << i;
    }
}

static Reason plain_reason(const Octree *octree, const Fit *fit, int bits, bool agrees) {
    float side = grid_side(&octree->grid, bits);
    if (bits == 0) return SPLIT_NOT;
    if (fit->faces.count == FIT_FAILED) return SPLIT_TO_FIT;
    if (fit->faces.count && octree->max_leaf_side && side > octree->max_leaf_side)
        return SPLIT_TO_FIT;
    bool must_search = side * MIN_SEARCHED_CELLS > octree->grid.size ||
                       (fit->has_speck && (fit->faces.count < 2 || bits > CREASE_SEARCH_BITS));
    // A bead or a wire that is seen from one side only looks like a corner or a crease.
    must_search |= fit->is_missed && fit->faces.count > 1 && (bits > CREASE_SEARCH_BITS || !agrees);
    return must_search ? SPLIT_FOR_SHAPES : SPLIT_NOT;
}

// Searches the children in `open` that differ from the small boxes at their spots.
static void compare_with_spots(const Sampler *sampler, const Tape *tape, int bits, unsigned open,
                               Children *children) {
    float side = grid_side(sampler->grid, bits), half = side * SPOT_SHARE / 2;
    Box boxes[FIELD_MAX_BOXES];
    Interval ranges[FIELD_MAX_BOXES];
    int count = 0;
    for (int i = 0; i < 8; i++) {
        if (!(open >> i & 1)) continue;
        const Fit *fit = &children->fits[i];
        for (int k = 0; k < 2; k++) {
            Vec low = children->centres[i] + (half - side / 2),
                high = children->centres[i] + (side / 2 - half), spot = k ? high : low;
            if (fit->spot_count) spot = fit->spots[k];
            if (fit->faces.count == 2) spot = vec_min(vec_max(spot, low), high);
            boxes[count++] = grid_box(sampler->grid, spot, half);
        }
    }
    field_ranges(sampler->worker, tape, boxes, count, ranges);
    int lengths[FIELD_MAX_BOXES];
    field_shortened_lengths(sampler->worker, lengths);
    for (int i = 0, box = 0; i < 8; i++)
        for (int k = 0; open >> i & 1 && k < 2; k++, box++) {
            Interval whole = children->ranges[i];
            if (children->reasons[i] == SPLIT_FOR_SHAPES) continue;
            int length = children->fits[i].spot_count ? lengths[box] : INT_MAX;
            if (children->tape_lengths[i] > length)
                children->reasons[i] = SPLIT_FOR_SHAPES, children->plain_lengths[i] = length;
            else if (whole.high - whole.low > SPIKE_RATIO * (ranges[box].high - ranges[box].low))
                children->reasons[i] = SPLIT_FOR_SPIKES;
        }
}

static bool is_wall(const FitFaces *faces) {
    return faces->count == 2 && vec_dot(faces->normals[0], faces->normals[1]) < FIT_OPPOSED;
}

// What one small cube could not fit may reach into the next, between its samples.
static int last_search_bits(Octant *cube, const Children *children) {
    int last_bits = FACE_SEARCH_BITS;
    for (const Fit *fit = children->fits; fit < children->fits + 8; fit++) {
        if (fit->faces.count > 1) last_bits = CREASE_SEARCH_BITS;
        if (cube->bits <= CREASE_SEARCH_BITS + 1 &&
            (fit->faces.count == FIT_FAILED || is_wall(&fit->faces)))
            cube->is_crowded = true;
    }
    return cube->is_crowded ? CROWDED_SEARCH_BITS : last_bits;
}

// The children that need samples. Where a search finds no other shape, the cube's own fit holds.
static unsigned find_doubtful(const Sampler *sampler, const Octant *cube, Children *children) {
    unsigned doubtful = 0;
    if (cube->occupied) field_shortened_lengths(sampler->worker, children->tape_lengths);
    for (int i = 0; i < 8; i++)
        doubtful |= (unsigned)(children->tape_lengths[i] != cube->plain_length) << i;
    return doubtful & cube->occupied;
}

static void split_cube(const Octree *octree, Sampler *sampler, Octant *cube, Suspects *suspects) {
    Children children = {0};
    const Tape *inherited = cube->tape;
    int bits = cube->bits - 1;
    find_occupied(sampler, cube, &children);
    unsigned doubtful = find_doubtful(sampler, cube, &children);
    if (!doubtful) return;
    bool is_shorter = 4 * children.tape_lengths[8] < 3 * field_tape_length(inherited);
    sampler->tape = is_shorter ? field_shorten(sampler->worker, 8, sampler->scratch) : inherited;
    fit_children(sampler, cube->low, cube->bits, doubtful, children.fits);
    unsigned open = 0;
    int last_bits = last_search_bits(cube, &children);
    for (int i = 0; i < 8; i++) {
        const Fit *fit = &children.fits[i];
        if (!(doubtful >> i & 1)) continue;
        children.agrees[i] = fit_is_within(fit, cube->faces);
        cube->has_news |= !children.agrees[i];
        cube->is_intricate |= fit->faces.count > 1;
        if (bits <= 1 && fit->is_missed) LIST_PUSH(sampler->kept, suspects, (Suspect){fit->foot});
        cube->unfit_count +=
            bits == 0 && fit->faces.count == FIT_FAILED && fit->leaf_count == 0 && fit->spot_count;
        children.reasons[i] = plain_reason(octree, fit, bits, children.agrees[i]);
        if (!children.reasons[i] && bits > (is_wall(&fit->faces) ? CREASE_SEARCH_BITS : last_bits))
            open |= 1U << i;
    }
    if (open) compare_with_spots(sampler, inherited, bits, open, &children);
    for (int i = 0; i < 8; i++) {
        if (!children.reasons[i]) continue;
        // A cube that has only leaves is too small for a batch, so its tape is not kept.
        if (is_shorter && cube->tape == inherited)
            cube->tape = field_keep(sampler->worker, sampler->tape);
        cube->is_intricate |= children.reasons[i] == SPLIT_FOR_SHAPES;
        Octant child = {.tape = cube->tape,
                        .low = octant_child_low(cube, i),
                        .plain_length = children.plain_lengths[i],
                        .demand = children.fits[i].leaf_count,
                        .bits = (uint8_t)bits,
                        .is_crowded = cube->is_crowded,
                        .is_intricate = children.reasons[i] == SPLIT_FOR_SHAPES,
                        .reason = (uint8_t)children.reasons[i]};
        const FitFaces *faces = &children.fits[i].faces;
        if (children.agrees[i] && cube->faces)
            child.faces = cube->faces;
        else if (faces->count % FIT_FAILED)
            child.faces = arena_copy(sampler->kept, faces, sizeof *faces);
        cube->children[i] = arena_copy(sampler->kept, &child, sizeof child);
    }
}

static void split_job(void *context, int job, int worker) {
    Level *level = context;
    Sampler *sampler = &level->octree->samplers[worker];
    for (int i = job * JOB_SIZE; i < (job + 1) * JOB_SIZE && i < level->cubes.count; i++) {
        ArenaMark before = arena_mark(sampler->scratch);
        split_cube(level->octree, sampler, level->cubes.items[i], &level->suspects[job]);
        arena_rewind(sampler->scratch, before);
    }
}

static bool is_rough(const Octant *cube) {
    return cube->reason == SPLIT_TO_FIT && cube->demand == 0;
}

// The children of one level that ask to be split.
typedef struct {
    int counts[REASON_COUNT];
    Octant examples[REASON_COUNT];
    double demand, rough_demand; // The leaves that those which do not fit will need.
} Census;

static Census take_census(Octants cubes) {
    Census census = {0};
    LIST_EACH (cube, &cubes)
        for (int i = 0; i < 8; i++) {
            const Octant *child = (*cube)->children[i];
            if (!child) continue;
            if (census.counts[child->reason]++ == 0) census.examples[child->reason] = *child;
            if (child->reason == SPLIT_TO_FIT)
                census.demand += fmaxf(child->demand, LEAVES_PER_SPLIT);
            if (is_rough(child)) census.rough_demand += LEAVES_PER_SPLIT;
        }
    return census;
}

static Vec centre_of(const Octree *octree, const Octant *cube) {
    return grid_position(&octree->grid, grid_corner(cube->low, 7, (1 << cube->bits) / 2));
}

// The children that will be split in turn. The others become leaves.
static Octants next_cubes(Octree *octree, Octants cubes) {
    Census census = take_census(cubes);
    bool must_stop = census.demand > octree->max_leaves ||
                     (octree->max_rough_leaves && census.rough_demand > octree->max_rough_leaves);
    if (must_stop) {
        octree->stopped_side = grid_side(&octree->grid, census.examples[SPLIT_TO_FIT].bits);
        octree->stopped_at = centre_of(octree, &census.examples[SPLIT_TO_FIT]);
        octree->wanted_leaves = census.demand;
        octree->stopped_count = LEAVES_PER_SPLIT * (double)cubes.count;
    }
    bool is_dropped[REASON_COUNT] = {[SPLIT_FOR_SHAPES] = census.counts[SPLIT_FOR_SHAPES] >
                                                          fmin(octree->max_leaves, MAX_SEARCHES),
                                     [SPLIT_FOR_SPIKES] =
                                         census.counts[SPLIT_FOR_SPIKES] > MAX_SPIKES};
    if (is_dropped[SPLIT_FOR_SHAPES] && !octree->unsearched_side) {
        octree->unsearched_side = grid_side(&octree->grid, census.examples[SPLIT_FOR_SHAPES].bits);
        octree->unsearched_at = centre_of(octree, &census.examples[SPLIT_FOR_SHAPES]);
    }
    Octants next = {0};
    LIST_EACH (cube, &cubes)
        for (Octant **child = (*cube)->children; child < (*cube)->children + 8; child++) {
            if (!*child) continue;
            (*cube)->unfit_count += must_stop && is_rough(*child);
            if (must_stop || is_dropped[(*child)->reason])
                *child = NULL;
            else
                LIST_PUSH(octree->arena, &next, *child);
        }
    return next;
}

// Counts the unfit leaves. The boxes reach into the neighbours, which may hold less of the same.
static int find_thickets(Octree *octree, const Octant *cube, float side, BoxNodes *boxes) {
    int count = cube->unfit_count;
    for (int i = 0; i < 8; i++)
        if (cube->children[i]) count += find_thickets(octree, cube->children[i], side, boxes);
    if (grid_side(&octree->grid, cube->bits) != side || count < THICKET_SIDE * THICKET_SIDE)
        return count;
    Vec low = grid_position(&octree->grid, cube->low);
    LIST_PUSH(octree->arena, boxes, (BoxNode){low - side / 2, low + 1.5F * side});
    if (!octree->stopped_side)
        octree->stopped_side = octree->grid.cell, octree->stopped_at = low + side / 2;
    return count;
}

// Joins the cubes whose search found nothing, and counts the leaves.
static void prune(const Octree *octree, Octant *cube) {
    for (int i = 0; i < 8; i++) {
        Octant *child = cube->children[i];
        if (child) {
            prune(octree, child);
            cube->has_news |= child->has_news;
            bool may_join =
                child->reason != SPLIT_TO_FIT && !child->has_news &&
                grid_side(&octree->grid, child->bits) * MIN_LEAF_CELLS <= octree->grid.size;
            if (!child->occupied) cube->occupied &= ~(1U << i);
            if (may_join || !child->occupied) cube->children[i] = child = NULL;
        }
        cube->leaf_count += child ? child->leaf_count : cube->occupied >> i & 1;
    }
}

// A cube's positions get a batch of their own where its shorter tape saves more than that costs.
// Returns whether any cube here has one.
static bool choose_batches(Octant *cube, const Tape *outer) {
    int length = field_tape_length(cube->tape), saving = field_tape_length(outer) - length;
    if ((double)saving * cube->leaf_count < BATCH_COST * (length + GATHERING_STEPS))
        cube->tape = outer;
    cube->has_own_batch = cube->tape != outer;
    for (int i = 0; i < 8; i++)
        if (cube->children[i]) cube->has_own_batch |= choose_batches(cube->children[i], cube->tape);
    return cube->has_own_batch;
}

void octree_build(Octree *octree, Suspects *suspects, Progress progress) {
    const Grid *grid = &octree->grid;
    Arena *arena = octree->arena = arena_new();
    int thread_count = pool_size(octree->pool);
    octree->samplers = ARENA_ARRAY(arena, Sampler, thread_count);
    for (int i = 0; i < thread_count; i++)
        octree->samplers[i] = (Sampler){grid, field_worker_new(octree->field, arena),
                                        .scratch = arena_child(arena), .kept = arena_child(arena)};
    octree->root = ARENA_NEW(arena, Octant);
    *octree->root = (Octant){.tape = field_tape(octree->field), .bits = (uint8_t)grid->bits};
    Level level = {octree, {&octree->root, 1}};
    for (; level.cubes.count > 0; level.cubes = next_cubes(octree, level.cubes)) {
        int job_count = (level.cubes.count + JOB_SIZE - 1) / JOB_SIZE;
        double share = level.cubes.count > 1000 ? 0.3 : 0;
        level.suspects = ARENA_ARRAY(arena, Suspects, job_count);
        progress_run(progress_part(progress, 0, share), octree->pool, job_count, split_job, &level);
        progress = progress_part(progress, share, 1);
        for (int job = 0; job < job_count; job++)
            LIST_EACH (suspect, &level.suspects[job]) LIST_PUSH(arena, suspects, *suspect);
    }
    BoxNodes boxes = {0};
    find_thickets(octree, octree->root, THICKET_SIDE * (octree->stopped_side ?: grid->cell),
                  &boxes);
    BoxTree thickets = box_tree_new(arena, boxes.items, boxes.count);
    prune(octree, octree->root);
    choose_batches(octree->root, field_tape(octree->field));
    for (int i = 0; i < thread_count; i++) {
        octree->samplers[i].root = octree->root;
        octree->samplers[i].thickets = thickets;
        octree->samplers[i].tape = field_tape(octree->field);
    }
}

void octree_free(Octree *octree) {
    arena_free(octree->arena);
}

// The counts of leaves stay as they are, and with them the regions and the tape for each position.
static void refine(Octree *octree, Octant *cube, const BoxTree *boxes, BoxNodes *leaves) {
    for (int i = 0; i < 8; i++) {
        Octant child = {.tape = cube->tape,
                        .low = octant_child_low(cube, i),
                        .bits = cube->bits - 1,
                        .is_intricate = true};
        BoxNode box = octant_child_box(&octree->grid, cube, i);
        if (!(cube->occupied >> i & 1) || !box_tree_touches(boxes, box.low, box.high)) continue;
        if (cube->children[i]) {
            refine(octree, cube->children[i], boxes, leaves);
            continue;
        }
        LIST_PUSH(octree->arena, leaves, box);
        if (child.bits == 0) continue;
        find_occupied(octree->samplers, &child, &(Children){0});
        cube->children[i] = arena_copy(octree->arena, &child, sizeof child);
    }
}

BoxTree octree_refine(Octree *octree, const BoxTree *boxes) {
    BoxNodes leaves = {0};
    refine(octree, octree->root, boxes, &leaves);
    return box_tree_new(octree->arena, leaves.items, leaves.count);
}

typedef struct {
    const Octree *octree;
    const Vec *positions;
    float *values;
    int count;
} Probing;

static void probe_job(void *context, int job, int worker) {
    const Probing *probing = context;
    const Sampler *sampler = &probing->octree->samplers[worker];
    int first = job * JOB_POSITIONS, left = probing->count - first;
    int count = left < JOB_POSITIONS ? left : JOB_POSITIONS;
    ArenaMark before = arena_mark(sampler->scratch);
    memcpy(probing->values + first, sampler_values(sampler, probing->positions + first, count),
           sizeof(float) * (size_t)count);
    arena_rewind(sampler->scratch, before);
}

float *octree_values(const Octree *octree, const Vec *positions, int count, Arena *arena) {
    Probing probing = {octree, positions, arena_take(arena, sizeof(float) * (size_t)count), count};
    pool_run(octree->pool, (count + JOB_POSITIONS - 1) / JOB_POSITIONS, probe_job, &probing);
    return probing.values;
}

const Tape *octree_tape_at(const Octant *root, int x, int y, int z, int *bits) {
    *bits = 0;
    if ((unsigned)(x | y | z) >> root->bits) return NULL;
    for (const Octant *cube = root;;) {
        int bit = *bits = cube->bits - 1;
        const Octant *child =
            cube->children[(x >> bit & 1) | (y >> bit & 1) << 1 | (z >> bit & 1) << 2];
        if (!child || !child->has_own_batch) return cube->tape;
        cube = child;
    }
}
