// A matrix product as values of the graph: a library's, or else a sum of products.
#include "compiler/graph_builder.h"

// Below these sizes, and between two vectors, a product is an ordinary kernel: it fuses, and loads
// no library.
enum { SMALL_MATMUL = 32768, SMALL_MATRIX = 512 };

// The matrix, with an axis of size 1 placed `back` axes from the end of its three, and without its
// batch axes of size 1 (which keeps the product within MAX_RANK).
static int add_factor(builder *b, int operand, const shape *batch, int back) {
  shape from = type_at(b, operand).shape, to = {0};
  for (int i = 0; i < batch->rank; i++) {
    int axis = i - batch->rank + from.rank - 2;
    if (batch->sizes[i] != 1) to.sizes[to.rank++] = axis < 0 ? 1 : from.sizes[axis];
  }
  for (int i = 2, axis = from.rank - 2; i >= 0; i--)
    to.sizes[to.rank++] = i == back ? 1 : from.sizes[axis++];
  return add_reshape(b, operand, &to);
}

// Broadcasts a factor to the whole batch, and gives it one batch axis.
static int add_flat_batch(builder *b, int operand, const shape *batch) {
  shape from = type_at(b, operand).shape, full = *batch, flat = {1, {shape_count(batch)}};
  for (int axis = from.rank - 2; axis < from.rank; axis++)
    full.sizes[full.rank++] = flat.sizes[flat.rank++] = from.sizes[axis];
  return add_reshape(b, add_broadcast(b, operand, &full), &flat);
}

static int add_in_float32(builder *b, int *operands, value v) {
  dtype type = v.type.dtype;
  v.type.dtype = DTYPE_FLOAT32;
  for (int i = 0; i < 2; i++) operands[i] = add_cast(b, operands[i], DTYPE_FLOAT32);
  return add_cast(b, add_matmul(b, operands, v), type);
}

int add_matmul(builder *b, int *operands, value v) {
  shape left = type_at(b, operands[0]).shape, batch = v.type.shape;
  batch.rank -= 2;
  int64_t inner = left.sizes[left.rank - 1], products = value_count(&v) * inner;
  if (inner == 0) return add_filled(b, &v.type, 0);
  bool is_dot = value_count(&v) == shape_count(&batch);
  bool is_call = dtype_is_float(v.type.dtype) && !is_dot && products > SMALL_MATMUL &&
                 products / shape_count(&batch) > SMALL_MATRIX;
  // Only a GPU's library takes 16-bit floats as they are. It sums in float32 too.
  bool is_on_host = b->program->items[b->current].location.device == DEVICE_HOST;
  if (dtype_is_half(v.type.dtype) && (is_on_host || !is_call))
    return add_in_float32(b, operands, v);
  if (is_call) {
    for (int i = 0; i < 2; i++) operands[i] = add_local(b, operands[i]);
    v.kind = VALUE_MATMUL;
    return add_value(b, v);
  }
  if (shape_squeezed(&batch).rank + 3 > MAX_RANK) {
    for (int i = 0; i < 2; i++) operands[i] = add_flat_batch(b, operands[i], &batch);
    batch = (shape){1, {shape_count(&batch)}};
  }
  int factors[] = {add_factor(b, operands[0], &batch, 0), add_factor(b, operands[1], &batch, 2)};
  array_type type = type_at(b, factors[0]), right = type_at(b, factors[1]);
  shape_broadcast(&type.shape, &right.shape);
  int product = add_value(b, (value){VALUE_MAP, OP_MULTIPLY, type, 2, factors, .is_part = true});
  int sum =
      add_reduce(b, type.dtype == DTYPE_BOOL ? OP_MAX : OP_SUM, product, type.shape.rank - 2, 1);
  return add_reshape(b, sum, &v.type.shape);
}
