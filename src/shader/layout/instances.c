// The functions that know the instances: where each lies, its distance, and its material.
// Each is a choice among the prototypes of one aspect. A query that visits instances one by one
// passes constants, so the compiler keeps only the case that it needs.
#include <ctype.h>

#include "shader/emitter.h"

enum { LONGEST_INLINE_OPERANDS = 200 }; // In nodes.

typedef struct {
    Emitter *emitter;
    const Instancing *instancing;
    const bool *fields; // Of the surface.
    bool is_turned, is_shifted;
    bool is_exact;                              // Every instance's step is its clearance.
    bool reads_point, reads_normal, reads_view; // Some material does.
    unsigned any_traits, missing_traits;        // Of some instance other than a plane.
} Writer;

static const Node **call_function(Emitter *emitter, const Function *function, const char *name,
                                  const Node *const *args, int count, const Node *const *operands,
                                  const bool *wanted) {
    const Node **all = ARENA_ARRAY(emitter->arena, const Node *, function->input_count);
    for (int i = 0; i < function->input_count; i++) {
        int width = function->inputs[i]->width;
        all[i] = i < count ? args[i] : ir_vector(emitter->graph, operands, width);
        if (i >= count) operands += width;
    }
    return specialize_kernel(emitter->specializer, function, name, all, wanted);
}

const Node **instances_call_kernel(Emitter *emitter, int kernel, const Node *const *args, int count,
                                   const Node *const *operands, const bool *wanted) {
    return call_function(emitter, emitter->scene->kernels.items[kernel].function,
                         emitter->kernel_names[kernel], args, count, operands, wanted);
}

static const Instance *first_instance(const Writer *writer, const Prototype *prototype) {
    return writer->emitter->layout->instances.items[prototype->instances.items[0]];
}

// Writes a function for `main` to call, which leaves the prototype's live operands in a global
// array. Returns the array's name.
static const char *write_live_operands(const Writer *writer, const Prototype *prototype,
                                       const Row *row) {
    Emitter *emitter = writer->emitter;
    Printer *printer = emitter->printer;
    const char *array = map_get(&printer->printed, (uintptr_t)prototype);
    if (array) return array;
    const char *owner = first_instance(writer, prototype)->name ?: "shape";
    array = printer_global(printer, EMITTER_FORMAT(emitter, "%s_numbers", owner));
    map_put(emitter->arena, &printer->printed, (uintptr_t)prototype, array);
    const char *setter = printer_global(printer, EMITTER_FORMAT(emitter, "set_%s", array));
    Block *body = printer_begin_terse(printer);
    const Node **operands =
        instancing_operands(writer->instancing, prototype, emitter->specializer, body, NULL, NULL);
    NodeList live = {0};
    for (int i = 0; i < row->count; i++)
        if (row->operands[i].live) LIST_PUSH(emitter->arena, &live, operands[i]);
    const char **texts = block_write(body, live.items, live.count);
    for (int i = 0; i < live.count; i++) text_line(body->text, "%s[%d] = %s;", array, i, texts[i]);
    text_paragraph(&printer->code, EMITTER_FORMAT(emitter, "float %s[%d];\n", array, live.count));
    printer_end(body, EMITTER_FORMAT(emitter, "void %s()", setter));
    text_line(&emitter->preparations, "%s();", setter);
    template_set(emitter->template, "preparations", text_string(&emitter->preparations));
    return array;
}

// A driver inlines operands at every query. So those that take long to work out, such as the box of
// a curve that moves, are worked out once for the pixel.
static const Node **operands_of(const Writer *writer, const Prototype *prototype, Block *block,
                                const char *source) {
    Emitter *emitter = writer->emitter;
    const Row *row = &writer->instancing->rows[prototype->instances.items[0]];
    if (prototype->instances.count > 1 ||
        instancing_live_size(emitter->arena, row) <= LONGEST_INLINE_OPERANDS)
        return instancing_operands(writer->instancing, prototype, emitter->specializer, block,
                                   source, NULL);
    const char *array = write_live_operands(writer, prototype, row);
    const Node **operands = ARENA_ARRAY(emitter->arena, const Node *, row->count);
    for (int i = 0, place = 0; i < row->count; i++)
        operands[i] = row->operands[i].live
                          ? block_input(block, 1, EMITTER_FORMAT(emitter, "%s[%d]", array, place++))
                          : ir_number(emitter->graph, row->operands[i].value);
    return operands;
}

