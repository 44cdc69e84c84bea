// A batched float matrix product, as a plan hands it to a backend's library.
#pragma once

#include "compiler/shape.h"

// Strides count elements and are never negative. A batch stride is 0 where the operand is
// broadcast. A matrix is laid out by rows (column_stride == 1 and row_stride >= its columns) or
// by columns (row_stride == 1 and column_stride >= its rows).
typedef struct {
  int64_t batch_strides[MAX_RANK];
  int64_t row_stride, column_stride;
} matmul_operand;

// out[batch, m, n] = a[batch, m, k] x b[batch, k, n], with `out` contiguous. No size is 0.
typedef struct {
  dtype dtype; // float32 or float64; off the host also a 16-bit float, whose sums are in float32
  shape batch;
  int64_t m, n, k;
  matmul_operand a, b;
} matmul_call;
