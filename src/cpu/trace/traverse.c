// Takes a batch through the BVH. All of a node's children are first tested at once against the
// *frustum*, one shape that holds every ray of the batch, which settles most of them for coherent
// rays. Vectors of rays are then tested against the rest, nearest first.
#include "cpu/trace/tracer.h"

// Among this few instances, their own boxes are test enough.
enum { FEW_INSTANCES = 4 };

// In a large scene an instance is seldom in the cache, so its visit waits while this many others go
// ahead.
enum { QUEUE_LENGTH = 4 };

// Stands in for a slope of zero, so that no division gives NaN.
#define MIN_SLOPE 1e-20F

// At t, the frustum lies between start[0] + slope[0] * t and start[1] + slope[1] * t.
typedef struct {
    float start[2][3], slope[2][3], inverse[2][3];
    float far, spread;
} Frustum;

typedef struct {
    int instance;
    VectorSet vectors;
} Appointment;

typedef struct {
    Search *search;
    const WideNode *nodes;
    Frustum frustum;
    bool tests_vectors;
    Appointment queue[QUEUE_LENGTH];
    unsigned queued; // Since the start.
    struct {
        Floats origin[3], inverse[3], magnitude[3]; // The last is that of the inverse.
    } rays[VECTORS];
} Descent;

// What the frustum shows of each child of a node. A vector may be wider than the node.
typedef struct {
    _Alignas(64) float margins[MAX_LANES];
    int32_t keys[MAX_LANES]; // All differ, and those of nearer children are less.
} Children;

// The least and the greatest of three coordinates, over the searching lanes. `same` has a bit for
// each that is the same in all lanes.
static void find_extent(const Search *search, const Floats *const values[3], unsigned same,
                        float extent[2][3]) {
    if ((same & 7) == 7) {
        for (int axis = 0; axis < 3; axis++) extent[0][axis] = extent[1][axis] = values[axis][0][0];
        return;
    }
    Floats least[3], greatest[3];
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) greatest[axis] = -(least[axis] = splat(INFINITY));
    for (int v = 0; v < search->vectors; v++) {
        Mask idle = search->far[v] < 0;
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            Floats value = only_in(~idle, values[axis][v]);
            least[axis] = lesser(value, least[axis]);
            greatest[axis] = greater(value, greatest[axis]);
        }
    }
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        extent[0][axis] = min_lane(least[axis]);
        extent[1][axis] = max_lane(greatest[axis]);
    }
}

static Frustum frustum_of(const Search *search) {
    Frustum frustum = {0};
    Floats far = splat(0), spread = far;
    for (int v = 0; v < search->vectors; v++) far = greater(search->far[v], far);
    for (int v = 0; v < search->vectors && search->spread; v++)
        spread = greater(only_in(search->far[v] >= 0, search->spread[v]), spread);
    frustum.far = max_lane(far);
    frustum.spread = max_lane(spread);
    find_extent(search, search->origin, search->same_args, frustum.start);
    if (search->direction)
        find_extent(search, search->direction, search->same_args >> 3, frustum.slope);
    for (int side = 0; side < 2; side++)
        for (int axis = 0; axis < 3; axis++) {
            float *slope = &frustum.slope[side][axis];
            *slope += side ? frustum.spread : -frustum.spread;
            frustum.inverse[side][axis] = 1 / (*slope == 0 ? MIN_SLOPE : *slope);
        }
    return frustum;
}

static inline Floats lanes_from(const float *row, int first) {
    return *(const LooseFloats *)(row + first);
}

