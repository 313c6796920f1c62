// Normals and materials for the corners of the triangles. The normal is the field's own where that
// is known, so a large flat triangle beside a fillet stays flat. Elsewhere a corner takes the mean
// of the triangles that face about the same way, weighted by their angles (Thürmer and Wüthrich,
// 1998).
#include "mesh/model.h"
#include "mesh/simplify/rings.h"

// Cosines: triangles within 30° are one side of a feature, and normals within 1° are the same.
#define SAME_SIDE 0.866F
#define SAME_NORMAL 0.99985F
// The field's normal is used for triangles within 60° of it.
#define MIN_AGREEMENT 0.5F
// A triangle that leaves a corner's tangent plane by more tolerances than this is part of a flat
// face.
#define MAX_DEVIATION 4
// How far from a feature a side's material is sampled, in cells.
#define INSET 0.5F

static Vec unit_side(const Patch *patch, int from, int to) {
    return vec_unit(patch_position(patch, to) - patch_position(patch, from));
}

static float angle_at(const Patch *patch, int corner) {
    Vec a = unit_side(patch, corner, corner_next(corner));
    Vec b = unit_side(patch, corner, corner_previous(corner));
    return atan2f(vec_length(vec_cross(a, b)), vec_dot(a, b));
}

static float deviation_from(const Patch *patch, int corner, Vec normal) {
    Vec here = patch_position(patch, corner);
    return fmaxf(fabsf(vec_dot(normal, patch_position(patch, corner_next(corner)) - here)),
                 fabsf(vec_dot(normal, patch_position(patch, corner_previous(corner)) - here)));
}

static Vec smooth_normal(const Rings *rings, const Vec *faces, int corner) {
    int vertex = rings->patch->corners[corner];
    Vec own = faces[corner / 3], sum = own * 1e-6F;
    const Vertex *at = &rings->patch->vertices[vertex];
    Vec known = vertex_normal_near(at, own);
    if (vec_dot(known, own) > (at->rank == RANK_SMOOTH ? MIN_AGREEMENT : SAME_SIDE)) return known;
    RING_EACH (other, rings, vertex)
        if (vec_dot(faces[other / 3], own) > SAME_SIDE)
            sum += faces[other / 3] * angle_at(rings->patch, other);
    return vec_unit(sum);
}

static void add_wedges(Mesh *mesh, const Rings *rings, const Vec *faces, int vertex) {
    int first = mesh->wedges.count;
    RING_EACH (corner, rings, vertex) {
        Vec normal = smooth_normal(rings, faces, corner);
        if (deviation_from(mesh->patch, corner, normal) >
            MAX_DEVIATION * mesh->tolerance / mesh->surface->grid.unit)
            normal = faces[corner / 3];
        int wedge = first;
        while (wedge < mesh->wedges.count &&
               vec_dot(mesh->wedges.items[wedge].normal, normal) < SAME_NORMAL)
            wedge++;
        if (wedge == mesh->wedges.count)
            LIST_PUSH(mesh->surface->arena, &mesh->wedges, (Wedge){normal, vertex, corner});
        mesh->wedge_at[corner] = wedge;
    }
}

// Two shapes meet at a crease, so there the material is sampled a little way into the triangle.
static Vec sample_point(const Mesh *mesh, const Wedge *wedge) {
    const Patch *patch = mesh->patch;
    const Vertex *vertex = &patch->vertices[wedge->vertex];
    if (vertex->rank == RANK_SMOOTH) return vertex->position;
    Vec inward = unit_side(patch, wedge->corner, corner_next(wedge->corner)) +
                 unit_side(patch, wedge->corner, corner_previous(wedge->corner));
    return vertex->position + vec_unit(inward) * (INSET * mesh->surface->grid.cell);
}

static void sample_materials(Mesh *mesh, const Materials *materials, Arena *scratch) {
    int count = mesh->patch->has_attributes ? mesh->wedges.count : 1;
    float(*points)[3] = arena_alloc(scratch, sizeof *points * (size_t)count);
    float(*normals)[3] = arena_alloc(scratch, sizeof *normals * (size_t)count);
    for (int i = 0; i < count; i++) {
        vec_store(sample_point(mesh, &mesh->wedges.items[i]) * mesh->surface->grid.unit, points[i]);
        vec_store(mesh->wedges.items[i].normal, normals[i]);
    }
    mesh->samples = ARENA_ARRAY(mesh->surface->arena, SurfaceSample, count);
    renderer_surfaces(materials->renderer, materials->frame, points, normals, count, mesh->samples);
}

void mesh_shade(Mesh *mesh, const Materials *materials) {
    Patch *patch = &mesh->surface->patch;
    Arena *scratch = arena_new();
    Rings rings = rings_new(patch, scratch);
    Vec *faces = ARENA_ARRAY(scratch, Vec, patch->corner_count / 3);
    for (int corner = 0; corner < patch->corner_count; corner += 3)
        faces[corner / 3] = patch_normal(patch, corner);
    mesh->wedge_at = ARENA_ARRAY(mesh->surface->arena, int, patch->corner_count);
    for (int vertex = 0; vertex < patch->vertex_count; vertex++)
        add_wedges(mesh, &rings, faces, vertex);
    sample_materials(mesh, materials, scratch);
    arena_free(scratch);
}
