// How a VM is set up.
#pragma once

#include "backends/backend.h"
#include "compiler/passes.h"

typedef struct {
  int threads; // 0 for the cores that the process may use
  jit_mode jit;
  pass_set disabled;
  const char *device;       // the default one; NULL for the CPU
  const char *cache_folder; // NULL for the default
  struct budget *budget;    // which outlasts the VM; NULL for no memory limit
  double time_limit;        // seconds; 0 for none
  bool sandbox;
} vm_options;

// Sets the option "device", "threads", "jit" or "disable" from its text, which must outlive
// `options`. `source` is the flag or variable that the text came from, for the message.
bool vm_options_set(vm_options *options, const char *name, const char *value, const char *source,
                    error_info *error);

// Sets an option from its variable (NEAP_ and its name in capitals), if that is not empty.
bool vm_options_from_environment(vm_options *options, const char *name, error_info *error);
