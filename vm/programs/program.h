// Programs: functions as bytecode, recorded in a scope or loaded from a .nbc file.
//
// A program belongs to one VM, and must be freed before that is closed. The conventions are
// vm/record.h's: failure leaves its cause in vm->error, and new nodes are temporaries.
#pragma once

#include "compiler/unfold.h"
#include "vm/programs/structure.h"
#include "vm/vm.h"

typedef struct instance instance;

enum {
  MOST_INSTANCES = 16, // sets of argument types that a program stays ready for
  MOST_SIZE_NAMES = 64,
};

// Its body's inputs are its arguments, then its seeds, then its constants.
typedef struct {
  arena arena;
  const body *body;
  int argument_count, result_count; // of arrays, however they are arranged in tables
  structure arguments, results;
  const array_type *argument_types; // their free sizes have these names:
  const char *const *size_names;
  int size_count;
  const bool *weak_results;
  int seed_count;        // streams of random numbers that it draws from
  const uint64_t *draws; // from each
  VEC(node *) constants;

  instance *instances[MOST_INSTANCES]; // the latest first
  size_t result_bytes;                 // of the latest call
} vm_program;

// Loads and verifies. program_read copies what it needs, and its messages name no file.
vm_program *program_load(vm *vm, const char *path);
vm_program *program_read(vm *vm, const void *bytes, size_t size);
void program_free(vm *vm, vm_program *p); // NULL is ignored

// Checks the arguments, which are the temporaries from `first` on, and runs the program where they
// live, with fresh random numbers. A weak number takes the dtype that is wanted. The results are
// the last p->result_count temporaries. They are stored, or failed if a bad index feeds them, so
// read them as any others (vm/residency.h). A result may share an argument's buffer; no argument's
// is written.
bool program_run(vm *vm, vm_program *p, int first);

// The rest are for front-ends.

// Checks the arguments, which are the temporaries from `first` on, and replaces weak ones.
bool program_check_arguments(vm *vm, const vm_program *p, int first);
// Runs it on the temporaries from `first` on: its arguments and seeds, which must fit.
bool program_call(vm *vm, vm_program *p, int first);
// The same in an open scope, where it only records the call.
bool program_record_call(vm *vm, const vm_program *p, int first);

void program_forget_instances(vm *vm, vm_program *p);

// Copies all that `parts` points to but its constants, which are these temporaries.
vm_program *program_new(vm *vm, const vm_program *parts, node_run constants);

bool program_save(vm *vm, const vm_program *p, const char *path);
bool program_print(vm *vm, const vm_program *p, text *out);
// Such as "float32{n, 3}".
void program_print_type(text *out, const vm_program *p, const array_type *type);

// Unfolds it for these types of its arguments, under the arena's guard. An error names its line.
bool program_unfold(vm *vm, arena *arena, const vm_program *p, unfold_request request,
                    unfolding *result);
