// Libraries that are loaded when they are first needed, so that starting up does not wait for them.
//
//     #define USED_FUNCTIONS(X) X(WebPGetInfo) X(WebPDecodeRGBA)
//     DYNAMIC_LIBRARY(webp, "libwebp.so.7", USED_FUNCTIONS)
//
// defines `webp_load()`, after which `webp.WebPGetInfo(…)` can be called.
#pragma once

#include <stddef.h>

// Fills in a table of function pointers. `names` holds their names, with a NUL after each. Returns
// NULL, or why it could not. Any thread may call it, any number of times.
const char *dynamic_load(const char *file, const char *names, void *table);

#define DYNAMIC_POINTER(function) __typeof__(function) *function;
#define DYNAMIC_NAME(function) #function "\0"

#define DYNAMIC_LIBRARY(table, file, FUNCTIONS)                                                    \
    static struct { FUNCTIONS(DYNAMIC_POINTER) } table;                                            \
    static const char *table##_load(void) {                                                        \
        return dynamic_load(file, FUNCTIONS(DYNAMIC_NAME), &table);                                \
    }
