// Makes a tape of each stage and kernel. They are independent, so all threads share the work.
#include "cpu/routines.h"

#include "cpu/stages.h"
#include "cpu/tape/atlas.h"

typedef struct {
    const Tape **tape; // Where it goes.
    const Function *function;
    TapeLayout layout;
    int *slot_count; // Of the slots that it runs in.
    uint32_t wanted; // Of its results.
} Order;

typedef struct {
    Routines *routines;
    Arena *arena, *scratch;
    const TapeFactory *factories;
    LIST(Order) orders;
    unsigned queries; // A bit for each that shading asks.
} Maker;

static void order(Maker *maker, const Tape **tape, const Function *function, TapeLayout layout,
                  int *slot_count) {
    Order next = {tape, function, layout, .wanted = PROGRAM_ALL_RESULTS};
    next.slot_count = slot_count;
    LIST_PUSH(maker->scratch, &maker->orders, next);
}

// The spare slots start after the inputs and the results, and not before `first_spare`.
static const Tape *make(TapeFactory factory, const Function *function, uint32_t wanted,
                        TapeLayout layout) {
    const Program *program = program_for_tape(factory.arena, function, wanted);
    int after_inputs = layout.first_input + layout.input_count;
    int after_results = layout.first_result + program->result_count;
    if (layout.first_spare < after_inputs) layout.first_spare = after_inputs;
    if (layout.first_spare < after_results) layout.first_spare = after_results;
    return tape_new(factory.arena, program, layout, factory.assembly);
}

static void fill_order(void *context, int index, int worker) {
    const Maker *maker = context;
    const Order *next = &maker->orders.items[index];
    *next->tape = make(maker->factories[worker], next->function, next->wanted, next->layout);
}

static void note_queries(Maker *maker, const Tape *tape) {
    for (int i = 0; i < tape->length; i++) {
        if (tape->steps[i].code != OP_QUERY) continue;
        const QueryCall *query = tape->attachments[tape->steps[i].index].call;
        maker->queries |= 1U << query->query;
        maker->routines->counts_steps |=
            query->query <= QUERY_TRACE_GLASS && query->results[2] >= 0;
    }
}

static void fill_orders(Maker *maker, Pool *pool) {
    Routines *routines = maker->routines;
    pool_run(pool, maker->orders.count, fill_order, maker);
    LIST_EACH (filled, &maker->orders) {
        const Tape *tape = *filled->tape;
        if (tape->slot_count > *filled->slot_count) *filled->slot_count = tape->slot_count;
        if (filled->slot_count == &routines->instance_slots &&
            tape->program->length > routines->longest_kernel)
            routines->longest_kernel = tape->program->length;
        LIST_PUSH(maker->arena, &routines->all, tape);
        note_queries(maker, tape);
    }
    maker->orders.count = 0;
}

static void order_marches(Maker *maker, Errand errand) {
    Routines *routines = maker->routines;
    const Scene *scene = routines->scene;
    bool is_needed[KERNEL_MARCH_TRAITS + 1] = {0};
    LIST_EACH (instance, &scene->instances)
        is_needed[scene->kernels.items[instance->distance].traits & KERNEL_MARCH_TRAITS] |=
            !instance->is_plane;
    for (unsigned traits = 0; traits <= KERNEL_MARCH_TRAITS; traits++) {
        if (!is_needed[traits] || (traits & KERNEL_IS_SOLVED && march_of(errand) == MARCH_HIT))
            continue;
        routines->has_marches = true;
        order(maker, &routines->marches[errand][traits],
              stage_march(maker->scratch, &scene->shading, errand, traits),
              (TapeLayout){0, MARCH_SLOTS, MARCH_X}, &routines->instance_slots);
    }
}

static void order_further(Maker *maker, const Tape **tape, const Function *function,
                          int input_count, uint32_t wanted) {
    Order next = {tape,
                  function,
                  {MARCH_POINT, input_count, MARCH_SHARE, MARCH_SLOTS},
                  &maker->routines->instance_slots,
                  wanted};
    if (function) LIST_PUSH(maker->scratch, &maker->orders, next);
}

