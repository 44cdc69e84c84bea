// The CPU's routines agree with plain loops, bit for bit, for every instruction set and team size.
#include "backends/backend.h"
#include "base/machine.h"
#include "base/memory.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static const struct {
  const char *isa;
  int threads;
} setups[] = {
#ifdef __x86_64__
    {"baseline", 1},
    {"avx2", 2},
    {"avx512", 7},
#else
    {"baseline", 1},
    {"baseline", 2},
    {"baseline", 7},
#endif
};

static const dtype dtypes[] = {DTYPE_INT32,  DTYPE_INT64,   DTYPE_UINT32,
                               DTYPE_UINT64, DTYPE_FLOAT32, DTYPE_FLOAT64};

static backend_counters counters;
static device *devices[COUNT_OF(setups)];

static uint64_t random_bits(void) {
  static uint64_t state = 1;
  state ^= state << 13, state ^= state >> 7, state ^= state << 17;
  return state;
}

static double random_fraction(void) { return (double)(random_bits() >> 11) * 0x1p-53; }

// Exact for every dtype, as long double has at least 64 bits where the tests run.
static long double get(dtype type, const void *array, int64_t i) {
  switch (type) {
  case DTYPE_INT32: return ((const int32_t *)array)[i];
  case DTYPE_INT64: return ((const int64_t *)array)[i];
  case DTYPE_UINT32: return ((const uint32_t *)array)[i];
  case DTYPE_UINT64: return ((const uint64_t *)array)[i];
  case DTYPE_FLOAT32: return ((const float *)array)[i];
  default: return ((const double *)array)[i];
  }
}

static uint64_t get_bits(dtype type, const void *array, int64_t i) {
  return dtype_size(type) == 4 ? ((const uint32_t *)array)[i] : ((const uint64_t *)array)[i];
}

static void set_bits(dtype type, void *array, int64_t i, uint64_t bits) {
  if (dtype_size(type) == 4)
    ((uint32_t *)array)[i] = (uint32_t)bits;
  else
    ((uint64_t *)array)[i] = bits;
}

static void set(dtype type, void *array, int64_t i, double value) {
  if (type == DTYPE_FLOAT32)
    ((float *)array)[i] = (float)value;
  else if (type == DTYPE_FLOAT64)
    ((double *)array)[i] = value;
  else
    set_bits(type, array, i, (uint64_t)(int64_t)value);
}

typedef enum {
  ANY_BITS,
  BELL,
  FEW,
  CONSTANT,
  RISING,
  FALLING,
  CLUSTERS,
  SIGNED_ZEROS,
  LATE_VARIETY,
  PATTERN_COUNT
} pattern;

static void set_by_pattern(pattern p, dtype type, void *a, int64_t i) {
  static const double few[] = {-7, 0.1, 1, 2, 1e6},
                      odd[] = {0.0, -0.0, NAN, -NAN, INFINITY, -INFINITY, 1, -1};
  uint64_t bits = random_bits();
  switch (p) {
  case ANY_BITS: set_bits(type, a, i, bits); break;
  case BELL: set(type, a, i, 1000 * (random_fraction() - random_fraction())); break;
  case FEW: set(type, a, i, few[bits % COUNT_OF(few)]); break;
  case CONSTANT: set(type, a, i, 3); break;
  case RISING: set(type, a, i, floor((double)i / 3) - 50); break;
  case FALLING: set(type, a, i, 50 - floor((double)i / 3)); break;
  // Each scale has a few outliers, so that the rest share their top bits again and again.
  case CLUSTERS: set_bits(type, a, i, random_bits() >> (bits % 50 ? 54 : bits / 50 % 54)); break;
  case LATE_VARIETY: set(type, a, i, (double)(bits % 100) + floor((double)i / 1000)); break;
  default: set(type, a, i, dtype_is_float(type) ? odd[bits % COUNT_OF(odd)] : (double)(bits % 2));
  }
}

static void *make(pattern p, dtype type, int64_t count) {
  void *a = test_malloc((size_t)(count * dtype_size(type)));
  for (int64_t i = 0; i < count; i++) set_by_pattern(p, type, a, i);
  return a;
}

static void run(device *d, const routine_call *call, const void *a, const void *b, void *out) {
  error_info error;
  uint64_t before = counters.kernels;
  assert_true(cpu_backend.routine(d, call, a, b, out, &error));
  assert_int_equal(counters.kernels, before + 1);
}

