// Random points are walked to the surface by Newton's method, which samples where rays will step.
// Small steep places are seldom met by chance, so other walks start from the formula's seams, where
// a `min` changes sides or a `clamp` sets in.
#include "scene/steps/survey.h"

#include <math.h>

#define ON_SURFACE 2e-3 // As a share of the region's size.

enum {
    WALKS = 56,
    SEAM_WALKS = 40,
    WALK_STEPS = 5,
    MAX_ZOOMS = 3,
    SETTINGS = 8, // Of time and the params, where the formula has any.
    CHORD_ROUNDS = 3,
};

// Each setting has a seed of its own, so that it can be set again.
void survey_choose(Survey *survey, int setting) {
    uint64_t seed = survey->evaluator->seed;
    survey->evaluator->seed = (uint64_t)setting << 32;
    evaluator_choose(survey->evaluator, setting, false);
    survey->evaluator->seed = seed;
}

int survey_setting(const Survey *survey, int number) {
    if (survey->evaluator->unknowns.count == 0) return 0;
    return number % 2 ? number / 2 % SETTINGS : 0;
}

// An endless region is tried at several scales.
Cuboid survey_cuboid(const Survey *survey, int number) {
    static const double scales[] = {1, 0.3, 1, 4, 12};
    if (cuboid_size(&survey->focus) > 0) return survey->focus;
    return cuboid_near(survey->region, survey->size * scales[number % COUNT_OF(scales)]);
}

// The mean slope over a length along the gradient, which is negative for downhill.
static double chord_slope(Evaluator *evaluator, const Sample *sample, double length) {
    double end[3];
    for (int i = 0; i < 3; i++)
        end[i] = sample->point[i] + length * sample->gradient[i] / sample->slope;
    return fabs((evaluator_value(evaluator, end) - sample->value) / length);
}

// What counts is the slope over half a step towards the surface, so that a small swirl far from it,
// as on the axis of an `atan`, does not shorten every step. A flatter slope makes that step longer.
static double steepness_of(Survey *survey, const Sample *sample) {
    double least = SURVEY_CHORD * survey->size, steepness = sample->slope;
    if (sample->is_on_surface)
        return fmin(steepness, SURVEY_MARGIN * chord_slope(survey->evaluator, sample, least));
    for (int round = 0; round < CHORD_ROUNDS; round++) {
        double length = fmin(fmax(fabs(sample->value) / steepness / 2, least), survey->size / 4);
        double before = steepness;
        steepness = fmin(steepness, SURVEY_MARGIN * chord_slope(survey->evaluator, sample,
                                                                copysign(length, -sample->value)));
        if (!(steepness > 0 && steepness < 0.8 * before)) break;
    }
    return steepness;
}

// Newton's method sees a zero close by at a pole too. But one step of it leaves more than 1 / e of
// the value there, and less at a zero of any order.
static bool is_on_surface(Survey *survey, const Sample *sample) {
    double stride = sample->value / sample->slope;
    if (fabs(stride) >= ON_SURFACE * survey->size) return false;
    return fabs(stride) < SURVEY_SPACING * survey->size ||
           chord_slope(survey->evaluator, sample, -stride) > (1 - exp(-1)) * sample->slope;
}

bool survey_sample(Survey *survey, const double point[3], int setting, Sample *sample) {
    Evaluator *evaluator = survey->evaluator;
    *sample = (Sample){.point = {point[0], point[1], point[2]}, .setting = setting};
    sample->value = evaluator_value(evaluator, point);
    sample->slope = evaluator_gradient(evaluator, point, sample->value,
                                       SURVEY_SPACING * survey->size, sample->gradient);
    if (!(sample->slope > 0 && isfinite(sample->slope))) return false;
    sample->is_on_surface = is_on_surface(survey, sample);
    sample->steepness = steepness_of(survey, sample);
    return true;
}

bool survey_holds(const Survey *survey, const double point[3]) {
    for (int i = 0; i < survey->evaluator->width; i++)
        if (point[i] < survey->region->low[i].value || point[i] > survey->region->high[i].value)
            return false;
    return true;
}

// Gives the setting.
static int start_walk(Survey *survey, int number, double point[3]) {
    Cuboid cuboid = survey_cuboid(survey, number);
    int setting = survey_setting(survey, number);
    survey_choose(survey, setting);
    evaluator_random_point(survey->evaluator, &cuboid, point);
    return setting;
}

