// Types are made when they are first asked for, and are then found again by their shape.
#include "glsl/types.h"

#include "glsl/unit.h"

static bool same_shape(const void *stored, const void *wanted) {
    const GlslType *a = stored, *b = wanted;
    return a->base == b->base && a->length == b->length && a->element == b->element;
}

// The name of a new type is left for the caller to give.
static GlslType *share(GlslUnit *unit, GlslType model) {
    uint64_t hash =
        hash_mix(hash_mix(model.base, (uint64_t)model.length), (uintptr_t)model.element);
    GlslType *type = map_find(&unit->types, hash, same_shape, &model);
    if (type) return type;
    type = arena_copy(unit->arena, &model, sizeof model);
    map_add(unit->arena, &unit->types, hash, type);
    return type;
}

static const char *const scalar_names[] = {"void", "bool", "int", "uint", "float"};
static const char *const vector_prefixes[] = {"", "b", "i", "u", ""};

const GlslType *glsl_vector(GlslUnit *unit, GlslBase base, int width) {
    GlslType *scalar = share(unit, (GlslType){base, scalar_names[base], .leaf_count = base > 0});
    if (width == 1) return scalar;
    GlslType *type = share(
        unit, (GlslType){base, NULL, width, scalar, .leaf_count = base == GLSL_FLOAT ? 1 : width});
    if (!type->name)
        type->name = arena_format(unit->arena, "%svec%d", vector_prefixes[base], width);
    return type;
}

const GlslType *glsl_matrix(GlslUnit *unit, int columns, int rows) {
    GlslType *type =
        share(unit, (GlslType){GLSL_FLOAT, NULL, columns, glsl_vector(unit, GLSL_FLOAT, rows),
                               .leaf_count = columns});
    if (!type->name)
        type->name = columns == rows ? arena_format(unit->arena, "mat%d", rows)
                                     : arena_format(unit->arena, "mat%dx%d", columns, rows);
    return type;
}

const GlslType *glsl_array(GlslUnit *unit, const GlslType *element, int length, Span span) {
    if (!element->leaf_count) glsl_fail(unit, span, "an array cannot hold %s", element->name);
    if ((int64_t)length * element->leaf_count > GLSL_MAX_LEAVES)
        glsl_fail(unit, span, "an array cannot hold more than %d values", GLSL_MAX_LEAVES);
    GlslType *type = share(unit, (GlslType){GLSL_ARRAY, NULL, length, element,
                                            .leaf_count = length * element->leaf_count});
    if (!type->name) type->name = arena_format(unit->arena, "%.60s[%d]", element->name, length);
    return type;
}

static int size_at(const char *text) {
    return *text >= '2' && *text <= '4' ? *text - '0' : 0;
}

static const GlslType *sampler_named(GlslUnit *unit, const char *name) {
    GlslBase base = *name == 'i' ? GLSL_INT : *name == 'u' ? GLSL_UINT : GLSL_FLOAT;
    const char *kind = name + (base != GLSL_FLOAT);
    if (strncmp(kind, "sampler", 7) != 0 || !kind[7] || !strchr("123C", kind[7])) return NULL;
    int dimensions = kind[7] == 'C' ? 3 : kind[7] - '0';
    return share(unit, (GlslType){GLSL_SAMPLER, name, dimensions, glsl_vector(unit, base, 4)});
}

const GlslType *glsl_type_named(GlslUnit *unit, const Name *name) {
    const char *text = name->text;
    for (GlslBase base = GLSL_VOID; base <= GLSL_FLOAT; base++) {
        if (!strcmp(text, scalar_names[base])) return glsl_vector(unit, base, 1);
        size_t skipped = strlen(vector_prefixes[base]);
        const char *rest = text + skipped;
        if (base != GLSL_VOID && !strncmp(text, vector_prefixes[base], skipped) &&
            !strncmp(rest, "vec", 3) && size_at(rest + 3) && !rest[4])
            return glsl_vector(unit, base, size_at(rest + 3));
    }
    if (strncmp(text, "mat", 3) != 0 || !size_at(text + 3)) return sampler_named(unit, text);
    if (!text[4]) return glsl_matrix(unit, size_at(text + 3), size_at(text + 3));
    if (text[4] != 'x' || !size_at(text + 5) || text[6]) return NULL;
    return glsl_matrix(unit, size_at(text + 3), size_at(text + 5));
}

const GlslType *glsl_part(const GlslType *type, int index) {
    return type->base == GLSL_STRUCT ? type->fields.items[index]->type : type->element;
}
