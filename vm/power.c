// Powers that the script wrote as numbers. The common ones are far faster as products, roots and
// quotients, which stay within pow's error and keep its special values.
#include "vm/record.h"

#include <math.h>

static node *binary(vm *vm, opcode op, node *a, node *b) {
  return record(vm, op, (node *[]){a, b}, 2, NULL, 0);
}

static node *number_like(vm *vm, const node *a, double value) {
  return record_number(vm, node_dtype(a), scalar_from_double(node_dtype(a), value), false);
}

static node *multiply_out(vm *vm, node *base, double power) {
  node *square = binary(vm, OP_MULTIPLY, base, base);
  return power == 2 ? square : binary(vm, OP_MULTIPLY, square, power == 3 ? base : square);
}

// Unlike sqrt, pow takes -0 for +0, and -inf for inf.
static node *by_root(vm *vm, node *base, double power) {
  node *is_lowest = binary(vm, OP_EQ, base, number_like(vm, base, -INFINITY));
  node *x = binary(vm, OP_ADD, base, number_like(vm, base, 0));
  x = record(vm, OP_WHERE, (node *[]){is_lowest, number_like(vm, base, INFINITY), x}, 3, NULL, 0);
  node *result = record_unary(vm, OP_SQRT, x, 0);
  if (power < 0) result = binary(vm, OP_DIVIDE, number_like(vm, base, 1), result);
  return power < -1 ? binary(vm, OP_DIVIDE, result, x) : result;
}

node *record_power(vm *vm, node *const *operands, double power) {
  node *base = operands[0];
  dtype type = node_dtype(base);
  bool rounds_finely = !dtype_is_half(type), is_real = dtype_is_float(type) && rounds_finely;
  if (power == 2 || (rounds_finely && (power == 3 || power == 4)))
    return multiply_out(vm, base, power);
  if (is_real && (power == 0.5 || power == -0.5 || power == -1.5)) return by_root(vm, base, power);
  if (!is_real || (power != -1 && power != -2)) return record(vm, OP_POW, operands, 2, NULL, 0);
  node *inverse = binary(vm, OP_DIVIDE, number_like(vm, base, 1), base);
  return power == -1 ? inverse : multiply_out(vm, inverse, 2);
}
