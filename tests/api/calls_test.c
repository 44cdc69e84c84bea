// Scripts and host functions calling each other.
#include "tests/api/host.h"

#include <lauxlib.h>
#include <lualib.h>

TEST(numbers_arrive_as_luas_own) {
  neap_vm *vm = open_with(NULL, "function check(f, i, b)\n"
                                "  assert(math.type(f) == 'float' and f == 2 and b == false)\n"
                                "  return i + 1, true, { { 1, 2 } }, 'ignored'\n"
                                "end");
  neap_array *in[3], *out[3];
  assert_ok(vm, neap_array_number(vm, 2, &in[0]));
  assert_ok(vm, neap_array_integer(vm, 9007199254740992, &in[1]));
  assert_ok(vm, neap_array_boolean(vm, false, &in[2]));
  assert_ok(vm, neap_call(vm, "check", in, 3, out, 3));
  assert_int_equal(*(const int64_t *)data_of(out[0]), 9007199254740993);
  assert_int_equal(neap_array_dtype(out[1]), NEAP_BOOL);
  assert_memory_equal(data_of(out[2]), SHAPE(1, 2), 2 * sizeof(int64_t));
  for (int i = 0; i < 3; i++) neap_array_free(in[i]), neap_array_free(out[i]);
  neap_close(vm);
}

TEST(a_name_may_lead_through_tables_to_anything_callable) {
  neap_vm *vm =
      open_with(NULL, "a = { b = { c = setmetatable({}, { __call = function() return 7 end }) } }");
  assert_true(take_item(call_one(vm, "a.b.c", NULL)) == 7);
  static const char *const missing[] = {"b", "a.x.c", "a.b", "a.", ".", ""};
  for (size_t i = 0; i < sizeof missing / sizeof *missing; i++)
    assert_fails(vm, neap_call(vm, missing[i], NULL, 0, NULL, 0), NEAP_ERROR_ARGUMENT,
                 "not a function");
  neap_close(vm);
}

TEST(a_failing_script_leaves_a_message_and_no_results) {
  static const char *const cases[][2] = {
      {"function f() error 'no' end", "test.lua:1: no"},
      {"function f() error { 1 } end", "test.lua:1: (error object is a table value)"},
      {"function f()\n return np.ones(2) + np.ones(3) end", "test.lua:2: "},
      {"function f() return 1, np.ones(2)[np.array { 5 }] end", "test.lua:1: index 5"},
      {"function f() return 1 end", "gave 1 result, and the host wants 2"},
      {"function f() return 1, 'two' end", "result 2 of 'f' must be an array"},
      {"function f() coroutine.yield() end", "yield"},
      {"function f() return 1 + f() end", "stack overflow"},
      {"function f() return ('x'):gsub('x', f) end", "stack overflow"},
      {"function f() error '\\27[2J\\r\\u{9b}' end", "\\x1b[2J\\x0d\\xc2\\x9b"}};
  neap_vm *vm = open_with(NULL, "");
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    run(vm, cases[i][0]);
    neap_array *results[2] = {(neap_array *)vm, (neap_array *)vm};
    assert_fails(vm, neap_call(vm, "f", NULL, 0, results, 2), NEAP_ERROR_SCRIPT, cases[i][1]);
    assert_true(!results[0] && !results[1]);
    assert_works(vm);
  }
  assert_fails(vm, neap_run_string(vm, "x = = 1", "\033.lua"), NEAP_ERROR_SCRIPT, "\\x1b.lua:1:");
  neap_close(vm);
}

TEST(a_file_runs_or_says_why_not) {
  neap_vm *vm = open_with(NULL, "");
  write_text("a.lua", "#!/usr/bin/env neap\nanswer = 42\nerror 'late'");
  assert_fails(vm, neap_run_file(vm, "a.lua"), NEAP_ERROR_SCRIPT, "a.lua:3: late");
  assert_true(value_of(vm, "answer") == 42);
  assert_fails(vm, neap_run_file(vm, "b.lua"), NEAP_ERROR_SYSTEM, "cannot open b.lua");
  neap_close(vm);
}

