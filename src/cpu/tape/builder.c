// Turns a program's instructions into steps. Whatever is the same in every lane becomes a constant,
// and small patterns of instructions become one fused step. The instructions that a fused step
// stands for are written too, and dropped later if nothing else reads them.
#include "cpu/tape/builder.h"

#include <assert.h>
#include <math.h>

// For each instruction.
struct Usage {
    int *uses;
    bool *fixed;      // Whether its value is the same in every lane and for every instance.
    bool *exact;      // Whether a reader could turn its last bit into a whole step.
    bool *is_hashing; // Whether it is part of a hash; see `find_hashes`.
};

typedef struct {
    TapeBuilder *builder;
    const Program *program;
    TapeLayout layout;
    Ref *refs; // For each instruction; NO_REF for a constant that nothing has asked for.
    const Usage *usage;
    QueryCall call;
} Lowering;

Ref tape_step(TapeBuilder *builder, int code, Ref a, Ref b, Ref c) {
    LIST_PUSH(builder->arena, &builder->steps,
              (Step){.code = (uint8_t)code, .out = -1, .args = {a, b, c}});
    return (Ref){REF_SLOT, (unsigned)builder->steps.count - 1};
}

// A fixed number is known by its bits, and a live one by its source.
static Ref shared_constant(Tables *tables, uint32_t bits, int source) {
    uint64_t key = (uint64_t)(source + 1) << 32 | bits;
    intptr_t place = (intptr_t)map_get(&tables->constant_places, key);
    if (!place) {
        LIST_PUSH(tables->arena, &tables->constants, 0);
        LIST_PUSH(tables->arena, &tables->sources, source);
        place = tables->constants.count;
        memcpy(&tables->constants.items[place - 1], &bits, sizeof bits);
        map_put(tables->map_arena, &tables->constant_places, key, map_number(place));
    }
    return (Ref){REF_CONSTANT, (unsigned)place - 1};
}

Ref tape_bits(TapeBuilder *builder, uint32_t bits) {
    return shared_constant(builder->tables, bits, -1);
}

Ref tape_number(TapeBuilder *builder, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return tape_bits(builder, bits);
}

static Ref ref_of(Lowering *lowering, int position) {
    if (position < 0) return NO_REF;
    Ref *ref = &lowering->refs[position];
    if (ref->kind != REF_NONE) return *ref;
    const Instruction *in = &lowering->program->code[position];
    if (in->op != OP_CONSTANT)
        return *ref = shared_constant(lowering->builder->tables, 0, position);
    if (in->is_boolean) return *ref = tape_bits(lowering->builder, in->value != 0 ? ~0U : 0);
    return *ref = tape_number(lowering->builder, (float)in->value);
}

static Ref emit(Lowering *lowering, int code, int a, int b, int c) {
    Ref x = ref_of(lowering, a), y = ref_of(lowering, b), z = ref_of(lowering, c);
    Ref legal = lowering->builder->is_native ? legalize(lowering->builder, code, x, y, z) : NO_REF;
    return legal.kind != REF_NONE ? legal : tape_step(lowering->builder, code, x, y, z);
}

static Step *step_of(const Lowering *lowering, Ref ref) {
    return &lowering->builder->steps.items[ref.index];
}

// The instruction at a position, if it has this operation and only one reader.
static const Instruction *lone(const Lowering *lowering, int position, Op op) {
    const Instruction *in = &lowering->program->code[position];
    return in->op == op && lowering->usage->uses[position] == 1 && !lowering->usage->fixed[position]
               ? in
               : NULL;
}

static Ref fuse_product(Lowering *lowering, int code, int product, int other) {
    if (lowering->usage->is_hashing[product]) return NO_REF;
    const Instruction *in = lone(lowering, product, OP_MUL);
    if (in) return emit(lowering, code, in->args[0], in->args[1], other);
    in = lone(lowering, product, OP_SQUARE);
    return in ? emit(lowering, code, in->args[0], in->args[0], other) : NO_REF;
}

// Lists the numbers whose squares add up to the value at a position. False if it is no such sum.
static bool find_squares(const Program *program, int position, int roots[3], int *count,
                         int depth) {
    const Instruction *in = &program->code[position];
    if (in->op == OP_SQUARE && *count < 3) {
        roots[(*count)++] = in->args[0];
        return true;
    }
    return in->op == OP_ADD && depth < 2 &&
           find_squares(program, in->args[0], roots, count, depth + 1) &&
           find_squares(program, in->args[1], roots, count, depth + 1);
}

