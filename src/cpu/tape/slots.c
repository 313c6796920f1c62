// Gives each value of a tape builder a slot, which is free again after the value's last use.
#include "cpu/jit/assembly.h"
#include "cpu/tape/builder.h"

// A processor overlaps the turns of a loop only while a few of them fit in its window, and that
// overlap is what hides the wait for each root and each link of a chain.
// A long tape loses more by the values that pass from block to block through the outer caches.
enum { SHORT_BLOCK = 96, LONG_BLOCK = 400, LONG_TAPE = 500 };

// A query skips idle vectors by itself, but loses about this many steps to half-empty ones.
enum { QUERY_COST = 100 };

typedef LIST(int) Numbers;

typedef struct {
    TapeBuilder *builder;
    Step *steps;
    int count;
    int *last_use; // -1 for a step that is not needed.
    int *loop;     // The OP_LOOP that a step lies directly in, or -1.
    int *end;      // For an OP_LOOP, its OP_END.
    int *block;    // Steps in one basic block of machine code have the same number.
    Numbers free_slots;
    int first_spare, slot_count;
} Placing;

static QueryCall *call_of(const Placing *placing, const Step *step) {
    return placing->builder->tables->attachments.items[step->index].call;
}

static void find_structure(Placing *placing) {
    int loop = -1, block = 0, start = 0,
        longest = placing->count > LONG_TAPE ? LONG_BLOCK : SHORT_BLOCK;
    for (int i = 0; i < placing->count; i++) {
        Step *step = &placing->steps[i];
        bool is_plain = assembly_has_code(step) || step->code == OP_ASSIGN;
        step->is_cut |= !is_plain || i - start >= longest;
        if (step->is_cut) start = i;
        block += step->is_cut;
        placing->block[i] = block;
        block += !is_plain;
        placing->last_use[i] = -1;
        placing->loop[i] = loop;
        if (step->code == OP_LOOP) loop = i;
        if (step->code == OP_END) {
            placing->end[loop] = i;
            loop = placing->loop[loop];
        }
    }
}

// A value from before a loop must last through every trip.
static void use(Placing *placing, int value, int user) {
    if (placing->block[value] != placing->block[user]) placing->steps[value].escapes = true;
    int until = user;
    for (int loop = placing->loop[user]; loop > value; loop = placing->loop[loop])
        until = placing->end[loop];
    if (until > placing->last_use[value]) placing->last_use[value] = until;
}

static void find_uses(Placing *placing) {
    for (int i = placing->count - 1; i >= 0; i--) {
        Step *step = &placing->steps[i];
        if (step->code == OP_ASSIGN || step->code == OP_END || step->out >= 0) {
            step->escapes = true;
            use(placing, i, i);
        }
        if (placing->last_use[i] < 0) continue;
        for (int k = 0; k < 3; k++)
            if (step->args[k].kind == REF_SLOT) use(placing, (int)step->args[k].index, i);
        if (step->code != OP_QUERY) continue;
        // Its arguments keep their slots until its results have theirs.
        const QueryCall *call = call_of(placing, step);
        use(placing, (int)step->args[0].index, placing->last_use[i]);
        for (int k = 0; k < call->arg_count; k++)
            if (call->args[k] >= 0) use(placing, call->args[k], placing->last_use[i]);
    }
}

static int take_slot(Placing *placing) {
    Numbers *slots = &placing->free_slots;
    return slots->count > 0 ? slots->items[--slots->count] : placing->slot_count++;
}

// Values are listed oldest last, so that its slot is taken next. A running minimum then stays in
// one slot, and leaving out a term of it costs no copy.
static void release(Placing *placing, int value, const int *next_expiring) {
    for (; value >= 0; value = next_expiring[value])
        if (placing->steps[value].out >= placing->first_spare)
            LIST_PUSH(placing->builder->arena, &placing->free_slots, placing->steps[value].out);
}

static void give_slots(Placing *placing) {
    int *expiring = ARENA_ARRAY(placing->builder->arena, int, placing->count);
    int *next_expiring = ARENA_ARRAY(placing->builder->arena, int, placing->count);
    memset(expiring, -1, (size_t)placing->count * sizeof(int));
    for (int i = 0; i < placing->count; i++) {
        Step *step = &placing->steps[i];
        int until = placing->last_use[i];
        if (until < 0) continue;
        if (step->code != OP_RESULT) release(placing, expiring[i], next_expiring);
        bool has_value = step->code != OP_ASSIGN && step->code != OP_END && step->code != OP_QUERY;
        if (has_value && step->out < 0) step->out = take_slot(placing);
        if (step->code == OP_RESULT) release(placing, expiring[i], next_expiring);
        next_expiring[i] = expiring[until];
        expiring[until] = i;
    }
}

