// Follows the paths of full light through one tile, as a wavefront (Laine et al., "Megakernels
// Considered Harmful", 2013). The rays of many samples take each bounce together. They are sorted
// by direction first, so that batches are full, and the rays of one batch meet the same shapes.
#include "cpu/trace/tile.h"
#include "render/photons.h"

enum {
    WAVE_SAMPLES = 32,
    WAVE_RAYS = WAVE_SAMPLES * TILE_PIXELS,
    MAX_CHANNELS = LAYER_COUNT * LIGHT_NUMBERS,
    BINS_ACROSS = 8,
    BINS = BINS_ACROSS * BINS_ACROSS,
};

// Each ray has the number of its path, which is its sample in the wave and its pixel.
typedef struct {
    float numbers[RAY_MAX_NUMBERS][WAVE_RAYS + MAX_LANES];
    float paths[WAVE_RAYS + MAX_LANES], bins[WAVE_RAYS + MAX_LANES];
    int count;
} Queue;

typedef struct Wavefront {
    Queue queues[2];
    uint16_t order[WAVE_RAYS];
    Slot light[WAVE_SAMPLES][MAX_CHANNELS], sums[MAX_CHANNELS];
} Wavefront;

// Rays from the camera or from the lights.
typedef struct {
    Tracer *tracer;
    const RenderJob *job;
    const Tape *first, *further;
    int channels, ray_numbers; // In the results of those, in this order.
    Queue *next;
} Wave;

// A square of the octahedral map of directions. Every other row runs backwards, so that bins which
// follow each other are neighbours.
static Floats bin_of(Slot *direction, int v) {
    Floats x = vectors_of(&direction[0])[v], y = vectors_of(&direction[1])[v];
    Floats z = vectors_of(&direction[2])[v], scale = 1 / (absolute(x) + absolute(y) + absolute(z));
    Floats place[] = {x * scale, z * scale}, square[2];
    for (int i = 0; i < 2; i++) {
        Floats folded = 1 - absolute(place[1 - i]);
        Floats at = choose(y < 0, choose(place[i] < 0, -folded, folded), place[i]);
        at = whole_below((at + 1) * (0.5F * BINS_ACROSS));
        square[i] = lesser(greater(at, splat(0)), splat(BINS_ACROSS - 1));
    }
    Mask is_odd = square[1] != 2 * whole_below(0.5F * square[1]);
    return square[1] * (float)BINS_ACROSS +
           choose(is_odd, (BINS_ACROSS - 1) - square[0], square[0]);
}

static void enqueue(const Wave *wave, Slot *ray, Slot *paths, int count) {
    Queue *queue = wave->next;
    for (int v = 0; v < vectors_for(count); v++) {
        unsigned bits = lanes_with_weight(ray + RAY_WEIGHT_SLOT, v, count);
        if (!bits) continue;
        Packer packer = packer_for(bits);
        *(LooseFloats *)&queue->paths[queue->count] = pack(vectors_of(paths)[v], packer);
        *(LooseFloats *)&queue->bins[queue->count] =
            pack(bin_of(ray + RAY_DIRECTION_SLOT, v), packer);
        for (int i = 0; i < wave->ray_numbers; i++)
            *(LooseFloats *)&queue->numbers[i][queue->count] = pack(vectors_of(&ray[i])[v], packer);
        queue->count += __builtin_popcount(bits);
    }
}

static void sort_by_bin(const Queue *queue, uint16_t *order) {
    int starts[BINS + 1] = {0};
    for (int i = 0; i < queue->count; i++) starts[(int)queue->bins[i] + 1]++;
    for (int bin = 0; bin < BINS; bin++) starts[bin + 1] += starts[bin];
    for (int i = 0; i < queue->count; i++) order[starts[(int)queue->bins[i]]++] = (uint16_t)i;
}

static void keep_deposits(const Wave *wave, Slot *results, int count) {
    for (int v = 0; v < vectors_for(count); v++)
        for (unsigned bits = lanes_with_weight(results, v, count); bits; bits &= bits - 1) {
            int lane = v * LANES + __builtin_ctz(bits);
            Deposit deposit;
            for (int i = 0; i < LIGHT_NUMBERS; i++) {
                deposit.power[i] = results[DEPOSIT_POWER * LIGHT_NUMBERS + i].lanes[lane];
                deposit.keys[i] = results[DEPOSIT_KEYS * LIGHT_NUMBERS + i].lanes[lane];
            }
            deposits_add(wave->job->deposits, &deposit);
        }
}

static void add_light(const Wave *wave, const Slot *results, const Slot *paths, int count) {
    for (int i = 0; i < count; i++) {
        unsigned path = (unsigned)paths->lanes[i], pixel = path % TILE_PIXELS;
        Slot *light = wave->tracer->wavefront->light[path / TILE_PIXELS];
#pragma GCC unroll 4
        for (int k = 0; k < LIGHT_NUMBERS; k++) light[k].lanes[pixel] += results[k].lanes[i];
        if (wave->channels == LIGHT_NUMBERS || results[MAX_CHANNELS - 1].lanes[i] == 0) continue;
        for (int k = LIGHT_NUMBERS; k < MAX_CHANNELS; k++)
            light[k].lanes[pixel] += results[k].lanes[i];
    }
}

