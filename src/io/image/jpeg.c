// libjpeg ends the program when a write fails, so it encodes into memory. Colour is kept at full
// resolution, since renders are full of sharp, saturated edges.
#include "io/image/picture.h"

#include <jpeglib.h>
#include <stdlib.h>
#include <string.h>

enum { QUALITY = 93 };

static void configure(struct jpeg_compress_struct *encoder, const Picture *picture) {
    encoder->image_width = (JDIMENSION)picture->width;
    encoder->image_height = (JDIMENSION)picture->height;
    encoder->input_components = 4;
    encoder->in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(encoder);
    jpeg_set_quality(encoder, QUALITY, TRUE);
    encoder->comp_info[0].h_samp_factor = encoder->comp_info[0].v_samp_factor = 1;
}

void picture_write_jpeg(const Picture *picture, FILE *stream) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct encoder = {.err = jpeg_std_error(&errors)};
    unsigned char *bytes = NULL;
    unsigned long size = 0;
    jpeg_create_compress(&encoder);
    jpeg_mem_dest(&encoder, &bytes, &size);
    configure(&encoder, picture);
    jpeg_start_compress(&encoder, TRUE);
    if (picture->comment)
        jpeg_write_marker(&encoder, JPEG_COM, (const JOCTET *)picture->comment,
                          (unsigned)strlen(picture->comment));
    for (size_t y = 0; y < encoder.image_height; y++) {
        JSAMPROW row = (JSAMPROW)picture->pixels + 4 * y * encoder.image_width;
        jpeg_write_scanlines(&encoder, &row, 1);
    }
    jpeg_finish_compress(&encoder);
    jpeg_destroy_compress(&encoder);
    fwrite(bytes, 1, size, stream);
    free(bytes);
}
