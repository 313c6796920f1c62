// The vector interpreter. Each step is a tight loop over the batch, so the cost of choosing it is
// shared by up to 512 lanes.
#include "cpu/simd/compaction.h"
#include "cpu/simd/operations.h"
#include "cpu/simd/polyhedron.h"
#include "cpu/simd/recall.h"
#include "cpu/trace/tracer.h"

enum { GROUP_VECTORS = LANES == 16 ? 2 : 4 };

// An argument that is the same in all lanes is one vector, and its cursor stands still.
typedef struct {
    const Floats *at;
    size_t stride;
} Cursor;

typedef struct {
    const Tape *tape;
    Slot *slots;
    const float *operands;
    int count, vectors;
} Machine;

ALWAYS_INLINE Cursor cursor_for(const Machine *machine, Ref ref, Floats *room) {
    if (ref.kind == REF_SLOT) return (Cursor){vectors_of(&machine->slots[ref.index]), 1};
    *room = splat_bits((ref.kind == REF_CONSTANT ? machine->tape->constants : machine->operands) +
                       ref.index);
    return (Cursor){room, 0};
}

static Floats fetch(const Instruction *in, Floats u, Floats v) {
    Floats values;
    texture_sample(in->texture, in->index, (float *)&u, (float *)&v, (float *)&values, LANES);
    return values;
}

#define CURSOR(name, k)                                                                            \
    Floats name##_room;                                                                            \
    Cursor name##_cursor = cursor_for(machine, step->args[k], &name##_room)
#define NEXT(name)                                                                                 \
    Floats name = *name##_cursor.at;                                                               \
    name##_cursor.at += name##_cursor.stride
// Whole groups of vectors are worked out, needed or not, so that the end of a loop is easy to
// predict.
#define EACH_VECTOR_OUT                                                                            \
    for (; out < end;) _Pragma("GCC unroll 8") for (int i = 0; i < GROUP_VECTORS; i++, out++)
// clang-format off
#define ONE(value) { CURSOR(a, 0); EACH_VECTOR_OUT { NEXT(a); *out = (Floats)(value); } } break
#define TWO(value) { CURSOR(a, 0); CURSOR(b, 1); \
    EACH_VECTOR_OUT { NEXT(a); NEXT(b); *out = (Floats)(value); } } break
#define THREE(value) { CURSOR(a, 0); CURSOR(b, 1); CURSOR(c, 2); \
    EACH_VECTOR_OUT { NEXT(a); NEXT(b); NEXT(c); *out = (Floats)(value); } } break
#define OF_1(op) ONE(apply(op, a, a, a))
#define OF_2(op) TWO(apply(op, a, b, b))
#define OF_3(op) THREE(apply(op, a, b, c))
#define CASE(suffix, name, arity, ...) case OP_##suffix: OF_##arity(OP_##suffix);
#define BITS_1(code) case code: ONE(apply_to_bits(code, a, a, step->index))
#define BITS_2(code) case code: TWO(apply_to_bits(code, a, b, 0))
// clang-format on

// NOLINTNEXTLINE(readability-function-size): one line for each operation.
ALWAYS_INLINE void compute(const Machine *machine, const Step *step) {
    Floats *out = vectors_of(&machine->slots[step->out]), *end = out + machine->vectors;
    switch (step->code) {
        PRIMITIVE_OPS(CASE)
        BITS_2(CODE_XOR);
        BITS_1(CODE_SHIFT_LEFT);
        BITS_1(CODE_SHIFT_RIGHT);
        BITS_1(CODE_FROM_INTEGER);
        BITS_1(CODE_TO_INTEGER);
        BITS_2(CODE_INTEGER_ADD);
        BITS_2(CODE_INTEGER_MUL);
    case CODE_COPY: ONE(a);
    case OP_TEXTURE: {
        const Instruction *in = machine->tape->attachments[step->index].fetch;
        const Polyhedron *polyhedron = in->texture->polyhedron;
        if (!polyhedron) {
            TWO(fetch(in, a, b));
        }
        int left = in->index ? 0 : machine->count + LANES;
        THREE(polyhedron_distances(polyhedron, a, b, c, left -= LANES));
    }
    case CODE_ABS_SUB: TWO(absolute(a) - b);
    case CODE_LENGTH2: TWO(length2(a, b));
    case CODE_LENGTH3: THREE(length3(a, b, c));
    case CODE_MUL_ADD: THREE(mul_add(a, b, c));
    case CODE_MUL_SUB: THREE(mul_add(a, b, -c));
    case CODE_NEG_MUL_ADD: THREE(mul_add(-a, b, c));
    default: __builtin_trap();
    }
}

