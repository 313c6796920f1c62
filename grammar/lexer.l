/* The scanner. It reports nothing: what is not a token becomes TOKEN_INVALID, with a message that
   gives the sdfc spelling if the hint is a known one, or else NULL. Newlines are no tokens. They
   are noted as the gap before the next token, and src/syntax/parser/tokens.c decides what they mean. */

%option reentrant extra-type="Scanner *"
%option 8bit full ecs never-interactive nodefault warn
%option noinput nounput noyywrap noyyalloc noyyrealloc noyyfree

%top{
#include "syntax/parser/scanner.h"
}

%{
#include "syntax/parser/literals.h"

#define YY_DECL static int scan(Token *token, yyscan_t yyscanner)
#define YY_USER_ACTION                                                                             \
    token->span.start = yyextra->span.start + (uint32_t)(yytext - yyextra->buffer);                \
    token->span.end = token->span.start + (uint32_t)yyleng;

#define OPERATOR(which, kind) token->value.op = OPERATOR_##which; return kind
#define DOCUMENTED(kind) token->value.span = doc; return kind
#define INVALID(message) token->value.text = message; return TOKEN_INVALID
#define GAP(size) if (token->gap < (size)) token->gap = (size)
#define NO_DOC ((Span){token->span.source})

static int indentation(const char *text, int length);
%}

DIGITS    [0-9]+
NUMBER    ({DIGITS}\.?[0-9]*|\.{DIGITS})([eE][-+]?{DIGITS})?
NAME      [A-Za-z_][A-Za-z0-9_]*
HEX       [0-9A-Fa-f]
REST      [^\r\n]*
NEWLINE   \r\n|\r|\n
/* Web pages bring no-break, fixed-width and zero-width spaces. The last is the byte-order mark. */
SPACE     [ \t\f\v]|\xc2\xa0|\xe2\x80[\x80-\x8b\xaf]|\xe2\x81[\x9f\xa0]|\xe3\x80\x80|\xef\xbb\xbf
STRING    \"([^"\\\r\n]|\\[^\r\n])*
COMMENT   "/*"([^*]|\*+[^*/])*\**

%%

%{
    Span doc = NO_DOC;
%}

{SPACE}+  ;
({NEWLINE}){SPACE}* {
    GAP(GAP_NEWLINE);
    yyextra->indent = indentation(yytext, yyleng);
}
(({NEWLINE}){SPACE}*)+ {
    GAP(GAP_BLANK_LINE);
    yyextra->indent = indentation(yytext, yyleng);
    doc = NO_DOC;
}
"///"([^/\r\n]{REST})? {
    // A comment after code on its line is about that code.
    if (token->gap != GAP_NONE) {
        if (!doc.end) doc.start = token->span.start;
        doc.end = token->span.end;
    }
}
"//"{REST}    ;
{COMMENT}"*/" { if (strpbrk(yytext, "\r\n")) GAP(GAP_NEWLINE); }
{COMMENT} {
    token->span.end = token->span.start + 2; INVALID("this comment is never closed with `*/`");
}

let       { DOCUMENTED(TOKEN_LET); }
var       { DOCUMENTED(TOKEN_VAR); }
param     { DOCUMENTED(TOKEN_PARAM); }
fn        { DOCUMENTED(TOKEN_FN); }
import    { return TOKEN_IMPORT; }
for       { return TOKEN_FOR; }
in        { return TOKEN_IN; }
if        { return TOKEN_IF; }
else      { return TOKEN_ELSE; }
return    { return TOKEN_RETURN; }
break     { return TOKEN_BREAK; }
continue  { return TOKEN_CONTINUE; }
while     { return TOKEN_WHILE; }
true      { return TOKEN_TRUE; }
false     { return TOKEN_FALSE; }
none      { return TOKEN_NONE; }

