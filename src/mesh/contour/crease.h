// Joins the vertices that lie along a sharp edge.
#pragma once

#include "mesh/simplify/rings.h"

void crease_connect(Rings *rings);
