// Whole functions, and the other global things that formulas refer to. GLSL wants each declared
// before it is used. A function is added to the code when its last line is written, and by then all
// that it calls have been added.
#include "shader/print/printer.h"

#include <assert.h>

#include "shader/print/block.h"

Printer *printer_new(Graph *graph, const char *prefix) {
    Arena *arena = graph_arena(graph);
    Printer *printer = ARENA_NEW(arena, Printer);
    *printer = (Printer){graph, arena, {arena}, prefix, {arena}, {arena}, {arena}, {arena}};
    template_set(&printer->template, "prefix", prefix);
    names_forbid(&printer->names, template_fill(&printer->template, "reserved words"));
    names_reserve(&printer->parameters, template_fill(&printer->template, "parameters"));
    return printer;
}

static bool would_be_hidden(const Printer *printer, const char *name) {
    LIST_EACH (function, &printer->functions)
        if (names_has(*function, name)) return true;
    return names_has(&printer->parameters, name);
}

const char *printer_global(Printer *printer, const char *wanted) {
    Arena *arena = printer->arena;
    const char *legal = arena_format(arena, "%s%s", printer->prefix, names_clean(arena, wanted));
    legal = names_clean(arena, legal);
    const char *name = names_take(&printer->names, legal);
    while (would_be_hidden(printer, name)) name = names_take(&printer->names, legal);
    return name;
}

void printer_section(Printer *printer, const char *section) {
    text_paragraph(&printer->code, template_fill(&printer->template, section));
}

Block *printer_begin(Printer *printer) {
    Arena *arena = printer->arena;
    Text *text = ARENA_NEW(arena, Text);
    *text = (Text){.arena = arena, .depth = 1};
    Block *body = ARENA_NEW(arena, Block);
    *body = (Block){
        printer, text, {.arena = arena, .outer = &printer->names}, ARENA_NEW(arena, NameScope)};
    body->locals->arena = arena;
    LIST_PUSH(arena, &printer->functions, body->locals);
    return body;
}

Block *printer_begin_terse(Printer *printer) {
    Block *body = printer_begin(printer);
    body->is_terse = true;
    return body;
}

void printer_drop(Block *body) {
    body->printer->functions.count--;
    assert(body->printer->functions.items[body->printer->functions.count] == body->locals);
}

void printer_end(Block *body, const char *head) {
    Printer *printer = body->printer;
    printer_drop(body);
    const char *lines = text_string(body->text), *only = text_only_line(printer->arena, lines);
    const char *brief = only ? arena_format(printer->arena, "%s { %s }\n", head, only) : NULL;
    const char *signature = strrchr(head, '\n') ?: head;
    bool is_brief = only && strlen(brief + (signature - head)) <= TEXT_COLUMNS;
    text_paragraph(&printer->code,
                   is_brief ? brief : arena_format(printer->arena, "%s {\n%s}\n", head, lines));
}

static void add_parameter(Text *list, const char *mode, const Node *node, const char *name) {
    text_item(list, arena_format(list->arena, "%s%s %s", mode, expression_type(node), name));
}

// Returns how many inputs the parameter stands for.
static int add_input(Block *body, Text *list, const Function *function, int index) {
    const Node *input = function->inputs[index];
    const char *name = block_name(body, input, function->input_names[index]);
    if (!declared_starts_matrix(function, index)) {
        add_parameter(list, "", input, name);
        return 1;
    }
    text_item(list, arena_format(list->arena, "mat%d %s", input->width, name));
    for (int i = 0; i < input->width; i++)
        block_value(body, function->inputs[index + i])->text =
            arena_format(list->arena, "%s[%d]", name, i);
    return input->width;
}

static void end_with_matrix(Block *body, const char *name, const Text *parameters,
                            const char **columns, int size) {
    Arena *arena = body->printer->arena;
    text_line(body->text, "return %s;", text_matrix(arena, columns, size));
    printer_end(body, arena_format(arena, "mat%d %s(%s)", size, name, text_string(parameters)));
}

// The first result is returned, and the others go to `out` parameters.
static void print_function(Printer *printer, const Function *function, const char *name) {
    Block *body = function->name[0] == '_' ? printer_begin_terse(printer) : printer_begin(printer);
    Text list = {.arena = printer->arena};
    for (int i = 0; i < function->input_count;) i += add_input(body, &list, function, i);
    const char *result_name = function->results[0]->name;
    block_value(body, function->results[0])->is_result = result_name && !strcmp(result_name, name);
    const char **texts = block_write(body, function->results, function->result_count);
    if (declared_of(function).gives_matrix) {
        end_with_matrix(body, name, &list, texts, function->result_count);
        return;
    }
    for (int i = 1; i < function->result_count; i++) {
        const Node *result = function->results[i];
        const char *wanted = arena_format(printer->arena, "out_%s", result->name ?: "value");
        const char *out = names_take(&body->names, names_clean(printer->arena, wanted));
        add_parameter(&list, "out ", result, out);
        text_line(body->text, "%s = %s;", out, texts[i]);
    }
    text_line(body->text, "return %s;", texts[0]);
    printer_end(body,
                arena_format(printer->arena, "%s %s(%s)", expression_type(function->results[0]),
                             name, text_string(&list)));
}

