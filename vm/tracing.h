// Tracing a VM: starting and stopping, and the spans and counts of its steps, transfers and reads.
#pragma once

#include "base/trace.h"
#include "compiler/plan.h"
#include "vm/buffer.h"

typedef struct plan_run plan_run;

// What a trace remembers from one event to the next.
typedef struct {
  uint64_t queued;
  uint64_t bytes_since_read, syncs_at_read;
  struct {
    size_t bytes;
    site where;
  } tabled; // the last transfer, if it was for a Lua table
  text lines;
  trace_activity before_wave;
  size_t wave_bytes;
  int64_t kernel_time_before_wave; // on the line that has the wave's span
} tracing_notes;

// `path` is NULL for totals alone. `since` is a time from trace_clock.
bool tracing_start(vm *vm, const char *path, int64_t since);
// Waits for the work that devices have queued. With `profile`, it adds vm/profile.h's text there.
// False if the file could not be written. It does nothing if there is no trace.
bool tracing_stop(vm *vm, text *profile);

// The rest need a trace.

trace_place tracing_place(const vm *vm, site where);

// Runs `compute` as the step's span.
bool tracing_step(plan_run *run, const plan_step *step,
                  bool (*compute)(plan_run *run, const plan_step *step));
// After a step: notes where its operands had left a device, on its results. tracing_step does this.
void tracing_pass_on(const plan_run *run, const plan_step *step);
// Around the steps of a wave, which have one span. Their lines share its time by their bytes.
void tracing_begin_wave(const plan_run *run, const step_range *wave);
void tracing_end_wave(const plan_run *run, const step_range *wave);
// After a loop that has run the plan this many times since `began`, with no span for each step.
void tracing_loop(const plan_run *run, site where, int64_t began, int64_t times);
typedef bool (*buffer_mover)(vm *vm, buffer *b, int to, boundary boundary);
// Runs `move` as the transfer's span.
bool tracing_transfer(vm *vm, buffer *b, int to, boundary boundary, buffer_mover move);
void tracing_read(vm *vm); // after one