static void gather_lanes(Slot *slot, const float *numbers, const uint16_t *order, int count) {
#pragma GCC unroll 8
    for (int i = 0; i < count; i++) slot->lanes[i] = numbers[order[i]];
}

static void bounce_batch(const Wave *wave, const Queue *queue, const uint16_t *order, int count) {
    Slot paths, *slots = wave->tracer->bounce_slots, *results = &slots[BOUNCE_LIGHT];
    gather_lanes(&paths, queue->paths, order, count);
    for (int i = 0; i < wave->ray_numbers; i++)
        gather_lanes(&slots[BOUNCE_RAY + i], queue->numbers[i], order, count);
    interpret(wave->tracer, wave->further, slots, NULL, count);
    if (wave->job->deposits)
        keep_deposits(wave, results, count);
    else
        add_light(wave, results, &paths, count);
    enqueue(wave, results + wave->channels, &paths, count);
}

static void start_paths(const Wave *wave, int sample, int place) {
    Slot paths, *slots = wave->tracer->pixel_slots, *results = &slots[PIXEL_LIGHT];
    interpret(wave->tracer, wave->first, slots, &(float){(float)sample}, TILE_PIXELS);
    if (wave->job->deposits)
        keep_deposits(wave, results, TILE_PIXELS);
    else
        memcpy(wave->tracer->wavefront->light[place], results,
               (size_t)wave->channels * sizeof(Slot));
    for (int v = 0; v < TILE_VECTORS; v++)
        vectors_of(&paths)[v] = lane_numbers() + (float)(place * TILE_PIXELS + v * LANES);
    enqueue(wave, results + wave->channels, &paths, TILE_PIXELS);
}

static void run_wave(Wave *wave, int first_sample, int sample_count) {
    Wavefront *front = wave->tracer->wavefront;
    wave->next = &front->queues[0];
    wave->next->count = 0;
    for (int i = 0; i < sample_count && !job_is_cancelled(wave->job); i++)
        start_paths(wave, first_sample + i, i);
    while (wave->next->count > 0) {
        const Queue *queue = wave->next;
        wave->next = &front->queues[queue == &front->queues[0]];
        wave->next->count = 0;
        sort_by_bin(queue, front->order);
        for (int i = 0; i < queue->count && !job_is_cancelled(wave->job); i += BATCH_LANES)
            bounce_batch(wave, queue, front->order + i,
                         queue->count - i < BATCH_LANES ? queue->count - i : BATCH_LANES);
    }
}

static void expose_sample(Tracer *tracer, const Slot *light, int channels) {
    Slot *slots = tracer->bounce_slots, *sums = tracer->wavefront->sums;
    memcpy(slots, light, (size_t)channels * sizeof(Slot));
    interpret(NULL, tracer->routines->expose, slots, NULL, TILE_PIXELS);
    for (int i = 0; i < channels; i++)
        for (int v = 0; v < TILE_VECTORS; v++)
            vectors_of(&sums[i])[v] += vectors_of(&slots[channels + i])[v];
}

void trace_paths(Tracer *tracer, const RenderJob *job, Overlap overlap) {
    const Routines *routines = tracer->routines;
    if (!tracer->wavefront) tracer->wavefront = ARENA_NEW(tracer->arena, Wavefront);
    Wavefront *front = tracer->wavefront;
    Wave wave = {tracer,
                 job,
                 routines->first,
                 routines->bounce,
                 routines->scene->shading.layer_count * LIGHT_NUMBERS,
                 routines->ray_numbers};
    if (job->deposits)
        wave = (Wave){tracer,
                      job,
                      routines->emit,
                      routines->carry,
                      DEPOSIT_COUNT * LIGHT_NUMBERS,
                      routines->photon_numbers};
    else
        load_sums(job, overlap, front->sums, wave.channels);
    tracer->photons = job->photons;
    for (int sample = job->first_sample; sample < job->sample_count; sample += WAVE_SAMPLES) {
        int count =
            job->sample_count - sample < WAVE_SAMPLES ? job->sample_count - sample : WAVE_SAMPLES;
        run_wave(&wave, sample, count);
        if (job_is_cancelled(job)) return;
        for (int i = 0; i < count && !job->deposits; i++)
            expose_sample(tracer, front->light[i], wave.channels);
    }
    if (!job->deposits) store_floats(job->sums, overlap, front->sums, wave.channels);
}

void answer_photons(Tracer *tracer, const Question *question) {
    for (int v = 0; v < question->vectors; v++) {
        Floats power[3] = {{0}};
        for (unsigned bits = bits_of(question->mask[v]); bits; bits &= bits - 1) {
            int lane = __builtin_ctz(bits);
            Vec found = *photon_map_slot(tracer->photons, question->args[0][v][lane],
                                         question->args[1][v][lane]);
            for (int i = 0; i < 3; i++) power[i][lane] = found[i];
        }
        for (int i = 0; i < 3; i++)
            if (question->results[i]) question->results[i][v] = power[i];
    }
}
