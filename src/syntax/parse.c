// Sets up the scanner and the grammar for one parse, and keeps the count of its errors.
#include "syntax/parse.h"

#include "syntax/parser/build.h"
#include "syntax/parser/errors.h"

bool parser_error(Parser *parser, Span span, const char *format, ...) {
    if (parser->has_stopped) return false;
    if (++parser->error_count > PARSE_MAX_ERRORS) {
        parser_give_up(parser, span, "too many errors; stopping here");
        return false;
    }
    va_list arguments;
    va_start(arguments, format);
    diagnostics_vreport(parser->diagnostics, SEVERITY_ERROR, span, format, arguments);
    va_end(arguments);
    return true;
}

void parser_give_up(Parser *parser, Span span, const char *format, ...) {
    if (parser->has_stopped) return;
    parser->has_stopped = true;
    va_list arguments;
    va_start(arguments, format);
    diagnostics_vreport(parser->diagnostics, SEVERITY_ERROR, span, format, arguments);
    va_end(arguments);
}

Ast *parse_span(Span span, Names *names, Diagnostics *diagnostics) {
    Bracket brackets[1 + PARSE_MAX_NESTING];
    brackets[0] = (Bracket){.kind = '{'};
    Parser parser = {
        .arena = names->arena,
        .diagnostics = diagnostics,
        .current = {.kind = TOKEN_END, .span = {span.source, span.start, span.start}},
        .brackets = brackets,
    };
    parser.file = build_node(&parser, AST_BLOCK, span);
    scanner_open(&parser.scanner, span, names);
    yyparse(&parser);
    scanner_close(&parser.scanner);
    return parser.file;
}

Ast *parse_source(const Source *source, Names *names, Diagnostics *diagnostics) {
    Span whole = {source, 0, source->size};
    const char *other_format = errors_other_format(source);
    if (!other_format) return parse_span(whole, names, diagnostics);

    // The guess may be wrong, so it counts only if the text is no script.
    Diagnostics unwanted = {.arena = names->arena};
    Ast *file = parse_span(whole, names, &unwanted);
    if (unwanted.error_count)
        diagnostics_report(diagnostics, SEVERITY_ERROR, (Span){source}, "%s", other_format);
    return file;
}
