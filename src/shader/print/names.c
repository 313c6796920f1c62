// GLSL forbids double underscores and reserves some prefixes, so such names are rewritten here.
// Keywords are reserved beforehand, from the list in templates/words.txt.
#include "shader/print/names.h"

#include <ctype.h>

#include "shader/print/text.h"
#include "shader/shader.h"

enum { LONGEST_NAME = 64, FORBIDDEN = 1, FIRST_NUMBER = 2 };

static const char *const owned_starts[] = {
    "gl_",      "GL_",    "webgl_",   "sdf_",     "sampler",  "isampler", "usampler", "image",
    "iimage",   "uimage", "texture",  "itexture", "utexture", "texel",    "subpass",  "isubpass",
    "usubpass", "atomic", "iChannel", "SHADER_",  "dFd",      "pack",     "unpack"};

static uint64_t key_of(const char *name) {
    return hash_bytes(name, strlen(name));
}

static int next_number(const NameScope *names, const char *name) {
    for (; names; names = names->outer) {
        void *found = map_get(&names->taken, key_of(name));
        if (found) return (int)(intptr_t)found;
    }
    return 0;
}

bool names_has(const NameScope *names, const char *name) {
    return next_number(names, name) > 0;
}

static void mark(NameScope *names, const char *words, int number) {
    while (*(words += strspn(words, " \n"))) {
        size_t length = strcspn(words, " \n");
        map_put(names->arena, &names->taken, hash_bytes(words, length), map_number(number));
        words += length;
    }
}

void names_reserve(NameScope *names, const char *words) {
    mark(names, words, FIRST_NUMBER);
}

void names_forbid(NameScope *names, const char *words) {
    mark(names, words, FORBIDDEN);
}

static bool is_owned(const char *name) {
    for (int i = 0; i < COUNT_OF(owned_starts); i++)
        if (strncmp(name, owned_starts[i], strlen(owned_starts[i])) == 0) return true;
    return false;
}

static bool is_letter_or_digit(char c) {
    return isascii(c) && isalnum(c);
}

const char *names_clean(Arena *arena, const char *wanted) {
    // An underscore is kept only between two other characters, so that none is ever doubled.
    Text text = {.arena = arena};
    for (const char *c = wanted; *c && text.chars.count < LONGEST_NAME; c++) {
        if (is_letter_or_digit(*c))
            text_append(&text, c, 1);
        else if (text.chars.count > 0 && is_letter_or_digit(c[1]))
            text_add(&text, "_");
    }
    const char *name = text_string(&text);
    if (!*name) return "unnamed";
    return isdigit(*name) || is_owned(name) ? arena_format(arena, "my_%s", name) : name;
}

const char *names_take(NameScope *names, const char *name) {
    const char *unique = name;
    int number = next_number(names, name);
    if (number == FORBIDDEN) return names_take(names, arena_format(names->arena, "%s_", name));
    if (number > 0) {
        const char *joint = isdigit(name[strlen(name) - 1]) ? "_" : "";
        do unique = arena_format(names->arena, "%s%s%d", name, joint, number++);
        while (names_has(names, unique));
        map_put(names->arena, &names->taken, key_of(name), map_number(number));
    }
    names_reserve(names, unique);
    return unique;
}

bool glsl_is_prefix(const char *prefix) {
    Arena *arena = arena_new();
    const char *name = arena_format(arena, "%sx", prefix);
    bool is_legal = strcmp(names_clean(arena, name), name) == 0;
    arena_free(arena);
    return is_legal;
}
