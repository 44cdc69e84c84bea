// Transfers and their ledger.
#include "vm/transfer.h"

#include "vm/vm.h"

const char *const transfer_reasons[] = {
    [REASON_ENTER] = "enter", [REASON_TO] = "to", [REASON_READ] = "read"};

static bool move(vm *vm, buffer *b, int to, boundary boundary) {
  ledger *book = &vm->ledger;
  if (!book->entries) book->entries = memory_allocate(sizeof(ledger_entry) * LEDGER_ENTRIES);
  if (!book->entries) return error_no_memory(&vm->error);
  int from = transfer_source(b->valid);
  if (!buffer_add_copy(vm, b, to)) return false;
  device *target = to == DEVICE_HOST ? NULL : vm->devices.items[to];
  device *source = from == DEVICE_HOST ? NULL : vm->devices.items[from];
  const backend *mover = vm->devices.items[MAX(from, to)]->backend;
  if (!mover->transfer(target, b->copies[to], source, b->copies[from], b->bytes, &vm->error)) {
    buffer_drop_copy(vm, b, to);
    return false;
  }
  book->entries[book->count++ % LEDGER_ENTRIES] = (ledger_entry){from, to, b->bytes, boundary};
  vm->stats.transfers++;
  vm->stats.transfer_bytes += b->bytes;
  return true;
}

bool transfer_buffer(vm *vm, buffer *b, int to, boundary boundary) {
  if (buffer_is_on(b, to) || !b->bytes) return true;
  if (!b->valid)
    return error_set(&vm->error, ERROR_INVALID,
                     "the array was the host's, and there was no memory to keep a copy of it");
  return vm->trace ? tracing_transfer(vm, b, to, boundary, move) : move(vm, b, to, boundary);
}

int ledger_length(const ledger *book) { return (int)MIN(book->count, LEDGER_ENTRIES); }

ledger_entry ledger_at(const ledger *book, int index) {
  return book->entries[(book->count - (uint64_t)(ledger_length(book) - index)) % LEDGER_ENTRIES];
}
