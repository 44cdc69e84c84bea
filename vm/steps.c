// Running a plan's steps.
#include "vm/steps.h"

#include "compiler/bands.h"
#include "vm/borrow.h"

// Below this, finding out whether a buffer is free costs more than taking a new one.
enum { SMALLEST_REUSED = 4096 };

// In elements from the start of its buffer.
static int64_t position_of(const plan_run *x, const kernel_access *access) {
  int64_t position = access->offset;
  for (int i = 0; i < access->term_count; i++)
    position += x->starts[access->terms[i].start] * access->terms[i].scale;
  return position;
}

static char *data_of(const plan_run *x, int slot, int device) {
  return x->slots[slot].buffer->copies[device];
}

static char *address_of(const plan_run *x, const kernel_access *access, int device) {
  return data_of(x, access->slot, device) + position_of(x, access) * dtype_size(access->dtype);
}

static buffer *reusable_buffer(const plan_run *x, const plan_step *step, int output) {
  VEC_EACH (reuse, step->reuses) {
    buffer *b = x->slots[reuse->donor].buffer;
    bool fits = reuse->output == output && b->bytes >= SMALLEST_REUSED;
    VEC_EACH (read, reuse->reads) {
      const kernel_access *accesses = step->kernels.items[0]->accesses.items;
      fits = fits && position_of(x, &accesses[*read]) == position_of(x, &accesses[reuse->write]);
    }
    if (!fits || !x->is_spare(x, step, b)) continue;
    buffer_keep_only(x->vm, b, step->device);
    b->references++;
    return b;
  }
  return NULL;
}

static memory_span span_of(const plan_run *x, int slot) {
  return (memory_span){(intptr_t)data_of(x, slot, DEVICE_HOST),
                       (int64_t)x->slots[slot].buffer->bytes};
}

// The part of an assignment's base that its region leaves: for each axis in turn, what lies before
// and after the region. A region with gaps in it is treated as whole along that axis.
static int find_remainder(const plan_run *x, const plan_step *step, copy_box *boxes) {
  const array_type *type = &x->plan->slots.items[step->outputs.items[0]].type;
  copy_box box = {dtype_size(type->dtype), type->shape};
  shape_strides(&type->shape, box.strides);
  int count = 0;
  for (int axis = 0; axis < type->shape.rank; axis++) {
    if (!step->region || step->region->of[axis].step != 1) {
      boxes[count++] = box;
      break;
    }
    view_axis along = step->region->of[axis];
    int64_t first = along.start < 0 ? 0 : x->starts[along.start];
    int64_t length = along.axis < 0 ? 1 : step->region->shape.sizes[along.axis];
    copy_box *before = &boxes[count++], *after = &boxes[count++];
    *before = *after = box;
    before->sizes.sizes[axis] = first;
    after->sizes.sizes[axis] -= first + length;
    after->offset += (first + length) * box.strides[axis];
    box.sizes.sizes[axis] = length;
    box.offset += first * box.strides[axis];
  }
  return count;
}

static bool copy_base(const plan_run *x, const plan_step *step) {
  device *d = x->vm->devices.items[step->device];
  copy_box boxes[MOST_COPY_BOXES];
  int count = find_remainder(x, step, boxes), output = step->outputs.items[0];
  const void *from = data_of(x, step->base, step->device);
  if (!x->defers)
    return d->backend->copy(d, data_of(x, output, step->device), from, boxes, count, &x->vm->error);
  for (int i = 0; i < count; i++)
    if (!d->backend->deferred->copy(d, span_of(x, output), from, &boxes[i], &x->vm->error))
      return false;
  return true;
}

// Only a pinned result ever moves with no :to, and it does so as host data.
boundary steps_boundary(const plan_run *x, const plan_step *step, int output) {
  return (boundary){step->moved >= 0 && !step->enters ? REASON_TO : REASON_ENTER,
                    steps_site(x, x->plan->slots.items[output].instruction)};
}

