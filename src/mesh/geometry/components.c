// Union-find with path halving. A volume is the sum of the tetrahedra from one vertex of the
// component to each of its triangles.
#include "mesh/geometry/components.h"

#include <assert.h>

static int find(int *parents, int vertex) {
    while (parents[vertex] != vertex) vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
}

Components components_of(const Patch *patch, Arena *arena) {
    int *parents = ARENA_ARRAY(arena, int, patch->vertex_count);
    for (int i = 0; i < patch->vertex_count; i++) parents[i] = i;
    for (int corner = 0; corner < patch->corner_count; corner++) {
        int a = find(parents, patch->corners[corner]),
            b = find(parents, patch->corners[corner_next(corner)]);
        parents[a > b ? a : b] = a > b ? b : a;
    }
    Components components = {.of_vertex = ARENA_ARRAY(arena, int, patch->vertex_count)};
    for (int i = 0; i < patch->vertex_count; i++) {
        int root = find(parents, i);
        components.of_vertex[i] = root == i ? components.list.count : components.of_vertex[root];
        if (root == i)
            LIST_PUSH(arena, &components.list,
                      (Component){.box = box_of_nothing(), .first_vertex = i});
        assert(components.list.items); // A root comes before the rest of its component.
        box_add_point(&components.list.items[components.of_vertex[i]].box,
                      patch->vertices[i].position);
    }
    for (int corner = 0; corner < patch->corner_count; corner += 3) {
        Component *component = &components.list.items[components.of_vertex[patch->corners[corner]]];
        Vec area = patch_area(patch, corner);
        Vec height =
            patch_position(patch, corner) - patch->vertices[component->first_vertex].position;
        component->volume += vec_dot(area, height) / 6;
        component->area += vec_length(area) / 2;
    }
    return components;
}
