// Sharing a range of work among threads.
#pragma once

#include <omp.h>
#include <stdint.h>

enum { THREAD_WORK = 300000 }; // instructions that pay for waking a thread

// `threads` work, but `size` always start, as libgomp ends and restarts threads when that changes.
typedef struct {
  int size, threads;
} team;

static const team alone = {1, 1};

// Items from `first` up to `end`, which are piece `number` of a range.
typedef struct {
  int64_t first, end, number;
  int thread;
} piece;

typedef void (*piece_job)(void *context, piece p);

// As many of the team's threads as this many instructions pay for.
team team_for(team whole, int64_t work);

// How many of these threads a library may be told to use. oneDNN and OpenBLAS divide their work
// beforehand, and lose part of it or wait for ever if OpenMP then starts fewer.
int team_assured(int threads);

// Libraries take their count of threads from OpenMP's, which is also the host's. This puts that
// back as the block ends. It must come before a library is loaded, which may change it too.
#define TEAM_KEEP_COUNT()                                                        \
  __attribute__((cleanup(team_restore_count), unused)) const int callers_count = \
      omp_get_max_threads()
static inline void team_restore_count(const int *count) { omp_set_num_threads(*count); }

// Runs the job on `threads` threads of `size`, with IEEE's float modes, and traces them. OpenMP may
// give fewer, and the job is told how many.
typedef void (*thread_job)(void *context, int thread, int threads);
void team_each(int size, int threads, thread_job job, void *context);
// Inside a job that has all `size` threads: waits until each of them has got here.
void team_wait(void);

// Cuts `count` items into pieces of `length`, and hands each to the next thread that is free.
void team_run(team t, int64_t count, int64_t length, piece_job job, void *context);

// The same with several pieces for each thread, so that threads that run unevenly end together.
void team_share(team t, int64_t count, piece_job job, void *context);
