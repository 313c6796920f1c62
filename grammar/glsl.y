// The grammar of GLSL. It accepts a little more than the language, and leaves the rest to
// src/glsl/check: a type is any postfix expression, so no name has to be looked up while parsing.

%require "3.6"
%define api.pure full
%define api.prefix {glsl_yy}
%define api.token.prefix {GT_}
%define api.value.type union
%define api.location.type {Span}
%define parse.error custom
%define parse.lac full
%define parse.lac.es-capacity-initial {10000}
%expect 0
%locations
%param {GlslParser *parser}

%code requires {
#include "glsl/parse/parse.h"
}

%code provides {
int glsl_yylex(GLSL_YYSTYPE *value, Span *span, GlslParser *parser);
_Noreturn void glsl_yyerror(const Span *span, GlslParser *parser, const char *message);
_Noreturn void glsl_refuse_token(GlslParser *parser, bool may_end_statement);
}

%code {
// An error leaves by a long jump, so the stacks start at full size and are never allocated.
#define YYINITDEPTH 10000

#define YYLLOC_DEFAULT(current, rhs, count)                                                        \
    ((current) = (count) ? span_through(YYRHSLOC(rhs, 1), YYRHSLOC(rhs, count)) : YYRHSLOC(rhs, 0))

#define UNIT parser->unit
#define STATEMENT(...) tree_statement(UNIT, (GlslStatement){__VA_ARGS__})
#define BINARY(span, a, op, b) tree_operator(UNIT, GLSL_BINARY, (GlslOperator)(op), span, a, b)
#define UNARY(span, op, a) tree_operator(UNIT, GLSL_UNARY, (GlslOperator)(op), span, a, NULL)
}

%token END 0
%token START_FILE START_BODY START_EXPRESSION STRAY
%token IF ELSE FOR WHILE DO SWITCH CASE DEFAULT RETURN STRUCT
%token <const Name *> NAME
%token <GlslExpression *> LITERAL
%token <GlslTokens> BODY
%token <int> QUALIFIER JUMP STEP UPDATE
%token <int> OR XOR AND BIT_OR BIT_XOR BIT_AND EQUALITY ORDER SHIFT SUM PRODUCT

%type <int> qualifiers
%type <GlslExpression *> name postfix unary binary assignment expression maybe_expression arguments
%type <GlslExpression *> type declarator initializer initializers
%type <GlslStatement *> items item head parameters parameter full_type variables declaration members
%type <GlslStatement *> block statements statement simple condition

%precedence THEN
%precedence ELSE
%left OR
%left XOR
%left AND
%left BIT_OR
%left BIT_XOR
%left BIT_AND
%left EQUALITY
%left ORDER
%left SHIFT
%left SUM
%left PRODUCT

%%

start
    : START_FILE items { parser->statement = $2; }
    | START_BODY block { parser->statement = $2; }
    | START_EXPRESSION assignment { parser->expression = $2; }
    ;

items
    : %empty { $$ = tree_item(UNIT, NULL, NULL); }
    | items item { $$ = tree_item(UNIT, $1, $2); }
    ;

item
    : declaration
    | head ';' { $$ = $1; $$->span = @$; $$->is_prototype = true; }
    | head BODY { $$ = $1; $$->span = @$; $$->function->tokens = $2; }
    | qualifiers name '{' members '}' ';' {
        $4->span = @$;
        $$ = STATEMENT(GLSL_INTERFACE, @$, .expression = $2, .body = $4, .qualifiers = $1);
    }
    | qualifiers name '{' members '}' declarator ';' {
        GlslExpression *type = tree_struct(UNIT, @2, NULL, $4);
        $$ = STATEMENT(GLSL_DECLARATION, @$, .expression = type, .qualifiers = $1);
        tree_variable(UNIT, $$, $6, NULL);
        (void)$2;
    }
    | qualifiers ';' { $$ = NULL; (void)$1; }
    | ';' { $$ = NULL; }
    ;

head
    : full_type name '(' ')' { $$ = tree_function(UNIT, @$, $1, $2, STATEMENT(GLSL_BLOCK)); }
    | full_type name '(' parameters ')' { $$ = tree_function(UNIT, @$, $1, $2, $4); }
    ;

