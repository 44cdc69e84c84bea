// Buffers whose copy on the host is someone else's memory, which the VM only reads.
#pragma once

#include "vm/buffer.h"

// Added to the references of such a buffer, so that it never seems free to be overwritten.
enum { BORROWED = 1 << 30 };

typedef struct {
  void (*release)(void *context); // may be NULL
  void *context;
} lender;

typedef struct {
  buffer buffer;
  lender lender; // is told when the memory is no longer used
} borrowed_buffer;

borrowed_buffer *buffer_borrow(vm *vm, const void *data, size_t bytes);

// Swaps the borrowed memory for a copy.
bool buffer_take_over(vm *vm, buffer *buffer);

static inline bool buffer_is_borrowed(const buffer *b) { return b->references & BORROWED; }
static inline int buffer_holders(const buffer *b) { return b->references & ~BORROWED; }
