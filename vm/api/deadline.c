// The time limit's thread.
#include "vm/api/deadline.h"

#include "base/clock.h"
#include "base/fork.h"
#include "base/memory.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

static const double longest_sleep = 1e6;

struct deadline {
  pthread_mutex_t lock;
  pthread_cond_t changed;
  pthread_t thread;
  int fork_depth;
  stop_flag *flag;
  // `at` outlasts its call. The thread sleeps on, so a stream of short calls never has to wake it.
  double at;
  bool is_running, is_idle, is_closing;
};

static void sleep_until(deadline *d, double at) {
  struct timespec until = {(time_t)at, (long)((at - floor(at)) * 1e9)};
  pthread_cond_clockwait(&d->changed, &d->lock, CLOCK_MONOTONIC, &until);
}

static void *watch(void *context) {
  deadline *d = context;
  pthread_mutex_lock(&d->lock);
  while (!d->is_closing) {
    double now = clock_seconds();
    d->is_idle = now >= d->at;
    if (d->is_idle && d->is_running) stop_request(d->flag, ERROR_TIME);
    if (d->is_idle)
      pthread_cond_wait(&d->changed, &d->lock);
    else
      sleep_until(d, fmin(d->at, now + longest_sleep));
  }
  pthread_mutex_unlock(&d->lock);
  return NULL;
}

// The thread blocks every signal, as those are for the host's own.
static int start_thread(deadline *d) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  int failure = pthread_create(&d->thread, NULL, watch, d);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return failure;
}

static deadline *open_deadline(stop_flag *flag, error_info *error) {
  deadline *d = memory_allocate(sizeof *d);
  if (!d) {
    error_no_memory(error);
    return NULL;
  }
  *d = (deadline){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .fork_depth = fork_depth(),
                  .flag = flag};
  int failure = start_thread(d);
  if (!failure) return d;
  memory_free(d);
  error_set(error, ERROR_SYSTEM, "cannot start the time limit's thread: %s", strerror(failure));
  return NULL;
}

static bool has_thread(const deadline *d) { return d && d->fork_depth == fork_depth(); }

bool deadline_start(deadline **slot, stop_flag *flag, double seconds, error_info *error) {
  if (!has_thread(*slot)) {
    deadline_close(*slot);
    *slot = open_deadline(flag, error);
  }
  deadline *d = *slot;
  if (!d) return false;
  pthread_mutex_lock(&d->lock);
  d->at = clock_seconds() + seconds;
  d->is_running = true;
  if (d->is_idle) pthread_cond_signal(&d->changed);
  d->is_idle = false;
  pthread_mutex_unlock(&d->lock);
  return true;
}

void deadline_cancel(deadline *d) {
  if (!has_thread(d)) return;
  pthread_mutex_lock(&d->lock);
  d->is_running = false;
  pthread_mutex_unlock(&d->lock);
}

void deadline_close(deadline *d) {
  if (has_thread(d)) {
    pthread_mutex_lock(&d->lock);
    d->is_closing = true;
    pthread_cond_signal(&d->changed);
    pthread_mutex_unlock(&d->lock);
    pthread_join(d->thread, NULL);
  }
  memory_free(d);
}
