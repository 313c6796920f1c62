// The built-ins that read tables; see library/core/data.sdf. A mistake in a file is reported at its
// own line there.
#pragma once

#include "script/eval/eval.h"

BuiltinFunction data_read_csv, data_read_json;

// The file that a script names, as UTF-8 with no byte-order mark.
const Source *data_read_text(Eval *eval, Value file, Value encoding);

// A cell's text, without its quotes or the spaces around it.
typedef struct {
    const char *text;
    Span span;
} Cell;

typedef LIST(Cell) Row;
typedef LIST(Row) Rows;

// Splits CSV into the rows that hold anything. With a separator of 0 it finds one. The rows lie in
// scratch memory, and end at their last cell that is not empty.
Rows csv_split(Eval *eval, const Source *source, char separator);

// Reads a number with this decimal mark, which may have its digits grouped in threes.
bool csv_number(const char *text, char decimal, double *number);
