// Constructors and conversions. GLSL's take almost any numbers in any grouping; the other languages
// want exactly as many as are needed, of the right kind.
#include <ctype.h>

#include "shader/dialect/writer.h"

Phrase write_list(Writer *writer, const char *head, const Phrase *items, int count) {
    Text list = {writer->arena};
    for (int i = 0; i < count; i++) {
        // In WGSL, `a < b, c > d` would be read as a template's arguments.
        bool is_doubtful = writer->is_wgsl && items[i].level == LEVEL_ORDER && i + 1 < count;
        text_item(&list, write_bracketed(writer, items[i], is_doubtful ? LEVEL_SUM : LEVEL_CHOICE));
    }
    return (Phrase){FORMAT("%s(%s)", head, text_string(&list)), LEVEL_ATOM};
}

static bool is_plain_int(const char *text) {
    text += *text == '-';
    return isdigit((unsigned char)*text) && !text[strspn(text, "0123456789")];
}

// From a scalar, or from a vector of the same width.
Phrase write_conversion(Writer *writer, Phrase phrase, const GlslType *from, const GlslType *to) {
    if (from->base != to->base) {
        const GlslType *like = glsl_vector(writer->unit, to->base, glsl_width(from));
        if (is_plain_int(phrase.text) && to->base == GLSL_FLOAT)
            phrase.text = FORMAT("%s.0", phrase.text);
        else if (is_plain_int(phrase.text) && to->base == GLSL_UINT && *phrase.text != '-')
            phrase.text = FORMAT("%su", phrase.text);
        else if (is_plain_int(phrase.text) && to->base == GLSL_UINT && writer->is_wgsl)
            phrase = (Phrase){FORMAT("u32(%si)", phrase.text), LEVEL_ATOM};
        else
            phrase = write_list(writer, words_type(writer, like), &phrase, 1);
    }
    if (from->length == to->length) return phrase;
    return (Phrase){words_fill(writer, writer->dialect->splat, to, &phrase),
                    writer->is_wgsl ? LEVEL_ATOM : LEVEL_UNARY};
}

static Phrase lane_of(Writer *writer, Phrase phrase, const GlslType *type, int index) {
    if (!glsl_is_matrix(type)) return write_part(writer, phrase, type, index);
    int rows = type->element->length;
    return write_part(writer, write_part(writer, phrase, type, index / rows), type->element,
                      index % rows);
}

static Phrase write_filled_matrix(Writer *writer, const GlslType *type, const GlslType *from,
                                  Phrase only) {
    if (!from->length) only = write_conversion(writer, only, from, type->element->element);
    only = write_once(writer, from->length ? from : type->element->element, only);
    Phrase lanes[16] = {0};
    for (int i = 0, rows = type->element->length; i < glsl_width(type); i++) {
        int column = i / rows, row = i % rows;
        lanes[i] = (Phrase){column == row ? "1.0" : "0.0", LEVEL_ATOM};
        if (!from->length && column == row) lanes[i] = only;
        if (from->length && column < from->length && row < from->element->length)
            lanes[i] = lane_of(writer, only, from, column * from->element->length + row);
    }
    return write_list(writer, words_type(writer, type), lanes, glsl_width(type));
}

// Arguments stay whole where the language takes them so, and are otherwise given lane by lane.
static Phrase write_numbers(Writer *writer, const GlslExpression *constructor, const Phrase *args) {
    const GlslType *type = constructor->type;
    bool are_columns = glsl_is_matrix(type);
    LIST_EACH (arg, &constructor->args)
        are_columns &= (*arg)->type->length == (type->element ?: type)->length;
    Phrase parts[16] = {0};
    int count = 0, left = glsl_width(type);
    for (int i = 0; i < constructor->args.count; i++) {
        const GlslType *from = constructor->args.items[i]->type;
        int width = glsl_width(from) < left ? glsl_width(from) : left;
        left -= width;
        if (!glsl_is_matrix(from) && (!glsl_is_matrix(type) || are_columns)) {
            Phrase part = args[i];
            if (width < glsl_width(from))
                part = (Phrase){
                    FORMAT("%s.%.*s", write_bracketed(writer, part, LEVEL_ATOM), width, "xyzw"),
                    LEVEL_ATOM};
            parts[count++] =
                write_conversion(writer, part, glsl_vector(writer->unit, from->base, width),
                                 glsl_vector(writer->unit, type->base, width));
            continue;
        }
        Phrase whole = width > 1 ? write_once(writer, from, args[i]) : args[i];
        for (int k = 0; k < width; k++)
            parts[count++] = write_conversion(writer, lane_of(writer, whole, from, k),
                                              glsl_vector(writer->unit, from->base, 1),
                                              glsl_vector(writer->unit, type->base, 1));
    }
    return count == 1 ? parts[0] : write_list(writer, words_type(writer, type), parts, count);
}

// HLSL makes a struct only in a declaration, so a function does it.
static const char *struct_maker(Writer *writer, const GlslType *type) {
    const char *name = map_get(&writer->names, (uintptr_t)type);
    if (name) return name;
    const char *own = words_type(writer, type);
    name = FORMAT("%s_of", own);
    while (glsl_name(writer->unit, name)->id < writer->source_name_count)
        name = FORMAT("%s_", name);
    map_put(writer->arena, &writer->names, (uintptr_t)type, name);
    Text parameters = {writer->arena}, values = {writer->arena};
    LIST_EACH (field, &type->fields) {
        const char *field_name = words_legal(writer, (*field)->name->text);
        text_item(&parameters, words_declare(writer, (*field)->type, field_name));
        text_item(&values, field_name);
    }
    text_paragraph(&writer->helpers,
                   FORMAT("%s %s(%s) {\n    %s made_ = {%s};\n    return made_;\n}\n", own, name,
                          text_string(&parameters), own, text_string(&values)));
    return name;
}

const char *write_initializer(Writer *writer, const GlslExpression *value) {
    if (writer->is_wgsl || value->kind != GLSL_CONSTRUCT || glsl_is_basic(value->type))
        return write_expression(writer, value).text;
    Text list = {writer->arena};
    const Phrase *args = has_effects(writer, value) ? write_arguments(writer, value) : NULL;
    for (int i = 0; i < value->args.count; i++)
        text_item(&list, args ? args[i].text : write_initializer(writer, value->args.items[i]));
    return FORMAT("{%s}", text_string(&list));
}

Phrase write_constructor(Writer *writer, const GlslExpression *constructor) {
    const GlslType *type = constructor->type, *first = constructor->args.items[0]->type;
    if (type->base == GLSL_ARRAY && !writer->is_wgsl)
        return write_temporary(writer, type, write_initializer(writer, constructor), false);
    const Phrase *args = write_arguments(writer, constructor);
    int count = constructor->args.count;
    if (type->base == GLSL_ARRAY) return write_list(writer, "array", args, count);
    if (type->base == GLSL_STRUCT)
        return write_list(writer,
                          writer->is_wgsl ? words_type(writer, type) : struct_maker(writer, type),
                          args, count);
    if (count == 1 && first == type) return args[0];
    if (count == 1 && glsl_is_matrix(type) && !glsl_is_vector(first))
        return write_filled_matrix(writer, type, first, args[0]);
    if (count > 1 || first->length) return write_numbers(writer, constructor, args);
    // HLSL's functions spread a number by themselves.
    if (constructor->is_implicit && !writer->is_wgsl)
        type = glsl_vector(writer->unit, type->base, 1);
    return write_conversion(writer, args[0], first, type);
}
