// This process's part in the job.
#pragma once

#include "vm/dist/modules/mpi/census.h"

// A failure of MPI itself ends the job, as it does by default: no rank could go on from one.
typedef struct {
  dist_group group;
  MPI_Comm ranks;
  census census;
  rank_state state;
  dist_terms own, *others; // which MPI may still hold after a wait has been given up
  error_info failure;      // once a wait has been given up, every call fails with this
} job;

// calls.c

bool job_move(job *j, const dist_call *call, error_info *error);
void job_finish(job *j); // waits until every other rank has finished or given up
