// Scripts that are alive together share the images that have the same bytes.
#include <string.h>

#include "harness/unit.h"
#include "io/image/shared.h"

// A Radiance picture of one pixel, whose red is 1/128 of the byte given.
#define PICTURE(red) "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n" red "\x10\x10\x81"

static Image share(Arena *arena, const char *bytes) {
    Image image;
    assert_null(image_share(arena, bytes, strlen(bytes), &image));
    return image;
}

static void the_same_bytes_are_decoded_once_and_outlive_their_first_reader(void **state) {
    (void)state;
    Arena *first = arena_new(), *second = arena_new();
    const float *texels = share(first, PICTURE("\x80")).texels.numbers;
    assert_ptr_equal(share(second, PICTURE("\x80")).texels.numbers, texels);
    arena_free(first);
    assert_ptr_equal(share(second, PICTURE("\x80")).texels.numbers, texels);
    assert_true(texels[0] == 1);
    arena_free(second);
}

static void other_bytes_of_the_same_length_are_another_image(void **state) {
    (void)state;
    Arena *arena = arena_new();
    Image dim = share(arena, PICTURE("\x40")), bright = share(arena, PICTURE("\xc0"));
    assert_true(texels_value(&dim.texels, 0) == 0.5F && texels_value(&bright.texels, 0) == 1.5F);
    assert_true(bright.brightest == 1.5F && bright.thumbnail[4] == 1.5F);
    arena_free(arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_same_bytes_are_decoded_once_and_outlive_their_first_reader),
        cmocka_unit_test(other_bytes_of_the_same_length_are_another_image),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