// Runs the call on each device, with `out` starting as `start` or as rubbish.
static void expect(const routine_call *call, const void *a, const void *b, const void *start,
                   const void *expected, int64_t bytes) {
  void *out = test_malloc((size_t)bytes); // which checks, when freed, that nothing overran it
  for (size_t i = 0; i < COUNT_OF(devices); i++) {
    if (start)
      memcpy(out, start, (size_t)bytes);
    else
      memset(out, 0xa5, (size_t)bytes);
    run(devices[i], call, a, b, out);
    if (memcmp(out, expected, (size_t)bytes) != 0)
      fail_msg("routine %d (%d) of %s[%ld, %ld, %ld] is wrong with %d threads", call->kind,
               call->combine, dtype_name(call->dtype), call->outer, call->length, call->inner,
               setups[i].threads);
  }
  test_free(out);
}

static bool comes_before(const routine_call *call, const void *row, int64_t i, int64_t j) {
  long double x = get(call->dtype, row, i), y = get(call->dtype, row, j);
  if (isnan(x) || isnan(y)) return isnan(y) && (!isnan(x) || i < j);
  return x == y ? i < j : (x < y) != call->descends;
}

// Positions that strictly ascend in a total order are the one right answer.
static void check_order(const routine_call *call, const void *row, const int64_t *order) {
  for (int64_t i = 0; i < call->length; i++)
    if (order[i] < 0 || order[i] >= call->length ||
        (i && !comes_before(call, row, order[i - 1], order[i])))
      fail_msg("%s[%ld, %ld] is out of order at %ld", dtype_name(call->dtype), call->outer,
               call->length, i);
}

static void check_sorts(routine_call call, pattern p) {
  int64_t count = call.outer * call.length, size = dtype_size(call.dtype);
  char *a = make(p, call.dtype, count), *sorted = test_malloc((size_t)(count * size));
  int64_t *order = test_malloc((size_t)count * sizeof *order);
  call.kind = ROUTINE_ARGSORT;
  run(devices[0], &call, a, NULL, order);
  for (int64_t first = 0; first < count; first += call.length) {
    check_order(&call, a + first * size, order + first);
    for (int64_t i = first; i < first + call.length; i++)
      set_bits(call.dtype, sorted, i, get_bits(call.dtype, a, first + order[i]));
  }
  expect(&call, a, NULL, NULL, order, count * 8);
  call.kind = ROUTINE_SORT;
  expect(&call, a, NULL, NULL, sorted, count * size);
  test_free(a), test_free(sorted), test_free(order);
}

// Large shapes take one case in `step`.
static void check_sorts_of_shape(int64_t outer, int64_t length, int step) {
  for (int i = (int)(length % step); i < (int)COUNT_OF(dtypes) * PATTERN_COUNT * 2; i += step)
    check_sorts((routine_call){.dtype = dtypes[i / 2 / PATTERN_COUNT],
                               .outer = outer,
                               .length = length,
                               .descends = i % 2},
                (pattern)(i / 2 % PATTERN_COUNT));
}

static void short_rows_sort_stably(void **state) {
  (void)state;
  for (int64_t length = 1; length <= 33; length++)
    check_sorts_of_shape(length % 2 ? 19 : 3, length, 1);
  check_sorts_of_shape(9001, 8, 5);
  check_sorts_of_shape(700, 100, 5);
  check_sorts_of_shape(17, 512, 1);
  check_sorts_of_shape(2, 513, 1);
}

static void long_rows_sort_stably(void **state) {
  (void)state;
  check_sorts_of_shape(3, 20000, 5);
  check_sorts_of_shape(1, 60001, 1);
  check_sorts_of_shape(9, 33000, 13);
  check_sorts_of_shape(2, 300007, 17);
}

// out[to] = x[i] combined with y[j]
static void combine(const routine_call *call, void *out, int64_t to, const void *x, int64_t i,
                    const void *y, int64_t j) {
  dtype type = call->dtype;
  long double u = get(type, x, i), v = get(type, y, j);
  uint64_t left = get_bits(type, x, i), right = get_bits(type, y, j);
  bool is_sum = call->combine == COMBINE_SUM;
  if (call->combine >= COMBINE_MIN) {
    bool is_below = u == v ? signbit(u) != 0 : u < v;
    bool keeps = isnan(u) || (!isnan(v) && is_below == (call->combine == COMBINE_MIN));
    set_bits(type, out, to, keeps ? left : right);
  } else if (dtype_is_float(type)) {
    set(type, out, to, is_sum ? (double)u + (double)v : (double)u * (double)v);
  } else {
    set_bits(type, out, to, is_sum ? left + right : left * right);
  }
}

