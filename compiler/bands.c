// Finding the chains that can run in bands, and cutting their steps down to one band.
#include "compiler/bands.h"

#include <string.h>

enum {
  LONGEST_CHAIN = 16,
  LARGEST_BAND = 4, // times the size that is wanted, before long rows make it take fewer
};

// A kernel or a product, as loops and accesses. The first `outer` loops hold all the rest.
typedef struct {
  int count, outer;
  int64_t *extents[KERNEL_MAX_AXES];
  kernel_access *accesses;
  int access_count;
} nest;

// For each axis of a grid, the loop that walks it, and that loop's iterations for one step.
typedef struct {
  int loops[MAX_RANK];
  int64_t steps[MAX_RANK];
} placing;

typedef struct {
  plan *plan;
  const slot_life *lives;
  band_grid grid;
} finder;

static nest product_nest(plan_step *step) {
  matmul_call *call = step->matmul;
  nest n = {call->batch.rank + 3, call->batch.rank + 1, .accesses = step->matrices,
            .access_count = COUNT_OF(step->matrices)};
  for (int axis = 0; axis < call->batch.rank; axis++) n.extents[axis] = &call->batch.sizes[axis];
  memcpy(n.extents + call->batch.rank, (int64_t *[]){&call->m, &call->k, &call->n},
         3 * sizeof(int64_t *));
  return n;
}

static nest kernel_nest_of(kernel *k) {
  nest n = {k->axis_count, .accesses = k->accesses.items, .access_count = k->accesses.count};
  axis_set stored = k->checks.count || kernel_has_segments(k) ? 0 : ~0U;
  VEC_EACH (in, k->code)
    if (in->op == K_STORE) stored &= in->axes;
  for (int axis = 0; axis < k->axis_count; axis++) n.extents[axis] = &k->axes[axis].extent;
  while (n.outer < k->axis_count && axis_in(stored, n.outer) &&
         kernel_children(k->axes, k->axis_count, n.outer - 1) == 1U << n.outer)
    n.outer++;
  return n;
}

static nest nest_of(plan_step *step) {
  if (step->matmul) return product_nest(step);
  return step->kernels.count == 1 && step->base < 0 ? kernel_nest_of(step->kernels.items[0])
                                                    : (nest){0};
}

// A loop may walk several axes as one, but no axis may be shared between two loops.
static bool place(const band_grid *grid, const nest *n, placing *at) {
  int64_t covered = 1, walked = 1;
  for (int axis = 0, loop = -1; axis < grid->axes.rank; axis++) {
    while (grid->axes.sizes[axis] > 1 && walked == covered && loop + 1 < n->outer)
      walked *= *n->extents[++loop];
    covered *= grid->axes.sizes[axis];
    if (walked % covered) return false;
    at->loops[axis] = MAX(loop, 0);
    at->steps[axis] = walked / covered;
  }
  return true;
}

// Whether each iteration of the loops up to `last` keeps to its own equal share of the buffer.
static bool is_aligned(const nest *n, int last, const kernel_access *access, int64_t share) {
  int64_t lowest = access->offset, highest = access->offset;
  for (int loop = 0; loop < n->count; loop++) {
    int64_t extent = *n->extents[loop], reach = access->strides[loop] * (extent - 1);
    if (loop > last)
      *(reach < 0 ? &lowest : &highest) += reach;
    else if (share % extent || (share /= extent, extent > 1 && access->strides[loop] != share))
      return false;
  }
  return !access->term_count && lowest >= 0 && highest < share;
}

static bool is_read_at_random(const plan_step *step, int access) {
  VEC_EACH (k, step->kernels)
    VEC_EACH (in, (*k)->code)
      if (kernel_op_accesses(in->op) && in->target == access && (in->op == K_GATHER || in->bits))
        return true;
  return false;
}

// A library copies the second factor at each call, which only enough rows repay.
static int64_t fewest_rows(const matmul_call *call) { return MIN(call->k, call->n); }

static bool step_fits(const finder *f, plan_step *step, int first) {
  nest n = nest_of(step);
  placing at;
  if (step->device != DEVICE_HOST || step->bands || !place(&f->grid, &n, &at)) return false;
  int last = f->grid.axes.rank - 1, loop = at.loops[last];
  if (step->matmul && loop == step->matmul->batch.rank &&
      at.steps[last] * f->grid.length < fewest_rows(step->matmul))
    return false;
  for (int i = 0; i < n.access_count; i++) {
    int slot = n.accesses[i].slot;
    if (slot < 0 || f->lives[slot].made < first) continue;
    int64_t count = (int64_t)array_type_bytes(&f->plan->slots.items[slot].type) /
                    dtype_size(n.accesses[i].dtype);
    if (is_read_at_random(step, i) || !is_aligned(&n, loop, &n.accesses[i], count)) return false;
  }
  return true;
}

static bool chain_fits(const finder *f, int first, int last) {
  if (first < 1 || last >= f->plan->steps.count || last - first >= LONGEST_CHAIN) return false;
  for (int i = first; i <= last; i++)
    if (!step_fits(f, &f->plan->steps.items[i], first)) return false;
  return true;
}

