// The built-ins for lists, for looking at values, and for talking to the author. They are declared
// and documented in library/core/lists.sdf.
#include <math.h>

#include "base/utf8.h"
#include "script/eval/trace.h"

Value core_len(Eval *eval, const Value *args) {
    if (value_length(args[0]) < 0)
        eval_fail(eval, "`len` counts a list or a string, not %s", value_describe(eval, args[0]));
    return value_number(value_length(args[0]));
}

static Value builtin_subrange(Eval *eval, const Value *args) {
    int length = value_length(args[0]);
    if (length < 0)
        eval_fail(eval, "`subrange` cuts a list or a string, not %s",
                  value_describe(eval, args[0]));
    int first = expect_integer(eval, args[1], 0, length, "`from`");
    int end =
        args[2].kind == VALUE_NONE ? length : expect_integer(eval, args[2], first, length, "`to`");
    if (args[0].kind == VALUE_STRING) return string_slice(eval, args[0], first, end);
    Value *items = list_items(eval, end - first);
    for (int i = first; i < end; i++) items[i - first] = value_item(eval, args[0], i);
    return list_of(eval, items, end - first);
}

static Value builtin_keys(Eval *eval, const Value *args) {
    const ValueList *record = args[0].list;
    Value *keys = list_items(eval, record->count);
    for (int i = 0; i < record->count; i++) keys[i] = value_string(eval, record->fields[i]->text);
    return list_of(eval, keys, record->count);
}

static Value builtin_get(Eval *eval, const Value *args) {
    int index = record_find(eval, args[0], record_key(eval, args[1]));
    return index < 0 ? args[2] : value_item(eval, args[0], index);
}

static Value builtin_concat(Eval *eval, const Value *args) {
    Value joined = list_of(eval, NULL, 0);
    for (int i = 0; i < value_count(args[0]); i++) {
        Value list = value_item(eval, args[0], i);
        if (value_count(list) < 0)
            eval_fail(eval, "`concat` joins lists, not %s\nto add one item, put it in brackets",
                      value_describe(eval, list));
        joined = value_count(joined) ? list_join(eval, joined, list) : list;
    }
    joined.is_matrix = false;
    return joined;
}

static Value builtin_range(Eval *eval, const Value *args) {
    const char *what = "the length of a range";
    bool has_start = args[1].kind != VALUE_NONE;
    double from = has_start ? expect_number(eval, args[0], what) : 0;
    double to = expect_number(eval, args[has_start], what),
           step = expect_number(eval, args[2], what);
    if (step == 0) eval_fail(eval, "the step of a range cannot be 0");
    double steps = (to - from) / step;
    steps = ceil(steps - ROUNDING_ERROR - fabs(steps) * 1e-14);
    return list_range(eval, from, step, (int64_t)fmin(fmax(steps, 0), INT32_MAX));
}

static void fix_numbers(Eval *eval, Value value) {
    eval_step(eval);
    if (!value_varies(value)) return;
    for (int i = 0; i < value_count(value); i++) fix_numbers(eval, value_item(eval, value, i));
    if (value_count(value) < 0 && params_fix(eval, value).kind == VALUE_LIVE)
        eval_fail(eval, "a string cannot depend on time or the point");
}

// The library makes strings for its messages only, which must not fix the params that they show.
static Value builtin_str(Eval *eval, const Value *args) {
    if (!eval->now.span.source->is_library) fix_numbers(eval, args[0]);
    return value_text(eval, args[0], "");
}

static Value builtin_print(Eval *eval, const Value *args) {
    const char *text = string_text(eval, value_text(eval, args[0], " "));
    FILE *stream = eval->options->print_to;
    if (!stream || eval->now.is_speculative) return value_nothing();
    eval_spend(eval, STEPS_FOR_A_LINE);
    for (const char *line = text, *end = text; *end || line == text; line = end + 1) {
        end = strchrnul(line, '\n');
        utf8_print_safely(stream, line, (size_t)(end - line));
        fputc('\n', stream);
    }
    return value_nothing();
}

static Value builtin_error(Eval *eval, const Value *args) {
    eval_fail(eval, "%s", string_text(eval, args[0]));
}

static Value builtin_warn(Eval *eval, const Value *args) {
    eval_warn_at(eval, eval->now.span, "%s", string_text(eval, args[0]));
    return value_nothing();
}

// What depends on time or the point is not known while the script runs, and passes.
static Value builtin_assert(Eval *eval, const Value *args) {
    Value holds = params_peek(eval, args[0]);
    if (holds.kind != VALUE_LIVE && holds.number == 0) return builtin_error(eval, &args[1]);
    return value_nothing();
}

static Value builtin_warn_if(Eval *eval, const Value *args) {
    Value holds = params_peek(eval, args[0]);
    if (holds.kind != VALUE_LIVE && holds.number != 0) return builtin_warn(eval, &args[1]);
    return value_nothing();
}

static const char *type_name(Value value) {
    if (value_is_number(value)) return "number";
    if (value_is_boolean(value)) return "bool";
    if (value_count(value) >= 0) return value_is_record(value) ? "record" : "list";
    switch (value.kind) {
    case VALUE_NONE: return "none";
    case VALUE_STRING: return "string";
    case VALUE_FUNCTION: return "function";
    default: return "shape";
    }
}

static Value builtin_type_of(Eval *eval, const Value *args) {
    return value_string(eval, type_name(args[0]));
}

static Value builtin_is_live(Eval *eval, const Value *args) {
    (void)eval;
    return value_boolean(value_varies(args[0]) != 0);
}

static Value builtin_arity(Eval *eval, const Value *args) {
    (void)eval;
    return value_number(value_min_arguments(args[0]));
}

static Value builtin_time(Eval *eval, const Value *args) {
    (void)args;
    return value_of_node(eval, ir_uniform(eval->graph, UNIFORM_TIME, 1, "time"));
}

const Builtin core_builtins[] = {
    {"len", core_len},
    {"subrange", builtin_subrange},
    {"keys", builtin_keys},
    {"get", builtin_get},
    {"concat", builtin_concat},
    {"range", builtin_range},
    {"str", builtin_str},
    {"print", builtin_print},
    {"error", builtin_error},
    {"warn", builtin_warn},
    {"assert", builtin_assert},
    {"_warn_if", builtin_warn_if},
    {"type_of", builtin_type_of},
    {"is_live", builtin_is_live},
    {"_arity", builtin_arity},
    {"_time", builtin_time},
    {"_when", trace_when},
    {"_fold", trace_fold},
    {0},
};
