// Linear algebra on the CPU, and what it needs of the module that has LAPACK.
#pragma once

#include "backends/cpu/routine.h"
#include "base/stop.h"

typedef struct {
  int most_threads; // that may be inside `run` together
  bool (*open)(error_info *error);
  // `count` matrices, one after another, each on as many as `threads` threads. It changes OpenMP's
  // count of threads. False if memory ran out.
  bool (*run)(const linalg_call *call, int64_t count, const double *a, const double *b, double *out,
              int threads);
} lapack_module;

// Loads *module if it is NULL. `stop`, which may be NULL, is seen between matrices.
bool cpu_linalg(const lapack_module **module, const routine *r, const stop_flag *stop,
                error_info *error);
