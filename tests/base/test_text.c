// UTF-8, positions in a source, and the collecting of diagnostics.
#include <iconv.h>
#include <stdlib.h>

#include "base/diagnostics.h"
#include "base/utf8.h"
#include "harness/unit.h"

static int32_t decode_with_iconv(iconv_t converter, char *bytes, size_t size) {
    int32_t code = UTF8_INVALID;
    size_t room = sizeof code;
    iconv(converter, &bytes, &size, &(char *){(char *)&code}, &room);
    return code > 0x10ffff ? UTF8_INVALID : code;
}

static void utf8_agrees_with_iconv(void **state) {
    (void)state;
    iconv_t converter = iconv_open("WCHAR_T", "UTF-8");
    for (int pair = 0; pair <= 0xffff; pair++) {
        for (size_t size = 1; size <= 4; size++) {
            char bytes[] = {(char)(pair >> 8), (char)pair, '\x95', '\xbf'};
            const char *next = bytes;
            assert_int_equal(utf8_next(&next, bytes + size),
                             decode_with_iconv(converter, bytes, size));
            assert_in_range(next - bytes, 1, size);
        }
    }
    iconv_close(converter);
}

static void positions_count_every_kind_of_line_ending(void **state) {
    (void)state;
    static const char text[] = "\uFEFFa\r\nb\r\u00e9c\n\nd";
    const Source source = {"", text, sizeof text - 1};
    static const Position expected[] = {{1, 1}, {2, 1}, {3, 2}, {5, 1}};
    for (int i = 0; i < COUNT_OF(expected); i++) {
        Position position = source_position(&source, (uint32_t)(strchr(text, 'a' + i) - text));
        assert_memory_equal(&position, &expected[i], sizeof position);
    }
}

static void repeats_are_dropped_and_a_flood_is_cut_short(void **state) {
    (void)state;
    Diagnostics diagnostics = {arena_new()};
    for (int i = 0; i < 120; i++) {
        diagnostics_report(&diagnostics, SEVERITY_WARNING, (Span){0}, "number %d", i % 60);
        diagnostics_note(&diagnostics, (Span){0}, "a hint");
    }
    assert_int_equal(diagnostics.list.count, 60);
    assert_int_equal(diagnostics.list.items[59].notes.count, 1);
    diagnostics_report(&diagnostics, SEVERITY_ERROR, (Span){0}, "still shown");

    char *text = NULL;
    FILE *stream = open_memstream(&text, &(size_t){0});
    diagnostics_print(&diagnostics, stream, false);
    fclose(stream);
    assert_string_equal(strstr(text, "number 49"), "number 49\n  note: a hint\n"
                                                   "sdfc: error: still shown\n"
                                                   "sdfc: more warnings, not shown: 10\n");
    free(text);
    arena_free(diagnostics.arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(utf8_agrees_with_iconv),
        cmocka_unit_test(positions_count_every_kind_of_line_ending),
        cmocka_unit_test(repeats_are_dropped_and_a_flood_is_cut_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
