// Tracing a VM.
#include "vm/tracing.h"

#include "base/machine.h"
#include "vm/describe.h"
#include "vm/profile.h"

#include <string.h>
#include <sys/resource.h>

enum { FAULTING_BYTES = 4 << 20 }; // below this, asking for page faults would slow the step

static int thread_count(const vm *vm) {
  return vm->options.threads ? vm->options.threads : machine_cores();
}

static void hand_out(vm *vm, trace *t) {
  vm->trace = t;
  for (int i = 0; i < vm->devices.count; i++) vm->devices.items[i]->trace = t;
}

bool tracing_start(vm *vm, const char *path, int64_t since) {
  if (vm->trace) return error_set(&vm->error, ERROR_INVALID, "a trace is already running");
  hand_out(vm, trace_open(path, thread_count(vm), since, &vm->stats.bytes, &vm->error));
  vm->tracing = (tracing_notes){.syncs_at_read = vm->stats.work.syncs};
  return vm->trace;
}

bool tracing_stop(vm *vm, text *profile) {
  trace *t = vm->trace;
  if (!t) return true;
  for (int i = 0; i < vm->devices.count; i++) {
    device *d = vm->devices.items[i];
    if (d->backend->end_trace) d->backend->end_trace(d);
  }
  hand_out(vm, NULL);
  bool written = trace_finish(t, &vm->error);
  if (profile) profile_print(profile, trace_totals(t), thread_count(vm));
  trace_free(t);
  text_free(&vm->tracing.lines);
  return written;
}

trace_place tracing_place(const vm *vm, site where) {
  return (trace_place){where.line ? vm_file_name(vm, where) : NULL, where.line};
}

static trace_line *line_at(const vm *vm, site where) {
  return trace_lines_find(trace_totals(vm->trace), tracing_place(vm, where));
}

static int64_t page_faults(void) {
  struct rusage usage;
  return getrusage(RUSAGE_SELF, &usage) == 0 ? usage.ru_minflt + usage.ru_majflt : 0;
}

static void note_temporaries(const plan_run *x, const plan_step *step) {
  VEC_EACH (output, step->outputs) {
    const plan_slot *slot = &x->plan->slots.items[*output];
    if (slot->reason == STORE_OUTPUT || slot->reason == STORE_NONE) continue;
    trace_line *line = line_at(x->vm, steps_site(x, slot->instruction));
    if (array_type_bytes(&slot->type) <= line->temporary_bytes) continue;
    line->temporary_bytes = array_type_bytes(&slot->type);
    line->temporary_reason = describe_store_reason(slot->reason);
  }
}

void tracing_pass_on(const plan_run *x, const plan_step *step) {
  site departure = {0};
  VEC_EACH (need, step->needs)
    if (!departure.line && step->device == DEVICE_HOST)
      departure = x->slots[*need].buffer->departure;
  VEC_EACH (output, step->outputs) x->slots[*output].buffer->departure = departure;
}

// Gives the span the lines that were last described.
static void label_span(vm *vm, int device) {
  trace_clear_arguments(vm->trace);
  if (vm->tracing.lines.length) trace_text(vm->trace, "lines", vm->tracing.lines.data);
  trace_text(vm->trace, "device", devices_name(vm, device));
}

static void describe_steps(const plan_run *x, const plan_step *step, int count) {
  text *lines = &x->vm->tracing.lines;
  lines->length = 0;
  describe_lines(lines, x, step, count);
  label_span(x->vm, step->device);
}

bool tracing_step(plan_run *x, const plan_step *step,
                  bool (*compute)(plan_run *run, const plan_step *step)) {
  if (!step->outputs.count) return compute(x, step);
  vm *vm = x->vm;
  trace *t = vm->trace;
  bool is_host = step->device == DEVICE_HOST;
  char name[TRACE_NAME];
  describe_name(x->plan, step, name, sizeof name);
  describe_steps(x, step, 1);
  site where = describe_main_site(x, step);
  size_t bytes = describe_bytes(x->plan, step);
  uint64_t kernels = vm->stats.work.kernels;
  int64_t faults = is_host && !step->bands && bytes >= FAULTING_BYTES ? page_faults() : -1;

  trace_activity previous = *trace_current(t);
  trace_switch(t, &(trace_activity){TRACE_KERNEL, name, tracing_place(vm, where), bytes,
                                    .queued = is_host ? 0 : ++vm->tracing.queued});
  trace_take_threads(t); // forget those of any work outside a step
  trace_of_step = t;
  bool done = compute(x, step);
  trace_of_step = NULL;
  if (!trace_current(t)->tier) trace_tier(t, "routine");
  int threads = trace_take_threads(t);
  if (is_host) trace_number(t, "threads", threads);
  if (faults >= 0 && (faults = page_faults() - faults) > 0) {
    trace_number(t, "page faults", faults);
    trace_instant(t, "page faults", faults);
  }
  trace_switch(t, &previous);
  if (!done) return false;

  trace_line *line = line_at(vm, where);
  line->kernels += vm->stats.work.kernels - kernels;
  // Bands are small on purpose, and a program's steps most often depend on one another.
  bool is_lone = is_host && threads == 1 && !step->bands && !x->sites;
  line->lone_kernels += is_lone;
  line->lone_bytes += is_lone ? bytes : 0;
  vm->tracing.bytes_since_read += bytes;
  note_temporaries(x, step);
  tracing_pass_on(x, step);
  return true;
}

static size_t range_bytes(const plan *p, const step_range *steps) {
  size_t bytes = 0;
  for (int i = steps->first; i <= steps->last; i++) bytes += describe_bytes(p, &p->steps.items[i]);
  return bytes;
}

