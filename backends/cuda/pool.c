// Device memory in size classes, and pinned host memory.
//
// Idle blocks are kept until the device is full, since giving one back means waiting for the
// stream. With pooling off they are never used again, and go whenever the stream is empty.
#include "backends/cuda/runtime.h"

#include <string.h>

enum {
  ALIGNMENT = 256,      // which cudaMalloc promises
  COARSE_STEP_BITS = 3, // a doubling of the size has 2 ^ this many classes
  FINE_STEP_BITS = 5,   // for large blocks, where what is rounded up is missed
  LARGE_BYTES = 64 << 20,
  LARGEST_BITS = 48,
  MOST_UNPOOLED_BYTES = 256 << 20,
};
_Static_assert(POOL_CLASSES == LARGEST_BITS << FINE_STEP_BITS, "a list for each class");

// The classes around this size are 2 ^ result units apart.
static int step_shift(size_t units, int step_bits) {
  return 63 - __builtin_clzll(units | (size_t)1 << step_bits) - step_bits;
}

static size_t capacity_for(const gpu *g, size_t bytes) {
  bytes = MAX(bytes, 1);
  if (!g->host.pool_memory) return bytes;
  int step_bits = bytes > LARGE_BYTES ? FINE_STEP_BITS : COARSE_STEP_BITS;
  return round_up(bytes, (size_t)ALIGNMENT << step_shift((bytes - 1) / ALIGNMENT, step_bits));
}

static block_list *idle_list(gpu *g, size_t capacity) {
  if (!g->host.pool_memory) return g->pool.idle;
  size_t units = (capacity - 1) / ALIGNMENT;
  int shift = step_shift(units, FINE_STEP_BITS);
  return &g->pool.idle[(shift << FINE_STEP_BITS) + (int)(units >> shift)];
}

static void free_idle_blocks(gpu *g) {
  int lists = g->host.pool_memory ? POOL_CLASSES : 1;
  for (block_list *list = g->pool.idle; list < g->pool.idle + lists; list++)
    while (list->count) g->api->cudaFree(list->items[--list->count]);
  g->pool.idle_bytes = 0;
}

bool gpu_make_room(gpu *g) {
  error_info ignored; // a fault is kept, and the caller's own error reports it
  if (!g->pool.idle_bytes || !gpu_enter(g, &ignored) || !gpu_wait(&g->device, &ignored))
    return false;
  free_idle_blocks(g);
  g->api->cudaGetLastError();
  return true;
}

void gpu_tidy_pool(gpu *g) {
  if (!g->host.pool_memory) free_idle_blocks(g);
}

static void report_full(gpu *g, size_t bytes, error_info *error) {
  size_t free_bytes, total;
  g->api->cudaGetLastError();
  if (gpu_enter(g, error) &&
      gpu_check(g, g->api->cudaMemGetInfo(&free_bytes, &total), "allocate memory", error))
    error_set(error, ERROR_MEMORY,
              "%s is out of memory: %zu bytes were asked for, and %zu of its %zu bytes are free",
              g->device.name, bytes, free_bytes, total);
}

static void *new_block(gpu *g, size_t bytes, size_t capacity, error_info *error) {
  if (!gpu_enter(g, error)) return NULL;
  void *block = NULL;
  cudaError_t result = g->api->cudaMalloc(&block, capacity);
  if (result == cudaErrorMemoryAllocation && gpu_make_room(g))
    result = g->api->cudaMalloc(&block, capacity);
  if (result != cudaErrorMemoryAllocation)
    return gpu_check(g, result, "allocate memory", error) ? block : NULL;
  report_full(g, bytes, error);
  return NULL;
}

void *gpu_allocate(device *device, size_t bytes, error_info *error) {
  gpu *g = (gpu *)device;
  if (!gpu_is_usable(g, error)) return NULL;
  if (bytes >> LARGEST_BITS) {
    report_full(g, bytes, error);
    return NULL;
  }
  size_t capacity = capacity_for(g, bytes);
  block_list *idle = idle_list(g, capacity);
  if (!g->host.pool_memory || !idle->count) return new_block(g, bytes, capacity, error);
  g->pool.idle_bytes -= capacity;
  return idle->items[--idle->count];
}

void gpu_release(device *device, void *memory, size_t bytes) {
  gpu *g = (gpu *)device;
  if (!memory) return;
  size_t capacity = capacity_for(g, bytes);
  block_list *idle = idle_list(g, capacity);
  if (!VEC_PUSH(*idle, memory)) {
    gpu_wait(device, &(error_info){0});
    if (gpu_enter_to_close(g)) g->api->cudaFree(memory);
    return;
  }
  g->pool.idle_bytes += capacity;
  if (!g->host.pool_memory && (gpu_is_idle(g) || g->pool.idle_bytes > MOST_UNPOOLED_BYTES))
    gpu_make_room(g);
}

void *gpu_scratch(gpu *g, size_t bytes, error_info *error) {
  if (g->pool.scratch && bytes <= g->pool.scratch_bytes) return g->pool.scratch;
  gpu_release(&g->device, g->pool.scratch, g->pool.scratch_bytes);
  g->pool.scratch_bytes = bytes;
  return g->pool.scratch = gpu_allocate(&g->device, bytes, error);
}

bool gpu_queue_zeroing(gpu *g, void *memory, size_t bytes, error_info *error) {
  if (!bytes) return gpu_is_usable(g, error);
  if (!gpu_enter(g, error)) return false;
  gpu_time_start(g, NULL);
  return gpu_check_queued(g, g->api->cudaMemsetAsync(memory, 0, bytes, g->stream), "clear memory",
                          error);
}

void *gpu_counters(gpu *g, error_info *error) {
  if (g->pool.counters) return g->pool.counters;
  size_t bytes = GPU_COUNTERS * sizeof(uint32_t);
  void *words = gpu_allocate(&g->device, bytes, error);
  if (words && gpu_queue_zeroing(g, words, bytes, error)) return g->pool.counters = words;
  gpu_release(&g->device, words, bytes);
  return NULL;
}

void *gpu_allocate_pinned(gpu *g, size_t bytes, error_info *error) {
  void *block = NULL;
  if (!(VEC_RESERVE(g->pool.pinned, 1) || error_no_memory(error)) || !gpu_enter(g, error) ||
      !gpu_check(g, g->api->cudaHostAlloc(&block, bytes, cudaHostAllocMapped),
                 "allocate pinned host memory", error))
    return NULL;
  return g->pool.pinned.items[g->pool.pinned.count++] = block;
}

status_word *gpu_allocate_statuses(device *device, int count, error_info *error) {
  gpu *g = (gpu *)device;
  size_t bytes = sizeof(status_word) * (size_t)MAX(count, 1);
  void *words = gpu_allocate_pinned(g, bytes, error), *on_device = NULL;
  if (!words || !gpu_check(g, g->api->cudaHostGetDevicePointer(&on_device, words, 0),
                           "map host memory", error))
    return NULL;
  if (on_device == words) return memset(words, 0, bytes);
  error_set(error, ERROR_SYSTEM, "%s does not share an address space with the host", device->name);
  return NULL;
}

void gpu_close_pool(gpu *g, bool entered) {
  if (entered) {
    free_idle_blocks(g);
    if (g->pool.scratch) g->api->cudaFree(g->pool.scratch);
    if (g->pool.counters) g->api->cudaFree(g->pool.counters);
    VEC_EACH (block, g->pool.pinned) g->api->cudaFreeHost(*block);
  }
  for (int i = 0; i < POOL_CLASSES; i++) VEC_FREE(g->pool.idle[i]);
  VEC_FREE(g->pool.pinned);
}
