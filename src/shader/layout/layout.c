// The BVH is a binary one over the instances that stay still. A node is packed
// into one uvec4: the box as 16-bit steps on a grid, rounded outwards, and a word that holds its
// link, what it holds and its number of instances. The link of a leaf is its first instance, and
// that of any other node is a skip pointer (Smits, "Efficiency Issues for Ray Tracing", 1998). When
// a constant table would be slow to compile, leaves take several instances each.
#include "shader/layout/layout.h"

#include <math.h>

#include "shader/layout/polyhedra.h"

// Each instance in the code has its own loop in every query, which beats the BVH only for a few.
enum { MAX_WRITTEN_INSTANCES = 12 };
// A driver inlines every instance's formula into each of those loops before it removes dead code.
enum { MAX_COPIED_OPERATIONS = 40000, ALWAYS_WRITTEN_INSTANCES = 3 };
// In uvec4. Mesa's time to compile grows as the square of all constants, and is a second here.
enum { QUICK_CONSTANTS = 3000 };
enum { USUAL_INSTANCE_ROOM = 4, ROOM_FOR_PICTURES = 500, ROOM_IN_A_TEXTURE = 1 << 20 };
enum { GRID_STEPS = 0xffff, MAX_IN_A_LEAF = 4, HOLDS_SHIFT = 4, LINK_SHIFT = 8 };

typedef struct {
    Arena *arena;
    const Scene *scene;
    Layout *layout;
    bool is_hosted, is_quantized;
    BinaryBvh still;
    int *instances_before; // For each node, and one more: the instances of the BVH that precede it.
} Builder;

int layout_holds(const Instance *instance) {
    return (instance->is_glass ? HOLDS_GLASS : HOLDS_OPAQUE) | (instance->glows ? HOLDS_GLOW : 0);
}

static void order_instances(Builder *builder) {
    const Scene *scene = builder->scene;
    Layout *layout = builder->layout;
    bool *is_still = ARENA_ARRAY(builder->arena, bool, scene->instances.count);
    builder->instances_before = ARENA_ARRAY(builder->arena, int, builder->still.count + 1);
    for (int i = 0; i < builder->still.count; i++) {
        int instance = builder->still.nodes[i].instance;
        if (instance >= 0) is_still[instance] = true;
        builder->instances_before[i + 1] = builder->instances_before[i] + (instance >= 0);
    }
    LIST_EACH (instance, &scene->instances)
        if (!is_still[instance - scene->instances.items] && !instance->is_plane)
            LIST_PUSH(builder->arena, &layout->instances, instance);
    layout->loose_count = layout->instances.count;
    for (int i = 0; i < builder->still.count; i++) {
        int instance = builder->still.nodes[i].instance;
        if (instance >= 0)
            LIST_PUSH(builder->arena, &layout->instances, &scene->instances.items[instance]);
    }
    LIST_EACH (instance, &scene->instances)
        if (instance->is_plane) LIST_PUSH(builder->arena, &layout->instances, instance);
}

// A box that is rounded outwards to short decimals takes half the room in a table.
static const Operand *round_box(Arena *arena, const Operand *exact) {
    Operand *place = arena_copy(arena, exact, DATA_OPERANDS * sizeof(Operand));
    for (int axis = 0; axis < 3; axis++) {
        Operand *low = &place[DATA_LOW + axis], *high = &place[DATA_HIGH + axis];
        double size = high->value - low->value;
        if (low->live || high->live || size <= 0 || size >= SCENE_ENDLESS) continue;
        double step = pow(10, floor(log10(size / 100)));
        low->value = floor(low->value / step) * step;
        high->value = ceil(high->value / step) * step;
    }
    return place;
}

static Row head_row(const Builder *builder, int id) {
    const Instance *instance = builder->layout->instances.items[id];
    Operand *head = ARENA_ARRAY(builder->arena, Operand, HEAD_COUNT);
    for (int i = 0; i < ASPECT_HEAD; i++)
        head[i].value = builder->layout->aspects[i].prototype_of[id];
    head[HEAD_HOLDS].value = layout_holds(instance);
    head[HEAD_ORDER].value =
        instance->is_glass ? (double)(instance - builder->scene->instances.items) : 0;
    return (Row){0, head, HEAD_COUNT};
}

