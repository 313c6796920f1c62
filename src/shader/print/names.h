// Identifiers for a shader: each as close to the script's own name as GLSL allows.
#pragma once

#include "base/map.h"

// The names of one block. A new name hides none of the blocks around it.
typedef struct NameScope {
    Arena *arena;
    const struct NameScope *outer;
    Map taken; // To the next number that may follow the name.
} NameScope;

// Takes each of the words, which spaces or newlines separate, as it is.
void names_reserve(NameScope *names, const char *words);

// The same for words of the language. A clash gives `half_`, since `half2` reads as a type.
void names_forbid(NameScope *names, const char *words);

bool names_has(const NameScope *names, const char *name);

// A legal form of any name. It may still be taken.
const char *names_clean(Arena *arena, const char *wanted);

// Takes a legal name, with a number after it if need be.
const char *names_take(NameScope *names, const char *name);
