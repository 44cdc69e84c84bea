// Linear algebra by OpenBLAS's LAPACK: loading it, and going through a batch.
#include "backends/cpu/modules/lapack/lapack.h"

#include "backends/cpu/linalg.h"
#include "backends/cpu/modules/openblas.h"
#include "backends/module.h"
#include "base/memory.h"

#include <limits.h>
#include <math.h>
#include <omp.h>
#include <pthread.h>

static _Atomic(void *) library;
static lapack functions;
static error_info failure;

// OpenBLAS has one count of threads for the process, and frees buffers when that changes. So one VM
// at a time uses its threads, and any other makes do with its own.
static pthread_mutex_t threads_lock = PTHREAD_MUTEX_INITIALIZER;

static void find_functions(void) {
#define LOAD(name) (functions.name = (__typeof__(functions.name))dlsym(library, #name "_"))
  if (!(LOAD(dgetrf) && LOAD(dgetrf2) && LOAD(dgetrs) && LOAD(dpotrf) && LOAD(dgeqrf) &&
        LOAD(dorgqr) && LOAD(dgesdd) && LOAD(dsyevd)))
    error_set(&failure, ERROR_SYSTEM, "%s lacks LAPACK", NEAP_OPENBLAS_PATH);
}

// Loading is tried again, since it may have failed only for lack of descriptors or memory.
static bool open_lapack(error_info *error) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  void *loaded = openblas_load(error);
  if (!loaded) return false;
  library = loaded;
  pthread_once(&once, find_functions);
  if (failure.code) *error = failure;
  return !failure.code;
}

static bool allocate(workspace *w) {
  w->matrix = memory_allocate(sizeof(double) * (size_t)w->m * (size_t)w->n);
  w->spare = memory_allocate(sizeof(double) * (size_t)w->call->size);
  w->integers = memory_allocate(sizeof(int) * (8 * (size_t)w->k + 3));
  if (!w->matrix || !w->spare || !w->integers) return false;
  double size = lapack_work_size(w);
  if (!(size >= 1 && size <= INT_MAX)) return false;
  w->work_size = (int)size;
  w->work = memory_allocate(sizeof(double) * (size_t)w->work_size);
  return w->work;
}

// Given anything else, LAPACK may print a complaint or never return.
static bool is_finite(const double *a, int64_t count) {
  bool all = true;
  for (int64_t i = 0; i < count; i++) all &= isfinite(a[i]);
  return all;
}

static void run_matrix(workspace *w, const double *a, const double *b, double *out) {
  if (!w->has_lu) transpose(w->matrix, a, w->m, w->n);
  if ((w->has_lu || is_finite(a, (int64_t)w->m * w->n)) && lapack_run(w, a, b, out)) return;
  for (int64_t i = 0; i < w->call->size; i++) out[i] = NAN;
}

static bool run(const linalg_call *call, int64_t count, const double *a, const double *b,
                double *out, int threads) {
  workspace w = {&functions, call, (int)call->rows, (int)call->columns,
                 (int)MIN(call->rows, call->columns)};
  if (w.k == 0) { // all that an empty matrix has is one square factor
    for (int64_t i = 0; i < count; i++) set_identity(out + i * call->size, MAX(w.m, w.n));
    return true;
  }
  bool is_threaded = threads > 1 && pthread_mutex_trylock(&threads_lock) == 0;
  omp_set_num_threads(is_threaded ? threads : 1);
  bool done = allocate(&w);
  int64_t step = call->shares_matrix ? 0 : call->rows * call->columns;
  for (int64_t i = 0; i < count && done; i++)
    run_matrix(&w, a + i * step, b ? b + i * call->size : NULL, out + i * call->size);
  if (is_threaded) pthread_mutex_unlock(&threads_lock);
  memory_free(w.matrix);
  memory_free(w.spare);
  memory_free(w.integers);
  memory_free(w.work);
  return done;
}

MODULE_EXPORT const lapack_module neap_module = {OPENBLAS_MOST_THREADS, open_lapack, run};
