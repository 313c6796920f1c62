// The table of built-ins, and how a call is matched against it.
#include "glsl/check/builtins.h"

#include "glsl/check/check.h"
#include "glsl/parse/parse.h"

#define EACH_PART(value) "T r; for (int i = 0; i < r.length(); i++) r[i] = " value "; return r;"

// The cofactors of a 4x4 matrix as cross products, after Lengyel, Foundations of Game Engine
// Development, volume 1.
#define COFACTORS                                                                                  \
    "vec3 s = cross(a[0].xyz, a[1].xyz), t = cross(a[2].xyz, a[3].xyz);"                           \
    "vec3 u = a[0].xyz * a[1].w - a[1].xyz * a[0].w, v = a[2].xyz * a[3].w - a[3].xyz * a[2].w;"

// The high half of a product of uints, by long multiplication in base 65536.
#define HIGH_PRODUCT                                                                               \
    "U x = U(a) & 65535u, y = U(b) & 65535u, X = U(a) >> 16, Y = U(b) >> 16;"                      \
    "U middle = X * y + (x * y >> 16), other = x * Y + (middle & 65535u);"                         \
    "U high = X * Y + (middle >> 16) + (other >> 16);"

#define OPERATION(name, signature, bases, op)                                                      \
    { name, signature, bases, BY_OPERATION, op }
#define DEFINED(name, signature, body)                                                             \
    { name, signature, "f", BY_DEFINITION, 0, body }
#define INTEGER(name, signature, bases, body)                                                      \
    { name, signature, bases, BY_DEFINITION, 0, body }
#define SQUARE(name, signature, size, body)                                                        \
    { name, signature, "f", BY_DEFINITION, 0, body, size }
#define SAMPLING(name, signature)                                                                  \
    { name, signature, "f", BY_PIXELS }

