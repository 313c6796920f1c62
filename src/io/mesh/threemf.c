// 3MF: a zip archive around an XML model. Triangles share their vertices, as the format demands,
// and pick a colour for each corner from a colour group. libzip wants to seek, so the archive is
// put together in memory. Its dates are fixed, so that the same mesh gives the same bytes.
#include <errno.h>
#include <stdlib.h>
#include <zip.h>

#include "base/map.h"
#include "io/mesh/formats.h"

#define XML_START "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
#define MODEL_PATH "3D/3dmodel.model"

enum {
    FAST_DEFLATE = 2, // Higher levels take several times as long, to save a tenth.
    FIRST_DOS_DATE = 1 << 5 | 1,
};

static const char content_types[] =
    XML_START "<Types xmlns=\"http://schemas.openxmlformats.org/package/2006/content-types\">\n"
              "<Default Extension=\"rels\""
              " ContentType=\"application/vnd.openxmlformats-package.relationships+xml\"/>\n"
              "<Default Extension=\"model\""
              " ContentType=\"application/vnd.ms-package.3dmanufacturing-3dmodel+xml\"/>\n"
              "</Types>\n";

static const char relationships[] = XML_START
    "<Relationships xmlns=\"http://schemas.openxmlformats.org/package/2006/relationships\">\n"
    "<Relationship Id=\"model\" Target=\"/" MODEL_PATH "\""
    " Type=\"http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel\"/>\n"
    "</Relationships>\n";

static const char model_start[] =
    XML_START "<model unit=\"millimeter\""
              " xmlns=\"http://schemas.microsoft.com/3dmanufacturing/core/2015/02\""
              " xmlns:m=\"http://schemas.microsoft.com/3dmanufacturing/material/2015/02\">\n"
              "<metadata name=\"Application\">sdfc</metadata>\n"
              "<resources>\n";

// Writes each colour once, and returns the number of each wedge's.
static const int *put_colors(const Mesh *mesh, Arena *arena, FILE *xml) {
    int *colors = ARENA_ARRAY(arena, int, mesh->wedges.count);
    Map known = {0};
    fputs("<m:colorgroup id=\"1\">\n", xml);
    for (int i = 0; i < mesh->wedges.count; i++) {
        uint8_t rgb[3];
        material_color_bytes(mesh_sample(mesh, i), rgb);
        unsigned code = (unsigned)(rgb[0] << 16 | rgb[1] << 8 | rgb[2]);
        const int *earlier = map_get(&known, code);
        colors[i] = earlier ? *earlier : (int)known.count;
        if (earlier) continue;
        map_put(arena, &known, code, &colors[i]);
        fprintf(xml, "<m:color color=\"#%06X\"/>\n", code);
    }
    fputs("</m:colorgroup>\n", xml);
    return colors;
}

static void put_vertices(const Mesh *mesh, FILE *xml) {
    fputs("<vertices>\n", xml);
    for (int vertex = 0; vertex < mesh->patch.vertex_count; vertex++) {
        static const char *const leads[3] = {"<vertex x=\"", "\" y=\"", "\" z=\""};
        for (int axis = 0; axis < 3; axis++) {
            fputs(leads[axis], xml);
            put_coordinate(xml, mesh, mesh_point(mesh, vertex)[axis]);
        }
        fputs("\"/>\n", xml);
    }
    fputs("</vertices>\n", xml);
}

static void put_triangles(const Mesh *mesh, const int *colors, FILE *xml) {
    fputs("<triangles>\n", xml);
    for (int corner = 0; corner < mesh->patch.corner_count; corner += 3) {
        const int *points = mesh->patch.corners + corner, *wedges = mesh->wedge_at + corner;
        fprintf(xml, "<triangle v1=\"%d\" v2=\"%d\" v3=\"%d\"", points[0], points[1], points[2]);
        if (mesh->patch.has_attributes)
            fprintf(xml, " pid=\"1\" p1=\"%d\" p2=\"%d\" p3=\"%d\"", colors[wedges[0]],
                    colors[wedges[1]], colors[wedges[2]]);
        fputs("/>\n", xml);
    }
    fputs("</triangles>\n", xml);
}

static void put_model(const Mesh *mesh, FILE *xml) {
    Arena *arena = arena_new();
    fputs(model_start, xml);
    const int *colors = put_colors(mesh, arena, xml);
    fputs("<object id=\"2\" type=\"model\" pid=\"1\" pindex=\"0\">\n<mesh>\n", xml);
    put_vertices(mesh, xml);
    put_triangles(mesh, colors, xml);
    fputs("</mesh>\n</object>\n</resources>\n<build><item objectid=\"2\"/></build>\n</model>\n",
          xml);
    arena_free(arena);
}

static bool add_entry(zip_t *archive, const char *name, const char *text) {
    zip_source_t *source = zip_source_buffer(archive, text, strlen(text), 0);
    zip_int64_t index = source ? zip_file_add(archive, name, source, 0) : -1;
    if (index < 0) {
        zip_source_free(source);
        return false;
    }
    return zip_set_file_compression(archive, (zip_uint64_t)index, ZIP_CM_DEFLATE, FAST_DEFLATE) ==
               0 &&
           zip_file_set_dostime(archive, (zip_uint64_t)index, 0, FIRST_DOS_DATE, 0) == 0;
}

static bool pack(zip_source_t *memory, const char *model) {
    zip_t *archive = zip_open_from_source(memory, ZIP_TRUNCATE, NULL);
    if (!archive) return false;
    zip_source_keep(memory);
    if (add_entry(archive, "[Content_Types].xml", content_types) &&
        add_entry(archive, "_rels/.rels", relationships) && add_entry(archive, MODEL_PATH, model) &&
        zip_close(archive) == 0)
        return true;
    zip_discard(archive);
    return false;
}

static bool copy_out(zip_source_t *memory, FILE *stream) {
    if (zip_source_open(memory) != 0) return false;
    char bytes[BUFSIZ];
    zip_int64_t size;
    while ((size = zip_source_read(memory, bytes, sizeof bytes)) > 0)
        fwrite(bytes, 1, (size_t)size, stream);
    return zip_source_close(memory) == 0 && size == 0;
}

bool threemf_write(const Mesh *mesh, FILE *stream) {
    char *model = NULL;
    size_t size;
    FILE *xml = open_memstream(&model, &size);
    if (!xml) return false;
    put_model(mesh, xml);
    bool is_whole = !ferror(xml);
    is_whole &= fclose(xml) == 0;
    zip_source_t *memory = zip_source_buffer_create(NULL, 0, 0, NULL);
    bool is_done = is_whole && memory && pack(memory, model) && copy_out(memory, stream);
    zip_source_free(memory);
    free(model);
    // Nothing else can go wrong in memory.
    if (!is_done) errno = ENOMEM;
    return is_done;
}
