// Angles are never stored. Each move is worked out from the eye and the target, so it starts from
// any camera that a script can describe, with any direction as up.
#include "render/orbit.h"

static const double pole_gap = 0.01, framing_margin = 1.08;

// Floats cannot tell the eye from a target nearer than this share of its distance from the origin.
static const double closest_share = 1e-4, closest = 1e-9, farthest = 1e12;

typedef struct {
    Vec right, up, back;
    double distance;
} Axes;

static Vec evaluate_vector(const Node *node, const float *uniforms) {
    double values[4];
    ir_evaluate(node, uniforms, values);
    return vec_of_doubles(values);
}

Orbit orbit_of_scene(const Scene *scene, const float *uniforms) {
    double fov[4];
    ir_evaluate(scene->fov, uniforms, fov);
    return (Orbit){evaluate_vector(scene->eye, uniforms), evaluate_vector(scene->target, uniforms),
                   vec_unit(evaluate_vector(scene->up, uniforms)), fov[0]};
}

void orbit_apply(const Orbit *orbit, Frame *frame) {
    vec_store(orbit->eye, frame->uniforms + UNIFORM_EYE);
    vec_store(orbit->target, frame->uniforms + UNIFORM_TARGET);
    frame_update(frame, true);
}

static Axes axes_of(const Orbit *orbit) {
    Vec offset = orbit->eye - orbit->target;
    Vec back = vec_unit(offset), right = vec_cross(orbit->up, back);
    // A camera that looks straight down has -z at the top of its picture.
    if (vec_wide_length(right) < 1e-6)
        right = vec_cross(fabsf(back[2]) < 0.9 ? (Vec){0, 0, -1} : (Vec){0, 1, 0}, back);
    right = vec_unit(right);
    return (Axes){right, vec_cross(back, right), back, vec_wide_length(offset)};
}

void orbit_turn(Orbit *orbit, double yaw, double pitch) {
    Axes axes = axes_of(orbit);
    Vec level = vec_cross(axes.right, orbit->up);
    double elevation = atan2(vec_dot(axes.back, orbit->up), vec_dot(axes.back, level));
    elevation = fmax(fmin(elevation + pitch, M_PI_2 - pole_gap), pole_gap - M_PI_2);
    level = level * (float)cos(yaw) + axes.right * (float)sin(yaw);
    Vec back = level * (float)cos(elevation) + orbit->up * (float)sin(elevation);
    orbit->eye = orbit->target + back * (float)axes.distance;
}

void orbit_pan(Orbit *orbit, double rightward, double upward) {
    Axes axes = axes_of(orbit);
    double height = 2 * axes.distance * tan(orbit->fov / 2);
    Vec shift = axes.right * (float)rightward + axes.up * (float)upward;
    orbit->eye = orbit->eye + shift * (float)height;
    orbit->target = orbit->target + shift * (float)height;
}

void orbit_zoom(Orbit *orbit, double factor) {
    Axes axes = axes_of(orbit);
    double least = fmax(closest_share * vec_wide_length(orbit->target), closest);
    double distance = fmin(fmax(axes.distance * factor, least), farthest);
    orbit->eye = orbit->target + axes.back * (float)distance;
}

// How far half of a box with these sides reaches in a direction.
static double reach(Vec sides, Vec direction) {
    Vec along = sides * direction;
    return (fabsf(along[0]) + fabsf(along[1]) + fabsf(along[2])) / 2;
}

void orbit_frame(Orbit *orbit, const Scene *scene) {
    Axes axes = axes_of(orbit);
    Vec low = vec_of_doubles(scene->low), sides = vec_of_doubles(scene->high) - low;
    double slope = tan(orbit->fov / 2) / framing_margin,
           aspect = (double)scene->width / scene->height;
    double distance = closest;
    for (int sign = -1; sign <= 1; sign += 2) {
        distance = fmax(distance, reach(sides, axes.back + axes.up * (float)(sign / slope)));
        distance =
            fmax(distance, reach(sides, axes.back + axes.right * (float)(sign / (slope * aspect))));
    }
    orbit->target = low + sides * 0.5F;
    orbit->eye = orbit->target + axes.back * (float)distance;
}