// A boolean's slot, with the lanes past the end of the batch cleared.
static const Mask *mask_of(const Machine *machine, Ref ref) {
    Mask *mask = (Mask *)machine->slots[ref.index].lanes;
    int last = machine->vectors - 1;
    mask[last] &= lane_numbers() < (float)(machine->count - last * LANES);
    return mask;
}

static void ask(Tracer *tracer, const Machine *machine, const Step *step) {
    const QueryCall *call = machine->tape->attachments[step->index].call;
    Question question = {.query = call->query, .same_args = call->same_args};
    question.mask = mask_of(machine, step->args[0]);
    question.vectors = machine->vectors;
    for (int i = 0; i < call->arg_count; i++)
        question.args[i] =
            (const Floats *)(call->args[i] < 0 ? call->constants[i]->slot.lanes
                                               : machine->slots[call->args[i]].lanes);
    for (int i = 0; i < SURFACE_NUMBERS; i++)
        if (call->results[i] >= 0)
            question.results[i] = vectors_of(&machine->slots[call->results[i]]);
    if (call->query <= QUERY_GLOW)
        answer_rays(tracer, &question);
    else if (call->query <= QUERY_MEDIUM)
        answer_proximity(tracer, &question);
    else if (call->query >= QUERY_LEADER)
        answer_leaders(tracer, &question);
    else
        answer_points(tracer, &question);
}

static void run_loop(Tracer *tracer, const Machine *machine, const Step *loop, int trips);

ALWAYS_INLINE void run_steps(Tracer *tracer, const Machine *machine, const Step *step,
                             const Step *end) {
    const Tape *tape = machine->tape;
    for (; step < end; step++) {
        switch (step->code) {
        case CODE_NATIVE:
            tape->attachments[step->index].block->native(machine->slots, tape->native_constants,
                                                         machine->operands,
                                                         (size_t)machine->vectors * sizeof(Floats));
            break;
        case OP_QUERY: ask(tracer, machine, step); break;
        case OP_LOOP:
            run_loop(tracer, machine, step, step->index);
            step += step->span;
            break;
        default:
            if (!step->is_done) compute(machine, step);
        }
    }
}

static void fall_back(const Machine *machine, const LoopSummary *summary) {
    LIST_EACH (fallback, &summary->fallbacks)
        fill(vectors_of(&machine->slots[fallback->slot]), machine->vectors,
             splat_bits(&machine->tape->constants[fallback->constant]));
}

// Once few lanes are left in a loop, they are packed into slots of their own for the other trips.
static void run_loop(Tracer *tracer, const Machine *machine, const Step *loop, int trips) {
    const Step *end = loop + loop->span;
    const LoopSummary *summary = machine->tape->attachments[end->index].loop;
    for (; trips > 0; trips--) {
        const Mask *running = mask_of(machine, loop->args[0]);
        int count = count_lanes(running, machine->vectors);
        if (count == 0) {
            fall_back(machine, summary);
            return;
        }
        if (compaction_pays(summary, machine->vectors, count)) {
            Compaction packed;
            compact(&packed, summary, machine->slots, machine->tape->slot_count, running,
                    machine->vectors);
            Machine fewer = {machine->tape, packed.slots, machine->operands, count,
                             vectors_for(count)};
            run_loop(tracer, &fewer, loop, trips);
            fall_back(machine, summary);
            expand(&packed, summary, machine->slots);
            return;
        }
        run_steps(tracer, machine, loop + 1, end);
    }
}

void interpret(Tracer *tracer, const Tape *tape, Slot *slots, const float *operands, int count) {
    if (tape->memo) {
        interpret_with_memo(tape->memo, slots, operands, count);
        return;
    }
    if (tape->compiled) tape = tape->compiled;
    const Machine machine = {tape, slots, operands, count, vectors_for(count)};
    run_steps(tracer, &machine, tape->steps, tape->steps + tape->length);
}
