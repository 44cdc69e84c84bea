// The three convolution instructions, with any shapes and attributes that a file could hold.
#include "compiler/plan.h"

#include "base/hash.h"
#include "tests/scratch.h"

typedef struct {
  opcode op;
  array_type operands[2];
  int64_t attributes[CONVOLUTION_SETTINGS + 2];
} request;

static request valid(convolution_part made, dtype type) {
  static const shape parts[PART_COUNT] = {
      {5, {8, 2, 3, 20, 21}}, {5, {2, 4, 3, 3, 5}}, {5, {8, 2, 4, 10, 13}}};
  request r = {convolution_op(made),
               .attributes = {2, 1, 1, 0, 1, 2, parts[made].sizes[3], parts[made].sizes[4]}};
  for (int i = 0; i < 2; i++)
    r.operands[i] = (array_type){type, parts[convolution_operand(made, i)]};
  return r;
}

// How many routines its plan has, or -1 if it is refused.
static int routines(const request *r, error_info *error) {
  byte_vec code = {0};
  for (int i = 0; i < 2; i++)
    assert_true(bytecode_put(&code, OP_INPUT, NULL, 0,
                             (int64_t[]){r->operands[i].dtype, r->operands[i].shape.rank}, 2));
  assert_true(bytecode_put(&code, r->op, (int[]){2, 1}, 2, r->attributes, ops[r->op].attributes));
  assert_true(bytecode_put(&code, OP_OUTPUT, (int[]){1}, 1, NULL, 0));
  const array_type *inputs[] = {&r->operands[0], &r->operands[1]};
  bytecode_call call = {code.items, (size_t)code.count, inputs, 2};
  plan made;
  int count = plan_make(&made, &call, &(plan_options){0}, error) ? 0 : -1;
  VEC_FREE(code);
  if (count < 0) return count;
  VEC_EACH (step, made.steps) count += step->routine != NULL;
  plan_free(&made);
  return count;
}

TEST(only_float32_goes_to_the_library) {
  error_info error;
  for (convolution_part made = 0; made < PART_COUNT; made++) {
    request single = valid(made, DTYPE_FLOAT32), wide = valid(made, DTYPE_FLOAT64);
    assert_int_equal(routines(&single, &error), 1);
    assert_int_equal(routines(&wide, &error), 0);
  }
}

TEST(operands_must_agree_along_every_axis) {
  error_info error;
  for (int axis = 0; axis < CONVOLUTION_RANK; axis++) {
    request r = valid(PART_FILTERS, DTYPE_FLOAT32);
    r.operands[1].shape.sizes[axis]++;
    assert_int_equal(routines(&r, &error), axis == 2 ? 1 : -1); // the outputs are the maps' own
    if (axis != 2) assert_non_null(strstr(error.message, "do not belong to one convolution"));
  }
}

TEST(extreme_sizes_and_settings_are_planned_or_refused) {
  static const int64_t numbers[] = {
      INT64_MIN,        FREE_UNNUMBERED,  -1,           0,        1, 2, 7, 1 << 20, INT32_MAX,
      (int64_t)1 << 31, (int64_t)1 << 40, MAX_ELEMENTS, INT64_MAX};
  int accepted = 0, trials = 6000;
  for (int trial = 0; trial < trials; trial++) {
    request r =
        valid((convolution_part)(trial % PART_COUNT), trial & 1 ? DTYPE_FLOAT32 : DTYPE_INT8);
    for (int change = 0; change <= trial % 4; change++) {
      uint64_t bits = hash_bytes((int[]){trial, change}, 2 * sizeof(int));
      int64_t *places = bits >> 63 ? r.attributes : r.operands[bits >> 62 & 1].shape.sizes;
      places[bits % (bits >> 63 ? COUNT_OF(r.attributes) : CONVOLUTION_RANK)] =
          numbers[(bits >> 16) % COUNT_OF(numbers)];
    }
    error_info error;
    if (!shape_check(&r.operands[0].shape, &error) || !shape_check(&r.operands[1].shape, &error))
      continue;
    if (routines(&r, &error) >= 0)
      accepted++;
    else
      assert_non_null(strstr(error.message, "invalid bytecode"));
  }
  assert_in_range(accepted, trials / 100, trials / 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(only_float32_goes_to_the_library),
      cmocka_unit_test(operands_must_agree_along_every_axis),
      cmocka_unit_test(extreme_sizes_and_settings_are_planned_or_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