// clang-format off
static const GlslBuiltin builtins[] = {
    OPERATION("sin", "T:T", "f", OP_SIN),
    OPERATION("cos", "T:T", "f", OP_COS),
    OPERATION("tan", "T:T", "f", OP_TAN),
    OPERATION("asin", "T:T", "f", OP_ASIN),
    OPERATION("acos", "T:T", "f", OP_ACOS),
    OPERATION("atan", "T:T", "f", OP_ATAN),
    OPERATION("atan", "T:TT", "f", OP_ATAN2),
    OPERATION("tanh", "T:T", "f", OP_TANH),
    OPERATION("pow", "T:TT", "f", OP_POW),
    OPERATION("exp", "T:T", "f", OP_EXP),
    OPERATION("log", "T:T", "f", OP_LOG),
    OPERATION("exp2", "T:T", "f", OP_EXP2),
    OPERATION("log2", "T:T", "f", OP_LOG2),
    OPERATION("sqrt", "T:T", "f", OP_SQRT),
    OPERATION("abs", "T:T", "if", OP_ABS),
    OPERATION("sign", "T:T", "if", OP_SIGN),
    OPERATION("floor", "T:T", "f", OP_FLOOR),
    OPERATION("ceil", "T:T", "f", OP_CEIL),
    OPERATION("trunc", "T:T", "f", OP_TRUNC),
    OPERATION("round", "T:T", "f", OP_ROUND),
    OPERATION("roundEven", "T:T", "f", OP_ROUND),
    OPERATION("fract", "T:T", "f", OP_FRACT),
    {"mod", "T:Tt", "f", BY_OPERATION, OP_MOD, "return a - b * floor(a / b);"},
    OPERATION("min", "T:TT", "iuf", OP_MIN),
    OPERATION("max", "T:TT", "iuf", OP_MAX),
    OPERATION("clamp", "T:TTT", "iuf", OP_CLAMP),
    OPERATION("mix", "T:TTt", "f", OP_MIX),
    {"mix", "T:TTB", "biuf", BY_SELECTING, 0, EACH_PART("c[i] ? b[i] : a[i]")},
    OPERATION("step", "T:TT", "f", OP_STEP),
    OPERATION("smoothstep", "T:TTT", "f", OP_SMOOTHSTEP),
    OPERATION("length", "f:T", "f", OP_LENGTH),
    OPERATION("dot", "f:TT", "f", OP_DOT),
    OPERATION("cross", "3:33", "f", OP_CROSS),
    OPERATION("normalize", "T:T", "f", OP_NORMALIZE),

    {"lessThan", "B:TT", "iuf", BY_OPERATOR, GLSL_LESS},
    {"lessThanEqual", "B:TT", "iuf", BY_OPERATOR, GLSL_LESS_EQUAL},
    {"greaterThan", "B:TT", "iuf", BY_OPERATOR, GLSL_GREATER},
    {"greaterThanEqual", "B:TT", "iuf", BY_OPERATOR, GLSL_GREATER_EQUAL},
    {"equal", "B:TT", "biuf", BY_OPERATOR, GLSL_EQUAL},
    {"notEqual", "B:TT", "biuf", BY_OPERATOR, GLSL_NOT_EQUAL},
    {"not", "T:T", "b", BY_OPERATOR, GLSL_NOT},
    {"any", "b:T", "b", BY_FOLDING, GLSL_OR},
    {"all", "b:T", "b", BY_FOLDING, GLSL_AND},

    {"floatBitsToInt", "I:T", "f", BY_BITS},
    {"floatBitsToUint", "U:T", "f", BY_BITS},
    {"intBitsToFloat", "F:T", "i", BY_BITS},
    {"uintBitsToFloat", "F:T", "u", BY_BITS},

    DEFINED("radians", "T:T", "return a * 0.017453292;"),
    DEFINED("degrees", "T:T", "return a * 57.29578;"),
    DEFINED("sinh", "T:T", "return 0.5 * (exp(a) - exp(-a));"),
    DEFINED("cosh", "T:T", "return 0.5 * (exp(a) + exp(-a));"),
    DEFINED("asinh", "T:T", "return sign(a) * log(abs(a) + sqrt(a * a + 1.0));"),
    DEFINED("acosh", "T:T", "return log(a + sqrt(a * a - 1.0));"),
    DEFINED("atanh", "T:T", "return 0.5 * log((1.0 + a) / (1.0 - a));"),
    DEFINED("inversesqrt", "T:T", "return 1.0 / sqrt(a);"),
    DEFINED("fma", "T:TTT", "return a * b + c;"),
    DEFINED("modf", "T:To", "b = trunc(a); return a - b;"),
    DEFINED("ldexp", "T:TI", "return a * exp2(T(b));"),
    DEFINED("frexp", "T:TO", "b = (floatBitsToInt(abs(a)) >> 23) - 126; b *= I(abs(sign(a)));"
                             "return a * exp2(T(-b / 2)) * exp2(T(b / 2 - b));"),
    DEFINED("isnan", "B:T", "return notEqual(a, a);"),
    DEFINED("isinf", "B:T", "return greaterThan(abs(a), 3.4e38);"),
    DEFINED("distance", "f:TT", "return length(a - b);"),
    DEFINED("reflect", "T:TT", "return a - 2.0 * dot(b, a) * b;"),
    DEFINED("faceforward", "T:TTT", "return dot(c, b) < 0.0 ? a : -a;"),
    DEFINED("refract", "T:TTf", "float d = dot(b, a), k = 1.0 - c * c * (1.0 - d * d);"
                                "return k < 0.0 ? T(0.0) : c * a - (c * d + sqrt(k)) * b;"),
    DEFINED("packUnorm2x16", "u:2", "uvec2 n = uvec2(round(clamp(a, 0.0, 1.0) * 65535.0));"
                                    "return n.x | n.y << 16;"),
    DEFINED("packSnorm2x16", "u:2", "uvec2 n = uvec2(ivec2(round(clamp(a, -1.0, 1.0) * 32767.0)));"
                                    "return n.x & 65535u | n.y << 16;"),
    DEFINED("unpackUnorm2x16", "2:u", "return vec2(a & 65535u, a >> 16) / 65535.0;"),
    DEFINED("unpackSnorm2x16", "2:u", "return max(vec2(ivec2(a << 16, a) >> 16) / 32767.0, -1.0);"),
    DEFINED("packUnorm4x8", "u:4", "uvec4 n = uvec4(round(clamp(a, 0.0, 1.0) * 255.0));"
                                   "return n.x | n.y << 8 | n.z << 16 | n.w << 24;"),
    DEFINED("packSnorm4x8", "u:4", "uvec4 n = uvec4(ivec4(round(clamp(a, -1.0, 1.0) * 127.0)) & 255);"
                                   "return n.x | n.y << 8 | n.z << 16 | n.w << 24;"),
    DEFINED("unpackUnorm4x8", "4:u", "return vec4(uvec4(a, a >> 8, a >> 16, a >> 24) & 255u) / 255.0;"),
    DEFINED("unpackSnorm4x8", "4:u",
            "return max(vec4(ivec4(a << 24, a << 16, a << 8, a) >> 24) / 127.0, -1.0);"),
    DEFINED("packHalf2x16", "u:2",
            "vec2 size = min(abs(a), 65536.0);"
            "uvec2 power = max(floatBitsToUint(size) >> 23, 113u) - 113u;"
            "uvec2 n = power * 1024u + uvec2(roundEven(size * exp2(24.0 - vec2(power))));"
            "n += 32768u * uvec2(lessThan(a, vec2(0.0))); return n.x | n.y << 16;"),
    DEFINED("unpackHalf2x16", "2:u",
            "uvec2 n = uvec2(a & 65535u, a >> 16); vec2 power = max(vec2(n >> 10 & 31u) - 1.0, 0.0);"
            "vec2 size = (vec2(n & 32767u) - 1024.0 * power) * exp2(power - 24.0);"
            "return size * (1.0 - 2.0 * vec2(n >> 15));"),

    INTEGER("bitCount", "I:T", "iu", "U n = U(a) - (U(a) >> 1 & 0x55555555u);"
                                     "n = (n & 0x33333333u) + (n >> 2 & 0x33333333u);"
                                     "return T((n + (n >> 4) & 0x0f0f0f0fu) * 0x01010101u >> 24);"),
    INTEGER("findLSB", "I:T", "iu", "return findMSB(U(a) & -U(a));"),
    INTEGER("findMSB", "I:T", "i", "return findMSB(U(a ^ a >> 31));"),
    INTEGER("findMSB", "I:T", "u", "a |= a >> 1; a |= a >> 2; a |= a >> 4; a |= a >> 8;"
                                   "return bitCount(a | a >> 16) - 1;"),
    INTEGER("bitfieldExtract", "T:Tii", "iu", "return c == 0 ? T(0) : a << 32 - b - c >> 32 - c;"),
    INTEGER("bitfieldInsert", "T:TTii", "iu", "T mask = T(d == 0 ? 0u : ~0u >> 32 - d << c);"
                                              "return a & ~mask | b << c & mask;"),
    INTEGER("bitfieldReverse", "T:T", "iu", "U n = U(a) >> 16 | U(a) << 16;"
                                            "n = n >> 8 & 0x00ff00ffu | (n & 0x00ff00ffu) << 8;"
                                            "n = n >> 4 & 0x0f0f0f0fu | (n & 0x0f0f0f0fu) << 4;"
                                            "n = n >> 2 & 0x33333333u | (n & 0x33333333u) << 2;"
                                            "return T(n >> 1 & 0x55555555u | (n & 0x55555555u) << 1);"),
    INTEGER("uaddCarry", "T:TTo", "u", "c = T(lessThan(a + b, a)); return a + b;"),
    INTEGER("usubBorrow", "T:TTo", "u", "c = T(lessThan(a, b)); return a - b;"),
    INTEGER("umulExtended", "v:TToo", "u", HIGH_PRODUCT "c = high; d = a * b;"),
    INTEGER("imulExtended", "v:TToo", "i", HIGH_PRODUCT "c = I(high) - (a >> 31 & b) - (b >> 31 & a);"
                                                        "d = a * b;"),

    DEFINED("matrixCompMult", "M:MM", EACH_PART("a[i] * b[i]")),
    DEFINED("outerProduct", "X:VV", EACH_PART("a * b[i]")),
    DEFINED("transpose", "X:M", "T r; for (int i = 0; i < r.length(); i++)"
                                "for (int k = 0; k < a.length(); k++) r[i][k] = a[k][i]; return r;"),
    SQUARE("determinant", "f:m", 2, "return a[0].x * a[1].y - a[1].x * a[0].y;"),
    SQUARE("determinant", "f:m", 3, "return dot(a[0], cross(a[1], a[2]));"),
    SQUARE("determinant", "f:m", 4, COFACTORS "return dot(s, v) + dot(t, u);"),
    SQUARE("inverse", "m:m", 2, "return T(a[1].y, -a[0].y, -a[1].x, a[0].x) / determinant(a);"),
    SQUARE("inverse", "m:m", 3, "T r = T(cross(a[1], a[2]), cross(a[2], a[0]), cross(a[0], a[1]));"
                                "return transpose(r) / determinant(a);"),
    SQUARE("inverse", "m:m", 4, COFACTORS
           "T r = T(cross(a[1].xyz, v) + t * a[1].w, -dot(a[1].xyz, t),"
           "        cross(v, a[0].xyz) - t * a[0].w, dot(a[0].xyz, t),"
           "        cross(a[3].xyz, u) + s * a[3].w, -dot(a[3].xyz, s),"
           "        cross(u, a[2].xyz) - s * a[2].w, dot(a[2].xyz, s));"
           "return transpose(r) / determinant(a);"),

    SAMPLING("dFdx", "T:T"), SAMPLING("dFdy", "T:T"), SAMPLING("fwidth", "T:T"),
    SAMPLING("texture", "P:S"), SAMPLING("textureLod", "P:S"), SAMPLING("textureGrad", "P:S"),
    SAMPLING("textureProj", "P:S"), SAMPLING("textureOffset", "P:S"), SAMPLING("texelFetch", "P:S"),
    SAMPLING("texelFetchOffset", "P:S"), SAMPLING("texture2D", "P:S"),
    SAMPLING("textureCube", "P:S"), SAMPLING("textureSize", "I:S"),
};
// clang-format on

