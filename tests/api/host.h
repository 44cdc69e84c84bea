// What the tests of the C API share. They see only its header, as a host does.
#pragma once

#include "tests/scratch.h"

#include <neap.h>

#define assert_ok(vm, call)                                \
  do {                                                     \
    if ((call) != NEAP_OK) fail_msg("%s", neap_error(vm)); \
  } while (0)

#define assert_fails(vm, call, status, part) \
  do {                                       \
    assert_int_equal(call, status);          \
    assert_contains(neap_error(vm), part);   \
  } while (0)

#define SHAPE(...) ((const int64_t[]){__VA_ARGS__})
#define OPTIONS(...) (&(neap_options){sizeof(neap_options), __VA_ARGS__})

static inline void run(neap_vm *vm, const char *code) {
  assert_ok(vm, neap_run_string(vm, code, "test.lua"));
}

// `np` is a global.
static inline neap_vm *open_with(const neap_options *options, const char *code) {
  neap_vm *vm;
  assert_ok(NULL, neap_open(options, &vm));
  run(vm, "np = require 'neap'");
  run(vm, code);
  return vm;
}

static inline neap_array *wrap_floats(neap_vm *vm, const float *data, int64_t count) {
  neap_array *array;
  assert_ok(vm, neap_array_wrap(vm, data, NEAP_FLOAT32, 1, &count, NULL, NULL, &array));
  return array;
}

// `argument` may be NULL.
static inline neap_array *call_one(neap_vm *vm, const char *name, neap_array *argument) {
  neap_array *result;
  assert_ok(vm, neap_call(vm, name, &argument, argument != NULL, &result, 1));
  return result;
}

// Frees the array.
static inline double take_item(neap_array *array) {
  double value;
  assert_int_equal(neap_array_item(array, &value), NEAP_OK);
  neap_array_free(array);
  return value;
}

static inline double value_of(neap_vm *vm, const char *expression) {
  char code[256];
  snprintf(code, sizeof code, "function probe() return %s end", expression);
  run(vm, code);
  return take_item(call_one(vm, "probe", NULL));
}

static inline void assert_works(neap_vm *vm) {
  assert_true(value_of(vm, "np.range(1, 100):sum()") == 5050);
}

static inline const void *data_of(neap_array *array) {
  const void *data;
  assert_int_equal(neap_array_data(array, &data), NEAP_OK);
  return data;
}

static inline void count_release(void *count) { ++*(int *)count; }
