// Waiting for other ranks, and finding out when that is hopeless.
//
// MPI cannot tell a slow rank from one that has gone another way or has ended, and a timeout would
// be wrong for some job. So a rank that has waited a while with no data on the move joins a
// *census*, a gather of what each rank waits for. That ends only when every rank has been that
// idle, and one that has finished its script always is. If two in a row are the same, there was a
// moment when all were in those states, and if no two of those states fit together, none ever will.
// Each rank sees the same two, so all come to that verdict.
#pragma once

#include "vm/dist/dist.h"

#include <mpi.h>

typedef struct {
  char name[sizeof((dist_terms){0}).name];
  int64_t calls, collectives; // begun so far
  int32_t to, from;           // whose terms an exchange still lacks, or NO_RANK
  int32_t is_collective, has_finished;
} rank_state; // which has no padding

typedef struct {
  MPI_Comm ranks;
  int size;
  MPI_Request request;
  rank_state given, *latest, *previous;
} census;

bool census_open(census *c, MPI_Comm ranks);

// Takes part, without blocking. False once all are stuck or finished, and then the error says how.
bool census_poll(census *c, const rank_state *own, error_info *error);
