#pragma once

#include "cpu/simd/simd.h"
#include "cpu/tape/memo.h"

void interpret_with_memo(const Memo *memo, Slot *slots, const float *operands, int count)
    PER_ENGINE(interpret_with_memo);
