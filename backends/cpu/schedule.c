// Choosing what to unroll, which axes become vectors, and which are shared among threads.
#include "backends/cpu/schedule.h"

#include "compiler/order.h"
#include "compiler/unroll.h"

#include <math.h>
#include <stdlib.h>

enum {
  MOST_UNROLLED_CODE = 1500,

  STREAMED_BYTES = 16 << 20, // of results: half of the largest cache that most cores reach
  POLLED_WORK = 1 << 29,     // instructions: a few hundredths of a second
  NARROWEST = ORDER_LANES,
  LOOP_COST = 6,  // of starting one
  FOLD_COST = 12, // of a vector's lanes into one value
};

static double vector_cost(const kernel *k, const kernel_instruction *in, int axis) {
  double cost = kernel_ops[in->op].cost;
  if (in->op == K_REDUCE && in->target != axis && reduce_is_ordered(in)) return 2;
  if (in->op != K_LOAD && in->op != K_STORE) return cost;
  int64_t stride = k->accesses.items[in->target].strides[axis];
  if (stride >= -1 && stride <= LONGEST_KNOWN_STRIDE) return (double)llabs(stride);
  return kernel_ops[in->op == K_LOAD ? K_GATHER : K_SCATTER].cost;
}

// The cost of the instructions directly in `loop`, if `vector` (or none) is the vector axis.
static double loop_cost(const kernel *k, int loop, int vector) {
  double runs = kernel_iterations(k->axes, kernel_nest(k->axes, k->axes[loop].parent));
  double extent = (double)k->axes[loop].extent, each = 1, once = LOOP_COST;
  if (vector >= 0) {
    double length = (double)k->axes[vector].extent, share = ceil(length / NARROWEST) / length;
    *(vector == loop ? &extent : &runs) *= share;
  }
  VEC_EACH (in, k->code) {
    if (kernel_loop_of(in) != loop) continue;
    bool is_vector = axis_in(in->axes, vector) || (in->op == K_REDUCE && loop == vector);
    each += is_vector            ? vector_cost(k, in, vector)
            : in->op == K_GATHER ? 1
                                 : kernel_ops[in->op].cost;
    if (in->op == K_REDUCE)
      once += loop == vector ? FOLD_COST : reduce_is_ordered(in) ? 2 * ORDER_LANES : 0;
  }
  return runs * (once + extent * each);
}

static bool may_be_vector(const kernel *k, int axis) {
  if (axis == 0 && kernel_has_segments(k)) return false;
  return !k->axes[axis].reduces || k->axes[axis].block >= NARROWEST;
}

// For each loop, from the inside out: make it the vector, or leave that to the loops inside it.
static axis_set choose_vectors(const kernel *k) {
  double best[KERNEL_MAX_AXES];
  axis_set chosen[KERNEL_MAX_AXES], all = 0;
  for (int axis = k->axis_count - 1; axis >= 0; axis--) {
    double as_vector = 0;
    best[axis] = loop_cost(k, axis, -1);
    chosen[axis] = 0;
    for (int inner = axis; inner < k->axis_count; inner++) {
      if (axis_in(kernel_nest(k->axes, inner), axis)) as_vector += loop_cost(k, inner, axis);
      if (k->axes[inner].parent != axis) continue;
      best[axis] += best[inner];
      chosen[axis] |= chosen[inner];
    }
    // A lone short loop is a vector whatever it costs, so that all its lengths share one kernel.
    if (may_be_vector(k, axis) && (as_vector <= best[axis] || k->axis_count == 1)) {
      best[axis] = as_vector;
      chosen[axis] = 1U << axis;
    }
    if (k->axes[axis].parent == KERNEL_ROOT) all |= chosen[axis];
  }
  return all;
}

// The most bytes that one lane of the live vector values needs at once.
static int register_pressure(arena *arena, const schedule *s) {
  const kernel *k = s->kernel;
  int *change = ARENA_NEW(arena, int, s->listing.lines.count + 1);
  int *last_use = ARENA_NEW(arena, int, k->code.count);
  for (int at = s->listing.lines.count - 1; at >= 0; at--) {
    kernel_line line = s->listing.lines.items[at];
    if (line.kind != LINE_INSTRUCTION) continue;
    const kernel_instruction *in = &k->code.items[line.index];
    for (int o = 0; o < kernel_ops[in->op].operands; o++) {
      // A value from outside the loop lives for all of it.
      bool is_outer = kernel_deepest(k->code.items[in->operands[o]].axes) != kernel_loop_of(in);
      int *last = &last_use[in->operands[o]];
      *last = MAX(*last, is_outer ? s->listing.lines.count : at);
    }
    if (!last_use[line.index] || schedule_lanes(s, in->axes) < 0) continue;
    change[at] += MAX(dtype_size(in->dtype), 2);
    change[last_use[line.index]] -= MAX(dtype_size(in->dtype), 2);
  }
  int most = 0;
  for (int at = 0, live = 0; at < s->listing.lines.count; at++)
    most = MAX(most, live += change[at]);
  return MAX(most, 4);
}

