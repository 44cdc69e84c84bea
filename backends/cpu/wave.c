// The order in which a wave's rows run.
#include "backends/cpu/wave.h"

#include "backends/cpu/team.h"

enum { FRONT_STEP = 32 << 10 }; // bytes of the largest buffer

bool wave_has_room(const wave *w, int footprints) {
  return w->job_count < WAVE_JOBS && w->buffer_count + footprints <= WAVE_BUFFERS &&
         w->footprint_count + footprints <= WAVE_FOOTPRINTS;
}

int wave_add_job(wave *w, int64_t rows) {
  w->jobs[w->job_count] = (wave_job){rows, w->footprint_count, w->footprint_count, .lead = -1};
  return w->job_count++;
}

int wave_find_buffer(const wave *w, int64_t address) {
  for (int i = 0; i < w->buffer_count; i++)
    if (w->buffers[i].address == address) return i;
  return -1;
}

int wave_add_footprint(wave *w, memory_span buffer, footprint f) {
  wave_job *job = &w->jobs[w->job_count - 1];
  f.buffer = wave_find_buffer(w, buffer.address);
  if (f.buffer < 0) w->buffers[f.buffer = w->buffer_count++] = buffer;
  for (footprint *known = w->footprints + job->first; known < w->footprints + job->end; known++) {
    if (known->buffer != f.buffer || known->writes != f.writes || known->stride != f.stride)
      continue;
    known->low = MIN(known->low, f.low);
    known->high = MAX(known->high, f.high);
    return f.buffer;
  }
  if (f.writes && job->lead < 0) job->lead = job->end;
  w->footprints[job->end++] = f;
  w->footprint_count = job->end;
  return f.buffer;
}

bool wave_shares(const wave *w, int job, int buffer) {
  for (int i = 0; i < w->footprint_count; i++)
    if (w->footprints[i].buffer == buffer && (i < w->jobs[job].first || i >= w->jobs[job].end))
      return true;
  return false;
}

// How many of the job's rows have `at + row * stride` below the bound.
static int64_t rows_below(const wave_job *job, int64_t at, int64_t stride, int64_t bound) {
  if (bound <= at) return 0;
  return stride ? MIN((bound - at - 1) / stride + 1, job->rows) : job->rows;
}

// The job's first row that stands at or past `part` of `parts` of its buffer.
static int64_t row_at(const wave *w, const wave_job *job, int64_t part, int64_t parts) {
  if (part == 0 || part == parts) return part ? job->rows : 0;
  const footprint *f = &w->footprints[job->lead];
  memory_span buffer = w->buffers[f->buffer];
  return rows_below(job, f->low, f->stride, buffer.address + buffer.bytes / parts * part);
}

// For each buffer, where the rows that are still to run come nearest: [0] those that touch it in
// any way, and [1] those that write. A writer must keep clear of the first, and a reader of the
// second.
typedef int64_t frontier[WAVE_BUFFERS][2];

static void frontier_start(const wave *w, frontier edges, int64_t nowhere) {
  for (int i = 0; i < w->buffer_count; i++) edges[i][0] = edges[i][1] = nowhere;
}

// One thread's share. The rows of each job from `begun` up to `done` have run.
typedef struct {
  int64_t first, begun, done, end;
} progress;

// Each job starts past whatever the earlier ones leave before their starts.
static void find_starts(const wave *w, progress *jobs, int thread, int threads) {
  frontier edges;
  frontier_start(w, edges, 0);
  for (int i = 0; i < w->job_count; i++) {
    const wave_job *job = &w->jobs[i];
    const footprint *first = w->footprints + job->first, *end = w->footprints + job->end;
    progress *p = &jobs[i];
    p->first = p->begun = row_at(w, job, thread, threads);
    p->end = row_at(w, job, thread + 1, threads);
    for (const footprint *f = first; f < end; f++)
      p->begun = MAX(p->begun, rows_below(job, f->low, f->stride, edges[f->buffer][!f->writes]));
    p->done = p->begun = MIN(p->begun, p->end);
    for (const footprint *f = first; f < end && p->begun; f++)
      for (int kind = 0; kind <= f->writes; kind++)
        edges[f->buffer][kind] = MAX(edges[f->buffer][kind], f->high + (p->begun - 1) * f->stride);
  }
}

typedef struct {
  wave *wave;
  wave_runner run;
  void *context;
  int64_t largest; // bytes of a buffer
} crossing;

// Each job stops short of whatever the earlier ones have yet to reach.
static void advance(const crossing *c, progress *jobs, int thread, int64_t front, int64_t parts) {
  const wave *w = c->wave;
  frontier edges;
  frontier_start(w, edges, INT64_MAX - 1);
  for (int i = 0; i < w->job_count; i++) {
    const wave_job *job = &w->jobs[i];
    const footprint *first = w->footprints + job->first, *end = w->footprints + job->end;
    progress *p = &jobs[i];
    int64_t to = front ? MIN(row_at(w, job, front, parts), p->end) : p->end;
    for (const footprint *f = first; f < end && to > p->done; f++)
      to = MIN(to, rows_below(job, f->high, f->stride, edges[f->buffer][!f->writes] + 1));
    if (to > p->done) c->run(c->context, i, p->done, to, thread);
    p->done = MAX(p->done, to);
    for (const footprint *f = first; f < end && p->done < job->rows; f++)
      for (int kind = 0; kind <= f->writes; kind++)
        edges[f->buffer][kind] = MIN(edges[f->buffer][kind], f->low + p->done * f->stride);
  }
}

static void cross(void *context, int thread, int threads) {
  const crossing *c = context;
  wave *w = c->wave;
  progress jobs[WAVE_JOBS];
  find_starts(w, jobs, thread, threads);
  int64_t steps = c->largest / threads / FRONT_STEP + 1;
  for (int64_t step = 1; step <= steps; step++) // the last takes all that it can
    advance(c, jobs, thread, step < steps ? thread * steps + step : 0, threads * steps);
  for (int i = 0; i < w->job_count; i++)
    if (jobs[i].done - jobs[i].begun < jobs[i].end - jobs[i].first) w->jobs[i].has_leftovers = true;
  team_wait();
  for (int i = 0; i < w->job_count; i++) {
    if (!w->jobs[i].has_leftovers) continue;
    progress p = jobs[i];
    if (p.first < p.begun) c->run(c->context, i, p.first, p.begun, thread);
    if (p.done < p.end) c->run(c->context, i, p.done, p.end, thread);
    team_wait();
  }
}

void wave_run(wave *w, int threads, wave_runner run, void *context) {
  crossing c = {w, run, context};
  for (int i = 0; i < w->buffer_count; i++) c.largest = MAX(c.largest, w->buffers[i].bytes);
  if (w->job_count) team_each(threads, threads, cross, &c);
  w->job_count = w->buffer_count = w->footprint_count = 0;
}
