// Chooses how fine a moving picture can be, from what the last ones have cost.
#pragma once

// A draft is so many steps of the full width and height.
enum { PACE_STEPS = 16 };

// A zeroed pace knows nothing yet.
typedef struct {
    double seconds, samples; // Sums over the pictures so far, in which the older ones fade.
    int steps;
} Pace;

void pace_record(Pace *pace, double seconds, double samples);

// For a picture that has this many pixels at full size.
int pace_choose_steps(Pace *pace, double pixels);

// How many samples for each pixel fit in the time: at least one, and no more than `most`.
int pace_samples_within(const Pace *pace, double seconds, double pixels, int most);
