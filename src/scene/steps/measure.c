// Measures a formula's slope from seeded samples, the steepest of which climb to steeper places
// nearby. Interval gradients would be sure, but they come out several times too steep for ordinary
// formulas, and infinite for fractals and at `floor`.
#include "scene/steps/measure.h"

#include <math.h>
#include <stdlib.h>

#include "scene/steps/survey.h"

enum { CLIMBERS = 3, CLIMB_STEPS = 16, PROBES = 96 };

// A gradient takes four evaluations, which a longer formula cannot afford.
enum { LONGEST_UNEVEN = 600 };

// Many formulas have poles inside, which no ray from outside meets.
static double outer_steepness(const Sample *sample) {
    return sample->value > 0 || sample->is_on_surface ? sample->steepness : 0;
}

static int by_falling_steepness(const void *a, const void *b) {
    double first = outer_steepness(a), second = outer_steepness(b);
    return (first < second) - (first > second);
}

static double climb(Survey *survey, Sample best) {
    survey_choose(survey, best.setting);
    int steps = evaluator_effort(survey->evaluator, CLIMB_STEPS);
    for (int step = 0; step < steps; step++) {
        double point[3], radius = survey->size / 8 * pow(0.03, (double)step / steps);
        for (int i = 0; i < 3; i++)
            point[i] = best.point[i] + evaluator_random(survey->evaluator, -radius, radius);
        Sample next;
        if (survey_holds(survey, point) && survey_sample(survey, point, best.setting, &next) &&
            outer_steepness(&next) > outer_steepness(&best))
            best = next;
    }
    return outer_steepness(&best);
}

// The samples are in order of falling steepness.
static double find_steepest(Survey *survey) {
    double outside = 0, inside = 0;
    for (int i = 0; i < CLIMBERS && i < survey->samples.count; i++)
        outside = fmax(outside, climb(survey, survey->samples.items[i]));
    LIST_EACH (sample, &survey->samples) inside = fmax(inside, sample->steepness);
    return outside > 0 ? fmax(outside, fmin(inside, 1.5 * outside)) : inside;
}

// Rays also step through the inside, of glass and of cutters. There they keep above its poles.
static double find_deepest(const Survey *survey, double steepest) {
    double deepest = INFINITY;
    LIST_EACH (sample, &survey->samples)
        if (sample->value < 0 && sample->steepness > SURVEY_MARGIN * steepest)
            deepest = fmin(deepest, fmax(-sample->value / steepest / 2, survey->size / 50));
    return deepest;
}

static bool is_fair(const Sample *sample) {
    return sample->is_on_surface && !sample->is_guided;
}

// The steepness that this share of the surface exceeds, or `otherwise` if none was found.
static double surface_steepness(const Survey *survey, double share, double otherwise) {
    int count = 0;
    LIST_EACH (sample, &survey->samples) count += is_fair(sample);
    int rank = (int)(share * count);
    LIST_EACH (sample, &survey->samples)
        if (is_fair(sample) && rank-- == 0)
            return sample->steepness > 0 ? sample->steepness : otherwise;
    return otherwise;
}

