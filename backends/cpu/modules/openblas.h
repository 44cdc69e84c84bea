// Loading OpenBLAS, for the modules that call it.
#pragma once

#include "base/error.h"

#include <cblas.h>
#include <dlfcn.h>

// OpenBLAS has a fixed table of work buffers, and complains on stderr when that is full.
enum { OPENBLAS_MOST_THREADS = 64 };

#define FIND(library, name) ((__typeof__(name) *)dlsym(library, #name))

static inline void *openblas_load(error_info *error) {
  void *library = dlopen(NEAP_OPENBLAS_PATH, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
  if (!library) {
    error_set(error, ERROR_SYSTEM, "cannot load OpenBLAS: %s", dlerror());
    return NULL;
  }
  // The pthread build has threads of its own, and the serial one is unsafe in ours.
  int (*threading)(void) = FIND(library, openblas_get_parallel);
  if (threading && threading() == OPENBLAS_OPENMP) return library;
  error_set(error, ERROR_SYSTEM, "%s is not the OpenMP build of OpenBLAS", NEAP_OPENBLAS_PATH);
  return NULL;
}
