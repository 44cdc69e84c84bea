// The ops of linear algebra as an untrusted file may use them: with any shapes, attributes and
// data, and no `require` beside them.
#include "compiler/linalg.h"
#include "tests/scratch.h"
#include "vm/residency.h"

#include <math.h>

static const shape shapes[] = {{0},         {1, {3}},       {1, {12}},      {2, {0, 0}},
                               {2, {0, 3}}, {2, {3, 0}},    {2, {3, 3}},    {2, {3, 2}},
                               {2, {2, 3}}, {3, {2, 3, 3}}, {3, {0, 3, 3}}, {3, {1, 3, 1}}};

static node *filled(vm *vm, dtype type, const shape *of, double value) {
  node *number = record_number(vm, type, scalar_from_double(type, value), false);
  return record_broadcast(vm, number, of);
}

// Gives 1 if it ran, and 0 if it was refused.
static int try_op(vm *vm, opcode op, node **operands, const int64_t *attributes, bool gives_nan) {
  node *n = record(vm, op, operands, ops[op].operands, attributes, ops[op].attributes);
  if (!n) {
    assert_int_equal(vm->error.code, ERROR_INVALID);
    return 0;
  }
  if (!residency_read(vm, n)) fail_msg("%s: %s", ops[op].name, vm->error.message);
  for (int64_t i = 0; i < node_count(n) && gives_nan && node_count(operands[0]); i++)
    assert_true(isnan(((const double *)node_data(n))[i]));
  return 1;
}

static int try_all(vm *vm, opcode op, dtype type, double value) {
  int ran = 0;
  for (size_t a = 0; a < COUNT_OF(shapes); a++)
    for (size_t b = 0; b < (ops[op].operands > 1 ? COUNT_OF(shapes) : 1); b++)
      for (int kind = -1; kind <= (ops[op].attributes ? FACTORS_COUNT : -1); kind++)
        for (int which = -1; which <= (op == OP_FACTOR ? MOST_FACTORS : -1); which++) {
          node *operands[] = {filled(vm, type, &shapes[a], value),
                              filled(vm, type, &shapes[b], value)};
          ran += try_op(vm, op, operands, (int64_t[]){kind, which}, !isfinite(value));
          node_drop_temporaries(vm, 0);
        }
  return ran;
}

TEST(each_is_refused_or_runs_and_gives_nan_for_a_matrix_that_is_not_finite) {
  error_info error;
  vm *vm = vm_open(&(vm_options){.jit = JIT_NEVER}, &error);
  assert_non_null(vm);
  for (opcode op = OP_SOLVE; op <= OP_FACTOR; op++) {
    assert_int_equal(try_all(vm, op, DTYPE_FLOAT32, 1), 0);
    const double values[] = {0, 1e308, NAN, op == OP_FACTOR ? NAN : INFINITY};
    for (size_t i = 0; i < COUNT_OF(values); i++)
      assert_true(try_all(vm, op, DTYPE_FLOAT64, values[i]) > 0);
  }
  vm_close(vm);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_is_refused_or_runs_and_gives_nan_for_a_matrix_that_is_not_finite),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
