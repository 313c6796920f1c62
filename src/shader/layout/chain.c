// A fold is a chain of one operation, where each link takes the link before it and one member. A
// blend depends on the order of its members, so the lists keep that order; see cull_grid.h for how
// they are found. Reading a member from a table costs several times as much as having it in the
// code, so a chain is left as it is unless the lists are much shorter than it.
#include "shader/layout/chain.h"

#include <math.h>

#include "shader/layout/cull_grid.h"

enum { MIN_MEMBERS = 32, MAX_MEMBERS = (1 << CHAIN_COUNT_BITS) - 1 };
enum { TABLE_COST = 5, MIN_IN_A_FAMILY = 8 };

// More cells make the lists little shorter. The outer grid has a share of the inner one's cells.
enum { CELLS_FOR_A_MEMBER = 12, MIN_CELLS = 64, OUTER_SHARE = 16 };

static bool is_link(const Node *node) {
    if (node->op == OP_BLEND) return node->width == 1 && node->args[2]->op == OP_CONSTANT;
    return node->width == 1 && (node->op == OP_MIN || node->op == OP_MAX);
}

static bool continues(const Node *link) {
    const Node *before = link->args[0];
    return before->op == link->op && is_link(before) &&
           (link->op != OP_BLEND || before->args[2]->values[0] == link->args[2]->values[0]);
}

static NodeList members_of(Arena *arena, const Node *top) {
    int count = 2;
    for (const Node *link = top; continues(link); link = link->args[0]) count++;
    NodeList members = {ARENA_ARRAY(arena, const Node *, count), count, count};
    for (; count > 1; top = top->args[0]) members.items[--count] = top->args[1];
    members.items[0] = top;
    return members;
}

// The nodes that depend on the point and on nothing else.
static Map still_nodes(Arena *arena, NodeList order) {
    Map still = {0};
    LIST_EACH (item, &order) {
        const Node *node = *item;
        bool is_still = !(node->varies & ~VARIES_POINT) && (node->op != OP_INPUT || !node->index);
        for (int i = 0; i < node->count; i++)
            is_still &= map_get(&still, node->args[i]->id) != NULL;
        if (is_still) map_put(arena, &still, node->id, node);
    }
    return still;
}

// The instance's box, if it is constant and has an end.
static bool find_box(const Scene *scene, const Instance *instance, Box *box) {
    const Operand *row = scene->operands.items + instance->data;
    for (int axis = 0; axis < 3; axis++) {
        Operand low = row[DATA_LOW + axis], high = row[DATA_HIGH + axis];
        if (low.live || high.live || !(low.value < high.value)) return false;
        box->low[axis] = (float)low.value;
        box->high[axis] = (float)high.value;
    }
    return !instance->is_endless;
}

static void add_candidates(Arena *arena, const Function *kernel, Box box, Chains *chains) {
    NodeList order = ir_order(arena, kernel->results, kernel->result_count);
    Map still = still_nodes(arena, order), inner_links = {0};
    for (int i = order.count - 1; i >= 0; i--) {
        const Node *node = order.items[i];
        if (!is_link(node) || !map_get(&still, node->id)) continue;
        if (continues(node)) map_put(arena, &inner_links, node->args[0]->id, node);
        if (map_get(&inner_links, node->id)) continue;
        Chain chain = {node, members_of(arena, node), .grids = {{box}, {box}}};
        if (chain.members.count >= MIN_MEMBERS && chain.members.count <= MAX_MEMBERS)
            LIST_PUSH(arena, chains, chain);
    }
}

static Grouping group_operands(Arena *arena, const Operand *operands, int count, RowPlan *plan) {
    Row *rows = ARENA_ARRAY(arena, Row, count);
    for (int i = 0; i < count; i++) rows[i] = (Row){0, &operands[i], 1};
    return family_group(arena, rows, count, plan);
}

static void group_members(Arena *arena, Chain *chain) {
    int count = chain->members.count;
    Operand *shapes = ARENA_ARRAY(arena, Operand, count),
            *heads = ARENA_ARRAY(arena, Operand, count);
    RowPlan plan = {0};
    for (int i = 0; i < count; i++) shapes[i].live = chain->members.items[i];
    chain->shapes = group_operands(arena, shapes, count, &plan);
    for (int i = 0; i < count; i++) heads[i].value = chain->shapes.family_of[i];
    chain->heads = group_operands(arena, heads, count, &plan);
    chain->stride = family_stride(&plan);
    chain->id_bits = count <= UINT8_MAX ? 8 : 16;
}

