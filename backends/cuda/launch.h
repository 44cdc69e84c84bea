// Kernels as tasks: the backend's `prepare`, `launch` and `discard`.
#pragma once

#include "backends/cuda/gpu.h"

enum { CARRIED_BYTES = 16 << 10 }; // half of what a kernel's arguments may take

task *gpu_prepare(device *device, const kernel *kernel, error_info *error);
bool gpu_launch(device *device, task *task, const launch_arguments *arguments, launch_fault *fault,
                error_info *error);
bool gpu_print_source(device *device, task *task, text *out, error_info *error);
void gpu_discard(device *device, task *task);
