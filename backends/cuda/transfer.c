// Copies to, from and between GPUs. Each is one call to the runtime.
//
// A copy from pageable memory may stop the host, so an upload is first put in a pinned ring. The
// ring has a few parts, and a mark in the stream tells when one that was left has been read.
#include "backends/cuda/runtime.h"

#include <string.h>

enum {
  PART_BYTES = 4 << 20,    // larger copies do not use the ring
  STAGING_ALIGNMENT = 256, // of each upload in it
};

static bool queue_copy(gpu *g, void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                       error_info *error) {
  const char *action = kind == cudaMemcpyHostToDevice ? "copy from the host" : "copy to the host";
  gpu_time_start(g, NULL);
  return gpu_check_queued(g, g->api->cudaMemcpyAsync(to, from, bytes, kind, g->stream), action,
                          error);
}

static bool open_ring(gpu *g, error_info *error) {
  if (!g->staging.memory)
    g->staging.memory = gpu_allocate_pinned(g, (size_t)STAGING_PARTS * PART_BYTES, error);
  return g->staging.memory;
}

// Room that no queued work uses. It waits only if the whole ring is still to be read.
static char *reserve(gpu *g, size_t bytes, error_info *error) {
  if (!open_ring(g, error)) return NULL;
  if (gpu_is_idle(g)) g->staging.used = 0;
  if (g->staging.used + bytes > PART_BYTES) {
    int next = (g->staging.part + 1) % STAGING_PARTS;
    if (!gpu_mark(g, &g->staging.left[g->staging.part], error) ||
        !gpu_wait_for_mark(g, &g->staging.left[next], error))
      return NULL;
    g->staging.part = next;
    g->staging.used = 0;
  }
  char *room = g->staging.memory + (size_t)g->staging.part * PART_BYTES + g->staging.used;
  g->staging.used += round_up(bytes, STAGING_ALIGNMENT);
  return room;
}

static bool wait_for_copy(gpu *g, error_info *error) {
  if (!gpu_wait(&g->device, error)) return false;
  gpu_time_copy_ended(g);
  return true;
}

static bool copy_and_wait(gpu *g, void *to, const void *from, size_t bytes,
                          enum cudaMemcpyKind kind, error_info *error) {
  return queue_copy(g, to, from, bytes, kind, error) && wait_for_copy(g, error);
}

static bool upload(gpu *g, void *to, const void *from, size_t bytes, error_info *error) {
  if (!gpu_enter(g, error)) return false;
  // The runtime would block for most of this anyway, but does not promise to.
  if (bytes > PART_BYTES) return copy_and_wait(g, to, from, bytes, cudaMemcpyHostToDevice, error);
  char *room = reserve(g, bytes, error);
  return room && queue_copy(g, to, memcpy(room, from, bytes), bytes, cudaMemcpyHostToDevice, error);
}

// A copy to pageable memory is itself the wait, so the second one is only a safeguard.
static bool download_unstaged(gpu *g, void *to, const void *from, size_t bytes, error_info *error) {
  if (!queue_copy(g, to, from, bytes, cudaMemcpyDeviceToHost, error)) return false;
  g->host.counters->syncs++;
  gpu_poll(&g->device);
  return wait_for_copy(g, error);
}

// It needs no room of its own: it runs after every upload in the ring, and ends before the next.
static bool download(gpu *g, void *to, const void *from, size_t bytes, error_info *error) {
  if (!gpu_enter(g, error)) return false;
  if (bytes > PART_BYTES) return download_unstaged(g, to, from, bytes, error);
  if (!open_ring(g, error) ||
      !copy_and_wait(g, g->staging.memory, from, bytes, cudaMemcpyDeviceToHost, error))
    return false;
  memcpy(to, g->staging.memory, bytes);
  return true;
}

// Holds back the later work of `follower` until `leader` has done what it has now.
static bool follow(gpu *follower, gpu *leader, error_info *error) {
  return gpu_enter(leader, error) && gpu_mark(leader, &leader->handover, error) &&
         gpu_enter(follower, error) &&
         gpu_check_queued(
             follower,
             follower->api->cudaStreamWaitEvent(follower->stream, leader->handover.event, 0),
             "follow another device", error);
}

// The source follows the copy too, since its pool may reuse the block for its very next work.
static bool copy_between(gpu *target, void *to, gpu *source, const void *from, size_t bytes,
                         error_info *error) {
  if (!follow(target, source, error)) return false;
  gpu_time_start(target, NULL);
  if (!gpu_check_queued(target,
                        target->api->cudaMemcpyPeerAsync(to, target->number, from, source->number,
                                                         bytes, target->stream),
                        "copy from another device", error))
    return false;
  gpu_rely_on(target, source);
  if (follow(source, target, error)) return true;
  gpu_wait(&target->device, &(error_info){0});
  return false;
}

bool gpu_transfer(device *to_device, void *to, device *from_device, const void *from, size_t bytes,
                  error_info *error) {
  if (!from_device) return upload((gpu *)to_device, to, from, bytes, error);
  if (!to_device) return download((gpu *)from_device, to, from, bytes, error);
  return copy_between((gpu *)to_device, to, (gpu *)from_device, from, bytes, error);
}
