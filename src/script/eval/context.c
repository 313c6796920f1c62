// The evaluator's errors, its budgets, and its chain of activations.
//
// An error points at the innermost place that the user wrote, never into the library, and lists the
// user's calls that led there. SDFC_TRACE_LIBRARY in the environment adds the library's own places.
#include <stdarg.h>
#include <stdlib.h>

#include "script/eval/eval.h"

enum { STEPS_BETWEEN_CHECKS = 1024, MAX_CALLS_SHOWN = 8 };

Arena *eval_arena(const Eval *eval) {
    return eval->arena;
}

Graph *eval_graph(const Eval *eval) {
    return eval->graph;
}

Scene *eval_scene(const Eval *eval) {
    return eval->scene;
}

const ScriptOptions *eval_options(const Eval *eval) {
    return eval->options;
}

Diagnostics *eval_diagnostics(Eval *eval) {
    return &eval->script->diagnostics;
}

int64_t eval_imported_calls(const Eval *eval) {
    return eval->imported_calls;
}

const float *eval_uniforms(const Eval *eval) {
    return eval->uniforms.items;
}

void **eval_state(Eval *eval, const void *key) {
    void **state = (void **)map_get(&eval->states, (uintptr_t)key);
    if (!state) {
        state = ARENA_NEW(eval->arena, void *);
        map_put(eval->arena, &eval->states, (uintptr_t)key, (void *)state);
    }
    return state;
}

static bool is_users(Span span) {
    return span.source && !span.source->is_library;
}

static Span user_span_for(const Eval *eval, Span span) {
    if (is_users(span)) return span;
    return eval->now.activation ? eval->now.activation->user_site : (Span){0};
}

Span eval_user_span(const Eval *eval) {
    return user_span_for(eval, eval->now.span);
}

const Code *eval_library_callee(const Eval *eval) {
    if (is_users(eval->now.span)) return NULL;
    for (const Activation *call = eval->now.activation; call; call = call->caller)
        if (is_users(call->site)) return call->code->ast ? call->code : NULL;
    return NULL;
}

static void report(Eval *eval, Severity severity, Span span, const char *format, va_list arguments)
    __attribute__((format(printf, 4, 0)));

static void report(Eval *eval, Severity severity, Span span, const char *format,
                   va_list arguments) {
    char *text;
    if (vasprintf(&text, format, arguments) < 0) return;
    char *rest = text;
    diagnostics_report(eval_diagnostics(eval), severity, span, "%s", strsep(&rest, "\n"));
    while (rest) diagnostics_note(eval_diagnostics(eval), (Span){0}, "%s", strsep(&rest, "\n"));
    free(text);
}

static bool holds(Span outer, Span inner) {
    return outer.source == inner.source && outer.start <= inner.start && inner.end <= outer.end;
}

// Skips a call whose text contains the place that was just shown, so a recursion is listed once.
static void note_calls(Eval *eval, Span shown, Span origin) {
    bool shows_library = getenv("SDFC_TRACE_LIBRARY") != NULL;
    if (shows_library && origin.source && !is_users(origin))
        diagnostics_note(eval_diagnostics(eval), origin, "in the library");
    int count = 0;
    for (const Activation *call = eval->now.activation; call; call = call->caller) {
        bool is_wanted = is_users(call->site) || (shows_library && call->site.source);
        if (!is_wanted || !call->code->ast || holds(call->site, shown)) continue;
        if (call == eval->now.activation && !call->has_begun) continue;
        if (++count > MAX_CALLS_SHOWN) return;
        shown = call->site;
        diagnostics_note(eval_diagnostics(eval), shown, "%s was called here",
                         code_title(eval, call->code));
    }
}

_Noreturn void eval_abandon(Eval *eval) {
    _longjmp(*eval->now.handler, 1);
}

