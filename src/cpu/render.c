// Shares a picture out among threads, in strips of a few tiles. Tiles lie on one grid over the
// whole picture and are always drawn whole, so a pixel comes out the same in any region.
#include "cpu/render.h"

#include "cpu/engine.h"
#include "cpu/jit/assembly.h"
#include "render/photons.h"

// Threads seldom share a cache line in strips this wide. A picture with too few of them to share
// the work evenly is handed out tile by tile.
enum { STRIP_WIDTH = 4 * TILE_SIDE, MIN_STRIPS_EACH = 64 };

struct Renderer {
    Arena *arena;
    Pool *pool;
    const Engine *engine;
    TapeFactory *factories; // For each worker.
    Routines *routines;
    Tracer **tracers; // For each worker, made by its own thread when first needed.
    int worker_count;
    atomic_bool has_met_shape;
};

Renderer *renderer_new(const Scene *scene, const Cpu *cpu) {
    Pool *pool = cpu->pool;
    Arena *arena = arena_new();
    Renderer *renderer = ARENA_NEW(arena, Renderer);
    int count = pool_size(pool);
    *renderer = (Renderer){arena,
                           pool,
                           cpu->engine,
                           ARENA_ARRAY(arena, TapeFactory, count),
                           .tracers = ARENA_ARRAY(arena, Tracer *, count),
                           .worker_count = count};
    for (TapeFactory *factory = renderer->factories; factory < renderer->factories + count;
         factory++) {
        factory->arena = arena_child(arena);
        factory->assembly = engine_assembly(renderer->engine, factory->arena);
    }
    renderer->routines = routines_new(arena, scene, pool, renderer->factories);
    renderer->routines->skips = !cpu->is_exhaustive;
    for (int i = 0; i < count; i++) assembly_seal(renderer->factories[i].assembly);
    return renderer;
}

void renderer_free(Renderer *renderer) {
    if (!renderer) return;
    for (int i = 0; i < renderer->worker_count; i++) assembly_free(renderer->factories[i].assembly);
    arena_free(renderer->arena);
}

static Tracer *tracer_of(Renderer *renderer, int worker) {
    Tracer **tracer = &renderer->tracers[worker];
    if (!*tracer)
        *tracer =
            renderer->engine->tracer_new(renderer->factories[worker].arena, renderer->routines);
    return *tracer;
}

static void set_uniforms(const Renderer *renderer, const Frame *frame) {
    renderer->routines->epoch++;
    LIST_EACH (tape, &renderer->routines->all) tape_set_uniforms(*tape, frame->uniforms);
}

typedef struct {
    Renderer *renderer;
    const Frame *frame;
    const RenderJob *job;
    int left, top, strip_width, columns, count;
} Drawing;

static void draw_strip(void *context, int strip, int worker) {
    const Drawing *drawing = context;
    const RenderJob *job = drawing->job;
    Renderer *renderer = drawing->renderer;
    int left = drawing->left + strip % drawing->columns * drawing->strip_width;
    int top = drawing->top + strip / drawing->columns * TILE_SIDE;
    for (int x = left; x < left + drawing->strip_width && x < job->x + job->width; x += TILE_SIDE) {
        if (job_is_cancelled(job)) return;
        if (renderer->engine->draw_tile(tracer_of(renderer, worker), drawing->frame, job, x, top) &&
            !renderer->has_met_shape)
            renderer->has_met_shape = true;
    }
    if (worker == 0 && job->progress) job->progress(job->context, (double)strip / drawing->count);
}

