// Samples are drawn in runs, each of which sees one moment and one set of photons. Both depend on
// the number of the sample alone, so a picture is the same however it was split into rounds.
#include "render/film.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "render/filters.h"
#include "render/photons.h"

// Samples that share their photons form a group. The first groups are small, so that the window's
// first pictures come quickly.
enum { GROUP_GROWTH = 4, LARGEST_GROUP = 32 };
enum { SAMPLES_FOR_A_PHOTON = 2, MAX_BOOST = 12, TILES_AT_ONCE = 128 };

// A picture larger than this is drawn in bands, since sums and filters take 150 bytes for a pixel.
enum { BAND_PIXELS = 1 << 23 };

struct Film {
    PhotonMap photons;
    int group; // The first sample of the group that they are for.
    Deposits deposits[TILES_AT_ONCE];
};

typedef struct {
    Film *film;
    Backend *backend;
    const Frame *frame;
    const RenderJob *job;
    RenderJob run; // Over the job's region and a margin.
    double shutter, started;
    double share_before, share; // Of the job's rows: those above this band, and its own.
    void (*move)(void *context, double seconds); // NULL unless the shutter is open for a time.
} Exposure;

Film *film_new(void) {
    return memset(memory_resize(NULL, sizeof(Film)), 0, sizeof(Film));
}

void film_free(Film *film) {
    photon_map_free(&film->photons);
    for (int i = 0; i < TILES_AT_ONCE; i++) free(film->deposits[i].items);
    free(film);
}

size_t film_sums_size(const Scene *scene, int width, int height) {
    return (size_t)width * (size_t)height * (size_t)scene->shading.layer_count * sizeof(Vec);
}

static double setting_of(const Frame *frame, const Node *node) {
    double value = 0;
    if (node) ir_evaluate(node, frame->uniforms, &value);
    return value;
}

static int side_of(const Frame *frame, int axis) {
    return (int)frame->uniforms[UNIFORM_RESOLUTION + axis];
}

// The group that holds a sample runs from `*start` up to the result.
static int group_end(int sample, int *start) {
    int end = 1;
    for (*start = 0; end <= sample; end = (int)fmin(GROUP_GROWTH * end, end + LARGEST_GROUP))
        *start = end;
    return end;
}

// Sends so many photons from each pixel of each tile. A trial notes which tiles have left any, and
// returns their number.
static int emit(const Exposure *exposure, const RenderJob *job, int *passes, bool is_trial) {
    Renderer *renderer = backend_renderer(exposure->backend, exposure->frame->scene);
    int tiles = renderer_tile_count(job), fruitful = 0;
    for (int first = 0; first < tiles; first += TILES_AT_ONCE) {
        int count = (int)fmin(tiles - first, TILES_AT_ONCE);
        for (int i = 0; i < count; i++) job->deposits[i].passes = passes[first + i];
        renderer_emit(renderer, exposure->frame, job, first, count);
        for (int i = 0; i < count; i++) {
            if (is_trial)
                fruitful += passes[first + i] = job->deposits[i].count > 0;
            else
                photon_map_add(&exposure->film->photons, &job->deposits[i]);
            job->deposits[i].count = 0;
        }
    }
    return fruitful;
}

// Photons start from a grid that is as large as the picture, whatever the region. Where light comes
// through a slit, few of its tiles reach the glass, so a trial finds those that deserve most.
static void trace_photons(const Exposure *exposure, int start, int end) {
    Film *film = exposure->film;
    const Frame *frame = exposure->frame;
    RenderJob job = {0,
                     0,
                     side_of(frame, 0),
                     side_of(frame, 1),
                     start * MAX_BOOST,
                     .cancel = exposure->job->cancel,
                     .deposits = film->deposits};
    int tiles = renderer_tile_count(&job), usual = (end - start) / SAMPLES_FOR_A_PHOTON;
    int *passes = memory_resize(NULL, (size_t)tiles * sizeof *passes);
    for (int i = 0; i < tiles; i++) passes[i] = 1;
    if (usual > 1) {
        double boost = fmin(tiles / fmax(emit(exposure, &job, passes, true), 1), MAX_BOOST);
        for (int i = 0; i < tiles; i++)
            passes[i] = passes[i] ? (int)(usual * boost) : 1 + usual / 8;
        job.first_sample++;
    }
    photon_map_clear(&film->photons);
    emit(exposure, &job, passes, false);
    free(passes);
    film->group = job_is_cancelled(&job) ? -1 : start;
}

// Readies the frame and the photons for the run's first sample, and ends the run where they change.
static void prepare_run(Exposure *exposure) {
    RenderJob *run = &exposure->run;
    int start = run->first_sample, end = start + 1;
    if (exposure->move) {
        double moment = fmod(0.5 + start * (sqrt(2) - 1), 1) - 0.5;
        exposure->move(exposure->job->context, moment * exposure->shutter);
    } else if (exposure->frame->scene->shading.emit) {
        end = group_end(run->first_sample, &start);
    } else {
        return;
    }
    if (end < run->sample_count) run->sample_count = end;
    if (!exposure->frame->scene->shading.emit) return;
    if (start == 0 || exposure->film->group != start) trace_photons(exposure, start, end);
    run->photons = &exposure->film->photons;
}

