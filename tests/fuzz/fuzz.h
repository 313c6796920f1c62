// What the libFuzzer targets share.
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "lsp/server.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// A stream that takes anything, without a system call.
static inline FILE *fuzz_nowhere(void) {
    return fopencookie(NULL, "w", (cookie_io_functions_t){0});
}

static inline void fuzz_serve(const void *input, size_t size) {
    FILE *in = fmemopen((void *)input, size, "r"), *out = fuzz_nowhere();
    lsp_serve(in, out, NULL, 0);
    fclose(in);
    fclose(out);
}
