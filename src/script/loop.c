// `for` and `while`. A loop is run trip by trip, which unrolls it in any formula. A `for` over a
// range is then tried again on a live index, and if that works it stays a loop in the formula:
//
// - as soon as a trip may leave by a live `break` or `return`, in place of the remaining trips;
// - otherwise after the last trip, if there were many and they worked on the point. Only the values
//   that vary with the point are replaced, so constants stay constants.
#include "script/fork.h"
#include "script/trace.h"

enum {
    MOST_TRIPS_UNROLLED = 16,
    MOST_TRIES = 2, // The first trip may give the variables their final form.
};

typedef struct {
    const Ast *node;
    Sequel sequel;
    // The rest is for a loop with one clause.
    Variable *index;
    const LoopFacts *facts;
    Value list;
    int first;    // The trip that the loop in the formula would start at.
    Value *start; // The carried variables before that trip.
    Value final;  // The carried variables after that loop, and then whether and what it returned.
    bool returns;
} ForLoop;

// Runs a trip, unless the loop has been left.
static bool run_trip(Eval *eval, Sequel *sequel, const Ast *body) {
    if (!sequel_proceeds(eval, sequel)) return false;
    statement_run(eval, body);
    eval->now.activation->exits.continued = NULL;
    return true;
}

static void close_loop(Eval *eval, const Sequel *sequel) {
    sequel_close(eval, sequel);
    eval->now.activation->exits.broke = NULL;
}

void loop_run_while(Eval *eval, const Ast *node) {
    const Ast *test = node->while_loop.condition;
    Sequel sequel = {node->span};
    while (sequel_proceeds(eval, &sequel)) {
        Value condition = params_settle(eval, logic_boolean(eval, test));
        eval->now.span = test->span;
        if (condition.kind == VALUE_LIVE || sequel.fork_count > MOST_LIVE_EXITS)
            eval_fail(eval, "how long a `while` goes on cannot depend on time or the point\n"
                            "write `for (i in range(100)) { if (…) { break } … }`");
        if (condition.number == 0) break;
        run_trip(eval, &sequel, node->while_loop.body);
    }
    close_loop(eval, &sequel);
}

static Value run_clause_list(Eval *eval, const Clause *clause) {
    Value list = expression_run(eval, clause->list);
    eval->now.span = clause->list->span;
    if (value_count(list) < 0)
        eval_fail(eval, "`for` goes over a list, not %s%s", value_describe(eval, list),
                  value_is_number(list) ? "\nto count, write `range(n)`" : "");
    return list;
}

static void set_index(Eval *eval, Variable *index, Value item) {
    *variable_place(eval, index) = value_passed(item, index->name);
}

// The clauses of one `for` share its sequel, so `break` leaves them all.
static bool run_clauses(Eval *eval, ForLoop *loop, int depth) {
    const ClauseList *clauses = &loop->node->for_loop.clauses;
    if (depth == clauses->count) return run_trip(eval, &loop->sequel, loop->node->for_loop.body);
    if (!sequel_proceeds(eval, &loop->sequel)) return false;
    const Clause *clause = &clauses->items[depth];
    eval_check_stack(eval);
    Value list = run_clause_list(eval, clause);
    for (int i = 0; i < value_count(list); i++) {
        set_index(eval, clause->name.resolved, value_item(eval, list, i));
        if (!run_clauses(eval, loop, depth + 1)) return false;
    }
    return true;
}

static void save_carried(Eval *eval, const ForLoop *loop, Value *values) {
    const VariableList *carried = &loop->facts->carried.list;
    eval_spend(eval, carried->count);
    for (int i = 0; i < carried->count; i++) values[i] = *variable_place(eval, carried->items[i]);
}

static Value index_at(Eval *eval, const ForLoop *loop, Value trip) {
    Value from = value_item(eval, loop->list, loop->first),
          step = value_number(loop->list.list->step);
    step.is_literal = from.is_literal;
    return arithmetic_pair(eval, OP_ADD, arithmetic_pair(eval, OP_MUL, trip, step, "*"), from, "+");
}

static void trace_trips(Eval *eval, void *context) {
    ForLoop *loop = context;
    const VariableList *carried = &loop->facts->carried.list;
    Exits *exits = &eval->now.activation->exits;
    int count = carried->count, yield_count = eval->yields.count;
    Value *inside = list_items(eval, count + 2), *next = list_items(eval, count + 2);
    Carry carry;
    Value trip = carry_begin(eval, &carry, eval->yes, loop->index->name->text);
    set_index(eval, loop->index, index_at(eval, loop, trip));
    for (int i = 0; i < count; i++) {
        inside[i] = carry_add(eval, &carry, loop->start[i], carried->items[i]->name->text);
        variable_write(eval, carried->items[i], inside[i]);
    }
    *exits = (Exits){0};
    eval->now.wants_constants = true;
    run_trip(eval, &(Sequel){0}, loop->node->for_loop.body);
    if (eval->yields.count > yield_count) eval_abandon(eval);
    eval->now.span = loop->node->for_loop.clauses.items[0].list->span;
    save_carried(eval, loop, next);
    loop->returns = exits->returned != NULL;
    if (loop->returns) {
        inside[count] = carry_add(eval, &carry, value_boolean(false), "returned");
        next[count] = value_of_node(eval, exits->returned);
        inside[count + 1] = carry_add(eval, &carry, carry_blank(eval, exits->result), "result");
        next[count + 1] = exits->result;
    }
    const Node *has_left = exits_any(eval, exits);
    const Node *goes_on =
        has_left ? formula_op(eval->graph, OP_NOT, has_left, NULL, NULL) : eval->yes;
    loop->final = carry_end(eval, &carry, value_count(loop->list) - loop->first, goes_on,
                            list_of(eval, inside, count + 2), list_of(eval, next, count + 2));
}

