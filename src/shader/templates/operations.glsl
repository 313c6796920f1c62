@@ Operations that GLSL lacks, or leaves undefined in some case; ir/op.h defines them.

@section sdf_square
$type ${prefix}sdf_square($type x) { return x * x; }

@section sdf_normalize
$type ${prefix}sdf_normalize($type v) { return v / max(length(v), 1e-30); }

@section sdf_divide
// A GPU's quotient may be a little off. This one is a whole number wherever it should be.
float ${prefix}sdf_divide(float x, float y) {
    float quotient = x / y, whole = roundEven(quotient);
    return whole * y == x ? whole : quotient;
}

@section sdf_mod
float ${prefix}sdf_mod(float x, float y) { return x - y * floor(${prefix}sdf_divide(x, y)); }

@section sdf_atan2
float ${prefix}sdf_atan2(float y, float x) {
    if (x == 0.0) return 1.5707964 * sign(y);
    return y == 0.0 ? (x < 0.0 ? 3.1415927 : 0.0) : atan(y, x);
}

@section sdf_pow
float ${prefix}sdf_pow(float x, float y) {
    float size = x != 0.0 ? pow(abs(x), y) : y > 0.0 ? 0.0 : y < 0.0 ? 1e38 : 1.0;
    return x < 0.0 && mod(y, 2.0) == 1.0 ? -size : size;
}

@section sdf_smoothstep
float ${prefix}sdf_smoothstep(float low, float high, float x) {
    return low == high ? step(low, x) : smoothstep(0.0, 1.0, (x - low) / (high - low));
}

@section sdf_blend
// The smooth minimum, which melts together whatever is nearer than k.
float ${prefix}sdf_blend(float a, float b, float k) {
    float h = max(k - abs(a - b), 0.0);
    return min(a, b) - h * h * (0.25 / max(k, 1e-30));
}

@section sdf_hash
float ${prefix}sdf_hash(float x, float seed) {
    x = clamp(x, -1e9, 1e9);
    uint steps = uint(int(floor(x))) * 1024u + uint(roundEven(fract(x) * 1024.0));
    uint bits = uint(clamp(seed, 0.0, 1.0) * 16777216.0) ^ (steps + 1u) * 0x9e3779b1u;
    bits = (bits ^ bits >> 16) * 0x7feb352du;
    bits = (bits ^ bits >> 15) * 0x846ca68bu;
    return float((bits ^ bits >> 16) >> 8) / 16777216.0;
}

@section word operation
// Each vec2 holds the low and the high 16 bits of an integer.
vec2 $word_function(vec2 a, vec2 b) {
    uint x = uint(a.x) | uint(a.y) << 16, y = uint(b.x) | uint(b.y) << 16;
    uint bits = $word_expression;
    return vec2(bits & 0xffffu, bits >> 16);
}
