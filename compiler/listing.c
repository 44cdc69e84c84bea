// The order in which a kernel's instructions run.
#include "compiler/kernel.h"

typedef struct {
  arena *arena;
  const kernel *kernel;
  kernel_listing listing;
  bool *listed;
} lister;

static bool is_store(const kernel_instruction *in) {
  return in->op == K_STORE || in->op == K_SCATTER;
}

static int add_line(lister *l, kernel_line line) {
  return ARENA_PUSH(l->arena, l->listing.lines, line);
}

// Lists the loop's own instructions whose operands are ready: its stores, or all the others.
static void list_ready(lister *l, int loop, bool stores) {
  for (int i = 0; i < l->kernel->code.count; i++) {
    const kernel_instruction *in = &l->kernel->code.items[i];
    bool ready = !l->listed[i] && kernel_loop_of(in) == loop && stores == is_store(in);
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

typedef struct {
  const kernel *kernel;
  bool *waits; // for each instruction: it is in the run, and not yet placed
  int *depth;  // of the work behind it
  kernel_value *stack;
  kernel_line *next;
} sorter;

// Its deepest operand goes first, so that the shallow ones are not kept waiting in registers.
static void place_with_operands(sorter *s, kernel_value root) {
  int count = 0;
  if (s->waits[root]) s->stack[count++] = root;
  while (count) {
    kernel_value top = s->stack[count - 1], deepest = -1;
    const kernel_instruction *in = &s->kernel->code.items[top];
    for (int o = 0; o < kernel_ops[in->op].operands; o++) {
      kernel_value operand = in->operands[o];
      if (s->waits[operand] && (deepest < 0 || s->depth[operand] > s->depth[deepest]))
        deepest = operand;
    }
    if (deepest >= 0) {
      s->stack[count++] = deepest;
      continue;
    }
    s->waits[top] = false;
    s->next++->index = top;
    count--;
  }
}

static void sort_run(arena *arena, sorter *s, kernel_line *first, int count) {
  const kernel_instruction *code = s->kernel->code.items;
  const kernel_line *run = ARENA_COPY(arena, first, count);
  for (int i = 0; i < count; i++) {
    const kernel_instruction *in = &code[run[i].index];
    for (int o = 0; o < kernel_ops[in->op].operands; o++)
      if (s->waits[in->operands[o]])
        s->depth[run[i].index] = MAX(s->depth[run[i].index], s->depth[in->operands[o]] + 1);
    s->waits[run[i].index] = true;
  }
  s->next = first;
  for (int i = 0; i < count; i++) {
    const kernel_instruction *in = &code[run[i].index];
    if (is_store(in))
      place_with_operands(s, in->operands[0]);
    else if (kernel_op_writes(in->op) || in->op == K_REDUCE)
      place_with_operands(s, run[i].index);
  }
  for (int i = 0; i < count; i++) place_with_operands(s, run[i].index); // the stores stay last
}

void kernel_list_by_need(arena *arena, const kernel *kernel, kernel_listing *listing) {
  int size = kernel->code.count;
  sorter s = {kernel, ARENA_NEW(arena, bool, size), ARENA_NEW(arena, int, size),
              .stack = ARENA_NEW(arena, kernel_value, size)};
  for (int first = 0, at = 0; at <= listing->lines.count; at++) {
    if (at < listing->lines.count && listing->lines.items[at].kind == LINE_INSTRUCTION) continue;
    if (at > first) sort_run(arena, &s, listing->lines.items + first, at - first);
    first = at + 1;
  }
}
