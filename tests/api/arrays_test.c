// The host's arrays: what is shared, what is copied, and what is refused.
#include "tests/api/host.h"

enum { LARGE = 1 << 16 };
static float large[LARGE];

static void fill(float *data, int count, float value) {
  for (int i = 0; i < count; i++) data[i] = value;
}

TEST(every_dtype_goes_in_and_comes_out) {
  static const char *const names[] = {"bool",     "int8",    "int16",  "int32",  "int64",
                                      "uint8",    "uint16",  "uint32", "uint64", "float16",
                                      "bfloat16", "float32", "float64"};
  neap_vm *vm = open_with(NULL, "function turn(x) seen = x.dtype; return x.T end");
  for (neap_dtype type = NEAP_BOOL; type <= NEAP_FLOAT64; type++) {
    uint64_t in[6] = {0}, out[6] = {0};
    neap_array *array;
    assert_ok(vm, neap_array_wrap(vm, in, type, 2, SHAPE(2, 3), NULL, NULL, &array));
    size_t size = neap_array_bytes(array) / 6;
    ((char *)in)[size] = 1;
    neap_array *turned = call_one(vm, "turn", array);
    assert_int_equal(neap_array_dtype(turned), type);
    assert_int_equal(neap_array_rank(turned), 2);
    assert_memory_equal(neap_array_shape(turned), SHAPE(3, 2), 2 * sizeof(int64_t));
    assert_int_equal(neap_array_size(turned), 6);
    assert_string_equal(neap_array_device(turned), "cpu");
    assert_ok(vm, neap_array_read(turned, out, 6 * size));
    for (size_t i = 0; i < 6 * size; i++) assert_int_equal(((char *)out)[i], i == 2 * size);
    char check[32];
    snprintf(check, sizeof check, "seen == '%s'", names[type]);
    assert_true(value_of(vm, check));
    neap_array_free(turned);
    neap_array_free(array);
  }
  neap_close(vm);
}

TEST(any_byte_but_zero_is_true) {
  neap_vm *vm = open_with(NULL, "function count(x) return x:sum() + (~x):sum() * 10 end");
  neap_array *flags;
  assert_ok(vm, neap_array_wrap(vm, "\2\0\xff", NEAP_BOOL, 1, SHAPE(3), NULL, NULL, &flags));
  assert_true(take_item(call_one(vm, "count", flags)) == 12);
  neap_array_free(flags);
  assert_ok(vm, neap_array_wrap(vm, "\2", NEAP_BOOL, 0, NULL, NULL, NULL, &flags));
  assert_true(take_item(flags) == 1);
  neap_close(vm);
}

TEST(an_empty_array_needs_no_data) {
  neap_vm *vm = open_with(NULL, "function double(x) return x * 2 end");
  neap_array *empty = wrap_floats(vm, NULL, 0), *result = call_one(vm, "double", empty);
  assert_ok(vm, neap_array_read(result, NULL, 0));
  neap_array_free(result);
  neap_array_free(empty);
  neap_close(vm);
}

TEST(wrapped_memory_is_not_copied) {
  neap_vm *vm = open_with(NULL, "function total(x) return (x * 2):sum() end");
  fill(large, LARGE, 1);
  neap_array *array = wrap_floats(vm, large, LARGE);
  assert_ptr_equal(data_of(array), large);
  assert_true(take_item(call_one(vm, "total", array)) == 2 * LARGE);
  assert_true(value_of(vm, "np.stats().peak_bytes") < sizeof large);
  neap_array_free(array);
  neap_close(vm);
}

TEST(what_a_script_keeps_outlives_a_refill) {
  static const char *const keepers[] = {"function keep(x) kept = x end",
                                        "function keep(x) kept = (x + 1) - 1 end",
                                        "function keep(x) kept = x:flip() end",
                                        "function keep(x) kept = x; error 'late' end",
                                        "function keep(x) x[1] = 3; kept = x end",
                                        ("function keep(x) kept = { sum = np.compile(function() "
                                         "return x:sum() end) }; kept:sum() end")};
  for (size_t i = 0; i < sizeof keepers / sizeof *keepers; i++)
    for (int count = 4; count <= LARGE; count *= LARGE / 4) {
      neap_vm *vm = open_with(NULL, keepers[i]);
      fill(large, count, 3);
      neap_array *array = wrap_floats(vm, large, count);
      assert_int_equal(neap_call(vm, "keep", &array, 1, NULL, 0) != NEAP_OK, i == 3);
      fill(large, count, -1);
      assert_true(value_of(vm, "kept:sum()") == 3 * count);
      neap_array_free(array);
      neap_close(vm);
    }
}

