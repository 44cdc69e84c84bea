// The CUDA backend below its kernel generator: memory, copies, products, compiled code and errors.
#include "backends/cuda/gpu.h"
#include "backends/cuda_loader.h"
#include "tests/scratch.h"

#include <sys/wait.h>

enum { SKIPPED = 77 };

#if NEAP_HAS_CUDA

#define MEGABYTES(n) ((size_t)(n) << 20)
#define assert_done(call)                       \
  do {                                          \
    if (!(call)) fail_msg("%s", error.message); \
  } while (0)

static const backend *cuda;
static device *first; // cuda:0, opened for each test
static error_info error;
static backend_counters counters;
static uint64_t seed;

// A disk cache with room for one entry.
static struct {
  digest key;
  text bytes;
} stored;

static void *cache_load(void *cache, digest key, size_t *size) {
  (void)cache;
  *size = stored.bytes.length;
  if (!*size || memcmp(&key, &stored.key, sizeof key) != 0) return NULL;
  return memcpy(memory_allocate(*size), stored.bytes.data, *size);
}

static void cache_store(void *cache, digest key, const void *bytes, size_t size) {
  (void)cache;
  stored.key = key;
  text_free(&stored.bytes);
  text_append(&stored.bytes, bytes, size);
}

static device *open_gpu(int number, bool pooled) {
  backend_host host = {1, JIT_AUTO, pooled, &counters, NULL, cache_load, cache_store};
  return cuda->open(&host, number, &error);
}

static void reopen(bool pooled) {
  cuda->close(first);
  assert_done(first = open_gpu(0, pooled));
}

static int64_t below(int64_t limit) {
  seed = hash_mix(seed, 1);
  return (int64_t)((seed >> 8) % (uint64_t)limit);
}

static char *noise(size_t bytes) {
  uint64_t *words = memory_allocate(bytes + sizeof *words);
  for (size_t i = 0; i <= bytes / sizeof *words; i++) words[i] = seed = hash_mix(seed, 1);
  return (char *)words;
}

static void *allocate(device *d, size_t bytes) {
  void *block = cuda->allocate(d, bytes, &error);
  assert_done(block);
  return block;
}

static void *upload(device *d, const void *from, size_t bytes) {
  void *block = allocate(d, bytes);
  assert_done(cuda->transfer(d, block, NULL, from, bytes, &error));
  return block;
}

// Releases the block too.
static void *download(device *d, void *block, size_t bytes) {
  void *copy = memory_allocate(bytes);
  assert_done(cuda->transfer(NULL, copy, d, block, bytes, &error));
  cuda->release(d, block, bytes);
  return copy;
}

static void expect(device *d, void *block, const void *expected, size_t bytes) {
  void *found = download(d, block, bytes);
  assert_true(memcmp(found, expected, bytes) == 0);
  memory_free(found);
}

TEST(a_missing_device_is_named) {
  assert_string_equal(first->name, "cuda:0");
  assert_null(open_gpu(1000, true));
  assert_contains(error.message, "there is no cuda:1000");
}

TEST(bytes_come_back_as_they_were_when_sent) {
  const size_t sizes[] = {1, 257, MEGABYTES(4), MEGABYTES(4) + 1};
  for (size_t i = 0; i < COUNT_OF(sizes); i++) {
    char *data = noise(sizes[i]), *sent = memcpy(memory_allocate(sizes[i]), data, sizes[i]);
    void *block = upload(first, sent, sizes[i]);
    memset(sent, 0, sizes[i]);
    expect(first, block, data, sizes[i]);
    memory_free(data), memory_free(sent);
  }
}

TEST(only_a_read_waits) {
  void *block = upload(first, "abc", 3);
  assert_int_equal(counters.syncs, 0);
  assert_true(first->finished < first->queued);
  expect(first, block, "abc", 3);
  assert_done(cuda->wait(first, &error));
  assert_int_equal(counters.syncs, 1);
  assert_int_equal(first->finished, first->queued);
}

TEST(uploads_survive_laps_of_the_staging_ring) {
  void *blocks[40];
  size_t bytes = MEGABYTES(1) + 1;
  char *data = noise(bytes + COUNT_OF(blocks));
  for (size_t i = 0; i < COUNT_OF(blocks); i++) blocks[i] = upload(first, data + i, bytes);
  for (size_t i = 0; i < COUNT_OF(blocks); i++) expect(first, blocks[i], data + i, bytes);
  memory_free(data);
}

