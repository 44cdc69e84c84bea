// Finding, opening and listing devices.
#include "vm/devices.h"

#include "backends/kinds.h"
#include "base/machine.h"
#include "vm/vm.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 4 };

typedef struct {
  int kind, number;
} device_address;

static bool parse(const char *name, device_address *address) {
  size_t length = strcspn(name, ":");
  for (int kind = 0; kind < DEVICE_KINDS; kind++) {
    const char *known = device_kinds[kind].name;
    if (strlen(known) != length || strncmp(name, known, length) != 0) continue;
    *address = (device_address){kind, 0};
    if (!name[length]) return true;
    const char *number = name + length + 1;
    size_t digits = strspn(number, "0123456789");
    if (!kind || !digits || digits > MOST_DIGITS || number[digits]) return false;
    address->number = (int)strtol(number, NULL, 10);
    return true;
  }
  return false;
}

static void format_name(char *name, size_t size, device_address address) {
  snprintf(name, size, address.kind ? "%s:%d" : "%s", device_kinds[address.kind].name,
           address.number);
}

bool devices_check_name(const char *name, error_info *error) {
  device_address unused;
  if (!strcmp(name, "auto") || parse(name, &unused)) return true;
  const char *gpu = device_kinds[1].name;
  return error_set(
      error, ERROR_INVALID,
      "there is no device \"%.40s\": the names are \"cpu\", \"%s\", \"%s:N\" and \"auto\"", name,
      gpu, gpu);
}

static void *load_code(void *cache, digest key, size_t *size) {
  return disk_cache_load(cache, key, size);
}
static void store_code(void *cache, digest key, const void *bytes, size_t size) {
  disk_cache_store(cache, key, bytes, size);
}

static int open_device(vm *vm, device_address address) {
  device_table *table = &vm->devices;
  char name[sizeof table->items[0]->name];
  format_name(name, sizeof name, address);
  for (int i = 0; i < table->count; i++)
    if (!strcmp(name, table->items[i]->name)) return i;
  if (table->count == MOST_DEVICES) {
    error_set(&vm->error, ERROR_INVALID, "cannot use %s: one VM can use at most %d GPUs", name,
              MOST_DEVICES - 1);
    return DEVICE_NONE;
  }
  const vm_options *options = &vm->options;
  backend_host host = {options->threads ? options->threads : machine_cores(),
                       options->jit,
                       !(options->disabled & PASS_REUSE),
                       &vm->stats.work,
                       vm->disk_cache,
                       load_code,
                       store_code,
                       &vm->stop};
  trace_activity previous = trace_begin(vm->trace, TRACE_LOAD, name);
  const backend *kind = device_kinds[address.kind].load(&vm->error);
  device *opened = kind ? kind->open(&host, address.number, &vm->error) : NULL;
  trace_end(vm->trace, &previous);
  if (!opened) return DEVICE_NONE;
  opened->trace = vm->trace;
  table->items[table->count] = opened;
  return table->count++;
}

static int open_first_usable(vm *vm) {
  for (int kind = 1; kind < DEVICE_KINDS; kind++) {
    const backend *loaded = device_kinds[kind].load(&vm->error);
    for (int number = 0, count = loaded ? loaded->count(&vm->error) : 0; number < count; number++) {
      int found = open_device(vm, (device_address){kind, number});
      if (found != DEVICE_NONE) return found;
    }
  }
  return DEVICE_HOST;
}

int devices_find(vm *vm, const char *name) {
  for (int i = 0; i < vm->devices.count; i++)
    if (!strcmp(name, vm->devices.items[i]->name)) return i;
  device_address address;
  if (parse(name, &address)) return open_device(vm, address);
  if (!devices_check_name(name, &vm->error)) return DEVICE_NONE;
  trace_activity previous = trace_begin(vm->trace, TRACE_LOAD, "find a GPU");
  int found = open_first_usable(vm);
  trace_end(vm->trace, &previous);
  return found;
}

const char *devices_name(const vm *vm, int device) {
  return vm->devices.items[device == DEVICE_NONE ? vm->default_device : device]->name;
}

void devices_close(device_table *devices) {
  while (devices->count) {
    device *d = devices->items[--devices->count];
    d->backend->close(d);
  }
}

plan_options devices_plan_options(const device_table *devices, pass_set disabled) {
  plan_options options = {disabled};
  for (int i = 0; i < devices->count; i++) options.traits[i] = devices->items[i]->traits;
  return options;
}

void devices_list(bool describe, void (*visit)(void *context, const device_entry *entry),
                  void *context) {
  for (int kind = 0; kind < DEVICE_KINDS; kind++) {
    error_info error;
    const backend *loaded = device_kinds[kind].load(&error);
    int count = loaded ? loaded->count(&error) : 0;
    device_entry entry = {count > 0, .description = error.message};
    snprintf(entry.name, sizeof entry.name, "%s", device_kinds[kind].name);
    if (!count) visit(context, &entry);
    for (int number = 0; number < count; number++) {
      text words = {0};
      format_name(entry.name, sizeof entry.name, (device_address){kind, number});
      entry.description = !describe                                  ? NULL
                          : loaded->describe(number, &words, &error) ? words.data
                                                                     : error.message;
      visit(context, &entry);
      text_free(&words);
    }
  }
}
