// Pictures in a row, as a GIF, MP4, QuickTime or WebM file.
#pragma once

#include <sys/types.h>

#include "io/image/picture.h"

typedef enum { VIDEO_GIF, VIDEO_MP4, VIDEO_MOV, VIDEO_WEBM } VideoFormat;

static inline bool video_keeps_alpha(VideoFormat format) {
    return format == VIDEO_MOV || format == VIDEO_WEBM;
}

// Browsers slow a GIF down to a tenth of a second a frame if it asks for more than this.
enum { GIF_MAX_FPS = 50 };

// The caller fills in the fields up to `has_alpha`, and zeroes the rest.
typedef struct {
    VideoFormat format;
    int width, height;
    double fps;
    FILE *stream;
    bool has_alpha; // It is kept if the format can.

    const char *problem; // The first thing that went wrong, or NULL.
    FILE *frames;        // Takes each frame's bytes.
    int frame_count;
    pid_t encoder;
} Video;

// Each of these returns whether all has gone well so far. A video that was started must be
// finished, even if it has failed.
bool video_start(Video *video);
bool video_add(Video *video, const Picture *picture); // Its channels must be bytes.
bool video_finish(Video *video);
