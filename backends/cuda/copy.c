// Copies within a GPU, of the parts of an array that an assignment leaves.
#include "backends/cuda/runtime.h"

enum {
  LEAST_ROW_COST = 256, // bytes that could be copied in the time of a row, however short
  LARGEST_PITCH = INT32_MAX,
  THIN_BYTES = 1 << 20, // for which a call to the runtime costs more than the copy
};

static int64_t cost_of(copy_rows r) { return r.count * MAX(r.width, LEAST_ROW_COST); }

// The rows that step as `axis` does. Their count is 0 if the axes outside it fall between them.
static copy_rows rows_along(const copy_box *box, int axis) {
  copy_rows r = {1, box->element_size, box->strides[axis] * box->element_size};
  for (int i = 0; i < box->sizes.rank; i++) {
    int64_t reach = (box->sizes.sizes[i] - 1) * box->strides[i] * box->element_size;
    if (i > axis)
      r.width += reach;
    else if (reach && box->strides[i] % box->strides[axis])
      return (copy_rows){0};
    else
      r.count += reach / r.pitch;
  }
  return r;
}

// One row spans any box. Several must halve the work, since the plain copy is the faster kind.
static copy_rows cover(const copy_box *box) {
  copy_rows whole = {1, box->element_size};
  for (int i = 0; i < box->sizes.rank; i++)
    whole.width += (box->sizes.sizes[i] - 1) * box->strides[i] * box->element_size;
  copy_rows best = whole;
  for (int axis = 0; axis < box->sizes.rank; axis++) {
    copy_rows r = rows_along(box, axis);
    if (r.count && r.width <= r.pitch && r.pitch <= LARGEST_PITCH &&
        cost_of(r) < MIN(cost_of(best), cost_of(whole) / 2))
      best = r;
  }
  best.start = box->offset * box->element_size;
  return best;
}

static bool queue_rows(gpu *g, char *to, const char *from, copy_rows r, error_info *error) {
  to += r.start, from += r.start;
  gpu_time_start(g, NULL);
  cudaError_t result =
      r.count == 1
          ? g->api->cudaMemcpyAsync(to, from, (size_t)r.width, cudaMemcpyDeviceToDevice, g->stream)
          : g->api->cudaMemcpy2DAsync(to, (size_t)r.pitch, from, (size_t)r.pitch, (size_t)r.width,
                                      (size_t)r.count, cudaMemcpyDeviceToDevice, g->stream);
  return gpu_check_queued(g, result, "copy memory", error);
}

// A stencil's border is several thin boxes, which one kernel copies together.
bool gpu_copy(device *device, void *to, const void *from, const copy_box *boxes, int count,
              error_info *error) {
  gpu *g = (gpu *)device;
  if (!gpu_enter(g, error)) return false;
  copy_arguments thin = {from, to};
  for (int i = 0; i < count; i++) {
    if (!shape_count(&boxes[i].sizes)) continue;
    copy_rows r = cover(&boxes[i]);
    if (r.count * r.width <= THIN_BYTES)
      thin.parts[thin.count++] = r;
    else if (!queue_rows(g, to, from, r, error))
      return false;
  }
  if (!thin.count) return true;
  if (thin.count == 1 && thin.parts[0].count == 1)
    return queue_rows(g, to, from, thin.parts[0], error);
  return gpu_copy_parts(g, &thin, boxes->element_size, error);
}
