// Vectors of the width that this build is for. The compiler's vector types do the arithmetic, and
// only what they lack is written for each instruction set.
#pragma once

#include <math.h>
#include <stdint.h>

#include "cpu/tape/tape.h"

#if defined(ENGINE_AVX512)
#include <immintrin.h>
#define ENGINE_NAME "avx512"
#define ENGINE_TARGET (&target_avx512)
#define LANES 16
#define INTRINSIC(name) _mm512_##name
#define SLEEF_NAME(name, accuracy) "Sleef_" #name "f16_" #accuracy "avx512f"
#elif defined(ENGINE_AVX2)
#include <immintrin.h>
#define ENGINE_NAME "avx2"
#define ENGINE_TARGET (&target_avx2)
#define LANES 8
#define INTRINSIC(name) _mm256_##name
#define SLEEF_NAME(name, accuracy) "Sleef_" #name "f8_" #accuracy "avx2"
#elif defined(ENGINE_NEON)
#include <arm_neon.h>
#define ENGINE_NAME "neon"
#define ENGINE_TARGET (&target_neon)
#define LANES 4
#define SLEEF_NAME(name, accuracy) "Sleef_" #name "f4_" #accuracy "advsimd"
#else
#define ENGINE_NAME "portable"
#define ENGINE_TARGET NULL
#define LANES 4
#define SLEEF_NAME(name, accuracy) "Sleef_" #name "f4_" #accuracy
#endif

// Each build has its own copy of a function that is declared with this.
#define PER_ENGINE(name) __asm__(#name "_" ENGINE_NAME)

typedef float Floats __attribute__((vector_size(LANES * 4)));
typedef int32_t Mask __attribute__((vector_size(LANES * 4), may_alias));
typedef uint32_t Words __attribute__((vector_size(LANES * 4), may_alias));
typedef float LooseFloats __attribute__((vector_size(LANES * 4), aligned(4)));

// A batch of rays has no more vectors than a word has bits.
enum {
    BATCH_LANES = 64 * LANES < BATCH_SIZE ? 64 * LANES : BATCH_SIZE,
    VECTORS = BATCH_LANES / LANES,
    ALL_LANES = (1 << LANES) - 1
};

// For what must melt into its caller, so that vectors stay in registers.
#define ALWAYS_INLINE static inline __attribute__((always_inline))

#define EACH_LANE(lane) for (int lane = 0; (lane) < LANES; (lane)++)

static inline Floats *vectors_of(Slot *slot) {
    return (Floats *)slot->lanes;
}

static inline int vectors_for(int count) {
    return (count + LANES - 1) / LANES;
}

static inline Floats splat(float value) {
    return value - (Floats){0};
}

static inline void fill(Floats *vectors, int count, Floats value) {
#pragma GCC unroll 4
    for (int v = 0; v < count; v++) vectors[v] = value;
}

