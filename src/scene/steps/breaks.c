// Looks for breaks in a formula's values along random lines, where a `floor` or a comparison
// changes.
#include <math.h>

#include "scene/steps/survey.h"

enum { LINES = 10, LINE_STEPS = 16 };

// Differs between two points if a `floor` or a comparison does.
static uint64_t branch_signature(const Evaluator *evaluator) {
    uint64_t signature = 0;
    for (int i = 0; i < evaluator->program->length; i++) {
        Op op = evaluator->program->code[i].op;
        double value = evaluator->values[i] + 0.0;
        if (op == OP_FLOOR || op == OP_ROUND || op_gives_boolean(op))
            signature = hash_mix(signature + 1, hash_bytes(&value, sizeof value));
    }
    return signature;
}

typedef struct {
    double point[3], value;
    uint64_t signature;
} Stop;

static Stop stop_between(Evaluator *evaluator, const double a[3], const double b[3], double share) {
    Stop stop;
    for (int i = 0; i < 3; i++) stop.point[i] = a[i] + share * (b[i] - a[i]);
    stop.value = evaluator_value(evaluator, stop.point);
    stop.signature = branch_signature(evaluator);
    return stop;
}

// The size of a break between two stops, beyond what the slope explains.
static double jump_between(Evaluator *evaluator, Stop a, Stop b, double steepest) {
    enum { BISECTIONS = 4 };
    if (a.signature == b.signature) return 0;
    for (int i = 0; i < BISECTIONS; i++) {
        Stop middle = stop_between(evaluator, a.point, b.point, 0.5);
        bool is_in_first = middle.signature == b.signature ||
                           (middle.signature != a.signature &&
                            fabs(middle.value - a.value) > fabs(middle.value - b.value));
        *(is_in_first ? &b : &a) = middle;
    }
    return fmax(fabs(a.value - b.value) - SURVEY_MARGIN * steepest * points_apart(a.point, b.point),
                0);
}

// Breaks that all go one way add up to a slope, as stairs do.
static double stair_slope(const Stop *stops, double jump) {
    double most = 0;
    for (int i = 0; i <= LINE_STEPS; i++)
        for (int j = 0; j < i; j++)
            most = fmax(most, (fabs(stops[i].value - stops[j].value) - 2 * jump) /
                                  points_apart(stops[i].point, stops[j].point));
    return most;
}

void survey_jumps(Survey *survey, Slopes *slopes) {
    Evaluator *evaluator = survey->evaluator;
    Stop stops[LINES][LINE_STEPS + 1];
    double length = 0, ends[2][3];
    int count = 0, lines = branch_signature(evaluator) ? evaluator_effort(evaluator, LINES) : 0;
    for (int line = 0; line < lines; line++) {
        Cuboid cuboid = survey_cuboid(survey, line % 3);
        survey_choose(survey, survey_setting(survey, line));
        for (int i = 0; i < 2; i++) evaluator_random_point(evaluator, &cuboid, ends[i]);
        length += points_apart(ends[0], ends[1]);
        for (int i = 0; i <= LINE_STEPS; i++) {
            Stop *stop = &stops[line][i];
            *stop = stop_between(evaluator, ends[0], ends[1], (double)i / LINE_STEPS);
            double jump = i ? jump_between(evaluator, stop[-1], *stop, slopes->steepest) : 0;
            count += jump > 0;
            slopes->jump = fmax(slopes->jump, jump);
        }
    }
    if (count == 0) return;
    slopes->jump_spacing = fmin(length / count, survey->size);
    for (int line = 0; line < lines; line++)
        slopes->steepest = fmax(slopes->steepest, 1.5 * stair_slope(stops[line], slopes->jump));
}
