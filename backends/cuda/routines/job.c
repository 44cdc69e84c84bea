// Running a routine's driver, and getting it code and memory.
#include "backends/cuda/routines/job.h"

#include "backends/cuda/runtime.h"

enum {
  ALIGNMENT = 256,
  MOST_SCRATCH_BYTES = 4 << 20, // scratch is kept for good, so more than this comes from the pool
};

extern const char cuda_arguments[], cuda_common[];
extern const char cuda_scan[], cuda_nonzero[], cuda_sort[], cuda_accumulate[], cuda_copy[];

static const struct {
  const char *function, *family, *source;
} kernels[] = {
#define X(name, function, family) {#function, #family, cuda_##family},
    ROUTINE_KERNELS(X)
#undef X
};

static const char *const template_arguments[FLAVOUR_COUNT] = {
    [COMBINE_SUM] = "<element, sum<element>>",
    [COMBINE_PROD] = "<element, product<element>>",
    [COMBINE_MIN] = "<element, minimum<element>>",
    [COMBINE_MAX] = "<element, maximum<element>>",
    [FLAVOUR_WIDE_SUM] = "<element, wide_sum<element>>",
    [FLAVOUR_SCALED_PRODUCT] = "<element, scaled_product<element>>",
    [FLAVOUR_VALUES] = "<element, false>",
    [FLAVOUR_POSITIONS] = "<element, true>",
    [FLAVOUR_WIDE_POSITIONS] = "<element, true, int64>",
    [FLAVOUR_TYPED] = "<element>",
    [FLAVOUR_UNTYPED] = "",
};

static gpu_code *acquire(const job *j, const job_step *step) {
  text source = {0};
  text_printf(&source,
              "%s\n%s\n%s\n"
              "typedef %s element;\n"
              "extern \"C\" __global__ void " KERNEL_NAME
              "(const __grid_constant__ %s_arguments a) {\n  %s%s(a);\n}\n",
              cuda_arguments, cuda_common, kernels[step->kernel].source, dtype_name(step->dtype),
              kernels[step->kernel].family, kernels[step->kernel].function,
              template_arguments[step->flavour]);
  gpu_code *code = NULL;
  if (source.failed)
    error_no_memory(j->error);
  else
    code = gpu_code_acquire(j->gpu, source.data, source.length, j->error);
  text_free(&source);
  return code;
}

void job_launch(job *j, job_step step) {
  if (!j->failed && step.blocks > INT32_MAX)
    j->failed = !error_set(j->error, ERROR_INVALID,
                           "an array is too large for a grid of blocks on %s", j->gpu->device.name);
  if (j->failed) return;
  gpu_code **code = &j->gpu->routines[step.kernel][step.flavour][step.dtype];
  if (!*code) *code = acquire(j, &step);
  gpu_launch_call call = {(unsigned)step.blocks,
                          LANES * (unsigned)(step.warps ? step.warps : WARPS), step.shared_bytes,
                          step.arguments, .is_copy = step.kernel == COPY_PARTS};
  j->failed = !*code || !(j->is_rehearsal || gpu_queue_kernel(j->gpu, *code, &call, j->error));
}

void *job_memory(job *j, int64_t count, size_t size) {
  size_t start = j->used;
  j->used += round_up((size_t)count * size, ALIGNMENT);
  return j->is_rehearsal ? (void *)j : j->memory + start;
}

static bool drive(job *j, const routine_call *call, const void *a, const void *b, void *out) {
  sort_request sort = {
      call->dtype, call->outer, call->length, dtype_bits(call->dtype), call->descends, a};
  *(call->kind == ROUTINE_SORT ? &sort.values : &sort.positions) = out;
  switch (call->kind) {
  case ROUTINE_SCAN: drive_scan(j, call, a, out); break;
  case ROUTINE_SORT:
  case ROUTINE_ARGSORT: drive_sort(j, &sort); break;
  case ROUTINE_NONZERO: drive_nonzero(j, call, a, out); break;
  case ROUTINE_ACCUMULATE: drive_accumulate(j, call, a, b, out); break;
  case ROUTINE_CONVOLVE: return error_set(j->error, ERROR_INVALID, "only the host convolves whole");
  case ROUTINE_LINALG: return linalg_refuse_device(j->error);
  }
  return !j->failed;
}

bool gpu_routine(device *device, const routine_call *call, const void *a, const void *b, void *out,
                 error_info *error) {
  job rehearsal = {(gpu *)device, error, .is_rehearsal = true}, real = {(gpu *)device, error};
  if (!drive(&rehearsal, call, a, b, out)) return false;
  size_t bytes = rehearsal.used;
  bool is_pooled = bytes > MOST_SCRATCH_BYTES;
  if (bytes) {
    real.memory =
        is_pooled ? gpu_allocate(device, bytes, error) : gpu_scratch(real.gpu, bytes, error);
    if (!real.memory) return false;
  }
  bool queued = drive(&real, call, a, b, out);
  if (is_pooled) gpu_release(device, real.memory, bytes);
  return queued;
}