// Tries the trips from `first` as a loop in the formula, and leaves all else as it was.
static bool try_as_loop(Eval *eval, ForLoop *loop) {
    if (loop->list.kind != VALUE_LIST || loop->list.list->step == 0) return false;
    const VariableList *carried = &loop->facts->carried.list;
    Value *now = ARENA_ARRAY(eval->scratch, Value, carried->count);
    Exits exits = eval->now.activation->exits;
    int64_t operations = eval->operations;
    save_carried(eval, loop, now);
    bool has_worked = eval_guess(eval, trace_trips, loop);
    for (int i = 0; i < carried->count; i++) variable_write(eval, carried->items[i], now[i]);
    eval->now.activation->exits = exits;
    if (!has_worked) eval->operations = operations;
    return has_worked;
}

// Takes the results of the loop in the formula. With `is_partial`, steady values are kept.
static void adopt_loop(Eval *eval, const ForLoop *loop, bool is_partial) {
    const VariableList *carried = &loop->facts->carried.list;
    const Value *final = loop->final.list->items;
    for (int i = 0; i < carried->count; i++) {
        Value now = *variable_place(eval, carried->items[i]);
        variable_write(eval, carried->items[i],
                       is_partial ? carry_merge(eval, now, final[i]) : final[i]);
    }
    if (is_partial) return;
    const Node *returned = loop->returns ? value_to_node(eval, final[carried->count]) : eval->no;
    eval->now.activation->exits = (Exits){.returned = returned == eval->no ? NULL : returned,
                                          .result = final[carried->count + 1]};
}

static bool works_on_point(Eval *eval, const ForLoop *loop) {
    LIST_EACH (variable, &loop->facts->carried.list)
        if (value_varies(*variable_place(eval, *variable)) & VARIES_POINT) return true;
    return false;
}

static void run_range(Eval *eval, ForLoop *loop) {
    const Exits *exits = &eval->now.activation->exits;
    int trips = value_count(loop->list), tries = 0, yield_count = eval->yields.count, trip = 0;
    int64_t shapes_made = eval->shapes_made, operations = eval->operations;
    Value *first_start = ARENA_ARRAY(eval->scratch, Value, loop->facts->carried.list.count);
    loop->start = ARENA_ARRAY(eval->scratch, Value, loop->facts->carried.list.count);
    save_carried(eval, loop, first_start);
    for (; trip < trips && sequel_proceeds(eval, &loop->sequel); trip++) {
        bool may_try = loop->facts->can_leave && tries < MOST_TRIES && trip + 1 < trips;
        if (may_try) save_carried(eval, loop, loop->start);
        set_index(eval, loop->index, value_item(eval, loop->list, trip));
        run_trip(eval, &loop->sequel, loop->node->for_loop.body);
        const Node *has_left = exits_any(eval, exits);
        if (!may_try || !has_left || has_left == eval->yes) continue;
        if (eval->shapes_made > shapes_made || eval->yields.count > yield_count) continue;
        tries++;
        loop->first = trip;
        if (!try_as_loop(eval, loop)) continue;
        adopt_loop(eval, loop, false);
        return;
    }
    if (trip < trips || trips <= MOST_TRIPS_UNROLLED || loop->sequel.fork_count > 0 ||
        exits_any(eval, exits) || eval->shapes_made > shapes_made ||
        eval->yields.count > yield_count || eval->operations == operations ||
        !works_on_point(eval, loop))
        return;
    loop->first = 0;
    loop->start = first_start;
    int64_t unrolled = eval->operations;
    eval->operations = operations;
    if (try_as_loop(eval, loop))
        adopt_loop(eval, loop, true);
    else
        eval->operations = unrolled;
}

void loop_run_for(Eval *eval, const Ast *node) {
    ForLoop loop = {node, {node->span}};
    const Clause *clause = &node->for_loop.clauses.items[0];
    ArenaMark mark = arena_mark(eval->scratch);
    if (node->for_loop.clauses.count > 1) {
        run_clauses(eval, &loop, 0);
    } else {
        loop.index = clause->name.resolved;
        loop.facts = loop.index->loop;
        loop.list = run_clause_list(eval, clause);
        run_range(eval, &loop);
    }
    close_loop(eval, &loop.sequel);
    arena_rewind(eval->scratch, mark);
}
