@@ Tables and pictures; see data.c.

@section table
float ${prefix}bits_of(uint word, int first, int count) { return float(int(word >> first) & (1 << count) - 1); }

@if hosted
uniform highp usampler2D u_table;
uvec4 table(int i) { return texelFetch(u_table, ivec2(i % $table_width, i / $table_width), 0); }
@else
// Tables at the end of this file hold the numbers that differ between shapes of one kind, and where to look for them.
@if is_too_long
// Many drivers cannot hold arrays this long. A page from `sdfc -o scene.html` keeps them in a texture.
@end
@end

@section array
const uvec4 $array[$length] = uvec4[](
$words);

@section slice
@if hosted
uvec4 $name(int i) { return table($first + $stride * i); }
@else
$arrays
uvec4 $name(int i) { return $item; }
@end

@section sampler
@if sampler
@if shadertoy
// $sampler may hold $file.
@else
uniform highp sampler2D $sampler; // Optional: $file.
@end
@end

@section mark_of
// A sampler that was never set reads texture unit 0, where another picture may be bound. So when two samplers read
// the same, a few texels tell whose picture it is.
vec4 mark_of(highp sampler2D image) {
    vec2 size = vec2(textureSize(image, 0));
    vec3 sum = vec3(0.0);
    for (int i = 1; i <= $probes; i++) sum += texelFetch(image, ivec2(fract(float(i) * $probe_step) * size), 0).rgb * float(i);
    return vec4(sum, size.x / max(size.y, 1.0));
}

bool may_be(vec4 mark, vec4 own, vec4 other_mark, vec4 other) {
    return mark != other_mark || distance(mark, own) <= distance(mark, other);
}

@section block map
$arrays

int $map_reader(ivec2 at) {
    int place = at.y / 4 * $columns + at.x / 5, i = place >> 3;
    uvec4 words = $item;
    return int(words[place >> 1 & 3] >> (place & 1) * 16 & 65535u);
}

@section picture
@if hosted
vec4 $name(vec2 uv) { return textureLod($sampler, uv, 0.0); }
@else
@if has_alpha
// A small copy of $file. Each texel has 8 bits for each sRGB color and for alpha.
@else
@if has_blocks
// A small copy of $file, in blocks of 5 x 4 texels. Each has the roots of two colors, and 3 bits for each texel.
$block_map

@else
// A small copy of $file. Each texel has 9 bits for each color and an exponent.
@end
@end
$arrays

@@ A host's picture is filtered here too, since the hardware would mix its texels before they are linear.
vec4 $texel(ivec2 at, ivec2 size, bool is_bound) {
    at = clamp(at, ivec2(0), size - 1);
@if sampler
@if has_alpha
    if (is_bound) return from_srgb(texelFetch($sampler, at, 0));
@else
    if (is_bound) return from_srgb(vec4(texelFetch($sampler, at, 0).rgb, 1.0));
@end
@end
@if has_blocks
    int place = at.y % 4 * 5 + at.x % 5, i = $map_reader(at);
    uvec4 words = $item;
    vec3 first = vec3(uvec3(words.x, words.x >> 9, words.x >> 18) & 511u) * exp2(float(words.x >> 27) - 24.0);
    vec3 last = vec3(uvec3(words.y, words.y >> 9, words.y >> 18) & 511u) * exp2(float(words.y >> 27) - 24.0);
    vec3 root = mix(first, last, float((place < 10 ? words.z : words.w) >> place % 10 * 3 & 7u) / 7.0);
    return vec4(root * root, 1.0);
@else
    int place = at.y * size.x + at.x, i = place >> 2;
    uvec4 words = $item;
    uint bits = words[place & 3];
@if has_alpha
    return ${prefix}from_srgb(vec4(uvec4(bits, bits >> 8, bits >> 16, bits >> 24) & 255u) / 255.0);
@else
    return vec4(vec3(uvec3(bits, bits >> 9, bits >> 18) & 511u) * exp2(float(bits >> 27) - 24.0), 1.0);
@end
@end
}

