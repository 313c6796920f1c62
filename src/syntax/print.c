// The tree as an outline: a node to a line, with its parts indented below it.
#include "base/utf8.h"
#include "syntax/ast.h"

// Deeper lines are indented no further, or the output would grow as the square of the depth.
enum { DEEPEST_INDENT = 100 };

typedef struct {
    FILE *stream;
    int depth;
} Printer;

static void print_node(void *context, Ast *node);

// Prints a heading, and returns the place for what belongs under it.
static Printer heading(Printer printer, const char *title, const char *detail) {
    int indent = 2 * (printer.depth < DEEPEST_INDENT ? printer.depth : DEEPEST_INDENT);
    fprintf(printer.stream, "%*s%s%s", indent, "", title, detail ? " " : "");
    if (detail) utf8_print_safely(printer.stream, detail, strlen(detail));
    fputc('\n', printer.stream);
    return (Printer){printer.stream, printer.depth + 1};
}

static void print_part(Printer printer, const char *title, const char *detail, Ast *part) {
    Printer below = heading(printer, title, detail);
    if (part) print_node(&below, part);
}

static void print_suffix(Printer printer, const Suffix *suffix) {
    static const char *const titles[] = {[SUFFIX_CALL] = "call",
                                         [SUFFIX_METHOD] = "method",
                                         [SUFFIX_MEMBER] = "member",
                                         [SUFFIX_INDEX] = "index"};
    Printer below =
        heading(printer, titles[suffix->kind], suffix->name.name ? suffix->name.name->text : NULL);
    LIST_EACH (argument, &suffix->arguments) {
        if (argument->label)
            print_part(below, "argument", argument->label->name->text, argument->value);
        else
            print_node(&below, argument->value);
    }
    if (suffix->index) print_node(&below, suffix->index);
    if (suffix->block) print_node(&below, suffix->block);
}

static void print_parameter(Printer printer, const AstParameter *parameter) {
    const char *title = parameter->is_rest         ? "rest"
                        : parameter->is_named_only ? "named"
                                                   : "parameter";
    Printer below = heading(printer, title, parameter->name.name->text);
    if (parameter->type.name) heading(below, "type", parameter->type.name->text);
    if (parameter->fallback) print_node(&below, parameter->fallback);
}

static void print_parts(Printer printer, const Ast *node) {
    switch (node->kind) {
    case AST_BINARY:
        print_node(&printer, node->binary.first);
        LIST_EACH (term, &node->binary.terms)
            print_part(printer, operator_spelling(term->op), NULL, term->operand);
        break;
    case AST_POSTFIX:
        print_node(&printer, node->postfix.first);
        LIST_EACH (suffix, &node->postfix.suffixes) print_suffix(printer, suffix);
        break;
    case AST_FN:
    case AST_LAMBDA:
        LIST_EACH (parameter, &node->function->parameters) print_parameter(printer, parameter);
        print_node(&printer, node->function->body);
        break;
    case AST_FOR:
        LIST_EACH (clause, &node->for_loop.clauses)
            print_part(printer, "each", clause->name.name->text, clause->list);
        print_node(&printer, node->for_loop.body);
        break;
    default: ast_each_child(node, print_node, &printer);
    }
}

static const char *detail_of(const Ast *node, char *buffer, size_t size) {
    switch (node->kind) {
    case AST_NUMBER: snprintf(buffer, size, "%.15g", node->number); return buffer;
    case AST_COLOR: snprintf(buffer, size, "#%06x", node->color); return buffer;
    case AST_BOOL: return node->boolean ? "true" : "false";
    case AST_STRING: return node->string;
    case AST_NAME: return node->name.name->text;
    case AST_IMPORT: return node->import.alias ? node->import.alias->name->text : NULL;
    case AST_FN: return node->function->name.name->text;
    case AST_LET:
    case AST_VAR:
    case AST_PARAM: return node->declaration->name.name->text;
    case AST_ASSIGN: return operator_spelling(node->assign.op);
    default: return NULL;
    }
}

static void print_tree(Printer printer, const Ast *node) {
    static const char *const titles[] = {
        [AST_NUMBER] = "number", [AST_BOOL] = "bool",
        [AST_NONE] = "none",     [AST_STRING] = "string",
        [AST_COLOR] = "color",   [AST_NAME] = "name",
        [AST_LIST] = "list",     [AST_NEGATE] = "negate",
        [AST_NOT] = "not",       [AST_BINARY] = "fold",
        [AST_POSTFIX] = "chain", [AST_CONDITIONAL] = "choose",
        [AST_LAMBDA] = "lambda", [AST_BLOCK] = "block",
        [AST_LET] = "let",       [AST_VAR] = "var",
        [AST_PARAM] = "param",   [AST_FN] = "fn",
        [AST_IMPORT] = "import", [AST_ASSIGN] = "assign",
        [AST_FOR] = "for",       [AST_WHILE] = "while",
        [AST_IF] = "if",         [AST_RETURN] = "return",
        [AST_BREAK] = "break",   [AST_CONTINUE] = "continue",
    };
    char buffer[32];
    print_parts(heading(printer, titles[node->kind], detail_of(node, buffer, sizeof buffer)), node);
}

static void print_node(void *context, Ast *node) {
    print_tree(*(Printer *)context, node);
}

void ast_print(const Ast *node, FILE *stream) {
    print_tree((Printer){stream}, node);
}