// It stops a little short, since a gradient cannot be taken right on a crease.
static void newton_step(const Survey *survey, double point[3], double value,
                        const double gradient[3]) {
    double slope = hypot(hypot(gradient[0], gradient[1]), gradient[2]);
    double longest = survey->size * (bounds_is_endless(survey->region) ? 16 : 0.25);
    double stride = fmin(fmax(0.999 * value / slope, -longest), longest);
    for (int i = 0; i < 3; i++) point[i] -= stride * gradient[i] / slope;
}

static void walk_to_surface(Survey *survey, double point[3], int setting, bool is_guided) {
    Sample sample;
    for (int step = 0; step < WALK_STEPS && survey_holds(survey, point); step++) {
        if (!survey_sample(survey, point, setting, &sample)) return;
        sample.is_guided = is_guided;
        LIST_PUSH(survey->evaluator->arena, &survey->samples, sample);
        if (sample.is_on_surface || sample.value < 0 || step == WALK_STEPS - 1)
            cuboid_include(&survey->ends, point);
        if (sample.is_on_surface) return;
        newton_step(survey, point, sample.value, sample.gradient);
    }
}

void survey_scatter(Survey *survey, double point[3], double share) {
    double radius =
        survey->size * exp(evaluator_random(survey->evaluator, log(SURVEY_CHORD), log(share)));
    for (int i = 0; i < survey->evaluator->width; i++)
        point[i] += evaluator_random(survey->evaluator, -radius, radius);
}

static bool has_seam(Op op) {
    return op == OP_MIN || op == OP_MAX || op == OP_BLEND || op == OP_LESS || op == OP_LESS_EQUAL ||
           op == OP_ABS || op == OP_EXP2;
}

// Zero on an instruction's seam: where its two arguments meet, or its only one changes sign.
static double seam_gap(Evaluator *evaluator, const Instruction *seam, const double point[3]) {
    evaluator_value(evaluator, point);
    return evaluator->values[seam->args[0]] -
           (seam->args[1] >= 0 ? evaluator->values[seam->args[1]] : 0);
}

static bool walk_to_seam(Survey *survey, const Instruction *seam, double point[3]) {
    double spacing = SURVEY_SPACING * survey->size;
    for (int step = 0; step < WALK_STEPS && survey_holds(survey, point); step++) {
        double gap = seam_gap(survey->evaluator, seam, point), gradient[3], square = 0;
        for (int i = 0; i < 3; i++) {
            double beside[] = {point[0], point[1], point[2]};
            beside[i] += spacing;
            gradient[i] = (seam_gap(survey->evaluator, seam, beside) - gap) / spacing;
            square += gradient[i] * gradient[i];
        }
        if (!(square > 0 && isfinite(square))) return false;
        if (fabs(gap) < ON_SURFACE * survey->size * sqrt(square)) break;
        newton_step(survey, point, gap, gradient);
    }
    return true;
}

// The seams are taken in turn, or at random if they are too many.
static void walk_from_seams(Survey *survey) {
    Evaluator *evaluator = survey->evaluator;
    LIST(const Instruction *) seams = {0};
    for (int i = 0; i < evaluator->program->length; i++)
        if (has_seam(evaluator->program->code[i].op))
            LIST_PUSH(evaluator->arena, &seams, &evaluator->program->code[i]);
    int count = seams.count ? evaluator_effort(evaluator, SEAM_WALKS) : 0;
    for (int i = 0; i < count; i++) {
        int which = seams.count > count ? (int)evaluator_random(evaluator, 0, seams.count) : i;
        double point[3];
        int setting = start_walk(survey, i, point);
        if (!walk_to_seam(survey, seams.items[which % seams.count], point)) continue;
        survey_scatter(survey, point, 0.03);
        walk_to_surface(survey, point, setting, true);
    }
}

// Where all walks end close together, the region is far too large, and they are taken again there.
// The earlier samples still tell how steep the way there is.
static void walk_everywhere(Survey *survey) {
    for (int zoom = 0;; zoom++) {
        survey->ends = cuboid_empty();
        for (int i = 0, count = evaluator_effort(survey->evaluator, WALKS); i < count; i++) {
            double point[3];
            walk_to_surface(survey, point, start_walk(survey, i, point), false);
        }
        double size = cuboid_size(&survey->ends);
        if (zoom == MAX_ZOOMS || size == 0 || size > survey->size / 4) return;
        Cuboid region = cuboid_of_bounds(survey->region);
        survey->focus = cuboid_meet(cuboid_widened(survey->ends, 0.25), &region);
        survey->size = cuboid_size(&survey->focus);
        LIST_EACH (sample, &survey->samples) sample->is_on_surface = false;
    }
}

void survey_walk(Survey *survey) {
    walk_everywhere(survey);
    walk_from_seams(survey);
}
