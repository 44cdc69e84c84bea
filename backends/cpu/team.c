// Sharing a range of work among threads.
#include "backends/cpu/team.h"

#include "base/float_mode.h"
#include "base/memory.h"
#include "base/trace.h"

#include <omp.h>

enum { PIECES_EACH = 8 };

team team_for(team whole, int64_t work) {
  return (team){whole.size, (int)MAX(1, MIN(whole.threads, work / THREAD_WORK))};
}

int team_assured(int threads) {
  if (omp_get_dynamic() || omp_in_parallel() || !omp_get_max_active_levels()) return 1;
  return MIN(threads, omp_get_thread_limit());
}

static piece piece_of(int64_t count, int64_t length, int64_t number, int thread) {
  return (piece){number * length, MIN(count, (number + 1) * length), number, thread};
}

void team_each(int size, int threads, thread_job job, void *context) {
  trace *traced = trace_of_step;
#pragma omp parallel num_threads(size)
  if (omp_get_thread_num() < threads) {
    femode_t mode = float_mode_enter();
    int64_t began = trace_now(traced);
    job(context, omp_get_thread_num(), MIN(threads, omp_get_num_threads()));
    trace_worked(traced, omp_get_thread_num(), began);
    float_mode_leave(mode);
  }
  trace_join(traced);
}

void team_wait(void) {
#pragma omp barrier
}

typedef struct {
  int64_t count, length;
  piece_job job;
  void *context;
  _Atomic int64_t next;
} range;

static void take_pieces(void *context, int thread, int threads) {
  (void)threads;
  range *r = context;
  for (int64_t i; (i = r->next++) * r->length < r->count;)
    r->job(r->context, piece_of(r->count, r->length, i, thread));
}

void team_run(team t, int64_t count, int64_t length, piece_job job, void *context) {
  if (t.threads > 1 && count > length)
    team_each(t.size, t.threads, take_pieces, &(range){count, length, job, context});
  else
    for (int64_t i = 0; i * length < count; i++) job(context, piece_of(count, length, i, 0));
}

void team_share(team t, int64_t count, piece_job job, void *context) {
  int64_t length = t.threads == 1 ? count : divide_up(count, t.threads * PIECES_EACH);
  team_run(t, count, length, job, context);
}