static Ref lower_root(Lowering *lowering, int argument) {
    int roots[3] = {-1, -1, -1}, count = 0;
    bool is_length = find_squares(lowering->program, argument, roots, &count, 0) && count > 1;
    if (!lowering->builder->is_native && is_length)
        return emit(lowering, count == 2 ? CODE_LENGTH2 : CODE_LENGTH3, roots[0], roots[1],
                    roots[2]);
    if (!lowering->builder->is_native || is_length)
        return emit(lowering, OP_SQRT, argument, -1, -1);
    // The processor's own root of a negative number is NaN.
    TapeBuilder *builder = lowering->builder;
    Ref safe =
        tape_step(builder, OP_MAX, ref_of(lowering, argument), tape_number(builder, 0), NO_REF);
    return tape_step(builder, OP_SQRT, safe, NO_REF, NO_REF);
}

static Ref lower_sum(Lowering *lowering, Op op, int a, int b) {
    Ref fused = fuse_product(lowering, op == OP_ADD ? CODE_MUL_ADD : CODE_NEG_MUL_ADD, b, a);
    if (fused.kind == REF_NONE)
        fused = fuse_product(lowering, op == OP_ADD ? CODE_MUL_ADD : CODE_MUL_SUB, a, b);
    if (fused.kind != REF_NONE) return fused;
    const Instruction *magnitude = lone(lowering, a, OP_ABS);
    if (op == OP_SUB && magnitude && !lowering->builder->is_native)
        return emit(lowering, CODE_ABS_SUB, magnitude->args[0], b, -1);
    return emit(lowering, op, a, b, -1);
}

// A product is several times quicker, and off by the last bit at most.
static Ref lower_quotient(Lowering *lowering, int position, int a, int b) {
    const Instruction *divisor = &lowering->program->code[b];
    if (divisor->op != OP_CONSTANT || lowering->usage->exact[position] ||
        !isnormal((float)(1 / divisor->value)))
        return emit(lowering, OP_DIV, a, b, -1);
    Ref dividend = ref_of(lowering, a),
        inverse = tape_number(lowering->builder, (float)(1 / divisor->value));
    return tape_step(lowering->builder, OP_MUL, dividend, inverse, NO_REF);
}

static Ref in_slot(Lowering *lowering, int position) {
    Ref ref = ref_of(lowering, position);
    return ref.kind == REF_SLOT ? ref : emit(lowering, CODE_COPY, position, -1, -1);
}

static Ref attach(Lowering *lowering, Ref ref, Attachment attachment) {
    Tables *tables = lowering->builder->tables;
    step_of(lowering, ref)->index = tables->attachments.count;
    LIST_PUSH(tables->arena, &tables->attachments, attachment);
    return ref;
}

static const Broadcast *broadcast_of(Tables *tables, int constant) {
    LIST_EACH (known, &tables->broadcasts)
        if ((*known)->constant == constant) return *known;
    Broadcast *broadcast = arena_take(tables->arena, sizeof(Broadcast));
    broadcast->constant = constant;
    LIST_PUSH(tables->arena, &tables->broadcasts, broadcast);
    return broadcast;
}

static Ref lower_pass(Lowering *lowering, int argument) {
    QueryCall *call = &lowering->call;
    Ref ref = ref_of(lowering, argument);
    if (ref.kind != REF_SLOT) call->same_args |= 1U << call->arg_count;
    if (ref.kind == REF_CONSTANT) {
        call->constants[call->arg_count] = broadcast_of(lowering->builder->tables, (int)ref.index);
        call->args[call->arg_count++] = -1;
        return ref;
    }
    ref = in_slot(lowering, argument);
    call->args[call->arg_count++] = (int)ref.index;
    return ref;
}

static Ref lower_query(Lowering *lowering, const Instruction *in) {
    QueryCall *call = arena_copy(lowering->builder->tables->arena, &lowering->call, sizeof *call);
    lowering->call = (QueryCall){0};
    call->query = (Query)in->index;
    memset(call->results, -1, sizeof call->results);
    Ref query =
        tape_step(lowering->builder, OP_QUERY, in_slot(lowering, in->args[0]), NO_REF, NO_REF);
    return attach(lowering, query, (Attachment){.call = call});
}

static Ref lower_end(Lowering *lowering, int loop) {
    Ref end = emit(lowering, OP_END, lowering->program->code[loop].args[0], loop, -1);
    LoopSummary *summary = ARENA_NEW(lowering->builder->tables->arena, LoopSummary);
    return attach(lowering, end, (Attachment){.loop = summary});
}