static bool allocate_outputs(plan_run *x, const plan_step *step) {
  x->overwrites = false;
  VEC_EACH (output, step->outputs) {
    bound_slot *slot = &x->slots[*output];
    *slot = (bound_slot){reusable_buffer(x, step, *output), steps_boundary(x, step, *output)};
    x->overwrites |= slot->buffer != NULL;
    if (slot->buffer) continue;
    slot->buffer = buffer_new(x->vm, &x->plan->slots.items[*output].type, step->device);
    if (!slot->buffer || (step->base >= 0 && !copy_base(x, step))) return false;
  }
  return true;
}

void steps_bind(const plan_run *x, const kernel *k, int device) {
  for (int i = 0; i < k->accesses.count; i++) {
    const kernel_access *access = &k->accesses.items[i];
    x->origins[i] = access->slot < 0 || access->carried ? position_of(x, access)
                                                        : (intptr_t)address_of(x, access, device);
    if (access->carried) x->vm->pointers.items[i] = data_of(x, access->slot, DEVICE_HOST);
  }
  for (int i = 0; i < k->uniforms.count; i++) {
    kernel_uniform uniform = k->uniforms.items[i];
    x->uniforms[i] = uniform.parameter < 0 ? uniform.value : x->parameters[uniform.parameter];
  }
}

static bool launch(plan_run *x, const kernel *k, int device_id) {
  vm *vm = x->vm;
  device *d = vm->devices.items[device_id];
  int queued_checks = device_id == DEVICE_HOST ? 0 : k->checks.count;
  status_word **statuses = (status_word **)vm->pointers.items + x->plan->most_accesses;
  for (int i = 0; i < queued_checks; i++) statuses[i] = doubt_status(x->next_check[i]);
  steps_bind(x, k, device_id);
  launch_arguments arguments = {x->origins, (const void **)vm->pointers.items, x->uniforms,
                                statuses, x->overwrites ? NULL : &vm->stop};
  launch_fault fault;
  bool launched = d->backend->launch(d, *x->next_task++, &arguments, &fault, &vm->error);
  for (int i = 0; i < queued_checks; i++) doubt_queued(*x->next_check++, d);
  if (launched || vm->error.code != ERROR_INDEX) return launched;
  const kernel_check *check = &k->checks.items[fault.check];
  if (x->has_doubts && !doubts_confirm_operands(vm, check->instruction)) return false;
  return report_bad_index(vm, check, fault.value, steps_site(x, check->instruction));
}

static bool defer_launch(plan_run *x, const kernel *k) {
  device *d = x->vm->devices.items[DEVICE_HOST];
  memory_span *buffers = x->vm->spans.items;
  for (int i = 0; i < k->accesses.count; i++)
    if (k->accesses.items[i].slot >= 0) buffers[i] = span_of(x, k->accesses.items[i].slot);
  steps_bind(x, k, DEVICE_HOST);
  launch_arguments arguments = {x->origins, .uniforms = x->uniforms,
                                .stop = x->overwrites ? NULL : &x->vm->stop};
  return d->backend->deferred->launch(d, *x->next_task++, &arguments, buffers, &x->vm->error);
}

// Nothing moves yet: a later step or read that needs the buffer here will bring it.
static void share_buffer(const plan_run *x, const plan_step *step) {
  int output = step->outputs.items[0];
  x->slots[output] = (bound_slot){x->slots[step->moved].buffer, steps_boundary(x, step, output)};
  x->slots[output].buffer->references++;
}

static bool call_library(const plan_run *x, const plan_step *step) {
  int on = step->device;
  device *d = x->vm->devices.items[on];
  if (step->matmul)
    return d->backend->matmul(d, step->matmul, address_of(x, &step->matrices[0], on),
                              address_of(x, &step->matrices[1], on),
                              address_of(x, &step->matrices[2], on), &x->vm->error);
  void *out = data_of(x, step->outputs.items[0], on);
  const void *second = step->inputs[1] < 0 ? NULL : data_of(x, step->inputs[1], on);
  return d->backend->routine(d, step->routine, data_of(x, step->inputs[0], on), second, out,
                             &x->vm->error);
}

static bool bring_needs(const plan_run *x, const plan_step *step) {
  VEC_EACH (need, step->needs) {
    const bound_slot *slot = &x->slots[*need];
    if (!buffer_is_on(slot->buffer, step->device) &&
        !transfer_buffer(x->vm, slot->buffer, step->device, slot->boundary))
      return false;
  }
  return true;
}

