// Makes a tape and its compiled tape from a program, and keeps their constants up to date.
#include "cpu/tape/tape.h"

#include <stdlib.h>

#include "cpu/jit/assembly.h"
#include "cpu/tape/builder.h"
#include "cpu/tape/memo.h"

// A longer program is only ever run in shortened pieces, so machine code for it would be wasted.
// An atlas makes machine code only if the whole has some, so it is worth far more for rays.
enum { LONGEST_NATIVE_PROGRAM = 20000, LONGEST_NATIVE_FOR_RAYS = 200000 };

static void link_loops(Step *steps, int length) {
    int open = -1;
    for (int i = 0; i < length; i++) {
        if (steps[i].code == OP_LOOP) {
            steps[i].span = open;
            open = i;
        } else if (steps[i].code == OP_END) {
            int loop = open;
            open = steps[loop].span;
            steps[loop].span = steps[i].span = i - loop;
        }
    }
}

static Tape *write_steps(Tables *tables, Arena *scratch, const Program *program, TapeLayout layout,
                         Assembly *assembly, const int *pieces, const Pruning *pruning) {
    // Fresh memory costs more than the work done in it, so each tape builder takes the last one's.
    ArenaMark mark = arena_mark(scratch);
    TapeBuilder builder = {
        .arena = scratch, .tables = tables, .is_native = assembly != NULL, .pruning = pruning};
    Tape *tape = ARENA_NEW(tables->arena, Tape);
    lower_program(&builder, program, layout, pieces);
    tape->slot_count = allocate_slots(&builder, layout);
    if (assembly) compile_blocks(&builder, assembly, &tape->slot_count, pieces != NULL);
    link_loops(builder.steps.items, builder.steps.count);
    tape->length = builder.steps.count;
    tape->steps =
        arena_copy(tables->arena, builder.steps.items, (size_t)tape->length * sizeof(Step));
    for (int i = 0; i < tape->length; i++)
        tape->choice_count += code_is_choice(tape->steps[i].code);
    arena_rewind(scratch, mark);
    return tape;
}

static void describe(Tape *tape, const Tables *tables, const Program *program, TapeLayout layout) {
    tape->first_result = layout.first_result;
    tape->layout = layout;
    tape->constants = tables->constants.items;
    tape->attachments = tables->attachments.items;
    tape->program = program;
    tape->sources = tables->sources.items;
    tape->constant_count = tables->constants.count;
    tape->broadcasts = tables->broadcasts.items;
    tape->broadcast_count = tables->broadcasts.count;
}

static void copy_constant(const Tape *tape, int index) {
    for (int i = 0; i < tape->constant_copies; i++)
        tape->native_constants[index * tape->constant_copies + i] = tape->constants[index];
}

// Returns the tape's compiled tape, which is yet to be described.
static Tape *write_compiled(Tables *tables, Arena *scratch, const Program *program,
                            TapeLayout layout, Assembly *assembly) {
    Tape *compiled = write_steps(tables, scratch, program, layout, assembly, NULL, NULL);
    const int *pieces = layout.wants_pieces ? partition_program(scratch, program) : NULL;
    if (pieces && (!layout.is_for_rays || pieces_are_fine(scratch, program, pieces)))
        compiled->in_pieces = write_steps(tables, scratch, program, layout, assembly, pieces, NULL);
    return compiled;
}

static void describe_compiled(Tape *tape, Tape *first, const Tables *tables, TapeLayout layout,
                              int copies) {
    tape->constant_copies = copies;
    // A table of a slot's size is sure to be aligned for vectors.
    size_t size = (size_t)(tape->constant_count * copies) * sizeof(float) + sizeof(Slot);
    tape->native_constants = arena_take(tables->arena, size);
    for (int i = 0; i < tape->constant_count; i++) copy_constant(tape, i);
    for (Tape *compiled = first; compiled; compiled = compiled->in_pieces) {
        describe(compiled, tables, tape->program, layout);
        compiled->native_constants = tape->native_constants;
        compiled->stands_for = tape->length;
        if (compiled->slot_count > tape->slot_count) tape->slot_count = compiled->slot_count;
    }
}

