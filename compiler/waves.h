// Waves: running a long line of sweeps over large arrays in one pass through memory.
//
// A stencil's next sweep needs only the nearby rows of the last one. So it can follow a few rows
// behind, while those are still in the cache, and so can every sweep after it. The plan only marks
// the steps where that should pay. The host works out what is safe from their buffers' addresses
// (backends/cpu/wave.h).
#pragma once

#include "compiler/bands.h"

// Whether it cannot fail, and no address of its depends on data.
bool kernel_suits_wave(const kernel *k);

void plan_find_waves(plan *plan, const slot_life *lives, const device_traits *traits);
