// The writers of flat outlines. One unit is a millimetre.
#pragma once

#include "mesh/model.h"

bool svg_write(const Model *model, FILE *stream);
bool dxf_write(const Model *model, FILE *stream);
