// OpenEXR, through its C library, which keeps full floats. The picture is the first part's display
// window, and its colour is that of the first layer that has one.
#include <openexr.h>
#include <string.h>

#include "base/system/dynamic.h"
#include "io/image/decode/raster.h"

// clang-format off
#define USED_FUNCTIONS(X) \
    X(exr_start_read) X(exr_finish) X(exr_get_storage) X(exr_get_channels) X(exr_get_data_window) \
    X(exr_get_display_window) X(exr_attr_get_chromaticities) X(exr_get_tile_sizes) \
    X(exr_get_scanlines_per_chunk) X(exr_read_tile_chunk_info) X(exr_read_scanline_chunk_info) \
    X(exr_decoding_initialize) X(exr_decoding_choose_default_routines) X(exr_decoding_run) \
    X(exr_decoding_destroy)
// clang-format on
DYNAMIC_LIBRARY(exr, EXR_LIBRARY, USED_FUNCTIONS)

typedef struct {
    const uint8_t *bytes;
    size_t size;
    exr_context_t file;
    exr_attr_box2i_t data, display;
    int channels[4]; // The file's for red, green, blue and alpha. The last may be -1.
} Reader;

static int64_t read_bytes(exr_const_context_t file, void *context, void *buffer, uint64_t count,
                          uint64_t offset, exr_stream_error_func_ptr_t report) {
    (void)file, (void)report;
    const Reader *reader = context;
    if (offset >= reader->size) return 0;
    if (count > reader->size - offset) count = reader->size - offset;
    memcpy(buffer, reader->bytes + offset, count);
    return (int64_t)count;
}

static int64_t file_size(exr_const_context_t file, void *context) {
    (void)file;
    return (int64_t)((const Reader *)context)->size;
}

static void ignore_error(exr_const_context_t file, exr_result_t code, const char *message) {
    (void)file, (void)code, (void)message;
}

// `layer` is the first `length` bytes of a name such as "ViewLayer.Combined.R".
static int find_channel(const exr_attr_chlist_t *list, const char *layer, size_t length,
                        char letter) {
    for (int i = 0; i < list->num_channels; i++) {
        const char *name = list->entries[i].name.str;
        if (!strncmp(name, layer, length) && name[length] == letter && !name[length + 1]) return i;
    }
    return -1;
}

static bool choose_layer(Reader *reader, const exr_attr_chlist_t *list, const char *name) {
    const char *dot = strrchr(name, '.');
    for (int i = 0; i < 4; i++)
        reader->channels[i] = find_channel(list, name, dot ? dot + 1 - name : 0, "RGBA"[i]);
    return reader->channels[0] >= 0 && reader->channels[1] >= 0 && reader->channels[2] >= 0;
}

// A file with no colour is grey: its one channel, or its Y.
static bool choose_channels(Reader *reader, const exr_attr_chlist_t *list) {
    for (int i = 0; i < list->num_channels; i++)
        if (list->entries[i].x_sampling != 1 || list->entries[i].y_sampling != 1) return false;
    if (choose_layer(reader, list, "")) return true;
    for (int i = 0; i < list->num_channels; i++)
        if (choose_layer(reader, list, list->entries[i].name.str)) return true;
    int grey = list->num_channels == 1 ? 0 : find_channel(list, "", 0, 'Y');
    reader->channels[0] = reader->channels[1] = reader->channels[2] = grey;
    reader->channels[3] = grey == 0 ? -1 : find_channel(list, "", 0, 'A');
    return grey >= 0;
}

// `planes` holds each channel of a chunk in turn. The file's colour is multiplied by its alpha.
static void copy_chunk(Raster *raster, const Reader *reader, const exr_chunk_info_t *chunk,
                       const float *planes, int64_t left, int64_t top) {
    size_t count = (size_t)chunk->width * (size_t)chunk->height;
    for (size_t i = 0; i < count; i++) {
        int64_t x = left - reader->display.min.x + (int64_t)(i % (size_t)chunk->width);
        int64_t y = top - reader->display.min.y + (int64_t)(i / (size_t)chunk->width);
        if (x < 0 || x >= raster->width || y < 0 || y >= raster->height) continue;
        float *texel = (float *)raster->texels.numbers + 4 * (y * raster->width + x);
        texel[3] = reader->channels[3] < 0 ? 1 : planes[reader->channels[3] * count + i];
        for (int k = 0; k < 3; k++)
            texel[k] = planes[reader->channels[k] * count + i] / (texel[3] > 0 ? texel[3] : 1);
    }
}

