// Linear algebra: sharing a batch among threads, or else the threads among one matrix.
#include "backends/cpu/linalg.h"

#include "backends/module.h"
#include "base/memory.h"
#include "base/trace.h"

#include <omp.h>
#include <string.h>

enum { WORK_PER_CALL = 1 << 11, THREADED_MATRIX = 1 << 24 }; // multiply-adds

typedef struct {
  const lapack_module *module;
  const routine *routine;
  int threads_each;
  _Atomic bool failed;
} job;

static void copy_factors(const routine *r) {
  const linalg_call *call = &r->call.linalg;
  for (int64_t i = 0; i < r->call.outer; i++)
    memcpy((double *)r->out + i * call->size, (const double *)r->a + i * call->packed + call->first,
           sizeof(double) * (size_t)call->size);
}

static void run_piece(void *context, piece p) {
  job *j = context;
  const routine *r = j->routine;
  const linalg_call *call = &r->call.linalg;
  int64_t step = call->shares_matrix ? 0 : call->rows * call->columns;
  if (!j->module->run(call, p.end - p.first, (const double *)r->a + p.first * step,
                      r->b ? (const double *)r->b + p.first * call->size : NULL,
                      (double *)r->out + p.first * call->size, j->threads_each))
    j->failed = true;
}

static bool run_batch(const lapack_module *module, const routine *r) {
  const linalg_call *call = &r->call.linalg;
  int64_t count = r->call.outer;
  int64_t each = MAX(call->rows * call->columns, call->size) * MIN(call->rows, call->columns);
  team t = team_for(r->team, (int64_t)MIN((double)(each + WORK_PER_CALL) * (double)count, 1e18));
  t.threads = MIN(t.threads, module->most_threads);
  job j = {module, r, 1};
  if (each >= THREADED_MATRIX && (count < t.threads || call->shares_matrix)) {
    j.threads_each = t.threads;
    t = alone;
  }
  trace_tier(trace_of_step, "LAPACK");
  int64_t began = trace_now(trace_of_step);
  team_share(t, count, run_piece, &j);
  if (j.threads_each > 1) trace_lent_threads(trace_of_step, j.threads_each, began);
  return !j.failed;
}

static bool load(const lapack_module **module, error_info *error) {
  if (*module) return true;
  trace_activity previous = trace_begin(trace_of_step, TRACE_LOAD, "LAPACK");
  const lapack_module *loaded = module_load("lapack", error);
  if (loaded && loaded->open(error)) *module = loaded;
  trace_end(trace_of_step, &previous);
  return *module;
}

bool cpu_linalg(const lapack_module **module, const routine *r, error_info *error) {
  if (r->call.linalg.op == OP_FACTOR) {
    copy_factors(r);
    return true;
  }
  trace_tier(trace_of_step, "LAPACK");
  int callers_threads = omp_get_max_threads();
  bool done = load(module, error) && (run_batch(*module, r) || error_no_memory(error));
  omp_set_num_threads(callers_threads);
  return done;
}
