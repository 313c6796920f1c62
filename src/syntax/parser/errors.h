// The wording of syntax errors.
#pragma once

#include "syntax/parser/hints.h"

// Reports that the parser's current token does not fit.
void errors_report(Parser *parser, const Expected *expected, bool is_unclosed);

// Reports that the text ends inside a bracket, and stops the parser.
void errors_report_cut_off(Parser *parser);

// Reports a positional argument after a named one.
void errors_report_late_argument(Parser *parser, Span span);

// What to say in place of syntax errors if the file looks like no script at all, or else NULL.
const char *errors_other_format(const Source *source);
