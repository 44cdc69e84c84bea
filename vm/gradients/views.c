// The derivatives of ops that only move elements, to places that do not depend on data.
#include "vm/gradients/rules.h"

#include "vm/residency.h"

node *view_rule(backward *s, int operand) {
  vm *vm = s->vm;
  const node *a = s->operands[operand];
  node *g = s->adjoint;
  int64_t order[MAX_RANK];
  switch (s->op) {
  case OP_CAST: return record_cast(vm, g, node_dtype(a));
  case OP_RESHAPE:
  case OP_EXPAND: return record_reshape(vm, g, node_shape(a));
  case OP_SUM_TO: return record_broadcast(vm, g, node_shape(a));
  case OP_TRANSPOSE:
    for (int i = 0; i < s->attribute_count; i++) order[s->attributes[i]] = i;
    return record_transpose(vm, g, order);
  case OP_TRANSFER:
    return a->residence.device == DEVICE_NONE
               ? g
               : record_transfer(vm, g, a->residence.device, REASON_TO);
  default: return g;
  }
}

// The statement's own region of `a`, whose bounds start at this operand: sliced or, with `values`,
// updated.
static node *same_region(const backward *s, int bounds, node *a, node *values) {
  node *operands[2 * MAX_RANK + 2] = {a, values};
  int count = values ? 2 : 1;
  for (int i = bounds; i < s->operand_count; i++) operands[count++] = s->operands[i];
  return record(s->vm, values ? OP_UPDATE : OP_SLICE, operands, count, s->attributes,
                s->attribute_count);
}

// It adds to the region alone, so that many small slices of one array cost no more than they did.
node *slice_rule(backward *s, int operand) {
  vm *vm = s->vm;
  node *g = s->total ? ADD(same_region(s, 1, s->total, NULL), s->adjoint) : s->adjoint;
  return g ? same_region(s, 1, take_total(s, s->operands[operand]), g) : NULL;
}

node *update_rule(backward *s, int operand) {
  if (operand) return same_region(s, 2, s->adjoint, NULL);
  node *zero = filled(s->vm, s->value, node_dtype(s->value), (shape){0}, 0);
  return zero ? same_region(s, 2, s->adjoint, zero) : NULL;
}

// A slice's bounds are numbers, so a piece that follows a free size is gathered.
node *concatenate_rule(backward *s, int operand) {
  vm *vm = s->vm;
  int axis = (int)s->attributes[0];
  int64_t start = 0, length = node_shape(s->operands[operand])->sizes[axis];
  if (!size_is_free(node_shape(s->value)->sizes[axis])) {
    for (int i = 0; i < operand; i++) start += node_shape(s->operands[i])->sizes[axis];
    return slice_along(vm, s->adjoint, axis, start, start + length, 1);
  }
  node *places = range_along(vm, length, 0, 1);
  for (int i = 0; i < operand; i++)
    places = ADD(places, record_size(vm, node_shape(s->operands[i])->sizes[axis]));
  node *operands[] = {swap_axes(vm, s->adjoint, 0, axis), places};
  return swap_axes(vm, record(vm, OP_GATHER, operands, 2, (int64_t[]){0}, 1), 0, axis);
}

// Moves the last axis to just after this one.
static node *bring_last(vm *vm, node *a, int axis) {
  int64_t order[MAX_RANK];
  for (int i = 0; a && i < node_rank(a); i++)
    order[i] = i <= axis ? i : i == axis + 1 ? node_rank(a) - 1 : i - 1;
  return record_transpose(vm, a, order);
}

node *window_rule(backward *s, int operand) {
  vm *vm = s->vm;
  node *a = s->operands[operand];
  int axis = (int)s->attributes[0];
  int64_t size = s->attributes[1], step = s->attributes[2];
  int64_t length = node_shape(a)->sizes[axis], windows = node_shape(s->value)->sizes[axis];
  if (size == step && !size_is_free(length) && windows * size == length) // as in pooling
    return record_reshape(vm, bring_last(vm, s->adjoint, axis), node_shape(a));
  node *starts = MUL(range_along(vm, windows, 0, 2), record_size(vm, step));
  node *places = ADD(starts, range_along(vm, size, 1, 2));
  node *values = bring_last(vm, swap_axes(vm, s->adjoint, 0, axis), 0);
  node *sums = add_at(vm, zeros_like(vm, swap_axes(vm, a, 0, axis)), values, &places, 1, 0);
  return swap_axes(vm, sums, 0, axis);
}
