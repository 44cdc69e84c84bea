// The stand-in cuBLAS: batched matrix products, column-major, queued on the runtime's streams.
#include "../runtime/for_libraries.h"
#include "../support.h"

#pragma GCC visibility push(default)
#include <cublas_v2.h>
#pragma GCC visibility pop

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct cublasContext {
  int device;
  cudaStream_t stream;
};

typedef struct {
  const void *start;
  cublasOperation_t operation;
  int64_t rows, columns; // after the operation
  int64_t leading, stride;
} matrix;

typedef struct {
  cudaDataType type;
  size_t size; // of an element
  double alpha, beta;
  matrix a, b, c;
  int64_t batches;
  bool tf32;
} product;

static int64_t stored_rows(matrix m) { return m.operation == CUBLAS_OP_N ? m.rows : m.columns; }
static int64_t stored_columns(matrix m) { return m.operation == CUBLAS_OP_N ? m.columns : m.rows; }

static char *reach(const product *job, const char *what, matrix m, int64_t batch, int device) {
  size_t elements = (size_t)(stored_columns(m) - 1) * m.leading + stored_rows(m);
  uintptr_t start = (uintptr_t)m.start + batch * m.stride * job->size;
  return cuda_sim_reach(what, (void *)start, elements * job->size, job->size, device);
}

static size_t index_of(matrix m, int64_t row, int64_t column) {
  return m.operation == CUBLAS_OP_N ? row + column * m.leading : column + row * m.leading;
}

typedef union {
  float single;
  uint32_t word;
  __extension__ _Float16 half;
  uint16_t half_word;
} number;

static double from_half(uint16_t bits, bool is_brain) {
  return is_brain ? (number){.word = (uint32_t)bits << 16}.single
                  : (float)(number){.half_word = bits}.half;
}

static uint16_t nearest_half(float value, bool is_brain) {
  if (!is_brain) return (number){.half = value}.half_word;
  uint32_t word = (number){value}.word;
  return isnan(value) ? 0x7fff : (word + 0x7fff + (word >> 16 & 1)) >> 16;
}

static double element(const product *job, const char *host, size_t index) {
  if (job->size == 2) return from_half(((const uint16_t *)host)[index], job->type == CUDA_R_16BF);
  return job->size == 8 ? ((const double *)host)[index] : ((const float *)host)[index];
}

static double factor(const product *job, const char *host, size_t index) {
  if (!job->tf32) return element(job, host, index);
  return (number){.word = ((const uint32_t *)host)[index] & ~UINT32_C(0x1fff)}.single;
}

static VECTORISED void add_multiple(double *sums, const double *column, double by, int64_t count) {
#pragma omp simd
  for (int64_t i = 0; i < count; i++) sums[i] += column[i] * by;
}

// As in BLAS, A and B are not read if alpha is zero, nor C if beta is.
static bool multiply(const product *job, int64_t batch, int device) {
  int64_t m = job->c.rows, k = job->alpha == 0 ? 0 : job->a.columns;
  const char *a = k ? reach(job, "gemm's A", job->a, batch, device) : "";
  const char *b = k ? reach(job, "gemm's B", job->b, batch, device) : "";
  char *c = reach(job, "gemm's C", job->c, batch, device);
  if (!a || !b || !c) return false;
  double *sums = allocate((size_t)m * (k + 1) * sizeof *sums), *columns = sums + m;
  for (int64_t p = 0; p < k; p++)
    for (int64_t i = 0; i < m; i++) columns[p * m + i] = factor(job, a, index_of(job->a, i, p));
  for (int64_t j = 0; j < job->c.columns; j++) {
    memset(sums, 0, m * sizeof *sums);
    for (int64_t p = 0; p < k; p++)
      add_multiple(sums, columns + p * m, factor(job, b, index_of(job->b, p, j)), m);
    for (int64_t i = 0; i < m; i++) {
      size_t index = index_of(job->c, i, j);
      double value = job->alpha * sums[i];
      if (job->beta != 0) value += job->beta * element(job, c, index);
      if (job->size == 8)
        ((double *)c)[index] = value;
      else if (job->size == 4)
        ((float *)c)[index] = (float)value;
      else
        ((uint16_t *)c)[index] = nearest_half((float)value, job->type == CUDA_R_16BF);
    }
  }
  free(sums);
  return true;
}

static void run_product(void *data, int device) {
  const product *job = data;
  for (int64_t batch = 0; batch < job->batches && multiply(job, batch, device); batch++) continue;
}

static bool is_valid(const char *name, matrix m) {
  if ((unsigned)m.operation <= CUBLAS_OP_C && m.rows >= 0 && m.columns >= 0 && m.leading >= 1 &&
      m.leading >= stored_rows(m))
    return true;
  say("gemm's %s: operation %d, %" PRId64 " by %" PRId64 ", with a leading dimension of %" PRId64,
      name, (int)m.operation, m.rows, m.columns, m.leading);
  return false;
}

