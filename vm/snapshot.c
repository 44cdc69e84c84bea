// From the graph to bytecode.
#include "vm/snapshot.h"

#include "vm/vm.h"

#include <string.h>

static void enter(uint64_t visit, node *n, node *user) {
  n->visit = visit;
  n->mark = 0; // the next operand to look at
  n->is_output = false;
  n->next = user;
}

// Depth first, with the nodes' own links as the stack.
static bool walk_from(vm *vm, node *n) {
  snapshot *s = &vm->snapshot;
  const uint64_t visit = vm->visit;
  enter(visit, n, NULL);
  while (n) {
    int next = n->mark;
    while (next < n->operand_count &&
           (n->operands[next]->visit == visit || node_is_number(n->operands[next])))
      next++;
    if (next < n->operand_count) {
      n->mark = next + 1;
      enter(visit, n->operands[next], n);
      n = n->operands[next];
      continue;
    }
    if (n->failure) return error_set(&vm->error, ERROR_INDEX, "%s", n->failure);
    if (!VEC_PUSH(s->order, n)) return error_no_memory(&vm->error);
    s->pending += !n->buffer;
    n = n->next;
  }
  return true;
}

bool snapshot_walk(vm *vm, node *const *roots, int count) {
  vm->visit++;
  vm->snapshot.order.count = vm->snapshot.pending = 0;
  for (int i = 0; i < count; i++) {
    if (roots[i]->buffer || node_is_number(roots[i])) continue;
    if (roots[i]->scope) return scope_refuse_read(vm, roots[i]);
    if (roots[i]->visit != vm->visit && !walk_from(vm, roots[i])) return false;
    roots[i]->is_output = true;
  }
  return true;
}

__attribute__((always_inline)) static inline bool put(snapshot *s, node *source, opcode op,
                                                      int operand_count, const int64_t *attributes,
                                                      int attribute_count) {
  return bytecode_put(&s->key, op, s->distances.items, operand_count, attributes,
                      attribute_count) &&
         VEC_PUSH(s->sources, (snapshot_source){source, source ? source->site : (site){0}});
}

static bool put_input(snapshot *s, node *n) {
  return VEC_PUSH(s->inputs, n) && VEC_PUSH(s->input_types, &n->value.type) &&
         put(s, n, OP_INPUT, 0, (int64_t[]){node_dtype(n), node_rank(n)}, 2);
}

static bool same_numbers(const node *a, const node *b) {
  for (int i = 0; i < a->operand_count; i++) {
    const node *x = a->operands[i], *y = b->operands[i];
    if (node_is_number(x) != node_is_number(y) || node_dtype(x) != node_dtype(y) ||
        x->value.value != y->value.value)
      return false;
  }
  return true;
}

// Each number is a parameter of its own, or a chance equality would change the code. Only a node
// that repeats an earlier one shares its parameters, so that folding can see the repeat.
// Gives the position in `order` of that earlier node, or of `n` itself.
static int find_twin(snapshot *s, int position) {
  const node *n = s->order.items[position];
  for (uint64_t at = n->hash;; at++) {
    int *slot = &s->twins.items[at & (uint64_t)(s->twins.count - 1)];
    if (!*slot) *slot = position + 1;
    const node *other = s->order.items[*slot - 1];
    if (other->hash == n->hash && other->operand_count == n->operand_count &&
        same_numbers(n, other))
      return *slot - 1;
  }
}

static bool put_operation(snapshot *s, int position) {
  node *n = s->order.items[position];
  if (!VEC_RESERVE(s->distances, n->operand_count)) return false;
  int twin = -1, parameter = s->parameter_of.items[position] = s->sources.count;
  for (int i = 0; i < n->operand_count; i++) {
    const node *operand = n->operands[i];
    if (node_is_number(operand) && twin < 0)
      parameter = s->parameter_of.items[twin = find_twin(s, position)];
    s->distances.items[i] = node_is_number(operand) ? parameter++ : operand->mark;
    if (!node_is_number(operand) || twin != position) continue;
    if (!VEC_PUSH(s->parameters, operand->value.value) ||
        !put(s, NULL, OP_PARAMETER, 0, (int64_t[]){node_dtype(operand)}, 1))
      return false;
  }
  for (int i = 0; i < n->operand_count; i++)
    s->distances.items[i] = s->sources.count - s->distances.items[i];
  return put(s, n, n->op, n->operand_count, n->attributes, n->attribute_count);
}

