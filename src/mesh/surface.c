// The stages of meshing, in order:
//
//   octree      leaves in which the surface is simple (fit)
//   extract     triangles by region (tetrahedra, dips, contour, creases, apexes, fan, simplify)
//   decimate    fewer triangles, if a number was given
//   balance     the final vertices, and a test of all triangles against the field and each other
//
// The mesh is a manifold from the start, since its triangles follow from the signs alone, and each
// later step checks that it stays one.
#include "mesh/surface.h"

#include <sys/resource.h>

#include "base/map.h"
#include "base/system/quota.h"
#include "mesh/contour/extract.h"
#include "mesh/geometry/components.h"
#include "mesh/geometry/triangles.h"
#include "mesh/simplify/simplify.h"

enum {
    // Without a given cell or tolerance, refining stops at about this many leaves in one level.
    // Detail that may well have no end stops sooner.
    DEFAULT_MAX_LEAVES = 1000000,
    FRACTAL_MAX_LEAVES = 250000,
    BYTES_PER_LEAF = 3000, // At the peak, if nothing can be simplified.
    MAX_LEAVES = 30000000, // Their corners are counted in an int.
    PATTERN_CELLS = 100,   // At least so many leaves along the solid, where materials vary.
    MAX_LOSSES = 3,
    MAX_ATTEMPTS = 8,
    STRAY_ATTEMPTS = 3,
    TIGHTENING_SIDE = 8,
};

// About how much of the time the octree takes.
#define OCTREE_SHARE 0.3
// A suspect that lies more cells than this from the mesh, beyond its tolerance, is lost.
#define LOSS_DISTANCE 4

// What is kept until the mesh is finished, in case some of it must be made again.
typedef struct Draft {
    Octree octree;
    Extraction *extraction;
    Suspects suspects;
} Draft;

static Box part_of(const Box *whole, int number) {
    Box part;
    for (int axis = 0; axis < 3; axis++, number /= TIGHTENING_SIDE) {
        double low = whole->low[axis], side = (whole->high[axis] - low) / TIGHTENING_SIDE;
        int index = number % TIGHTENING_SIDE;
        part.low[axis] = (float)(low + side * index);
        part.high[axis] = (float)(low + side * (index + 1));
    }
    return part;
}

static Box occupied_part(FieldWorker *worker, const Solid *solid) {
    Box hull = box_of_nothing(), boxes[FIELD_MAX_BOXES];
    Interval ranges[FIELD_MAX_BOXES];
    int count = TIGHTENING_SIDE * TIGHTENING_SIDE * (solid->is_flat ? 1 : TIGHTENING_SIDE);
    for (int first = 0; first < count; first += FIELD_MAX_BOXES) {
        for (int i = 0; i < FIELD_MAX_BOXES; i++) boxes[i] = part_of(&solid->bounds, first + i);
        field_ranges(worker, field_tape(solid->field), boxes, FIELD_MAX_BOXES, ranges);
        for (int i = 0; i < FIELD_MAX_BOXES; i++)
            if (!(ranges[i].low > 0)) box_add_box(&hull, &boxes[i]);
    }
    return hull;
}

bool solid_tighten(Solid *solid) {
    Arena *arena = arena_new();
    FieldWorker *worker = field_worker_new(solid->field, arena);
    if (solid->is_flat) solid->bounds.low[2] = solid->bounds.high[2] = 0;
    // A point, where the field only touches zero, would shrink for ever.
    float size = vec_greatest(box_size(&solid->bounds)), before = INFINITY;
    for (float least = size * 1e-6F; size < 0.9F * before && size > least;) {
        solid->bounds = occupied_part(worker, solid);
        before = size;
        size = vec_greatest(box_size(&solid->bounds));
    }
    arena_free(arena);
    return size > 0;
}

