// The floating-point mode. A host's thread may round otherwise or, as audio threads do, flush
// subnormal numbers to zero, and so may OpenMP's threads, which Neap shares with the host.
#pragma once

#include <fenv.h>

// Gives the mode that the thread had, for float_mode_leave.
static inline femode_t float_mode_enter(void) {
  femode_t before;
  fegetmode(&before);
  fesetmode(FE_DFL_MODE);
  return before;
}

static inline void float_mode_leave(femode_t before) { fesetmode(&before); }
