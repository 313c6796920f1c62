// Binary glTF 2.0: a JSON chunk that describes a mesh for each part, with a primitive for each
// material, and a chunk of numbers. Each primitive has its own vertices, since some importers copy
// all that a primitive can reach. In the second chunk each has its points, normals, any colours,
// and indices.
#include <errno.h>
#include <stdlib.h>

#include "io/mesh/formats.h"
#include "io/mesh/gltf_material.h"
#include "mesh/attributes/palette.h"

enum {
    GL_UNSIGNED_INT = 5125,
    GL_FLOAT = 5126,
    GL_ARRAY_BUFFER = 34962,
    GL_ELEMENT_ARRAY_BUFFER = 34963,
    FILE_HEADER_SIZE = 12,
    CHUNK_HEADER_SIZE = 8,
};

typedef struct {
    const Mesh *mesh;
    LIST(int) wedges;
    LIST(int) indices; // Into `wedges`.
    bool has_colors;
} Primitive;

typedef struct {
    const Mesh *mesh; // The one in hand.
    Arena *arena;
    LIST(Primitive) primitives;
    int *index_of; // For each wedge: its place in the last primitive that had it.
    json_t *views, *accessors, *materials, *descriptions, *extensions;
    json_int_t size; // Of the numbers described so far.
} Document;

static Primitive primitive_of(Document *document, const PaletteEntry *entry) {
    Primitive primitive = {document->mesh};
    LIST_EACH (first, &entry->triangles)
        for (int corner = *first; corner < *first + 3; corner++) {
            int wedge = document->mesh->wedge_at[corner], *index = &document->index_of[wedge];
            if (*index >= primitive.wedges.count || primitive.wedges.items[*index] != wedge) {
                *index = primitive.wedges.count;
                LIST_PUSH(document->arena, &primitive.wedges, wedge);
            }
            LIST_PUSH(document->arena, &primitive.indices, *index);
        }
    return primitive;
}

// Describes the next range of the buffer, and returns its accessor's number.
static int add_accessor(Document *document, int count, bool is_indices) {
    int number = (int)json_array_size(document->accessors);
    json_int_t size = (json_int_t)count * (is_indices ? 4 : 12);
    json_array_append_new(document->views,
                          json_pack("{sisIsIsi}", "buffer", 0, "byteOffset", document->size,
                                    "byteLength", size, "target",
                                    is_indices ? GL_ELEMENT_ARRAY_BUFFER : GL_ARRAY_BUFFER));
    json_array_append_new(document->accessors,
                          json_pack("{sisisiss}", "bufferView", number, "count", count,
                                    "componentType", is_indices ? GL_UNSIGNED_INT : GL_FLOAT,
                                    "type", is_indices ? "SCALAR" : "VEC3"));
    document->size += size;
    return number;
}

static Vec wedge_point(const Mesh *mesh, int wedge) {
    return mesh_point(mesh, mesh->wedges.items[wedge].vertex);
}

static json_t *add_attributes(Document *document, const Primitive *primitive, Box box) {
    int count = primitive->wedges.count, points = add_accessor(document, count, false);
    json_object_update_new(json_array_get(document->accessors, (size_t)points),
                           json_pack("{soso}", "min", gltf_triple(vec_load(box.low)), "max",
                                     gltf_triple(vec_load(box.high))));
    json_t *attributes =
        json_pack("{sisi}", "POSITION", points, "NORMAL", add_accessor(document, count, false));
    if (primitive->has_colors)
        json_object_set_new(attributes, "COLOR_0",
                            json_integer(add_accessor(document, count, false)));
    return attributes;
}

static void add_primitive(Document *document, const PaletteEntry *entry, bool has_vertex_colors) {
    Primitive primitive = primitive_of(document, entry);
    primitive.has_colors = has_vertex_colors && !material_is_glass(&entry->sample);
    Box box = box_of_nothing();
    LIST_EACH (wedge, &primitive.wedges) box_add_point(&box, wedge_point(document->mesh, *wedge));
    json_t *attributes = add_attributes(document, &primitive, box);
    json_array_append_new(document->descriptions,
                          json_pack("{sosisi}", "attributes", attributes, "indices",
                                    add_accessor(document, primitive.indices.count, true),
                                    "material", document->primitives.count));
    double narrowest = -vec_greatest(-box_size(&box));
    json_t *material = gltf_material(&entry->sample, primitive.has_colors, narrowest);
    json_object_update(document->extensions, json_object_get(material, "extensions"));
    json_array_append_new(document->materials, material);
    LIST_PUSH(document->arena, &document->primitives, primitive);
}

