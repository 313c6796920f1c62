// Forks keep a log of the variables that change, so their cost follows what the code does and not
// how many variables there are. A side that has returned no longer matters, but for its result.
#include "script/eval/if_conversion.h"

static const Node *either(Eval *eval, const Node *a, const Node *b) {
    if (!a || !b) return a ? a : b;
    if (ir_op(eval->graph, OP_NOT, a, NULL, NULL) == b) return eval->yes;
    return ir_op(eval->graph, OP_OR, a, b, NULL);
}

const Node *exits_any(Eval *eval, const Exits *exits) {
    return either(eval, either(eval, exits->broke, exits->continued), exits->returned);
}

void fork_begin(Eval *eval, Fork *fork, const Node *condition, Span span) {
    Activation *activation = eval->now.activation;
    *fork = (Fork){activation->fork, condition, span, .exits_before = activation->exits,
                   .first_yield = eval->yields.count};
    activation->fork = fork;
}

void fork_note_change(Eval *eval, Variable *variable) {
    Fork *fork = eval->now.activation->fork;
    if (variable->span.start >= fork->span.start) return;
    Value before = *variable_place(eval, variable);
    if (variable_set_add(eval->arena, &fork->changed, variable))
        LIST_PUSH(eval->arena, &fork->changes, (Change){before, before});
}

void fork_switch(Eval *eval) {
    Activation *activation = eval->now.activation;
    Fork *fork = activation->fork;
    for (int i = 0; i < fork->changes.count; i++) {
        Value *place = variable_place(eval, fork->changed.list.items[i]);
        fork->changes.items[i].first_side = *place;
        *place = fork->changes.items[i].before;
    }
    fork->first_exits = activation->exits;
    activation->exits = fork->exits_before;
    fork->second_yield = eval->yields.count;
}

static const Node *choose_exit(Eval *eval, const Node *condition, const Node *a, const Node *b) {
    if (a == b) return a;
    if (a == condition) a = eval->yes;
    const Node *exit = ir_op(eval->graph, OP_SELECT, condition, a ? a : eval->no, b ? b : eval->no);
    return exit == eval->no ? NULL : exit;
}

static Exits join_exits(Eval *eval, const Node *condition, Exits a, Exits b) {
    Exits joined = {choose_exit(eval, condition, a.broke, b.broke),
                    choose_exit(eval, condition, a.continued, b.continued),
                    choose_exit(eval, condition, a.returned, b.returned),
                    a.returned ? a.result : b.result};
    if (a.returned && b.returned) joined.result = logic_select(eval, condition, a.result, b.result);
    return joined;
}

// A variable that was given no choice by its sides takes the side that goes on.
static void join_variables(Eval *eval, const Fork *fork, bool first_matters, bool second_matters) {
    eval_spend(eval, fork->changes.count);
    for (int i = 0; i < fork->changes.count; i++) {
        Variable *variable = fork->changed.list.items[i];
        Value *place = variable_place(eval, variable);
        Value first = fork->changes.items[i].first_side, joined = first_matters ? first : *place;
        if (first_matters && second_matters)
            joined = logic_select(eval, fork->condition, first, *place);
        if (joined.kind == VALUE_LIVE) ir_name(joined.node, variable->name->text);
        *place = fork->changes.items[i].before;
        variable_write(eval, variable, joined);
    }
}

static void check_optional(Eval *eval, const Yield *yield) {
    eval->now.span = yield->statement->span;
    if (!value_holds_shapes(eval, yield->value))
        eval_fail(eval, "whether this is yielded depends on time or the point, which only a shape "
                        "can\nyield a value on both sides of the condition");
}

// The two sides' yields are paired in order, so each is still a member of its own in a blend.
static void join_yields(Eval *eval, const Fork *fork) {
    Yield *first = eval->yields.items + fork->first_yield;
    int first_count = fork->second_yield - fork->first_yield;
    int second_count = eval->yields.count - fork->second_yield;
    int count = first_count > second_count ? first_count : second_count;
    for (int i = 0; i < count; i++) {
        Value a = i < first_count ? first[i].value : value_nothing();
        Value b = i < second_count ? first[first_count + i].value : value_nothing();
        first[i] = first[i < first_count ? i : first_count + i];
        eval->now.span = first[i].statement->span;
        if (i >= first_count || i >= second_count) check_optional(eval, &first[i]);
        first[i].value = logic_select(eval, fork->condition, a, b);
    }
    eval->yields.count = fork->first_yield + count;
}

void fork_join(Eval *eval) {
    Activation *activation = eval->now.activation;
    const Fork *fork = activation->fork;
    bool first_matters = fork->first_exits.returned != eval->yes;
    bool second_matters = activation->exits.returned != eval->yes;
    activation->fork = fork->outer;
    eval->now.span = fork->span;
    join_variables(eval, fork, first_matters, second_matters);
    activation->exits = join_exits(eval, fork->condition, fork->first_exits, activation->exits);
    bool has_yields = eval->yields.count > fork->first_yield;
    if (has_yields && first_matters && second_matters && !fork->is_sequel) join_yields(eval, fork);
}

bool sequel_proceeds(Eval *eval, Sequel *sequel) {
    Exits *exits = &eval->now.activation->exits;
    if (!exits->broke && !exits->continued && !exits->returned) return true;
    const Node *has_left = exits_any(eval, exits);
    if (has_left == eval->yes) return false;
    Fork *fork = ARENA_NEW(eval->arena, Fork);
    fork_begin(eval, fork, has_left, sequel->span);
    fork->is_sequel = true;
    fork->exits_before = (Exits){0};
    if (exits->returned == has_left) exits->returned = eval->yes;
    fork_switch(eval);
    sequel->fork_count++;
    return true;
}

bool sequel_has_continued(const Eval *eval, const Sequel *sequel) {
    const Fork *fork = eval->now.activation->fork;
    for (int i = 0; i < sequel->fork_count; i++, fork = fork->outer)
        if (fork->first_exits.continued) return true;
    return false;
}

// What is yielded after a `break` or `continue` is there only where none of them was taken.
static void guard_yields(Eval *eval, int fork_count) {
    ArenaMark mark = arena_mark(eval->scratch);
    const Fork **forks = ARENA_ARRAY(eval->scratch, const Fork *, fork_count);
    forks[fork_count - 1] = eval->now.activation->fork;
    for (int i = fork_count - 1; i > 0; i--) forks[i - 1] = forks[i]->outer;
    const Node *is_skipped = NULL;
    for (int i = 0; i < fork_count; i++) {
        const Exits *exits = &forks[i]->first_exits;
        is_skipped = either(eval, is_skipped, either(eval, exits->broke, exits->continued));
        int end = i + 1 < fork_count ? forks[i + 1]->first_yield : eval->yields.count;
        for (int k = forks[i]->first_yield; is_skipped && k < end; k++) {
            Yield *yield = &eval->yields.items[k];
            check_optional(eval, yield);
            yield->value = logic_select(eval, is_skipped, value_nothing(), yield->value);
        }
    }
    arena_rewind(eval->scratch, mark);
}

void sequel_close(Eval *eval, const Sequel *sequel) {
    if (sequel->fork_count == 0) return;
    guard_yields(eval, sequel->fork_count);
    for (int i = 0; i < sequel->fork_count; i++) fork_join(eval);
}
