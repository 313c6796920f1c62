// Views of a finished scene: its distance as one function, and its description for `--dump`.
#include "scene/tree.h"

static const Node *part_distance(Modeller *modeller, const Part *part, const Node *point,
                                 int which) {
    const Scene *scene = modeller->scene;
    const Operand *row = &scene->operands.items[part->row];
    const Function *function = scene->kernels.items[part->distance].function;
    Affine to_local;
    memcpy(to_local.rows, row + ROW_TO_LOCAL, sizeof to_local.rows);
    const Node **args = ARENA_ARRAY(modeller->arena, const Node *, function->input_count);
    args[0] = affine_point(modeller, &to_local, point);
    row += ROW_OPERANDS;
    for (int i = 1; i < function->input_count; row += function->inputs[i++]->width)
        args[i] = operands_node(modeller, row, function->inputs[i]->width);
    const Node *call = formula_call(modeller->graph, (Closure){.function = function}, args);
    return formula_result(modeller->graph, call, which);
}

const Function *scene_distance(const Scene *scene, int which, bool with_endless_parts) {
    Scene copy = *scene;
    Modeller *modeller = modeller_new(&copy, 0);
    const Node *point = formula_variable(scene->graph, 3, false, "p"), *least = NULL;
    LIST_EACH (part, &scene->parts) {
        if (part->is_endless && !with_endless_parts) continue;
        const Node *distance = part_distance(modeller, part, point, which);
        least = least ? node_op(modeller, OP_MIN, least, distance) : distance;
    }
    if (!least) least = formula_number(scene->graph, SHAPE_FAR);
    return formula_close(scene->graph, "scene", CAPTURE_NOTHING, &point, 1, &least, 1).function;
}

static void print_operands(const char *label, const Operand *operands, int count, FILE *stream) {
    if (count == 0) return;
    fprintf(stream, "  %s", label);
    for (int i = 0; i < count; i++)
        fprintf(stream, " %s%.8g", operands[i].live ? "~" : "", operands[i].value + 0.0);
    fputc('\n', stream);
}

static void print_part(const Scene *scene, const Part *part, FILE *stream) {
    const Operand *row = &scene->operands.items[part->row];
    fprintf(stream, "part %d: distance %d, surface %d%s%s%s%s%s", (int)(part - scene->parts.items),
            part->distance, part->surface, part->is_plane ? ", plane" : "",
            part->is_glass ? ", glass" : "", part->glows ? ", glows" : "",
            part->is_endless ? ", endless" : "", part->moves ? ", moves" : "");
    fputc('\n', stream);
    print_operands("to local", row + ROW_TO_LOCAL, ROW_LOW - ROW_TO_LOCAL, stream);
    print_operands("low", row + ROW_LOW, 3, stream);
    print_operands("high", row + ROW_HIGH, 3, stream);
    print_operands("glow", row + ROW_GLOW, part->glows, stream);
    print_operands("operands", row + ROW_OPERANDS,
                   scene->kernels.items[part->distance].operand_count +
                       scene->kernels.items[part->surface].operand_count,
                   stream);
}

void scene_print(const Scene *scene, FILE *stream) {
    fprintf(stream, "%s scene from %.6g %.6g %.6g to %.6g %.6g %.6g; ~ marks a live number\n",
            scene->is_flat ? "flat" : "solid", scene->low[0], scene->low[1], scene->low[2],
            scene->high[0], scene->high[1], scene->high[2]);
    LIST_EACH (part, &scene->parts) print_part(scene, part, stream);
    LIST_EACH (kernel, &scene->kernels) {
        fprintf(stream, "kernel %d: %d parts, %d operands\n", (int)(kernel - scene->kernels.items),
                kernel->part_count, kernel->operand_count);
        function_print(kernel->function, stream);
    }
}
