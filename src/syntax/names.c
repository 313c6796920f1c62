// The table of names is a hash map from a name's text to its one record.
#include "syntax/names.h"

#include <string.h>

static bool has_same_text(const void *stored, const void *wanted) {
    const Name *a = stored, *b = wanted;
    return a->length == b->length && !memcmp(a->text, b->text, (size_t)a->length);
}

const Name *names_intern(Names *names, const char *text, size_t length) {
    uint64_t hash = hash_bytes(text, length);
    Name wanted = {text, (int)length, names->count};
    const Name *name = map_find(&names->map, hash, has_same_text, &wanted);
    if (name) return name;

    wanted.text = arena_string(names->arena, text, length);
    name = arena_copy(names->arena, &wanted, sizeof wanted);
    map_add(names->arena, &names->map, hash, name);
    names->count++;
    return name;
}
