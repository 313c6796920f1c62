#include "script/builtins/sampled/sampled.h"

const Builtin sampled_builtins[] = {
    {"_svg", sampled_svg},
    {"_path", sampled_path},
    {"_silhouette", sampled_silhouette},
    {"_mesh", sampled_mesh},
    {"_polyhedron", sampled_polyhedron},
    {"_model_at", sampled_model_at},
    {"_holds_still", sampled_holds_still},
    {"_can_measure", sampled_can_measure},
    {"_present", sampled_present},
    {"_fix_params", sampled_fix_params},
    {"_is_flawed", sampled_is_flawed},
    {"_raw", sampled_raw},
    {"_trued", sampled_trued},
    {"_measure", sampled_measure},
    {"_seams", sampled_seams},
    {"_each_shape", sampled_each_shape},
    {"_hull", sampled_hull},
    {"_convex_corners", sampled_convex_corners},
    {"_face_depths", sampled_face_depths},
    {0},
};
