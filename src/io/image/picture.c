// A picture's memory is mapped in huge pages where the system has them. Touching a 720p frame for
// the first time otherwise takes 900 page faults, which can cost as much as drawing it.
#include "io/image/picture.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

size_t picture_size(const Picture *picture) {
    size_t pixel_size = picture->kind == PICTURE_DEEP_GREY ? 4 * sizeof(uint16_t) : 4;
    if (picture->kind == PICTURE_LINEAR) pixel_size = 4 * sizeof(float);
    return (size_t)picture->width * (size_t)picture->height * pixel_size;
}

bool picture_allocate(Picture *picture) {
    size_t size = picture_size(picture);
    if (size < HUGE_PAGE / 4) {
        picture->pixels = malloc(size);
    } else {
        size = (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
        picture->pixels = aligned_alloc(HUGE_PAGE, size);
        if (picture->pixels) madvise(picture->pixels, size, MADV_HUGEPAGE);
    }
    return picture->pixels != NULL;
}

void picture_free(Picture *picture) {
    free(picture->pixels);
    picture->pixels = NULL;
}

void picture_flatten(Picture *picture) {
    uint8_t *end = (uint8_t *)picture->pixels + picture_size(picture);
    for (uint8_t *pixel = picture->pixels; pixel < end; pixel += 4) {
        for (int i = 0; i < 3; i++)
            pixel[i] = (uint8_t)(255 - ((255 - pixel[i]) * pixel[3] + 127) / 255);
        pixel[3] = 255;
    }
}
