// Statements, laid out as the source has them: what was on one line stays so if it can, and
// comments and blank lines keep their places.
#include "shader/dialect/writer.h"

static void write_statement(Writer *writer, const GlslStatement *statement);

Text *capture_begin(Writer *writer) {
    Text *outer = writer->text;
    writer->text = ARENA_NEW(writer->arena, Text);
    writer->text->arena = writer->arena;
    return outer;
}

const char *capture_end(Writer *writer, Text *outer) {
    const char *lines = text_string(writer->text);
    writer->text = outer;
    return lines;
}

void write_lines(Writer *writer, const char *lines) {
    while (*lines) {
        size_t length = strcspn(lines, "\n") + 1;
        for (int i = 0; length > 1 && i < writer->text->depth; i++) text_add(writer->text, "    ");
        text_append(writer->text, lines, length);
        lines += length;
    }
}

static int line_ends(const Writer *writer, uint32_t start, uint32_t end) {
    int count = 0;
    for (uint32_t i = start; i < end; i++) count += writer->source->text[i] == '\n';
    return count;
}

static void write_gap(Writer *writer, uint32_t offset) {
    const Text *text = writer->text;
    int count = text->chars.count;
    bool follows_code = count > 1 && text->chars.items[count - 2] != '\n';
    const char *gap = writer->source->text + writer->written;
    if (follows_code && offset > writer->written &&
        memmem(gap, offset - writer->written, "\n\n", 2))
        text_add(writer->text, "\n");
    writer->written = offset;
}

// The next comment, if it starts before this place.
static const Span *comment_before(const Writer *writer, uint32_t offset) {
    if (writer->next_comment == writer->unit->comments.count) return NULL;
    const Span *comment = &writer->unit->comments.items[writer->next_comment];
    return comment->start < offset ? comment : NULL;
}

static bool has_source(const Writer *writer) {
    return !writer->function || !writer->function->is_builtin;
}

void write_comments(Writer *writer, uint32_t offset) {
    if (!has_source(writer)) return;
    for (const Span *comment; (comment = comment_before(writer, offset)); writer->next_comment++) {
        write_gap(writer, comment->start);
        write_lines(writer, FORMAT("%.*s\n", span_length(*comment), span_text(*comment)));
        writer->written = comment->end;
    }
    write_gap(writer, offset);
}

void write_remark(Writer *writer, uint32_t offset) {
    if (!has_source(writer)) return;
    writer->written = offset;
    const Span *comment =
        comment_before(writer, offset + 1 + (uint32_t)strspn(writer->source->text + offset, " "));
    if (!comment || comment->start < offset || !writer->text->chars.count) return;
    writer->text->chars.count--;
    text_add(writer->text, FORMAT(" %.*s\n", span_length(*comment), span_text(*comment)));
    writer->written = comment->end;
    writer->next_comment++;
}

void write_braced(Writer *writer, const char *head, const char *lines, Span source) {
    const char *only = text_only_line(writer->arena, lines);
    bool was_one_line =
        source.source != writer->source || !line_ends(writer, source.start, source.end);
    if (only && was_one_line && !strstr(only, "//") &&
        strlen(head) + strlen(only) < TEXT_COLUMNS - 16) {
        text_line(writer->text, "%s { %s }", head, only);
        return;
    }
    text_line(writer->text, "%s%s{", head, *head ? " " : "");
    write_lines(writer, lines);
    text_line(writer->text, "}");
}

static void write_range(Writer *writer, GlslStatement *const *items, int count) {
    for (int i = 0; i < count; i++) {
        write_comments(writer, items[i]->span.start);
        write_statement(writer, items[i]);
        write_remark(writer, items[i]->span.end);
    }
}

void write_items(Writer *writer, const GlslStatement *block) {
    if (block->kind != GLSL_BLOCK) {
        write_statement(writer, block);
        return;
    }
    write_range(writer, block->items.items, block->items.count);
    write_comments(writer, block->span.end);
}

static const char *body_lines(Writer *writer, const GlslStatement *body) {
    Text *outer = capture_begin(writer);
    int local_count = writer->locals.count;
    write_items(writer, body);
    writer->locals.count = local_count;
    return capture_end(writer, outer);
}

