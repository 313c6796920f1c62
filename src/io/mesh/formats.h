// The writers behind MeshFormat, and what they share.
#pragma once

#include "mesh/model.h"

bool stl_write(const Mesh *mesh, FILE *stream);
bool obj_write(const Mesh *mesh, FILE *stream);
bool ply_write(const Mesh *mesh, FILE *stream);
bool threemf_write(const Mesh *mesh, FILE *stream);
bool glb_write(const Mesh *mesh, FILE *stream);

// The binary formats are all little-endian.
void put_word(FILE *stream, uint32_t word);
void put_floats(FILE *stream, Vec a);

// A coordinate as text, with just the digits that read back as the same float.
void put_coordinate(FILE *stream, const Mesh *mesh, float value);
