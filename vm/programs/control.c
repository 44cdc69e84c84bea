// Control statements, recorded or run. Either way a statement is first made a program of its own:
// unfolding that gives the types of its results, by the verifier's rules.
#include "vm/programs/instance.h"
#include "vm/programs/replay.h"

typedef struct {
  vm *vm;
  const statement *control;
  node_run operands;
  arena scratch;
  body body;
  VEC(array_type) types; // of its inputs
  VEC(residence) residences;
} wrapper;

// -1 on failure.
static int add(wrapper *w, statement s, int operand, int64_t first, int64_t second) {
  int64_t attributes[] = {first, second};
  s.operands = ARENA_COPY(&w->scratch, &operand, 1);
  s.attributes = ARENA_COPY(&w->scratch, attributes, 2);
  s.operand_count = ops[s.op].operands;
  s.attribute_count = ops[s.op].attributes;
  s.site = w->vm->site;
  s.device = DEVICE_NONE;
  return body_add(&w->scratch, &w->body, &s, &w->vm->error) ? w->body.statements.count - 1 : -1;
}

// A free size comes in as the length of a vector.
static int add_operand(wrapper *w, const node *n) {
  if (node_is_number(n))
    return add(w, (statement){OP_PARAMETER, .number = n->value.value}, 0, node_dtype(n), 0);
  array_type type = n->value.type;
  if (node_is_size(n)) type.shape = (shape){1, {(int64_t)n->value.value}};
  ARENA_PUSH(&w->scratch, w->types, type);
  ARENA_PUSH(&w->scratch, w->residences, n->residence);
  int input = add(w, (statement){OP_INPUT}, 0, type.dtype, type.shape.rank);
  return input >= 0 && node_is_size(n) ? add(w, (statement){OP_COUNT}, input, 1, 0) : input;
}

static int home_of(const wrapper *w) {
  return w->control->device == DEVICE_NONE ? instance_home(w->vm, w->operands) : w->control->device;
}

static bool wrap(wrapper *w) {
  statement s = *w->control;
  s.operands = ARENA_NEW(&w->scratch, int, s.operand_count = w->operands.count);
  s.site = w->vm->site;
  s.device = (int16_t)home_of(w);
  for (int i = 0; i < s.operand_count; i++)
    if ((s.operands[i] = add_operand(w, run_node(w->vm, w->operands, i))) < 0) return false;
  int control = w->body.statements.count;
  if (!body_add(&w->scratch, &w->body, &s, &w->vm->error)) return false;
  for (int i = 0; i < statement_results(&s); i++) {
    int result = add(w, (statement){OP_RESULT}, control, i, 0);
    if (result < 0 || add(w, (statement){OP_OUTPUT}, result, 0, 0) < 0) return false;
  }
  return true;
}

static bool run_now(void *context) {
  wrapper *w = context;
  vm *vm = w->vm;
  if (!wrap(w)) return false;
  vm_program p = {.body = &w->body,
                  .argument_count = w->body.inputs,
                  .result_count = w->body.outputs,
                  .weak_results = ARENA_NEW(&w->scratch, bool, w->body.outputs)};
  int first = vm->temporaries.count;
  for (int i = 0; i < w->operands.count; i++) {
    node *n = run_node(vm, w->operands, i);
    if (!node_is_number(n) && !node_keep(vm, n)) return false;
  }
  bool done = program_call(vm, &p, first);
  program_forget_instances(vm, &p);
  return done;
}

// A size that no open scope has becomes a new one.
static bool add_result(vm *vm, node *control, int index, const term *t, int known) {
  array_type type = t->value.type;
  for (int64_t *size = type.shape.sizes; size < type.shape.sizes + type.shape.rank; size++)
    if (size_is_free(*size) && free_number(*size) >= known) *size = FREE_UNNUMBERED;
  node *n = node_new(vm, OP_RESULT, &type, 1, 1);
  if (!n) return false;
  (n->operands[0] = control)->references++;
  n->attributes[0] = index;
  n->residence = (residence){t->residence.device};
  return scope_adopt(vm, n);
}

static bool record_for_later(void *context) {
  wrapper *w = context;
  vm *vm = w->vm;
  scope_stack *s = &vm->scopes;
  if (!wrap(w)) return false;
  unfolding u;
  unfold_request request = {&w->body, w->types.items, w->residences.items, home_of(w),
                            s->sizes.count};
  if (!unfold(&w->scratch, &request, &u, &vm->error)) return false;
  statement kept = *w->control;
  kept.attributes = ARENA_COPY(&s->arena, kept.attributes, kept.attribute_count);
  if (!VEC_PUSH(s->controls, kept)) return error_no_memory(&vm->error);
  node *n = node_new(vm, kept.op, &(array_type){0}, w->operands.count, 1);
  if (!n) return false;
  for (int i = 0; i < w->operands.count; i++)
    (n->operands[i] = run_node(vm, w->operands, i))->references++;
  n->residence = (residence){(int16_t)request.home};
  n->attributes[0] = s->controls.count - 1;
  n->scope = scope_defers(s) ? scope_current(s) : 0;
  if (!scope_adopt(vm, n)) return false;
  for (int i = 0; i < w->body.outputs; i++)
    if (!add_result(vm, n, i, &u.terms.items[u.blocks.items[0].yields.items[i]],
                    request.free_sizes))
      return false;
  return true;
}

bool record_control(vm *vm, const statement *control, node_run operands) {
  bool waits = scope_defers(&vm->scopes);
  for (int i = 0; i < operands.count; i++) {
    if (!scope_allows_use(vm, run_node(vm, operands, i))) return false;
    waits |= run_node(vm, operands, i)->scope != 0;
  }
  wrapper w = {vm, control, operands};
  bool done = arena_guard(&vm->scopes.arena, &w.scratch, waits ? record_for_later : run_now, &w,
                          &vm->error);
  arena_free(&w.scratch);
  return done;
}
