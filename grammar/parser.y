/* The grammar. It is LALR(1) because it accepts a little too much: any expression as the head of a
   lambda or the target of an assignment, and a block after any operand. The functions in
   src/syntax/parser/build.c make the nodes and refuse the excess. It knows nothing of newlines either:
   src/syntax/parser/tokens.c puts an END after every statement. */

%require "3.6"
%expect 0
%define api.pure full
%define api.token.prefix {TOKEN_}
%define api.location.type {Span}
%define parse.error custom
%locations
%param {Parser *parser}

%code requires {
#include "syntax/ast.h"

typedef struct Parser Parser;
}

%code {
#include "syntax/parser/build.h"
#include "syntax/parser/errors.h"
#include "syntax/parser/tokens.h"

// A tree is no deeper than the parser's stack was, but for two levels to a bracket.
#define YYMAXDEPTH (AST_MAX_DEPTH - 2 * PARSE_MAX_NESTING)
#define YYLLOC_DEFAULT(span, parts, count)                                                         \
    ((span) = (parts)[count], (span).start = (count) ? (parts)[1].start : (span).end)

#define yylex tokens_next
// Syntax errors go to yyreport_syntax_error, which leaves only a full stack.
#define yyerror(span, parser, message) \
    parser_give_up(parser, *(span), "operators are nested too deeply")
}

%union {
    double number;
    uint32_t color;
    const char *text;
    const Name *name;
    Operator op;
    Span span;
    Ast *node;
    AstList nodes;
    Argument argument;
    ArgumentList arguments;
    AstFunction *function;
    AstParameter *parameter;
}

%token <number> NUMBER
%token <color> COLOR
%token <text> STRING INVALID
%token <name> NAME MEMBER
%token <op> '=' UPDATE OR AND EQUALITY ORDER '+' '-' '*' '/' '%' '^'
%token ARROW ELLIPSIS END ';'
%token <span> LET VAR PARAM FN
%token IMPORT FOR IN IF ELSE RETURN BREAK CONTINUE WHILE TRUE FALSE NONE

%type <node> statements simple compound block branches condition loop clauses
%type <node> expression body operation postfix primary item item_body
%type <nodes> expressions some_expressions items some_items
%type <argument> argument
%type <arguments> arguments some_arguments
%type <function> signature parameters some_parameters
%type <parameter> parameter typed_name

%precedence THEN
%precedence ELSE
%left OR
%left AND
%left EQUALITY
%left ORDER
%left '+' '-'
%left '*' '/' '%'
%precedence UNARY
%right '^'

%initial-action { @$ = (Span){parser->scanner.span.source}; }

%%

file: statements { parser->file->block = $1->block; (void)yynerrs; }

statements:
  %empty                { $$ = build_node(parser, AST_BLOCK, @$); }
| statements END
| statements simple END { $$ = build_statement(parser, $1, $2); }
| statements compound   { $$ = build_statement(parser, $1, $2); }
| statements error END  { $$ = $1; yyerrok; }

block: '{' statements '}' { $$ = $2; $$->span = @$; }

simple:
  expression
| LET NAME '=' expression {
    $$ = build_declaration(parser, AST_LET, @$, $1, (Identifier){$2, @2}, $4);
  }
| VAR NAME '=' expression {
    $$ = build_declaration(parser, AST_VAR, @$, $1, (Identifier){$2, @2}, $4);
  }
| PARAM NAME '=' expression {
    $$ = build_declaration(parser, AST_PARAM, @$, $1, (Identifier){$2, @2}, $4);
  }
| PARAM NAME '=' expression IN expression {
    $$ = build_declaration(parser, AST_PARAM, @$, $1, (Identifier){$2, @2}, $4);
    $$->declaration->range = $6;
  }