// A bit for each of a vector of children that the frustum touches.
ALWAYS_INLINE unsigned frustum_meets(const Descent *descent, const WideNode *node, int first,
                                     Children *children) {
    const Frustum *frustum = &descent->frustum;
    const Search *search = descent->search;
    Floats margin =
        search->holds == HOLDS_GLOW ? lanes_from(node->glows, first) : splat(search->margin);
    Floats enter = splat(0), leave = splat(frustum->far), square = enter;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        Floats centre = lanes_from(node->centres[axis], first);
        Floats half = lanes_from(node->halves[axis], first) + margin;
        Floats sides[2] = {centre + half, centre - half};
#pragma GCC unroll 2
        for (int side = 0; side < 2; side++) {
            Floats t = (sides[side] - frustum->start[side][axis]) * frustum->inverse[side][axis];
            if ((frustum->inverse[side][axis] > 0) == side)
                enter = greater(t, enter);
            else
                leave = lesser(t, leave);
        }
        Floats away = centre - (frustum->start[0][axis] + frustum->start[1][axis]) / 2;
        square = mul_add(away, away, square);
    }
    *(Floats *)(children->margins + first) =
        search->spread ? mul_add(splat(frustum->spread), leave, margin) : margin;
    Mask lanes = __builtin_convertvector(lane_numbers(), Mask) + first;
    *(Mask *)(children->keys + first) = ((Mask)square & -BVH_WIDTH) | lanes;
    return bits_of(enter <= leave) << first;
}

// Lists the children that may matter, nearest first, and returns how many there are.
static int sort_children(const Descent *descent, const WideNode *node, Children *children,
                         uint8_t order[BVH_WIDTH]) {
    unsigned met = descent->search->tracer->routines->skips ? 0 : ~0U, wanted = 0;
    for (int first = 0; first < BVH_WIDTH; first += LANES)
        met |= frustum_meets(descent, node, first, children);
#pragma GCC unroll 8
    for (int i = 0; i < BVH_WIDTH; i++)
        wanted |= (unsigned)((node->holds[i] & descent->search->holds) != 0) << i;
    met &= wanted;
    for (unsigned rest = met; rest; rest &= rest - 1) {
        int child = __builtin_ctz(rest);
        unsigned nearer = 0;
        for (int first = 0; first < BVH_WIDTH; first += LANES)
            nearer |= bits_of(*(const Mask *)(children->keys + first) < children->keys[child])
                      << first;
        order[__builtin_popcount(nearer & met)] = (uint8_t)child;
    }
    return __builtin_popcount(met);
}

static void prepare_rays(Descent *descent, VectorSet vectors) {
    const Search *search = descent->search;
    EACH_VECTOR (v, vectors)
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            Floats slope = search->direction ? search->direction[axis][v] : splat(0);
            Floats inverse = 1 / choose(absolute(slope) < MIN_SLOPE, splat(MIN_SLOPE), slope);
            descent->rays[v].origin[axis] = search->origin[axis][v];
            descent->rays[v].inverse[axis] = inverse;
            descent->rays[v].magnitude[axis] = absolute(inverse);
        }
}

ALWAYS_INLINE bool vector_meets(const Descent *descent, const Floats centre[3],
                                const Floats half[3], size_t v) {
    Floats enter = splat(0), leave = descent->search->far[v];
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        Floats t = (centre[axis] - descent->rays[v].origin[axis]) * descent->rays[v].inverse[axis];
        enter = greater(mul_add(-half[axis], descent->rays[v].magnitude[axis], t), enter);
        leave = lesser(mul_add(half[axis], descent->rays[v].magnitude[axis], t), leave);
    }
    return bits_of(enter <= leave) != 0;
}

// The vectors with a ray that meets a child's box. Where the first and the last both meet one with
// children of its own, it is large beside the batch, and the others are taken on trust.
static VectorSet vectors_meeting(const Descent *descent, const WideNode *node, int child,
                                 float margin, VectorSet vectors) {
    Floats centre[3], half[3];
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        centre[axis] = splat(node->centres[axis][child]);
        half[axis] = splat(node->halves[axis][child] + margin);
    }
    if (node->children[child] >= 0 &&
        vector_meets(descent, centre, half, (size_t)__builtin_ctzll(vectors)) &&
        vector_meets(descent, centre, half, (size_t)(63 - __builtin_clzll(vectors))))
        return vectors;
    EACH_VECTOR (v, vectors) vectors ^= (VectorSet)!vector_meets(descent, centre, half, v) << v;
    return vectors;
}

