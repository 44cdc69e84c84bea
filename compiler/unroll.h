// Short inner loops, such as the three coordinates of a point, as straight code.
#pragma once

#include "compiler/kernel.h"

typedef struct {
  const kernel *kernel;
  const int *sources; // for each of its accesses, the original kernel's that it starts from
} unrolled_kernel;

// The result has at most `most_code` instructions, or is the original. A load or store that strides
// far along the loop outside counts as `strided_size` of them.
unrolled_kernel unroll_short_loops(arena *arena, const kernel *original, int most_code,
                                   int strided_size);
