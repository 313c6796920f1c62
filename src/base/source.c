// Spans hold byte offsets. Lines and columns are worked out only when someone asks, which is rare.
#include "base/source.h"

#include <string.h>

#include "base/utf8.h"

static bool ends_line(char byte) {
    return byte == '\n' || byte == '\r';
}

Span source_line(const Source *source, uint32_t offset) {
    static const char byte_order_mark[] = "\uFEFF";
    const uint32_t mark_size = sizeof byte_order_mark - 1;
    Span line = {source, offset, offset};
    while (line.start > 0 && !ends_line(source->text[line.start - 1])) line.start--;
    while (line.end < source->size && !ends_line(source->text[line.end])) line.end++;
    if (line.start == 0 && !strncmp(source->text, byte_order_mark, mark_size))
        line.start = mark_size;
    return line;
}

static inline int count_in_block(const char *text, ptrdiff_t size) {
    uint8_t count = 0;
    for (ptrdiff_t i = 0; i < size; i++)
        count += (text[i] == '\n') | ((text[i] == '\r') & (text[i + 1] != '\n'));
    return count;
}

// Blocks of a fixed size are counted with vector instructions.
static int count_line_ends(const char *text, const char *end) {
    enum { BLOCK_SIZE = 128 };
    int count = 0;
    for (; end - text >= BLOCK_SIZE; text += BLOCK_SIZE) count += count_in_block(text, BLOCK_SIZE);
    return count + count_in_block(text, end - text);
}

Position source_position(const Source *source, uint32_t offset) {
    const char *at = span_text(source_line(source, offset)), *end = source->text + offset;
    Position position = {1 + count_line_ends(source->text, at), 1};
    for (; at < end; position.column++) utf8_next(&at, end);
    return position;
}
