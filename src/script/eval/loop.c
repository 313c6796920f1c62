// `for` and `while`. A loop is run trip by trip, which unrolls it in any formula. A `for` over a
// range is then tried again on a live index, and if that works it stays a loop in the formula:
//
// - as soon as a trip may leave by a live `break` or `return`, in place of the remaining trips;
// - otherwise after the last trip, if there were many and they worked on the point. Only the values
//   that vary with the point are replaced, so constants stay constants.
#include "script/eval/if_conversion.h"
#include "script/eval/reroll.h"

enum {
    MAX_TRIPS_UNROLLED = 16,
    // A loop that has worked this much on params alone, as a simulation does, goes on with their
    // present values. Running the script again is then quicker than keeping so long a formula.
    MAX_PARAM_OPERATIONS = 100000,
    MAX_TRIES = 2, // The first trip may give the variables their final form.
};

// The evaluator's counts when a loop began.
typedef struct {
    int64_t shapes_made, operations, point_operations, repeated_operations, fragile_constants;
    int yield_count;
} Counters;

static Counters counters_now(const Eval *eval) {
    return (Counters){eval->shapes_made,         eval->operations,        eval->point_operations,
                      eval->repeated_operations, eval->fragile_constants, eval->yields.count};
}

static void fix_params(Eval *eval, int first_yield) {
    eval->now.fixes_params = true;
    for (int i = first_yield; i < eval->yields.count; i++)
        eval->yields.items[i].value = params_fix_all(eval, eval->yields.items[i].value);
}

// The work on the point or on time so far. A loop that makes shapes shares that out among them.
static double check_cost(Eval *eval, const Ast *node, const Counters *before) {
    if (eval->shapes_made != before->shapes_made) return 0;
    double cost = (double)(eval->repeated_operations - before->repeated_operations);
    reroll_check_cost(eval, node, cost);
    if (eval->point_operations == before->point_operations && !eval->now.fixes_params &&
        eval->operations - before->operations > MAX_PARAM_OPERATIONS)
        fix_params(eval, before->yield_count);
    return cost;
}

static void run_trip(Eval *eval, const Ast *body) {
    statement_run(eval, body);
    eval->now.activation->exits.continued = NULL;
}

static void close_loop(Eval *eval, const Remainder *remainder, bool fixed_params) {
    eval->now.fixes_params = fixed_params;
    remainder_close(eval, remainder);
    eval->now.activation->exits.broke = NULL;
}

// The rest of the loop is also the rest of this trip, unless it may have continued. So a counter
// that goes up after a live `break` is still constant at the next test.
static void run_while_trip(Eval *eval, const Ast *body, Remainder *loop) {
    Remainder trip = {loop->span};
    statement_run_block(eval, body, &trip);
    if (remainder_has_continued(eval, &trip))
        remainder_close(eval, &trip);
    else
        loop->depth += trip.depth;
    eval->now.activation->exits.continued = NULL;
}

void loop_run_while(Eval *eval, const Ast *node) {
    const Ast *test = node->while_loop.condition;
    Remainder remainder = {node->span};
    Counters before = counters_now(eval);
    bool fixed_params = eval->now.fixes_params;
    while (remainder_proceeds(eval, &remainder)) {
        eval->now.span = test->span;
        Value condition = params_fix(eval, logic_boolean(eval, test));
        eval->now.span = test->span;
        if (condition.kind == VALUE_LIVE || remainder.depth > MAX_LIVE_EXITS)
            eval_fail(eval, "how long a `while` goes on cannot depend on time or the point\n"
                            "write `for (i in range(100)) { if (…) { break } … }`");
        if (condition.number == 0) break;
        run_while_trip(eval, node->while_loop.body, &remainder);
        check_cost(eval, node, &before);
    }
    close_loop(eval, &remainder, fixed_params);
}

static Value run_clause_list(Eval *eval, const Clause *clause) {
    Value list = expression_run(eval, clause->list);
    eval->now.span = clause->list->span;
    if (value_length(list) < 0)
        eval_fail(eval, "`for` goes over a list or a string, not %s%s", value_describe(eval, list),
                  value_is_number(list) ? "\nto count, write `range(n)`" : "");
    return list;
}