// How many samples to have done after the next run. It takes half of the time that is left, since
// the rate is only a guess, and so the last run is of one sample.
static int samples_in_time(const Exposure *exposure, int done) {
    const RenderJob *job = exposure->job;
    if (job->deadline == 0) return job->sample_count;
    if (done == job->first_sample) return done + 1;
    double now = clock_seconds(), rate = (done - job->first_sample) / (now - exposure->started);
    double fitting = fmax(rate * (job->deadline - now), 0);
    return (int)fmin(done + fmin(ceil(floor(fitting) / 2), 4.0 * done), job->sample_count);
}

static void report_progress(void *context, double share) {
    const Exposure *exposure = context;
    const RenderJob *job = exposure->job, *run = &exposure->run;
    double done = run->first_sample + share * (run->sample_count - run->first_sample);
    share = (done - job->first_sample) / (job->sample_count - job->first_sample);
    if (job->deadline != 0)
        share = fmax(share,
                     (clock_seconds() - exposure->started) / (job->deadline - exposure->started));
    job->progress(job->context, exposure->share_before + exposure->share * fmin(share, 1));
}

static const char *expose(Exposure *exposure) {
    RenderJob *run = &exposure->run;
    const char *problem = NULL;
    while (!problem && !job_is_cancelled(run)) {
        run->sample_count = samples_in_time(exposure, run->first_sample);
        if (run->sample_count == run->first_sample) break;
        prepare_run(exposure);
        problem = backend_sample(exposure->backend, exposure->frame, run);
        run->first_sample = run->sample_count;
    }
    if (exposure->move) exposure->move(exposure->job->context, 0);
    return problem;
}

// Filters the sums into the mean light of the job's region, and encodes that as one finished
// sample.
static void develop(const Exposure *exposure) {
    const Frame *frame = exposure->frame;
    const RenderJob *run = &exposure->run, *job = exposure->job;
    const Shading *shading = &frame->scene->shading;
    Pool *pool = backend_cpu(exposure->backend)->pool;
    size_t count = (size_t)run->width * (size_t)run->height;
    Plate plate = {memory_resize(NULL, count * sizeof(Vec)), run->width, run->height};
    const Vec *sums = (const Vec *)run->sums;
    for (size_t i = 0; i < count; i++)
        plate.pixels[i] = sums[i * (size_t)shading->layer_count] / (float)run->sample_count;
    if (shading->layer_count == LAYER_COUNT)
        denoise(plate, sums, run->sample_count, pool, job->cancel);
    if (shading->bloom) bloom(plate, (float)setting_of(frame, shading->bloom), pool);
    for (int y = 0; y < job->height; y++)
        memmove(plate.pixels + (size_t)y * job->width,
                plate.pixels + (size_t)(y + job->y - run->y) * run->width + (job->x - run->x),
                (size_t)job->width * sizeof(Vec));
    RenderJob encoding = {
        job->x,      job->y,    job->width, job->height, 1, 1, (float *)plate.pixels,
        job->pixels, job->depth};
    renderer_draw(backend_renderer(exposure->backend, frame->scene), frame, &encoding);
    free(plate.pixels);
}

// A filter needs the pixels around a region, and bloom needs them all.
static RenderJob with_margin(const Frame *frame, const RenderJob *job) {
    const Shading *shading = &frame->scene->shading;
    int margin = shading->bloom ? INT16_MAX + 1 : shading->layer_count > 1 ? DENOISE_REACH : 0;
    RenderJob run = {(int)fmax(job->x - margin, 0),
                     (int)fmax(job->y - margin, 0),
                     .first_sample = job->first_sample,
                     .sums = job->sums,
                     .cancel = job->cancel,
                     .progress = job->progress ? report_progress : NULL};
    run.width = (int)fmin(job->x + job->width + margin, side_of(frame, 0)) - run.x;
    run.height = (int)fmin(job->y + job->height + margin, side_of(frame, 1)) - run.y;
    return run;
}

static const char *draw_band(Exposure exposure, RenderJob *job) {
    RenderJob *run = &exposure.run;
    *run = with_margin(exposure.frame, job);
    run->context = &exposure;
    exposure.job = job;
    if (!job->sums)
        run->sums =
            memory_resize(NULL, film_sums_size(exposure.frame->scene, run->width, run->height));
    const char *problem = expose(&exposure);
    if (!problem && !job_is_cancelled(job)) {
        develop(&exposure);
        job->sample_count = run->sample_count;
    }
    if (!job->sums) free(run->sums);
    return problem;
}

const char *film_draw(Film *film, Backend *backend, const Frame *frame, RenderJob *job) {
    const Shading *shading = &frame->scene->shading;
    double shutter = job->move ? setting_of(frame, shading->shutter) : 0;
    if (!shading->is_full && !shading->bloom && shutter <= 0 && job->deadline == 0)
        return backend_sample(backend, frame, job);
    Exposure exposure = {film,
                         backend,
                         frame,
                         .shutter = shutter,
                         .started = clock_seconds(),
                         .move = shutter > 0 ? job->move : NULL};
    bool is_whole = job->sums || shading->bloom || job->deadline != 0;
    int rows = is_whole ? job->height : BAND_PIXELS / job->width;
    const char *problem = NULL;
    for (int top = 0; top < job->height && !problem; top += rows) {
        RenderJob band = *job;
        band.y += top;
        band.height = (int)fmin(rows, job->height - top);
        band.pixels = (char *)job->pixels + ((size_t)4 * top * job->width << job->depth);
        exposure.share_before = (double)top / job->height;
        exposure.share = (double)band.height / job->height;
        problem = draw_band(exposure, &band);
        job->sample_count = band.sample_count;
    }
    return problem;
}
