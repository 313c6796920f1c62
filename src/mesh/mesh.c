// Meshes each part of a scene by itself; surface.c has the stages.
#include "io/mesh/formats.h"
#include "io/vector/formats.h"
#include "mesh/geometry/components.h"
#include "mesh/plan.h"

static const MeshFormat formats[] = {
    {"stl", .is_z_up = true, .write = stl_write},
    {"obj", .is_shaded = true, .write = obj_write},
    {"ply", .is_shaded = true, .write = ply_write},
    {"3mf", .is_shaded = true, .is_z_up = true, .write = threemf_write},
    {"glb", .is_shaded = true, .write = glb_write},
    {"svg", .is_flat = true, .write = svg_write},
    {"dxf", .is_flat = true, .write = dxf_write},
};

const MeshFormat *mesh_format_named(const char *name) {
    for (int i = 0; i < COUNT_OF(formats); i++)
        if (strcmp(formats[i].name, name) == 0) return &formats[i];
    return NULL;
}

// What one part needs until it is finished.
typedef struct {
    Frame *frame;
    Field *field;
    Solid solid;
    Materials materials;
    Surface *surface;
} Work;

typedef struct {
    const MeshOptions *options;
    const Cpu *cpu;
    Diagnostics *diagnostics;
} Context;

static bool is_empty(const Surface *surface) {
    return !surface ||
           (surface->grid.is_flat ? surface->outline.count : surface->patch.corner_count) == 0;
}

// Returns false after an error. A part may turn out to be empty.
static bool start_work(const Context *context, const Scene *scene, Work *work, Progress progress) {
    const MeshOptions *options = context->options;
    if (!plan_check_scene(scene, options->format->is_flat, context->diagnostics)) return false;
    work->frame = frame_new(scene, options->time, scene->width, scene->height, NULL);
    Box bounds = plan_bounds(work->frame);
    if (!(vec_greatest(box_size(&bounds)) > 0)) return true;
    work->field = field_new(unsigned_thicken(work->frame, options->detail.cell, context->cpu),
                            work->frame->uniforms, context->cpu->engine);
    work->solid = (Solid){work->field, bounds, scene->is_flat};
    LIST_EACH (instance, &scene->instances)
        work->solid.may_be_fractal |=
            (scene->kernels.items[instance->distance].traits & KERNEL_IS_UNSIGNED) != 0;
    if (!solid_tighten(&work->solid)) return true;
    if (!plan_check_detail(&work->solid, options->detail, context->diagnostics)) return false;
    if (options->format->is_shaded)
        work->materials = (Materials){renderer_new(scene, context->cpu), work->frame};
    bool has_patterns = options->format->is_shaded && materials_vary(scene);
    work->surface = surface_new(
        &work->solid, &(SurfaceOptions){context->cpu, options->detail,
                                        has_patterns ? &work->materials : NULL, progress});
    return plan_check_memory(work->surface, context->diagnostics);
}

static Mesh finish_work(const Context *context, const char *name, Work *work, int max_triangles) {
    Surface *surface = work->surface;
    bool is_decimated = max_triangles && max_triangles < surface->patch.corner_count / 3;
    surface_finish(surface, &work->solid, max_triangles);
    plan_report_losses(surface, context->diagnostics);
    float tolerance =
        fmaxf(surface->grid.tolerance, is_decimated ? surface->balance.greatest_sag : 0);
    Mesh mesh = {name, surface, &surface->patch,
                 fmaxf(tolerance * surface->grid.unit, (float)surface->stopped_cell),
                 context->options->format->is_z_up};
    if (work->materials.renderer) mesh_shade(&mesh, &work->materials);
    work->surface = NULL;
    return mesh;
}

// The triangles that are allowed are shared in proportion to those that the parts have.
static void finish_parts(const Context *context, const Part *parts, Work *works, int count,
                         Model *model) {
    int allowed = context->options->format->is_flat ? 0 : context->options->detail.triangles;
    double left = allowed, corners_left = 0;
    for (int i = 0; i < count; i++)
        corners_left += works[i].surface ? works[i].surface->patch.corner_count : 0;
    for (int i = 0; i < count; i++) {
        if (is_empty(works[i].surface)) {
            if (works[i].surface) plan_report_losses(works[i].surface, context->diagnostics);
            if (count > 1 && parts[i].name)
                diagnostics_report(context->diagnostics, SEVERITY_WARNING, (Span){0},
                                   "the part \"%s\" is empty", parts[i].name);
            continue;
        }
        double corners = works[i].surface->patch.corner_count;
        int share = allowed ? (int)fmax(left * corners / corners_left, 1) : 0;
        Mesh mesh = finish_work(context, parts[i].name, &works[i], share);
        LIST_PUSH(model->arena, &model->meshes, mesh);
        left -= mesh.patch->corner_count / 3.0;
        corners_left -= corners;
    }
    if (allowed && left < 0)
        diagnostics_report(
            context->diagnostics, SEVERITY_WARNING, (Span){0},
            "%d triangles are too few to keep every piece and hole, so there are %.0f", allowed,
            allowed - left);
    if (model->meshes.count == 0)
        diagnostics_report(context->diagnostics, SEVERITY_ERROR, (Span){0}, "the scene has no %s",
                           context->options->format->is_flat ? "area to outline" : "solid to mesh");
}

