// Shapes as vast as a planet. Not for use outside this folder.
#pragma once

#include "scene/bounds/extent.h"

// If a shape's own origin lies so far from the world's that floats cannot show things of the given
// size on it, this moves its coordinates to the world's origin, and gives its three distances
// there. Otherwise the closure has no function.
Closure recentre(SceneBuilder *builder, Placed *placed, double size);
