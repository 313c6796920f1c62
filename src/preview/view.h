// What the user has asked to see, and what comes back.
#pragma once

#include "preview/draw/cut.h"
#include "render/backend.h"
#include "render/orbit.h"

typedef struct {
    int width, height; // Of the finished picture.
    bool has_orbit;    // The user's camera stands in for the script's.
    Orbit orbit;
    double turn_seconds; // The period of the turntable, or 0.
    bool is_playing;
    double time, clock; // The scene's time was `time` when `clock_seconds` gave `clock`.
    BackendKind backend_kind;
    Pass pass;
    Cut cut;
} View;

static inline double view_time(const View *view, double clock) {
    return view->is_playing ? view->time + (clock - view->clock) : view->time;
}

enum { BACKEND_NAME_BYTES = 128 };

// A picture of a view, perhaps smaller or rougher than the finished one.
typedef struct {
    Picture picture;
    Orbit orbit; // The camera that took it.
    int samples;
    double seconds;  // That the drawing took.
    double progress; // The share of the samples that it has, if the rest are slow to come; or 0.
    bool is_finished;
    int generation; // Of the script that it shows.
    BackendKind backend_kind;
    char backend[BACKEND_NAME_BYTES]; // Empty for a placeholder.
} RenderResult;
