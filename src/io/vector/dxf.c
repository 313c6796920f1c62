// DXF of release 12, which every cutter's program reads: closed polylines, on a layer for each
// part. Holes come first, so that a piece is still held while they are cut.
#include <ctype.h>

#include "io/vector/formats.h"

// A layer's name may only have letters, digits and a few signs. Other bytes are written as $XX.
static void put_entity(const char *kind, const Mesh *mesh, FILE *stream) {
    fprintf(stream, "0\n%s\n8\n", kind);
    for (const char *at = mesh->name ?: "0"; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        fprintf(stream, isascii(byte) && (isalnum(byte) || strchr("-_", byte)) ? "%c" : "$%02X",
                byte);
    }
    fputc('\n', stream);
}

static void put_polygon(const Mesh *mesh, const Polygon *polygon, FILE *stream) {
    put_entity("POLYLINE", mesh, stream);
    fputs("66\n1\n10\n0\n20\n0\n30\n0\n70\n1\n", stream);
    LIST_EACH (point, polygon) {
        put_entity("VERTEX", mesh, stream);
        fprintf(stream, "10\n%.10g\n20\n%.10g\n", point->x, point->y);
    }
    put_entity("SEQEND", mesh, stream);
}

bool dxf_write(const Model *model, FILE *stream) {
    fputs("0\nSECTION\n2\nHEADER\n9\n$ACADVER\n1\nAC1009\n9\n$INSUNITS\n70\n4\n"
          "9\n$MEASUREMENT\n70\n1\n0\nENDSEC\n0\nSECTION\n2\nENTITIES\n",
          stream);
    LIST_EACH (mesh, &model->meshes)
        for (int is_outer = 0; is_outer < 2; is_outer++)
            LIST_EACH (polygon, &mesh->surface->outline)
                if ((polygon_area(polygon) > 0) == is_outer) put_polygon(mesh, polygon, stream);
    fputs("0\nENDSEC\n0\nEOF\n", stream);
    return true;
}