TEST(wrong_arguments_are_refused) {
  neap_vm *vm = open_with(NULL, "function f() end"), *other = open_with(NULL, "");
  neap_array *foreign = wrap_floats(other, NULL, 0), *none = NULL;
  const neap_status refused = NEAP_ERROR_ARGUMENT;
  assert_fails(vm, neap_call(vm, "f", &foreign, 1, NULL, 0), refused, "an array of another VM");
  assert_fails(vm, neap_call(vm, "f", &none, 1, NULL, 0), refused, "arguments[0] is NULL");
  assert_fails(vm, neap_call(vm, "f", NULL, 1, NULL, 0), refused, "the arguments are NULL");
  assert_fails(vm, neap_call(vm, "f", NULL, -1, NULL, 0), refused, "arguments is -1");
  assert_fails(vm, neap_call(vm, "f", NULL, 0, NULL, 1), refused, "results is NULL");
  assert_fails(vm, neap_call(vm, NULL, NULL, 0, NULL, 0), refused, "name is NULL");
  assert_fails(vm, neap_run_string(vm, NULL, NULL), refused, "the code is NULL");
  assert_fails(vm, neap_run_file(vm, NULL), refused, "the path is NULL");
  assert_fails(vm, neap_register(vm, "g", NULL, NULL, 0), refused, "the function is NULL");
  assert_fails(NULL, neap_call(NULL, "f", NULL, 0, NULL, 0), refused, "neap_call: the VM is NULL");
  assert_fails(NULL, neap_run_string(NULL, "", NULL), refused, "the VM is NULL");
  assert_fails(NULL, neap_run_file(NULL, NULL), refused, "the VM is NULL");
  assert_fails(NULL, neap_register(NULL, NULL, NULL, NULL, 0), refused, "the VM is NULL");
  assert_fails(NULL, neap_with_lua(NULL, NULL, NULL), refused, "the VM is NULL");
  neap_interrupt(NULL);
  neap_close(NULL);
  neap_array_free(foreign);
  neap_close(other);
  assert_works(vm);
  neap_close(vm);
}

