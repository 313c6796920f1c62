// Answers the queries about a point on a known instance: its normal and its material.
#include "cpu/trace/gathering.h"
#include "cpu/trace/tile.h"

enum {
    ARG_INSTANCE,
    ARG_POINT,
    ARG_ONTO = 4,
    ARG_SPACING = 7,
    ARG_NORMAL = 4,
    ARG_VIEW = 7,
    ARG_UV = 10
};

// Where the slope is bounded, a normal is the sum of the clearances at the corners of a
// tetrahedron, each times its direction. The corners of one group of vectors fill a batch.
enum { CORNER_COUNT = 4, GROUP = VECTORS / CORNER_COUNT };
static const float CORNERS[CORNER_COUNT][3] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};

static inline void put(const Gathering *gathering, Floats *result, int k, Floats value) {
    if (!result) return;
    Floats *to = &result[gathering->from[k]];
    *to = choose(gathering->lanes[k], value, *to);
}

// The gathered points in the instance's own axes, and how far their corners lie from them.
typedef struct {
    Floats at[3][VECTORS], spacing[VECTORS];
} Centres;

static int group_end(const Gathering *gathering, int first) {
    return first + GROUP < gathering->count ? first + GROUP : gathering->count;
}

static void find_group_ranges(const Gathering *gathering, const Centres *centres) {
    Floats widest = splat(0);
    for (int k = 0; k < gathering->count; k++)
        widest = greater(only_in(gathering->lanes[k], centres->spacing[k]), widest);
    const Floats *point[3] = {centres->at[0], centres->at[1], centres->at[2]};
    Box boxes[CORNER_COUNT];
    int count = 0;
    for (int first = 0; first < gathering->count; first += GROUP)
        boxes[count++] =
            box_around(gathering, point, first, group_end(gathering, first), max_lane(widest));
    pruner_start(&gathering->tracer->pruner, distance_tape(gathering), boxes, count);
    find_ranges(&gathering->tracer->pruner, gathering->data + DATA_OPERANDS);
}

// `local` is the normal in the instance's own axes, and then the clearance.
static inline void put_normal(const Gathering *gathering, const Question *question, int k,
                              const Floats local[4]) {
    const float *turn = gathering->data + DATA_TO_LOCAL;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++)
        put(gathering, question->results[axis], k,
            mul_add(splat(turn[axis]), local[0],
                    mul_add(splat(turn[4 + axis]), local[1], turn[8 + axis] * local[2])));
    put(gathering, question->results[3], k, local[3]);
}

static void answer_by_derivatives(const Gathering *gathering, const Question *question,
                                  const Centres *centres, const Tape *normal) {
    for (int k = 0; k < gathering->count; k++) {
        for (int axis = 0; axis < 3; axis++) {
            *slot_at(gathering, MARCH_POINT + axis, k) = centres->at[axis][k];
            *slot_at(gathering, MARCH_AHEAD + axis, k) = local_direction(
                gathering->data, axis, question->args + ARG_ONTO, (size_t)gathering->from[k]);
        }
        *slot_at(gathering, MARCH_AHEAD + 3, k) = centres->spacing[k];
    }
    run_distance(gathering, normal, gathering->count);
    for (int k = 0; k < gathering->count; k++) {
        Floats local[4];
        for (int i = 0; i < 4; i++) local[i] = *slot_at(gathering, MARCH_SHARE + i, k);
        put_normal(gathering, question, k, local);
    }
}

static void answer_group(const Gathering *gathering, const Question *question,
                         const Centres *centres, int first, const Tape *tape) {
    int count = group_end(gathering, first) - first;
    for (int k = 0; k < count; k++)
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++)
#pragma GCC unroll 4
            for (int corner = 0; corner < CORNER_COUNT; corner++)
                *slot_at(gathering, MARCH_POINT + axis, CORNER_COUNT * k + corner) =
                    centres->at[axis][first + k] +
                    CORNERS[corner][axis] * centres->spacing[first + k];
    run_distance(gathering, tape, CORNER_COUNT * count);
    for (int k = 0; k < count; k++) {
        const Floats *d = slot_at(gathering, MARCH_CLEARANCE, CORNER_COUNT * k);
        Floats x = (d[0] - d[3]) + (d[1] - d[2]), y = (d[0] - d[3]) - (d[1] - d[2]),
               z = (d[0] - d[1]) + (d[3] - d[2]);
        Floats scale = 1 / greater(length3(x, y, z), splat((float)OP_TINY));
        put_normal(gathering, question, first + k,
                   (Floats[]){x * scale, y * scale, z * scale, (d[0] + d[1] + d[2] + d[3]) / 4});
    }
}

static void answer_normal(const Gathering *gathering, const Question *question) {
    Tracer *tracer = gathering->tracer;
    Centres centres;
    for (int k = 0; k < gathering->count; k++) {
        size_t v = (size_t)gathering->from[k];
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++)
            centres.at[axis][k] = local_point(gathering->data, axis, question->args + ARG_POINT, v);
        Floats furthest = length3(centres.at[0][k], centres.at[1][k], centres.at[2][k]);
        centres.spacing[k] =
            greater(question->args[ARG_SPACING][v], furthest * (float)SCENE_FINEST_SPACING);
    }
    const Tape *tape = tracer->routines->further[gathering->instance->distance].normal;
    if (tape) {
        answer_by_derivatives(gathering, question, &centres, tape);
        return;
    }
    tape = distance_tape(gathering);
    bool prunes = tracer->routines->skips && pruner_pays(tape, CORNER_COUNT * gathering->count);
    if (prunes) find_group_ranges(gathering, &centres);
    ArenaMark mark = arena_mark(tracer->scratch);
    for (int first = 0; first < gathering->count; first += GROUP) {
        if (prunes) tape = pruner_shorten(&tracer->pruner, first / GROUP, tracer->scratch);
        answer_group(gathering, question, &centres, first, tape);
    }
    arena_rewind(tracer->scratch, mark);
}

