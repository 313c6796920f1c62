// What a script says about its meshes.
#pragma once

#include "scene/scene.h"

enum { MIN_TRIANGLES = 4 };

// In the scene's units. A field that is 0 has its default.
typedef struct {
    double cell;      // The finest spacing of samples.
    double tolerance; // How far the mesh may lie from the surface.
    int triangles;    // The most that it may have.
} Detail;

// Some of a scene's shapes, which are meshed by themselves.
typedef struct {
    const char *name; // NULL for those that are in no `part`.
    const Scene *scene;
} Part;
