// Calls: which function a name means, what it is given, and what its body gives back.
#include <assert.h>

#include "scene/shapes/shape.h"
#include "script/eval/if_conversion.h"
#include "script/eval/trace.h"
#include "script/glsl/import.h"

static _Noreturn void refuse_several(Eval *eval, const Yield *yield, const char *owner) {
    const Yield *last = &eval->yields.items[eval->yields.count - 1];
    if (ast_starts_with_minus(last->statement)) yield = last;
    const char *advice = "\nonly shapes, lights and settings are grouped; name a step with `let`, "
                         "or put several results in a list";
    eval_fail_at(eval, yield->statement->span, "%s yields several values, and this one is %s%s",
                 owner, value_describe(eval, yield->value),
                 ast_starts_with_minus(yield->statement) ? ADVICE_ON_MINUS : advice);
}

// The one value that was yielded from `first` on, or the group of several.
static Value take_one_yield(Eval *eval, int first, const Code *function) {
    int count = eval->yields.count - first;
    if (count == 0) return value_nothing();
    if (count == 1) return eval->yields.items[--eval->yields.count].value;
    for (int i = first; i < eval->yields.count; i++)
        if (!value_holds_shapes(eval, eval->yields.items[i].value))
            refuse_several(eval, &eval->yields.items[i],
                           function ? code_title(eval, function) : "this block");
    return value_shape(expect_shape(eval, statement_take_yields(eval, first), ""));
}

Value call_body(Eval *eval) {
    const Activation *activation = eval->now.activation;
    const Ast *body = activation->code->ast->body;
    // A function with no result was reported when names were resolved.
    if (body->kind == AST_BLOCK && !activation->code->has_result) eval_abandon(eval);
    statement_run(eval, body);
    const Exits *exits = &activation->exits;
    if (exits->returned == eval->yes) return exits->result;
    eval->now.span = activation->site;
    Value yielded = take_one_yield(eval, activation->first_yield, activation->code);
    if (!exits->returned) return yielded;
    eval->now.span = body->span;
    if (yielded.kind == VALUE_NOTHING && !value_holds_shapes(eval, exits->result))
        eval_fail(eval, "%s has no result where none of its `return`s is reached",
                  code_title(eval, activation->code));
    return logic_select(eval, exits->returned, exits->result, yielded);
}

int eval_parameter(Value function, const char *name) {
    const AstParameter *parameters = function.function->code->ast->parameters.items;
    for (int i = 0;; i++) {
        assert(i < function.function->code->ast->parameters.count);
        if (!strcmp(parameters[i].name.name->text, name)) return i;
    }
}

static Value make_record(Eval *eval, const Actual *given, int count) {
    const Name **fields = HEAP_ARRAY(eval->heap, const Name *, count);
    Value *items = list_items(eval, count);
    for (int i = 0; i < count; i++) {
        if (!given[i].label)
            eval_fail(eval, "each field of a record needs a name, as in `record(pitch: 0.5)`");
        fields[i] = given[i].label->name;
        items[i] = given[i].value;
    }
    return record_of(eval, fields, items, count);
}

// With `may_stay`, the call may be kept as a call in the formula.
static Value invoke(Eval *eval, Callable callable, const Actual *given, int count, bool may_stay) {
    Value result;
    if (callable.code->glsl && glsl_import_call(eval, &callable, given, count, &result))
        return result;
    Code *code = callable.code;
    if (code->makes_record) return make_record(eval, given, count);
    Activation activation;
    activation_enter(eval, &activation, code, callable.captured);
    arguments_bind(eval, given, count);
    activation.has_begun = true;
    result = code->builtin ? code->builtin(eval, activation.slots)
             : may_stay    ? trace_call(eval)
                           : call_body(eval);
    if (result.kind == VALUE_SHAPE) {
        eval->shapes_made++;
        const Identifier *name = &code->ast->name;
        if (name->name && !name->span.source->is_library)
            shape_name(result.shape, name->name->text);
        if (graph_largest(eval->graph) > MAX_OPERATIONS) eval_refuse_operations(eval);
    }
    activation_leave(eval);
    return result;
}

Value eval_call(Eval *eval, Value function, const Value *args, int count) {
    ArenaMark mark = arena_mark(eval->scratch);
    Actual *given = ARENA_ARRAY(eval->scratch, Actual, count);
    for (int i = 0; i < count; i++) given[i] = (Actual){args[i], eval->now.span};
    expect_function(eval, function, "this argument");
    Value result = invoke(eval, *function.function, given, count, false);
    arena_rewind(eval->scratch, mark);
    return result;
}

