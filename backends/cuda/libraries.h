// NVIDIA's libraries, as tables of functions. Each is loaded when it is first needed, and for good.
#pragma once

#include "base/error.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <nvrtc.h>

#define CUDART_FUNCTIONS(X)    \
  X(cudaDeviceGetAttribute)    \
  X(cudaDriverGetVersion)      \
  X(cudaEventCreateWithFlags)  \
  X(cudaEventDestroy)          \
  X(cudaEventElapsedTime)      \
  X(cudaEventQuery)            \
  X(cudaEventRecord)           \
  X(cudaEventSynchronize)      \
  X(cudaFree)                  \
  X(cudaFreeHost)              \
  X(cudaGetDeviceCount)        \
  X(cudaGetDeviceProperties)   \
  X(cudaGetErrorName)          \
  X(cudaGetErrorString)        \
  X(cudaGetLastError)          \
  X(cudaHostAlloc)             \
  X(cudaHostGetDevicePointer)  \
  X(cudaLaunchKernel)          \
  X(cudaLibraryGetKernel)      \
  X(cudaLibraryLoadData)       \
  X(cudaLibraryUnload)         \
  X(cudaMalloc)                \
  X(cudaMemGetInfo)            \
  X(cudaMemcpy2DAsync)         \
  X(cudaMemcpyAsync)           \
  X(cudaMemcpyPeerAsync)       \
  X(cudaMemsetAsync)           \
  X(cudaRuntimeGetVersion)     \
  X(cudaSetDevice)             \
  X(cudaStreamCreateWithFlags) \
  X(cudaStreamDestroy)         \
  X(cudaStreamQuery)           \
  X(cudaStreamSynchronize)     \
  X(cudaStreamWaitEvent)

#define NVRTC_FUNCTIONS(X)     \
  X(nvrtcCompileProgram)       \
  X(nvrtcCreateProgram)        \
  X(nvrtcDestroyProgram)       \
  X(nvrtcGetCUBIN)             \
  X(nvrtcGetCUBINSize)         \
  X(nvrtcGetErrorString)       \
  X(nvrtcGetNumSupportedArchs) \
  X(nvrtcGetPTX)               \
  X(nvrtcGetPTXSize)           \
  X(nvrtcGetProgramLog)        \
  X(nvrtcGetProgramLogSize)    \
  X(nvrtcGetSupportedArchs)    \
  X(nvrtcVersion)

#define CUBLAS_FUNCTIONS(X)        \
  X(cublasCreate_v2)               \
  X(cublasDestroy_v2)              \
  X(cublasGemmStridedBatchedEx_64) \
  X(cublasGetStatusString)         \
  X(cublasSetMathMode)             \
  X(cublasSetStream_v2)

#define FUNCTION_POINTER(name) __typeof__(name) *name;
typedef struct {
  CUDART_FUNCTIONS(FUNCTION_POINTER)
} cudart_library;
typedef struct {
  NVRTC_FUNCTIONS(FUNCTION_POINTER)
} nvrtc_library;
typedef struct {
  CUBLAS_FUNCTIONS(FUNCTION_POINTER)
} cublas_library;
#undef FUNCTION_POINTER

// Any thread may call these. NULL on failure, with the cause.
const cudart_library *library_cudart(error_info *error);
const nvrtc_library *library_nvrtc(error_info *error);
const cublas_library *library_cublas(error_info *error);

// False in the child of a process that had loaded the runtime, where no call to it is safe.
bool library_check_process(error_info *error);
