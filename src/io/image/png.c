// libpng would take longer to write a picture than it took to draw. Here every row gets the one
// filter that suits smooth renders, and strips of rows are deflated apart from each other, on all
// threads. Each ends on a whole byte, so that in a row they are one stream.
#include <arpa/inet.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/arena.h"
#include "io/image/picture.h"

enum { FILTER_SUB = 1, STRIP_BYTES = 1 << 18, FLUSH_BYTES = 16, MEMORY_LEVEL = 8 };
enum { COMMENT_BYTES = 256 };

_Static_assert(STRIP_BYTES > 4 * PICTURE_MAX_SIDE, "a strip holds at least one row");

typedef struct {
    uint8_t *bytes;
    size_t size, plain_size;
    uLong checksum; // Of the plain bytes.
} Strip;

typedef struct {
    const Picture *picture;
    size_t stride; // A row with its filter's number.
    int strip_rows, strip_count;
    Strip *strips;
} Encoder;

static const struct {
    uint8_t bits, color_type, pixel_size;
} layouts[] = {
    [PICTURE_RGB] = {8, 2, 3},
    [PICTURE_RGBA] = {8, 6, 4},
    [PICTURE_DEEP_GREY] = {16, 0, 2},
};

static void write_number(uint32_t number, FILE *stream) {
    fwrite(&(uint32_t){htonl(number)}, sizeof number, 1, stream);
}

static void write_chunk(const char *type, const void *bytes, size_t size, FILE *stream) {
    write_number((uint32_t)size, stream);
    fputs(type, stream);
    fwrite(bytes, 1, size, stream);
    write_number((uint32_t)crc32_z(crc32_z(0, (const Bytef *)type, 4), bytes, size), stream);
}

static void write_header(const Picture *picture, FILE *stream) {
    uint8_t header[13] = {[8] = layouts[picture->kind].bits, layouts[picture->kind].color_type};
    uint32_t size[] = {htonl((uint32_t)picture->width), htonl((uint32_t)picture->height)};
    memcpy(header, size, sizeof size);
    fputs("\x89PNG\r\n\x1a\n", stream);
    write_chunk("IHDR", header, sizeof header, stream);
    if (!picture->holds_data) write_chunk("sRGB", &(uint8_t){0}, 1, stream);
    if (!picture->comment) return;
    char text[COMMENT_BYTES];
    snprintf(text, sizeof text, "Comment%c%s", '\0', picture->comment);
    write_chunk("tEXt", text, sizeof "Comment" + strlen(text + sizeof "Comment"), stream);
}

// Stores a row as the file has it. The last pixel may spill one byte.
static void pack_row(const Picture *picture, size_t y, uint8_t *row) {
    size_t width = (size_t)picture->width;
    const uint8_t *bytes = (const uint8_t *)picture->pixels + 4 * width * y;
    const uint16_t *words = (const uint16_t *)picture->pixels + 4 * width * y;
    if (picture->kind == PICTURE_RGBA)
        memcpy(row, bytes, 4 * width);
    else if (picture->kind == PICTURE_RGB)
        for (size_t x = 0; x < width; x++) memcpy(row + 3 * x, bytes + 4 * x, 4);
    else
        for (size_t x = 0; x < width; x++) memcpy(row + 2 * x, &(uint16_t){htons(words[4 * x])}, 2);
}

static void filter_row(const uint8_t *restrict row, size_t size, size_t pixel_size,
                       uint8_t *restrict filtered) {
    *filtered++ = FILTER_SUB;
    memcpy(filtered, row, pixel_size);
    size_t i = pixel_size;
    // A fixed count is what lets the compiler use vector instructions at -O2.
    for (; i + 16 <= size; i += 16)
        for (size_t k = 0; k < 16; k++)
            filtered[i + k] = (uint8_t)(row[i + k] - row[i + k - pixel_size]);
    for (; i < size; i++) filtered[i] = (uint8_t)(row[i] - row[i - pixel_size]);
}

// With memory that cannot run out, none of zlib's calls can fail.
static void *allocate(void *context, uInt count, uInt size) {
    (void)context;
    return memory_resize(NULL, (size_t)count * size);
}

static Strip deflate_strip(uint8_t *plain, size_t size, bool is_last) {
    size_t room = compressBound(size) + FLUSH_BYTES;
    uint8_t *bytes = memory_resize(NULL, room);
    z_stream stream = {.next_in = plain,
                       .avail_in = (uInt)size,
                       .next_out = bytes,
                       .avail_out = (uInt)room,
                       .zalloc = allocate};
    deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    deflate(&stream, is_last ? Z_FINISH : Z_SYNC_FLUSH);
    deflateEnd(&stream);
    return (Strip){memory_resize(bytes, stream.total_out), stream.total_out, size,
                   adler32_z(1, plain, size)};
}

static void pack_strip(void *context, int index, int worker) {
    (void)worker;
    const Encoder *encoder = context;
    const Picture *picture = encoder->picture;
    size_t top = (size_t)index * (size_t)encoder->strip_rows, stride = encoder->stride;
    bool is_last = index == encoder->strip_count - 1;
    size_t rows = is_last ? (size_t)picture->height - top : (size_t)encoder->strip_rows;
    uint8_t *plain = memory_resize(NULL, (rows + 1) * stride), *row = plain + rows * stride;
    for (size_t y = 0; y < rows; y++) {
        pack_row(picture, top + y, row);
        filter_row(row, stride - 1, layouts[picture->kind].pixel_size, plain + y * stride);
    }
    encoder->strips[index] = deflate_strip(plain, rows * stride, is_last);
    free(plain);
}

static void write_strips(const Strip *strips, int count, FILE *stream) {
    static const uint8_t zlib_header[] = {0x78, 0x01};
    uLong checksum = 1;
    write_chunk("IDAT", zlib_header, sizeof zlib_header, stream);
    for (const Strip *strip = strips; strip < strips + count; strip++) {
        write_chunk("IDAT", strip->bytes, strip->size, stream);
        checksum = adler32_combine(checksum, strip->checksum, (z_off_t)strip->plain_size);
    }
    write_chunk("IDAT", &(uint32_t){htonl((uint32_t)checksum)}, sizeof(uint32_t), stream);
}

void picture_write_png(const Picture *picture, Pool *pool, FILE *stream) {
    Encoder encoder = {picture, 1 + (size_t)picture->width * layouts[picture->kind].pixel_size};
    encoder.strip_rows = (int)(STRIP_BYTES / encoder.stride);
    encoder.strip_count = (picture->height + encoder.strip_rows - 1) / encoder.strip_rows;
    encoder.strips = memory_resize(NULL, (size_t)encoder.strip_count * sizeof(Strip));
    pool_run(pool, encoder.strip_count, pack_strip, &encoder);

    write_header(picture, stream);
    write_strips(encoder.strips, encoder.strip_count, stream);
    write_chunk("IEND", "", 0, stream);
    for (int i = 0; i < encoder.strip_count; i++) free(encoder.strips[i].bytes);
    free(encoder.strips);
}
