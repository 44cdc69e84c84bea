// Each op on one matrix. They call what NumPy calls, and so choose the same signs.
#include "backends/cpu/modules/lapack/lapack.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

static const int query = -1; // as the size of `work`, asks for the best

void transpose(double *to, const double *from, int64_t rows, int64_t columns) {
  enum { TILE = 32 };
  for (int64_t top = 0; top < rows; top += TILE)
    for (int64_t left = 0; left < columns; left += TILE)
      for (int64_t column = left; column < MIN(left + TILE, columns); column++)
        for (int64_t row = top; row < MIN(top + TILE, rows); row++)
          to[column * rows + row] = from[row * columns + column];
}

void set_identity(double *to, int64_t size) {
  memset(to, 0, sizeof *to * (size_t)(size * size));
  for (int64_t i = 0; i < size; i++) to[i * size + i] = 1;
}

static bool has_subnormal_pivot(const workspace *w) {
  for (int64_t i = 0; i < w->n; i++)
    if (fpclassify(w->matrix[i * w->n + i]) == FP_SUBNORMAL) return true;
  return false;
}

// OpenBLAS's own LU multiplies by each pivot's reciprocal, which may overflow. LAPACK's divides
// then.
static bool decompose(workspace *w, const double *a) {
  if (w->has_lu) return true;
  int info;
  w->lapack->dgetrf(&w->n, &w->n, w->matrix, &w->n, w->integers, &info);
  if (has_subnormal_pivot(w)) {
    transpose(w->matrix, a, w->n, w->n);
    w->lapack->dgetrf2(&w->n, &w->n, w->matrix, &w->n, w->integers, &info);
  }
  w->has_lu = w->call->shares_matrix && !info;
  return !info;
}

static bool solve(workspace *w, const double *a, const double *b, double *out) {
  int sides = b ? (int)w->call->sides : w->n, info;
  if (!decompose(w, a)) return false;
  if (b)
    transpose(w->spare, b, w->n, sides);
  else
    set_identity(w->spare, w->n);
  w->lapack->dgetrs("N", &w->n, &sides, w->matrix, &w->n, w->integers, w->spare, &w->n, &info, 1);
  transpose(out, w->spare, sides, w->n);
  for (int64_t i = 0; i < w->call->size; i++) out[i] = isnan(out[i]) ? -NAN : out[i];
  return true;
}

// The exponent is kept apart, so that only the result can overflow.
static double determinant(workspace *w, const double *a) {
  if (!decompose(w, a)) return 0;
  double fraction = 1;
  int exponent = 0;
  for (int64_t i = 0; i < w->n; i++) {
    int own, carried;
    double pivot = frexp(w->matrix[i * w->n + i], &own);
    fraction = frexp(fraction * (w->integers[i] == i + 1 ? pivot : -pivot), &carried);
    exponent += own + carried;
  }
  return ldexp(fraction, exponent);
}

static bool cholesky(workspace *w, double *out) {
  int info;
  w->lapack->dpotrf("L", &w->n, w->matrix, &w->n, &info, 1);
  transpose(out, w->matrix, w->n, w->n);
  for (int64_t row = 0; row < w->n; row++)
    memset(out + row * w->n + row + 1, 0, sizeof *out * (size_t)(w->n - row - 1));
  return !info;
}

// Columns of the first factor.
static int width_of(const workspace *w) {
  factorisation kind = w->call->factors;
  return kind == FACTORS_COMPLETE_QR || kind == FACTORS_FULL_SVD ? w->m : w->k;
}

static void qr(workspace *w, double *out) {
  int width = width_of(w), info;
  double *r = out + (int64_t)w->m * width, *q = w->spare, *tau = q + (int64_t)w->m * width;
  w->lapack->dgeqrf(&w->m, &w->n, w->matrix, &w->m, tau, w->work, &w->work_size, &info);
  for (int64_t row = 0; row < width; row++)
    for (int64_t column = 0; column < w->n; column++)
      r[row * w->n + column] = column < row ? 0 : w->matrix[column * w->m + row];
  memcpy(q, w->matrix, sizeof *q * (size_t)w->m * (size_t)w->k);
  w->lapack->dorgqr(&w->m, &width, &w->k, q, &w->m, tau, w->work, &w->work_size, &info);
  transpose(out, q, width, w->m);
}

static bool svd(const workspace *w, double *work, const int *work_size, double *out) {
  bool is_full = w->call->factors == FACTORS_FULL_SVD, is_reduced = w->call->factors == FACTORS_SVD;
  int width = is_full || is_reduced ? width_of(w) : 0, height = is_full ? w->n : w->k, info;
  int64_t u_size = (int64_t)w->m * width;
  double *u = w->spare, *vt = u + u_size;
  w->lapack->dgesdd(is_full      ? "A"
                    : is_reduced ? "S"
                                 : "N",
                    &w->m, &w->n, w->matrix, &w->m, out + u_size, u, &w->m, vt, &height, work,
                    work_size, w->integers, &info, 1);
  if (width && work_size != &query) {
    transpose(out, u, width, w->m);
    transpose(out + u_size + w->k, vt, w->n, height);
  }
  return !info;
}

static bool eigh(const workspace *w, double *work, const int *work_size, double *out) {
  int integers = 5 * w->n + 3, info;
  w->lapack->dsyevd("V", "L", &w->n, w->matrix, &w->n, out, work, work_size, w->integers, &integers,
                    &info, 1, 1);
  if (work_size != &query) transpose(out + w->n, w->matrix, w->n, w->n);
  return !info;
}

double lapack_work_size(const workspace *w) {
  double first = 1, second = 1;
  int width = width_of(w), info;
  if (w->call->op != OP_FACTORISE) return 1;
  switch (w->call->factors) {
  case FACTORS_QR:
  case FACTORS_COMPLETE_QR:
    w->lapack->dgeqrf(&w->m, &w->n, w->matrix, &w->m, w->spare, &first, &query, &info);
    w->lapack->dorgqr(&w->m, &width, &w->k, w->matrix, &w->m, w->spare, &second, &query, &info);
    // Their best is a block for each column, a product that may have overflowed.
    return fmax(fmax(first, second), fmax(w->n, width));
  case FACTORS_EIGH: eigh(w, &first, &query, w->spare); return first;
  default: svd(w, &first, &query, w->spare); return first;
  }
}

bool lapack_run(workspace *w, const double *a, const double *b, double *out) {
  switch (w->call->op) {
  case OP_SOLVE: return solve(w, a, b, out);
  case OP_INVERSE: return solve(w, a, NULL, out);
  case OP_DETERMINANT: *out = determinant(w, a); return true;
  case OP_CHOLESKY: return cholesky(w, out);
  default: break;
  }
  switch (w->call->factors) {
  case FACTORS_QR:
  case FACTORS_COMPLETE_QR: qr(w, out); return true;
  case FACTORS_EIGH: return eigh(w, w->work, &w->work_size, out);
  default: return svd(w, w->work, &w->work_size, out);
  }
}
