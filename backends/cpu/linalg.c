// Linear algebra: sharing a batch among threads, or else the threads among one matrix.
#include "backends/cpu/linalg.h"

#include "backends/module.h"
#include "base/memory.h"
#include "base/trace.h"

#include <string.h>

// In multiply-adds.
enum { WORK_PER_CALL = 1 << 11, UNSTOPPED_WORK = 1 << 21, THREADED_MATRIX = 1 << 24 };

typedef struct {
  const lapack_module *module;
  const routine *routine;
  const stop_flag *stop;
  int64_t at_once; // matrices between looks at `stop`; a shared one is decomposed only once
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
  for (int64_t i = p.first; i < p.end && !(j->stop && stop_is_requested(j->stop)); i += j->at_once)
    if (!j->module->run(call, MIN(j->at_once, p.end - i), (const double *)r->a + i * step,
                        r->b ? (const double *)r->b + i * call->size : NULL,
                        (double *)r->out + i * call->size, j->threads_each))
      j->failed = true;
}

static bool run_batch(const lapack_module *module, const routine *r, const stop_flag *stop) {
  const linalg_call *call = &r->call.linalg;
  int64_t count = r->call.outer;
  int64_t each = MAX(call->rows * call->columns, call->size) * MIN(call->rows, call->columns);
  team t = team_for(r->team, (int64_t)MIN((double)(each + WORK_PER_CALL) * (double)count, 1e18));
  t.threads = MIN(t.threads, module->most_threads);
  job j = {module, r, stop,
           call->shares_matrix ? count : divide_up(UNSTOPPED_WORK, each + WORK_PER_CALL), 1};
  if (each >= THREADED_MATRIX && (count < t.threads || call->shares_matrix)) {
    j.threads_each = team_assured(t.threads);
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

bool cpu_linalg(const lapack_module **module, const routine *r, const stop_flag *stop,
                error_info *error) {
  if (r->call.linalg.op == OP_FACTOR) {
    copy_factors(r);
    return true;
  }
  trace_tier(trace_of_step, "LAPACK");
  TEAM_KEEP_COUNT();
  return load(module, error) && (run_batch(*module, r, stop) || error_no_memory(error)) &&
         (!stop || stop_check(stop, error));
}
