// Placement: the device that each instruction runs on.
//
// Work runs where its result lives, with two exceptions. Small host-known work is *pinned*: it runs
// on the host. And a value that lives nowhere, or a view of a host-known one, costs less inside its
// user's kernel than in one of its own, so it follows its users if they agree on a device.
#pragma once

#include "compiler/bytecode.h"

// What a plan must know of a device.
typedef struct {
  bool has_fma;
  size_t carried_bytes; // of host arrays that one kernel can take among its arguments
  // How many long rows, or columns, keep the device busy when none of them is shared out.
  int enough_rows, enough_columns;
  bool needs_many_pieces; // as many as that, of a large reduction with others inside it
  // The bytes that stay in its caches, or 0, and the rows that keep it busy: see compiler/bands.h.
  int64_t band_bytes, band_rows;
  bool has_float16; // K_NARROW and K_WIDEN
  bool has_redo;    // K_REDO, for a device whose calls to math.h are slow
} device_traits;

// Sets each instruction's location, from one residence for each. It refuses only linear algebra.
bool place_program(arena *arena, program *program, const residence *residences, bool pin,
                   error_info *error);
