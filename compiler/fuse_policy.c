// Fusion's cost model. Costs are in simple vector instructions for each element.
#include "compiler/fuse_policy.h"

#include "compiler/order.h"

enum {
  MOST_OPERATIONS = 512, // in a kernel: bounds the time to compile it
  MOST_STREAMS = 48,     // arrays that a kernel reads
  MOST_SIBLINGS = 8,     // unrelated results that share a kernel
  RECENT_GROUPS = 16,    // searched for a sibling

  FREE_COST = 3,      // work that hides behind a load
  STORE_COST = 12,    // writing an element and reading it back
  LAUNCH_COST = 4096, // one more kernel
  MOST_REPEATED_CODE = 256,
  EXPANDED_PENALTY = 64, // for storing a value far larger than the arrays that it is made from

  CACHED_ROW = 32768,   // elements of a row that stays in cache between its passes
  ENOUGH_BLOCKS = 8,    // of a reduction, to share among threads
  LARGE_WORK = 1 << 21, // elements beside which one more launch does not matter
};

static const group *group_of(const fuser *f, const use *u) {
  return &f->fusion.groups.items[u->group];
}
static bool runs_beside(const fuser *f, int index, const group *in) {
  return value_at(f, index)->location.device == value_at(f, in->owner)->location.device;
}
static int loop_of(const use *u) { return kernel_deepest(element_axes(&u->element)); }

// Whether the use's element changes with every loop around it, so that none computes it twice.
static bool fills_its_nest(const fuser *f, const use *u) {
  return element_axes(&u->element) == kernel_nest(group_of(f, u)->axes, loop_of(u));
}

static double evaluations(const fuser *f, const use *u) {
  const kernel_axis *axes = group_of(f, u)->axes;
  return kernel_iterations(axes, kernel_nest(axes, loop_of(u)));
}

static int64_t reduced_extent(const fuser *f, const value *v) {
  return graph_operand(f->graph, v, 0)->type.shape.sizes[v->axis];
}

static bool is_expanded(const fuser *f, int index) {
  int64_t count = value_count(value_at(f, index));
  return count > CACHED_ROW && count / 4 > f->estimates[index].widest;
}

// A reduction is computed once, unless it is short and far too large to store: a distance for each
// pair of points is better worked out again.
static bool may_repeat(const fuser *f, int index) {
  const value *v = value_at(f, index);
  return v->kind != VALUE_REDUCE || (reduced_extent(f, v) <= ORDER_LANES && is_expanded(f, index));
}

bool policy_along_last(const graph *g, const value *reduction) {
  const shape *from = &graph_operand(g, reduction, 0)->type.shape;
  for (int axis = reduction->axis + 1; axis < from->rank; axis++)
    if (from->sizes[axis] != 1) return false;
  return true;
}

int policy_shared_loop(const fuser *f, const group *in, int parent, int index) {
  const value *v = value_at(f, index);
  for (int i = 0; i < in->axis_count; i++) {
    const kernel_axis *axis = &in->axes[i];
    if (axis->reduces && axis->parent == parent && axis->extent == reduced_extent(f, v) &&
        axis->block == v->block && axis->stage == f->estimates[index].level &&
        in->along_last[i] == policy_along_last(f->graph, v))
      return i;
  }
  return -1;
}

