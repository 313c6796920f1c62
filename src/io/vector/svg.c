// SVG, with one filled path for each part. Its y points down, so the scene's is negated. The page
// fits the shapes, and its viewBox keeps the scene's origin.
#include "io/mesh/formats.h"
#include "io/vector/formats.h"

static void put_path(const Mesh *mesh, FILE *stream) {
    fputs("<path", stream);
    if (mesh->name) {
        fputs(" id=\"", stream);
        put_xml_text(stream, mesh->name);
        fputc('"', stream);
    }
    fputs(" fill-rule=\"evenodd\" d=\"", stream);
    LIST_EACH (polygon, &mesh->surface->outline) {
        LIST_EACH (point, polygon)
            fprintf(stream, "%s%.10g,%.10g", point == polygon->items ? "\nM" : " L", point->x,
                    0 - point->y);
        fputs(" Z", stream);
    }
    fputs("\"/>\n", stream);
}

bool svg_write(const Model *model, FILE *stream) {
    Box box = model_box(model);
    Vec size = box_size(&box);
    fprintf(stream,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.7gmm\" height=\"%.7gmm\""
            " viewBox=\"%.7g %.7g %.7g %.7g\">\n",
            size[0], size[1], box.low[0], 0 - box.high[1], size[0], size[1]);
    LIST_EACH (mesh, &model->meshes) put_path(mesh, stream);
    fputs("</svg>\n", stream);
    return true;
}
