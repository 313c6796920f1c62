// 3MF: a zip archive around an XML model. Triangles share their vertices, as the format demands,
// and pick a colour for each corner from a colour group. The XML is compressed as it is printed.
// minizip wants to seek, so the archive is put together in memory. Its dates are fixed, so that the
// same mesh gives the same bytes.
#include <errno.h>
#include <minizip/zip.h>
#include <stdlib.h>

#include "base/map.h"
#include "mesh/formats.h"

#define XML_START "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
#define MODEL_PATH "3D/3dmodel.model"

// Higher levels take several times as long, for a slightly smaller file.
enum { FAST_DEFLATE = 2 };

// Beyond this many triangles the XML may pass 4 GB, and the archive needs its 64-bit form.
enum { MOST_PLAIN_TRIANGLES = 30000000 };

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
        paint_color_bytes(mesh_sample(mesh, i), rgb);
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
        if (mesh->patch.is_painted)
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

static ssize_t write_entry(void *archive, const char *bytes, size_t size) {
    return zipWriteInFileInZip(archive, bytes, (unsigned)size) == ZIP_OK ? (ssize_t)size : 0;
}

// Its contents are the text, or with none the model.
static bool add_entry(zipFile archive, const char *name, const char *text, const Mesh *mesh) {
    static const zip_fileinfo info = {.tmz_date = {.tm_mday = 1, .tm_year = 1980}};
    bool is_huge = mesh->patch.corner_count / 3 > MOST_PLAIN_TRIANGLES;
    if (zipOpenNewFileInZip64(archive, name, &info, NULL, 0, NULL, 0, NULL, Z_DEFLATED,
                              FAST_DEFLATE, is_huge) != ZIP_OK)
        return false;
    FILE *entry = fopencookie(archive, "w", (cookie_io_functions_t){.write = write_entry});
    if (!entry) return false;
    if (text)
        fputs(text, entry);
    else
        put_model(mesh, entry);
    bool is_whole = !ferror(entry);
    return fclose(entry) == 0 && is_whole && zipCloseFileInZip(archive) == ZIP_OK;
}

typedef struct {
    char *bytes;
    size_t size;
} Memory;

static void *open_memory(void *opaque, const void *name, int mode) {
    (void)name;
    (void)mode;
    Memory *memory = opaque;
    return open_memstream(&memory->bytes, &memory->size);
}

static bool pack(const Mesh *mesh, Memory *memory) {
    zlib_filefunc64_def functions;
    fill_fopen64_filefunc(&functions);
    functions.zopen64_file = open_memory;
    functions.opaque = memory;
    zipFile archive = zipOpen2_64("", APPEND_STATUS_CREATE, NULL, &functions);
    if (!archive) return false;
    bool is_whole = add_entry(archive, "[Content_Types].xml", content_types, mesh) &&
                    add_entry(archive, "_rels/.rels", relationships, mesh) &&
                    add_entry(archive, MODEL_PATH, NULL, mesh);
    return zipClose(archive, NULL) == ZIP_OK && is_whole;
}

bool threemf_write(const Mesh *mesh, FILE *stream) {
    Memory memory = {0};
    bool is_packed = pack(mesh, &memory);
    if (is_packed) fwrite(memory.bytes, 1, memory.size, stream);
    free(memory.bytes);
    // Nothing else can go wrong in memory.
    if (!is_packed) errno = ENOMEM;
    return is_packed;
}
