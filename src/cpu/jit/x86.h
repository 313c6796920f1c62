// Encodes the two dozen x86-64 vector instructions that tapes need, for AVX2 or AVX-512.
#pragma once

#include "cpu/tape/tape.h"

typedef struct {
    Arena *arena;
    LIST(uint8_t) bytes;
    int lanes;
} X86;

// Where a value is: in a vector register, or in memory at `offset` bytes from a base.
typedef enum {
    PLACE_REGISTER,
    PLACE_LANES, // In the slots, at the vector that the loop has reached.
    PLACE_SPILL, // In the slots, at a fixed place.
    PLACE_CONSTANT,
    PLACE_OPERAND, // One number.
} PlaceKind;

typedef struct {
    PlaceKind kind;
    int offset; // Or the register's number.
} Place;

static inline Place x86_register(int number) {
    return (Place){PLACE_REGISTER, number};
}

int x86_register_count(const X86 *x86);

// How many times over each constant is stored, so that arithmetic can read it.
int x86_constant_copies(const X86 *x86);

// Whether arithmetic can read from this place. Only AVX-512 spreads a number on the way.
bool x86_can_read(const X86 *x86, Place place);

void x86_load(X86 *x86, int out, Place from);
void x86_store(X86 *x86, Place to, int from);

static inline bool code_is_shift(int code) {
    return code == CODE_SHIFT_LEFT || code == CODE_SHIFT_RIGHT;
}

// out = a code b. A step of one argument takes it as `b`, except that a shift takes `a`.
void x86_arithmetic(X86 *x86, const Step *step, int out, int a, Place b);

// A fused product that overwrites one of its arguments: out = a * b + out if `out_is_added`, else
// out = out * b + a.
void x86_fused(X86 *x86, int code, bool out_is_added, int out, int a, Place b);

// out = mask ? yes : no. `out` must differ from `no`, and from `yes` if that is a register.
void x86_select(X86 *x86, int out, int mask, Place yes, int no);

// The two ends of a Native. The first returns the offset of its entry, and the second needs where
// the loop starts: the size of the code after the first.
size_t x86_begin(X86 *x86);
void x86_end(X86 *x86, int loop_start);
