// The body is run once more, with unknowns for the index and for the variables that it assigns.
// A `return` becomes two more carried values: whether it was reached, and what it gave.
#include "script/eval/reroll.h"

#include "script/eval/if_conversion.h"
#include "script/eval/trace.h"

static Variable *index_of(const Ast *node) {
    return node->for_loop.clauses.items[0].name.resolved;
}

Reroll reroll_new(Eval *eval, const Ast *node, Value range) {
    const LoopFacts *facts = index_of(node)->loop;
    return (Reroll){node, facts, range,
                    .start = ARENA_ARRAY(eval->scratch, Value, facts->carried.list.count)};
}

static void read_carried(Eval *eval, const Reroll *reroll, Value *values) {
    const VariableList *carried = &reroll->facts->carried.list;
    eval_spend(eval, carried->count);
    for (int i = 0; i < carried->count; i++) values[i] = *variable_place(eval, carried->items[i]);
}

static void write_carried(Eval *eval, const Reroll *reroll, const Value *values) {
    const VariableList *carried = &reroll->facts->carried.list;
    for (int i = 0; i < carried->count; i++) variable_write(eval, carried->items[i], values[i]);
}

void reroll_start_at(Eval *eval, Reroll *reroll, int trip) {
    reroll->first = trip;
    read_carried(eval, reroll, reroll->start);
    // A list that has an owner will be changed in place, which loses its present value.
    for (int i = 0; i < reroll->facts->carried.list.count; i++)
        if (reroll->start[i].kind == VALUE_LIST && reroll->start[i].list->owner)
            reroll->start[i].kind = VALUE_UNSET;
}

static void set_live_index(Eval *eval, const Reroll *reroll, Value trip) {
    Value from = value_item(eval, reroll->range, reroll->first),
          step = value_number(reroll->range.list->step);
    Value index =
        arithmetic_pair(eval, OP_ADD, arithmetic_pair(eval, OP_MUL, trip, step, "*"), from, "+");
    *variable_place(eval, index_of(reroll->node)) = index;
}

void reroll_check_cost(Eval *eval, const Ast *loop, double cost) {
    if (cost < MAX_REPEATED_OPERATIONS || loop->span.source->is_library) return;
    eval->is_stopped = true;
    eval_fail_at(eval,
                 loop->kind == AST_FOR ? loop->for_loop.clauses.items[0].list->span
                                       : loop->while_loop.condition->span,
                 "this loop takes %d operations or more at each point or in each frame, so no "
                 "picture would finish\n"
                 "give it fewer trips; `repeat` makes any number of copies for the price of a few",
                 MAX_REPEATED_OPERATIONS);
}

static void trace_trip(Eval *eval, void *context) {
    Reroll *reroll = context;
    const VariableList *carried = &reroll->facts->carried.list;
    Exits *exits = &eval->now.activation->exits;
    int count = carried->count, yield_count = eval->yields.count;
    Value *inside = list_items(eval, count + 2), *next = list_items(eval, count + 2);
    Carry carry;
    set_live_index(eval, reroll,
                   carry_begin(eval, &carry, eval->yes, index_of(reroll->node)->name->text));
    for (int i = 0; i < count; i++) {
        if (reroll->start[i].kind == VALUE_UNSET ||
            value_count(reroll->start[i]) >= MIN_ITEMS_SET_IN_PLACE)
            eval_abandon(eval);
        inside[i] = carry_add(eval, &carry, reroll->start[i], carried->items[i]->name->text);
    }
    write_carried(eval, reroll, inside);
    *exits = (Exits){0};
    eval->now.wants_constants = true;
    statement_run(eval, reroll->node->for_loop.body);
    if (eval->yields.count > yield_count) eval_abandon(eval);
    read_carried(eval, reroll, next);
    if (exits->returned) {
        inside[count] = carry_add(eval, &carry, value_boolean(false), "returned");
        next[count] = value_of_node(eval, exits->returned);
        inside[count + 1] = carry_add(eval, &carry, carry_blank(eval, exits->result), "result");
        next[count + 1] = exits->result;
    }
    exits->continued = NULL;
    const Node *has_left = exits_any(eval, exits);
    const Node *goes_on = ir_op(eval->graph, OP_NOT, has_left ? has_left : eval->no, NULL, NULL);
    eval->now.span = reroll->node->for_loop.clauses.items[0].list->span;
    reroll->final = carry_end(eval, &carry, value_count(reroll->range) - reroll->first, goes_on,
                              list_of(eval, inside, count + 2), list_of(eval, next, count + 2));
    reroll_check_cost(eval, reroll->node, carry.cost);
}

bool reroll_try(Eval *eval, Reroll *reroll) {
    Value *values = ARENA_ARRAY(eval->scratch, Value, reroll->facts->carried.list.count);
    Exits exits = eval->now.activation->exits;
    read_carried(eval, reroll, values);
    bool has_worked = eval_speculate(eval, trace_trip, reroll);
    write_carried(eval, reroll, values);
    eval->now.activation->exits = exits;
    return has_worked;
}

bool reroll_rest(Eval *eval, Reroll *reroll) {
    if (!reroll_try(eval, reroll)) return false;
    const Value *final = reroll->final.list->items,
                *ending = final + reroll->facts->carried.list.count;
    write_carried(eval, reroll, final);
    const Node *returned = value_to_node(eval, ending[0]);
    eval->now.activation->exits =
        (Exits){.returned = returned == eval->no ? NULL : returned, .result = ending[1]};
    return true;
}

void reroll_whole(Eval *eval, Reroll *reroll) {
    int count = reroll->facts->carried.list.count, varies = 0;
    Value *values = ARENA_ARRAY(eval->scratch, Value, count);
    read_carried(eval, reroll, values);
    for (int i = 0; i < count; i++) varies |= value_varies(values[i]);
    if (!(varies & VARIES_POINT) || !reroll_try(eval, reroll)) return;
    for (int i = 0; i < count; i++)
        values[i] = carry_merge(eval, values[i], reroll->final.list->items[i]);
    write_carried(eval, reroll, values);
}