// Whether the instruction is done lane by lane, or by shuffles: more lanes only make more code.
static bool is_piecemeal(const schedule *s, const kernel_instruction *in) {
  int axis = schedule_lanes(s, in->axes);
  if (axis < 0) return false;
  if (in->op == K_LOAD || in->op == K_STORE)
    return llabs(s->kernel->accesses.items[in->target].strides[axis]) > 1;
  return in->op == K_GATHER || in->op == K_SCATTER ||
         (in->op == K_DIV && dtype_is_integer(in->dtype) && dtype_size(in->dtype) == 8);
}

// Vectors wider than a register are unrolling: they give the processor independent chains. They
// pay while the values still fit in registers and the rows are long enough to fill them.
static int choose_width(arena *arena, const schedule *s, const instruction_set *isa) {
  const kernel *k = s->kernel;
  int width = WIDEST, room = isa->vector_bytes * isa->vector_registers * 3 / 4;
  VEC_EACH (in, k->code)
    if (is_piecemeal(s, in)) return NARROWEST;
  int pressure = register_pressure(arena, s);
  while (width > NARROWEST &&
         (width * pressure > room || width * k->code.count > MOST_UNROLLED_CODE * NARROWEST / 2))
    width /= 2;
  for (int axis = 0; axis < k->axis_count; axis++) {
    size_t extent = (size_t)k->axes[axis].extent;
    if (axis_in(s->vectors, axis) && k->axes[axis].reduces)
      width = (int)MIN(width, k->axes[axis].block);
    while (axis_in(s->vectors, axis) && k->axis_count > 1 && width > NARROWEST &&
           round_up(extent, (size_t)width) > extent + extent / 8)
      width /= 2;
  }
  return width;
}

static void choose_threads(schedule *s) {
  const kernel *k = s->kernel;
  if (kernel_has_segments(k)) {
    s->parallel = 1;
    return;
  }
  axis_set stored = ~0U; // the axes that every store varies along, so that no two threads meet
  VEC_EACH (in, k->code) {
    if (in->op == K_SCATTER) return;
    if (in->op == K_STORE) stored &= in->axes;
  }
  for (int axis = KERNEL_ROOT;;) {
    axis_set children = kernel_children(k->axes, k->axis_count, axis);
    if (!children || children & (children - 1)) return;
    axis = __builtin_ctz(children);
    if (k->axes[axis].reduces) s->divisible = axis;
    if (k->axes[axis].reduces || !axis_in(stored, axis)) return;
    s->parallel |= 1U << axis;
  }
}

// A transposed access touches a cache line for each step of the inner axis, and needs those lines
// again at the next step of an outer one. In tiles they are still in cache by then.
static void choose_tiles(schedule *s) {
  const kernel *k = s->kernel;
  int inner = kernel_deepest(s->parallel);
  if (inner < 0 || s->divisible >= 0) return;
  VEC_EACH (access, k->accesses) {
    int size = dtype_size(access->dtype);
    for (int outer = 0; outer < inner && access->slot >= 0; outer++) {
      int64_t step = llabs(access->strides[outer]);
      if (step == 0 || step * size >= CACHE_LINE || !axis_in(s->parallel, outer)) continue;
      for (int across = outer + 1; across <= inner; across++)
        if (llabs(access->strides[across]) * size >= CACHE_LINE &&
            k->axes[across].extent > TILE_COLUMNS)
          s->tile = (tile){outer, across};
    }
  }
}

static bool is_plain_load(const kernel *k, int access) {
  VEC_EACH (in, k->code)
    if (kernel_op_accesses(in->op) && in->target == access && (in->op != K_LOAD || in->bits))
      return false;
  return true;
}

