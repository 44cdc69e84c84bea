// Describing launches and copies to a wave, and running their rows for it.
#include "backends/cpu/deferred.h"

#include "backends/cpu/copy.h"
#include "backends/cpu/cpu.h"
#include "backends/cpu/team.h"
#include "backends/cpu/wave.h"
#include "compiler/waves.h"

#include <string.h>

// A row is `grain` turns of the outermost loop. The last also has those that are left over.
typedef struct {
  task *task; // or NULL for a copy
  compiled_kernel function;
  int64_t grain;
  char *to;
  const char *from;
  copy_box box;
} job;

struct deferred {
  wave wave;
  job jobs[WAVE_JOBS];
  bool is_held[WAVE_BUFFERS];
  double work;
  size_t scratch_size; // for each thread
};

static void run_rows(void *context, int index, int64_t first, int64_t end, int thread) {
  const cpu *self = context;
  const job *j = &self->deferred->jobs[index];
  if (!j->task) {
    copy_range(j->to, j->from, &j->box, first * j->grain, end * j->grain);
    return;
  }
  run_arguments arguments = j->task->arguments;
  arguments.scratch = self->scratch + self->deferred->scratch_size * (size_t)thread;
  arguments.begin[0] = first * j->grain;
  if (end < self->deferred->wave.jobs[index].rows) arguments.end[0] = end * j->grain;
  cpu_run_part(j->task, j->function, &arguments);
}

// A result that other jobs touch must not be written past the cache.
static void keep_in_cache(const wave *w, int index, task *t) {
  VEC_EACH (in, t->schedule.kernel->code)
    if (in->op == K_STORE)
      t->cached[in->target] |= wave_shares(w, index, t->wave_buffers[in->target]);
}

static void catch_up(device *d) {
  cpu *self = (cpu *)d;
  deferred *waiting = self->deferred;
  if (!waiting) return;
  wave *w = &waiting->wave;
  for (int i = 0; i < w->job_count; i++) {
    task *t = waiting->jobs[i].task;
    if (t && t->schedule.streams) keep_in_cache(w, i, t);
  }
  int buffers = w->buffer_count;
  wave_run(w, cpu_threads(self), run_rows, self);
  for (int i = 0; i < buffers; i++) {
    if (waiting->is_held[i])
      pool_release(self->pool, (void *)(intptr_t)w->buffers[i].address,
                   (size_t)w->buffers[i].bytes);
    waiting->is_held[i] = false;
  }
  waiting->work = 0;
  waiting->scratch_size = 0;
}

bool deferred_hold(deferred *waiting, void *memory) {
  int buffer = wave_find_buffer(&waiting->wave, (intptr_t)memory);
  return buffer >= 0 && (waiting->is_held[buffer] = true);
}

void *deferred_take(device *d, size_t bytes) {
  deferred *waiting = ((cpu *)d)->deferred;
  bool holds_any = false;
  for (int i = 0; i < waiting->wave.buffer_count; i++) {
    memory_span span = waiting->wave.buffers[i];
    holds_any |= waiting->is_held[i];
    if (!waiting->is_held[i] || span.bytes != (int64_t)bytes) continue;
    waiting->is_held[i] = false;
    return (void *)(intptr_t)span.address;
  }
  if (holds_any) catch_up(d);
  return NULL;
}

// False if the job has to run by itself. Then nothing is waiting.
static bool make_room(cpu *self, int footprints, double work) {
  if (!self->deferred) self->deferred = memory_zeroed(sizeof(deferred));
  deferred *waiting = self->deferred;
  if (!waiting) return false;
  if (!wave_has_room(&waiting->wave, footprints) || waiting->work + work > most_unstoppable_work)
    catch_up(&self->device);
  if (!wave_has_room(&waiting->wave, footprints) || work > most_unstoppable_work) return false;
  waiting->work += work;
  return true;
}

