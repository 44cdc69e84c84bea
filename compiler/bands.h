// Bands: running a chain of steps around a matrix product a few rows at a time.
//
// A library's product cannot join a kernel, so what passes between them is stored: attention's
// scores, or a hidden layer. If each step works row by row, the chain can run on one *band* of rows
// after another, and those values need only a band's room, which stays in the cache.
//
// The steps are planned for one band. Where it starts along each outer axis is a start, as a
// slice's is, numbered after the plan's own.
#pragma once

#include "compiler/plan.h"

typedef struct {
  int made, needed; // the step that makes a slot, and the last that reads it
  bool is_asked;
} slot_life;

void plan_find_bands(plan *plan, const slot_life *lives, const device_traits *traits);

static inline int64_t bands_count(const band_grid *grid) {
  int last = grid->axes.rank - 1;
  return shape_count(&grid->axes) / grid->axes.sizes[last] *
         divide_up(grid->axes.sizes[last], grid->length);
}

// The last band of a run steps back to be as long as the others, and repeats a few rows.
static inline void bands_starts(const band_grid *grid, int64_t band, int64_t *starts) {
  for (int axis = grid->axes.rank - 1; axis >= 0; axis--) {
    int64_t size = grid->axes.sizes[axis], length = axis == grid->axes.rank - 1 ? grid->length : 1;
    starts[axis] = MIN(band % divide_up(size, length) * length, size - length);
    band /= divide_up(size, length);
  }
}
