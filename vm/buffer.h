// Buffers: one array's elements, in row-major order, with a copy on each device that has needed it.
#pragma once

#include "compiler/residence.h"
#include "compiler/shape.h"
#include "compiler/site.h"

typedef struct vm vm;

// The ways in which a script lets data cross between devices.
typedef enum { REASON_ENTER, REASON_TO, REASON_READ } transfer_reason;

typedef struct {
  transfer_reason reason;
  site where;
} boundary;

typedef struct {
  int references;
  device_set valid;
  size_t bytes;
  site departure; // for a trace: where its data, or its operands', left a GPU; else line 0
  void *copies[MOST_DEVICES]; // only those in `valid` are set
} buffer;

// A buffer while a plan runs, with the boundary that it would cross.
typedef struct {
  buffer *buffer;
  boundary boundary;
} bound_slot;

buffer *buffer_new(vm *vm, const array_type *type, int device);
void buffer_release(vm *vm, buffer *buffer); // NULL is ignored

// Memory for one more copy, which the caller must fill or drop.
bool buffer_add_copy(vm *vm, buffer *buffer, int device);
void buffer_drop_copy(vm *vm, buffer *buffer, int device);
void buffer_keep_only(vm *vm, buffer *buffer, int device); // before that copy is written

static inline bool buffer_is_on(const buffer *b, int device) { return b->valid >> device & 1; }
static inline bool buffer_has_one_copy(const buffer *b) { return !(b->valid & (b->valid - 1)); }
