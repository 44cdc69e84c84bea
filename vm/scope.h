// Scopes: recording a function, and not its result.
//
// The function is given *placeholders*, nodes with a type and no value. Whatever is recorded from
// one belongs to its scope, is never evaluated, and must not be used once the scope has closed.
// Before that, scope_write turns the graph behind the function's results into a body.
//
// A free size (compiler/shape.h) is numbered when a node first has it, and stands for the `count`
// of that node's axis. The conventions are vm/record.h's.
#pragma once

#include "compiler/body.h"
#include "vm/node.h"

typedef enum {
  SCOPE_FUNCTION, // of np.compile or np.export
  SCOPE_BODY,     // of a control statement
  SCOPE_GRADIENT, // of np.grad, whose placeholders stand for nodes that exist
} scope_kind;

typedef struct {
  scope_kind kind;
  uint32_t id;     // they count up from 1
  uint64_t serial; // of the last node from before it
  node *step;      // of a loop's body; the front-end holds it
} scope;

typedef struct {
  scope open[MOST_NESTING + 1];
  int depth;
  int holds; // work in hand that needs what follows, though no scope may be open
  uint32_t count;
  // Until no scope is open and nothing holds them:
  arena arena;
  VEC(statement) controls; // a control's node has a position here as its one attribute
  VEC(node *) sizes;
} scope_stack;

bool scope_open(vm *vm, scope_kind kind);
void scope_close(vm *vm);
// Closes scopes down to this depth, and ends one of the holds.
void scopes_release(vm *vm, int depth);
void scopes_free(vm *vm);

// The id of the innermost scope, or 0.
static inline uint32_t scope_current(const scope_stack *s) {
  return s->depth ? s->open[s->depth - 1].id : 0;
}
bool scope_is_open(const scope_stack *s, uint32_t id);
// The depth of the innermost scope of this kind, counted from 1; or 0.
int scope_find(const scope_stack *s, scope_kind kind);
// Whether what is recorded now may run many times, or never.
static inline bool scope_defers(const scope_stack *s) {
  return scope_find(s, SCOPE_FUNCTION) || scope_find(s, SCOPE_BODY);
}

// Whether a node of some scope may be used; and the error, with its advice, for reading one.
bool scope_allows_use(vm *vm, const node *n);
bool scope_refuse_read(vm *vm, const node *n);

// A placeholder of the scope at this depth, counted from 1. Its unnumbered sizes get numbers.
node *scope_placeholder(vm *vm, int depth, const array_type *type, residence at, bool weak);
// One of the innermost scope, which stands for `value` (see replay_for_read).
node *scope_stand_in(vm *vm, node *value);
// For a node just made, with an operand or a size from a scope.
bool scope_adopt(vm *vm, node *n);

// A new free size, which is the count of these axes of `n`. 0 on failure.
int64_t scope_count(vm *vm, node *n, unsigned axes);
// The count of these axes, which may be free. -1 on failure.
int64_t scope_measure(vm *vm, node *n, unsigned axes);
// A size, which may be free, as a weak int64.
node *record_size(vm *vm, int64_t size);
// Whether the node stands for a free size, which is then its value.
static inline bool node_is_size(const node *n) {
  return n->op == OP_COUNT && size_is_free((int64_t)n->value.value);
}
static inline node *scope_size(const scope_stack *s, int64_t size) {
  return s->sizes.items[free_number(size)];
}

// A run of the VM's temporaries, which may move.
typedef struct {
  int first, count;
} node_run;

static inline node_run run_after(node_run run, int skipped) {
  return (node_run){run.first + skipped, run.count - skipped};
}

// Puts `n` in a run that ends the temporaries, and drops those made since. False for NULL.
bool run_replace(vm *vm, node_run run, int i, node *n);
// Drops the temporaries from `first` on, but for these, which take their place.
bool run_leave(vm *vm, int first, node *const *nodes, int count);
// Adds a run's nodes to the temporaries once more.
bool run_append(vm *vm, node_run run);

// The innermost scope as a body, which is in the stack's arena. Its inputs are these placeholders
// and then its captures, which are added to the temporaries.
const body *scope_write(vm *vm, node_run inputs, node_run outputs);
// The same for all the work that leads from placeholders to one node, in whatever scopes.
const body *scope_write_all(vm *vm, node_run output);
