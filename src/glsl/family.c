// Constant arrays are scarce and slow to compile, so a table holds as little as it can: no column
// that is the same in every row, none that repeats another, and only 16 bits for a column of short
// decimals. No value changes by more than a float's rounding.
#include "glsl/family.h"

#include <math.h>

// A family that has more columns than this for each member would widen the table for little gain.
enum { MOST_COLUMNS_FOR_A_MEMBER = 8 };
// Mesa makes a loop of a `switch`, which is slow. But it nests each `if` that returns inside the
// one before, and llvmpipe goes wrong at a depth of 80.
enum { MOST_IFS = 16 };
enum { NARROW_MOST = 0xffff, NARROW_MOST_DECIMALS = 6 };

typedef LIST(double) Numbers;

static NodeList live_operands(Arena *arena, const Row *row) {
    NodeList live = {0};
    for (int i = 0; i < row->count; i++)
        if (row->operands[i].live) LIST_PUSH(arena, &live, row->operands[i].live);
    return live;
}

// What a node is, apart from its arguments.
static uint64_t node_kind(const Node *node) {
    uint64_t kind = hash_mix((uint64_t)node->op << 8 | node->width, (uint64_t)node->index);
    if (node->op == OP_CONSTANT) return node->is_boolean ? kind + 1 + (node->values[0] != 0) : kind;
    if (node->op == OP_SWIZZLE) return hash_mix(kind, hash_bytes(node->lanes, node->width));
    if (node->op == OP_TEXTURE) return hash_mix(kind, (uintptr_t)node->texture);
    if (node->op == OP_CALL || node->op == OP_LOOP)
        return hash_mix(kind, (uintptr_t)node->function);
    return kind;
}