// 0, 1, 2 and so on.
static inline Floats lane_numbers(void) {
    static const float NUMBERS[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return *(const LooseFloats *)NUMBERS;
}

static inline Floats choose(Mask mask, Floats yes, Floats no) {
#if defined(ENGINE_AVX2)
    return _mm256_blendv_ps(no, yes, (Floats)mask);
#elif defined(ENGINE_NEON)
    return vbslq_f32((Words)mask, yes, no);
#else
    return (Floats)((mask & (Mask)yes) | (~mask & (Mask)no));
#endif
}

// NaN in the other lanes, which `lesser` and `greater` pass over in their first argument.
static inline Floats only_in(Mask lanes, Floats a) {
    return (Floats)((Mask)a | ~lanes);
}

static inline Floats absolute(Floats a) {
    return (Floats)((Mask)a & INT32_MAX);
}

#ifdef INTRINSIC

// With a NaN, these two give their second argument.
static inline Floats lesser(Floats a, Floats b) {
    return INTRINSIC(min_ps)(a, b);
}

static inline Floats greater(Floats a, Floats b) {
    return INTRINSIC(max_ps)(a, b);
}

static inline Floats mul_add(Floats a, Floats b, Floats c) {
    return INTRINSIC(fmadd_ps)(a, b, c);
}

static inline Floats root(Floats a) {
    return INTRINSIC(sqrt_ps)(a);
}

#elif defined(ENGINE_NEON)

// These two pass over a NaN in either argument.
static inline Floats lesser(Floats a, Floats b) {
    return vminnmq_f32(a, b);
}

static inline Floats greater(Floats a, Floats b) {
    return vmaxnmq_f32(a, b);
}

static inline Floats mul_add(Floats a, Floats b, Floats c) {
    return vfmaq_f32(c, a, b);
}

static inline Floats root(Floats a) {
    return vsqrtq_f32(a);
}

#else

static inline Floats lesser(Floats a, Floats b) {
    return choose(a < b, a, b);
}

static inline Floats greater(Floats a, Floats b) {
    return choose(a > b, a, b);
}

static inline Floats mul_add(Floats a, Floats b, Floats c) {
    return a * b + c;
}

static inline Floats root(Floats a) {
    EACH_LANE (i) a[i] = sqrtf(a[i]);
    return a;
}

#endif

// For each of the first eight bits, in a byte: how many of those below it are set.
static inline uint64_t ranks_of(unsigned bits) {
    const uint64_t ones = 0x0101010101010101;
    uint64_t spread = (((bits & 0x7f) * 0x0002040810204081) & ones);
    return spread * ones << 8;
}

// A `Packer` moves the lanes whose bits are set to the front of a vector. An `Unpacker` moves them
// back, and leaves junk in the other lanes.
#if defined(ENGINE_AVX512)

typedef __mmask16 Packer, Unpacker;

static inline unsigned bits_of(Mask mask) {
    return _mm512_movepi32_mask((__m512i)mask);
}

static inline Floats nearest_whole(Floats a) {
    return _mm512_roundscale_ps(a, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

static inline Floats whole_below(Floats a) {
    return _mm512_roundscale_ps(a, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
}

static inline Packer packer_for(unsigned bits) {
    return (Packer)bits;
}

static inline Floats pack(Floats a, Packer packer) {
    return _mm512_mask_compress_ps(a, packer, a);
}

static inline Unpacker unpacker_for(unsigned bits) {
    return (Unpacker)bits;
}

static inline Floats unpack(Floats a, Unpacker unpacker) {
    return _mm512_mask_expand_ps(a, unpacker, a);
}

#elif defined(ENGINE_AVX2)

typedef __m256i Packer, Unpacker;

static inline unsigned bits_of(Mask mask) {
    return (unsigned)_mm256_movemask_ps((Floats)mask);
}

static inline Floats nearest_whole(Floats a) {
    return _mm256_round_ps(a, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

static inline Floats whole_below(Floats a) {
    return _mm256_floor_ps(a);
}

static inline Packer packer_for(unsigned bits) {
    // For each four bits, the places of those that are set, one in each byte.
    static const uint32_t PLACES[16] = {0,      0,        0x01,     0x0100,    0x02,   0x0200,
                                        0x0201, 0x020100, 0x03,     0x0300,    0x0301, 0x030100,
                                        0x0302, 0x030200, 0x030201, 0x03020100};
    uint64_t upper = (uint64_t)(PLACES[bits >> 4] + 0x04040404)
                     << 8 * __builtin_popcount(bits & 15);
    return _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((long long)(PLACES[bits & 15] | upper)));
}

static inline Floats pack(Floats a, Packer packer) {
    return _mm256_permutevar8x32_ps(a, packer);
}

static inline Unpacker unpacker_for(unsigned bits) {
    return _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((long long)ranks_of(bits)));
}

static inline Floats unpack(Floats a, Unpacker unpacker) {
    return pack(a, unpacker);
}

#elif defined(ENGINE_NEON)

typedef uint8x16_t Packer, Unpacker;

static inline unsigned bits_of(Mask mask) {
    return vaddvq_u32((Words)mask & (Words){1, 2, 4, 8});
}

static inline Floats nearest_whole(Floats a) {
    return vrndnq_f32(a);
}

static inline Floats whole_below(Floats a) {
    return vrndmq_f32(a);
}

static inline Packer packer_for(unsigned bits) {
    enum { A = 0x03020100, B = 0x07060504, C = 0x0b0a0908, D = 0x0f0e0d0c }; // Each lane's bytes.
    static const Words PLACES[16] = {{0},    {A},       {B},       {A, B},      {C},    {A, C},
                                     {B, C}, {A, B, C}, {D},       {A, D},      {B, D}, {A, B, D},
                                     {C, D}, {A, C, D}, {B, C, D}, {A, B, C, D}};
    return (Packer)PLACES[bits];
}

static inline Floats pack(Floats a, Packer packer) {
    return (Floats)vqtbl1q_u8((uint8x16_t)a, packer);
}

static inline Unpacker unpacker_for(unsigned bits) {
    Words ranks = vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(ranks_of(bits)))));
    return (Unpacker)(ranks * 0x04040404 + 0x03020100);
}

static inline Floats unpack(Floats a, Unpacker unpacker) {
    return pack(a, unpacker);
}

#else

typedef unsigned Packer, Unpacker;

static inline unsigned bits_of(Mask mask) {
    mask &= (Mask){1, 2, 4, 8};
    return (unsigned)(mask[0] | mask[1] | mask[2] | mask[3]);
}

// From 2^23 up a float has no fraction, so adding that much rounds it away.
static inline Floats nearest_whole(Floats a) {
    Floats shift = choose(a < 0, splat(-0x1p23F), splat(0x1p23F));
    return choose(absolute(a) < 0x1p23F, a + shift - shift, a);
}

static inline Floats whole_below(Floats a) {
    Floats whole = nearest_whole(a);
    return choose(whole > a, whole - 1, whole);
}

static inline Packer packer_for(unsigned bits) {
    return bits;
}

static inline Floats pack(Floats a, Packer packer) {
    Floats packed = a;
    for (int i = 0; packer; packer &= packer - 1) packed[i++] = a[__builtin_ctz(packer)];
    return packed;
}

static inline Unpacker unpacker_for(unsigned bits) {
    return (Unpacker)ranks_of(bits);
}

static inline Floats unpack(Floats a, Unpacker unpacker) {
    Floats unpacked;
    EACH_LANE (i) unpacked[i] = a[unpacker >> 8 * i & 3];
    return unpacked;
}

#endif

// Appends the packed lanes to the first `count` of a slot, and may write junk after them.
static inline void append(Slot *slot, int count, Floats a, Packer packer) {
    *(LooseFloats *)(slot->lanes + count) = pack(a, packer);
}

// The reverse: the lanes of a slot from `count` on, each where it was packed from.
static inline Floats take_back(const Slot *slot, int count, Unpacker unpacker) {
    return unpack(*(const LooseFloats *)(slot->lanes + count), unpacker);
}

static inline float min_lane(Floats a) {
#if defined(ENGINE_AVX512)
    return _mm512_reduce_min_ps(a);
#elif defined(ENGINE_AVX2)
    a = lesser(a, _mm256_permute2f128_ps(a, a, 1));
    a = lesser(a, _mm256_permute_ps(a, 0x4e));
    return lesser(a, _mm256_permute_ps(a, 0xb1))[0];
#elif defined(ENGINE_NEON)
    return vminnmvq_f32(a);
#else
    a = lesser(a, (Floats){a[2], a[3], a[0], a[1]});
    return a[0] < a[1] ? a[0] : a[1];
#endif
}

static inline float max_lane(Floats a) {
    return -min_lane(-a);
}

static inline Floats length2(Floats x, Floats y) {
    return root(mul_add(y, y, x * x));
}

static inline Floats length3(Floats x, Floats y, Floats z) {
    return root(mul_add(z, z, mul_add(y, y, x * x)));
}

// Numbers too small to matter make arithmetic many times slower on x86, unless they count as zero.
// This returns what to hand to `restore_float_mode`.
static inline unsigned flush_tiny_numbers(void) {
#ifdef __SSE__
    unsigned mode = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(mode | 0x8040);
    return mode;
#elif defined(__aarch64__)
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    __asm__ volatile("msr fpcr, %0" : : "r"(mode | 1 << 24));
    return (unsigned)mode;
#else
    return 0;
#endif
}

static inline void restore_float_mode(unsigned mode) {
#ifdef __SSE__
    __builtin_ia32_ldmxcsr(mode);
#elif defined(__aarch64__)
    __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)mode));
#else
    (void)mode;
#endif
}
