// A GPU's track in a trace. Each job has an event before its work and one after, which are read
// later, once they have passed. So timing adds no wait.
//
// Events give only intervals, so each job is placed after the one before it. A job cannot start
// before its launch, and that pulls the chain up to the host's clock whenever the GPU was idle.
#include "backends/cuda/runtime.h"

#include <stdio.h>

enum {
  MOST_JOBS = 4096,   // the driver's own queue is shorter; a job that finds no room is untimed
  SHORTEST_JOB = 250, // nanoseconds: finer than events resolve, and enough for an arrow to end on
};

typedef struct {
  trace_job job;
  cudaEvent_t start, end;
  bool has_end;
} timed_job;

struct gpu_timing {
  int track;
  uint64_t first, next; // jobs that have not been read
  uint64_t activity;    // of the latest job
  bool was_busy;        // when that job was launched
  cudaEvent_t anchor;   // the end of the last job that was read,
  int64_t anchor_time;  // or 0 if there is none
  char awaited[3 * TRACE_NAME];
  timed_job jobs[MOST_JOBS];
};

static timed_job *job_at(gpu_timing *timing, uint64_t number) {
  return &timing->jobs[number % MOST_JOBS];
}

// A failure here only costs a span. If it is a fault, the next real call meets it too.
static bool succeeded(const gpu *g, cudaError_t result) {
  if (result && result != cudaErrorNotReady) g->api->cudaGetLastError();
  return !result;
}

static bool record(const gpu *g, cudaEvent_t *event) {
  return (*event || succeeded(g, g->api->cudaEventCreateWithFlags(event, cudaEventDefault))) &&
         succeeded(g, g->api->cudaEventRecord(*event, g->stream));
}

static cudaError_t interval(const gpu *g, cudaEvent_t from, cudaEvent_t to, int64_t *nanoseconds) {
  float milliseconds = 0;
  cudaError_t result = g->api->cudaEventElapsedTime(&milliseconds, from, to);
  *nanoseconds = succeeded(g, result) ? (int64_t)(1e6 * (double)milliseconds) : 0;
  return result;
}

static void place(const gpu *g, timed_job *timed, int64_t duration) {
  gpu_timing *timing = g->timing;
  trace_job *job = &timed->job;
  int64_t gap = 0, now = trace_clock();
  if (timing->anchor_time) interval(g, timing->anchor, timed->start, &gap);
  int64_t earliest = MAX(timing->anchor_time, job->launched);
  job->start = MAX(MIN(timing->anchor_time + gap, now - duration), earliest);
  job->end = timing->anchor_time = MAX(MIN(job->start + duration, now), job->start + SHORTEST_JOB);
  cudaEvent_t spare = timing->anchor;
  timing->anchor = timed->end;
  timed->end = spare;
  trace_add_job(g->device.trace, timing->track, job);
}

static void read_passed_jobs(const gpu *g) {
  for (gpu_timing *timing = g->timing; timing->first < timing->next; timing->first++) {
    timed_job *timed = job_at(timing, timing->first);
    if (!timed->has_end) continue;
    int64_t duration;
    cudaError_t result = interval(g, timed->start, timed->end, &duration);
    if (result == cudaErrorNotReady) return;
    if (!result) place(g, timed, duration);
  }
}

static void describe_queue(const gpu *g) {
  gpu_timing *timing = g->timing;
  const trace_job *last = &job_at(timing, timing->next - 1)->job;
  trace_place where = last->activity.where;
  snprintf(timing->awaited, sizeof timing->awaited, "%s to finish %s at %.64s:%d", g->device.name,
           last->name, where.file ? where.file : "?", where.line);
}

void gpu_time_start(gpu *g, const char *tier) {
  trace *t = g->device.trace;
  if (!t || !trace_current(t)->queued) return;
  if (tier) trace_tier(t, tier);
  if (!g->timing && (g->timing = memory_zeroed(sizeof *g->timing)))
    g->timing->track = trace_add_track(t, g->device.name);
  gpu_timing *timing = g->timing;
  if (!timing) return;
  if (timing->activity == trace_current(t)->queued) {
    job_at(timing, timing->next - 1)->job.activity.tier = trace_current(t)->tier;
    return;
  }
  read_passed_jobs(g);
  if (timing->next - timing->first == MOST_JOBS) return;
  // With nothing in flight the ring starts again, so that few events are ever made.
  timing->was_busy = timing->first < timing->next;
  if (!timing->was_busy) timing->first = timing->next = 0;
  if (timing->was_busy && trace_current(t)->category == TRACE_TRANSFER) describe_queue(g);
  timed_job *timed = job_at(timing, timing->next);
  trace_launch_job(t, &timed->job);
  timed->has_end = false;
  if (!record(g, &timed->start)) return;
  timing->activity = timed->job.activity.queued;
  timing->next++;
}

static bool is_in_job(const gpu *g) {
  uint64_t activity = g->timing ? trace_current(g->device.trace)->queued : 0;
  return activity && activity == g->timing->activity;
}

void gpu_time_stop(gpu *g) {
  if (!is_in_job(g)) return;
  timed_job *timed = job_at(g->timing, g->timing->next - 1);
  timed->has_end = record(g, &timed->end);
}

trace_activity gpu_begin_wait(gpu *g) {
  trace *t = g->device.trace;
  // A copy's own wait is told apart from the copy afterwards, by its events.
  if (!t || (is_in_job(g) && trace_current(t)->category == TRACE_TRANSFER))
    return (trace_activity){0};
  bool knows_work = g->timing && g->timing->first < g->timing->next;
  if (knows_work) describe_queue(g);
  return trace_begin_wait(t, g->device.name, knows_work ? g->timing->awaited : g->device.name);
}

void gpu_time_copy_ended(gpu *g) {
  if (!is_in_job(g)) return;
  int64_t now = trace_clock();
  gpu_timing *timing = g->timing;
  trace_job *copy = &job_at(timing, timing->next - 1)->job;
  copy->start = copy->end = 0;
  read_passed_jobs(g);
  trace_activity wait = {TRACE_WAIT, g->device.name, copy->activity.where,
                         .awaited = timing->awaited};
  if (timing->was_busy) trace_reassign(g->device.trace, &wait, now - (copy->end - copy->start));
}

void gpu_end_trace(device *device) {
  gpu *g = (gpu *)device;
  gpu_timing *timing = g->timing;
  if (!timing) return;
  if (gpu_wait(device, &(error_info){0})) read_passed_jobs(g);
  bool entered = gpu_enter_to_close(g);
  if (entered && timing->anchor) g->api->cudaEventDestroy(timing->anchor);
  for (timed_job *timed = timing->jobs; timed < timing->jobs + MOST_JOBS; timed++) {
    if (entered && timed->start) g->api->cudaEventDestroy(timed->start);
    if (entered && timed->end) g->api->cudaEventDestroy(timed->end);
    if (timed->job.arguments.data) text_free(&timed->job.arguments);
  }
  memory_free(timing);
  g->timing = NULL;
}
