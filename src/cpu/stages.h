// The functions behind the routines, whose inputs are the slots and operands that routines.h lists.
#pragma once

#include "cpu/routines.h"

const Function *stage_first(Arena *scratch, const Function *start, const Function *bounce);
const Function *stage_expose(Arena *scratch, const Shading *shading);
const Function *stage_encode(Arena *scratch, const Shading *shading);
const Function *stage_march(Arena *scratch, const Shading *shading, Errand errand, unsigned traits);
const Function *stage_pick(Arena *scratch, const Scene *scene, double size);
