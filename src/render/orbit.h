// The camera as the mouse and the turntable move it: an eye that circles a target.
#pragma once

#include "base/math/vec.h"
#include "scene/frame.h"

// How long one turn of the turntable takes, unless something else decides.
enum { ORBIT_TURN_SECONDS = 4 };

typedef struct {
    Vec eye, target, up;
    double fov;
} Orbit;

// The script's own camera.
Orbit orbit_of_scene(const Scene *scene, const float *uniforms);

// Shows the frame from this eye and target.
void orbit_apply(const Orbit *orbit, Frame *frame);

// Counter-clockwise about `up`, and towards it. The eye stops short of the poles.
void orbit_turn(Orbit *orbit, double yaw, double pitch);

// Moves the eye and the target, in heights of the picture as measured at the target.
void orbit_pan(Orbit *orbit, double rightward, double upward);

// Multiplies the distance to the target.
void orbit_zoom(Orbit *orbit, double factor);

// Looks at the scene's bounded shapes, from the same side and from just far enough to see them all.
void orbit_frame(Orbit *orbit, const Scene *scene);
