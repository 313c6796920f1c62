// Turns steps between slots into a graph of values. Copies vanish on the way. Where a trip of the
// loop does several vectors, each step gives that many values in a row (unroll and jam).
#include "cpu/jit/dataflow.h"

typedef struct {
    int input, value; // What the slot held at first, and what it holds now.
    int last_store;   // The position of the last step whose value escapes in it.
} Contents;

static int add(Dataflow *flow, Value value) {
    for (int k = 0; k < 3; k++)
        if (value.args[k] != NO_VALUE) flow->values.items[value.args[k]].uses++;
    LIST_PUSH(flow->arena, &flow->values, value);
    return flow->values.count - 1;
}

static int for_vector(const Dataflow *flow, int value, int vector) {
    return value != NO_VALUE && flow->values.items[value].varies ? value + vector : value;
}

// Adds a value for each vector if it varies, and returns the first.
static int add_row(Dataflow *flow, Value first) {
    int position = flow->values.count;
    for (int vector = 0; vector < (first.varies ? flow->target->unroll : 1); vector++) {
        Value value = first;
        for (int k = 0; k < 3; k++) value.args[k] = for_vector(flow, first.args[k], vector);
        value.replaces = for_vector(flow, first.replaces, vector);
        value.place.offset += vector * target_vector_size(flow->target);
        add(flow, value);
    }
    return position;
}

static Place place_of_slot(int slot) {
    return (Place){PLACE_LANES, slot * (int)sizeof(Slot)};
}

static int add_input(Dataflow *flow, Place place) {
    return add_row(flow, (Value){.code = OP_INPUT,
                                 .varies = place.kind == PLACE_LANES,
                                 .args = {NO_VALUE, NO_VALUE, NO_VALUE},
                                 .place = place,
                                 .replaces = NO_VALUE});
}

static int fixed_input(Dataflow *flow, PlaceKind kind, int number) {
    Place place = {kind, number * (int)sizeof(float)};
    for (int i = 0; i < flow->values.count; i++) {
        Place known = flow->values.items[i].place;
        if (known.kind == place.kind && known.offset == place.offset) return i;
    }
    return add_input(flow, place);
}

static int value_of(Dataflow *flow, Contents *slots, Ref ref) {
    int index = (int)ref.index;
    if (ref.kind == REF_NONE) return NO_VALUE;
    if (ref.kind == REF_OPERAND) return fixed_input(flow, PLACE_OPERAND, index);
    if (ref.kind == REF_CONSTANT)
        return fixed_input(flow, PLACE_CONSTANT, index * flow->target->constant_copies);
    if (slots[index].value == NO_VALUE)
        slots[index].value = slots[index].input = add_input(flow, place_of_slot(index));
    return slots[index].value;
}

static void add_step(Dataflow *flow, Contents *slots, const Step *step, int position) {
    Value value = {.code = step->code, .shift = (uint8_t)step->index, .replaces = NO_VALUE};
    for (int k = 0; k < 3; k++) {
        value.args[k] = value_of(flow, slots, step->args[k]);
        value.varies |= value.args[k] != NO_VALUE && flow->values.items[value.args[k]].varies;
    }
    Contents *out = &slots[step->out];
    out->value = step->code == CODE_COPY ? value.args[0] : add_row(flow, value);
    if (position == out->last_store && out->value != out->input)
        add_row(flow, (Value){.code = CODE_COPY,
                              .varies = true,
                              .args = {out->value, NO_VALUE, NO_VALUE},
                              .place = place_of_slot(step->out),
                              .replaces = out->input});
}

Dataflow dataflow_of(Arena *arena, const Target *target, const Step *steps, int count,
                     int slot_count) {
    // At most, a step has three inputs, a result and a copy.
    Dataflow flow = {target, arena, .values.capacity = 5 * count * target->unroll};
    flow.values.items = arena_take(arena, (size_t)flow.values.capacity * sizeof(Value));
    Contents *slots = arena_take(arena, (size_t)slot_count * sizeof(Contents));
    memset(slots, NO_VALUE, (size_t)slot_count * sizeof(Contents));
    for (int i = 0; i < count; i++)
        if (steps[i].escapes) slots[steps[i].out].last_store = i;
    for (int i = 0; i < count; i++) add_step(&flow, slots, &steps[i], i);
    return flow;
}
