// The top of a file: structs, globals, uniforms and functions. `main` takes the pixel's place and
// returns its colour, and the block of uniforms has the same bytes in every language.
#include "shader/dialect/writer.h"

void write_struct(Writer *writer, const GlslType *type) {
    Text fields = {writer->arena};
    LIST_EACH (field, &type->fields) {
        const char *text =
            words_declare(writer, (*field)->type, words_legal(writer, (*field)->name->text));
        text_add(&fields, FORMAT("%s%s%s", fields.chars.count ? " " : "", text,
                                 writer->is_wgsl ? "," : ";"));
    }
    fields.chars.count -= writer->is_wgsl;
    text_line(writer->text, "struct %s { %s }%s", words_type(writer, type), text_string(&fields),
              writer->is_wgsl ? "" : ";");
}

static void name_variable(Writer *writer, const GlslVariable *variable, const char *text) {
    map_put(writer->arena, &writer->names, (uintptr_t)variable, text);
}

// Gives the parameter's text, and writes what its function must start with.
static const char *write_parameter(Writer *writer, const GlslVariable *parameter) {
    const char *name =
        words_local(writer, parameter->name ? parameter->name->text : "unused", false);
    bool is_out = parameter->qualifiers & GLSL_OUT;
    name_variable(writer, parameter, writer->is_wgsl && is_out ? FORMAT("*%s", name) : name);
    if (!writer->is_wgsl)
        return FORMAT("%s%s",
                      !is_out                           ? ""
                      : parameter->qualifiers & GLSL_IN ? "inout "
                                                        : "out ",
                      words_declare(writer, parameter->type, name));
    if (is_out) return FORMAT("%s: ptr<function, %s>", name, words_type(writer, parameter->type));
    if (!parameter->is_assigned) return words_declare(writer, parameter->type, name);
    const char *given = words_local(writer, FORMAT("%s_in", name), true);
    text_line(writer->text, "var %s = %s;", name, given);
    return words_declare(writer, parameter->type, given);
}

static const char *function_head(Writer *writer, const GlslFunction *function) {
    Text list = {writer->arena};
    LIST_EACH (parameter, &function->parameters)
        text_item(&list, write_parameter(writer, *parameter));
    const char *head = FORMAT("%s(%s)", words_function(writer, function), text_string(&list));
    if (!writer->is_wgsl) return words_declare(writer, function->type, head);
    return function->type->base == GLSL_VOID
               ? FORMAT("fn %s", head)
               : FORMAT("fn %s -> %s", head, words_type(writer, function->type));
}

static const char *main_head(Writer *writer) {
    const char *place = words_local(writer, "position", true);
    if (map_get(&writer->names, (uintptr_t)writer->coordinate))
        text_line(writer->text, "%s = %s;",
                  (const char *)map_get(&writer->names, (uintptr_t)writer->coordinate), place);
    else
        name_variable(writer, writer->coordinate, place);
    if (!map_get(&writer->names, (uintptr_t)writer->color)) {
        GlslVariable local = *writer->color;
        local.is_global = false;
        text_line(writer->text, "%s;", write_declaration(writer, &local));
        name_variable(writer, writer->color, map_get(&writer->names, (uintptr_t)&local));
    }
    return writer->is_wgsl
               ? FORMAT("@fragment fn main(@builtin(position) %s: vec4f) -> @location(0) vec4f",
                        place)
               : FORMAT("float4 main(float4 %s : SV_Position) : SV_Target", place);
}

static bool always_returns(const GlslStatement *statement) {
    if (!statement) return false;
    if (statement->kind == GLSL_IF)
        return always_returns(statement->body) && always_returns(statement->otherwise);
    if (statement->kind != GLSL_BLOCK) return statement->kind == GLSL_RETURN;
    return statement->items.count &&
           always_returns(statement->items.items[statement->items.count - 1]);
}