// Lists a row's numbers: its plain operands, and then the constants in its formulas, in the order
// of `tidy_with_holes`. Returns a hash of everything else.
static uint64_t split_row(Arena *arena, const Row *row, Numbers *numbers) {
    NodeList live = live_operands(arena, row);
    NodeList order = live.count ? formula_order(arena, live.items, live.count) : live;
    uint64_t form = hash_mix(1, row->key);
    for (int i = 0; i < row->count; i++)
        if (!row->operands[i].live) LIST_PUSH(arena, numbers, row->operands[i].value);
    Map places = {0};
    LIST_EACH (item, &order) {
        if ((*item)->op == OP_CONSTANT) continue;
        form = hash_mix(form, node_kind(*item));
        map_put(arena, &places, (*item)->id, map_number((int)places.count + 1));
        for (int i = 0; i < (*item)->count; i++) {
            const Node *arg = (*item)->args[i];
            form = hash_mix(form, node_kind(arg) + (uintptr_t)map_get(&places, arg->id));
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

static double number_at(const Grouping *grouping, const Family *family, int member, int column) {
    return grouping->numbers[family->members.items[member]][column];
}

static bool is_close(double a, double b) {
    return fabs(a - b) <= 3e-8 * fabs(a) + 1e-15;
}

// Whether a column is `base + sign * other` in every row.
static bool follows(const Grouping *grouping, const Family *family, int column, Column model) {
    for (int i = 0; i < family->members.count; i++) {
        double other = number_at(grouping, family, i, model.place);
        if (!is_close(number_at(grouping, family, i, column), model.base + model.step * other))
            return false;
    }
    return true;
}

static bool fits_steps(const Grouping *grouping, const Family *family, int column, Column model) {
    for (int i = 0; i < family->members.count; i++) {
        double value = number_at(grouping, family, i, column);
        double steps = rint((value - model.base) / model.step);
        if (steps > NARROW_MOST || !is_close(value, model.base + model.step * steps)) return false;
    }
    return true;
}

static Column choose_column(const Grouping *grouping, const Family *family, int column) {
    Column constant = {COLUMN_CONSTANT, .base = number_at(grouping, family, 0, column)};
    if (follows(grouping, family, column, constant)) return constant;
    for (int other = 0; other < column; other++)
        for (int sign = 1; sign >= -1; sign -= 2) {
            Column copy = {COLUMN_COPY, other, .step = sign};
            if (follows(grouping, family, column, copy)) return copy;
        }
    Column narrow = {COLUMN_NARROW};
    for (int i = 0; i < family->members.count; i++)
        narrow.base = fmin(narrow.base, floor(number_at(grouping, family, i, column)));
    for (int decimals = 0; decimals <= NARROW_MOST_DECIMALS; decimals++) {
        narrow.step = pow(10, -decimals);
        if (fits_steps(grouping, family, column, narrow)) return narrow;
    }
    return (Column){COLUMN_WIDE, .step = 1};
}

// Returns how many words the family stores. The wide columns come first, to stay on whole words.
static int lay_out(Arena *arena, const Grouping *grouping, Family *family) {
    family->columns = ARENA_ARRAY(arena, Column, family->column_count);
    for (int i = 0; i < family->column_count; i++)
        family->columns[i] = choose_column(grouping, family, i);
    int halves = 0;
    for (int size = 2; size >= 1; size--)
        for (int i = 0; i < family->column_count; i++) {
            if (family->columns[i].kind != (size == 2 ? COLUMN_WIDE : COLUMN_NARROW)) continue;
            family->columns[i].place = 2 * grouping->first_word + halves;
            halves += size;
        }
    return (halves + 1) / 2;
}

static void join_family(Arena *arena, Grouping *grouping, Map *known, uint64_t form, int row) {
    if (!map_get(known, form)) {
        LIST_PUSH(arena, &grouping->families, (Family){0});
        map_put(arena, known, form, map_number(grouping->families.count));
    }
    grouping->family_of[row] = (int)(intptr_t)map_get(known, form) - 1;
    LIST_PUSH(arena, &grouping->families.items[grouping->family_of[row]].members, row);
}

Grouping family_group(Arena *arena, const Row *rows, int count, bool has_table, int first_word) {
    Grouping grouping = {rows, ARENA_ARRAY(arena, const double *, count),
                         ARENA_ARRAY(arena, int, count), .first_word = first_word};
    Numbers *numbers = ARENA_ARRAY(arena, Numbers, count);
    uint64_t *forms = ARENA_ARRAY(arena, uint64_t, count);
    Map sizes = {0}, known = {0};
    for (int i = 0; i < count; i++) {
        forms[i] = split_row(arena, &rows[i], &numbers[i]);
        grouping.numbers[i] = numbers[i].items;
        map_put(arena, &sizes, forms[i], map_number((int)(intptr_t)map_get(&sizes, forms[i]) + 1));
    }
    for (int i = 0; i < count; i++) {
        intptr_t members = (intptr_t)map_get(&sizes, forms[i]);
        if (!has_table || numbers[i].count > MOST_COLUMNS_FOR_A_MEMBER * members)
            forms[i] ^= hash_bytes(numbers[i].items, (size_t)numbers[i].count * sizeof(double));
        join_family(arena, &grouping, &known, forms[i], i);
        grouping.families.items[grouping.family_of[i]].column_count = numbers[i].count;
    }
    LIST_EACH (family, &grouping.families) {
        int words = lay_out(arena, &grouping, family);
        if (words > grouping.word_count) grouping.word_count = words;
    }
    return grouping;
}

void family_pack(const Grouping *grouping, int row, uint32_t *words) {
    const Family *family = &grouping->families.items[grouping->family_of[row]];
    for (int i = 0; i < family->column_count; i++) {
        Column column = family->columns[i];
        double value = grouping->numbers[row][i];
        if (column.kind == COLUMN_WIDE) memcpy(&words[column.place / 2], &(float){(float)value}, 4);
        if (column.kind != COLUMN_NARROW) continue;
        uint32_t steps = (uint32_t)rint((value - column.base) / column.step);
        words[column.place / 2] |= steps << column.place % 2 * 16;
    }
}

static const Node *stored_number(Block *block, Column column, const char *source) {
    const char *reader = column.kind == COLUMN_WIDE ? "uintBitsToFloat"
                         : column.place % 2         ? "upper"
                                                    : "lower";
    int word = column.place / 2;
    return block_input(block, 1,
                       arena_format(block->printer->arena, "%s(%s[%d].%c)", reader, source,
                                    word / 4, "xyzw"[word % 4]));
}

static const Node **column_nodes(const Family *family, Block *block, const char *source) {
    Graph *graph = block->printer->graph;
    const Node **nodes = ARENA_ARRAY(block->printer->arena, const Node *, family->column_count);
    for (int i = 0; i < family->column_count; i++) {
        Column column = family->columns[i];
        nodes[i] = formula_number(graph, column.base);
        if (column.kind == COLUMN_CONSTANT) continue;
        const Node *number =
            column.kind == COLUMN_COPY ? nodes[column.place] : stored_number(block, column, source);
        number = column.step < 0
                     ? formula_op(graph, OP_NEG, number, NULL, NULL)
                     : formula_op(graph, OP_MUL, number, formula_number(graph, column.step), NULL);
        nodes[i] = formula_op(graph, OP_ADD, number, nodes[i], NULL);
    }
    return nodes;
}

// The nodes that take the place of the constants in some formulas.
static NodeList fill_holes(Graph *graph, NodeList live, const Node *const *columns) {
    Arena *arena = graph_arena(graph);
    NodeList order = formula_order(arena, live.items, live.count), holes = {0};
    LIST_EACH (node, &order)
        for (int i = 0; i < (*node)->count; i++) {
            const Node *arg = (*node)->args[i];
            if (arg->op != OP_CONSTANT) continue;
            const Node *hole = arg->is_boolean ? formula_boolean(graph, arg->values[0] != 0)
                                               : formula_vector(graph, columns, arg->width);
            LIST_PUSH(arena, &holes, hole);
            columns += arg->width;
        }
    return holes;
}

const Node **family_operands(const Grouping *grouping, const Family *family, Tidy *tidy,
                             Block *block, const char *source, const Node *const *inputs) {
    Arena *arena = block->printer->arena;
    const Row *row = &grouping->rows[family->members.items[0]];
    const Node **columns = column_nodes(family, block, source);
    NodeList live = live_operands(arena, row);
    NodeList holes = fill_holes(block->printer->graph, live, columns + row->count - live.count);
    const Node **formulas = tidy_with_holes(tidy, live, inputs, holes.items);
    const Node **operands = ARENA_ARRAY(arena, const Node *, row->count);
    for (int i = 0; i < row->count; i++)
        operands[i] = row->operands[i].live ? *formulas++ : *columns++;
    return operands;
}

static const char *case_head(Arena *arena, const Grouping *grouping, int index,
                             const char *selector, bool by_row) {
    const Family *family = &grouping->families.items[index];
    bool is_switch = grouping->families.count > MOST_IFS;
    Text head = {.arena = arena};
    for (int i = 0; i < (by_row ? family->members.count : 1); i++) {
        int value = by_row ? family->members.items[i] : index;
        if (i > 0) text_add(&head, is_switch ? " " : " || ");
        text_add(&head, is_switch ? arena_format(arena, "case %d:", value)
                                  : arena_format(arena, "%s == %d", selector, value));
    }
    return is_switch ? text_string(&head) : arena_format(arena, "if (%s)", text_string(&head));
}

// The last family needs no test, so every compiler sees that the function returns.
void family_switch(const Grouping *grouping, Block *block, const char *selector, bool by_row,
                   FamilyWriter *write, void *context) {
    int last = grouping->families.count - 1;
    bool is_switch = grouping->families.count > MOST_IFS;
    if (!by_row && last > 0) {
        text_line(block->text, "int family = %s;", selector);
        names_reserve(&block->names, selector = "family");
    }
    if (is_switch) text_line(block->text, "switch (%s) {", selector);
    for (int i = 0; i < last; i++) {
        Block *inner = block_open(block);
        write(context, &grouping->families.items[i], inner);
        block_close(block, inner, case_head(block->printer->arena, grouping, i, selector, by_row));
    }
    if (is_switch) text_line(block->text, "}");
    write(context, &grouping->families.items[last], block_inside(block));
}
