// A record is a list whose items have names. Two records pair their items by name, not by order.
#include "script/eval/eval.h"

enum { MAX_FIELDS_SHOWN = 12 };

Value record_of(Eval *eval, const Name *const *fields, const Value *items, int count) {
    ValueList model = {count, .fields = fields};
    return list_like(eval, (Value){.kind = VALUE_LIST, .list = &model}, items);
}

Value eval_record(Eval *eval, const char *const *names, const Value *values, int count) {
    const Name **fields = HEAP_ARRAY(eval->heap, const Name *, count);
    Value *items = list_items(eval, count);
    for (int i = 0; i < count; i++) {
        fields[i] = names_intern(&eval->names, names[i], strlen(names[i]));
        items[i] = values[i];
    }
    return record_of(eval, fields, items, count);
}

const Name *record_key(Eval *eval, Value string) {
    const char *text = string_text(eval, string);
    return names_intern(&eval->names, text, strlen(text));
}

int record_find(Eval *eval, Value record, const Name *name) {
    int index = 0;
    while (index < record.list->count && record.list->fields[index] != name) index++;
    eval_spend(eval, index / 16);
    return index < record.list->count ? index : -1;
}

static const char *field_names(Eval *eval, Value record) {
    const char *names = "";
    for (int i = 0; i < record.list->count && i <= MAX_FIELDS_SHOWN; i++)
        names = arena_format(eval->arena, i < MAX_FIELDS_SHOWN ? "%s%s`%s`" : "%s%s...", names,
                             i ? ", " : "", record.list->fields[i]->text);
    return *names ? names : "none";
}

int record_field(Eval *eval, Value record, const Name *name) {
    int index = record_find(eval, record, name);
    if (index >= 0) return index;
    Suggestion suggestion = {.word = name->text};
    for (int i = 0; i < record.list->count; i++)
        suggestion_offer(&suggestion, record.list->fields[i]->text);
    eval_fail(eval, "this record has no field `%s`%s\nits fields are %s", name->text,
              suggestion_line(eval, &suggestion), field_names(eval, record));
}

bool record_reorder(Eval *eval, Value model, Value *value) {
    if (!value_is_record(model) || !value_is_record(*value)) return true;
    int count = model.list->count;
    if (value->list->count != count) return false;
    if (!memcmp(model.list->fields, value->list->fields, (size_t)count * sizeof(Name *)))
        return true;
    Value *items = list_items(eval, count);
    for (int i = 0; i < count; i++) {
        int index = record_find(eval, *value, model.list->fields[i]);
        if (index < 0) return false;
        items[i] = value_item(eval, *value, index);
    }
    *value = list_like(eval, model, items);
    return true;
}

Value record_paired(Eval *eval, Value model, Value value) {
    if (record_reorder(eval, model, &value)) return value;
    eval_fail(eval, "these records must have the same fields\none has %s\nthe other has %s",
              field_names(eval, model), field_names(eval, value));
}