// Gathering a vector from as many lines costs more than transposing a whole tile in registers.
static void choose_stages(arena *arena, schedule *s) {
  int rows = s->tile.rows, columns = s->tile.columns;
  if (rows == columns || columns != s->kernel->axis_count - 1 ||
      s->kernel->axes[rows].extent < NARROWEST)
    return;
  kernel *k = ARENA_COPY(arena, s->kernel, 1);
  k->accesses.items = ARENA_COPY(arena, k->accesses.items, k->accesses.count);
  for (int i = 0; i < k->accesses.count && s->staged_count < MOST_STAGED; i++) {
    kernel_access *access = &k->accesses.items[i];
    if (access->strides[rows] != 1 || llabs(access->strides[columns]) < NARROWEST ||
        !is_plain_load(k, i))
      continue;
    s->staged[s->staged_count++] = (staged_load){i, *access};
    for (int axis = 0; axis < k->axis_count; axis++)
      access->strides[axis] = axis == rows ? STAGE_PITCH : axis == columns;
  }
  s->kernel = k;
}

// Tiles write short pieces of many rows, and each segment would end in a fence.
static bool should_stream(const schedule *s) {
  const kernel *k = s->kernel;
  double bytes = 0;
  VEC_EACH (in, k->code)
    if (in->op == K_STORE) bytes += kernel_iterations(k->axes, in->axes) * dtype_size(in->dtype);
  return bytes >= STREAMED_BYTES && s->tile.rows == s->tile.columns && !kernel_has_segments(k);
}

static axis_set choose_polled(const kernel *k) {
  axis_set polled = 0;
  for (int axis = 0; axis < k->axis_count; axis++) {
    // One segment may have all the rows.
    double skew = (double)axis_longest(&k->axes[axis]) / (double)k->axes[axis].extent;
    if (kernel_work(k, axis) * skew >= POLLED_WORK) polled |= 1U << axis;
  }
  return polled;
}

schedule schedule_kernel(arena *arena, const kernel *original, const instruction_set *isa) {
  unrolled_kernel unrolled = unroll_short_loops(arena, original, MOST_UNROLLED_CODE);
  const kernel *k = unrolled.kernel;
  schedule s = {k, kernel_list(arena, k), unrolled.sources, .divisible = -1};
  choose_threads(&s);
  choose_tiles(&s);
  choose_stages(arena, &s);
  s.vectors = choose_vectors(s.kernel);
  s.width = choose_width(arena, &s, isa);
  s.streams = should_stream(&s);
  s.work = kernel_work(k, KERNEL_ROOT);
  if (s.work >= POLLED_WORK) s.polled = choose_polled(k);
  return s;
}

digest schedule_digest(arena *arena, const schedule *s) {
  const kernel *k = s->kernel;
  VEC(int64_t) words = {0};
#define ADD(word) ARENA_PUSH(arena, words, (int64_t)(word))
  int64_t header[] = {k->axis_count, k->accesses.count, k->code.count, s->vectors,
                      s->width,      s->divisible,      s->streams,    s->polled};
  for (size_t i = 0; i < COUNT_OF(header); i++) ADD(header[i]);
  for (int axis = 0; axis < k->axis_count; axis++) {
    ADD(k->axes[axis].reduces);
    VEC_EACH (access, k->accesses)
      ADD(stride_is_known(s, axis, access->strides[axis]) ? access->strides[axis] : INT64_MAX);
  }
  VEC_EACH (in, k->code) {
    ADD(in->op << 8 | in->dtype);
    ADD(in->target);
    ADD(in->bits);
    for (int o = 0; o < kernel_ops[in->op].operands; o++) ADD(in->operands[o]);
  }
  VEC_EACH (line, s->listing.lines) ADD((unsigned)line->index << 2 | line->kind);
#undef ADD
  return hash_digest(words.items, sizeof *words.items * (size_t)words.count);
}

size_t schedule_row_size(const schedule *s, int64_t lanes) {
  size_t most = 0;
  VEC_EACH (in, s->kernel->code) {
    if (in->op != K_KEEP) continue;
    const kernel_axis *axis = &s->kernel->axes[in->bits];
    bool holds_vectors = schedule_lanes(s, kernel_nest(s->kernel->axes, axis->parent)) >= 0;
    size_t length =
        holds_vectors ? (size_t)(axis->extent * lanes) : round_up((size_t)axis->extent, WIDEST);
    most = MAX(most, length * (size_t)dtype_size(in->dtype));
  }
  return round_up(most, CACHE_LINE);
}