void tracing_begin_wave(const plan_run *x, const step_range *wave) {
  vm *vm = x->vm;
  const plan_step *steps = x->plan->steps.items;
  site where = describe_main_site(x, &steps[wave->last]);
  describe_steps(x, &steps[wave->first], wave->last - wave->first + 1);
  vm->tracing.before_wave = *trace_current(vm->trace);
  vm->tracing.wave_bytes = range_bytes(x->plan, wave);
  trace_switch(vm->trace, &(trace_activity){TRACE_KERNEL, "wave", tracing_place(vm, where),
                                            vm->tracing.wave_bytes});
  vm->tracing.kernel_time_before_wave = line_at(vm, where)->time[TRACE_KERNEL];
  trace_take_threads(vm->trace);
  trace_of_step = vm->trace;
}

static void add_kernel_time(trace_line *line, int64_t time, int64_t bytes) {
  line->time[TRACE_KERNEL] += time;
  line->moving_time += time;
  line->bytes += (uint64_t)bytes;
}

void tracing_end_wave(const plan_run *x, const step_range *wave) {
  vm *vm = x->vm;
  const plan_step *first = &x->plan->steps.items[wave->first];
  const plan_step *last = &x->plan->steps.items[wave->last];
  trace_of_step = NULL;
  label_span(vm, first->device); // again, as a transfer leaves its own
  trace_number(vm->trace, "threads", trace_take_threads(vm->trace));
  trace_number(vm->trace, "steps", last - first + 1);
  trace_switch(vm->trace, &vm->tracing.before_wave);
  site where = describe_main_site(x, last);
  int64_t spent = line_at(vm, where)->time[TRACE_KERNEL] - vm->tracing.kernel_time_before_wave;
  double pace = (double)spent / (double)vm->tracing.wave_bytes;
  for (const plan_step *step = first; step <= last; step++) {
    int64_t bytes = (int64_t)describe_bytes(x->plan, step), time = (int64_t)(pace * (double)bytes);
    add_kernel_time(line_at(vm, where), -time, -bytes);
    trace_line *line = line_at(vm, describe_main_site(x, step));
    add_kernel_time(line, time, bytes);
    line->kernels += (uint64_t)step->kernels.count;
    note_temporaries(x, step);
  }
  vm->tracing.bytes_since_read += vm->tracing.wave_bytes;
}

void tracing_loop(const plan_run *x, site where, int64_t began, int64_t times) {
  vm *vm = x->vm;
  trace *t = vm->trace;
  trace_reassign(t, trace_current(t), began);
  step_range all = {1, x->plan->steps.count - 1};
  size_t bytes = range_bytes(x->plan, &all) * (size_t)times;
  describe_steps(x, &x->plan->steps.items[all.first], all.last);
  trace_number(t, "threads", 1);
  trace_number(t, "steps", times);
  trace_reassign(t, &(trace_activity){TRACE_KERNEL, "loop", tracing_place(vm, where), bytes, "jit"},
                 trace_clock());
  line_at(vm, where)->kernels += (uint64_t)times * (uint64_t)x->plan->kernel_count;
  vm->tracing.bytes_since_read += bytes;
}

// Data that has been through a Lua table has lost its history, so it is known by its size.
static void note_round_trip(vm *vm, buffer *b, int to, boundary boundary, const char *caller) {
  tracing_notes *notes = &vm->tracing;
  bool was_tabled = boundary.reason == REASON_ENTER && b->bytes == notes->tabled.bytes;
  site departure = was_tabled ? notes->tabled.where : b->departure;
  notes->tabled.bytes = to == DEVICE_HOST && !strcmp(caller, "totable") ? b->bytes : 0;
  notes->tabled.where = boundary.where;
  if (to == DEVICE_HOST) b->departure = boundary.where;
  if (to == DEVICE_HOST || !departure.line) return;
  trace_line *line = line_at(vm, boundary.where);
  line->returns++;
  line->returned_bytes += b->bytes;
  line->departure = tracing_place(vm, departure);
}

bool tracing_transfer(vm *vm, buffer *b, int to, boundary boundary, buffer_mover move) {
  trace *t = vm->trace;
  const char *source = devices_name(vm, transfer_source(b->valid)), *target = devices_name(vm, to);
  char name[TRACE_NAME];
  stpcpy(stpcpy(stpcpy(name, source), " to "), target);
  trace_activity previous = trace_interrupt(t, TRACE_TRANSFER, name, NULL); // perhaps a wave
  *trace_current(t) = (trace_activity){TRACE_TRANSFER, name, tracing_place(vm, boundary.where),
                                       b->bytes, .queued = ++vm->tracing.queued};
  trace_clear_arguments(t);
  trace_text(t, "reason", transfer_reasons[boundary.reason]);
  trace_text(t, "from", source);
  trace_text(t, "to", target);
  bool done = move(vm, b, to, boundary);
  trace_switch(t, &previous);
  if (done) note_round_trip(vm, b, to, boundary, previous.name);
  return done;
}

void tracing_read(vm *vm) {
  tracing_notes *notes = &vm->tracing;
  trace_line *line = trace_lines_find(trace_totals(vm->trace), trace_current(vm->trace)->where);
  line->reads++;
  line->stalls += vm->stats.work.syncs != notes->syncs_at_read;
  line->read_bytes += notes->bytes_since_read;
  notes->bytes_since_read = 0;
  notes->syncs_at_read = vm->stats.work.syncs;
}
