// Copying a box of elements between two buffers that have one layout.
#pragma once

#include "backends/backend.h"

// Without last axes of size 1, so that a column is one run, and not a run for each row.
copy_box copy_squeezed(const copy_box *box);
// Copies elements `first` up to `end` of the box, counted in row-major order.
void copy_range(char *to, const char *from, const copy_box *box, int64_t first, int64_t end);

bool cpu_copy(device *device, void *to, const void *from, const copy_box *boxes, int count,
              error_info *error);