// `extents[0]` is that of the whole job, whose rows have `grain` turns each.
static footprint footprint_of(int64_t address, int size, const int64_t *strides,
                              const int64_t *extents, int rank, int64_t grain) {
  footprint f = {.low = address, .high = address + size};
  for (int axis = 0; axis < rank; axis++) {
    int64_t stride = strides[axis] * size, turns = extents[axis];
    if (axis == 0 && stride > 0 && turns >= 2 * grain) {
      f.stride = grain * stride;
      turns = grain + turns % grain;
    }
    *(stride < 0 ? &f.low : &f.high) += stride * (turns - 1);
  }
  return f;
}

// Loads and stores are all the accesses that a kernel has, if it suits a wave.
static void add_footprints(wave *w, task *t, int64_t grain, const memory_span *buffers) {
  const kernel *k = t->schedule.kernel;
  int64_t extents[KERNEL_MAX_AXES];
  for (int axis = 0; axis < k->axis_count; axis++) extents[axis] = k->axes[axis].extent;
  VEC_EACH (in, k->code) {
    if (in->op != K_LOAD && in->op != K_STORE) continue;
    int size = dtype_size(in->dtype);
    footprint f =
        footprint_of(t->origins[in->target] + (int64_t)in->bits * size, size,
                     k->accesses.items[in->target].strides, extents, k->axis_count, grain);
    f.writes = in->op == K_STORE;
    t->wave_buffers[in->target] =
        wave_add_footprint(w, buffers[t->schedule.sources[in->target]], f);
  }
}

// 0 if the kernel does not suit a wave. A small one that cannot be cut is one row.
static int64_t grain_in_wave(const schedule *s) {
  if (!kernel_suits_wave(s->kernel) || schedule_has_tiles(s)) return 0;
  if (axis_in(s->parallel, 0) && s->kernel->axes[0].extent >= 2 * cpu_grain(s, 0))
    return cpu_grain(s, 0);
  return s->work <= THREAD_WORK ? INT64_MAX / 2 : 0;
}

static bool defer_launch(device *d, task *t, const launch_arguments *given,
                         const memory_span *buffers, error_info *error) {
  cpu *self = (cpu *)d;
  const kernel *k = t->schedule.kernel;
  int64_t grain = grain_in_wave(&t->schedule);
  if (!grain || !make_room(self, 2 * k->accesses.count, t->schedule.work)) {
    catch_up(d);
    return cpu_launch(d, t, given, &(launch_fault){0}, error);
  }
  deferred *waiting = self->deferred;
  launch_arguments kept = {given->origins, .uniforms = t->uniforms};
  memcpy(t->uniforms, given->uniforms, sizeof(scalar) * (size_t)t->original->uniforms.count);
  size_t scratch_size = MAX(waiting->scratch_size, t->scratch_size);
  compiled_kernel function;
  if (!cpu_begin_launch(self, t, &kept, scratch_size * (size_t)cpu_threads(self), &function, error))
    return false;
  waiting->scratch_size = scratch_size;
  int64_t rows = k->axis_count ? MAX(k->axes[0].extent / grain, 1) : 1;
  waiting->jobs[wave_add_job(&waiting->wave, rows)] = (job){t, function, grain};
  add_footprints(&waiting->wave, t, grain, buffers);
  return true;
}

static bool defer_copy(device *d, memory_span to, const void *from, const copy_box *given,
                       error_info *error) {
  cpu *self = (cpu *)d;
  copy_box box = copy_squeezed(given);
  int64_t count = shape_count(&box.sizes), rows = box.sizes.sizes[0];
  char *target = (char *)(intptr_t)to.address;
  if (!count) return true;
  if (!make_room(self, 2, (double)count)) return cpu_copy(d, target, from, given, 1, error);
  wave *w = &self->deferred->wave;
  self->deferred->jobs[wave_add_job(w, rows)] =
      (job){.grain = count / rows, target, from, .box = box};
  for (int writes = 0; writes < 2; writes++) {
    memory_span buffer = {writes ? to.address : (intptr_t)from, to.bytes};
    footprint f = footprint_of(buffer.address + box.offset * box.element_size, box.element_size,
                               box.strides, box.sizes.sizes, box.sizes.rank, 1);
    f.writes = writes;
    wave_add_footprint(w, buffer, f);
  }
  return true;
}

const deferred_work cpu_deferred_work = {defer_launch, defer_copy, catch_up};
