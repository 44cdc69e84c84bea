// The cost of a cached launch: finding the plan, binding it, and running a kernel of 16 elements.
#include "base/clock.h"
#include "vm/record.h"
#include "vm/steps.h"

#include <stdio.h>
#include <string.h>

enum { ELEMENTS = 16, LAUNCHES = 1000000 };

static bool is_never_spare(const plan_run *run, const plan_step *step, const buffer *b) {
  (void)run, (void)step, (void)b;
  return false;
}

static bool launch(vm *vm) {
  const snapshot *s = &vm->snapshot;
  bytecode_call call = snapshot_call(s);
  const cached_plan *cached =
      plan_cache_get(&vm->plans, &vm->devices, &s->key, &call, 0, &vm->error);
  plan_run run = {vm, s->parameters.items, NULL, is_never_spare};
  if (!cached || !steps_begin(&run, cached)) return false;
  for (int i = 0; i < run.plan->slots.count; i++) {
    int input = run.plan->slots.items[i].input;
    if (input >= 0) (run.slots[i].buffer = s->inputs.items[input]->buffer)->references++;
  }
  bool done = true;
  VEC_EACH (step, run.plan->steps) {
    done = done && steps_run(&run, step);
    steps_finish(&run, step);
  }
  return done;
}

static bool measure(vm *vm) {
  node *x = vm_set_site(vm, "launch", 1)
                ? record_array(vm, &(array_type){DTYPE_FLOAT32, {1, {ELEMENTS}}})
                : NULL;
  if (!x) return false;
  memset(x->buffer->copies[DEVICE_HOST], 0, node_bytes(x));
  node *y = record_elementwise(vm, OP_MULTIPLY, (node *[]){x, x});
  y = record_elementwise(vm, OP_ADD, (node *[]){y, x});
  if (!y || !snapshot_walk(vm, &y, 1) || !snapshot_encode(vm) || !launch(vm)) return false;
  double start = clock_seconds();
  for (int i = 0; i < LAUNCHES; i++)
    if (!launch(vm)) return false;
  printf("%g\n", (clock_seconds() - start) / LAUNCHES);
  return vm->stats.work.kernels == LAUNCHES + 1;
}

int main(void) {
  error_info error;
  vm *vm = vm_open(&(vm_options){.jit = JIT_ALWAYS}, &error);
  bool done = vm && measure(vm);
  if (!done) fprintf(stderr, "%s\n", vm ? vm->error.message : error.message);
  if (!vm) return 1;
  node_drop_temporaries(vm, 0);
  vm_close(vm);
  return !done;
}
