// The lives of nodes.
#include "vm/node.h"

#include "vm/budget.h"

#include <string.h>

enum { SPARE_LINKS = 5 }; // operands and attributes that any spare node has room for

static node *allocate_fresh(vm *vm, int links) {
  size_t bytes = sizeof(node) + sizeof(int64_t) * (size_t)MAX(links, SPARE_LINKS);
  node *n = budget_allows(vm, bytes) ? memory_allocate(bytes) : NULL;
  budget_count_nodes(vm, n != NULL);
  return n;
}

static node *allocate_node(vm *vm, int links) {
  node *n = links <= SPARE_LINKS ? spares_take(&vm->spare_nodes) : NULL;
  return n ? n : allocate_fresh(vm, links);
}

static void free_node(vm *vm, node *n) {
  if (spares_keep(&vm->spare_nodes, n)) return;
  budget_count_nodes(vm, -1);
  memory_free(n);
}

void node_free_spares(vm *vm) {
  budget_count_nodes(vm, -vm->spare_nodes.count);
  spares_free(&vm->spare_nodes);
}

node *node_new(vm *vm, opcode op, const array_type *type, int operand_count, int attribute_count) {
  int operands = MAX(operand_count, 1);
  node *n = VEC_RESERVE(vm->temporaries, 1) ? allocate_node(vm, operands + MAX(attribute_count, 1))
                                            : NULL;
  if (!n) {
    budget_exceeded(vm);
    return NULL;
  }
  // With a size that it knows, the compiler would use a string instruction, which is slow to start.
  memset(n, 0, sizeof *n + sizeof(node *) * (size_t)operands);
  n->value.type = *type;
  n->op = op;
  n->references = 1;
  n->residence = (residence){DEVICE_NONE, true};
  n->site = vm->site;
  n->operand_count = operand_count;
  n->attribute_count = attribute_count;
  n->attributes = (int64_t *)(n->operands + operands);
  return vm->temporaries.items[vm->temporaries.count++] = n;
}

void node_unlist(vm *vm, node *n) {
  if (n->is_summary) recency_remove(&vm->summaries, &n->link);
  n->is_summary = false;
}

// Lets go of the operands, and gives `dead` with those that nothing else holds added to it.
static node *detach(vm *vm, node *n, node *dead) {
  node_unlist(vm, n);
  for (; n->operand_count; n->operand_count--) {
    node *operand = n->operands[n->operand_count - 1];
    if (--operand->references) continue;
    operand->next = dead;
    dead = operand;
  }
  return dead;
}

static void free_all(vm *vm, node *dead) {
  while (dead) {
    node *n = dead;
    dead = detach(vm, n, n->next);
    buffer_release(vm, n->buffer);
    if (n->doubt) doubt_release(n->doubt);
    if (n->failure) memory_free(n->failure);
    free_node(vm, n);
  }
}

void node_free(vm *vm, node *n) {
  n->next = NULL;
  free_all(vm, n);
}

void node_keep_only(vm *vm, int count, node *n) {
  n->references++;
  node_drop_temporaries(vm, count);
  vm->temporaries.items[vm->temporaries.count++] = n;
}

void node_store(vm *vm, node *n, buffer *b) {
  b->references++;
  n->buffer = b;
  n->burden = (burden){0, b->bytes, b->bytes, node_count(n), .oldest = UINT64_MAX};
  free_all(vm, detach(vm, n, NULL));
}

void node_fail(vm *vm, node *n, const char *message) {
  n->failure = memory_copy_text(message);
  if (!n->failure) return; // it stays pending, and fails again when it is read
  n->burden = (burden){.oldest = UINT64_MAX};
  free_all(vm, detach(vm, n, NULL));
}