static int by_rising_value(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

// The slope that nine tenths of the surface exceed. A chord will not do for that: across a thin
// wall or a narrow hole it is flat, even where the formula is a true distance.
static double flattest_slope(const Survey *survey, double otherwise) {
    LIST(double) slopes = {0};
    LIST_EACH (sample, &survey->samples)
        if (is_fair(sample)) LIST_PUSH(survey->evaluator->arena, &slopes, sample->slope);
    if (slopes.count == 0) return otherwise;
    qsort(slopes.items, (size_t)slopes.count, sizeof(double), by_rising_value);
    return slopes.items[slopes.count / 10];
}

// The least growth of the slope that explains a fall, by half or more, from one sample to another.
static double curvature_between(const Sample *from, const Sample *to) {
    double fall = fabs(from->value) - copysign(1, from->value) * to->value;
    if (from->is_on_surface || from->setting != to->setting || fall < fabs(from->value) / 2)
        return 0;
    double length = points_apart(from->point, to->point);
    return 2 * (fmin(fall, fabs(from->value)) - from->slope * length) / (length * length);
}

// The worst place to step from is a flat one just beside a steep one. So the samples are probed all
// round, the steepest most often.
static double find_curvature(Survey *survey) {
    double most = 0;
    LIST_EACH (from, &survey->samples)
        LIST_EACH (to, &survey->samples) most = fmax(most, curvature_between(from, to));
    LIST(const Sample *) near = {0};
    LIST_EACH (sample, &survey->samples)
        if (sample->is_on_surface) LIST_PUSH(survey->evaluator->arena, &near, sample);
    for (int i = 0, count = evaluator_effort(survey->evaluator, PROBES); i < count; i++) {
        double rank = pow(evaluator_random(survey->evaluator, 0, 1), 3);
        const Sample *to = i % 2 && near.count
                               ? near.items[(int)(rank * near.count)]
                               : &survey->samples.items[(int)(rank * survey->samples.count)];
        double point[] = {to->point[0], to->point[1], to->point[2]};
        Sample from;
        survey_choose(survey, to->setting);
        survey_scatter(survey, point, 0.1);
        if (survey_holds(survey, point) && survey_sample(survey, point, to->setting, &from))
            most = fmax(most, curvature_between(&from, to));
    }
    return most;
}

static bool is_steeper_outside(Survey *survey, double steepest) {
    enum { TRIALS = 12 };
    survey_choose(survey, 0);
    for (int i = 0; i < evaluator_effort(survey->evaluator, TRIALS); i++) {
        Operand further =
            operand_constant(fmax(survey->size, bounds_size(survey->region)) * (i % 2 ? 1 : 8));
        Bounds around = bounds_grow(survey->evaluator->builder, survey->region, further);
        Cuboid cuboid = cuboid_near(&around, survey->size);
        double point[3];
        evaluator_random_point(survey->evaluator, &cuboid, point);
        Sample sample;
        bool has_slope = survey_sample(survey, point, 0, &sample);
        if (!isfinite(sample.value) || (has_slope && sample.steepness > SURVEY_MARGIN * steepest))
            return true;
    }
    return false;
}

// A formula that is already a distance should be left just as it is.
static double snapped(double slope, double low, double high, double otherwise) {
    return slope >= low && slope <= high ? 1 : otherwise;
}

static Slopes survey_slopes(Survey *survey) {
    Evaluator *evaluator = survey->evaluator;
    survey_walk(survey);
    Slopes slopes = {
        .size = survey->size, .steepest = 1, .typical = 1, .flattest = 1, .deepest = INFINITY};
    slopes.is_level = survey->samples.count == 0;
    if (slopes.is_level) {
        // A formula that is constant on each cell is all breaks.
        slopes.steepest = OP_TINY;
        survey_jumps(survey, &slopes);
        slopes.typical = slopes.flattest = slopes.jump > 0 ? slopes.jump / slopes.jump_spacing : 1;
        slopes.steepest = fmax(slopes.steepest, slopes.typical);
        return slopes;
    }
    qsort(survey->samples.items, (size_t)survey->samples.count, sizeof(Sample),
          by_falling_steepness);
    double steepest = fmax(find_steepest(survey), OP_TINY);
    double typical = surface_steepness(survey, 0.5, steepest);
    slopes.steepest = snapped(steepest, 0.9, 1.03, SURVEY_MARGIN * steepest);
    slopes.typical = fmin(snapped(typical, 0.8, 1.25, typical), slopes.steepest);
    slopes.flattest = flattest_slope(survey, typical);
    slopes.deepest = find_deepest(survey, slopes.steepest);
    slopes.surface_steepest = surface_steepness(survey, 0, steepest);
    survey_jumps(survey, &slopes);
    bool varies =
        surface_steepness(survey, 0.1, typical) > 4 * slopes.flattest || steepest > 5 * typical;
    slopes.is_uneven = varies && slopes.jump == 0 && evaluator->cost <= LONGEST_UNEVEN;
    if (slopes.is_uneven)
        slopes.curvature = fmax(2 * find_curvature(survey),
                                fmin(steepest, 30 * slopes.surface_steepest) / survey->size);
    slopes.is_steeper_outside = is_steeper_outside(survey, slopes.steepest);
    slopes.is_undefined_at_origin = isnan(evaluator_value(evaluator, (const double[3]){0}));
    return slopes;
}

Slopes slopes_measure(SceneBuilder *builder, const Node *point, const Node *formula,
                      const Bounds *region) {
    enum { USUAL_SIZE = 4 };
    Evaluator *evaluator = evaluator_new(builder, point, formula);
    uint64_t key = hash_mix(evaluator->key, hash_bytes(region, sizeof *region));
    const Slopes *known = map_get(&builder->measured_slopes, key);
    if (!known) {
        double size = bounds_size(region);
        if (bounds_is_endless(region)) size = size > 0 ? 4 * size : USUAL_SIZE;
        Survey survey = {.evaluator = evaluator,
                         .region = region,
                         .size = size > 0 ? size : 1,
                         .focus = cuboid_empty()};
        Slopes slopes = survey_slopes(&survey);
        slopes.region = *region;
        known = arena_copy(builder->arena, &slopes, sizeof slopes);
        map_put(builder->arena, &builder->measured_slopes, key, known);
    }
    evaluator_free(evaluator);
    return *known;
}

int slopes_growth(SceneBuilder *builder, const Node *point, const Node *formula) {
    enum { TRIALS = 9, NEARER = 100, FURTHER = 400, MAX_GROWTH = 12 };
    Evaluator *evaluator = evaluator_new(builder, point, formula);
    double powers[TRIALS];
    for (int trial = 0; trial < TRIALS; trial++) {
        double way[3], place[3], gradient[3], slopes[2];
        evaluator_random_point(evaluator, &(Cuboid){{{-1, 1}, {-1, 1}, {-1, 1}}}, way);
        for (int far = 0; far < 2; far++) {
            for (int i = 0; i < 3; i++) place[i] = way[i] * (far ? FURTHER : NEARER);
            slopes[far] = evaluator_gradient(evaluator, place, evaluator_value(evaluator, place),
                                             SURVEY_SPACING * NEARER, gradient);
        }
        powers[trial] = fmax(log(slopes[1] / slopes[0]) / log((double)FURTHER / NEARER), 0);
    }
    evaluator_free(evaluator);
    qsort(powers, TRIALS, sizeof *powers, by_rising_value);
    return (int)round(fmin(powers[TRIALS / 2], MAX_GROWTH));
}
