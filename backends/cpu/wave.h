// Interleaving jobs that sweep through the same buffers, so that each finds its operands in cache.
//
// A job is a run of rows, and each row touches a stretch of addresses that moves on steadily. A row
// may run once no row of an earlier job is left that writes what it touches, or reads what it
// writes.
//
// Each thread has the same share of every buffer. It moves a front through that share, and each job
// follows as closely as the rule allows. Near a share's ends the rule needs another thread's rows,
// so the jobs leave ever more there. Those rows run last, one job at a time.
#pragma once

#include "backends/backend.h"

enum { WAVE_JOBS = 256, WAVE_BUFFERS = 64, WAVE_FOOTPRINTS = 4 * WAVE_JOBS };

// Row i touches the addresses from `low + i * stride` up to `high + i * stride`.
typedef struct {
  int buffer;
  bool writes;
  int64_t low, high, stride; // the stride is not negative
} footprint;

typedef struct {
  int64_t rows;
  int first, end; // its footprints
  int lead;       // the one that says where in the wave a row stands
  _Atomic bool has_leftovers;
} wave_job;

typedef struct {
  int job_count, buffer_count, footprint_count;
  wave_job jobs[WAVE_JOBS];
  memory_span buffers[WAVE_BUFFERS];
  footprint footprints[WAVE_FOOTPRINTS];
} wave;

// Whether there is room for a job with this many footprints.
bool wave_has_room(const wave *w, int footprints);
int wave_add_job(wave *w, int64_t rows);
// Adds to the last job, which must come to write something. Gives the buffer's index.
int wave_add_footprint(wave *w, memory_span buffer, footprint f);

int wave_find_buffer(const wave *w, int64_t address); // that starts there, or -1
// Whether a job other than this one touches the buffer.
bool wave_shares(const wave *w, int job, int buffer);

typedef void (*wave_runner)(void *context, int job, int64_t first, int64_t end, int thread);
// Runs every row of every job, and empties the wave.
void wave_run(wave *w, int threads, wave_runner run, void *context);
