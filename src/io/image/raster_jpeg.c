// libjpeg only warns of missing or garbled data, and draws grey in its place. Here those warnings
// are errors, and an error jumps back out of the library.
#include "io/image/raster.h"

#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jerror.h>
#include <jpeglib.h>

enum { EXIF_MARKER = JPEG_APP0 + 1, EXIF_ENTRY_BYTES = 12, EXIF_ORIENTATION = 0x112 };

typedef struct {
    struct jpeg_decompress_struct decoder;
    struct jpeg_error_mgr errors;
    jmp_buf way_out;
    Raster raster;
} Decoding;

static void give_up(j_common_ptr decoder) {
    longjmp(((Decoding *)decoder->client_data)->way_out, 1);
}

// Other warnings, such as for stray bytes between segments, are usual in sound files.
static void judge_warning(j_common_ptr decoder, int level) {
    (void)level;
    int code = decoder->err->msg_code;
    if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
        code == JWRN_MUST_RESYNC)
        give_up(decoder);
}

// A number in Exif's TIFF block, whose first byte tells the byte order. Past the end it is 0.
static size_t tiff_number(const uint8_t *tiff, size_t size, size_t at, size_t length) {
    size_t number = 0;
    for (size_t i = 0; at + length <= size && i < length; i++)
        number = number << 8 | tiff[at + (tiff[0] == 'M' ? i : length - 1 - i)];
    return number;
}

static int orientation_in(jpeg_saved_marker_ptr marker) {
    static const char heading[] = "Exif\0";
    if (marker->data_length < sizeof heading || memcmp(marker->data, heading, sizeof heading) != 0)
        return 0;
    const uint8_t *tiff = marker->data + sizeof heading;
    size_t size = marker->data_length - sizeof heading, table = tiff_number(tiff, size, 4, 4);
    for (size_t i = 0; i < tiff_number(tiff, size, table, 2); i++) {
        size_t entry = table + 2 + i * EXIF_ENTRY_BYTES;
        if (tiff_number(tiff, size, entry, 2) == EXIF_ORIENTATION)
            return (int)tiff_number(tiff, size, entry + 8, 2);
    }
    return 0;
}

// Inks are stored inverted, so each colour is its ink times the black.
static void mix_inks(uint8_t *row, int width) {
    for (uint8_t *pixel = row; width-- > 0; pixel += 4) {
        for (int i = 0; i < 3; i++) pixel[i] = (uint8_t)((pixel[i] * pixel[3] + 127) / 255);
        pixel[3] = UINT8_MAX;
    }
}

static void read_rows(struct jpeg_decompress_struct *decoder, Raster *raster) {
    bool has_inks = decoder->out_color_space == JCS_CMYK;
    if (!has_inks) decoder->out_color_space = JCS_EXT_RGBA;
    jpeg_start_decompress(decoder);
    size_t row_size = 4 * (size_t)raster->width;
    raster->samples = malloc(row_size * (size_t)raster->height);
    if (!raster->samples) return;
    for (int y = 0; y < raster->height; y++) {
        JSAMPROW row = (JSAMPROW)raster->samples + row_size * (size_t)y;
        jpeg_read_scanlines(decoder, &row, 1);
        if (has_inks) mix_inks(row, raster->width);
    }
    jpeg_finish_decompress(decoder);
}

static bool decode(Decoding *decoding, const void *bytes, size_t size) {
    if (setjmp(decoding->way_out)) return false;
    struct jpeg_decompress_struct *decoder = &decoding->decoder;
    Raster *raster = &decoding->raster;
    jpeg_create_decompress(decoder);
    jpeg_mem_src(decoder, bytes, size);
    jpeg_save_markers(decoder, EXIF_MARKER, UINT16_MAX);
    jpeg_read_header(decoder, TRUE);
    *raster = (Raster){(int)decoder->image_width, (int)decoder->image_height};
    for (jpeg_saved_marker_ptr marker = decoder->marker_list; marker; marker = marker->next)
        if (!raster->orientation) raster->orientation = orientation_in(marker);
    if (!raster_is_too_large(raster)) read_rows(decoder, raster);
    return true;
}

Raster raster_from_jpeg(const void *bytes, size_t size) {
    Decoding decoding = {.decoder.client_data = &decoding};
    decoding.decoder.err = jpeg_std_error(&decoding.errors);
    decoding.errors.error_exit = give_up;
    decoding.errors.emit_message = judge_warning;
    if (!decode(&decoding, bytes, size)) {
        free(decoding.raster.samples);
        decoding.raster.samples = NULL;
    }
    jpeg_destroy_decompress(&decoding.decoder);
    return decoding.raster;
}
