// The cost is a running mean, so one slow frame does not blur the next. A draft only grows when it
// would fit with room to spare, since a size that flips back and forth shimmers.
#include "preview/pace.h"

#include <math.h>

// The budget leaves time to show each draft at 30 a second. Below a quarter of the width a picture
// says little, so that is only done to keep up ten a second.
static const double budget = 0.025, last_budget = 0.1, room = 0.85, newest_weight = 0.4;

void pace_record(Pace *pace, double seconds, double samples) {
    double cost = seconds / samples;
    pace->cost = pace->cost > 0 ? pace->cost + newest_weight * (cost - pace->cost) : cost;
}

static int steps_within(const Pace *pace, double seconds, double pixels) {
    return (int)fmin(PACE_STEPS * sqrt(seconds / (pace->cost * pixels)), PACE_STEPS);
}

int pace_choose_steps(Pace *pace, double pixels) {
    if (pace->cost <= 0) return 1;
    int fitting = steps_within(pace, budget, pixels),
        roomy = steps_within(pace, room * budget, pixels);
    if (pace->steps > fitting || !pace->steps)
        pace->steps = fitting;
    else if (pace->steps < roomy)
        pace->steps = roomy;
    int least = (int)fmax(fmin(steps_within(pace, last_budget, pixels), PACE_STEPS / 4.0), 1);
    return pace->steps > least ? pace->steps : least;
}

int pace_samples_within(const Pace *pace, double seconds, double pixels, int most) {
    return pace->cost > 0 ? (int)fmax(fmin(seconds / (pace->cost * pixels), most), 1) : 1;
}
