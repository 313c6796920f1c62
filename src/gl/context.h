// An OpenGL 3.3 context with no display, through EGL. Where there is no GPU, Mesa's llvmpipe
// serves. A window makes its own context with SDL, and needs only the last two functions.
#pragma once

#include <stdbool.h>

typedef struct GlContext GlContext;

// Makes the new context current on this thread. On failure it returns NULL, and points `problem`
// to a sentence that says why.
GlContext *gl_context_new(const char **problem);
void gl_context_free(GlContext *context);

// The driver behind this thread's current context, such as "llvmpipe (LLVM 15.0.6, 256 bits)".
const char *gl_driver_name(void);
bool gl_driver_is_hardware(void);
