// The instructions that become routines, as values of the graph.
#include "compiler/graph_builder.h"

static int add_arithmetic(builder *b, opcode op, int left, int right) {
  array_type type = type_at(b, left);
  return add_value(b, (value){VALUE_MAP, op, type, 2, (int[]){left, right}});
}

int add_routine(builder *b, const routine_call *call, int *operands, int count, value v) {
  for (int i = 0; i < MIN(count, 2); i++) operands[i] = add_local(b, operands[i]);
  return add_value(b, (value){VALUE_ROUTINE, v.op, v.type, count, operands,
                              .routine = ARENA_COPY(b->arena, call, 1)});
}

// The positions along several axes as one, along all of them.
static int add_flat_position(builder *b, const int *positions, int count, const shape *whole,
                             dtype type) {
  int flat = -1;
  for (int axis = 0; axis < count; axis++) {
    int position = add_cast(b, positions[axis], type);
    if (axis) {
      int size = add_scalar(b, type, (kernel_uniform){-1, (scalar)whole->sizes[axis]});
      position = add_arithmetic(b, OP_ADD, add_arithmetic(b, OP_MULTIPLY, flat, size), position);
    }
    flat = position;
  }
  return flat;
}

int add_accumulate(builder *b, const instruction *in, int *operands, value v) {
  int values = operands[1], indexed = in->operand_count - 2;
  if (!line_up(b, in, operands)) return operands[0];
  routine_call call = {ROUTINE_ACCUMULATE, v.type.dtype, 1, type_at(b, operands[2]).shape.sizes[0],
                       .combine = (combination)in->attributes[1]};
  for (int axis = 0; axis < indexed; axis++) call.outer *= v.type.shape.sizes[axis];
  call.inner = value_count(&v) / call.outer;
  call.position_dtype = call.outer <= INT32_MAX ? DTYPE_INT32 : DTYPE_INT64;

  while (value_is_view(&b->graph.values.items[values]))
    values = b->graph.values.items[values].operands[0];
  call.has_one_value = value_count(&b->graph.values.items[values]) == 1;
  int positions = add_flat_position(b, operands + 2, indexed, &v.type.shape, call.position_dtype);
  return add_routine(
      b, &call, (int[]){call.has_one_value ? values : operands[1], positions, operands[0]}, 3, v);
}

int add_along_axis(builder *b, const instruction *in, int *operands, value v) {
  array_type from = type_at(b, operands[0]);
  int axis = in->op == OP_SCAN ? (int)in->attributes[0] : from.shape.rank - 1;
  routine_call call = {in->op == OP_SCAN   ? ROUTINE_SCAN
                       : in->op == OP_SORT ? ROUTINE_SORT
                                           : ROUTINE_ARGSORT,
                       from.dtype, 1, from.shape.sizes[axis], 1};
  for (int i = 0; i < from.shape.rank; i++)
    if (i != axis) *(i < axis ? &call.outer : &call.inner) *= from.shape.sizes[i];
  if (in->op == OP_SCAN)
    call.combine = (combination)in->attributes[1];
  else
    call.descends = in->attributes[0];
  return add_routine(b, &call, operands, 1, v);
}

int add_nonzero(builder *b, int *operands, value v) {
  int64_t length = value_count(&b->graph.values.items[operands[0]]);
  routine_call call = {ROUTINE_NONZERO, DTYPE_BOOL, 1, length, 1, .count = value_count(&v)};
  return add_routine(b, &call, operands, 1, v);
}
