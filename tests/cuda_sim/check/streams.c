// Copies, events and matrix products happen when, and only when, something waits for them.
#include "check.h"

#include <cublas_v2.h>
#include <pthread.h>

static cudaStream_t new_stream(void) {
  cudaStream_t stream;
  SUCCEEDS(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

static int *new_pinned(int value) {
  int *pinned;
  SUCCEEDS(cudaHostAlloc((void **)&pinned, sizeof *pinned, 0));
  *pinned = value;
  return pinned;
}

static void copy(void *to, const void *from, cudaStream_t stream) {
  SUCCEEDS(cudaMemcpyAsync(to, from, sizeof(int), cudaMemcpyDefault, stream));
}

TEST(pinned_memory_is_touched_late_and_pageable_at_once) {
  cudaStream_t stream = new_stream();
  int *memory = on_device(NULL, 8), *in = new_pinned(1), *out = new_pinned(0), pageable = 1;
  copy(memory, in, stream);
  copy(memory + 1, &pageable, stream);
  copy(out, memory, stream);
  *in = pageable = 2;
  assert_int_equal(*out, 0);
  copy(&pageable, memory + 1, stream);
  assert_true(*out == 2 && pageable == 1);
}

TEST(streams_are_ordered_only_by_events) {
  cudaStream_t writer = new_stream();
  cudaEvent_t written;
  int *memory = on_device(NULL, 4), *later = new_pinned(0), got;
  SUCCEEDS(cudaEventCreateWithFlags(&written, cudaEventDisableTiming));
  copy(memory, &(int){7}, writer);
  SUCCEEDS(cudaEventRecord(written, writer));
  copy(later, memory, writer);

  SUCCEEDS(cudaSetDevice(1));
  cudaStream_t reader = new_stream();
  int *peer = on_device(NULL, 4);
  assert_int_equal(cudaEventRecord(written, reader), cudaErrorInvalidResourceHandle);
  for (int waits = 0; waits < 2; waits++) {
    if (waits) SUCCEEDS(cudaStreamWaitEvent(reader, written, 0));
    SUCCEEDS(cudaMemcpyPeerAsync(peer, 1, memory, 0, 4, reader));
    copy(&got, peer, reader);
    assert_int_equal(got == 7, waits);
  }
  SUCCEEDS(cudaSetDevice(0));
  SUCCEEDS(cudaEventQuery(written));
  assert_int_equal(*later, 0);
  int queries = 0;
  while (cudaStreamQuery(writer) == cudaErrorNotReady) queries++;
  assert_true(queries > 0 && *later == 7);
}

TEST(events_time_finished_work) {
  cudaEvent_t events[2];
  float milliseconds;
  for (int i = 0; i < 2; i++) {
    SUCCEEDS(cudaEventCreate(&events[i]));
    SUCCEEDS(cudaEventRecord(events[i], NULL));
  }
  assert_int_equal(cudaEventElapsedTime(&milliseconds, events[0], events[1]), cudaErrorNotReady);
  SUCCEEDS(cudaEventSynchronize(events[1]));
  SUCCEEDS(cudaEventElapsedTime(&milliseconds, events[0], events[1]));
  assert_true(milliseconds >= 0);
  SUCCEEDS(cudaEventDestroy(events[0]));
  assert_int_equal(cudaEventQuery(events[0]), cudaErrorInvalidResourceHandle);
}

TEST(copies_keep_their_pitches_and_bounds) {
  char *memory = on_device(NULL, 8), got[9] = "";
  SUCCEEDS(cudaMemsetAsync(memory, '.', 8, NULL));
  SUCCEEDS(cudaMemcpy2DAsync(memory, 3, "ab--cd--ef", 4, 2, 3, cudaMemcpyHostToDevice, NULL));
  download(got, memory, 8);
  assert_string_equal(got, "ab.cd.ef");
  assert_int_equal(cudaMemcpy2DAsync(memory, 1, got, 2, 2, 2, cudaMemcpyHostToDevice, NULL),
                   cudaErrorInvalidPitchValue);
  assert_int_equal(cudaMemcpyAsync(memory, got, 9, cudaMemcpyHostToDevice, NULL),
                   cudaErrorInvalidValue);
  assert_int_equal(cudaMemcpyAsync(memory, got, 8, cudaMemcpyDeviceToHost, NULL),
                   cudaErrorInvalidValue);
  SUCCEEDS(cudaFree(memory));
  assert_int_equal(cudaFree(memory), cudaErrorInvalidValue);
}

static void *make_round_trips(void *wrong) {
  cudaStream_t stream = new_stream();
  for (int i = 0; i < 2000; i++) {
    int *memory = on_device(NULL, 4), got;
    copy(memory, &i, stream);
    copy(&got, memory, stream);
    *(int *)wrong += got != i || cudaFree(memory);
  }
  return NULL;
}

TEST(threads_may_call_at_once) {
  pthread_t threads[4];
  int wrong[4] = {0};
  for (int i = 0; i < 4; i++)
    SUCCEEDS(pthread_create(&threads[i], NULL, make_round_trips, &wrong[i]));
  for (int i = 0; i < 4; i++) SUCCEEDS(pthread_join(threads[i], NULL));
  assert_memory_equal(wrong, (int[4]){0}, sizeof wrong);
}

#define GEMM(bits, on_a, on_b, m, n, k, alpha, a, lda, b, ldb, stride_b, beta, c, stride_c,    \
             batches)                                                                          \
  cublasGemmStridedBatchedEx_64(handle, CUBLAS_OP_##on_a, CUBLAS_OP_##on_b, m, n, k, alpha, a, \
                                CUDA_R_##bits##F, lda, 0, b, CUDA_R_##bits##F, ldb, stride_b,  \
                                beta, c, CUDA_R_##bits##F, m, stride_c, batches,               \
                                CUBLAS_COMPUTE_##bits##F, CUBLAS_GEMM_DEFAULT)

// Last, since it leaves the device faulted.
TEST(products_are_column_major_and_checked) {
  const float a[] = {1, 2, 3, 4, 5, 6}, b[] = {1, 0, 2, -1, 0, 1, 1}, one = 1, zero = 0;
  float *in_a = on_device(a, sizeof a), *in_b = on_device(b, sizeof b), *out = on_device(NULL, 16),
        got[4];
  cublasHandle_t handle;
  SUCCEEDS(cudaSetDevice(0));
  SUCCEEDS(cublasCreate(&handle));
  SUCCEEDS(GEMM(32, N, N, 2, 1, 3, &one, in_a, 2, in_b, 3, 4, &zero, out, 2, 2));
  download(got, out, sizeof got);
  assert_memory_equal(got, ((float[]){11, 14, 8, 10}), sizeof got);

  double *square = on_device((double[]){1, 2, 3, 4}, 32),
         *sums = on_device((double[]){1, 1, 1, 1}, 32);
  double wide[4], two = 2;
  SUCCEEDS(GEMM(64, T, T, 2, 2, 2, &two, square, 2, square, 2, 0, &two, sums, 0, 1));
  download(wide, sums, sizeof wide);
  assert_memory_equal(wide, ((double[]){16, 32, 22, 46}), sizeof wide);

  for (int leading = 2; leading <= 4; leading += 2)
    assert_int_equal(GEMM(32, T, N, 2, 1, 3, &one, in_a, leading, in_b, 3, 0, &zero, out, 0, 1),
                     leading < 3 ? CUBLAS_STATUS_INVALID_VALUE : CUBLAS_STATUS_SUCCESS);
  SUCCEEDS(cublasDestroy(handle));
  assert_int_equal(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(pinned_memory_is_touched_late_and_pageable_at_once),
      cmocka_unit_test(streams_are_ordered_only_by_events),
      cmocka_unit_test(events_time_finished_work),
      cmocka_unit_test(copies_keep_their_pitches_and_bounds),
      cmocka_unit_test(threads_may_call_at_once),
      cmocka_unit_test(products_are_column_major_and_checked),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
