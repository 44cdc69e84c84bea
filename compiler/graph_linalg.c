// Linear algebra, as routines of the graph.
#include "compiler/graph_builder.h"

#include "base/memory.h"

static int add_whole_batch(builder *b, int operand, const shape *result) {
  shape from = type_at(b, operand).shape, to = *result;
  to.sizes[to.rank - 1] = from.sizes[from.rank - 1];
  return add_broadcast(b, operand, &to);
}

static void locate_factor(linalg_call *call, int which) {
  shape factors[MOST_FACTORS];
  int count = linalg_factors(call->factors, call->rows, call->columns, factors);
  for (int i = 0; i < count; i++) {
    if (i == which) call->first = call->packed;
    call->packed += shape_count(&factors[i]);
  }
}

int add_linalg(builder *b, const instruction *in, int *operands, value v) {
  shape a = type_at(b, operands[0]).shape, batch = in->op == OP_SOLVE ? v.type.shape : a;
  batch.rank -= 2;
  linalg_call call = {in->op, in->attribute_count ? (factorisation)in->attributes[0] : 0,
                      a.sizes[a.rank - 2], a.sizes[a.rank - 1],
                      .size = value_count(&v) / MAX(shape_count(&batch), 1)};
  if (in->op == OP_FACTOR) {
    locate_factor(&call, (int)in->attributes[1]);
    operands++;
  } else if (in->op == OP_SOLVE) {
    call.sides = call.size / call.rows;
    call.shares_matrix = shape_count(&a) == call.rows * call.rows;
    for (int i = call.shares_matrix; i < 2; i++)
      operands[i] = add_whole_batch(b, operands[i], &v.type.shape);
  } else if (shape_count(&a) == 0) {
    if (in->op == OP_DETERMINANT) return add_filled(b, &v.type, 1);
    operands[0] = add_filled(b, &(array_type){DTYPE_FLOAT64, {1, {1}}}, 0); // which is not read
  }
  routine_call whole = {ROUTINE_LINALG, DTYPE_FLOAT64, shape_count(&batch), call.rows,
                        .linalg = call};
  return add_routine(b, &whole, operands, in->op == OP_SOLVE ? 2 : 1, v);
}
