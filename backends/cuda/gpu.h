// One GPU as a device: what the files that generate and launch kernels need of the runtime.
//
// A function here that fails gives false or NULL, and an error that names the device and the cause.
#pragma once

#include "backends/backend.h"

typedef struct gpu gpu; // starts with its `device`

// A kernel that is loaded and ready to launch.
typedef struct gpu_code gpu_code;

#define KERNEL_NAME "neap_kernel"

// Finds the code for this CUDA source in memory, else on disk, else compiles it. The source defines
// one kernel, KERNEL_NAME, with one parameter.
gpu_code *gpu_code_acquire(gpu *gpu, const char *source, size_t length, error_info *error);
void gpu_code_release(gpu *gpu, gpu_code *code);

typedef struct {
  unsigned blocks, threads;
  size_t shared_bytes; // dynamic
  void *argument;      // the kernel's parameter
  bool is_copy;        // which is traced as the runtime's copies are, and likewise not counted
} gpu_launch_call;

// Queues a kernel, and counts it.
bool gpu_queue_kernel(gpu *gpu, gpu_code *code, const gpu_launch_call *call, error_info *error);
bool gpu_queue_zeroing(gpu *gpu, void *memory, size_t bytes, error_info *error);

// Device memory for the next launch alone. It only grows, so a repeated launch allocates nothing.
void *gpu_scratch(gpu *gpu, size_t bytes, error_info *error);

// GPU_COUNTERS 32-bit words of device memory, which are zero and which each kernel leaves zero.
enum { GPU_COUNTERS = 4096 };
void *gpu_counters(gpu *gpu, error_info *error);

int gpu_multiprocessors(const gpu *gpu);
