// The memory limit, which covers buffers on every device, nodes, programs and the front-end's heap.
#pragma once

#include "vm/vm.h"

typedef struct budget {
  size_t limit;
  size_t heap_bytes;    // which the front-end counts
  size_t program_bytes; // with their instances, and the plans that those hold
  size_t nodes;         // spare ones too
} budget;

// A node with its operands and, if it has one, its buffer's own records.
enum { BYTES_FOR_EACH_NODE = sizeof(node) + sizeof(buffer) + 3 * (size_t)CACHE_LINE };

static inline size_t budget_limit(const vm *vm) {
  return vm->options.budget ? vm->options.budget->limit : 0;
}

// Only for a VM that has a limit.
static inline size_t budget_used(const vm *vm) {
  const budget *b = vm->options.budget;
  return vm->stats.bytes + (b->nodes - (size_t)vm->spare_nodes.count) * BYTES_FOR_EACH_NODE +
         b->heap_bytes + b->program_bytes + vm->scopes.arena.total;
}

static inline bool budget_allows(const vm *vm, size_t bytes) {
  size_t limit = budget_limit(vm);
  return !limit || (bytes <= limit && budget_used(vm) <= limit - bytes);
}

static inline void budget_count_nodes(vm *vm, int change) {
  if (vm->options.budget) vm->options.budget->nodes += (size_t)change;
}

// A program's size is known only once it is made, so it is the next allocation that is refused.
static inline void budget_count_program(vm *vm, const arena *memory, int sign) {
  if (vm->options.budget) vm->options.budget->program_bytes += (size_t)sign * memory->total;
}

// The error for memory that was refused, by the limit if there is one. Returns false.
static inline bool budget_exceeded(vm *vm) {
  if (!budget_limit(vm)) return error_no_memory(&vm->error);
  return error_set(&vm->error, ERROR_MEMORY, "out of memory: the limit is %zu bytes",
                   budget_limit(vm));
}

// A buffer that does not fit gets another try after a collection, and a small allocation does not,
// so buffers leave room for those. One that could be pinned is no larger than its node.
static inline bool budget_check_buffer(vm *vm, size_t bytes) {
  size_t room = MIN(budget_limit(vm) / 64, (size_t)1 << 20);
  return bytes <= MOST_PINNED * sizeof(scalar) || budget_allows(vm, bytes + room) ||
         budget_exceeded(vm);
}
