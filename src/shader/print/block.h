// What the files of the printer share: block.c writes statements, loop.c loops, expression.c the
// expressions in them, and printer.c whole functions.
#pragma once

#include "ir/declared.h"
#include "shader/print/printer.h"

// What is known about a node while its block is written.
typedef struct NodeState {
    const Node *node;
    const char *text; // Its variable, once it has one.
    const char *role; // The name of a parameter that it is passed as.
    int uses;         // How often it is still to be read.
    int size;         // Roughly how many characters it takes where it is read.
    bool is_statement, is_done;
    bool must_be_exact; // A quotient that must be a whole number wherever it should be.
    bool is_result;     // The block need not name it.
    bool is_own;        // The variable is the block's, so it may be used again when it is dead.
    bool is_freed;      // The statement that is being written reads it for the last time.
    struct NodeState *state;    // The variable of a loop that this is the next value of.
    struct NodeState **results; // Of a call or a loop; NULL for those that are not used.
} NodeState;

NodeState *block_value(Block *block, const Node *node);

// The two halves of `block_write`. The second may be called for a few of the roots at a time.
void block_plan(Block *block, const Node *const *roots, int count);
void block_write_needed(Block *block, const Node *const *roots, int count);

// Gives a planned node a variable, unless it is brief.
void block_make_statement(Block *block, const Node *node);

// A free name for the node's variable. `wanted` may be NULL.
const char *block_take_name(Block *block, const Node *node, const char *wanted);

// These write the node's expression, `text`, to a new variable or to an old one.
const char *block_declare(Block *block, const Node *node, const char *wanted, const char *text);
void block_assign(Block *block, const char *name, const Node *node, const char *text);

void loop_write(Block *block, const NodeState *loop);

// Gives the block's own name for an input, and returns it.
const char *block_name(Block *block, const Node *input, const char *wanted);

// Notes what a node asks of its arguments, before any of them is printed.
void expression_plan(Block *block, const Node *node);

// Whether a node is spelled out each time that it is read.
bool expression_is_brief(const Node *node);

// Whether a vector repeats one number, which is then read once.
bool expression_is_spread(const Node *node);

// Each of these reads the nodes that it prints; see `Value.uses`.
const char *expression_read(Block *block, const Node *node);
const char *expression_negate(Block *block, const Node *node);
const char *expression_arguments(Block *block, const Node *node);

// The operation itself, even if it is to have a variable.
const char *expression_define(Block *block, const Node *node);

const char *expression_type(const Node *node);

// These print what they name on first use.
const char *printer_function(Printer *printer, const Function *function);
const char *printer_helper(Printer *printer, const char *section, int arity, int width);
const char *printer_picture(Printer *printer, const Texture *texture);
const char *printer_uniform(Printer *printer, const Node *uniform);
