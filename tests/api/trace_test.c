// A host's start and stop of a trace.
#include "tests/api/host.h"

static const char script[] = "function work(x)\n"
                             "  for _ = 1, 300000 do end\n"
                             "  return np.tanh(x) + 1\n"
                             "end";

static const char *whole_trace(const char *path) {
  static char bytes[1 << 18];
  size_t size = read_bytes(path, bytes, sizeof bytes - 1);
  bytes[size] = '\0';
  assert_true(size > 4);
  assert_string_equal(bytes + size - 4, "\n]}\n");
  return bytes;
}

static void call_work(neap_vm *vm) {
  static const float data[100];
  neap_array *x = wrap_floats(vm, data, 100), *result;
  assert_ok(vm, neap_call(vm, "work", &x, 1, &result, 1));
  neap_array_free(result);
  neap_array_free(x);
}

TEST(a_trace_has_what_ran_between_its_start_and_its_stop) {
  neap_vm *vm = open_with(OPTIONS(.unhooked = true), script);
  for (int round = 0; round < 2; round++) {
    run(vm, "np.ones(100):cumsum():eval()");
    assert_ok(vm, neap_trace_start(vm, "trace.json"));
    call_work(vm);
    assert_ok(vm, neap_trace_stop(vm));
    run(vm, "np.ones(100):cumsum():eval(); assert(not debug.gethook())");
    const char *trace = whole_trace("trace.json");
    assert_contains(trace, "\"name\":\"host\"");
    assert_contains(trace, "\"cat\":\"script\",\"args\":{\"where\":\"test.lua:2\"");
    assert_contains(trace, "\"cat\":\"kernel\",\"args\":{\"where\":\"test.lua:3\"");
    assert_null(strstr(trace, "scan"));
  }
  neap_close(vm);
}

static neap_status toggle(neap_vm *vm, void *is_on, neap_array *const *arguments, int count,
                          neap_array **results) {
  (void)arguments, (void)count, (void)results;
  return (*(bool *)is_on ^= 1) ? neap_trace_start(vm, "trace.json") : neap_trace_stop(vm);
}

TEST(a_host_function_may_start_and_stop_it_inside_any_call) {
  neap_vm *vm = open_with(NULL, "");
  bool is_on = false;
  assert_ok(vm, neap_register(vm, "toggle", toggle, &is_on, 0));
  run(vm, "np.on('cpu', toggle)\nnp.ones(100):sum():item()\nnp.on('cpu', toggle)");
  assert_contains(whole_trace("trace.json"),
                  "\"cat\":\"kernel\",\"args\":{\"where\":\"test.lua:2\"");
  assert_works(vm);
  neap_close(vm);
}

TEST(closing_the_vm_ends_it) {
  neap_vm *vm;
  assert_ok(NULL, neap_open(NULL, &vm));
  assert_ok(vm, neap_trace_start(vm, "trace.json"));
  assert_fails(vm, neap_run_string(vm, "error 'no'", NULL), NEAP_ERROR_SCRIPT, "no");
  neap_close(vm);
  assert_contains(whole_trace("trace.json"), "Lua's libraries");
}

TEST(mistakes_are_refused) {
  neap_vm *vm = open_with(NULL, "");
  assert_fails(NULL, neap_trace_start(NULL, "trace.json"), NEAP_ERROR_ARGUMENT, "NULL");
  assert_fails(vm, neap_trace_start(vm, NULL), NEAP_ERROR_ARGUMENT, "path");
  assert_fails(vm, neap_trace_start(vm, "no/trace.json"), NEAP_ERROR_SYSTEM, "no/trace.json");
  assert_fails(vm, neap_trace_stop(vm), NEAP_ERROR_ARGUMENT, "no trace");
  assert_ok(vm, neap_trace_start(vm, "trace.json"));
  assert_fails(vm, neap_trace_start(vm, "other.json"), NEAP_ERROR_ARGUMENT, "already");
  assert_int_equal(count_files("*.json"), 1);
  assert_works(vm);
  assert_ok(vm, neap_trace_stop(vm));
  neap_close(vm);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_SCRATCH(a_trace_has_what_ran_between_its_start_and_its_stop),
      IN_SCRATCH(a_host_function_may_start_and_stop_it_inside_any_call),
      IN_SCRATCH(closing_the_vm_ends_it),
      IN_SCRATCH(mistakes_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