static Row row_of(const Builder *builder, Aspect aspect, int id) {
    const Scene *scene = builder->scene;
    const Instance *instance = builder->layout->instances.items[id];
    const Operand *row = scene->operands.items + instance->data;
    int shape_count = scene->kernels.items[instance->distance].operand_count;
    switch (aspect) {
    case ASPECT_PLACE:
        if (!builder->layout->has_table) return (Row){(uint64_t)id, row, DATA_OPERANDS};
        return (Row){instance->is_endless, round_box(builder->arena, row), DATA_OPERANDS};
    case ASPECT_SHAPE: return (Row){(uint64_t)instance->distance, row + DATA_OPERANDS, shape_count};
    case ASPECT_SURFACE:
        return (Row){(uint64_t)instance->surface, row + DATA_OPERANDS + shape_count,
                     scene->kernels.items[instance->surface].operand_count};
    default: return head_row(builder, id);
    }
}

static void group_rows(const Builder *builder) {
    Layout *layout = builder->layout;
    int count = layout->instances.count;
    RowPlan plan = {.is_quantized = builder->is_quantized};
    for (int aspect = 0; aspect < (layout->has_table ? ASPECT_COUNT : ASPECT_HEAD); aspect++) {
        Row *rows = ARENA_ARRAY(builder->arena, Row, count);
        for (int id = 0; id < count; id++) rows[id] = row_of(builder, (Aspect)aspect, id);
        layout->aspects[aspect] =
            instancing_group(builder->arena, rows, count, layout->has_table ? &plan : NULL);
    }
    layout->stride = instancing_stride(&plan);
}

static void pack_rows(const Builder *builder) {
    Layout *layout = builder->layout;
    int words = 4 * layout->stride;
    words_pad(builder->arena, &layout->table, words * layout->instances.count);
    for (int id = 0; id < layout->instances.count; id++)
        for (int aspect = 0; aspect < ASPECT_COUNT; aspect++)
            instancing_pack(&layout->aspects[aspect], id, layout->table.items + words * id);
}

static int instances_below(const Builder *builder, int node) {
    return builder->instances_before[builder->still.nodes[node].skip] -
           builder->instances_before[node];
}

// The node that is kept after this one.
static int next_kept(const Builder *builder, int node, int leaf_size) {
    bool is_leaf = instances_below(builder, node) <= leaf_size;
    return is_leaf ? builder->still.nodes[node].skip : node + 1;
}

