#include "cpu/tape/atlas.h"

#include <math.h>

#include "base/map.h"
#include "cpu/jit/assembly.h"

// Sorting points costs so much that a shorter formula gains nothing.
#define SHORTEST_MAPPED 1200.0F
#define SHORTEST_SPLIT 300.0F

// A chart must save this much, and cost at most this share of the one that it replaces.
#define LEAST_SAVING 300.0F
#define LONGEST_SHARE 0.4F

// A cell keeps its parent's formula unless its own costs less than this share.
#define LONGEST_KEPT 0.9F

// The first two are in runs of the formula on one vector.
#define SPLIT_COST 300.0F
#define COMPILE_COST 1200.0F
#define FIXED_COMPILE_COST 200000.0F

enum { MIN_CHOICES = 4, SPARE_SLOTS = 16, CHILDREN = 8, LARGEST_SIZE = 64 << 20 };

// Cells overlap by this share of their side, which is far more than rounding moves a place.
#define OVERLAP 0.01F

typedef struct {
    int position;
    Settled side;
} Ruling;

// A pruned formula. Cells in which the same terms are left share one.
typedef struct Variant {
    const struct Variant *parent;
    Ruling *rulings; // The choices that it settles beyond those of its parent.
    int ruling_count;
    const Tape *steps;  // To be run on intervals.
    int chart;          // Or NO_CHART.
    float cost, missed; // The second is what a chart of it would have saved so far.
} Variant;

enum { NO_CHART = -1 };

typedef struct {
    Variant *variant;
    Cube cube;
    float spent;
} Cell;

typedef struct Growth {
    Arena *arena;
    Nursery *nursery;
    const Tape *whole;
    const float *operands, *constants;
    size_t size;        // As the nursery has counted it.
    Assembly *assembly; // These two are made for the first compiling.
    const Usage *usage;
    Map variants;
    LIST(Cell) cells;
} Growth;

static float cost_of_step(const Step *step) {
    switch (step->code) {
    case CODE_COPY: return 0;
    case CODE_ABS_SUB: return 2;
    case OP_DIV:
    case OP_SQRT: return 4;
    case OP_BLEND:
    case CODE_LENGTH2:
    case CODE_LENGTH3: return 7;
    case OP_HASH:
    case OP_SIN:
    case OP_COS:
    case OP_EXP2:
    case OP_LOG2: return 12;
    case OP_ASIN:
    case OP_ATAN2: return 25;
    case OP_TEXTURE: return 200;
    default: return 1;
    }
}

static float cost_of(const Tape *tape) {
    float cost = 0;
    for (int i = 0; i < tape->length; i++) cost += cost_of_step(&tape->steps[i]);
    return cost;
}

bool atlas_suits(const Tape *tape) {
    return tape->choice_count >= MIN_CHOICES && cost_of(tape) >= SHORTEST_MAPPED;
}

int atlas_slot_count(const Tape *tape) {
    return tape->slot_count + SPARE_SLOTS;
}

static size_t constants_size(const Tape *tape) {
    return (size_t)tape->constant_count * sizeof(float);
}

static size_t operands_size(const Tape *tape) {
    return (size_t)(tape->program->input_count - tape->layout.input_count) * sizeof(float);
}

static void add_cell(Atlas *atlas, Cell cell, int chart) {
    Arena *arena = atlas->growth->arena;
    LIST_PUSH(arena, &atlas->growth->cells, cell);
    LIST_PUSH(arena, &atlas->children, 0);
    LIST_PUSH(arena, &atlas->best, cell.variant->chart == NO_CHART ? chart : cell.variant->chart);
}

Atlas *atlas_new(Nursery *nursery, const Tape *tape, Cube cube, const float *operands) {
    Arena *arena = arena_new();
    Growth growth = {arena, nursery, tape, arena_copy(arena, operands, operands_size(tape)),
                     arena_copy(arena, tape->constants, constants_size(tape))};
    Atlas *atlas = ARENA_NEW(arena, Atlas);
    *atlas = (Atlas){cube, .growth = arena_copy(arena, &growth, sizeof growth)};
    // Without its machine code, a tape is shortened step by step and not in pieces.
    Tape *steps = arena_copy(arena, tape, sizeof *tape);
    steps->compiled = NULL;
    Variant *whole = ARENA_NEW(arena, Variant);
    *whole = (Variant){.steps = steps, .cost = cost_of(tape)};
    LIST_PUSH(arena, &atlas->charts, (Chart){tape, whole->cost});
    for (int i = ATLAS_OUTSIDE; i <= ATLAS_ROOT; i++) add_cell(atlas, (Cell){whole, cube}, 0);
    return atlas;
}

