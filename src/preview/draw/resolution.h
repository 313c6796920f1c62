// Dynamic resolution: chooses the size of a moving picture from what the last ones cost.
#pragma once

// A coarse picture's width and height are so many sixteenths of the full ones.
enum { RESOLUTION_STEPS = 16 };

// A zeroed one has no measurements yet.
typedef struct {
    double seconds, samples; // Sums over the pictures so far, in which the older ones fade.
    int steps;
} Resolution;

void resolution_record(Resolution *resolution, double seconds, double samples);

// For a picture that has this many pixels at full size.
int resolution_choose_steps(Resolution *resolution, double pixels);

// How many samples for each pixel fit in the time: at least one, and no more than `max`.
int resolution_samples_within(const Resolution *resolution, double seconds, double pixels, int max);
