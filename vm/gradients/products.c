// The derivatives of matrix products, convolutions and linear algebra.
#include "vm/gradients/rules.h"

#include "compiler/check.h"
#include "compiler/convolution.h"

static node *transposed(vm *vm, node *a) {
  return a ? swap_axes(vm, a, node_rank(a) - 2, node_rank(a) - 1) : NULL;
}

static node *product(vm *vm, node *a, node *b) {
  return record(vm, OP_MATMUL, (node *[]){a, b}, 2, NULL, 0);
}

// With its batch axes among its rows.
static node *as_matrix(vm *vm, node *a) {
  int64_t rows = scope_measure(vm, a, (1U << (node_rank(a) - 1)) - 1);
  shape flat = {2, {rows, node_shape(a)->sizes[node_rank(a) - 1]}};
  return rows == -1 ? NULL : record_reshape(vm, a, &flat);
}

static bool has_batch_of(const node *a, const node *b) {
  shape own = *node_shape(a), other = *node_shape(b);
  own.rank -= 2;
  other.rank -= 2;
  return shape_equal(&own, &other);
}

node *matmul_rule(backward *s, int operand) {
  vm *vm = s->vm;
  node *a = s->operands[0], *b = s->operands[1], *g = s->adjoint;
  // One product then sums over the batch, where there would be a whole matrix for each of it.
  if (operand && node_rank(b) == 2)
    return product(vm, transposed(vm, as_matrix(vm, a)), as_matrix(vm, g));
  // Products that are yet to be summed are not rounded to 16 bits.
  dtype type = node_dtype(g);
  dtype wide = has_batch_of(s->operands[operand], g) ? type : dtype_computed(type);
  node *other = record_cast(vm, transposed(vm, operand ? a : b), wide);
  g = record_cast(vm, g, wide);
  node *each = operand ? product(vm, other, g) : product(vm, g, other);
  return record_cast(vm, record_sum_to(vm, each, node_shape(s->operands[operand])), type);
}

node *convolution_rule(backward *s, int operand) {
  convolution_part made = PART_IMAGES;
  while (convolution_op(made) != s->op) made++;
  node *parts[PART_COUNT];
  parts[made] = s->adjoint;
  for (int i = 0; i < 2; i++) parts[convolution_operand(made, i)] = s->operands[i];
  convolution_part wanted = convolution_operand(made, operand);
  int64_t attributes[CONVOLUTION_SETTINGS + 2];
  for (int i = 0; i < CONVOLUTION_SETTINGS; i++) attributes[i] = s->attributes[i];
  for (int i = 0; i < 2; i++)
    attributes[CONVOLUTION_SETTINGS + i] =
        node_shape(parts[wanted])->sizes[CONVOLUTION_RANK - 2 + i];
  node *operands[] = {parts[convolution_operand(wanted, 0)], parts[convolution_operand(wanted, 1)]};
  opcode op = convolution_op(wanted);
  return record(s->vm, op, operands, 2, attributes, ops[op].attributes);
}

static node *solved(vm *vm, node *a, node *b) {
  return record(vm, OP_SOLVE, (node *[]){a, b}, 2, NULL, 0);
}

// The lower triangle, with its diagonal halved.
static node *half_lower(vm *vm, node *a) {
  if (!a) return NULL;
  int64_t size = node_shape(a)->sizes[node_rank(a) - 1];
  node *row = range_along(vm, size, 0, 2), *column = range_along(vm, size, 1, 2);
  return MAP(WHERE, MAP(EQ, row, column), MUL(a, NUMBER(0.5)), ONLY_WHERE(MAP(GT, row, column), a));
}

// Only the lower triangle was read, so only that has a gradient.
static node *cholesky_rule(vm *vm, node *factor, node *g) {
  node *upper = transposed(vm, factor), *middle = half_lower(vm, product(vm, upper, g));
  node *whole = solved(vm, upper, transposed(vm, solved(vm, upper, middle)));
  return half_lower(vm, ADD(whole, transposed(vm, whole)));
}

static node *determinant_rule(vm *vm, node *a, node *scale) {
  node *inverse = record_unary(vm, OP_INVERSE, a, 0);
  node *operands[] = {record_size(vm, 1), MAP(EQ, inverse, inverse)};
  node *one = record(vm, OP_REQUIRE, operands, 2, (int64_t[]){CHECK_SINGULAR, 0}, 2);
  for (int i = 0; i < 2 && scale; i++) scale = record_unary(vm, OP_EXPAND, scale, node_rank(scale));
  return MUL(scale, transposed(vm, MUL(inverse, one)));
}

node *linalg_rule(backward *s, int operand) {
  vm *vm = s->vm;
  node *a = s->operands[0], *y = s->value, *g = s->adjoint;
  switch (s->op) {
  case OP_SOLVE: {
    node *by_sides = solved(vm, transposed(vm, a), g);
    return operand ? by_sides : NEG(product(vm, by_sides, transposed(vm, y)));
  }
  case OP_INVERSE: return NEG(product(vm, transposed(vm, y), product(vm, g, transposed(vm, y))));
  case OP_DETERMINANT: return determinant_rule(vm, a, MUL(g, y));
  case OP_CHOLESKY: return cholesky_rule(vm, y, g);
  default:
    error_set(&vm->error, ERROR_INVALID,
              "qr, svd, eigh, and what uses them (lstsq, a norm of singular values), are "
              "not differentiable: use solve or cholesky, or np.stop_gradient");
    return NULL;
  }
}
