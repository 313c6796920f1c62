// Where values live while code runs: at the top of a file, in the slots of an activation, or among
// the copies that a function took from outside. A lambda takes its copies when it is made. A local
// fn takes them at each call, or when it is used as a value, so no activation is ever kept.
#include "script/eval/if_conversion.h"

Value *variable_place(Eval *eval, Variable *variable) {
    Activation *activation = eval->now.activation;
    if (variable->is_global && variable->kind != VARIABLE_VAR) return &variable->value;
    if (variable->owner != activation->code) {
        int position = variable_set_position(&activation->code->captures, variable);
        if (position >= 0) return (Value *)&activation->captured[position];
    }
    return variable->is_global ? &variable->value : &activation->slots[variable->slot];
}

Value variable_borrow(Eval *eval, Variable *variable, Span span) {
    if (variable->unparsed.source) library_load(eval, variable);
    if (variable->kind == VARIABLE_FN) return variable_closure(eval, variable->code);
    Value value = *variable_place(eval, variable);
    if (value.kind == VALUE_FAILED) eval_abandon(eval);
    if (value.kind == VALUE_UNSET)
        eval_fail_at(eval, span,
                     "`%s` has no value yet\nthis function was called from above the line that "
                     "gives it one",
                     variable->name->text);
    if (eval->now.fixes_params && value_varies(value) == VARIES_PARAM)
        value = *variable_place(eval, variable) = params_fix_all(eval, value);
    return value;
}

Value variable_read(Eval *eval, Variable *variable, Span span) {
    return value_share(variable_borrow(eval, variable, span));
}

void variable_write(Eval *eval, Variable *variable, Value value) {
    if (eval->now.activation->conversion) if_convert_note_change(eval, variable);
    *variable_place(eval, variable) = value;
}

const Value *variable_capture(Eval *eval, Code *code) {
    if (code->outer.list.count == 0) return NULL;
    const VariableList *variables = &code_captures(eval, code)->list;
    eval_spend(eval, variables->count);
    Value *values = HEAP_ARRAY(eval->heap, Value, variables->count);
    for (int i = 0; i < variables->count; i++)
        values[i] = value_share(*variable_place(eval, variables->items[i]));
    return values;
}

Value variable_closure(Eval *eval, Code *code) {
    const Value *captured = variable_capture(eval, code);
    Callable *callable = captured ? HEAP_ARRAY(eval->heap, Callable, 1) : &code->plain;
    *callable = (Callable){code, captured};
    return (Value){.kind = VALUE_FUNCTION, .function = callable};
}