Tape *tape_new_whole(Arena *arena, const Program *program, TapeLayout layout, Assembly *assembly) {
    Arena *scratch = arena_new();
    Tables tables = {.arena = arena, .map_arena = arena_child(scratch)};
    Tape *tape = write_steps(&tables, scratch, program, layout, NULL, NULL, NULL), *compiled = NULL;
    if (assembly &&
        program->length <= (layout.is_for_rays ? LONGEST_NATIVE_FOR_RAYS : LONGEST_NATIVE_PROGRAM))
        compiled = write_compiled(&tables, scratch, program, layout, assembly);
    describe(tape, &tables, program, layout);
    for (int i = 0; i < program->length; i++)
        tape->reads_lanes |=
            program->code[i].op == OP_INPUT && program->code[i].index < layout.input_count;
    if (compiled) {
        describe_compiled(tape, compiled, &tables, layout, assembly_constant_copies(assembly));
        assembly_promise(assembly, tape, compiled);
        tape->has_pieces = compiled->in_pieces != NULL;
    }
    arena_free(scratch);
    return tape;
}

Tape *tape_new_pruned(Arena *arena, Arena *scratch, const Tape *whole, const Pruning *pruning,
                      Assembly *assembly) {
    Tables tables = {.arena = arena, .map_arena = scratch};
    Tape *compiled =
        write_steps(&tables, scratch, whole->program, whole->layout, assembly, NULL, pruning);
    Tape *tape = ARENA_NEW(arena, Tape);
    describe(tape, &tables, whole->program, whole->layout);
    describe_compiled(tape, compiled, &tables, whole->layout, assembly_constant_copies(assembly));
    assembly_promise(assembly, tape, compiled);
    return tape;
}

Tape *tape_new(Arena *arena, const Program *program, TapeLayout layout, Assembly *assembly) {
    int slot_count = 0;
    Memo *memo = memo_new(arena, program, layout, assembly, &slot_count);
    // With a memo, the whole tape only gives ranges. A shortened one would be slower than the memo.
    Tape *tape = tape_new_whole(arena, program, layout, memo ? NULL : assembly);
    if (!memo) return tape;
    tape->memo = memo;
    tape->choice_count = 0;
    if (slot_count > tape->slot_count) tape->slot_count = slot_count;
    return tape;
}

// The value of each instruction that is the same in all lanes. The others come out as nonsense.
static void evaluate_fixed(const Program *program, const float *uniforms, double *values) {
    for (int i = 0; i < program->length; i++) {
        const Instruction *in = &program->code[i];
        double args[3] = {0};
        for (int k = 0; k < 3 && op_is_primitive(in->op); k++)
            if (in->args[k] >= 0) args[k] = values[in->args[k]];
        if (op_is_primitive(in->op))
            values[i] = op_table[in->op].value(args[0], args[1], args[2]);
        else
            values[i] = in->op == OP_CONSTANT  ? in->value
                        : in->op == OP_UNIFORM ? uniforms[in->index]
                                               : 0;
    }
}

void tape_set_uniforms(const Tape *tape, const float *uniforms) {
    if (tape->memo) memo_set_uniforms(tape->memo, uniforms);
    double *values = NULL;
    for (int i = 0; i < tape->constant_count; i++) {
        int source = tape->sources[i];
        if (source < 0) continue;
        if (!values) {
            values = memory_resize(NULL, (size_t)tape->program->length * sizeof(double));
            evaluate_fixed(tape->program, uniforms, values);
        }
        if (tape->program->code[source].is_boolean)
            memset(&tape->constants[i], values[source] != 0 ? 0xff : 0, sizeof(float));
        else
            tape->constants[i] = (float)values[source];
        copy_constant(tape, i);
    }
    free(values);
    for (int i = 0; i < tape->broadcast_count; i++) {
        Broadcast *broadcast = tape->broadcasts[i];
        float value = tape->constants[broadcast->constant];
        for (int lane = 0; lane < SLOT_SIZE; lane++) broadcast->slot.lanes[lane] = value;
    }
}

