// The kernel IR's op table, its tree of loops, and its order of execution.
#include "compiler/kernel.h"

#define X(id, name, operands, cost) {name, operands, cost},
const kernel_op_info kernel_ops[K_COUNT] = {KERNEL_OPS(X)};
#undef X

bool kernel_same_origin(const kernel_access *a, const kernel_access *b) {
  if (a->slot != b->slot || a->dtype != b->dtype || a->term_count != b->term_count) return false;
  for (int i = 0; i < a->term_count; i++)
    if (a->terms[i].start != b->terms[i].start || a->terms[i].scale != b->terms[i].scale)
      return false;
  return true;
}

axis_set kernel_nest(const kernel_axis *axes, int axis) {
  axis_set nest = 0;
  for (; axis != KERNEL_ROOT; axis = axes[axis].parent) nest |= 1U << axis;
  return nest;
}

double kernel_iterations(const kernel_axis *axes, axis_set set) {
  double iterations = 1;
  for (; set; set &= set - 1) iterations *= (double)axes[__builtin_ctz(set)].extent;
  return iterations;
}

axis_set kernel_children(const kernel_axis *axes, int axis_count, int axis) {
  axis_set children = 0;
  for (int i = 0; i < axis_count; i++)
    if (axes[i].parent == axis) children |= 1U << i;
  return children;
}

int kernel_first_to_run(const kernel_axis *axes, axis_set loops) {
  int first = __builtin_ctz(loops);
  for (; loops; loops &= loops - 1)
    if (axes[__builtin_ctz(loops)].stage < axes[first].stage) first = __builtin_ctz(loops);
  return first;
}

scalar reduce_identity(const kernel_instruction *in) {
  switch (in->bits) {
  case K_MUL: return scalar_from_integer(in->dtype, 1);
  case K_MIN: return dtype_highest(in->dtype);
  case K_MAX: return scalar_from_integer(in->dtype, dtype_lowest(in->dtype));
  default: return 0;
  }
}

typedef struct {
  arena *arena;
  const kernel *kernel;
  kernel_listing listing;
  bool *listed;
} lister;

static int add_line(lister *l, kernel_line line) {
  return ARENA_PUSH(l->arena, l->listing.lines, line);
}

// Lists the loop's own instructions whose operands are ready: its stores, or all the others.
static void list_ready(lister *l, int loop, bool stores) {
  for (int i = 0; i < l->kernel->code.count; i++) {
    const kernel_instruction *in = &l->kernel->code.items[i];
    bool ready = !l->listed[i] && kernel_loop_of(in) == loop &&
                 stores == (in->op == K_STORE || in->op == K_SCATTER);
    for (int o = 0; ready && o < kernel_ops[in->op].operands; o++)
      ready = l->listed[in->operands[o]];
    if (!ready) continue;
    l->listed[i] = true;
    add_line(l, (kernel_line){LINE_INSTRUCTION, i, 0});
  }
}

// Stores come last, so that a result may take the place of an operand. The recursion is at most
// KERNEL_MAX_AXES deep.
static void list_loop(lister *l, int loop) {
  const kernel *k = l->kernel;
  list_ready(l, loop, false);
  for (axis_set left = kernel_children(k->axes, k->axis_count, loop); left;) {
    int child = kernel_first_to_run(k->axes, left);
    left &= ~(1U << child);
    int open = add_line(l, (kernel_line){LINE_OPEN, child, 0});
    list_loop(l, child);
    int close = add_line(l, (kernel_line){LINE_CLOSE, child, open});
    l->listing.lines.items[open].match = close;
    list_ready(l, loop, false);
  }
  list_ready(l, loop, true);
}

kernel_listing kernel_list(arena *arena, const kernel *kernel) {
  lister l = {arena, kernel, .listed = ARENA_NEW(arena, bool, kernel->code.count)};
  list_loop(&l, KERNEL_ROOT);
  return l.listing;
}

double kernel_work(const kernel *k, int loop) {
  axis_set outside = loop == KERNEL_ROOT ? 0 : kernel_nest(k->axes, k->axes[loop].parent);
  double work = 0;
  VEC_EACH (in, k->code) {
    axis_set nest = kernel_nest(k->axes, kernel_loop_of(in));
    if (loop == KERNEL_ROOT || axis_in(nest, loop))
      work += kernel_ops[in->op].cost * kernel_iterations(k->axes, nest & ~outside);
  }
  return work;
}
