// How the script declared a function of a formula, for shaders that people read. It is mangled into
// the function's name, as a C++ compiler does, so it lasts through any pass that keeps names.
#pragma once

#include <stdlib.h>

#include "ir/function.h"

enum { MAX_DECLARED = 32 };

typedef struct {
    int input_count;   // The first inputs are its parameters. Any others were captured.
    uint32_t matrices; // A bit for each input that is the first column of a square matrix.
    bool gives_matrix; // The results are the columns of one.
} Declared;

static inline const char *declared_mangle(Arena *arena, const char *name, Declared declared) {
    return arena_format(arena, "%s@%d,%u,%d", name, declared.input_count, declared.matrices,
                        declared.gives_matrix);
}

static inline const char *declared_name(Arena *arena, const Function *function) {
    return arena_string(arena, function->name, strcspn(function->name, "@"));
}

static inline bool is_declared(const Function *function) {
    return function->name && strchr(function->name, '@');
}

// All zeros for a function with a plain name, or one that is private to the library.
static inline Declared declared_of(const Function *function) {
    Declared declared = {0};
    if (!is_declared(function) || function->name[0] == '_') return declared;
    char *next = strchr(function->name, '@');
    declared.input_count = (int)strtol(next + 1, &next, 10);
    declared.matrices = (uint32_t)strtoul(next + 1, &next, 10);
    declared.gives_matrix = next[1] == '1';
    return declared;
}

static inline bool declared_starts_matrix(const Function *function, int input) {
    return input < MAX_DECLARED && declared_of(function).matrices >> input & 1;
}