static void order_penumbras(Maker *maker, const Scene *scene) {
    order_marches(maker, ERRAND_PENUMBRA);
    for (int i = 0; i < scene->kernels.count; i++)
        order_further(maker, &maker->routines->further[i].penumbra, scene->kernels.items[i].segment,
                      6, PROGRAM_ALL_RESULTS);
}

// Orders the tapes for a first ray and for further ones. Returns how many numbers a ray has.
static int order_rays(Maker *maker, const Function *start, const Function *bounce,
                      const Tape **first, const Tape **further) {
    int *slots = &maker->routines->shading_slots, numbers = 0;
    for (int i = 0; i < start->result_count; i++) numbers += start->results[i]->width;
    order(maker, first, stage_first(maker->scratch, start, bounce),
          (TapeLayout){PIXEL_X, 2, PIXEL_LIGHT}, slots);
    if (further)
        order(maker, further, bounce, (TapeLayout){BOUNCE_RAY, numbers, BOUNCE_LIGHT}, slots);
    return numbers;
}

static void order_adaptive(Maker *maker, const Shading *shading) {
    Routines *routines = maker->routines;
    order(maker, &routines->mixed, stage_first(maker->scratch, shading->camera, shading->bounce),
          (TapeLayout){PIXEL_X, 3, PIXEL_LIGHT}, &routines->shading_slots);
    order(maker, &routines->lookout, shading->lookout, (TapeLayout){PIXEL_X, 2, PIXEL_LIGHT},
          &routines->shading_slots);
}

static void order_shading(Maker *maker, const Shading *shading) {
    Routines *routines = maker->routines;
    int *slots = &routines->shading_slots, layers = shading->layer_count * LIGHT_NUMBERS;
    routines->ray_numbers = order_rays(maker, shading->camera, shading->bounce, &routines->first,
                                       shading->spawn_count > 0 ? &routines->bounce : NULL);
    if (shading->lookout) order_adaptive(maker, shading);
    if (shading->emit)
        routines->photon_numbers =
            order_rays(maker, shading->emit, shading->carry, &routines->emit, &routines->carry);
    if (shading->is_full)
        order(maker, &routines->expose, shading->expose, (TapeLayout){0, layers, layers}, slots);
    else
        order(maker, &routines->expose, stage_expose(maker->scratch, shading),
              (TapeLayout){PIXEL_SUM, 2 * LIGHT_NUMBERS, PIXEL_SUM}, slots);
    order(maker, &routines->encode, stage_encode(maker->scratch, shading),
          (TapeLayout){PIXEL_X, PIXEL_LIGHT, PIXEL_SUM}, slots);
    order_marches(maker, ERRAND_HIT);
    order_marches(maker, ERRAND_ANY_HIT);
}

static void order_kernels(Maker *maker, const Scene *scene) {
    Routines *routines = maker->routines;
    bool *is_distance = ARENA_ARRAY(maker->scratch, bool, scene->kernels.count);
    LIST_EACH (instance, &scene->instances) is_distance[instance->distance] = true;
    for (int i = 0; i < scene->kernels.count; i++) {
        Order kernel = {&routines->kernels[i],
                        scene->kernels.items[i].function,
                        {PAINT_POINT, PAINT_FIELDS, PAINT_FIELDS},
                        &routines->instance_slots,
                        PROGRAM_ALL_RESULTS};
        if (is_distance[i]) {
            kernel.layout = (TapeLayout){MARCH_POINT, 3, MARCH_STEP, MARCH_SLOTS, true, true};
            kernel.wanted = 1 << DISTANCE_STEP | 1 << DISTANCE_CLEARANCE;
        }
        LIST_PUSH(maker->scratch, &maker->orders, kernel);
        order_further(maker, &routines->further[i].hit, scene->kernels.items[i].segment, 6,
                      (1U << SEGMENT_CLEARANCE) - 1);
        order_further(maker, &routines->further[i].value, scene->kernels.items[i].segment, 6,
                      1U << SEGMENT_VALUE);
        if (scene->kernels.items[i].cone)
            order(maker, &routines->further[i].cone, scene->kernels.items[i].cone,
                  (TapeLayout){CONE_POINT, CONE_SHARE, CONE_SHARE}, &routines->instance_slots);
        order_further(maker, &routines->further[i].ray, scene->kernels.items[i].ray, 6,
                      PROGRAM_ALL_RESULTS);
        order_further(maker, &routines->further[i].normal, scene->kernels.items[i].normal, 7,
                      PROGRAM_ALL_RESULTS);
    }
}