parameters
    : parameter { $$ = tree_item(UNIT, NULL, $1); }
    | parameters ',' parameter { $$ = tree_item(UNIT, $1, $3); }
    ;

parameter
    : full_type { $$ = tree_variable(UNIT, $1, NULL, NULL); }
    | full_type declarator { $$ = tree_variable(UNIT, $1, $2, NULL); }
    ;

qualifiers
    : QUALIFIER
    | qualifiers QUALIFIER { $$ = $1 | $2; }
    ;

type
    : postfix
    | STRUCT NAME '{' members '}' { $$ = tree_struct(UNIT, @$, $2, $4); }
    | STRUCT '{' members '}' { $$ = tree_struct(UNIT, @$, NULL, $3); }
    ;

members
    : declaration { $$ = tree_item(UNIT, NULL, $1); }
    | members declaration { $$ = tree_item(UNIT, $1, $2); }
    ;

full_type
    : type { $$ = STATEMENT(GLSL_DECLARATION, @$, .expression = $1); }
    | qualifiers type { $$ = STATEMENT(GLSL_DECLARATION, @$, .expression = $2, .qualifiers = $1); }
    ;

declaration
    : variables ';' { $$ = $1; $$->span = @$; }
    | STRUCT NAME '{' members '}' ';' {
        $$ = STATEMENT(GLSL_DECLARATION, @$, .expression = tree_struct(UNIT, @$, $2, $4));
    }
    ;

variables
    : full_type declarator { $$ = tree_variable(UNIT, $1, $2, NULL); }
    | full_type declarator '=' initializer { $$ = tree_variable(UNIT, $1, $2, $4); }
    | variables ',' declarator { $$ = tree_variable(UNIT, $1, $3, NULL); }
    | variables ',' declarator '=' initializer { $$ = tree_variable(UNIT, $1, $3, $5); }
    ;

declarator
    : name
    | declarator '[' maybe_expression ']' { $$ = tree_expression(UNIT, GLSL_INDEX, @$, $1, $3); }
    ;

initializer
    : assignment
    | '{' initializers '}' { $$ = $2; $$->span = @$; }
    | '{' initializers ',' '}' { $$ = $2; $$->span = @$; }
    ;

initializers
    : initializer { $$ = tree_expression(UNIT, GLSL_BRACES, @$, $1, NULL); }
    | initializers ',' initializer { $$ = tree_argument(UNIT, $1, $3); }
    ;

block
    : '{' statements '}' { $$ = $2; $$->span = @$; }
    ;

statements
    : %empty { $$ = tree_item(UNIT, NULL, NULL); }
    | statements statement { $$ = tree_item(UNIT, $1, $2); }
    ;

simple
    : declaration
    | maybe_expression ';' { $$ = STATEMENT(GLSL_EXPRESSION, $1 ? @$ : @2, .expression = $1); }
    ;

condition
    : full_type name '=' initializer { $$ = tree_variable(UNIT, $1, $2, $4); $$->span = @$; }
    ;

statement
    : simple
    | block
    | IF '(' expression ')' statement %prec THEN {
        $$ = STATEMENT(GLSL_IF, @$, .expression = $3, .body = $5);
    }
    | IF '(' expression ')' statement ELSE statement {
        $$ = STATEMENT(GLSL_IF, @$, .expression = $3, .body = $5, .otherwise = $7);
    }
    | FOR '(' simple maybe_expression ';' maybe_expression ')' statement {
        $$ = STATEMENT(GLSL_WHILE, @$, .start = $3, .expression = $4, .step = $6, .body = $8);
    }
    | FOR '(' simple condition ';' maybe_expression ')' statement {
        GlslStatement *body = tree_tested_body(UNIT, $4, $8);
        $$ = STATEMENT(GLSL_WHILE, @$, .start = $3, .step = $6, .body = body);
    }
    | WHILE '(' condition ')' statement {
        $$ = STATEMENT(GLSL_WHILE, @$, .body = tree_tested_body(UNIT, $3, $5));
    }
    | WHILE '(' expression ')' statement {
        $$ = STATEMENT(GLSL_WHILE, @$, .expression = $3, .body = $5);
    }
    | DO statement WHILE '(' expression ')' ';' {
        $$ = STATEMENT(GLSL_DO, @$, .expression = $5, .body = $2);
    }
    | SWITCH '(' expression ')' block {
        $$ = STATEMENT(GLSL_SWITCH, @$, .expression = $3, .body = $5);
    }
    | CASE expression ':' { $$ = STATEMENT(GLSL_CASE, @$, .expression = $2); }
    | DEFAULT ':' { $$ = STATEMENT(GLSL_CASE, @$); }
    | RETURN maybe_expression ';' { $$ = STATEMENT(GLSL_RETURN, @$, .expression = $2); }
    | JUMP ';' { $$ = STATEMENT((GlslStatementKind)$1, @$); }
    ;

