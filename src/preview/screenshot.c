// A name is claimed with O_EXCL, so two windows never write the same file.
#include "preview/screenshot.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/output.h"
#include "preview/event.h"

static bool claim_name(const char *script_path, char *path, size_t size) {
    const char *name = strcmp(script_path, "-") == 0 ? "scene" : basename(script_path);
    const char *dot = strrchr(name, '.');
    for (int number = 1;; number++) {
        snprintf(path, size, "%.*s-%03d.png", dot ? (int)(dot - name) : NAME_MAX, name, number);
        int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file >= 0 || errno != EEXIST) return file >= 0 && close(file) == 0;
    }
}

void screenshot_write(const Picture *picture, Pool *pool, const char *script_path) {
    char path[PATH_MAX];
    Output output;
    bool is_claimed = claim_name(script_path, path, sizeof path);
    bool is_open = is_claimed && output_open(&output, path);
    if (is_open) picture_write_png(picture, pool, output.stream);
    if (is_open && output_commit(&output)) {
        event_post_message("Saved %s", path);
        return;
    }
    event_post_message("Cannot write '%s': %s", path, strerror(errno));
    if (is_claimed) unlink(path);
}
