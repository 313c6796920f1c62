// A formula as statements. A first pass gives variables to nodes that are read twice, that the
// script named, or that would make a line too long. The second writes them and counts down their
// reads, so that a dead variable is used again, as in `d = min(d, ...)`.
#include "shader/print/block.h"

enum { LONGEST_EXPRESSION = 104, SHORTEST_WORTH_A_VARIABLE = 20, SHORTEST_WORTH_A_NAME = 60 };

#define FORMAT(block, ...) arena_format((block)->printer->arena, __VA_ARGS__)

Block *block_inside(const Block *outer) {
    Arena *arena = outer->printer->arena;
    Block *block = ARENA_NEW(arena, Block);
    NameScope names = {.arena = arena, .outer = &outer->names};
    *block = (Block){outer->printer, outer->text, names, outer->locals, outer->is_terse};
    return block;
}

Block *block_open(const Block *outer) {
    Block *block = block_inside(outer);
    block->text = ARENA_NEW(outer->printer->arena, Text);
    *block->text = (Text){.arena = outer->printer->arena, .depth = outer->text->depth + 1};
    return block;
}

void block_close(Block *outer, const Block *inner, const char *head) {
    const char *lines = text_string(inner->text),
               *only = text_only_line(outer->printer->arena, lines);
    if (only) {
        text_line(outer->text, "%s %s", head, only);
        return;
    }
    text_line(outer->text, "%s {", head);
    text_add(outer->text, lines);
    text_line(outer->text, "}");
}

NodeState *block_value(Block *block, const Node *node) {
    NodeState *value = map_get(&block->values, node->id);
    if (value) return value;
    value = ARENA_NEW(block->printer->arena, NodeState);
    value->node = node;
    map_put(block->printer->arena, &block->values, node->id, value);
    return value;
}

const Node *block_input(Block *block, int width, const char *text) {
    const Node *input = ir_variable(block->printer->graph, width, false, NULL);
    block_value(block, input)->text = text;
    const char *name = arena_string(block->printer->arena, text, strcspn(text, "."));
    names_reserve(&block->names, name);
    names_reserve(block->locals, name);
    return input;
}

bool block_has_read(Block *block, const Node *input) {
    return block_value(block, input)->is_freed;
}

// Whether the node joins a shape's distance to another's.
static bool is_combination(const Node *node) {
    if (node->op != OP_MIN && node->op != OP_MAX) return node->op == OP_BLEND;
    const Node *other = node->args[1]->op == OP_NEG ? node->args[1]->args[0] : node->args[1];
    return node->width == 1 && other->op == OP_RESULT && other->args[0]->op == OP_CALL;
}

const char *block_take_name(Block *block, const Node *node, const char *wanted) {
    static const char *const by_width[] = {"hit", "a", "u", "v", "w"};
    if (!wanted && node->op == OP_QUERY && node->index == QUERY_SURFACE) wanted = "surface";
    if (!wanted && is_combination(node)) wanted = "d";
    if (!wanted) wanted = node->is_boolean ? "test" : by_width[node->width];
    const char *name = names_take(&block->names, names_clean(block->printer->arena, wanted));
    names_reserve(block->locals, name);
    return name;
}

const char *block_name(Block *block, const Node *input, const char *wanted) {
    return block_value(block, input)->text = block_take_name(block, input, wanted);
}

// Whether a node is a statement that gives several variables their values.
static bool has_several_results(const Node *node) {
    return node->op == OP_LOOP || (node->op == OP_CALL && node->function->result_count > 1);
}

static void count_uses(Block *block, NodeList order) {
    for (int i = order.count - 1; i >= 0; i--) {
        const Node *node = order.items[i];
        NodeState *value = block_value(block, node);
        for (int k = 0; k < (expression_is_spread(node) ? 1 : node->count); k++)
            block_value(block, node->args[k])->uses += expression_is_brief(node) ? value->uses : 1;
        if (node->op != OP_RESULT || !has_several_results(node->args[0])) continue;
        NodeState *source = block_value(block, node->args[0]);
        int count = source->node->function->result_count;
        if (!source->results)
            source->results = ARENA_ARRAY(block->printer->arena, NodeState *, count);
        source->results[node->index] = value;
    }
}

