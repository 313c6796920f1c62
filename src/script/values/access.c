// The parts of lists, read and replaced: by index, by swizzle, and by the field of a record.
#include <math.h>

#include "script/eval/eval.h"

typedef struct {
    uint8_t lanes[4];
    int width;
} Swizzle;

// The index as a constant in range, or live if it depends on time or the point.
static Value checked_index(Eval *eval, Value list, Value index) {
    int count = value_length(list);
    if (count < 0)
        eval_fail(eval, "only a list, a string or a record has items, and this is %s",
                  value_describe(eval, list));
    if (value_is_record(list) && index.kind == VALUE_STRING)
        return value_number(record_field(eval, list, record_key(eval, index)));
    if (!value_is_number(index))
        eval_fail(eval, "an index must be a number, not %s", value_describe(eval, index));
    if (count == 0)
        eval_fail(eval, "this %s is empty, so no index is in it",
                  list.kind == VALUE_STRING ? "string" : "list");
    index = params_fix(eval, index);
    if (index.kind == VALUE_LIVE) {
        // Unrolled, a loop has its indices checked, and need not choose among items on each trip.
        if (eval->now.wants_constants) eval_abandon(eval);
        return index;
    }
    double whole = rint(index.number);
    if (!(fabs(index.number - whole) <= ROUNDING_ERROR))
        eval_fail(eval, "an index must be a whole number, not %.10g\n`floor` rounds it down",
                  index.number);
    if (whole < 0 || whole >= count)
        eval_fail(eval, "there is no index %.10g in %s\nits indices go from 0 to %d", whole,
                  value_describe(eval, list), count - 1);
    index.number = whole;
    return index;
}

static const Node *is_below(Eval *eval, Value index, int bound) {
    return ir_op(eval->graph, OP_LESS, index.node, ir_number(eval->graph, bound), NULL);
}

// Halving keeps the choice shallow. An index out of range gives the item at that end.
static Value choose_item(Eval *eval, Value list, Value index, int first, int end) {
    if (end - first == 1) return value_item(eval, list, first);
    int middle = (first + end) / 2;
    Value below = choose_item(eval, list, index, first, middle);
    Value above = choose_item(eval, list, index, middle, end);
    return logic_select(eval, is_below(eval, index, middle), below, above);
}

Value access_index(Eval *eval, Value list, Value index) {
    index = checked_index(eval, list, index);
    if (list.kind == VALUE_STRING) {
        int first = (int)expect_number(eval, index, "an index into a string");
        return string_slice(eval, list, first, first + 1);
    }
    if (index.kind == VALUE_LIVE) return choose_item(eval, list, index, 0, value_count(list));
    Value item = value_borrow_item(eval, list, (int)index.number);
    item.is_literal &= index.is_literal;
    return item;
}

static Value *copy_items(Eval *eval, Value list) {
    int count = value_count(list);
    Value *items = list_items(eval, count);
    for (int i = 0; i < count; i++) items[i] = value_item(eval, list, i);
    return items;
}

static void check_column(Eval *eval, Value matrix, Value column) {
    if (matrix.is_matrix &&
        (!value_is_vector(column) || value_count(column) != value_count(matrix)))
        eval_fail(eval, "a column of %s cannot be %s", value_describe(eval, matrix),
                  value_describe(eval, column));
}

Value access_with_index(Eval *eval, Value list, Value index, Value item) {
    if (list.kind == VALUE_STRING)
        eval_fail(
            eval,
            "a string's characters cannot be assigned\nmake a new one with `subrange` and `+`");
    index = checked_index(eval, list, index);
    check_column(eval, list, item);
    Value *items = copy_items(eval, list);
    int count = value_count(list);
    if (index.kind == VALUE_NUMBER) items[(int)index.number] = item;
    for (int i = 0; index.kind == VALUE_LIVE && i < count; i++) {
        const Node *is_past = i > 0 ? is_below(eval, index, i) : eval->no;
        const Node *is_reached = i + 1 < count ? is_below(eval, index, i + 1) : eval->yes;
        const Node *is_here = ir_op(eval->graph, OP_SELECT, is_past, eval->no, is_reached);
        items[i] = logic_select(eval, is_here, item, items[i]);
    }
    return list_like(eval, list, items);
}