// Endless shapes that are in no part, such as a floor, are no reason to refuse the parts.
static bool is_only_scenery(const Part *part, Diagnostics *diagnostics) {
    LIST_EACH (instance, &part->scene->instances)
        if (part->name || !instance->is_endless) return false;
    LIST_EACH (instance, &part->scene->instances) plan_report_endless(instance, diagnostics);
    return true;
}

Model *model_new(const Part *parts, int count, const MeshOptions *options, const Cpu *cpu,
                 Diagnostics *diagnostics) {
    Arena *arena = arena_new();
    Model *model = ARENA_NEW(arena, Model);
    model->arena = arena;
    Context context = {options, cpu, diagnostics};
    Work *works = ARENA_ARRAY(arena, Work, count);
    bool is_fine = true;
    for (int i = 0; is_fine && i < count; i++)
        is_fine = (count > 1 && is_only_scenery(&parts[i], diagnostics)) ||
                  start_work(&context, parts[i].scene, &works[i],
                             (Progress){options->progress, options->context, (double)i / count,
                                        (i + 1.0) / count});
    if (is_fine) finish_parts(&context, parts, works, count, model);
    for (Work *work = works; work < works + count; work++) {
        surface_free(work->surface);
        if (work->materials.renderer) renderer_free(work->materials.renderer);
        field_free(work->field);
        if (work->frame) frame_free(work->frame);
    }
    if (model->meshes.count > 0) return model;
    model_free(model);
    return NULL;
}

void model_free(Model *model) {
    LIST_EACH (mesh, &model->meshes) surface_free(mesh->surface);
    arena_free(model->arena);
}

int model_part_count(const Model *model) {
    return model->meshes.count;
}

static void add_to_box(const Mesh *mesh, Box *box) {
    LIST_EACH (polygon, &mesh->surface->outline)
        LIST_EACH (point, polygon) box_add_point(box, (Vec){(float)point->x, (float)point->y});
    for (int i = 0; !mesh->surface->grid.is_flat && i < mesh->patch->vertex_count; i++)
        box_add_point(box, mesh_point(mesh, i));
}

Box model_box(const Model *model) {
    Box box = box_of_nothing();
    LIST_EACH (mesh, &model->meshes) add_to_box(mesh, &box);
    return box;
}

static void add_volume(MeshSummary *summary, double volume) {
    summary->volume += volume;
    ++*(volume < 0 ? &summary->cavity_count : &summary->piece_count);
}

static void add_to_summary(const Mesh *mesh, MeshSummary *summary) {
    const Grid *grid = &mesh->surface->grid;
    summary->tolerance = fmax(summary->tolerance, mesh->tolerance);
    summary->cell = fmax(summary->cell, grid->cell * grid->unit);
    LIST_EACH (polygon, &mesh->surface->outline) {
        add_volume(summary, polygon_area(polygon));
        summary->vertex_count += polygon->count;
    }
    if (grid->is_flat) return;
    Arena *arena = arena_new();
    Components components = components_of(mesh->patch, arena);
    LIST_EACH (component, &components.list)
        add_volume(summary, component->volume * pow(grid->unit, 3));
    arena_free(arena);
    summary->triangle_count += mesh->patch->corner_count / 3;
    summary->vertex_count += mesh->patch->vertex_count;
}

MeshSummary model_summary(const Model *model, int part) {
    MeshSummary summary = {part < 0 ? NULL : model->meshes.items[part].name};
    Box box = box_of_nothing();
    for (int i = 0; i < model->meshes.count; i++) {
        if (part >= 0 && i != part) continue;
        add_to_summary(&model->meshes.items[i], &summary);
        add_to_box(&model->meshes.items[i], &box);
    }
    for (int axis = 0; axis < 3; axis++) summary.size[axis] = box_size(&box)[axis];
    return summary;
}
