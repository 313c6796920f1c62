// Wavefront OBJ. Faces index points and normals apart, so the surface stays in one piece and still
// has sharp edges. Each point is followed by its sRGB colour, an extension that Blender and MeshLab
// read, and which needs no second file.
#include "io/mesh/formats.h"

static void put_point(const Mesh *mesh, int wedge, FILE *stream) {
    Vec point = mesh_point(mesh, mesh->wedges.items[wedge].vertex);
    fputc('v', stream);
    for (int axis = 0; axis < 3; axis++) {
        fputc(' ', stream);
        put_coordinate(stream, mesh, point[axis]);
    }
    uint8_t rgb[3];
    material_color_bytes(mesh_sample(mesh, wedge), rgb);
    fprintf(stream, " %.3g %.3g %.3g\n", rgb[0] / 255.0, rgb[1] / 255.0, rgb[2] / 255.0);
}

bool obj_write(const Mesh *mesh, FILE *stream) {
    const Wedge *wedges = mesh->wedges.items;
    fputs("# Made by sdfc.\n", stream);
    for (int i = 0; i < mesh->wedges.count; i++)
        if (i == 0 || wedges[i].vertex != wedges[i - 1].vertex) put_point(mesh, i, stream);
    LIST_EACH (wedge, &mesh->wedges)
        fprintf(stream, "vn %.4f %.4f %.4f\n", wedge->normal[0], wedge->normal[1],
                wedge->normal[2]);
    for (int corner = 0; corner < mesh->patch.corner_count; corner += 3) {
        const int *points = mesh->patch.corners + corner, *normals = mesh->wedge_at + corner;
        fprintf(stream, "f %d//%d %d//%d %d//%d\n", points[0] + 1, normals[0] + 1, points[1] + 1,
                normals[1] + 1, points[2] + 1, normals[2] + 1);
    }
    return true;
}
