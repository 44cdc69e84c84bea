// Matrix products by OpenBLAS.
#include "backends/cpu/library_module.h"
#include "backends/cpu/modules/openblas.h"
#include "backends/module.h"
#include "base/memory.h"
#include "compiler/scalar.h"

#include <limits.h>

typedef struct {
  __typeof__(cblas_sdot) *sdot;
  __typeof__(cblas_ddot) *ddot;
  __typeof__(cblas_sgemv) *sgemv;
  __typeof__(cblas_dgemv) *dgemv;
  __typeof__(cblas_sgemm) *sgemm;
  __typeof__(cblas_dgemm) *dgemm;
} blas;

static bool load(blas *blas, error_info *error) {
  void *library = openblas_load(error);
  if (!library) return false;
  *blas = (__typeof__(*blas)){FIND(library, cblas_sdot),  FIND(library, cblas_ddot),
                              FIND(library, cblas_sgemv), FIND(library, cblas_dgemv),
                              FIND(library, cblas_sgemm), FIND(library, cblas_dgemm)};
  if (blas->sdot && blas->ddot && blas->sgemv && blas->dgemv && blas->sgemm && blas->dgemm)
    return true;
  return error_set(error, ERROR_SYSTEM, "%s lacks the CBLAS interface", NEAP_OPENBLAS_PATH);
}

static void *open_blas(error_info *error) {
  blas *blas = memory_allocate(sizeof *blas);
  if (blas ? load(blas, error) : error_no_memory(error)) return blas;
  memory_free(blas);
  return NULL;
}

static int64_t row_step(matrix matrix) { return matrix.by_columns ? 1 : matrix.stride; }
static int64_t column_step(matrix matrix) { return matrix.by_columns ? matrix.stride : 1; }
static matrix transposed(matrix m) { return (matrix){m.data, !m.by_columns, m.stride}; }
static CBLAS_TRANSPOSE layout(matrix m) { return m.by_columns ? CblasTrans : CblasNoTrans; }

// BLAS counts in `int`.
static bool fits_blas(const matrix_product *p) {
  int64_t largest_size = MAX(p->m, MAX(p->n, p->k));
  int64_t largest_stride = MAX(p->out_stride, MAX(p->a.stride, p->b.stride));
  return MAX(largest_size, largest_stride) <= INT_MAX;
}

static double element(dtype type, matrix matrix, int64_t row, int64_t column) {
  int64_t at = row * row_step(matrix) + column * column_step(matrix);
  return type == DTYPE_FLOAT32 ? ((const float *)matrix.data)[at]
                               : ((const double *)matrix.data)[at];
}

// A matrix with a side that long is thin, so a plain loop loses little.
static void multiply_plainly(const matrix_product *p) {
  for (int64_t row = 0; row < p->m; row++)
    for (int64_t column = 0; column < p->n; column++) {
      double sum = 0;
      for (int64_t i = 0; i < p->k; i++)
        sum += element(p->dtype, p->a, row, i) * element(p->dtype, p->b, i, column);
      scalar_store(p->dtype, p->out, row * p->out_stride + column,
                   scalar_from_double(p->dtype, sum));
    }
}

#define CALL(blas, type, name, ...) \
  ((type) == DTYPE_FLOAT32 ? (blas)->s##name(__VA_ARGS__) : (blas)->d##name(__VA_ARGS__))

static void multiply_vectors(const blas *blas, const matrix_product *p) {
  double sum = CALL(blas, p->dtype, dot, (int)p->k, p->a.data, (int)column_step(p->a), p->b.data,
                    (int)row_step(p->b));
  scalar_store(p->dtype, p->out, 0, scalar_from_double(p->dtype, sum));
}

// out[rows] = a[rows, p->k] x column[p->k]
static void multiply_vector(const blas *blas, const matrix_product *p, matrix a, int64_t rows,
                            matrix column, int64_t out_step) {
  // Some versions multiply what was there by 0, which keeps a NaN.
  for (int64_t row = 0; row < rows; row++) scalar_store(p->dtype, p->out, row * out_step, 0);
  CALL(blas, p->dtype, gemv, a.by_columns ? CblasColMajor : CblasRowMajor, CblasNoTrans, (int)rows,
       (int)p->k, 1, a.data, (int)a.stride, column.data, (int)row_step(column), 1, p->out,
       (int)out_step);
}

static bool multiply(const void *state, const matrix_product *p) {
  const blas *blas = state;
  if (!fits_blas(p))
    multiply_plainly(p);
  else if (p->m == 1 && p->n == 1)
    multiply_vectors(blas, p);
  else if (p->n == 1)
    multiply_vector(blas, p, p->a, p->m, p->b, p->out_stride);
  else if (p->m == 1)
    multiply_vector(blas, p, transposed(p->b), p->n, transposed(p->a), 1);
  else
    CALL(blas, p->dtype, gemm, CblasRowMajor, layout(p->a), layout(p->b), (int)p->m, (int)p->n,
         (int)p->k, 1, p->a.data, (int)p->a.stride, p->b.data, (int)p->b.stride, 0, p->out,
         (int)p->out_stride);
  return true;
}

MODULE_EXPORT const library_module neap_module = {.most_threads = OPENBLAS_MOST_THREADS,
                                                  .open = open_blas,
                                                  .close = memory_free,
                                                  .multiply = multiply};