// `seen` holds, for each value, one more than the last loop that listed it.
static void note_input(const Placing *placing, int loop, int value, int *seen,
                       LoopSummary *summary) {
    if (value < 0 || value >= loop || seen[value] == loop + 1) return;
    seen[value] = loop + 1;
    LIST_PUSH(placing->builder->tables->arena, &summary->inputs, placing->steps[value].out);
}

static void summarise_loop(const Placing *placing, int loop, int *seen) {
    const Tables *tables = placing->builder->tables;
    int end = placing->end[loop];
    LoopSummary *summary = tables->attachments.items[placing->steps[end].index].loop;
    for (int i = loop + 1; i <= end; i++) {
        const Step *step = &placing->steps[i];
        if (placing->last_use[i] < 0) continue;
        summary->cost += step->code == OP_QUERY ? QUERY_COST : 1;
        for (int k = 0; k < (step->code == OP_ASSIGN ? 1 : 3); k++)
            if (step->args[k].kind == REF_SLOT)
                note_input(placing, loop, (int)step->args[k].index, seen, summary);
        for (int k = 0; step->code == OP_QUERY && k < call_of(placing, step)->arg_count; k++)
            note_input(placing, loop, call_of(placing, step)->args[k], seen, summary);
        if (step->code == OP_ASSIGN && placing->loop[i] == loop)
            LIST_PUSH(tables->arena, &summary->outputs, placing->steps[step->args[1].index].out);
    }
}

// A branch that is run whole sets all the lanes of its results, so machine code need not set them
// before it.
static void find_fallbacks(const Placing *placing, int loop, const int *seen) {
    const Tables *tables = placing->builder->tables;
    const Step *end = &placing->steps[placing->end[loop]];
    LoopSummary *summary = tables->attachments.items[end->index].loop;
    for (const Step *assign = end - 1; assign->code == OP_ASSIGN; assign--) {
        int value = (int)assign->args[1].index;
        const Step *start = &placing->steps[value];
        if (seen[value] == loop + 1 || start->args[0].kind != REF_CONSTANT) continue;
        LIST_PUSH(tables->arena, &summary->fallbacks,
                  (Fallback){start->out, (int)start->args[0].index});
        placing->last_use[value] = -1;
    }
}

// The step in terms of slots. False for one that does nothing when the tape runs.
static bool resolve(const Placing *placing, Step *step) {
    const Step *steps = placing->steps;
    if (step->code == OP_RESULT)
        call_of(placing, &steps[step->args[0].index])->results[step->index] = step->out;
    if (step->code == OP_RESULT || step->code == OP_INPUT) return false;
    for (int k = 0; k < 3; k++)
        if (step->args[k].kind == REF_SLOT)
            step->args[k].index = (unsigned)steps[step->args[k].index].out;
    if (step->code == OP_QUERY) {
        QueryCall *call = call_of(placing, step);
        for (int k = 0; k < call->arg_count; k++)
            if (call->args[k] >= 0) call->args[k] = steps[call->args[k]].out;
    }
    if (step->code == OP_ASSIGN) {
        step->code = CODE_COPY;
        step->out = (int)step->args[1].index;
        step->args[1] = NO_REF;
    }
    return true;
}

int allocate_slots(TapeBuilder *builder, TapeLayout layout) {
    int count = builder->steps.count;
    Placing placing = {.builder = builder, .steps = builder->steps.items, .count = count};
    placing.last_use = ARENA_ARRAY(builder->arena, int, count);
    placing.loop = ARENA_ARRAY(builder->arena, int, count);
    placing.end = ARENA_ARRAY(builder->arena, int, count);
    placing.block = ARENA_ARRAY(builder->arena, int, count);
    placing.first_spare = placing.slot_count = layout.first_spare;
    find_structure(&placing);
    find_uses(&placing);
    give_slots(&placing);
    int *seen = ARENA_ARRAY(builder->arena, int, count);
    for (int i = 0; i < count; i++) {
        if (placing.steps[i].code != OP_LOOP) continue;
        summarise_loop(&placing, i, seen);
        if (builder->is_native && placing.steps[i].index == 1) find_fallbacks(&placing, i, seen);
    }

    Step *placed = ARENA_ARRAY(builder->arena, Step, count);
    int length = 0;
    for (int i = 0, block = -1; i < count; i++) {
        placed[length] = placing.steps[i];
        if (placing.last_use[i] < 0 || !resolve(&placing, &placed[length])) continue;
        placed[length++].is_cut = placing.block[i] != block;
        block = placing.block[i];
    }
    builder->steps.items = placed;
    builder->steps.count = length;
    return placing.slot_count;
}
