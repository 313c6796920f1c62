// Each function whose name starts with `case_` tries one part of GLSL. The tests compare llvmpipe's values with those
// of the import, of its exports, and of the translations of this file.
#define SQUARE(x) ((x) * (x))
#define JOIN(a, b) a##b
#define TWICE(f, x) f(f(x))
#define LONG_SUM(a, b) \
    (a +               \
     b)
#define LEVEL 2
#define NOTHING
#if LEVEL > 1 && defined(SQUARE) && !defined MISSING
#define GAIN 3.0
#elif LEVEL == 1
#define GAIN nonsense
#else
#error not reached
#endif
#undef LEVEL
#ifdef LEVEL
these words are not GLSL
#endif

float case_preprocessor(vec3 p) {
    float JOIN(my, name) = TWICE(SQUARE, p.x + 0.5) NOTHING;
    return LONG_SUM(myname, GAIN * max(p.y, /* a comment, with a comma */ p.z));
}

float size(float x) { return abs(x); }
float size(vec2 v) { return length(v) + 1.0; }
float size(vec3 v, int n) { return length(v) * float(n); }
float size(vec3 v, float n) { return length(v) - n; }
float later(vec3 p);
float case_overloads(vec3 p) { return size(p.x) + size(p.yz) + size(p, 2) + size(p, 2.0) + later(p); }
float later(vec3 q) { return q.x * 2 + 1 / 2 + 7 / 2 + .5e1f + 010 + 0x10; }

struct Part { vec2 at; float weights[2]; int id; };
struct Pair { Part first, second; bool is_swapped; };
const Part ORIGIN = Part(vec2(0.25, -0.5), float[](1.0, 2.0), 7);

Part nearer(Part a, Part b, vec2 p) {
    if (distance(a.at, p) < distance(b.at, p)) return a;
    return b;
}

float case_structs(vec3 p) {
    Pair pair = Pair(ORIGIN, Part(p.zx, float[2](p.y, 4.0), 3), p.z > 0.0);
    pair.second.weights[1] += p.x;
    pair.first.at.y *= 2.0;
    Part part = nearer(pair.first, pair.second, p.xy), other = part;
    if (pair.is_swapped) other.id++;
    return part.weights[0] - part.weights[1] + float(part.id) + (part == other ? 10.0 : 0.0);
}

const int COUNT = 2 * 3 - 1;
const float TABLE[COUNT] = float[](0.5, -1.0, 2.0, 8.0, 3.0);

float total(float items[COUNT]) {
    float sum = 0.0;
    for (int i = 0; i < items.length(); ++i) sum += items[i] * float(i + 1);
    return sum;
}

float case_arrays(vec3 p) {
    float items[COUNT] = TABLE;
    int at = int(clamp(p.x * 2.0 + 2.0, 0.0, 4.0)), next = 0;
    items[at] = p.y;
    items[next++] += 1.0;
    items[next++] *= 3.0;
    vec3 q = p;
    q[at % 3] = 5.0;
    return total(items) + TABLE[(at + 1) % COUNT] + dot(q, vec3(1, 2, 3)) + float(next);
}

void turn(inout vec2 v, float angle) { v = cos(angle) * v + sin(angle) * vec2(v.y, -v.x); }

float split(float x, out float whole, out vec2 both) {
    whole = floor(x);
    both = vec2(x, -x);
    if (x < 0.0) return 1.0;
    both.y = 3.0;
    return fract(x);
}

float case_out_parameters(vec3 p) {
    turn(p.zx, p.y);
    vec3 rest = vec3(0.0);
    float part = split(p.x * 3.0, rest.y, rest.zx), whole;
    part += modf(p.z * 4.0, whole);
    return part + dot(rest, vec3(1, 2, 4)) + whole * 0.1;
}

float glow = 0.5;
int visits = 0;

bool visit(float d) {
    visits++;
    if (d < 0.2) glow += d;
    return d > 0.0;
}