static exr_result_t read_chunk(Raster *raster, const Reader *reader, const exr_chunk_info_t *chunk,
                               int64_t left, int64_t top) {
    exr_decode_pipeline_t decoder = EXR_DECODE_PIPELINE_INITIALIZER;
    exr_result_t result = exr.exr_decoding_initialize(reader->file, 0, chunk, &decoder);
    size_t count = (size_t)chunk->width * (size_t)chunk->height;
    if (result || count * decoder.channel_count > 4 * (size_t)IMAGE_MAX_PIXELS) {
        exr.exr_decoding_destroy(reader->file, &decoder);
        return EXR_ERR_CORRUPT_CHUNK;
    }
    ArenaMark mark = arena_mark(raster->arena);
    float *planes = ARENA_ARRAY(raster->arena, float, count *decoder.channel_count);
    for (int i = 0; i < decoder.channel_count; i++) {
        exr_coding_channel_info_t *channel = &decoder.channels[i];
        channel->decode_to_ptr = (uint8_t *)(planes + i * count);
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_pixel_stride = channel->user_bytes_per_element = sizeof(float);
        channel->user_line_stride = chunk->width * (int)sizeof(float);
    }
    result = exr.exr_decoding_choose_default_routines(reader->file, 0, &decoder);
    if (!result) result = exr.exr_decoding_run(reader->file, 0, &decoder);
    if (!result) copy_chunk(raster, reader, chunk, planes, left, top);
    exr.exr_decoding_destroy(reader->file, &decoder);
    arena_rewind(raster->arena, mark);
    return result;
}

// A run of scan lines is read as a tile that is as wide as the picture.
static exr_result_t read_chunks(Raster *raster, const Reader *reader, bool is_tiled) {
    exr_attr_box2i_t data = reader->data;
    int32_t width = INT32_MAX, height = 0;
    exr_result_t result = is_tiled ? exr.exr_get_tile_sizes(reader->file, 0, 0, 0, &width, &height)
                                   : exr.exr_get_scanlines_per_chunk(reader->file, 0, &height);
    if (width < 1 || height < 1) return EXR_ERR_CORRUPT_CHUNK;
    for (int64_t y = data.min.y, row = 0; !result && y <= data.max.y; y += height, row++) {
        for (int64_t x = data.min.x, column = 0; !result && x <= data.max.x; x += width, column++) {
            exr_chunk_info_t chunk;
            result = is_tiled ? exr.exr_read_tile_chunk_info(reader->file, 0, (int)column, (int)row,
                                                             0, 0, &chunk)
                              : exr.exr_read_scanline_chunk_info(reader->file, 0, (int)y, &chunk);
            if (!result) result = read_chunk(raster, reader, &chunk, x, y);
        }
    }
    return result;
}

static void read_chromaticities(Raster *raster, exr_context_t file) {
    exr_attr_chromaticities_t c;
    if (exr.exr_attr_get_chromaticities(file, 0, "chromaticities", &c)) return;
    double xy[4][2] = {
        {c.red_x, c.red_y}, {c.green_x, c.green_y}, {c.blue_x, c.blue_y}, {c.white_x, c.white_y}};
    memcpy(raster->chromaticities, xy, sizeof xy);
}

static const char *decode(Raster *raster, Reader *reader) {
    exr_storage_t storage;
    const exr_attr_chlist_t *list;
    if (exr.exr_get_storage(reader->file, 0, &storage) ||
        exr.exr_get_channels(reader->file, 0, &list) ||
        exr.exr_get_data_window(reader->file, 0, &reader->data) ||
        exr.exr_get_display_window(reader->file, 0, &reader->display))
        return RASTER_DAMAGED;
    if (storage > EXR_STORAGE_TILED || !choose_channels(reader, list))
        return "it has no plain RGB or grey channels";
    exr_attr_box2i_t window = reader->display;
    const char *problem = raster_allocate(raster, (int64_t)window.max.x - window.min.x + 1,
                                          (int64_t)window.max.y - window.min.y + 1, TEXELS_FLOATS);
    if (problem) return problem;
    memset(raster->texels.numbers, 0, 4 * sizeof(float) * raster_pixels(raster));
    read_chromaticities(raster, reader->file);
    exr_result_t result = read_chunks(raster, reader, storage == EXR_STORAGE_TILED);
    if (result == EXR_ERR_FEATURE_NOT_IMPLEMENTED)
        return "this system's OpenEXR cannot unpack it; save it with ZIP or PIZ compression";
    return result ? RASTER_DAMAGED : NULL;
}

const char *raster_from_exr(Raster *raster, const uint8_t *bytes, size_t size) {
    const char *problem = exr_load();
    if (problem) return problem;
    Reader reader = {bytes, size};
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.user_data = &reader;
    setup.read_fn = read_bytes;
    setup.size_fn = file_size;
    setup.error_handler_fn = ignore_error;
    if (exr.exr_start_read(&reader.file, "picture", &setup)) return RASTER_DAMAGED;
    problem = decode(raster, &reader);
    exr.exr_finish(&reader.file);
    return problem;
}
