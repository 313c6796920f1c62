// Constants, uniforms and other globals, and the start of a call from outside.
//
// A Shadertoy tab often sets globals in `mainImage`, such as a rotation, that its distance reads.
// So the statements on the way from there to the first call of a function are run before it, for
// the pixel in the middle of the picture.
#include "glsl/trace/tracing.h"

// One statement on that way, or the entry into a function.
typedef struct {
    const GlslStatement *statement;
    GlslVariable *parameter;
    const GlslExpression *argument; // NULL for the pixel.
} Step;

typedef struct {
    Tracing *tracing;
    GlslFunction *goal;
    LIST(Step) steps;
    Map entered;
    const GlslExpression *found; // The first call that leads to the goal, in what was last visited.
} Setup;

typedef struct {
    Tracing *tracing;
    GlslVariable *variable;
    const Step *step;
} Job;

Tracing *tracing_new(GlslUnit *unit, Graph *graph) {
    Tracing *tracing = ARENA_NEW(unit->arena, Tracing);
    *tracing = (Tracing){unit,
                         unit->arena,
                         arena_child(unit->arena),
                         graph,
                         ir_boolean(graph, true),
                         ir_boolean(graph, false)};
    return tracing;
}

static void begin(Tracing *tracing) {
    tracing->now = (Course){0};
    tracing->slots.count = tracing->exits.count = 0;
}

static GlslValue constant_of(Tracing *tracing, GlslVariable *variable) {
    if (variable->failure) glsl_fail_again(tracing->unit, variable->failure);
    GlslValue value = {variable->type, map_get(&tracing->constants, (uintptr_t)variable)};
    if (value.leaves) return value;
    value = tracing_evaluate(tracing, variable->value);
    map_put(tracing->arena, &tracing->constants, (uintptr_t)variable, value.leaves);
    return value;
}

static bool is_constant(const GlslVariable *variable) {
    return variable->is_global && variable->qualifiers & GLSL_CONST && variable->value;
}

// The clocks are the floats that hosts give and that have no value of their own.
static bool is_clock(Tracing *tracing, const GlslVariable *variable) {
    LIST_EACH (item, &tracing->unit->globals) {
        const GlslVariable *given = *item;
        if (!given->span.source->is_library) break;
        if (given->name == variable->name && given->type == variable->type)
            return !given->value && !given->type->length;
    }
    return false;
}

// A uniform that a file declares again is still the host's.
static const GlslExpression *initial_value(Tracing *tracing, const GlslVariable *variable) {
    LIST_EACH (item, &tracing->unit->globals) {
        if (!(*item)->span.source->is_library || !(variable->qualifiers & GLSL_UNIFORM)) break;
        if ((*item)->name == variable->name && (*item)->value && glsl_is_basic(variable->type) &&
            glsl_width((*item)->type) >= glsl_width(variable->type))
            return (*item)->value;
    }
    return variable->value;
}

static GlslValue initial(Tracing *tracing, const GlslVariable *variable, Span span) {
    GlslUnit *unit = tracing->unit;
    if (variable->failure) glsl_fail_again(unit, variable->failure);
    bool is_given = variable->qualifiers & (GLSL_UNIFORM | GLSL_IN);
    if (is_given && is_clock(tracing, variable))
        return tracing_import(tracing, variable->type,
                              ir_uniform(tracing->graph, UNIFORM_TIME, 1, "time"));
    const GlslExpression *expression = initial_value(tracing, variable);
    if (expression) {
        GlslValue value = tracing_evaluate(tracing, expression);
        return value.type == variable->type ? value
                                            : tracing_construct(tracing, variable->type, &value, 1);
    }
    if (!is_given || !variable->type->leaf_count) return tracing_zero(tracing, variable->type);
    glsl_fail(unit, span,
              "`%s` has no value here\nthe script can give it one in the call, as in "
              "`p => sdf(p, %s: 1)`",
              variable->name->text, variable->name->text);
}

GlslValue tracing_read(Tracing *tracing, GlslVariable *variable, Span span) {
    if (is_constant(variable)) return constant_of(tracing, variable);
    const Slot *slot =
        variable->slot < tracing->slots.count ? &tracing->slots.items[variable->slot] : NULL;
    if (slot && slot->variable == variable && slot->leaves)
        return (GlslValue){variable->type, slot->leaves};
    const GlslFailure *failure = map_get(&tracing->reasons, (uintptr_t)variable);
    if (slot && slot->variable == variable && failure) glsl_fail_again(tracing->unit, failure);
    if (variable->qualifiers & (GLSL_UNIFORM | GLSL_IN) && variable->is_global)
        return initial(tracing, variable, span);
    glsl_fail(tracing->unit, span, "`%s` has no value here", variable->name->text);
}

