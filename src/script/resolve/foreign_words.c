// What other languages and modelling programs call things. Both the message for an unknown name
// and `--doc` look here.
#include <stdio.h>

#include "base/list.h"
#include "script/resolve/suggest.h"

#define WRITE(spelling) "in sdfc it is written `" spelling "`"

// Each has its words between spaces.
static const struct {
    const char *words, *advice;
} hints[] = {
    {" True ", WRITE("true")},
    {" False ", WRITE("false")},
    {" null None nil undefined undef ", WRITE("none")},
    {" PI M_PI ", WRITE("pi")},
    {" iTime iGlobalTime u_time clock ", WRITE("time")},
    {" elif elseif elsif ", WRITE("else if")},
    {" lerp ", WRITE("mix")},
    {" frac ", WRITE("fract")},
    {" fmod ", WRITE("mod")},
    {" atan2 ", WRITE("atan(y, x)")},
    {" saturate ", WRITE("clamp(x, 0, 1)")},
    {" float2 ", WRITE("vec2")},
    {" float3 ", WRITE("vec3")},
    {" random rand ", WRITE("hash")},
    {" append push ", WRITE("concat(list, [item])")},
    {" echo ", WRITE("print")},
    {" cube ", WRITE("box")},
    {" square rectangle ", WRITE("rect")},
    {" linear_extrude ", WRITE("extrude")},
    {" rotate_extrude lathe ", WRITE("revolve")},
    {" subtract minus cut ", WRITE("difference")},
    {" intersect ", WRITE("intersection")},
    {" smooth_union blend merge ", WRITE("union(blend: 0.2) { ... }")},
    {" smin ", WRITE("smooth_min")},
    {" Math math np ", "maths needs no prefix: write `sin(x)` and `pi`"},
    {" NaN nan inf Infinity INFINITY ", "every number is finite; `1e9` serves for far away"},
    {" iMouse u_mouse ", "a `param` is a value that can be changed while the scene is shown"},
    {" iResolution u_resolution fragCoord gl_FragCoord ",
     "a script describes shapes, not pixels: port only the shader's `map`, and write `field(map)`"},
    {" color colour paint pigment ", "a material gives a shape its colour: `.matte(#ff8800)`"},
    {" red green blue white black grey gray yellow orange purple pink cyan magenta brown ",
     "colours have no names: write one as `#ff0000`"},
    {" light light_source ", "the lights are `sun`, `lamp`, `spot` and `ambient`"},
    {" texture texture2D textureLod tex2D sampler2D ", WRITE("image(\"file.png\", uv)")},
    {" fillets rounding ",
     "`round:` and `round_edges` round edges, and `fillet`, `round_union` and "
     "`union(blend: 0.2)` fill joints"},
    {" chamfer bevel ",
     "`chamfer_union`, `chamfer_difference` and `chamfer_intersection` bevel a joint"},
    {" minkowski inflate dilate erode buffer ", "`offset` grows or shrinks a shape"},
    {" onion solidify thicken ",
     "`shell` gives a surface a thickness, and `hollow` empties a solid"},
    {" path_extrude path_sweep ", WRITE("sweep")},
    {" convex_hull ", WRITE("hull")},
    {" import_stl load_mesh ", WRITE("mesh(\"part.stl\")")},
    {" lookup ", WRITE("keyframes")},
    {" draft ", "`extrude_tapered` and `taper` slope the sides"},
    {" pocket hole bore counterbore drill ", "`difference` cuts one shape out of another"},
    {" opSmoothUnion ", WRITE("union(blend: 0.2) { ... }")},
    {" opSubtraction opSmoothSubtraction ", WRITE("difference")},
    {" opRep opRepetition opRepLim ", WRITE("repeat")},
    {" opRound ", WRITE("offset")},
    {" opOnion ", WRITE("shell")},
    {" array pattern linear_pattern tile ", "`repeat`, `radial` and `along` make copies"},
    {" boolean csg ", "shapes are joined by `union`, `difference` and `intersection`"},
    {" resize ", WRITE("fit")},
    {" multmatrix ", WRITE("transform")},
    {" section cross_section ", WRITE("slice")},
    {" surface heightmap terrain ", WRITE("heightfield")},
    {" metaball metaballs blob ", WRITE("union(blend: 0.2) { ... }")},
    {" perlin simplex snoise ", WRITE("noise")},
    {" worley ", WRITE("cellular")},
    {" hdri skybox environment ", WRITE("background(\"sky.hdr\")")},
    {" substr substring ", WRITE("subrange")},
    {" dict struct object ", WRITE("record(name: value)")},
};

const char *suggestion_for_foreign_word(const char *word) {
    char spaced[64];
    if (!*word || snprintf(spaced, sizeof spaced, " %s ", word) >= (int)sizeof spaced) return NULL;
    for (int i = 0; i < COUNT_OF(hints); i++)
        if (strstr(hints[i].words, spaced)) return hints[i].advice;
    return NULL;
}