TEST(a_peer_copy_is_ordered_on_both_sides_without_a_wait) {
  device *second = open_gpu(cuda->count(&error) - 1, true);
  assert_done(second);
  for (int order = 0; order < 2; order++) {
    uint64_t syncs = counters.syncs;
    void *source = upload(first, "old", 4), *target = allocate(second, 4);
    assert_done(cuda->transfer(second, target, first, source, 4, &error));
    cuda->release(first, source, 4);
    assert_ptr_equal(upload(first, "new", 4), source);
    assert_int_equal(counters.syncs, syncs);
    if (order == 0) expect(first, source, "new", 4);
    expect(second, target, "old", 4);
    if (order == 1) expect(first, source, "new", 4);
  }
  cuda->close(second);
}

TEST(a_copy_covers_its_box_and_stays_within_its_span) {
  reopen(false);
  for (int round = 0; round < 200; round++) {
    copy_box box = {1 << below(4), {(int)below(4)}};
    int64_t count = 1;
    for (int i = box.sizes.rank - 1; i >= 0; i--) {
      int64_t whole = 1 + below(i == box.sizes.rank - 1 ? 400 : 12), start = below(whole);
      box.sizes.sizes[i] = below(2) ? below(whole - start + 1) : 1;
      box.strides[i] = count;
      box.offset += start * count;
      count *= whole;
    }
    size_t size = (size_t)box.element_size, bytes = (size_t)count * size, end = 0;
    char *from = noise(bytes), *old = noise(bytes);
    void *source = upload(first, from, bytes), *target = upload(first, old, bytes);
    assert_done(cuda->copy(first, target, source, &box, 1, &error));
    cuda->release(first, source, bytes);
    char *found = download(first, target, bytes);
    for (int64_t i = 0; i < shape_count(&box.sizes); i++) {
      int64_t at = box.offset, rest = i;
      for (int axis = box.sizes.rank - 1; axis >= 0; rest /= box.sizes.sizes[axis--])
        at += rest % box.sizes.sizes[axis] * box.strides[axis];
      assert_memory_equal(found + at * size, from + at * size, size);
      end = (at + 1) * size;
    }
    assert_memory_equal(found, old, box.offset * size);
    assert_memory_equal(found + end, old + end, bytes - end);
    memory_free(from), memory_free(old), memory_free(found);
  }
}

TEST(blocks_are_aligned_and_used_again) {
  for (size_t bytes = 0; bytes < MEGABYTES(100); bytes = bytes * 3 + 1) {
    char *block = allocate(first, bytes), *other = allocate(first, bytes);
    assert_int_equal((uintptr_t)block % 256, 0);
    assert_ptr_not_equal(block, other);
    cuda->release(first, block, bytes);
    size_t more = round_up(bytes, 256);
    assert_ptr_equal(allocate(first, more), block);
    if (more) assert_done(cuda->transfer(first, block + more - 1, NULL, "x", 1, &error));
    cuda->release(first, block, more);
    cuda->release(first, other, bytes);
  }
  assert_int_equal(counters.syncs, 0);
}

TEST(a_full_device_gives_up_its_idle_blocks_before_failing) {
  assert_null(cuda->allocate(first, SIZE_MAX, &error));
  assert_null(cuda->allocate(first, (size_t)1 << 46, &error));
  assert_int_equal(error.code, ERROR_MEMORY);
  const char start[] = "cuda:0 is out of memory: 70368744177664 bytes were asked for, and ";
  assert_contains(error.message, start);
  size_t free_bytes = strtoull(error.message + strlen(start), NULL, 10);
  for (size_t tenths = 5; tenths <= 6; tenths++) {
    size_t bytes = free_bytes / 10 * tenths;
    cuda->release(first, allocate(first, bytes), bytes);
  }
}

typedef struct {
  void *on_host, *on_device;
  size_t bytes;
} factor;

