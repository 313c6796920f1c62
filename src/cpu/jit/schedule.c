// List scheduling. A processor looks only a few dozen instructions ahead for one that need not
// wait, so the looking is done here as well: values keep their order, except that one which is
// ready overtakes those that are waiting, for as long as there are registers to spare.
#include <limits.h>

#include "cpu/jit/dataflow.h"

// Time is counted in instructions, of which this many can start in a cycle.
enum { PIPES = 4 };

// Looking past more waiting values than this costs more time than it saves. A few registers are
// left for what is read from memory.
enum { LOOKAHEAD = 32, REGISTERS_FOR_LOADS = 3 };

// The trips of a long loop do not overlap, so it needs more looking, and gains even by putting some
// values aside.
enum { LONG_LOOP = 160, LONG_LOOKAHEAD = 96, SPARE_SPILLS = 8 };

enum { UNSCHEDULED = INT_MAX };

typedef struct {
    const Value *values;
    int *done_at; // Also for NO_VALUE.
    int *uses_left;
    int *next; // Links the values that are left.
    int first, now, live, limit, lookahead;
} Scheduler;

// In cycles, as is usual on both x86-64 and ARM.
static int latency(int code) {
    switch (code) {
    case OP_SQRT: return 14;
    case OP_DIV: return 11;
    case OP_AND:
    case OP_OR:
    case OP_SELECT:
    case CODE_XOR:
    case CODE_INTEGER_ADD: return 1;
    case OP_MIN:
    case OP_MAX:
    case OP_LESS:
    case OP_LESS_EQUAL:
    case OP_EQUAL:
    case CODE_SHIFT_LEFT:
    case CODE_SHIFT_RIGHT: return 2;
    default: return code_is_fused(code) ? 4 : 3;
    }
}

static bool is_in_loop(const Value *value) {
    return value->varies && value->code != OP_INPUT;
}

static inline int later(int a, int b) {
    return a > b ? a : b;
}

static inline int ready_at(const Scheduler *scheduler, int index) {
    const int *args = scheduler->values[index].args, *done_at = scheduler->done_at;
    return later(done_at[args[0]], later(done_at[args[1]], done_at[args[2]]));
}

// How many more values are live after this one.
static int growth(const Scheduler *scheduler, int index) {
    const int *args = scheduler->values[index].args;
    int change = scheduler->values[index].uses > 0;
    for (int k = 0; k < 3 && args[k] != NO_VALUE; k++) {
        int uses = 1;
        for (int earlier = 0; earlier < k; earlier++) uses += args[earlier] == args[k];
        change -= is_in_loop(&scheduler->values[args[k]]) && scheduler->uses_left[args[k]] == uses;
    }
    return change;
}

// The link to the first value that is ready, or else to the one that is ready soonest.
static int *choose_next(Scheduler *scheduler) {
    int *best = &scheduler->first, soonest = ready_at(scheduler, *best),
        look = scheduler->lookahead;
    for (int *link = &scheduler->next[*best];
         *link != NO_VALUE && soonest > scheduler->now && look-- > 0;
         link = &scheduler->next[*link]) {
        int time = ready_at(scheduler, *link);
        if (time >= soonest) continue;
        if (scheduler->live >= scheduler->limit && growth(scheduler, *link) > 0) continue;
        best = link;
        soonest = time;
    }
    return best;
}

static int take_next(Scheduler *scheduler) {
    int *link = choose_next(scheduler), index = *link, time = ready_at(scheduler, index);
    const Value *value = &scheduler->values[index];
    *link = scheduler->next[index];
    scheduler->now = later(time, scheduler->now) + 1;
    scheduler->done_at[index] = scheduler->now + PIPES * latency(value->code);
    scheduler->live += growth(scheduler, index);
    for (int k = 0; k < 3 && value->args[k] != NO_VALUE; k++)
        scheduler->uses_left[value->args[k]]--;
    return index;
}

void dataflow_schedule(Dataflow *flow) {
    int count = flow->values.count;
    bool is_long = count > LONG_LOOP * flow->target->unroll;
    Scheduler scheduler = {flow->values.items,
                           ARENA_ARRAY(flow->arena, int, count + 1) + 1,
                           ARENA_ARRAY(flow->arena, int, count),
                           ARENA_ARRAY(flow->arena, int, count),
                           .limit = flow->target->registers +
                                    (is_long ? SPARE_SPILLS : -REGISTERS_FOR_LOADS),
                           .lookahead = is_long ? LONG_LOOKAHEAD : LOOKAHEAD};
    int *link = &scheduler.first;
    for (int i = 0; i < count; i++) {
        const Value *value = &flow->values.items[i];
        scheduler.uses_left[i] = value->uses;
        if (is_in_loop(value)) {
            scheduler.done_at[i] = UNSCHEDULED;
            *link = i;
            link = &scheduler.next[i];
        } else if (value->code != OP_INPUT) {
            LIST_PUSH(flow->arena, &flow->order, i);
        }
    }
    *link = NO_VALUE;
    flow->loop_start = flow->order.count;
    while (scheduler.first != NO_VALUE) {
        int next = take_next(&scheduler);
        LIST_PUSH(flow->arena, &flow->order, next);
    }
}
