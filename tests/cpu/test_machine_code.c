// Seeded basic blocks against the same steps done one lane at a time, to the last bit. They
// overwrite their inputs, need more registers than there are, and reach far into the slots and the
// operands.
#include <math.h>

#include "cpu/engine.h"
#include "cpu/jit/assembly.h"
#include "harness/seeded.h"
#include "harness/unit.h"

enum { BLOCKS = 150, MAX_STEPS = 160, USED = 40, FARTHEST = 131, TABLE_SIZE = USED * FARTHEST };

typedef struct {
    Step steps[MAX_STEPS];
    int count;
    int stride;         // Between the slots, constants and operands that it uses.
    bool escapes[USED]; // Whether a slot's last value must be in it afterwards.
} Block;

typedef union {
    float number;
    uint32_t bits;
} Lane;

// Numbers and masks keep to slots of their own, so that no NaN arises.
static bool is_mask(int slot) {
    return slot % 5 == 0;
}

static int any_slot(uint64_t *seed, bool wants_mask) {
    int slot = seeded_below(seed, USED);
    return is_mask(slot) == wants_mask ? slot : any_slot(seed, wants_mask);
}

static Ref any_argument(uint64_t *seed, int stride, bool wants_mask) {
    static const RefKind KINDS[] = {REF_SLOT, REF_SLOT, REF_SLOT, REF_CONSTANT, REF_OPERAND};
    RefKind kind = wants_mask ? REF_SLOT : KINDS[seeded_below(seed, COUNT_OF(KINDS))];
    return (Ref){kind, (unsigned)(any_slot(seed, wants_mask) * stride)};
}

static Step any_step(uint64_t *seed, int stride) {
    // The result, and then the arguments: n for a number, and m for a mask.
    static const struct {
        int code;
        const char *kinds;
    } FORMS[] = {{CODE_COPY, "nn"},      {OP_FLOOR, "nn"},       {OP_ADD, "nnn"},
                 {OP_SUB, "nnn"},        {OP_MUL, "nnn"},        {OP_MIN, "nnn"},
                 {OP_MAX, "nnn"},        {OP_LESS, "mnn"},       {OP_LESS_EQUAL, "mnn"},
                 {OP_AND, "mmm"},        {OP_SELECT, "nmnn"},    {OP_SELECT, "mmmm"},
                 {CODE_MUL_ADD, "nnnn"}, {CODE_MUL_SUB, "nnnn"}, {CODE_NEG_MUL_ADD, "nnnn"}};
    int form = seeded_below(seed, COUNT_OF(FORMS));
    const char *kinds = FORMS[form].kinds;
    Step step = {.code = (uint8_t)FORMS[form].code, .out = any_slot(seed, *kinds == 'm') * stride};
    for (int k = 0; kinds[k + 1]; k++) {
        bool repeats = k > 0 && kinds[k] == kinds[k + 1] && seeded_below(seed, 5) == 0;
        step.args[k] = repeats ? step.args[k - 1] : any_argument(seed, stride, kinds[k + 1] == 'm');
    }
    return step;
}

static Block any_block(uint64_t *seed, int stride) {
    Block block = {.count = 1 + seeded_below(seed, MAX_STEPS), .stride = stride};
    bool is_written[USED] = {0};
    for (int i = block.count - 1; i >= 0; i--) {
        Step *step = &block.steps[i];
        *step = any_step(seed, stride);
        int slot = step->out / stride;
        if (!is_written[slot]) block.escapes[slot] = step->escapes = seeded_below(seed, 4) > 0;
        is_written[slot] = true;
    }
    for (int slot = 0; slot < USED; slot++) block.escapes[slot] |= !is_written[slot];
    return block;
}

