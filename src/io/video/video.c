// Frames leave as raw bytes, whatever the format. For all but GIF they go down a pipe to ffmpeg,
// which encodes while the next one is drawn. For GIF they wait in a temporary file, since the
// palette is chosen from all of them.
#include "io/video/video.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/video/gif.h"

enum { STATUS_NOT_FOUND = 127 };

// For an encoder that cannot aim at a quality.
static const double bits_per_pixel = 0.4, min_bit_rate = 1e6;

typedef struct {
    const char *container, *encoders[3]; // The best first.
    const char *pixel_formats[2];        // Without alpha, and with it.
    const char *if_missing;
} Codec;

static const Codec codecs[] = {
    [VIDEO_MP4] = {"mp4",
                   {"libx264", "libopenh264"},
                   {"yuv420p", "yuv420p"},
                   "this ffmpeg cannot write H.264, which browsers need; install one with "
                   "libx264 or libopenh264, or write a .gif or numbered pictures"},
    [VIDEO_MOV] =
        {"mov",
         {"prores_ks"},
         {"yuv444p10le", "yuva444p10le"},
         "this ffmpeg cannot write ProRes; install one with prores_ks, or write numbered pictures"},
    [VIDEO_WEBM] =
        {"webm",
         {"libvpx-vp9"},
         {"yuv420p", "yuva420p"},
         "this ffmpeg cannot write VP9; install one with libvpx, or write numbered pictures"},
};

static bool fail(Video *video, const char *problem) {
    if (!video->problem) video->problem = problem;
    return false;
}

// Left to choose, an ffmpeg with no encoder for H.264 would write a format that browsers refuse.
// `*encoder` becomes the first of the names that ffmpeg lists, or NULL.
static bool find_encoder(Video *video, const char *const *names, const char **encoder) {
    FILE *list = popen("ffmpeg -encoders 2>/dev/null </dev/null", "re");
    if (!list) return fail(video, strerror(errno));
    char *text = NULL;
    bool has_text = getdelim(&text, &(size_t){0}, '\0', list) > 0;
    for (*encoder = NULL; has_text && *names && !*encoder; names++) {
        char word[64];
        snprintf(word, sizeof word, " %s ", *names);
        if (strstr(text, word)) *encoder = *names;
    }
    free(text);
    int status = pclose(list);
    if (!WIFEXITED(status) || WEXITSTATUS(status) != STATUS_NOT_FOUND) return true;
    return fail(video, "this format needs the program ffmpeg, which was not found; install it "
                       "(sudo apt install ffmpeg), or write a .gif or numbered pictures");
}

// ffmpeg writes to its standard output and never sees the file's name. An empty file, which it can
// open again and seek in, gets its index at the start; a pipe or a file to append to gets the
// fragmented form.
static int spawn_ffmpeg(Video *video, const char *encoder,
                        const posix_spawn_file_actions_t *actions) {
    char size[32], rate[32], bit_rate[32], filters[320];
    snprintf(size, sizeof size, "%dx%d", video->width, video->height);
    snprintf(rate, sizeof rate, "%.9g", video->fps);
    snprintf(bit_rate, sizeof bit_rate, "%.0f",
             fmax(bits_per_pixel * video->width * video->height * video->fps, min_bit_rate));
    const Codec *codec = &codecs[video->format];
    bool is_x264 = strcmp(encoder, "libx264") == 0, is_webm = video->format == VIDEO_WEBM;
    const char *quality[] = {is_x264 || is_webm ? "-crf" : "-b:v",
                             is_x264 || is_webm ? "17" : bit_rate};
    if (video->format == VIDEO_MOV) quality[0] = "-profile:v", quality[1] = "4444";
    bool has_alpha = video->has_alpha && video_keeps_alpha(video->format);
    // Players want even sides, and must be told how the colours were converted. ffmpeg 7 takes that
    // from the frames, and earlier versions from the options.
    snprintf(filters, sizeof filters,
             "pad=ceil(iw/2)*2:ceil(ih/2)*2,fillborders=right=%d:bottom=%d,"
             "scale=out_color_matrix=bt709:flags=accurate_rnd,format=%s,"
             "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv",
             video->width % 2, video->height % 2, codec->pixel_formats[has_alpha]);
    struct stat file;
    bool can_seek =
        fstat(fileno(video->stream), &file) == 0 && S_ISREG(file.st_mode) && file.st_size == 0;
    // clang-format off
    const char *arguments[] = {
        "ffmpeg", "-loglevel", "error", "-xerror", "-y",
        "-f", "rawvideo", "-pixel_format", has_alpha ? "rgba" : "rgb0",
        "-video_size", size, "-framerate", rate, "-i", "pipe:0",
        "-vf", filters,
        "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1",
        "-c:v", encoder, quality[0], quality[1],
        is_webm ? "-b:v" : "-movflags",
        is_webm ? "0" : can_seek ? "faststart" : "frag_keyframe+empty_moov",
        "-f", codec->container, can_seek ? "file:/dev/fd/1" : "pipe:1", NULL};
    // clang-format on
    return posix_spawnp(&video->encoder, arguments[0], actions, NULL, (char **)arguments, environ);
}

static bool start_ffmpeg(Video *video) {
    const char *encoder;
    if (!find_encoder(video, codecs[video->format].encoders, &encoder)) return false;
    if (!encoder) return fail(video, codecs[video->format].if_missing);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return fail(video, strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(video->stream), STDOUT_FILENO);
    int error = spawn_ffmpeg(video, encoder, &actions);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
    video->frames = fdopen(ends[1], "w");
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