GlslValue tracing_constant(Tracing *tracing, GlslVariable *variable) {
    begin(tracing);
    return tracing_read(tracing, variable, variable->span);
}

// Leaves a variable without a value, and keeps the latest failure as the reason.
static void spoil(Tracing *tracing, GlslVariable *variable) {
    if (!variable->type) return;
    if (variable->slot >= tracing->slots.count ||
        tracing->slots.items[variable->slot].variable != variable)
        slots_push(tracing, variable, NULL);
    tracing->slots.items[variable->slot].leaves = NULL;
    map_put(tracing->arena, &tracing->reasons, (uintptr_t)variable, tracing->unit->failure);
}

static void start_global(GlslUnit *unit, void *context) {
    (void)unit;
    const Job *job = context;
    GlslValue value = initial(job->tracing, job->variable, job->variable->span);
    slots_push(job->tracing, job->variable, value.leaves);
}

static void find_call(void *context, const GlslExpression *expression) {
    Setup *setup = context;
    if (setup->found || expression->kind != GLSL_CALL) return;
    GlslEffects effects = {setup->tracing->unit};
    glsl_note_function(&effects, expression->function);
    if (map_get(&effects.seen, (uintptr_t)setup->goal)) setup->found = expression;
}

static bool leads_to_goal(Setup *setup, const GlslStatement *statement) {
    setup->found = NULL;
    glsl_visit_statement(statement, find_call, setup);
    return setup->found;
}

static void approach(Setup *setup, const GlslStatement *statement);

static void enter(Setup *setup, GlslFunction *function, const GlslExpression *call) {
    Arena *arena = setup->tracing->arena;
    if (function == setup->goal || map_get(&setup->entered, (uintptr_t)function)) return;
    map_put(arena, &setup->entered, (uintptr_t)function, function);
    for (int i = 0; i < function->parameters.count; i++)
        LIST_PUSH(arena, &setup->steps,
                  (Step){NULL, function->parameters.items[i], call ? call->args.items[i] : NULL});
    approach(setup, function->body);
}

// Adds the steps within a statement that come before the goal. A loop is on its first trip.
static void approach(Setup *setup, const GlslStatement *statement) {
    const GlslStatement *inner[] = {statement->start, statement->body, statement->otherwise};
    GlslStatement head = {GLSL_EXPRESSION, .expression = statement->expression};
    int count = statement->items.count ?: COUNT_OF(inner);
    for (int i = 0; i < count; i++) {
        const GlslStatement *item = statement->items.count ? statement->items.items[i] : inner[i];
        if (i == 1 && statement->body && leads_to_goal(setup, &head)) break;
        if (item && leads_to_goal(setup, item)) {
            approach(setup, item);
            return;
        }
        if (item && (statement->items.count || i == 0))
            LIST_PUSH(setup->tracing->arena, &setup->steps, (Step){item});
    }
    if (leads_to_goal(setup, statement)) enter(setup, setup->found->function, setup->found);
}

static GlslEffects effects_of(Tracing *tracing, const Step *step) {
    GlslEffects effects = {tracing->unit};
    glsl_visit_statement(step->statement, glsl_note_effects, &effects);
    glsl_visit_expression(step->argument, glsl_note_effects, &effects);
    return effects;
}

static bool matters(Tracing *tracing, const Step *step, const GlslEffects *needs) {
    GlslEffects effects = effects_of(tracing, step);
    LIST_EACH (global, &tracing->unit->globals)
        if (map_get(&effects.assigned, (uintptr_t)*global) &&
            map_get(&needs->seen, (uintptr_t)*global))
            return true;
    return false;
}

