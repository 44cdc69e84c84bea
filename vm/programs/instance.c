// Making instances, and passing nodes in and out of them.
#include "vm/programs/instance.h"

#include "vm/budget.h"

// The device of what has none of its own: a GPU that has an input, before the host.
int instance_home(const vm *vm, node_run inputs) {
  int home = DEVICE_NONE;
  for (int i = 0; i < inputs.count && home <= DEVICE_HOST; i++)
    home = MAX(home, run_node(vm, inputs, i)->residence.device);
  return home == DEVICE_NONE ? vm->default_device : home;
}

typedef struct {
  vm *vm;
  const vm_program *program;
  node_run inputs;
  instance *instance;
  arena scratch;
} maker;

static bool make(void *context) {
  maker *m = context;
  instance *in = m->instance;
  pass_set disabled = m->vm->options.disabled;
  array_type *types = ARENA_NEW(&m->scratch, array_type, m->inputs.count);
  residence *residences = ARENA_NEW(&m->scratch, residence, m->inputs.count);
  for (int i = 0; i < m->inputs.count; i++) {
    types[i] = run_node(m->vm, m->inputs, i)->value.type;
    residences[i] = run_node(m->vm, m->inputs, i)->residence;
  }
  unfolding u;
  unfold_request request = {NULL, types, residences, in->home, .hoists = !(disabled & PASS_FOLD)};
  if (!program_unfold(m->vm, &m->scratch, m->program, request, &u)) return false;
  flow f = flow_make(&in->arena, &m->scratch, &u, in->home, disabled);
  in->plans = ARENA_NEW(&in->arena, cached_plan *, f.segment_count);
  in->registers = ARENA_NEW(&in->arena, bound_slot, f.registers.count);
  in->moving = ARENA_NEW(&in->arena, bound_slot, f.most_moves);
  in->flow = f;
  return true;
}

instance *instance_new(vm *vm, const vm_program *p, node_run inputs) {
  maker m = {vm, p, inputs, memory_zeroed(sizeof(instance))};
  if (!m.instance) {
    error_no_memory(&vm->error);
    return NULL;
  }
  m.instance->home = instance_home(vm, inputs);
  bool made = arena_guard(&m.instance->arena, &m.scratch, make, &m, &vm->error);
  arena_free(&m.scratch);
  budget_count_program(vm, &m.instance->arena, 1);
  if (!made) instance_free(vm, m.instance);
  return made ? m.instance : NULL;
}

bool instance_fits(const vm *vm, const instance *in, node_run inputs) {
  for (int i = 0; i < inputs.count; i++) {
    const node *given = run_node(vm, inputs, i);
    const register_info *made = &in->flow.registers.items[i];
    if (!shape_equal(node_shape(given), &made->type.shape) ||
        given->residence.device != made->residence.device ||
        given->residence.host_known != made->residence.host_known)
      return false;
  }
  return in->home == instance_home(vm, inputs);
}

void instance_free(vm *vm, instance *in) {
  if (!in) return;
  for (int i = 0; i < in->flow.segment_count; i++) {
    cached_plan *held = in->plans[i];
    if (held && !--held->users) budget_count_program(vm, &held->plan.arena, -1);
    if (held) plan_cache_release(held, &vm->devices);
  }
  budget_count_program(vm, &in->arena, -1);
  arena_free(&in->arena);
  memory_free(in);
}

static bool bind(flow_run *run, int reg, const node *n) {
  bound_slot *slot = &run->instance->registers[reg];
  if (n->buffer) {
    *slot = (bound_slot){n->buffer, n->boundary};
    n->buffer->references++;
    return !n->doubt || doubts_hold(run->vm, &run->doubt, n->doubt);
  }
  *slot = (bound_slot){buffer_new(run->vm, &n->value.type, DEVICE_HOST), {REASON_ENTER, n->site}};
  if (slot->buffer)
    scalar_store(node_dtype(n), slot->buffer->copies[DEVICE_HOST], 0, n->value.value);
  return slot->buffer;
}

static bool run_flow(flow_run *run, node_run inputs) {
  vm *vm = run->vm;
  const site *crossing = run->instance->flow.crossing;
  if (vm->forbids_transfers && crossing)
    return error_set(&vm->error, ERROR_INVALID,
                     "not allowed inside np.no_transfers: %s:%d moves data, or reads a predicate "
                     "that the host does not know",
                     vm_file_name(vm, *crossing), crossing->line);
  for (int i = 0; i < inputs.count; i++)
    if (!bind(run, i, run_node(vm, inputs, i))) return false;
  if (stages_run(run, run->instance->flow.stages)) return true;
  // A bad index on a GPU may be the cause of one on the host.
  if (vm->error.code == ERROR_INDEX && run->doubt) doubt_confirm(vm, run->doubt);
  return false;
}

static bool add_result(const flow_run *run, int reg, const char *failure) {
  vm *vm = run->vm;
  const register_info *info = &run->instance->flow.registers.items[reg];
  const bound_slot *slot = &run->instance->registers[reg];
  // It is no leaf, as the recorder may look at a leaf's data.
  node *n = node_new(vm, OP_RESULT, &info->type, 0, 0);
  if (!n) return false;
  n->residence = info->residence;
  n->hash = hash_mix(OP_INPUT, n->serial = ++vm->recorded);
  if (failure) {
    node_fail(vm, n, failure);
    return n->failure || error_no_memory(&vm->error);
  }
  n->boundary = slot->boundary;
  n->doubt = doubt_share(run->doubt);
  node_store(vm, n, slot->buffer);
  return true;
}

bool instance_call(vm *vm, instance *in, node_run inputs, const char *failure) {
  flow_run run;
  run.vm = vm;
  run.instance = in;
  run.doubt = NULL;
  run.loops = 0;
  bool done = failure || run_flow(&run, inputs);
  if (!done && vm->error.code == ERROR_INDEX) done = (failure = vm->error.message);
  VEC_EACH (result, in->flow.results) done = done && add_result(&run, *result, failure);
  for (int i = 0; i < in->flow.registers.count; i++) register_set(&run, i, (bound_slot){0});
  doubt_release(run.doubt);
  return done;
}
