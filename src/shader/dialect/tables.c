// What differs between the languages, as far as a table can say it.
#include "shader/dialect/writer.h"

// clang-format off
#define COMPARISONS                                                                                \
    {"lessThan", "%1 < %2"}, {"lessThanEqual", "%1 <= %2"}, {"greaterThan", "%1 > %2"},           \
    {"greaterThanEqual", "%1 >= %2"}, {"equal", "%1 == %2"}, {"notEqual", "%1 != %2"}, {"not", "!%1"}

#define AS_IN_GLSL                                                                                 \
    {"radians", "radians(%1)"}, {"degrees", "degrees(%1)"}, {"sinh", "sinh(%1)"},                  \
    {"cosh", "cosh(%1)"}, {"distance", "distance(%1, %2)"}, {"reflect", "reflect(%1, %2)"},        \
    {"refract", "refract(%1, %2, %3)"}, {"transpose", "transpose(%1)"},                            \
    {"determinant", "determinant(%1)"}

static const Spelling wgsl_spellings[] = {
    COMPARISONS, AS_IN_GLSL, {"mod"},
    {"asinh", "asinh(%1)"}, {"acosh", "acosh(%1)"}, {"atanh", "atanh(%1)"},
    {"fma", "fma(%1, %2, %3)"}, {"ldexp", "ldexp(%1, %2)"},
    {"atan2", "atan2(%1, %2)"}, {"roundEven", "round(%1)"}, {"inversesqrt", "inverseSqrt(%1)"},
    {"faceforward", "faceForward(%1, %2, %3)"}, {"select", "select(%1, %2, %3)"},
    {"floatBitsToInt", "bitcast<%T>(%1)"}, {"floatBitsToUint", "bitcast<%T>(%1)"},
    {"intBitsToFloat", "bitcast<%T>(%1)"}, {"uintBitsToFloat", "bitcast<%T>(%1)"},
    {"packUnorm2x16", "pack2x16unorm(%1)"}, {"unpackUnorm2x16", "unpack2x16unorm(%1)"},
    {"packSnorm2x16", "pack2x16snorm(%1)"}, {"unpackSnorm2x16", "unpack2x16snorm(%1)"},
    {"packHalf2x16", "pack2x16float(%1)"}, {"unpackHalf2x16", "unpack2x16float(%1)"},
    {"dFdx", "dpdx(%1)"}, {"dFdy", "dpdy(%1)"},
    {"texture", "textureSample(%1, %1_sampler, %2)"},
    {"textureLod", "textureSampleLevel(%1, %1_sampler, %2, %3)"},
    {"texelFetch", "textureLoad(%1, %2, %3)"}, {"textureSize", "%T(textureDimensions(%1, %2))"},
    {0},
};

const Dialect wgsl_dialect = {
    {"void", "bool", "i32", "u32", "f32"},
    {"", "vec%1<bool>", "vec%1i", "vec%1u", "vec%1f"},
    "mat%1x%2f",
    "%T(%1)",
    "select(%3, %2, %1)",
    "_ NULL Self abstract active alias alignas alignof as asm asm_fragment async attribute auto await "
    "become binding_array cast catch class co_await co_return co_yield coherent column_major common "
    "compile compile_fragment concept const_assert const_cast consteval constexpr constinit continuing "
    "crate debugger decltype delete demote demote_to_helper diagnostic do dynamic_cast enable enum "
    "explicit export extends extern external fallthrough filter final finally fn friend from fxgroup "
    "get goto groupshared impl implements import inline instanceof interface layout let loop macro "
    "macro_rules match meta mod module move mut mutable namespace new nil noexcept noinline "
    "nointerpolation non_coherent noncoherent noperspective null nullptr of operator override package "
    "packoffset partition pass patch pixelfragment precise precision premerge priv protected pub "
    "public readonly ref regardless register reinterpret_cast require requires resource restrict self "
    "set shared sizeof smooth snorm static static_assert static_cast std subroutine super target "
    "template this thread_local throw trait try type typedef typeid typename typeof union unless unorm "
    "unsafe unsized use using var virtual volatile wgsl where with writeonly yield "
    "array atan2 bitcast dpdx dpdy f32 faceForward function i32 inverseSqrt private ptr sampler select "
    "u32 uniforms vec2f vec2i vec2u vec3f vec3i vec3u vec4f vec4i vec4u mat2x2f mat2x3f mat2x4f "
    "mat3x2f mat3x3f mat3x4f mat4x2f mat4x3f mat4x4f textureDimensions textureLoad textureSample "
    "textureSampleLevel",
    wgsl_spellings,
};

