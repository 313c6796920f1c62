// The values that a script works with. To a script they never change, so they are shared freely.
// They are garbage-collected: keep one only on the C stack, in `eval_arena` or in another value.
//
// A vector is a list of numbers, some of which may be live, or one live value as a whole; scripts
// cannot tell these apart. So read vectors with `value_count` and `value_item`, not by their kind.
#pragma once

#include "ir/graph.h"
#include "syntax/names.h"

typedef struct Shape Shape; // A group, a light and a setting are shapes too.
typedef struct Callable Callable;
typedef struct String String;
typedef struct ValueList ValueList;
typedef struct Eval Eval;

typedef enum __attribute__((packed)) {
    VALUE_NONE,
    VALUE_BOOLEAN,
    VALUE_NUMBER,
    VALUE_STRING,
    VALUE_LIST,
    VALUE_FUNCTION,
    VALUE_SHAPE,
    VALUE_LIVE, // A boolean, number or vector that is a formula, and never a constant one.
    // What `print` gives, or a function that yielded nothing. Yielding it does nothing, and where a
    // shape is expected it is an empty group.
    VALUE_NOTHING,
    // These two only stand in variables, and never reach a built-in.
    VALUE_UNSET,
    VALUE_FAILED, // Its statement had an error.
} ValueKind;

typedef struct {
    ValueKind kind;
    bool is_literal; // The same on each run of the code that holds it; see ir/function.h.
    bool is_matrix;  // A list of columns, for which `*` is the matrix product.
    bool is_color;   // It was written like `#f80`, so a `param` of it gets a colour control.
    uint32_t name;   // The number of the name that a constant last went by, or 0.
    union {
        double number; // A boolean is 0 or 1.
        const String *string;
        const ValueList *list;
        const Callable *function;
        const Shape *shape;
        const Node *node;
    };
} Value;

struct ValueList {
    int count;
    uint16_t depth;     // Of the lists within lists, counting this one.
    uint8_t varies;     // Of all the items together.
    bool is_vector;     // Each item is a number, live or not.
    const Value *items; // NULL in a list made by `range`, whose numbers come from the next two.
    double start, step;
    // The variable, or the item of another list, that alone holds it and so may change it in place.
    const Value *owner;
    const Name *const *fields; // In a record, the name of each item. Otherwise NULL.
    struct ListBuffer *buffer; // Where the items can grow in place, or NULL.
};

static inline Value value_none(void) {
    return (Value){.kind = VALUE_NONE};
}

static inline Value value_nothing(void) {
    return (Value){.kind = VALUE_NOTHING};
}

static inline Value value_boolean(bool boolean) {
    return (Value){.kind = VALUE_BOOLEAN, .number = boolean};
}

static inline Value value_number(double number) {
    return (Value){.kind = VALUE_NUMBER, .number = number};
}

// The text is not copied, so it must last as long as the script.
Value value_string(Eval *eval, const char *text);

static inline Value value_shape(const Shape *shape) {
    return (Value){.kind = VALUE_SHAPE, .shape = shape};
}

// These two copy what they are given.
Value value_list(Eval *eval, const Value *items, int count);
Value value_vector(Eval *eval, const double *numbers, int count);

// Live or not.
static inline bool value_is_number(Value value) {
    if (value.kind != VALUE_LIVE) return value.kind == VALUE_NUMBER;
    return value.node->width == 1 && !value.node->is_boolean;
}

static inline bool value_is_boolean(Value value) {
    return value.kind == VALUE_BOOLEAN || (value.kind == VALUE_LIVE && value.node->is_boolean);
}

// The length of a list or live vector, and -1 for any other value.
static inline int value_count(Value value) {
    if (value.kind == VALUE_LIST) return value.list->count;
    return value.kind == VALUE_LIVE && value.node->width > 1 ? value.node->width : -1;
}

static inline bool value_is_record(Value value) {
    return value.kind == VALUE_LIST && value.list->fields;
}

// Whether it is a list of numbers, of any length.
static inline bool value_is_vector(Value value) {
    return value.kind == VALUE_LIST ? value.list->is_vector : value_count(value) > 0;
}

// How many lists deep it goes.
static inline int value_depth(Value value) {
    return value.kind == VALUE_LIST ? value.list->depth : value_count(value) > 0;
}

// The VARIES_ flags of the numbers in a value. Functions and shapes have none.
static inline int value_varies(Value value) {
    if (value.kind == VALUE_LIST) return value.list->varies;
    return value.kind == VALUE_LIVE ? value.node->varies : 0;
}

Value value_item(Eval *eval, Value list, int index);

// A constant node gives a constant value.
Value value_of_node(Eval *eval, const Node *node);

// The node for a boolean, a number or a vector of two to four, and NULL for any other value.
const Node *value_to_node(Eval *eval, Value value);

// How many arguments a function must be given, and how many it can be given by position.
int value_min_arguments(Value function);
int value_max_arguments(Value function);

// For messages: "a number", "a list of 2 numbers", "a flat shape".
const char *value_describe(Eval *eval, Value value);
