// Running a flow's stages. The recursion is at most twice MOST_NESTING deep.
#include "vm/programs/instance.h"

#include "vm/budget.h"
#include "vm/steps.h"

enum { SHORTEST_TIGHT_LOOP = 16 }; // steps

static void drop(const flow_run *run, register_list drops) {
  VEC_EACH (reg, drops) register_set(run, *reg, (bound_slot){0});
}

static bound_slot share(bound_slot slot) {
  slot.buffer->references++;
  return slot;
}

// A register that is still to be read has a reference, as a node outside the program has.
static bool is_spare(const plan_run *run, const plan_step *step, const buffer *b) {
  (void)run, (void)step;
  return b->references == 1;
}

// A branch that is never taken is never planned.
static const cached_plan *plan_of(const flow_run *run, const segment *s) {
  vm *vm = run->vm;
  cached_plan **held = &run->instance->plans[s->number];
  if (*held) return *held;
  *held =
      plan_cache_get(&vm->plans, &vm->devices, &s->key, &s->call, vm->options.disabled, &vm->error);
  if (!*held) return NULL;
  (*held)->holders++;
  if (!(*held)->users++) budget_count_program(vm, &(*held)->plan.arena, 1);
  return *held;
}

static bool run_segment(flow_run *run, const stage *own) {
  const segment *s = own->segment;
  const cached_plan *cached = plan_of(run, s);
  if (!cached) return false;
  const plan *p = &cached->plan;
  VEC_EACH (step, s->steps) s->parameters[step->parameter] = (scalar)run->steps[step->loop];
  plan_run x = {run->vm, s->parameters, s->sites.items, is_spare};
  if ((p->queued_checks && !doubts_hold_checks(run->vm, &run->doubt, p, x.sites)) ||
      !steps_begin(&x, cached))
    return false;
  for (int i = 0; i < p->slots.count; i++) {
    int input = p->slots.items[i].input;
    if (input >= 0) x.slots[i] = share(run->instance->registers[s->inputs.items[input]]);
  }
  drop(run, own->drops);
  bool done = true;
  VEC_EACH (step, p->steps) {
    done = done && steps_run(&x, step);
    for (int i = 0; i < step->results.count && done; i++) {
      plan_result result = step->results.items[i];
      int target = s->targets.items[result.instruction];
      if (target >= 0) register_set(run, target, share(x.slots[result.slot]));
    }
    steps_finish(&x, step);
  }
  return done;
}

static void run_moves(const flow_run *run, const stage *s) {
  const instance *in = run->instance;
  for (int i = 0; i < s->moves.count; i++)
    in->moving[i] = share(in->registers[s->moves.items[i].from]);
  drop(run, s->drops);
  for (int i = 0; i < s->moves.count; i++) register_set(run, s->moves.items[i].to, in->moving[i]);
}

// One that the host does not know may be the result of a bad index.
static bool read_predicate(const flow_run *run, const stage *s, bool *holds) {
  const bound_slot *slot = &run->instance->registers[s->predicate];
  residence at = run->instance->flow.registers.items[s->predicate].residence;
  if (!buffer_is_on(slot->buffer, DEVICE_HOST) &&
      !transfer_buffer(run->vm, slot->buffer, DEVICE_HOST,
                       at.device == DEVICE_HOST ? slot->boundary
                                                : (boundary){REASON_READ, s->site}))
    return false;
  *holds = *(const uint8_t *)slot->buffer->copies[DEVICE_HOST];
  bool is_sure = at.host_known && !(run->vm->options.disabled & PASS_PIN);
  return !run->doubt || is_sure || doubt_confirm(run->vm, run->doubt);
}

static bool run_branch(flow_run *run, const stage *s) {
  bool holds;
  if (!read_predicate(run, s, &holds)) return false;
  drop(run, s->drops);
  return stages_run(run, s->blocks[!holds]);
}

static int stack_device(const flow_run *run, int reg) {
  const register_info *stack = &run->instance->flow.registers.items[reg];
  return register_is_pinned(stack, run->vm->options.disabled) ? DEVICE_HOST
                                                              : stack->residence.device;
}

static bool make_stack(const flow_run *run, const stage *s, int reg) {
  register_set(run, reg, (bound_slot){0});
  buffer *b =
      buffer_new(run->vm, &run->instance->flow.registers.items[reg].type, stack_device(run, reg));
  run->instance->registers[reg] = (bound_slot){b, {REASON_ENTER, s->site}};
  return b;
}

static bool put_row(const flow_run *run, move m, int64_t step) {
  const bound_slot *row = &run->instance->registers[m.from];
  const buffer *stack = run->instance->registers[m.to].buffer;
  size_t bytes = row->buffer->bytes;
  int on = transfer_source(stack->valid);
  if (!transfer_buffer(run->vm, row->buffer, on, row->boundary)) return false;
  char *to = (char *)stack->copies[on] + (size_t)step * bytes;
  device *d = run->vm->devices.items[on];
  int size = dtype_size(run->instance->flow.registers.items[m.to].type.dtype);
  copy_box box = {size, {1, {(int64_t)bytes / size}}, .strides = {1}};
  int64_t began = trace_now(run->vm->trace);
  if (bytes && !d->backend->copy(d, to, row->buffer->copies[on], &box, 1, &run->vm->error))
    return false;
  trace_part(run->vm->trace, "memory", "stack a step's result", began, bytes);
  register_set(run, m.from, (bound_slot){0});
  return true;
}

static bool run_step(flow_run *run, const stage *s, int64_t *step, bool *again) {
  if (!stop_check(&run->vm->stop, &run->vm->error) || !stages_run(run, s->blocks[0])) return false;
  VEC_EACH (m, s->moves)
    if (!put_row(run, *m, *step)) return false;
  *again = ++*step != s->length;
  return s->predicate < 0 || read_predicate(run, s, again);
}

static bool run_loop(flow_run *run, const stage *s) {
  VEC_EACH (m, s->moves)
    if (!make_stack(run, s, m->to)) return false;
  int64_t *step = &run->steps[run->loops++];
  *step = 0;
  for (bool again = true; again;) {
    if (!run_step(run, s, step, &again)) return false;
    // Its kernels may not have been worth compiling at the last try.
    bool is_due = again && *step >= SHORTEST_TIGHT_LOOP && !(*step & (*step - 1));
    if (is_due && !tight_loop_run(run, s, &again)) return false;
  }
  run->loops--;
  drop(run, s->drops);
  return true;
}

bool stages_run(flow_run *run, stage_list stages) {
  VEC_EACH (s, stages) {
    if (s->kind == STAGE_MOVES)
      run_moves(run, s);
    else if (!(s->kind == STAGE_SEGMENT  ? run_segment(run, s)
               : s->kind == STAGE_BRANCH ? run_branch(run, s)
                                         : run_loop(run, s)))
      return false;
  }
  return true;
}
