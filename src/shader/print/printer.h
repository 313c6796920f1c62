// Prints specialised formulas as GLSL. The functions, helpers and pictures that they need are
// printed when they are first met, so a shader holds only what it uses.
#pragma once

#include "ir/function.h"
#include "ir/query.h"
#include "shader/print/names.h"
#include "shader/template.h"

typedef struct {
    const Texture *texture;
    const char *function; // Its name in the shader: (uv) -> vec4, or (p) for a polyhedron.
} UsedPicture;

typedef struct {
    const char *name;
    int slot, width;
    bool is_used;
} Global;

typedef struct Block Block;

typedef struct {
    Graph *graph;
    Arena *arena;
    Template template;
    const char *prefix;   // Of every global name.
    NameScope names;      // The global ones.
    NameScope parameters; // Those of the templates' functions, which would hide a global.
    Text helpers, code;
    LIST(Global) globals; // What the uniform slots are called.
    LIST(UsedPicture) pictures, polyhedra;
    LIST(NameScope *) functions; // The local names of those that are being written.
    Map printed;                 // Functions and helpers, to their names.
    int max_trips;               // Of any loop in a formula.
} Printer;

// The statements between a pair of braces.
struct Block {
    Printer *printer;
    Text *text;
    NameScope names;
    NameScope *locals; // Of all the blocks of its function.
    bool is_terse;
    const char *declared; // The type that the last line declared, if it ends at `declared_at`.
    int declared_at;
    Map values; // Of nodes; see block.h.
};

Printer *printer_new(Graph *graph, const char *prefix);

// Takes a new global name that is like `wanted`.
const char *printer_global(Printer *printer, const char *wanted);

// Stands in formulas for a function from a point to a number, which is in the code already.
const Function *printer_written(Printer *printer, const char *name);

// Formulas will read the texture through this function from uv to vec4, which is in the code.
void printer_provide_texture(Printer *printer, const Texture *texture, const char *name);

// Adds a template's section to the code.
void printer_section(Printer *printer, const char *section);

// The body of a new function.
Block *printer_begin(Printer *printer);

// The same for the library's own code, which is written in fewer lines.
Block *printer_begin_terse(Printer *printer);

// Adds the function to the code. The head may start with lines of comment.
void printer_end(Block *body, const char *head);

// Ends a body that is not to be a function of its own.
void printer_drop(Block *body);

// A block inside another, which writes to the same text.
Block *block_inside(const Block *outer);

// A block inside another, that is added to it under a head such as `if (x)` when it is closed.
Block *block_open(const Block *outer);
void block_close(Block *outer, const Block *inner, const char *head);

// A variable to build formulas on, that is printed as `text`.
const Node *block_input(Block *block, int width, const char *text);

// Writes the statements that the results need, and returns an expression for each.
const char **block_write(Block *block, const Node *const *results, int count);

// Whether anything that the block has written uses the input.
bool block_has_read(Block *block, const Node *input);

// The same, and then returns the one result.
void block_return(Block *block, const Node *result);

// A square matrix of constant vectors.
const char *block_matrix(const Block *block, const Node *const *columns);
