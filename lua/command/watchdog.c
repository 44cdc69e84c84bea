// The watchdog.
#include "lua/command/watchdog.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const double grace_seconds = 0.6, longest_seconds = 1e9;

static timer_t timer;
static struct itimerspec patience;

// The main thread may be stuck with a stream's lock, and the stream may be a full pipe.
static void end_process(union sigval unused) {
  static const char message[] =
      "neap: the time limit has passed, in a call that cannot be stopped\n";
  (void)unused;
  signal(SIGALRM, SIG_DFL);
  alarm(1);
  if (ftrylockfile(stdout) == 0) fflush(stdout);
  ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
  (void)written;
  _Exit(EXIT_FAILURE);
}

bool watchdog_open(double limit, error_info *error) {
  struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = end_process};
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0)
    return error_set(error, ERROR_SYSTEM, "cannot start the watchdog: %s", strerror(errno));
  double seconds = fmin(limit + grace_seconds, longest_seconds);
  patience.it_value = (struct timespec){(time_t)seconds, (long)((seconds - floor(seconds)) * 1e9)};
  return true;
}

static bool is_open(void) { return patience.it_value.tv_sec || patience.it_value.tv_nsec; }

void watchdog_start(void) {
  if (is_open()) timer_settime(timer, 0, &patience, NULL);
}

void watchdog_stop(void) {
  if (is_open()) timer_settime(timer, 0, &(struct itimerspec){0}, NULL);
}
