// A libFuzzer target for `read_csv` and `read_json`: any bytes must give values or a printable
// error.
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "script/script.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int file = memfd_create("table", 0);
    if (write(file, data, size) != (ssize_t)size) abort();
    char text[256];
    // The last error saves the time of tracing a scene.
    int length = snprintf(text, sizeof text,
                          "let f = \"/dev/fd/%d\"\nprint(read_csv(f))\nprint(read_json(f))\n"
                          "print(read_csv(f, key: \"a\", text: [\"b\"]))\nerror(\"end\")",
                          file);
    FILE *nowhere = fuzz_nowhere();
    Script *script = script_compile(&(ScriptOptions){
        .path = "fuzz.sdf", .text = text, .text_size = (size_t)length, .print_to = nowhere});
    diagnostics_print(&script->diagnostics, nowhere, true);
    script_free(script);
    fclose(nowhere);
    close(file);
    return 0;
}
