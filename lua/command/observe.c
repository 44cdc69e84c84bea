// The command's trace and profile.
#include "lua/command/observe.h"

#include "lua/command/run.h"
#include "vm/api/api.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { GRACE_SECONDS = 2, SAMPLE_NANOSECONDS = 250000 };

static neap_vm *volatile observed; // NULL once that has ended
static bool wants_profile;
static volatile sig_atomic_t caught;
static timer_t timer;

// Each sample asks for the next, so a long kernel or a blocked call meets one signal at most.
static void set_timer(void) {
  timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = SAMPLE_NANOSECONDS}, NULL);
}

static void ask_for_sample(int unused) {
  (void)unused;
  if (observed && observed->front_end.state)
    observed->front_end.sample_soon(observed->front_end.state);
}

// Without it, a hook does the same work, and makes Lua's own loops several times slower.
static void start_timer(neap_vm *host) {
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGVTALRM};
  event._sigev_un._tid = gettid();
  struct sigaction action = {.sa_handler = ask_for_sample, .sa_flags = SA_RESTART};
  sigset_t own;
  sigemptyset(&own);
  sigaddset(&own, SIGVTALRM);
  if (sigaction(SIGVTALRM, &action, NULL) == 0 && pthread_sigmask(SIG_UNBLOCK, &own, NULL) == 0 &&
      timer_create(CLOCK_MONOTONIC, &event, &timer) == 0)
    host->front_end.set_timer = set_timer;
}

static void end_by_signal(int unused) {
  (void)unused;
  signal(caught, SIG_DFL);
  raise(caught);
}

// A call that cannot be stopped must not keep the process. The file is valid as it stands.
static void interrupt(int number) {
  caught = number;
  neap_interrupt(observed);
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = end_by_signal}, NULL);
  alarm(GRACE_SECONDS);
}

static void catch_signal(int number) {
  struct sigaction before;
  if (sigaction(number, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
    sigaction(number, &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESETHAND}, NULL);
}

// For os.exit.
static void finish_at_exit(void) {
  if (observe_finish(EXIT_SUCCESS, false) == EXIT_SUCCESS) return;
  fflush(NULL);
  _Exit(EXIT_FAILURE);
}

bool observe_start(neap_vm *host, const command *command, error_info *error) {
  if (!command->trace && !command->profile) return true;
  if (!tracing_start(host->vm, command->trace, command->started)) {
    *error = host->vm->error;
    return false;
  }
  unsetenv("NEAP_TRACE"); // or a neap that the script starts would write the same file
  observed = host;
  wants_profile = command->profile;
  atexit(finish_at_exit);
  if (command->kind == COMMAND_REPL) return true;
  start_timer(host);
  catch_signal(SIGINT);
  catch_signal(SIGTERM);
  return true;
}

void observe_loading(const char *name) {
  if (observed) trace_switch(observed->vm->trace, &(trace_activity){TRACE_LOAD, name});
}

void observe_running(void) {
  if (observed) trace_switch(observed->vm->trace, &(trace_activity){TRACE_SCRIPT, "Lua"});
}

void observe_waiting(const char *awaited) {
  if (observed)
    trace_switch(observed->vm->trace, &(trace_activity){TRACE_WAIT, "wait", .awaited = awaited});
}

void observe_check_signal(void) {
  if (!caught) return;
  observe_finish(EXIT_FAILURE, false);
  fflush(NULL);
  end_by_signal(0);
}

int observe_finish(int status, bool closes_state) {
  neap_vm *host = observed;
  if (!host) return status;
  if (closes_state) {
    observe_loading("exit");
    api_close_front_end(host);
  }
  observed = NULL;
  text profile = {0};
  bool written = tracing_stop(host->vm, wants_profile ? &profile : NULL);
  if (profile.length) {
    fflush(stdout);
    fputs(profile.data, stderr);
  }
  text_free(&profile);
  return written ? status : command_fail(host->vm->error.message);
}
