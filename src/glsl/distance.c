// The scene as functions of a point, for someone else's renderer. The parts are spelled out one
// after another in the world's coordinates, so the code needs no uniforms, tables or set-up.
#include "glsl/emitter.h"
#include "glsl/idiom.h"

static const Node **part_operands(Emitter *emitter, const Part *part) {
    const Scene *scene = emitter->scene;
    int count = ROW_OPERANDS + scene->kernels.items[part->distance].operand_count +
                scene->kernels.items[part->surface].operand_count;
    const Node **row = ARENA_ARRAY(emitter->arena, const Node *, count);
    for (int i = 0; i < count; i++) {
        const Operand *operand = &scene->operands.items[part->row + i];
        row[i] = operand->live ? tidy_nodes(emitter->tidy, &operand->live, 1)[0]
                               : formula_number(emitter->graph, operand->value);
    }
    return row;
}

static const Node *turn(Emitter *emitter, const Node *const *row, const Node *vector) {
    const Node *turned[3];
    for (int i = 0; i < 3; i++) {
        const Node *weights = formula_vector(emitter->graph, row + ROW_TO_LOCAL + 4 * i, 3);
        turned[i] = idiom_dot(emitter->graph, weights, vector);
    }
    return formula_vector(emitter->graph, turned, 3);
}

static const Node *to_local(Emitter *emitter, const Node *const *row, const Node *point) {
    const Node *const *last = row + ROW_TO_LOCAL + 3;
    const Node *shift =
        formula_vector(emitter->graph, (const Node *[]){last[0], last[4], last[8]}, 3);
    return emitter_op(emitter, OP_ADD, turn(emitter, row, point), shift);
}

static const Node *part_distance(Emitter *emitter, const Part *part, const Node *point, int which) {
    const Node **row = part_operands(emitter, part), *local = to_local(emitter, row, point);
    bool wanted[3] = {0};
    wanted[which] = true;
    return parts_call_kernel(emitter, part->distance, &local, 1, row + ROW_OPERANDS, wanted)[which];
}

static const char *head(Emitter *emitter, const char *section) {
    return template_phrase(emitter->template, section);
}

static void write_least(Emitter *emitter, int which, const char *section) {
    Block *body = printer_begin(emitter->printer);
    const Node *point = block_input(body, 3, "p"), *least = NULL;
    LIST_EACH (part, &emitter->scene->parts) {
        const Node *distance = part_distance(emitter, part, point, which);
        least = least ? emitter_op(emitter, OP_MIN, least, distance) : distance;
        if (part + 1 < emitter->scene->parts.items + emitter->scene->parts.count)
            formula_name(least, "d");
    }
    block_return(body, least ?: formula_number(emitter->graph, SCENE_ENDLESS));
    printer_end(body, head(emitter, section));
}

static bool steps_are_distances(const Scene *scene) {
    LIST_EACH (part, &scene->parts) {
        const Node *const *results = scene->kernels.items[part->distance].function->results;
        if (results[DISTANCE_STEP] != results[DISTANCE_VALUE]) return false;
    }
    return true;
}

static void write_step(Emitter *emitter) {
    if (!steps_are_distances(emitter->scene)) {
        write_least(emitter, DISTANCE_STEP, "scene_step");
        return;
    }
    Block *body = printer_begin(emitter->printer);
    text_line(body->text, "return %sscene_distance(p);", emitter->prefix);
    printer_end(body, head(emitter, "scene_step"));
}

// A matcap is seen as if from along the z axis.
static void return_surface(Emitter *emitter, Block *block, const Part *part, const bool *fields) {
    const Node **row = part_operands(emitter, part);
    const Node *args[] = {to_local(emitter, row, block_input(block, 3, "p")),
                          turn(emitter, row, block_input(block, 3, "normal")),
                          block_input(block, 2, "(0.5 + 0.49 * normal.xy)")};
    row += ROW_OPERANDS + emitter->scene->kernels.items[part->distance].operand_count;
    parts_return_surface(emitter, block,
                         parts_call_kernel(emitter, part->surface, args, 3, row, fields), fields);
}

// The nearest part is the first whose distance is the scene's. The last needs no test.
static void write_surface(Emitter *emitter) {
    const Scene *scene = emitter->scene;
    bool fields[SURFACE_COUNT];
    for (int i = 0; i < SURFACE_COUNT; i++) fields[i] = true;
    parts_declare_surface(emitter, fields);
    Block *body = printer_begin(emitter->printer);
    names_reserve(&body->names, "p normal least");
    if (scene->parts.count > 1) text_add(body->text, template_fill(emitter->template, "nearest"));
    for (int i = 0; i + 1 < scene->parts.count; i++) {
        body->values = (Map){0};
        const Node *distance = part_distance(emitter, &scene->parts.items[i],
                                             block_input(body, 3, "p"), DISTANCE_VALUE);
        const char *text = block_write(body, &distance, 1)[0];
        Block *inner = block_open(body);
        return_surface(emitter, inner, &scene->parts.items[i], fields);
        block_close(body, inner, EMITTER_FORMAT(emitter, "if (least >= %s)", text));
    }
    return_surface(emitter, block_inside(body), &scene->parts.items[scene->parts.count - 1],
                   fields);
    printer_end(body, head(emitter, "scene_surface"));
}

static void write_functions(Emitter *emitter) {
    names_reserve(&emitter->printer->names, template_fill(emitter->template, "paste names"));
    write_least(emitter, DISTANCE_VALUE, "scene_distance");
    write_step(emitter);
    if (emitter->scene->parts.count > 0) write_surface(emitter);
}

const char *glsl_distance(Arena *arena, const Scene *scene, const char *title, const char *prefix) {
    Emitter emitter = {arena, scene, title, prefix ?: "", .host = HOST_PASTE};
    return emitter_run(&emitter, write_functions);
}
