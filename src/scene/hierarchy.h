// Building a hierarchy of boxes. Not for use outside this folder.
#pragma once

#include "scene/frame.h"

// Makes a hierarchy of 2 * count - 1 branches over some leaves, which it puts in another order.
Hierarchy hierarchy_build(Branch *leaves, int count, Branch *branches);
