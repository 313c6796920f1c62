// Constant arrays are scarce and slow to compile, so a table holds as little as it can: no column
// that is the same in every row, none that repeats another, and for a column of short
// decimals only the bits that it needs. Values are exact unless the plan is quantised.
#include "shader/layout/instancing.h"

#include <math.h>

#include "shader/reroll/form.h"

// More columns than this for each instance would widen the table for little gain.
enum { MAX_COLUMNS_FOR_AN_INSTANCE = 8 };
enum { WORD_BITS = 32, MAX_STEPS = (1 << 20) - 1, MAX_DECIMALS = 6, QUANTIZED_BITS = 16 };

// As a share of the mean size. A column with a few huge numbers keeps its floats.
#define COARSEST_QUANTIZED_STEP 1e-3

typedef LIST(double) Numbers;

static NodeList live_operands(Arena *arena, const Row *row) {
    NodeList live = {0};
    for (int i = 0; i < row->count; i++)
        if (row->operands[i].live) LIST_PUSH(arena, &live, row->operands[i].live);
    return live;
}

int instancing_live_size(Arena *arena, const Row *row) {
    NodeList live = live_operands(arena, row);
    return ir_order(arena, live.items, live.count).count;
}

// Lists a row's numbers: its plain operands, and then the constants in its formulas, in the order
// of `specialize_with_holes`. Returns a hash of everything else.
static uint64_t split_row(Arena *arena, const Row *row, Numbers *numbers) {
    NodeList live = live_operands(arena, row);
    NodeList order = live.count ? ir_order(arena, live.items, live.count) : live;
    uint64_t form = hash_mix(1, row->key);
    for (int i = 0; i < row->count; i++)
        if (!row->operands[i].live) LIST_PUSH(arena, numbers, row->operands[i].value);
    Map places = {0};
    LIST_EACH (item, &order) {
        if ((*item)->op == OP_CONSTANT) continue;
        form = hash_mix(form, form_of_node(*item));
        map_put(arena, &places, (*item)->id, map_number((int)places.count + 1));
        for (int i = 0; i < (*item)->count; i++) {
            const Node *arg = (*item)->args[i];
            form = hash_mix(form, form_of_node(arg) + (uintptr_t)map_get(&places, arg->id));
            for (int k = 0; arg->op == OP_CONSTANT && k < arg->width; k++)
                LIST_PUSH(arena, numbers, arg->values[k]);
        }
    }
    for (int i = 0; i < row->count; i++) {
        const Node *node = row->operands[i].live;
        form = hash_mix(form, node ? (uintptr_t)map_get(&places, node->id) : 0);
    }
    return form;
}

static double number_at(const Instancing *instancing, const Prototype *prototype, int instance,
                        int column) {
    return instancing->numbers[prototype->instances.items[instance]][column];
}

static bool is_close(double a, double b) {
    return fabs(a - b) <= 3e-8 * fabs(a) + 1e-15;
}

// Whether a column is `base + sign * other` in every row.
static bool follows(const Instancing *instancing, const Prototype *prototype, int column,
                    Column model) {
    for (int i = 0; i < prototype->instances.count; i++) {
        double other = number_at(instancing, prototype, i, model.original);
        if (!is_close(number_at(instancing, prototype, i, column), model.base + model.step * other))
            return false;
    }
    return true;
}

// The bits that a column takes as steps from the model's base, or 0 if it does not lie on them.
static int bits_for_steps(const Instancing *instancing, const Prototype *prototype, int column,
                          Column model) {
    int bits = 1;
    for (int i = 0; i < prototype->instances.count; i++) {
        double value = number_at(instancing, prototype, i, column);
        double steps = rint((value - model.base) / model.step);
        if (steps > MAX_STEPS || !is_close(value, model.base + model.step * steps)) return 0;
        while (steps >= 1 << bits) bits++;
    }
    return bits;
}

static bool can_be_quantized(const Instancing *instancing, const Prototype *prototype, int column,
                             Column *quantized) {
    double low = INFINITY, high = -INFINITY, mean = 0;
    for (int i = 0; i < prototype->instances.count; i++) {
        double value = number_at(instancing, prototype, i, column);
        low = fmin(low, value);
        high = fmax(high, value);
        mean += fabs(value) / prototype->instances.count;
    }
    *quantized = (Column){COLUMN_STEPS, .bits = QUANTIZED_BITS, .base = low,
                          .step = (high - low) / ((1 << QUANTIZED_BITS) - 1)};
    return quantized->step <= COARSEST_QUANTIZED_STEP * mean;
}

