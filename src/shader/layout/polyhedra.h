// Polyhedra as shaders carry them. A search through a BVH would outlast a driver's patience, so one
// with few faces keeps them all, and any other becomes a grid of distances.
#pragma once

#include "shader/layout/layout.h"

enum { POLYHEDRON_MAX_LOOPED_FACES = 96 };

// With `face_count`, each four words are a corner. Otherwise each half of a word is a sample, with
// x running fastest, and the distance is that number less 32768, times `unit`.
typedef struct {
    const uint32_t *words;
    int word_count; // A multiple of four.
    int face_count;
    int first_row; // In a hosted shader's table.
    double sides[3], origin[3], cell, unit;
} PackedPolyhedron;

bool polyhedron_is_looped(const Texture *texture);

// A grid takes about so many words at most.
PackedPolyhedron polyhedron_pack(Arena *arena, const Texture *texture, int max_words);

// Adds those that the layout's kernels read to its table.
void polyhedra_add_to_table(Arena *arena, Layout *layout);

// Whether some polyhedron in the scene becomes a grid.
bool polyhedra_need_grids(const Scene *scene);