TEST(a_result_outlives_a_refill) {
  neap_vm *vm = open_with(NULL, "function same(x) return x, x:reshape { 1, -1 }, x:to 'cpu' end");
  float in[4] = {1, 2, 3, 4}, out[4];
  neap_array *array = wrap_floats(vm, in, 4), *results[3];
  assert_ok(vm, neap_call(vm, "same", &array, 1, results, 3));
  fill(in, 4, 0);
  for (int i = 0; i < 3; i++) {
    assert_ok(vm, neap_array_read(results[i], out, sizeof out));
    assert_memory_equal(out, ((float[]){1, 2, 3, 4}), sizeof out);
    neap_array_free(results[i]);
  }
  neap_array_free(array);
  neap_close(vm);
}

TEST(the_hosts_memory_is_never_written) {
  neap_vm *vm = open_with(NULL, "function spoil(x)\n"
                                "  x[1] = 5\n"
                                "  x = np.eval(x + 1); collectgarbage()\n"
                                "  return (x * 2):sum()\n"
                                "end");
  fill(large, LARGE, 1);
  neap_array *arrays[2] = {wrap_floats(vm, large, LARGE)};
  assert_ok(vm, neap_array_adopt(vm, large, NEAP_FLOAT32, 1, SHAPE(LARGE), NULL, NULL, &arrays[1]));
  for (int i = 0; i < 2; i++) {
    assert_true(take_item(call_one(vm, "spoil", arrays[i])) == 4 * LARGE + 8);
    neap_array_free(arrays[i]);
  }
  for (int i = 0; i < LARGE; i++) assert_true(large[i] == 1);
  neap_close(vm);
}

TEST(adopted_memory_is_kept_with_no_copy_and_released_once) {
  neap_vm *vm = open_with(NULL, "function keep(x) kept = x end");
  fill(large, LARGE, 2);
  int released = 0;
  neap_array *weights;
  assert_ok(vm, neap_array_adopt(vm, large, NEAP_FLOAT32, 1, SHAPE(LARGE), count_release, &released,
                                 &weights));
  assert_ok(vm, neap_call(vm, "keep", &weights, 1, NULL, 0));
  neap_array_free(weights);
  assert_true(value_of(vm, "kept:sum()") == 2 * LARGE);
  assert_true(value_of(vm, "np.stats().peak_bytes") < sizeof large);
  assert_int_equal(released, 0);
  run(vm, "kept = nil; collectgarbage()");
  assert_int_equal(released, 1);
  neap_close(vm);
  assert_int_equal(released, 1);
}

TEST(wrapped_memory_is_released_by_its_last_free) {
  neap_vm *vm = open_with(NULL, "function keep(x) kept = x end");
  int released = 0;
  neap_array *array;
  assert_ok(
      vm, neap_array_wrap(vm, large, NEAP_FLOAT32, 1, SHAPE(8), count_release, &released, &array));
  assert_ok(vm, neap_call(vm, "keep", &array, 1, NULL, 0));
  neap_array_free(neap_array_retain(array));
  assert_int_equal(released, 0);
  neap_array_free(array);
  assert_int_equal(released, 1);
  neap_close(vm);
}

TEST(a_pointer_outlives_assignment_and_the_vm) {
  neap_vm *vm = open_with(NULL, "x = np.ones(100000); function get() return x end");
  neap_array *array = call_one(vm, "get", NULL);
  const double *data = data_of(array);
  run(vm, "x[1] = 7; np.eval(x)");
  assert_true(data[0] == 1 && value_of(vm, "x[1]") == 7);
  neap_close(vm);
  assert_true(data[0] == 1 && data[99999] == 1);
  assert_fails(NULL, neap_array_data(array, (const void **)&data), NEAP_ERROR_ARGUMENT, "closed");
  neap_array_free(array);
}

TEST(a_copy_is_the_arrays_own) {
  neap_vm *vm = open_with(NULL, "");
  _Alignas(4) char bytes[5] = {0};
  memcpy(bytes + 1, &(float){2.5F}, sizeof(float));
  neap_array *array;
  assert_ok(vm, neap_array_copy(vm, bytes + 1, NEAP_FLOAT32, 0, NULL, &array));
  memset(bytes, 0, sizeof bytes);
  assert_true(take_item(array) == 2.5);
  neap_close(vm);
}