| FN signature '=' expression { $2->doc = $1; $$ = build_function(parser, AST_FN, @$, $2, $4); }
| postfix '=' expression      { $$ = build_assignment(parser, @$, $1, $2, $3); }
| postfix UPDATE expression   { $$ = build_assignment(parser, @$, $1, $2, $3); }
| IMPORT STRING               { $$ = build_import(parser, @$, build_string(parser, @2, $2)); }
| IMPORT STRING NAME NAME {
    $$ = build_import(parser, @$, build_string(parser, @2, $2));
    build_alias(parser, $$, (Identifier){$3, @3}, (Identifier){$4, @4});
  }
| RETURN expression           { $$ = build_unary(parser, AST_RETURN, @$, $2); }
| BREAK                       { $$ = build_node(parser, AST_BREAK, @$); }
| CONTINUE                    { $$ = build_node(parser, AST_CONTINUE, @$); }

compound:
  FN signature block    { $2->doc = $1; $$ = build_function(parser, AST_FN, @$, $2, $3); }
| loop block            { $$ = $1; $$->span = @$; $$->for_loop.body = $2; }
| WHILE condition block {
    $$ = build_node(parser, AST_WHILE, @$);
    $$->while_loop = (AstBranch){$2, $3};
  }
| branches
| branches ELSE block   { $$ = build_branch(parser, @$, $1, NULL, $3); }

branches:
  IF condition block               { $$ = build_branch(parser, @$, NULL, $2, $3); }
| branches ELSE IF condition block { $$ = build_branch(parser, @$, $1, $4, $5); }

condition: '(' expression ')' { $$ = $2; }

loop: FOR '(' clauses comma ')' { $$ = $3; }

clauses:
  NAME IN expression             { $$ = build_clause(parser, NULL, (Clause){{$1, @1}, $3}); }
| clauses ',' NAME IN expression { $$ = build_clause(parser, $1, (Clause){{$3, @3}, $5}); }

comma: %empty | ','

signature: NAME '(' parameters ')' { $$ = $3; $$->name = (Identifier){$1, @1}; $$->signature = @$; }

parameters:
  %empty { $$ = build_signature(parser); }
| some_parameters comma

some_parameters:
  parameter {
    $$ = build_parameter(parser, build_signature(parser), $1);
  }
| some_parameters ',' parameter         { $$ = build_parameter(parser, $1, $3); }
| '*' ',' parameter {
    $3->is_named_only = true;
    $$ = build_parameter(parser, build_signature(parser), $3);
  }
| some_parameters ',' '*' ',' parameter {
    $5->is_named_only = true;
    $$ = build_parameter(parser, $1, $5);
  }

parameter:
  typed_name
| typed_name '=' expression { $$ = $1; $$->fallback = $3; }
| typed_name ELLIPSIS       { $$ = $1; $$->is_rest = true; }

typed_name:
  NAME          { $$ = build_typed_name(parser, (Identifier){$1, @1}, (Identifier){0}); }
| NAME ':' NAME { $$ = build_typed_name(parser, (Identifier){$1, @1}, (Identifier){$3, @3}); }

expression:
  operation
| operation '?' expression ':' expression { $$ = build_conditional(parser, @$, $1, $3, $5); }
| NAME ARROW body {
    $$ = build_lambda(parser, @$, build_name(parser, @1, $1), (AstList){0}, $3);
  }
| '(' ')' ARROW body                      { $$ = build_lambda(parser, @$, NULL, (AstList){0}, $4); }
| '(' expression ')' ARROW body           { $$ = build_lambda(parser, @$, $2, (AstList){0}, $5); }
| '(' expression ',' expressions ')' ARROW body { $$ = build_lambda(parser, @$, $2, $4, $7); }

body: expression | block

expressions:
  %empty { $$ = (AstList){0}; }
| some_expressions comma

some_expressions:
  expression                      { $$ = build_item(parser, (AstList){0}, $1); }
| some_expressions ',' expression { $$ = build_item(parser, $1, $3); }

operation:
  postfix
