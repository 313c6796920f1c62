// Runs the writing of a shader twice, as specialize.h asks, and puts its pieces together. The
// header and the data are written last, since only then is it known what the code uses.
#include "shader/emitter.h"

const char *const glsl_target_names[GLSL_TARGET_COUNT] = {"es300", "glsl330", "shadertoy",
                                                          "vulkan"};

const Node *emitter_op(const Emitter *emitter, Op op, const Node *a, const Node *b) {
    return ir_op(emitter->graph, op, a, b, NULL);
}

const Node **emitter_operands(Emitter *emitter, int first, int count) {
    const Node **nodes = ARENA_ARRAY(emitter->arena, const Node *, count);
    for (int i = 0; i < count; i++) {
        const Operand *operand = &emitter->scene->operands.items[first + i];
        nodes[i] = operand->live ? specialize_nodes(emitter->specializer, &operand->live, 1)[0]
                                 : ir_number(emitter->graph, operand->value);
    }
    return nodes;
}

static void name_kernels(Emitter *emitter) {
    const Scene *scene = emitter->scene;
    const char **names = ARENA_ARRAY(emitter->arena, const char *, scene->kernels.count);
    LIST_EACH (instance, &scene->instances) names[instance->distance] = instance->name;
    LIST_EACH (instance, &scene->instances)
        if (instance->name != names[instance->distance]) names[instance->distance] = NULL;
    emitter->kernel_names = names;
}

static void write_once(Emitter *emitter, EmitterStage *write) {
    emitter->printer = printer_new(emitter->graph, emitter->prefix ?: "");
    emitter->slices.count = 0;
    emitter->preparations = (Text){.arena = emitter->arena};
    Template *template = emitter->template = &emitter->printer->template;
    template_set(template, "title", text_comment(emitter->arena, emitter->title));
    static const char *const targets[] = {"es", "desktop", "shadertoy", "vulkan"};
    if (emitter->host != HOST_PASTE) template_flag(template, targets[emitter->target], true);
    template_flag(template, "hosted", emitter_is_hosted(emitter));
    template_flag(template, "page", emitter->host == HOST_PAGE);
    template_flag(template, "paste", emitter->host == HOST_PASTE);
    if (emitter_is_hosted(emitter))
        names_forbid(&emitter->printer->names, template_fill(template, "hosted words"));
    uniforms_name(emitter);
    write(emitter);
}

const char *emitter_run(Emitter *emitter, EmitterStage *write) {
    if (emitter->layout) emitter->scene = emitter->layout->scene;
    emitter->graph = graph_new(emitter->arena);
    emitter->specializer = specializer_new(emitter->graph, emitter->scene);
    name_kernels(emitter);
    write_once(emitter, write);
    specializer_end_first_pass(emitter->specializer);
    write_once(emitter, write);

    Text text = {emitter->arena}, declarations = {emitter->arena}, data = {emitter->arena};
    data_write(emitter, &declarations, &data);
    const char *pieces[] = {uniforms_declare(emitter), text_string(&declarations),
                            text_string(&emitter->printer->helpers),
                            text_string(&emitter->printer->code), text_string(&data)};
    for (int i = 0; i < COUNT_OF(pieces); i++) text_paragraph(&text, pieces[i]);
    return text_wrap(emitter->arena, text_string(&text));
}
