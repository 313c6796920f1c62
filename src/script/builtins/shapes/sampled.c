#include "script/builtins/shapes/sampled.h"

const Builtin sampled_builtins[] = {
    {"_svg", shape_builtin_svg},
    {"_path", shape_builtin_path},
    {"_silhouette", shape_builtin_silhouette},
    {0},
};
