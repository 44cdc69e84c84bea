// The CPU as a device, and a kernel made ready for it.
#pragma once

#include "backends/cpu/code.h"
#include "backends/cpu/deferred.h"
#include "backends/cpu/interpreter.h"
#include "backends/cpu/linalg.h"
#include "backends/cpu/matmul.h"
#include "backends/cpu/pool.h"
#include "base/fork.h"

typedef struct {
  device device;
  backend_host host;
  const instruction_set *isa;
  pool *pool;
  cpu_libraries *libraries;
  const lapack_module *lapack;
  char *scratch; // shared out among a launch's threads
  size_t scratch_size;
  deferred *deferred; // NULL until there has been a wave
} cpu;

// OpenMP's threads do not survive a fork, and the child would wait for them for ever.
static inline int cpu_threads(const cpu *self) { return fork_depth() ? 1 : self->host.threads; }

// How a launch is cut up: `pieces` runs of `length` iterations of one axis.
typedef struct {
  int threads;
  int axis;
  int64_t pieces, length;
  size_t partials_size; // if the axis is a reduction: bytes for one piece of one REDUCE
} division;

struct task {
  arena arena;
  const kernel *original;
  schedule schedule;
  interpreter interpreter;
  division division;
  code *code;
  uint64_t interpreter_time; // nanoseconds for one launch, as reckoned
  size_t scratch_size;       // for each thread, on either tier
  size_t stages;             // where in that the tiles' part starts
  int64_t *origins, *cached;
  scalar *uniforms;        // of a launch that has been put off
  int *wave_buffers;       // and, for each of its accesses, the wave's buffer
  run_arguments arguments; // for the whole range
};

// Runs the ranges that the arguments give, interpreted if `function` is NULL. False if a check
// fails.
bool cpu_run_part(const task *task, compiled_kernel function, run_arguments *arguments);
size_t cpu_tile_scratch(const schedule *s);

// What a range of this axis must be a multiple of, unless it ends the axis.
int64_t cpu_grain(const schedule *s, int axis);
division cpu_divide(const schedule *s, int threads);
bool cpu_repeat(device *device, task *task, const launch_arguments *arguments, int64_t times,
                repeated_launch *result, error_info *error);
bool cpu_launch(device *device, task *task, const launch_arguments *arguments, launch_fault *fault,
                error_info *error);
// All of a launch but the running. It leaves at least `scratch` bytes of scratch.
bool cpu_begin_launch(cpu *self, task *task, const launch_arguments *arguments, size_t scratch,
                      compiled_kernel *function, error_info *error);
