// Matches the arguments of a call with the parameters of a function, in its new activation.
#include <ctype.h>

#include "script/eval/eval.h"

static const char *plural(int count) {
    return count == 1 ? "" : "s";
}

static bool follows_decimal_comma(Span span) {
    return span.source && span.start > 1 && span_text(span)[-1] == ',' &&
           isdigit((unsigned char)span_text(span)[-2]) && isdigit((unsigned char)*span_text(span));
}

// Numbers that were meant as one vector, or as numbers with decimal commas.
static const char *advice_on_surplus(Eval *eval, const Code *code, const Actual *given, int count) {
    int first = count, commas = 0;
    while (first > 0 && value_is_number(given[first - 1].value)) first--;
    for (int i = first + 1; i < count; i++) commas += follows_decimal_comma(given[i].span);
    // In `1,2,3` no comma is a decimal one, since a number has at most one.
    const char *decimals = commas && 2 * commas <= count - first
                               ? "\ndecimals are written with a point, as in `1.5`"
                               : "";
    if (count - first < 2 || count - first > 4 || first >= code->positional_count ||
        code->types[first] == TYPE_NUMBER || code->types[first] == TYPE_ANGLE)
        return decimals;
    Span span = given[first].span, last = given[count - 1].span;
    if (!span.source || span.source != last.source || span.start >= last.start) return decimals;
    return arena_format(eval->arena, "\na vector is written in brackets: `[%.*s]`%s",
                        (int)(last.end - span.start), span_text(span), decimals);
}

static _Noreturn void refuse_surplus(Eval *eval, const Code *code, const Actual *given, int count) {
    int max = code->positional_count, surplus = count - max;
    bool has_names = code->ast->parameters.count > max;
    // Only the surplus is counted, since nobody counts what stands before the dot.
    eval_fail(eval, "%s is given %d argument%s too many%s%s%s", code_title(eval, code), surplus,
              plural(surplus), has_names ? " without a name" : "", code_signature(eval, code),
              advice_on_surplus(eval, code, given, count));
}

static const char *advice_on_label(Eval *eval, const Code *code, const Suggestion *suggestion) {
    const char *word = arena_format(eval->arena, " %s ", suggestion->word);
    if (suggestion->best || !code->ast->signature.source->is_library ||
        !strstr(" at center centre color colour material pos position ", word))
        return suggestion_line(eval, suggestion);
    return "\nshapes are made at the origin, and then moved and coloured, as in "
           "`sphere(1).translate(y: 1).matte(#f80)`";
}

static int parameter_named(Eval *eval, const Code *code, const Identifier *label) {
    const AstFunction *function = code->ast;
    eval_spend(eval, function->parameters.count / 8);
    for (int i = 0; i < function->parameters.count; i++)
        if (function->parameters.items[i].name.name == label->name && i != code->rest) return i;
    Suggestion suggestion = {.word = label->name->text};
    LIST_EACH (parameter, &function->parameters)
        if (!parameter->is_rest) suggestion_offer(&suggestion, parameter->name.name->text);
    eval_fail_at(eval, label->span, "%s has no argument named `%s`%s%s", code_title(eval, code),
                 label->name->text, advice_on_label(eval, code, &suggestion),
                 code_signature(eval, code));
}

static Value gather_rest(Eval *eval, const Code *code, const Actual *given, int count) {
    Value *items = list_items(eval, count);
    for (int i = 0; i < count; i++)
        items[i] = signature_check(eval, code, code->rest, given[i].value, given[i].span);
    return list_of(eval, items, count);
}

static Value value_for(Eval *eval, const Code *code, int index, const Actual *given) {
    const AstParameter *parameter = &code->ast->parameters.items[index];
    if (given && (given->value.kind != VALUE_NONE || !parameter->fallback))
        return code->types[index] ? signature_check(eval, code, index, given->value, given->span)
                                  : given->value;
    Span site = eval->now.activation->site;
    if (!parameter->fallback)
        eval_fail_at(eval, site, "%s needs an argument for `%s`%s%s", code_title(eval, code),
                     parameter->name.name->text, code_signature(eval, code),
                     signature_advice(eval, code, index, value_none()));
    Value value = expression_run(eval, parameter->fallback);
    eval->now.span = site;
    if (value.kind == VALUE_NONE || !code->types[index]) return value;
    return signature_check(eval, code, index, value, parameter->fallback->span);
}

void arguments_bind(Eval *eval, const Actual *given, int count) {
    const Activation *activation = eval->now.activation;
    const Code *code = activation->code;
    int parameter_count = code->ast->parameters.count, positional = 0;
    while (positional < count && !given[positional].label) positional++;
    if (positional > code->positional_count && code->rest < 0)
        refuse_surplus(eval, code, given, positional);
    int direct = positional < code->positional_count ? positional : code->positional_count;
    const Actual **named =
        positional < count ? ARENA_ARRAY(eval->scratch, const Actual *, parameter_count) : NULL;
    for (int i = positional; i < count; i++) {
        int index = parameter_named(eval, code, given[i].label);
        if (index < direct)
            eval_fail_at(eval, given[i].label->span,
                         "`%s` is given twice, by position and by name%s",
                         given[i].label->name->text, code_signature(eval, code));
        named[index] = &given[i];
    }
    for (int i = 0; i < parameter_count; i++) {
        const Actual *argument = i < direct ? &given[i] : named ? named[i] : NULL;
        Value value = i == code->rest ? gather_rest(eval, code, given + direct, positional - direct)
                                      : value_for(eval, code, i, argument);
        activation->slots[i] =
            code->builtin ? value : value_passed(value, code->ast->parameters.items[i].name.name);
    }
}
