// A matrix times a vector, at the speed of memory.
//
// Four lines are read at a time, one from each quarter of the matrix. The prefetcher then sees four
// long streams, and delivers twice as much as it does for four neighbouring lines.
#include "backends/cpu/instruction_set.h"

enum { STRETCH = 4096 }; // of the sums that lines are added to: it stays in the nearest caches

#define LINES(name, T)                                                                        \
  static void dot_##name(const lines *l, const void *vector, void *result) {                  \
    const T *x = vector;                                                                      \
    T *out = result;                                                                          \
    int64_t quarter = l->count / 4, apart = quarter * l->stride;                              \
    for (int64_t line = 0; line < quarter; line++) {                                          \
      const T *w = (const T *)l->data + line * l->stride;                                     \
      T a = 0, b = 0, c = 0, d = 0;                                                           \
      _Pragma("omp simd reduction(+ : a, b, c, d)") for (int64_t i = 0; i < l->length; i++) { \
        a += w[i] * x[i];                                                                     \
        b += w[apart + i] * x[i];                                                             \
        c += w[2 * apart + i] * x[i];                                                         \
        d += w[3 * apart + i] * x[i];                                                         \
      }                                                                                       \
      out[line] = a;                                                                          \
      out[quarter + line] = b;                                                                \
      out[2 * quarter + line] = c;                                                            \
      out[3 * quarter + line] = d;                                                            \
    }                                                                                         \
    for (int64_t line = 4 * quarter; line < l->count; line++) {                               \
      const T *w = (const T *)l->data + line * l->stride;                                     \
      T a = 0;                                                                                \
      _Pragma("omp simd reduction(+ : a)") for (int64_t i = 0; i < l->length; i++) a +=       \
          w[i] * x[i];                                                                        \
      out[line] = a;                                                                          \
    }                                                                                         \
  }                                                                                           \
                                                                                              \
  static void combine_##name(const lines *l, const void *vector, void *result) {              \
    const T *x = vector;                                                                      \
    int64_t quarter = l->count / 4, apart = quarter * l->stride;                              \
    for (int64_t first = 0; first < l->length; first += STRETCH) {                            \
      int64_t length = MIN(STRETCH, l->length - first);                                       \
      T *out = (T *)result + first;                                                           \
      for (int64_t line = 0; line < quarter; line++) {                                        \
        const T *w = (const T *)l->data + line * l->stride + first;                           \
        T a = x[line], b = x[quarter + line], c = x[2 * quarter + line],                      \
          d = x[3 * quarter + line];                                                          \
        _Pragma("omp simd") for (int64_t i = 0; i < length; i++) out[i] +=                    \
            (a * w[i] + b * w[apart + i]) + (c * w[2 * apart + i] + d * w[3 * apart + i]);    \
      }                                                                                       \
      for (int64_t line = 4 * quarter; line < l->count; line++) {                             \
        const T *w = (const T *)l->data + line * l->stride + first, a = x[line];              \
        _Pragma("omp simd") for (int64_t i = 0; i < length; i++) out[i] += a * w[i];          \
      }                                                                                       \
    }                                                                                         \
  }

LINES(float32, float)
LINES(float64, double)

const line_routines ISA_NAME(cpu_lines) = {{dot_float32, dot_float64},
                                           {combine_float32, combine_float64}};