| operation OR operation       { $$ = build_binary(parser, @$, $1, (Term){$2, @2, $3}); }
| operation AND operation      { $$ = build_binary(parser, @$, $1, (Term){$2, @2, $3}); }
| operation EQUALITY operation { $$ = build_binary(parser, @$, $1, (Term){$2, @2, $3}); }
| operation ORDER operation    { $$ = build_binary(parser, @$, $1, (Term){$2, @2, $3}); }
| operation '+' operation      { $$ = build_binary(parser, @$, $1, (Term){$2, @2, $3}); }
| operation '-' operation      { $$ = build_binary(parser, @$, $1, (Term){$2, @2, $3}); }
| operation '*' operation      { $$ = build_binary(parser, @$, $1, (Term){$2, @2, $3}); }
| operation '/' operation      { $$ = build_binary(parser, @$, $1, (Term){$2, @2, $3}); }
| operation '%' operation      { $$ = build_binary(parser, @$, $1, (Term){$2, @2, $3}); }
| operation '^' operation      { $$ = build_binary(parser, @$, $1, (Term){$2, @2, $3}); }
| '-' operation %prec UNARY    { $$ = build_unary(parser, AST_NEGATE, @$, $2); }
| '!' operation %prec UNARY    { $$ = build_unary(parser, AST_NOT, @$, $2); }

postfix:
  primary
| postfix MEMBER             { $$ = build_member(parser, $1, @2, $2); }
| postfix '[' expression ']' {
    $$ = build_index(parser, $1, (Span){@2.source, @2.start, @4.end}, $3);
  }
| postfix '(' arguments ')' {
    $$ = build_call(parser, $1, (Span){@2.source, @2.start, @4.end}, $3);
  }
| postfix block              { $$ = build_trailing_block(parser, $1, $2); }

arguments:
  %empty { $$ = (ArgumentList){0}; }
| some_arguments comma

some_arguments:
  argument                    { $$ = build_argument(parser, (ArgumentList){0}, $1); }
| some_arguments ',' argument { $$ = build_argument(parser, $1, $3); }

argument:
  expression          { $$ = (Argument){NULL, $1}; }
| NAME ':' expression { $$ = (Argument){build_label(parser, @1, $1), $3}; }

primary:
  NAME               { $$ = build_name(parser, @$, $1); }
| NUMBER             { $$ = build_node(parser, AST_NUMBER, @$); $$->number = $1; }
| COLOR              { $$ = build_node(parser, AST_COLOR, @$); $$->color = $1; }
| STRING             { $$ = build_string(parser, @$, $1); }
| TRUE               { $$ = build_node(parser, AST_BOOL, @$); $$->boolean = true; }
| FALSE              { $$ = build_node(parser, AST_BOOL, @$); }
| NONE               { $$ = build_node(parser, AST_NONE, @$); }
| '(' expression ')' { $$ = $2; $$->span = @$; $$->is_parenthesized = true; }
| '[' items ']'      { $$ = build_node(parser, AST_LIST, @$); $$->items = $2; }

items:
  %empty { $$ = (AstList){0}; }
| some_items comma

some_items:
  item                { $$ = build_item(parser, (AstList){0}, $1); }
| some_items ',' item { $$ = build_item(parser, $1, $3); }

item:
  expression
| loop item_body                    { $$ = $1; $$->span = @$; $$->for_loop.body = $2; }
| IF condition item_body %prec THEN { $$ = build_branch(parser, @$, NULL, $2, $3); }
| IF condition item_body ELSE item_body {
    $$ = build_branch(parser, @$, build_branch(parser, @$, NULL, $2, $3), NULL, $5);
  }

item_body: item | block

%%

static int yyreport_syntax_error(const yypcontext_t *context, Parser *parser) {
    yysymbol_kind_t symbols[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, symbols, YYNTOKENS);
    Expected expected = {0};
    for (int kind = 0; kind < COUNT_OF(expected.kinds); kind++)
        for (int i = 0; i < count; i++) expected.kinds[kind] |= YYTRANSLATE(kind) == symbols[i];

    bool is_unclosed = tokens_is_unclosed(parser);
    errors_report(parser, &expected, is_unclosed);
    tokens_abandon_statement(parser, is_unclosed);
    return 0;
}
