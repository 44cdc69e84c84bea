// Kernels written by hand: the backend's `routine` (scans, sorts, nonzero, accumulation), and
// copies.
#pragma once

#include "backends/cuda/gpu.h"
#include "backends/cuda/routines/arguments.h"

// X(NAME, function, family): a function in FAMILY.cuh, which takes FAMILY_arguments.
#define ROUTINE_KERNELS(X)                                  \
  X(SCAN_SHORT, scan_short, scan)                           \
  X(SCAN_COLUMNS, scan_columns, scan)                       \
  X(SCAN_ROWS, scan_rows, scan)                             \
  X(COUNT_NONZERO, count_nonzero, nonzero)                  \
  X(LIST_NONZERO, list_nonzero, nonzero)                    \
  X(SORT_SHORT, sort_short, sort)                           \
  X(COUNT_DIGITS, count_digits, sort)                       \
  X(MOVE_BY_DIGIT, move_by_digit, sort)                     \
  X(ACCUMULATE_DIRECTLY, accumulate_directly, accumulate)   \
  X(ACCUMULATE_PRIVATELY, accumulate_privately, accumulate) \
  X(ACCUMULATE_COLUMNS, accumulate_columns, accumulate)     \
  X(ACCUMULATE_RUNS, accumulate_runs, accumulate)           \
  X(COPY_PARTS, copy_parts, copy)

typedef enum {
#define X(name, function, family) name,
  ROUTINE_KERNELS(X)
#undef X
      ROUTINE_KERNEL_COUNT
} routine_kernel;

// A kernel's template arguments. The first are a `combination` of elements of some type.
typedef enum {
  FLAVOUR_WIDE_SUM = COMBINE_COUNT,
  FLAVOUR_SCALED_PRODUCT,
  FLAVOUR_VALUES,
  FLAVOUR_POSITIONS,
  FLAVOUR_WIDE_POSITIONS,
  FLAVOUR_TYPED,
  FLAVOUR_UNTYPED,
  FLAVOUR_COUNT
} kernel_flavour;

// Each is acquired on first use, and kept until the device is closed.
typedef gpu_code *routine_code[ROUTINE_KERNEL_COUNT][FLAVOUR_COUNT][DTYPE_COUNT];

bool gpu_routine(device *device, const routine_call *call, const void *a, const void *b, void *out,
                 error_info *error);
bool gpu_copy_parts(gpu *gpu, copy_arguments *arguments, int element_size, error_info *error);
