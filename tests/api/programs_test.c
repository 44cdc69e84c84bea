// Loading and running .nbc files. The tests run in tests/.
#include "tests/api/host.h"

#define PROGRAM_VM OPTIONS(.threads = 1, .jit = "never")

static neap_program *load(neap_vm *vm, const char *path) {
  neap_program *program;
  assert_ok(vm, neap_program_load(vm, path, &program));
  return program;
}

static neap_array *wrap_rows(neap_vm *vm, const double *data, int64_t rows, int64_t columns) {
  neap_array *array;
  assert_ok(vm,
            neap_array_wrap(vm, data, NEAP_FLOAT64, 2, SHAPE(rows, columns), NULL, NULL, &array));
  return array;
}

TEST(a_program_describes_itself) {
  neap_vm *vm;
  assert_ok(NULL, neap_open(PROGRAM_VM, &vm));
  neap_program *program = load(vm, "version1/control.nbc");
  assert_int_equal(neap_program_argument_count(program), 2);
  assert_int_equal(neap_program_result_count(program), 3);
  neap_dtype dtype;
  int64_t shape[NEAP_MAX_RANK];
  assert_int_equal(neap_program_argument(program, 0, &dtype, shape), 2);
  assert_true(dtype == NEAP_FLOAT64 && shape[0] == -1 && shape[1] == 3);
  assert_int_equal(neap_program_argument(program, 2, NULL, NULL), -1);
  assert_int_equal(neap_program_result_count(NULL), -1);
  neap_close(vm);
  assert_fails(NULL, neap_program_run(program, NULL, 0, NULL, 0), NEAP_ERROR_ARGUMENT, "closed");
  neap_program_free(program);
}

// The program doubles the sum of the rows, and adds the count of elements, up to a limit.
TEST(a_program_runs_at_any_size_and_leaves_the_hosts_memory_alone) {
  neap_vm *vm;
  assert_ok(NULL, neap_open(PROGRAM_VM, &vm));
  neap_program *program = load(vm, "version1/control.nbc");
  static const double data[] = {1, 2, 3, 10, 20, 30}, wanted[2][3] = {{13, 17, 21}, {28, 50, 72}};
  for (int rows = 1; rows <= 2; rows++) {
    neap_array *arguments[] = {wrap_rows(vm, data, rows, 3), NULL}, *results[2];
    assert_ok(vm, neap_array_integer(vm, rows == 1 ? 10 : 40, &arguments[1]));
    assert_ok(vm, neap_program_run(program, arguments, 2, results, 2));
    assert_true(take_item(results[0]) == 3 - rows);
    assert_memory_equal(data_of(results[1]), wanted[rows - 1], sizeof *wanted);
    neap_array_free(results[1]);
    for (int i = 0; i < 2; i++) neap_array_free(arguments[i]);
  }
  neap_program_free(program);
  neap_close(vm);
}

TEST(wrong_calls_say_what_is_wrong) {
  neap_vm *vm;
  assert_ok(NULL, neap_open(OPTIONS(.time_limit = 0.2, .jit = "never"), &vm));
  neap_program *program = load(vm, "version1/control.nbc"), *other = program;
  assert_fails(vm, neap_program_load(vm, "absent.nbc", &other), NEAP_ERROR_SYSTEM, "absent.nbc");
  assert_null(other);
  assert_fails(vm, neap_program_read(vm, "return 1", 8, &other), NEAP_ERROR_ARGUMENT, "not a Neap");
  assert_fails(vm, neap_program_load(vm, NULL, &other), NEAP_ERROR_ARGUMENT, "NULL");
  static const double data[2] = {1, 2};
  neap_array *arguments[] = {wrap_rows(vm, data, 1, 2), NULL}, *results[4] = {arguments[0]};
  assert_ok(vm, neap_array_number(vm, 1, &arguments[1]));
  assert_fails(vm, neap_program_run(program, arguments, 2, results, 1), NEAP_ERROR_ARGUMENT,
               "must be float64{n, 3}, but is float64{1, 2}");
  assert_null(results[0]);
  assert_fails(vm, neap_program_run(program, arguments, 1, results, 1), NEAP_ERROR_ARGUMENT,
               "takes 2 arrays");
  assert_fails(vm, neap_program_run(program, arguments, 2, results, 4), NEAP_ERROR_ARGUMENT,
               "gives 3 results");
  neap_array_free(arguments[0]);
  arguments[0] = wrap_rows(vm, data, 0, 3); // whose sum, 0, never grows
  assert_fails(vm, neap_program_run(program, arguments, 2, results, 1), NEAP_ERROR_TIME, "time");
  for (int i = 0; i < 2; i++) neap_array_free(arguments[i]);
  neap_program_free(program);
  neap_close(vm);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_program_describes_itself),
      cmocka_unit_test(a_program_runs_at_any_size_and_leaves_the_hosts_memory_alone),
      cmocka_unit_test(wrong_calls_say_what_is_wrong),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