// Float sums are of small integers, so that any order gives the same.
static void *make_scan_input(const routine_call *call, int64_t count) {
  bool is_float = dtype_is_float(call->dtype);
  char *a = make(is_float ? BELL : ANY_BITS, call->dtype, count);
  for (int64_t i = 0; i < count; i++) {
    double x = is_float ? (double)get(call->dtype, a, i) : 0;
    if (!is_float)
      set_bits(call->dtype, a, i, get_bits(call->dtype, a, i) | 1);
    else if (call->combine == COMBINE_SUM)
      set(call->dtype, a, i, round(x / 100));
    else if (call->combine == COMBINE_PROD)
      set(call->dtype, a, i, 1 + x / 1e5);
    else if (i > count / 2 && i % 997 == 0)
      set_by_pattern(SIGNED_ZEROS, call->dtype, a, i);
    else if (i < count / 4)
      set(call->dtype, a, i, x * 0);
  }
  return a;
}

static void check_scan(routine_call call) {
  int64_t count = call.outer * call.length * call.inner, size = dtype_size(call.dtype);
  char *a = make_scan_input(&call, count), *expected = test_malloc((size_t)(count * size));
  for (int64_t i = 0; i < count; i++) {
    if (i / call.inner % call.length)
      combine(&call, expected, i, expected, i - call.inner, a, i);
    else
      set_bits(call.dtype, expected, i, get_bits(call.dtype, a, i));
  }
  expect(&call, a, NULL, NULL, expected, count * size);
  test_free(a), test_free(expected);
}

static void scans_match_a_plain_loop(void **state) {
  (void)state;
  static const int64_t shapes[][3] = {{1, 1, 1},      {3, 5, 2},      {2, 1025, 1},
                                      {1, 2, 2500},   {1, 230001, 1}, {20000, 8, 1},
                                      {2, 113000, 2}, {1, 1100, 150}};
  for (size_t i = 0; i < COUNT_OF(shapes); i++)
    for (size_t j = 0; j < COUNT_OF(dtypes) * COMBINE_COUNT; j++)
      check_scan((routine_call){ROUTINE_SCAN, dtypes[j / COMBINE_COUNT], shapes[i][0], shapes[i][1],
                                shapes[i][2], .combine = (combination)(j % COMBINE_COUNT)});
}

static void float_sums_are_accurate_rising_and_the_same_for_any_team(void **state) {
  (void)state;
  for (int i = 0; i < 4; i++) {
    routine_call call = {ROUTINE_SCAN, i % 2 ? DTYPE_FLOAT32 : DTYPE_FLOAT64, 1, 400000, 1 + i / 2};
    int64_t count = call.length * call.inner;
    void *a = make(CONSTANT, call.dtype, count), *out = make(CONSTANT, call.dtype, count);
    for (int64_t j = 0; j < count; j++)
      set(call.dtype, a, j, random_fraction() * (j % 7 ? 1e-12 : 1));
    run(devices[0], &call, a, NULL, out);
    long double total = 0;
    for (int64_t j = 0; j < count; j += call.inner) {
      total += get(call.dtype, a, j);
      assert_true(fabsl(get(call.dtype, out, j) - total) <= total * (i % 2 ? 0x1.01p-24 : 1e-13));
      assert_true(!j || get(call.dtype, out, j) >= get(call.dtype, out, j - call.inner));
    }
    expect(&call, a, NULL, NULL, out, count * dtype_size(call.dtype));
    test_free(a), test_free(out);
  }
}

static void check_nonzero(int64_t length, double density) {
  uint8_t *a = test_malloc((size_t)length);
  int64_t *expected = test_calloc((size_t)length + 3, sizeof *expected), found = 0;
  for (int64_t i = 0; i < length; i++) {
    a[i] = random_fraction() < density ? (uint8_t)(1 + random_bits() % 255) : 0;
    if (a[i]) expected[found++] = i;
  }
  const int64_t counts[] = {MAX(found, 1), found / 2 + 1, found + 3};
  for (size_t i = 0; i < COUNT_OF(counts); i++)
    expect(&(routine_call){ROUTINE_NONZERO, DTYPE_BOOL, .length = length, .count = counts[i]}, a,
           NULL, NULL, expected, counts[i] * 8);
  test_free(a), test_free(expected);
}

