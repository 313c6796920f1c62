// Keeps walls and wires that are thinner than a cell, and so slip between the grid's points.
#pragma once

#include "mesh/contour/patch.h"
#include "mesh/sample/chunk.h"

// How far a point may move, in cells. A wire can pass 0.71 from every point.
#define THIN_REACH 0.8F

// Those of the points that have something thin within reach, each with a position inside it.
Anchors thin_find_anchors(const Sampler *sampler, const Anchors *points);

// Sets `is_on_foil`.
void thin_mark_foil(const Sampler *sampler, Vertex *vertices, int count);
