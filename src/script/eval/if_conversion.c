// A conversion logs the variables that change, so its cost does not depend on how many exist. Of a
// side that has returned, only the result is kept.
#include "script/eval/if_conversion.h"

static const Node *either(Eval *eval, const Node *a, const Node *b) {
    if (!a || !b) return a ? a : b;
    if (ir_op(eval->graph, OP_NOT, a, NULL, NULL) == b) return eval->yes;
    return ir_op(eval->graph, OP_OR, a, b, NULL);
}

const Node *exits_any(Eval *eval, const Exits *exits) {
    return either(eval, either(eval, exits->broke, exits->continued), exits->returned);
}

void if_convert_begin(Eval *eval, IfConversion *conversion, const Node *condition, Span span) {
    Activation *activation = eval->now.activation;
    *conversion =
        (IfConversion){activation->conversion, condition, span, .exits_before = activation->exits,
                       .first_yield = eval->yields.count};
    activation->conversion = conversion;
}

void if_convert_note_change(Eval *eval, Variable *variable) {
    IfConversion *conversion = eval->now.activation->conversion;
    if (variable->span.start >= conversion->span.start) return;
    Value before = *variable_place(eval, variable);
    if (variable_set_add(eval->arena, &conversion->changed, variable))
        LIST_PUSH(eval->arena, &conversion->changes, (Change){before, before});
}

void if_convert_switch(Eval *eval) {
    Activation *activation = eval->now.activation;
    IfConversion *conversion = activation->conversion;
    for (int i = 0; i < conversion->changes.count; i++) {
        Value *place = variable_place(eval, conversion->changed.list.items[i]);
        conversion->changes.items[i].first_side = *place;
        *place = conversion->changes.items[i].before;
    }
    conversion->first_exits = activation->exits;
    activation->exits = conversion->exits_before;
    conversion->second_yield = eval->yields.count;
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

// If one side has returned, each variable takes its value from the other.
static void join_variables(Eval *eval, const IfConversion *conversion, bool first_matters,
                           bool second_matters) {
    eval_spend(eval, conversion->changes.count);
    for (int i = 0; i < conversion->changes.count; i++) {
        Variable *variable = conversion->changed.list.items[i];
        Value *place = variable_place(eval, variable);
        Value first = conversion->changes.items[i].first_side,
              joined = first_matters ? first : *place;
        if (first_matters && second_matters)
            joined = logic_select(eval, conversion->condition, first, *place);
        if (joined.kind == VALUE_LIVE) ir_name(joined.node, variable->name->text);
        *place = conversion->changes.items[i].before;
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
static void join_yields(Eval *eval, const IfConversion *conversion) {
    Yield *first = eval->yields.items + conversion->first_yield;
    int first_count = conversion->second_yield - conversion->first_yield;
    int second_count = eval->yields.count - conversion->second_yield;
    int count = first_count > second_count ? first_count : second_count;
    for (int i = 0; i < count; i++) {
        Value a = i < first_count ? first[i].value : value_nothing();
        Value b = i < second_count ? first[first_count + i].value : value_nothing();
        first[i] = first[i < first_count ? i : first_count + i];
        eval->now.span = first[i].statement->span;
        if (i >= first_count || i >= second_count) check_optional(eval, &first[i]);
        first[i].value = logic_select(eval, conversion->condition, a, b);
    }
    eval->yields.count = conversion->first_yield + count;
}

void if_convert_join(Eval *eval) {
    Activation *activation = eval->now.activation;
    const IfConversion *conversion = activation->conversion;
    bool first_matters = conversion->first_exits.returned != eval->yes;
    bool second_matters = activation->exits.returned != eval->yes;
    activation->conversion = conversion->outer;
    eval->now.span = conversion->span;
    join_variables(eval, conversion, first_matters, second_matters);
    activation->exits =
        join_exits(eval, conversion->condition, conversion->first_exits, activation->exits);
    bool has_yields = eval->yields.count > conversion->first_yield;
    if (has_yields && first_matters && second_matters && !conversion->is_remainder)
        join_yields(eval, conversion);
}

bool remainder_proceeds(Eval *eval, Remainder *remainder) {
    Exits *exits = &eval->now.activation->exits;
    if (!exits->broke && !exits->continued && !exits->returned) return true;
    const Node *has_left = exits_any(eval, exits);
    if (has_left == eval->yes) return false;
    IfConversion *conversion = ARENA_NEW(eval->arena, IfConversion);
    if_convert_begin(eval, conversion, has_left, remainder->span);
    conversion->is_remainder = true;
    conversion->exits_before = (Exits){0};
    if (exits->returned == has_left) exits->returned = eval->yes;
    if_convert_switch(eval);
    remainder->depth++;
    return true;
}

bool remainder_has_continued(const Eval *eval, const Remainder *remainder) {
    const IfConversion *conversion = eval->now.activation->conversion;
    for (int i = 0; i < remainder->depth; i++, conversion = conversion->outer)
        if (conversion->first_exits.continued) return true;
    return false;
}

// What is yielded after a `break` or `continue` is there only where none of them was taken.
static void guard_yields(Eval *eval, int depth) {
    ArenaMark mark = arena_mark(eval->scratch);
    const IfConversion **conversions = ARENA_ARRAY(eval->scratch, const IfConversion *, depth);
    conversions[depth - 1] = eval->now.activation->conversion;
    for (int i = depth - 1; i > 0; i--) conversions[i - 1] = conversions[i]->outer;
    const Node *is_skipped = NULL;
    for (int i = 0; i < depth; i++) {
        const Exits *exits = &conversions[i]->first_exits;
        is_skipped = either(eval, is_skipped, either(eval, exits->broke, exits->continued));
        int end = i + 1 < depth ? conversions[i + 1]->first_yield : eval->yields.count;
        for (int k = conversions[i]->first_yield; is_skipped && k < end; k++) {
            Yield *yield = &eval->yields.items[k];
            check_optional(eval, yield);
            yield->value = logic_select(eval, is_skipped, value_nothing(), yield->value);
        }
    }
    arena_rewind(eval->scratch, mark);
}

void remainder_close(Eval *eval, const Remainder *remainder) {
    if (remainder->depth == 0) return;
    guard_yields(eval, remainder->depth);
    for (int i = 0; i < remainder->depth; i++) if_convert_join(eval);
}
