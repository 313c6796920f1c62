// A function of a point as one tape. Scattered points are sorted into ever smaller boxes, so that
// each batch of them runs only the part of the tape that matters there.
#include "cpu/field.h"

#include "base/map.h"
#include "cpu/engine.h"
#include "cpu/jit/assembly.h"

enum {
    VALUE_SLOT = 3,
    // More points in a job share more of the shortening, and fewer share threads better.
    PROBE_JOB_SIZE = 1 << 16,
    // Sorting fewer points than this costs more than it saves.
    MIN_SORTED_POINTS = 64,
};

struct Field {
    Arena *arena;
    const Engine *engine;
    Assembly *assembly;
    const Tape *tape;
};

struct FieldWorker {
    const Field *field;
    Slot *slots;
    Pruner pruner, pieces; // They share their verdicts.
    Arena *arena;          // For the tapes that are kept.
    Map kept;
};

Field *field_new(const Function *function, const float *uniforms, const Engine *engine) {
    Arena *arena = arena_new();
    Field *field = ARENA_NEW(arena, Field);
    *field = (Field){arena, engine};
    field->assembly = engine_assembly(field->engine, arena);
    field->tape = tape_new(arena, program_for_tape(arena, function, PROGRAM_ALL_RESULTS),
                           (TapeLayout){0, 3, VALUE_SLOT, VALUE_SLOT + 1, true}, field->assembly);
    assembly_seal(field->assembly);
    tape_set_uniforms(field->tape, uniforms);
    return field;
}

void field_free(Field *field) {
    if (!field) return;
    assembly_free(field->assembly);
    arena_free(field->arena);
}

const Tape *field_tape(const Field *field) {
    return field->tape;
}

int field_tape_length(const Tape *tape) {
    return tape->length;
}

bool field_tape_is_worth_shortening(const Tape *tape) {
    return pruner_is_worthwhile(tape);
}

FieldWorker *field_worker_new(const Field *field, Arena *arena) {
    const Tape *tape = field->tape;
    FieldWorker worker = {field, ARENA_ARRAY(arena, Slot, tape->slot_count),
                          pruner_new(arena, tape->program->length, tape->slot_count),
                          pruner_new(arena, tape->program->length, tape->slot_count),
                          arena_child(arena)};
    worker.pruner.shortening = SHORTEN_STEPS;
    worker.pieces.shortening = SHORTEN_PIECES;
    worker.pieces.verdicts = worker.pruner.verdicts;
    return arena_copy(arena, &worker, sizeof worker);
}

// Four points at a time are transposed, which compilers do not find by themselves.
static void load_points(Slot *slots, const Vec *points, float scale, int count) {
    int i = 0;
    for (; i + 4 <= count; i += 4) {
        const Vec *p = points + i;
        Vec low[2] = {__builtin_shufflevector(p[0], p[1], 0, 4, 1, 5),
                      __builtin_shufflevector(p[2], p[3], 0, 4, 1, 5)};
        Vec high[2] = {__builtin_shufflevector(p[0], p[1], 2, 6, 3, 7),
                       __builtin_shufflevector(p[2], p[3], 2, 6, 3, 7)};
        *(Vec *)&slots[0].lanes[i] = __builtin_shufflevector(low[0], low[1], 0, 1, 4, 5) * scale;
        *(Vec *)&slots[1].lanes[i] = __builtin_shufflevector(low[0], low[1], 2, 3, 6, 7) * scale;
        *(Vec *)&slots[2].lanes[i] = __builtin_shufflevector(high[0], high[1], 0, 1, 4, 5) * scale;
    }
    for (; i < count; i++)
        for (int axis = 0; axis < 3; axis++) slots[axis].lanes[i] = points[i][axis] * scale;
}

void field_evaluate(FieldWorker *worker, const Tape *tape, const Vec *points, float scale,
                    float *values, int count) {
    for (int first = 0; first < count; first += BATCH_SIZE) {
        int size = count - first < BATCH_SIZE ? count - first : BATCH_SIZE;
        load_points(worker->slots, points + first, scale, size);
        worker->field->engine->run(tape, worker->slots, NULL, size);
        memcpy(values + first, worker->slots[VALUE_SLOT].lanes, (size_t)size * sizeof(float));
    }
}

