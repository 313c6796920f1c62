// Values in words: their kind for messages, and their contents for `print` and `str`.
#include "script/eval/eval.h"

typedef LIST(char) Text;

static const char *describe_list(Eval *eval, Value list) {
    int count = value_count(list);
    const char *plural = count == 1 ? "" : "s";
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

static void append(Eval *eval, Text *text, const char *more) {
    for (; *more; more++) LIST_PUSH(eval->arena, text, *more);
    eval_spend(eval, 10);
    if (text->count > MAX_STRING_BYTES)
        eval_fail(eval, "a string cannot be longer than %d bytes", MAX_STRING_BYTES);
}

static const char *single_text(Eval *eval, Value value) {
    switch (value.kind) {
    case VALUE_NONE: return "none";
    case VALUE_BOOLEAN: return value.number != 0 ? "true" : "false";
    case VALUE_NUMBER: return arena_format(eval->arena, "%.10g", value.number + 0.0);
    case VALUE_STRING: return value.string;
    case VALUE_LIVE:
        return value.node->varies & VARIES_POINT ? "<depends on the point>" : "<depends on time>";
    default: return arena_format(eval->arena, "<%s>", value_describe(eval, value));
    }
}

static void append_value(Eval *eval, Text *text, Value value) {
    int count = value_count(value);
    if (count < 0) {
        append(eval, text, single_text(eval, params_peek(eval, value)));
        return;
    }
    append(eval, text, "[");
    for (int i = 0; i < count; i++) {
        Value item = value_item(eval, value, i);
        const char *quote = item.kind == VALUE_STRING ? "\"" : "";
        if (i > 0) append(eval, text, ", ");
        append(eval, text, quote);
        append_value(eval, text, item);
        append(eval, text, quote);
    }
    append(eval, text, "]");
}

const char *value_text(Eval *eval, Value list, const char *separator) {
    Text text = {0};
    for (int i = 0; i < value_count(list); i++) {
        if (i > 0) append(eval, &text, separator);
        append_value(eval, &text, value_item(eval, list, i));
    }
    eval_spend(eval, text.count / 4);
    LIST_PUSH(eval->arena, &text, '\0');
    return text.items;
}