void write_function(Writer *writer, GlslFunction *function, Span source) {
    const GlslStatement *body = glsl_body(writer->unit, function);
    bool is_main = writer->color && !strcmp(function->name->text, "main");
    writer->function = function;
    writer->tail = NULL;
    Text *outer = capture_begin(writer);
    const char *head = is_main ? main_head(writer) : function_head(writer, function);
    write_items(writer, body);
    if (is_main && !always_returns(body))
        text_line(writer->text, "return %s;",
                  (const char *)map_get(&writer->names, (uintptr_t)writer->color));
    else if (function->type->base != GLSL_VOID && !always_returns(body))
        text_line(writer->text, writer->is_wgsl ? "return %s();" : "return (%s)0;",
                  words_type(writer, function->type));
    write_braced(writer, head, capture_end(writer, outer), source);
    writer->function = NULL;
    writer->locals.count = 0;
}

// By the rules of std140, which are also WGSL's. HLSL would pack tighter, so it is told.
static void write_member(Writer *writer, const GlslVariable *member, int *offset) {
    const GlslType *type = member->type;
    if (!type || !(glsl_is_scalar(type) || glsl_is_vector(type)))
        glsl_fail(writer->unit, member->span, "a uniform must be a scalar or a vector");
    const char *name = words_legal(writer, member->name->text);
    int width = glsl_width(type), alignment = width > 2 ? 4 : width > 1 ? 2 : 1;
    *offset = (*offset + alignment - 1) / alignment * alignment;
    if (writer->is_wgsl) {
        bool is_bool = type->base == GLSL_BOOL;
        const GlslType *stored = is_bool ? glsl_vector(writer->unit, GLSL_UINT, width) : type;
        text_line(writer->text, "%s,", words_declare(writer, stored, name));
        name = FORMAT("uniforms.%s", name);
        if (is_bool) name = FORMAT("%s(%s)", words_type(writer, type), name);
    } else {
        text_line(writer->text, "%s : packoffset(c%d.%c);", words_declare(writer, type, name),
                  *offset / 4, "xyzw"[*offset % 4]);
    }
    name_variable(writer, member, name);
    *offset += width;
}

static void write_uniforms(Writer *writer, const GlslStatement *block) {
    const char *name = words_legal(writer, block->expression->name->text);
    text_line(writer->text, writer->is_wgsl ? "struct %s {" : "cbuffer %s : register(b0) {", name);
    int offset = 0;
    LIST_EACH (member, &block->body->items) {
        write_comments(writer, (*member)->span.start);
        LIST_EACH (variable, &(*member)->variables) write_member(writer, *variable, &offset);
        write_remark(writer, (*member)->span.end);
    }
    text_line(writer->text, writer->is_wgsl ? "}" : "};");
    if (writer->is_wgsl)
        text_line(writer->text, "@group(0) @binding(0) var<uniform> uniforms: %s;", name);
}

static void write_texture(Writer *writer, const GlslVariable *variable) {
    const char *name = words_legal(writer, variable->name->text),
               *text = words_declare(writer, variable->type, name);
    int index = writer->next_binding++;
    name_variable(writer, variable, name);
    if (writer->is_wgsl) {
        text_line(writer->text, "@group(0) @binding(%d) var %s;", 1 + 2 * index, text);
        text_line(writer->text, "@group(0) @binding(%d) var %s_sampler: sampler;", 2 + 2 * index,
                  name);
        return;
    }
    text_line(writer->text, "%s : register(t%d);", text, index);
    text_line(writer->text, "SamplerState %s_sampler : register(s%d);", name, index);
    text_line(writer->text,
              "int2 %s_size(uint level) { uint3 n; %s.GetDimensions(level, n.x, n.y, n.z); return "
              "int2(n.xy); }",
              name, name);
}

// What GLSL gives to every function, the others give to `main` alone.
static bool is_used_outside_main(Writer *writer, const GlslVariable *variable) {
    GlslEffects effects = {writer->unit};
    LIST_EACH (function, &writer->unit->functions)
        if (strcmp((*function)->name->text, "main") != 0) glsl_note_function(&effects, *function);
    return map_get(&effects.seen, (uintptr_t)variable);
}

