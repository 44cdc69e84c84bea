// The command's trace and profile.
#include "lua/command/observe.h"

#include "lua/command/run.h"
#include "lua/command/sampler.h"
#include "vm/api/api.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { GRACE_SECONDS = 2 };

static neap_vm *volatile observed; // NULL once that has ended
static bool wants_profile;
static volatile sig_atomic_t caught;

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

// Under mpirun, this process's number among several, from 1; or else 0.
static long find_rank(void) {
  const char *size = getenv("OMPI_COMM_WORLD_SIZE"), *rank = getenv("OMPI_COMM_WORLD_RANK");
  return size && rank && strtol(size, NULL, 10) > 1 ? strtol(rank, NULL, 10) + 1 : 0;
}

// Each rank has a file of its own: trace.json becomes trace.2.json.
static bool start_trace(vm *vm, const command *command) {
  const char *path = command->trace;
  if (!path || !find_rank()) return tracing_start(vm, path, command->started);
  const char *dot = strrchr(path, '.');
  if (!dot || strchr(dot, '/')) dot = strchr(path, '\0');
  text own = {0};
  text_printf(&own, "%.*s.%ld%s", (int)(dot - path), path, find_rank(), dot);
  bool started =
      own.failed ? error_no_memory(&vm->error) : tracing_start(vm, own.data, command->started);
  text_free(&own);
  return started;
}

bool observe_start(neap_vm *host, const command *command, error_info *error) {
  if (!command->trace && !command->profile) return true;
  if (!start_trace(host->vm, command)) {
    *error = host->vm->error;
    return false;
  }
  unsetenv("NEAP_TRACE"); // or a neap that the script starts would write the same file
  observed = host;
  observe_loading("the command");
  wants_profile = command->profile;
  atexit(finish_at_exit);
  if (command->kind == COMMAND_REPL) return true;
  sampler_open(host);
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
    if (host->holders == 1) vm_close_devices(host->vm);
  }
  observed = NULL;
  sampler_close();
  text profile = {0};
  if (wants_profile && find_rank()) text_printf(&profile, "\nrank %ld\n", find_rank());
  bool written = tracing_stop(host->vm, wants_profile ? &profile : NULL);
  if (profile.length) {
    fflush(stdout);
    fputs(profile.data, stderr);
  }
  text_free(&profile);
  return written ? status : command_fail(host->vm->error.message);
}