// Without the semicolon. WGSL infers a local's type, as its readers expect.
const char *write_declaration(Writer *writer, const GlslVariable *variable) {
    if (variable->failure) glsl_fail_again(writer->unit, variable->failure);
    const char *value = variable->value ? write_initializer(writer, variable->value) : NULL;
    const char *name = variable->is_global ? words_legal(writer, variable->name->text)
                                           : words_local(writer, variable->name->text, false);
    map_put(writer->arena, &writer->names, (uintptr_t)variable, name);
    bool is_const = variable->qualifiers & GLSL_CONST;
    const char *head = words_declare(writer, variable->type, name),
               *word = is_const ? "const " : "";
    if (variable->is_global && writer->is_wgsl) word = is_const ? "const " : "var<private> ";
    if (variable->is_global && !writer->is_wgsl) word = is_const ? "static const " : "static ";
    if (!variable->is_global && writer->is_wgsl)
        word = variable->is_assigned || !value ? "var " : "let ";
    if (writer->is_wgsl && value && (!variable->is_global || variable->type->base == GLSL_ARRAY))
        head = name;
    return FORMAT("%s%s%s%s", word, head, value ? " = " : "", value ?: "");
}

static void write_if(Writer *writer, const GlslStatement *statement) {
    const char *head = FORMAT("if (%s)", write_expression(writer, statement->expression).text);
    const char *lines = body_lines(writer, statement->body);
    if (!statement->otherwise) {
        write_braced(writer, head, lines, statement->span);
        return;
    }
    text_line(writer->text, "%s {", head);
    write_lines(writer, lines);
    lines = body_lines(writer, statement->otherwise);
    if (statement->otherwise->kind == GLSL_IF && !strncmp(lines, "if (", 4) &&
        strchr(lines, '\n')[-1] == '{') {
        writer->text->depth--;
        write_lines(writer, FORMAT("} else %s", lines));
        return;
    }
    text_line(writer->text, "} else {");
    write_lines(writer, lines);
    text_line(writer->text, "}");
}

// The one statement in these lines as a part of a `for`, "" if there is none, and otherwise NULL.
static const char *clause_of(Writer *writer, const char *lines) {
    const char *only = text_only_line(writer->arena, lines);
    if (!*lines || !only || strchr(only, '{')) return *lines ? NULL : "";
    return FORMAT("%.*s", (int)strlen(only) - 1, only);
}

typedef struct {
    const char *start, *before_test, *test, *step;
} LoopText;

static LoopText loop_text(Writer *writer, const GlslStatement *loop) {
    LoopText text = {0};
    Text *outer = capture_begin(writer);
    if (loop->start) write_statement(writer, loop->start);
    text.start = capture_end(writer, outer);
    capture_begin(writer);
    text.test = loop->expression ? write_expression(writer, loop->expression).text : "";
    text.before_test = capture_end(writer, outer);
    capture_begin(writer);
    if (loop->step) write_effects(writer, loop->step);
    text.step = capture_end(writer, outer);
    return text;
}

// What is too much for the head of a loop goes before it, at the top of its body, or at the end.
// WGSL's `continuing` is such an end. In HLSL it is also written before each `continue`.
static void write_loop(Writer *writer, const GlslStatement *loop) {
    int local_count = writer->locals.count;
    LoopText text = loop_text(writer, loop);
    const char *start = clause_of(writer, text.start), *step = clause_of(writer, text.step);
    const char *test = text.test, *top = "", *tail = step ? NULL : text.step,
               *outer_tail = writer->tail;
    bool is_do = loop->kind == GLSL_DO,
         is_plain_do = is_do && !writer->is_wgsl && !*text.before_test;
    if (is_do && writer->is_wgsl) {
        tail = FORMAT("%sbreak if !(%s);\n", text.before_test, test);
        test = "";
    } else if (is_do && !is_plain_do) {
        const char *flag = words_local(writer, "goes_on", true);
        tail = FORMAT("%s%s = %s;\n", text.before_test, flag, test);
        start = FORMAT("bool %s = true", test = flag);
    } else if (*test && (*text.before_test || (tail && writer->is_wgsl))) {
        top = FORMAT("%sif (!(%s)) { break; }\n", text.before_test, test);
        test = "";
    }
    bool is_bare = writer->is_wgsl && tail;
    if (!start || is_bare) write_lines(writer, text.start);
    writer->tail = writer->is_wgsl ? NULL : tail;
    const char *lines = FORMAT("%s%s", top, body_lines(writer, loop->body));
    writer->tail = outer_tail;
    Text *outer = capture_begin(writer);
    write_lines(writer, lines);
    if (is_bare) write_braced(writer, "continuing", tail, (Span){0});
    if (tail && !is_bare) write_lines(writer, tail);
    lines = capture_end(writer, outer);
    const char *head = FORMAT("for (%s;%s%s;%s%s)", start ?: "", *test ? " " : "", test,
                              step && *step ? " " : "", step ?: "");
    if (!(start && *start) && !(step && *step))
        head = *test ? FORMAT("while (%s)", test) : writer->is_wgsl ? "loop" : head;
    write_braced(writer, is_bare ? "loop" : is_plain_do ? "do" : head, lines, loop->span);
    // The variable of a `for` ends with it in WGSL, but not in older HLSL.
    if (writer->is_wgsl && start && !is_bare) writer->locals.count = local_count;
    if (!is_plain_do) return;
    writer->text->chars.count--;
    text_add(writer->text, FORMAT(" while (%s);\n", test));
}