float case_globals(vec3 p) {
    glow = 0.5, visits = 0;
    bool both = visit(p.x) && visit(p.y), either = visit(p.z) || visit(p.x * p.y);
    float side = both ^^ either ? float(visit(p.y)) : glow++;
    return glow + 10.0 * float(visits) + side;
}

float first_inside(vec3 p) {
    for (int i = 0; i < 5; i++)
        for (int k = 0; k <= i; k++) {
            if (k == 2) continue;
            if (p.x * float(i) > 1.7) break;
            if (length(p.yz - 0.2 * vec2(i, k)) < 0.4) return float(10 * i + k);
        }
    return -1.0;
}

float case_early_returns(vec3 p) {
    if (p.x < -0.8) return 100.0;
    else if (p.y < -0.8) { p.z = -p.z; }
    else if (p.z < -0.8) return 200.0;
    return first_inside(p) + p.z;
}

float case_escape_time(vec3 p) {
    vec2 z = p.xy;
    int i;
    for (i = 0; i < 12; i++) {
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + vec2(0.3, 0.5 * p.z);
        if (dot(z, z) > 4.0) break;
    }
    return float(i);
}

float case_other_loops(vec3 p) {
    float sum = 0.0, size = abs(p.x) + 0.01;
    int n = 0;
    // Ten tenths are more than 1 in single precision, and less in double.
    for (float t = 0.0; t < 1.0; t += 0.1) sum += sin(p.y + t);
    while (size < 1.0 && n < 20) size *= 1.5, n++;
    do {
        if (++n == 3) continue;
        sum += 0.25;
    } while (float(n) < 4.0 * p.z && n < 30);
    for (int i = 0, k = 40; i < k; i++, k -= 2) {
        if (p.x > 0.02 * float(k)) continue;
        sum += 0.01 * float(i);
    }
    for (int i = int(clamp(p.y * 4.0 + 3.0, 0.0, 6.0)); i-- > 0;) sum += 0.5;
    return sum + size + float(n);
}

// The test changes variables, even on the trip that it refuses.
float case_golfed_loops(vec3 p) {
    float i = 0.0, d = 0.0, n = 2.5 + 2.0 * sin(9.0 * p.y);
    for (; d += p.x, i++ < 2e1; p.x *= 0.9) p.z += d;
    for (float k = 0.0; k < n; k++) d += 3.0;
    return d + i + p.z;
}

float case_octaves(vec3 p) {
    float sum = 0.0, gain = 0.5;
    for (int i = 0; i < 24; i++) {
        sum += gain * sin(p.x + p.y);
        p.xy = mat2(0.8, 0.6, -0.6, 0.8) * p.xy * 1.1;
        gain *= 0.8;
    }
    return sum + gain;
}

float case_switch(vec3 p) {
    float value = 0.0;
    for (int i = 0; i < 3; i++) {
        switch (int(floor(p[i] * 3.0))) {
        case -3:
        case -2: value += 1.0;
        case -1: value += 2.0; break;
        default: value *= 3.0; continue;
        case 1: if (p.x > 0.5) return 50.0;
            value -= 4.0;
        }
        value += 0.125;
    }
    return value;
}

float case_matrices(vec3 p) {
    mat3 m = mat3(p, p.yzx + 1.0, vec3(2, 0, 1)) * 0.5 + mat3(3.0);
    mat4 big = mat4(m);
    big[3] = vec4(p, 4.0);
    big[1].w = 0.25;
    mat2x3 wide = outerProduct(p, p.xz) - 0.5;
    mat2 small = mat2(m) / 2.0;
    vec3 q = inverse(m) * p + p * transpose(m) + wide * p.yx;
    q *= m;
    small *= matrixCompMult(small, -mat2(vec4(p, 1.0)));
    vec4 far = inverse(big) * vec4(q, 1.0);
    return dot(far, vec4(1, 2, 3, 4)) + determinant(big) * 0.01 + determinant(m) * 0.1 +
           (p * wide).y + (small * inverse(mat2(m)))[1][0];
}