// Small whole numbers, so that any order of summation is exact, in a layout chosen at random.
static factor make_factor(const matmul_call *call, matmul_operand *operand, int64_t rows,
                          int64_t columns) {
  bool by_rows = below(3);
  int64_t line = MAX(1, by_rows ? columns : rows) + !below(3);
  *operand =
      (matmul_operand){.row_stride = by_rows ? line : 1, .column_stride = by_rows ? 1 : line};
  int64_t span = line * MAX(1, by_rows ? rows : columns);
  for (int i = call->batch.rank - 1; i >= 0; i--) {
    if (!below(3)) continue;
    operand->batch_strides[i] = span + !below(4);
    span = operand->batch_strides[i] * call->batch.sizes[i];
  }
  factor made = {.bytes = (size_t)(span * dtype_size(call->dtype))};
  made.on_host = memory_allocate(made.bytes);
  for (int64_t i = 0; i < span; i++)
    scalar_store(call->dtype, made.on_host, i, scalar_from_integer(call->dtype, below(19) - 9));
  made.on_device = upload(first, made.on_host, made.bytes);
  return made;
}

static double entry(const matmul_call *call, const matmul_operand *operand, const void *data,
                    int64_t matrix, int64_t row, int64_t column) {
  int64_t at = row * operand->row_stride + column * operand->column_stride;
  for (int i = call->batch.rank - 1; i >= 0; matrix /= call->batch.sizes[i--])
    at += matrix % call->batch.sizes[i] * operand->batch_strides[i];
  return scalar_to_double(call->dtype, scalar_load(call->dtype, data, at));
}

TEST(products_agree_with_a_plain_loop_in_every_layout) {
  reopen(false);
  for (int round = 0; round < 500; round++) {
    matmul_call call = {round % 2 ? DTYPE_FLOAT32 : DTYPE_FLOAT64, {(int)below(4)}};
    call.m = 1 + below(4), call.n = 1 + below(4), call.k = below(6);
    for (int i = 0; i < call.batch.rank; i++) call.batch.sizes[i] = 1 + below(3);
    factor a = make_factor(&call, &call.a, call.m, call.k);
    factor b = make_factor(&call, &call.b, call.k, call.n);
    int64_t count = shape_count(&call.batch) * call.m * call.n;
    size_t bytes = (size_t)(count * dtype_size(call.dtype));
    void *nans = memset(memory_allocate(bytes), 0xff, bytes), *out = upload(first, nans, bytes);
    assert_done(cuda->matmul(first, &call, a.on_device, b.on_device, out, &error));
    cuda->release(first, a.on_device, a.bytes);
    cuda->release(first, b.on_device, b.bytes);
    void *found = download(first, out, bytes);
    for (int64_t i = 0; i < count; i++) {
      int64_t matrix = i / call.n / call.m;
      double sum = 0;
      for (int64_t j = 0; j < call.k; j++)
        sum += entry(&call, &call.a, a.on_host, matrix, i / call.n % call.m, j) *
               entry(&call, &call.b, b.on_host, matrix, j, i % call.n);
      assert_true(scalar_to_double(call.dtype, scalar_load(call.dtype, found, i)) == sum);
    }
    memory_free(a.on_host), memory_free(b.on_host), memory_free(nans), memory_free(found);
  }
}

// The table offers only generated kernels, so the tests of code call gpu.h with their own.
static gpu_code *acquire(const char *body) {
  char source[256];
  int length = snprintf(source, sizeof source,
                        "extern \"C\" __global__ void " KERNEL_NAME "(int *p) { %s; }", body);
  return gpu_code_acquire((gpu *)first, source, (size_t)length, &error);
}

static void run(const char *body, void *argument) {
  gpu_code *code = acquire(body);
  assert_done(code);
  assert_done(gpu_queue_kernel((gpu *)first, code, &(gpu_launch_call){1, 1, 0, &argument}, &error));
  gpu_code_release((gpu *)first, code);
}

static void increment(uint64_t compiles, uint64_t cache_hits) {
  void *block = upload(first, &(int){41}, sizeof(int));
  run("++*p", block);
  expect(first, block, &(int){42}, sizeof(int));
  assert_int_equal(counters.compiles, compiles);
  assert_int_equal(counters.cache_hits, cache_hits);
}

