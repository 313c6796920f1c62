// A 3MF file is a zip of XML models. Each lists objects, which are meshes or placed copies of other
// objects, and one model lists the copies to build.
#include "io/model/read_3mf.h"

#include <glib.h>
#include <zip.h>

#include "base/list.h"
#include "base/map.h"

#define DAMAGED "it is damaged, or cut short"
#define TOO_LARGE "it has too many triangles"

enum { CHUNK_SIZE = 1 << 16, MAX_CHUNKS = 1 << 14, MAX_DEPTH = 32 };

// Where the x, y and z axes go, and then the origin.
typedef struct {
    Vec rows[4];
} Placing;

typedef struct {
    uint64_t key; // Of the object.
    Placing placing;
} Copy;

typedef struct {
    Faces faces;
    LIST(Copy) copies;
} Object;

typedef struct {
    Arena *arena;
    Map objects;
    Object build, *open;
    LIST(Vec) vertices;
    const char *model; // The name of the one that is being read.
    float unit;
    int item_count; // Vertices, faces and copies, read or placed.
    const char *problem;
} Reader;

typedef struct {
    const char **names, **values;
} Attributes;

static const char *without_prefix(const char *name) {
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

static const char *attribute(Attributes attributes, const char *name, const char *fallback) {
    for (int i = 0; attributes.names[i]; i++)
        if (strcmp(without_prefix(attributes.names[i]), name) == 0) return attributes.values[i];
    return fallback;
}

static float number(Attributes attributes, const char *name) {
    return (float)g_ascii_strtod(attribute(attributes, name, "nan"), NULL);
}

static uint64_t key_of(const char *model, const char *id) {
    model += *model == '/';
    return hash_mix(hash_bytes(model, strlen(model)), hash_bytes(id, strlen(id)));
}

static float millimetres_in(const char *unit) {
    static const char *const names[] = {"micron", "centimeter", "inch", "foot", "meter"};
    static const float sizes[] = {0.001F, 10, 25.4F, 304.8F, 1000};
    for (int i = 0; i < COUNT_OF(names); i++)
        if (strcmp(unit, names[i]) == 0) return sizes[i];
    return 1;
}

static void add_face(Reader *reader, Attributes attributes) {
    static const char *const names[] = {"v1", "v2", "v3"};
    Face face;
    for (int k = 0; k < 3; k++) {
        gint64 index = g_ascii_strtoll(attribute(attributes, names[k], "-1"), NULL, 10);
        if (index < 0 || index >= reader->vertices.count) reader->problem = DAMAGED;
        if (reader->problem) return;
        face.corners[k] = reader->vertices.items[index];
    }
    LIST_PUSH(reader->arena, &reader->open->faces, face);
}

static void add_copy(Reader *reader, Attributes attributes, Object *owner, float scale) {
    Copy copy = {key_of(attribute(attributes, "path", reader->model),
                        attribute(attributes, "objectid", ""))};
    char *rest = (char *)attribute(attributes, "transform", "1 0 0 0 1 0 0 0 1 0 0 0");
    for (int i = 0; i < 12; i++)
        copy.placing.rows[i / 3][i % 3] = scale * (float)g_ascii_strtod(rest, &rest);
    LIST_PUSH(reader->arena, &owner->copies, copy);
}

static bool has_room(Reader *reader, int count) {
    if ((reader->item_count += count) > 3 * POLYHEDRON_MAX_FACES) reader->problem = TOO_LARGE;
    return !reader->problem;
}

static void open_element(GMarkupParseContext *markup, const char *name, const char **names,
                         const char **values, void *context, GError **error) {
    (void)markup, (void)error;
    Reader *reader = context;
    Attributes given = {names, values};
    if (!has_room(reader, 1)) return;
    if (strcmp(name = without_prefix(name), "vertex") == 0) {
        LIST_PUSH(reader->arena, &reader->vertices,
                  (Vec){number(given, "x"), number(given, "y"), number(given, "z")});
    } else if (strcmp(name, "triangle") == 0) {
        add_face(reader, given);
    } else if (strcmp(name, "object") == 0) {
        reader->open = ARENA_NEW(reader->arena, Object);
        reader->vertices.count = 0;
        map_put(reader->arena, &reader->objects, key_of(reader->model, attribute(given, "id", "")),
                reader->open);
    }
    if (strcmp(name, "model") == 0) reader->unit = millimetres_in(attribute(given, "unit", ""));
    if (strcmp(name, "component") == 0) add_copy(reader, given, reader->open, 1);
    if (strcmp(name, "item") == 0) add_copy(reader, given, &reader->build, reader->unit);
}

static void read_model(Reader *reader, zip_file_t *file) {
    static const GMarkupParser handlers = {open_element};
    GMarkupParseContext *markup = g_markup_parse_context_new(&handlers, 0, reader, NULL);
    char *chunk = arena_take(reader->arena, CHUNK_SIZE);
    bool is_whole = true;
    for (int i = 0; is_whole && !reader->problem; i++) {
        zip_int64_t size = zip_fread(file, chunk, CHUNK_SIZE);
        if (size == 0) break;
        int mark = i == 0 && size >= 3 && memcmp(chunk, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
        is_whole =
            size > 0 && g_markup_parse_context_parse(markup, chunk + mark, size - mark, NULL);
        if (i == MAX_CHUNKS) reader->problem = TOO_LARGE;
    }
    if (!reader->problem && !(is_whole && g_markup_parse_context_end_parse(markup, NULL)))
        reader->problem = DAMAGED;
    g_markup_parse_context_free(markup);
}

static Vec placed(const Placing *placing, Vec point) {
    const Vec *rows = placing->rows;
    return rows[0] * point[0] + rows[1] * point[1] + rows[2] * point[2] + rows[3];
}

// A mirrored copy has its faces turned, so that it still faces out.
static void add_object(Reader *reader, const Object *object, int depth, Faces *faces) {
    if (!object || depth > MAX_DEPTH) reader->problem = DAMAGED;
    if (reader->problem || !has_room(reader, 1 + object->faces.count)) return;
    LIST_EACH (face, &object->faces) LIST_PUSH(reader->arena, faces, *face);
    LIST_EACH (copy, &object->copies) {
        int first = faces->count;
        add_object(reader, map_get(&reader->objects, copy->key), depth + 1, faces);
        const Vec *rows = copy->placing.rows;
        int way = vec_dot(vec_cross(rows[0], rows[1]), rows[2]) < 0 ? -1 : 1;
        for (int i = first; i < faces->count; i++) {
            Face face = faces->items[i];
            for (int k = -1; k <= 1; k++)
                faces->items[i].corners[1 + k] = placed(&copy->placing, face.corners[1 + way * k]);
        }
    }
}

const char *threemf_decode(Arena *arena, const char *bytes, size_t size, Faces *faces) {
    zip_source_t *source = zip_source_buffer_create(bytes, size, 0, NULL);
    zip_t *archive = source ? zip_open_from_source(source, ZIP_RDONLY, NULL) : NULL;
    if (!archive) {
        zip_source_free(source);
        return "it is cut short, or is no 3MF file";
    }
    Reader reader = {arena, .open = ARENA_NEW(arena, Object), .unit = 1};
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0) && !reader.problem; i++) {
        reader.model = zip_get_name(archive, i, 0);
        if (!reader.model || !g_str_has_suffix(reader.model, ".model")) continue;
        zip_file_t *file = zip_fopen_index(archive, i, 0);
        if (!file) reader.problem = DAMAGED;
        if (!file) break;
        read_model(&reader, file);
        zip_fclose(file);
    }
    zip_discard(archive);
    *faces = (Faces){0};
    add_object(&reader, &reader.build, 0, faces);
    return reader.problem;
}
