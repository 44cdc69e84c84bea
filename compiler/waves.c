// Finding the steps that are worth running as a wave.
#include "compiler/waves.h"

#include <stdlib.h>

enum {
  FEWEST_FOLLOWERS = 2, // steps that read an earlier one's result
  MOST_WORK = 64,       // for each byte that a step writes; more would hide the wait for memory
  SHORTEST_SWEEP = 16   // rows
};

static size_t slot_bytes(const plan *p, int slot) {
  return array_type_bytes(&p->slots.items[slot].type);
}

bool kernel_suits_wave(const kernel *k) {
  VEC_EACH (in, k->code)
    if (in->op == K_GATHER || in->op == K_SCATTER) return false;
  return !k->checks.count && !kernel_has_segments(k);
}

static bool is_sweep(const plan *p, const plan_step *step, const device_traits *traits) {
  if (step->device != DEVICE_HOST || step->bands || !step->kernels.count) return false;
  double bytes = 0, work = 0;
  VEC_EACH (slot, step->outputs) bytes += (double)slot_bytes(p, *slot);
  VEC_EACH (k, step->kernels) {
    if (!kernel_suits_wave(*k)) return false;
    work += kernel_work(*k, KERNEL_ROOT);
  }
  return 2 * bytes >= (double)traits->band_bytes && work <= MOST_WORK * bytes;
}

// Whether the access moves through its buffer a little at a time, as the outermost loop turns.
static bool keeps_pace(const plan *p, const kernel *k, const kernel_access *access) {
  int64_t reach = 0;
  for (int axis = 1; axis < k->axis_count; axis++)
    reach += llabs(access->strides[axis]) * (k->axes[axis].extent - 1);
  return access->strides[0] > 0 &&
         reach * dtype_size(access->dtype) <= (int64_t)slot_bytes(p, access->slot) / SHORTEST_SWEEP;
}

static bool reads_from(const slot_life *lives, const plan_step *step, int first) {
  VEC_EACH (slot, step->needs)
    if (lives[*slot].made >= first) return true;
  return false;
}

// Whether the step can run close behind those from `first` on. The pieces of a concatenation are
// mostly thin borders, which need not keep pace.
static bool can_follow(const plan *p, const slot_life *lives, const plan_step *step, int first) {
  const kernel *k = step->kernels.items[0];
  VEC_EACH (access, k->accesses)
    if (access->slot >= 0 && lives[access->slot].made >= first && !keeps_pace(p, k, access))
      return step->kernels.count > 1;
  return true;
}

void plan_find_waves(plan *p, const slot_life *lives, const device_traits *traits) {
  plan_step *steps = p->steps.items;
  for (int first = 1, end = 1; first < p->steps.count && traits->band_bytes; first = end) {
    int followers = 0, last = first;
    for (end = first; end < p->steps.count && is_sweep(p, &steps[end], traits) &&
                      can_follow(p, lives, &steps[end], first);
         end++) {
      if (!reads_from(lives, &steps[end], first)) continue;
      followers++;
      last = end;
    }
    end = MAX(end, first + 1);
    if (followers < FEWEST_FOLLOWERS) continue;
    const step_range *wave = ARENA_COPY(&p->arena, (&(step_range){first, last}), 1);
    for (int i = first; i <= last; i++) steps[i].wave = wave;
  }
}
