// The stages of meshing, in order:
//
//   plan      bounds and the cell
//   volume    which grid points are inside (chunk, thin)
//   extract   triangles, patch by patch (contour, crossing, feature, crease, simplify)
//   balance   a shift of the vertices, so that curved surfaces keep their volume
//   quantize  the coordinates that go into the file
//   shade     normals and materials
//
// The mesh is a manifold from the start, since its triangles follow from the signs alone, and each
// later step checks that it stays one. No step repairs it.
#include "io/mesh/formats.h"
#include "mesh/contour/extract.h"
#include "mesh/plan.h"
#include "mesh/simplify/balance.h"
#include "mesh/simplify/quantize.h"

// About how much of the time sampling takes.
#define SAMPLING_SHARE 0.25

static const MeshFormat formats[] = {
    {"stl", .is_z_up = true, .write = stl_write},
    {"obj", .is_shaded = true, .write = obj_write},
    {"ply", .is_shaded = true, .write = ply_write},
    {"3mf", .is_shaded = true, .is_z_up = true, .write = threemf_write},
    {"glb", .is_shaded = true, .write = glb_write},
};

const MeshFormat *mesh_format_named(const char *name) {
    for (int i = 0; i < COUNT_OF(formats); i++)
        if (strcmp(formats[i].name, name) == 0) return &formats[i];
    return NULL;
}

static bool triangulate(Mesh *mesh, const Plan *plan, const Materials *materials,
                        Progress progress) {
    Grid grid = grid_around(&plan->bounds, mesh->cell);
    Volume *volume =
        volume_new(plan->field, grid, plan->cpu->pool, progress_part(progress, 0, SAMPLING_SHARE));
    bool fits = plan_check_size(plan, volume);
    if (fits) {
        mesh->patch =
            extract_surface(volume, materials, progress_part(progress, SAMPLING_SHARE, 1));
        balance_patch(&mesh->patch, volume, volume->samplers->scratch);
        mesh->step = quantize_patch(&mesh->patch, &grid, volume->samplers->scratch);
    }
    volume_free(volume);
    if (fits && mesh->patch.corner_count == 0) plan_report_no_surface(plan, mesh->cell);
    return mesh->patch.corner_count > 0;
}

static Mesh *build(const Plan *plan, const Frame *frame, const MeshOptions *options, double cell) {
    Arena *arena = arena_new();
    Mesh *mesh = ARENA_NEW(arena, Mesh);
    *mesh = (Mesh){arena, .cell = cell, .is_z_up = options->format->is_z_up};
    Materials materials = {.frame = frame};
    if (options->format->is_shaded) materials.renderer = renderer_new(frame->scene, plan->cpu);
    bool is_made = triangulate(
        mesh, plan, materials.renderer && materials_vary(frame->scene) ? &materials : NULL,
        (Progress){options->progress, options->context, 0, 1});
    if (materials.renderer) {
        if (is_made) mesh_shade(mesh, &materials);
        renderer_free(materials.renderer);
    }
    if (is_made) return mesh;
    mesh_free(mesh);
    return NULL;
}

Mesh *mesh_new(const Scene *scene, const MeshOptions *options, const Cpu *cpu,
               Diagnostics *diagnostics) {
    Frame *frame = frame_new(scene, options->time, scene->width, scene->height);
    Plan plan = {.cpu = cpu, .diagnostics = diagnostics};
    Mesh *mesh = NULL;
    if (plan_bounds(&plan, frame)) {
        Field *field =
            field_new(scene_distance(scene, DISTANCE_VALUE, false), frame->uniforms, cpu->engine);
        plan.field = field;
        double cell = plan_cell(&plan, options->cell);
        if (cell > 0) mesh = build(&plan, frame, options, cell);
        field_free(field);
    }
    frame_free(frame);
    return mesh;
}

void mesh_free(Mesh *mesh) {
    if (!mesh) return;
    patch_free(&mesh->patch);
    arena_free(mesh->arena);
}

// The sum of the tetrahedra from one vertex to every triangle.
static double volume_of(const Mesh *mesh) {
    const Patch *patch = &mesh->patch;
    double sum = 0;
    for (int corner = 0; corner < patch->corner_count; corner += 3)
        sum += vec_dot(patch_area(patch, corner, (float)mesh->cell),
                       patch_position(patch, corner) - patch_position(patch, 0));
    return sum / 6 * mesh->cell * mesh->cell;
}

MeshSummary mesh_summary(const Mesh *mesh) {
    MeshSummary summary = {mesh->patch.corner_count / 3, mesh->patch.vertex_count,
                           .volume = volume_of(mesh), .cell = mesh->cell};
    Box box = box_of_nothing();
    for (int i = 0; i < mesh->patch.vertex_count; i++) box_add_point(&box, mesh_point(mesh, i));
    for (int axis = 0; axis < 3; axis++) summary.size[axis] = box_size(&box)[axis];
    return summary;
}