// A whole number from the head of an instance's row.
static const char *head_number(Emitter *emitter, Block *block, int index, const char *source) {
    return instancing_integer(&emitter->layout->aspects[ASPECT_HEAD], index, emitter->specializer,
                              block, source);
}

static void write_choice(Writer *writer, Aspect aspect, Block *block, const char *type,
                         PrototypeWriter *write) {
    Emitter *emitter = writer->emitter;
    writer->instancing = &emitter->layout->aspects[aspect];
    PrototypeChoice choice = {writer->instancing, type, write, writer};
    bool has_instance = aspect != ASPECT_PLACE;
    if (emitter->layout->has_table)
        instancing_choose_by_index(
            &choice, block,
            head_number(emitter, block, (int)aspect, has_instance ? "instance.row" : "row"));
    else
        instancing_choose_by_row(&choice, block, has_instance ? "instance.id" : "id",
                                 emitter->instance_ids);
}

static const char *turn_text(const Block *block, const Node *const *columns, const char **texts) {
    for (int i = 0; i < 3; i++)
        if (columns[i]->op != OP_CONSTANT)
            return arena_format(block->printer->arena, "mat3(%s, %s, %s)", texts[0], texts[1],
                                texts[2]);
    return block_matrix(block, columns);
}

static const char *place_text(const Writer *writer, const Prototype *prototype, Block *block,
                              const char *id) {
    enum { SHIFT = 3, LOW, HIGH, GLOW, FIELD_COUNT };
    Emitter *emitter = writer->emitter;
    const Node **row = operands_of(writer, prototype, block, "row"), *fields[FIELD_COUNT];
    for (int i = 0; i <= SHIFT; i++) {
        const Node **column = row + DATA_TO_LOCAL + i;
        fields[i] = ir_vector(emitter->graph, (const Node *[]){column[0], column[4], column[8]}, 3);
    }
    fields[LOW] = ir_vector(emitter->graph, row + DATA_LOW, 3);
    fields[HIGH] = ir_vector(emitter->graph, row + DATA_HIGH, 3);
    fields[GLOW] = row[DATA_GLOW];
    const char **texts = block_write(block, fields, FIELD_COUNT);

    Text list = {.arena = emitter->arena};
    text_item(&list, id);
    if (writer->is_turned) text_item(&list, turn_text(block, fields, texts));
    for (int i = writer->is_shifted ? SHIFT : LOW; i < GLOW; i++) text_item(&list, texts[i]);
    if (emitter->layout->holds & HOLDS_GLOW) text_item(&list, texts[GLOW]);
    if (emitter->layout->has_table) text_item(&list, "row");
    return EMITTER_FORMAT(emitter, "Instance(%s)", text_string(&list));
}

static const char *write_place(void *context, const Prototype *prototype, Block *block) {
    return place_text(context, prototype, block, "id");
}

static void set_solo_place(Writer *writer) {
    Printer *printer = writer->emitter->printer;
    Block *body = printer_begin(printer);
    writer->instancing = &writer->emitter->layout->aspects[ASPECT_PLACE];
    const char *place = place_text(writer, writer->instancing->prototypes.items, body, "0");
    printer_drop(body);
    template_set(&printer->template, "solo_place", place);
}

static void write_instance_at(Writer *writer) {
    Emitter *emitter = writer->emitter;
    const Layout *layout = emitter->layout;
    Block *body = printer_begin_terse(emitter->printer);
    names_reserve(&body->names, "id row");
    Slice rows = {0, layout->stride, layout->instances.count};
    if (layout->has_table) data_read_row(emitter, body, "instances", rows);
    write_choice(writer, ASPECT_PLACE, body, "Instance", write_place);
    printer_end(body, "Instance instance_at(int id)");
}

static const char *write_distance(void *context, const Prototype *prototype, Block *block) {
    static const bool wanted[3] = {[DISTANCE_STEP] = true, [DISTANCE_CLEARANCE] = true};
    const Writer *writer = context;
    const Node *point = block_input(block, 3, "p");
    const Node **distances =
        instances_call_kernel(writer->emitter, first_instance(writer, prototype)->distance, &point,
                              1, operands_of(writer, prototype, block, "instance.row"), wanted);
    int width = writer->is_exact ? 1 : 2;
    const Node *result = ir_vector(writer->emitter->graph, distances + DISTANCE_STEP, width);
    return block_write(block, &result, 1)[0];
}

