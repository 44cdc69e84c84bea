// The handler of SIGINT.
//
// A signal ends a wait for input only if that has begun, and the call may begin one before it
// notices the stop. So the signal comes again and again until the call has ended.
#include "lua/repl/interrupt.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

enum { REPEAT_NANOSECONDS = 20000000 };

static const repl_host *interruptible;
static pthread_t caller;
static timer_t timer;
static volatile sig_atomic_t is_calling, has_come;

static void repeat_after(long nanoseconds) {
  timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = nanoseconds}, NULL);
}

static void on_interrupt(int number) {
  int saved = errno;
  if (!pthread_equal(pthread_self(), caller)) {
    pthread_kill(caller, number);
  } else if (is_calling) {
    has_come = true;
    interruptible->interrupt(interruptible->context);
    repeat_after(REPEAT_NANOSECONDS);
  }
  errno = saved;
}

bool interrupts_catch(const repl_host *host) {
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGINT};
  event._sigev_un._tid = gettid(); // older C libraries have no other name for it
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0) return false;
  interruptible = host;
  caller = pthread_self();
  sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt}, NULL); // with no SA_RESTART
  return true;
}

void interrupts_release(void) {
  if (!interruptible) return;
  timer_delete(timer);
  signal(SIGINT, SIG_DFL);
  interruptible = NULL;
}

void interrupts_begin_call(void) {
  has_come = false;
  is_calling = true;
}

bool interrupts_end_call(void) {
  is_calling = false;
  if (has_come) repeat_after(0);
  return has_come;
}