static void nonzero_lists_exactly_as_many_as_asked(void **state) {
  (void)state;
  static const int64_t lengths[] = {1, 31, 32, 1000, 800003};
  static const double densities[] = {0, 0.001, 0.5, 1};
  for (size_t i = 0; i < COUNT_OF(lengths); i++)
    for (size_t j = 0; j < COUNT_OF(densities); j++) check_nonzero(lengths[i], densities[j]);
}

static void check_accumulate(routine_call call) {
  int64_t count = call.outer * call.inner,
          values = call.has_one_value ? 1 : call.length * call.inner;
  bool is_float = dtype_is_float(call.dtype);
  char *a = make(is_float ? BELL : ANY_BITS, call.dtype, values),
       *start = make(BELL, call.dtype, count);
  for (int64_t i = 5; is_float && call.combine != COMBINE_SUM && i < values; i += 997)
    set_by_pattern(SIGNED_ZEROS, call.dtype, a, i);
  char *places = make(CONSTANT, call.position_dtype, call.length),
       *expected = make(CONSTANT, call.dtype, count);
  memcpy(expected, start, (size_t)(count * dtype_size(call.dtype)));
  for (int64_t i = 0; i < call.length; i++) {
    int64_t place = (int64_t)(random_bits() % (uint64_t)call.outer);
    set(call.position_dtype, places, i, (double)place);
    for (int64_t j = 0, at = place * call.inner; j < call.inner; j++, at++)
      combine(&call, expected, at, expected, at, a, call.has_one_value ? 0 : i * call.inner + j);
  }
  expect(&call, a, places, start, expected, count * dtype_size(call.dtype));
  test_free(a), test_free(start), test_free(places), test_free(expected);
}

static void accumulations_combine_in_order(void **state) {
  (void)state;
  static const int64_t shapes[][3] = {{1, 1, 1},           {4, 30, 3},     {1000, 160000, 1},
                                      {270000, 300001, 1}, {10, 2500, 64}, {900, 5000, 64},
                                      {50, 120, 1300}};
  static const combination combinations[] = {COMBINE_SUM, COMBINE_MIN, COMBINE_MAX};
  for (size_t i = 0; i < COUNT_OF(shapes); i++)
    for (size_t j = 0; j < COUNT_OF(dtypes) * 3; j++)
      check_accumulate((routine_call){
          ROUTINE_ACCUMULATE, dtypes[j / 3], shapes[i][0], shapes[i][1], shapes[i][2],
          .combine = combinations[j % 3], .has_one_value = (i + j) % 4 == 0,
          .position_dtype = (i + j / 3) % 2 ? DTYPE_INT32 : DTYPE_INT64});
}

// The arrays are NULL, so the refusal must come before any of them is touched.
static void a_lack_of_scratch_memory_is_an_error(void **state) {
  (void)state;
  int64_t huge = (int64_t)machine_memory();
  const routine_call calls[] = {{ROUTINE_SORT, DTYPE_FLOAT64, 1, huge},
                                {ROUTINE_ARGSORT, DTYPE_INT32, 1, huge},
                                {ROUTINE_SCAN, DTYPE_INT64, 1, huge << 12, 1},
                                {ROUTINE_ACCUMULATE, DTYPE_INT64, huge, huge << 8, 1}};
  for (size_t i = 0; i < COUNT_OF(calls); i++) {
    error_info error;
    assert_false(cpu_backend.routine(devices[2], &calls[i], NULL, NULL, NULL, &error));
    assert_int_equal(error.code, ERROR_MEMORY);
  }
}

static int open_devices(void **state) {
  (void)state;
  for (size_t i = 0; i < COUNT_OF(setups); i++) {
    error_info error;
    setenv("NEAP_CPU", setups[i].isa, 1);
    devices[i] = cpu_backend.open(
        &(backend_host){setups[i].threads, .pool_memory = true, .counters = &counters}, 0, &error);
    if (!devices[i]) return 1;
  }
  return 0;
}

static int close_devices(void **state) {
  (void)state;
  for (size_t i = 0; i < COUNT_OF(devices); i++)
    if (devices[i]) cpu_backend.close(devices[i]);
  return 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(short_rows_sort_stably),
      cmocka_unit_test(long_rows_sort_stably),
      cmocka_unit_test(scans_match_a_plain_loop),
      cmocka_unit_test(float_sums_are_accurate_rising_and_the_same_for_any_team),
      cmocka_unit_test(nonzero_lists_exactly_as_many_as_asked),
      cmocka_unit_test(accumulations_combine_in_order),
      cmocka_unit_test(a_lack_of_scratch_memory_is_an_error),
  };
  return cmocka_run_group_tests(tests, open_devices, close_devices);
}
