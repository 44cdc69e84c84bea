// The sampling timer.
#include "lua/command/sampler.h"

#include "vm/api/api.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

enum { SAMPLE_NANOSECONDS = 250000 };

static neap_vm *volatile sampled;
static timer_t timer;

// Each sample asks for the next, so a long kernel or a blocked call meets one signal at most.
static void set_timer(void) {
  timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = SAMPLE_NANOSECONDS}, NULL);
}

static void ask_for_sample(int unused) {
  (void)unused;
  if (sampled && sampled->front_end.state) sampled->front_end.sample_soon(sampled->front_end.state);
}

void sampler_open(neap_vm *host) {
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGVTALRM};
  event._sigev_un._tid = gettid(); // older C libraries have no other name for it
  struct sigaction action = {.sa_handler = ask_for_sample, .sa_flags = SA_RESTART};
  sigset_t own;
  sigemptyset(&own);
  sigaddset(&own, SIGVTALRM);
  sampled = host;
  if (sigaction(SIGVTALRM, &action, NULL) == 0 && pthread_sigmask(SIG_UNBLOCK, &own, NULL) == 0 &&
      timer_create(CLOCK_MONOTONIC, &event, &timer) == 0)
    host->front_end.set_timer = set_timer;
}

void sampler_close(void) { sampled = NULL; }
