// Loops. A loop is first run trip by trip, until its constants end it. That *survey* unrolls it,
// and shows how many trips it can make, which leaves change, and which of those just count. If it
// was long, or could be left early, one trip is then traced on unknowns, and becomes a loop in the
// formula. Where that would need a live index, the unrolled trips stay.
#include <math.h>

#include "glsl/trace/tracing.h"

enum {
    MAX_TRIPS_UNROLLED = 16,
    // A loop that may have been left, and that constants have not ended by then, has no bound.
    MAX_TRIPS_SURVEYED = 10000,
    TRIPS_WITH_NO_BOUND = 1000,
};

// What the survey saw of one leaf.
typedef struct {
    bool changes;
    bool counts; // It is a constant in each trip, and goes up by `step`.
    bool is_wide;
    double step;
    Interval range;    // Of a whole number.
    const Node *input; // What stands for it in a trip, if it is carried.
    int result;
} Track;

typedef struct {
    Tracing *tracing;
    const GlslStatement *statement;
    const Slot *start;
    int slot_count, own_slot, first_exit; // The variables from `own_slot` on end with the loop.
    Track **tracks;                       // For each slot that has changed, one for each leaf.
    int trips;
    bool leaves_early, is_endless, keeps_condition;
    const Node *node, *returned;
} Loop;

// Returns whether it changed a variable.
static bool run_test(Loop *loop) {
    Tracing *tracing = loop->tracing;
    int64_t operations = tracing->operations;
    const Slot *before = slots_copy(tracing);
    const Node *goes_on = tracing_condition(tracing, loop->statement->expression);
    bool has_effects = false;
    for (int i = 0; i < tracing->slots.count; i++)
        has_effects |= before[i].leaves != tracing->slots.items[i].leaves;
    loop->keeps_condition |=
        has_effects || goes_on->op != OP_CONSTANT || operations != tracing->operations;
    if (goes_on->op != OP_CONSTANT && tracing_range(tracing, goes_on).high == 0)
        goes_on = tracing->no;
    flow_leave(tracing, GLSL_BREAK, OP1(OP_NOT, goes_on));
    return has_effects;
}

// Returns false if the condition ended the loop before anything was done.
static bool run_trip(Loop *loop, bool tests) {
    Tracing *tracing = loop->tracing;
    const GlslStatement *statement = loop->statement;
    tests &= statement->expression != NULL;
    bool has_effects = tests && statement->kind != GLSL_DO && run_test(loop);
    if (tracing->now.is_dead) return has_effects;
    int first_exit = tracing->exits.count, slot_count = tracing->slots.count;
    tracing_run(tracing, statement->body);
    tracing->slots.count = slot_count;
    flow_join(tracing, GLSL_CONTINUE, first_exit);
    if (tracing->now.is_dead) return true;
    if (statement->step) tracing_evaluate(tracing, statement->step);
    if (tests && statement->kind == GLSL_DO) run_test(loop);
    return true;
}

static void note_integer(Tracing *tracing, Track *track, GlslLeaf leaf) {
    if (leaf.base != GLSL_INT && leaf.base != GLSL_UINT) return;
    Interval range = integer_range(tracing, leaf);
    track->range =
        (Interval){fmin(track->range.low, range.low), fmax(track->range.high, range.high)};
    track->is_wide |= !integer_is_narrow(leaf);
}

static bool is_number(GlslLeaf leaf) {
    return leaf.node->op == OP_CONSTANT && leaf.node->width == 1 && !leaf.node->is_boolean;
}

// A float that is a multiple of 2^-8 and below 2^15 is summed and multiplied without rounding.
static bool is_exact(double number) {
    return fabs(number) < 0x1p15 && fmod(number, 0x1p-8) == 0;
}

// `trip` is -1 for the slots at an exit.
static void note_leaf(Loop *loop, Track *track, GlslLeaf first, GlslLeaf leaf, int trip) {
    note_integer(loop->tracing, track, leaf);
    track->changes |= leaf.node != first.node;
    if (trip < 0 || !track->counts) return;
    double gain = leaf.node->values[0] - first.node->values[0];
    if (trip == 1) track->step = gain;
    track->counts = is_number(leaf) && gain == track->step * trip && is_exact(leaf.node->values[0]);
}

static void note_slots(Loop *loop, const Slot *slots, int trip) {
    Tracing *tracing = loop->tracing;
    for (int i = 0; i < loop->slot_count; i++) {
        const GlslLeaf *first = loop->start[i].leaves, *leaves = slots[i].leaves;
        if (!first || !leaves || (leaves == first && !loop->tracks[i])) continue;
        int count = slots[i].variable->type->leaf_count;
        glsl_spend(tracing->unit, count);
        bool is_new = !loop->tracks[i];
        if (is_new) loop->tracks[i] = ARENA_ARRAY(tracing->scratch, Track, count);
        for (int k = 0; k < count; k++) {
            Track *track = &loop->tracks[i][k];
            if (is_new) {
                bool counts = is_number(first[k]) && is_exact(first[k].node->values[0]);
                *track = (Track){.counts = counts, .range = {INFINITY, -INFINITY}};
                note_integer(tracing, track, first[k]);
            }
            note_leaf(loop, track, first[k], leaves[k], trip);
        }
    }
}

