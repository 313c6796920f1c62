// Replaces each stretch of plain arithmetic in a placed draft by one step that runs machine code.
#include "cpu/assembly.h"
#include "cpu/draft.h"

static bool is_written_before(const Step *steps, int position, int slot) {
    while (position > 0)
        if (steps[--position].out == slot) return true;
    return false;
}

static void list_slots(Arena *arena, Stretch *stretch, const Step *steps, int count) {
    for (int i = 0; i < count; i++) {
        if (steps[i].escapes) LIST_PUSH(arena, &stretch->writes, steps[i].out);
        for (int k = 0; k < 3; k++) {
            int slot = (int)steps[i].args[k].index;
            if (steps[i].args[k].kind == REF_SLOT && !is_written_before(steps, i, slot))
                LIST_PUSH(arena, &stretch->reads, slot);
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

// A stretch with the steps of a joint added, which saves a pass over the batch.
static Draft with_joint(const Draft *whole, const Step *steps, int count, const Step *joint,
                        int first_spare, int *slot_count) {
    Draft draft = {.arena = whole->arena, .tables = whole->tables};
    Ref args[3];
    for (int k = 0; k < 3; k++) {
        args[k] = joint->args[k];
        if (args[k].kind != REF_SLOT) continue;
        args[k] = draft_step(&draft, OP_INPUT, NO_REF, NO_REF, NO_REF);
        draft.steps.items[args[k].index].out = (int)joint->args[k].index;
    }
    Ref result = draft_spell_out(&draft, joint->code, args[0], args[1], args[2]);
    if (result.kind == REF_NONE)
        result = draft_step(&draft, joint->code, args[0], args[1], args[2]);
    draft.steps.items[result.index].out = joint->out;
    int needed = draft_place(&draft, (TapeLayout){.first_spare = first_spare});
    if (needed > *slot_count) *slot_count = needed;

    Draft joined = {.arena = whole->arena};
    for (int i = 0; i < count; i++) LIST_PUSH(joined.arena, &joined.steps, steps[i]);
    LIST_EACH (step, &draft.steps) LIST_PUSH(joined.arena, &joined.steps, *step);
    return joined;
}

void draft_assemble(Draft *draft, Assembly *assembly, int *slot_count, bool is_in_pieces) {
    Tables *tables = draft->tables;
    Step *steps = draft->steps.items;
    int length = 0, first_spare = *slot_count;
    for (int i = 0, end; i < draft->steps.count; i = end) {
        for (end = i + 1; end < draft->steps.count && !steps[end].is_cut;) end++;
        if (!assembly_has_code(&steps[i])) {
            steps[length++] = steps[i];
            continue;
        }
        Draft code = {.steps = {.items = steps + i, .count = end - i}};
        if (end < draft->steps.count && folds_in(&steps[end], &steps[end - 1])) {
            code = with_joint(draft, steps + i, end - i, &steps[end], first_spare, slot_count);
            steps[end].is_done = true;
        }
        Stretch *stretch = ARENA_NEW(tables->arena, Stretch);
        stretch->offset = assembly_add(assembly, code.steps.items, code.steps.count, *slot_count);
        if (is_in_pieces) list_slots(tables->arena, stretch, steps + i, end - i);
        steps[length++] =
            (Step){.code = CODE_NATIVE, .out = -1, .index = tables->attachments.count};
        LIST_PUSH(tables->arena, &tables->attachments, (Attachment){.stretch = stretch});
    }
    draft->steps.count = length;
}
