// Lists, and the conversion of values to and from the nodes of formulas.
#include <float.h>
#include <math.h>

#include "script/eval/eval.h"

// Spare room after a list's items. The first list to be joined to takes it, so that a loop of
// `xs = concat(xs, [x])` copies each item a few times only.
struct ListBuffer {
    Value *items;
    int used, capacity;
};

static const ValueList empty_list = {.depth = 1, .is_vector = true};

static void check_length(Eval *eval, int64_t count) {
    if (count > MAX_LIST_ITEMS)
        eval_fail(eval, "a list cannot hold more than %d items", MAX_LIST_ITEMS);
}

Value *list_items(Eval *eval, int64_t count) {
    check_length(eval, count);
    eval_spend(eval, count);
    return ARENA_ARRAY(eval->arena, Value, count);
}

// Updates a list's depth and flags for its items from `first` on.
static Value finish_list(Eval *eval, ValueList list, int first) {
    for (int i = first; i < list.count; i++) {
        Value item = list.items[i];
        int depth = value_depth(item);
        if (depth >= list.depth) list.depth = (uint16_t)(depth + 1);
        list.varies |= (uint8_t)value_varies(item);
        list.is_vector &= value_is_number(item);
    }
    if (list.depth > MAX_LIST_DEPTH)
        eval_fail(eval, "lists are nested more than %d deep", MAX_LIST_DEPTH);
    const ValueList *kept = list.count ? arena_copy(eval->arena, &list, sizeof list) : &empty_list;
    return (Value){.kind = VALUE_LIST, .is_literal = true, .list = kept};
}

Value list_of(Eval *eval, const Value *items, int count) {
    return finish_list(eval, (ValueList){count, .depth = 1, .is_vector = true, .items = items}, 0);
}

Value list_like(Eval *eval, Value model, const Value *items) {
    ValueList list = {value_count(model), .depth = 1, .is_vector = true, .items = items};
    if (model.kind == VALUE_LIST && model.list->fields) {
        list.fields = model.list->fields;
        list.is_vector = false;
    }
    Value like = finish_list(eval, list, 0);
    like.is_matrix = model.is_matrix;
    return like;
}

static Value new_range(Eval *eval, double from, double step, int64_t count) {
    Value *items = list_items(eval, count);
    for (int i = 0; i < count; i++) items[i] = value_number(from + i * step);
    ValueList list = {(int)count, .depth = 1, .is_vector = true, .items = items, .step = step};
    return finish_list(eval, list, list.count);
}

// Ranges of whole numbers share their items, since an inner loop makes one on each outer trip.
Value list_range(Eval *eval, double from, double step, int64_t count) {
    bool is_counting = step == 1 && from >= 0 && from <= (double)count && from == floor(from);
    if (!is_counting || 2 * (from + (double)count) >= MAX_LIST_ITEMS)
        return new_range(eval, from, step, count);
    int end = (int)from + (int)count, known = value_count(eval->counting);
    if (end > known)
        eval->counting = new_range(eval, 0, 1, end > 2 * known ? end + 1 : 2 * (int64_t)known);
    ValueList list = *eval->counting.list;
    list.items += (int)from;
    list.count = (int)count;
    return finish_list(eval, list, list.count);
}

Value list_join(Eval *eval, Value list, Value more) {
    int count = value_count(list), total = count + value_count(more);
    check_length(eval, total);
    ValueList joined = list.kind == VALUE_LIST ? *list.list : empty_list;
    int first = count;
    if (!joined.buffer || joined.buffer->used != count || joined.buffer->capacity < total) {
        int capacity = total < MAX_LIST_ITEMS / 2 ? 2 * total : MAX_LIST_ITEMS;
        struct ListBuffer buffer = {list_items(eval, capacity), .capacity = capacity};
        joined = empty_list;
        joined.buffer = arena_copy(eval->arena, &buffer, sizeof buffer);
        first = 0;
    }
    eval_spend(eval, total - first);
    for (int i = first; i < total; i++)
        joined.buffer->items[i] =
            i < count ? value_item(eval, list, i) : value_item(eval, more, i - count);
    joined.buffer->used = joined.count = total;
    joined.items = joined.buffer->items;
    joined.step = 0;
    return finish_list(eval, joined, first);
}

