// Each name of a GLSL function stands for all its overloads, and a call picks one by the values
// that it is given. `out` parameters are left out of the call, and come back in its result.
#include "script/glsl/import.h"

#include <assert.h>

enum { MAX_CALLS_SHOWN = 6, MAX_OVERLOADS_SHOWN = 6 };

struct GlslOverloads {
    GlslUnit *unit;
    Tracing *tracing;
    GlslFunction *last;
    Variable *hidden; // The library's function of this name, or NULL.
};

typedef struct {
    Eval *eval;
    Tracing *tracing;
    GlslCall call;
    GlslVariable *constant;
    Value value;
} Job;

static void spend(void *context, int64_t steps) {
    eval_check_stack(context);
    eval_spend(context, steps);
}

static void warn(void *context, Span span, const char *message) {
    eval_warn_at(context, span, "%s", message);
}

// A place in what sdfc gives to every shader is no use to the user, so its caller stands for it.
static void report_failure(Eval *eval, const GlslFailure *failure, Span call) {
    if (eval->now.is_speculative) return;
    Span place = failure->span;
    int next = 0, count = failure->call_sites.count;
    while ((!place.source || place.source->is_library) && next < count)
        place = failure->call_sites.items[next++];
    if (!place.source || place.source->is_library) place = eval_user_span(eval);
    eval_report(eval, place, "%s", failure->message);
    for (int shown = 0; next < count && shown < MAX_CALLS_SHOWN; shown++)
        diagnostics_note(eval_diagnostics(eval), failure->call_sites.items[next++], "called here");
    if (call.source) diagnostics_note(eval_diagnostics(eval), call, "called here");
}

AstFunction *glsl_import_signature(Names *names, const GlslFunction *function) {
    AstFunction *ast = ARENA_NEW(names->arena, AstFunction);
    const Name *name = function->name;
    ast->name = (Identifier){names_intern(names, name->text, (size_t)name->length), function->span};
    ast->signature = function->head;
    LIST_EACH (item, &function->parameters) {
        if ((*item)->qualifiers & GLSL_OUT && !((*item)->qualifiers & GLSL_IN)) continue;
        const char *text = (*item)->name ? (*item)->name->text : "_";
        Span span = (*item)->span, type = (*item)->written_type->span;
        if (type.source == span.source && type.start < span.start) span.start = type.start;
        AstParameter parameter = {{names_intern(names, text, strlen(text)), span}};
        LIST_PUSH(names->arena, &ast->parameters, parameter);
    }
    return ast;
}

// Those who are handed a function ask how many arguments it takes, so the overloads are described
// as one function with as many as the longest has, and as few needed as the shortest.
static Code *code_of(Eval *eval, GlslOverloads overloads) {
    AstFunction *longest = glsl_import_signature(&eval->names, overloads.last);
    int fewest = longest->parameters.count;
    for (const GlslFunction *other = overloads.last->overload; other; other = other->overload) {
        AstFunction *ast = glsl_import_signature(&eval->names, other);
        if (ast->parameters.count < fewest) fewest = ast->parameters.count;
        if (ast->parameters.count > longest->parameters.count) longest = ast;
    }
    for (int i = fewest; i < longest->parameters.count; i++)
        longest->parameters.items[i].fallback = ARENA_NEW(eval->arena, Ast);
    Code *code = ARENA_NEW(eval->arena, Code);
    *code = (Code){longest,
                   .positional_count = longest->parameters.count,
                   .rest = -1,
                   .is_global = true,
                   .has_result = true,
                   .has_captures = true};
    code->glsl = arena_copy(eval->arena, &overloads, sizeof overloads);
    code->plain.code = code;
    return code;
}

static Variable *add_name(Eval *eval, VariableList *names, const Name *name, Span span) {
    Variable *variable = ARENA_NEW(eval->arena, Variable);
    *variable = (Variable){names_intern(&eval->names, name->text, (size_t)name->length), span,
                           .is_global = true, .is_read = true};
    LIST_PUSH(eval->arena, names, variable);
    return variable;
}

static void run_constant(GlslUnit *unit, void *context) {
    (void)unit;
    Job *job = context;
    job->value =
        glsl_value_out(job->eval, job->tracing, tracing_constant(job->tracing, job->constant));
}

