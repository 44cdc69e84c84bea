// Recording single instructions.
#include "vm/record.h"

#include "vm/liveness.h"
#include "vm/residency.h"

static bool refuse_devices(vm *vm, int first, int second) {
  return error_set(
      &vm->error, ERROR_INVALID,
      "the operands are on different devices, %s and %s: move one, as with :to(\"%s\")",
      devices_name(vm, first), devices_name(vm, second), devices_name(vm, first));
}

inline bool join_residence(vm *vm, residence *result, const node *operand) {
  // The count matters only while the result is still host-known.
  return residence_join(result, operand->residence, result->host_known ? node_count(operand) : 0) ||
         refuse_devices(vm, result->device, operand->residence.device);
}

static bool infer_result(vm *vm, opcode op, node *const *operands, int operand_count,
                         const int64_t *attributes, int attribute_count, array_type *type) {
  if (!VEC_RESERVE(vm->operand_values, operand_count)) return error_no_memory(&vm->error);
  for (int i = 0; i < operand_count; i++) {
    if (!operands[i]) return false;
    vm->operand_values.items[i] = &operands[i]->value;
  }
  return infer(op, vm->operand_values.items, operand_count, attributes, attribute_count, type,
               &vm->error);
}

node *record(vm *vm, opcode op, node *const *operands, int operand_count, const int64_t *attributes,
             int attribute_count) {
  array_type type;
  if (!infer_result(vm, op, operands, operand_count, attributes, attribute_count, &type))
    return NULL;
  return record_inferred(vm, op, &type, operands, operand_count, attributes, attribute_count);
}

node *record_inferred(vm *vm, opcode op, const array_type *type, node *const *operands,
                      int operand_count, const int64_t *attributes, int attribute_count) {
  residence at = residence_start(shape_count(&type->shape));
  for (int i = 0; i < operand_count && op != OP_COUNT; i++)
    if (!join_residence(vm, &at, operands[i])) return NULL;
  node *n = node_new(vm, op, type, operand_count, attribute_count);
  if (!n) return NULL;
  n->residence = at;
  n->hash = op;
  bool is_scoped = vm->scopes.sizes.count && shape_has_free(&type->shape);
  for (int i = 0; i < operand_count; i++) {
    n->operands[i] = operands[i];
    operands[i]->references++;
    is_scoped |= operands[i]->scope != 0;
    n->hash = hash_mix(n->hash, operands[i]->hash);
  }
  for (int i = 0; i < attribute_count; i++)
    n->hash = hash_mix(n->hash, (uint64_t)(n->attributes[i] = attributes[i]));
  if (is_scoped) return scope_adopt(vm, n) ? n : NULL;
  liveness_weigh(vm, n);
  return n;
}

node *record_unary(vm *vm, opcode op, node *a, int64_t attribute) {
  return record(vm, op, &a, 1, &attribute, ops[op].attributes);
}

node *record_number(vm *vm, dtype type, scalar value, bool weak) {
  node *n = node_new(vm, OP_PARAMETER, &(array_type){type}, 0, 0);
  if (!n) return NULL;
  n->value.is_parameter = true;
  n->value.value = value;
  n->weak = weak;
  n->hash = hash_mix(type, value);
  n->burden = (burden){.widest = 1, .oldest = UINT64_MAX};
  return n;
}

node *record_number_like(vm *vm, const node *a, dtype type, bool weak) {
  node *n = record_number(vm, type, scalar_cast(type, node_dtype(a), a->value.value), weak);
  if (n) n->residence = a->residence;
  return n;
}

node *record_array(vm *vm, const array_type *type) {
  if (!shape_check(&type->shape, &vm->error) || !residency_allows_enter(vm, &type->shape))
    return NULL;
  liveness_make_room(vm, array_type_bytes(type), NULL, 0);
  buffer *b = buffer_new(vm, type, DEVICE_HOST);
  if (!b) {
    liveness_free_all(vm);
    b = buffer_new(vm, type, DEVICE_HOST);
  }
  node *n = b ? node_new(vm, OP_INPUT, type, 0, 0) : NULL;
  if (n) {
    n->hash = hash_mix(OP_INPUT, ++vm->recorded);
    n->boundary = (boundary){REASON_ENTER, vm->site};
    node_store(vm, n, b);
  }
  buffer_release(vm, b);
  return n;
}

node *record_cast(vm *vm, node *a, dtype type) {
  if (!a || node_dtype(a) == type) return a;
  if (node_is_number(a)) return record_number_like(vm, a, type, false);
  return record_unary(vm, OP_CAST, a, type);
}

node *record_reshape(vm *vm, node *a, const shape *to) {
  return a && shape_equal(node_shape(a), to) ? a
                                             : record(vm, OP_RESHAPE, &a, 1, to->sizes, to->rank);
}

node *record_broadcast(vm *vm, node *a, const shape *to) {
  return a && shape_equal(node_shape(a), to) ? a
                                             : record(vm, OP_BROADCAST, &a, 1, to->sizes, to->rank);
}

node *record_transpose(vm *vm, node *a, const int64_t *axes) {
  if (!a) return NULL;
  int64_t order[MAX_RANK];
  bool moves = false;
  for (int i = 0; i < node_rank(a); i++) {
    order[i] = axes ? axes[i] : node_rank(a) - 1 - i;
    moves |= order[i] != i;
  }
  return moves ? record(vm, OP_TRANSPOSE, &a, 1, order, node_rank(a)) : a;
}

node *record_weakness(vm *vm, node *a, bool weak) {
  if (!a || a->weak == weak) return a;
  if (node_is_number(a)) return record_number_like(vm, a, node_dtype(a), weak);
  // Only its temporary holds a node that has just been made.
  if (a->references > 1 || a->handles) a = record_unary(vm, OP_CAST, a, node_dtype(a));
  if (a) a->weak = weak;
  return a;
}