bool builtin_exists(const char *name) {
    for (int i = 0; i < COUNT_OF(builtins); i++)
        if (!strcmp(builtins[i].name, name)) return true;
    return false;
}

bool builtin_sets(const GlslBuiltin *builtin, int index) {
    return index < (int)strlen(builtin->signature + 2) &&
           strchr("oO", builtin->signature[2 + index]);
}

static const char base_letters[] = " biuf";

static GlslBase base_of(char letter) {
    return (GlslBase)(strchr(base_letters, letter | ' ') - base_letters);
}

// The type T of a call.
static const GlslType *generic_type(GlslUnit *unit, const GlslBuiltin *builtin,
                                    const GlslExpression *call) {
    GlslBase base = base_of(builtin->bases[0]);
    int width = 1;
    for (int i = 0; i < call->args.count; i++) {
        const GlslType *type = call->args.items[i]->type;
        if (!strchr("Tto", builtin->signature[2 + i]) || !glsl_is_basic(type)) continue;
        if (type->base > base) base = type->base;
        if (type->length > width) width = type->length;
    }
    if (!strchr(builtin->bases, base_letters[base])) base = base_of(strchr(builtin->bases, 0)[-1]);
    return glsl_vector(unit, base, width);
}

// What a letter stands for, or NULL. `given` is the argument in its place, or else the first.
static const GlslType *letter_type(GlslUnit *unit, const GlslBuiltin *builtin, char letter,
                                   const GlslType *generic, const GlslType *given) {
    switch (letter) {
    case 'T':
    case 'o': return generic;
    case 'O': return glsl_vector(unit, GLSL_INT, glsl_width(generic));
    case 'v': return glsl_vector(unit, GLSL_VOID, 1);
    case 't': return given->length ? generic : glsl_vector(unit, generic->base, 1);
    case '2' ... '4': return glsl_vector(unit, GLSL_FLOAT, letter - '0');
    case 'm': return glsl_matrix(unit, builtin->size, builtin->size);
    case 'M': return glsl_is_matrix(given) ? given : NULL;
    case 'V': return glsl_is_vector(given) ? glsl_vector(unit, GLSL_FLOAT, given->length) : NULL;
    default: return glsl_vector(unit, base_of(letter), letter < 'a' ? glsl_width(generic) : 1);
    }
}

