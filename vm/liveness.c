// Liveness.
#include "vm/liveness.h"

#include "vm/evaluate.h"

enum {
  CUT_NODES = 384, // at the line of the last cut; twice this anywhere, and 8 times at a bad place
  CUT_BYTES = 256 << 20,
  CUT_ARRAYS = 8, // but never for fewer bytes than this many of the largest array
  LARGEST_BURDEN = 1 << 30,
  MOST_DOUBLINGS = 32,
  CHEAP_NODES = 32,
  MOST_HELD = 16,
  LONGEST_VIEW_CHAIN = 8,
  LARGE_ARRAY = 16 << 10, // bytes
  SMALL_PART = 4,         // as a fraction
  SLIVER = 64,
  MOST_PASSED_OVER = 64,
  MOST_TOLERATED = 1 << 30, // bytes of results that take far longer to compute than a collection
  LATEST_SUMMARIES = 4,     // which may well be parts of the work that is being recorded
};

bool liveness_is_expanded(const node *n) {
  return count_is_expanded(node_count(n), n->burden.widest);
}

static bool is_fraction(const node *part, const node *whole, int fraction) {
  return node_rank(whole) && node_bytes(whole) >= LARGE_ARRAY &&
         node_count(part) * fraction <= node_count(whole);
}

bool liveness_is_small_part(const node *part, const node *whole) {
  return is_fraction(part, whole, SMALL_PART);
}
bool liveness_is_sliver(const node *part, const node *whole) {
  return is_fraction(part, whole, SLIVER);
}

static void list_if_summary(vm *vm, node *n) {
  if (liveness_is_expanded(n) || node_is_homeless(n)) return;
  for (int i = 0; i < n->operand_count; i++) {
    const node *whole = n->operands[i];
    // An operand that will never be stored holds nothing large, and may be endless work.
    bool is_storable =
        whole->buffer || (!liveness_is_expanded(whole) &&
                          node_bytes(whole) / CUT_ARRAYS <= MAX(whole->burden.largest, CUT_BYTES));
    n->is_summary |= is_storable && liveness_is_small_part(n, whole);
  }
  if (n->is_summary) recency_add(&vm->summaries, &n->link);
}

void liveness_weigh(vm *vm, node *n) {
  n->serial = ++vm->recorded;
  burden sum = {1, .oldest = n->serial};
  for (int i = 0; i < n->operand_count; i++) {
    const burden *of = &n->operands[i]->burden;
    sum = (burden){MIN(sum.nodes + of->nodes, LARGEST_BURDEN - 1),
                   MIN(sum.bytes + of->bytes, SIZE_MAX / 2), MAX(sum.largest, of->largest),
                   MAX(sum.widest, of->widest), MIN(sum.oldest, of->oldest)};
  }
  // The sum counts shared work many times, but there cannot be more than has been recorded.
  sum.nodes = (int)MIN((uint64_t)sum.nodes, vm->recorded - sum.oldest + 1);
  bool starts_here = n->op == OP_IOTA || (n->op == OP_BROADCAST && sum.widest == 1) ||
                     (n->op == OP_SLICE && n->operands[0]->buffer);
  if (starts_here)
    sum.widest = node_count(n);
  else if (ops[n->op].class == CLASS_OTHER)
    sum.widest = MAX(sum.widest, node_count(n));
  n->burden = sum;
  if (ops[n->op].class != CLASS_MAP) list_if_summary(vm, n);
}

// A view is free to use again, until a loop has piled up so many that each read replans them.
static bool is_worth_storing(const node *n) {
  if (node_is_homeless(n)) return false;
  int views = 0;
  for (const node *v = n; node_is_view(v) && views < LONGEST_VIEW_CHAIN; v = v->operands[0])
    views++;
  if (views) return views == LONGEST_VIEW_CHAIN && !liveness_is_expanded(n);
  return n->op != OP_COUNT && !(liveness_is_expanded(n) && n->burden.nodes <= CHEAP_NODES);
}