// Threads share the map axes above the first fork in the tree, or else the blocks of a lone
// outermost reduction. A new loop must leave one of those ways open, unless the work is small.
static store_reason reduction_objection(const fuser *f, int index, const use *u) {
  const value *v = value_at(f, index);
  const group *in = group_of(f, u);
  int parent = loop_of(u), outermost = -1;
  if (value_at(f, in->owner)->kind == VALUE_SEGMENT) return STORE_CROSSED;
  if (!fills_its_nest(f, u) && !may_repeat(f, index)) return STORE_SHARED;
  if (policy_shared_loop(f, in, parent, index) >= 0) return STORE_NONE;
  const device_traits *device = &f->traits[v->location.device];
  double enough = policy_along_last(f->graph, v) ? device->enough_rows : device->enough_columns;
  double rows = 1, work = (double)reduced_extent(f, v);
  for (int axis = parent; axis != KERNEL_ROOT; axis = in->axes[axis].parent) {
    if (in->axes[axis].reduces) outermost = axis;
    *(in->axes[axis].reduces ? &work : &rows) *= (double)in->axes[axis].extent;
  }
  if (outermost >= 0) {
    const kernel_axis *a = &in->axes[outermost];
    int64_t blocks = a->extent / a->block, pieces = blocks * MIN(a->block, ORDER_LANES);
    bool starves =
        device->needs_many_pieces && rows * (double)pieces < enough && rows * work > LARGE_WORK;
    bool splits = blocks >= ENOUGH_BLOCKS && !starves &&
                  __builtin_popcount(kernel_children(in->axes, in->axis_count, a->parent)) == 1;
    return rows < enough && work > CACHED_ROW && !splits ? STORE_LONG_ROW : STORE_NONE;
  }
  for (int i = 0; i < in->axis_count; i++) {
    if (in->axes[i].parent != parent) continue;
    if (rows < enough && MAX(work, in->work[i]) > CACHED_ROW) return STORE_LONG_ROW;
    if (in->axes[i].reduces && in->along_last[i] != policy_along_last(f->graph, v) &&
        rows * work > CACHED_ROW)
      return STORE_CROSSED;
  }
  return STORE_NONE;
}

use *policy_row_source(const fuser *f, int index, const use *u) {
  const kernel_axis *axes = group_of(f, u)->axes;
  int loop = loop_of(u), first = loop;
  if (f->estimates[index].cost <= FREE_COST || value_is_view(value_at(f, index)) ||
      loop == KERNEL_ROOT || axes[loop].extent > CACHED_ROW || !fills_its_nest(f, u))
    return NULL;
  use *source = NULL;
  for (use *other = f->fusion.placements[index].uses; other; other = other->next) {
    int sibling = other->group == u->group ? loop_of(other) : KERNEL_ROOT;
    if (sibling == KERNEL_ROOT || sibling == first || axes[sibling].parent != axes[loop].parent ||
        axes[sibling].extent != axes[loop].extent ||
        kernel_first_to_run(axes, 1U << sibling | 1U << first) != sibling ||
        !element_equal(&other->element, &u->element, sibling, loop))
      continue;
    first = sibling;
    source = other;
  }
  return source;
}

static store_reason use_objection(const fuser *f, int index, const use *u) {
  const value *v = value_at(f, index);
  const group *in = group_of(f, u);
  if (u->element.flat && !value_accepts_flat(f->graph, v)) return STORE_RESHAPED;
  if (value_is_view(v)) return STORE_NONE;
  if (!runs_beside(f, index, in)) return STORE_PINNED;
  if (in->operations >= MOST_OPERATIONS || (in->streams >= MOST_STREAMS && v->operand_count > 1))
    return STORE_FULL;
  return v->kind == VALUE_REDUCE ? reduction_objection(f, index, u) : STORE_NONE;
}

static bool costs_too_much(const fuser *f, int index, int copies, double evaluated) {
  const estimate *e = &f->estimates[index];
  double count = (double)value_count(value_at(f, index));
  double excess = e->cost - FREE_COST, storing = count * STORE_COST + LAUNCH_COST;
  double code = (double)(copies - 1) * excess;
  if (is_expanded(f, index)) {
    storing *= EXPANDED_PENALTY;
    code /= EXPANDED_PENALTY;
  }
  return excess > 0 && ((evaluated - count) * excess > storing || code > MOST_REPEATED_CODE);
}

// A loop that uses all of its state and also a row of it would copy its code ever more at each
// step.
static bool multiplies_code(const fuser *f, int index, int only) {
  const value *v = value_at(f, index);
  if (value_count(v) <= CACHED_ROW || is_expanded(f, index)) return false;
  int rank = shape_squeezed(&v->type.shape).rank, wholes = 0, slivers = 0;
  for (const use *u = f->fusion.placements[index].uses; u; u = u->next) {
    if (only >= 0 && u->group != only) continue;
    wholes += __builtin_popcount(element_axes(&u->element)) >= rank;
    slivers +=
        __builtin_popcount(element_axes(&u->element)) < rank && element_has_starts(&u->element);
  }
  return wholes && slivers > 1 && f->estimates[index].cost > FREE_COST;
}