static const Tape *pieces_of(const Tape *tape) {
    return tape->compiled ? tape->compiled->in_pieces : NULL;
}

// Pieces are coarser than steps, so they may still hold a joint that no interval reaches any more.
static void start_pieces(FieldWorker *worker, const Tape *tape, const Box *boxes, int count) {
    const Tape *pieces = pieces_of(tape);
    pruner_start(&worker->pieces, tape, boxes, count);
    for (const Step *step = pieces->steps; step < pieces->steps + pieces->length; step++)
        if (code_is_choice(step->code)) worker->pieces.verdicts[step->span] = (Verdict){0, 0};
}

void field_ranges(FieldWorker *worker, const Tape *tape, const Box *boxes, int count,
                  Interval *ranges) {
    if (pieces_of(tape)) start_pieces(worker, tape, boxes, count);
    pruner_start(&worker->pruner, tape, boxes, count);
    worker->field->engine->find_ranges(&worker->pruner, NULL);
    const Ranges *result = &worker->pruner.ranges[VALUE_SLOT];
    for (int i = 0; i < count; i++) ranges[i] = (Interval){result->low[i], result->high[i]};
}

void field_join_boxes(FieldWorker *worker) {
    const Tape *tape = worker->pruner.tape;
    unsigned joined = 1U << worker->pruner.box_count, all = joined - 1;
    for (const Step *step = tape->steps; step < tape->steps + tape->length; step++) {
        if (!code_is_choice(step->code)) continue;
        Verdict *verdict = &worker->pruner.verdicts[step->span];
        unsigned first = verdict->first & all, second = verdict->second & all;
        *verdict = (Verdict){(uint16_t)(first == all ? first | joined : first),
                             (uint16_t)(second == all ? second | joined : second)};
    }
    worker->pieces.box_count = ++worker->pruner.box_count;
}

void field_shortened_lengths(FieldWorker *worker, int lengths[FIELD_MAX_BOXES]) {
    pruner_shortened_lengths(&worker->pruner, lengths);
}

const Tape *field_shorten(FieldWorker *worker, int box, Arena *arena) {
    Tape *tape = pruner_shorten(&worker->pruner, box, arena);
    if (!pieces_of(worker->pruner.tape)) return tape;
    Tape *pieces = pruner_shorten(&worker->pieces, box, arena);
    tape->compiled = pieces->in_pieces = pieces;
    return tape;
}

static bool is_same_tape(const void *kept, const void *wanted) {
    const Tape *a = kept, *b = wanted;
    return tape_has_same_steps(a, b) &&
           (pieces_of(a) ? tape_has_same_steps(pieces_of(a), pieces_of(b))
                         : a->compiled == b->compiled);
}

const Tape *field_keep(FieldWorker *worker, const Tape *tape) {
    uint64_t hash = tape_hash(tape);
    const Tape *known = map_find(&worker->kept, hash, is_same_tape, tape);
    if (known) return known;
    Tape *copy = tape_copy(worker->arena, tape);
    if (pieces_of(tape)) {
        Tape *pieces = tape_copy(worker->arena, pieces_of(tape));
        copy->compiled = pieces->in_pieces = pieces;
    }
    map_add(worker->arena, &worker->kept, hash, copy);
    return copy;
}

typedef struct {
    float at[3];
    int index;
} Probe;

typedef struct {
    Probe *probes;
    int count;
} Cluster;

static Box box_around(Cluster cluster) {
    Box box = box_of_nothing();
    for (int i = 0; i < cluster.count; i++) box_add_point(&box, vec_load(cluster.probes[i].at));
    return box;
}

