// The lives of nodes.
#include "vm/node.h"

#include "vm/budget.h"

#include <string.h>

// The collector frees nodes in bursts, which the C library's allocator handles slowly, so a VM
// keeps some for reuse. Under AddressSanitizer it keeps none, as they would hide a use after free.
#ifdef __SANITIZE_ADDRESS__
enum { MOST_SPARE = 0 };
#else
enum { MOST_SPARE = 4096 };
#endif
enum { SPARE_LINKS = 5 }; // operands and attributes that any spare node has room for

static node *allocate_fresh(vm *vm, int links) {
  size_t bytes = sizeof(node) + sizeof(int64_t) * (size_t)MAX(links, SPARE_LINKS);
  node *n = budget_allows(vm, bytes) ? memory_allocate(bytes) : NULL;
  budget_count_nodes(vm, n != NULL);
  return n;
}

static node *allocate_node(vm *vm, int links) {
  node *n = links <= SPARE_LINKS ? vm->spare_nodes : NULL;
  if (!n) return allocate_fresh(vm, links);
  vm->spare_nodes = n->next;
  vm->spare_count--;
  return n;
}

static void free_node(vm *vm, node *n) {
  if (vm->spare_count == MOST_SPARE) {
    budget_count_nodes(vm, -1);
    memory_free(n);
    return;
  }
  n->next = vm->spare_nodes;
  vm->spare_nodes = n;
  vm->spare_count++;
}

void node_free_spares(vm *vm) {
  budget_count_nodes(vm, -vm->spare_count);
  while (vm->spare_nodes) memory_free(allocate_node(vm, 0));
}

node *node_new(vm *vm, opcode op, const array_type *type, int operand_count, int attribute_count) {
  int operands = MAX(operand_count, 1);
  node *n = VEC_RESERVE(vm->temporaries, 1) ? allocate_node(vm, operands + MAX(attribute_count, 1))
                                            : NULL;
  if (!n) {
    budget_exceeded(vm);
    return NULL;
  }
  *n = (node){.value.type = *type,
              .op = op,
              .references = 1,
              .residence = {DEVICE_NONE, true},
              .site = vm->site,
              .operand_count = operand_count,
              .attribute_count = attribute_count,
              .attributes = (int64_t *)(n->operands + operands)};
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

void node_release(vm *vm, node *n) {
  if (--n->references) return;
  n->next = NULL;
  free_all(vm, n);
}

node *node_keep(vm *vm, node *n) {
  if (!VEC_PUSH(vm->temporaries, n)) {
    error_no_memory(&vm->error);
    return NULL;
  }
  n->references++;
  return n;
}

void node_drop_temporaries(vm *vm, int count) {
  while (vm->temporaries.count > count)
    node_release(vm, vm->temporaries.items[--vm->temporaries.count]);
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
