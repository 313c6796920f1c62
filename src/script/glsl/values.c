// Between a script's values and GLSL's. A struct is a record, an array a list, and an int a number.
#include <math.h>

#include "script/glsl/import.h"

// A record's fields may come in any order. A plain list gives them in the struct's.
static int position_of(Value value, const GlslType *type, int part) {
    if (type->base != GLSL_STRUCT || value.kind != VALUE_LIST || !value.list->fields) return part;
    for (int i = 0; i < value.list->count; i++)
        if (!strcmp(value.list->fields[i]->text, type->fields.items[part]->name->text)) return i;
    return -1;
}

int glsl_value_cost(Eval *eval, Value value, const GlslType *type) {
    if (!type->leaf_count) return -1;
    if (type->base == GLSL_BOOL && !type->length) return value_is_boolean(value) ? 0 : -1;
    if (!type->length) {
        bool is_broken = value.kind == VALUE_NUMBER && value.number != rint(value.number);
        if (!value_is_number(value) || (glsl_is_integer(type) && is_broken)) return -1;
        return type->base == GLSL_FLOAT ? 0 : type->base == GLSL_INT ? 1 : 2;
    }
    if (value_count(value) != type->length) return -1;
    bool is_record = value.kind == VALUE_LIST && value.list->fields;
    int cost = (type->base == GLSL_STRUCT) != is_record || type->base == GLSL_ARRAY ? 16 : 0;
    for (int i = 0; i < type->length; i++) {
        int position = position_of(value, type, i);
        int more = position < 0 ? -1
                                : glsl_value_cost(eval, value_item(eval, value, position),
                                                  glsl_part(type, i));
        if (more < 0) return -1;
        cost += more;
    }
    return cost;
}

GlslValue glsl_value_in(Eval *eval, Tracing *tracing, Value value, const GlslType *type) {
    // An int most often counts trips, so a param that is given for one steers the script.
    if (!type->length && glsl_is_integer(type)) value = params_fix(eval, value);
    if (!type->length || (type->base == GLSL_FLOAT && glsl_is_vector(type)))
        return tracing_import(tracing, type, value_to_node(eval, value));
    GlslValue *parts = ARENA_ARRAY(eval->arena, GlslValue, type->length);
    for (int i = 0; i < type->length; i++)
        parts[i] =
            glsl_value_in(eval, tracing, value_item(eval, value, position_of(value, type, i)),
                          glsl_part(type, i));
    return tracing_compose(tracing, type, parts);
}

Value glsl_value_out(Eval *eval, Tracing *tracing, GlslValue value) {
    const GlslType *type = value.type;
    if (!type->leaf_count) return value_nothing();
    if (!type->length || (type->base == GLSL_FLOAT && glsl_is_vector(type))) {
        const Node *node = tracing_export(tracing, value);
        bool is_whole = glsl_is_integer(type) && node->op == OP_CONSTANT;
        return is_whole ? value_number(node->values[0]) : value_of_node(eval, node);
    }
    Value *items = ARENA_ARRAY(eval->arena, Value, type->length);
    const char **names = ARENA_ARRAY(eval->arena, const char *, type->fields.count);
    for (int i = 0; i < type->length; i++) {
        items[i] = glsl_value_out(eval, tracing, tracing_part(tracing, value, i));
        if (type->base == GLSL_STRUCT) names[i] = type->fields.items[i]->name->text;
    }
    if (type->base == GLSL_STRUCT) return eval_record(eval, names, items, type->length);
    Value list = value_list(eval, items, type->length);
    list.is_matrix = glsl_is_matrix(type);
    return list;
}
