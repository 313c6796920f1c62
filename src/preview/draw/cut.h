// The cut plane, coloured by distance: blue inside, orange outside and white at the surface, with
// contour lines at a round spacing.
#pragma once

#include "cpu/field.h"
#include "io/image/picture.h"
#include "render/orbit.h"

typedef struct {
    bool is_shown;
    int axis;               // The one that the plane faces along.
    double at;              // Where it crosses that axis.
    double low[3], high[3]; // The plane stays in this box.
    double spacing;         // From one contour line to the next.
} Cut;

// Chooses the box and the spacing: to suit the scene, or what the camera sees of an endless one.
void cut_fit(Cut *cut, const Scene *scene, const Orbit *camera);

// The picture has the frame's resolution.
void cut_draw(const Cut *cut, const Frame *frame, const Field *field, Pool *pool,
              const _Atomic bool *cancel, Picture *picture);

// The point of the plane at a pixel. False if the plane is not there.
bool cut_pick(const Cut *cut, const Frame *frame, int x, int y, float point[3]);
