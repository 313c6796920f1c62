// Works out a long formula's distances at the points in the instance slots. They are sorted by the
// chart that the instance's atlas has for them, and each lot is run by itself.
#include "cpu/trace/tracer.h"

// In instructions, for each vector that is sorted and for each lot. The latter waits for its own
// results, as if it had a share of one more vector.
#define SORTING_COST 300.0F
#define LOT_COST 600.0F
#define LOT_LATENCY 0.5F

// One call in so many tells the atlas of a point. Where sorting does not pay, only those try it.
enum { SAMPLING = 4, MAX_LOTS = 32, TRIAL_CHARTS = 16 };

// An atlas's cube is this many times as wide as the instance, since shadows and occlusion ask from
// further off. The instance lies off its middle, so that a flat one is not cut along its plane.
#define CUBE_WIDTH 4
#define CUBE_MIDDLE 0.37F

typedef struct {
    int chart, count;
} Lot;

typedef struct {
    Mask charts[VECTORS]; // Of each point, or -1 past the last.
    Lot lots[MAX_LOTS];
    int lot_count, vectors;
} Sorting;

static Cube cube_around(const Tracer *tracer, const float *data) {
    Cube cube = {0};
    for (int axis = 0; axis < 3; axis++) {
        float low = data[DATA_LOW + axis], high = data[DATA_HIGH + axis];
        bool is_endless = !(high - low < SCENE_ENDLESS / 2);
        cube.low[axis] = is_endless ? 0 : (low + high) / 2;
        cube.side =
            fmaxf(cube.side, CUBE_WIDTH * (is_endless ? tracer->routines->span : high - low));
    }
    for (int axis = 0; axis < 3; axis++) cube.low[axis] -= CUBE_MIDDLE * cube.side;
    return cube;
}

static void release(void *plot) {
    atlas_free(((Plot *)plot)->atlas);
}

static Plot *plot_of(Tracer *tracer, const Instance *instance) {
    Plot *plot = map_get(&tracer->plots, (uintptr_t)instance);
    if (!plot) {
        plot = ARENA_NEW(tracer->arena, Plot);
        map_put(tracer->arena, &tracer->plots, (uintptr_t)instance, plot);
        arena_defer(tracer->arena, release, plot);
    }
    if (plot->epoch == tracer->routines->epoch) return plot;
    plot->epoch = tracer->routines->epoch;
    const float *data = data_of(tracer, instance);
    if (plot->atlas && atlas_is_current(plot->atlas, data + DATA_OPERANDS)) return plot;
    atlas_free(plot->atlas);
    plot->atlas = atlas_new(&tracer->nursery, tracer->routines->kernels[instance->distance],
                            cube_around(tracer, data), data + DATA_OPERANDS);
    plot->share = 1;
    return plot;
}

static inline Mask look_up(const int *table, Mask indices) {
    EACH_LANE (lane) indices[lane] = table[indices[lane]];
    return indices;
}

// All the points go down the octree together, a level at a time.
static void find_charts(Sorting *sorting, const Atlas *atlas, Slot *slots, int count) {
    const float cells = 1 << ATLAS_DEPTH, scale = cells / atlas->cube.side;
    Mask places[VECTORS][3], *at = sorting->charts;
    for (int v = 0; v < sorting->vectors; v++) {
        at[v] = (Mask){0} + ATLAS_ROOT;
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            Floats place =
                (vectors_of(&slots[MARCH_POINT + axis])[v] - atlas->cube.low[axis]) * scale;
            Mask is_inside = (place >= 0) & (place < cells);
            places[v][axis] = __builtin_convertvector((Floats)((Mask)place & is_inside), Mask)
                              << axis;
            at[v] &= is_inside;
        }
    }
    Mask descends = ~(Mask){0};
    for (int bit = ATLAS_DEPTH - 1; bit >= 0 && bits_of(descends); bit--) {
        descends = (Mask){0};
        for (int v = 0; v < sorting->vectors; v++) {
            Mask first = look_up(atlas->children.items, at[v]), is_split = first > 0;
            Mask child =
                (places[v][0] >> bit & 1) | (places[v][1] >> bit & 2) | (places[v][2] >> bit & 4);
            at[v] = (Mask)choose(is_split, (Floats)(first + child), (Floats)at[v]);
            descends |= is_split;
        }
    }
    for (int v = 0; v < sorting->vectors; v++)
        at[v] = look_up(atlas->best.items, at[v]) | (lane_numbers() >= (float)(count - v * LANES));
}

