// Files count by their contents and not by their paths, which differ from machine to machine.
#include "cli/tasks/stamp.h"

#include <inttypes.h>

#include "script/files.h"

enum { HEADER_BYTES = 4096, BLOCK_BYTES = 1 << 16 };

static uint64_t add_file(uint64_t digest, const char *path) {
    FILE *file = files_fault(path) ? NULL : fopen(path, "rbe");
    if (!file) return digest;
    char block[BLOCK_BYTES];
    for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;)
        digest = hash_mix(digest, hash_bytes(block, size));
    fclose(file);
    return hash_mix(digest, 0);
}

uint64_t stamp_of_run(const Options *options, const Script *script) {
    uint64_t digest =
        hash_mix(hash_bytes(PACKAGE_VERSION, sizeof PACKAGE_VERSION), options->digest);
    digest = hash_mix(digest, hash_bytes(script->source->text, script->source->size));
    LIST_EACH (path, &script->files) digest = add_file(digest, *path);
    return digest;
}

const char *stamp_text(Arena *arena, uint64_t run, int frame) {
    return arena_format(arena, "sdfc frame %d of %016" PRIx64, frame, run);
}

bool stamp_is_in_file(const char *text, const char *path) {
    FILE *file = files_fault(path) ? NULL : fopen(path, "rbe");
    if (!file) return false;
    char header[HEADER_BYTES];
    size_t size = fread(header, 1, sizeof header, file);
    fclose(file);
    return memmem(header, size, text, strlen(text)) != NULL;
}
