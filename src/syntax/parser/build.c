// Makes the nodes of the tree, and refuses what the grammar had to let through. A refusal still
// leaves a well-formed node, so parsing goes on as if nothing had happened.
#include "syntax/parser/build.h"

#include "syntax/parser/errors.h"

// Most lists in a tree are very short, and the time to parse a big script goes into touching fresh
// memory, so each starts at the size that is usual for it.
#define APPEND(parser, list, usual_size, ...)                                                      \
    do {                                                                                           \
        if (!(list)->capacity) {                                                                   \
            (list)->items = ARENA_ARRAY((parser)->arena, __typeof__(*(list)->items), usual_size);  \
            (list)->capacity = (usual_size);                                                       \
        }                                                                                          \
        LIST_PUSH((parser)->arena, list, __VA_ARGS__);                                             \
    } while (0)

Ast *build_node(Parser *parser, AstKind kind, Span span) {
    Ast *node = ARENA_NEW(parser->arena, Ast);
    node->kind = kind;
    node->span = span;
    return node;
}

Ast *build_name(Parser *parser, Span span, const Name *name) {
    Ast *node = build_node(parser, AST_NAME, span);
    node->name = (Identifier){name, span};
    return node;
}

Ast *build_string(Parser *parser, Span span, const char *text) {
    Ast *node = build_node(parser, AST_STRING, span);
    node->string = text;
    return node;
}

AstList build_item(Parser *parser, AstList items, Ast *item) {
    APPEND(parser, &items, 3, item);
    return items;
}

Ast *build_unary(Parser *parser, AstKind kind, Span span, Ast *operand) {
    Ast *node = build_node(parser, kind, span);
    node->operand = operand;
    return node;
}

static bool is_open(const Ast *node, AstKind kind) {
    return node->kind == kind && !node->is_parenthesized;
}

static bool is_order(Operator op) {
    return op >= OPERATOR_LESS && op <= OPERATOR_GREATER_EQUAL;
}

static bool is_equality(Operator op) {
    return op == OPERATOR_EQUAL || op == OPERATOR_NOT_EQUAL;
}

Ast *build_binary(Parser *parser, Span span, Ast *left, Term term) {
    Ast *node = left;
    if (is_open(left, AST_BINARY)) {
        Operator last = left->binary.terms.items[left->binary.terms.count - 1].op;
        if ((is_order(last) && is_order(term.op)) || (is_equality(last) && is_equality(term.op)))
            parser_error(parser, term.span, "comparisons do not chain: write a %s b && b %s c",
                         operator_spelling(last), operator_spelling(term.op));
    } else {
        node = build_node(parser, AST_BINARY, span);
        node->binary.first = left;
    }
    node->span = span;
    APPEND(parser, &node->binary.terms, 1, term);
    return node;
}

Ast *build_conditional(Parser *parser, Span span, Ast *condition, Ast *then, Ast *otherwise) {
    Ast *node = build_node(parser, AST_CONDITIONAL, span);
    node->conditional.condition = condition;
    node->conditional.then = then;
    node->conditional.otherwise = otherwise;
    return node;
}

static Suffix *last_suffix(const Ast *node) {
    if (!is_open(node, AST_POSTFIX)) return NULL;
    return &node->postfix.suffixes.items[node->postfix.suffixes.count - 1];
}

static Ast *add_suffix(Parser *parser, Ast *operand, Suffix suffix) {
    Ast *node = operand;
    if (!is_open(operand, AST_POSTFIX)) {
        node = build_node(parser, AST_POSTFIX, operand->span);
        node->postfix.first = operand;
    }
    node->span.end = suffix.span.end;
    APPEND(parser, &node->postfix.suffixes, parser->depth ? 1 : 4, suffix);
    return node;
}

Ast *build_member(Parser *parser, Ast *operand, Span span, const Name *name) {
    Identifier member = {name, {span.source, span.start + 1, span.end}};
    return add_suffix(parser, operand, (Suffix){SUFFIX_MEMBER, span, member});
}

Ast *build_index(Parser *parser, Ast *operand, Span span, Ast *index) {
    return add_suffix(parser, operand, (Suffix){SUFFIX_INDEX, span, .index = index});
}

Ast *build_call(Parser *parser, Ast *operand, Span span, ArgumentList arguments) {
    Suffix *last = last_suffix(operand);
    if (!last || last->kind != SUFFIX_MEMBER)
        return add_suffix(parser, operand, (Suffix){SUFFIX_CALL, span, .arguments = arguments});
    last->kind = SUFFIX_METHOD;
    last->arguments = arguments;
    last->span.end = operand->span.end = span.end;
    return operand;
}

Ast *build_trailing_block(Parser *parser, Ast *operand, Ast *block) {
    const Suffix *last = last_suffix(operand);
    if (last ? last->kind == SUFFIX_INDEX || last->block : operand->kind != AST_NAME) {
        parser_error(parser, (Span){block->span.source, block->span.start, block->span.start + 1},
                     "a block can only follow a call, as in union { ... }");
        return operand;
    }
    if (!last || last->kind == SUFFIX_MEMBER) {
        Span no_arguments = {operand->span.source, operand->span.end, operand->span.end};
        operand = build_call(parser, operand, no_arguments, (ArgumentList){0});
    }
    last_suffix(operand)->block = block;
    operand->span.end = block->span.end;
    return operand;
}

Identifier *build_label(Parser *parser, Span span, const Name *name) {
    return arena_copy(parser->arena, &(Identifier){name, span}, sizeof(Identifier));
}

