// Patches are joined by the keys of their seams' vertices, and never by position.
#include "mesh/contour/patch.h"

#include <stdlib.h>

#include "base/map.h"

void patch_reserve(Patch *patch, int vertex_count, int corner_count) {
    patch->vertices = memory_resize(patch->vertices, sizeof(Vertex) * (size_t)vertex_count);
    patch->corners = memory_resize(patch->corners, sizeof(int) * (size_t)corner_count);
}

Patch patch_copy(Patch patch) {
    Patch copy = patch;
    copy.vertices = NULL, copy.corners = NULL;
    if (patch.vertex_count == 0) return copy;
    patch_reserve(&copy, patch.vertex_count, patch.corner_count);
    memcpy(copy.vertices, patch.vertices, sizeof(Vertex) * (size_t)patch.vertex_count);
    memcpy(copy.corners, patch.corners, sizeof(int) * (size_t)patch.corner_count);
    return copy;
}

void patch_free(Patch *patch) {
    free(patch->vertices);
    free(patch->corners);
}

static int weld_vertex(Patch *whole, const Patch *part, int vertex, Map *seam, Arena *scratch) {
    const Vertex *source = &part->vertices[vertex];
    Vertex *added = &whole->vertices[whole->vertex_count];
    if (patch_is_on_seam(part, vertex)) {
        const Vertex *known = map_get(seam, source->key);
        if (known) return (int)(known - whole->vertices);
        map_put(scratch, seam, source->key, added);
    }
    *added = *source;
    added->is_fresh = patch_is_on_seam(part, vertex);
    return whole->vertex_count++;
}

static void append(Patch *whole, const Patch *part, Map *seam, Arena *scratch) {
    int *renamed = ARENA_ARRAY(scratch, int, part->vertex_count);
    for (int i = 0; i < part->vertex_count; i++)
        renamed[i] = weld_vertex(whole, part, i, seam, scratch);
    for (int i = 0; i < part->corner_count; i++)
        whole->corners[whole->corner_count++] = renamed[part->corners[i]];
}

Patch patch_join(const Patch *patches, int count, int bits, Arena *scratch) {
    Patch whole = {bits};
    int vertex_count = 0, corner_count = 0;
    for (int i = 0; i < count; i++) {
        whole.has_attributes |= patches[i].has_attributes;
        vertex_count += patches[i].vertex_count;
        corner_count += patches[i].corner_count;
    }
    patch_reserve(&whole, vertex_count, corner_count);
    ArenaMark before = arena_mark(scratch);
    Map seam = {0};
    for (int i = 0; i < count; i++) append(&whole, &patches[i], &seam, scratch);
    arena_rewind(scratch, before);
    return whole;
}

static void drop_removed_triangles(Patch *patch) {
    int count = 0;
    for (int i = 0; i < patch->corner_count; i++) {
        patch->corners[count] = patch->corners[i];
        count += patch->corners[i] != NO_VERTEX;
    }
    patch->corner_count = count;
}

void patch_compact(Patch *patch, Arena *scratch) {
    drop_removed_triangles(patch);
    int *renamed = ARENA_ARRAY(scratch, int, patch->vertex_count);
    for (int i = 0; i < patch->corner_count; i++) renamed[patch->corners[i]] = 1;
    int count = 0;
    for (int i = 0; i < patch->vertex_count; i++) {
        if (!renamed[i]) continue;
        patch->vertices[count] = patch->vertices[i];
        renamed[i] = count++;
    }
    patch->vertex_count = count;
    for (int i = 0; i < patch->corner_count; i++) patch->corners[i] = renamed[patch->corners[i]];
    patch_reserve(patch, patch->vertex_count, patch->corner_count);
}

Vec patch_normal(const Patch *patch, int corner) {
    Vec origin = patch_position(patch, corner);
    Vec a = patch_position(patch, corner_next(corner)) - origin;
    Vec b = patch_position(patch, corner_previous(corner)) - origin;
    double normal[3], square = 0;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        normal[i] = (double)a[j] * b[k] - (double)a[k] * b[j];
        square += normal[i] * normal[i];
    }
    double scale = square > 0 ? 1 / sqrt(square) : 0;
    return (Vec){(float)(normal[0] * scale), (float)(normal[1] * scale),
                 (float)(normal[2] * scale)};
}
