// Copying boxes.
#include "backends/cpu/copy.h"

#include "backends/cpu/cpu.h"
#include "backends/cpu/move.h"
#include "backends/cpu/team.h"

enum { THREADED_COPY = 1 << 20 }; // bytes

copy_box copy_squeezed(const copy_box *box) {
  copy_box b = *box;
  while (b.sizes.rank > 1 && b.sizes.sizes[b.sizes.rank - 1] == 1) b.sizes.rank--;
  return b;
}

void copy_range(char *to, const char *from, const copy_box *box, int64_t first, int64_t end) {
  int inner = box->sizes.rank - 1;
  int64_t length = box->sizes.sizes[inner], stride = box->strides[inner];
  while (first < end) {
    int64_t position = box->offset, rest = first, count = MIN(end - first, length - first % length);
    for (int axis = inner; axis >= 0; rest /= box->sizes.sizes[axis--])
      position += rest % box->sizes.sizes[axis] * box->strides[axis];
    position *= box->element_size;
    move_strided(to + position, stride, from + position, stride, box->element_size, count);
    first += count;
  }
}

typedef struct {
  char *to;
  const char *from;
  copy_box box;
} copying;

static void copy_share(void *context, int thread, int threads) {
  const copying *c = context;
  int64_t count = shape_count(&c->box.sizes), share = count / threads + 1;
  copy_range(c->to, c->from, &c->box, thread * share, MIN(count, (thread + 1) * share));
}

bool cpu_copy(device *d, void *to, const void *from, const copy_box *boxes, int count,
              error_info *error) {
  (void)error;
  int threads = cpu_threads((cpu *)d);
  for (const copy_box *box = boxes; box < boxes + count; box++) {
    copying c = {to, from, copy_squeezed(box)};
    if (shape_count(&box->sizes) * box->element_size < THREADED_COPY)
      copy_share(&c, 0, 1);
    else
      team_each(threads, threads, copy_share, &c);
  }
  return true;
}
