// The CPU backend's table: opening the device, its memory, and preparing kernels.
#include "backends/cpu/cpu.h"

#include "backends/cpu/convolve.h"
#include "backends/cpu/copy.h"
#include "backends/cpu/routine.h"
#include "base/machine.h"

#include <string.h>

// The interpreter's nanoseconds for one element of one instruction, for one that is moved by
// itself, and for one step.
static const double element_time = 0.15, strided_time = 1.5, dispatch_time = 6;

enum { ENOUGH_ROWS = 64 };
enum { BAND_BYTES = 512 << 10, BAND_ROWS = 256 }; // for each thread

static void close_cpu(device *d) {
  cpu *self = (cpu *)d;
  cpu_libraries_close(self->libraries);
  if (self->pool) pool_close(self->pool);
  memory_free(self->scratch);
  memory_free(self->deferred);
  memory_free(self);
}

static int count_cpus(error_info *error) {
  (void)error;
  return 1;
}

static bool describe(int number, text *out, error_info *error) {
  (void)number, (void)error;
  int cores = machine_cores();
  text_printf(out, "%d core%s, %.1f GiB, %s", cores, cores == 1 ? "" : "s",
              (double)machine_memory() / (1 << 30), cpu_instruction_set()->name);
  return true;
}

static device *open_cpu(const backend_host *host, int number, error_info *error) {
  (void)number;
  if (!cpu_check_limit(error)) return NULL;
  cpu *self = memory_zeroed(sizeof *self);
  if (self) {
    const instruction_set *isa = cpu_instruction_set();
    device_traits traits = {
        .has_fma = isa->has_fma,
        .enough_rows = ENOUGH_ROWS,
        .enough_columns = ENOUGH_ROWS,
        .band_bytes = (int64_t)BAND_BYTES * host->threads,
        .band_rows = (int64_t)BAND_ROWS * host->threads,
        .has_float16 = isa->arithmetic->ops[K_WIDEN][DTYPE_UINT16] != NULL,
        .has_redo = true,
    };
    *self = (cpu){{&cpu_backend, "cpu", traits}, *host, isa, .pool = pool_open(host->pool_memory)};
    if (self->pool) return &self->device;
    close_cpu(&self->device);
  }
  error_no_memory(error);
  return NULL;
}

static void *allocate(device *d, size_t bytes, error_info *error) {
  cpu *self = (cpu *)d;
  void *memory = self->deferred ? deferred_take(d, bytes) : NULL;
  if (!memory) memory = pool_allocate(self->pool, bytes);
  if (!memory) error_no_memory(error);
  return memory;
}

static void release(device *d, void *memory, size_t bytes) {
  cpu *self = (cpu *)d;
  if (!self->deferred || !deferred_hold(self->deferred, memory))
    pool_release(self->pool, memory, bytes);
}

static void discard(device *d, task *t) {
  (void)d;
  if (t->code) code_release(t->code);
  arena_free(&t->arena);
  memory_free(t);
}

typedef struct {
  const cpu *cpu;
  task *task;
  arena scratch;
  digest key;
} preparation;

static bool schedule_task(void *context) {
  preparation *p = context;
  const instruction_set *isa = p->cpu->isa;
  task *t = p->task;
  const schedule *s = &t->schedule;
  t->schedule = schedule_kernel(&t->arena, t->original, isa);
  t->interpreter = interpreter_prepare(&t->arena, s, isa);
  t->division = cpu_divide(s, p->cpu->host.threads);
  t->origins = ARENA_NEW(&t->arena, int64_t, s->kernel->accesses.count);
  t->cached = ARENA_NEW(&t->arena, int64_t, s->kernel->accesses.count);
  t->uniforms = ARENA_NEW(&t->arena, scalar, t->original->uniforms.count);
  t->wave_buffers = ARENA_NEW(&t->arena, int, s->kernel->accesses.count);
  t->arguments = (run_arguments){.axes = s->kernel->axes,
                                 .accesses = s->kernel->accesses.items,
                                 .origins = t->origins,
                                 .cached = t->cached,
                                 .math = isa->math,
                                 .power = isa->arithmetic->ops[K_POWER][DTYPE_UINT64],
                                 .row_size = (int64_t)schedule_row_size(s, WIDEST)};
  for (int axis = 0; axis < s->kernel->axis_count; axis++)
    t->arguments.end[axis] = s->kernel->axes[axis].extent;
  t->stages =
      MAX(t->interpreter.scratch_size, (size_t)(t->arguments.row_size * s->kernel->row_count));
  t->scratch_size = t->stages + cpu_tile_scratch(s) + CACHE_LINE; // and a count of pieces
  double time = (s->work * element_time + t->interpreter.strided * strided_time +
                 t->interpreter.dispatches * dispatch_time) /
                t->division.threads;
  t->interpreter_time = (uint64_t)MIN(time, 1e12);
  p->key = schedule_digest(&p->scratch, s);
  return true;
}

static task *prepare(device *d, const kernel *k, error_info *error) {
  task *t = memory_zeroed(sizeof *t);
  if (t) {
    t->original = k;
    preparation p = {(cpu *)d, .task = t};
    if (arena_guard(&t->arena, &p.scratch, schedule_task, &p, error)) t->code = code_acquire(p.key);
    arena_free(&p.scratch);
    if (t->code) return t;
    discard(d, t);
  }
  error_no_memory(error);
  return NULL;
}

static bool matmul(device *d, const matmul_call *call, const void *a, const void *b, void *out,
                   error_info *error) {
  cpu *self = (cpu *)d;
  self->host.counters->kernels++;
  return cpu_matmul(&self->libraries, cpu_threads(self), call, a, b, out, error);
}

static bool run_routine(device *d, const routine_call *call, const void *a, const void *b,
                        void *out, error_info *error) {
  static bool (*const kinds[])(const routine *) = {[ROUTINE_SCAN] = routine_scan,
                                                   [ROUTINE_SORT] = routine_sort,
                                                   [ROUTINE_ARGSORT] = routine_argsort,
                                                   [ROUTINE_NONZERO] = routine_nonzero,
                                                   [ROUTINE_ACCUMULATE] = routine_accumulate};
  cpu *self = (cpu *)d;
  self->host.counters->kernels++;
  routine r = {*call, a, b, out, {cpu_threads(self), cpu_threads(self)}, self->pool, self->isa};
  if (call->kind == ROUTINE_CONVOLVE) return cpu_convolve(&self->libraries, &r, error);
  if (call->kind == ROUTINE_LINALG) return cpu_linalg(&self->lapack, &r, self->host.stop, error);
  return kinds[call->kind](&r) || error_no_memory(error);
}

static bool print_source(device *d, task *t, text *out, error_info *error) {
  (void)d;
  return code_print(&t->schedule, out, error);
}

const backend cpu_backend = {
    .count = count_cpus,
    .describe = describe,
    .open = open_cpu,
    .close = close_cpu,
    .allocate = allocate,
    .release = release,
    .copy = cpu_copy,
    .prepare = prepare,
    .launch = cpu_launch,
    .discard = discard,
    .matmul = matmul,
    .routine = run_routine,
    .print_source = print_source,
    .repeat = cpu_repeat,
    .deferred = &cpu_deferred_work,
};