static const GlslType *swapped_type(GlslUnit *unit, const GlslExpression *call) {
    const GlslType *first = call->args.items[0]->type;
    const GlslType *across = call->args.count > 1 ? call->args.items[1]->type : first->element;
    return glsl_matrix(unit, across->length, first->length);
}

static BuiltinMatch match_sampling(GlslUnit *unit, const GlslBuiltin *builtin,
                                   const GlslExpression *call) {
    BuiltinMatch match = {builtin, .cost = -1};
    const GlslType *sampler = call->args.count > 1 ? call->args.items[0]->type : NULL;
    if (!sampler || sampler->base != GLSL_SAMPLER || call->args.count > COUNT_OF(match.parameters))
        return match;
    for (int i = 0; i < call->args.count; i++) match.parameters[i] = call->args.items[i]->type;
    match.result = builtin->signature[0] == 'P' ? sampler->element
                                                : glsl_vector(unit, GLSL_INT, sampler->length);
    match.cost = 0;
    return match;
}

static BuiltinMatch match_one(GlslUnit *unit, const GlslBuiltin *builtin,
                              const GlslExpression *call) {
    const char *letters = builtin->signature + 2;
    if (*letters == 'S') return match_sampling(unit, builtin, call);
    BuiltinMatch match = {builtin}, none = {.cost = -1};
    if (call->args.count != (int)strlen(letters)) return none;
    const GlslType *generic = generic_type(unit, builtin, call), *first = call->args.items[0]->type;
    for (int i = 0; letters[i]; i++) {
        const GlslType *given = call->args.items[i]->type;
        const GlslType *wanted =
            letter_type(unit, builtin, letters[i], generic, letters[i] == 'M' ? first : given);
        if (!wanted) return none;
        bool spreads = letters[i] == 'T' && glsl_is_scalar(given) && wanted->length;
        if (!check_converts(given, spreads ? wanted->element : wanted)) return none;
        if (builtin_sets(builtin, i) && given != wanted) return none;
        match.cost += given->base != wanted->base;
        match.parameters[i] = wanted;
    }
    match.result = builtin->signature[0] == 'X'
                       ? swapped_type(unit, call)
                       : letter_type(unit, builtin, builtin->signature[0], generic, first);
    return match;
}

