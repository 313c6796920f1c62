// The hierarchy is the one that the CPU builds for the parts that stay still. A branch is packed
// into one uvec4: the box as 16-bit steps on a grid, rounded outwards, and a word that holds its
// link, what it holds and its number of parts. The link of a leaf is its first part, and that of
// any other branch is where to go on if the box is missed. When a constant table would be slow to
// compile, leaves take several parts each.
#include "glsl/layout.h"

#include <math.h>

// Each part that is written out costs its own loop in every query, and that is only quicker than
// the hierarchy for a few.
enum { MOST_WRITTEN_PARTS = 12 };
// A driver copies the formulas of all parts into each of those loops before it drops the idle ones.
enum { MOST_COPIED_OPERATIONS = 40000, ALWAYS_WRITTEN_PARTS = 3 };
// In uvec4. Mesa's time to compile grows as the square of all constants, and is a second here.
enum { QUICK_CONSTANTS = 3000 };
enum { ROOM_FOR_PICTURES = 500, ROOM_IN_A_TEXTURE = 1 << 20 };
enum { GRID_STEPS = 0xffff, MOST_IN_A_LEAF = 4, HOLDS_SHIFT = 4, LINK_SHIFT = 8 };

typedef struct {
    Arena *arena;
    const Scene *scene;
    Layout *layout;
    bool is_hosted, is_rough;
    Hierarchy still;
    int *parts_before; // For each branch, and one more: the parts of the hierarchy that precede it.
} Builder;

int layout_holds(const Part *part) {
    return (part->is_glass ? HOLDS_GLASS : HOLDS_OPAQUE) | (part->glows ? HOLDS_GLOW : 0);
}

static void order_parts(Builder *builder) {
    const Scene *scene = builder->scene;
    Layout *layout = builder->layout;
    bool *is_still = ARENA_ARRAY(builder->arena, bool, scene->parts.count);
    builder->parts_before = ARENA_ARRAY(builder->arena, int, builder->still.count + 1);
    for (int i = 0; i < builder->still.count; i++) {
        int part = builder->still.branches[i].part;
        if (part >= 0) is_still[part] = true;
        builder->parts_before[i + 1] = builder->parts_before[i] + (part >= 0);
    }
    LIST_EACH (part, &scene->parts)
        if (!is_still[part - scene->parts.items] && !part->is_plane)
            LIST_PUSH(builder->arena, &layout->parts, part);
    layout->loose_count = layout->parts.count;
    for (int i = 0; i < builder->still.count; i++) {
        int part = builder->still.branches[i].part;
        if (part >= 0) LIST_PUSH(builder->arena, &layout->parts, &scene->parts.items[part]);
    }
    LIST_EACH (part, &scene->parts)
        if (part->is_plane) LIST_PUSH(builder->arena, &layout->parts, part);
}

// A box that is rounded outwards to short decimals takes half the room in a table.
static const Operand *round_box(Arena *arena, const Operand *exact) {
    Operand *place = arena_copy(arena, exact, ROW_OPERANDS * sizeof(Operand));
    for (int axis = 0; axis < 3; axis++) {
        Operand *low = &place[ROW_LOW + axis], *high = &place[ROW_HIGH + axis];
        double size = high->value - low->value;
        if (low->live || high->live || size <= 0 || size >= SCENE_ENDLESS) continue;
        double step = pow(10, floor(log10(size / 100)));
        low->value = floor(low->value / step) * step;
        high->value = ceil(high->value / step) * step;
    }
    return place;
}

static Row head_row(const Builder *builder, int id) {
    const Part *part = builder->layout->parts.items[id];
    Operand *head = ARENA_ARRAY(builder->arena, Operand, HEAD_COUNT);
    for (int i = 0; i < ASPECT_HEAD; i++) head[i].value = builder->layout->aspects[i].family_of[id];
    head[HEAD_HOLDS].value = layout_holds(part);
    head[HEAD_ORDER].value = part->is_glass ? (double)(part - builder->scene->parts.items) : 0;
    return (Row){0, head, HEAD_COUNT};
}

static Row row_of(const Builder *builder, Aspect aspect, int id) {
    const Scene *scene = builder->scene;
    const Part *part = builder->layout->parts.items[id];
    const Operand *row = scene->operands.items + part->row;
    int shape_count = scene->kernels.items[part->distance].operand_count;
    switch (aspect) {
    case ASPECT_PLACE:
        if (!builder->layout->has_table) return (Row){(uint64_t)id, row, ROW_OPERANDS};
        return (Row){part->is_endless, round_box(builder->arena, row), ROW_OPERANDS};
    case ASPECT_SHAPE: return (Row){(uint64_t)part->distance, row + ROW_OPERANDS, shape_count};
    case ASPECT_SURFACE:
        return (Row){(uint64_t)part->surface, row + ROW_OPERANDS + shape_count,
                     scene->kernels.items[part->surface].operand_count};
    default: return head_row(builder, id);
    }
}

static void group_rows(const Builder *builder) {
    Layout *layout = builder->layout;
    int count = layout->parts.count;
    RowPlan plan = {.is_rough = builder->is_rough};
    for (int aspect = 0; aspect < (layout->has_table ? ASPECT_COUNT : ASPECT_HEAD); aspect++) {
        Row *rows = ARENA_ARRAY(builder->arena, Row, count);
        for (int id = 0; id < count; id++) rows[id] = row_of(builder, (Aspect)aspect, id);
        layout->aspects[aspect] =
            family_group(builder->arena, rows, count, layout->has_table ? &plan : NULL);
    }
    layout->stride = family_stride(&plan);
}

