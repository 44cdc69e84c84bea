// Matrix products by cuBLAS.
//
// cuBLAS reads matrices by columns, so it sees each of ours transposed, and is asked for b' x a'.
// One call covers one batch axis. Axes are merged where they can be, and the rest are looped over.
#include "backends/cuda/runtime.h"

// A batch axis, with its steps in elements.
typedef struct {
  int64_t size, a, b, out;
} batch_axis;

typedef struct {
  cublasOperation_t operation;
  int64_t leading;
} matrix_layout;

typedef struct {
  dtype dtype;
  int64_t m, n, k;
  matrix_layout a, b;
  int rank;
  batch_axis axes[MAX_RANK]; // the first is the library's
} product;

static bool check(gpu *g, cublasStatus_t status, const char *action, error_info *error) {
  if (status == CUBLAS_STATUS_SUCCESS) return true;
  gpu_poll(&g->device); // cuBLAS hides an earlier kernel's fault behind a status of its own
  return gpu_is_usable(g, error) &&
         error_set(error, status == CUBLAS_STATUS_ALLOC_FAILED ? ERROR_MEMORY : ERROR_SYSTEM,
                   "%s: cuBLAS cannot %s: %s", g->device.name, action,
                   g->cublas->cublasGetStatusString(status));
}

static bool open_cublas(gpu *g, error_info *error) {
  const cublas_library *cublas = g->cublas = library_cublas(error);
  if (!cublas) return false;
  cublasHandle_t handle;
  cublasStatus_t status = cublas->cublasCreate_v2(&handle);
  // It has more than one status for a lack of memory.
  if (status && gpu_make_room(g)) status = cublas->cublasCreate_v2(&handle);
  if (!check(g, status, "start", error)) return false;
  status = cublas->cublasSetStream_v2(handle, g->stream);
  if (!status)
    status = cublas->cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
  if (status)
    cublas->cublasDestroy_v2(handle);
  else
    g->cublas_handle = handle;
  return check(g, status, "start", error);
}

static bool load_cublas(gpu *g, error_info *error) {
  trace_activity previous = trace_begin(g->device.trace, TRACE_LOAD, "cuBLAS");
  bool opened = open_cublas(g, error);
  trace_end(g->device.trace, &previous);
  return opened;
}

void gpu_close_matmul(gpu *g) {
  if (g->cublas_handle) g->cublas->cublasDestroy_v2(g->cublas_handle);
}

static matrix_layout layout_of(const matmul_operand *operand, int64_t columns) {
  if (operand->column_stride == 1 && operand->row_stride >= columns)
    return (matrix_layout){CUBLAS_OP_N, operand->row_stride};
  return (matrix_layout){CUBLAS_OP_T, operand->column_stride};
}

// Where the matrices of `a` continue one another's rows and share their `b`, they are one matrix.
static bool absorb_as_rows(product *p, batch_axis axis) {
  int64_t row_stride = p->m == 1 ? axis.a : p->a.leading;
  if (p->rank || axis.b || p->a.operation != CUBLAS_OP_N || row_stride < p->k ||
      axis.a != p->m * row_stride)
    return false;
  p->a.leading = row_stride;
  p->m *= axis.size;
  return true;
}

// Takes the axes from the innermost out.
static void add_axis(product *p, batch_axis axis) {
  if (axis.size == 1 || absorb_as_rows(p, axis)) return;
  batch_axis *inner = p->rank ? &p->axes[p->rank - 1] : NULL;
  if (inner && axis.a == inner->a * inner->size && axis.b == inner->b * inner->size)
    inner->size *= axis.size;
  else
    p->axes[p->rank++] = axis;
}

static product arrange(const matmul_call *call) {
  product p = {call->dtype,
               call->m,
               call->n,
               call->k,
               layout_of(&call->a, call->k),
               layout_of(&call->b, call->n)};
  int64_t span = call->m * call->n;
  for (int i = call->batch.rank - 1; i >= 0; i--) {
    add_axis(&p, (batch_axis){call->batch.sizes[i], call->a.batch_strides[i],
                              call->b.batch_strides[i], span});
    span *= call->batch.sizes[i];
  }
  if (!p.rank) p.axes[p.rank++] = (batch_axis){.size = 1, .out = span};
  for (int i = 1; i < p.rank; i++) {
    batch_axis axis = p.axes[i];
    if (axis.size <= p.axes[0].size) continue;
    p.axes[i] = p.axes[0];
    p.axes[0] = axis;
  }
  return p;
}

// Unless a float32 product is pedantic, NVIDIA_TF32_OVERRIDE=1 cuts its operands to 11 bits.
static const struct {
  cudaDataType elements;
  cublasComputeType_t arithmetic;
} precisions[DTYPE_COUNT] = {
    [DTYPE_FLOAT16] = {CUDA_R_16F, CUBLAS_COMPUTE_32F},
    [DTYPE_BFLOAT16] = {CUDA_R_16BF, CUBLAS_COMPUTE_32F},
    [DTYPE_FLOAT32] = {CUDA_R_32F, CUBLAS_COMPUTE_32F_PEDANTIC},
    [DTYPE_FLOAT64] = {CUDA_R_64F, CUBLAS_COMPUTE_64F},
};

// `index` counts over the axes that are not the library's.
static cublasStatus_t multiply(const gpu *g, const product *p, int64_t index, const char *a,
                               const char *b, char *out) {
  batch_axis along = p->axes[0], at = {0};
  for (const batch_axis *axis = p->axes + 1; axis < p->axes + p->rank; axis++) {
    at.a += index % axis->size * axis->a;
    at.b += index % axis->size * axis->b;
    at.out += index % axis->size * axis->out;
    index /= axis->size;
  }
  int size = dtype_size(p->dtype);
  cudaDataType type = precisions[p->dtype].elements;
  const void *one = p->dtype == DTYPE_FLOAT64 ? (const void *)&(double){1} : &(float){1};
  double zero = 0; // in either type
  return g->cublas->cublasGemmStridedBatchedEx_64(
      g->cublas_handle, p->b.operation, p->a.operation, p->n, p->m, p->k, one, b + at.b * size,
      type, p->b.leading, along.b, a + at.a * size, type, p->a.leading, along.a, &zero,
      out + at.out * size, type, p->n, along.out, along.size, precisions[p->dtype].arithmetic,
      CUBLAS_GEMM_DEFAULT);
}

bool gpu_matmul(device *device, const matmul_call *call, const void *a, const void *b, void *out,
                error_info *error) {
  gpu *g = (gpu *)device;
  int64_t elements = shape_count(&call->batch) * call->m * call->n;
  if (!elements || !call->k)
    return gpu_queue_zeroing(g, out, (size_t)(elements * dtype_size(call->dtype)), error);
  if (!gpu_enter(g, error) || !(g->cublas_handle || load_cublas(g, error))) return false;
  gpu_time_start(g, "cuBLAS");
  product p = arrange(call);
  int64_t calls = elements / (p.m * p.n * p.axes[0].size);
  for (int64_t i = 0; i < calls; i++) {
    device->queued++; // a call that fails may have queued part of its work
    cublasStatus_t status = multiply(g, &p, i, a, b, out);
    if (status == CUBLAS_STATUS_ALLOC_FAILED && gpu_make_room(g)) {
      device->queued++;
      status = multiply(g, &p, i, a, b, out);
    }
    if (!check(g, status, "multiply matrices", error)) return false;
    g->host.counters->kernels++;
  }
  gpu_time_stop(g);
  return true;
}