maybe_expression
    : %empty { $$ = NULL; }
    | expression
    ;

expression
    : assignment
    | expression ',' assignment { $$ = tree_expression(UNIT, GLSL_SEQUENCE, @$, $1, $3); }
    ;

assignment
    : binary
    | binary '?' expression ':' assignment {
        $$ = tree_argument(UNIT, tree_expression(UNIT, GLSL_CHOICE, @$, $1, $3), $5);
    }
    | unary '=' assignment { $$ = tree_expression(UNIT, GLSL_ASSIGN, @$, $1, $3); }
    | unary UPDATE assignment {
        $$ = tree_operator(UNIT, GLSL_ASSIGN, (GlslOperator)$2, @$, $1, $3);
    }
    ;

binary
    : unary
    | binary OR binary { $$ = BINARY(@$, $1, $2, $3); }
    | binary XOR binary { $$ = BINARY(@$, $1, $2, $3); }
    | binary AND binary { $$ = BINARY(@$, $1, $2, $3); }
    | binary BIT_OR binary { $$ = BINARY(@$, $1, $2, $3); }
    | binary BIT_XOR binary { $$ = BINARY(@$, $1, $2, $3); }
    | binary BIT_AND binary { $$ = BINARY(@$, $1, $2, $3); }
    | binary EQUALITY binary { $$ = BINARY(@$, $1, $2, $3); }
    | binary ORDER binary { $$ = BINARY(@$, $1, $2, $3); }
    | binary SHIFT binary { $$ = BINARY(@$, $1, $2, $3); }
    | binary SUM binary { $$ = BINARY(@$, $1, $2, $3); }
    | binary PRODUCT binary { $$ = BINARY(@$, $1, $2, $3); }
    ;

unary
    : postfix
    | SUM unary { $$ = $1 == GLSL_ADD ? $2 : UNARY(@$, $1, $2); }
    | '!' unary { $$ = UNARY(@$, GLSL_NOT, $2); }
    | '~' unary { $$ = UNARY(@$, GLSL_BIT_NOT, $2); }
    | STEP unary { $$ = tree_increment(UNIT, (GlslOperator)$1, @$, $2, false); }
    ;

postfix
    : name
    | LITERAL
    | '(' expression ')' { $$ = $2; }
    | postfix '[' maybe_expression ']' { $$ = tree_expression(UNIT, GLSL_INDEX, @$, $1, $3); }
    | postfix '(' ')' { $$ = tree_call(UNIT, @$, $1, NULL); }
    | postfix '(' arguments ')' { $$ = tree_call(UNIT, @$, $1, $3); }
    | postfix '.' NAME { $$ = tree_named(UNIT, GLSL_MEMBER, @$, $3, $1); }
    | postfix STEP { $$ = tree_increment(UNIT, (GlslOperator)$2, @$, $1, true); }
    ;

arguments
    : assignment { $$ = tree_expression(UNIT, GLSL_CALL, @$, $1, NULL); }
    | arguments ',' assignment { $$ = tree_argument(UNIT, $1, $3); }
    ;

name
    : NAME { $$ = tree_named(UNIT, GLSL_NAME, @$, $1, NULL); }
    ;

%%

static int yyreport_syntax_error(const yypcontext_t *context, GlslParser *parser) {
    yysymbol_kind_t expected[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, expected, YYNTOKENS);
    bool may_end_statement = false;
    for (int i = 0; i < count; i++) may_end_statement |= expected[i] == YYTRANSLATE(';');
    glsl_refuse_token(parser, may_end_statement);
}