static size_t size_of(cudaDataType type) {
  switch (type) {
  case CUDA_R_16F:
  case CUDA_R_16BF: return 2;
  case CUDA_R_32F: return 4;
  case CUDA_R_64F: return 8;
  default: return 0;
  }
}

static bool is_supported(const product *job, cublasComputeType_t compute) {
  if (job->size == 8) return compute == CUBLAS_COMPUTE_64F;
  return job->size && (compute == CUBLAS_COMPUTE_32F || compute == CUBLAS_COMPUTE_32F_PEDANTIC);
}

static cublasStatus_t queue_product(cublasHandle_t handle, product job, cublasComputeType_t compute,
                                    const void *alpha, const void *beta) {
  if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (!is_supported(&job, compute)) return CUBLAS_STATUS_NOT_SUPPORTED;
  if (!is_valid("A", job.a) || !is_valid("B", job.b) || !is_valid("C", job.c) || job.batches < 0 ||
      !alpha || !beta)
    return CUBLAS_STATUS_INVALID_VALUE;
  if (!job.c.rows || !job.c.columns || !job.batches) return CUBLAS_STATUS_SUCCESS;
  job.alpha = job.size == 8 ? *(const double *)alpha : *(const float *)alpha;
  job.beta = job.size == 8 ? *(const double *)beta : *(const float *)beta;
  const char *forced = getenv("NVIDIA_TF32_OVERRIDE");
  job.tf32 = job.size == 4 && compute == CUBLAS_COMPUTE_32F && forced && !strcmp(forced, "1");
  bool failed = cuda_sim_queue(handle->stream, handle->device, run_product, &job, sizeof job);
  return failed ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}

// The body of an exported function, whose `work` may use `device`.
#define CALL(failure, work)                                                     \
  int device;                                                                   \
  cublasStatus_t status = cuda_sim_begin(__func__, &device) ? failure : (work); \
  cuda_sim_end();                                                               \
  return status

cublasStatus_t cublasGemmStridedBatchedEx_64(
    cublasHandle_t handle, cublasOperation_t on_a, cublasOperation_t on_b, int64_t m, int64_t n,
    int64_t k, const void *alpha, const void *a, cudaDataType type_a, int64_t lda,
    long long stride_a, const void *b, cudaDataType type_b, int64_t ldb, long long stride_b,
    const void *beta, void *c, cudaDataType type_c, int64_t ldc, long long stride_c,
    int64_t batches, cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
  bool is_plain = type_a == type_c && type_b == type_c && algorithm == CUBLAS_GEMM_DEFAULT;
  product job = {type_c,
                 is_plain ? size_of(type_c) : 0,
                 .a = {a, on_a, m, k, lda, stride_a},
                 .b = {b, on_b, k, n, ldb, stride_b},
                 .c = {c, CUBLAS_OP_N, m, n, ldc, stride_c},
                 .batches = batches};
  CALL(CUBLAS_STATUS_EXECUTION_FAILED, queue_product(handle, job, compute, alpha, beta));
}

static cublasStatus_t create(cublasHandle_t *handle, int device) {
  if (!handle) return CUBLAS_STATUS_INVALID_VALUE;
  *handle = allocate(sizeof **handle);
  (*handle)->device = device;
  cuda_sim_count_handles(1);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasCreate_v2(cublasHandle_t *handle) {
  CALL(CUBLAS_STATUS_ALLOC_FAILED, create(handle, device));
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  cublasStatus_t outcome = handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
  if (handle) cuda_sim_count_handles(-1);
  free(handle);
  CALL(CUBLAS_STATUS_INTERNAL_ERROR, outcome);
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  CALL(CUBLAS_STATUS_INTERNAL_ERROR,
       handle ? (handle->stream = stream, CUBLAS_STATUS_SUCCESS) : CUBLAS_STATUS_NOT_INITIALIZED);
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t math) {
  bool is_known =
      math == CUBLAS_DEFAULT_MATH || math == CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
  cublasStatus_t outcome = is_known ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_SUPPORTED;
  CALL(CUBLAS_STATUS_INTERNAL_ERROR, handle ? outcome : CUBLAS_STATUS_NOT_INITIALIZED);
}

const char *cublasGetStatusString(cublasStatus_t status) {
  switch (status) {
  case CUBLAS_STATUS_SUCCESS: return "success";
  case CUBLAS_STATUS_NOT_INITIALIZED: return "the library was not initialized";
  case CUBLAS_STATUS_ALLOC_FAILED: return "the resource allocation failed";
  case CUBLAS_STATUS_INVALID_VALUE:
    return "an unsupported value or parameter was passed to the function";
  case CUBLAS_STATUS_EXECUTION_FAILED: return "the function failed to launch on the GPU";
  default: return "an internal operation failed";
  }
}
