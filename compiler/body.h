// A body: the bytecode of a function, decoded, and good for any sizes and devices.
//
// A body is closed. It takes values by its `input` statements and gives them by its `output`s, in
// order. A control statement hands its operands to the bodies that it owns, and `result`
// statements pick out what it made:
//
//   statement    operands                        each body's inputs            its outputs
//   cond         predicate, captures of each     its captures                  the results
//   while_loop   carries, captures of each       step, carries, its captures   predicate; carries
//   scan_loop    carries, xs, captures           step, carries, x, captures    carries, y
//
// A *capture* is a value from outside that does not change, and `step` counts iterations from 0.
// docs/bytecode.md has the whole specification.
#pragma once

#include "base/vec.h"
#include "compiler/infer.h"
#include "compiler/residence.h"
#include "compiler/site.h"

enum {
  MOST_STATEMENTS = 1000000, // of a program's cost
  MOST_NESTING = 16,
  MOST_PARTS = 128, // operands, or attributes, of a statement with no bodies
};

typedef struct body body;

typedef struct {
  opcode op;
  int operand_count, attribute_count;
  int *operands; // earlier statements of the same body
  int64_t *attributes;
  scalar number; // of a parameter
  const body *bodies[2];
  site site;
  int16_t device; // where the script put it; DEVICE_NONE if it follows its operands
} statement;

struct body {
  VEC(statement) statements;
  int inputs, outputs;
  int total; // statements, with those of the bodies inside it
  int cost;  // the same, with a while_loop's test counted twice, as it is unfolded twice
  int depth; // of those bodies
};

static inline int op_bodies(opcode op) {
  return ops[op].class != CLASS_CONTROL ? 0 : op == OP_SCAN_LOOP ? 1 : 2;
}

// Whether an op's attributes are sizes. One below -1 then refers to a `count` statement, or to an
// input that is given one or a number.
static inline bool op_takes_sizes(opcode op) {
  return op == OP_RESHAPE || op == OP_BROADCAST || op == OP_IOTA || op == OP_SUM_TO ||
         op == OP_CONVOLVE_DATA || op == OP_CONVOLVE_WEIGHTS;
}
static inline int64_t size_reference(int distance) { return -1 - (int64_t)distance; }
static inline int64_t size_distance(int64_t attribute) { return -1 - attribute; }

int statement_results(const statement *control);

// Appends a statement, whose parts must be in the arena. It must be well formed, and keep the body
// within the limits; its types are checked when the body is unfolded.
bool body_add(arena *arena, body *b, const statement *s, error_info *error);
const body *body_copy(arena *arena, const body *b);
