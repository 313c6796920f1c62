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

// Most coordinates were rounded to the grid's decimal step.
void put_coordinate(FILE *stream, double step, float value) {
    double decimal = rint(value / step) * step;
    fprintf(stream, "%.9g", (float)decimal == value ? decimal : value);
}

void put_xml_text(FILE *stream, const char *text) {
    for (; *text; text++) fprintf(stream, strchr("<>&\"", *text) ? "&#%d;" : "%c", *text);
}

int model_triangle_count(const Model *model) {
    int count = 0;
    LIST_EACH (mesh, &model->meshes) count += mesh->patch->corner_count / 3;
    return count;
}
