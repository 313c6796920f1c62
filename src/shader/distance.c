// The scene as functions of a point, for someone else's renderer. The instances are spelled out one
// after another in the world's coordinates, so the code needs no uniforms, tables or set-up.
#include "shader/emitter.h"
#include "shader/print/idiom.h"

static const Node **instance_operands(Emitter *emitter, const Instance *instance) {
    const Scene *scene = emitter->scene;
    int count = DATA_OPERANDS + scene->kernels.items[instance->distance].operand_count +
                scene->kernels.items[instance->surface].operand_count;
    return emitter_operands(emitter, instance->data, count);
}

static const Node *turn(Emitter *emitter, const Node *const *row, const Node *vector) {
    const Node *turned[3];
    for (int i = 0; i < 3; i++) {
        const Node *weights = ir_vector(emitter->graph, row + DATA_TO_LOCAL + 4 * i, 3);
        turned[i] = idiom_dot(emitter->graph, weights, vector);
    }
    return ir_vector(emitter->graph, turned, 3);
}

static const Node *to_local(Emitter *emitter, const Node *const *row, const Node *point) {
    const Node *const *last = row + DATA_TO_LOCAL + 3;
    const Node *shift = ir_vector(emitter->graph, (const Node *[]){last[0], last[4], last[8]}, 3);
    return emitter_op(emitter, OP_ADD, turn(emitter, row, point), shift);
}

static const Node *instance_distance(Emitter *emitter, const Instance *instance, const Node *point,
                                     int which) {
    const Node **row = instance_operands(emitter, instance), *local = to_local(emitter, row, point);
    bool wanted[3] = {0};
    wanted[which] = true;
    return instances_call_kernel(emitter, instance->distance, &local, 1, row + DATA_OPERANDS,
                                 wanted)[which];
}

static const char *head(Emitter *emitter, const char *section) {
    return template_phrase(emitter->template, section);
}

static void write_minimum(Emitter *emitter, int which, const char *section) {
    Block *body = printer_begin(emitter->printer);
    const Node *point = block_input(body, 3, "p"), *least = NULL;
    LIST_EACH (instance, &emitter->scene->instances) {
        const Node *distance = instance_distance(emitter, instance, point, which);
        least = least ? emitter_op(emitter, OP_MIN, least, distance) : distance;
        if (instance + 1 < emitter->scene->instances.items + emitter->scene->instances.count)
            ir_name(least, "d");
    }
    block_return(body, least ?: ir_number(emitter->graph, SCENE_ENDLESS));
    printer_end(body, head(emitter, section));
}

static bool steps_are_distances(const Scene *scene) {
    LIST_EACH (instance, &scene->instances) {
        const Node *const *results = scene->kernels.items[instance->distance].function->results;
        if (results[DISTANCE_STEP] != results[DISTANCE_VALUE]) return false;
    }
    return true;
}

static void write_step(Emitter *emitter) {
    if (!steps_are_distances(emitter->scene)) {
        write_minimum(emitter, DISTANCE_STEP, "scene_step");
        return;
    }
    Block *body = printer_begin(emitter->printer);
    text_line(body->text, "return %sscene_distance(p);", emitter->prefix);
    printer_end(body, head(emitter, "scene_step"));
}

// The surface is seen head on, and a matcap as if from along the z axis.
static void return_surface(Emitter *emitter, Block *block, const Instance *instance,
                           const bool *fields) {
    const Node **row = instance_operands(emitter, instance);
    const Node *point = to_local(emitter, row, block_input(block, 3, "p"));
    const Node *normal = turn(emitter, row, block_input(block, 3, "normal"));
    const Node *args[] = {point, normal, normal, block_input(block, 2, "(0.5 + 0.49 * normal.xy)")};
    row += DATA_OPERANDS + emitter->scene->kernels.items[instance->distance].operand_count;
    instances_return_surface(
        emitter, block,
        instances_call_kernel(emitter, instance->surface, args, COUNT_OF(args), row, fields),
        fields);
}

// The nearest instance is the first whose distance is the scene's. The last needs no test.
static void write_surface(Emitter *emitter) {
    const Scene *scene = emitter->scene;
    bool fields[SURFACE_COUNT];
    // The rarer fields are left out unless they tell something.
    for (int i = 0; i < SURFACE_COUNT; i++)
        fields[i] = i <= SURFACE_HAZE || !scene->same_surface[i] ||
                    scene->same_surface[i]->values[0] != surface_fields[i].usual;
    instances_declare_surface(emitter, fields);
    Block *body = printer_begin(emitter->printer);
    names_reserve(&body->names, "p normal least");
    if (scene->instances.count > 1)
        text_add(body->text, template_fill(emitter->template, "nearest"));
    for (int i = 0; i + 1 < scene->instances.count; i++) {
        body->values = (Map){0};
        const Node *distance = instance_distance(emitter, &scene->instances.items[i],
                                                 block_input(body, 3, "p"), DISTANCE_VALUE);
        const char *text = block_write(body, &distance, 1)[0];
        Block *inner = block_open(body);
        return_surface(emitter, inner, &scene->instances.items[i], fields);
        block_close(body, inner, EMITTER_FORMAT(emitter, "if (least >= %s)", text));
    }
    return_surface(emitter, block_inside(body), &scene->instances.items[scene->instances.count - 1],
                   fields);
    printer_end(body, head(emitter, "scene_surface"));
}

static void write_functions(Emitter *emitter) {
    names_reserve(&emitter->printer->names, template_fill(emitter->template, "paste names"));
    write_minimum(emitter, DISTANCE_VALUE, "scene_distance");
    write_step(emitter);
    if (emitter->scene->instances.count > 0) write_surface(emitter);
}

const char *glsl_distance(Arena *arena, const Scene *scene, const char *title, const char *prefix,
                          double time) {
    Emitter emitter = {arena, scene, title, prefix ?: "", .host = HOST_PASTE, .start_time = time};
    return emitter_run(&emitter, write_functions);
}