static void report_failure(Eval *eval, Span span, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

static void report_failure(Eval *eval, Span span, const char *format, va_list arguments) {
    if (eval->now.is_speculative && !eval->is_stopped) return;
    Span place = user_span_for(eval, span);
    report(eval, SEVERITY_ERROR, place.source ? place : span, format, arguments);
    note_calls(eval, place, span);
}

_Noreturn void eval_fail(Eval *eval, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report_failure(eval, eval->now.span, format, arguments);
    va_end(arguments);
    eval_abandon(eval);
}

_Noreturn void eval_fail_at(Eval *eval, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report_failure(eval, span, format, arguments);
    va_end(arguments);
    eval_abandon(eval);
}

void eval_report(Eval *eval, Span span, const char *format, ...) {
    if (eval_diagnostics(eval)->error_count >= MAX_ERRORS) return;
    va_list arguments;
    va_start(arguments, format);
    report(eval, SEVERITY_ERROR, span, format, arguments);
    va_end(arguments);
}

void eval_warn_at(Eval *eval, Span span, const char *format, ...) {
    const Diagnostics *diagnostics = eval_diagnostics(eval);
    if (eval->now.is_speculative ||
        diagnostics->list.count - diagnostics->error_count >= MAX_ERRORS)
        return;
    va_list arguments;
    va_start(arguments, format);
    report(eval, SEVERITY_WARNING, user_span_for(eval, span), format, arguments);
    va_end(arguments);
}

static bool run_guarded(Eval *eval, EvalTask *task, void *context) {
    jmp_buf handler;
    eval->now.handler = &handler;
    if (_setjmp(handler)) return false;
    task(eval, context);
    return true;
}

bool eval_try(Eval *eval, EvalTask *task, void *context) {
    EvalState before = eval->now;
    Activation activation = before.activation ? *before.activation : (Activation){0};
    ArenaMark mark = arena_mark(eval->scratch);
    int yield_count = eval->yields.count;
    bool has_succeeded = run_guarded(eval, task, context);
    eval->now = before;
    if (has_succeeded) return true;
    if (eval->is_stopped && before.handler) eval_abandon(eval);
    if (before.activation) *before.activation = activation;
    arena_rewind(eval->scratch, mark);
    eval->yields.count = yield_count;
    return false;
}

bool eval_speculate(Eval *eval, EvalTask *task, void *context) {
    bool was_speculative = eval->now.is_speculative;
    eval->now.is_speculative = true;
    bool has_succeeded = eval_try(eval, task, context);
    eval->now.is_speculative = was_speculative;
    return has_succeeded;
}

_Noreturn void eval_refuse_operations(Eval *eval) {
    eval->is_stopped = true;
    eval_fail(eval,
              "this formula has more than %d operations, with its calls and loops spelled out",
              MAX_OPERATIONS);
}

void eval_check_budget(Eval *eval) {
    eval->steps += STEPS_BETWEEN_CHECKS - eval->fuel;
    eval->fuel = STEPS_BETWEEN_CHECKS;
    eval->is_stopped = true;
    if (eval->options->cancel && atomic_load(eval->options->cancel))
        eval_fail(eval, "the script was cancelled");
    if (eval->steps > MAX_STEPS)
        eval_fail(eval, "the script has run for more than %d steps\ndoes this go on for ever?",
                  MAX_STEPS);
    if ((arena_size(eval->arena) + arena_size(eval->scratch) + heap_size(eval->heap)) >> 20 >
        MAX_MEGABYTES)
        eval_fail(eval, "the script needs more than %d MB of memory", MAX_MEGABYTES);
    if (graph_largest(eval->graph) > MAX_OPERATIONS) eval_refuse_operations(eval);
    eval->is_stopped = false;
}

void eval_spend(Eval *eval, int64_t steps) {
    eval->fuel -= steps;
    if (eval->fuel < 0) eval_check_budget(eval);
}

void eval_check_stack(Eval *eval) {
    const char *hint = "a condition on time or the point runs both sides, so it cannot end a "
                       "recursion";
    if (eval->now.call_depth > MAX_CALL_DEPTH)
        eval_fail(eval, "calls are nested more than %d deep\ndoes this recursion end? %s",
                  MAX_CALL_DEPTH, hint);
    if (eval->stack_start - (const char *)__builtin_frame_address(0) >
        STACK_BYTES - STACK_MARGIN_BYTES)
        eval_fail(eval, "calls and the expressions in them are nested too deeply");
}

void activation_enter(Eval *eval, Activation *activation, Code *code, const Value *captured) {
    eval_check_stack(eval);
    eval_spend(eval, 2 + code->slot_count / 8);
    *activation = (Activation){
        .caller = eval->now.activation,
        .code = code,
        .slots = ARENA_ARRAY(eval->scratch, Value, code->slot_count),
        .captured = captured,
        .site = eval->now.span,
        .user_site = eval_user_span(eval),
        .first_yield = eval->yields.count,
    };
    eval->now.activation = activation;
    eval->now.call_depth++;
}

void activation_leave(Eval *eval) {
    eval->now.span = eval->now.activation->site;
    eval->now.activation = eval->now.activation->caller;
    eval->now.call_depth--;
}
