// The stages of compiling. They run on a thread of their own, only for the sake of its stack: the
// caller's may be too small for the deepest recursion that a script is allowed.
#include <pthread.h>

#include "script/builtins/making/making.h"
#include "script/eval/eval.h"

static void run_stages(Eval *eval, void *context) {
    (void)context;
    const Diagnostics *diagnostics = eval_diagnostics(eval);
    library_index(eval);
    Span whole;
    ShapeList yields = module_run_main(eval, &whole);
    if (diagnostics->error_count == 0) params_check_defines(eval);
    if (diagnostics->error_count > 0) return;
    Activation activation;
    eval->now.span = whole;
    activation_enter(eval, &activation, &(Code){0}, NULL);
    eval->scene->uniform_count = eval->uniforms.count;
    making_finish(eval, eval->script, yields, whole);
    eval_check_budget(eval);
    if (diagnostics->error_count == 0) eval->script->scene = eval->scene;
}

static void *run_thread(void *context) {
    Eval *eval = context;
    eval->stack_start = __builtin_frame_address(0);
    eval->heap = heap_new(eval->arena, eval->scratch, eval->stack_start);
    eval_try(eval, run_stages, NULL);
    return NULL;
}

static Eval *eval_new(Script *script, const ScriptOptions *options) {
    Arena *arena = script->arena;
    Eval *eval = ARENA_NEW(arena, Eval);
    *eval = (Eval){.arena = arena,
                   .scratch = arena_new(),
                   .graph = graph_new(arena),
                   .scene = ARENA_NEW(arena, Scene),
                   .script = script,
                   .options = options,
                   .names.arena = arena,
                   .unknown = {.is_global = true, .value.kind = VALUE_FAILED}};
    eval->scene->graph = eval->graph;
    eval->yes = ir_boolean(eval->graph, true);
    eval->no = ir_boolean(eval->graph, false);
    while (eval->uniforms.count < UNIFORM_PARAMS) LIST_PUSH(arena, &eval->uniforms, 0);
    eval->uniforms.items[UNIFORM_TIME] = (float)options->time;
    return eval;
}

Script *script_compile(const ScriptOptions *options) {
    Arena *arena = arena_new();
    Script *script = ARENA_NEW(arena, Script);
    script->arena = script->diagnostics.arena = arena;
    Eval *eval = eval_new(script, options);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int error = pthread_create(&thread, &attributes, run_thread, eval);
    if (error)
        eval_report(eval, (Span){0}, "cannot start the script: %s", strerror(error));
    else
        pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    arena_free(eval->scratch);
    return script;
}

void script_free(Script *script) {
    if (script) arena_free(script->arena);
}
