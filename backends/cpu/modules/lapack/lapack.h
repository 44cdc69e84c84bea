// LAPACK's Fortran interface, which wants matrices by columns, and the work on one matrix.
#pragma once

#include "compiler/linalg.h"

#include <stddef.h>

// Debian's OpenBLAS has no header for these. Each letter's length follows the other arguments.
typedef struct {
  void (*dgetrf)(const int *m, const int *n, double *a, const int *lda, int *pivots, int *info);
  void (*dgetrf2)(const int *m, const int *n, double *a, const int *lda, int *pivots, int *info);
  void (*dgetrs)(const char *trans, const int *n, const int *sides, const double *a, const int *lda,
                 const int *pivots, double *b, const int *ldb, int *info, size_t);
  void (*dpotrf)(const char *uplo, const int *n, double *a, const int *lda, int *info, size_t);
  void (*dgeqrf)(const int *m, const int *n, double *a, const int *lda, double *tau, double *work,
                 const int *lwork, int *info);
  void (*dorgqr)(const int *m, const int *n, const int *k, double *a, const int *lda,
                 const double *tau, double *work, const int *lwork, int *info);
  void (*dgesdd)(const char *job, const int *m, const int *n, double *a, const int *lda, double *s,
                 double *u, const int *ldu, double *vt, const int *ldvt, double *work,
                 const int *lwork, int *iwork, int *info, size_t);
  void (*dsyevd)(const char *job, const char *uplo, const int *n, double *a, const int *lda,
                 double *w, double *work, const int *lwork, int *iwork, const int *liwork,
                 int *info, size_t, size_t);
} lapack;

// What the matrices of a batch share.
typedef struct {
  const lapack *lapack;
  const linalg_call *call;
  int m, n, k;
  double *matrix; // `a` by columns, which LAPACK overwrites
  double *spare;  // as large as the result
  int *integers;  // 8 for each of k, and 3
  double *work;
  int work_size;
  bool has_lu; // `matrix` and `integers` hold the LU of a shared `a`
} workspace;

// The doubles that `work` should have, as LAPACK says.
double lapack_work_size(const workspace *w);

// For `a`, which is finite and not empty, and is in `matrix`. False if it has no such result.
bool lapack_run(workspace *w, const double *a, const double *b, double *out);

// to[column, row] = from[row, column]
void transpose(double *to, const double *from, int64_t rows, int64_t columns);
void set_identity(double *to, int64_t size);