static const Spelling hlsl_spellings[] = {
    COMPARISONS, AS_IN_GLSL, {"mod"}, {"select"},
    {"isnan", "isnan(%1)"}, {"faceforward", "faceforward(%1, %2, %3)"},
    {"atan2", "atan2(%1, %2)"}, {"roundEven", "round(%1)"}, {"inversesqrt", "rsqrt(%1)"},
    {"fract", "frac(%1)"}, {"mix", "lerp(%1, %2, %3)"}, {"sign", "%T(sign(%1))"},
    {"fma", "mad(%1, %2, %3)"},
    {"floatBitsToInt", "asint(%1)"}, {"floatBitsToUint", "asuint(%1)"},
    {"intBitsToFloat", "asfloat(%1)"}, {"uintBitsToFloat", "asfloat(%1)"},
    {"packHalf2x16", "(f32tof16(%1.x) | f32tof16(%1.y) << 16)"},
    {"unpackHalf2x16", "f16tof32(uint2(%1, %1 >> 16))"},
    {"dFdx", "ddx(%1)"}, {"dFdy", "ddy(%1)"},
    {"texture", "%1.Sample(%1_sampler, %2)"}, {"textureLod", "%1.SampleLevel(%1_sampler, %2, %3)"},
    {"texelFetch", "%1.Load(int3(%2, %3))"}, {"textureSize", "%1_size(%2)"},
    {0},
};

const Dialect hlsl_dialect = {
    {"void", "bool", "int", "uint", "float"},
    {"", "bool%1", "int%1", "uint%1", "float%1"},
    "float%1x%2",
    "(%T)%1",
    NULL,
    "AppendStructuredBuffer BlendState Buffer ByteAddressBuffer CompileShader ComputeShader "
    "ConsumeStructuredBuffer DepthStencilState DepthStencilView DomainShader GeometryShader Hullshader "
    "InputPatch LineStream NULL OutputPatch PixelShader PointStream RasterizerState RenderTargetView "
    "SamplerState StructuredBuffer Texture Texture1D Texture2D Texture3D TextureCube TriangleStream "
    "VertexShader asm asm_fragment auto catch cbuffer centroid char class column_major compile "
    "compile_fragment const_cast delete double dword dynamic_cast enum explicit export extern fixed "
    "friend fxgroup globallycoherent goto groupshared half indices inline interface line lineadj "
    "linear long matrix min10float min12int min16float min16int min16uint mutable namespace new "
    "nointerpolation noperspective operator packoffset pass payload pixelfragment point precise "
    "primitives private protected public register reinterpret_cast row_major sample sampler shared "
    "short signed sizeof snorm stateblock stateblock_state static static_cast string tbuffer technique "
    "technique10 technique11 template texture this throw triangle triangleadj try typedef typename "
    "union unorm unsigned using vector vertexfragment vertices virtual volatile "
    "abort and asdouble asfloat asint asuint atan2 clip countbits ddx ddy dst errorf f16tof32 f32tof16 "
    "firstbithigh firstbitlow fmod frac frexp isfinite lerp lit log10 mad msad4 mul noise or printf "
    "rcp reversebits rsqrt saturate select sincos",
    hlsl_spellings,
};
// clang-format on
