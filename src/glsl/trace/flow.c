// The slots, and how control splits and comes together again; see tracing.h.
#include "glsl/trace/tracing.h"

static void name_leaves(const Slot *slot) {
    const GlslVariable *variable = slot->variable;
    for (int i = 0; slot->leaves && variable->name && i < variable->type->leaf_count; i++)
        ir_name(slot->leaves[i].node, variable->name->text);
}

void slots_push(Tracing *tracing, GlslVariable *variable, const GlslLeaf *leaves) {
    variable->slot = tracing->slots.count;
    LIST_PUSH(tracing->arena, &tracing->slots, (Slot){variable, leaves});
    if (!tracing->now.is_in_builtin) name_leaves(&tracing->slots.items[variable->slot]);
}

void slots_set(Tracing *tracing, GlslVariable *variable, GlslValue value) {
    int slot = variable->slot;
    if (slot >= tracing->slots.count || tracing->slots.items[slot].variable != variable)
        glsl_fail(tracing->unit, tracing->now.span, "`%s` cannot be assigned to here",
                  variable->name->text);
    tracing->slots.items[slot].leaves = value.leaves;
    if (!tracing->now.is_in_builtin) name_leaves(&tracing->slots.items[slot]);
}

const Slot *slots_copy(Tracing *tracing) {
    glsl_spend(tracing->unit, tracing->slots.count);
    Slot *copy = ARENA_ARRAY(tracing->scratch, Slot, tracing->slots.count);
    for (int i = 0; i < tracing->slots.count; i++) copy[i] = tracing->slots.items[i];
    return copy;
}

void slots_restore(Tracing *tracing, const Slot *slots, int count) {
    for (int i = 0; i < count; i++) tracing->slots.items[i] = slots[i];
    tracing->slots.count = count;
}

// The slots become those of `other` where the condition holds.
static void merge(Tracing *tracing, const Node *condition, const Slot *other) {
    if (tracing->now.is_dead) slots_restore(tracing, other, tracing->slots.count);
    tracing->now.is_dead = false;
    for (int i = 0; i < tracing->slots.count; i++) {
        Slot *slot = &tracing->slots.items[i];
        if (slot->leaves == other[i].leaves) continue;
        slot->leaves = leaves_select(tracing, condition, other[i].leaves, slot->leaves,
                                     slot->variable->type->leaf_count);
        name_leaves(slot);
    }
}

static void guard_exits(Tracing *tracing, int first, const Node *condition) {
    for (Exit *exit = tracing->exits.items; first < tracing->exits.count; first++)
        exit[first].guard = OP2(OP_AND, condition, exit[first].guard);
}

void flow_branch(Tracing *tracing, const Node *condition, Side *side, void *context) {
    if (condition->op == OP_CONSTANT) {
        side(tracing, context, condition == tracing->yes);
        return;
    }
    int count = tracing->slots.count, first_exit = tracing->exits.count;
    const Slot *before = slots_copy(tracing);
    side(tracing, context, true);
    guard_exits(tracing, first_exit, condition);
    const Slot *after = tracing->now.is_dead ? NULL : slots_copy(tracing);
    first_exit = tracing->exits.count;
    slots_restore(tracing, before, count);
    tracing->now.is_dead = false;
    side(tracing, context, false);
    if (!after) return;
    guard_exits(tracing, first_exit, OP1(OP_NOT, condition));
    merge(tracing, condition, after);
}

void flow_leave(Tracing *tracing, GlslStatementKind kind, const Node *guard) {
    if (guard == tracing->no) return;
    Exit exit = {kind, guard, slots_copy(tracing)};
    LIST_PUSH(tracing->arena, &tracing->exits, exit);
    tracing->now.is_dead = guard == tracing->yes;
}

const Node *flow_join(Tracing *tracing, GlslStatementKind kind, int first) {
    Exit *exits = tracing->exits.items;
    for (int i = tracing->exits.count - 1; i >= first; i--)
        if (exits[i].kind == kind) merge(tracing, exits[i].guard, exits[i].slots);
    const Node *taken = tracing->no;
    int kept = first;
    for (int i = first; i < tracing->exits.count; i++) {
        Exit exit = exits[i];
        if (exit.kind == kind) {
            taken = OP2(OP_OR, taken, exit.guard);
        } else {
            exit.guard = OP2(OP_AND, OP1(OP_NOT, taken), exit.guard);
            exits[kept++] = exit;
        }
    }
    tracing->exits.count = kept;
    return taken;
}

bool flow_try(Tracing *tracing, GlslTask *task, void *context) {
    Course before = tracing->now;
    int slot_count = tracing->slots.count, exit_count = tracing->exits.count;
    const Slot *slots = slots_copy(tracing);
    if (glsl_try(tracing->unit, task, context)) return true;
    tracing->now = before;
    slots_restore(tracing, slots, slot_count);
    tracing->exits.count = exit_count;
    return false;
}
