// A libFuzzer target for the language server's framing and JSON: any bytes as its whole input.
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size) fuzz_serve(data, size);
    return 0;
}
