// The scene's materials in glTF's terms.
#pragma once

#include <jansson.h>

#include "mesh/attributes/materials.h"

json_t *gltf_triple(Vec a);

// With `has_vertex_colors` the base colour is left white. `thickness` is a guess at that of the
// solid, for viewers that do not trace rays through glass.
json_t *gltf_material(const SurfaceSample *sample, bool has_vertex_colors, double thickness);