// The script's own `time` stays what it is, whatever the file means by that name.
static void add_constants(Eval *eval, GlslOverloads file, GlslVariables all, VariableList *names) {
    LIST_EACH (item, &all) {
        GlslVariable *constant = *item;
        const GlslMeaning *meaning = map_get(&file.unit->meanings, (uintptr_t)constant->name);
        bool is_hidden = meaning && meaning->variable && meaning->variable != constant &&
                         meaning->variable->qualifiers & GLSL_CONST;
        Job job = {eval, file.tracing, .constant = constant};
        if (constant->qualifiers & GLSL_CONST && !is_hidden &&
            strcmp(constant->name->text, "time") != 0 &&
            !glsl_function_named(file.unit, constant->name->text) &&
            glsl_try(file.unit, run_constant, &job))
            add_name(eval, names, constant->name, constant->span)->value = job.value;
    }
}

typedef struct {
    GlslUnit *unit;
    const Source *source;
} Reading;

static void read_unit(Eval *eval, void *context) {
    const Reading *reading = context;
    if (glsl_read(reading->unit, reading->source)) return;
    report_failure(eval, reading->unit->failure, (Span){0});
    eval_abandon(eval);
}

bool glsl_import(Eval *eval, const Source *source, GlslIncluder *include, VariableList *names) {
    GlslUnit *unit = glsl_unit_new(eval->arena, (GlslHost){eval, include, spend, warn});
    if (!eval_try(eval, read_unit, &(Reading){unit, source})) {
        return false;
    }
    GlslOverloads file = {unit, tracing_new(unit, eval->graph)};
    add_constants(eval, file, unit->globals, names);
    add_constants(eval, file, glsl_macro_constants(unit), names);
    LIST_EACH (function, &unit->functions) {
        if (*function != glsl_function_named(unit, (*function)->name->text)) continue;
        Variable *variable = add_name(eval, names, (*function)->name, (*function)->span);
        const Variable *known = scope_find(eval, variable->name);
        file.last = *function;
        file.hidden = known ? known->function : NULL;
        variable->kind = VARIABLE_FN;
        variable->code = code_of(eval, file);
    }
    return true;
}

Callable glsl_import_pass_over(Eval *eval, Callable callable) {
    const GlslOverloads *overloads = callable.code->glsl;
    if (!overloads || !overloads->hidden) return callable;
    return *variable_read(eval, overloads->hidden, eval->now.span).function;
}

static bool is_labelled(const Actual *actual, const GlslVariable *variable) {
    return actual->label && variable->name &&
           !strcmp(actual->label->name->text, variable->name->text);
}

// A named argument that is no parameter sets a uniform or another global.
static GlslVariable *global_for(const GlslUnit *unit, const Actual *actual) {
    for (int i = unit->globals.count - 1; i >= 0; i--) {
        GlslVariable *global = unit->globals.items[i];
        if (is_labelled(actual, global) && global->type && !(global->qualifiers & GLSL_CONST))
            return global;
    }
    return NULL;
}

// Finds the variable for each argument, and gives the cost of them all, or -1.
static int match(Eval *eval, const GlslUnit *unit, const GlslFunction *function,
                 const Actual *given, int count, GlslVariable **targets) {
    int next = 0, cost = 0;
    for (int i = 0; i < count; i++)
        targets[i] = given[i].label ? global_for(unit, &given[i]) : NULL;
    if (function->failure) return -1;
    LIST_EACH (parameter, &function->parameters) {
        if (!((*parameter)->qualifiers & GLSL_IN)) {
            cost++;
            continue;
        }
        int i = next;
        if (i < count && !given[i].label)
            next++;
        else
            while (i < count && !is_labelled(&given[i], *parameter)) i++;
        if (i == count) return -1;
        targets[i] = *parameter;
    }
    for (int i = 0; i < count; i++) {
        int more = targets[i] ? glsl_value_cost(eval, given[i].value, targets[i]->type) : -1;
        if (more < 0) return -1;
        cost += more;
    }
    return cost;
}