{NAME} {
    token->value.name = names_intern(yyextra->names, yytext, yyleng);
    return TOKEN_NAME;
}
\.{NAME} {
    token->value.name = names_intern(yyextra->names, yytext + 1, yyleng - 1);
    return TOKEN_MEMBER;
}
{NUMBER}(deg)?  { return literal_number(yytext, &token->value); }
#{HEX}{3}       |
#{HEX}{6}       { return literal_color(yytext, &token->value); }
{STRING}\"      { return literal_string(yyextra->names->arena, token->span, &token->value); }

"="   { OPERATOR(ASSIGN, '='); }
"+="  { OPERATOR(ADD, TOKEN_UPDATE); }
"-="  { OPERATOR(SUBTRACT, TOKEN_UPDATE); }
"*="  { OPERATOR(MULTIPLY, TOKEN_UPDATE); }
"/="  { OPERATOR(DIVIDE, TOKEN_UPDATE); }
"||"  { OPERATOR(OR, TOKEN_OR); }
"&&"  { OPERATOR(AND, TOKEN_AND); }
"=="  { OPERATOR(EQUAL, TOKEN_EQUALITY); }
"!="  { OPERATOR(NOT_EQUAL, TOKEN_EQUALITY); }
"<"   { OPERATOR(LESS, TOKEN_ORDER); }
"<="  { OPERATOR(LESS_EQUAL, TOKEN_ORDER); }
">"   { OPERATOR(GREATER, TOKEN_ORDER); }
">="  { OPERATOR(GREATER_EQUAL, TOKEN_ORDER); }
"+"   { OPERATOR(ADD, '+'); }
"-"   { OPERATOR(SUBTRACT, '-'); }
"*"   { OPERATOR(MULTIPLY, '*'); }
"/"   { OPERATOR(DIVIDE, '/'); }
"%"   { OPERATOR(MODULO, '%'); }
"^"   { OPERATOR(POWER, '^'); }
"=>"  { return TOKEN_ARROW; }
"..." { return TOKEN_ELLIPSIS; }
[][(){},;:?!]  { return yytext[0]; }

 /* Mistakes, and hints from other languages and from word processors. */
