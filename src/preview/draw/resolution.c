// The cost is a moving average, weighted by size since small pictures are mostly overhead. Growing
// has hysteresis, because a size that flips back and forth shimmers.
#include "preview/draw/resolution.h"

#include <math.h>

// The budget is for 30 frames a second. Under a quarter of the width is only used to keep up 10.
static const double budget = 0.028, last_budget = 0.1, room = 0.9, fading = 0.6;

void resolution_record(Resolution *resolution, double seconds, double samples) {
    resolution->seconds = fading * resolution->seconds + seconds;
    resolution->samples = fading * resolution->samples + samples;
}

// How many whole pictures of one sample a pixel fit in the time.
static double pictures_within(const Resolution *resolution, double seconds, double pixels) {
    return resolution->seconds > 0 ? seconds / resolution->seconds * resolution->samples / pixels
                                   : 0;
}

static int steps_within(const Resolution *resolution, double seconds, double pixels) {
    return (int)fmin(RESOLUTION_STEPS * sqrt(pictures_within(resolution, seconds, pixels)),
                     RESOLUTION_STEPS);
}

int resolution_choose_steps(Resolution *resolution, double pixels) {
    int fitting = steps_within(resolution, budget, pixels),
        roomy = steps_within(resolution, room * budget, pixels);
    if (resolution->steps > fitting || !resolution->steps)
        resolution->steps = fitting;
    else if (resolution->steps < roomy)
        resolution->steps = roomy;
    int min =
        (int)fmax(fmin(steps_within(resolution, last_budget, pixels), RESOLUTION_STEPS / 4.0), 1);
    return resolution->steps > min ? resolution->steps : min;
}

int resolution_samples_within(const Resolution *resolution, double seconds, double pixels,
                              int max) {
    return (int)fmax(fmin(pictures_within(resolution, seconds, pixels), max), 1);
}