static void pack_rows(const Builder *builder) {
    Layout *layout = builder->layout;
    for (int id = 0; id < layout->parts.count; id++) {
        for (int i = 0; i < 4 * layout->stride; i++) LIST_PUSH(builder->arena, &layout->table, 0);
        for (int aspect = 0; aspect < ASPECT_COUNT; aspect++)
            family_pack(&layout->aspects[aspect], id,
                        layout->table.items + 4 * layout->stride * id);
    }
}

static int parts_below(const Builder *builder, int branch) {
    return builder->parts_before[builder->still.branches[branch].skip] -
           builder->parts_before[branch];
}

// The branch that is kept after this one.
static int next_kept(const Builder *builder, int branch, int leaf_size) {
    bool is_leaf = parts_below(builder, branch) <= leaf_size;
    return is_leaf ? builder->still.branches[branch].skip : branch + 1;
}

// Gives each branch that is kept its new index, and returns how many there are.
static int number_branches(const Builder *builder, int leaf_size, int *indices) {
    int count = 0;
    for (int i = 0; i < builder->still.count; i = next_kept(builder, i, leaf_size))
        indices[i] = count++;
    return indices[builder->still.count] = count;
}

static void pack_box(const Builder *builder, Box box) {
    Layout *layout = builder->layout;
    for (int axis = 0; axis < 3; axis++) {
        double low = floor((box.low[axis] - layout->corner[axis]) / layout->cell[axis]);
        double high = ceil((box.high[axis] - layout->corner[axis]) / layout->cell[axis]);
        uint32_t word = (uint32_t)low | (uint32_t)fmin(high, GRID_STEPS) << 16;
        LIST_PUSH(builder->arena, &layout->table, word);
    }
}

static void pack_branches(const Builder *builder) {
    Layout *layout = builder->layout;
    const Branch *branches = builder->still.branches;
    int *indices = ARENA_ARRAY(builder->arena, int, builder->still.count + 1), leaf_size = 0;
    int room = (builder->is_hosted ? ROOM_IN_A_TEXTURE : QUICK_CONSTANTS) - layout->table.count / 4;
    do layout->branch_count = number_branches(builder, ++leaf_size, indices);
    while (layout->branch_count > room && leaf_size < MOST_IN_A_LEAF);
    for (int axis = 0; axis < 3 && builder->still.count > 0; axis++) {
        layout->corner[axis] = branches->box.low[axis];
        layout->cell[axis] =
            fmax(branches->box.high[axis] - layout->corner[axis], 1e-30) / GRID_STEPS;
    }
    for (int i = 0; i < builder->still.count; i = next_kept(builder, i, leaf_size)) {
        int count = parts_below(builder, i) <= leaf_size ? parts_below(builder, i) : 0;
        int link =
            count ? layout->loose_count + builder->parts_before[i] : indices[branches[i].skip];
        pack_box(builder, branches[i].box);
        uint32_t word = (uint32_t)link << LINK_SHIFT | branches[i].holds << HOLDS_SHIFT | count;
        LIST_PUSH(builder->arena, &layout->table, word);
    }
}

static void build_table(Builder *builder) {
    const Scene *scene = builder->scene;
    Frame *frame = frame_new(scene, 0, scene->width, scene->height);
    builder->still = frame->still;
    order_parts(builder);
    group_rows(builder);
    pack_rows(builder);
    pack_branches(builder);
    frame_free(frame);
}

static bool can_be_constant(const Scene *scene, const Part *part) {
    for (int i = 0; i < ROW_OPERANDS; i++)
        if (scene->operands.items[part->row + i].live) return false;
    return !part->is_plane && !part->is_glass;
}

static bool needs_table(const Scene *scene) {
    double operations = 0;
    LIST_EACH (part, &scene->parts)
        operations += scene->kernels.items[part->distance].function->size;
    int count = scene->parts.count;
    return count > MOST_WRITTEN_PARTS ||
           (count > ALWAYS_WRITTEN_PARTS && count * operations > MOST_COPIED_OPERATIONS);
}

static const Layout *build(Arena *arena, const Scene *scene, bool is_hosted, bool is_rough) {
    Builder builder = {arena, scene, ARENA_NEW(arena, Layout), is_hosted, is_rough};
    Layout *layout = builder.layout;
    LIST_EACH (part, &scene->parts) {
        layout->holds |= layout_holds(part);
        layout->has_endless |= part->is_endless && !part->is_plane;
    }
    layout->is_solo = scene->parts.count == 1 && can_be_constant(scene, scene->parts.items);
    layout->has_table = needs_table(scene);
    if (layout->has_table) {
        build_table(&builder);
    } else {
        LIST_EACH (part, &scene->parts) LIST_PUSH(arena, &layout->parts, part);
        group_rows(&builder);
    }
    int room = is_hosted ? ROOM_IN_A_TEXTURE : LAYOUT_MOST_CONSTANTS - ROOM_FOR_PICTURES;
    layout->chains = chain_find(arena, scene, &layout->table, 4 * room - layout->table.count);
    return layout;
}

const Layout *layout_new(Arena *arena, const Scene *scene, bool is_hosted) {
    const Layout *exact = build(arena, scene, is_hosted, false);
    if (is_hosted || exact->stride * exact->parts.count + exact->branch_count <= QUICK_CONSTANTS)
        return exact;
    const Layout *rough = build(arena, scene, is_hosted, true);
    return rough->stride < exact->stride ? rough : exact;
}
