// Matrix products agree with a plain loop, for every layout, broadcast and thread count.
#include "backends/cpu/matmul.h"
#include "backends/module.h"
#include "base/hash.h"
#include "base/memory.h"
#include "compiler/scalar.h"

#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

typedef struct {
  uint64_t seed;
  cpu_libraries *libraries;
  int failures;
} tester;

static int64_t below(tester *t, int64_t limit) {
  t->seed = hash_mix(t->seed, 1);
  return (int64_t)((t->seed >> 8) % (uint64_t)limit);
}

// Lays an operand out at random, and gives the elements that it spans.
static int64_t lay_out(tester *t, matmul_operand *operand, const shape *batch, int64_t rows,
                       int64_t columns, bool dense) {
  bool by_columns = below(t, 2);
  int64_t stride = (by_columns ? rows : columns) + (dense ? 0 : below(t, 2) * 3);
  operand->row_stride = by_columns ? 1 : stride;
  operand->column_stride = by_columns ? stride : 1;
  int64_t span = stride * (by_columns ? columns : rows);
  for (int axis = batch->rank - 1; axis >= 0; axis--) {
    bool broadcast = !dense && below(t, 3) == 0;
    operand->batch_strides[axis] = broadcast ? 0 : span;
    if (!broadcast) span *= batch->sizes[axis];
  }
  return span;
}

// Small integers, so that every order of adding is exact.
static void *make_data(tester *t, dtype type, int64_t count) {
  void *data = memory_allocate((size_t)(count * dtype_size(type)));
  for (int64_t i = 0; i < count; i++)
    scalar_store(type, data, i, scalar_from_double(type, (double)below(t, 15) - 7));
  return data;
}

static double read_at(dtype type, const void *data, int64_t index) {
  return type == DTYPE_FLOAT32 ? ((const float *)data)[index] : ((const double *)data)[index];
}

static double expected_at(const matmul_call *call, const void *a, const void *b, int64_t index) {
  int64_t in_b = index % call->n * call->b.column_stride;
  int64_t in_a = index / call->n % call->m * call->a.row_stride;
  index /= call->m * call->n;
  for (int axis = call->batch.rank - 1; axis >= 0; index /= call->batch.sizes[axis--]) {
    in_a += index % call->batch.sizes[axis] * call->a.batch_strides[axis];
    in_b += index % call->batch.sizes[axis] * call->b.batch_strides[axis];
  }
  double sum = 0;
  for (int64_t i = 0; i < call->k; i++)
    sum += read_at(call->dtype, a, in_a + i * call->a.column_stride) *
           read_at(call->dtype, b, in_b + i * call->b.row_stride);
  return sum;
}

static bool is_right(tester *t, matmul_call call, bool dense, int threads) {
  void *a = make_data(t, call.dtype, lay_out(t, &call.a, &call.batch, call.m, call.k, dense));
  void *b = make_data(t, call.dtype, lay_out(t, &call.b, &call.batch, call.k, call.n, dense));
  scalar_store(call.dtype, below(t, 2) ? a : b, 0, scalar_from_double(call.dtype, INFINITY));
  int64_t count = shape_count(&call.batch) * call.m * call.n;
  size_t bytes = (size_t)(count * dtype_size(call.dtype));
  void *out = memset(memory_allocate(bytes), 0xff, bytes); // NaNs, which must not be read
  error_info error;
  bool right = cpu_matmul(&t->libraries, threads, &call, a, b, out, &error);
  for (int64_t i = 0; right && i < count; i++) {
    double got = read_at(call.dtype, out, i), expected = expected_at(&call, a, b, i);
    right = got == expected || (isnan(got) && isnan(expected));
  }
  memory_free(a);
  memory_free(b);
  memory_free(out);
  return right;
}

