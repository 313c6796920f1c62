// Rows of operands that can share one piece of code. Rows are of one *family* if their formulas
// differ in nothing but their numbers. What differs goes into a table, and the rest into the code.
#pragma once

#include "shader/print/printer.h"
#include "shader/print/specialize.h"

typedef LIST(uint32_t) Words;

// Rows with different keys are never of one family.
typedef struct {
    uint64_t key;
    const Operand *operands;
    int count;
} Row;

// One number of each row of a family. It is stored as a float, or as a count of steps in few bits.
typedef struct {
    enum { COLUMN_CONSTANT, COLUMN_COPY, COLUMN_FLOAT, COLUMN_STEPS } kind;
    int original;        // The column that it copies.
    int first_bit, bits; // Where a row holds it.
    double base, step;   // The value is base + step * (the number that is stored or copied).
} Column;

// Several groupings can share one row.
typedef struct {
    LIST(int) taken; // How many bits, in each 32-bit word.
    bool is_rough;   // Numbers may be rounded to 16 bits over the range of their column.
} RowPlan;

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
} Grouping;

// Adds the columns to the plan. With none there is no table, and only equal rows share a family.
Grouping family_group(Arena *arena, const Row *rows, int count, RowPlan *plan);

// The length of a row, in uvec4.
static inline int family_stride(const RowPlan *plan) {
    return plan->taken.count > 0 ? (plan->taken.count + 3) / 4 : 1;
}

// Stores a row in its own row of the table, which starts as zeros.
void family_pack(const Grouping *grouping, int row, uint32_t *words);

// The family's operands as formulas. `source` is the text of the table's row, as an array of uvec4.
// Formulas from inside a function need its inputs.
const Node **family_operands(const Grouping *grouping, const Family *family, Tidy *tidy,
                             Block *block, const char *source, const Node *const *inputs);

// The same for one operand that is a whole number in a grouping of one family, as GLSL's `int`.
const char *family_integer(const Grouping *grouping, int operand, Tidy *tidy, Block *block,
                           const char *source);

// Writes the statements for one family, and gives the expression for its result.
typedef const char *FamilyWriter(void *context, const Family *family, Block *block);

typedef struct {
    const Grouping *grouping;
    const char *type; // Of the result.
    FamilyWriter *write;
    void *context;
} FamilyChoice;

// These return the result of one family: that of the row whose id is `id`, or that with the index.
void family_choose_by_row(const FamilyChoice *choice, Block *block, const char *id,
                          const char *const *row_ids);
void family_choose_by_index(const FamilyChoice *choice, Block *block, const char *index);
