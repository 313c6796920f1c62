// Marching squares over the centres of the pixels. Grey pixels place an edge to a fraction of one.
#include "io/drawing/trace.h"

#include <math.h>
#include <stdlib.h>

#include "base/math/srgb.h"

// The grid has a border of ground all round, so that every line closes.
typedef struct {
    int width, height;
    float *ink;    // Less the threshold.
    bool *is_done; // For the edge from each sample to the one on its right.
} Samples;

static double darkness_at(const Image *image, size_t pixel) {
    static const double weights[] = {0.2126, 0.7152, 0.0722};
    double light = 0;
    for (int i = 0; i < 3; i++) light += weights[i] * texels_value(&image->texels, 4 * pixel + i);
    return 1 - srgb_from_linear(fmin(fmax(light, 0), 1));
}

// White within a cut-out logo is ground too, unless nothing in it is darker.
static bool has_dark_ink(const Image *image, double threshold) {
    for (size_t i = 0; i < (size_t)image->width * image->height; i++)
        if (texels_value(&image->texels, 4 * i + 3) > 0.9F && darkness_at(image, i) > threshold)
            return true;
    return false;
}

static Samples sample_ink(Arena *arena, const Image *image, double threshold, bool is_inverted) {
    Samples samples = {image->width + 2, image->height + 2};
    size_t count = (size_t)samples.width * samples.height;
    samples.ink = ARENA_ARRAY(arena, float, count);
    samples.is_done = ARENA_ARRAY(arena, bool, count);
    bool is_pale = image->has_alpha && !has_dark_ink(image, threshold);
    for (size_t i = 0; i < count; i++) samples.ink[i] = (float)-threshold;
    for (size_t y = 0, pixel = 0; y < (size_t)image->height; y++)
        for (int x = 0; x < image->width; x++, pixel++) {
            double ink = is_pale ? 1 : darkness_at(image, pixel);
            // On a transparent ground even a pale colour is meant as ink.
            if (image->has_alpha)
                ink = fmin(4 * ink, 1) * texels_value(&image->texels, 4 * pixel + 3);
            samples.ink[(y + 1) * samples.width + x + 1] += (float)(is_inverted ? 1 - ink : ink);
        }
    return samples;
}

static Vec2 place_of(const Samples *samples, long index) {
    long row = index / samples->width;
    return (Vec2){(double)(index % samples->width) - (samples->width - 1) / 2.0,
                  (samples->height - 1) / 2.0 - (double)row};
}

// Follows a line from where it crosses the edge between two samples, one in the ink and one out.
static Polyline follow(Arena *arena, const Samples *samples, long first_in, long first_out) {
    const float *ink = samples->ink;
    Polyline line = {.is_closed = true};
    long in = first_in, out = first_out;
    do {
        long across = out - in,
             ahead = labs(across) == 1 ? across * samples->width : -across / samples->width;
        if (labs(across) == 1) samples->is_done[in < out ? in : out] = true;
        Vec2 from = place_of(samples, in);
        LIST_PUSH(arena, &line,
                  from +
                      (place_of(samples, out) - from) * (double)(ink[in] / (ink[in] - ink[out])));
        // Ink that meets at a corner is joined.
        if (ink[out + ahead] > 0)
            in = out + ahead;
        else if (ink[in + ahead] > 0)
            in += ahead, out += ahead;
        else
            out = in + ahead;
    } while (in != first_in || out != first_out);
    return line;
}

// Evens out the steps that a picture without grey leaves, and gives back what that shrinks, as in
// Taubin, "Curve and Surface Smoothing without Shrinkage" (1995).
static void smooth(Polyline line) {
    for (int pass = 0; pass < 8; pass++) {
        Vec2 first = line.items[0], before = line.items[line.count - 1];
        for (int i = 0; i < line.count; i++) {
            Vec2 here = line.items[i], after = i + 1 < line.count ? line.items[i + 1] : first;
            line.items[i] += ((before + after) / 2 - here) * (pass % 2 ? -0.52 : 0.5);
            before = here;
        }
    }
}

const char *trace_picture(Arena *arena, const Image *image, double threshold, bool is_inverted,
                          Polylines *lines) {
    enum { MAX_LINES = 5000 };
    Samples samples = sample_ink(arena, image, threshold, is_inverted);
    int point_count = 0;
    for (long i = 0; i + 1 < (long)samples.width * samples.height; i++) {
        bool is_in = samples.ink[i] > 0;
        if (samples.is_done[i] || is_in == (samples.ink[i + 1] > 0)) continue;
        Polyline line = follow(arena, &samples, is_in ? i : i + 1, is_in ? i + 1 : i);
        smooth(line);
        LIST_PUSH(arena, lines, line);
        if ((point_count += line.count) > DRAWING_MAX_POINTS || lines->count > MAX_LINES)
            return "it has too much detail for an outline; is it a photograph?";
    }
    return NULL;
}
