// Draws one tile, which is one batch of pixels. In fast light, the further rays of a sample are
// packed into batches on a stack, and followed until none is left; each adds its light to its own
// pixel.
#include "cpu/trace/tile.h"

enum { VECTORS_IN_ROW = TILE_SIDE / LANES, CHANNELS = 4 };

// The batch on top of the stack, or a new one if that has no room for another vector. A large
// batch keeps the steps of a march full, but rays that are only solved for gain more by the caches.
static RayBatch *open_batch(Tracer *tracer, int needed) {
    RayBatch *top = tracer->pending_count ? tracer->pending.items[tracer->pending_count - 1] : NULL;
    int room = tracer->routines->has_marches ? BATCH_LANES : TILE_PIXELS;
    if (top && top->count + needed <= room) return top;
    if (tracer->pending_count == tracer->pending.count)
        LIST_PUSH(tracer->arena, &tracer->pending, ARENA_NEW(tracer->arena, RayBatch));
    top = tracer->pending.items[tracer->pending_count++];
    top->count = 0;
    return top;
}

// Puts the rays that have a weight on the stack. Without `pixels`, each lane is its own pixel.
static void push_rays(Tracer *tracer, Slot *ray, Slot *pixels, int count) {
    for (int v = 0; v < vectors_for(count); v++) {
        Floats lanes = lane_numbers() + (float)(v * LANES);
        unsigned bits = lanes_with_weight(ray + RAY_WEIGHT_SLOT, v, count);
        if (!bits) continue;
        RayBatch *batch = open_batch(tracer, __builtin_popcount(bits));
        Packer packer = packer_for(bits);
        append(&batch->slots[0], batch->count, pixels ? vectors_of(pixels)[v] : lanes, packer);
        int place = batch->count;
        for (int i = 0, numbers = tracer->routines->ray_numbers; i < numbers; i++)
            append(&batch->slots[1 + i], place, vectors_of(&ray[i])[v], packer);
        batch->count += __builtin_popcount(bits);
    }
}

static void push_further_rays(Tracer *tracer, Slot *light, Slot *pixels, int count) {
    for (size_t i = 0; i < (size_t)tracer->routines->scene->shading.spawn_count; i++)
        push_rays(tracer, light + LIGHT_NUMBERS + i * (size_t)tracer->routines->ray_numbers, pixels,
                  count);
}

static void follow_batch(Tracer *tracer) {
    RayBatch *batch = tracer->pending.items[--tracer->pending_count];
    Slot pixels, *slots = tracer->bounce_slots;
    int count = batch->count;
    memcpy(&pixels, &batch->slots[0], (size_t)vectors_for(count) * sizeof(Floats));
    for (int i = 0; i < tracer->routines->ray_numbers; i++)
        memcpy(&slots[BOUNCE_RAY + i], &batch->slots[1 + i],
               (size_t)vectors_for(count) * sizeof(Floats));
    interpret(tracer, tracer->routines->bounce, slots, NULL, count);
    Slot *sum = &tracer->pixel_slots[PIXEL_LIGHT];
    for (int i = 0; i < count; i++) {
        int pixel = (int)pixels.lanes[i];
#pragma GCC unroll 4
        for (int channel = 0; channel < CHANNELS; channel++)
            sum[channel].lanes[pixel] += slots[BOUNCE_LIGHT + channel].lanes[i];
    }
    push_further_rays(tracer, &slots[BOUNCE_LIGHT], &pixels, count);
}

void trace_samples(Tracer *tracer, const RenderJob *job, const Tape *first, float sample,
                   int count) {
    interpret(tracer, first, tracer->pixel_slots, &sample, count);
    push_further_rays(tracer, &tracer->pixel_slots[PIXEL_LIGHT], NULL, count);
    while (tracer->pending_count > 0 && !job_is_cancelled(job)) follow_batch(tracer);
    tracer->pending_count = 0;
}

static int within_tile(int offset) {
    return offset < 0 ? 0 : offset > TILE_SIDE ? TILE_SIDE : offset;
}

static Overlap overlap_of(const RenderJob *job, int x, int y) {
    return (Overlap){within_tile(job->x - x),
                     within_tile(job->x + job->width - x),
                     within_tile(job->y - y),
                     within_tile(job->y + job->height - y),
                     (ptrdiff_t)(y - job->y) * job->width + (x - job->x),
                     job->width};
}

ALWAYS_INLINE Words bytes_of(Slot *color, int v) {
    Words packed = {0};
#pragma GCC unroll 4
    for (int channel = 0; channel < CHANNELS; channel++) {
        // Adding 2^23 rounds to a whole number, and leaves that in the lowest bits.
        Words level =
            (Words)mul_add(vectors_of(&color[channel])[v], splat(UINT8_MAX), splat(0x1p23F));
        bool is_little = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
        packed |= (level & UINT8_MAX) << 8 * (is_little ? channel : CHANNELS - 1 - channel);
    }
    return packed;
}