// glTF forbids an empty list, so with no names this gives NULL.
static json_t *names_in(json_t *object) {
    json_t *names = json_object_size(object) > 0 ? json_array() : NULL;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        json_array_append_new(names, json_string(json_object_iter_key(at)));
    return names;
}

static json_t *describe_mesh(Document *document, const Mesh *mesh) {
    document->mesh = mesh;
    document->index_of = ARENA_ARRAY(document->arena, int, mesh->wedges.count);
    document->descriptions = json_array();
    Palette palette = palette_of(mesh, document->arena);
    LIST_EACH (entry, &palette.entries) add_primitive(document, *entry, palette.has_vertex_colors);
    return json_pack("{ss*so}", "name", mesh->name, "primitives", document->descriptions);
}

static char *describe(Document *document, const Model *model) {
    json_t *numbers = json_array(), *nodes = json_array(), *meshes = json_array();
    for (int i = 0; i < model->meshes.count; i++) {
        const Mesh *mesh = &model->meshes.items[i];
        json_array_append_new(numbers, json_integer(i));
        json_array_append_new(nodes, json_pack("{ss*si}", "name", mesh->name, "mesh", i));
        json_array_append_new(meshes, describe_mesh(document, mesh));
    }
    json_t *root =
        json_pack("{s{ssss} si s[{so}] so so so so so s[{sI}] so*}", "asset", "version", "2.0",
                  "generator", "sdfc", "scene", 0, "scenes", "nodes", numbers, "nodes", nodes,
                  "meshes", meshes, "materials", document->materials, "accessors",
                  document->accessors, "bufferViews", document->views, "buffers", "byteLength",
                  document->size, "extensionsUsed", names_in(document->extensions));
    char *text = json_dumps(root, JSON_COMPACT);
    json_decref(root);
    json_decref(document->extensions);
    return text;
}

static void put_numbers(const Primitive *primitive, FILE *stream) {
    const Mesh *mesh = primitive->mesh;
    LIST_EACH (wedge, &primitive->wedges) put_floats(stream, wedge_point(mesh, *wedge));
    LIST_EACH (wedge, &primitive->wedges) put_floats(stream, mesh->wedges.items[*wedge].normal);
    if (primitive->has_colors)
        LIST_EACH (wedge, &primitive->wedges)
            put_floats(stream, material_base_color(mesh_sample(mesh, *wedge)));
    LIST_EACH (index, &primitive->indices) put_word(stream, (uint32_t)*index);
}

static bool put_chunks(const Document *document, const char *text, FILE *stream) {
    int text_size = ((int)strlen(text) + 3) / 4 * 4;
    json_int_t total = FILE_HEADER_SIZE + 2 * CHUNK_HEADER_SIZE + text_size + document->size;
    if (total > UINT32_MAX) {
        errno = EFBIG;
        return false;
    }
    fputs("glTF", stream);
    put_word(stream, 2);
    put_word(stream, (uint32_t)total);
    put_word(stream, (uint32_t)text_size);
    fprintf(stream, "JSON%-*s", text_size, text);
    put_word(stream, (uint32_t)document->size);
    fwrite("BIN", 4, 1, stream);
    LIST_EACH (primitive, &document->primitives) put_numbers(primitive, stream);
    return true;
}

bool glb_write(const Model *model, FILE *stream) {
    Arena *arena = arena_new();
    Document document = {.arena = arena,
                         .views = json_array(),
                         .accessors = json_array(),
                         .materials = json_array(),
                         .extensions = json_object()};
    char *text = describe(&document, model);
    if (!text) errno = ENOMEM;
    bool is_done = text && put_chunks(&document, text, stream);
    free(text);
    arena_free(arena);
    return is_done;
}
