// Takes a batch through the BVH. A node is first tested against the *frustum*, one shape that
// holds every ray of the batch, which settles most nodes for coherent rays at the cost of one.
// Where that fails, vectors of rays are tested against the box.
#include "cpu/trace/tracer.h"

// Among this few nodes, an instance's own box is test enough.
enum { FEW_NODES = 7 };

// Stands in for a slope of zero, so that no division gives NaN.
#define MIN_SLOPE 1e-20F

// At t, the frustum lies between start[0] + slope[0] * t and start[1] + slope[1] * t.
typedef struct {
    float start[2][3], slope[2][3], inverse[2][3];
    float far, spread;
} Frustum;

typedef struct {
    Search *search;
    const BvhNode *nodes;
    Frustum frustum;
    bool tests_vectors;
    Floats inverse[3][VECTORS];
} Descent;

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

// The last t at which the frustum touches the grown box, or a negative number if it never does.
static float frustum_leaves(const Frustum *frustum, const Box *box, float margin) {
    float enter = 0, leave = frustum->far;
    for (int axis = 0; axis < 3; axis++) {
        float low_side =
            (box->high[axis] + margin - frustum->start[0][axis]) * frustum->inverse[0][axis];
        float high_side =
            (box->low[axis] - margin - frustum->start[1][axis]) * frustum->inverse[1][axis];
        if (frustum->inverse[0][axis] > 0)
            leave = low_side < leave ? low_side : leave;
        else
            enter = low_side > enter ? low_side : enter;
        if (frustum->inverse[1][axis] > 0)
            enter = high_side > enter ? high_side : enter;
        else
            leave = high_side < leave ? high_side : leave;
    }
    return enter <= leave ? leave : -1;
}

static void invert_directions(Descent *descent, VectorSet vectors) {
    const Search *search = descent->search;
    for (int axis = 0; axis < 3; axis++)
        EACH_VECTOR (v, vectors) {
            Floats slope = search->direction ? search->direction[axis][v] : splat(0);
            descent->inverse[axis][v] = 1 / choose(slope == 0, splat(MIN_SLOPE), slope);
        }
}

ALWAYS_INLINE bool vector_meets(const Descent *descent, const Floats low[3], const Floats high[3],
                                size_t v) {
    const Search *search = descent->search;
    Floats enter = splat(0), leave = search->far[v];
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        Floats a = (low[axis] - search->origin[axis][v]) * descent->inverse[axis][v];
        Floats b = (high[axis] - search->origin[axis][v]) * descent->inverse[axis][v];
        enter = greater(lesser(a, b), enter);
        leave = lesser(greater(a, b), leave);
    }
    return bits_of(enter <= leave) != 0;
}

// The vectors with a ray that meets the box. Where the first and the last both meet a node with
// children, it is large beside the batch, and the others are taken on trust.
static VectorSet vectors_meeting(const Descent *descent, const BvhNode *node, float margin,
                                 VectorSet vectors) {
    Floats low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = splat(node->box.low[axis] - margin);
        high[axis] = splat(node->box.high[axis] + margin);
    }
    if (node->instance < 0 && vector_meets(descent, low, high, (size_t)__builtin_ctzll(vectors)) &&
        vector_meets(descent, low, high, (size_t)(63 - __builtin_clzll(vectors))))
        return vectors;
    EACH_VECTOR (v, vectors) vectors ^= (VectorSet)!vector_meets(descent, low, high, v) << v;
    return vectors;
}

static void descend(Descent *descent, int index, VectorSet vectors) {
    Search *search = descent->search;
    const BvhNode *node = &descent->nodes[index];
    if (!(node->holds & search->holds)) return;
    if (search->tracer->routines->skips) {
        float margin = search->holds == HOLDS_GLOW ? node->glow : search->margin;
        float leave = frustum_leaves(&descent->frustum, &node->box, margin);
        if (leave < 0) return;
        // In a large scene, what comes next is seldom in the cache.
        if (node->instance >= 0)
            __builtin_prefetch(instance_at(search->tracer, node->instance));
        else
            __builtin_prefetch(&descent->nodes[node[1].skip]);
        if (descent->tests_vectors)
            vectors =
                vectors_meeting(descent, node, margin + descent->frustum.spread * leave, vectors);
        if (!vectors) return;
    }
    if (node->instance >= 0) {
        search->visit(search, node->instance, vectors);
        return;
    }
    int children[2] = {index + 1, descent->nodes[index + 1].skip};
    bool is_backward =
        descent->frustum.slope[0][node->axis] + descent->frustum.slope[1][node->axis] < 0;
    descend(descent, children[is_backward], vectors);
    descend(descent, children[!is_backward], vectors);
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
    descent.tests_vectors = frame->still.count + frame->moving.count > FEW_NODES;
    if (descent.tests_vectors) invert_directions(&descent, vectors);
    const Bvh *bvhs[] = {&frame->still, &frame->moving};
    for (int i = 0; i < COUNT_OF(bvhs); i++) {
        descent.nodes = bvhs[i]->nodes;
        if (bvhs[i]->count > 0) descend(&descent, 0, vectors);
    }
    visit_endless(search, vectors, false);
}
