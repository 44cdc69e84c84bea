// Arrays as the VM holds them: a graph of immutable, reference-counted values.
//
// A node is *stored* (it has a buffer), a *number* (a Lua number, which needs none), *pending* (an
// op on other nodes) or *failed* (a bad index feeds it). Storing a node drops its operands, so the
// graph holds only work that is still to do. A node's value never changes, though its form may.
//
// A node that a function returns is borrowed: the VM's list of temporaries owns it, and the
// front-end drops that list when its call ends. So an error in the middle of a call leaks nothing.
#pragma once

#include "base/recency.h"
#include "compiler/infer.h"
#include "vm/buffer.h"
#include "vm/doubt.h"

typedef struct node node;

// Upper bounds on the pending work behind a node, so that most recording needs no walk.
typedef struct {
  int nodes;
  size_t bytes;    // of the buffers that it holds alive
  size_t largest;  // of those buffers
  int64_t widest;  // elements of the largest array that it starts from
  uint64_t oldest; // vm->recorded when the first of those nodes was made
} burden;

struct node {
  recency_link link; // in the VM's summaries
  value_info value;
  opcode op;
  int references;
  int handles;       // how many of the references are the front-end's
  bool weak;         // gives way in promotion, as a Lua number does
  bool was_computed; // inside a kernel, without being stored
  bool is_summary;
  bool keeps_doubt; // though pending: its operands' doubts are not its own
  residence residence;
  uint32_t scope; // the innermost whose placeholders it depends on (vm/scope.h), or 0
  site site;
  buffer *buffer;
  boundary boundary; // that allows the buffer to move to the node's device
  doubt *doubt;
  char *failure;
  uint64_t serial; // in the order of recording
  uint64_t hash;   // equal for nodes that were recorded alike
  burden burden;
  size_t undo_bytes; // in patches saved since the buffer was last written whole

  node *next;     // in whatever list a walk is keeping
  uint64_t visit; // the walk that last saw it, and that walk's notes:
  int mark;
  bool is_output;

  int operand_count, attribute_count;
  int64_t *attributes;
  node *operands[];
};

// A temporary with room for its operands and attributes, and for at least one of each.
node *node_new(vm *vm, opcode op, const array_type *type, int operand_count, int attribute_count);
void node_free(vm *vm, node *n);
static inline void node_release(vm *vm, node *n) {
  if (!--n->references) node_free(vm, n);
}
void node_free_spares(vm *vm);

// Drops the temporaries made since there were `count`, but `n` stays as the last one: the way to
// build a list of nodes.
void node_keep_only(vm *vm, int count, node *n);

void node_store(vm *vm, node *n, buffer *buffer); // takes a reference of its own
void node_fail(vm *vm, node *n, const char *message);

void node_unlist(vm *vm, node *n); // from the summaries, if it is there

static inline dtype node_dtype(const node *n) { return n->value.type.dtype; }
static inline const shape *node_shape(const node *n) { return &n->value.type.shape; }
static inline int node_rank(const node *n) { return n->value.type.shape.rank; }
static inline int64_t node_count(const node *n) { return shape_count(node_shape(n)); }
static inline size_t node_bytes(const node *n) { return array_type_bytes(&n->value.type); }
static inline bool node_is_number(const node *n) { return n->value.is_parameter; }
static inline bool node_is_pending(const node *n) {
  return !n->buffer && !n->failure && !node_is_number(n);
}
static inline bool node_is_view(const node *n) {
  return node_is_pending(n) && ops[n->op].class == CLASS_VIEW;
}

// What the node is a view of, or else itself.
static inline node *node_base(node *n) {
  while (node_is_view(n)) n = n->operands[0];
  return n;
}

// Whether it is a library's working value, which runs wherever its users do and so is never kept.
static inline bool node_is_homeless(const node *n) {
  return n->residence.device == DEVICE_NONE && !n->residence.host_known;
}

// Of a number, or a stored node that has a copy on the host.
static inline const void *node_data(const node *n) {
  return n->buffer ? n->buffer->copies[DEVICE_HOST] : &n->value.value;
}
