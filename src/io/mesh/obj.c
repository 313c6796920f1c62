// Wavefront OBJ. Faces index points and normals apart, so the surface stays in one piece and still
// has sharp edges. Each point is followed by its sRGB colour, an extension that Blender and MeshLab
// read, and which needs no second file.
#include "io/mesh/formats.h"

static void put_point(const Mesh *mesh, int wedge, double step, FILE *stream) {
    Vec point = mesh_point(mesh, mesh->wedges.items[wedge].vertex);
    fputc('v', stream);
    for (int axis = 0; axis < 3; axis++) {
        fputc(' ', stream);
        put_coordinate(stream, step, point[axis]);
    }
    uint8_t rgb[3];
    material_color_bytes(mesh_sample(mesh, wedge), rgb);
    fprintf(stream, " %.3g %.3g %.3g\n", rgb[0] / 255.0, rgb[1] / 255.0, rgb[2] / 255.0);
}

// Points and normals are numbered through the whole file, from 1.
static void put_mesh(const Mesh *mesh, int first_point, int first_normal, FILE *stream) {
    const Wedge *wedges = mesh->wedges.items;
    double step = grid_decimal_step(&mesh->surface->grid);
    for (int i = 0; i < mesh->wedges.count; i++)
        if (i == 0 || wedges[i].vertex != wedges[i - 1].vertex) put_point(mesh, i, step, stream);
    LIST_EACH (wedge, &mesh->wedges)
        fprintf(stream, "vn %.4f %.4f %.4f\n", wedge->normal[0], wedge->normal[1],
                wedge->normal[2]);
    for (int corner = 0; corner < mesh->patch->corner_count; corner++)
        fprintf(stream,
                corner % 3 == 0   ? "f %d//%d"
                : corner % 3 == 1 ? " %d//%d"
                                  : " %d//%d\n",
                first_point + mesh->patch->corners[corner], first_normal + mesh->wedge_at[corner]);
}

bool obj_write(const Model *model, FILE *stream) {
    fputs("# Made by sdfc.\n", stream);
    int first_point = 1, first_normal = 1;
    LIST_EACH (mesh, &model->meshes) {
        if (mesh->name || model->meshes.count > 1) fprintf(stream, "o %s\n", mesh->name ?: "rest");
        put_mesh(mesh, first_point, first_normal, stream);
        first_point += mesh->patch->vertex_count;
        first_normal += mesh->wedges.count;
    }
    return true;
}