static bool is_local(const finder *f, int slot, int first, int last) {
  slot_life life = f->lives[slot];
  return !life.is_asked && life.made >= first && life.made < life.needed && life.needed <= last;
}

// Whether a value of the chain's own passes from a step before this one to it or a later one.
static bool is_joined(const finder *f, int step, int first, int last) {
  for (int before = first; before < step; before++)
    VEC_EACH (slot, f->plan->steps.items[before].outputs)
      if (is_local(f, *slot, first, last) && f->lives[*slot].needed >= step) return true;
  return false;
}

// A grid of at least this many bands over the product's rows.
static band_grid cut_rows(const matmul_call *call, int64_t bands) {
  band_grid grid = {0};
  for (int axis = 0;; axis++) {
    int64_t size = axis < call->batch.rank ? call->batch.sizes[axis] : call->m;
    grid.axes.sizes[grid.axes.rank++] = size;
    grid.length = divide_up(size, bands);
    if (size >= bands || axis == call->batch.rank) return grid;
    bands = divide_up(bands, size);
  }
}

static int64_t bands_wanted(const finder *f, const plan_step *step, const device_traits *traits) {
  const matmul_call *call = step->matmul;
  int64_t rows = shape_count(&call->batch) * call->m;
  int64_t width = MAX(call->n, f->lives[step->matrices[0].slot].made ? call->k : 0);
  int64_t most_rows = LARGEST_BAND * traits->band_bytes / MAX(width * dtype_size(call->dtype), 1);
  return MIN(rows / MAX(MIN(traits->band_rows, most_rows), fewest_rows(call)),
             rows * width / traits->band_bytes * dtype_size(call->dtype));
}

static void shorten(const band_grid *grid, const nest *n, const placing *at) {
  int last = grid->axes.rank - 1;
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): `place` gives only loops that the nest has
  for (int loop = 0; loop < at->loops[last]; loop++) *n->extents[loop] = 1;
  *n->extents[at->loops[last]] = grid->length * at->steps[last];
}

static void cut_slot(const band_grid *grid, plan_slot *slot) {
  shape *sizes = &slot->type.shape;
  nest n = {sizes->rank, sizes->rank};
  for (int axis = 0; axis < sizes->rank; axis++) n.extents[axis] = &sizes->sizes[axis];
  placing at;
  if (place(grid, &n, &at))
    shorten(grid, &n, &at);
  else
    *sizes = (shape){1, {shape_count(sizes) / shape_count(&grid->axes) * grid->length}};
  slot->is_band = true;
}

static void move_with_band(const finder *f, const placing *at, kernel_access *access) {
  access_term *terms = ARENA_NEW(&f->plan->arena, access_term, access->term_count + MAX_RANK);
  for (int i = 0; i < access->term_count; i++) terms[i] = access->terms[i];
  access->terms = terms;
  for (int axis = 0; axis < f->grid.axes.rank; axis++) {
    int64_t scale = access->strides[at->loops[axis]] * at->steps[axis];
    if (scale && f->grid.axes.sizes[axis] > 1)
      terms[access->term_count++] = (access_term){f->plan->starts.count + axis, scale};
  }
}

static void cut_step(const finder *f, plan_step *step) {
  nest n = nest_of(step);
  placing at;
  if (!place(&f->grid, &n, &at)) return;
  for (kernel_access *access = n.accesses; access < n.accesses + n.access_count; access++)
    if (access->slot < 0 || !f->plan->slots.items[access->slot].is_band)
      move_with_band(f, &at, access);
  shorten(&f->grid, &n, &at);
}

static void cut_chain(const finder *f, int first, int last) {
  plan *plan = f->plan;
  band_grid *grid = ARENA_COPY(&plan->arena, &f->grid, 1);
  grid->first = first;
  grid->last = last;
  for (plan_step *step = plan->steps.items + first; step <= plan->steps.items + last; step++) {
    VEC_EACH (slot, step->outputs)
      if (is_local(f, *slot, first, last)) cut_slot(grid, &plan->slots.items[*slot]);
    int kept = 0;
    VEC_EACH (result, step->results)
      if (!plan->slots.items[result->slot].is_band) step->results.items[kept++] = *result;
    step->results.count = kept;
    cut_step(f, step);
    step->bands = grid;
  }
}

static void find_around(finder *f, int product, int64_t bands) {
  f->grid = cut_rows(f->plan->steps.items[product].matmul, bands);
  if (!chain_fits(f, product, product)) return;
  int lowest = product, highest = product, first = product, last = product;
  while (chain_fits(f, lowest, highest + 1)) highest++;
  while (chain_fits(f, lowest - 1, highest)) lowest--;
  while (is_joined(f, first, lowest, highest)) first--;
  while (last < highest && is_joined(f, last + 1, lowest, highest)) last++;
  if (first < last) cut_chain(f, first, last);
}

void plan_find_bands(plan *plan, const slot_life *lives, const device_traits *traits) {
  finder f = {plan, lives};
  for (int i = 1; i < plan->steps.count && traits->band_bytes; i++) {
    const plan_step *step = &plan->steps.items[i];
    int64_t bands = step->matmul && !step->bands ? bands_wanted(&f, step, traits) : 0;
    if (bands > 1) find_around(&f, i, bands);
  }
}