static void write_instance_distance(Writer *writer) {
    Block *body = printer_begin(writer->emitter->printer);
    names_reserve(&body->names, "instance");
    write_choice(writer, ASPECT_SHAPE, body, writer->is_exact ? "float" : "vec2", write_distance);
    printer_end(body, writer->is_exact
                          ? "float instance_distance(Instance instance, vec3 p)"
                          : "// How far a ray can safely go, and the best guess at the distance.\n"
                            "vec2 instance_distance(Instance instance, vec3 p)");
}

static const Kernel *kernel_of(const Writer *writer, const Prototype *prototype) {
    return &writer->emitter->scene->kernels.items[first_instance(writer, prototype)->distance];
}

// The results of one of a kernel's further functions, joined.
static const char *write_derived(const Writer *writer, const Prototype *prototype, Block *block,
                                 const Function *function, const Node *extra) {
    static const bool wanted[SEGMENT_COUNT] = {true, true, true, true};
    const Node *args[] = {block_input(block, 3, "p"), extra};
    const Node **results =
        call_function(writer->emitter, function, NULL, args, 2,
                      operands_of(writer, prototype, block, "instance.row"), wanted);
    const Node *all = ir_vector(writer->emitter->graph, results, function->result_count);
    return block_write(block, &all, 1)[0];
}

static const char *write_segment(void *context, const Prototype *prototype, Block *block) {
    const Function *segment = kernel_of(context, prototype)->segment;
    return segment
               ? write_derived(context, prototype, block, segment, block_input(block, 3, "ahead"))
               : "vec4(0.0)";
}

static const char *write_normal(void *context, const Prototype *prototype, Block *block) {
    const Function *normal = kernel_of(context, prototype)->normal;
    return normal ? write_derived(context, prototype, block, normal, block_input(block, 4, "onto"))
                  : "vec4(0.0)";
}

static const char *write_ray(void *context, const Prototype *prototype, Block *block) {
    const Function *ray = kernel_of(context, prototype)->ray;
    return ray ? write_derived(context, prototype, block, ray, block_input(block, 3, "direction"))
               : "0.0";
}

static const char *write_traits(void *context, const Prototype *prototype, Block *block) {
    return arena_format(block->printer->arena, "%u", kernel_of(context, prototype)->traits);
}

static void write_by_shape(Writer *writer, const char *type, PrototypeWriter *write,
                           const char *section) {
    Block *body = printer_begin(writer->emitter->printer);
    names_reserve(&body->names, "instance");
    write_choice(writer, ASPECT_SHAPE, body, type, write);
    printer_end(body, template_phrase(writer->emitter->template, section));
}

static const char *write_source_distance(void *context, const Prototype *prototype, Block *block) {
    const Writer *writer = context;
    if (kernel_of(writer, prototype)->traits & KERNEL_UNDERSTATES)
        return write_distance(context, prototype, block);
    return writer->is_exact ? "0.0" : "vec2(0.0)";
}

const char *instances_write_source_distance(Emitter *emitter) {
    if (template_is_set(emitter->template, "all_understates")) return "instance_distance";
    Writer writer = {emitter, .is_exact = template_is_set(emitter->template, "exact")};
    write_by_shape(&writer, writer.is_exact ? "float" : "vec2", write_source_distance,
                   "source_distance");
    return "source_distance";
}

// A test of `instance` for a trait, and flags for whether any instance has it or all have.
static void set_trait(const Writer *writer, const char *name, unsigned trait) {
    Emitter *emitter = writer->emitter;
    bool any = writer->any_traits & trait, all = any && !(writer->missing_traits & trait);
    template_flag(emitter->template, EMITTER_FORMAT(emitter, "any_%s", name), any);
    template_flag(emitter->template, EMITTER_FORMAT(emitter, "all_%s", name), all);
    template_set(emitter->template, name,
                 all    ? "true"
                 : !any ? "false"
                        : EMITTER_FORMAT(emitter, "(traits_of(instance) & %u) != 0", trait));
}