static bool perform(plan_run *x, const plan_step *step) {
  VEC_EACH (k, step->kernels)
    if (!(x->defers ? defer_launch(x, *k) : launch(x, *k, step->device))) return false;
  return !(step->matmul || step->routine) || call_library(x, step);
}

static bool compute(plan_run *x, const plan_step *step) {
  return allocate_outputs(x, step) && perform(x, step);
}

// The first step of a chain does the work of them all.
static bool run_bands(plan_run *x, const plan_step *first) {
  const band_grid *grid = first->bands;
  const plan_step *last = &x->plan->steps.items[grid->last];
  if (first != &x->plan->steps.items[grid->first]) return true;
  for (const plan_step *step = first; step <= last; step++)
    if (!bring_needs(x, step) || !allocate_outputs(x, step)) return false;
  x->overwrites = false; // nothing but a band
  task *const *tasks = x->next_task;
  for (int64_t band = 0, count = bands_count(grid); band < count; band++) {
    bands_starts(grid, band, x->starts + x->plan->starts.count);
    x->next_task = tasks;
    for (const plan_step *step = first; step <= last; step++)
      if (!stop_check(&x->vm->stop, &x->vm->error) ||
          !(x->vm->trace ? tracing_step(x, step, perform) : perform(x, step)))
        return false;
  }
  return true;
}

// A transfer would write to memory behind the wave's back, and a lender could take its memory away.
static bool may_defer(const plan_run *x, const plan_step *step) {
  VEC_EACH (need, step->needs) {
    const buffer *b = x->slots[*need].buffer;
    if (!buffer_is_on(b, DEVICE_HOST) || buffer_is_borrowed(b)) return false;
  }
  return true;
}

// The results of a wave's steps are handed out at once, and hold their values after the last step.
static bool run_in_wave(plan_run *x, const plan_step *step) {
  vm *vm = x->vm;
  device *d = vm->devices.items[DEVICE_HOST];
  int index = (int)(step - x->plan->steps.items);
  if (vm->trace && index == step->wave->first) tracing_begin_wave(x, step->wave);
  x->defers = may_defer(x, step);
  if (!x->defers) d->backend->deferred->catch_up(d);
  bool done = (VEC_RESERVE(vm->spans, x->plan->most_accesses) || error_no_memory(&vm->error)) &&
              stop_check(&vm->stop, &vm->error) && bring_needs(x, step) && compute(x, step);
  x->defers = false;
  if (done && vm->trace) tracing_pass_on(x, step);
  if (done && index < step->wave->last) return true;
  d->backend->deferred->catch_up(d);
  if (vm->trace) tracing_end_wave(x, step->wave);
  return done;
}

bool steps_run(plan_run *x, const plan_step *step) {
  if (step->moved >= 0) {
    share_buffer(x, step);
    return true;
  }
  if (step->bands) return run_bands(x, step);
  if (step->wave) return run_in_wave(x, step);
  return stop_check(&x->vm->stop, &x->vm->error) && bring_needs(x, step) &&
         (x->vm->trace ? tracing_step(x, step, compute) : compute(x, step));
}

bool steps_begin(plan_run *x, const cached_plan *cached) {
  vm *vm = x->vm;
  const plan *p = x->plan = &cached->plan;
  if (!VEC_RESERVE(vm->slots, p->slots.count) ||
      !VEC_RESERVE(vm->pointers, 1 + p->most_accesses + p->queued_checks) ||
      !VEC_RESERVE(vm->words, MAX_RANK + p->starts.count + p->most_accesses + p->most_uniforms))
    return error_no_memory(&vm->error);
  x->slots = vm->slots.items;
  x->next_task = cached->tasks;
  x->next_check = vm->check_doubts.items;
  x->starts = vm->words.items;
  x->origins = x->starts + p->starts.count + MAX_RANK; // after a band's starts
  x->uniforms = (scalar *)x->origins + p->most_accesses;
  for (int i = 0; i < p->slots.count; i++) x->slots[i].buffer = NULL;
  for (int i = 0; i < p->starts.count; i++) {
    slice_start start = p->starts.items[i];
    x->starts[i] = slice_first(start.size, (int64_t)x->parameters[start.parameter], start.step);
  }
  return true;
}
