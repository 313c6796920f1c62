// Finds the bright patches of a sky, such as the sun and the windows of a panorama, for full light
// to aim at. The sky is sampled on a grid of equal areas. Each patch is then the rectangle that
// holds most of the noise that is left. What is not far above the mean is left to the bounced rays,
// as in Karlík et al., "MIS Compensation" (2019).
#include <math.h>

#include "ir/program/program.h"
#include "script/builtins/shading/shading.h"

enum { MAX_PATCHES = 12, ROWS_FOR_IMAGES = 256, ROWS_FOR_FORMULAS = 128 };
static const double least_excess = 2, least_noise = 0.02; // In means, and in their squares.

typedef struct {
    int width, height;
    double *excess; // Of each cell.
    double *sums;   // A summed-area table of that, with a first row and column of zeros.
} Sky;

typedef struct {
    int left, bottom, right, top;
    double light, noise;
} Patch;

static bool reads_image(const Program *program) {
    for (int i = 0; i < program->length; i++)
        if (program->code[i].op == OP_TEXTURE) return true;
    return false;
}

static Sky sample_sky(Arena *arena, const Program *program, const float *uniforms) {
    int height = reads_image(program) ? ROWS_FOR_IMAGES : ROWS_FOR_FORMULAS,
        count = 2 * height * height;
    Sky sky = {2 * height, height, ARENA_ARRAY(arena, double, count),
               ARENA_ARRAY(arena, double, (2 * height + 1) * (height + 1))};
    double *values = ARENA_ARRAY(arena, double, program->length), mean = 0;
    for (int i = 0; i < count; i++) {
        int row = i / sky.width;
        double place[] = {(i % sky.width + 0.5) / sky.width, (row + 0.5) / height}, light;
        program_run(program, uniforms, place, values, &light);
        sky.excess[i] = isfinite(light) ? fmax(light, 0) : 0;
        mean += sky.excess[i] / count;
    }
    for (int i = 0; i < count && mean > 0; i++)
        sky.excess[i] = fmax(sky.excess[i] / mean - least_excess, 0);
    return sky;
}

static double *sum_at(const Sky *sky, int x, int y) {
    return &sky->sums[y * (sky->width + 1) + x];
}

static void add_up(const Sky *sky) {
    for (int y = 0; y < sky->height; y++) {
        double row = 0;
        for (int x = 0; x < sky->width; x++) {
            row += sky->excess[y * sky->width + x];
            *sum_at(sky, x + 1, y + 1) = *sum_at(sky, x + 1, y) + row;
        }
    }
}

// With a cell to spare on each side, since light lies between the samples too.
static Patch patch_at(const Sky *sky, int x, int y, int width, int height) {
    Patch patch = {x > 0 ? x - 1 : 0, y > 0 ? y - 1 : 0, x + width + (x + width < sky->width),
                   y + height + (y + height < sky->height)};
    patch.light = *sum_at(sky, patch.right, patch.top) - *sum_at(sky, patch.left, patch.top) -
                  *sum_at(sky, patch.right, patch.bottom) + *sum_at(sky, patch.left, patch.bottom);
    double area = (patch.right - patch.left) * (patch.top - patch.bottom);
    patch.noise = patch.light * patch.light / (area * sky->width * sky->height);
    return patch;
}

static void try_patches(const Sky *sky, int width, int height, Patch *best) {
    for (int y = 0; y + height <= sky->height; y += (height + 1) / 2)
        for (int x = 0; x + width <= sky->width; x += (width + 1) / 2) {
            Patch patch = patch_at(sky, x, y, width, height);
            if (patch.noise > best->noise) *best = patch;
        }
}

static Patch take_noisiest(const Sky *sky) {
    Patch best = {0};
    add_up(sky);
    for (int height = 2; height <= sky->height; height *= 2)
        for (int width = 2; width <= sky->width; width *= 2) try_patches(sky, width, height, &best);
    for (int y = best.bottom; y < best.top; y++)
        for (int x = best.left; x < best.right; x++) sky->excess[y * sky->width + x] = 0;
    return best;
}

static Value describe(Eval *eval, const Sky *sky, Patch patch) {
    static const char *const names[] = {"low", "high", "weight"};
    double width = sky->width, height = sky->height;
    Value fields[] = {value_vector(eval, (double[]){patch.left / width, patch.bottom / height}, 2),
                      value_vector(eval, (double[]){patch.right / width, patch.top / height}, 2),
                      value_number(patch.light)};
    return eval_record(eval, names, fields, COUNT_OF(fields));
}

Value shading_bright_patches(Eval *eval, const Value *args) {
    Graph *graph = eval_graph(eval);
    const Node *place = ir_variable(graph, 2, false, "place");
    Value given = eval_call(eval, args[0], (Value[]){value_of_node(eval, place)}, 1);
    const Node *light = expect_node(eval, given, 1, false, "the sky's brightness");
    Value patches[MAX_PATCHES];
    int count = 0;
    if (!(light->varies & VARIES_POINT)) return value_list(eval, patches, 0);
    const Function *function =
        ir_close(graph, "sky", CAPTURE_NOTHING, &place, 1, &light, 1).function;
    Arena *arena = eval_arena(eval);
    Sky sky =
        sample_sky(arena, program_new(arena, function, PROGRAM_ALL_RESULTS), eval_uniforms(eval));
    for (Patch patch; count < MAX_PATCHES && (patch = take_noisiest(&sky)).noise > least_noise;)
        patches[count++] = describe(eval, &sky, patch);
    return value_list(eval, patches, count);
}
