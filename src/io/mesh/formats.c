// Numbers as the mesh formats hold them. A stream has one writer, so these take no lock.
#include "io/mesh/formats.h"

#include <endian.h>

void put_word(FILE *stream, uint32_t word) {
    uint32_t little = htole32(word);
    fwrite_unlocked(&little, sizeof little, 1, stream);
}

void put_floats(FILE *stream, Vec a) {
    uint32_t words[3];
    memcpy(words, &a, sizeof words);
    for (int i = 0; i < 3; i++) words[i] = htole32(words[i]);
    fwrite_unlocked(words, sizeof words, 1, stream);
}

// The step is above the spacing of floats, so rounding gives back the decimal that was meant.
void put_coordinate(FILE *stream, const Mesh *mesh, float value) {
    fprintf(stream, "%.9g", rint(value / mesh->step) * mesh->step);
}
