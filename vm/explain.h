// The plan for some arrays, as text.
#pragma once

#include "vm/vm.h"

// What evaluating these nodes would do. `with_source` adds each kernel's LLVM IR or CUDA source.
bool explain(vm *vm, node *const *roots, int count, bool with_source, text *out);
