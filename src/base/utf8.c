// The C library decodes UTF-8 only in a UTF-8 locale, and scripts must mean the same in any.
#include "base/utf8.h"

int32_t utf8_next(const char **text, const char *end) {
    static const int32_t min[] = {0, 0x80, 0x800, 0x10000};
    int32_t lead = (unsigned char)*(*text)++;
    if (lead < 0x80) return lead;
    int more = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : 1;
    if (lead < 0xc0 || lead >= 0xf8 || end - *text < more) return UTF8_INVALID;

    int32_t code = lead & (0x3f >> more);
    for (int i = 0; i < more; i++) {
        if (((*text)[i] & 0xc0) != 0x80) return UTF8_INVALID;
        code = code << 6 | ((*text)[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    if (code < min[more] || code > 0x10ffff || is_surrogate) return UTF8_INVALID;
    *text += more;
    return code;
}

bool utf8_is_valid(const char *text, size_t size) {
    for (const char *end = text + size; text < end;)
        if (utf8_next(&text, end) == UTF8_INVALID) return false;
    return true;
}

static bool is_safe(int32_t code) {
    bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return code == '\t' || code == '\n' || !(is_control || reorders);
}

// Standard error has no buffer, so each safe run is written at once.
void utf8_print_safely(FILE *stream, const char *text, size_t size) {
    const char *unwritten = text, *end = text + size;
    while (text < end) {
        const char *start = text;
        if (is_safe(utf8_next(&text, end))) continue;
        fwrite(unwritten, 1, (size_t)(start - unwritten), stream);
        fputs("\uFFFD", stream);
        unwritten = text;
    }
    fwrite(unwritten, 1, (size_t)(end - unwritten), stream);
}