static Ref lower_input(Lowering *lowering, int index) {
    TapeLayout layout = lowering->layout;
    if (index >= layout.input_count)
        return (Ref){REF_OPERAND, (unsigned)(index - layout.input_count)};
    Ref ref = emit(lowering, OP_INPUT, -1, -1, -1);
    step_of(lowering, ref)->out = layout.first_input + index;
    return ref;
}

static Ref with_index(Lowering *lowering, Ref ref, int index) {
    step_of(lowering, ref)->index = index;
    return ref;
}

static Ref lower_word(Lowering *lowering, const Instruction *in) {
    static const int CODES[] = {[WORD_OP_ADD] = CODE_INTEGER_ADD,
                                [WORD_OP_MULTIPLY] = CODE_INTEGER_MUL,
                                [WORD_OP_AND] = OP_AND,
                                [WORD_OP_XOR] = CODE_XOR,
                                [WORD_OP_OR] = OP_OR,
                                [WORD_OP_SHIFT_LEFT] = CODE_SHIFT_LEFT,
                                [WORD_OP_SHIFT_RIGHT] = CODE_SHIFT_RIGHT,
                                [WORD_OP_FROM_HALF] = CODE_TO_INTEGER,
                                [WORD_OP_TO_HALF] = CODE_FROM_INTEGER};
    if (in->index == WORD_OP_CONSTANT) return tape_bits(lowering->builder, (uint32_t)in->value);
    Ref ref = emit(lowering, CODES[in->index], in->args[0], in->args[1], -1);
    return with_index(lowering, ref, (int)in->value);
}

static Ref lower_choice(Lowering *lowering, const Instruction *in, bool is_joint) {
    if (lowering->builder->is_native && !is_joint)
        return emit(lowering, in->op, in->args[0], in->args[1], in->args[2]);
    Ref a = ref_of(lowering, in->args[0]), b = ref_of(lowering, in->args[1]);
    Ref ref = tape_step(lowering->builder, in->op, a, b, ref_of(lowering, in->args[2]));
    Step *step = step_of(lowering, ref);
    step->index = in->is_boolean;
    step->span = (int)(in - lowering->program->code);
    step->is_joint = is_joint;
    return ref;
}

// The position of the argument that an instruction is known to equal, or -1.
static int winner_of(const Lowering *lowering, int position) {
    const Pruning *pruning = lowering->builder->pruning;
    const Instruction *in = &lowering->program->code[position];
    if (!pruning || pruning->sides[position] == UNSETTLED) return -1;
    return in->args[(in->op == OP_SELECT) + (pruning->sides[position] == SETTLED_SECOND)];
}

static Ref lower(Lowering *lowering, const Instruction *in, bool is_joint) {
    int winner = winner_of(lowering, (int)(in - lowering->program->code));
    if (winner >= 0) return ref_of(lowering, winner);
    if (code_is_choice(in->op)) return lower_choice(lowering, in, is_joint);
    int a = in->args[0], b = in->args[1], c = in->args[2];
    if (in->op == OP_LOOP || in->op == OP_END) lowering->builder->block++;
    switch (in->op) {
    case OP_INPUT: return lower_input(lowering, in->index);
    case OP_ADD:
    case OP_SUB: return lower_sum(lowering, in->op, a, b);
    case OP_DIV: return lower_quotient(lowering, (int)(in - lowering->program->code), a, b);
    case OP_SQRT: return lower_root(lowering, a);
    case OP_TEXTURE: return attach(lowering, emit(lowering, OP_TEXTURE, a, b, c), (Attachment){in});
    case OP_CARRY: return emit(lowering, CODE_COPY, a, -1, -1);
    case OP_ASSIGN: return emit(lowering, OP_ASSIGN, b, a, -1);
    case OP_LOOP: return with_index(lowering, emit(lowering, OP_LOOP, a, -1, -1), in->index);
    case OP_END: return lower_end(lowering, in->index);
    case OP_WORD: return lower_word(lowering, in);
    case OP_PASS: return lower_pass(lowering, a);
    case OP_QUERY: return lower_query(lowering, in);
    case OP_RESULT: return with_index(lowering, emit(lowering, OP_RESULT, a, -1, -1), in->index);
    default: assert(op_is_primitive(in->op)); return emit(lowering, in->op, a, b, c);
    }
}