static double leaves_that_fit(void) {
    double bytes = quota_memory();
    struct rlimit limit;
    // Libraries, stacks and gaps count against this limit too.
    if (getrlimit(RLIMIT_AS, &limit) == 0) bytes = fmin(bytes, (double)limit.rlim_cur / 2);
    return fmin(bytes / BYTES_PER_LEAF, MAX_LEAVES);
}

// A component that is smaller than a cell in two directions is a fragment of something finer, or
// an accident of rounding.
static bool is_speck(const Surface *surface, const Component *component) {
    const Grid *grid = &surface->grid;
    float cell = fmaxf(grid->cell, (float)surface->stopped_cell / grid->unit);
    return component->area < cell * (vec_length(box_size(&component->box)) + cell) ||
           fabs(component->volume) < component->area * grid->thinnest / 8;
}

static void drop_specks(Surface *surface, Suspects *suspects, Arena *scratch) {
    Patch *patch = &surface->patch;
    Components components = components_of(patch, scratch);
    bool *is_dropped = ARENA_ARRAY(scratch, bool, components.list.count), has_specks = false;
    for (int i = 0; i < components.list.count; i++) {
        const Component *component = &components.list.items[i];
        has_specks |= is_dropped[i] = is_speck(surface, component);
        if (is_dropped[i] && fabs(component->volume) > component->area * 4 * surface->grid.grain)
            LIST_PUSH(scratch, suspects,
                      (Suspect){patch->vertices[component->first_vertex].position});
    }
    if (!has_specks) return;
    for (int corner = 0; corner < patch->corner_count; corner++)
        if (is_dropped[components.of_vertex[patch->corners[corner]]])
            patch->corners[corner] = NO_VERTEX;
    patch_compact(patch, scratch);
}

// Losses within a fiftieth of the solid's size of each other count as one.
static void add_loss(Surface *surface, Vec position, Map *places, Arena *scratch) {
    Vec place = (position - surface->grid.origin) * (50 / surface->grid.size) + 2;
    GridIndex index = {{(int)place[0], (int)place[1], (int)place[2]}};
    bool is_new = true;
    for (int i = 0; i < 27; i++)
        is_new &=
            !map_get(places, grid_key(grid_offset(index, i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1, 1)));
    map_put(scratch, places, grid_key(index), surface);
    if (is_new && surface->loss_count++ < MAX_LOSSES)
        LIST_PUSH(surface->arena, &surface->losses, position * surface->grid.unit);
}

// Where shapes lie flush, the field touches zero on a sheet that is nothing. Around a real piece or
// gap it takes both signs, by more than rounding, or is zero to one side along every axis.
static bool has_two_sides(const Sampler *sampler, Vec position) {
    enum { WAYS = 6, PLACES = 2 * WAYS + 1 };
    float grain = sampler->grid->grain, radii[] = {12 * grain, sampler->grid->cell / 2, 0};
    Vec places[PLACES];
    for (int i = 0; i < PLACES; i++) {
        places[i] = position;
        places[i][i % 3] += i % 2 ? radii[i / WAYS] : -radii[i / WAYS];
    }
    ArenaMark before = arena_mark(sampler->scratch);
    const float *values = sampler_values(sampler, places, PLACES);
    float low = 0, high = 0;
    for (int i = 0; i < PLACES; i++) low = fminf(low, values[i]), high = fmaxf(high, values[i]);
    bool is_level = high > 0;
    for (int axis = 0; axis < 3; axis++) is_level &= values[axis] == 0 || values[axis + 3] == 0;
    arena_rewind(sampler->scratch, before);
    return is_level || fminf(high, -low) > 3 * grain * fmaxf(high, -low) / radii[1];
}