static void answer_surface(const Gathering *gathering, const Question *question) {
    for (int k = 0; k < gathering->count; k++) {
        size_t v = (size_t)gathering->from[k];
        for (int axis = 0; axis < 3; axis++) {
            *slot_at(gathering, PAINT_POINT + axis, k) =
                local_point(gathering->data, axis, question->args + ARG_POINT, v);
            *slot_at(gathering, PAINT_NORMAL + axis, k) =
                local_direction(gathering->data, axis, question->args + ARG_NORMAL, v);
            *slot_at(gathering, PAINT_VIEW + axis, k) =
                local_direction(gathering->data, axis, question->args + ARG_VIEW, v);
        }
        for (int i = 0; i < 2; i++)
            *slot_at(gathering, PAINT_UV + i, k) = question->args[ARG_UV + i][v];
    }
    run_surface(gathering->tracer, gathering->instance, gathering->count * LANES);
    for (int i = 0; i < SURFACE_NUMBERS; i++)
        for (int k = 0; k < gathering->count && question->results[i]; k++)
            put(gathering, question->results[i], k, *slot_at(gathering, PAINT_FIELDS + i, k));
}

// If the answer is the same all over the instance, this leaves it in `numbers` and returns true.
static bool find_even_answer(Tracer *tracer, const Question *question, int index,
                             float numbers[SURFACE_NUMBERS]) {
    const Instance *instance = instance_at(tracer, index);
    if (question->query != QUERY_SURFACE) {
        memcpy(numbers, data_of(tracer, instance) + DATA_TO_LOCAL + 4, 3 * sizeof(float));
        return instance->is_plane;
    }
    if (tracer->routines->kernels[instance->surface]->reads_lanes) return false;
    run_surface(tracer, instance, 1);
    for (int i = 0; i < SURFACE_NUMBERS; i++)
        numbers[i] = tracer->instance_slots[PAINT_FIELDS + i].lanes[0];
    return true;
}

static void answer_all(const Question *question, const float numbers[SURFACE_NUMBERS]) {
    for (int i = 0; i < SURFACE_NUMBERS; i++)
        if (question->results[i]) fill(question->results[i], question->vectors, splat(numbers[i]));
}

// Gives the gathered lanes their answer. The first instance's may go to every lane, which is
// quicker and leaves none unset.
static void answer_gathered(const Gathering *gathering, const Question *question, int instance,
                            unsigned wanted, bool is_first) {
    float numbers[SURFACE_NUMBERS] = {0};
    bool is_even = find_even_answer(gathering->tracer, question, instance, numbers);
    if (is_first) answer_all(question, numbers);
    for (int k = 0; k < gathering->count && is_even && !is_first; k++)
        for (unsigned rest = wanted; rest; rest &= rest - 1)
            put(gathering, question->results[__builtin_ctz(rest)], k,
                splat(numbers[__builtin_ctz(rest)]));
    if (!is_even)
        (question->query != QUERY_SURFACE ? answer_normal : answer_surface)(gathering, question);
}

// Most batches see a single instance, and on a plane or in a plain color one answer does for all.
static bool answer_evenly(Tracer *tracer, const Question *question) {
    const Floats *instances = question->args[ARG_INSTANCE];
    float instance = instances[0][0], numbers[SURFACE_NUMBERS] = {0};
    if (!(instance >= 0 && instance < (float)tracer->routines->scene->instances.count))
        return false;
    if (!find_even_answer(tracer, question, (int)instance, numbers)) return false;
    Mask others = {0};
#pragma GCC unroll 4
    for (int v = 0; v < question->vectors; v++)
        others |= question->mask[v] & (instances[v] != instance);
    if (bits_of(others)) return false;
    answer_all(question, numbers);
    return true;
}

void answer_points(Tracer *tracer, const Question *question) {
    if (question->query == QUERY_PHOTONS) {
        answer_photons(tracer, question);
        return;
    }
    if (answer_evenly(tracer, question)) return;
    const Floats *instances = question->args[ARG_INSTANCE];
    Mask left[VECTORS]; // The lanes that have no answer yet.
    int vectors = question->vectors, answered = 0;
    float instance_count = (float)tracer->routines->scene->instances.count;
    for (int v = 0; v < vectors; v++)
        left[v] = question->mask[v] & (instances[v] >= 0) & (instances[v] < instance_count);
    _Static_assert(SURFACE_NUMBERS <= 32, "each result needs a bit");
    unsigned wanted = 0; // A bit for each result that is read.
    for (int i = 0; i < SURFACE_NUMBERS; i++)
        wanted |= (unsigned)(question->results[i] != NULL) << i;
    for (int first = 0; first < vectors;) {
        unsigned waiting = bits_of(left[first]);
        if (!waiting) {
            first++;
            continue;
        }
        float instance = instances[first][__builtin_ctz(waiting)];
        Gathering gathering;
        gather_begin(&gathering, tracer, (int)instance);
        VectorSet seeing = 0; // No branch could guess them.
        for (int v = first; v < vectors; v++)
            seeing |= (VectorSet)(bits_of(left[v] & (instances[v] == instance)) != 0) << v;
        EACH_VECTOR (v, seeing) {
            Mask is_this = left[v] & (instances[v] == instance);
            left[v] ^= is_this;
            gather(&gathering, (int)v, is_this);
        }
        answer_gathered(&gathering, question, (int)instance, wanted, answered++ == 0);
    }
    if (answered == 0) answer_all(question, (float[SURFACE_NUMBERS]){0});
}
