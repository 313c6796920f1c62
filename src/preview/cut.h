// The cut plane: a card through the scene, painted with the distance at each of its points. Inside
// is blue and outside is orange, with contour lines at a round spacing and the surface in white.
#pragma once

#include "cpu/field.h"
#include "image/picture.h"

typedef struct {
    bool is_shown;
    int axis;  // The one that the card faces along.
    double at; // Where it crosses that axis.
} Cut;

// The distance from one contour line to the next.
double cut_spacing(const Scene *scene);

// The picture has the frame's resolution.
void cut_draw(const Cut *cut, const Frame *frame, const Field *field, Pool *pool,
              const _Atomic bool *cancel, Picture *picture);

// The point of the card at a pixel. False if the card is not there.
bool cut_pick(const Cut *cut, const Frame *frame, int x, int y, float point[3]);
