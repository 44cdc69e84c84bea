// Evaluation.
#include "vm/evaluate.h"

#include "vm/execute.h"

enum {
  MOST_ROOTS = 128,    // in one program
  MOST_PENDING = 4096, // likewise; recording keeps all but a chain of undone updates well below it
  PART_NODES = 512,
};

static bool run_snapshot(vm *vm, keep_policy policy, const node *victim) {
  snapshot *s = &vm->snapshot;
  if (!s->pending) return true;
  liveness_choose_outputs(s, policy);
  if (!snapshot_encode(vm)) return false;
  bytecode_call call = snapshot_call(s);
  const cached_plan *p =
      plan_cache_get(&vm->plans, &vm->devices, &s->key, &call, vm->options.disabled, &vm->error);
  if (!p) return false;
  VEC_EACH (n, s->order) (*n)->was_computed = true;
  return execute(vm, p, victim);
}

static bool run_roots(vm *vm, node *const *roots, int count, keep_policy policy) {
  return snapshot_walk(vm, roots, count) && run_snapshot(vm, policy, NULL);
}

// Stores nodes at intervals along the snapshot, so that no one program is long. Each is released
// before the next runs, which may then take its buffer.
static bool run_parts(vm *vm) {
  VEC(node *) cuts = {0};
  int since = 0;
  VEC_EACH (n, vm->snapshot.order) {
    if (!node_is_pending(*n) || ++since < PART_NODES || node_is_view(*n) ||
        liveness_is_expanded(*n) || node_is_homeless(*n))
      continue;
    if (VEC_PUSH(cuts, *n)) (*n)->references++;
    since = 0;
  }
  bool done = true;
  VEC_EACH (cut, cuts) {
    done = done && run_roots(vm, cut, 1, KEEP_REUSED);
    node_release(vm, *cut);
  }
  VEC_FREE(cuts);
  return done;
}

static bool run_batch(vm *vm, node *const *roots, int count, keep_policy policy) {
  if (!snapshot_walk(vm, roots, count)) return false;
  if (vm->snapshot.pending <= MOST_PENDING) return run_snapshot(vm, policy, NULL);
  return run_parts(vm) && run_roots(vm, roots, count, policy);
}

static bool evaluate_batch(vm *vm, node *const *roots, int count, keep_policy policy) {
  size_t bytes = 0;
  for (int i = 0; i < count; i++)
    if (node_is_pending(roots[i]))
      bytes += (size_t)MIN(MAX(node_count(roots[i]), roots[i]->burden.widest), INT32_MAX) *
               sizeof(float);
  // A second collection would make the handles in use old, and only a full one frees those.
  liveness_make_room(vm, policy == KEEP_HELD ? 0 : bytes, roots, count);
  if (run_batch(vm, roots, count, policy)) return true;
  if (vm->error.code != ERROR_MEMORY) return false;
  liveness_free_all(vm);
  return run_batch(vm, roots, count, KEEP_ROOTS);
}

bool evaluate(vm *vm, node *const *roots, int count, keep_policy policy) {
  trace_activity previous = trace_begin(vm->trace, TRACE_PLAN, "plan");
  bool done = true;
  for (int first = 0; first < count && done; first += MOST_ROOTS)
    done = evaluate_batch(vm, roots + first, MIN(MOST_ROOTS, count - first), policy);
  trace_end(vm->trace, &previous);
  return done;
}

bool evaluate_one(vm *vm, node *root) {
  if (root->buffer || node_is_number(root)) return true;
  root->references++;
  bool done = evaluate(vm, &root, 1, KEEP_REUSED);
  node_release(vm, root);
  return done;
}

bool evaluate_over(vm *vm, node *root, const node *victim) {
  trace_activity previous = trace_begin(vm->trace, TRACE_PLAN, "plan");
  bool done = snapshot_walk(vm, &root, 1) && run_snapshot(vm, KEEP_ROOTS, victim);
  trace_end(vm->trace, &previous);
  return done;
}

bool evaluate_is_done(node *n) {
  if (node_is_number(n)) return true;
  const node *base = node_base(n);
  return base->buffer && !liveness_is_sliver(n, base);
}