static void check_label(Parser *parser, ArgumentList arguments, const Identifier *label) {
    int count = 0;
    for (int i = arguments.count - 1; i >= 0 && arguments.items[i].label; i--, count++)
        if (arguments.items[i].label->name == label->name)
            parser_error(parser, label->span, "the argument `%s` is given twice",
                         label->name->text);
    if (count == PARSE_MAX_NAMES)
        parser_give_up(parser, label->span, "a call can have at most %d named arguments",
                       PARSE_MAX_NAMES);
}

ArgumentList build_argument(Parser *parser, ArgumentList arguments, Argument argument) {
    if (argument.label) {
        check_label(parser, arguments, argument.label);
    } else if (arguments.count && arguments.items[arguments.count - 1].label) {
        errors_report_late_argument(parser, argument.value->span);
        return arguments;
    }
    APPEND(parser, &arguments, 1, argument);
    return arguments;
}

AstFunction *build_signature(Parser *parser) {
    return ARENA_NEW(parser->arena, AstFunction);
}

AstParameter *build_typed_name(Parser *parser, Identifier name, Identifier type) {
    return arena_copy(parser->arena, &(AstParameter){name, type}, sizeof(AstParameter));
}

AstFunction *build_parameter(Parser *parser, AstFunction *function, AstParameter *parameter) {
    const Identifier *name = &parameter->name;
    LIST_EACH (earlier, &function->parameters) {
        if (earlier->name.name == name->name)
            parser_error(parser, name->span, "there are two parameters named `%s`",
                         name->name->text);
        parameter->is_named_only |= earlier->is_rest || earlier->is_named_only;
    }
    if (parameter->is_rest && parameter->is_named_only)
        parser_error(parser, name->span, "a `...` parameter cannot follow `*` or another `...`");
    if (function->parameters.count == PARSE_MAX_NAMES)
        parser_give_up(parser, name->span, "a function can have at most %d parameters",
                       PARSE_MAX_NAMES);
    else
        APPEND(parser, &function->parameters, 2, *parameter);
    return function;
}

Ast *build_function(Parser *parser, AstKind kind, Span span, AstFunction *function, Ast *body) {
    Ast *node = build_node(parser, kind, span);
    node->function = function;
    function->body = body;
    return node;
}

static void add_lambda_parameter(Parser *parser, AstFunction *function, const Ast *head) {
    if (head->kind == AST_NAME)
        build_parameter(parser, function, &(AstParameter){.name = head->name});
    else
        parser_error(parser, head->span, "only the names of parameters can stand before `=>`");
}

Ast *build_lambda(Parser *parser, Span span, Ast *first, AstList others, Ast *body) {
    AstFunction *function = build_signature(parser);
    function->signature = (Span){span.source, span.start, body->span.start};
    if (first) add_lambda_parameter(parser, function, first);
    LIST_EACH (other, &others) add_lambda_parameter(parser, function, *other);
    return build_function(parser, AST_LAMBDA, span, function, body);
}

Ast *build_statement(Parser *parser, Ast *block, Ast *statement) {
    if (parser->depth && (statement->kind == AST_PARAM || statement->kind == AST_IMPORT))
        parser_error(parser, statement->span, "`%s` belongs at the top level of a file",
                     statement->kind == AST_PARAM ? "param" : "import");
    else
        APPEND(parser, &block->block.statements, 2, statement);
    return block;
}

Ast *build_declaration(Parser *parser, AstKind kind, Span span, Span doc, Identifier name,
                       Ast *value) {
    Ast *node = build_node(parser, kind, span);
    node->declaration =
        arena_copy(parser->arena, &(Declaration){name, value, .doc = doc}, sizeof(Declaration));
    return node;
}

Ast *build_import(Parser *parser, Span span, Ast *path) {
    Ast *node = build_node(parser, AST_IMPORT, span);
    node->import.path = path;
    return node;
}

// `as` is an ordinary name, so that scripts may go on using it as one.
void build_alias(Parser *parser, Ast *import, Identifier word, Identifier alias) {
    if (strcmp(word.name->text, "as") != 0)
        parser_error(parser, word.span, "expected `as`, a new line or `;`");
    import->import.alias = arena_copy(parser->arena, &alias, sizeof alias);
}

static bool is_assignable(const Ast *target) {
    if (target->kind != AST_POSTFIX) return target->kind == AST_NAME;
    LIST_EACH (suffix, &target->postfix.suffixes)
        if (suffix->kind == SUFFIX_CALL || suffix->kind == SUFFIX_METHOD) return false;
    return target->postfix.first->kind == AST_NAME;
}

Ast *build_assignment(Parser *parser, Span span, Ast *target, Operator op, Ast *value) {
    if (!is_assignable(target)) {
        parser_error(parser, target->span,
                     "only a name, or a part of one such as p.x or xs[i], can be assigned; "
                     "a function is declared with `fn`");
        return value;
    }
    Ast *node = build_node(parser, AST_ASSIGN, span);
    node->assign.op = op;
    node->assign.target = target;
    node->assign.value = value;
    return node;
}

Ast *build_clause(Parser *parser, Ast *loop, Clause clause) {
    if (!loop) loop = build_node(parser, AST_FOR, clause.name.span);
    if (loop->for_loop.clauses.count == PARSE_MAX_NAMES)
        parser_give_up(parser, clause.name.span, "a loop can have at most %d clauses",
                       PARSE_MAX_NAMES);
    APPEND(parser, &loop->for_loop.clauses, 1, clause);
    return loop;
}

Ast *build_branch(Parser *parser, Span span, Ast *node, Ast *condition, Ast *body) {
    if (!node) node = build_node(parser, AST_IF, span);
    node->span = span;
    APPEND(parser, &node->branching.branches, 2, (AstBranch){condition, body});
    return node;
}
