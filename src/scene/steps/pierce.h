// Films inside a formula. Not for use outside this folder.
#pragma once

#include "scene/steps/estimate.h"

// The `max` nodes of a formula that have a film. It is empty for most.
typedef struct {
    Map nodes;
    double tolerance;
} Films;

Films films_find(SceneBuilder *builder, Formula formula, const Slopes *slopes);

// The formula, but at least `least` all around its films.
Formula films_pierce(SceneBuilder *builder, Formula formula, const Films *films, double least);