static void set_traits(Writer *writer) {
    Emitter *emitter = writer->emitter;
    set_trait(writer, "is_ranged", KERNEL_IS_RANGED);
    set_trait(writer, "is_solved", KERNEL_IS_SOLVED);
    set_trait(writer, "understates", KERNEL_UNDERSTATES);
    bool varies = writer->any_traits & writer->missing_traits & KERNEL_LANDING;
    emitter->landing = varies ? -1 : (int)(writer->any_traits & KERNEL_LANDING);
    template_set(emitter->template, "touches_parameter", varies ? ", float touches" : "");
    template_set(
        emitter->template, "touches_argument",
        varies ? EMITTER_FORMAT(emitter, ", float(traits_of(instance) & %d)", KERNEL_LANDING) : "");
    if (writer->any_traits & writer->missing_traits)
        write_by_shape(writer, "int", write_traits, "traits_of");
    if (writer->any_traits & KERNEL_IS_SOLVED)
        write_by_shape(writer, "float", write_ray, "instance_ray");
    if (!(writer->any_traits & KERNEL_IS_RANGED)) return;
    write_by_shape(writer, "vec4", write_segment, "instance_segment");
    write_by_shape(writer, "vec4", write_normal, "instance_normal");
}

static void note_instance(Writer *writer, const Instance *instance) {
    const Scene *scene = writer->emitter->scene;
    const Operand *motion = scene->operands.items + instance->data + DATA_TO_LOCAL;
    for (int i = 0; i < 12; i++) {
        bool differs = motion[i].live || motion[i].value != (i % 5 == 0);
        *(i % 4 == 3 ? &writer->is_shifted : &writer->is_turned) |= differs;
    }
    const Node *const *distances = scene->kernels.items[instance->distance].function->results;
    unsigned traits = scene->kernels.items[instance->distance].traits;
    if (!instance->is_plane) writer->any_traits |= traits, writer->missing_traits |= ~traits;
    writer->is_exact &= distances[DISTANCE_STEP] == distances[DISTANCE_CLEARANCE];
}

static void write_head_readers(Emitter *emitter) {
    Block *body = printer_begin(emitter->printer);
    text_line(body->text, "return %s;", head_number(emitter, body, HEAD_HOLDS, "instance.row"));
    printer_end(body, "// 1 if it is opaque or 2 if it is glass, plus 4 if it glows.\n"
                      "int kind_of(Instance instance)");
    body = printer_begin(emitter->printer);
    text_line(body->text, "return %s;", head_number(emitter, body, HEAD_ORDER, "instance.row"));
    printer_end(body, "// Where glass overlaps, the instance that comes later in the script wins.\n"
                      "int order_of(Instance instance)");
}

// The templates spell out only as much of an instance's place as some instance needs.
static void set_place(const Writer *writer) {
    const Emitter *emitter = writer->emitter;
    Template *template = emitter->template;
    bool is_moved = writer->is_turned || writer->is_shifted;
    template_flag(template, "is_moved", is_moved);
    template_set(template, "turn", writer->is_turned ? "instance.turn * " : "");
    template_set(template, "turn_back", writer->is_turned ? " * instance.turn" : "");
    template_set(template, "turn_field", writer->is_turned ? " mat3 turn;" : "");
    template_set(template, "shift", writer->is_shifted ? " + instance.shift" : "");
    template_set(template, "shift_field", writer->is_shifted ? " shift," : "");
    template_set(template, "glow_field", emitter->layout->holds & HOLDS_GLOW ? " float glow;" : "");
    if (emitter->layout->has_table)
        template_set(template, "row_field",
                     EMITTER_FORMAT(emitter, " uvec4 row[%d];", emitter->layout->stride));
    template_set(template, "to_local", template_fill(template, "to_local"));
}

static const char *constant_name(Emitter *emitter, const char *name) {
    char *capitals = arena_string(emitter->arena, name, strlen(name));
    for (char *c = capitals; *c; c++) *c = (char)toupper(*c);
    return printer_global(emitter->printer, capitals);
}

// In a scene of a few instances, those that the script has named get constants for their numbers.
static void write_ids(Emitter *emitter) {
    const Layout *layout = emitter->layout;
    Text constants = {.arena = emitter->arena};
    emitter->instance_ids = ARENA_ARRAY(emitter->arena, const char *, layout->instances.count);
    for (int id = 0; id < layout->instances.count; id++) {
        const char *name =
            layout->has_table || layout->is_solo ? NULL : layout->instances.items[id]->name;
        emitter->instance_ids[id] =
            name ? constant_name(emitter, name) : EMITTER_FORMAT(emitter, "%d", id);
        if (name)
            text_item(&constants,
                      EMITTER_FORMAT(emitter, "%s = %d", emitter->instance_ids[id], id));
    }
    if (constants.chars.count > 0)
        text_line(&emitter->printer->code, "const int %s;", text_string(&constants));
}

