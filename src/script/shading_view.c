// Says why a picture will show nothing: the script's camera is inside a shape, or faces away from
// them all. These are warnings, since the user can still orbit in the window, and they are only
// given where nothing moves.
#include "formula/program.h"
#include "script/shading.h"

// The point in a part's coordinates, if its box holds that point.
static bool enter_box(const Operand *row, const double point[3], double local[3]) {
    for (int i = 0; i < 3; i++) {
        const Operand *map = row + ROW_TO_LOCAL + (ptrdiff_t)4 * i;
        local[i] = map[3].value;
        for (int j = 0; j < 3; j++) local[i] += map[j].value * point[j];
        if (local[i] < row[ROW_LOW + i].value || local[i] > row[ROW_HIGH + i].value) return false;
    }
    return true;
}

static bool part_holds(Eval *eval, const Scene *scene, const Part *part, const double point[3]) {
    const Operand *row = scene->operands.items + part->row;
    double local[3], distance;
    if (!enter_box(row, point, local)) return false;
    if (part->is_plane) return local[1] < 0;
    Arena *arena = eval_arena(eval);
    ArenaMark mark = arena_mark(arena);
    const Kernel *kernel = &scene->kernels.items[part->distance];
    const Program *program = program_new(arena, kernel->function, 1U << DISTANCE_VALUE);
    double *inputs = ARENA_ARRAY(arena, double, program->input_count);
    for (int i = 0; i < program->input_count; i++)
        inputs[i] = i < 3 ? local[i] : row[ROW_OPERANDS + i - 3].value;
    double *values = ARENA_ARRAY(arena, double, program->length);
    program_run(program, eval_uniforms(eval), inputs, values, &distance);
    arena_rewind(arena, mark);
    return distance < 0;
}

static const Part *part_around_eye(Eval *eval, const Scene *scene) {
    double eye[3];
    formula_evaluate(scene->eye, eval_uniforms(eval), eye);
    LIST_EACH (part, &scene->parts)
        if (!part->is_glass && part_holds(eval, scene, part, eye)) return part;
    return NULL;
}

void shading_check_view(Eval *eval, const Scene *scene, Span camera) {
    if (scene->is_animated || scene->is_flat || !scene->parts.count) return;
    const Part *around = part_around_eye(eval, scene);
    if (around) {
        eval_warn_at(eval, camera, "the camera is %s, which hides the rest of the scene",
                     around->is_plane ? "under a plane" : "inside a shape");
        diagnostics_note(eval_diagnostics(eval), around->span, "%s",
                         around->is_plane ? "this is the plane"
                                          : "this is the shape; `shell` would make a room of it");
    } else if (eval_call(eval, eval_library(eval, "_faces_away"), NULL, 0).number != 0) {
        const double *low = scene->low, *high = scene->high;
        eval_warn_at(eval, camera,
                     "no shape is in the camera's view\n"
                     "they lie around [%.3g, %.3g, %.3g]: try that as its `target`",
                     (low[0] + high[0]) / 2, (low[1] + high[1]) / 2, (low[2] + high[2]) / 2);
    }
}
