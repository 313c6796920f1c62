// Runs a function of a point on one engine, for comparing it with the plain evaluators.
#pragma once

#include <math.h>

#include "cpu/engine.h"
#include "cpu/jit/assembly.h"
#include "harness/seeded.h"
#include "harness/unit.h"
#include "ir/analysis/enclosure.h"

enum { RIG_RESULT = 3 };

typedef struct {
    Arena *arena;
    const Engine *engine;
    Assembly *assembly;
    const Program *program;
    const Tape *tape;
    Slot *slots;
    Pruner pruner;
} Rig;

static const float RIG_UNIFORMS[] = {0.75F};

static inline Rig rig_new(const Function *function, const Engine *engine, bool is_compiled) {
    Rig rig = {arena_new(), engine};
    rig.assembly = is_compiled ? engine_assembly(engine, rig.arena) : NULL;
    rig.program = program_new(rig.arena, function, PROGRAM_ALL_RESULTS);
    rig.tape = tape_new(rig.arena, rig.program,
                        (TapeLayout){0, 3, RIG_RESULT, RIG_RESULT + 1, true}, rig.assembly);
    assembly_seal(rig.assembly);
    assert_int_equal(rig.tape->compiled != NULL, rig.assembly != NULL);
    tape_set_uniforms(rig.tape, RIG_UNIFORMS);
    rig.slots = ARENA_ARRAY(rig.arena, Slot, rig.tape->slot_count);
    rig.pruner = pruner_new(rig.arena, rig.program->length, rig.tape->slot_count);
    return rig;
}

static inline void rig_free(Rig *rig) {
    assembly_free(rig->assembly);
    arena_free(rig->arena);
}

static inline void rig_point(const Rig *rig, int lane, double point[3]) {
    for (int axis = 0; axis < 3; axis++) point[axis] = rig->slots[axis].lanes[lane];
}

static inline double rig_plain_value(const Rig *rig, int lane) {
    double point[3], value = 0;
    rig_point(rig, lane, point);
    ArenaMark mark = arena_mark(rig->arena);
    program_run(rig->program, RIG_UNIFORMS, point,
                ARENA_ARRAY(rig->arena, double, rig->program->length), &value);
    arena_rewind(rig->arena, mark);
    return value;
}

static inline Interval rig_plain_range(const Rig *rig, const Box *box) {
    Interval inputs[3];
    for (int axis = 0; axis < 3; axis++) inputs[axis] = (Interval){box->low[axis], box->high[axis]};
    Enclosure *enclosure = enclosure_new(rig->arena, rig->program);
    enclosure->uniforms[UNIFORM_TIME] = (Interval){RIG_UNIFORMS[0], RIG_UNIFORMS[0]};
    return enclosure_run(enclosure, inputs);
}

static inline Box seeded_box(uint64_t *seed, double reach, double widest) {
    Box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = (float)seeded_between(seed, -reach, reach);
        box.high[axis] = box.low[axis] + (float)seeded_between(seed, 0, widest);
    }
    return box;
}

static inline void rig_fill(Rig *rig, uint64_t *seed, const Box *box) {
    for (int axis = 0; axis < 3; axis++)
        for (int lane = 0; lane < BATCH_SIZE; lane++)
            rig->slots[axis].lanes[lane] =
                (float)seeded_between(seed, box->low[axis], box->high[axis]);
}

static inline bool is_close(double found, double expected, double tolerance) {
    return found == expected || fabs(found - expected) <= tolerance * fmax(1, fabs(expected));
}

static inline bool holds(Interval range, double value, double tolerance) {
    return is_close(fmin(fmax(value, range.low), range.high), value, tolerance);
}

// Both kinds of interval must hold the value at every seeded point of each box.
static inline void rig_check_ranges(Rig *rig, uint64_t *seed, const Box boxes[MAX_LANES],
                                    double tolerance, const char *name) {
    pruner_start(&rig->pruner, rig->tape, boxes, MAX_LANES);
    rig->engine->find_ranges(&rig->pruner, NULL);
    const Ranges *ranges = &rig->pruner.ranges[RIG_RESULT];
    for (int i = 0; i < MAX_LANES; i++) {
        Interval plain = rig_plain_range(rig, &boxes[i]),
                 vector = {ranges->low[i], ranges->high[i]};
        rig_fill(rig, seed, &boxes[i]);
        for (int lane = 0; lane < 16; lane++) {
            double value = rig_plain_value(rig, lane);
            if (!holds(plain, value, 1e-12) || !holds(vector, value, tolerance))
                fail_msg("%s on %s: %g is outside [%g, %g] or [%g, %g]", name, rig->engine->name,
                         value, plain.low, plain.high, vector.low, vector.high);
        }
    }
}