void liveness_choose_outputs(const snapshot *s, keep_policy policy) {
  int held = policy == KEEP_HELD ? MOST_HELD : 0;
  // Users come first in this order. A mark says that new work, or a variable, wants the node.
  VEC_EACH (n, s->order) (*n)->mark = false;
  for (int i = s->order.count - 1; i >= 0 && policy != KEEP_ROOTS; i--) {
    node *n = s->order.items[i];
    if (!node_is_pending(n)) continue;
    if (n->handles && held > 0 && !liveness_is_expanded(n)) {
      held--;
      n->mark = true;
    }
    if (n->mark && is_worth_storing(n)) n->is_output = true;
    if (n->op == OP_COUNT || (n->was_computed && !(n->mark && node_is_view(n)))) continue;
    for (int o = 0; o < n->operand_count; o++) n->operands[o]->mark |= n->operands[o]->was_computed;
  }
}

static void evaluate_quietly(vm *vm, node *n, keep_policy policy) {
  bool done = evaluate(vm, &n, 1, policy);
  // A device that keeps failing would otherwise have an ever longer graph tried on it.
  vm->failed_cuts =
      done || vm->error.code == ERROR_INDEX ? 0 : MIN(vm->failed_cuts + 1, MOST_DOUBLINGS);
  vm->next_cut = vm->failed_cuts ? vm->recorded + ((uint64_t)CUT_NODES << vm->failed_cuts) : 0;
  if (done) return;
  if (vm->error.code == ERROR_INDEX && node_is_pending(n))
    node_fail(vm, n, vm->error.message);
  else
    n->burden = (burden){.widest = n->burden.widest, .oldest = vm->recorded}; // try again later
}

// Unlists the summaries that only these roots' work can reach, as that will be done with them. A
// mark counts the references from outside, through any users that are no larger.
static void unlist_parts(vm *vm, node *const *roots, int count) {
  const snapshot *s = &vm->snapshot;
  if (!snapshot_walk(vm, roots, count)) return;
  VEC_EACH (n, s->order) (*n)->mark = (*n)->references;
  for (int i = s->order.count - 1; i >= 0; i--) {
    node *n = s->order.items[i];
    if (!n->mark) node_unlist(vm, n);
    for (int o = 0; o < n->operand_count; o++)
      n->operands[o]->mark -= !n->mark || node_count(n) > node_count(n->operands[o]);
  }
}

void liveness_evaluate_early(vm *vm, node *n) {
  if (n->scope) return;
  vm_collect(vm, false);
  if (vm->summaries.count >= LONG_HISTORY) unlist_parts(vm, &n, 1);
  // The long plan may store many versions of a large array, and a summary would keep each alive.
  if (node_bytes(n) >= LARGE_ARRAY && vm->summaries.count >= LONG_HISTORY)
    liveness_store_summaries(vm, LATEST_SUMMARIES);
  evaluate_quietly(vm, n, KEEP_HELD);
}

static void store_summary(vm *vm, node *n) {
  node_unlist(vm, n);
  // One that a kernel has used is most likely dead, and only a slice is cheap enough to gamble on.
  if (n->was_computed && !node_is_view(n)) return;
  n->references++;
  evaluate_quietly(vm, n, KEEP_REUSED);
  node_release(vm, n);
}

void liveness_store_summaries(vm *vm, int spared) {
  if (vm->is_storing_summaries) return;
  vm->is_storing_summaries = true;
  while (vm->summaries.count > spared) store_summary(vm, (node *)vm->summaries.oldest);
  vm->is_storing_summaries = false;
}