// Cuts a cluster across its longest side, and returns the instance that it gives up. That may be
// empty.
static Cluster halve(Cluster *cluster) {
    Box box = box_around(*cluster);
    int axis = 0, kept = 0;
    for (int i = 1; i < 3; i++)
        if (box.high[i] - box.low[i] > box.high[axis] - box.low[axis]) axis = i;
    float middle = box.low[axis] / 2 + box.high[axis] / 2;
    for (int i = 0; i < cluster->count; i++) {
        Probe probe = cluster->probes[i];
        cluster->probes[i] = cluster->probes[kept];
        cluster->probes[kept] = probe;
        kept += probe.at[axis] <= middle;
    }
    Cluster rest = {cluster->probes + kept, cluster->count - kept};
    if (kept == 0) return (Cluster){0};
    cluster->count = kept;
    return rest;
}

static int split(Cluster whole, Cluster pieces[FIELD_MAX_BOXES]) {
    int count = 1;
    pieces[0] = whole;
    for (int round = 1; round < FIELD_MAX_BOXES; round *= 2)
        for (int i = count - 1; i >= 0; i--) {
            if (pieces[i].count < MIN_SORTED_POINTS) continue;
            pieces[count] = halve(&pieces[i]);
            count += pieces[count].count > 0;
        }
    return count;
}

static void evaluate_cluster(FieldWorker *worker, const Tape *tape, Cluster cluster,
                             float *values) {
    for (int first = 0; first < cluster.count; first += BATCH_SIZE) {
        const Probe *probes = cluster.probes + first;
        int size = cluster.count - first < BATCH_SIZE ? cluster.count - first : BATCH_SIZE;
        for (int i = 0; i < size; i++)
            for (int axis = 0; axis < 3; axis++) worker->slots[axis].lanes[i] = probes[i].at[axis];
        worker->field->engine->run(tape, worker->slots, NULL, size);
        for (int i = 0; i < size; i++) values[probes[i].index] = worker->slots[VALUE_SLOT].lanes[i];
    }
}

static void probe_cluster(FieldWorker *worker, Arena *arena, const Tape *tape, Cluster cluster,
                          float *values) {
    Cluster pieces[FIELD_MAX_BOXES];
    int count = pruner_is_worthwhile(tape) ? split(cluster, pieces) : 1;
    if (count == 1) {
        evaluate_cluster(worker, tape, cluster, values);
        return;
    }
    Box boxes[FIELD_MAX_BOXES];
    Interval ranges[FIELD_MAX_BOXES];
    const Tape *tapes[FIELD_MAX_BOXES];
    ArenaMark mark = arena_mark(arena);
    for (int i = 0; i < count; i++) boxes[i] = box_around(pieces[i]);
    field_ranges(worker, tape, boxes, count, ranges);
    for (int i = 0; i < count; i++) tapes[i] = field_shorten(worker, i, arena);
    for (int i = 0; i < count; i++) probe_cluster(worker, arena, tapes[i], pieces[i], values);
    arena_rewind(arena, mark);
}

typedef struct {
    const Field *field;
    const float (*points)[3];
    float *values;
    int count;
} Probing;

static void probe_job(void *context, int job, int worker) {
    (void)worker;
    const Probing *probing = context;
    int first = job * PROBE_JOB_SIZE, left = probing->count - first;
    Arena *arena = arena_new();
    Cluster cluster = {.count = left < PROBE_JOB_SIZE ? left : PROBE_JOB_SIZE};
    cluster.probes = ARENA_ARRAY(arena, Probe, cluster.count);
    for (int i = 0; i < cluster.count; i++) {
        const float *point = probing->points[first + i];
        cluster.probes[i] = (Probe){{point[0], point[1], point[2]}, first + i};
    }
    probe_cluster(field_worker_new(probing->field, arena), arena, probing->field->tape, cluster,
                  probing->values);
    arena_free(arena);
}

void field_probe(const Field *field, Pool *pool, const float (*points)[3], float *values,
                 int count) {
    Probing probing = {field, points, .count = count};
    probing.values = values;
    pool_run(pool, (count + PROBE_JOB_SIZE - 1) / PROBE_JOB_SIZE, probe_job, &probing);
}
