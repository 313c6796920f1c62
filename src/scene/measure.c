// Measures a formula's slope from seeded samples. Interval gradients would be sure, but they come
// out several times too steep for ordinary formulas, and infinite for fractals and at `floor`.
//
// Random points are walked to the surface by Newton's method, which samples where rays will step.
// Small steep places are seldom met by chance, so other walks start from the formula's seams, where
// a `min` changes sides or a `clamp` sets in. The steepest samples then climb to steeper places
// nearby. Breaks in the values are looked for along lines, where a `floor` or a comparison changes.
#include "scene/measure.h"

#include <math.h>
#include <stdlib.h>

#include "scene/sampler.h"

// Lengths, as shares of the region's size.
#define GRADIENT_SPACING 1e-7
#define CHORD 2e-3 // Steepness over less than this cannot hide anything that would be seen.
#define ON_SURFACE 2e-3

#define MARGIN 1.1

enum {
    WALKS = 56,
    WALK_STEPS = 5,
    SEAM_WALKS = 40,
    PROBES = 96,
    MOST_ZOOMS = 3,
    SETTINGS = 8, // Of time and the params, where the formula has any.
    CHORD_ROUNDS = 3,
    CLIMBERS = 3,
    CLIMB_STEPS = 16,
    LINES = 10,
    LINE_STEPS = 16,
    LONGEST_UNEVEN =
        600, // A gradient takes four evaluations, which a longer formula cannot afford.
};

typedef struct {
    double point[3], gradient[3];
    double value, slope;
    double steepness; // The slope, unless it is less along a chord.
    int setting;
    bool is_on_surface;
    bool is_guided; // From a seam, and so no fair sample of the surface.
} Sample;

typedef struct {
    Sampler *sampler;
    const Bounds *region;
    double size;
    Cuboid focus; // Around the surface, if that fills little of the region. Otherwise it is empty.
    Cuboid ends;  // Around the ends of the latest walks.
    LIST(Sample) samples;
} Survey;

// Each setting has a seed of its own, so that it can be set again.
static void choose(Survey *survey, int setting) {
    uint64_t seed = survey->sampler->seed;
    survey->sampler->seed = (uint64_t)setting << 32;
    sampler_choose(survey->sampler, setting, false);
    survey->sampler->seed = seed;
}

static int setting_for(const Survey *survey, int number) {
    if (survey->sampler->unknowns.count == 0) return 0;
    return number % 2 ? number / 2 % SETTINGS : 0;
}

// An endless region is tried at several scales.
static Cuboid cuboid_for(const Survey *survey, int number) {
    static const double scales[] = {1, 0.3, 1, 4, 12};
    if (cuboid_size(&survey->focus) > 0) return survey->focus;
    return cuboid_near(survey->region, survey->size * scales[number % COUNT_OF(scales)]);
}

// The mean slope over a length along the gradient, which is negative for downhill.
static double chord_slope(Sampler *sampler, const Sample *sample, double length) {
    double end[3];
    for (int i = 0; i < 3; i++)
        end[i] = sample->point[i] + length * sample->gradient[i] / sample->slope;
    return fabs((sampler_value(sampler, end) - sample->value) / length);
}

