// The built-ins that make a solid of triangles: from a file, or from a script's own faces.
#include "io/model/model.h"
#include "sampled/hull.h"
#include "sampled/repair.h"
#include "script/builtins/sampled/sampled.h"
#include "script/files.h"

typedef struct {
    LIST(const Texture *) textures;
    Map files; // By the hash of a path: the model that was read from there.
} Models;

static Models *models_of(Eval *eval) {
    static const char key;
    void **state = eval_state(eval, &key);
    if (!*state) *state = ARENA_NEW(eval_arena(eval), Models);
    return *state;
}

Value box_value(Eval *eval, const Box *box, int width) {
    double corners[2][3];
    for (int axis = 0; axis < 3; axis++)
        corners[0][axis] = box->low[axis], corners[1][axis] = box->high[axis];
    Value pair[] = {value_vector(eval, corners[0], width), value_vector(eval, corners[1], width)};
    return value_list(eval, pair, 2);
}

Value model_value(Eval *eval, Faces faces, const char *name, double reach) {
    Arena *arena = eval_arena(eval);
    Texture texture = {
        .path = name, .polyhedron = polyhedron_new(arena, faces), .reach = (float)reach};
    Models *models = models_of(eval);
    LIST_PUSH(arena, &models->textures, arena_copy(arena, &texture, sizeof texture));
    eval_spend(eval, 20000 + 4 * (int64_t)faces.count);
    Value fields[] = {value_number(models->textures.count - 1),
                      box_value(eval, &texture.polyhedron->box, 3)};
    return eval_record(eval, (const char *[]){"number", "box"}, fields, 2);
}

Value sampled_model_at(Eval *eval, const Value *args) {
    const Models *models = models_of(eval);
    int number = expect_integer(eval, args[0], 0, models->textures.count - 1, "a model");
    const Node *point = expect_node(eval, args[1], 3, false, "the point");
    return value_of_node(eval, ir_texture(eval_graph(eval), models->textures.items[number], point));
}

static Faces read_faces(Eval *eval, const char *path) {
    Arena *scratch = arena_new();
    Faces faces = {0};
    const char *problem = NULL;
    const Source *file = files_read(scratch, path, &problem);
    if (file) problem = model_decode(scratch, path, file->text, file->size, &faces);
    if (problem)
        problem = arena_format(eval_arena(eval), "%s", problem);
    else
        faces = faces_repair(eval_arena(eval), faces);
    arena_free(scratch);
    if (problem) eval_fail(eval, "cannot read '%s': %s", path, problem);
    if (faces.count == 0) eval_fail(eval, "the triangles in '%s' enclose nothing", path);
    return faces;
}

Value sampled_mesh(Eval *eval, const Value *args) {
    const char *path = eval_find_file(eval, expect_string(eval, args[0], "`file`"));
    uint64_t key = hash_bytes(path, strlen(path));
    const Value *known = map_get(&models_of(eval)->files, key);
    if (known) return *known;
    Value model = model_value(eval, read_faces(eval, path), path, 0);
    map_put(eval_arena(eval), &models_of(eval)->files, key,
            arena_copy(eval_arena(eval), &model, sizeof model));
    return model;
}

static void add_face(Eval *eval, Value points, Value face, Faces *faces) {
    int count = value_count(face);
    if (count < 3 || !value_is_vector(face))
        eval_fail(eval,
                  "each of `faces` must list three or more points by number, as in [0, 1, 2]");
    eval_spend(eval, (int64_t)count * count * (1 + count / 100));
    Vec *corners = ARENA_ARRAY(eval_arena(eval), Vec, count);
    for (int i = 0; i < count; i++) {
        double place[3];
        int number = expect_integer(eval, value_item(eval, face, i), 0, value_count(points) - 1,
                                    "the number of a point");
        expect_numbers(eval, value_item(eval, points, number), 3, place, "each of `points`");
        corners[i] = vec_of_doubles(place);
        if (!(vec_wide_length(corners[i]) < 1e12)) eval_fail(eval, "a point lies too far away");
    }
    polygon_faces(eval_arena(eval), corners, count, faces);
}

Value sampled_polyhedron(Eval *eval, const Value *args) {
    Faces faces = {0};
    for (int i = 0; i < value_count(args[1]); i++)
        add_face(eval, args[0], value_item(eval, args[1], i), &faces);
    Faces closed = faces_repair(eval_arena(eval), faces);
    if (closed.count == 0) eval_fail(eval, "these faces enclose nothing");
    if (closed.count - closed.hidden_count > faces.count) {
        const Vec *rim = closed.items[closed.count - closed.hidden_count - 1].corners;
        eval_fail(eval, "a face is missing along the edge from [%g, %g, %g] to [%g, %g, %g]",
                  rim[0][0], rim[0][1], rim[0][2], rim[1][0], rim[1][1], rim[1][2]);
    }
    return model_value(eval, closed, "a polyhedron", 0);
}