Value value_list(Eval *eval, const Value *items, int count) {
    Value *copy = list_items(eval, count);
    for (int i = 0; i < count; i++) copy[i] = items[i];
    return list_of(eval, copy, count);
}

Value value_vector(Eval *eval, const double *numbers, int count) {
    Value *items = list_items(eval, count);
    for (int i = 0; i < count; i++) {
        items[i] = value_number(numbers[i]);
        items[i].is_literal = true; // The flag on the whole list decides.
    }
    Value vector = list_of(eval, items, count);
    vector.is_literal = false;
    return vector;
}

Value value_item(Eval *eval, Value list, int index) {
    if (list.kind == VALUE_LIVE) return value_of_node(eval, ir_lane(eval->graph, list.node, index));
    Value item = list.list->items[index];
    item.is_literal &= list.is_literal;
    if (list.name) item.name = list.name;
    return item;
}

Value value_of_node(Eval *eval, const Node *node) {
    if (node->varies) return (Value){.kind = VALUE_LIVE, .node = node};
    double numbers[4];
    ir_evaluate(node, eval->uniforms.items, numbers);
    Value value = node->is_boolean   ? value_boolean(numbers[0] != 0)
                  : node->width == 1 ? value_number(numbers[0])
                                     : value_vector(eval, numbers, node->width);
    value.is_literal = node->is_literal;
    return value;
}

// `whole` is the number itself, or the vector that the numbers came from.
static const Node *constant_node(Eval *eval, Value whole, const Value *numbers, int width) {
    double values[4];
    bool is_literal = whole.is_literal;
    for (int i = 0; i < width; i++) {
        values[i] = numbers[i].number;
        is_literal &= numbers[i].is_literal;
        if (!(fabs(values[i]) <= FLT_MAX))
            eval_fail(eval, "%g is too large for a formula, which works up to 3e38", values[i]);
    }
    const char *name = whole.name && !is_literal ? eval->bindings.items[whole.name - 1].text : NULL;
    return ir_constant(eval->graph, values, width, is_literal, name);
}

const Node *value_to_node(Eval *eval, Value value) {
    if (value.kind == VALUE_LIVE) return value.node;
    if (value.kind == VALUE_NUMBER) return constant_node(eval, value, &value, 1);
    if (value.kind == VALUE_BOOLEAN) return value.number != 0 ? eval->yes : eval->no;
    int width = value_count(value);
    if (width < 2 || width > 4 || !value.list->is_vector) return NULL;
    if (!value.list->varies) return constant_node(eval, value, value.list->items, width);
    const Node *parts[4];
    for (int i = 0; i < width; i++) parts[i] = value_to_node(eval, value_item(eval, value, i));
    return ir_vector(eval->graph, parts, width);
}

int value_min_arguments(Value function) {
    const Code *code = function.function->code;
    int count = code->positional_count;
    while (count > 0 && code->ast->parameters.items[count - 1].fallback) count--;
    return count;
}

int value_max_arguments(Value function) {
    const Code *code = function.function->code;
    return code->rest < 0 ? code->positional_count : MAX_LIST_ITEMS;
}

bool value_is_same(Value a, Value b) {
    if (a.kind != b.kind) return false;
    switch (a.kind) {
    case VALUE_BOOLEAN:
    case VALUE_NUMBER: return a.number == b.number;
    case VALUE_STRING: return strcmp(a.string, b.string) == 0;
    default: return a.list == b.list; // Each other kind is one address, or none.
    }
}

bool value_holds_shapes(Eval *eval, Value value) {
    if (value.kind != VALUE_LIST) return value.kind == VALUE_SHAPE || value.kind == VALUE_NOTHING;
    eval_spend(eval, value.list->count);
    for (int i = 0; i < value.list->count; i++)
        if (!value_holds_shapes(eval, value.list->items[i])) return false;
    return true;
}
