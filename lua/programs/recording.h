// Recording Lua functions in scopes (vm/scope.h), and the programs that Lua holds.
#pragma once

#include "lua/programs/trees.h"
#include "vm/programs/program.h"

// Runs `work` on the call's stack, with one of the scope stack's holds. Whatever happens, the
// scopes that it opens are closed. Its results replace the stack.
int with_scopes(call *c, int (*work)(call *c));

void open_scope(call *c, scope_kind kind);
void keep_run(call *c, node_run run); // adds it to the temporaries once more
// Placeholders of the innermost scope, like these nodes.
node_run placeholders_like(call *c, node_run nodes);

// Calls the function at `fn` with the `count` values on top of the stack. Gives the count of its
// results, which replace them, adjusted to `wanted` as lua_call does.
int call_recorded(call *c, int fn, int count, int wanted);

// A program, as a userdata. Its user values are these:
enum {
  HELD_ARGUMENT_OBJECTS = 1,
  HELD_RESULT_OBJECTS,
  HELD_STREAMS,  // of random numbers, one for each seed; nil if all are the default
  HELD_CAPTURES, // from each array that it captured to the version that it saw
  HELD_VALUES = HELD_CAPTURES
};

typedef struct {
  vm_program *program;
  binding *owner;
  uint64_t assignments; // the binding's, when the captures were last seen to be unchanged
  size_t signature_size;
  uint8_t signature[];
} held_program;

// Pushes one with no program yet.
held_program *push_held(call *c, structure signature);

// Records the function at `fn` in the innermost scope, which has these placeholders for its
// arguments, and closes that. The program goes in the held_program at `held`. `parts` has the
// structure of the arguments and the names of their sizes.
void record_program(call *c, int fn, int held, vm_program parts, int objects, node_run placeholders,
                    tree_rule results);

// Calls the program at `held` on the temporaries from `first` on, and pushes its results.
int call_program(call *c, int held, int first);
