// All frames share one palette and one dither pattern, so what stands still in the scene has the
// same bytes in every frame. It does not flicker, and cgif stores only what has changed.
#include "io/video/gif.h"

#include <cgif.h>
#include <math.h>
#include <stdlib.h>

#include "base/arena.h"
#include "io/video/palette.h"

static int write_bytes(void *stream, const uint8_t *bytes, size_t size) {
    return fwrite(bytes, 1, size, stream) == size ? 0 : -1;
}

static bool read_frame(const Video *video, int index, Picture *picture) {
    if (index == 0 && fseek(video->frames, 0, SEEK_SET) != 0) return false;
    return fread(picture->pixels, picture_size(picture), 1, video->frames) == 1;
}

// Delays are whole hundredths of a second, so they take turns to keep the pace: 3, 4, 3 for 30 fps.
static uint16_t delay_of(const Video *video, int index) {
    double delay = round(100.0 * (index + 1) / video->fps) - round(100.0 * index / video->fps);
    return (uint16_t)fmin(delay, UINT16_MAX);
}

static bool write_frames(const Video *video, Palette *palette, Picture *picture, CGIF *gif) {
    uint8_t *indices = memory_resize(NULL, (size_t)video->width * (size_t)video->height);
    int done = 0;
    for (; done < video->frame_count && read_frame(video, done, picture); done++) {
        palette_dither(palette, picture, indices);
        CGIF_FrameConfig frame = {.pImageData = indices,
                                  .delay = delay_of(video, done),
                                  .genFlags = CGIF_FRAME_GEN_USE_TRANSPARENCY |
                                              CGIF_FRAME_GEN_USE_DIFF_WINDOW};
        if (cgif_addframe(gif, &frame) != CGIF_OK) break;
    }
    free(indices);
    return cgif_close(gif) == CGIF_OK && done == video->frame_count;
}

static bool encode(const Video *video, Palette *palette, Picture *picture) {
    for (int i = 0; i < video->frame_count; i++) {
        if (!read_frame(video, i, picture)) return false;
        palette_count(palette, picture);
    }
    uint8_t colors[PALETTE_MAX_COLORS][3];
    CGIF *gif = cgif_newgif(&(CGIF_Config){
        .pGlobalPalette = colors[0],
        .numGlobalPaletteEntries = (uint16_t)palette_choose(palette, colors),
        .attrFlags = CGIF_ATTR_IS_ANIMATED,
        .width = (uint16_t)video->width,
        .height = (uint16_t)video->height,
        .pWriteFn = write_bytes,
        .pContext = video->stream,
    });
    return gif && write_frames(video, palette, picture, gif);
}

bool gif_write(const Video *video) {
    Picture picture = {.width = video->width, .height = video->height};
    if (!picture_allocate(&picture)) return false;
    Arena *arena = arena_new();
    bool is_written = encode(video, palette_new(arena), &picture);
    arena_free(arena);
    picture_free(&picture);
    return is_written;
}