// Cuts a box, grown by a share of its longest side, into about so many cubes.
static ChainGrid cut_grid(Box box, double growth, int cell_count, int first_cell) {
    double longest = 0, volume = 1;
    for (int axis = 0; axis < 3; axis++) longest = fmax(longest, box.high[axis] - box.low[axis]);
    ChainGrid grid = {.first_cell = first_cell};
    for (int axis = 0; axis < 3; axis++) {
        grid.box.low[axis] = box.low[axis] - (float)(growth * longest);
        grid.box.high[axis] = box.high[axis] + (float)(growth * longest);
        volume *= grid.box.high[axis] - grid.box.low[axis];
    }
    for (int axis = 0; axis < 3; axis++) {
        double size = grid.box.high[axis] - grid.box.low[axis];
        grid.cells[axis] = (int)fmax(rint(size / cbrt(volume / cell_count)), 1);
    }
    return grid;
}

// Rays only look for hits inside the instance's box. The outer grid serves shadows and occlusion.
static Lists sift_grids(Arena *arena, Sieve *sieve, Chain *chain, Box box, int cell_count) {
    Lists lists = {0};
    LIST_PUSH(arena, &lists, sieve_everything(sieve));
    for (int i = 0; i < CHAIN_GRIDS; i++) {
        chain->grids[i] = i == 0 ? cut_grid(box, 0.4, cell_count / OUTER_SHARE, lists.count)
                                 : cut_grid(box, 0.002, cell_count, lists.count);
        sieve_grid(sieve, chain->grids[i].box, chain->grids[i].cells, &lists);
    }
    return lists;
}

static int listed_from(Lists lists, int first) {
    int count = 0;
    for (int i = first; i < lists.count; i++) count += lists.items[i].count;
    return count;
}

static void pad(Arena *arena, Words *table, int count) {
    while (table->count < count) LIST_PUSH(arena, table, 0);
}

static void pack_rows(Arena *arena, Chain *chain, Words *table) {
    chain->first_row = table->count / 4;
    for (int i = 0; i < chain->members.count; i++) {
        int row = table->count;
        pad(arena, table, row + 4 * chain->stride);
        family_pack(&chain->shapes, i, table->items + row);
        family_pack(&chain->heads, i, table->items + row);
    }
}

// The cells, and after them the lists.
static Words pack_lists(Arena *arena, const Chain *chain, Lists lists) {
    Words words = {0};
    int in_a_word = 32 / chain->id_bits;
    pad(arena, &words, lists.count);
    for (int cell = 0; cell < lists.count; cell++) {
        Members list = lists.items[cell];
        int first = words.count;
        for (int i = 0; i < list.count; i++) {
            pad(arena, &words, first + i / in_a_word + 1);
            words.items[words.count - 1] |= (uint32_t)(list.items[i] + 1)
                                            << i % in_a_word * chain->id_bits;
        }
        words.items[cell] = (uint32_t)first << CHAIN_COUNT_BITS | (uint32_t)(words.count - first);
    }
    pad(arena, &words, (words.count + 3) / 4 * 4);
    return words;
}

// Takes as many cells as fit. A chain whose rows alone overrun the room is only of use to a host
// with textures, and gets all the cells that it wants.
static bool build(Arena *arena, Chain *chain, Words *table, int room) {
    group_members(arena, chain);
    int count = chain->members.count, cell_count = CELLS_FOR_A_MEMBER * count;
    if (chain->shapes.families.count * MIN_IN_A_FAMILY > count) return false;
    room -= 4 * chain->stride * count;
    Sieve *sieve = sieve_new(arena, chain->top, chain->members);
    Box box = chain->grids[0].box;
    Lists lists;
    Words words;
    for (;;) {
        lists = sift_grids(arena, sieve, chain, box, cell_count);
        words = pack_lists(arena, chain, lists);
        if (words.count <= room || room <= 0 || cell_count <= MIN_CELLS) break;
        cell_count = (int)fmax(0.8 * cell_count * room / words.count, MIN_CELLS);
    }
    sieve_free(sieve);
    int inner = chain->grids[CHAIN_GRIDS - 1].first_cell;
    if (TABLE_COST * listed_from(lists, inner) > count * (lists.count - inner)) return false;
    pack_rows(arena, chain, table);
    chain->first_cell = table->count / 4;
    chain->length = words.count / 4;
    LIST_EACH (word, &words) LIST_PUSH(arena, table, *word);
    return true;
}

Chains chain_find(Arena *arena, const Scene *scene, Words *table, int room) {
    Chains candidates = {0}, chains = {0};
    bool *is_seen = ARENA_ARRAY(arena, bool, scene->kernels.count);
    LIST_EACH (instance, &scene->instances) {
        Box box;
        if (is_seen[instance->distance] || !find_box(scene, instance, &box)) continue;
        is_seen[instance->distance] = true;
        add_candidates(arena, scene->kernels.items[instance->distance].function, box, &candidates);
    }
    LIST_EACH (chain, &candidates)
        if (build(arena, chain, table, room / candidates.count)) LIST_PUSH(arena, &chains, *chain);
    return chains;
}