TEST(code_comes_from_memory_then_disk_then_the_compiler) {
  increment(1, 0);
  increment(1, 0);
  reopen(true);
  increment(1, 1);
  reopen(true);
  cache_store(NULL, stored.key, "damaged", sizeof "damaged");
  increment(2, 1);
  reopen(true);
  increment(2, 2);
  assert_int_equal(counters.kernels, 5);
}

TEST(a_failed_compile_gives_its_log_and_leaves_its_source) {
  setenv("NEAP_CUDA_DUMP", "dump", 1);
  gpu_code *code = acquire("*p = undeclared_name");
  unsetenv("NEAP_CUDA_DUMP");
  assert_null(code);
  assert_contains(error.message, "\"undeclared_name\" is undefined");
  assert_int_equal(count_files("dump/*.cu"), 1);
  increment(1, 0);
}

TEST(a_kernel_can_write_a_status_word) {
  status_word *words = cuda->allocate_statuses(first, 2, &error);
  assert_done(words);
  run("*p = 1", &words[1].failed);
  cuda->poll(first);
  assert_int_equal(counters.syncs, 0);
  assert_done(cuda->wait(first, &error));
  assert_true(words[1].failed && !words[0].failed);
}

TEST(a_forked_child_is_refused) {
  pid_t child = fork();
  if (child == 0) {
    bool refused = !cuda->allocate(first, 1, &error) && strstr(error.message, "after a fork");
    cuda->close(first);
    _exit(!refused || cuda->count(&error));
  }
  int status = -1;
  waitpid(child, &status, 0);
  assert_int_equal(status, 0);
}

TEST(a_fault_is_given_by_every_later_call_and_follows_a_copy) {
  device *second = open_gpu(cuda->count(&error) - 1, true);
  assert_done(second);
  void *source = allocate(first, 1), *target = allocate(second, 1);
  run("*p = 1", NULL);
  assert_false(cuda->transfer(second, target, first, source, 1, &error) &&
               cuda->wait(second, &error));
  assert_contains(error.message, "cuda:0 had a fault");
  cuda->release(first, source, 1);
  cuda->release(second, target, 1);
  cuda->close(second);
  assert_false(cuda->wait(first, &error));
  assert_contains(error.message, "cuda:0 had a fault, and is unusable until the process ends");
  error_info later;
  assert_null(cuda->allocate(first, 1, &later));
  assert_string_equal(later.message, error.message);
}

static int set_up(void **state) {
  counters = (backend_counters){0};
  first = open_gpu(0, true);
  return first ? scratch_enter(state) : -1;
}

static int tear_down(void **state) {
  if (first) cuda->close(first);
  text_free(&stored.bytes);
  return scratch_leave(state);
}

#define ON_GPU(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
  setenv("CUDA_SIM_MEMORY", "400000000", 0); // one test fills the device, which may be the stand-in
  cuda = cuda_backend(&error);
  if (!cuda || !cuda->count(&error)) {
    puts(error.message);
    return cuda ? SKIPPED : EXIT_FAILURE;
  }
  const struct CMUnitTest tests[] = {
      ON_GPU(a_missing_device_is_named),
      ON_GPU(bytes_come_back_as_they_were_when_sent),
      ON_GPU(only_a_read_waits),
      ON_GPU(uploads_survive_laps_of_the_staging_ring),
      ON_GPU(a_peer_copy_is_ordered_on_both_sides_without_a_wait),
      ON_GPU(a_copy_covers_its_box_and_stays_within_its_span),
      ON_GPU(blocks_are_aligned_and_used_again),
      ON_GPU(a_full_device_gives_up_its_idle_blocks_before_failing),
      ON_GPU(products_agree_with_a_plain_loop_in_every_layout),
      ON_GPU(code_comes_from_memory_then_disk_then_the_compiler),
      ON_GPU(a_failed_compile_gives_its_log_and_leaves_its_source),
      ON_GPU(a_kernel_can_write_a_status_word),
      ON_GPU(a_forked_child_is_refused),
      // Last, since nothing works after it.
      ON_GPU(a_fault_is_given_by_every_later_call_and_follows_a_copy),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

int main(void) {
  error_info error;
  if (cuda_backend(&error)) return EXIT_FAILURE;
  puts(error.message);
  return SKIPPED;
}

#endif
