// Metal and roughness are core glTF. Khronos's extensions carry bright emission, the specular level
// and glass, whose colour is the volume extension's attenuation colour at a distance of 1.
#include "io/mesh/gltf_material.h"

// glTF limits each field to a range, which scripts do not.
static double field_within(const SurfaceSample *sample, SurfaceField field, double low,
                           double high) {
    return fmin(fmax(*material_field(sample, field), low), high);
}

json_t *gltf_triple(Vec a) {
    return json_pack("[fff]", (double)a[0], (double)a[1], (double)a[2]);
}

static void extend(json_t *material, const char *name, json_t *fields) {
    if (!json_object_get(material, "extensions"))
        json_object_set_new(material, "extensions", json_object());
    json_object_set_new(json_object_get(material, "extensions"), name, fields);
}

static void add_emission(json_t *material, const SurfaceSample *sample) {
    Vec emission = vec_load(material_field(sample, SURFACE_EMISSION));
    double strength = vec_greatest(emission);
    if (!(strength > 0 && isfinite(strength))) return;
    json_object_set_new(material, "emissiveFactor", gltf_triple(color_within_range(emission)));
    if (strength > 1)
        extend(material, "KHR_materials_emissive_strength",
               json_pack("{sf}", "emissiveStrength", strength));
}

static void add_glass(json_t *material, const SurfaceSample *sample, double thickness) {
    double ior = field_within(sample, SURFACE_IOR, 1, 100);
    double spread = field_within(sample, SURFACE_DISPERSION, 0, 100);
    extend(material, "KHR_materials_transmission",
           json_pack("{sf}", "transmissionFactor", field_within(sample, SURFACE_GLASS, 0, 1)));
    extend(material, "KHR_materials_ior", json_pack("{sf}", "ior", ior));
    extend(material, "KHR_materials_volume",
           json_pack("{sfsfso}", "thicknessFactor", thickness, "attenuationDistance", 1.0,
                     "attenuationColor", gltf_triple(material_base_color(sample))));
    // glTF's measure is 20 over the Abbe number.
    if (spread > 0 && ior > 1)
        extend(material, "KHR_materials_dispersion",
               json_pack("{sf}", "dispersion", 20 * spread / (ior - 1)));
}

json_t *gltf_material(const SurfaceSample *sample, bool has_vertex_colors, double thickness) {
    bool is_glass = material_is_glass(sample);
    Vec color = is_glass || has_vertex_colors ? (Vec){1, 1, 1} : material_base_color(sample);
    json_t *rgba = gltf_triple(color);
    json_array_append_new(rgba, json_real(1));
    double metal = field_within(sample, SURFACE_METAL, 0, 1);
    double specular = field_within(sample, SURFACE_SPECULAR, 0, 1);
    json_t *material =
        json_pack("{s{sosfsf}}", "pbrMetallicRoughness", "baseColorFactor", rgba, "metallicFactor",
                  metal, "roughnessFactor", field_within(sample, SURFACE_ROUGHNESS, 0, 1));
    add_emission(material, sample);
    if (is_glass)
        add_glass(material, sample, thickness);
    else if (specular < 1 && metal < 1)
        extend(material, "KHR_materials_specular", json_pack("{sf}", "specularFactor", specular));
    return material;
}
