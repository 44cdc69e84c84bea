// The thread that starts MPI and finalises it.
#include "vm/dist/modules/mpi/keeper.h"

#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static pthread_t keeper;
static pthread_barrier_t meeting; // passed once MPI has started, and again when it is to end
static bool has_keeper, has_started;

static bool start(void) {
  int threading;
  return MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &threading) == MPI_SUCCESS;
}

static void *keep(void *context) {
  has_started = start();
  pthread_barrier_wait(&meeting);
  if (!has_started) return context;
  pthread_barrier_wait(&meeting);
  MPI_Finalize();
  return context;
}

// The host's signals are not for it.
static bool create_keeper(void) {
  sigset_t all, callers;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &callers);
  has_keeper = pthread_create(&keeper, NULL, keep, NULL) == 0;
  pthread_sigmask(SIG_SETMASK, &callers, NULL);
  return has_keeper;
}

bool keeper_start_mpi(void) {
  if (gettid() == getpid()) return start();
  if (pthread_barrier_init(&meeting, NULL, 2) || !create_keeper()) return false;
  pthread_barrier_wait(&meeting);
  if (!has_started) pthread_join(keeper, NULL);
  return has_started;
}

void keeper_end_mpi(void) {
  if (!has_keeper) {
    MPI_Finalize();
    return;
  }
  pthread_barrier_wait(&meeting);
  pthread_join(keeper, NULL);
}
