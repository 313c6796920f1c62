// Values in words: their kind for messages, and their contents for `print` and `str`.
#include "script/eval/eval.h"

static const char *describe_list(Eval *eval, Value list) {
    int count = value_count(list);
    const char *plural = count == 1 ? "" : "s";
    if (value_is_record(list)) return "a record";
    if (count == 0) return "an empty list";
    if (list.is_matrix) return arena_format(eval->arena, "a mat%d", count);
    if (value_is_vector(list))
        return arena_format(eval->arena, "a list of %d number%s", count, plural);
    const char *noun = value_holds_shapes(eval, list) ? "shape" : "item";
    return arena_format(eval->arena, "a list of %d %s%s", count, noun, plural);
}

const char *value_describe(Eval *eval, Value value) {
    if (value_count(value) >= 0) return describe_list(eval, value);
    if (value_is_number(value)) return "a number";
    if (value_is_boolean(value)) return "a boolean";
    switch (value.kind) {
    case VALUE_NONE: return "`none`";
    case VALUE_STRING: return "a string";
    case VALUE_FUNCTION: return "a function";
    case VALUE_SHAPE: return shape_hook_describe(value.shape);
    default: return "a call that gave no result";
    }
}

static void append(Eval *eval, Value *text, const char *more) {
    *text = string_join(eval, *text, string_of_bytes(eval, more, strlen(more)));
}

static void append_single(Eval *eval, Value *text, Value value) {
    char buffer[64];
    if (value.kind == VALUE_NUMBER)
        snprintf(buffer, sizeof buffer, "%.10g", value.number + 0.0);
    else if (value.kind == VALUE_BOOLEAN)
        snprintf(buffer, sizeof buffer, "%s", value.number != 0 ? "true" : "false");
    else if (value.kind == VALUE_LIVE)
        snprintf(buffer, sizeof buffer, "<depends on %s>",
                 value.node->varies & VARIES_POINT ? "the point" : "time");
    else if (value.kind == VALUE_NONE)
        snprintf(buffer, sizeof buffer, "none");
    else
        snprintf(buffer, sizeof buffer, "<%s>", value_describe(eval, value));
    eval_spend(eval, 10);
    append(eval, text, buffer);
}

static void append_value(Eval *eval, Value *text, Value value);

static void append_items(Eval *eval, Value *text, Value list) {
    append(eval, text, value_is_record(list) ? "record(" : "[");
    for (int i = 0; i < value_count(list); i++) {
        Value item = value_item(eval, list, i);
        if (i > 0) append(eval, text, ", ");
        if (value_is_record(list)) {
            append(eval, text, list.list->fields[i]->text);
            append(eval, text, ": ");
        }
        if (item.kind == VALUE_STRING) append(eval, text, "\"");
        append_value(eval, text, item);
        if (item.kind == VALUE_STRING) append(eval, text, "\"");
    }
    append(eval, text, value_is_record(list) ? ")" : "]");
}

static void append_value(Eval *eval, Value *text, Value value) {
    if (value.kind == VALUE_STRING)
        *text = string_join(eval, *text, value);
    else if (value_count(value) >= 0)
        append_items(eval, text, value);
    else
        append_single(eval, text, params_peek(eval, value));
}

Value value_text(Eval *eval, Value list, const char *separator) {
    Value text = value_string(eval, "");
    for (int i = 0; i < value_count(list); i++) {
        if (i > 0 && *separator) append(eval, &text, separator);
        append_value(eval, &text, value_item(eval, list, i));
    }
    return text;
}
