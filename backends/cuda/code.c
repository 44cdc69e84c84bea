// A GPU's loaded kernels: finding them in memory or on disk, and queueing them.
#include "backends/cuda/runtime.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_UNUSED = 256 }; // entries kept after their last plan has gone

struct gpu_code {
  recency_link link; // while it has no users
  gpu_code *next_in_bucket;
  digest key; // of its source
  int users;
  cudaLibrary_t library;
  cudaKernel_t kernel;
};

static gpu_code **find(gpu *g, digest key) {
  gpu_code **link = &g->code.buckets[key.low % CODE_BUCKETS];
  while (*link && memcmp(&(*link)->key, &key, sizeof key) != 0) link = &(*link)->next_in_bucket;
  return link;
}

static cudaError_t try_load(const gpu *g, gpu_code *code, const void *image) {
  cudaError_t result =
      g->api->cudaLibraryLoadData(&code->library, image, NULL, NULL, 0, NULL, NULL, 0);
  if (result) return result;
  result = g->api->cudaLibraryGetKernel(&code->kernel, code->library, KERNEL_NAME);
  if (result) g->api->cudaLibraryUnload(code->library);
  return result;
}

// The driver keeps its own copy of the image.
static bool load(gpu *g, gpu_code *code, const void *image, error_info *error) {
  cudaError_t result = try_load(g, code, image);
  if (result == cudaErrorMemoryAllocation && gpu_make_room(g)) result = try_load(g, code, image);
  return gpu_check(g, result, "load a kernel", error);
}

static bool dump(const char *name, const text *source, error_info *error) {
  const char *folder = secure_getenv("NEAP_CUDA_DUMP");
  if (!folder || !*folder) return true;
  mkdir(folder, 0777);
  char path[PATH_MAX];
  errno = ENAMETOOLONG;
  bool fits = snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path;
  FILE *file = fits ? fopen(path, "we") : NULL;
  bool written = file && fwrite(source->data, 1, source->length, file) == source->length;
  if (file && fclose(file) != 0) written = false;
  return written || error_set(error, ERROR_SYSTEM, "cannot write to NEAP_CUDA_DUMP, %s: %s", folder,
                              strerror(errno));
}

static bool load_or_compile(gpu *g, gpu_code *code, const char *name, const char *source,
                            error_info *error) {
  const backend_host *host = &g->host;
  digest parts[] = {code->key, g->code.setting}, key = hash_digest(parts, sizeof parts);
  size_t size;
  void *image = host->cache_load(host->cache, key, &size);
  bool loaded = image && load(g, code, image, &(error_info){0});
  memory_free(image);
  if (loaded) {
    host->counters->cache_hits++;
    return true;
  }
  trace_relabel(g->device.trace, TRACE_COMPILE, "NVRTC");
  image = gpu_is_usable(g, error) ? gpu_compile(g, name, source, &size, error) : NULL;
  if (!image) return false;
  host->counters->compiles++;
  loaded = load(g, code, image, error);
  if (loaded) host->cache_store(host->cache, key, image, size);
  memory_free(image);
  return loaded;
}

static gpu_code *make_code(gpu *g, digest key, const char *source, size_t length,
                           error_info *error) {
  char name[40];
  snprintf(name, sizeof name, "%016" PRIx64 "%016" PRIx64 ".cu", key.high, key.low);
  text whole = gpu_complete_source(source, length);
  gpu_code *code = memory_allocate(sizeof *code);
  if (code) *code = (gpu_code){.key = key};
  bool made = code && !whole.failed
                  ? dump(name, &whole, error) && load_or_compile(g, code, name, whole.data, error)
                  : error_no_memory(error);
  text_free(&whole);
  if (made) return code;
  memory_free(code);
  return NULL;
}

gpu_code *gpu_code_acquire(gpu *g, const char *source, size_t length, error_info *error) {
  if (!gpu_enter(g, error)) return NULL;
  digest key = hash_digest(source, length);
  gpu_code *code = *find(g, key);
  if (code && !code->users) recency_remove(&g->code.unused, &code->link);
  if (!code) {
    trace_activity previous = trace_begin(g->device.trace, TRACE_LOAD, "cached kernel");
    code = make_code(g, key, source, length, error);
    trace_end(g->device.trace, &previous);
    if (!code) return NULL;
    *find(g, key) = code; // found anew, since making it may have unloaded others
  }
  code->users++;
  return code;
}

void gpu_tidy_code(gpu *g) {
  while (g->code.unused.count > MOST_UNUSED) {
    gpu_code *code = (gpu_code *)g->code.unused.oldest;
    recency_remove(&g->code.unused, &code->link);
    *find(g, code->key) = code->next_in_bucket;
    g->api->cudaLibraryUnload(code->library);
    memory_free(code);
  }
}

void gpu_code_release(gpu *g, gpu_code *code) {
  if (!code || --code->users) return;
  recency_add(&g->code.unused, &code->link);
  if (g->code.unused.count <= MOST_UNUSED) return;
  gpu_poll(&g->device);
  if (gpu_is_idle(g) && gpu_enter(g, &(error_info){0})) gpu_tidy_code(g);
}

void gpu_close_code(gpu *g, bool entered) {
  for (int i = 0; i < CODE_BUCKETS; i++)
    for (gpu_code *code = g->code.buckets[i], *next; code; code = next) {
      next = code->next_in_bucket;
      if (entered) g->api->cudaLibraryUnload(code->library);
      memory_free(code);
    }
}

static cudaError_t try_launch(const gpu *g, const gpu_code *code, const gpu_launch_call *call) {
  void *arguments[] = {call->argument};
  return g->api->cudaLaunchKernel(code->kernel, (dim3){call->blocks, 1, 1},
                                  (dim3){call->threads, 1, 1}, arguments, call->shared_bytes,
                                  g->stream);
}

bool gpu_queue_kernel(gpu *g, gpu_code *code, const gpu_launch_call *call, error_info *error) {
  if (!gpu_enter(g, error)) return false;
  gpu_time_start(g, call->is_copy ? NULL : "cuda");
  cudaError_t result = try_launch(g, code, call);
  // The driver takes memory for a kernel's code and stack at its first launch.
  if (result == cudaErrorMemoryAllocation && gpu_make_room(g)) result = try_launch(g, code, call);
  if (!gpu_check_queued(g, result, "launch a kernel", error)) return false;
  g->host.counters->kernels += !call->is_copy;
  return true;
}