// Whether a trip has changed anything that a later one could find to be constant.
static bool makes_progress(Tracing *tracing, const Slot *before) {
    for (int i = 0; i < tracing->slots.count; i++) {
        const GlslLeaf *a = before[i].leaves, *b = tracing->slots.items[i].leaves;
        for (int k = 0; a && b && a != b && k < before[i].variable->type->leaf_count; k++) {
            bool is_whole = a[k].base == GLSL_INT || a[k].base == GLSL_UINT;
            if (a[k].node != b[k].node && (is_whole || !a[k].node->varies || !b[k].node->varies))
                return true;
        }
    }
    return false;
}

static void survey(Loop *loop) {
    Tracing *tracing = loop->tracing;
    while (!tracing->now.is_dead && !loop->is_endless) {
        int first_exit = tracing->exits.count;
        const Slot *before = slots_copy(tracing);
        loop->trips += run_trip(loop, true);
        for (int i = first_exit; i < tracing->exits.count; i++)
            note_slots(loop, tracing->exits.items[i].slots, -1);
        if (tracing->now.is_dead) break;
        note_slots(loop, tracing->slots.items, loop->trips);
        loop->leaves_early |= tracing->exits.count > first_exit;
        loop->is_endless = !makes_progress(tracing, before) ||
                           (loop->leaves_early && loop->trips > MAX_TRIPS_SURVEYED);
    }
    if (!loop->is_endless) return;
    if (!loop->leaves_early)
        glsl_fail(tracing->unit, loop->statement->span, "this loop never ends");
    if (tracing->now.wants_constants) glsl_fail(tracing->unit, loop->statement->span, "no bound");
    tracing->open_ends++;
    loop->trips = TRIPS_WITH_NO_BOUND;
}

static const Node *carried_form(Tracing *tracing, const Track *track, GlslLeaf leaf) {
    if (leaf.base != GLSL_INT && leaf.base != GLSL_UINT) return leaf.node;
    return track->is_wide ? integer_halves(tracing, leaf) : integer_to_float(tracing, leaf);
}

static void know_range(Tracing *tracing, const Track *track, const Node *node) {
    if (!track->is_wide && track->range.low <= track->range.high)
        tracing_know_range(tracing, node, track->range);
}

// Puts unknowns in the slots. The lists start with the trip, and with whether the loop is entered.
static void begin_trip(Loop *loop, NodeList *inputs, NodeList *starts) {
    Tracing *tracing = loop->tracing;
    const Node *trip = inputs->items[0];
    for (int i = 0; i < loop->slot_count; i++) {
        if (!loop->tracks[i]) continue;
        const GlslVariable *variable = loop->start[i].variable;
        const char *name = variable->name ? variable->name->text : "result";
        GlslLeaf *leaves = leaves_new(tracing, variable->type->leaf_count);
        for (int k = 0; k < variable->type->leaf_count; k++) {
            Track *track = &loop->tracks[i][k];
            leaves[k] = loop->start[i].leaves[k];
            if (!track->changes) continue;
            const Node *start = carried_form(tracing, track, leaves[k]);
            if (!track->counts || i < loop->own_slot) {
                track->input = ir_variable(tracing->graph, start->width, start->is_boolean, name);
                track->result = inputs->count;
                know_range(tracing, track, leaves[k].node = track->input);
                LIST_PUSH(tracing->arena, inputs, track->input);
                LIST_PUSH(tracing->arena, starts, start);
            }
            if (!track->counts) continue;
            leaves[k].node = OP2(OP_ADD, OP2(OP_MUL, trip, NUMBER(track->step)), start);
            if (leaves[k].node == trip) ((Node *)trip)->name = name;
            ir_name(leaves[k].node, name);
        }
        tracing->slots.items[i].leaves = leaves;
    }
}

static void trace_trip(GlslUnit *unit, void *context) {
    Loop *loop = context;
    Tracing *tracing = loop->tracing;
    Graph *graph = tracing->graph;
    NodeList inputs = {0}, starts = {0}, results = {0};
    LIST_PUSH(unit->arena, &inputs, ir_variable(graph, 1, false, "i"));
    LIST_PUSH(unit->arena, &starts, tracing->yes);
    tracing_know_range(tracing, inputs.items[0], (Interval){0, loop->trips - 1});
    begin_trip(loop, &inputs, &starts);
    int first_exit = tracing->exits.count;
    run_trip(loop, loop->keeps_condition);
    bool always_leaves = tracing->now.is_dead;
    const Node *broke = flow_join(tracing, GLSL_BREAK, first_exit);
    const Node *returned = flow_join(tracing, GLSL_RETURN, first_exit);
    const Node *goes_on = always_leaves ? tracing->no : OP1(OP_NOT, OP2(OP_OR, broke, returned));
    LIST_PUSH(unit->arena, &results, goes_on);
    for (int i = 0; i < loop->slot_count; i++)
        for (int k = 0; loop->tracks[i] && k < loop->start[i].variable->type->leaf_count; k++) {
            const GlslLeaf *next = tracing->slots.items[i].leaves;
            if (!next) glsl_fail(unit, loop->statement->span, "this loop has no value");
            if (loop->tracks[i][k].input)
                LIST_PUSH(unit->arena, &results,
                          carried_form(tracing, &loop->tracks[i][k], next[k]));
        }
    if (returned != tracing->no) {
        LIST_PUSH(unit->arena, &inputs, ir_variable(graph, 1, true, "returned"));
        LIST_PUSH(unit->arena, &starts, tracing->no);
        LIST_PUSH(unit->arena, &results, returned);
    }
    Closure body = ir_close(graph, NULL, CAPTURE_OLDER, inputs.items, inputs.count, results.items,
                            results.count);
    loop->node = ir_loop(graph, body, loop->trips, starts.items);
    loop->returned =
        returned == tracing->no ? returned : ir_result(graph, loop->node, results.count - 1);
}