static Column choose_column(const Instancing *instancing, const Prototype *prototype, int column,
                            bool is_quantized) {
    Column constant = {COLUMN_CONSTANT, .base = number_at(instancing, prototype, 0, column)};
    if (follows(instancing, prototype, column, constant)) return constant;
    for (int other = 0; other < column; other++)
        for (int sign = 1; sign >= -1; sign -= 2) {
            Column copy = {COLUMN_COPY, other, .step = sign};
            if (follows(instancing, prototype, column, copy)) return copy;
        }
    Column steps = {COLUMN_STEPS};
    for (int i = 0; i < prototype->instances.count; i++)
        steps.base = fmin(steps.base, floor(number_at(instancing, prototype, i, column)));
    for (int decimals = 0; decimals <= MAX_DECIMALS; decimals++) {
        steps.step = pow(10, -decimals);
        steps.bits = bits_for_steps(instancing, prototype, column, steps);
        if (steps.bits > 0) return steps;
    }
    if (is_quantized && can_be_quantized(instancing, prototype, column, &steps)) return steps;
    return (Column){COLUMN_FLOAT, .bits = WORD_BITS, .step = 1};
}

// Returns the first bit of a place in the first word that has room.
static int take_bits(Arena *arena, RowPlan *plan, int bits) {
    int word = 0;
    while (word < plan->taken.count && plan->taken.items[word] + bits > WORD_BITS) word++;
    if (word == plan->taken.count) LIST_PUSH(arena, &plan->taken, 0);
    plan->taken.items[word] += bits;
    return word * WORD_BITS + plan->taken.items[word] - bits;
}

static void widen(Arena *arena, RowPlan *plan, const RowPlan *other) {
    for (int i = 0; i < other->taken.count; i++) {
        if (i == plan->taken.count) LIST_PUSH(arena, &plan->taken, 0);
        if (other->taken.items[i] > plan->taken.items[i])
            plan->taken.items[i] = other->taken.items[i];
    }
}

// A row has one prototype, so prototypes may use the same bits. The result covers them all.
static RowPlan lay_out(Arena *arena, Instancing *instancing, RowPlan start) {
    RowPlan widest = {.is_quantized = start.is_quantized};
    widen(arena, &widest, &start);
    LIST_EACH (prototype, &instancing->prototypes) {
        RowPlan plan = {0};
        widen(arena, &plan, &start);
        prototype->columns = ARENA_ARRAY(arena, Column, prototype->column_count);
        for (int i = 0; i < prototype->column_count; i++) {
            Column *column = &prototype->columns[i];
            *column = choose_column(instancing, prototype, i, start.is_quantized);
            if (column->bits > 0) column->first_bit = take_bits(arena, &plan, column->bits);
        }
        widen(arena, &widest, &plan);
    }
    return widest;
}

// Prototypes are numbered in the order of their first rows.
static int prototype_index(Arena *arena, Map *known, uint64_t form) {
    if (!map_get(known, form)) map_put(arena, known, form, map_number((int)known->count + 1));
    return (int)(intptr_t)map_get(known, form) - 1;
}

Instancing instancing_group(Arena *arena, const Row *rows, int count, RowPlan *plan) {
    Instancing instancing = {rows, ARENA_ARRAY(arena, const double *, count),
                             ARENA_ARRAY(arena, int, count)};
    Numbers *numbers = ARENA_ARRAY(arena, Numbers, count);
    uint64_t *forms = ARENA_ARRAY(arena, uint64_t, count);
    Map sizes = {0}, known = {0};
    for (int i = 0; i < count; i++) {
        forms[i] = split_row(arena, &rows[i], &numbers[i]);
        instancing.numbers[i] = numbers[i].items;
        map_put(arena, &sizes, forms[i], map_number((int)(intptr_t)map_get(&sizes, forms[i]) + 1));
    }
    for (int i = 0; i < count; i++) {
        intptr_t members = (intptr_t)map_get(&sizes, forms[i]);
        if (!plan || numbers[i].count > MAX_COLUMNS_FOR_AN_INSTANCE * members)
            forms[i] ^= hash_bytes(numbers[i].items, (size_t)numbers[i].count * sizeof(double));
        instancing.prototype_of[i] = prototype_index(arena, &known, forms[i]);
    }
    instancing.prototypes.count = (int)known.count;
    instancing.prototypes.items = ARENA_ARRAY(arena, Prototype, instancing.prototypes.count);
    for (int i = 0; i < count; i++) {
        Prototype *prototype = &instancing.prototypes.items[instancing.prototype_of[i]];
        LIST_PUSH(arena, &prototype->instances, i);
        prototype->column_count = numbers[i].count;
    }
    RowPlan whole = lay_out(arena, &instancing, plan ? *plan : (RowPlan){0});
    if (plan) *plan = whole;
    return instancing;
}

void instancing_pack(const Instancing *instancing, int row, uint32_t *words) {
    const Prototype *prototype = &instancing->prototypes.items[instancing->prototype_of[row]];
    for (int i = 0; i < prototype->column_count; i++) {
        Column column = prototype->columns[i];
        double value = instancing->numbers[row][i];
        uint32_t *word = &words[column.first_bit / WORD_BITS];
        if (column.kind == COLUMN_FLOAT) memcpy(word, &(float){(float)value}, sizeof *word);
        if (column.kind != COLUMN_STEPS) continue;
        *word |= (uint32_t)rint((value - column.base) / column.step)
                 << column.first_bit % WORD_BITS;
    }
}

