// Finding the box of a formula's negative values. Not for use outside this folder.
#pragma once

#include "scene/bounds/evaluator.h"

// Shrinks a box by what intervals prove to be empty. A side that stays open is at SCENE_ENDLESS.
void contract_by_intervals(Evaluator *evaluator, Cuboid *box);

// The box with those open sides closed beyond which no trial finds the shape.
Cuboid contract_by_descent(Evaluator *evaluator, const Cuboid *box);

// Whether intervals show that the formula is above zero all over the box.
bool contract_leaves_nothing(Evaluator *evaluator, const Cuboid *box);