BuiltinMatch builtin_match(GlslUnit *unit, const Name *name, const GlslExpression *call) {
    for (int i = 0; i < COUNT_OF(builtins); i++) {
        if (strcmp(builtins[i].name, name->text) != 0) continue;
        BuiltinMatch match = match_one(unit, &builtins[i], call);
        if (match.cost >= 0) return match;
    }
    return (BuiltinMatch){.cost = -1};
}

static GlslFunction *new_definition(GlslUnit *unit, const GlslExpression *call) {
    const GlslBuiltin *builtin = call->builtin;
    const char *text = arena_format(unit->arena, "{ %s }", builtin->definition);
    Source *source = ARENA_NEW(unit->arena, Source);
    *source = (Source){"<GLSL>", text, (uint32_t)strlen(text), true};
    GlslFunction *function = ARENA_NEW(unit->arena, GlslFunction);
    *function = (GlslFunction){glsl_name(unit, builtin->name), call->span, .type = call->type,
                               .tokens = scan_tokens(unit, source), .is_builtin = true};
    for (int i = 0; i < call->args.count; i++) {
        GlslVariable *parameter = ARENA_NEW(unit->arena, GlslVariable);
        *parameter = (GlslVariable){glsl_name(unit, (char[]){(char)('a' + i), 0}), call->span,
                                    builtin_sets(builtin, i) ? GLSL_OUT : GLSL_IN,
                                    .type = call->args.items[i]->type};
        LIST_PUSH(unit->arena, &function->parameters, parameter);
    }
    return function;
}

GlslFunction *glsl_definition(GlslUnit *unit, const GlslExpression *call) {
    if (!call->builtin->definition) return NULL;
    const char *title = call->builtin->name;
    LIST_EACH (arg, &call->args)
        title = arena_format(unit->arena, "%s %s", title, (*arg)->type->name);
    uintptr_t key = (uintptr_t)glsl_name(unit, title);
    if (!map_get(&unit->definitions, key))
        map_put(unit->arena, &unit->definitions, key, new_definition(unit, call));
    return map_get(&unit->definitions, key);
}