static Lane plain_step(int code, Lane a, Lane b, Lane c) {
    switch (code) {
    case OP_FLOOR: return (Lane){floorf(a.number)};
    case OP_ADD: return (Lane){a.number + b.number};
    case OP_SUB: return (Lane){a.number - b.number};
    case OP_MUL: return (Lane){a.number * b.number};
    case OP_MIN: return a.number < b.number ? a : b;
    case OP_MAX: return a.number > b.number ? a : b;
    case OP_LESS: return (Lane){.bits = a.number < b.number ? ~0U : 0};
    case OP_LESS_EQUAL: return (Lane){.bits = a.number <= b.number ? ~0U : 0};
    case OP_AND: return (Lane){.bits = a.bits & b.bits};
    case OP_SELECT: return a.bits ? b : c;
    case CODE_MUL_ADD: return (Lane){fmaf(a.number, b.number, c.number)};
    case CODE_MUL_SUB: return (Lane){fmaf(a.number, b.number, -c.number)};
    case CODE_NEG_MUL_ADD: return (Lane){fmaf(-a.number, b.number, c.number)};
    default: return a;
    }
}

static float table_number(RefKind kind, int index) {
    return sinf((float)(index * 4 + (int)kind));
}

static void run_plainly(const Block *block, Lane *lanes) {
    for (const Step *step = block->steps; step < block->steps + block->count; step++) {
        Lane args[3];
        for (int k = 0; k < 3; k++) {
            int index = (int)step->args[k].index;
            args[k] = step->args[k].kind == REF_SLOT
                          ? lanes[index / block->stride]
                          : (Lane){table_number(step->args[k].kind, index)};
        }
        lanes[step->out / block->stride] = plain_step(step->code, args[0], args[1], args[2]);
    }
}

static float *table_of(Arena *arena, RefKind kind, int copies, int stride) {
    float *table = arena_take(arena, (size_t)(TABLE_SIZE * copies) * sizeof(float));
    for (int index = 0; index < USED * stride; index += stride)
        for (int i = 0; i < copies; i++) table[index * copies + i] = table_number(kind, index);
    return table;
}

static Native *compile(Assembly *assembly, const Block *block, int *slot_count) {
    BasicBlock code = {assembly_add(assembly, block->steps, block->count, slot_count)};
    Step call = {.code = CODE_NATIVE};
    Tape tape, compiled = {&call, 1, .attachments = &(Attachment){.block = &code}};
    assembly_promise(assembly, &tape, &compiled);
    assembly_seal(assembly);
    assert_non_null(code.native);
    return code.native;
}

static void check_block(const Engine *engine, const Block *block, uint64_t *seed) {
    Arena *arena = arena_new();
    Assembly *assembly = engine_assembly(engine, arena);
    int stride = block->stride, slot_count = USED * stride;
    Native *native = compile(assembly, block, &slot_count);
    Slot *slots = arena_take(arena, (size_t)slot_count * sizeof(Slot));
    Lane expected[BATCH_SIZE][USED];
    int count = engine->lanes * (1 + seeded_below(seed, 3));
    for (int lane = 0; lane < count; lane++) {
        for (int slot = 0; slot < USED; slot++) {
            Lane *value = &expected[lane][slot];
            value->number = (float)seeded_between(seed, -1, 1);
            if (is_mask(slot)) value->bits = value->number < 0 ? ~0U : 0;
            memcpy(&slots[(size_t)slot * stride].lanes[lane], value, sizeof *value);
        }
        run_plainly(block, expected[lane]);
    }
    native(slots, table_of(arena, REF_CONSTANT, assembly_constant_copies(assembly), stride),
           table_of(arena, REF_OPERAND, 1, stride), (size_t)count * sizeof(float));
    for (int slot = 0; slot < USED; slot++)
        for (int lane = 0; lane < count && block->escapes[slot]; lane++) {
            Lane found = {slots[(size_t)slot * stride].lanes[lane]}, wanted = expected[lane][slot];
            // The two zeros are as good as each other.
            if (found.bits != wanted.bits && found.number != wanted.number)
                fail_msg("%s gives %.9g, not %.9g", engine->name, found.number, wanted.number);
        }
    assembly_free(assembly);
    arena_free(arena);
}

static void test_basic_blocks_do_what_their_steps_say(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < BLOCKS; round++) {
        Block block = any_block(&seed, round % 10 ? 1 : FARTHEST);
        for (int i = 0; engine_at(i)->target; i++) check_block(engine_at(i), &block, &seed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_basic_blocks_do_what_their_steps_say)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
