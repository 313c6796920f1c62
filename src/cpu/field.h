// One function of a point, evaluated at many points and over boxes: for `--probe` and for meshes.
#pragma once

#include "cpu/cpu.h"
#include "scene/frame.h"

typedef struct Field Field;
typedef struct FieldWorker FieldWorker;
typedef struct Tape Tape;

enum { FIELD_MAX_BOXES = 16 };

// `function` is (vec3) -> number. The field lives until `field_free`, and threads may share it.
Field *field_new(const Function *function, const float *uniforms, const Engine *engine);
void field_free(Field *field);

// The whole function. If it is short, this runs as machine code and is not worth shortening.
const Tape *field_tape(const Field *field);
int field_tape_length(const Tape *tape);
bool field_tape_is_worth_shortening(const Tape *tape);

// Working memory for one thread.
FieldWorker *field_worker_new(const Field *field, Arena *arena);

// At any number of points, each times `scale`; it is fastest from a few hundred up.
void field_evaluate(FieldWorker *worker, const Tape *tape, const Vec *points, float scale,
                    float *values, int count);

// The function's range in each of up to FIELD_MAX_BOXES boxes, all for the price of one.
void field_ranges(FieldWorker *worker, const Tape *tape, const Box *boxes, int count,
                  Interval *ranges);

// After that: adds one more box, which stands for all the others together.
void field_join_boxes(FieldWorker *worker);

// After `field_ranges`: a tape without what cannot matter inside one of those boxes. Take all that
// are needed before the next `field_ranges` on this worker.
const Tape *field_shorten(FieldWorker *worker, int box, Arena *arena);
void field_shortened_lengths(FieldWorker *worker, int lengths[FIELD_MAX_BOXES]);

// A copy of a short tape that lasts as long as the worker. Equal tapes share one.
const Tape *field_keep(FieldWorker *worker, const Tape *tape);

// The values at scattered points, on all threads.
void field_probe(const Field *field, Pool *pool, const float (*points)[3], float *values,
                 int count);
