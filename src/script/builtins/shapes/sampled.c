#include "script/builtins/shapes/sampled.h"

const Builtin sampled_builtins[] = {
    {"_svg", shape_builtin_svg},
    {"_path", shape_builtin_path},
    {"_silhouette", shape_builtin_silhouette},
    {"_mesh", shape_builtin_mesh},
    {"_polyhedron", shape_builtin_polyhedron},
    {"_model_at", shape_builtin_model_at},
    {0},
};
