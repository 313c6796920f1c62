// The writers behind MeshFormat, and what they share.
#pragma once

#include "mesh/model.h"

bool stl_write(const Model *model, FILE *stream);
bool obj_write(const Model *model, FILE *stream);
bool ply_write(const Model *model, FILE *stream);
bool threemf_write(const Model *model, FILE *stream);
bool glb_write(const Model *model, FILE *stream);

// The binary formats are all little-endian.
void put_word(FILE *stream, uint32_t word);
void put_floats(FILE *stream, Vec a);

// A coordinate as text, with just the digits that read back as the same float.
void put_coordinate(FILE *stream, double step, float value);

void put_xml_text(FILE *stream, const char *text);

int model_triangle_count(const Model *model);
