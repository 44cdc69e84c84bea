// The CUDA backend's table: finding, opening and closing GPUs.
#include "backends/cuda/launch.h"
#include "backends/cuda/runtime.h"
#include "backends/module.h"

#include <stdio.h>

MODULE_EXPORT extern const backend neap_module;

// Kernels take __grid_constant__ and large parameters from sm_70 on, and NVRTC 13 starts at sm_75.
enum { OLDEST_ARCHITECTURE = CUDART_VERSION >= 13000 ? 75 : 70 };

static void explain_absence(const cudart_library *api, cudaError_t result, error_info *error) {
  int driver = 0, runtime = 0;
  api->cudaDriverGetVersion(&driver);
  api->cudaRuntimeGetVersion(&runtime);
  api->cudaGetLastError();
  if (result == cudaErrorInsufficientDriver && driver)
    error_set(error, ERROR_SYSTEM,
              "the NVIDIA driver is too old: it supports CUDA %d.%d, and the runtime is %d.%d",
              driver / 1000, driver % 1000 / 10, runtime / 1000, runtime % 1000 / 10);
  else if (result == cudaErrorInsufficientDriver || result == cudaErrorStubLibrary)
    error_set(error, ERROR_SYSTEM, "there is no CUDA device: no NVIDIA driver is installed");
  else if (result == cudaErrorNoDevice || result == cudaSuccess)
    error_set(error, ERROR_SYSTEM,
              "there is no CUDA device: the driver finds no GPU, or CUDA_VISIBLE_DEVICES hides it");
  else
    error_set(error, ERROR_SYSTEM, "cannot start CUDA: %s (%s)", api->cudaGetErrorString(result),
              api->cudaGetErrorName(result));
}

static int count_devices(error_info *error) {
  const cudart_library *api = library_cudart(error);
  if (!api) return 0;
  int count = 0;
  cudaError_t result = api->cudaGetDeviceCount(&count);
  if (!result && count > 0) return count;
  explain_absence(api, result, error);
  return 0;
}

// The runtime, if there is a device with this number.
static const cudart_library *find_device(int number, error_info *error) {
  int count = count_devices(error);
  if (number >= 0 && number < count) return library_cudart(error);
  if (count == 1)
    error_set(error, ERROR_INVALID, "there is no cuda:%d: the only CUDA device is cuda:0", number);
  else if (count)
    error_set(error, ERROR_INVALID, "there is no cuda:%d: the CUDA devices are cuda:0 to cuda:%d",
              number, count - 1);
  return NULL;
}

static bool describe(int number, text *out, error_info *error) {
  const cudart_library *api = find_device(number, error);
  if (!api) return false;
  struct cudaDeviceProp about;
  cudaError_t result = api->cudaGetDeviceProperties(&about, number);
  if (result)
    return error_set(error, ERROR_SYSTEM, "cuda:%d: cannot describe the device: %s (%s)", number,
                     api->cudaGetErrorString(result), api->cudaGetErrorName(result));
  text_printf(out, "%s, sm_%d%d, %d multiprocessors, %zu MiB", about.name, about.major, about.minor,
              about.multiProcessorCount, about.totalGlobalMem >> 20);
  return !out->failed || error_no_memory(error);
}

static void close_device(device *device) {
  gpu *g = (gpu *)device;
  gpu_end_trace(device);
  gpu_wait(device, &(error_info){0});
  gpu_leave_peers(g);
  bool entered = gpu_enter_to_close(g); // after a fork, only the host's memory is ours to free
  if (entered) gpu_close_matmul(g);
  gpu_close_code(g, entered);
  gpu_close_pool(g, entered);
  if (entered) gpu_close_stream(g);
  memory_free(g);
}

static cudaError_t inspect(gpu *g) {
  const cudart_library *api = g->api;
  int major = 0, minor = 0, version = 0;
  cudaError_t result =
      api->cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, g->number);
  if (!result)
    result = api->cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, g->number);
  if (!result)
    result =
        api->cudaDeviceGetAttribute(&g->multiprocessors, cudaDevAttrMultiProcessorCount, g->number);
  if (!result) result = api->cudaRuntimeGetVersion(&version);
  g->architecture = major * 10 + minor;
  g->code.setting = gpu_compiler_setting(g->architecture, version);
  return result;
}

// An old device is refused here and not at its first kernel, so that "auto" passes over it.
static bool start(gpu *g, error_info *error) {
  static const char action[] = "open the device";
  if (!gpu_check(g, inspect(g), action, error)) return false;
  if (g->architecture < OLDEST_ARCHITECTURE)
    return error_set(error, ERROR_SYSTEM, "%s (sm_%d) is too old: with CUDA %d, Neap needs sm_%d",
                     g->device.name, g->architecture, CUDART_VERSION / 1000, OLDEST_ARCHITECTURE);
  return gpu_enter(g, error) &&
         gpu_check(g, g->api->cudaStreamCreateWithFlags(&g->stream, cudaStreamNonBlocking), action,
                   error);
}

static device *open_device(const backend_host *host, int number, error_info *error) {
  const cudart_library *api = find_device(number, error);
  if (!api) return NULL;
  gpu *g = memory_zeroed(sizeof *g);
  if (!g) {
    error_no_memory(error);
    return NULL;
  }
  // A block takes one long row, or a warp's width of columns.
  g->device =
      (device){&neap_module, .traits = {true, CARRIED_BYTES, .enough_rows = 512,
                                        .enough_columns = 512 * 32, .needs_many_pieces = true}};
  snprintf(g->device.name, sizeof g->device.name, "cuda:%d", number);
  g->host = *host;
  g->api = api;
  g->number = number;
  g->next_peer = g;
  if (start(g, error)) return &g->device;
  memory_free(g);
  return NULL;
}

int gpu_multiprocessors(const gpu *g) { return g->multiprocessors; }

const backend neap_module = {
    .count = count_devices,
    .describe = describe,
    .open = open_device,
    .close = close_device,
    .allocate = gpu_allocate,
    .release = gpu_release,
    .copy = gpu_copy,
    .prepare = gpu_prepare,
    .launch = gpu_launch,
    .discard = gpu_discard,
    .matmul = gpu_matmul,
    .routine = gpu_routine,
    .print_source = gpu_print_source,
    .transfer = gpu_transfer,
    .wait = gpu_wait,
    .poll = gpu_poll,
    .allocate_statuses = gpu_allocate_statuses,
    .end_trace = gpu_end_trace,
};