[0-9]{HEX}{5}           { INVALID("a colour starts with `#`, as in #1a2b3c"); }
{NUMBER}(mm|cm|m|in|px) { INVALID(LITERAL_NO_UNITS); }
{NUMBER}([fFuU]|lf|LF)  { INVALID("a number takes no suffix: write 1.0, not 1.0f"); }
{NUMBER}"rad"           { INVALID("angles are in radians already: leave out `rad`"); }
0[xX]{HEX}+             { INVALID("numbers are decimal, and a colour is written as #ff8800"); }
{DIGITS}\.{NAME} {
    INVALID("put the number in parentheses to call a function on it: (2).sqrt()");
}
{DIGITS}(_{DIGITS})+    { INVALID("a number has no separators: write 1000000 or 1e6"); }
{NUMBER}{NAME} {
    INVALID("only `deg` can follow a number; a product is written as 2 * x");
}
{NUMBER}\xc2[\xb0\xba]  { INVALID("degrees are written as 45deg"); }
{DIGITS},0{DIGITS}      { INVALID("decimals are written with a point: 1.05, not 1,05"); }
{DIGITS}?".."           { INVALID("a range is written as range(from, to)"); }
"." {
    INVALID("a name must follow `.` directly; to go on with a chain, start the next line "
            "with the dot");
}
{STRING}\\?             { INVALID("this string is never closed with `\"` on its line"); }
'[^'\r\n]*'?            { INVALID("strings are written in straight double quotes: \"text\""); }
\xe2\x80[\x98-\x9f] {
    INVALID("this is a curly quote; strings are written in straight quotes: \"text\"");
}
\xe2\x88\x92|\xe2\x80[\x90-\x94] {
    INVALID("this is a Unicode minus or dash; write the plain `-`");
}
\xc3\x97|\xc2\xb7       { INVALID("a product is written with `*`"); }
\xe2\x89[\xa0\xa4\xa5]  { INVALID("comparisons are written as `!=`, `<=` and `>=`"); }
\xcf\x80                { INVALID("this number is written as `pi`"); }
#(define|undef|version|extension|pragma|if|ifdef|ifndef|elif|else|endif)([ \t]{REST})? {
    INVALID("there is no preprocessor: write `let name = value` or `fn name(x) = value`");
}
#include{REST}          { INVALID("another file is brought in with: import \"file.sdf\""); }
#[A-Za-z0-9_]+ {
    INVALID("a colour has 3 or 6 hex digits, as in #f80 or #ff8800; a comment starts with `//`");
}
#([^A-Za-z0-9_\r\n]{REST})?  { INVALID("a comment starts with `//`, not `#`"); }
"*/"/[^/*]              { INVALID("this `*/` closes no comment; comments do not nest"); }
"```"{REST} {
    INVALID("this line is Markdown's fence around the script; leave it out");
}
"**"|\xc2[\xb2\xb3]     { INVALID("a power is written with `^`, as in x^2"); }
"++"                    { INVALID("there is no `++`: write `+= 1`"); }
"--"/[ \t]*([;)}\r\n]|"//")  { INVALID("there is no `--`: write `-= 1`"); }
[%^]= {
    INVALID("only `+=`, `-=`, `*=` and `/=` update a name: write it out, as in x = x % 2");
}
[=!]==                  { INVALID("values are compared with `==` and `!=`"); }
"->" {
    INVALID("a function is written as `p => value`, and states no result type");
}
[&|]/[ \t]*[0-9] {
    INVALID("there are no operations on bits: `a & 1` is `a % 2`, and `a | 0` is `trunc(a)`");
}
[&|] {
    INVALID("conditions are joined with `&&` and `||`, and shapes with intersection() and union(); "
            "there are no operations on bits");
}
"<<"|">>"|"~"           { INVALID("there are no operations on bits; hash() makes random numbers"); }
\\ {
    INVALID("there is no `\\`: a statement goes on after an operator, or before a dot");
}
\x1b\[[0-9;]*m          { INVALID("this is a terminal's colour code; leave it out"); }
[\xc2-\xf4][\x80-\xbf]{1,3}|.  { INVALID(NULL); }

<<EOF>> {
    token->span.start = token->span.end = yyextra->span.end;
    return TOKEN_YYEOF;
}

%%

static int indentation(const char *text, int length) {
    int count = 0;
    while (text[length - count - 1] != '\n' && text[length - count - 1] != '\r') count++;
    return count;
}

void *yyalloc(size_t size, yyscan_t yyscanner __attribute__((unused))) {
    return memory_resize(NULL, size);
}

void *yyrealloc(void *memory, size_t size, yyscan_t yyscanner __attribute__((unused))) {
    return memory_resize(memory, size);
}

void yyfree(void *memory, yyscan_t yyscanner __attribute__((unused))) {
    free(memory);
}

// flex writes into its buffer, and wants two NULs after it. At any other NUL it scans the token
// again from its start, which takes quadratic time, so those become another control character.
static char *copy_text(Span span) {
    size_t size = (size_t)span_length(span);
    char *copy = memcpy(memory_resize(NULL, size + 2), span_text(span), size);
    for (char *nul = copy; (nul = memchr(nul, '\0', size - (size_t)(nul - copy)));) *nul = '\1';
    copy[size] = copy[size + 1] = '\0';
    return copy;
}

void scanner_open(Scanner *scanner, Span span, Names *names) {
    *scanner = (Scanner){.span = span, .names = names, .buffer = copy_text(span), .is_fresh = true};
    yylex_init_extra(scanner, &scanner->flex);
    yy_scan_buffer(scanner->buffer, (size_t)span_length(span) + 2, scanner->flex);
}

void scanner_next(Scanner *scanner, Token *token) {
    token->gap = scanner->is_fresh ? GAP_NEWLINE : GAP_NONE;
    token->span.source = scanner->span.source;
    token->kind = scan(token, scanner->flex);
    token->indent = scanner->indent;
    scanner->is_fresh = false;
}

void scanner_close(Scanner *scanner) {
    yylex_destroy(scanner->flex);
    free(scanner->buffer);
    (void)yy_fatal_error;
}