void block_make_statement(Block *block, const Node *node) {
    while (node->count > 0 && expression_is_brief(node)) node = node->args[0];
    if (expression_is_brief(node)) return;
    NodeState *value = block_value(block, node);
    value->is_statement = true;
    value->size = node->name ? (int)strlen(node->name) : 2;
}

static int own_size(Block *block, const NodeState *value) {
    const Node *node = value->node;
    if (value->text) return (int)strlen(value->text);
    switch (node->op) {
    case OP_CONSTANT: return (int)strlen(expression_define(block, node));
    case OP_RESULT: return 0;
    case OP_SWIZZLE: return 1 + node->width;
    case OP_CALL: return (int)strcspn(node->function->name, "@") + 2 * node->count;
    case OP_QUERY: return (int)strlen(query_table[node->index].name) + 2 * node->count;
    default:
        return (op_table[node->op].glsl ? (int)strlen(op_table[node->op].glsl) : 4) + node->count;
    }
}

// Gives variables to the longest arguments until the rest is short enough.
static void measure(Block *block, NodeState *value) {
    const Node *node = value->node;
    for (;;) {
        const NodeState *longest = NULL;
        value->size = own_size(block, value);
        for (int i = 0; i < node->count; i++) {
            const NodeState *arg = block_value(block, node->args[i]);
            value->size += arg->size;
            bool can_move =
                !arg->is_statement && !expression_is_brief(arg->node) && arg->node->width;
            if (can_move && (!longest || arg->size > longest->size)) longest = arg;
        }
        if (value->size <= LONGEST_EXPRESSION || !longest ||
            longest->size < SHORTEST_WORTH_A_VARIABLE)
            return;
        block_make_statement(block, longest->node);
    }
}

static bool needs_variable(const Block *block, const NodeState *value) {
    const Node *node = value->node;
    if (expression_is_brief(node)) return false;
    if (has_several_results(node) || value->uses > 1) return true;
    if (node->op == OP_RESULT && has_several_results(node->args[0])) return true;
    if (!node->name || !node->width || value->is_result) return false;
    return !block->is_terse || value->size >= SHORTEST_WORTH_A_NAME;
}

static void plan(Block *block, NodeList order) {
    count_uses(block, order);
    LIST_EACH (item, &order) {
        const Node *node = *item;
        NodeState *value = block_value(block, node);
        expression_plan(block, node);
        // What a loop reads from outside must not be worked out again on each trip.
        for (int i = 0; node->op == OP_LOOP && i < node->count; i++)
            if (i == 0 ? node->index > 1 : i >= node->function->result_count)
                block_make_statement(block, node->args[i]);
        if (is_combination(node) && is_combination(node->args[0]))
            block_make_statement(block, node->args[0]);
        if (node->op == OP_SQUARE && block->is_terse) block_make_statement(block, node->args[0]);
        for (int i = 0; node->op == OP_CALL && i < node->count; i++)
            block_value(block, node->args[i])->role = node->function->input_names[i];
        if (node->op != OP_LOOP) measure(block, value);
        if (needs_variable(block, value)) block_make_statement(block, node);
    }
}

void block_assign(Block *block, const char *name, const Node *node, const char *text) {
    if (strcmp(name, text) == 0) return;
    size_t length = strlen(name);
    bool is_update = node->op >= OP_ADD && node->op <= OP_DIV && strncmp(name, text, length) == 0 &&
                     text[length] == ' ' && block_value(block, node->args[0])->text == name;
    if (is_update)
        text_line(block->text, "%s %c= %s;", name, text[length + 1], text + length + 3);
    else
        text_line(block->text, "%s = %s;", name, text);
}

static bool same_name(const char *a, const char *b) {
    return a == b || (a && b && strcmp(a, b) == 0);
}

// A variable that the expression of `node` has just read for the last time, and that suits `heir`.
static const char *inherit(Block *block, const Node *node, const Node *heir) {
    NodeState *value = block_value(block, node);
    if (!value->text) {
        const char *name = NULL;
        for (int i = 0; i < node->count && !name; i++) name = inherit(block, node->args[i], heir);
        return name;
    }
    bool suits =
        node->width == heir->width && node->is_boolean == heir->is_boolean && node->width > 0 &&
        same_name(node->name, heir->name) &&
        (node->name || node->op == heir->op || (is_combination(node) && is_combination(heir)));
    if (!suits || !value->is_own || !value->is_freed) return NULL;
    value->is_own = false;
    return value->text;
}

