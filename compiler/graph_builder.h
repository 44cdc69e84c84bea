// What the files that build a graph share. A function that adds values gives the last of them.
#pragma once

#include "compiler/graph.h"

typedef struct {
  arena *arena;
  const program *program;
  graph graph;
  int current; // instruction
  bool folds;  // that pass is on
} builder;

static inline array_type type_at(const builder *b, int v) {
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an operand is added before its user
  return b->graph.values.items[v].type;
}

// graph.c

int add_value(builder *b, value v);
int add_unary(builder *b, value v, int operand);
int add_scalar(builder *b, dtype type, kernel_uniform number);
int add_cast(builder *b, int operand, dtype to);
int add_view(builder *b, int operand, const view *v);
int add_reshape(builder *b, int operand, const shape *to);
int add_broadcast(builder *b, int operand, const shape *to);
int add_filled(builder *b, const array_type *type, int number);
int add_reduce(builder *b, opcode op, int operand, int axis, int64_t inner); // see order_block
// A library call or a copy takes no array as an argument, so a kernel writes out a pinned one.
int add_local(builder *b, int operand);
// Gives the values and positions of an assignment one first axis between them, so that the order of
// its writes does not depend on how loops are arranged. False if it writes nothing.
bool line_up(builder *b, const instruction *in, int *operands);

// graph_routines.c: `v` is the instruction as a value, and `operands` are that value's.

int add_routine(builder *b, const routine_call *call, int *operands, int count, value v);
int add_accumulate(builder *b, const instruction *in, int *operands, value v);
int add_along_axis(builder *b, const instruction *in, int *operands, value v);
int add_nonzero(builder *b, int *operands, value v);

int add_gather(builder *b, value v); // graph_gather.c; its positions have been checked

// graph_matmul.c, graph_convolution.c and graph_linalg.c, likewise

int add_matmul(builder *b, int *operands, value v);
int add_convolution(builder *b, const instruction *in, int *operands, value v);
int add_linalg(builder *b, const instruction *in, int *operands, value v);
