// A libFuzzer target for the small readers, which are so quick that each is given every input: the
// language server's framing, pictures, SVG's path data, the headers of models, and 3MF.
#include <math.h>
#include <stdlib.h>
#include <zip.h>

#include "fuzz.h"
#include "io/drawing/path.h"
#include "io/image/read.h"
#include "io/model/headers.h"
#include "io/model/read_3mf.h"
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

// Each object must come back the same once it is framed again.
static void read_messages(char *text, size_t size) {
    FILE *in = fmemopen(text, size, "r");
    for (json_t *message = NULL; transport_read(in, &message); json_decref(message))
        if (json_is_object(message)) check_round_trip(message);
    fclose(in);
}

static void read_picture(Arena *arena, const char *text, size_t size) {
    Image image;
    if (!image_decode(arena, text, size, &image) && !isfinite(image.brightest)) abort();
}

static void read_path(Arena *arena, const char *text) {
    Polylines lines = {0};
    if (path_parse(arena, text, &lines)) return;
    LIST_EACH (line, &lines)
        LIST_EACH (point, line)
            if (!isfinite(vec2_length(*point))) abort();
}

static void read_headers(Arena *arena, const char *text, size_t size) {
    stl_check(arena, &(ModelFile){text, size});
    obj_check(arena, &(ModelFile){text, size});
    ply_check(arena, &(ModelFile){text, size});
}

// A mutation would spoil the archive's checksum, so the input is the model, and is zipped here.
static void read_3mf(Arena *arena, const char *text, size_t size) {
    zip_source_t *memory = zip_source_buffer_create(NULL, 0, 0, NULL);
    zip_source_keep(memory);
    zip_t *archive = zip_open_from_source(memory, ZIP_TRUNCATE, NULL);
    zip_file_add(archive, "a.model", zip_source_buffer(archive, text, size, 0), 0);
    zip_set_file_compression(archive, 0, ZIP_CM_STORE, 0);
    zip_close(archive);

    size_t room = size + 1024;
    char *zipped = arena_take(arena, room);
    zip_source_open(memory);
    size_t zipped_size = (size_t)zip_source_read(memory, zipped, room);
    zip_source_close(memory);
    zip_source_free(memory);
    threemf_decode(arena, zipped, zipped_size, &(Faces){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size) return 0;
    // The sanitizer sees a read past the end of this, as it would not in an arena.
    char *text = memcpy(calloc(size + 1, 1), data, size);
    Arena *arena = arena_new();
    read_messages(text, size);
    read_picture(arena, (const char *)data, size);
    read_path(arena, text);
    read_headers(arena, text, size);
    if (*text == '<') read_3mf(arena, text, size);
    arena_free(arena);
    free(text);
    return 0;
}