static matmul_call random_call(tester *t) {
  static const int64_t sizes[] = {1, 1, 2, 3, 4, 7, 16, 17, 32, 47, 64, 65, 130, 300, 1100};
  for (;;) {
    matmul_call call = {.dtype = below(t, 3) ? DTYPE_FLOAT32 : DTYPE_FLOAT64,
                        .batch.rank = (int)below(t, 4),
                        .m = sizes[below(t, COUNT_OF(sizes))],
                        .n = sizes[below(t, COUNT_OF(sizes))],
                        .k = sizes[below(t, COUNT_OF(sizes))]};
    for (int axis = 0; axis < call.batch.rank; axis++) call.batch.sizes[axis] = sizes[below(t, 9)];
    if (shape_count(&call.batch) * (call.m + 4) * (call.n + 4) * (call.k + 4) < 5000000)
      return call;
  }
}

static void *try_random_calls(void *state) {
  tester *t = state;
  for (int i = 0; i < 250; i++) {
    matmul_call call = random_call(t);
    bool dense = below(t, 2);
    int threads = (int[]){1, 1, 2, 6}[below(t, 4)];
    if (is_right(t, call, dense, threads)) continue;
    t->failures++;
    print_error("wrong: %s %s of %d x %d x %d on %d threads\n", dtype_name(call.dtype),
                shape_text(&call.batch).text, (int)call.m, (int)call.k, (int)call.n, threads);
  }
  cpu_libraries_close(t->libraries);
  return NULL;
}

static void products_are_right_from_two_devices_at_once(void **state) {
  (void)state;
  tester first = {.seed = 1}, second = {.seed = 2};
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, try_random_calls, &second), 0);
  try_random_calls(&first);
  pthread_join(thread, NULL);
  assert_int_equal(first.failures + second.failures, 0);
}

static void one_deep_product_is_shared_along_its_inner_size(void **state) {
  (void)state;
  static const int64_t sizes[][3] = {
      {1, 4500, 391}, {4500, 1, 391}, {33, 1, 9001}, {5, 7, 20011}, {3, 1030, 391}};
  tester t = {.seed = 4};
  for (int i = 0; i < 40; i++) {
    const int64_t *size = sizes[i % COUNT_OF(sizes)];
    matmul_call call = {
        below(&t, 2) ? DTYPE_FLOAT32 : DTYPE_FLOAT64, {0}, size[0], size[1], size[2]};
    assert_true(is_right(&t, call, below(&t, 2), below(&t, 2) ? 2 : 5));
  }
  cpu_libraries_close(t.libraries);
}

static void large_products_end_in_part_of_a_tile(void **state) {
  (void)state;
  static const int64_t sizes[][3] = {{271, 485, 517}, {25, 2601, 1033}};
  tester t = {.seed = 5};
  for (int i = 0; i < 6; i++) {
    const int64_t *size = sizes[i % COUNT_OF(sizes)];
    matmul_call call = {DTYPE_FLOAT32, {0}, size[0], size[1], size[2]};
    assert_true(is_right(&t, call, false, 1 + i / 2));
  }
  cpu_libraries_close(t.libraries);
}

static void the_callers_thread_count_is_kept(void **state) {
  (void)state;
  tester t = {.seed = 3};
  omp_set_num_threads(5);
  for (dtype type = DTYPE_FLOAT32; type <= DTYPE_FLOAT64; type++) {
    assert_true(is_right(&t, (matmul_call){.dtype = type, .m = 200, .n = 64, .k = 200}, true, 2));
    assert_int_equal(omp_get_max_threads(), 5);
  }
  cpu_libraries_close(t.libraries);
}

static void a_missing_module_is_named(void **state) {
  (void)state;
  error_info error;
  assert_null(module_load("absent", &error));
  assert_int_equal(error.code, ERROR_SYSTEM);
  assert_non_null(strstr(error.message, "neap-absent.so"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(products_are_right_from_two_devices_at_once),
      cmocka_unit_test(one_deep_product_is_shared_along_its_inner_size),
      cmocka_unit_test(large_products_end_in_part_of_a_tile),
      cmocka_unit_test(the_callers_thread_count_is_kept),
      cmocka_unit_test(a_missing_module_is_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