static void set_index(Eval *eval, const Clause *clause, Value list, int trip) {
    eval_step(eval);
    Value item = list.kind == VALUE_STRING ? string_slice(eval, list, trip, trip + 1)
                                           : value_item(eval, list, trip);
    *variable_place(eval, clause->name.resolved) = value_passed(item, clause->name.name);
}

// The clauses of one `for` share its remainder, so `break` leaves them all.
static void run_clauses(Eval *eval, const Ast *node, int depth, Value list, Remainder *remainder) {
    const ClauseList *clauses = &node->for_loop.clauses;
    Counters before = counters_now(eval);
    eval_check_stack(eval);
    for (int trip = 0; trip < value_length(list) && remainder_proceeds(eval, remainder); trip++) {
        set_index(eval, &clauses->items[depth], list, trip);
        if (depth + 1 == clauses->count)
            run_trip(eval, node->for_loop.body);
        else
            run_clauses(eval, node, depth + 1, run_clause_list(eval, &clauses->items[depth + 1]),
                        remainder);
        check_cost(eval, node, &before);
    }
}

// A loop in the formula works in single precision, on whatever hardware runs the shader. It must
// not take over a constant that would come out differently there.
static bool may_reroll(const Eval *eval, const Counters *before) {
    return eval->shapes_made == before->shapes_made && eval->yields.count == before->yield_count &&
           eval->fragile_constants == before->fragile_constants;
}

// Runs the trips, and returns false if the rest of them became a loop in the formula.
static bool run_range_trips(Eval *eval, Reroll *reroll, Reroll *whole, const Counters *before,
                            Remainder *remainder) {
    int trips = value_count(reroll->range), tries = 0;
    bool is_measured = reroll->facts->can_leave || reroll->node->span.source->is_library;
    for (int trip = 0; trip < trips && remainder_proceeds(eval, remainder); trip++) {
        bool may_try = reroll->facts->can_leave && tries < MAX_TRIES && trip + 1 < trips;
        if (may_try) reroll_start_at(eval, reroll, trip);
        set_index(eval, reroll->node->for_loop.clauses.items, reroll->range, trip);
        run_trip(eval, reroll->node->for_loop.body);
        // If the trips so far promise too much work, a trial on a live index finds the true cost.
        double expected = check_cost(eval, reroll->node, before) * trips / (trip + 1);
        if (!is_measured && trip > 0 && expected >= MAX_REPEATED_OPERATIONS) {
            is_measured = true;
            reroll_try(eval, whole);
        }
        const Node *has_left = exits_any(eval, &eval->now.activation->exits);
        if (!may_try || !has_left || has_left == eval->yes || !may_reroll(eval, before)) continue;
        tries++;
        if (reroll_rest(eval, reroll)) return false;
    }
    return true;
}

// A script's own loops stay loops: its shader then reads like it, and a fractal shows as one.
static int max_trips_unrolled(const Ast *node) {
    return node->span.source->is_library ? MAX_TRIPS_UNROLLED : 1;
}

static void run_range(Eval *eval, const Ast *node, Value range, Remainder *remainder) {
    ArenaMark mark = arena_mark(eval->scratch);
    Counters before = counters_now(eval);
    Reroll rest = reroll_new(eval, node, range), whole = reroll_new(eval, node, range);
    reroll_start_at(eval, &whole, 0);
    if (run_range_trips(eval, &rest, &whole, &before, remainder) &&
        value_count(range) > max_trips_unrolled(node) && eval->operations > before.operations &&
        may_reroll(eval, &before) && remainder->depth == 0 &&
        !exits_any(eval, &eval->now.activation->exits))
        reroll_whole(eval, &whole);
    arena_rewind(eval->scratch, mark);
}

void loop_run_for(Eval *eval, const Ast *node) {
    Remainder remainder = {node->span};
    bool fixed_params = eval->now.fixes_params;
    Value list = run_clause_list(eval, node->for_loop.clauses.items);
    bool is_range = list.kind == VALUE_LIST && list.list->step != 0;
    if (is_range && node->for_loop.clauses.count == 1)
        run_range(eval, node, list, &remainder);
    else
        run_clauses(eval, node, 0, list, &remainder);
    close_loop(eval, &remainder, fixed_params);
}
