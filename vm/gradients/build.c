// Small pieces of work that several rules record.
#include "vm/gradients/rules.h"

node *weak_number(vm *vm, double value) {
  return record_number(vm, DTYPE_FLOAT64, scalar_from_double(DTYPE_FLOAT64, value), true);
}

node *filled(vm *vm, const node *like, dtype type, shape of, int value) {
  node *n = like ? record_number(vm, type, scalar_from_integer(type, value), false) : NULL;
  if (n) n->residence.device = like->residence.device;
  return record_broadcast(vm, n, &of);
}

node *zeros_like(vm *vm, const node *like) {
  return like ? filled(vm, like, node_dtype(like), *node_shape(like), 0) : NULL;
}

node *range_along(vm *vm, int64_t size, int axis, int rank) {
  shape line = {rank};
  for (int i = 0; i < rank; i++) line.sizes[i] = i == axis ? size : 1;
  return record_reshape(vm, record(vm, OP_IOTA, NULL, 0, &size, 1), &line);
}

node *slice_along(vm *vm, node *a, int axis, int64_t start, int64_t stop, int64_t step) {
  node *operands[] = {a, record_number(vm, DTYPE_INT64, (scalar)start, false),
                      record_number(vm, DTYPE_INT64, (scalar)stop, false)};
  return record(vm, OP_SLICE, operands, 3, (int64_t[]){axis, step}, 2);
}

// Inference cannot tell that a free axis keeps its size, and the reshape says so.
node *flip_along(vm *vm, node *a, int axis) {
  return a ? record_reshape(vm, slice_along(vm, a, axis, -1, INT64_MIN, -1), node_shape(a)) : NULL;
}

node *swap_axes(vm *vm, node *a, int one, int other) {
  int64_t order[MAX_RANK];
  for (int i = 0; i < MAX_RANK; i++) order[i] = i == one ? other : i == other ? one : i;
  return record_transpose(vm, a, order);
}

node *join_along(vm *vm, node *first, node *second, int axis) {
  return record(vm, OP_CONCATENATE, (node *[]){first, second}, 2, (int64_t[]){axis}, 1);
}

node *add_at(vm *vm, node *a, node *values, node *const *indices, int count, int64_t origin) {
  if (!a) return NULL;
  dtype wide = routine_dtype(node_dtype(a));
  node *operands[MAX_RANK + 2] = {record_cast(vm, a, wide), record_cast(vm, values, wide)};
  for (int i = 0; i < count; i++) operands[2 + i] = indices[i];
  return record_cast(
      vm, record(vm, OP_ACCUMULATE, operands, 2 + count, (int64_t[]){origin, COMBINE_SUM}, 2),
      node_dtype(a));
}

node *take_total(backward *s, const node *like) {
  node *total = s->total ? s->total : zeros_like(s->vm, like);
  s->total = NULL;
  return total;
}
