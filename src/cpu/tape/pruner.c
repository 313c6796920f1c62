// One backward pass finds the steps that each box needs, for all boxes at once. A short tape keeps
// the slots of the long one, so making it is only a matter of copying steps.
#include "cpu/tape/pruner.h"

enum {
    // Machine code does a step about this many times faster than the interpreter.
    COMPILED_ADVANTAGE = 4,
    SHORTEST_PRUNED_TAPE = 40,
    SHORTEST_PRUNED_COMPILED = 300,
    MIN_CHOICES = 4,
    // A run on intervals takes about as long as machine code does on this many vectors.
    MIN_PRUNED_VECTORS = 32,
};

// And machine code in one piece is this much faster than in many.
#define WHOLE_ADVANTAGE 1.5

Pruner pruner_new(Arena *arena, int max_instructions, int max_slots) {
    // A tape also has steps that copy its results, and each basic block of a compiled tape stands
    // for a few.
    int max_steps = 2 * max_instructions + max_slots;
    return (Pruner){.ranges = ARENA_ARRAY(arena, Ranges, max_slots),
                    .verdicts = ARENA_ARRAY(arena, Verdict, max_instructions),
                    .needs = ARENA_ARRAY(arena, uint16_t, max_slots),
                    .survivors = ARENA_ARRAY(arena, Survivor, max_steps),
                    .kept = ARENA_ARRAY(arena, int, max_steps)};
}

bool pruner_is_worthwhile(const Tape *tape) {
    return tape->choice_count >= MIN_CHOICES &&
           tape->length >= (tape->compiled ? SHORTEST_PRUNED_COMPILED : SHORTEST_PRUNED_TAPE);
}

bool pruner_pays(const Tape *tape, int vectors) {
    if (!tape->compiled) return pruner_is_worthwhile(tape);
    return tape->compiled->in_pieces && vectors >= MIN_PRUNED_VECTORS;
}

static const Tape *tape_to_shorten(const Pruner *pruner) {
    const Tape *compiled = pruner->tape->compiled;
    bool has_pieces = compiled && compiled->in_pieces && pruner->shortening != SHORTEN_STEPS;
    return has_pieces ? compiled->in_pieces : pruner->tape;
}

void pruner_start(Pruner *pruner, const Tape *tape, const Box *boxes, int count) {
    pruner->tape = tape;
    pruner->box_count = count;
    pruner->survivor_count = -1;
    for (int i = 0; i < MAX_LANES; i++)
        for (int axis = 0; axis < 3; axis++) {
            pruner->ranges[axis].low[i] = boxes[i < count ? i : 0].low[axis];
            pruner->ranges[axis].high[i] = boxes[i < count ? i : 0].high[axis];
        }
}

static void need(Pruner *pruner, Ref ref, unsigned boxes) {
    if (ref.kind == REF_SLOT) pruner->needs[ref.index] |= (uint16_t)boxes;
}

static void keep(Pruner *pruner, int position, unsigned boxes) {
    pruner->survivors[pruner->survivor_count] = (Survivor){position, (uint16_t)boxes};
    pruner->survivor_count += boxes != 0;
}

// A selection's condition comes before the two that it chooses between.
static const Ref *choices_of(const Step *step) {
    return step->args + (step->code == OP_SELECT);
}

static inline void trace_choice(Pruner *pruner, const Step *step, int position, unsigned boxes) {
    Verdict verdict = pruner->verdicts[step->span];
    const Ref *choices = choices_of(step);
    need(pruner, choices[0], boxes & ~verdict.second);
    need(pruner, choices[1], boxes & ~verdict.first);
    need(pruner, step->args[step->code == OP_SELECT ? 0 : 2],
         boxes & ~(verdict.first | verdict.second));
    if (ref_is_slot(choices[0], step->out)) boxes &= ~verdict.first;
    if (ref_is_slot(choices[1], step->out)) boxes &= ~verdict.second;
    if (step->is_done && pruner->shortening == SHORTEN_ONCE)
        boxes &= verdict.first | verdict.second;
    keep(pruner, position, boxes);
}

// The boxes that need what a step writes. Unless `keeps`, nothing before it is needed for that.
static inline unsigned take_needs(Pruner *pruner, const Step *step, bool keeps) {
    const int *slots = &step->out;
    int count = step->out >= 0;
    if (step->code == CODE_NATIVE) {
        const BasicBlock *block = pruner->tape->attachments[step->index].block;
        slots = block->writes.items;
        count = block->writes.count;
    }
    unsigned boxes = 0;
    for (int i = 0; i < count; i++) {
        boxes |= pruner->needs[slots[i]];
        if (!keeps) pruner->needs[slots[i]] = 0;
    }
    return boxes;
}

