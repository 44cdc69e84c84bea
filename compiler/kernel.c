// The kernel IR's op table and its tree of loops.
#include "compiler/kernel.h"

#define X(id, name, operands, cost) {name, operands, cost},
const kernel_op_info kernel_ops[K_COUNT] = {KERNEL_OPS(X)};
#undef X

bool kernel_same_origin(const kernel_access *a, const kernel_access *b) {
  if (a->slot != b->slot || a->dtype != b->dtype || a->term_count != b->term_count) return false;
  for (int i = 0; i < a->term_count; i++)
    if (a->terms[i].start != b->terms[i].start || a->terms[i].scale != b->terms[i].scale)
      return false;
  return true;
}

axis_set kernel_nest(const kernel_axis *axes, int axis) {
  axis_set nest = 0;
  for (; axis != KERNEL_ROOT; axis = axes[axis].parent) nest |= 1U << axis;
  return nest;
}

double kernel_iterations(const kernel_axis *axes, axis_set set) {
  double iterations = 1;
  for (; set; set &= set - 1) iterations *= (double)axes[__builtin_ctz(set)].extent;
  return iterations;
}

axis_set kernel_children(const kernel_axis *axes, int axis_count, int axis) {
  axis_set children = 0;
  for (int i = 0; i < axis_count; i++)
    if (axes[i].parent == axis) children |= 1U << i;
  return children;
}

int kernel_first_to_run(const kernel_axis *axes, axis_set loops) {
  int first = __builtin_ctz(loops);
  for (; loops; loops &= loops - 1)
    if (axes[__builtin_ctz(loops)].stage < axes[first].stage) first = __builtin_ctz(loops);
  return first;
}

scalar reduce_identity(const kernel_instruction *in) {
  switch (in->bits) {
  case K_MUL: return scalar_from_integer(in->dtype, 1);
  case K_MIN: return dtype_highest(in->dtype);
  case K_MAX: return scalar_from_integer(in->dtype, dtype_lowest(in->dtype));
  default: return 0;
  }
}

double kernel_work(const kernel *k, int loop) {
  axis_set outside = loop == KERNEL_ROOT ? 0 : kernel_nest(k->axes, k->axes[loop].parent);
  double work = 0;
  VEC_EACH (in, k->code) {
    axis_set nest = kernel_nest(k->axes, kernel_loop_of(in));
    if (loop == KERNEL_ROOT || axis_in(nest, loop))
      work += kernel_ops[in->op].cost * kernel_iterations(k->axes, nest & ~outside);
  }
  return work;
}
