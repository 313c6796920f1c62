// A libFuzzer target for the language server's framing alone, which is far quicker than a session:
// each object that any bytes give must come back the same once it is framed again.
#include <stdlib.h>

#include "fuzz.h"
#include "lsp/transport.h"

static void check_round_trip(json_t *message) {
    char *framed = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&framed, &size);
    transport_write(out, json_incref(message));
    fclose(out);

    FILE *in = fmemopen(framed, size, "r");
    json_t *again = NULL;
    if (!transport_read(in, &again) || !json_equal(message, again)) abort();
    json_decref(again);
    fclose(in);
    free(framed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size) return 0;
    FILE *in = fmemopen((void *)data, size, "r");
    for (json_t *message = NULL; transport_read(in, &message); json_decref(message))
        if (json_is_object(message)) check_round_trip(message);
    fclose(in);
    return 0;
}