vec4 $name(vec2 uv) {
@if sampler
    bool is_bound = textureSize($sampler, 0).x > 1$is_own;
    ivec2 size = is_bound ? textureSize($sampler, 0) : ivec2($width, $height);
@else
    bool is_bound = false;
    ivec2 size = ivec2($width, $height);
@end
    vec2 place = clamp(uv, 0.0, 1.0) * vec2(size) - 0.5, f = fract(place);
    ivec2 at = ivec2(floor(place));
    vec4 below = mix($texel(at, size, is_bound), $texel(at + ivec2(1, 0), size, is_bound), f.x);
    vec4 above = mix($texel(at + ivec2(0, 1), size, is_bound), $texel(at + 1, size, is_bound), f.x);
    return mix(below, above, f.y);
}
@end

@section from_srgb
vec4 ${prefix}from_srgb(vec4 c) {
    return vec4(mix(c.rgb / 12.92, pow((c.rgb + 0.055) / 1.055, vec3(2.4)), step(0.04045, c.rgb)), c.a);
}

@section row_numbers
vec4 $name(vec2 at) { return uintBitsToFloat($rows(int(at.x))); }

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

@section polyhedron
@if is_tabled
uvec4 $row(int i) { return table($first + i); }
@else
$arrays
uvec4 $row(int i) { return $item; }
@end

@if faces
float $part(vec3 a, vec3 b) {
    vec3 along = b - a, nearest = a - along * clamp(dot(a, along) / max(dot(along, along), 1e-30), -1.0, 0.0);
    return dot(nearest, nearest);
}

// The sign comes from the solid angles of the triangles, after Van Oosterom and Strackee (1983).
vec4 $name(vec3 p) {
    float least = 1e30, angle = 0.0;
    for (int i = 0; i < 3 * $faces; i += 3) {
        vec3 a = uintBitsToFloat($row(i).xyz) - p, b = uintBitsToFloat($row(i + 1).xyz) - p;
        vec3 c = uintBitsToFloat($row(i + 2).xyz) - p, normal = cross(b - a, c - a);
        float height = dot(a, normal);
        bool is_over = min(dot(cross(a, b), normal), min(dot(cross(b, c), normal), dot(cross(c, a), normal))) > 0.0;
        least = min(least, is_over ? height * height / dot(normal, normal) : min($part(a, b), min($part(b, c), $part(c, a))));
        vec3 lengths = vec3(length(a), length(b), length(c));
        angle += atan(height, lengths.x * lengths.y * lengths.z + dot(lengths, vec3(dot(b, c), dot(c, a), dot(a, b))));
    }
    return vec4(abs(angle) > 3.14159 ? -sqrt(least) : sqrt(least), 0.0, 0.0, 0.0);
}
@else
float $part(int i) { return float($row(i >> 3)[i >> 1 & 3] >> (i & 1) * 16 & 65535u); }

// A grid of distances, with 16 bits for each. The second result is about how far off it is.
vec4 $name(vec3 p) {
    vec3 sides = $sides, place = (p - $origin) / $cell, within = clamp(place, vec3(0.0), sides - 1.001);
    ivec3 at = ivec3(within), stride = ivec3(1, int(sides.x), int(sides.x * sides.y));
    float sum = 0.0;
    for (int i = 0; i < 8; i++) {
        ivec3 corner = at + (ivec3(i, i >> 1, i >> 2) & 1);
        vec3 weights = 1.0 - abs(within - vec3(corner));
        sum += weights.x * weights.y * weights.z * $part(corner.x + corner.y * stride.y + corner.z * stride.z);
    }
    float inner = (sum - 32768.0) * $unit, outer = distance(place, within) * $cell;
    return vec4(outer > 0.0 ? max(length(vec2(inner, outer)), outer + 0.7 * inner) : inner, $cell / 16.0, 0.0, 0.0);
}
@end
