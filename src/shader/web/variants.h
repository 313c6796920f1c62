// A boolean or a menu that steers a script cannot be a uniform. So a page holds the script compiled
// once for each combination of their values.
#pragma once

#include "script/script.h"

enum { MAX_VARIANTS = 64 };

// A value is 0 or 1 for a boolean, and the index of a choice.
typedef struct {
    const char *name;
    int initial; // The script's own value, given the switches before this one.
} Switch;

typedef struct {
    const Scene *scene;
    LIST(Switch) switches;
    LIST(const char *) defines;
} Variant;

typedef struct {
    LIST(Variant) list; // The first is the script as it was given.
    LIST(Script *) scripts;
    const char *warning; // Why a value is missing, or NULL.
} Variants;

Variants variants_new(Arena *arena, const Script *script, const ScriptOptions *options);
void variants_free(Variants *variants);

// NULL if no other variant differs from this one in that param.
const Switch *variant_switch(const Variant *variant, const Param *param);