static inline void trace_whole(Pruner *pruner, const Step *step, int position, unsigned boxes) {
    for (int k = 0; k < 3; k++) need(pruner, step->args[k], boxes);
    if (step->code == CODE_NATIVE)
        LIST_EACH (slot, &pruner->tape->attachments[step->index].block->reads)
            pruner->needs[*slot] |= (uint16_t)boxes;
    keep(pruner, position, boxes);
}

// A choice in a loop may go another way on each trip, so a loop stays or goes as a whole.
static int trace_loop(Pruner *pruner, const Step *steps, int end) {
    int start = end - steps[end].span;
    unsigned boxes = 0;
    for (int i = start; i < end; i++) boxes |= take_needs(pruner, &steps[i], true);
    for (int i = end; i >= start; i--) {
        if (code_is_choice(steps[i].code)) pruner->verdicts[steps[i].span] = (Verdict){0, 0};
        trace_whole(pruner, &steps[i], i, boxes);
    }
    return start;
}

static void find_survivors(Pruner *pruner, const Tape *tape) {
    memset(pruner->needs, 0, (size_t)tape->slot_count * sizeof(uint16_t));
    for (int i = 0; i < tape->program->result_count; i++)
        pruner->needs[tape->first_result + i] = (uint16_t)((1U << pruner->box_count) - 1);
    pruner->survivor_count = 0;
    for (int i = tape->length - 1; i >= 0; i--) {
        const Step *step = &tape->steps[i];
        unsigned boxes = take_needs(pruner, step, false);
        if (step->code == OP_END)
            i = trace_loop(pruner, tape->steps, i);
        else if (boxes && code_is_choice(step->code))
            trace_choice(pruner, step, i, boxes);
        else if (boxes)
            trace_whole(pruner, step, i, boxes);
    }
}

// A choice as a box needs it.
static Step settle(const Pruner *pruner, Step step, int box) {
    Verdict verdict = pruner->verdicts[step.span];
    bool is_second = verdict.second >> box & 1;
    if (!is_second && !(verdict.first >> box & 1)) return step;
    return (Step){.code = CODE_COPY, .out = step.out, .args = {choices_of(&step)[is_second]}};
}

void pruner_shortened_lengths(Pruner *pruner, int lengths[restrict MAX_LANES]) {
    if (pruner->survivor_count < 0) find_survivors(pruner, tape_to_shorten(pruner));
    static const unsigned box_bits[MAX_LANES] = {1,   2,   4,    8,    16,   32,   64,    128,
                                                 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    // Neighbouring steps mostly survive in the same boxes.
    memset(lengths, 0, MAX_LANES * sizeof *lengths);
    for (int i = 0, run = 1; i < pruner->survivor_count; i++, run++) {
        unsigned boxes = pruner->survivors[i].boxes;
        if (i + 1 < pruner->survivor_count && pruner->survivors[i + 1].boxes == boxes) continue;
        for (int box = 0; box < MAX_LANES; box++) lengths[box] += boxes & box_bits[box] ? run : 0;
        run = 0;
    }
}

bool pruner_has_paid(Pruner *pruner) {
    const Tape *whole = tape_to_shorten(pruner);
    if (!pruner->tape->compiled) return true;
    double longest = (whole->length - whole->choice_count) / WHOLE_ADVANTAGE;
    // Most steps are taken near the surface, where the tapes are longest.
    int lengths[MAX_LANES], long_ones = 0;
    pruner_shortened_lengths(pruner, lengths);
    for (int box = 0; box < pruner->box_count; box++) long_ones += lengths[box] >= longest;
    return 4 * long_ones <= pruner->box_count;
}

Tape *pruner_shorten(Pruner *pruner, int box, Arena *arena) {
    const Tape *whole = tape_to_shorten(pruner);
    if (pruner->survivor_count < 0) find_survivors(pruner, whole);
    // No branch could guess which steps a box keeps, so each is listed, and counted if it is kept.
    int *kept = pruner->kept, length = 0;
    for (const Survivor *survivor = pruner->survivors + pruner->survivor_count;
         survivor-- > pruner->survivors;) {
        kept[length] = survivor->position;
        length += survivor->boxes >> box & 1;
    }
    Tape *tape = arena_copy(arena, whole, sizeof(Tape));
    Step *steps = arena_take(arena, (size_t)length * sizeof(Step));
    int choice_count = 0;
    for (int i = 0; i < length; i++) {
        steps[i] = whole->steps[kept[i]];
        if (!code_is_choice(steps[i].code)) continue;
        steps[i] = settle(pruner, steps[i], box);
        choice_count += steps[i].code != CODE_COPY;
    }
    tape->steps = steps;
    tape->length = length;
    tape->choice_count = choice_count;
    if (tape->compiled && tape->length * COMPILED_ADVANTAGE < tape->compiled->stands_for)
        tape->compiled = NULL;
    return tape;
}
