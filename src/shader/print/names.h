// Identifiers for a shader: each as close to the script's own name as GLSL allows.
#pragma once

#include "base/map.h"

// The names of one block. A new name hides none of the blocks around it.
typedef struct Names {
    Arena *arena;
    const struct Names *outer;
    Map taken; // To the next number that may follow the name.
} Names;

// Takes each of the words, which spaces or newlines separate, as it is.
void names_reserve(Names *names, const char *words);

// The same for words of the language. They give way to `half_`, since `half2` reads as a type.
void names_forbid(Names *names, const char *words);

bool names_has(const Names *names, const char *name);

// A legal form of any name. It may still be taken.
const char *names_clean(Arena *arena, const char *wanted);

// Takes a legal name, with a number after it if need be.
const char *names_take(Names *names, const char *name);
