// Joining the job by Open MPI, and leaving it.
#include "backends/module.h"
#include "base/fork.h"
#include "base/memory.h"
#include "vm/dist/modules/mpi/job.h"
#include "vm/dist/modules/mpi/keeper.h"

#include <pthread.h>
#include <stdlib.h>

static job self;
static error_info refusal; // to join
static int joined_at;      // a depth of forks
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

// A host may have started MPI for its own thread alone.
static bool check_thread(error_info *error) {
  int threading, is_main;
  MPI_Query_thread(&threading);
  MPI_Is_thread_main(&is_main);
  return is_main || threading >= MPI_THREAD_SERIALIZED ||
         error_set(error, ERROR_SYSTEM,
                   "MPI allows calls only from the thread that started it: ask MPI_Init_thread for "
                   "MPI_THREAD_SERIALIZED");
}

static bool move(const dist_call *call, error_info *error) {
  int has_ended;
  MPI_Finalized(&has_ended);
  if (has_ended || fork_depth() != joined_at)
    return error_set(error, ERROR_SYSTEM, "this process is not in the job: %s",
                     has_ended ? "MPI has been finalised" : "it is the child of a fork");
  if (!check_thread(error)) return false;
  pthread_mutex_lock(&lock);
  bool done = job_move(&self, call, error);
  pthread_mutex_unlock(&lock);
  return done;
}

// MPI_Finalize starts by deleting the attributes of MPI_COMM_SELF, whoever has called it.
static int finish(MPI_Comm ranks, int key, void *value, void *context) {
  (void)ranks, (void)key, (void)value, (void)context;
  job_finish(&self);
  return MPI_SUCCESS;
}

// mpirun ends the job when a process leaves without finalising. That is what is wanted of one that
// has failed, or that was stopped in a call which the others may yet answer.
static void leave(int status, void *context) {
  (void)context;
  bool was_stopped = self.failure.code && self.failure.code != ERROR_INVALID;
  int has_ended;
  MPI_Finalized(&has_ended);
  if (!status && !was_stopped && !has_ended && fork_depth() == joined_at &&
      pthread_mutex_trylock(&lock) == 0)
    keeper_end_mpi();
}

// A host may have started MPI itself.
static bool start_mpi(void) {
  int has_begun, has_ended;
  MPI_Initialized(&has_begun);
  MPI_Finalized(&has_ended);
  if (has_begun) return !has_ended;
  return keeper_start_mpi() && !on_exit(leave, NULL);
}

static void join_once(void) {
  int key;
  joined_at = fork_depth();
  self.group.move = move;
  bool joined =
      start_mpi() && !MPI_Comm_dup(MPI_COMM_WORLD, &self.ranks) &&
      !MPI_Comm_set_errhandler(self.ranks, MPI_ERRORS_ARE_FATAL) &&
      !MPI_Comm_rank(self.ranks, &self.group.rank) &&
      !MPI_Comm_size(self.ranks, &self.group.size) &&
      (self.others = memory_allocate(sizeof self.own * (size_t)MAX(self.group.size, 2))) &&
      census_open(&self.census, self.ranks) &&
      !MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, finish, &key, NULL) &&
      !MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
  if (!joined) error_set(&refusal, ERROR_SYSTEM, "cannot join the MPI job");
}

static const dist_group *join(error_info *error) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  int has_begun, has_ended;
  MPI_Initialized(&has_begun);
  MPI_Finalized(&has_ended);
  if (has_begun && !has_ended && !check_thread(error)) return NULL;
  pthread_once(&once, join_once);
  if (refusal.code) *error = refusal;
  return refusal.code ? NULL : &self.group;
}

MODULE_EXPORT const dist_module neap_module = {join};