static bool put_output(snapshot *s, const node *n) {
  s->distances.items[0] = s->sources.count - n->mark;
  return put(s, NULL, OP_OUTPUT, 1, NULL, 0);
}

static bool put_sizes(snapshot *s, const shape *shape) {
  for (int i = 0; i < shape->rank; i++)
    if (!bytecode_put_number(&s->key, (uint64_t)shape->sizes[i])) return false;
  return true;
}

// A slice may move and keep its plan, but its lengths are part of that plan.
static bool put_lengths(snapshot *s, const node *n) {
  node *const *bound = n->operands + (n->op == OP_UPDATE ? 2 : 1);
  for (int pair = 0; pair < n->attribute_count; pair += 2) {
    int64_t size = node_shape(n->operands[0])->sizes[n->attributes[pair]],
            step = n->attributes[pair + 1];
    int64_t length = step ? slice_length(size, (int64_t)bound[0]->value.value,
                                         (int64_t)bound[1]->value.value, step)
                          : 0;
    if (!bytecode_put_number(&s->key, (uint64_t)length)) return false;
    bound += step ? 2 : 1;
  }
  return true;
}

static bool put_residences(snapshot *s) {
  VEC_EACH (source, s->sources) {
    residence at = source->node ? source->node->residence : (residence){DEVICE_NONE, true};
    if (!VEC_PUSH(s->residences, at) ||
        !bytecode_put_number(&s->key, (uint64_t)(at.device + 1) << 1 | at.host_known))
      return false;
  }
  return true;
}

static bool encode(snapshot *s) {
  bool leaves_host = s->has_doubts = false;
  s->key.count = s->sources.count = s->inputs.count = s->input_types.count = s->parameters.count =
      s->residences.count = s->twins.count = 0;
  int slots = 4 << (31 - __builtin_clz((unsigned)s->order.count));
  if (!VEC_RESERVE(s->twins, slots) || !VEC_RESERVE(s->parameter_of, s->order.count) ||
      !VEC_RESERVE(s->distances, 1))
    return false;
  s->twins.count = slots;
  memset(s->twins.items, 0, sizeof(int) * (size_t)slots);
  for (int i = 0; i < s->order.count; i++) {
    node *n = s->order.items[i];
    if (!(n->buffer ? put_input(s, n) : put_operation(s, i))) return false;
    n->mark = s->sources.count - 1; // its instruction
    leaves_host |= n->residence.device > DEVICE_HOST;
    s->has_doubts |= n->doubt != NULL;
    if (n->is_output && !put_output(s, n)) return false;
  }
  s->code_size = s->key.count;
  if (!bytecode_put_number(&s->key, 0)) return false; // no op has this code
  VEC_EACH (n, s->order) {
    bool has_region = !(*n)->buffer && ((*n)->op == OP_SLICE || (*n)->op == OP_UPDATE);
    if (((*n)->buffer && !put_sizes(s, node_shape(*n))) || (has_region && !put_lengths(s, *n)))
      return false;
  }
  return !leaves_host || put_residences(s);
}

bool snapshot_encode(vm *vm) { return encode(&vm->snapshot) || error_no_memory(&vm->error); }

bytecode_call snapshot_call(const snapshot *s) {
  return (bytecode_call){s->key.items,
                         (size_t)s->code_size,
                         s->input_types.items,
                         s->inputs.count,
                         s->parameters.items,
                         s->parameters.count,
                         s->residences.count ? s->residences.items : NULL};
}

void snapshot_free(snapshot *s) {
  VEC_FREE(s->order);
  VEC_FREE(s->key);
  VEC_FREE(s->sources);
  VEC_FREE(s->inputs);
  VEC_FREE(s->input_types);
  VEC_FREE(s->parameters);
  VEC_FREE(s->residences);
  VEC_FREE(s->distances);
  VEC_FREE(s->twins);
  VEC_FREE(s->parameter_of);
}