static const Node *stored_number(Block *block, Column column, const char *source) {
    Arena *arena = block->printer->arena;
    int index = column.first_bit / WORD_BITS;
    const char *word = arena_format(arena, "%s[%d].%c", source, index / 4, "xyzw"[index % 4]);
    return block_input(block, 1,
                       column.kind == COLUMN_FLOAT
                           ? arena_format(arena, "uintBitsToFloat(%s)", word)
                           : arena_format(arena, "%sbits_of(%s, %d, %d)", block->printer->prefix,
                                          word, column.first_bit % WORD_BITS, column.bits));
}

static const Node **column_nodes(const Prototype *prototype, Block *block, const char *source) {
    Graph *graph = block->printer->graph;
    const Node **nodes = ARENA_ARRAY(block->printer->arena, const Node *, prototype->column_count);
    for (int i = 0; i < prototype->column_count; i++) {
        Column column = prototype->columns[i];
        nodes[i] = ir_number(graph, column.base);
        if (column.kind == COLUMN_CONSTANT) continue;
        const Node *number = column.kind == COLUMN_COPY ? nodes[column.original]
                                                        : stored_number(block, column, source);
        number = column.step < 0
                     ? ir_op(graph, OP_NEG, number, NULL, NULL)
                     : ir_op(graph, OP_MUL, number, ir_number(graph, column.step), NULL);
        nodes[i] = ir_op(graph, OP_ADD, number, nodes[i], NULL);
    }
    return nodes;
}

// The nodes that take the place of the constants in some formulas.
static NodeList fill_holes(Graph *graph, NodeList live, const Node *const *columns) {
    Arena *arena = graph_arena(graph);
    NodeList order = ir_order(arena, live.items, live.count), holes = {0};
    LIST_EACH (node, &order)
        for (int i = 0; i < (*node)->count; i++) {
            const Node *arg = (*node)->args[i];
            if (arg->op != OP_CONSTANT) continue;
            const Node *hole = arg->is_boolean ? ir_boolean(graph, arg->values[0] != 0)
                                               : ir_vector(graph, columns, arg->width);
            LIST_PUSH(arena, &holes, hole);
            columns += arg->width;
        }
    return holes;
}

const Node **instancing_operands(const Instancing *instancing, const Prototype *prototype,
                                 Specializer *specializer, Block *block, const char *source,
                                 const Node *const *inputs) {
    Arena *arena = block->printer->arena;
    const Row *row = &instancing->rows[prototype->instances.items[0]];
    const Node **columns = column_nodes(prototype, block, source);
    NodeList live = live_operands(arena, row);
    NodeList holes = fill_holes(block->printer->graph, live, columns + row->count - live.count);
    const Node **formulas = specialize_with_holes(specializer, live, inputs, holes.items);
    const Node **operands = ARENA_ARRAY(arena, const Node *, row->count);
    for (int i = 0; i < row->count; i++)
        operands[i] = row->operands[i].live ? *formulas++ : *columns++;
    return operands;
}

const char *instancing_integer(const Instancing *instancing, int operand, Specializer *specializer,
                               Block *block, const char *source) {
    Block *inner = block_inside(block);
    const Node *number = instancing_operands(instancing, instancing->prototypes.items, specializer,
                                             inner, source, NULL)[operand];
    return arena_format(block->printer->arena, "int(%s)", block_write(inner, &number, 1)[0]);
}

static void write_case(const PrototypeChoice *choice, int index, Block *block, const char *lead) {
    const Prototype *prototype = &choice->instancing->prototypes.items[index];
    const char *result = choice->write(choice->context, prototype, block);
    text_line(block->text, "%s %s;", lead, result);
}

// The last prototype needs no test, so every compiler sees that the function returns.
void instancing_choose_by_row(const PrototypeChoice *choice, Block *block, const char *id,
                              const char *const *row_ids) {
    Arena *arena = block->printer->arena;
    int last = choice->instancing->prototypes.count - 1;
    for (int i = 0; i < last; i++) {
        Text test = {.arena = arena};
        LIST_EACH (row, &choice->instancing->prototypes.items[i].instances)
            text_add(&test, arena_format(arena, "%s%s == %s", test.chars.count ? " || " : "", id,
                                         row_ids[*row]));
        Block *inner = block_open(block);
        write_case(choice, i, inner, "return");
        block_close(block, inner, arena_format(arena, "if (%s)", text_string(&test)));
    }
    write_case(choice, last, block_inside(block), "return");
}

// Mesa makes a slow loop of a `switch`, and nests each `if` that returns inside the one before,
// which goes wrong on llvmpipe at a depth of 80. So these cases stand side by side.
void instancing_choose_by_index(const PrototypeChoice *choice, Block *block, const char *index) {
    if (choice->instancing->prototypes.count == 1) {
        write_case(choice, 0, block_inside(block), "return");
        return;
    }
    names_reserve(&block->names, "prototype result");
    text_line(block->text, "int prototype = %s;", index);
    text_line(block->text, "%s result;", choice->type);
    for (int i = 0; i < choice->instancing->prototypes.count; i++) {
        Block *inner = block_open(block);
        write_case(choice, i, inner, "result =");
        block_close(block, inner, arena_format(block->printer->arena, "if (prototype == %d)", i));
    }
    text_line(block->text, "return result;");
}
