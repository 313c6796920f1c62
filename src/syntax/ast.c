// Walks a node's children, and reads the text of its comments.
#include "syntax/ast.h"

const char *operator_spelling(Operator op) {
    static const char *const spellings[] = {
        [OPERATOR_ASSIGN] = "=",
        [OPERATOR_ADD] = "+",
        [OPERATOR_SUBTRACT] = "-",
        [OPERATOR_MULTIPLY] = "*",
        [OPERATOR_DIVIDE] = "/",
        [OPERATOR_MODULO] = "%",
        [OPERATOR_POWER] = "^",
        [OPERATOR_LESS] = "<",
        [OPERATOR_LESS_EQUAL] = "<=",
        [OPERATOR_GREATER] = ">",
        [OPERATOR_GREATER_EQUAL] = ">=",
        [OPERATOR_EQUAL] = "==",
        [OPERATOR_NOT_EQUAL] = "!=",
        [OPERATOR_AND] = "&&",
        [OPERATOR_OR] = "||",
    };
    return spellings[op];
}

const char *ast_doc(Arena *arena, Span doc) {
    if (!span_length(doc)) return "";
    char *text = arena_alloc(arena, (size_t)span_length(doc)), *next = text;
    for (uint32_t offset = doc.start; offset < doc.end;) {
        Span line = source_line(doc.source, offset);
        const char *start = doc.source->text + offset, *end = doc.source->text + line.end;
        start += strspn(start, " \t");
        if (!strncmp(start, "///", 3)) {
            start += start[3] == ' ' ? 4 : 3;
            next = mempcpy(next, start, (size_t)(end - start));
            if (line.end < doc.end) *next++ = '\n';
        }
        offset = line.end + 1;
    }
    return text;
}

typedef struct {
    AstVisitor *visit;
    void *context;
} Walk;

static void visit_one(Walk walk, Ast *child) {
    if (child) walk.visit(walk.context, child);
}

static void visit_pair(Walk walk, Ast *first, Ast *second) {
    visit_one(walk, first);
    visit_one(walk, second);
}

static void visit_suffix(Walk walk, const Suffix *suffix) {
    LIST_EACH (argument, &suffix->arguments) visit_one(walk, argument->value);
    visit_pair(walk, suffix->index, suffix->block);
}

void ast_each_child(const Ast *node, AstVisitor *visit, void *context) {
    Walk walk = {visit, context};
    switch (node->kind) {
    case AST_LIST:
        LIST_EACH (item, &node->items) visit_one(walk, *item);
        break;
    case AST_BLOCK:
        LIST_EACH (statement, &node->block.statements) visit_one(walk, *statement);
        break;
    case AST_NEGATE:
    case AST_NOT:
    case AST_RETURN: visit_one(walk, node->operand); break;
    case AST_IMPORT: visit_one(walk, node->import.path); break;
    case AST_BINARY:
        visit_one(walk, node->binary.first);
        LIST_EACH (term, &node->binary.terms) visit_one(walk, term->operand);
        break;
    case AST_POSTFIX:
        visit_one(walk, node->postfix.first);
        LIST_EACH (suffix, &node->postfix.suffixes) visit_suffix(walk, suffix);
        break;
    case AST_CONDITIONAL:
        visit_one(walk, node->conditional.condition);
        visit_pair(walk, node->conditional.then, node->conditional.otherwise);
        break;
    case AST_LAMBDA:
    case AST_FN:
        LIST_EACH (parameter, &node->function->parameters) visit_one(walk, parameter->fallback);
        visit_one(walk, node->function->body);
        break;
    case AST_LET:
    case AST_VAR:
    case AST_PARAM: visit_pair(walk, node->declaration->value, node->declaration->range); break;
    case AST_ASSIGN: visit_pair(walk, node->assign.target, node->assign.value); break;
    case AST_FOR:
        LIST_EACH (clause, &node->for_loop.clauses) visit_one(walk, clause->list);
        visit_one(walk, node->for_loop.body);
        break;
    case AST_WHILE: visit_pair(walk, node->while_loop.condition, node->while_loop.body); break;
    case AST_IF:
        LIST_EACH (branch, &node->branching.branches)
            visit_pair(walk, branch->condition, branch->body);
        break;
    default: break;
    }
}
