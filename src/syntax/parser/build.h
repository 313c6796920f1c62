// The actions of the grammar. One that adds to a node or a list returns it; NULL starts a new node.
#pragma once

#include "syntax/parser/parser_state.h"

Ast *build_node(Parser *parser, AstKind kind, Span span);
Ast *build_name(Parser *parser, Span span, const Name *name);
Ast *build_string(Parser *parser, Span span, const char *text);
AstList build_item(Parser *parser, AstList items, Ast *item);
Ast *build_unary(Parser *parser, AstKind kind, Span span, Ast *operand);
Ast *build_binary(Parser *parser, Span span, Ast *left, Term term);
Ast *build_conditional(Parser *parser, Span span, Ast *condition, Ast *then, Ast *otherwise);

Ast *build_member(Parser *parser, Ast *operand, Span span, const Name *name);
Ast *build_index(Parser *parser, Ast *operand, Span span, Ast *index);
Ast *build_call(Parser *parser, Ast *operand, Span span, ArgumentList arguments);
Ast *build_trailing_block(Parser *parser, Ast *operand, Ast *block);
Identifier *build_label(Parser *parser, Span span, const Name *name);
ArgumentList build_argument(Parser *parser, ArgumentList arguments, Argument argument);

AstFunction *build_signature(Parser *parser);
AstParameter *build_typed_name(Parser *parser, Identifier name, Identifier type);
AstFunction *build_parameter(Parser *parser, AstFunction *function, AstParameter *parameter);
Ast *build_function(Parser *parser, AstKind kind, Span span, AstFunction *function, Ast *body);
Ast *build_lambda(Parser *parser, Span span, Ast *first, AstList others, Ast *body);

Ast *build_statement(Parser *parser, Ast *block, Ast *statement);
Ast *build_declaration(Parser *parser, AstKind kind, Span span, Span doc, Identifier name,
                       Ast *value);
Ast *build_import(Parser *parser, Span span, Ast *path);
void build_alias(Parser *parser, Ast *import, Identifier word, Identifier alias);
Ast *build_assignment(Parser *parser, Span span, Ast *target, Operator op, Ast *value);
Ast *build_clause(Parser *parser, Ast *loop, Clause clause);
Ast *build_branch(Parser *parser, Span span, Ast *node, Ast *condition, Ast *body);
