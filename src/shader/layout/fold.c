// A fold is a chain of one operation, where each link takes the link before it and one member. A
// blend depends on the order of its members, so the lists keep that order; see cull_grid.h for how
// they are found. Reading a member from a table costs several times as much as having it in the
// code, so a fold is left as it is unless the lists are much shorter than it.
#include "shader/layout/fold.h"

#include <math.h>

#include "shader/layout/cull_grid.h"

enum { MIN_MEMBERS = 32, MAX_MEMBERS = (1 << FOLD_COUNT_BITS) - 1 };
// Members that hold rerolled loops read the table anyway, and gain from culling in any number.
enum { MIN_REROLLED_MEMBERS = 4, MIN_REROLLED_FOR_A_PROTOTYPE = 2 };
enum { TABLE_COST = 5, MIN_FOR_A_PROTOTYPE = 8 };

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

static void find_originals(Arena *arena, const Map *originals, Fold *fold) {
    LIST_EACH (member, &fold->members) {
        const Node *original = map_get(originals, (uintptr_t)*member);
        LIST_PUSH(arena, &fold->originals, original ? original : *member);
        fold->rerolled_count += original != NULL;
    }
}

static bool is_rerolled(const Fold *fold) {
    return fold->rerolled_count >= MIN_REROLLED_MEMBERS;
}

static void add_candidates(Arena *arena, const Map *originals, const Function *kernel, Box box,
                           Folds *folds) {
    NodeList order = ir_order(arena, kernel->results, kernel->result_count);
    Map still = still_nodes(arena, order), inner_links = {0};
    for (int i = order.count - 1; i >= 0; i--) {
        const Node *node = order.items[i];
        if (!is_link(node) || !map_get(&still, node->id)) continue;
        if (continues(node)) map_put(arena, &inner_links, node->args[0]->id, node);
        if (map_get(&inner_links, node->id)) continue;
        Fold fold = {kernel, node, members_of(arena, node), .grids = {{box}, {box}}};
        find_originals(arena, originals, &fold);
        if ((fold.members.count >= MIN_MEMBERS || is_rerolled(&fold)) &&
            fold.members.count <= MAX_MEMBERS)
            LIST_PUSH(arena, folds, fold);
    }
}

static Instancing group_operands(Arena *arena, const Operand *operands, int count, RowPlan *plan) {
    Row *rows = ARENA_ARRAY(arena, Row, count);
    for (int i = 0; i < count; i++) rows[i] = (Row){0, &operands[i], 1};
    return instancing_group(arena, rows, count, plan);
}

static void group_members(Arena *arena, Fold *fold) {
    int count = fold->members.count;
    Operand *shapes = ARENA_ARRAY(arena, Operand, count),
            *heads = ARENA_ARRAY(arena, Operand, count);
    RowPlan plan = {0};
    for (int i = 0; i < count; i++) shapes[i].live = fold->members.items[i];
    fold->shapes = group_operands(arena, shapes, count, &plan);
    for (int i = 0; i < count; i++) heads[i].value = fold->shapes.prototype_of[i];
    fold->heads = group_operands(arena, heads, count, &plan);
    fold->stride = instancing_stride(&plan);
    fold->id_bits = count <= UINT8_MAX ? 8 : 16;
}

// Divides a box, grown by a share of its longest side, into about `cell_count` cubes.
static FoldGrid cut_grid(Box box, double growth, int cell_count, int first_cell) {
    double longest = vec_greatest(box_size(&box)), volume = 1;
    FoldGrid grid = {.first_cell = first_cell};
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
static Lists cull_grids(CullGrid *cull, Fold *fold, Box box, int cell_count) {
    Lists lists = {0};
    for (int i = 0; i < FOLD_GRIDS; i++) {
        fold->grids[i] = i == 0 ? cut_grid(box, 0.4, cell_count / OUTER_SHARE, 1)
                                : cut_grid(box, 0.002, cell_count, lists.count);
        cull_grid_add_cells(cull, fold->grids[i].box, fold->grids[i].cells, &lists);
    }
    return lists;
}

static int listed_from(Lists lists, int first) {
    int count = 0;
    for (int i = first; i < lists.count; i++) count += lists.items[i].count;
    return count;
}

static void pack_rows(Arena *arena, Fold *fold, Words *table) {
    fold->first_row = table->count / 4;
    for (int i = 0; i < fold->members.count; i++) {
        int row = table->count;
        words_pad(arena, table, row + 4 * fold->stride);
        instancing_pack(&fold->shapes, i, table->items + row);
        instancing_pack(&fold->heads, i, table->items + row);
    }
}

// The cells, and after them the lists.
static Words pack_lists(Arena *arena, const Fold *fold, Lists lists) {
    Words words = {0};
    int in_a_word = 32 / fold->id_bits;
    words_pad(arena, &words, lists.count);
    for (int cell = 0; cell < lists.count; cell++) {
        Members list = lists.items[cell];
        int first = words.count;
        for (int i = 0; i < list.count; i++) {
            words_pad(arena, &words, first + i / in_a_word + 1);
            words.items[words.count - 1] |= (uint32_t)(list.items[i] + 1)
                                            << i % in_a_word * fold->id_bits;
        }
        words.items[cell] = (uint32_t)first << FOLD_COUNT_BITS | (uint32_t)(words.count - first);
    }
    words_pad(arena, &words, (words.count + 3) / 4 * 4);
    return words;
}

// Shrinks the grid until it fits in `room` words. If the rows alone do not fit, only a host with
// textures can run the shader, so the grid keeps its full size.
static bool build(Arena *arena, Fold *fold, Words *table, int room) {
    group_members(arena, fold);
    int count = fold->members.count, cell_count = CELLS_FOR_A_MEMBER * count;
    int min_sharing = is_rerolled(fold) ? MIN_REROLLED_FOR_A_PROTOTYPE : MIN_FOR_A_PROTOTYPE;
    if (fold->shapes.prototypes.count * min_sharing > count) return false;
    room -= 4 * fold->stride * count;
    CullGrid *cull = cull_grid_new(arena, fold->top, fold->originals);
    Box box = fold->grids[0].box;
    Lists lists;
    Words words;
    for (;;) {
        lists = cull_grids(cull, fold, box, cell_count);
        words = pack_lists(arena, fold, lists);
        if (words.count <= room || room <= 0 || cell_count <= MIN_CELLS) break;
        cell_count = (int)fmax(0.8 * cell_count * room / words.count, MIN_CELLS);
    }
    cull_grid_free(cull);
    int inner = fold->grids[FOLD_GRIDS - 1].first_cell;
    if (!is_rerolled(fold) &&
        TABLE_COST * listed_from(lists, inner) > count * (lists.count - inner))
        return false;
    pack_rows(arena, fold, table);
    fold->first_cell = table->count / 4;
    fold->length = words.count / 4;
    LIST_EACH (word, &words) LIST_PUSH(arena, table, *word);
    return true;
}

Folds fold_find(Arena *arena, const Scene *scene, const Map *originals, Words *table, int room) {
    Folds candidates = {0}, folds = {0};
    bool *is_seen = ARENA_ARRAY(arena, bool, scene->kernels.count);
    LIST_EACH (instance, &scene->instances) {
        Box box;
        if (is_seen[instance->distance] || !find_box(scene, instance, &box)) continue;
        is_seen[instance->distance] = true;
        add_candidates(arena, originals, scene->kernels.items[instance->distance].function, box,
                       &candidates);
    }
    LIST_EACH (fold, &candidates)
        if (build(arena, fold, table, room / candidates.count)) LIST_PUSH(arena, &folds, *fold);
    return folds;
}