// A fold in pieces is pruned for each batch instead, which needs no compiling.
static void choose_atlases(Routines *routines) {
    for (int i = 0; i < routines->scene->kernels.count; i++) {
        const Tape *tape = routines->kernels[i];
        if (tape->layout.first_result != MARCH_STEP || !atlas_suits(tape)) continue;
        if (tape->has_pieces) continue;
        routines->further[i].mapped = tape;
        if (atlas_slot_count(tape) > routines->instance_slots)
            routines->instance_slots = atlas_slot_count(tape);
    }
}

Routines *routines_new(Arena *arena, const Scene *scene, Pool *pool, const TapeFactory *factories) {
    Routines *routines = ARENA_NEW(arena, Routines);
    routines->scene = scene;
    routines->skips = true;
    for (int i = 0; i < 3; i++) routines->span += (float)(scene->high[i] - scene->low[i]);
    routines->kernels = ARENA_ARRAY(arena, const Tape *, scene->kernels.count);
    routines->further = ARENA_ARRAY(arena, FurtherTapes, scene->kernels.count);
    Maker maker = {routines, arena, arena_new(), factories};
    order_shading(&maker, &scene->shading);
    order_kernels(&maker, scene);
    fill_orders(&maker, pool);
    if (maker.queries & (1U << QUERY_PENUMBRA | 1U << QUERY_PENUMBRA_SOURCE))
        order_penumbras(&maker, scene);
    if (maker.queries >> QUERY_GLOW & 1) order_marches(&maker, ERRAND_GLOW);
    fill_orders(&maker, pool);
    choose_atlases(routines);
    arena_free(maker.scratch);
    return routines;
}

const Tape *routines_pick(Arena *arena, const Routines *routines) {
    return make((TapeFactory){arena}, stage_pick(arena, routines->scene, routines->span),
                PROGRAM_ALL_RESULTS, (TapeLayout){PIXEL_X, 2, PIXEL_LIGHT});
}

static void print_tape(const char *name, const Tape *tape, FILE *stream) {
    if (!tape) return;
    fprintf(stream, "%s: %d steps, %d slots\n", name, tape->length, tape->slot_count);
    tape_print(tape, stream);
}

void routines_print(const Routines *routines, FILE *stream) {
    static const char *const MARCH_NAMES[] = {"hit march", "penumbra march", "glow march",
                                              "shadow march"};
    for (int i = 0; i < routines->scene->kernels.count; i++) {
        char name[32];
        snprintf(name, sizeof name, "kernel %d", i);
        print_tape(name, routines->kernels[i], stream);
        print_tape("its segment", routines->further[i].hit, stream);
        print_tape("its cone", routines->further[i].cone, stream);
        print_tape("its ray", routines->further[i].ray, stream);
        print_tape("its normal", routines->further[i].normal, stream);
    }
    for (int i = 0; i < ERRAND_COUNT; i++)
        for (int traits = 0; traits <= KERNEL_MARCH_TRAITS; traits++)
            print_tape(MARCH_NAMES[i], routines->marches[i][traits], stream);
    print_tape("first ray", routines->first, stream);
    print_tape("lookout", routines->lookout, stream);
    print_tape("further rays", routines->bounce, stream);
    print_tape("first photon", routines->emit, stream);
    print_tape("further photons", routines->carry, stream);
    print_tape("expose", routines->expose, stream);
    print_tape("encode", routines->encode, stream);
}
