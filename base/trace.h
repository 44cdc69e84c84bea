// A trace: what the calling thread is doing at each moment, and for which line.
//
// The thread always has one *activity*, and changing it ends a span. So top-level spans tile the
// thread by construction. There is no stack for an error to leave unbalanced: whoever starts an
// activity keeps the previous one, and resumes it.
//
// A VM that is not tracing has a NULL trace. The inline functions here accept that, at the cost of
// one branch. The others need a trace. Only the calling thread may use them, but for trace_worked.
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "base/trace_lines.h"

typedef struct trace trace;

// Strings must last as long as the activity does, and a file's name as long as the trace.
typedef struct {
  trace_category category;
  const char *name;
  trace_place where;
  size_t bytes;        // that a kernel or a transfer reads and writes
  const char *tier;    // of a kernel, which its backend sets once the code is ready
  const char *awaited; // by a wait
  uint64_t queued;     // not 0 if a device does its work later; then it differs from the last one's
} trace_activity;

// Starts with a `load` span from `since`, a time from trace_clock. With a NULL path, it only keeps
// the totals. `memory` is a count of bytes for the counter track.
trace *trace_open(const char *path, int threads, int64_t since, const size_t *memory,
                  error_info *error);
// Ends the last span. False if the file could not be written. The totals remain until trace_free.
bool trace_finish(trace *t, error_info *error);
void trace_free(trace *t);

int64_t trace_clock(void); // monotonic nanoseconds
trace_lines *trace_totals(trace *t);

// The trace of the step that this thread is running, for code too deep to be handed one. A module
// has its own copy of this variable, which stays NULL.
extern _Thread_local trace *trace_of_step;

// Activities

trace_activity *trace_current(trace *t); // changing it relabels the span in progress
void trace_switch(trace *t, const trace_activity *next);
// Gives the previous activity. What a kernel or a transfer has done before its work starts goes to
// the new activity, so that it has one span only.
trace_activity trace_interrupt(trace *t, trace_category category, const char *name,
                               const char *awaited);
// Gives the span in progress, up to a time now past, to another activity.
void trace_reassign(trace *t, const trace_activity *other, int64_t until);

// Says that the thread is in this activity, and has been since the last switch or sample.
void trace_sample(trace *t, const trace_activity *seen);
bool trace_wants_sample(const trace *t);

// Starts an activity for the same line, until trace_end.
static inline trace_activity trace_begin(trace *t, trace_category category, const char *name) {
  return t ? trace_interrupt(t, category, name, NULL) : (trace_activity){0};
}
static inline trace_activity trace_begin_wait(trace *t, const char *name, const char *awaited) {
  return t ? trace_interrupt(t, TRACE_WAIT, name, awaited) : (trace_activity){0};
}
static inline void trace_end(trace *t, const trace_activity *previous) {
  if (t && previous->name) trace_switch(t, previous);
}

// For a span that has turned out to be something else.
static inline void trace_relabel(trace *t, trace_category category, const char *name) {
  if (t) *trace_current(t) = (trace_activity){category, name, trace_current(t)->where};
}
static inline void trace_tier(trace *t, const char *tier) {
  if (t) trace_current(t)->tier = tier;
}

// Further arguments for the span of the next kernel or transfer, or of the one in progress.
void trace_clear_arguments(trace *t);
void trace_text(trace *t, const char *key, const char *value);
void trace_number(trace *t, const char *key, int64_t value);

// Inside a span

void trace_add_part(trace *t, const char *category, const char *name, int64_t began, size_t bytes);
void trace_instant(trace *t, const char *name, int64_t count);

static inline int64_t trace_now(const trace *t) { return t ? trace_clock() : 0; }
// A part of the span in progress, from `began` until now. One too short to see is dropped.
static inline void trace_part(trace *t, const char *category, const char *name, int64_t began,
                              size_t bytes) {
  if (t) trace_add_part(t, category, name, began, bytes);
}

// Other tracks

void trace_add_work(trace *t, int thread, int64_t began);
void trace_collect_work(trace *t);
int trace_take_threads(trace *t); // the most that one region has used since the last call

// Each thread of a parallel region that has worked since `began` reports it, and then the calling
// thread joins them. Thread 0 is the calling one.
static inline void trace_worked(trace *t, int thread, int64_t began) {
  if (t) trace_add_work(t, thread, began);
}
static inline void trace_join(trace *t) {
  if (t) trace_collect_work(t);
}
// For a call into a library that had these threads, and does not say when each was busy.
static inline void trace_lent_threads(trace *t, int threads, int64_t began) {
  for (int thread = threads - 1; t && thread >= 0; thread--) trace_add_work(t, thread, began);
  trace_join(t);
}

// Work that the calling thread launched on a device.
typedef struct {
  trace_activity activity;
  char name[TRACE_NAME];
  text arguments;
  int64_t launched, start, end;
} trace_job;

// Fills in a job, which starts zeroed, from the activity in progress. The caller frees `arguments`.
void trace_launch_job(trace *t, trace_job *job);
int trace_add_track(trace *t, const char *name);
void trace_add_job(trace *t, int track, const trace_job *job);
