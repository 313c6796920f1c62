// Functions as text, one node a line, with the functions that they use before them.
#include "ir/node.h"
#include "ir/query.h"

typedef struct {
    Arena *arena;
    Map numbers; // Of the functions printed so far, since names need not differ.
    FILE *stream;
} Printer;

static int number_of(const Printer *printer, const Function *function) {
    return (int)(intptr_t)map_get(&printer->numbers, (uintptr_t)function);
}

static void print_name(const Printer *printer, const Function *function) {
    fprintf(printer->stream, "%s#%d", function->name ? function->name : "",
            number_of(printer, function));
}

static void print_details(const Printer *printer, const Node *node) {
    FILE *stream = printer->stream;
    switch (node->op) {
    case OP_CONSTANT:
        for (int i = 0; i < node->width; i++) fprintf(stream, " %.9g", node->values[i]);
        break;
    case OP_SWIZZLE:
        fputs(" .", stream);
        for (int i = 0; i < node->width; i++) fputc("xyzw"[node->lanes[i]], stream);
        break;
    case OP_CALL:
    case OP_LOOP:
        fputc(' ', stream);
        print_name(printer, node->function);
        if (node->op == OP_LOOP) fprintf(stream, " x%d", node->index);
        break;
    case OP_QUERY: fprintf(stream, " %s", query_table[node->index].name); break;
    case OP_UNIFORM:
    case OP_INPUT:
    case OP_RESULT: fprintf(stream, " %d", node->index); break;
    default: break;
    }
}

static void print_places(FILE *stream, const NodeOrder *order, const Node *const *nodes,
                         int count) {
    for (int i = 0; i < count; i++) fprintf(stream, " %%%d", node_place(order, nodes[i]));
}

static void print_function(Printer *printer, const Function *function) {
    if (number_of(printer, function)) return;
    FILE *stream = printer->stream;
    NodeOrder order = node_order(printer->arena, function->results, function->result_count, 0);
    LIST_EACH (node, &order.nodes)
        if ((*node)->op == OP_CALL || (*node)->op == OP_LOOP)
            print_function(printer, (*node)->function);
    map_put(printer->arena, &printer->numbers, (uintptr_t)function,
            map_number((intptr_t)printer->numbers.count + 1));
    fputs("fn ", stream);
    print_name(printer, function);
    for (int i = 0; i < order.nodes.count; i++) {
        const Node *node = order.nodes.items[i];
        fprintf(stream, "\n  %%%d = %s", i, op_table[node->op].name);
        print_details(printer, node);
        print_places(stream, &order, node->args, node->count);
        const char *name = node->op == OP_INPUT ? function->input_names[node->index] : node->name;
        if (name) fprintf(stream, "  // %s", name);
    }
    fputs("\n  return", stream);
    print_places(stream, &order, function->results, function->result_count);
    fputc('\n', stream);
}

void function_print(const Function *function, FILE *stream) {
    Printer printer = {.arena = arena_new(), .stream = stream};
    print_function(&printer, function);
    arena_free(printer.arena);
}
