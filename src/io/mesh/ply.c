// Binary PLY with normals and sRGB colours. A vertex has only one of each, so it is written once
// for each side of a sharp edge.
#include "io/mesh/formats.h"

static void put_header(const Model *model, FILE *stream) {
    int wedge_count = 0;
    LIST_EACH (mesh, &model->meshes) wedge_count += mesh->wedges.count;
    fprintf(stream,
            "ply\n"
            "format binary_little_endian 1.0\n"
            "comment Made by sdfc.\n"
            "element vertex %d\n"
            "property float x\nproperty float y\nproperty float z\n"
            "property float nx\nproperty float ny\nproperty float nz\n"
            "property uchar red\nproperty uchar green\nproperty uchar blue\n"
            "element face %d\n"
            "property list uchar int vertex_indices\n"
            "end_header\n",
            wedge_count, model_triangle_count(model));
}

static void put_vertices(const Mesh *mesh, FILE *stream) {
    for (int i = 0; i < mesh->wedges.count; i++) {
        uint8_t rgb[3];
        material_color_bytes(mesh_sample(mesh, i), rgb);
        put_floats(stream, mesh_point(mesh, mesh->wedges.items[i].vertex));
        put_floats(stream, mesh->wedges.items[i].normal);
        fwrite_unlocked(rgb, sizeof rgb, 1, stream);
    }
}

bool ply_write(const Model *model, FILE *stream) {
    put_header(model, stream);
    LIST_EACH (mesh, &model->meshes) put_vertices(mesh, stream);
    int first = 0;
    LIST_EACH (mesh, &model->meshes) {
        for (int corner = 0; corner < mesh->patch->corner_count; corner++) {
            if (corner % 3 == 0) fputc_unlocked(3, stream);
            put_word(stream, (uint32_t)(first + mesh->wedge_at[corner]));
        }
        first += mesh->wedges.count;
    }
    return true;
}