// What counts is the slope over half a step towards the surface, so that a small swirl far from it,
// as on the axis of an `atan`, does not shorten every step. A flatter slope makes that step longer.
static double steepness_of(Survey *survey, const Sample *sample) {
    double least = CHORD * survey->size, steepness = sample->slope;
    if (sample->is_on_surface)
        return fmin(steepness, MARGIN * chord_slope(survey->sampler, sample, least));
    for (int round = 0; round < CHORD_ROUNDS; round++) {
        double length = fmin(fmax(fabs(sample->value) / steepness / 2, least), survey->size / 4);
        double before = steepness;
        steepness = fmin(steepness, MARGIN * chord_slope(survey->sampler, sample,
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
    return fabs(stride) < GRADIENT_SPACING * survey->size ||
           chord_slope(survey->sampler, sample, -stride) > (1 - exp(-1)) * sample->slope;
}

static bool take_sample(Survey *survey, const double point[3], int setting, Sample *sample) {
    Sampler *sampler = survey->sampler;
    *sample = (Sample){.point = {point[0], point[1], point[2]}, .setting = setting};
    sample->value = sampler_value(sampler, point);
    sample->slope = sampler_gradient(sampler, point, sample->value, GRADIENT_SPACING * survey->size,
                                     sample->gradient);
    if (!(sample->slope > 0 && isfinite(sample->slope))) return false;
    sample->is_on_surface = is_on_surface(survey, sample);
    sample->steepness = steepness_of(survey, sample);
    return true;
}

static bool is_in_region(const Survey *survey, const double point[3]) {
    for (int i = 0; i < survey->sampler->width; i++)
        if (point[i] < survey->region->low[i].value || point[i] > survey->region->high[i].value)
            return false;
    return true;
}

// Gives the setting.
static int start_walk(Survey *survey, int number, double point[3]) {
    Cuboid cuboid = cuboid_for(survey, number);
    int setting = setting_for(survey, number);
    choose(survey, setting);
    sampler_random_point(survey->sampler, &cuboid, point);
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
    for (int step = 0; step < WALK_STEPS && is_in_region(survey, point); step++) {
        if (!take_sample(survey, point, setting, &sample)) return;
        sample.is_guided = is_guided;
        LIST_PUSH(survey->sampler->arena, &survey->samples, sample);
        if (sample.is_on_surface || sample.value < 0 || step == WALK_STEPS - 1)
            cuboid_include(&survey->ends, point);
        if (sample.is_on_surface) return;
        newton_step(survey, point, sample.value, sample.gradient);
    }
}

// Moves a point by a random length, from the shortest chord up to a share of the size.
static void scatter(Survey *survey, double point[3], double share) {
    double radius = survey->size * exp(sampler_random(survey->sampler, log(CHORD), log(share)));
    for (int i = 0; i < survey->sampler->width; i++)
        point[i] += sampler_random(survey->sampler, -radius, radius);
}

static bool has_seam(Op op) {
    return op == OP_MIN || op == OP_MAX || op == OP_BLEND || op == OP_LESS || op == OP_LESS_EQUAL ||
           op == OP_ABS || op == OP_EXP2;
}

// Zero on an instruction's seam: where its two arguments meet, or its only one changes sign.
static double seam_gap(Sampler *sampler, const Instruction *seam, const double point[3]) {
    sampler_value(sampler, point);
    return sampler->values[seam->args[0]] -
           (seam->args[1] >= 0 ? sampler->values[seam->args[1]] : 0);
}

static bool walk_to_seam(Survey *survey, const Instruction *seam, double point[3]) {
    double spacing = GRADIENT_SPACING * survey->size;
    for (int step = 0; step < WALK_STEPS && is_in_region(survey, point); step++) {
        double gap = seam_gap(survey->sampler, seam, point), gradient[3], square = 0;
        for (int i = 0; i < 3; i++) {
            double beside[] = {point[0], point[1], point[2]};
            beside[i] += spacing;
            gradient[i] = (seam_gap(survey->sampler, seam, beside) - gap) / spacing;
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
    Sampler *sampler = survey->sampler;
    LIST(const Instruction *) seams = {0};
    for (int i = 0; i < sampler->program->length; i++)
        if (has_seam(sampler->program->code[i].op))
            LIST_PUSH(sampler->arena, &seams, &sampler->program->code[i]);
    int count = seams.count ? sampler_effort(sampler, SEAM_WALKS) : 0;
    for (int i = 0; i < count; i++) {
        int which = seams.count > count ? (int)sampler_random(sampler, 0, seams.count) : i;
        double point[3];
        int setting = start_walk(survey, i, point);
        if (!walk_to_seam(survey, seams.items[which % seams.count], point)) continue;
        scatter(survey, point, 0.03);
        walk_to_surface(survey, point, setting, true);
    }
}

// Where all walks end close together, the region is far too large, and they are taken again there.
// The earlier samples still tell how steep the way there is.
static void walk_everywhere(Survey *survey) {
    for (int zoom = 0;; zoom++) {
        survey->ends = cuboid_empty();
        for (int i = 0, count = sampler_effort(survey->sampler, WALKS); i < count; i++) {
            double point[3];
            walk_to_surface(survey, point, start_walk(survey, i, point), false);
        }
        double size = cuboid_size(&survey->ends);
        if (zoom == MOST_ZOOMS || size == 0 || size > survey->size / 4) return;
        Cuboid region = cuboid_of_bounds(survey->region);
        survey->focus = cuboid_meet(cuboid_widened(survey->ends, 0.25), &region);
        survey->size = cuboid_size(&survey->focus);
        LIST_EACH (sample, &survey->samples) sample->is_on_surface = false;
    }
}

// Many formulas have poles inside, which no ray from outside meets.
static double outer_steepness(const Sample *sample) {
    return sample->value > 0 || sample->is_on_surface ? sample->steepness : 0;
}

static int by_falling_steepness(const void *a, const void *b) {
    double first = outer_steepness(a), second = outer_steepness(b);
    return (first < second) - (first > second);
}

static double climb(Survey *survey, Sample best) {
    choose(survey, best.setting);
    int steps = sampler_effort(survey->sampler, CLIMB_STEPS);
    for (int step = 0; step < steps; step++) {
        double point[3], radius = survey->size / 8 * pow(0.03, (double)step / steps);
        for (int i = 0; i < 3; i++)
            point[i] = best.point[i] + sampler_random(survey->sampler, -radius, radius);
        Sample next;
        if (is_in_region(survey, point) && take_sample(survey, point, best.setting, &next) &&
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
        if (is_fair(sample)) LIST_PUSH(survey->sampler->arena, &slopes, sample->slope);
    if (slopes.count == 0) return otherwise;
    qsort(slopes.items, (size_t)slopes.count, sizeof(double), by_rising_value);
    return slopes.items[slopes.count / 10];
}

static double apart(const double a[3], const double b[3]) {
    double x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
    return sqrt(x * x + y * y + z * z);
}

// The least growth of the slope that explains a fall, by half or more, from one sample to another.
static double curvature_between(const Sample *from, const Sample *to) {
    double fall = fabs(from->value) - copysign(1, from->value) * to->value;
    if (from->is_on_surface || from->setting != to->setting || fall < fabs(from->value) / 2)
        return 0;
    double length = apart(from->point, to->point);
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
        if (sample->is_on_surface) LIST_PUSH(survey->sampler->arena, &near, sample);
    for (int i = 0, count = sampler_effort(survey->sampler, PROBES); i < count; i++) {
        double rank = pow(sampler_random(survey->sampler, 0, 1), 3);
        const Sample *to = i % 2 && near.count
                               ? near.items[(int)(rank * near.count)]
                               : &survey->samples.items[(int)(rank * survey->samples.count)];
        double point[] = {to->point[0], to->point[1], to->point[2]};
        Sample from;
        choose(survey, to->setting);
        scatter(survey, point, 0.1);
        if (is_in_region(survey, point) && take_sample(survey, point, to->setting, &from))
            most = fmax(most, curvature_between(&from, to));
    }
    return most;
}

// Differs between two points if a `floor` or a comparison does.
static uint64_t branch_signature(const Sampler *sampler) {
    uint64_t signature = 0;
    for (int i = 0; i < sampler->program->length; i++) {
        Op op = sampler->program->code[i].op;
        double value = sampler->values[i] + 0.0;
        if (op == OP_FLOOR || op == OP_ROUND || op_gives_boolean(op))
            signature = hash_mix(signature + 1, hash_bytes(&value, sizeof value));
    }
    return signature;
}

typedef struct {
    double point[3], value;
    uint64_t signature;
} Stop;

static Stop stop_between(Sampler *sampler, const double a[3], const double b[3], double share) {
    Stop stop;
    for (int i = 0; i < 3; i++) stop.point[i] = a[i] + share * (b[i] - a[i]);
    stop.value = sampler_value(sampler, stop.point);
    stop.signature = branch_signature(sampler);
    return stop;
}

// The size of a break between two stops, beyond what the slope explains.
static double jump_between(Sampler *sampler, Stop a, Stop b, double steepest) {
    enum { BISECTIONS = 4 };
    if (a.signature == b.signature) return 0;
    for (int i = 0; i < BISECTIONS; i++) {
        Stop middle = stop_between(sampler, a.point, b.point, 0.5);
        bool is_in_first = middle.signature == b.signature ||
                           (middle.signature != a.signature &&
                            fabs(middle.value - a.value) > fabs(middle.value - b.value));
        *(is_in_first ? &b : &a) = middle;
    }
    return fmax(fabs(a.value - b.value) - MARGIN * steepest * apart(a.point, b.point), 0);
}

// Breaks that all go one way add up to a slope, as stairs do.
static double stair_slope(const Stop *stops, double jump) {
    double most = 0;
    for (int i = 0; i <= LINE_STEPS; i++)
        for (int j = 0; j < i; j++)
            most = fmax(most, (fabs(stops[i].value - stops[j].value) - 2 * jump) /
                                  apart(stops[i].point, stops[j].point));
    return most;
}

static void find_jumps(Survey *survey, Slopes *slopes) {
    Sampler *sampler = survey->sampler;
    Stop stops[LINES][LINE_STEPS + 1];
    double length = 0, ends[2][3];
    int count = 0, lines = branch_signature(sampler) ? sampler_effort(sampler, LINES) : 0;
    for (int line = 0; line < lines; line++) {
        Cuboid cuboid = cuboid_for(survey, line % 3);
        choose(survey, setting_for(survey, line));
        for (int i = 0; i < 2; i++) sampler_random_point(sampler, &cuboid, ends[i]);
        length += apart(ends[0], ends[1]);
        for (int i = 0; i <= LINE_STEPS; i++) {
            Stop *stop = &stops[line][i];
            *stop = stop_between(sampler, ends[0], ends[1], (double)i / LINE_STEPS);
            double jump = i ? jump_between(sampler, stop[-1], *stop, slopes->steepest) : 0;
            count += jump > 0;
            slopes->jump = fmax(slopes->jump, jump);
        }
    }
    if (count == 0) return;
    slopes->jump_spacing = fmin(length / count, survey->size);
    for (int line = 0; line < lines; line++)
        slopes->steepest = fmax(slopes->steepest, 1.5 * stair_slope(stops[line], slopes->jump));
}

static bool is_steeper_outside(Survey *survey, double steepest) {
    enum { TRIALS = 12 };
    choose(survey, 0);
    for (int i = 0; i < sampler_effort(survey->sampler, TRIALS); i++) {
        Operand further =
            operand_constant(fmax(survey->size, bounds_size(survey->region)) * (i % 2 ? 1 : 8));
        Bounds around = bounds_grow(survey->sampler->modeller, survey->region, further);
        Cuboid cuboid = cuboid_near(&around, survey->size);
        double point[3];
        sampler_random_point(survey->sampler, &cuboid, point);
        Sample sample;
        bool has_slope = take_sample(survey, point, 0, &sample);
        if (!isfinite(sample.value) || (has_slope && sample.steepness > MARGIN * steepest))
            return true;
    }
    return false;
}

// A formula that is already a distance should be left just as it is.
static double snapped(double slope, double low, double high, double otherwise) {
    return slope >= low && slope <= high ? 1 : otherwise;
}

static Slopes survey_slopes(Survey *survey) {
    Sampler *sampler = survey->sampler;
    walk_everywhere(survey);
    walk_from_seams(survey);
    Slopes slopes = {.size = survey->size, .steepest = 1, .typical = 1, .flattest = 1};
    slopes.is_level = survey->samples.count == 0;
    if (slopes.is_level) {
        // A formula that is constant on each cell is all breaks.
        slopes.steepest = OP_TINY;
        find_jumps(survey, &slopes);
        slopes.typical = slopes.flattest = slopes.jump > 0 ? slopes.jump / slopes.jump_spacing : 1;
        slopes.steepest = fmax(slopes.steepest, slopes.typical);
        return slopes;
    }
    qsort(survey->samples.items, (size_t)survey->samples.count, sizeof(Sample),
          by_falling_steepness);
    double steepest = fmax(find_steepest(survey), OP_TINY);
    double typical = surface_steepness(survey, 0.5, steepest);
    slopes.steepest = snapped(steepest, 0.9, 1.03, MARGIN * steepest);
    slopes.typical = fmin(snapped(typical, 0.8, 1.25, typical), slopes.steepest);
    slopes.flattest = flattest_slope(survey, typical);
    slopes.surface_steepest = surface_steepness(survey, 0, steepest);
    find_jumps(survey, &slopes);
    bool varies =
        surface_steepness(survey, 0.1, typical) > 4 * slopes.flattest || steepest > 5 * typical;
    slopes.is_uneven = varies && slopes.jump == 0 && sampler->cost <= LONGEST_UNEVEN;
    if (slopes.is_uneven)
        slopes.curvature = fmax(2 * find_curvature(survey),
                                fmin(steepest, 30 * slopes.surface_steepest) / survey->size);
    slopes.is_steeper_outside = is_steeper_outside(survey, slopes.steepest);
    slopes.is_undefined_at_origin = isnan(sampler_value(sampler, (const double[3]){0}));
    return slopes;
}

Slopes slopes_measure(Modeller *modeller, const Node *point, const Node *formula,
                      const Bounds *region) {
    enum { USUAL_SIZE = 4 };
    Sampler *sampler = sampler_new(modeller, point, formula);
    uint64_t key = hash_mix(sampler->key, hash_bytes(region, sizeof *region));
    const Slopes *known = map_get(&modeller->measured_slopes, key);
    if (!known) {
        double size = bounds_size(region);
        if (bounds_is_endless(region)) size = size > 0 ? 4 * size : USUAL_SIZE;
        Survey survey = {.sampler = sampler,
                         .region = region,
                         .size = size > 0 ? size : 1,
                         .focus = cuboid_empty()};
        Slopes slopes = survey_slopes(&survey);
        slopes.region = *region;
        known = arena_copy(modeller->arena, &slopes, sizeof slopes);
        map_put(modeller->arena, &modeller->measured_slopes, key, known);
    }
    sampler_free(sampler);
    return *known;
}

int slopes_growth(Modeller *modeller, const Node *point, const Node *formula) {
    enum { TRIALS = 9, NEARER = 100, FURTHER = 400, MOST_GROWTH = 12 };
    Sampler *sampler = sampler_new(modeller, point, formula);
    double powers[TRIALS];
    for (int trial = 0; trial < TRIALS; trial++) {
        double way[3], place[3], gradient[3], slopes[2];
        sampler_random_point(sampler, &(Cuboid){{{-1, 1}, {-1, 1}, {-1, 1}}}, way);
        for (int far = 0; far < 2; far++) {
            for (int i = 0; i < 3; i++) place[i] = way[i] * (far ? FURTHER : NEARER);
            slopes[far] = sampler_gradient(sampler, place, sampler_value(sampler, place),
                                           GRADIENT_SPACING * NEARER, gradient);
        }
        powers[trial] = fmax(log(slopes[1] / slopes[0]) / log((double)FURTHER / NEARER), 0);
    }
    sampler_free(sampler);
    qsort(powers, TRIALS, sizeof *powers, by_rising_value);
    return (int)round(fmin(powers[TRIALS / 2], MOST_GROWTH));
}
