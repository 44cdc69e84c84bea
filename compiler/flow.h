// A flow: a program made ready for one set of argument types and residences.
//
// It is a tree of *stages* over *registers*, each of which holds a buffer. Straight-line work
// between two controls is a *segment*: ordinary bytecode, planned as any other is. A value is
// computed in the last segment that comes before its first use, so that it fuses with that use, and
// its register is dropped at its last use, so that a kernel may take over the buffer.
#pragma once

#include "compiler/bytecode.h"
#include "compiler/passes.h"
#include "compiler/unfold.h"

typedef VEC(int) register_list;

typedef struct {
  array_type type;
  residence residence;
} register_info;

// A parameter that is the step of one of the loops around it, counted from the outermost.
typedef struct {
  int parameter, loop;
} step_parameter;

typedef struct {
  int number;   // among the flow's segments
  byte_vec key; // for the plan cache; the code is inside it
  bytecode_call call;
  scalar *parameters;
  VEC(step_parameter) steps;
  VEC(site) sites;       // for each instruction
  register_list targets; // likewise: where its value goes, or -1
  register_list inputs;
} segment;

typedef struct {
  int from, to;
} move;
typedef VEC(move) move_list;

typedef struct stage stage;
typedef VEC(stage) stage_list;

struct stage {
  enum { STAGE_SEGMENT, STAGE_MOVES, STAGE_BRANCH, STAGE_LOOP } kind;
  register_list drops; // once the stage has taken what it reads
  site site;
  segment *segment;
  move_list moves; // all at once. Those of a loop put a row in its stack, after each step
  int predicate;   // a register; or -1 for a loop of `length` steps
  int64_t length;
  stage_list blocks[2]; // a loop has one, which ends by moving its carries
};

typedef struct {
  VEC(register_info) registers; // the arguments are the first
  stage_list stages;
  register_list results;
  int segment_count, most_moves;
  const site *crossing; // of something that np.no_transfers forbids, or NULL
} flow;

// The flow is in `kept`, and the unfolding is spoilt. `home` is the device for what has none.
flow flow_make(arena *kept, arena *scratch, unfolding *u, int home, pass_set disabled);

static inline bool register_is_pinned(const register_info *r, pass_set disabled) {
  return r->residence.host_known && shape_count(&r->type.shape) <= MOST_PINNED &&
         !(disabled & PASS_PIN);
}
