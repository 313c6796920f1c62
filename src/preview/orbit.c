// Angles are never stored. Each move is worked out from the eye and the target, so it starts from
// any camera that a script can describe, with any direction as up.
#include "preview/orbit.h"

static const double pole_gap = 0.01, framing_margin = 1.08;

// Nearer than this share of the target's distance from the origin, floats cannot tell the two
// apart.
static const double closest_share = 1e-4, closest = 1e-9, farthest = 1e12;

typedef struct {
    Vector right, up, back;
    double distance;
} Axes;

static Vector evaluate_vector(const Node *node, const float *uniforms) {
    double values[4];
    formula_evaluate(node, uniforms, values);
    return vector_of(values);
}

Orbit orbit_of_scene(const Scene *scene, const float *uniforms) {
    double fov[4];
    formula_evaluate(scene->fov, uniforms, fov);
    return (Orbit){evaluate_vector(scene->eye, uniforms), evaluate_vector(scene->target, uniforms),
                   vector_unit(evaluate_vector(scene->up, uniforms)), fov[0]};
}

static void store(float *uniforms, Vector vector) {
    uniforms[0] = (float)vector.x;
    uniforms[1] = (float)vector.y;
    uniforms[2] = (float)vector.z;
}

void orbit_apply(const Orbit *orbit, Frame *frame) {
    store(frame->uniforms + UNIFORM_EYE, orbit->eye);
    store(frame->uniforms + UNIFORM_TARGET, orbit->target);
    frame_update(frame, true);
}

static Axes axes_of(const Orbit *orbit) {
    Vector offset = vector_between(orbit->target, orbit->eye);
    Vector back = vector_unit(offset), right = vector_cross(orbit->up, back);
    // A camera that looks straight down has -z at the top of its picture.
    if (vector_length(right) < 1e-6)
        right = vector_cross(fabs(back.z) < 0.9 ? (Vector){0, 0, -1} : (Vector){0, 1, 0}, back);
    right = vector_unit(right);
    return (Axes){right, vector_cross(back, right), back, vector_length(offset)};
}

void orbit_turn(Orbit *orbit, double yaw, double pitch) {
    Axes axes = axes_of(orbit);
    Vector level = vector_cross(axes.right, orbit->up);
    double elevation = atan2(vector_dot(axes.back, orbit->up), vector_dot(axes.back, level));
    elevation = fmax(fmin(elevation + pitch, M_PI_2 - pole_gap), pole_gap - M_PI_2);
    level = vector_step(vector_scale(level, cos(yaw)), axes.right, sin(yaw));
    Vector back = vector_step(vector_scale(level, cos(elevation)), orbit->up, sin(elevation));
    orbit->eye = vector_step(orbit->target, back, axes.distance);
}

void orbit_pan(Orbit *orbit, double rightward, double upward) {
    Axes axes = axes_of(orbit);
    double height = 2 * axes.distance * tan(orbit->fov / 2);
    Vector shift = vector_step(vector_scale(axes.right, rightward), axes.up, upward);
    orbit->eye = vector_step(orbit->eye, shift, height);
    orbit->target = vector_step(orbit->target, shift, height);
}

void orbit_zoom(Orbit *orbit, double factor) {
    Axes axes = axes_of(orbit);
    double least = fmax(closest_share * vector_length(orbit->target), closest);
    double distance = fmin(fmax(axes.distance * factor, least), farthest);
    orbit->eye = vector_step(orbit->target, axes.back, distance);
}

// How far half of a box with these sides reaches in a direction.
static double reach(Vector sides, Vector direction) {
    return (fabs(sides.x * direction.x) + fabs(sides.y * direction.y) +
            fabs(sides.z * direction.z)) /
           2;
}

void orbit_frame(Orbit *orbit, const Scene *scene) {
    Axes axes = axes_of(orbit);
    Vector low = vector_of(scene->low), sides = vector_between(low, vector_of(scene->high));
    double slope = tan(orbit->fov / 2) / framing_margin,
           aspect = (double)scene->width / scene->height;
    double distance = closest;
    for (int sign = -1; sign <= 1; sign += 2) {
        distance = fmax(distance, reach(sides, vector_step(axes.back, axes.up, sign / slope)));
        distance = fmax(distance,
                        reach(sides, vector_step(axes.back, axes.right, sign / (slope * aspect))));
    }
    orbit->target = vector_step(low, sides, 0.5);
    orbit->eye = vector_step(orbit->target, axes.back, distance);
}