// `unrolled` is NULL if the survey's results are of no use. Otherwise its constants are kept.
static void take_results(Loop *loop, const Slot *unrolled) {
    Tracing *tracing = loop->tracing;
    slots_restore(tracing, loop->start, loop->slot_count);
    for (int i = 0; i < loop->own_slot; i++) {
        if (!loop->tracks[i]) continue;
        GlslVariable *variable = loop->start[i].variable;
        GlslLeaf *leaves = leaves_new(tracing, variable->type->leaf_count);
        for (int k = 0; k < variable->type->leaf_count; k++) {
            const Track *track = &loop->tracks[i][k];
            leaves[k] = (unrolled && unrolled[i].leaves ? unrolled : loop->start)[i].leaves[k];
            if (!track->input || (unrolled && !(leaves[k].node->varies & VARIES_POINT))) continue;
            leaves[k].node = ir_result(tracing->graph, loop->node, track->result);
            if (leaves[k].node->op == OP_RESULT) know_range(tracing, track, leaves[k].node);
            if (variable->name) ir_name(leaves[k].node, variable->name->text);
        }
        tracing->slots.items[i].leaves = leaves;
    }
}

static bool varies_with_point(const Loop *loop) {
    const Tracing *tracing = loop->tracing;
    for (int i = 0; i < loop->own_slot; i++) {
        const Slot *slot = &tracing->slots.items[i];
        for (int k = 0; loop->tracks[i] && slot->leaves && k < slot->variable->type->leaf_count;
             k++)
            if (loop->tracks[i][k].changes && slot->leaves[k].node->varies & VARIES_POINT)
                return true;
    }
    return false;
}

static void roll(Loop *loop, bool wants_constants) {
    Tracing *tracing = loop->tracing;
    Course course = tracing->now;
    const Slot *unrolled = slots_copy(tracing);
    slots_restore(tracing, loop->start, loop->slot_count);
    tracing->now.is_dead = false;
    tracing->now.wants_constants = wants_constants;
    bool has_rolled = flow_try(tracing, trace_trip, loop);
    tracing->now = course;
    if (!has_rolled && loop->is_endless) glsl_fail_again(tracing->unit, tracing->unit->failure);
    if (!has_rolled) {
        slots_restore(tracing, unrolled, loop->slot_count);
        return;
    }
    bool has_returns = tracing->exits.count > loop->first_exit;
    take_results(loop, loop->leaves_early || has_returns ? NULL : unrolled);
    tracing->exits.count = loop->first_exit;
    tracing->now.is_dead = false;
    flow_leave(tracing, GLSL_RETURN, course.is_dead ? tracing->yes : loop->returned);
}

void tracing_loop(Tracing *tracing, const GlslStatement *statement) {
    Loop loop = {tracing, statement, .own_slot = tracing->slots.count};
    if (statement->start) tracing_run(tracing, statement->start);
    loop.start = slots_copy(tracing);
    loop.slot_count = tracing->slots.count;
    loop.first_exit = tracing->exits.count;
    loop.tracks = ARENA_ARRAY(tracing->scratch, Track *, loop.slot_count);
    int64_t open_ends = tracing->open_ends, close_calls = tracing->close_calls;
    survey(&loop);
    flow_join(tracing, GLSL_BREAK, loop.first_exit);
    const GlslHost *host = &tracing->unit->host;
    if (loop.is_endless && host->warn)
        host->warn(host->context, statement->span,
                   arena_format(tracing->arena,
                                "no constant bounds this loop, so it stops after %d "
                                "trips at most",
                                loop.trips));
    // Even a short loop stays one for a shader's reader, unless it is in a built-in.
    bool is_read = !tracing->now.is_in_builtin;
    bool is_long = loop.trips > (is_read || loop.leaves_early ? 1 : MAX_TRIPS_UNROLLED);
    if (loop.is_endless || (is_long && close_calls == tracing->close_calls &&
                            (loop.leaves_early || varies_with_point(&loop))))
        roll(&loop, !loop.is_endless && open_ends == tracing->open_ends);
    tracing->slots.count = loop.own_slot;
}
