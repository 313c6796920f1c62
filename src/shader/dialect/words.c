// Types and names. A name is kept unless the language has taken it, and then it gains an
// underscore.
#include "shader/dialect/writer.h"

static uintptr_t key_of(Writer *writer, const char *name) {
    return (uintptr_t)glsl_name(writer->unit, name);
}

void words_reserve(Writer *writer) {
    for (const char *at = writer->dialect->reserved; *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, " ");
        const Name *name = names_intern(&writer->unit->names, at, length);
        map_put(writer->arena, &writer->reserved, (uintptr_t)name, name);
        at += length;
    }
}

// HLSL has a type for each scalar with one or two sizes after it, such as `half2` or `int3x1`.
static bool is_sized_type(const char *name) {
    static const char *const scalars[] = {"bool",  "int",    "uint", "half",
                                          "float", "double", "fixed"};
    for (int i = 0; i < COUNT_OF(scalars); i++) {
        if (strncmp(name, scalars[i], strlen(scalars[i])) != 0) continue;
        const char *size = name + strlen(scalars[i]);
        if (strspn(size, "1234") == 1 && (!size[1] || (size[1] == 'x' && size[2] && !size[3])))
            return true;
    }
    return false;
}

static bool is_reserved(Writer *writer, const char *name) {
    return map_get(&writer->reserved, key_of(writer, name)) || builtin_exists(name) ||
           (!writer->is_wgsl && is_sized_type(name));
}

// The source's names were all seen before any that is made here.
static bool is_in_source(Writer *writer, const char *name) {
    return glsl_name(writer->unit, name)->id < writer->source_name_count;
}

const char *words_legal(Writer *writer, const char *name) {
    if (!is_reserved(writer, name)) return name;
    do name = FORMAT("%s_", name);
    while (is_in_source(writer, name));
    return name;
}

static bool is_taken(Writer *writer, const char *name) {
    intptr_t place = (intptr_t)map_get(&writer->in_scope, key_of(writer, name)) - 1;
    return place >= 0 && place < writer->locals.count && !strcmp(writer->locals.items[place], name);
}

const char *words_local(Writer *writer, const char *wanted, bool is_new) {
    const char *name = words_legal(writer, wanted);
    for (int number = 2; is_taken(writer, name) || (is_new && is_in_source(writer, name));
         number++) {
        name = FORMAT("%s_%d", wanted, number);
        is_new = true;
    }
    LIST_PUSH(writer->arena, &writer->locals, name);
    map_put(writer->arena, &writer->in_scope, key_of(writer, name),
            map_number(writer->locals.count));
    return name;
}

// WGSL has no overloads, so all but the first are named after their parameters.
const char *words_function(Writer *writer, const GlslFunction *function) {
    const char *name = map_get(&writer->names, (uintptr_t)function);
    if (name) return name;
    name = function->name->text;
    if (function->is_builtin) name = FORMAT("%sglsl_%s", writer->prefix, name);
    if (function->is_builtin || (writer->is_wgsl && function->overload)) {
        const GlslType *last = NULL;
        LIST_EACH (parameter, &function->parameters) {
            const GlslType *type = (*parameter)->type;
            if (type != last)
                name = FORMAT("%s_%.*s", name, (int)strcspn(type->name, "["), type->name);
            last = type;
        }
        while (is_in_source(writer, name) || map_get(&writer->made, key_of(writer, name)))
            name = FORMAT("%s_", name);
        map_put(writer->arena, &writer->made, key_of(writer, name), name);
    }
    name = words_legal(writer, name);
    map_put(writer->arena, &writer->names, (uintptr_t)function, name);
    return name;
}

// An argument needs no brackets if it stands between those of a call, or between commas.
const char *words_fill(Writer *writer, const char *pattern, const GlslType *type,
                       const Phrase *args) {
    Text text = {writer->arena};
    for (const char *at = pattern; *at; at++) {
        if (*at != '%') {
            text_append(&text, at, 1);
        } else if (*++at == 'T') {
            text_add(&text, words_type(writer, type));
        } else {
            Phrase arg = args[*at - '1'];
            bool is_alone =
                at - 1 > pattern && strchr("( ", at[-2]) && at[1] && strchr(",)", at[1]);
            bool is_beside_comparison =
                !is_alone && (at[1] == ' ' || (at - 1 > pattern && at[-2] == ' '));
            // In WGSL, `a < b, c > d` would be read as a template's arguments.
            Level least = !is_alone ? (is_beside_comparison ? LEVEL_SUM
                                       : at[1]              ? LEVEL_ATOM
                                                            : LEVEL_UNARY)
                          : writer->is_wgsl && arg.level == LEVEL_ORDER && at[1] == ','
                              ? LEVEL_SUM
                              : LEVEL_CHOICE;
            text_add(&text, write_bracketed(writer, arg, least));
        }
    }
    return text_string(&text);
}

const char *words_type(Writer *writer, const GlslType *type) {
    const Dialect *dialect = writer->dialect;
    if (type->base == GLSL_STRUCT) return words_legal(writer, type->name);
    if (type->base == GLSL_ARRAY && !writer->is_wgsl) return words_type(writer, type->element);
    if (type->base == GLSL_ARRAY)
        return FORMAT("array<%s, %d>", words_type(writer, type->element), type->length);
    if (type->base == GLSL_SAMPLER)
        return writer->is_wgsl
                   ? FORMAT("texture_%dd<%s>", type->length, dialect->scalars[type->element->base])
                   : FORMAT("Texture%dD<%s>", type->length, words_type(writer, type->element));
    if (!type->length) return dialect->scalars[type->base];
    Phrase sizes[] = {{FORMAT("%d", type->length), LEVEL_ATOM},
                      {FORMAT("%d", type->element->length), LEVEL_ATOM}};
    return words_fill(writer, glsl_is_matrix(type) ? dialect->matrix : dialect->vectors[type->base],
                      type, sizes);
}

const char *words_declare(Writer *writer, const GlslType *type, const char *name) {
    if (writer->is_wgsl) return FORMAT("%s: %s", name, words_type(writer, type));
    for (; type->base == GLSL_ARRAY; type = type->element)
        name = FORMAT("%s[%d]", name, type->length);
    return FORMAT("%s %s", words_type(writer, type), name);
}