uint64_t tape_hash(const Tape *tape) {
    uint64_t hash = 0;
    for (const Step *step = tape->steps; step < tape->steps + tape->length; step++)
        hash = hash * 31 + step->code + step->args[0].index + ((uint64_t)step->args[1].index << 20);
    return hash_mix(hash, (uint64_t)tape->length);
}

static bool is_same_step(const Step *a, const Step *b) {
    return a->code == b->code && a->out == b->out && a->index == b->index && a->span == b->span &&
           a->is_done == b->is_done && memcmp(a->args, b->args, sizeof a->args) == 0;
}

bool tape_has_same_steps(const Tape *a, const Tape *b) {
    if (a->length != b->length) return false;
    for (int i = 0; i < a->length; i++)
        if (!is_same_step(&a->steps[i], &b->steps[i])) return false;
    return true;
}

Tape *tape_copy(Arena *arena, const Tape *tape) {
    Tape *copy = arena_copy(arena, tape, sizeof *tape);
    copy->steps = arena_copy(arena, tape->steps, sizeof(Step) * (size_t)tape->length);
    return copy;
}

static const char *code_name(int code) {
    static const char *const NAMES[] = {"copy",       "mul_add",     "mul_sub",     "neg_mul_add",
                                        "abs_sub",    "length2",     "length3",     "native",
                                        "xor",        "shift_left",  "shift_right", "from_integer",
                                        "to_integer", "integer_add", "integer_mul"};
    return code < OP_COUNT ? op_table[code].name : NAMES[code - OP_COUNT];
}

static void print_ref(const Tape *tape, Ref ref, FILE *stream) {
    if (ref.kind == REF_SLOT) fprintf(stream, " r%u", ref.index);
    if (ref.kind == REF_OPERAND) fprintf(stream, " operand%u", ref.index);
    if (ref.kind == REF_CONSTANT && tape->sources[ref.index] >= 0)
        fprintf(stream, " live%d", tape->sources[ref.index]);
    else if (ref.kind == REF_CONSTANT)
        fprintf(stream, " %.7g", tape->constants[ref.index]);
}

static void print_call(const Tape *tape, const QueryCall *call, FILE *stream) {
    fprintf(stream, " %s", query_table[call->query].name);
    for (int i = 0; i < call->arg_count; i++)
        if (call->args[i] >= 0)
            fprintf(stream, " r%d", call->args[i]);
        else
            print_ref(tape, (Ref){REF_CONSTANT, (unsigned)call->constants[i]->constant}, stream);
    fputs(" ->", stream);
    for (int i = 0; i < SURFACE_NUMBERS; i++)
        if (call->results[i] >= 0) fprintf(stream, " r%d", call->results[i]);
}

void tape_print(const Tape *tape, FILE *stream) {
    if (tape->memo)
        fprintf(stream, "  (%d steps give %d values that are remembered for each cell)\n",
                tape->memo->cell->length, tape->memo->value_count);
    for (int i = 0; i < tape->length; i++) {
        const Step *step = &tape->steps[i];
        fputs("  ", stream);
        if (step->out >= 0) fprintf(stream, "r%d = ", step->out);
        fputs(code_name(step->code), stream);
        for (int k = 0; k < 3; k++) print_ref(tape, step->args[k], stream);
        if (step->code == OP_LOOP) fprintf(stream, " x%d", step->index);
        if (step->code == OP_QUERY) print_call(tape, tape->attachments[step->index].call, stream);
        fputc('\n', stream);
    }
}
