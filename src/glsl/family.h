// Rows of operands that can share one piece of code. Rows are of one *family* if their formulas
// differ in nothing but their numbers. What differs goes into a table, and the rest into the code.
#pragma once

#include "glsl/printer.h"
#include "glsl/tidy.h"

typedef LIST(uint32_t) Words;

// Rows with different keys are never of one family.
typedef struct {
    uint64_t key;
    const Operand *operands;
    int count;
} Row;

// One number of each row of a family.
typedef struct {
    enum { COLUMN_CONSTANT, COLUMN_COPY, COLUMN_WIDE, COLUMN_NARROW } kind;
    int place;         // The column that it copies, or where it is stored, in 16-bit halves.
    double base, step; // The value is base + step * (the number that is stored or copied).
} Column;

typedef struct {
    LIST(int) members; // Rows, by their index.
    Column *columns;
    int column_count;
} Family;

typedef struct {
    const Row *rows;
    const double **numbers; // For each row.
    int *family_of;         // For each row.
    LIST(Family) families;
    int first_word, word_count; // The 32-bit words that it takes in each row of the table.
} Grouping;

// Without a table, only equal rows share a family.
Grouping family_group(Arena *arena, const Row *rows, int count, bool has_table, int first_word);

// Stores a row in its own row of the table, which starts as zeros.
void family_pack(const Grouping *grouping, int row, uint32_t *words);

// The family's operands as formulas. `source` is the text of the table's row, as an array of uvec4.
// Formulas from inside a function need its inputs.
const Node **family_operands(const Grouping *grouping, const Family *family, Tidy *tidy,
                             Block *block, const char *source, const Node *const *inputs);

// Writes the statements for one family, which must end by returning.
typedef void FamilyWriter(void *context, const Family *family, Block *block);

// Writes a choice among the families. The selector is a family's index, or a row's if `by_row`.
void family_switch(const Grouping *grouping, Block *block, const char *selector, bool by_row,
                   FamilyWriter *write, void *context);