store_reason policy_objection(const fuser *f, int index, int only) {
  const value *v = value_at(f, index);
  if (value_is_always_stored(v)) return STORE_OWN_STEP;
  if (v->kind == VALUE_SCALAR || v->is_part) return STORE_NONE;
  if (!f->enabled && !value_is_view(v)) return STORE_UNFUSED;
  int copies = 0;
  double evaluated = 0;
  for (const use *u = f->fusion.placements[index].uses; u; u = u->next) {
    if ((only >= 0 && u->group != only) || policy_row_source(f, index, u)) continue;
    store_reason reason = use_objection(f, index, u);
    if (reason) return reason;
    copies++;
    if (v->kind == VALUE_REDUCE && group_of(f, u)->axis_count + copies > KERNEL_MAX_AXES)
      return STORE_FULL;
    evaluated += evaluations(f, u);
  }
  if (value_is_view(v)) return STORE_NONE;
  if (!may_repeat(f, index)) return copies > 1 ? STORE_SHARED : STORE_NONE;
  return costs_too_much(f, index, copies, evaluated) || multiplies_code(f, index, only)
             ? STORE_SHARED
             : STORE_NONE;
}

static int last_user(const placement *p) {
  int last = -1;
  for (const use *u = p->uses; u; u = u->next) last = MAX(last, u->group);
  return last;
}

static bool takes_store(const fuser *f, const group *in, int index) {
  return f->enabled && !value_is_always_stored(value_at(f, in->owner)) &&
         runs_beside(f, index, in) && in->stores.count < MOST_STREAMS;
}

// Threads share only the axes that every store varies along.
static bool starves_threads(const fuser *f, const use *u) {
  const group *in = group_of(f, u);
  int below = loop_of(u) + 1;
  int enough = f->traits[value_at(f, in->owner)->location.device].enough_rows;
  return below < in->shape.rank && in->work[below] > CACHED_ROW && evaluations(f, u) < enough;
}

// Sliding windows may visit as many elements as there are, but some twice and others never.
static bool visits_each_once(const fuser *f, int index, const use *u) {
  const value *v = value_at(f, index);
  affine position = element_position(f->arena, &u->element, &v->type.shape);
  int64_t covered = 1;
  for (int found = 0; found < position.count; found++) {
    int term = 0;
    while (term < position.count && position.terms[term].scale != covered) term++;
    if (term == position.count) return false;
    covered *= group_of(f, u)->axes[position.terms[term].variable].extent;
  }
  return covered == value_count(v) && evaluations(f, u) == (double)covered;
}

use *policy_storing_use(const fuser *f, int index) {
  const placement *p = &f->fusion.placements[index];
  int last = last_user(p);
  if (last <= p->reader || !takes_store(f, &f->fusion.groups.items[last], index) ||
      policy_objection(f, index, last))
    return NULL;
  for (use *u = p->uses; u; u = u->next)
    if (u->group == last && fills_its_nest(f, u) && !element_has_starts(&u->element) &&
        !starves_threads(f, u) && visits_each_once(f, index, u))
      return u;
  return NULL;
}

int policy_sibling(const fuser *f, int index) {
  const placement *p = &f->fusion.placements[index];
  const value *v = value_at(f, index);
  shape squeezed = shape_squeezed(&v->type.shape);
  int after = MAX(MAX(last_user(p), p->reader), f->fusion.groups.count - RECENT_GROUPS);
  for (int i = f->fusion.groups.count - 1; i > after; i--) {
    const group *in = &f->fusion.groups.items[i];
    if (!takes_store(f, in, index) || !shape_equal(&in->shape, &squeezed) ||
        in->stores.count >= MOST_SIBLINGS || in->operations > MOST_OPERATIONS / 2 ||
        in->axis_count == KERNEL_MAX_AXES || in->streams > MOST_STREAMS / 2 ||
        f->estimates[in->owner].reduction != f->estimates[index].reduction)
      continue;
    if (v->kind != VALUE_REDUCE) return i;
    use root = {.group = i, .element = element_of_axes(f->arena, &squeezed)};
    if (!reduction_objection(f, index, &root)) return i;
  }
  return -1;
}
