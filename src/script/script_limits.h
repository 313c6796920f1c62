// How far a script may go. Each limit is listed in man/sdfc-language.7, and stands far above any
// real scene but below what would take minutes or exhaust a machine.
#pragma once

enum {
    MAX_SOURCE_BYTES = 256 << 20,
    MAX_IMPORT_DEPTH = 200,
    MAX_CALL_DEPTH = 10000,
    MAX_LIST_ITEMS = 1 << 24,
    MAX_LIST_DEPTH = 1000, // Lists are walked by recursion.
    MAX_STRING_BYTES = 1 << 24,
    // In one formula, with its calls spelled out and each trip of its loops counted.
    MAX_OPERATIONS = 1 << 24,
    // On the point or on time, in one of the script's loops.
    MAX_REPEATED_OPERATIONS = 1000000,
    // Trips of a `while` that may leave by a live `break`. Each is a copy of the body.
    MAX_LIVE_EXITS = 10000,
    MAX_STEPS = 1 << 28,
    MAX_MEGABYTES = 2048,
    MAX_ERRORS = 20, // Later ones mostly follow from these.
    // Room for the deepest recursion of ordinary functions, even under a sanitizer. Only the pages
    // that are touched cost anything.
    STACK_BYTES = 256 << 20,
    // What one function's nested expressions, or a built-in's walk over a shape, can need.
    STACK_MARGIN_BYTES = 32 << 20,
};