TEST(wrong_options_are_refused) {
  const struct {
    const neap_options *options;
    const char *message;
  } cases[] = {{&(neap_options){0}, "NEAP_OPTIONS_INIT"}, {OPTIONS(.device = "tpu"), "tpu"},
               {OPTIONS(.threads = -1), "threads"},       {OPTIONS(.time_limit = -1), "time_limit"},
               {OPTIONS(.jit = "soon"), "soon"},          {OPTIONS(.disable = "all"), "all"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    neap_vm *vm = (neap_vm *)cases;
    assert_fails(vm, neap_open(cases[i].options, &vm), NEAP_ERROR_ARGUMENT, cases[i].message);
    assert_null(vm);
  }
  struct {
    neap_options known;
    uint64_t later;
  } longer = {{sizeof longer}, 1};
  neap_vm *vm;
  assert_fails(vm, neap_open(&longer.known, &vm), NEAP_ERROR_ARGUMENT, "newer than this library");
  longer.later = 0;
  neap_close(open_with(&longer.known, ""));
}

#define HOST_FUNCTION(name)                                                     \
  static neap_status name(neap_vm *vm, __attribute__((unused)) void *context,   \
                          __attribute__((unused)) neap_array *const *arguments, \
                          __attribute__((unused)) int count,                    \
                          __attribute__((unused)) neap_array **results)

// Gives the next two floats, from one buffer that it refills, and its last argument.
HOST_FUNCTION(next_pair) {
  float *pair = context;
  if (!count) return neap_fail(vm, "needs %s", "an argument");
  pair[0] += 2, pair[1] += 2;
  results[1] = neap_array_retain(arguments[count - 1]);
  return neap_array_wrap(vm, pair, NEAP_FLOAT32, 1, SHAPE(2), NULL, NULL, &results[0]);
}

HOST_FUNCTION(call_back) { return neap_call(vm, "inner", arguments, count, results, 1); }

HOST_FUNCTION(close_vm) {
  neap_close(vm);
  return NEAP_OK;
}

TEST(a_script_calls_the_host) {
  neap_vm *vm = open_with(NULL, "");
  float buffer[2] = {-1, 0};
  assert_ok(vm, neap_register(vm, "next_pair", next_pair, buffer, 2));
  run(vm, "local a, number = next_pair(1, 2.5)\n"
          "local b, array = coroutine.wrap(next_pair)(np.ones(2) * 5)\n"
          "assert(number == 2.5 and np.array_equal(a + b + array, { 9, 11 }))");
  assert_fails(vm, neap_run_string(vm, "\nnext_pair()", "a.lua"), NEAP_ERROR_SCRIPT,
               "a.lua:2: next_pair: needs an argument");
  assert_fails(vm, neap_run_string(vm, "next_pair 'x'", NULL), NEAP_ERROR_SCRIPT,
               "argument 1 must be an array");
  neap_close(vm);
}

HOST_FUNCTION(note) {
  (void)vm;
  return neap_array_item(arguments[0], context);
}

TEST(a_host_function_gets_values_and_never_placeholders) {
  neap_vm *vm = open_with(NULL, "x = np.array(3.0)");
  double noted = 0;
  assert_ok(vm, neap_register(vm, "note", note, &noted, 0));
  assert_ok(vm, neap_register(vm, "next_pair", next_pair, (float[2]){0}, 2));
  assert_true(value_of(vm, "np.grad(function(y) note(y * y) return y * y end)(x)") == 6);
  assert_true(noted == 9);
  assert_fails(vm, neap_run_string(vm, "np.grad(next_pair)(x)", NULL), NEAP_ERROR_SCRIPT,
               "not differentiable");
  assert_fails(vm, neap_run_string(vm, "np.compile(next_pair)(x)", NULL), NEAP_ERROR_SCRIPT,
               "outside np.compile");
  neap_close(vm);
}

TEST(the_host_calls_back) {
  neap_vm *vm =
      open_with(NULL, "function inner(n) return n == 0 and 0 or call_back(n - 1) + 2 end");
  assert_ok(vm, neap_register(vm, "call_back", call_back, NULL, 1));
  assert_true(value_of(vm, "call_back(5)") == 10);
  assert_true(value_of(vm, "coroutine.wrap(inner)(3)") == 6);
  assert_int_equal(neap_run_string(vm, "call_back(-1)", NULL), NEAP_ERROR_SCRIPT);
  assert_contains(neap_error(vm), "stack overflow");
  assert_works(vm);
  neap_close(vm);
}

TEST(a_close_from_inside_waits_for_the_call_to_end) {
  neap_vm *vm = open_with(NULL, "function f() close(); return np.ones(3):sum() end");
  assert_ok(vm, neap_register(vm, "close", close_vm, NULL, 0));
  neap_array *result = call_one(vm, "f", NULL);
  assert_fails(NULL, neap_array_item(result, &(double){0}), NEAP_ERROR_ARGUMENT, "closed");
  neap_array_free(result);
}

static int set_name(lua_State *L) {
  lua_pushstring(L, lua_touserdata(L, 1));
  lua_setglobal(L, "name");
  return luaL_error(L, "and then this");
}

TEST(a_c_function_runs_protected_in_the_state) {
  neap_vm *vm = open_with(NULL, "");
  assert_fails(vm, neap_with_lua(vm, set_name, "abc"), NEAP_ERROR_SCRIPT, "and then this");
  assert_true(value_of(vm, "#name") == 3);
  neap_close(vm);
}

TEST(a_hosts_own_state_has_a_vm_in_either_mode_of_its_collector) {
  for (int generational = 0; generational < 2; generational++) {
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    if (generational) lua_gc(L, LUA_GCGEN, 0, 0);
    assert_null(neap_from_lua(L));
    luaL_requiref(L, "neap", luaopen_neap, 0);
    lua_setglobal(L, "np");
    neap_vm *vm = neap_from_lua(L);
    float buffer[2] = {-1, 0};
    assert_ok(vm, neap_register(vm, "next_pair", next_pair, buffer, 2));
    // Of 200 MB, dead arrays may hold 64 bytes for each of the heap's, and three more are in use.
    assert_int_equal(luaL_dostring(L, "for i = 1, 100 do x = np.eval(np.ones(250000) * i) end\n"
                                      "local heap = collectgarbage 'count' * 1024\n"
                                      "assert(np.stats().peak_bytes < 64 * heap + 6e6)\n"
                                      "function get() return pair end\n"
                                      "pair = next_pair(0)"),
                     LUA_OK);
    neap_close(vm); // which is not the host's to close
    neap_array *pair = call_one(vm, "get", NULL);
    const float *data = data_of(pair);
    assert_int_equal(lua_gettop(L), 0);
    lua_close(L);
    assert_true(data[1] == 2);
    neap_array_free(pair);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(numbers_arrive_as_luas_own),
      cmocka_unit_test(a_name_may_lead_through_tables_to_anything_callable),
      cmocka_unit_test(a_failing_script_leaves_a_message_and_no_results),
      IN_SCRATCH(a_file_runs_or_says_why_not),
      cmocka_unit_test(wrong_arguments_are_refused),
      cmocka_unit_test(wrong_options_are_refused),
      cmocka_unit_test(a_script_calls_the_host),
      cmocka_unit_test(a_host_function_gets_values_and_never_placeholders),
      cmocka_unit_test(the_host_calls_back),
      cmocka_unit_test(a_close_from_inside_waits_for_the_call_to_end),
      cmocka_unit_test(a_c_function_runs_protected_in_the_state),
      cmocka_unit_test(a_hosts_own_state_has_a_vm_in_either_mode_of_its_collector),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