float case_builtins(vec3 p) {
    vec3 n = normalize(p + 2.0), q = reflect(p, n) + refract(n, normalize(p), 0.9);
    q += faceforward(n, p, p.yzx) + mix(p, n, lessThan(p, p.yzx)) + smoothstep(-1.0, 1.0, p);
    q += mod(p, 0.3) + step(0.1, p) + sign(p) + roundEven(3.0 * p) + trunc(3.0 * p) + ceil(p);
    q += sinh(p) + cosh(p) + tanh(p) + asinh(p) + acosh(p + 3.0) + atanh(0.5 * p) + radians(p);
    q += atan(p, n) + atan(p) + asin(0.9 * p) + acos(0.9 * p) + inversesqrt(p + 2.0) + tan(p);
    q += pow(n, p) + exp(p) + log(n) + exp2(p) + log2(n) + cross(p, n) + 0.01 * degrees(p);
    bvec3 low = not(greaterThanEqual(p, vec3(0.3)));
    return dot(q, vec3(1, 2, 3)) + float(all(low)) + 2.0 * float(any(low)) + normalize(p.x) +
           dot(p.x, p.y) + mix(1.0, 5.0, p.x > p.y) + float(p.xy != p.xy);
}

float case_smooth_minimum(vec3 p) {
    return -log(exp(-20.0 * p.x) + exp(-20.0 * p.y)) + log2(exp2(30.0 * p.z) + exp(p.x) + exp2(p.y));
}

float case_small_ints(vec3 p) {
    ivec3 cell = ivec3(floor(p * 8.0)), up = abs(cell) + ivec3(1, 2, 3);
    int n = up.x * 5 + up.y, m = clamp(cell.z, -3, 4) * sign(cell.x) - min(cell.y, 2);
    return float(n / 3 + n % 7 * 10 + (n >> 1 & 3) + (cell.x & 5) + (cell.y | 9) + ~m + cell.z / 3 +
                 (cell.x >> 1) + (up.z << up.x) + (n ^ up.z) + n / up.z + int(cell.x == -cell.y));
}

uint scramble(uint n) {
    n = n * 747796405u + 2891336453u;
    n = (n >> (n >> 28u) + 4u ^ n) * 277803737u;
    return n >> 22 ^ n;
}

// Both halves count, so that one wrong bit shows.
float fold(uint n) { return float(((n >> 16) + 3u * (n & 0xffffu)) % 251u); }

float case_unsigned_hashes(vec3 p) {
    uvec3 v = uvec3(ivec3(floor(p * 50.0))) * uvec3(1597334673u, 3812015801u, 2798796415u);
    v.x += v.y * v.z;
    v ^= v.yzx >> 13;
    uint n = scramble(v.x | v.y << 7) - v.z;
    for (int i = 0; i < 20; i++) n = n * 1664525u + (n > v.y ? 1013904223u : -v.x);
    return fold(n) + fold(n / 1000u) + fold(n % 2000000011u) + fold(v.x / (v.y >> 9 | 1u)) +
           fold(max(v.x, v.y) & ~v.z) + float(n) / 4294967296.0;
}

float case_signed_hashes(vec3 p) {
    int n = int(floor(p.x * 100.0)) + 57 * int(floor(p.y * 100.0));
    n = n << 13 ^ n;
    n = n * (n * n * 15731 + 789221) + 1376312589;
    return fold(uint(n >> 5)) + fold(uint(abs(n) % 12345)) + fold(uint(n / -77)) +
           float(n & 0x7fffffff) / 1073741824.0 + float(n) * 1e-9 + float(n < -5);
}

float case_float_bits(vec3 p) {
    uvec3 bits = floatBitsToUint(p * vec3(1.0, 4096.0, 0.0009765625));
    uint n = scramble(bits.x ^ scramble(bits.y + bits.z));
    return fold(n) + uintBitsToFloat(n >> 9 | 0x3f800000u) + intBitsToFloat(floatBitsToInt(p.y) + 0x800000);
}