// Returns what the lots would cost, unless that is more than `limit`.
static float find_lots(Sorting *sorting, const Atlas *atlas, float limit) {
    unsigned left[VECTORS];
    for (int v = 0; v < sorting->vectors; v++) left[v] = bits_of(sorting->charts[v] >= 0);
    float cost = 0;
    sorting->lot_count = 0;
    for (int first = 0; first < sorting->vectors; first++)
        while (left[first]) {
            Lot lot = {sorting->charts[first][__builtin_ctz(left[first])]};
            for (int v = 0; v < sorting->vectors; v++) {
                unsigned bits = bits_of(sorting->charts[v] == lot.chart);
                left[v] ^= bits;
                lot.count += __builtin_popcount(bits);
            }
            cost += LOT_COST + ((float)vectors_for(lot.count) + LOT_LATENCY) *
                                   atlas->charts.items[lot.chart].cost;
            if (cost >= limit || sorting->lot_count == MAX_LOTS) return limit;
            sorting->lots[sorting->lot_count++] = lot;
        }
    return cost;
}

static void run_lot(Tracer *tracer, const Sorting *sorting, int chart, const Tape *tape,
                    const float *operands) {
    Slot *slots = tracer->instance_slots, *own = side_slots(tracer);
    int count = 0;
    for (int v = 0; v < sorting->vectors; v++) {
        unsigned bits = bits_of(sorting->charts[v] == chart);
        Packer packer = packer_for(bits);
#pragma GCC unroll 3
        for (int axis = MARCH_POINT; axis < MARCH_POINT + 3; axis++)
            append(&own[axis], count, vectors_of(&slots[axis])[v], packer);
        count += __builtin_popcount(bits);
    }
    interpret(NULL, tape, own, operands, count);
    for (int v = 0, first = 0; v < sorting->vectors; v++) {
        Mask lanes = sorting->charts[v] == chart;
        Unpacker unpacker = unpacker_for(bits_of(lanes));
        for (int slot = MARCH_STEP; slot <= MARCH_CLEARANCE; slot++) {
            Floats *into = &vectors_of(&slots[slot])[v];
            *into = choose(lanes, take_back(&own[slot], first, unpacker), *into);
        }
        first += __builtin_popcount(bits_of(lanes));
    }
}

// False, with nothing done, if the whole tape is quicker for these points.
static bool run_in_lots(Tracer *tracer, Plot *plot, const float *operands, int count) {
    const Chart *charts = plot->atlas->charts.items;
    Sorting sorting; // Left unset for speed.
    sorting.vectors = vectors_for(count);
    find_charts(&sorting, plot->atlas, tracer->instance_slots, count);
    float whole = ((float)sorting.vectors + LOT_LATENCY) * charts[0].cost;
    float cost = find_lots(&sorting, plot->atlas, whole);
    plot->share += ((cost + SORTING_COST * (float)sorting.vectors) / whole - plot->share) / 16;
    if (cost >= whole) return false;
    if (sorting.lot_count == 1)
        interpret(NULL, charts[sorting.lots[0].chart].tape, tracer->instance_slots, operands,
                  count);
    for (int i = 0; i < sorting.lot_count && sorting.lot_count > 1; i++)
        run_lot(tracer, &sorting, sorting.lots[i].chart, charts[sorting.lots[i].chart].tape,
                operands);
    return true;
}

void run_by_atlas(Tracer *tracer, const Instance *instance, int count) {
    const float *operands = data_of(tracer, instance) + DATA_OPERANDS;
    Slot *slots = tracer->instance_slots;
    Plot *plot = plot_of(tracer, instance);
    bool is_sampled = ++plot->calls % SAMPLING == 0;
    if (is_sampled) {
        unsigned lane = plot->calls / SAMPLING * 157 % (unsigned)count;
        const float point[] = {slots[MARCH_POINT].lanes[lane], slots[MARCH_POINT + 1].lanes[lane],
                               slots[MARCH_POINT + 2].lanes[lane]};
        // The more charts have been made to little effect, the less is hoped of the next.
        float hope =
            1 / (1 + plot->share * plot->share * (float)plot->atlas->charts.count / TRIAL_CHARTS);
        atlas_note(plot->atlas, point, hope * (float)(SAMPLING * count) / LANES,
                   tracer->frame->uniforms);
    }
    bool sorts = plot->atlas->charts.count > 1 && (plot->share < 1 || is_sampled);
    if (!sorts || !run_in_lots(tracer, plot, operands, count))
        interpret(NULL, plot->atlas->charts.items[0].tape, slots, operands, count);
}
