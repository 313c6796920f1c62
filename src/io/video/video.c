// Frames leave as raw bytes, whatever the format. For MP4 they go down a pipe to ffmpeg, which
// encodes while the next one is drawn. For GIF they wait in a temporary file, since the palette is
// chosen from all of them.
#include "io/video/video.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/video/gif.h"

static bool fail(Video *video, const char *problem) {
    if (!video->problem) video->problem = problem;
    return false;
}

// ffmpeg writes to its standard output and never sees the file's name. An empty file, which it can
// open again and seek in, gets its index at the start; a pipe or a file to append to gets the
// fragmented form.
static int spawn_ffmpeg(Video *video, const posix_spawn_file_actions_t *actions) {
    char size[32], rate[32], filters[160];
    snprintf(size, sizeof size, "%dx%d", video->width, video->height);
    snprintf(rate, sizeof rate, "%.9g", video->fps);
    // Players want even sides, and must be told how the colours were converted.
    snprintf(filters, sizeof filters,
             "pad=ceil(iw/2)*2:ceil(ih/2)*2,fillborders=right=%d:bottom=%d,"
             "scale=out_color_matrix=bt709:flags=accurate_rnd",
             video->width % 2, video->height % 2);
    struct stat file;
    bool can_seek =
        fstat(fileno(video->stream), &file) == 0 && S_ISREG(file.st_mode) && file.st_size == 0;
    // clang-format off
    const char *arguments[] = {
        "ffmpeg", "-loglevel", "error", "-xerror", "-y",
        "-f", "rawvideo", "-pixel_format", "rgb0", "-video_size", size, "-framerate", rate,
        "-i", "pipe:0",
        "-vf", filters,
        "-pix_fmt", "yuv420p", "-colorspace", "bt709", "-color_primaries", "bt709",
        "-color_trc", "iec61966-2-1", "-crf", "17",
        "-movflags", can_seek ? "faststart" : "frag_keyframe+empty_moov",
        "-f", "mp4", can_seek ? "file:/dev/fd/1" : "pipe:1", NULL};
    // clang-format on
    return posix_spawnp(&video->encoder, arguments[0], actions, NULL, (char **)arguments, environ);
}

static bool start_ffmpeg(Video *video) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return fail(video, strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(video->stream), STDOUT_FILENO);
    int error = spawn_ffmpeg(video, &actions);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
    video->frames = fdopen(ends[1], "w");
    if (error == ENOENT)
        return fail(video, "MP4 needs the program ffmpeg, which was not found; install it "
                           "(sudo apt install ffmpeg), or write a .gif or numbered pictures");
    return error == 0 || fail(video, strerror(error));
}

// Unlike tmpfile, this heeds TMPDIR, which matters as the frames can take gigabytes.
static FILE *open_nameless_file(void) {
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/sdfc-XXXXXX", folder && *folder ? folder : P_tmpdir);
    int file = mkstemp(path);
    if (file < 0) return NULL;
    unlink(path);
    return fdopen(file, "w+");
}

bool video_start(Video *video) {
    if (video->format == VIDEO_GIF)
        video->frames = open_nameless_file();
    else if (!start_ffmpeg(video))
        return false;
    return video->frames || fail(video, "no temporary file could be made in TMPDIR");
}

bool video_add(Video *video, const Picture *picture) {
    video->frame_count++;
    if (fwrite(picture->pixels, picture_size(picture), 1, video->frames) == 1) return true;
    return fail(video, video->format == VIDEO_GIF
                           ? "there is no room for its frames; set TMPDIR to a larger disk"
                           : "ffmpeg failed");
}

bool video_finish(Video *video) {
    if (video->format == VIDEO_GIF && !video->problem && !gif_write(video))
        fail(video, strerror(errno));
    if (video->frames) fclose(video->frames);
    int status;
    if (video->encoder && (waitpid(video->encoder, &status, 0) < 0 || status != 0))
        fail(video, "ffmpeg failed");
    return !video->problem;
}