void renderer_draw(Renderer *renderer, const Frame *frame, const RenderJob *job) {
    set_uniforms(renderer, frame);
    Drawing drawing = {renderer, frame, job, job->x / TILE_SIDE * TILE_SIDE,
                       job->y / TILE_SIDE * TILE_SIDE};
    int strips = job->width / STRIP_WIDTH * (job->height / TILE_SIDE);
    drawing.strip_width =
        strips < MIN_STRIPS_EACH * renderer->worker_count ? TILE_SIDE : STRIP_WIDTH;
    drawing.columns = (job->x + job->width - drawing.left - 1) / drawing.strip_width + 1;
    drawing.count =
        drawing.columns * ((job->y + job->height - drawing.top + TILE_SIDE - 1) / TILE_SIDE);
    pool_run(renderer->pool, drawing.count, draw_strip, &drawing);
}

static void emit_tile(void *context, int index, int worker) {
    const Drawing *drawing = context;
    RenderJob job = *drawing->job;
    int tile = drawing->left + index;
    job.deposits += index;
    job.sample_count = job.first_sample + job.deposits->passes;
    drawing->renderer->engine->draw_tile(tracer_of(drawing->renderer, worker), drawing->frame, &job,
                                         tile % drawing->columns * TILE_SIDE,
                                         tile / drawing->columns * TILE_SIDE);
}

void renderer_emit(Renderer *renderer, const Frame *frame, const RenderJob *job, int first,
                   int count) {
    Drawing drawing = {renderer, frame, job, first, .columns = (job->width - 1) / TILE_SIDE + 1};
    set_uniforms(renderer, frame);
    pool_run(renderer->pool, count, emit_tile, &drawing);
}

int renderer_tile_count(const RenderJob *job) {
    return ((job->width - 1) / TILE_SIDE + 1) * ((job->height - 1) / TILE_SIDE + 1);
}

bool renderer_has_met_shape(const Renderer *renderer) {
    return renderer->has_met_shape;
}

int renderer_pick(Renderer *renderer, const Frame *frame, int x, int y, float point[3]) {
    set_uniforms(renderer, frame);
    Arena *scratch = arena_new();
    const Tape *tape = routines_pick(scratch, renderer->routines);
    tape_set_uniforms(tape, frame->uniforms);
    Slot *slots = ARENA_ARRAY(scratch, Slot, tape->slot_count);
    slots[PIXEL_X].lanes[0] = (float)x + 0.5F;
    slots[PIXEL_Y].lanes[0] = frame->uniforms[UNIFORM_RESOLUTION + 1] - (float)y - 0.5F;
    renderer->engine->ask(tracer_of(renderer, 0), frame, tape, slots);
    int instance = (int)slots[PIXEL_LIGHT].lanes[0];
    for (int i = 0; i < 3; i++) point[i] = slots[PIXEL_LIGHT + 1 + i].lanes[0];
    arena_free(scratch);
    return instance;
}

typedef struct {
    Renderer *renderer;
    const Frame *frame;
    const float (*points)[3], (*normals)[3];
    SurfaceSample *samples;
    int count;
} Painting;

static void paint_batch(void *context, int batch, int worker) {
    const Painting *painting = context;
    int first = batch * TILE_PIXELS, left = painting->count - first;
    painting->renderer->engine->paint(tracer_of(painting->renderer, worker), painting->frame,
                                      painting->points + first, painting->normals + first,
                                      left < TILE_PIXELS ? left : TILE_PIXELS,
                                      painting->samples + first);
    for (int i = first; i < first + TILE_PIXELS && i < painting->count; i++)
        for (SurfaceField field = SURFACE_HEIGHT; field <= SURFACE_GRAIN; field++)
            painting->samples[i].numbers[surface_offset(field)] = 0;
}

void renderer_surfaces(Renderer *renderer, const Frame *frame, const float (*points)[3],
                       const float (*normals)[3], int count, SurfaceSample *samples) {
    set_uniforms(renderer, frame);
    Painting painting = {renderer, frame, points, normals, samples, count};
    pool_run(renderer->pool, (count + TILE_PIXELS - 1) / TILE_PIXELS, paint_batch, &painting);
}

void renderer_print(const Renderer *renderer, FILE *stream) {
    routines_print(renderer->routines, stream);
}