// A slice of another array goes to the back of the list, where the collector will most likely find
// it dead.
void liveness_before_overwriting(vm *vm, const node *old) {
  if (vm->is_storing_summaries) return;
  vm->is_storing_summaries = true;
  for (int left = vm->summaries.count; left > 0 && vm->summaries.count; left--) {
    node *n = (node *)vm->summaries.oldest;
    const buffer *viewed = node_base(n)->buffer;
    if (!viewed || viewed == old->buffer || left > MOST_PASSED_OVER) {
      store_summary(vm, n);
      continue;
    }
    recency_remove(&vm->summaries, &n->link);
    recency_add(&vm->summaries, &n->link);
  }
  vm->is_storing_summaries = false;
}

// A full collection makes the handles in use old, so that only another can free their results. A
// loop would pay for one at every step, which takes longer than a GPU's work. Leaving one step's
// results uncollected ends that.
static size_t tolerated_garbage(node *const *roots, int count) {
  size_t bytes = 0;
  for (int i = 0; i < count; i++)
    if (node_is_pending(roots[i]) && roots[i]->residence.device > DEVICE_HOST)
      bytes += MIN(node_bytes(roots[i]), MOST_TOLERATED);
  return bytes < MOST_TOLERATED ? bytes : 0;
}

void liveness_make_room(vm *vm, size_t bytes, node *const *roots, int count) {
  if (vm_hint_collector(vm, bytes, tolerated_garbage(roots, count))) return;
  // A few that are parts of the work in hand are better left to fuse with it, whoever holds them.
  if (vm->summaries.count >= LONG_HISTORY)
    unlist_parts(vm, roots, count);
  else if (snapshot_walk(vm, roots, count))
    VEC_EACH (n, vm->snapshot.order) node_unlist(vm, *n);
  liveness_store_summaries(vm, LATEST_SUMMARIES);
}

void liveness_free_all(vm *vm) {
  vm_collect(vm, true);
  liveness_store_summaries(vm, 0);
}

static bool is_heavy(const burden *b) { return b->nodes >= CUT_NODES || b->bytes > CUT_BYTES; }

static bool is_due(const vm *vm, const node *n) {
  const burden *b = &n->burden;
  if (!is_heavy(b) || node_is_homeless(n)) return false;
  if (node_is_view(n) || liveness_is_expanded(n)) return b->nodes >= 8 * CUT_NODES;
  bool same_line = n->site.file == vm->last_cut.file && n->site.line == vm->last_cut.line &&
                   n->op == vm->last_cut_op;
  return b->nodes >= (same_line ? 1 : 2) * CUT_NODES ||
         (b->bytes > CUT_BYTES && b->bytes / CUT_ARRAYS > b->largest);
}

// The last node's burden becomes exact. The others' are bounded by it, or each of their next users
// would need a walk of its own.
static void tighten_burdens(const snapshot *s) {
  size_t bytes = 0;
  uint64_t oldest = UINT64_MAX;
  VEC_EACH (n, s->order) {
    bytes += (*n)->buffer ? (*n)->buffer->bytes : 0;
    if (!(*n)->buffer) oldest = MIN(oldest, (*n)->serial);
  }
  VEC_EACH (n, s->order) {
    burden *b = &(*n)->burden;
    bool is_last = n == &s->order.items[s->order.count - 1];
    b->nodes = is_last ? s->pending : MIN(b->nodes, s->pending);
    b->bytes = is_last ? bytes : MIN(b->bytes, bytes);
    b->oldest = MAX(b->oldest, oldest);
  }
}

static __attribute__((noinline)) void cut_if_due(vm *vm, node *n) {
  if (!node_is_pending(n) || !is_due(vm, n) || vm->recorded < vm->next_cut) return;
  if (snapshot_walk(vm, &n, 1)) {
    tighten_burdens(&vm->snapshot);
    if (!is_due(vm, n)) return;
  }
  vm->last_cut = n->site;
  vm->last_cut_op = n->op;
  liveness_evaluate_early(vm, n);
}

void liveness_settle(vm *vm, node *n) {
  if (is_heavy(&n->burden)) cut_if_due(vm, n);
}
