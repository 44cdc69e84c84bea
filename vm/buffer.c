// The lives of buffers and their copies.
#include "vm/buffer.h"

#include "vm/borrow.h"
#include "vm/budget.h"

#include <string.h>

bool buffer_add_copy(vm *vm, buffer *b, int device_id) {
  device *d = vm->devices.items[device_id];
  if (!budget_check_buffer(vm, b->bytes)) return false;
  int64_t began = trace_now(vm->trace);
  b->copies[device_id] = d->backend->allocate(d, b->bytes, &vm->error);
  trace_part(vm->trace, "memory", "allocate", began, b->bytes);
  if (!b->copies[device_id]) return false;
  b->valid |= 1U << device_id;
  vm->stats.bytes += b->bytes;
  vm->stats.peak_bytes = MAX(vm->stats.peak_bytes, vm->stats.bytes);
  return true;
}

static void give_back(buffer *b) {
  lender lender = ((borrowed_buffer *)b)->lender;
  b->references -= BORROWED;
  if (lender.release) lender.release(lender.context);
}

void buffer_drop_copy(vm *vm, buffer *b, int device_id) {
  b->valid &= ~(1U << device_id);
  if (device_id == DEVICE_HOST && buffer_is_borrowed(b)) {
    give_back(b);
    return;
  }
  device *d = vm->devices.items[device_id];
  int64_t began = trace_now(vm->trace);
  d->backend->release(d, b->copies[device_id], b->bytes);
  trace_part(vm->trace, "memory", "release", began, b->bytes);
  vm->stats.bytes -= b->bytes;
}

void buffer_keep_only(vm *vm, buffer *b, int device) {
  for (device_set others = b->valid & ~(1U << device); others; others &= others - 1)
    buffer_drop_copy(vm, b, __builtin_ctz(others));
}

static void name_array(vm *vm, const array_type *type, int device) {
  error_info cause = vm->error;
  if (budget_limit(vm) && device == DEVICE_HOST)
    error_set(&vm->error, ERROR_MEMORY,
              "out of memory: an array of %s and shape %s needs %zu bytes, with %zu in use and a "
              "limit of %zu",
              dtype_name(type->dtype), shape_text(&type->shape).text, array_type_bytes(type),
              budget_used(vm), budget_limit(vm));
  else if (device == DEVICE_HOST)
    error_set(&vm->error, ERROR_MEMORY,
              "out of memory: an array of %s and shape %s needs %zu bytes, with %zu in use",
              dtype_name(type->dtype), shape_text(&type->shape).text, array_type_bytes(type),
              vm->stats.bytes);
  else if (cause.code == ERROR_MEMORY)
    error_set(&vm->error, ERROR_MEMORY, "%s, for an array of %s and shape %s", cause.message,
              dtype_name(type->dtype), shape_text(&type->shape).text);
}

buffer *buffer_new(vm *vm, const array_type *type, int device) {
  buffer *b = spares_take(&vm->spare_buffers);
  if (!b) b = memory_allocate(sizeof *b);
  if (!b) {
    error_no_memory(&vm->error);
    return NULL;
  }
  b->references = 1;
  b->valid = 0;
  b->departure = (site){0};
  b->bytes = array_type_bytes(type);
  // No step ever reads an empty array, so it needs no device.
  if (buffer_add_copy(vm, b, b->bytes ? device : DEVICE_HOST)) return b;
  memory_free(b);
  name_array(vm, type, device);
  return NULL;
}

borrowed_buffer *buffer_borrow(vm *vm, const void *data, size_t bytes) {
  borrowed_buffer *b = memory_allocate(sizeof *b);
  if (!b) {
    error_no_memory(&vm->error);
    return NULL;
  }
  b->buffer.references = BORROWED + 1;
  b->buffer.valid = 1U << DEVICE_HOST;
  b->buffer.bytes = bytes;
  b->buffer.departure = (site){0};
  b->buffer.copies[DEVICE_HOST] = (void *)data;
  b->lender = (lender){0};
  return b;
}

bool buffer_take_over(vm *vm, buffer *b) {
  void *borrowed = b->copies[DEVICE_HOST];
  if (!buffer_add_copy(vm, b, DEVICE_HOST)) {
    b->copies[DEVICE_HOST] = borrowed;
    return false;
  }
  memcpy(b->copies[DEVICE_HOST], borrowed, b->bytes);
  give_back(b);
  return true;
}

void buffer_release(vm *vm, buffer *b) {
  if (!b || --b->references & ~BORROWED) return;
  while (b->valid) buffer_drop_copy(vm, b, __builtin_ctz(b->valid));
  if (!spares_keep(&vm->spare_buffers, b)) memory_free(b);
}