TEST(a_bad_description_is_refused) {
  const struct {
    const void *data;
    neap_dtype dtype;
    int rank;
    const int64_t *shape;
    const char *message;
  } cases[] = {{NULL, NEAP_FLOAT32, 1, SHAPE(2), "the data is NULL"},
               {large, NEAP_NO_DTYPE, 1, SHAPE(2), "-1 is not a dtype"},
               {large, NEAP_FLOAT32, 9, SHAPE(2), "rank must be from 0 to 8, got 9"},
               {large, NEAP_FLOAT32, 1, NULL, "the shape is NULL"},
               {large, NEAP_FLOAT32, 1, SHAPE(-2), "negative"},
               {large, NEAP_FLOAT32, 2, SHAPE(INT64_MAX / 2, 4), "too"},
               {(char *)large + 1, NEAP_FLOAT32, 1, SHAPE(2), "aligned to 4 bytes"}};
  neap_vm *vm = open_with(NULL, "");
  int released = 0;
  for (size_t i = 0; i < 2 * sizeof cases / sizeof *cases; i++) {
    neap_array *array = (neap_array *)large;
    __typeof__(*cases) *c = &cases[i / 2];
    assert_fails(vm,
                 (i % 2 ? neap_array_wrap : neap_array_adopt)(
                     vm, c->data, c->dtype, c->rank, c->shape, count_release, &released, &array),
                 NEAP_ERROR_ARGUMENT, c->message);
    assert_null(array);
  }
  assert_int_equal(released, 0);
  assert_works(vm);
  neap_close(vm);
}

TEST(a_buffer_of_the_wrong_size_is_refused) {
  neap_vm *vm = open_with(NULL, "");
  neap_array *array = wrap_floats(vm, large, 4);
  float out[5] = {9};
  assert_fails(vm, neap_array_read(array, out, sizeof out), NEAP_ERROR_ARGUMENT,
               "float32 and shape {4} has 16 bytes, but the buffer has 20");
  assert_fails(vm, neap_array_read(array, out, 12), NEAP_ERROR_ARGUMENT, "the buffer has 12");
  assert_fails(vm, neap_array_read(array, NULL, 16), NEAP_ERROR_ARGUMENT, "is NULL");
  assert_fails(vm, neap_array_item(array, &(double){0}), NEAP_ERROR_ARGUMENT, "needs one element");
  assert_true(out[0] == 9);
  neap_array_free(array);
  neap_close(vm);
}

TEST(null_handles_are_refused) {
  neap_array *array = (neap_array *)large;
  assert_fails(NULL, neap_array_number(NULL, 1, &array), NEAP_ERROR_ARGUMENT, "the VM is NULL");
  assert_null(array);
  assert_fails(NULL, neap_array_copy(NULL, large, NEAP_BOOL, 0, NULL, &array), NEAP_ERROR_ARGUMENT,
               "neap_array_copy: the VM is NULL");
  assert_fails(NULL, neap_array_read(NULL, large, 4), NEAP_ERROR_ARGUMENT, "the array is NULL");
  assert_fails(NULL, neap_array_item(NULL, &(double){0}), NEAP_ERROR_ARGUMENT, "the array is NULL");
  assert_fails(NULL, neap_array_data(NULL, &(const void *){0}), NEAP_ERROR_ARGUMENT, "is NULL");
  assert_int_equal(neap_array_dtype(NULL), NEAP_NO_DTYPE);
  assert_int_equal(neap_array_rank(NULL), -1);
  assert_true(!neap_array_shape(NULL) && !neap_array_size(NULL) && !neap_array_bytes(NULL));
  assert_true(!neap_array_device(NULL) && !neap_array_retain(NULL));
  neap_array_free(NULL);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_dtype_goes_in_and_comes_out),
      cmocka_unit_test(any_byte_but_zero_is_true),
      cmocka_unit_test(an_empty_array_needs_no_data),
      cmocka_unit_test(wrapped_memory_is_not_copied),
      cmocka_unit_test(what_a_script_keeps_outlives_a_refill),
      cmocka_unit_test(a_result_outlives_a_refill),
      cmocka_unit_test(the_hosts_memory_is_never_written),
      cmocka_unit_test(adopted_memory_is_kept_with_no_copy_and_released_once),
      cmocka_unit_test(wrapped_memory_is_released_by_its_last_free),
      cmocka_unit_test(a_pointer_outlives_assignment_and_the_vm),
      cmocka_unit_test(a_copy_is_the_arrays_own),
      cmocka_unit_test(a_bad_description_is_refused),
      cmocka_unit_test(a_buffer_of_the_wrong_size_is_refused),
      cmocka_unit_test(null_handles_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
