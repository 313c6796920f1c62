// Finding the box of a formula's negative values. Not for use outside this folder.
#pragma once

#include "scene/bounds/evaluator.h"

// Shrinks a box by what intervals prove to be empty. A side that stays open is at SCENE_ENDLESS.
void contract_by_intervals(Evaluator *evaluator, Cuboid *box);

// Closes the open sides beyond which no trial finds the shape.
void contract_by_trials(Evaluator *evaluator, Cuboid *box);

// Whether intervals show that the formula is above zero all over the box.
bool contract_leaves_nothing(Evaluator *evaluator, const Cuboid *box);
