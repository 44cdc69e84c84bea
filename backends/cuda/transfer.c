// Copies to, from, between and within GPUs. Each is one call to the runtime.
//
// A copy from pageable memory may stop the host, so an upload is first put in a pinned ring. The
// ring has a few parts, and a mark in the stream tells when one that was left has been read.
#include "backends/cuda/runtime.h"

#include <string.h>

enum {
  PART_BYTES = 4 << 20,    // larger copies do not use the ring
  STAGING_ALIGNMENT = 256, // of each upload in it
  LEAST_ROW_COST = 256,    // bytes that could be copied in the time of a row, however short
  LARGEST_PITCH = INT32_MAX,
};

static bool queue_copy(gpu *g, void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                       error_info *error) {
  const char *action = kind == cudaMemcpyHostToDevice   ? "copy from the host"
                       : kind == cudaMemcpyDeviceToHost ? "copy to the host"
                                                        : "copy memory";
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

// Evenly spaced rows that cover a box, in bytes.
typedef struct {
  int64_t count, width, pitch;
} rows;

static int64_t cost_of(rows r) { return r.count * MAX(r.width, LEAST_ROW_COST); }

// The rows that step as `axis` does. Their count is 0 if the axes outside it fall between them.
static rows rows_along(const copy_box *box, int axis) {
  rows r = {1, box->element_size, box->strides[axis] * box->element_size};
  for (int i = 0; i < box->sizes.rank; i++) {
    int64_t reach = (box->sizes.sizes[i] - 1) * box->strides[i] * box->element_size;
    if (i > axis)
      r.width += reach;
    else if (reach && box->strides[i] % box->strides[axis])
      return (rows){0};
    else
      r.count += reach / r.pitch;
  }
  return r;
}

// One row spans any box. Several must halve the work, since the plain copy is the faster kind.
static rows cover(const copy_box *box) {
  rows whole = {1, box->element_size};
  for (int i = 0; i < box->sizes.rank; i++)
    whole.width += (box->sizes.sizes[i] - 1) * box->strides[i] * box->element_size;
  rows best = whole;
  for (int axis = 0; axis < box->sizes.rank; axis++) {
    rows r = rows_along(box, axis);
    if (r.count && r.width <= r.pitch && r.pitch <= LARGEST_PITCH &&
        cost_of(r) < MIN(cost_of(best), cost_of(whole) / 2))
      best = r;
  }
  return best;
}

bool gpu_copy(device *device, void *to, const void *from, const copy_box *box, error_info *error) {
  gpu *g = (gpu *)device;
  if (!gpu_enter(g, error)) return false;
  if (!shape_count(&box->sizes)) return true;
  to = (char *)to + box->offset * box->element_size;
  from = (const char *)from + box->offset * box->element_size;
  rows r = cover(box);
  if (r.count == 1)
    return queue_copy(g, to, from, (size_t)r.width, cudaMemcpyDeviceToDevice, error);
  gpu_time_start(g, NULL);
  cudaError_t result =
      g->api->cudaMemcpy2DAsync(to, (size_t)r.pitch, from, (size_t)r.pitch, (size_t)r.width,
                                (size_t)r.count, cudaMemcpyDeviceToDevice, g->stream);
  return gpu_check_queued(g, result, "copy memory", error);
}
