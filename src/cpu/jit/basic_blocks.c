// Replaces each basic block of plain arithmetic in a placed tape builder by one step that runs
// machine code.
#include "cpu/jit/assembly.h"
#include "cpu/tape/builder.h"

static bool is_written_before(const Step *steps, int position, int slot) {
    while (position > 0)
        if (steps[--position].out == slot) return true;
    return false;
}

static void list_slots(Arena *arena, BasicBlock *block, const Step *steps, int count) {
    for (int i = 0; i < count; i++) {
        if (steps[i].escapes) LIST_PUSH(arena, &block->writes, steps[i].out);
        for (int k = 0; k < 3; k++) {
            int slot = (int)steps[i].args[k].index;
            if (steps[i].args[k].kind == REF_SLOT && !is_written_before(steps, i, slot))
                LIST_PUSH(arena, &block->reads, slot);
        }
    }
}

// Whether a step folds the value that `last` gives into a running result, which stays in its slot.
static bool folds_in(const Step *step, const Step *last) {
    if (!step->is_joint || step->code == OP_SELECT || step->out == last->out) return false;
    const Ref *args = step->args;
    return (ref_is_slot(args[0], step->out) && ref_is_slot(args[1], last->out)) ||
           (ref_is_slot(args[1], step->out) && ref_is_slot(args[0], last->out));
}

// A basic block with the steps of a joint added, which saves a pass over the batch.
static TapeBuilder with_joint(const TapeBuilder *whole, const Step *steps, int count,
                              const Step *joint, int first_spare, int *slot_count) {
    TapeBuilder builder = {.arena = whole->arena, .tables = whole->tables};
    Ref args[3];
    for (int k = 0; k < 3; k++) {
        args[k] = joint->args[k];
        if (args[k].kind != REF_SLOT) continue;
        args[k] = tape_step(&builder, OP_INPUT, NO_REF, NO_REF, NO_REF);
        builder.steps.items[args[k].index].out = (int)joint->args[k].index;
    }
    Ref result = legalize(&builder, joint->code, args[0], args[1], args[2]);
    if (result.kind == REF_NONE)
        result = tape_step(&builder, joint->code, args[0], args[1], args[2]);
    builder.steps.items[result.index].out = joint->out;
    int needed = allocate_slots(&builder, (TapeLayout){.first_spare = first_spare});
    if (needed > *slot_count) *slot_count = needed;

    TapeBuilder joined = {.arena = whole->arena};
    for (int i = 0; i < count; i++) LIST_PUSH(joined.arena, &joined.steps, steps[i]);
    LIST_EACH (step, &builder.steps) LIST_PUSH(joined.arena, &joined.steps, *step);
    return joined;
}

void compile_blocks(TapeBuilder *builder, Assembly *assembly, int *slot_count, bool is_in_pieces) {
    Tables *tables = builder->tables;
    Step *steps = builder->steps.items;
    int length = 0, first_spare = *slot_count;
    for (int i = 0, end; i < builder->steps.count; i = end) {
        for (end = i + 1; end < builder->steps.count && !steps[end].is_cut;) end++;
        if (!assembly_has_code(&steps[i])) {
            steps[length++] = steps[i];
            continue;
        }
        TapeBuilder code = {.steps = {.items = steps + i, .count = end - i}};
        if (end < builder->steps.count && folds_in(&steps[end], &steps[end - 1])) {
            code = with_joint(builder, steps + i, end - i, &steps[end], first_spare, slot_count);
            steps[end].is_done = true;
        }
        BasicBlock *block = ARENA_NEW(tables->arena, BasicBlock);
        block->offset = assembly_add(assembly, code.steps.items, code.steps.count, slot_count);
        if (is_in_pieces) list_slots(tables->arena, block, steps + i, end - i);
        steps[length++] =
            (Step){.code = CODE_NATIVE, .out = -1, .index = tables->attachments.count};
        LIST_PUSH(tables->arena, &tables->attachments, (Attachment){.block = block});
    }
    builder->steps.count = length;
}
