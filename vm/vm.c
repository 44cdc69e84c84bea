// Opening and closing a VM, its source files, and when it asks for a collection.
#include "vm/vm.h"

#include <string.h>

// A full collection takes about as long as a kernel takes to write 8 times the heap. So one is due
// when buffers have grown by far more than that, or by enough to matter whatever it costs.
enum {
  SMALLEST_HINT = 256 << 10,
  SMALLEST_GROWTH = 8 << 20,
  GROWTH_FOR_EACH_HEAP_BYTE = 64,
  PRESSING_GROWTH = 128 << 20,
};

// Left alone, Lua lets dead handles pile up until their nodes no longer fit the processor's cache.
// So a quick collection is also due every so many nodes: more of them, the more it has to scan.
enum { FEWEST_NODES = 256, HEAP_FOR_EACH_NODE = 1024, SMALLEST_HEAP = 1 << 20 };

vm *vm_open(const vm_options *options, error_info *error) {
  vm *self = memory_zeroed(sizeof *self);
  if (self) self->disk_cache = disk_cache_open(options->cache_folder);
  if (!self || !self->disk_cache) {
    memory_free(self);
    error_no_memory(error);
    return NULL;
  }
  self->options = *options;
  if (vm_set_site(self, "?", 0) && devices_find(self, "cpu") == DEVICE_HOST) {
    self->default_device = options->device ? devices_find(self, options->device) : DEVICE_HOST;
    if (self->default_device != DEVICE_NONE) return self;
  }
  *error = self->error;
  vm_close(self);
  return NULL;
}

void vm_close_devices(vm *vm) {
  if (!vm->devices.count) return;
  node_drop_temporaries(vm, 0);
  scopes_free(vm);
  node_free_spares(vm);
  plan_cache_clear(&vm->plans, &vm->devices);
  doubts_close(vm);
  devices_close(&vm->devices);
}

void vm_close(vm *vm) {
  vm_close_devices(vm);
  tracing_stop(vm, NULL);
  spares_free(&vm->spare_buffers);
  memory_free(vm->ledger.entries);
  disk_cache_close(vm->disk_cache);
  snapshot_free(&vm->snapshot);
  file_names_free(&vm->files);
  VEC_FREE(vm->temporaries);
  VEC_FREE(vm->operand_values);
  VEC_FREE(vm->slots);
  VEC_FREE(vm->instruction_doubts);
  VEC_FREE(vm->check_doubts);
  VEC_FREE(vm->pointers);
  VEC_FREE(vm->words);
  VEC_FREE(vm->spans);
  memory_free(vm);
}

void vm_reset_stats(vm *vm) {
  vm->stats = (vm_stats){.bytes = vm->stats.bytes, .peak_bytes = vm->stats.bytes};
  vm->ledger.count = 0;
}

bool vm_set_site(vm *vm, const char *file, int line) {
  int number = vm->site.file;
  if (!vm->files.names.count || strcmp(vm_file_name(vm, vm->site), file) != 0)
    number = file_names_number(&vm->files, file, vm->trace != NULL); // a trace points to the texts
  if (number < 0) return error_no_memory(&vm->error);
  vm->site = (site){number, line};
  return true;
}

const char *vm_file_name(const vm *vm, site where) {
  return file_names_text(&vm->files, where.file);
}

static size_t heap_bytes(const vm *vm) { return vm->collector.heap_bytes(vm->collector.context); }

void vm_collect(vm *vm, bool thorough) {
  if (!vm->collector.collect) return;
  site where = vm->site;
  // Lua starts a major collection only from a step of its own, which frequent hints keep putting
  // off.
  thorough |= heap_bytes(vm) > 2 * vm->heap_after_collection + SMALLEST_HEAP;
  int64_t began = trace_now(vm->trace);
  vm->collector.collect(vm->collector.context, thorough);
  trace_part(vm->trace, "memory", thorough ? "full collection" : "minor collection", began, 0);
  vm->site = where;
  size_t heap = heap_bytes(vm);
  if (thorough) vm->heap_after_collection = heap;
  if (thorough || vm->stats.bytes < vm->bytes_after_collection)
    vm->bytes_after_collection = vm->stats.bytes;
  vm->next_collection = vm->recorded + MAX(FEWEST_NODES, heap / HEAP_FOR_EACH_NODE);
}

bool vm_hint_collector(vm *vm, size_t bytes, size_t tolerated) {
  if (!vm->collector.collect) return true;
  if (bytes >= SMALLEST_HINT || vm->recorded >= vm->next_collection) vm_collect(vm, false);
  size_t before = vm->bytes_after_collection, allowed = before + MAX(before / 4, SMALLEST_GROWTH);
  if (vm->stats.bytes < allowed) return true;
  size_t heap = heap_bytes(vm);
  tolerated += MIN(heap * GROWTH_FOR_EACH_HEAP_BYTE, PRESSING_GROWTH + 2 * heap);
  if (vm->stats.bytes - before <= tolerated) return true;
  vm_collect(vm, true);
  return vm->stats.bytes < allowed;
}