float case_half_floats(vec3 p) {
    vec2 coarse = floor(p.xy * 512.0) * vec2(16.0, 1.0 / 4194304.0);
    return fold(packHalf2x16(coarse)) + dot(unpackHalf2x16(packHalf2x16(coarse)), vec2(1e-3, 1e4)) +
           unpackHalf2x16(uint(p.z * 9000.0 + 9000.0)).x;
}

// Names that other languages keep for themselves.
float select(float point, float target) { return point - 2.0 * target; }

float case_awkward_names(vec3 line) {
    float loop = line.x, float3 = line.y, lerp = line.z, t = 1.0;
    {
        float loop = loop + 1.0, t_2 = 3.0;
        line.zx = line.xz * loop + t_2;
    }
    vec2 pair = vec2(line.x < line.y, line.y > line.z);
    return select(loop, float3) + mix(lerp, t, 0.25) + line.x + (t += pair.x) * pair.y + line.xz.y;
}

float case_declared_conditions(vec3 p) {
    float size = abs(p.x) + 0.01, total = 0.0;
    int n = 0;
    while (bool is_small = size < 1.0 && n < 20) size *= 1.5, n++, total += float(is_small);
    for (int i = 0; bool goes_on = i < 5; i++) {
        if (float(i) < 4.0 * p.y) continue;
        total += goes_on ? p.z : 9.0;
    }
    return size + total;
}

uvec3 scrambled(vec3 p) {
    return uvec3(ivec3(floor(p * 9.0))) * 2654435761u;
}

// Each bit shows in the result.
float folded(uvec3 n) {
    return float((n.x + 3u * n.y + 5u * n.z) % 1021u);
}

float case_counting_bits(vec3 p) {
    uvec3 n = scrambled(p) >> int(p.z * 15.0 + 16.0) << int(p.y * 8.0 + 8.0);
    ivec3 m = ivec3(n) * ivec3(1, -1, 1);
    return folded(uvec3(bitCount(n) + 7 * findMSB(n) + 11 * findMSB(m) + 13 * findLSB(m) +
                        bitCount(m.y) + findLSB(n.x) + findMSB(-1) + findMSB(int(p.x * 2.0))));
}

float case_bit_fields(vec3 p) {
    uvec3 n = scrambled(p);
    int count = int(clamp(p.x * 20.0 + 16.0, 0.0, 32.0));
    int first = min(int(abs(p.y) * 20.0), min(32 - count, 31));
    return folded(bitfieldExtract(n, first, count) + uvec3(bitfieldExtract(ivec3(n), first, count)) +
                  bitfieldInsert(n, n.yzx, first, count) + bitfieldReverse(n) +
                  uint(bitfieldReverse(int(n.x)) + bitfieldInsert(int(n.y), -3, 4, 9)));
}

float case_long_arithmetic(vec3 p) {
    uvec3 n = scrambled(p), high, low, carry;
    ivec3 signed_high, signed_low;
    uint borrow;
    umulExtended(n, n.yzx, high, low);
    imulExtended(ivec3(n), ivec3(n.zxy), signed_high, signed_low);
    uvec3 total = uaddCarry(high, low, carry);
    total += usubBorrow(n.x, n.y, borrow);
    return folded(total + 7u * carry + 11u * borrow + uvec3(signed_high + signed_low));
}

float case_bytes_and_exponents(vec3 p) {
    ivec3 power;
    vec3 fraction = frexp(vec3(p.x * 1e30, p.y * 1e-30, floor(p.z * 3.0)), power);
    uint a = packUnorm4x8(vec4(p, 0.25)), b = packSnorm4x8(vec4(p * 1.2, -0.7));
    return dot(fraction + vec3(power), vec3(1, 2, 3)) +
           dot(unpackUnorm4x8(b) + unpackSnorm4x8(a), vec4(1, 2, 3, 4));
}
