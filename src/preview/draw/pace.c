// The cost is a running mean in which large pictures count for more, as small ones are mostly
// overhead. A draft only grows when it would fit with room to spare, since a size that flips back
// and forth shimmers.
#include "preview/draw/pace.h"

#include <math.h>

// The budget leaves time to show each draft at 30 a second. Below a quarter of the width a picture
// says little, so that is only done to keep up ten a second.
static const double budget = 0.028, last_budget = 0.1, room = 0.9, fading = 0.6;

void pace_record(Pace *pace, double seconds, double samples) {
    pace->seconds = fading * pace->seconds + seconds;
    pace->samples = fading * pace->samples + samples;
}

// How many whole pictures of one sample a pixel fit in the time.
static double pictures_within(const Pace *pace, double seconds, double pixels) {
    return pace->seconds > 0 ? seconds / pace->seconds * pace->samples / pixels : 0;
}

static int steps_within(const Pace *pace, double seconds, double pixels) {
    return (int)fmin(PACE_STEPS * sqrt(pictures_within(pace, seconds, pixels)), PACE_STEPS);
}

int pace_choose_steps(Pace *pace, double pixels) {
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
    return (int)fmax(fmin(pictures_within(pace, seconds, pixels), most), 1);
}
