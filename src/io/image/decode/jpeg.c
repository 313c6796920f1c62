// libjpeg only warns of missing or garbled data, and draws grey in its place. Here those warnings
// are errors, and an error jumps back out of the library.
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#include <jerror.h>
#include <jpeglib.h>

#include "io/image/decode/raster.h"

enum { EXIF_MARKER = JPEG_APP0 + 1, PROFILE_MARKER = JPEG_APP0 + 2 };

static void give_up(j_common_ptr decoder) {
    longjmp(*(jmp_buf *)decoder->client_data, 1);
}

// Other warnings, such as for stray bytes between segments, are usual in sound files.
static void judge_warning(j_common_ptr decoder, int level) {
    (void)level;
    int code = decoder->err->msg_code;
    if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
        code == JWRN_MUST_RESYNC)
        give_up(decoder);
}

static void read_markers(Raster *raster, struct jpeg_decompress_struct *decoder) {
    for (jpeg_saved_marker_ptr marker = decoder->marker_list; marker; marker = marker->next)
        if (marker->marker == EXIF_MARKER)
            raster_read_exif(raster, marker->data, marker->data_length);
    JOCTET *profile;
    unsigned size;
    if (!jpeg_read_icc_profile(decoder, &profile, &size)) return;
    raster->profile = arena_copy(raster->arena, profile, size);
    raster->profile_size = size;
    free(profile);
}

static void read_rows(Raster *raster, struct jpeg_decompress_struct *decoder) {
    raster->is_cmyk = decoder->out_color_space == JCS_CMYK;
    if (!raster->is_cmyk) decoder->out_color_space = JCS_EXT_RGBA;
    jpeg_start_decompress(decoder);
    for (size_t y = 0; y < (size_t)raster->height; y++) {
        JSAMPROW row = (JSAMPROW)raster->texels.numbers + 4 * (size_t)raster->width * y;
        jpeg_read_scanlines(decoder, &row, 1);
    }
    jpeg_finish_decompress(decoder);
}

static const char *decode(Raster *raster, struct jpeg_decompress_struct *decoder,
                          const uint8_t *bytes, size_t size) {
    if (setjmp(*(jmp_buf *)decoder->client_data)) return RASTER_DAMAGED;
    jpeg_create_decompress(decoder);
    jpeg_mem_src(decoder, bytes, size);
    jpeg_save_markers(decoder, EXIF_MARKER, UINT16_MAX);
    jpeg_save_markers(decoder, PROFILE_MARKER, UINT16_MAX);
    jpeg_read_header(decoder, TRUE);
    read_markers(raster, decoder);
    const char *problem =
        raster_allocate(raster, decoder->image_width, decoder->image_height, TEXELS_BYTES);
    if (!problem) read_rows(raster, decoder);
    return problem;
}

const char *raster_from_jpeg(Raster *raster, const uint8_t *bytes, size_t size) {
    jmp_buf way_out;
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct decoder = {.err = jpeg_std_error(&errors),
                                             .client_data = &way_out};
    errors.error_exit = give_up;
    errors.emit_message = judge_warning;
    const char *problem = decode(raster, &decoder, bytes, size);
    jpeg_destroy_decompress(&decoder);
    return problem;
}