static inline void prefetch(const void *memory, size_t size) {
    enum { CACHE_LINE = 64 };
#pragma GCC unroll 8
    for (size_t i = 0; i < size; i += CACHE_LINE) __builtin_prefetch((const char *)memory + i);
    __builtin_prefetch((const char *)memory + size - 1);
}

// Makes the visit that has waited longest. With no vectors, this only moves the queue on.
static void enqueue(Descent *descent, int instance, VectorSet vectors) {
    Search *search = descent->search;
    Appointment *place = &descent->queue[descent->queued++ % QUEUE_LENGTH], due = *place;
    *place = (Appointment){instance, vectors};
    // The instance says where its data is, and has had half its wait to arrive.
    const Appointment *halfway = &descent->queue[(descent->queued + 1) % QUEUE_LENGTH];
    if (halfway->vectors)
        prefetch(data_of(search->tracer, instance_at(search->tracer, halfway->instance)),
                 (DATA_OPERANDS + 8) * sizeof(float));
    if (due.vectors) search->visit(search, due.instance, due.vectors);
}

static void descend(Descent *descent, const WideNode *node, VectorSet vectors) {
    Children children;
    uint8_t order[BVH_WIDTH];
    int count = sort_children(descent, node, &children, order);
    for (int i = 0; i < count; i++) {
        int child = node->children[order[i]];
        if (child < 0)
            __builtin_prefetch(instance_at(descent->search->tracer, ~child));
        else
            prefetch(&descent->nodes[child], sizeof *node);
    }
    // All are tested before any is entered, so that no branch waits for a test.
    VectorSet meeting[BVH_WIDTH];
    int kept = 0;
    for (int i = 0; i < count; i++) {
        int lane = order[kept] = order[i];
        meeting[kept] = descent->tests_vectors
                            ? vectors_meeting(descent, node, lane, children.margins[lane], vectors)
                            : vectors;
        kept += meeting[kept] != 0;
    }
    for (int i = 0; i < kept; i++) {
        int child = node->children[order[i]];
        if (child < 0)
            enqueue(descent, ~child, meeting[i]);
        else
            descend(descent, &descent->nodes[child], meeting[i]);
    }
}

static unsigned holdings(const Instance *instance) {
    return (instance->is_glass ? HOLDS_GLASS : HOLDS_OPAQUE) | (instance->glows ? HOLDS_GLOW : 0);
}

// Planes come first, since they cut rays short at little cost.
static void visit_endless(Search *search, VectorSet vectors, bool planes) {
    LIST_EACH (index, &search->tracer->frame->endless) {
        const Instance *instance = instance_at(search->tracer, *index);
        if (instance->is_plane == planes && holdings(instance) & search->holds)
            search->visit(search, *index, vectors);
    }
}

void search_run(Search *search) {
    const Frame *frame = search->tracer->frame;
    VectorSet vectors = search->active;
    if (!vectors) return;
    visit_endless(search, vectors, true);

    Descent descent; // Left unset for speed: it is large, and mostly not needed.
    descent.search = search;
    descent.frustum = frustum_of(search);
    descent.tests_vectors =
        search->tracer->routines->skips && frame->still.count + frame->moving.count > FEW_INSTANCES;
    if (descent.tests_vectors) prepare_rays(&descent, vectors);
    memset(descent.queue, 0, sizeof descent.queue);
    descent.queued = 0;
    const Bvh *bvhs[] = {&frame->still, &frame->moving};
    for (int i = 0; i < COUNT_OF(bvhs); i++) {
        descent.nodes = bvhs[i]->nodes;
        if (bvhs[i]->count > 0) descend(&descent, descent.nodes, vectors);
    }
    for (int i = 0; i < QUEUE_LENGTH; i++) enqueue(&descent, 0, 0);
    visit_endless(search, vectors, false);
}
