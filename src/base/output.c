// The hidden file is made in the folder of the file that it replaces, after following links, since
// only there is a rename atomic, and so that a link to the output stays a link.
#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40, MAX_NAMES_TRIED = 100 };

static const char *_Atomic unfinished;

static bool fail(int reason) {
    errno = reason;
    return false;
}

// Puts `name` in place of the last part of `path`, or of all of it if the name is absolute.
static bool replace_name(char path[PATH_MAX], const char *name) {
    const char *slash = strrchr(path, '/');
    size_t kept = slash && name[0] != '/' ? (size_t)(slash + 1 - path) : 0;
    if (kept + strlen(name) >= PATH_MAX) return fail(ENAMETOOLONG);
    memcpy(path + kept, name, strlen(name) + 1);
    return true;
}

// Unlike realpath, this also follows a link to a file that does not exist yet.
static bool follow_links(char path[PATH_MAX]) {
    for (int i = 0; i < MAX_LINKS; i++) {
        char target[PATH_MAX] = "";
        if (readlink(path, target, sizeof target - 1) < 0) return true;
        if (!replace_name(path, target)) return false;
    }
    return fail(ELOOP);
}

static int create_temporary(Output *output) {
    for (int i = 0; i < MAX_NAMES_TRIED; i++) {
        char name[64];
        snprintf(name, sizeof name, ".sdfc-%ld-%d.part", (long)getpid(), i);
        memcpy(output->temporary, output->path, PATH_MAX);
        if (!replace_name(output->temporary, name)) return -1;
        // A signal is most likely to arrive as `open` returns, so the name must be known by then.
        unfinished = output->temporary;
        int file = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file < 0) unfinished = NULL;
        if (file >= 0 || errno != EEXIST) return file;
    }
    return -1;
}

// `old` is the file that will be replaced, or NULL.
static int open_beside(Output *output, const char *path, const struct stat *old) {
    if (old && access(path, W_OK) != 0) return -1;
    if (!replace_name(output->path, path) || !follow_links(output->path)) return -1;
    int file = create_temporary(output);
    if (file >= 0 && old) fchmod(file, old->st_mode & ACCESSPERMS);
    return file;
}

static bool is_standard_output(const char *path) {
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

static int open_descriptor(Output *output, const char *path) {
    struct stat old;
    if (is_standard_output(path)) return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (stat(path, &old) != 0) return errno == ENOENT ? open_beside(output, path, NULL) : -1;
    return S_ISREG(old.st_mode) ? open_beside(output, path, &old)
                                : open(path, O_WRONLY | O_CLOEXEC);
}

bool output_open(Output *output, const char *path) {
    *output = (Output){0};
    int file = open_descriptor(output, path);
    if (file < 0) return false;
    output->stream = fdopen(file, "w");
    if (output->stream) return true;
    close(file);
    output_abandon();
    return fail(ENOMEM);
}

bool output_check(const char *path) {
    struct stat old;
    // Opening a named pipe would wait for its reader, and closing it would send that reader away.
    if (stat(path, &old) == 0 && S_ISFIFO(old.st_mode)) return access(path, W_OK) == 0;
    Output output;
    if (!output_open(&output, path)) return false;
    output_discard(&output);
    return true;
}

bool output_is_same_file(const char *path, const char *other) {
    struct stat a, b;
    return stat(path, &a) == 0 && S_ISREG(a.st_mode) && stat(other, &b) == 0 &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool output_takes_color(FILE *stream) {
    const char *refusal = getenv("NO_COLOR");
    return isatty(fileno(stream)) && !(refusal && refusal[0]);
}

bool output_commit(Output *output) {
    // A stream remembers that a write failed, but not why, so errno must still hold that.
    bool is_whole = !ferror(output->stream);
    is_whole &= fclose(output->stream) == 0;
    if (is_whole && (!output->temporary[0] || rename(output->temporary, output->path) == 0)) {
        unfinished = NULL;
        return true;
    }
    int reason = errno;
    output_abandon();
    return fail(reason ? reason : EIO);
}

void output_discard(Output *output) {
    fclose(output->stream);
    output_abandon();
}

void output_abandon(void) {
    const char *path = atomic_exchange(&unfinished, NULL);
    if (path) unlink(path);
}
