// What an output was made from, as a stamp for `--resume` and as a rule for make. In a stamp, files
// count by their contents and not by their paths, which differ from machine to machine.
#include "cli/tasks/stamp.h"

#include <inttypes.h>

#include "base/output.h"
#include "cli/report.h"
#include "cli/tasks/tasks.h"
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

// A copy between machines, or a loss of power, can cut a file short. PNG and JPEG mark their ends.
static bool is_whole(FILE *file, const char *header) {
    const char *mark = *header == '\x89'   ? "IEND\xae\x42\x60\x82"
                       : *header == '\xff' ? "\xff\xd9"
                                           : "";
    char end[8];
    size_t size = strlen(mark);
    return fseek(file, -(long)size, SEEK_END) == 0 && fread(end, 1, size, file) == size &&
           memcmp(end, mark, size) == 0;
}

bool stamp_is_in_file(const char *text, const char *path) {
    FILE *file = files_fault(path) ? NULL : fopen(path, "rbe");
    if (!file) return false;
    char header[HEADER_BYTES];
    size_t size = fread(header, 1, sizeof header, file);
    bool is_there = memmem(header, size, text, strlen(text)) && is_whole(file, header);
    fclose(file);
    return is_there;
}

// make has no escape for an equals sign, and has one for `%` only in a target.
static void print_path(FILE *stream, const char *path, bool is_target) {
    for (; *path; path++) {
        if (*path == '=')
            fputs("$(strip =)", stream);
        else if (strchr(" \t#:*?[$", *path) || (is_target && *path == '%'))
            fprintf(stream, "%c%c", *path == '$' ? '$' : '\\', *path);
        else
            fputc(*path, stream);
    }
}

static void print_targets(FILE *stream, const Options *options) {
    bool is_numbered = options->task == TASK_PICTURE && path_is_numbered(options->output);
    for (int i = 0; i < (is_numbered ? options->frame_count : 1); i++) {
        if (i > 0) fputs(" \\\n", stream);
        const char *path = options->output;
        if (is_numbered) path = path_with_number(options->arena, path, options->first_frame + i);
        print_path(stream, path, true);
    }
    fputc(':', stream);
}

// Each file but the script also gets an empty rule, so that make goes on when one has been removed.
static void print_rules(FILE *stream, const Options *options, const Script *script) {
    print_targets(stream, options);
    LIST_EACH (path, &script->files) {
        if (files_fault(*path)) continue;
        fputs(" \\\n  ", stream);
        print_path(stream, *path, false);
    }
    fputc('\n', stream);
    LIST_EACH (path, &script->files) {
        if (files_fault(*path) || strcmp(*path, script->source->path) == 0) continue;
        print_path(stream, *path, true);
        fputs(":\n", stream);
    }
}

bool task_write_dependencies(const Options *options, const Script *script) {
    const char *path = options->dependency_file;
    LIST_EACH (file, &script->files)
        if (!files_fault(*file) && strpbrk(*file, "\n;"))
            return report_error("make cannot name the file '%s'; rename it", *file);
    if (output_is_same_file(path, options->output))
        return report_error("-MF and -o both name '%s'", path);
    if (!task_may_write(script, path)) return false;
    Output output;
    if (!output_open(&output, path)) return report_write_error(path);
    print_rules(output.stream, options, script);
    return output_commit(&output) || report_write_error(path);
}
