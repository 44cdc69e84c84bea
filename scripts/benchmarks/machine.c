// What this machine allows a hand-written loop: prints names and figures, for machine.py.
#include "scripts/benchmarks/median.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#define STREAM(to, value) _mm512_stream_ps((float *)(to), value)
#elif defined(__AVX__)
#define VECTOR_BYTES 32
#define STREAM(to, value) _mm256_stream_ps((float *)(to), value)
#else
#define VECTOR_BYTES 16
#define STREAM(to, value) (*(to) = (value))
#endif

typedef float vector __attribute__((vector_size(VECTOR_BYTES)));

enum {
  LANES = VECTOR_BYTES / sizeof(float),
  ARRAY_BYTES = sizeof(float) << 24, // as the workload `chain` has
  VECTORS = ARRAY_BYTES / VECTOR_BYTES,
  ARRAYS = 5,
  HUGE_PAGE = 2 << 20,
  CHAINS = 12, // of multiply-adds, to hide their latency
  ROUNDS = 1 << 22,
  RUNS = 31,
};

static vector *arrays[ARRAYS];
static volatile float sink;

static void chain(int threads) {
  const vector *a = arrays[0], *b = arrays[1], *c = arrays[2], *d = arrays[3];
#pragma omp parallel for num_threads(threads)
  for (int i = 0; i < VECTORS; i++) STREAM(arrays[4] + i, 2.5F * a[i] + b[i] * c[i] - d[i] / 3);
}

static void multiply_add(int threads) {
#pragma omp parallel num_threads(threads)
  {
    vector x[CHAINS], scale = arrays[0][0], shift = arrays[1][0];
    for (int i = 0; i < CHAINS; i++) x[i] = arrays[2][i];
    for (int round = 0; round < ROUNDS; round++) {
#pragma GCC unroll CHAINS
      for (int i = 0; i < CHAINS; i++) x[i] = x[i] * scale + shift;
    }
    for (int i = 1; i < CHAINS; i++) x[0] += x[i];
    sink = x[0][0];
  }
}

static double median_seconds(void (*loop)(int threads), int threads) {
  double times[RUNS];
  for (int i = 0; i < RUNS; i++) {
    double start = omp_get_wtime();
    loop(threads);
    times[i] = omp_get_wtime() - start;
  }
  return median(times, RUNS);
}

int main(void) {
  for (int i = 0; i < ARRAYS; i++) {
    arrays[i] = aligned_alloc(HUGE_PAGE, ARRAY_BYTES + HUGE_PAGE);
    if (!arrays[i]) return 1;
    madvise(arrays[i], ARRAY_BYTES + HUGE_PAGE, MADV_HUGEPAGE);
    arrays[i] += 37 * i; // so that they do not compete for the same sets of the cache
    for (int at = 0; at < VECTORS; at++) arrays[i][at] = (vector){0} + 0.5F;
  }
  int threads = omp_get_max_threads();
  double seconds = median_seconds(chain, threads);
  printf("chain %g\nbandwidth %g\n", seconds, (double)ARRAYS * ARRAY_BYTES / seconds);
  printf("peak %g\n",
         2.0 * LANES * CHAINS * ROUNDS * threads / median_seconds(multiply_add, threads));
  printf("scaling %g\n", 2 * median_seconds(multiply_add, 1) / median_seconds(multiply_add, 2));
  return 0;
}