static void store_bytes(Slot *color, Overlap overlap, uint32_t *pixels) {
    int width = overlap.right - overlap.left;
    for (int row = overlap.top; row < overlap.bottom; row++) {
        uint32_t edge[TILE_SIDE],
            *to = pixels + (overlap.origin + row * overlap.stride + overlap.left);
        uint32_t *whole = width == TILE_SIDE ? to : edge;
#pragma GCC unroll 4
        for (int v = 0; v < VECTORS_IN_ROW; v++) {
            Words packed = bytes_of(color, row * VECTORS_IN_ROW + v);
            memcpy(whole + v * LANES, &packed, sizeof packed);
        }
        if (whole == edge) memcpy(to, edge + overlap.left, (size_t)width * sizeof *to);
    }
}

// Rows of a tile lie far apart in memory, so they are fetched while the rays are traced.
static void fetch_rows(Overlap overlap, const uint32_t *pixels) {
    for (int row = overlap.top; row < overlap.bottom; row++)
        __builtin_prefetch(pixels + (overlap.origin + row * overlap.stride + overlap.left), 1);
}

static void store_deep(const Slot *color, Overlap overlap, uint16_t *pixels) {
    EACH_PIXEL (overlap, lane, place)
        for (int channel = 0; channel < CHANNELS; channel++)
            pixels[CHANNELS * place + channel] =
                (uint16_t)lrintf(color[channel].lanes[lane] * UINT16_MAX);
}

static void start_pixels(Slot *slots, float left, float top) {
    for (int v = 0; v < TILE_VECTORS; v++) {
        int row = v / VECTORS_IN_ROW, column = v % VECTORS_IN_ROW * LANES;
        vectors_of(&slots[PIXEL_X])[v] = lane_numbers() + (left + (float)column);
        vectors_of(&slots[PIXEL_Y])[v] = splat(top - (float)row);
    }
}

// An adaptive tile is drawn at one go. So that a picture can still be refined in rounds, the first
// quarter of the samples are plain ones, and each later one stands for a share of the tiles, which
// it draws anew. This gives the sample whose turn that is.
static int adaptive_turn(const Tracer *tracer, int x, int y) {
    int samples = tracer->routines->scene->samples, plain = samples / 4;
    return plain + (x / TILE_SIDE + 5 * (y / TILE_SIDE)) % (samples - plain);
}

// Brings the sums up to the job's last sample, and returns how many samples they stand for.
static int add_samples(Tracer *tracer, const RenderJob *job, int x, int y, float left, float top) {
    const Routines *routines = tracer->routines;
    int end = job->sample_count;
    if (routines->lookout) {
        int turn = adaptive_turn(tracer, x, y);
        if (turn < job->first_sample) return 1;
        if (turn < end) {
            sample_adaptively(tracer, job, left, top);
            start_pixels(tracer->pixel_slots, left, top);
            return 1;
        }
        if (end > routines->scene->samples / 4) end = routines->scene->samples / 4;
    }
    for (int sample = job->first_sample; sample < end && !job_is_cancelled(job); sample++) {
        trace_samples(tracer, job, routines->first, (float)sample, TILE_PIXELS);
        interpret(NULL, routines->expose, tracer->pixel_slots, NULL, TILE_PIXELS);
    }
    return end;
}

void draw_tile(Tracer *tracer, const RenderJob *job, int x, int y) {
    Slot *slots = tracer->pixel_slots, *sum = &slots[PIXEL_SUM];
    Overlap overlap = overlap_of(job, x, y);
    if (job->pixels && job->depth == DEPTH_BYTES) fetch_rows(overlap, job->pixels);
    float left = (float)x + 0.5F;
    float top = tracer->frame->uniforms[UNIFORM_RESOLUTION + 1] - (float)y - 0.5F;
    start_pixels(slots, left, top);
    // The film draws full light in two jobs: one for the sums, and one to encode them.
    if (tracer->routines->scene->shading.is_full && !job->pixels) {
        trace_paths(tracer, job, overlap);
        return;
    }
    load_sums(job, overlap, sum, CHANNELS);
    int samples = add_samples(tracer, job, x, y, left, top);
    if (job_is_cancelled(job)) return;
    if (job->sums) store_floats(job->sums, overlap, sum, CHANNELS);
    if (!job->pixels) return;
    interpret(NULL, tracer->routines->encode, slots, &(float){1.0F / (float)samples}, TILE_PIXELS);
    if (job->depth == DEPTH_BYTES) store_bytes(sum, overlap, job->pixels);
    if (job->depth == DEPTH_WORDS) store_deep(sum, overlap, job->pixels);
    if (job->depth == DEPTH_FLOATS) store_floats(job->pixels, overlap, sum, CHANNELS);
}
