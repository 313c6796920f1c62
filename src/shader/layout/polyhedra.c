#include "shader/layout/polyhedra.h"

#include "cpu/field.h"
#include "ir/polyhedron/polyhedron.h"

enum { MARGIN_CELLS = 1, HALF_RANGE = 1 << 15 };

// The words that all the grids in a hosted shader's table share.
enum { HOSTED_GRID_WORDS = 1 << 20, MIN_HOSTED_GRID_WORDS = 1000 };

typedef struct {
    Arena *arena;
    Map seen; // Functions and textures.
    LIST(const Texture *) textures;
    int grid_count;
} Finder;

bool polyhedron_is_looped(const Texture *texture) {
    return texture->polyhedron->faces.count <= POLYHEDRON_MAX_LOOPED_FACES;
}

static PackedPolyhedron pack_faces(Arena *arena, Faces faces) {
    return (PackedPolyhedron){arena_copy(arena, faces.items, faces.count * sizeof(Face)),
                              12 * faces.count, faces.count};
}

// The finest grid over a box that has no more samples than this.
static PackedPolyhedron plan_grid(const Texture *texture, int max_samples) {
    const Box *box = &texture->polyhedron->box;
    Vec size = box_size(box) + (Vec){2, 2, 2} * texture->reach;
    PackedPolyhedron grid = {.cell = vec_greatest(size) / sqrt(max_samples)};
    do {
        grid.cell *= 1.02;
        for (int axis = 0; axis < 3; axis++) {
            grid.sides[axis] = ceil(size[axis] / grid.cell) + 2 * MARGIN_CELLS + 1;
            grid.origin[axis] =
                (box->low[axis] + box->high[axis] - (grid.sides[axis] - 1) * grid.cell) / 2;
        }
    } while (grid.sides[0] * grid.sides[1] * grid.sides[2] > max_samples);
    grid.unit = vec_wide_length(vec_of_doubles(grid.sides)) * grid.cell / HALF_RANGE;
    return grid;
}

static void sample_distances(Arena *arena, const Texture *texture, const float (*points)[3],
                             float *distances, int count) {
    Graph *graph = graph_new(arena);
    const Node *point = ir_variable(graph, 3, false, "p");
    const Node *distance = ir_lane(graph, ir_texture(graph, texture, point), 0);
    Closure closure = ir_close(graph, "distance", CAPTURE_NOTHING, &point, 1, &distance, 1);
    Cpu cpu = cpu_open((CpuOptions){0});
    Field *field = field_new(closure.function, NULL, cpu.engine);
    field_probe(field, cpu.pool, points, distances, count);
    field_free(field);
    cpu_close(&cpu);
}

PackedPolyhedron polyhedron_pack(Arena *arena, const Texture *texture, int max_words) {
    if (polyhedron_is_looped(texture)) return pack_faces(arena, texture->polyhedron->faces);
    PackedPolyhedron grid = plan_grid(texture, 2 * max_words);
    int count = (int)(grid.sides[0] * grid.sides[1] * grid.sides[2]);
    Arena *scratch = arena_new();
    float(*points)[3] = arena_take(scratch, count * sizeof *points);
    for (int i = 0; i < count; i++)
        for (int axis = 0, rest = i; axis < 3; rest /= (int)grid.sides[axis++])
            points[i][axis] = (float)(grid.origin[axis] + rest % (int)grid.sides[axis] * grid.cell);
    float *distances = ARENA_ARRAY(scratch, float, count);
    sample_distances(scratch, texture, (const float(*)[3])points, distances, count);
    grid.word_count = (count + 7) / 8 * 4;
    uint32_t *words = ARENA_ARRAY(arena, uint32_t, grid.word_count);
    for (int i = 0; i < count; i++)
        words[i / 2] |= (uint32_t)(rint(distances[i] / grid.unit) + HALF_RANGE) << i % 2 * 16;
    grid.words = words;
    arena_free(scratch);
    return grid;
}

static bool is_new(Finder *finder, const void *item) {
    if (map_get(&finder->seen, (uintptr_t)item)) return false;
    map_put(finder->arena, &finder->seen, (uintptr_t)item, item);
    return true;
}

static void search(Finder *finder, const Node *const *roots, int count) {
    NodeList nodes = ir_order(finder->arena, roots, count);
    LIST_EACH (each, &nodes) {
        const Node *node = *each;
        if ((node->op == OP_CALL || node->op == OP_LOOP) && is_new(finder, node->function))
            search(finder, node->function->results, node->function->result_count);
        if (node->op != OP_TEXTURE || !node->texture->polyhedron || !is_new(finder, node->texture))
            continue;
        LIST_PUSH(finder->arena, &finder->textures, node->texture);
        finder->grid_count += !polyhedron_is_looped(node->texture);
    }
}

static Finder find_polyhedra(Arena *arena, const Scene *scene) {
    Finder finder = {arena};
    LIST_EACH (kernel, &scene->kernels)
        search(&finder, kernel->function->results, kernel->function->result_count);
    return finder;
}

void polyhedra_add_to_table(Arena *arena, Layout *layout) {
    Finder finder = find_polyhedra(arena, layout->scene);
    int room = (int)fmax(HOSTED_GRID_WORDS / fmax(finder.grid_count, 1), MIN_HOSTED_GRID_WORDS);
    LIST_EACH (texture, &finder.textures) {
        PackedPolyhedron packed = polyhedron_pack(arena, *texture, room);
        packed.first_row = layout->table.count / 4;
        for (int i = 0; i < packed.word_count; i++)
            LIST_PUSH(arena, &layout->table, packed.words[i]);
        map_put(arena, &layout->polyhedra, (uintptr_t)*texture,
                arena_copy(arena, &packed, sizeof packed));
    }
}

bool polyhedra_need_grids(const Scene *scene) {
    Arena *arena = arena_new();
    bool needs = find_polyhedra(arena, scene).grid_count > 0;
    arena_free(arena);
    return needs;
}
