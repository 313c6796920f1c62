// Machine code for tapes, gathered in one piece of memory that is never writable and executable at
// once.
#pragma once

#include "cpu/jit/target.h"

Assembly *assembly_new(Arena *arena, const Target *target);
void assembly_free(Assembly *assembly);

// Whether a step is to be machine code.
bool assembly_has_code(const Step *step);

// How many times over machine code wants each constant.
int assembly_constant_copies(const Assembly *assembly);

// Adds a Native that does these steps, and returns its offset. It may need more slots.
size_t assembly_add(Assembly *assembly, const Step *steps, int count, int *slot_count);

// Notes that `tape` is to have this compiled tape.
void assembly_promise(Assembly *assembly, Tape *tape, Tape *compiled);

// Makes the code executable and hands out the compiled tapes. Where the system forbids that, there
// are none. More code may follow, for another sealing.
void assembly_seal(Assembly *assembly);
