// An instance: a program made ready for one set of argument types and residences.
#pragma once

#include "compiler/flow.h"
#include "vm/programs/program.h"

struct instance {
  arena arena;
  flow flow;
  int home;
  cached_plan **plans;            // for each segment, once it has run
  bound_slot *registers, *moving; // empty between calls
};

int instance_home(const vm *vm, node_run inputs);

// `inputs` are all of the body's.
instance *instance_new(vm *vm, const vm_program *p, node_run inputs);
bool instance_fits(const vm *vm, const instance *in, node_run inputs);
void instance_free(vm *vm, instance *in); // NULL is ignored

// The inputs must be stored or numbers, and the results become temporaries. With a `failure`, or if
// an index is bad, they are failed nodes.
bool instance_call(vm *vm, instance *in, node_run inputs, const char *failure);

// One run of an instance.
typedef struct {
  vm *vm;
  instance *instance;
  doubt *doubt; // that all its results have
  int loops;    // that it is inside, and the step of each:
  int64_t steps[MOST_NESTING];
} flow_run;

// stages.c
bool stages_run(flow_run *run, stage_list stages);
// Gives the register this slot's reference, and lets go of what it had.
static inline void register_set(const flow_run *run, int reg, bound_slot slot) {
  buffer_release(run->vm, run->instance->registers[reg].buffer);
  run->instance->registers[reg] = slot;
}

// tight_loop.c: runs as many as it can of the steps that are left to the innermost loop, which has
// run at least one, and so perhaps none. It clears `*again` if the loop ends.
bool tight_loop_run(flow_run *run, const stage *loop, bool *again);