void atlas_free(Atlas *atlas) {
    if (!atlas) return;
    atlas->growth->nursery->size -= atlas->growth->size;
    assembly_free(atlas->growth->assembly);
    arena_free(atlas->growth->arena);
}

bool atlas_is_current(const Atlas *atlas, const float *operands) {
    const Growth *growth = atlas->growth;
    return memcmp(growth->operands, operands, operands_size(growth->whole)) == 0 &&
           memcmp(growth->constants, growth->whole->constants, constants_size(growth->whole)) == 0;
}

static bool has_steps(const void *stored, const void *wanted) {
    return tape_has_same_steps(((const Variant *)stored)->steps, wanted);
}

static void note_rulings(Growth *growth, Variant *variant, int child) {
    const Tape *before = variant->parent->steps;
    Ruling *rulings =
        arena_take(growth->nursery->scratch, (size_t)before->choice_count * sizeof(Ruling));
    int count = 0;
    for (const Step *step = before->steps; step < before->steps + before->length; step++) {
        if (!code_is_choice(step->code)) continue;
        Verdict verdict = growth->nursery->pruner->verdicts[step->span];
        rulings[count] =
            (Ruling){step->span, verdict.second >> child & 1 ? SETTLED_SECOND : SETTLED_FIRST};
        count += (verdict.first | verdict.second) >> child & 1;
    }
    variant->rulings = arena_copy(growth->arena, rulings, (size_t)count * sizeof(Ruling));
    variant->ruling_count = count;
}

static Variant *variant_for(Growth *growth, Variant *parent, int child) {
    const Tape *steps = pruner_shorten(growth->nursery->pruner, child, growth->nursery->scratch);
    float cost = cost_of(steps);
    if (cost > LONGEST_KEPT * parent->cost) return parent;
    uint64_t hash = tape_hash(steps);
    Variant *variant = map_find(&growth->variants, hash, has_steps, steps);
    if (variant) return variant;
    steps = tape_copy(growth->arena, steps);
    variant = ARENA_NEW(growth->arena, Variant);
    *variant = (Variant){parent, .steps = steps, .chart = NO_CHART, .cost = cost};
    note_rulings(growth, variant, child);
    map_add(growth->arena, &growth->variants, hash, variant);
    return variant;
}

static Cube eighth_of(Cube cube, int child) {
    cube.side /= 2;
    for (int axis = 0; axis < 3; axis++) cube.low[axis] += cube.side * (float)(child >> axis & 1);
    return cube;
}

static Box box_of(Cube cube) {
    Box box;
    for (int axis = 0; axis < 3; axis++) {
        float overlap = OVERLAP * cube.side + 1e-5F * fabsf(cube.low[axis]);
        box.low[axis] = cube.low[axis] - overlap;
        box.high[axis] = cube.low[axis] + cube.side + overlap;
    }
    return box;
}

static void split(Atlas *atlas, int index) {
    Growth *growth = atlas->growth;
    Nursery *nursery = growth->nursery;
    Cell cell = growth->cells.items[index];
    Box boxes[CHILDREN];
    for (int i = 0; i < CHILDREN; i++) boxes[i] = box_of(eighth_of(cell.cube, i));
    pruner_start(nursery->pruner, cell.variant->steps, boxes, CHILDREN);
    nursery->engine->find_ranges(nursery->pruner, growth->operands);
    atlas->children.items[index] = growth->cells.count;
    for (int i = 0; i < CHILDREN; i++) {
        ArenaMark mark = arena_mark(nursery->scratch);
        Cell child = {variant_for(growth, cell.variant, i), eighth_of(cell.cube, i)};
        add_cell(atlas, child, atlas->best.items[index]);
        arena_rewind(nursery->scratch, mark);
    }
}