#define WORD_GLSL(suffix, name, glsl) [WORD_OP_##suffix] = glsl,

static void print_word_op(Printer *printer, WordOp op, const char *name) {
    static const char *const EXPRESSIONS[] = {WORD_OPS(WORD_GLSL)};
    template_set(&printer->template, "word_function", name);
    template_set(&printer->template, "word_expression", EXPRESSIONS[op]);
    printer_section(printer, "word operation");
}

const char *printer_function(Printer *printer, const Function *function) {
    const char *name = map_get(&printer->printed, (uintptr_t)function);
    if (name) return name;
    name = printer_global(printer, declared_name(printer->arena, function));
    map_put(printer->arena, &printer->printed, (uintptr_t)function, name);
    if (function->word_op)
        print_word_op(printer, function->word_op, name);
    else
        print_function(printer, function, name);
    return name;
}

const Function *printer_written(Printer *printer, const char *name) {
    const Node *point = ir_variable(printer->graph, 3, false, NULL);
    const Node *any_body = ir_op(printer->graph, OP_LENGTH, point, NULL, NULL);
    Closure closure = ir_close(printer->graph, name, CAPTURE_NOTHING, &point, 1, &any_body, 1);
    Function *unshared = arena_copy(printer->arena, closure.function, sizeof(Function));
    map_put(printer->arena, &printer->printed, (uintptr_t)unshared, name);
    return unshared;
}

// An overload for vectors, that calls the helper for each element.
static const char *spread_helper(Printer *printer, const char *name, int arity, int width) {
    Arena *arena = printer->arena;
    const char *type = text_type(width);
    Text parameters = {.arena = arena}, calls = {.arena = arena};
    for (int k = 0; k < arity; k++)
        text_item(&parameters, arena_format(arena, "%s %c", type, 'a' + k));
    for (int i = 0; i < width; i++) {
        Text args = {.arena = arena};
        for (int k = 0; k < arity; k++)
            text_item(&args, arena_format(arena, "%c.%c", 'a' + k, "xyzw"[i]));
        text_item(&calls, arena_format(arena, "%s(%s)", name, text_string(&args)));
    }
    return arena_format(arena, "%s %s(%s) {\n    return %s(%s);\n}\n", type, name,
                        text_string(&parameters), type, text_string(&calls));
}

const char *printer_helper(Printer *printer, const char *section, int arity, int width) {
    uint64_t key = hash_mix(hash_bytes(section, strlen(section)), (uint64_t)width);
    const char *name = map_get(&printer->printed, key);
    if (name) return name;
    name = arena_format(printer->arena, "%s%s", printer->prefix, section);
    map_put(printer->arena, &printer->printed, key, name);
    bool is_spread = width > 1 && arity > 1;
    if (is_spread) printer_helper(printer, section, arity, 1);
    template_set(&printer->template, "type", text_type(width));
    text_paragraph(&printer->helpers, is_spread ? spread_helper(printer, name, arity, width)
                                                : template_fill(&printer->template, section));
    return name;
}

void printer_provide_texture(Printer *printer, const Texture *texture, const char *name) {
    map_put(printer->arena, &printer->printed, (uintptr_t)texture, name);
}

const char *printer_picture(Printer *printer, const Texture *texture) {
    const char *name = map_get(&printer->printed, (uintptr_t)texture);
    if (name) return name;
    name = printer_global(printer, texture->polyhedron ? "polyhedron" : "picture");
    printer_provide_texture(printer, texture, name);
    LIST_PUSH(printer->arena, texture->polyhedron ? &printer->polyhedra : &printer->pictures,
              (UsedPicture){texture, name});
    return name;
}

const char *printer_uniform(Printer *printer, const Node *uniform) {
    Global *global = printer->globals.items;
    while (uniform->index >= global->slot + global->width) global++;
    assert(global < printer->globals.items + printer->globals.count);
    global->is_used = true;
    if (uniform->width == global->width) return global->name;
    return arena_format(printer->arena, "%s.%.*s", global->name, uniform->width,
                        &"xyzw"[uniform->index - global->slot]);
}
