// Products of a matrix and a vector.
#include "backends/cpu/matvec.h"

#include "backends/cpu/instruction_set.h"

#include <limits.h>

enum { SHORTEST_LINE = 32 }; // below this, the loops would be mostly their own endings

// The product as out = lines x vector, whichever side the vector is on.
typedef struct {
  lines lines;
  const void *vector;
  bool runs_along_lines; // or else it has an element for each line
  bool is_contiguous;    // the vector
} matvec;

static matvec matvec_of(const matrix_product *p, bool vector_is_left) {
  matrix m = vector_is_left ? p->b : p->a, v = vector_is_left ? p->a : p->b;
  int64_t results = vector_is_left ? p->n : p->m;
  bool along = m.by_columns == vector_is_left;
  return (matvec){{m.data, along ? results : p->k, along ? p->k : results, m.stride},
                  v.data,
                  along,
                  v.by_columns != vector_is_left || v.stride == 1};
}

bool matvec_suits(const matrix_product *p) {
  if ((p->m == 1) == (p->n == 1)) return false;
  matvec call = matvec_of(p, p->m == 1);
  return call.is_contiguous && call.lines.length >= SHORTEST_LINE;
}

// A tile may have one element, but a column of results always has a stride of 1.
static bool multiply(const void *state, const matrix_product *p) {
  const line_routines *loops = state;
  matvec call = matvec_of(p, p->out_stride > 1);
  (call.runs_along_lines ? loops->dot : loops->combine)[p->dtype == DTYPE_FLOAT64](
      &call.lines, call.vector, p->out);
  return true;
}

static void *open_loops(error_info *error) {
  (void)error;
  return (void *)cpu_instruction_set()->lines;
}

static void close_loops(void *state) { (void)state; }

const library_module matvec_module = {INT_MAX, open_loops, close_loops, multiply};
