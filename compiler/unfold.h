// Unfolding: a body, for one set of argument types, as a single list of typed *terms*.
//
// This is where programs are verified. It is also where they stop being closed: a term uses outer
// terms directly, and sits in the outermost *block* that has all its operands, which hoists what
// does not change out of loops. Nothing leaves a branch.
//
// Two kinds of control are left, a branch and a loop that runs at least once. A while_loop is its
// test, and then a branch around a loop that ends with the test again, where it fuses with the
// body.
#pragma once

#include "compiler/body.h"

typedef enum {
  TERM_ARGUMENT,
  TERM_NUMBER,
  TERM_SIZE, // a number that follows from shapes
  TERM_STEP, // of the loop whose block it is in
  TERM_WORK,
  TERM_HANDOVER, // its operand, in a buffer, for `target` or for whatever else takes it
  TERM_JOIN,     // what handovers fill: a carry, a branch's result, the ys of a scan
  TERM_EXIT,     // the last value of the carry `target`
  TERM_CONTROL,
} term_kind;

typedef VEC(int) term_list;

typedef struct {
  int predicate;     // a handover; -1 for a loop of known length
  int64_t length;    // of that loop
  int blocks[2];     // a loop has only the first, and -1
  term_list entries; // handovers to a loop's carries
  term_list rows;    // handovers that become the next row of their targets
} control;

typedef struct {
  term_kind kind;
  opcode op;
  int operand_count, attribute_count;
  int *operands;
  int64_t *attributes;
  value_info value;
  residence residence;
  site site;
  int block;
  int gap;    // of a handover: how many of its block's controls come before it
  int target; // or -1
  const control *control;
} term;

typedef struct {
  enum { BLOCK_BRANCH, BLOCK_GUARD, BLOCK_LOOP } kind; // a guard is the branch around a loop
  int parent, depth;
  int gap;   // how many of its parent's controls come before its own
  int loops; // around it, counting itself
  term_list controls, yields;
} block;

typedef struct {
  const body *body;
  const array_type *types;     // of its inputs; sizes may be free
  const residence *residences; // likewise, or NULL
  int home;                    // the device for what has none
  int free_sizes;              // that already have numbers
  bool hoists;
  array_type *listing; // or NULL: gets each statement's type, outer ones before their bodies
} unfold_request;

typedef struct {
  VEC(term) terms;
  VEC(block) blocks; // the first is the whole, and its yields are the results
  site failed_at;
} unfolding;

bool unfold(arena *arena, const unfold_request *request, unfolding *result, error_info *error);
