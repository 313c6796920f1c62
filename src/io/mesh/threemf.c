// 3MF: a zip archive around an XML model. Triangles share their vertices, as the format demands,
// and pick a colour for each corner from a colour group. PrusaSlicer ignores those, so with
// several colours each triangle is also painted with an extruder, as its own tool does. libzip
// wants to seek, so the archive is put together in memory. Its dates are fixed, so that the same
// mesh gives the same bytes.
#include <errno.h>
#include <stdlib.h>
#include <zip.h>

#include "base/map.h"
#include "io/mesh/extruders.h"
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
              " xmlns:m=\"http://schemas.microsoft.com/3dmanufacturing/material/2015/02\""
              " xmlns:slic3rpe=\"http://schemas.slic3r.org/3mf/2017/06\">\n"
              "<metadata name=\"Application\">sdfc</metadata>\n"
              "<resources>\n";

// Writes each colour once, and returns the number of each wedge's.
static const int *put_colors(const Mesh *mesh, int id, Arena *arena, FILE *xml) {
    int *colors = ARENA_ARRAY(arena, int, mesh->wedges.count);
    Map known = {0};
    fprintf(xml, "<m:colorgroup id=\"%d\">\n", id);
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
    double step = grid_decimal_step(&mesh->surface->grid);
    fputs("<vertices>\n", xml);
    for (int vertex = 0; vertex < mesh->patch->vertex_count; vertex++) {
        static const char *const leads[3] = {"<vertex x=\"", "\" y=\"", "\" z=\""};
        for (int axis = 0; axis < 3; axis++) {
            fputs(leads[axis], xml);
            put_coordinate(xml, step, mesh_point(mesh, vertex)[axis]);
        }
        fputs("\"/>\n", xml);
    }
    fputs("</vertices>\n", xml);
}

// An unsplit triangle's state is two bits above two zeros. From 3 on, a second digit holds the
// rest.
static void put_extruder(int extruder, FILE *xml) {
    int state = extruder + 1;
    fprintf(xml,
            state < 3 ? " slic3rpe:mmu_segmentation=\"%X\"" : " slic3rpe:mmu_segmentation=\"%XC\"",
            state < 3 ? state << 2 : state - 3);
}

static void put_triangles(const Mesh *mesh, int group, const int *colors,
                          const Extruders *extruders, FILE *xml) {
    fputs("<triangles>\n", xml);
    for (int corner = 0; corner < mesh->patch->corner_count; corner += 3) {
        const int *points = mesh->patch->corners + corner, *wedges = mesh->wedge_at + corner;
        fprintf(xml, "<triangle v1=\"%d\" v2=\"%d\" v3=\"%d\"", points[0], points[1], points[2]);
        if (mesh->patch->has_attributes)
            fprintf(xml, " pid=\"%d\" p1=\"%d\" p2=\"%d\" p3=\"%d\"", group, colors[wedges[0]],
                    colors[wedges[1]], colors[wedges[2]]);
        if (extruders->count > 1) put_extruder(extruder_of(extruders, mesh, corner), xml);
        fputs("/>\n", xml);
    }
    fputs("</triangles>\n", xml);
}

// A part's colour group has the id before that of its object.
static void put_object(const Mesh *mesh, int id, const Extruders *extruders, FILE *xml) {
    Arena *arena = arena_new();
    const int *colors = put_colors(mesh, id - 1, arena, xml);
    fprintf(xml, "<object id=\"%d\" type=\"model\" pid=\"%d\" pindex=\"0\"", id, id - 1);
    if (mesh->name) {
        fputs(" name=\"", xml);
        put_xml_text(xml, mesh->name);
        fputc('"', xml);
    }
    fputs(">\n<mesh>\n", xml);
    put_vertices(mesh, xml);
    put_triangles(mesh, id - 1, colors, extruders, xml);
    fputs("</mesh>\n</object>\n", xml);
    arena_free(arena);
}

static void put_model(const Model *model, FILE *xml) {
    Extruders extruders = extruders_of(model);
    fputs(model_start, xml);
    for (int i = 0; i < model->meshes.count; i++)
        put_object(&model->meshes.items[i], 2 * i + 2, &extruders, xml);
    fputs("</resources>\n<build>", xml);
    for (int i = 0; i < model->meshes.count; i++)
        fprintf(xml, "<item objectid=\"%d\"/>", 2 * i + 2);
    fputs("</build>\n</model>\n", xml);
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

bool threemf_write(const Model *model, FILE *stream) {
    char *text = NULL;
    size_t size;
    FILE *xml = open_memstream(&text, &size);
    if (!xml) return false;
    put_model(model, xml);
    bool is_whole = !ferror(xml);
    is_whole &= fclose(xml) == 0;
    zip_source_t *memory = zip_source_buffer_create(NULL, 0, 0, NULL);
    bool is_done = is_whole && memory && pack(memory, text) && copy_out(memory, stream);
    zip_source_free(memory);
    free(text);
    // Nothing else can go wrong in memory.
    if (!is_done) errno = ENOMEM;
    return is_done;
}
