// A gauge runs a kernel through the plain evaluator, on the instance's operands at present.
#include "script/builtins/aiming/gauge.h"

// Among the numbers that a material takes.
enum { NORMAL_Y = 4, VIEW_Y = 7 };

void row_to_local(const Operand *row, const double world[3], double weight, double local[3]) {
    for (int i = 0; i < 3; i++) {
        const Operand *map = row + DATA_TO_LOCAL + (ptrdiff_t)4 * i;
        local[i] = weight * map[3].value;
        for (int j = 0; j < 3; j++) local[i] += map[j].value * world[j];
    }
}

static Gauge gauge_of_kernel(Arena *arena, Eval *eval, const Operand *row, const Kernel *kernel,
                             int first_operand, int result) {
    const Program *program = program_new(arena, kernel->function, 1U << result);
    size_t uniform_count = (size_t)shading_scene(eval)->uniform_count;
    int length = first_operand + kernel->operand_count;
    return (Gauge){
        .program = program,
        .inputs = ARENA_ARRAY(arena, double, program->input_count),
        .values = ARENA_ARRAY(arena, double, program->length),
        .row = arena_copy(arena, row, (size_t)length * sizeof(Operand)),
        .row_length = length,
        .has_safe_step = !(kernel->traits & KERNEL_IS_RANGED),
        .first_operand = first_operand,
        .operand_count = kernel->operand_count,
        .uniforms = arena_copy(arena, eval_uniforms(eval), uniform_count * sizeof(float)),
    };
}

Gauge gauge_new(Arena *arena, Eval *eval, const Scene *scene, const Instance *instance, int which) {
    return gauge_of_kernel(arena, eval, instance_row(scene, instance),
                           &scene->kernels.items[instance->distance], DATA_OPERANDS, which);
}

static int first_surface_operand(const Scene *scene, const Instance *instance) {
    return DATA_OPERANDS + scene->kernels.items[instance->distance].operand_count;
}

Gauge gauge_of_field(Arena *arena, Eval *eval, const Scene *scene, const Instance *instance,
                     SurfaceField field) {
    Gauge gauge = gauge_of_kernel(arena, eval, instance_row(scene, instance),
                                  &scene->kernels.items[instance->surface],
                                  first_surface_operand(scene, instance), (int)field);
    gauge.inputs[NORMAL_Y] = gauge.inputs[VIEW_Y] = 1;
    return gauge;
}

double gauge_read(const Gauge *gauge, const double local[3]) {
    const Program *program = gauge->program;
    double results[4], mean = 0, *operands = gauge->inputs + program->input_count;
    operands -= gauge->operand_count;
    memcpy(gauge->inputs, local, 3 * sizeof *local);
    for (int i = 0; i < gauge->operand_count; i++)
        operands[i] = gauge->row[gauge->first_operand + i].value;
    program_run(program, gauge->uniforms, gauge->inputs, gauge->values, results);
    for (int i = 0; i < program->result_count; i++) mean += results[i] / program->result_count;
    return mean;
}

static bool input_is_live(const Scene *scene, const Instance *instance, int input) {
    const Function *function = scene->kernels.items[instance->surface].function;
    const Operand *operands =
        instance_row(scene, instance) + first_surface_operand(scene, instance);
    for (int i = SURFACE_INPUTS; i < input; i++) operands += function->inputs[i]->width;
    for (int i = 0; i < function->inputs[input]->width; i++)
        if (operands[i].live) return true;
    return false;
}

unsigned field_reads(const Scene *scene, const Instance *instance, SurfaceField field) {
    const Node *result = scene->kernels.items[instance->surface].function->results[field];
    if (result->op == OP_CONSTANT) return 0;
    unsigned reads = result->varies & (VARIES_PARAM | VARIES_TIME) ? READS_UNIFORM : 0;
    Arena *arena = arena_new();
    NodeList nodes = ir_order(arena, &result, 1);
    LIST_EACH (node, &nodes) {
        if ((*node)->op != OP_INPUT) continue;
        if ((*node)->index < SURFACE_INPUTS)
            reads |= (*node)->index == 0 ? READS_POINT : READS_NORMAL;
        else if (input_is_live(scene, instance, (*node)->index))
            reads |= READS_UNIFORM;
    }
    arena_free(arena);
    return reads;
}

bool field_is_always(Eval *eval, const Instance *instance, SurfaceField field, double value) {
    const Scene *scene = shading_scene(eval);
    const Node *node = scene->kernels.items[instance->surface].function->results[field];
    if (node->op == OP_CONSTANT && node->width == 1) return node->values[0] == value;
    if (field_reads(scene, instance, field)) return false;
    Arena *arena = arena_new();
    Gauge gauge = gauge_of_field(arena, eval, scene, instance, field);
    bool is_equal = gauge_read(&gauge, (double[3]){0}) == value;
    arena_free(arena);
    return is_equal;
}

static SurfaceField field_named(Eval *eval, Value value) {
    const char *name = expect_string(eval, value, "a field");
    for (SurfaceField field = 0; field < SURFACE_COUNT; field++)
        if (strcmp(surface_fields[field].name, name) == 0) return field;
    eval_fail(eval, "there is no field called `%s`", name);
}

Value shading_depends_on(Eval *eval, const Value *args) {
    const Scene *scene = shading_scene(eval);
    SurfaceField field = field_named(eval, args[0]);
    bool is_normal = strcmp(expect_string(eval, args[1], "`input`"), "normal") == 0;
    bool *is_seen = ARENA_ARRAY(eval_arena(eval), bool, scene->kernels.count);
    unsigned reads = 0;
    LIST_EACH (instance, &scene->instances) {
        if (!is_seen[instance->surface]) reads |= field_reads(scene, instance, field);
        is_seen[instance->surface] = true;
    }
    return value_boolean(reads & (is_normal ? READS_NORMAL : READS_POINT));
}

Value shading_has_both(Eval *eval, const Value *args) {
    SurfaceField field = field_named(eval, args[0]), other = field_named(eval, args[1]);
    LIST_EACH (instance, &shading_scene(eval)->instances)
        if (!field_is_always(eval, instance, field, 0) &&
            !field_is_always(eval, instance, other, 0))
            return value_boolean(true);
    return value_boolean(false);
}