static bool leaves(const GlslStatement *statement) {
    if (statement->kind == GLSL_BLOCK && statement->items.count)
        return leaves(statement->items.items[statement->items.count - 1]);
    return statement->kind >= GLSL_BREAK && statement->kind <= GLSL_DISCARD;
}

// Neither language lets a case fall into the next, so each gets a copy of all that it would run.
static const char *case_lines(Writer *writer, const GlslStatements *items, int first) {
    Text *outer = capture_begin(writer);
    int local_count = writer->locals.count, i = first;
    for (; i < items->count && (i == first || !leaves(items->items[i - 1])); i++)
        if (items->items[i]->kind != GLSL_CASE) write_statement(writer, items->items[i]);
    if (!writer->is_wgsl && !leaves(items->items[i - 1])) text_line(writer->text, "break;");
    writer->locals.count = local_count;
    return capture_end(writer, outer);
}

static void write_switch(Writer *writer, const GlslStatement *statement) {
    const GlslStatements *items = &statement->body->items;
    text_line(writer->text, "switch (%s) {", write_expression(writer, statement->expression).text);
    bool has_default = false;
    for (int i = 0; i < items->count; i++) {
        const GlslExpression *value = items->items[i]->expression;
        if (items->items[i]->kind != GLSL_CASE) continue;
        has_default |= !value;
        const char *label =
            value ? FORMAT("case %s:", write_expression(writer, value).text) : "default:";
        write_braced(writer, label, case_lines(writer, items, i), (Span){0});
    }
    if (!has_default) text_line(writer->text, "default: { break; }");
    text_line(writer->text, "}");
}

static void write_return(Writer *writer, const GlslStatement *statement) {
    const char *value =
        statement->expression ? write_expression(writer, statement->expression).text : NULL;
    if (writer->color && !strcmp(writer->function->name->text, "main"))
        value = map_get(&writer->names, (uintptr_t)writer->color);
    text_line(writer->text, "return%s%s;", value ? " " : "", value ?: "");
}

static void write_statement(Writer *writer, const GlslStatement *statement) {
    if (statement->failure) glsl_fail_again(writer->unit, statement->failure);
    switch (statement->kind) {
    case GLSL_BLOCK:
        write_braced(writer, "", body_lines(writer, statement),
                     (Span){writer->source, 0, writer->source->size});
        break;
    case GLSL_DECLARATION:
        if (statement->expression->kind == GLSL_STRUCT_TYPE) {
            Text *outer = capture_begin(writer);
            write_struct(writer, statement->expression->type);
            text_paragraph(&writer->helpers, capture_end(writer, outer));
        }
        LIST_EACH (variable, &statement->variables)
            text_line(writer->text, "%s;", write_declaration(writer, *variable));
        break;
    case GLSL_EXPRESSION:
        if (statement->expression) write_effects(writer, statement->expression);
        break;
    case GLSL_IF: write_if(writer, statement); break;
    case GLSL_WHILE:
    case GLSL_DO: write_loop(writer, statement); break;
    case GLSL_SWITCH: write_switch(writer, statement); break;
    case GLSL_RETURN: write_return(writer, statement); break;
    case GLSL_BREAK: text_line(writer->text, "break;"); break;
    case GLSL_DISCARD: text_line(writer->text, "discard;"); break;
    case GLSL_CONTINUE:
        write_lines(writer, writer->tail ?: "");
        text_line(writer->text, "continue;");
        break;
    default: break;
    }
}