int access_position(Eval *eval, Value list, const Value *index, const Name *member) {
    if (list.kind != VALUE_LIST || list.is_matrix) return -1;
    if (!index) return value_is_record(list) ? record_field(eval, list, member) : -1;
    Value position = checked_index(eval, list, *index);
    return position.kind == VALUE_LIVE ? -1 : (int)position.number;
}

void access_set_in_place(Eval *eval, Value *place, const int *path, int length, Value part) {
    if (length == 0) {
        *place = part;
        return;
    }
    if (place->list->owner != place) {
        place->list = list_like(eval, *place, copy_items(eval, *place)).list;
        ((ValueList *)place->list)->owner = place;
    }
    place->is_literal = place->is_color = false;
    ValueList *list = (ValueList *)place->list, of_old_item = list_summary(list, path[0]);
    access_set_in_place(eval, (Value *)&list->items[path[0]], path + 1, length - 1, part);
    list_update_item(eval, list, path[0], &of_old_item);
}

static bool parse_swizzle(const Name *name, Swizzle *swizzle) {
    static const char *const alphabets[] = {"xyzw", "rgba", "stpq"};
    for (int i = 0; i < COUNT_OF(alphabets) && name->length <= 4; i++) {
        if ((int)strspn(name->text, alphabets[i]) < name->length) continue;
        swizzle->width = name->length;
        for (int k = 0; k < name->length; k++)
            swizzle->lanes[k] = (uint8_t)(strchr(alphabets[i], name->text[k]) - alphabets[i]);
        return true;
    }
    return false;
}

static _Noreturn void refuse_member(Eval *eval, Value value, const Name *name) {
    const Variable *meant = scope_find(eval, name);
    const char *hint = "\nvectors have `.x`, `.y`, `.z` and `.w`, or `.r`, `.g`, `.b` and `.a`";
    if (value.kind == VALUE_SHAPE || (meant && meant->function))
        hint = arena_format(eval->arena, "\nto call a function, write `.%s()`", name->text);
    if (value_length(value) >= 0 && strcmp(name->text, "length") == 0)
        hint = "\n`len(list)` counts a list's items, and `length(v)` measures a vector";
    eval_fail(eval, "%s has no `.%s`%s", value_describe(eval, value), name->text, hint);
}

static Swizzle checked_swizzle(Eval *eval, Value value, const Name *name) {
    Swizzle swizzle = {0};
    if (value_count(value) < 0 || !parse_swizzle(name, &swizzle)) refuse_member(eval, value, name);
    for (int i = 0; i < swizzle.width; i++)
        if (swizzle.lanes[i] >= value_count(value))
            eval_fail(eval, "%s has no `.%c`", value_describe(eval, value), name->text[i]);
    return swizzle;
}

Value access_member(Eval *eval, Value value, const Name *name) {
    if (value_is_record(value))
        return value_borrow_item(eval, value, record_field(eval, value, name));
    Swizzle swizzle = checked_swizzle(eval, value, name);
    if (swizzle.width == 1) return value_item(eval, value, swizzle.lanes[0]);
    if (value.kind == VALUE_LIVE)
        return value_of_node(eval,
                             ir_swizzle(eval->graph, value.node, swizzle.lanes, swizzle.width));
    Value *items = list_items(eval, swizzle.width);
    for (int i = 0; i < swizzle.width; i++) items[i] = value_item(eval, value, swizzle.lanes[i]);
    return list_of(eval, items, swizzle.width);
}

Value access_with_member(Eval *eval, Value value, const Name *name, Value part) {
    if (value_is_record(value))
        return access_with_index(eval, value, value_number(record_field(eval, value, name)), part);
    Swizzle swizzle = checked_swizzle(eval, value, name);
    bool spreads = value_is_number(part);
    if (!value_is_vector(value) ||
        !(spreads || (value_is_vector(part) && value_count(part) == swizzle.width)))
        eval_fail(eval, "`.%s` of %s cannot be set to %s", name->text, value_describe(eval, value),
                  value_describe(eval, part));
    Value *items = copy_items(eval, value);
    for (int i = 0; i < swizzle.width; i++) {
        if (memchr(swizzle.lanes, swizzle.lanes[i], (size_t)i))
            eval_fail(eval, "`.%s` sets `%c` twice", name->text, name->text[i]);
        items[swizzle.lanes[i]] = spreads ? part : value_item(eval, part, i);
    }
    return list_like(eval, value, items);
}
