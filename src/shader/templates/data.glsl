@@ Tables and pictures; see data.c.

@section table
float bits_of(uint word, int first, int count) { return float(int(word >> first) & (1 << count) - 1); }

@if hosted
uniform highp usampler2D u_table;
uvec4 table(int i) { return texelFetch(u_table, ivec2(i % $table_width, i / $table_width), 0); }
@else
// Tables at the end of this file hold the numbers that differ between shapes of one kind, and where to look for them.
@if is_too_long
// Many drivers cannot hold arrays this long. A page from `sdfc -o scene.html` keeps them in a texture.
@end
@end

@section slice
@if hosted
uvec4 $name(int i) { return table($first + $stride * i); }
@else
const uvec4 $array[$length] = uvec4[](
$words);
uvec4 $name(int i) { return $array[i]; }
@end

@section sampler
@if sampler
@if shadertoy
// $sampler may hold $file.
@else
uniform highp sampler2D $sampler; // Optional: $file.
@end
@end

@section picture
@if hosted
vec4 $name(vec2 uv) { return textureLod($sampler, uv, 0.0); }
@else
// A small copy of $file. Each texel has 9 bits for each color and an exponent.
const uvec4 $array[$length] = uvec4[](
$words);

vec3 $texel(ivec2 at) {
    at = clamp(at, ivec2(0), ivec2($width, $height) - 1);
    int i = at.y * $width + at.x;
    uint bits = $array[i >> 2][i & 3];
    return vec3(uvec3(bits, bits >> 9, bits >> 18) & 511u) * exp2(float(bits >> 27) - 24.0);
}

vec4 $name(vec2 uv) {
@if sampler
    if (textureSize($sampler, 0).x > 1) {
        vec3 c = textureLod($sampler, clamp(uv, 0.001, 0.999), 0.0).rgb;
        return vec4(mix(c / 12.92, pow((c + 0.055) / 1.055, vec3(2.4)), step(0.04045, c)), 1.0);
    }
@end
    vec2 place = clamp(uv, 0.0, 1.0) * vec2($width, $height) - 0.5, f = fract(place);
    ivec2 at = ivec2(floor(place));
    vec3 below = mix($texel(at), $texel(at + ivec2(1, 0)), f.x);
    vec3 above = mix($texel(at + ivec2(0, 1)), $texel(at + 1), f.x);
    return vec4(mix(below, above, f.y), 1.0);
}
@end

@section find_cell
void find_cell(vec3 p, vec3 low, vec3 high, vec3 cells, int first, inout int cell) {
    vec3 at = floor((p - low) * (cells / (high - low)));
    if (at == clamp(at, vec3(0.0), cells - 1.0)) cell = first + int(at.x + cells.x * (at.y + cells.y * at.z));
}

@section fold
uint $word(int i) { return $lists(i >> 2)[i & 3]; }

// Combines $count shapes. Each cell of a grid lists those that can matter in it, $in_a_word to a word.
float $name(vec3 p) {
    int cell = 0;
    $grids
    uint list = $word(cell);
    int i = int(list >> $count_bits), end = i + int(list & ((1u << $count_bits) - 1u));
    float d = $start;
    do {
        uint ids = $word(i);
        do {
            float next = $member(int(ids & $id_mask) - 1, p);
            d = $link;
        } while ((ids >>= $id_bits) != 0u);
    } while (++i < end);
    return d;
}