static void count_uses(Usage *usage, const Program *program) {
    for (int i = 0; i < program->length; i++) {
        const Instruction *in = &program->code[i];
        bool fixed = op_is_primitive(in->op) || in->op == OP_CONSTANT || in->op == OP_UNIFORM;
        for (int k = 0; k < 3 && in->args[k] >= 0; k++) {
            usage->uses[in->args[k]]++;
            usage->exact[in->args[k]] |= in->op == OP_FLOOR || in->op == OP_ROUND ||
                                         in->op == OP_NEG || op_gives_boolean(in->op);
            fixed &= usage->fixed[in->args[k]];
        }
        usage->fixed[i] = fixed;
    }
    for (int i = 0; i < program->result_count; i++) usage->uses[program->results[i]]++;
}

// A hash in floats makes a cell's number large, and keeps the fraction. Its products are rounded as
// they are written, since a fused one would give quite another result.
static bool *find_hashes(Arena *arena, const Program *program, const bool *fixed) {
    bool *of_cell = ARENA_ARRAY(arena, bool, program->length);
    bool *is_hashing = ARENA_ARRAY(arena, bool, program->length);
    for (int i = 0; i < program->length; i++) {
        const Instruction *in = &program->code[i];
        of_cell[i] = op_is_primitive(in->op);
        for (int k = 0; k < 3 && in->args[k] >= 0; k++) of_cell[i] &= of_cell[in->args[k]];
        of_cell[i] |= fixed[i] || in->op == OP_FLOOR || in->op == OP_ROUND;
    }
    for (int i = program->length - 1; i >= 0; i--) {
        const Instruction *in = &program->code[i];
        for (int k = 0; k < 3 && in->args[k] >= 0 && (is_hashing[i] || in->op == OP_FLOOR); k++)
            is_hashing[in->args[k]] = of_cell[in->args[k]];
    }
    return is_hashing;
}

const Usage *usage_of(Arena *arena, const Program *program) {
    Usage usage = {ARENA_ARRAY(arena, int, program->length),
                   ARENA_ARRAY(arena, bool, program->length),
                   ARENA_ARRAY(arena, bool, program->length)};
    count_uses(&usage, program);
    usage.is_hashing = find_hashes(arena, program, usage.fixed);
    return arena_copy(arena, &usage, sizeof usage);
}

// What is still read once some choices are settled. A loop stays or goes as a whole.
static bool *find_survivors(const Lowering *lowering) {
    const Program *program = lowering->program;
    bool *survives = ARENA_ARRAY(lowering->builder->arena, bool, program->length);
    for (int i = 0; i < program->result_count; i++) survives[program->results[i]] = true;
    for (int i = program->length - 1; i >= 0; i--) {
        const Instruction *in = &program->code[i];
        if (in->op == OP_END) {
            for (const Instruction *assign = in - 1; assign->op == OP_ASSIGN; assign--)
                survives[i] |= survives[assign->args[0]];
            survives[in->index] = survives[i];
        }
        if (in->op == OP_ASSIGN) survives[i] = survives[i + 1];
        if (!survives[i]) continue;
        int winner = winner_of(lowering, i);
        for (int k = 0; k < 3 && in->args[k] >= 0; k++)
            survives[winner >= 0 ? winner : in->args[k]] = true;
    }
    return survives;
}

// What a loop carries lies in a slot all along, so that may as well be the result's own.
static void lower_result(Lowering *lowering, int position, int slot) {
    TapeLayout layout = lowering->layout;
    bool holds_input = slot >= layout.first_input && slot < layout.first_input + layout.input_count;
    Ref ref = ref_of(lowering, position);
    if (holds_input || lowering->program->code[position].op != OP_CARRY ||
        step_of(lowering, ref)->out >= 0)
        ref = emit(lowering, CODE_COPY, position, -1, -1);
    step_of(lowering, ref)->out = slot;
}

void lower_program(TapeBuilder *builder, const Program *program, TapeLayout layout,
                   const int *pieces) {
    Lowering lowering = {
        builder, program, layout, ARENA_ARRAY(builder->arena, Ref, program->length),
        builder->pruning ? builder->pruning->usage : usage_of(builder->arena, program)};
    const bool *survives = builder->pruning ? find_survivors(&lowering) : NULL;
    for (int i = 0, piece = JOINT; i < program->length; i++) {
        if ((survives && !survives[i]) || lowering.usage->fixed[i]) continue;
        int first = builder->steps.count;
        bool is_new_piece = pieces && pieces[i] != piece;
        builder->block += is_new_piece;
        lowering.refs[i] = lower(&lowering, &program->code[i], pieces && pieces[i] == JOINT);
        if (!is_new_piece || first == builder->steps.count) continue;
        builder->steps.items[first].is_cut = true;
        piece = pieces[i];
    }
    for (int i = 0; i < program->result_count; i++)
        lower_result(&lowering, program->results[i], layout.first_result + i);
}