static void find_losses(Surface *surface, Suspects suspects, Arena *scratch) {
    const Patch *patch = &surface->patch;
    float reach = LOSS_DISTANCE * surface->grid.cell + surface->grid.tolerance;
    BoxNode *leaves = ARENA_ARRAY(scratch, BoxNode, suspects.count);
    for (int i = 0; i < suspects.count; i++)
        leaves[i] =
            (BoxNode){suspects.items[i].position - reach, suspects.items[i].position + reach, i};
    BoxTree tree = box_tree_new(scratch, leaves, suspects.count);
    bool *is_near = ARENA_ARRAY(scratch, bool, suspects.count);
    for (int first = 0; tree.count && first < patch->corner_count; first += 3) {
        BoxNode box = triangle_box(patch, first);
        Vec corners[3] = {patch_position(patch, first), patch_position(patch, first + 1),
                          patch_position(patch, first + 2)};
        BOX_TREE_EACH (at, &tree, &box) {
            int id = tree.nodes[at].id;
            Vec suspect = suspects.items[id].position;
            is_near[id] = is_near[id] ||
                          vec_length(triangle_nearest_point(corners, suspect) - suspect) < reach;
        }
    }
    Map places = {0};
    for (int i = 0; i < suspects.count; i++)
        if (suspects.items[i].is_lost ||
            (!is_near[i] &&
             has_two_sides(surface->draft->octree.samplers, suspects.items[i].position)))
            add_loss(surface, suspects.items[i].position, &places, scratch);
}

// The cell at which the cubes that were left would fit even if all were split down to it.
static double fitting_cell(const Octree *octree) {
    double share = fmin(sqrt(4 * octree->stopped_count / octree->max_leaves), 1.2);
    return share * octree->stopped_side * octree->grid.unit;
}

// Under a coarser cell than the default, a ring of three edges may be a real wire's.
static bool cut_handles(Surface *surface, Arena *scratch) {
    return !surface->options.detail.cell && !surface->stopped_cell &&
           handles_cut(&surface->patch, &surface->grid, &surface->draft->octree.samplers->tangles,
                       scratch);
}

static void simplify(Surface *surface, const Octree *octree, Arena *scratch) {
    simplify_patch(&surface->patch, &surface->grid, octree->max_leaf_side, octree->pool, scratch);
}

static void extract(Surface *surface, BoxTree changes, Progress progress) {
    Draft *draft = surface->draft;
    Octree *octree = &draft->octree;
    surface->patch = extraction_run(draft->extraction, &changes, &draft->suspects, progress);
    if (surface->grid.is_flat) return;
    if (cut_handles(surface, octree->arena)) simplify(surface, octree, octree->arena);
    drop_specks(surface, &draft->suspects, octree->arena);
}

static void build(Surface *surface, const Solid *solid) {
    const SurfaceOptions *options = &surface->options;
    const Grid *grid = &surface->grid;
    bool is_given = options->detail.cell || options->detail.tolerance;
    double usual_leaves = solid->may_be_fractal ? FRACTAL_MAX_LEAVES : DEFAULT_MAX_LEAVES;
    Draft *draft = surface->draft = ARENA_NEW(surface->arena, Draft);
    Octree *octree = &draft->octree;
    *octree = (Octree){solid->field, *grid, options->cpu->pool,
                       options->materials ? surface->pattern_cell : 0,
                       fmin(leaves_that_fit(), is_given ? INFINITY : usual_leaves)};
    // With a tolerance alone, only what the tolerance needs may go beyond the default.
    if (is_given && !options->detail.cell) octree->max_rough_leaves = DEFAULT_MAX_LEAVES;
    octree_build(octree, &draft->suspects, progress_part(options->progress, 0, OCTREE_SHARE));
    draft->extraction = extraction_new(octree, options->materials);
    surface->stopped_cell = octree->stopped_side * grid->unit;
    surface->stopped_at = octree->stopped_at * grid->unit;
    surface->unsearched_size = octree->unsearched_side / 4 * grid->unit;
    surface->unsearched_at = octree->unsearched_at * grid->unit;
    if (is_given && octree->wanted_leaves > octree->max_leaves) {
        surface->fitting_cell = fitting_cell(octree);
        return;
    }
    extract(surface, (BoxTree){0}, progress_part(options->progress, OCTREE_SHARE, 1));
    if (!surface->stopped_cell) find_losses(surface, draft->suspects, octree->arena);
    if (solid->is_flat) surface->outline = outline_of_patch(&surface->patch, grid, surface->arena);
}

