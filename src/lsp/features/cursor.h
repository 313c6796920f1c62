// What the tokens around a place in a script say, whether or not the script parses.
#pragma once

#include "syntax/ast.h"

// The innermost call whose parentheses hold the cursor.
typedef struct {
    const Name *callee;    // NULL if there is no such call.
    const Name *qualifier; // The name before the callee's dot, or NULL.
    bool is_method, has_block;
    bool is_chained;      // The qualifier follows a dot too, as in `shape.hw.drill()`.
    int positional_count; // Before the cursor, not counting a method's receiver.
    const Name *label;    // Of the argument at the cursor, or NULL.
    LIST(const Name *) earlier_labels;
} OpenCall;

typedef enum {
    ROLE_NONE,     // In a comment, a string or a number.
    ROLE_IMPORT,   // In the string after `import`, which is then the word, quotes aside.
    ROLE_NEW_NAME, // After `let` and the like, or a parameter in a `fn`.
    ROLE_TYPE,
    ROLE_MEMBER,   // After a dot.
    ROLE_ARGUMENT, // At the start of an argument, so either a label or a value.
    ROLE_VALUE,
} Role;

typedef struct {
    Span word; // The name that the cursor touches, which may be empty.
    Role role;
    const Name *qualifier; // The name before a member's dot, or NULL.
    char next;             // The first character after the word on its line, spaces aside.
    OpenCall call;
    // The script up to the end of the word, and one more letter so that there always is a word.
    // The parser closes the open brackets of such a text, which a later mistake cannot spoil.
    const Source *head;
} Cursor;

Cursor cursor_at(Names *names, const Source *source, uint32_t offset);
