// A libFuzzer target for src/glsl and the dialects: any bytes are read as GLSL, each function is
// traced on unknowns, and the whole is translated. All of that may fail, but only with a message.
#include <stdlib.h>

#include "fuzz.h"
#include "glsl/trace/trace.h"
#include "shader/dialect/dialect.h"

enum { MAX_STEPS = 200000, MAX_LEAVES = 64 };

typedef struct {
    GlslUnit *unit;
    Graph *graph;
    Tracing *tracing;
    GlslFunction *function;
    int64_t steps;
    jmp_buf out_of_steps;
} Run;

static void spend(void *context, int64_t steps) {
    Run *run = context;
    if ((run->steps += steps) > MAX_STEPS) _longjmp(run->out_of_steps, 1);
}

static GlslValue unknown(Run *run, const GlslType *type) {
    if (glsl_is_scalar(type))
        return tracing_import(run->tracing, type, ir_variable(run->graph, 1, false, NULL));
    if (!type->leaf_count || type->leaf_count > MAX_LEAVES) glsl_fail(run->unit, (Span){0}, "no");
    GlslValue *parts = ARENA_ARRAY(run->unit->arena, GlslValue, type->length);
    for (int i = 0; i < type->length; i++) parts[i] = unknown(run, glsl_part(type, i));
    return tracing_compose(run->tracing, type, parts);
}

static void trace(GlslUnit *unit, void *context) {
    Run *run = context;
    const GlslVariables *parameters = &run->function->parameters;
    GlslCall call = {run->function, ARENA_ARRAY(unit->arena, GlslValue, parameters->count)};
    for (int i = 0; i < parameters->count; i++)
        call.args[i] = unknown(run, parameters->items[i]->type);
    tracing_call(run->tracing, &call);
}

// Returns false if the steps ran out.
static bool import(Run *run, const Source *source) {
    if (_setjmp(run->out_of_steps)) return false;
    if (!glsl_read(run->unit, source)) return true;
    glsl_macro_constants(run->unit);
    LIST_EACH (function, &run->unit->functions) {
        run->function = *function;
        if (!run->function->failure) glsl_try(run->unit, trace, run);
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena *arena = arena_new();
    Source source = {"fuzz.glsl", arena_string(arena, (const char *)data, size), (uint32_t)size};
    Run run = {.graph = graph_new(arena)};
    run.unit = glsl_unit_new(arena, (GlslHost){&run, .spend = spend});
    run.tracing = tracing_new(run.unit, run.graph);
    bool is_small = import(&run, &source);
    for (DialectKind kind = DIALECT_WGSL; is_small && kind < DIALECT_COUNT; kind++) {
        const char *fault = NULL;
        if (!dialect_translate(arena, source.text, kind, "", &fault) && !fault) abort();
    }
    arena_free(arena);
    return 0;
}
