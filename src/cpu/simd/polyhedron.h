#pragma once

#include "cpu/simd/simd.h"
#include "ir/polyhedron/polyhedron.h"

// The signed distances in the first `count` lanes, and 0 in any others.
Floats polyhedron_distances(const Polyhedron *polyhedron, Floats x, Floats y, Floats z, int count)
    PER_ENGINE(polyhedron_distances);