static _Noreturn void refuse_call(Eval *eval, const GlslOverloads *overloads, const Actual *given,
                                  int count) {
    const char *name = overloads->last->name->text, *values = count ? "" : "nothing", *known = "";
    for (int i = 0; i < count && i < MAX_OVERLOADS_SHOWN; i++)
        values = arena_format(eval->arena, "%s%s%s", values, i ? ", " : "",
                              value_describe(eval, given[i].value));
    int shown = 0;
    for (const GlslFunction *f = overloads->last; f && shown++ < MAX_OVERLOADS_SHOWN;
         f = f->overload) {
        if (f->failure) report_failure(eval, f->failure, (Span){0});
        const Code code = {glsl_import_signature(&eval->names, f)};
        known = arena_format(eval->arena, "%s%s", code_signature(eval, &code), known);
    }
    eval_fail(eval, "`%s` cannot be called with %s%s", name, values, known);
}

// What it returns, or its one `out`; and if it has more than one of those, a record of them.
static Value results_of(const Job *job) {
    Eval *eval = job->eval;
    const GlslVariables *parameters = &job->call.function->parameters;
    Value *values = ARENA_ARRAY(eval->arena, Value, parameters->count + 1);
    const char **names = ARENA_ARRAY(eval->arena, const char *, parameters->count + 1);
    values[0] = glsl_value_out(eval, job->tracing, job->call.result);
    names[0] = "result";
    int count = values[0].kind != VALUE_NOTHING;
    for (int i = 0; i < parameters->count; i++) {
        const GlslVariable *parameter = parameters->items[i];
        if (!(parameter->qualifiers & GLSL_OUT) || !parameter->name) continue;
        if (!strcmp(parameter->name->text, "result")) names[0] = "returned";
        names[count] = parameter->name->text;
        values[count++] = glsl_value_out(eval, job->tracing, job->call.args[i]);
    }
    return count > 1 ? eval_record(eval, names, values, count) : values[0];
}

static void run_call(GlslUnit *unit, void *context) {
    (void)unit;
    Job *job = context;
    tracing_call(job->tracing, &job->call);
    job->value = results_of(job);
}

static void bind(Job *job, GlslVariable *target, Value given) {
    GlslValue value = glsl_value_in(job->eval, job->tracing, given, target->type);
    if (target->is_global)
        LIST_PUSH(job->eval->arena, &job->call.settings, (GlslSetting){target, value});
    for (int i = 0; i < job->call.function->parameters.count; i++)
        if (job->call.function->parameters.items[i] == target) job->call.args[i] = value;
}

bool glsl_import_call(Eval *eval, Callable *callable, const Actual *given, int count,
                      Value *result) {
    const GlslOverloads *overloads = callable->code->glsl;
    assert(overloads->last);
    GlslVariable **targets = ARENA_ARRAY(eval->arena, GlslVariable *, count);
    Job job = {eval, overloads->tracing};
    int least = INT32_MAX;
    for (GlslFunction *function = overloads->last; function; function = function->overload) {
        int cost = match(eval, overloads->unit, function, given, count, targets);
        if (cost < 0 || cost > least) continue;
        least = cost;
        job.call.function = function;
    }
    if (!job.call.function) {
        if (!overloads->hidden) refuse_call(eval, overloads, given, count);
        *callable = glsl_import_pass_over(eval, *callable);
        return false;
    }
    match(eval, overloads->unit, job.call.function, given, count, targets);
    job.call.args = ARENA_ARRAY(eval->arena, GlslValue, job.call.function->parameters.count);
    for (int i = 0; i < count; i++) bind(&job, targets[i], given[i].value);
    uint32_t size = graph_size(eval->graph);
    if (!glsl_try(overloads->unit, run_call, &job)) {
        report_failure(eval, overloads->unit->failure, eval_user_span(eval));
        eval_abandon(eval);
    }
    if (graph_largest(eval->graph) > MAX_OPERATIONS) eval_refuse_operations(eval);
    eval->operations += graph_size(eval->graph) - size;
    if (value_varies(job.value) & (VARIES_POINT | VARIES_TIME))
        eval->repeated_operations += graph_size(eval->graph) - size;
    if (value_varies(job.value) & VARIES_POINT) {
        eval->point_operations += graph_size(eval->graph) - size;
        eval->imported_calls++;
    }
    *result = job.value;
    return true;
}