static void close_draft(Surface *surface) {
    if (!surface->draft) return;
    extraction_free(surface->draft->extraction);
    octree_free(&surface->draft->octree);
    surface->draft = NULL;
}

Surface *surface_new(const Solid *solid, const SurfaceOptions *options) {
    Arena *arena = arena_new();
    Surface *surface = ARENA_NEW(arena, Surface);
    Grid grid = grid_around(&solid->bounds, options->detail, solid->is_flat);
    *surface = (Surface){arena, grid, *options};
    surface->pattern_cell =
        options->detail.cell ? 2.5F * grid.cell : fmaxf(grid.size / PATTERN_CELLS, grid.cell);
    build(surface, solid);
    return surface;
}

// A false handle is often tangled, and shrinks to a ring only while its crossings are repaired.
static void balance(Surface *surface, Finish finish, Arena *scratch) {
    Draft *draft = surface->draft;
    for (int round = 0;; round++) {
        surface->balance =
            balance_patch(&surface->patch, &draft->octree, finish, surface->arena, scratch);
        if (round || !surface->balance.was_repaired || !cut_handles(surface, scratch)) return;
        simplify(surface, &draft->octree, scratch);
        drop_specks(surface, &(Suspects){0}, scratch);
    }
}

// Takes away the vertices that can cause crossings, further around each time.
static void add_tangles(Surface *surface, int attempt, BoxNodes *tangles) {
    const Octree *octree = &surface->draft->octree;
    LIST_EACH (box, &surface->balance.tangles) {
        *box = box_node_grown(*box, surface->grid.cell * (float)((1 << attempt) - 1));
        LIST_PUSH(surface->arena, tangles, *box);
    }
    BoxTree tree = box_tree_new(surface->arena, tangles->items, tangles->count);
    for (int i = 0; i < pool_size(octree->pool); i++) octree->samplers[i].tangles = tree;
}

// Where triangles cross or stray, the mesh is made again from smaller leaves. Returns false if
// there is no need, or no hope.
static bool extract_again(Surface *surface, int attempt, BoxNodes *tangles) {
    const Detail *given = &surface->options.detail;
    if (attempt > 0) add_tangles(surface, attempt - 1, tangles);
    BoxNodes places = surface->balance.tangles;
    // A cell that is given alone asks for no more than its samples show.
    if (attempt < STRAY_ATTEMPTS && (given->tolerance || !given->cell) && !surface->stopped_cell)
        LIST_EACH (box, &surface->balance.strays) LIST_PUSH(surface->arena, &places, *box);
    if (places.count == 0 || attempt == MAX_ATTEMPTS) return false;
    BoxTree tree = box_tree_new(surface->arena, places.items, places.count);
    patch_free(&surface->patch);
    extract(surface, octree_refine(&surface->draft->octree, &tree),
            (Progress){.cancel = surface->options.progress.cancel});
    return true;
}

void surface_finish(Surface *surface, const Solid *solid, int max_triangles) {
    BoxNodes tangles = {0};
    for (int attempt = 0; !solid->is_flat; attempt++) {
        Arena *scratch = arena_new();
        if (max_triangles)
            decimate_patch(&surface->patch, max_triangles, surface->options.cpu->pool, scratch);
        balance(surface, (Finish){!surface->options.keeps_vertices, !max_triangles}, scratch);
        arena_free(scratch);
        if (!extract_again(surface, attempt, &tangles)) break;
    }
    close_draft(surface);
}

void surface_free(Surface *surface) {
    if (!surface) return;
    close_draft(surface);
    patch_free(&surface->patch);
    arena_free(surface->arena);
}
