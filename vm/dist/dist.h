// The ranks of a job that mpirun has started, and moving bytes between them.
//
// Ranks count from 0 here, and from 1 in messages. They belong to the process, and not to a VM.
// Before any data moves, the ranks concerned compare what they are asking for, and if that differs
// each gets an error. So do ranks that wait for what can never come (modules/mpi/census.h).
#pragma once

#include "base/stop.h"
#include "compiler/shape.h"

enum { NO_RANK = -1 };

// What becomes of each rank's `bytes`, and how many it gets.
typedef enum {
  DIST_AGREE,     // nothing
  DIST_GATHER,    // everyone's, in order of rank
  DIST_DEAL,      // cut in a part for each rank: its own part of everyone's
  DIST_BROADCAST, // those of the root
  DIST_EXCHANGE,  // those of `from`; only the ranks at the two ends take part
} dist_motion;

// What ranks must agree on.
typedef struct {
  char name[32]; // as the script knows the call, with any option that must match
  array_type type;
  dist_motion motion;
  int root; // of a broadcast
} dist_terms;

typedef struct {
  dist_terms terms;
  int to, from; // of an exchange, or NO_RANK
  const void *in;
  void *out;
  const stop_flag *stop;
} dist_call;

typedef struct dist_group {
  int rank, size;
  bool (*move)(const dist_call *call, error_info *error);
} dist_group;

// Joins the job at the first call. Without mpirun there is one rank, and nothing is loaded.
const dist_group *dist_join(error_info *error);

// Open MPI waits for ever for a rank that has ended well without joining. After this, a process
// that mpirun has started joins as it exits, if not before, so that the others learn of it.
void dist_join_by_exit(void);

// The table of neap-mpi.so.
typedef struct {
  const dist_group *(*join)(error_info *error);
} dist_module;
