// Binary STL: a header, and for each triangle its normal and three points.
#include "io/mesh/formats.h"

enum { HEADER_SIZE = 80 };

static void put_triangles(const Mesh *mesh, FILE *stream) {
    static const uint16_t no_attributes = 0;
    const Patch *patch = mesh->patch;
    for (int corner = 0; corner < patch->corner_count; corner += 3) {
        put_floats(stream, mesh_in_file(mesh, patch_normal(patch, corner)));
        for (int i = 0; i < 3; i++)
            put_floats(stream, mesh_point(mesh, patch->corners[corner + i]));
        fwrite_unlocked(&no_attributes, sizeof no_attributes, 1, stream);
    }
}

bool stl_write(const Model *model, FILE *stream) {
    // A header that began with "solid" would be taken for the text form.
    static const char header[HEADER_SIZE] = "Made by sdfc. Millimetres, z up.";
    fwrite(header, sizeof header, 1, stream);
    put_word(stream, (uint32_t)model_triangle_count(model));
    LIST_EACH (mesh, &model->meshes) put_triangles(mesh, stream);
    return true;
}
