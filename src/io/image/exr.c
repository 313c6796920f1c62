// Writes OpenEXR through its C library. Light is kept in halves, and a pass's numbers in full
// floats. The library goes back to fill in its table of chunks, so the file is made in memory
// first.
#include <openexr.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/system/dynamic.h"
#include "io/image/picture.h"

// clang-format off
#define USED_FUNCTIONS(X) \
    X(exr_start_write) X(exr_finish) X(exr_add_part) X(exr_initialize_required_attr_simple) \
    X(exr_add_channel) X(exr_attr_set_string) X(exr_write_header) X(exr_get_scanlines_per_chunk) \
    X(exr_write_scanline_chunk_info) X(exr_encoding_initialize) X(exr_encoding_run) \
    X(exr_encoding_choose_default_routines) X(exr_encoding_destroy) X(exr_get_default_error_message)
// clang-format on
DYNAMIC_LIBRARY(exr, EXR_LIBRARY, USED_FUNCTIONS)

static const char channel_letters[] = "RGBA";

typedef struct {
    char *bytes;
    size_t size, capacity;
} Buffer;

static int64_t write_bytes(exr_const_context_t file, void *context, const void *bytes,
                           uint64_t count, uint64_t offset, exr_stream_error_func_ptr_t report) {
    (void)file, (void)report;
    Buffer *buffer = context;
    if (offset + count > buffer->capacity)
        buffer->bytes = memory_resize(buffer->bytes, buffer->capacity = 2 * (offset + count));
    if (offset + count > buffer->size) buffer->size = offset + count;
    memcpy(buffer->bytes + offset, bytes, count);
    return (int64_t)count;
}

static exr_result_t write_header(exr_context_t file, const Picture *picture) {
    exr_result_t error = exr.exr_add_part(file, NULL, EXR_STORAGE_SCANLINE, &(int){0});
    error = error
                ?: exr.exr_initialize_required_attr_simple(file, 0, picture->width, picture->height,
                                                           EXR_COMPRESSION_ZIP);
    for (const char *letter = channel_letters; *letter && !error; letter++)
        error = exr.exr_add_channel(file, 0, (char[]){*letter, 0},
                                    picture->holds_data ? EXR_PIXEL_FLOAT : EXR_PIXEL_HALF,
                                    EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1);
    if (!error && picture->comment)
        error = exr.exr_attr_set_string(file, 0, "comments", picture->comment);
    return error ?: exr.exr_write_header(file);
}

static exr_result_t write_chunk(exr_context_t file, const Picture *picture, int y) {
    exr_chunk_info_t chunk;
    exr_encode_pipeline_t encoder = {0};
    exr_result_t error = exr.exr_write_scanline_chunk_info(file, 0, y, &chunk);
    error = error ?: exr.exr_encoding_initialize(file, 0, &chunk, &encoder);
    if (error) return error;
    const float *row = (const float *)picture->pixels + (size_t)4 * y * picture->width;
    for (int i = 0; i < encoder.channel_count; i++) {
        exr_coding_channel_info_t *channel = &encoder.channels[i];
        ptrdiff_t place = strchr(channel_letters, channel->channel_name[0]) - channel_letters;
        channel->encode_from_ptr = (const uint8_t *)(row + place);
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_bytes_per_element = sizeof(float);
        channel->user_pixel_stride = 4 * sizeof(float);
        channel->user_line_stride = channel->user_pixel_stride * picture->width;
    }
    error = exr.exr_encoding_choose_default_routines(file, 0, &encoder);
    error = error ?: exr.exr_encoding_run(file, 0, &encoder);
    exr.exr_encoding_destroy(file, &encoder);
    return error;
}

const char *picture_write_exr(const Picture *picture, FILE *stream) {
    const char *problem = exr_load();
    if (problem) return problem;
    Buffer buffer = {0};
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.user_data = &buffer;
    setup.write_fn = write_bytes;
    exr_context_t file = NULL;
    int32_t rows = 1;
    exr_result_t error = exr.exr_start_write(&file, "picture", EXR_WRITE_FILE_DIRECTLY, &setup);
    error = error ?: write_header(file, picture);
    error = error ?: exr.exr_get_scanlines_per_chunk(file, 0, &rows);
    for (int y = 0; y < picture->height && !error; y += rows) error = write_chunk(file, picture, y);
    exr_result_t closing = exr.exr_finish(&file);
    error = error ?: closing;
    if (!error) fwrite(buffer.bytes, 1, buffer.size, stream);
    free(buffer.bytes);
    return error ? exr.exr_get_default_error_message(error) : NULL;
}
