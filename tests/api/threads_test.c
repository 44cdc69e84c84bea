// VMs in separate threads. scripts/test --tsan runs this under ThreadSanitizer, with one thread for
// each VM, since it cannot see how libgomp synchronises its own.
#include "tests/api/host.h"

#include <pthread.h>

// They compile the same kernels at once. cmocka's assertions are for the main thread alone.
static void *run_own_vm(void *number) {
  static const char code[] = "local np = require 'neap'\n"
                             "function f(k)\n"
                             "  local x = np.range(1, 1000) * k\n"
                             "  return (x + 1):sum() + x:flip():sort()[1] + np.full({ 40, 40 }, "
                             "k):matmul(np.eye(40)):max()\n"
                             "end";
  neap_vm *vm;
  bool is_right = neap_open(OPTIONS(.jit = "always", .time_limit = 600), &vm) == NEAP_OK &&
                  neap_run_string(vm, code, NULL) == NEAP_OK;
  for (int i = 0; i < 50 && is_right; i++) {
    double k = *(int *)number + i, value = 0;
    neap_array *argument, *result = NULL;
    is_right = neap_array_number(vm, k, &argument) == NEAP_OK &&
               neap_call(vm, "f", &argument, 1, &result, 1) == NEAP_OK &&
               neap_array_item(result, &value) == NEAP_OK && value == 500502 * k + 1000;
    neap_array_free(argument);
    neap_array_free(result);
  }
  neap_close(vm);
  return is_right ? number : NULL;
}

TEST(four_vms_run_in_four_threads) {
  pthread_t threads[4];
  int numbers[4] = {100, 200, 300, 400};
  for (int i = 0; i < 4; i++)
    assert_int_equal(pthread_create(&threads[i], NULL, run_own_vm, &numbers[i]), 0);
  void *outcomes[4];
  for (int i = 0; i < 4; i++) pthread_join(threads[i], &outcomes[i]);
  for (int i = 0; i < 4; i++) assert_non_null(outcomes[i]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(four_vms_run_in_four_threads),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