// NULL where the system forbids more machine code, or the tape would need too many slots.
static const Tape *compile(Growth *growth, const Variant *variant, const float *uniforms) {
    const Tape *whole = growth->whole;
    if (!growth->assembly) {
        growth->assembly = engine_assembly(growth->nursery->engine, growth->arena);
        growth->usage = usage_of(growth->arena, whole->program);
    }
    Arena *scratch = growth->nursery->scratch;
    ArenaMark mark = arena_mark(scratch);
    Settled *sides = ARENA_ARRAY(scratch, Settled, whole->program->length);
    for (; variant; variant = variant->parent)
        for (int i = 0; i < variant->ruling_count; i++)
            sides[variant->rulings[i].position] = variant->rulings[i].side;
    const Tape *tape = tape_new_pruned(growth->arena, scratch, whole,
                                       &(Pruning){growth->usage, sides}, growth->assembly);
    assembly_seal(growth->assembly);
    arena_rewind(scratch, mark);
    tape_set_uniforms(tape, uniforms);
    return tape->compiled && tape->slot_count <= atlas_slot_count(whole) ? tape : NULL;
}

// A cell comes after its parent, so one pass hands a chart down to all that it suits.
static void hand_down(Atlas *atlas, const Variant *variant) {
    int *best = atlas->best.items;
    for (int i = ATLAS_ROOT; i < atlas->best.count; i++) {
        if (atlas->growth->cells.items[i].variant == variant) best[i] = variant->chart;
        int first = atlas->children.items[i];
        for (int k = first; first && best[i] == variant->chart && k < first + CHILDREN; k++)
            if (atlas->charts.items[best[k]].cost > variant->cost) best[k] = variant->chart;
    }
}

// Machine code and the interpreter round differently, so a chart is of the same kind as the whole.
static void add_chart(Atlas *atlas, Variant *variant, const float *uniforms) {
    Growth *growth = atlas->growth;
    const Tape *tape =
        growth->whole->compiled ? compile(growth, variant, uniforms) : variant->steps;
    variant->missed = -INFINITY;
    if (!tape) return;
    variant->chart = atlas->charts.count;
    LIST_PUSH(growth->arena, &atlas->charts, (Chart){tape, variant->cost});
    hand_down(atlas, variant);
}

static bool may_grow(Growth *growth) {
    size_t size = arena_size(growth->arena);
    growth->nursery->size += size - growth->size;
    growth->size = size;
    return growth->nursery->size < LARGEST_SIZE;
}

// Points that take different charts no longer share vectors, so a slight gain is none.
static void credit(Atlas *atlas, Variant *variant, float best, float vectors,
                   const float *uniforms) {
    if (variant->cost > LONGEST_SHARE * best || variant->cost > best - LEAST_SAVING) return;
    variant->missed += vectors * (best - variant->cost);
    float price =
        atlas->growth->whole->compiled ? FIXED_COMPILE_COST + COMPILE_COST * variant->cost : 0;
    if (variant->missed > price && may_grow(atlas->growth)) add_chart(atlas, variant, uniforms);
}

static int child_at(Cube cube, const float point[3]) {
    int child = 0;
    for (int axis = 0; axis < 3; axis++)
        child |= (point[axis] >= cube.low[axis] + cube.side / 2) << axis;
    return child;
}

void atlas_note(Atlas *atlas, const float point[3], float vectors, const float *uniforms) {
    for (int axis = 0; axis < 3; axis++)
        if (!(fabsf((point[axis] - atlas->cube.low[axis]) / atlas->cube.side - 0.5F) < 0.5F))
            return;
    Cell *cells = atlas->growth->cells.items;
    int path[ATLAS_DEPTH + 1], depth = 0, leaf = path[0] = ATLAS_ROOT;
    while (atlas->children.items[leaf])
        leaf = path[++depth] = atlas->children.items[leaf] + child_at(cells[leaf].cube, point);
    for (int i = 1; i <= depth; i++)
        if (cells[path[i]].variant != cells[path[i - 1]].variant)
            credit(atlas, cells[path[i]].variant, atlas->charts.items[atlas->best.items[leaf]].cost,
                   vectors, uniforms);
    const Variant *own = cells[leaf].variant;
    cells[leaf].spent += vectors * atlas->charts.items[atlas->best.items[leaf]].cost;
    if (cells[leaf].spent > SPLIT_COST * own->cost && own->cost >= SHORTEST_SPLIT &&
        own->steps->choice_count >= MIN_CHOICES && depth < ATLAS_DEPTH && may_grow(atlas->growth))
        split(atlas, leaf);
}
