// Choosing which loops become vectors, and how compiled code walks each of them.
#pragma once

#include "backends/cpu/schedule.h"

axis_set vectors_choose(const kernel *k);

// The schedule's listing, vectors, tiles and work must be chosen already.
vector_loop vectors_shape(arena *arena, const schedule *s, int axis, const instruction_set *isa);