// Gives each node that is kept its new index, and returns how many there are.
static int number_nodes(const Builder *builder, int leaf_size, int *indices) {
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

static void pack_nodes(const Builder *builder) {
    Layout *layout = builder->layout;
    const BvhNode *nodes = builder->still.nodes;
    int *indices = ARENA_ARRAY(builder->arena, int, builder->still.count + 1), leaf_size = 0;
    int room = (builder->is_hosted ? ROOM_IN_A_TEXTURE : QUICK_CONSTANTS) - layout->table.count / 4;
    do layout->node_count = number_nodes(builder, ++leaf_size, indices);
    while (layout->node_count > room && leaf_size < MAX_IN_A_LEAF);
    for (int axis = 0; axis < 3 && builder->still.count > 0; axis++) {
        layout->corner[axis] = nodes->box.low[axis];
        layout->cell[axis] = fmax(nodes->box.high[axis] - layout->corner[axis], 1e-30) / GRID_STEPS;
    }
    for (int i = 0; i < builder->still.count; i = next_kept(builder, i, leaf_size)) {
        int count = instances_below(builder, i) <= leaf_size ? instances_below(builder, i) : 0;
        int link =
            count ? layout->loose_count + builder->instances_before[i] : indices[nodes[i].skip];
        pack_box(builder, nodes[i].box);
        uint32_t word = (uint32_t)link << LINK_SHIFT | nodes[i].holds << HOLDS_SHIFT | count;
        LIST_PUSH(builder->arena, &layout->table, word);
    }
}

static void build_table(Builder *builder) {
    const Scene *scene = builder->scene;
    Frame *frame = frame_new(scene, 0, scene->width, scene->height, NULL);
    builder->still = bvh_binary(&frame->still, builder->arena);
    order_instances(builder);
    group_rows(builder);
    pack_rows(builder);
    pack_nodes(builder);
    frame_free(frame);
}

static bool can_be_constant(const Scene *scene, const Instance *instance) {
    for (int i = 0; i < DATA_OPERANDS; i++)
        if (scene->operands.items[instance->data + i].live) return false;
    return !instance->is_plane && !instance->is_glass;
}

static bool needs_table(const Scene *scene) {
    double operations = 0;
    LIST_EACH (instance, &scene->instances)
        operations += scene->kernels.items[instance->distance].function->size;
    int count = scene->instances.count;
    return count > MAX_WRITTEN_INSTANCES ||
           (count > ALWAYS_WRITTEN_INSTANCES && count * operations > MAX_COPIED_OPERATIONS);
}

static Layout *build(Arena *arena, const Scene *scene, bool is_hosted, bool is_quantized) {
    Builder builder = {arena, scene, ARENA_NEW(arena, Layout), is_hosted, is_quantized};
    Layout *layout = builder.layout;
    layout->scene = scene;
    LIST_EACH (instance, &scene->instances) {
        layout->holds |= layout_holds(instance);
        layout->has_endless |= instance->is_endless && !instance->is_plane;
    }
    layout->is_solo = scene->instances.count == 1 && can_be_constant(scene, scene->instances.items);
    layout->has_table = needs_table(scene);
    if (layout->has_table) {
        build_table(&builder);
    } else {
        LIST_EACH (instance, &scene->instances) LIST_PUSH(arena, &layout->instances, instance);
        group_rows(&builder);
    }
    return layout;
}

static Layout *place_instances(Arena *arena, const Scene *scene, bool is_hosted) {
    Layout *exact = build(arena, scene, is_hosted, false);
    if (is_hosted || exact->stride * exact->instances.count + exact->node_count <= QUICK_CONSTANTS)
        return exact;
    Layout *quantized = build(arena, scene, is_hosted, true);
    return quantized->stride < exact->stride ? quantized : exact;
}

// In words. Folds come before the instances are placed, so the room that those take is a guess.
static int room_for_folds(const Reroller *reroller, bool is_hosted) {
    const Scene *scene = reroller->scene;
    int room = 4 * (is_hosted ? ROOM_IN_A_TEXTURE : LAYOUT_MAX_CONSTANTS - ROOM_FOR_PICTURES);
    LIST_EACH (loop, &reroller->loops) room -= loop->numbers.count;
    return needs_table(scene) ? room - 4 * USUAL_INSTANCE_ROOM * scene->instances.count : room;
}

static void add_folds(Arena *arena, Layout *layout, Folds folds, Words words) {
    LIST_EACH (fold, &folds) {
        fold->first_row += layout->table.count / 4;
        fold->first_cell += layout->table.count / 4;
    }
    layout->folds = folds;
    LIST_EACH (word, &words) LIST_PUSH(arena, &layout->table, *word);
}

static void add_loops(Arena *arena, Layout *layout, const Reroller *reroller) {
    layout->loops = reroller->loops.items;
    layout->loop_count = reroller->loops.count;
    layout->first_loop_row = layout->table.count / 4;
    LIST_EACH (loop, &reroller->loops) {
        int first = layout->table.count;
        words_pad(arena, &layout->table, first + loop->numbers.count);
        if (loop->numbers.count > 0)
            memcpy(layout->table.items + first, loop->numbers.items,
                   loop->numbers.count * sizeof(float));
    }
}

// A cull grid is better than a plain loop, so folds get the first choice of the chains they can
// take.
const Layout *layout_new(Arena *arena, const Scene *scene, bool is_hosted) {
    Reroller reroller = {scene, graph_new(arena)};
    Map folded = {0};
    reroll(&reroller, CHAIN_OF_CALLS, &folded);
    Words words = {0};
    Folds folds = fold_find(arena, reroller.scene, &reroller.originals, &words,
                            room_for_folds(&reroller, is_hosted));
    LIST_EACH (fold, &folds) map_put(arena, &folded, (uintptr_t)fold->kernel, fold);
    reroll(&reroller, CHAIN_OF_OPERATIONS, &folded);
    Layout *layout = place_instances(arena, reroller.scene, is_hosted);
    add_folds(arena, layout, folds, words);
    add_loops(arena, layout, &reroller);
    if (is_hosted) polyhedra_add_to_table(arena, layout);
    return layout;
}
