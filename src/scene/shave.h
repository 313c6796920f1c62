// Finding the box of a formula's negative values. Not for use outside this folder.
#pragma once

#include "scene/sampler.h"

// Shrinks a box by what intervals prove to be empty. A side that stays open is at SCENE_ENDLESS.
void shave_by_intervals(Sampler *sampler, Cuboid *box);

// Closes the open sides beyond which no trial finds the shape.
void shave_by_trials(Sampler *sampler, Cuboid *box);

// Whether intervals show that the formula is above zero all over the box.
bool shave_leaves_nothing(Sampler *sampler, const Cuboid *box);
