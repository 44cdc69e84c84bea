// The executor.
#include "vm/execute.h"

#include "vm/steps.h"

typedef struct {
  plan_run run;
  const node *victim;
} executor;

static node *node_of(const plan_run *x, const plan_result *result) {
  return x->vm->snapshot.sources.items[result->instruction].node;
}

// Whether storing the step's results will free every node that holds `b`. It plays that release
// through without doing it, counting in each node's mark the references that would go.
static bool dies_with_step(const plan_run *x, const plan_step *step, const buffer *b) {
  const node *victim = ((const executor *)x)->victim;
  int holders = b->references - 1; // the plan's slot is one
  // A victim's other copies would be lost, and reading it would move its data a second time.
  if (victim) return victim->buffer == b && holders == 1 && buffer_has_one_copy(b);
  uint64_t visit = ++x->vm->visit;
  node *going = NULL;
  VEC_EACH (result, step->results) {
    node_of(x, result)->next = going;
    going = node_of(x, result);
  }
  while (going && holders) {
    node *n = going;
    going = n->next;
    for (int i = 0; i < n->operand_count; i++) {
      node *operand = n->operands[i];
      operand->mark = operand->visit == visit ? operand->mark + 1 : 1;
      operand->visit = visit;
      if (operand->mark < operand->references) continue;
      holders -= operand->buffer == b;
      operand->next = going;
      going = operand;
    }
  }
  return holders == 0;
}

static void store_result(const plan_run *x, const plan_result *result) {
  node *n = node_of(x, result);
  n->boundary = x->slots[result->slot].boundary;
  if (x->has_doubts) doubts_assign(x->vm, n, result->instruction);
  node_store(x->vm, n, x->slots[result->slot].buffer);
}

static void finish_step(const plan_run *x, const plan_step *step, bool done) {
  VEC_EACH (result, step->results) {
    if (done) store_result(x, result);
    node_release(x->vm, node_of(x, result));
  }
  steps_finish(x, step);
}

static void bind(const plan_run *x) {
  for (int i = 0; i < x->plan->slots.count; i++) {
    int input = x->plan->slots.items[i].input;
    if (input < 0) continue;
    const node *n = x->vm->snapshot.inputs.items[input];
    x->slots[i] = (bound_slot){n->buffer, n->boundary};
    n->buffer->references++;
  }
  VEC_EACH (step, x->plan->steps)
    VEC_EACH (result, step->results) node_of(x, result)->references++;
}

bool execute(vm *vm, const cached_plan *cached, const node *victim) {
  const plan *p = &cached->plan;
  bool has_doubts = p->queued_checks || vm->snapshot.has_doubts;
  if (has_doubts && !doubts_begin(vm, p)) return false;
  executor x = {{vm, vm->snapshot.parameters.items, NULL, dies_with_step, has_doubts}, victim};
  bool done = steps_begin(&x.run, cached);
  if (done) {
    bind(&x.run);
    VEC_EACH (step, p->steps) {
      done = done && steps_run(&x.run, step);
      finish_step(&x.run, step, done);
    }
  }
  if (has_doubts) doubts_end(vm);
  return done;
}