static const Setup *setup_for(Tracing *tracing, GlslFunction *goal) {
    GlslUnit *unit = tracing->unit;
    Setup *setup = map_get(&tracing->setups, (uintptr_t)goal);
    if (setup) return setup;
    setup = ARENA_NEW(tracing->arena, Setup);
    *setup = (Setup){tracing, goal};
    map_put(tracing->arena, &tracing->setups, (uintptr_t)goal, setup);
    GlslFunction *entry =
        glsl_function_named(unit, "mainImage") ?: glsl_function_named(unit, "main");
    GlslEffects all = {unit}, needs = {unit};
    if (entry) glsl_note_function(&all, entry);
    if (!entry || !all.assigns_a_global || !map_get(&all.seen, (uintptr_t)goal)) return setup;
    enter(setup, entry, NULL);
    glsl_note_function(&needs, goal);
    while (setup->steps.count &&
           !matters(tracing, &setup->steps.items[setup->steps.count - 1], &needs))
        setup->steps.count--;
    return setup;
}

static GlslValue middle_pixel(Tracing *tracing, const GlslType *type) {
    if (type->base != GLSL_FLOAT || !glsl_is_vector(type)) return tracing_zero(tracing, type);
    return tracing_import(
        tracing, type,
        ir_constant(tracing->graph, (double[]){400, 225, 0, 1}, type->length, true, NULL));
}

// A `return` on the way is taken not to happen.
static void take_step(GlslUnit *unit, void *context) {
    (void)unit;
    const Job *job = context;
    Tracing *tracing = job->tracing;
    const Step *step = job->step;
    if (step->statement)
        tracing_run(tracing, step->statement);
    else
        slots_push(tracing, step->parameter,
                   (step->argument ? tracing_evaluate(tracing, step->argument)
                                   : middle_pixel(tracing, step->parameter->type))
                       .leaves);
    tracing->exits.count = 0;
    tracing->now.is_dead = false;
}

static void spoil_targets(void *context, const GlslExpression *expression) {
    for (int i = 0; i < expression->args.count; i++)
        if (glsl_changed_variable(expression, i))
            spoil(context, glsl_changed_variable(expression, i));
}

// A step that fails only matters if the function comes to read what it should have set.
static void spoil_step(Tracing *tracing, const Step *step) {
    GlslFailure *failure = tracing->unit->failure;
    GlslEffects effects = effects_of(tracing, step);
    tracing->unit->failure = failure;
    LIST_EACH (global, &tracing->unit->globals)
        if (map_get(&effects.assigned, (uintptr_t)*global)) spoil(tracing, *global);
    if (!step->statement) {
        spoil(tracing, step->parameter);
        return;
    }
    LIST_EACH (variable, &step->statement->variables) spoil(tracing, *variable);
    glsl_visit_statement(step->statement, spoil_targets, tracing);
}

static void run_setup(Tracing *tracing, const Setup *setup) {
    GlslUnit *unit = tracing->unit;
    int global_count = tracing->slots.count;
    GlslVariable *result = ARENA_NEW(tracing->arena, GlslVariable);
    result->type = glsl_vector(unit, GLSL_VOID, 1);
    slots_push(tracing, result, NULL);
    tracing->now.result_slot = result->slot;
    LIST_EACH (global, &unit->globals)
        if ((*global)->name == glsl_name(unit, "gl_FragCoord") && (*global)->type)
            slots_push(tracing, *global, middle_pixel(tracing, (*global)->type).leaves);
    LIST_EACH (step, &setup->steps)
        if (!flow_try(tracing, take_step, &(Job){tracing, .step = step})) spoil_step(tracing, step);
    tracing->slots.count = global_count;
}

static const GlslValue *setting_of(const GlslCall *call, const GlslVariable *variable) {
    LIST_EACH (setting, &call->settings)
        if (setting->variable == variable) return &setting->value;
    return NULL;
}

void tracing_call(Tracing *tracing, GlslCall *call) {
    ArenaMark mark = arena_mark(tracing->scratch);
    begin(tracing);
    LIST_EACH (item, &tracing->unit->globals) {
        GlslVariable *global = *item;
        if (setting_of(call, global))
            slots_push(tracing, global, setting_of(call, global)->leaves);
        else if (!is_constant(global) && !(global->qualifiers & (GLSL_UNIFORM | GLSL_IN)) &&
                 !flow_try(tracing, start_global, &(Job){tracing, global}))
            spoil(tracing, global);
    }
    const Setup *setup = setup_for(tracing, call->function);
    if (setup->steps.count) run_setup(tracing, setup);
    LIST_EACH (setting, &call->settings) slots_set(tracing, setting->variable, setting->value);
    call->result = tracing_invoke(tracing, call->function, call->args, (Span){0});
    arena_rewind(tracing->scratch, mark);
}
