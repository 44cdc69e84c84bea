// The derivatives of reductions and running totals.
#include "vm/gradients/rules.h"

// The value or its adjoint, with the reduced axes back as axes of size 1.
static node *with_axes(const backward *s, node *reduced) {
  shape kept = *node_shape(s->operands[0]);
  for (int axis = 0; axis < kept.rank; axis++)
    if (s->attributes[0] >> axis & 1) kept.sizes[axis] = 1;
  return record_reshape(s->vm, reduced, &kept);
}

node *sum_rule(backward *s, int operand) {
  return record_broadcast(s->vm, with_axes(s, s->adjoint), node_shape(s->operands[operand]));
}

// Each element moves one place on along the axis, and the first place gets `first`.
static node *shifted(vm *vm, node *a, int axis, int first) {
  if (!a) return NULL;
  shape face = *node_shape(a);
  face.sizes[axis] = 1;
  node *longer = join_along(vm, filled(vm, a, node_dtype(a), face, first), a, axis);
  return record_reshape(vm, slice_along(vm, longer, axis, 0, -1, 1), node_shape(a));
}

static node *running(vm *vm, combination combine, node *a, int axis) {
  return a ? record_scan(vm, combine, a, axis, node_dtype(a)) : NULL;
}

static node *product_before(vm *vm, node *a, int axis) {
  return shifted(vm, running(vm, COMBINE_PROD, a, axis), axis, 1);
}

// The product of the other elements, with no division, so that it holds at zeros too.
node *prod_rule(backward *s, int operand) {
  vm *vm = s->vm;
  node *a = s->operands[operand], *g = sum_rule(s, operand);
  for (unsigned axes = (unsigned)s->attributes[0]; axes; axes &= axes - 1) {
    int axis = __builtin_ctz(axes);
    node *after = flip_along(vm, product_before(vm, flip_along(vm, a, axis), axis), axis);
    g = MUL(g, MUL(product_before(vm, a, axis), after));
    a = record_reduction(vm, REDUCE_PROD, a, 1U << axis, true, DTYPE_COUNT);
  }
  return g;
}

node *extreme_rule(backward *s, int operand) {
  vm *vm = s->vm;
  node *a = s->operands[operand];
  node *won = MAP(OR, MAP(EQ, a, with_axes(s, s->value)), MAP(NE, a, a));
  node *ties = record_reduction(vm, REDUCE_SUM, won, (unsigned)s->attributes[0], true,
                                dtype_computed(node_dtype(a)));
  return ONLY_WHERE(won, record_cast(vm, DIV(with_axes(s, s->adjoint), ties), node_dtype(a)));
}

// While the running extreme stays the same, each result is shared among its ties so far.
static node *running_extreme_rule(const backward *s, node *a, int axis) {
  vm *vm = s->vm;
  dtype type = node_dtype(a);
  node *won = MAP(EQ, a, s->value), *stays = MAP(EQ, s->value, shifted(vm, s->value, axis, 0));
  node *one = record_size(vm, 1), *wins = record_scan(vm, COMBINE_SUM, won, axis, DTYPE_INT64);
  node *earlier = MAP(WHERE, stays, record_size(vm, 0), SUB(wins, one));
  node *ties = MAP(MAXIMUM, SUB(wins, running(vm, COMBINE_MAX, earlier, axis)), one);
  node *shares = DIV(s->adjoint, record_cast(vm, ties, type));
  return ONLY_WHERE(won, recur_backwards(vm, shares, record_cast(vm, stays, type), axis));
}

node *scan_rule(backward *s, int operand) {
  vm *vm = s->vm;
  node *a = s->operands[operand];
  int axis = (int)s->attributes[0];
  if (s->attributes[1] == COMBINE_SUM)
    return flip_along(vm, running(vm, COMBINE_SUM, flip_along(vm, s->adjoint, axis), axis), axis);
  if (s->attributes[1] == COMBINE_PROD)
    return MUL(shifted(vm, s->value, axis, 1), recur_backwards(vm, s->adjoint, a, axis));
  return running_extreme_rule(s, a, axis);
}