// Terse code adds a declaration to the line before, if that has the same type and room to spare.
static bool can_join(const Block *block, const char *type, int length) {
    const Text *text = block->text;
    int end = text->chars.count, start = end - 1;
    if (!block->is_terse || end != block->declared_at || !same_name(type, block->declared))
        return false;
    while (start > 0 && text->chars.items[start - 1] != '\n') start--;
    return end - start + length < TEXT_COLUMNS;
}

static void write_declaration(Block *block, const char *type, const char *declarator) {
    Text *text = block->text;
    if (can_join(block, type, (int)strlen(declarator))) {
        text->chars.count -= (int)strlen(";\n");
        text_add(text, FORMAT(block, ", %s;\n", declarator));
    } else {
        text_line(text, "%s %s;", type, declarator);
    }
    block->declared = type;
    block->declared_at = text->chars.count;
}

const char *block_declare(Block *block, const Node *node, const char *wanted, const char *text) {
    const char *name = block_take_name(block, node, wanted);
    write_declaration(block, expression_type(node), FORMAT(block, "%s = %s", name, text));
    return name;
}

static void write_value(Block *block, NodeState *value) {
    const Node *node = value->node;
    const char *text = expression_define(block, node);
    bool is_state = value->state && value->state->uses == 0;
    const char *name = is_state ? value->state->text : inherit(block, node, node);
    if (name) block_assign(block, name, node, text);
    value->text = name ? name : block_declare(block, node, node->name ?: value->role, text);
    value->is_own = !is_state;
}

static void write_matrix_call(Block *block, const NodeState *call) {
    int size = call->node->function->result_count;
    const char *text = expression_define(block, call->node),
               *name = block_take_name(block, call->node, "m");
    text_line(block->text, "mat%d %s = %s;", size, name, text);
    for (int i = 0; i < size; i++)
        if (call->results[i]) call->results[i]->text = FORMAT(block, "%s[%d]", name, i);
}

// The first result is returned, and the others come back through `out` parameters.
static void write_call(Block *block, const NodeState *call) {
    const Function *function = call->node->function;
    const char *callee = printer_function(block->printer, function), *first = NULL;
    Text list = {.arena = block->printer->arena};
    text_add(&list, expression_arguments(block, call->node));
    for (int i = 0; i < function->result_count; i++) {
        NodeState *result = call->results[i];
        const Node *inner = function->results[i];
        const char *wanted = result && result->node->name ? result->node->name : inner->name;
        const char *name = block_take_name(block, inner, wanted);
        if (result) result->text = name;
        if (i == 0) first = name;
        if (i > 0) write_declaration(block, expression_type(inner), name);
        if (i > 0) text_item(&list, name);
    }
    text_line(block->text, "%s %s = %s(%s);", expression_type(function->results[0]), first, callee,
              text_string(&list));
}

void block_plan(Block *block, const Node *const *roots, int count) {
    for (int i = 0; i < count; i++) {
        block_value(block, roots[i])->uses++;
        block_value(block, roots[i])->is_result |= block->is_terse;
    }
    plan(block, ir_order(block->printer->arena, roots, count));
}

void block_write_needed(Block *block, const Node *const *roots, int count) {
    NodeList order = ir_order(block->printer->arena, roots, count);
    LIST_EACH (node, &order) {
        NodeState *value = block_value(block, *node);
        if (!value->is_statement || value->text || value->is_done) continue;
        value->is_done = true;
        if ((*node)->op == OP_LOOP)
            loop_write(block, value);
        else if ((*node)->op == OP_CALL && declared_of((*node)->function).gives_matrix)
            write_matrix_call(block, value);
        else if (has_several_results(*node))
            write_call(block, value);
        else
            write_value(block, value);
    }
}

const char **block_write(Block *block, const Node *const *results, int count) {
    block_plan(block, results, count);
    block_write_needed(block, results, count);
    const char **texts = ARENA_ARRAY(block->printer->arena, const char *, count);
    for (int i = 0; i < count; i++) texts[i] = expression_read(block, results[i]);
    return texts;
}

void block_return(Block *block, const Node *result) {
    text_line(block->text, "return %s;", block_write(block, &result, 1)[0]);
}
