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
    return HEAP_ARRAY(eval->heap, Value, count);
}

static void include_item(ValueList *list, Value item) {
    int depth = value_depth(item);
    if (depth >= list->depth) list->depth = (uint16_t)(depth + 1);
    list->varies |= (uint8_t)value_varies(item);
    list->is_vector &= value_is_number(item);
}

static void check_depth(Eval *eval, const ValueList *list) {
    if (list->depth > MAX_LIST_DEPTH)
        eval_fail(eval, "lists are nested more than %d deep", MAX_LIST_DEPTH);
}

// Updates a list's depth and flags for its items from `first` on.
static Value finish_list(Eval *eval, ValueList list, int first) {
    for (int i = first; i < list.count; i++) include_item(&list, list.items[i]);
    check_depth(eval, &list);
    const ValueList *kept = &empty_list;
    if (list.count || list.fields)
        kept = memcpy(heap_alloc(eval->heap, sizeof list), &list, sizeof list);
    return (Value){.kind = VALUE_LIST, .is_literal = true, .list = kept};
}

static bool has_same_summary(const ValueList *a, const ValueList *b) {
    return a->depth == b->depth && a->varies == b->varies && a->is_vector == b->is_vector;
}

// The depth and the flags can only fall if the old item raised them further than the new one does.
// Then the other items are searched, from the next on, until they account for the same.
void list_update_item(Eval *eval, ValueList *list, int index, const ValueList *of_old_item) {
    ValueList found = list_summary(list, index), with_old = *of_old_item;
    include_item(list, list->items[index]);
    include_item(&with_old, list->items[index]);
    check_depth(eval, list);
    if (has_same_summary(&found, &with_old)) return;
    for (int i = 1; i < list->count && !has_same_summary(&found, list); i++) {
        eval_step(eval);
        include_item(&found, list->items[(index + i) % list->count]);
    }
    list->depth = found.depth;
    list->varies = found.varies;
    list->is_vector = found.is_vector;
}

ValueList list_summary(const ValueList *list, int index) {
    ValueList summary = {.depth = 1, .is_vector = !list->fields};
    include_item(&summary, list->items[index]);
    return summary;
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

Value list_range(Eval *eval, double from, double step, int64_t count) {
    check_length(eval, count);
    ValueList list = {(int)count, .depth = 1, .is_vector = true, .start = from, .step = step};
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
        joined.buffer = HEAP_ARRAY(eval->heap, struct ListBuffer, 1);
        *joined.buffer = buffer;
        first = 0;
    }
    eval_spend(eval, total - first);
    for (int i = first; i < total; i++)
        joined.buffer->items[i] =
            i < count ? value_item(eval, list, i) : value_item(eval, more, i - count);
    joined.buffer->used = joined.count = total;
    joined.items = joined.buffer->items;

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

Value value_borrow_item(Eval *eval, Value list, int index) {
    if (list.kind == VALUE_LIVE) return value_of_node(eval, ir_lane(eval->graph, list.node, index));
    Value item = list_item(list.list, index);
    item.is_literal &= list.is_literal;
    if (list.name) item.name = list.name;
    return item;
}

Value value_item(Eval *eval, Value list, int index) {
    return value_share(value_borrow_item(eval, list, index));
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
    Value items[4];
    for (int i = 0; i < width; i++) items[i] = list_item(value.list, i);
    if (!value.list->varies) return constant_node(eval, value, items, width);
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
    case VALUE_STRING: return string_equals(a, b);
    default: return a.list == b.list; // Each other kind is one address, or none.
    }
}

bool value_holds_shapes(Eval *eval, Value value) {
    if (value.kind != VALUE_LIST) return value.kind == VALUE_SHAPE || value.kind == VALUE_NOTHING;
    for (int i = 0; i < value.list->count; i++) {
        eval_step(eval);
        if (!value_holds_shapes(eval, list_item(value.list, i))) return false;
    }
    return true;
}
