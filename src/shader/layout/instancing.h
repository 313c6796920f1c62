// Instancing. Rows of operands whose formulas differ only in their numbers are instances of one
// *prototype*, whose code is printed once. The numbers that differ go into a table.
#pragma once

#include "shader/print/printer.h"
#include "shader/print/specialize.h"

typedef LIST(uint32_t) Words;

static inline void words_pad(Arena *arena, Words *words, int count) {
    while (words->count < count) LIST_PUSH(arena, words, 0);
}

// Rows with different keys never share a prototype.
typedef struct {
    uint64_t key;
    const Operand *operands;
    int count;
} Row;

// One number of each instance, stored as a float or in fixed point.
typedef struct {
    enum { COLUMN_CONSTANT, COLUMN_COPY, COLUMN_FLOAT, COLUMN_STEPS } kind;
    int original;        // The column that it copies.
    int first_bit, bits; // Where a row holds it.
    double base, step;   // The value is base + step * (the number that is stored or copied).
} Column;

// Several instancings can share one row.
typedef struct {
    LIST(int) taken;   // How many bits, in each 32-bit word.
    bool is_quantized; // Numbers may be rounded to 16 bits over the range of their column.
} RowPlan;

typedef struct {
    LIST(int) instances; // Rows, by their index.
    Column *columns;
    int column_count;
} Prototype;

typedef struct {
    const Row *rows;
    const double **numbers; // For each row.
    int *prototype_of;      // For each row.
    LIST(Prototype) prototypes;
} Instancing;

// Adds the columns to the plan. With none there is no table, and only equal rows share a prototype.
Instancing instancing_group(Arena *arena, const Row *rows, int count, RowPlan *plan);

// The length of a row, in uvec4.
static inline int instancing_stride(const RowPlan *plan) {
    return plan->taken.count > 0 ? (plan->taken.count + 3) / 4 : 1;
}

// Stores a row in its own row of the table, which starts as zeros.
void instancing_pack(const Instancing *instancing, int row, uint32_t *words);

// How many nodes a row's live operands have.
int instancing_live_size(Arena *arena, const Row *row);

// The prototype's operands as formulas. `source` is the text of the table's row, as an array of
// uvec4. Formulas from inside a function need its inputs.
const Node **instancing_operands(const Instancing *instancing, const Prototype *prototype,
                                 Specializer *specializer, Block *block, const char *source,
                                 const Node *const *inputs);

// The same for one whole number, as a GLSL `int`, where there is only one prototype.
const char *instancing_integer(const Instancing *instancing, int operand, Specializer *specializer,
                               Block *block, const char *source);

// Writes the statements for one prototype, and gives the expression for its result.
typedef const char *PrototypeWriter(void *context, const Prototype *prototype, Block *block);

typedef struct {
    const Instancing *instancing;
    const char *type; // Of the result.
    PrototypeWriter *write;
    void *context;
} PrototypeChoice;

// These write a branch to one prototype, chosen by a row's id or by the prototype's index.
void instancing_choose_by_row(const PrototypeChoice *choice, Block *block, const char *id,
                              const char *const *row_ids);
void instancing_choose_by_index(const PrototypeChoice *choice, Block *block, const char *index);
