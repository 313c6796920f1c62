// What the libFuzzer targets share.
#pragma once

#include <stdint.h>
#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// A stream that takes anything, without a system call.
static inline FILE *fuzz_nowhere(void) {
    return fopencookie(NULL, "w", (cookie_io_functions_t){0});
}
