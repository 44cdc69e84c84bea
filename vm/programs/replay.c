// Replaying bodies.
#include "vm/programs/replay.h"

#include <string.h>

typedef struct {
  arena *arena;
  size_t bytes;
  void *memory;
} allocation;

static bool allocate(void *context) {
  allocation *a = context;
  return (a->memory = arena_allocate(a->arena, a->bytes));
}

void *replay_allocate(vm *vm, size_t bytes) {
  allocation a = {&vm->scopes.arena, bytes};
  arena_guard(a.arena, a.arena, allocate, &a, &vm->error);
  return a.memory;
}

static node *refuse(vm *vm, const char *why) {
  error_set(&vm->error, ERROR_INVALID, "%s", why);
  return NULL;
}

// The earlier statements' values lie before `values_end`.
static node *replay_work(vm *vm, const statement *s, node *const *operands,
                         node *const *values_end) {
  int64_t attributes[MOST_PARTS];
  for (int i = 0; i < s->attribute_count; i++) {
    attributes[i] = s->attributes[i];
    if (!op_takes_sizes(s->op) || attributes[i] >= -1) continue;
    const node *size = values_end[-size_distance(attributes[i])];
    if (!node_is_number(size) && !node_is_size(size))
      return refuse(vm, "a size does not come from a count");
    attributes[i] = (int64_t)size->value.value;
  }
  if (s->op == OP_SUM_TO && !shape_has_free(node_shape(operands[0]))) {
    shape to = {MIN(s->attribute_count, MAX_RANK)};
    for (int i = 0; i < to.rank; i++) to.sizes[i] = attributes[i];
    if (!shape_has_free(&to)) return record_sum_to(vm, operands[0], &to);
  }
  node *n = record(vm, s->op, operands, s->operand_count, attributes, s->attribute_count);
  if (n && s->op == OP_TRANSFER)
    n->residence = (residence){s->device, operands[0]->residence.host_known};
  if (n && n->residence.device == DEVICE_NONE) n->residence.device = s->device;
  return n;
}

static node *replay_value(vm *vm, const replay *r, int index) {
  const statement *s = &r->body->statements.items[index];
  if (s->op == OP_PARAMETER) return record_number(vm, (dtype)s->attributes[0], s->number, false);
  if (s->op == OP_RESULT) return run_node(vm, r->results[s->operands[0]], (int)s->attributes[0]);
  node *operands[MOST_PARTS] = {0};
  for (int i = 0; i < s->operand_count; i++) operands[i] = r->values[s->operands[i]];
  if (s->op == OP_COUNT)
    return record_size(vm, scope_measure(vm, operands[0], (unsigned)s->attributes[0]));
  if (s->op == OP_STOP_GRADIENT) return record_stop_gradient(vm, operands[0]);
  if (s->op != OP_OUTPUT) return replay_work(vm, s, operands, r->values + index);
  // A number in a body has no device, though the array that it stands for may have had one.
  node *n = r->values[s->operands[0]];
  if (!node_is_number(n) || s->device == DEVICE_NONE) return n;
  n = record_number_like(vm, n, node_dtype(n), false);
  if (n) n->residence.device = s->device;
  return n;
}

static bool replay_control(vm *vm, const replay *r, int index) {
  const statement *s = &r->body->statements.items[index];
  node_run operands = {vm->temporaries.count, s->operand_count};
  for (int i = 0; i < s->operand_count; i++)
    if (!node_keep(vm, r->values[s->operands[i]])) return false;
  if (!record_control(vm, s, operands)) return false;
  r->results[index] = run_since(vm, vm->temporaries.count - statement_results(s));
  return true;
}

bool replay_statements(vm *vm, const body *b, node_run inputs, replay *r) {
  int count = b->statements.count, input = 0, output = 0;
  *r = (replay){b, REPLAY_NEW(vm, node *, count), REPLAY_NEW(vm, node_run, count),
                REPLAY_NEW(vm, node *, b->outputs)};
  site caller = vm->site;
  bool done = r->values && r->results && r->outputs;
  for (int i = 0; i < count && done; i++) {
    const statement *s = &b->statements.items[i];
    vm->site = s->site;
    if (op_bodies(s->op))
      done = replay_control(vm, r, i);
    else
      done = (r->values[i] =
                  s->op == OP_INPUT ? run_node(vm, inputs, input++) : replay_value(vm, r, i));
    if (s->op == OP_OUTPUT) r->outputs[output++] = r->values[i];
  }
  if (!done) return replay_blame(vm, caller);
  vm->site = caller;
  return true;
}

// A failure inside a body has already named its own line.
bool replay_blame(vm *vm, site caller) {
  site failed_at = vm->site;
  vm->site = caller;
  error_info cause = vm->error;
  if (cause.code != ERROR_INVALID || strstr(cause.message, "(recorded at ")) return false;
  return error_set(&vm->error, ERROR_INVALID, "%s (recorded at %s:%d)", cause.message,
                   vm_file_name(vm, failed_at), failed_at.line);
}

bool replay_body(vm *vm, const body *b, node_run inputs) {
  int before = vm->temporaries.count;
  replay r;
  return replay_statements(vm, b, inputs, &r) && run_leave(vm, before, r.outputs, b->outputs);
}

// The recursion is as deep as np.grad is nested.
node *replay_for_read(vm *vm, node *n) {
  if (!n->scope) return n;
  if (!n->serial)
    return n->operand_count && scope_allows_use(vm, n) ? replay_for_read(vm, n->operands[0])
                                                       : (scope_refuse_read(vm, n), NULL);
  // Control flow could not run here.
  if (scope_defers(&vm->scopes)) return scope_refuse_read(vm, n), NULL;
  int first = vm->temporaries.count;
  const body *b = node_keep(vm, n) ? scope_write_all(vm, (node_run){first, 1}) : NULL;
  if (!b) return NULL;
  node_run inputs = run_since(vm, first + 1);
  for (int i = 0; i < inputs.count; i++)
    if (!run_replace(vm, inputs, i, replay_for_read(vm, run_node(vm, inputs, i)))) return NULL;
  return replay_body(vm, b, inputs) ? vm->temporaries.items[vm->temporaries.count - 1] : NULL;
}