static void write_global(Writer *writer, const GlslVariable *variable) {
    if (variable->failure) glsl_fail_again(writer->unit, variable->failure);
    if (variable->type->base == GLSL_SAMPLER) {
        write_texture(writer, variable);
        return;
    }
    if (variable->qualifiers & (GLSL_UNIFORM | GLSL_IN))
        glsl_fail(writer->unit, variable->span, "an input must be in a block of uniforms");
    if (variable->qualifiers & GLSL_OUT) {
        writer->color = variable;
        if (is_used_outside_main(writer, writer->coordinate)) {
            text_line(writer->text, writer->is_wgsl ? "var<private> gl_FragCoord: vec4f;"
                                                    : "static float4 gl_FragCoord;");
            name_variable(writer, writer->coordinate, "gl_FragCoord");
        }
        if (!is_used_outside_main(writer, variable)) return;
    }
    text_line(writer->text, "%s;", write_declaration(writer, variable));
}

static void write_item(Writer *writer, const GlslStatement *item) {
    if (item->failure) glsl_fail_again(writer->unit, item->failure);
    if (item->kind == GLSL_INTERFACE) write_uniforms(writer, item);
    if (item->kind == GLSL_FUNCTION && !item->is_prototype)
        write_function(writer, item->function, item->span);
    if (item->kind == GLSL_FUNCTION && item->is_prototype && !writer->is_wgsl) {
        if (item->function->failure) glsl_fail_again(writer->unit, item->function->failure);
        text_line(writer->text, "%s;", function_head(writer, item->function));
        writer->locals.count = 0;
    }
    if (item->kind != GLSL_DECLARATION) return;
    if (item->expression->kind == GLSL_STRUCT_TYPE && item->expression->type)
        write_struct(writer, item->expression->type);
    LIST_EACH (variable, &item->variables) write_global(writer, *variable);
}

// The helpers that an item needs go before it, and before its comment.
static void write_file(GlslUnit *unit, void *context) {
    Writer *writer = context;
    LIST_EACH (global, &unit->globals)
        if (!strcmp((*global)->name->text, "gl_FragCoord")) writer->coordinate = *global;
    LIST_EACH (item, &unit->items) {
        const Span *comment = writer->next_comment < unit->comments.count
                                  ? &unit->comments.items[writer->next_comment]
                                  : NULL;
        uint32_t start =
            comment && comment->start < (*item)->span.start ? comment->start : (*item)->span.start;
        write_comments(writer, start);
        Text *file = capture_begin(writer);
        write_comments(writer, (*item)->span.start);
        write_item(writer, *item);
        write_remark(writer, (*item)->span.end);
        const char *lines = capture_end(writer, file);
        if (writer->helpers.chars.count) {
            bool follows_gap =
                file->chars.count < 2 || file->chars.items[file->chars.count - 2] == '\n';
            text_add(file,
                     FORMAT("%s%s\n", follows_gap ? "" : "\n", text_string(&writer->helpers)));
            writer->helpers.chars.count = 0;
        }
        text_add(file, lines);
    }
    write_comments(writer, writer->source->size);
}

const char *dialect_translate(Arena *arena, const char *glsl, DialectKind kind, const char *prefix,
                              const char **fault) {
    Source source = {"GLSL", glsl, (uint32_t)strlen(glsl)};
    GlslUnit *unit = glsl_unit_new(arena, (GlslHost){0});
    Text text = {arena};
    Writer writer = {unit,
                     arena,
                     &source,
                     kind == DIALECT_WGSL ? &wgsl_dialect : &hlsl_dialect,
                     kind == DIALECT_WGSL,
                     prefix,
                     &text,
                     {arena}};
    if (glsl_read(unit, &source)) {
        writer.source_name_count = unit->names.count;
        words_reserve(&writer);
        if (glsl_try(unit, write_file, &writer)) return text_wrap(arena, text_string(&text));
    }
    Span span = unit->failure->span;
    *fault = arena_format(arena, "line %d of its GLSL: %s",
                          span.source ? source_position(span.source, span.start).line : 0,
                          unit->failure->message);
    return NULL;
}
