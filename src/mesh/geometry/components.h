// The connected surfaces of a closed patch.
#pragma once

#include "base/list.h"
#include "mesh/contour/patch.h"

typedef struct {
    double volume; // Negative for the wall of a cavity.
    double area;
    Box box;
    int first_vertex;
} Component;

typedef struct {
    LIST(Component) list;
    int *of_vertex;
} Components;

Components components_of(const Patch *patch, Arena *arena);
