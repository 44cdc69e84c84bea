// A virtual machine: its devices, caches and counters. One thread uses a VM at a time.
//
// A function here that fails returns false or NULL, and leaves the cause in vm->error.
#pragma once

#include "base/spares.h"
#include "vm/devices.h"
#include "vm/disk_cache.h"
#include "vm/file_names.h"
#include "vm/options.h"
#include "vm/plan_cache.h"
#include "vm/scope.h"
#include "vm/snapshot.h"
#include "vm/tracing.h"
#include "vm/transfer.h"

typedef struct {
  backend_counters work;
  uint64_t transfers, transfer_bytes;
  size_t bytes, peak_bytes; // in live buffers, on all devices
} vm_stats;

// The front-end's garbage collector, whose dead handles may be all that keeps a buffer alive.
// Collecting may run any code, this VM's included, so it happens only between evaluations.
typedef struct {
  void *context;
  void (*collect)(void *context, bool thorough);
  size_t (*heap_bytes)(void *context);
} collector;

typedef struct vm {
  vm_options options;
  device_table devices;
  int default_device;
  bool forbids_transfers; // see vm/residency.h
  ledger ledger;
  doubt_queue doubts;
  disk_cache *disk_cache;
  plan_cache plans;
  vm_stats stats;
  trace *trace; // or NULL
  tracing_notes tracing;
  error_info error;
  stop_flag stop; // seen before each step, and inside long kernels on the host

  site site;     // that is being recorded
  site last_cut; // where pending work was last evaluated early
  opcode last_cut_op;
  uint64_t failed_cuts, next_cut; // after a failure, no cut is tried until `recorded` reaches this
  file_names files;
  collector collector;
  size_t bytes_after_collection, heap_after_collection;
  uint64_t next_collection; // a value of `recorded`

  VEC(node *) temporaries;
  scope_stack scopes;
  recency_list summaries; // see vm/liveness.h
  bool is_storing_summaries;
  spares spare_nodes, spare_buffers;
  uint64_t recorded; // nodes so far
  uint64_t visit;    // marks the nodes that the current walk has seen

  // Working space, kept so that a hot loop allocates none.
  snapshot snapshot;
  VEC(const value_info *) operand_values;
  VEC(bound_slot) slots;
  VEC(doubt *) instruction_doubts, check_doubts;
  VEC(void *) pointers;
  VEC(int64_t) words;
  VEC(memory_span) spans;
} vm;

static inline node *run_node(const vm *vm, node_run run, int i) {
  return vm->temporaries.items[run.first + i];
}
// The temporaries from this one on.
static inline node_run run_since(const vm *vm, int first) {
  return (node_run){first, vm->temporaries.count - first};
}

vm *vm_open(const vm_options *options, error_info *error);
void vm_close(vm *vm);         // once every handle has been released
void vm_close_devices(vm *vm); // the slow part of that, which may come first, for a trace to see

void vm_reset_stats(vm *vm); // and the ledger

bool vm_set_site(vm *vm, const char *file, int line);
const char *vm_file_name(const vm *vm, site where);

// Lets the collector run, as thoroughly as allocating this many bytes makes worthwhile. False if
// buffers have kept growing in spite of a thorough collection, which `tolerated` bytes do not call
// for.
bool vm_hint_collector(vm *vm, size_t bytes, size_t tolerated);
void vm_collect(vm *vm, bool thorough);

// Makes `n` a temporary too, so that it outlives whatever else holds it. NULL if that fails.
static inline node *node_keep(vm *vm, node *n) {
  if (!VEC_PUSH(vm->temporaries, n)) {
    error_no_memory(&vm->error);
    return NULL;
  }
  n->references++;
  return n;
}

// Drops the temporaries made since there were `count` of them.
static inline void node_drop_temporaries(vm *vm, int count) {
  while (vm->temporaries.count > count)
    node_release(vm, vm->temporaries.items[--vm->temporaries.count]);
}