// Runs a call's block, and returns the arguments with its yields in their place among them.
static Actual *add_block(Eval *eval, const Code *code, const Ast *block, Actual *given,
                         int *count) {
    int first = eval->yields.count, place = 0;
    Span site = eval->now.span;
    statement_run(eval, block);
    eval->now.span = site;
    int added = code->rest < 0 ? 1 : eval->yields.count - first;
    Actual *all = ARENA_ARRAY(eval->scratch, Actual, *count + added);
    if (code->rest < 0) {
        all[0] = (Actual){take_one_yield(eval, first, NULL), block->span};
        if (value_holds_shapes(eval, all[0].value))
            all[0].value = value_shape(expect_shape(eval, all[0].value, ""));
    } else {
        while (place < *count && !given[place].label) place++;
        for (int i = 0; i < added; i++) {
            const Yield *yield = &eval->yields.items[first + i];
            all[place + i] = (Actual){yield->value, yield->statement->span};
        }
        eval->yields.count = first;
    }
    for (int i = 0; i < *count; i++) all[i < place ? i : i + added] = given[i];
    *count += added;
    return all;
}

// A function's parameters only borrow their lists, so a loop that sets items can pass its list to
// one without copying it. Of the built-ins, only `len` is known to keep no reference.
static Value lend(Eval *eval, const Code *code, Value value) {
    if (value.kind != VALUE_LIST || !value.list->owner) return value;
    if ((code->builtin && code->builtin != core_len) || code->makes_record || code->rest >= 0 ||
        code->glsl)
        return value_share(value);
    eval->now.activation->has_lent = true;
    return value;
}

// `is_fresh` marks a fn that is called by name, which captures its variables now.
static Value call(Eval *eval, Callable callable, bool is_fresh, const Suffix *suffix,
                  const Actual *receiver, Span site) {
    if (suffix->block) callable = glsl_import_pass_over(eval, callable);
    ArenaMark mark = arena_mark(eval->scratch);
    Actual *given = ARENA_ARRAY(eval->scratch, Actual, suffix->arguments.count + 1);
    int count = 0;
    bool had_lent = eval->now.activation->has_lent;
    if (receiver)
        given[count++] = (Actual){lend(eval, callable.code, receiver->value), receiver->span};
    LIST_EACH (argument, &suffix->arguments)
        given[count++] =
            (Actual){lend(eval, callable.code, expression_borrow(eval, argument->value)),
                     argument->value->span, argument->label};
    eval->now.span = site;
    if (suffix->block) given = add_block(eval, callable.code, suffix->block, given, &count);
    if (is_fresh) callable.captured = variable_capture(eval, callable.code);
    Value result = invoke(eval, callable, given, count, true);
    eval->now.activation->has_lent = had_lent;
    arena_rewind(eval->scratch, mark);
    return result;
}

Value call_value(Eval *eval, Value function, const Suffix *suffix, Span span) {
    if (function.kind != VALUE_FUNCTION)
        eval_fail_at(eval, span, "only a function can be called, and this is %s%s",
                     value_describe(eval, function),
                     value_is_number(function) ? "\na product is written with `*`" : "");
    return call(eval, *function.function, false, suffix, NULL, span);
}

Value call_name(Eval *eval, const Identifier *name, const Suffix *suffix, const Actual *receiver) {
    Span site = {name->span.source, name->span.start, suffix->span.end};
    if (site.end < name->span.end) site = name->span;
    for (Variable *variable = name->resolved; variable; variable = variable->shadowed) {
        eval_step(eval);
        if (imports_report_clash(eval, variable, name->span)) eval_abandon(eval);
        if (variable->kind == VARIABLE_MODULE) continue;
        if (variable->unparsed.source) library_load(eval, variable);
        if (variable->kind == VARIABLE_FN)
            return call(eval, variable->code->plain, true, suffix, receiver, site);
        Value value = *variable_place(eval, variable);
        if (value.kind == VALUE_FAILED) eval_abandon(eval);
        if (value.kind == VALUE_FUNCTION)
            return call(eval, *value.function, false, suffix, receiver, site);
    }
    Value value = variable_read(eval, name->resolved, name->span);
    eval_fail_at(eval, name->span, "`%s` is %s, and only a function can be called",
                 name->name->text, value_describe(eval, value));
}
