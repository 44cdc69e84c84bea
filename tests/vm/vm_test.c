// The VM with no Lua: its plan cache, its random bits, and several VMs in one process.
#include "tests/scratch.h"
#include "vm/evaluate.h"
#include "vm/indexing.h"

#include <pthread.h>

static vm *open_vm(jit_mode jit) {
  error_info error;
  return vm_open(&(vm_options){.jit = jit, .cache_folder = "cache"}, &error);
}

static node *iota(vm *vm, int64_t count) { return record(vm, OP_IOTA, NULL, 0, &count, 1); }

static scalar value_of(vm *vm, node *n) {
  return n && evaluate_one(vm, n) ? scalar_load(node_dtype(n), node_data(n), 0) : UINT64_MAX;
}

// The sum of `factor` times each of first to last - 1.
static scalar sum_of(vm *vm, node *numbers, int64_t first, int64_t last, int64_t factor) {
  node *operands[] = {record_index(vm, numbers, &(index_key){1, {{INDEX_RANGE, first, last, 1}}}),
                      record_number(vm, DTYPE_INT64, (scalar)factor, true)};
  node *scaled = record_elementwise(vm, OP_MULTIPLY, operands);
  return value_of(vm, record_reduction(vm, REDUCE_SUM, scaled, 1, false, DTYPE_COUNT));
}

TEST(new_numbers_and_moving_slices_find_one_plan) {
  vm *vm = open_vm(JIT_NEVER);
  node *numbers = iota(vm, 200);
  assert_true(evaluate_one(vm, numbers));
  for (int i = 0; i < 100; i++) assert_int_equal(sum_of(vm, numbers, i, i + 3, i), (3 * i + 3) * i);
  assert_int_equal(vm->plans.plans.count, 2);
  vm_close(vm);
}

TEST(the_plan_cache_is_bounded) {
  vm *vm = open_vm(JIT_NEVER);
  for (int n = 1; n <= 3000; n++) {
    assert_int_equal(sum_of(vm, iota(vm, n), 0, n, 2), n * (n - 1));
    node_drop_temporaries(vm, 0);
  }
  assert_in_range(vm->plans.plans.count, 100, 1024);
  assert_int_equal(vm->stats.bytes, 0);
  vm_close(vm);
}

// The answers that the algorithm's authors publish, with the first word in the low half.
TEST(random_bits_are_threefry) {
  const scalar cases[][3] = {{0, 0, 0x99ba4efe6b200159},
                             {UINT64_MAX, UINT64_MAX, 0xbb002be71cb996fc},
                             {0x0370734413198a2e, 0x85a308d3243f6a88, 0x483df7a0c4923a9c}};
  for (jit_mode jit = JIT_ALWAYS; jit <= JIT_NEVER; jit++) {
    vm *vm = open_vm(jit);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
      node *operands[] = {record_number(vm, DTYPE_UINT64, cases[i][0], false),
                          record_number(vm, DTYPE_UINT64, cases[i][1], false)};
      assert_int_equal(value_of(vm, record(vm, OP_RANDOM, operands, 2, NULL, 0)), cases[i][2]);
    }
    vm_close(vm);
  }
}

typedef struct {
  int64_t factor;
  bool right;
  uint64_t compiles;
} worker;

static void *work(void *context) {
  worker *w = context;
  vm *vm = open_vm(JIT_ALWAYS);
  w->right = true;
  for (int64_t n = 1000; n < 1050; n++)
    w->right &= sum_of(vm, iota(vm, n), 0, n, 2 * w->factor) == (scalar)(n * (n - 1) * w->factor);
  w->compiles = vm->stats.work.compiles;
  vm_close(vm);
  return NULL;
}

TEST(vms_in_threads_share_one_compiled_kernel) {
  worker workers[] = {{1}, {2}, {3}, {4}};
  pthread_t threads[COUNT_OF(workers)];
  uint64_t compiles = 0;
  for (size_t i = 0; i < COUNT_OF(workers); i++)
    assert_int_equal(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
  for (size_t i = 0; i < COUNT_OF(workers); i++) {
    assert_int_equal(pthread_join(threads[i], NULL), 0);
    assert_true(workers[i].right);
    compiles += workers[i].compiles;
  }
  assert_int_equal(compiles, 1);
}

static void *interrupt_soon(void *context) {
  nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
  stop_request(&((vm *)context)->stop, ERROR_INTERRUPTED);
  return NULL;
}

static node *total(vm *vm, node *n) {
  return record_reduction(vm, REDUCE_SUM, n, 1, false, DTYPE_COUNT);
}

static void assert_stops(vm *vm, node *endless) {
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, interrupt_soon, vm), 0);
  assert_false(evaluate_one(vm, endless));
  assert_int_equal(vm->error.code, ERROR_INTERRUPTED);
  assert_int_equal(pthread_join(thread, NULL), 0);
  stop_clear(&vm->stop);
}

TEST(an_endless_kernel_stops_on_either_tier_and_the_vm_goes_on) {
  for (jit_mode jit = JIT_ALWAYS; jit <= JIT_NEVER; jit++) {
    vm *vm = open_vm(jit);
    node *numbers = iota(vm, (int64_t)1 << 46);
    assert_stops(vm, total(vm, numbers));
    assert_stops(vm, total(vm, record_cast(vm, numbers, DTYPE_FLOAT64)));
    assert_int_equal(sum_of(vm, iota(vm, 10), 0, 10, 2), 90);
    vm_close(vm);
  }
}

TEST(a_stopped_kernel_has_not_overwritten_its_operand) {
  vm *vm = open_vm(JIT_NEVER);
  node *x = iota(vm, 4096);
  assert_true(evaluate_one(vm, x));
  node *column = record_index(vm, x, &(index_key){2, {{INDEX_REST}, {INDEX_NEW_AXIS}}});
  node *pairs = record_elementwise(vm, OP_MULTIPLY, (node *[]){column, iota(vm, 1 << 22)});
  node *sums = record_reduction(vm, REDUCE_SUM, pairs, 2, false, DTYPE_COUNT);
  node_keep_only(vm, 0, sums); // which is now all that holds x
  assert_stops(vm, sums);
  for (int i = 0; i < 4096; i++) assert_int_equal(scalar_load(DTYPE_INT64, node_data(x), i), i);
  vm_close(vm);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_SCRATCH(new_numbers_and_moving_slices_find_one_plan),
      IN_SCRATCH(the_plan_cache_is_bounded),
      IN_SCRATCH(random_bits_are_threefry),
      IN_SCRATCH(vms_in_threads_share_one_compiled_kernel),
      IN_SCRATCH(an_endless_kernel_stops_on_either_tier_and_the_vm_goes_on),
      IN_SCRATCH(a_stopped_kernel_has_not_overwritten_its_operand),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