void instances_write(Emitter *emitter) {
    Writer writer = {emitter, .is_exact = true};
    LIST_EACH (instance, &emitter->scene->instances) note_instance(&writer, instance);
    set_place(&writer);
    template_flag(emitter->template, "exact", writer.is_exact);
    template_set(emitter->template, "distances", writer.is_exact ? "float" : "vec2");
    template_set(emitter->template, "clearance", writer.is_exact ? "" : ".y");
    folds_write(emitter);
    if (emitter->layout->is_solo) set_solo_place(&writer);
    printer_section(emitter->printer, "instance");
    write_ids(emitter);
    if (!emitter->layout->is_solo) write_instance_at(&writer);
    if (template_is_set(emitter->template, "mixed")) write_head_readers(emitter);
    write_instance_distance(&writer);
    set_traits(&writer);
}

void instances_declare_surface(Emitter *emitter, const bool *fields) {
    Text text = {.arena = emitter->arena};
    for (int i = 0; i < SURFACE_COUNT; i++) {
        const char *type = text_type(surface_fields[i].width);
        if (fields[i])
            text_add(&text, EMITTER_FORMAT(emitter, " %s %s;", type, surface_fields[i].name));
    }
    template_set(emitter->template, "fields", text_string(&text));
    printer_section(emitter->printer, "surface");
}

static const char *surface_text(Emitter *emitter, Block *block, const Node *const *values,
                                const bool *fields) {
    NodeList kept = {0};
    for (int i = 0; i < SURFACE_COUNT; i++)
        if (fields[i]) LIST_PUSH(emitter->arena, &kept, values[i]);
    const char **texts = block_write(block, kept.items, kept.count);
    Text list = {.arena = emitter->arena};
    for (int i = 0; i < kept.count; i++) text_item(&list, texts[i]);
    return EMITTER_FORMAT(emitter, "%sSurface(%s)", emitter->printer->prefix, text_string(&list));
}

void instances_return_surface(Emitter *emitter, Block *block, const Node *const *values,
                              const bool *fields) {
    text_line(block->text, "return %s;", surface_text(emitter, block, values, fields));
}

static const char *write_surface(void *context, const Prototype *prototype, Block *block) {
    Writer *writer = context;
    const Node *args[] = {block_input(block, 3, "p"), block_input(block, 3, "n"),
                          block_input(block, 3, "v"), block_input(block, 2, "uv")};
    const Node **values = instances_call_kernel(
        writer->emitter, first_instance(writer, prototype)->surface, args, COUNT_OF(args),
        operands_of(writer, prototype, block, "instance.row"), writer->fields);
    const char *text = surface_text(writer->emitter, block, values, writer->fields);
    writer->reads_point |= block_has_read(block, args[0]);
    writer->reads_normal |= block_has_read(block, args[1]);
    writer->reads_view |= block_has_read(block, args[2]);
    return text;
}

void instances_write_surface(Emitter *emitter, const bool *fields) {
    const char *head = "Surface surface_at(float id, vec3 point, vec3 normal, vec3 view, vec2 uv)";
    instances_declare_surface(emitter, fields);
    Writer writer = {emitter, .fields = fields};
    Block *body = printer_begin(emitter->printer);
    names_reserve(&body->names, "id instance point normal view");
    const Node *zeros[SURFACE_COUNT];
    for (int i = 0; i < SURFACE_COUNT; i++)
        zeros[i] = ir_constant(emitter->graph, (double[4]){0}, surface_fields[i].width, true, NULL);
    template_set(emitter->template, "nothing", surface_text(emitter, body, zeros, fields));

    if (emitter->scene->instances.count == 0) {
        instances_return_surface(emitter, body, zeros, fields);
        printer_end(body, head);
        return;
    }
    Text cases = {.arena = emitter->arena, .depth = 1};
    Block *inner = block_inside(body);
    inner->text = &cases;
    write_choice(&writer, ASPECT_SURFACE, inner, "Surface", write_surface);
    template_flag(emitter->template, "reads_point", writer.reads_point);
    template_flag(emitter->template, "reads_normal", writer.reads_normal);
    template_flag(emitter->template, "reads_view", writer.reads_view);
    text_add(body->text, template_fill(emitter->template, "surface start"));
    text_add(body->text, text_string(&cases));
    printer_end(body, head);
}
