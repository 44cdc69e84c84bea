// The op table: every instruction of the bytecode, with its code, name and typing.
//
// An instruction is one byte of code, then varints:
//
//   code | operand count | operands | attribute count | attributes
//          (if it varies)             (if it varies)
//
// Each instruction defines one value. An operand is the distance back to the instruction that
// defined it, and attributes are zigzag-encoded. Axes and indices count from 0. Shapes are not in
// the code: they are inferred when a plan is made. Codes are never renumbered.
#pragma once

#include "compiler/dtype.h"

// X(NAME, code, name, operands, type rule). Operands broadcast together and have one dtype.
#define ELEMENTWISE_OPS(X)                                \
  X(ADD, 32, "add", 2, RULE_ANY)                          \
  X(SUBTRACT, 33, "subtract", 2, RULE_NUMBER)             \
  X(MULTIPLY, 34, "multiply", 2, RULE_ANY)                \
  X(DIVIDE, 35, "divide", 2, RULE_DIVIDE)                 \
  X(FLOOR_DIVIDE, 36, "floor_divide", 2, RULE_WIDEN_BOOL) \
  X(REMAINDER, 37, "remainder", 2, RULE_WIDEN_BOOL)       \
  X(POW, 38, "pow", 2, RULE_WIDEN_BOOL)                   \
  X(NEGATIVE, 39, "negative", 1, RULE_NUMBER)             \
  X(ABS, 40, "abs", 1, RULE_ANY)                          \
  X(SIGN, 41, "sign", 1, RULE_NUMBER)                     \
  X(MINIMUM, 42, "minimum", 2, RULE_ANY)                  \
  X(MAXIMUM, 43, "maximum", 2, RULE_ANY)                  \
  X(FLOOR, 44, "floor", 1, RULE_ANY)                      \
  X(CEIL, 45, "ceil", 1, RULE_ANY)                        \
  X(TRUNC, 46, "trunc", 1, RULE_ANY)                      \
  X(RINT, 47, "rint", 1, RULE_FLOAT)                      \
  X(COPYSIGN, 48, "copysign", 2, RULE_FLOAT)              \
  X(SIGNBIT, 49, "signbit", 1, RULE_FLOAT_TEST)           \
  X(SQRT, 50, "sqrt", 1, RULE_FLOAT)                      \
  X(AND, 51, "bitwise_and", 2, RULE_BITS)                 \
  X(OR, 52, "bitwise_or", 2, RULE_BITS)                   \
  X(XOR, 53, "bitwise_xor", 2, RULE_BITS)                 \
  X(INVERT, 54, "invert", 1, RULE_BITS)                   \
  X(LEFT_SHIFT, 55, "left_shift", 2, RULE_SHIFT)          \
  X(RIGHT_SHIFT, 56, "right_shift", 2, RULE_SHIFT)        \
  X(EQ, 57, "eq", 2, RULE_COMPARE)                        \
  X(NE, 58, "ne", 2, RULE_COMPARE)                        \
  X(LT, 59, "lt", 2, RULE_COMPARE)                        \
  X(LE, 60, "le", 2, RULE_COMPARE)                        \
  X(GT, 61, "gt", 2, RULE_COMPARE)                        \
  X(GE, 62, "ge", 2, RULE_COMPARE)                        \
  X(WHERE, 63, "where", 3, RULE_CHOOSE)                   \
  X(CBRT, 64, "cbrt", 1, RULE_FLOAT)                      \
  X(EXP, 65, "exp", 1, RULE_FLOAT)                        \
  X(EXP2, 66, "exp2", 1, RULE_FLOAT)                      \
  X(EXPM1, 67, "expm1", 1, RULE_FLOAT)                    \
  X(LOG, 68, "log", 1, RULE_FLOAT)                        \
  X(LOG2, 69, "log2", 1, RULE_FLOAT)                      \
  X(LOG10, 70, "log10", 1, RULE_FLOAT)                    \
  X(LOG1P, 71, "log1p", 1, RULE_FLOAT)                    \
  X(SIN, 72, "sin", 1, RULE_FLOAT)                        \
  X(COS, 73, "cos", 1, RULE_FLOAT)                        \
  X(TAN, 74, "tan", 1, RULE_FLOAT)                        \
  X(ASIN, 75, "asin", 1, RULE_FLOAT)                      \
  X(ACOS, 76, "acos", 1, RULE_FLOAT)                      \
  X(ATAN, 77, "atan", 1, RULE_FLOAT)                      \
  X(SINH, 78, "sinh", 1, RULE_FLOAT)                      \
  X(COSH, 79, "cosh", 1, RULE_FLOAT)                      \
  X(TANH, 80, "tanh", 1, RULE_FLOAT)                      \
  X(ASINH, 81, "asinh", 1, RULE_FLOAT)                    \
  X(ACOSH, 82, "acosh", 1, RULE_FLOAT)                    \
  X(ATANH, 83, "atanh", 1, RULE_FLOAT)                    \
  X(ERF, 84, "erf", 1, RULE_FLOAT)                        \
  X(ERFC, 85, "erfc", 1, RULE_FLOAT)                      \
  X(ATAN2, 86, "atan2", 2, RULE_FLOAT)                    \
  X(HYPOT, 87, "hypot", 2, RULE_FLOAT)

enum { VARIES = -1 };

// X(NAME, code, name, operands, attributes, class), with (operands; attributes) beside each.
//
// A region is a list of attribute pairs (axis, step), in ascending order of axis. A step of 0 picks
// one index and drops the axis, and takes that index as an operand. Any other step takes two,
// start and stop, as in Python. These bounds are int64 parameters.
//
// compiler/routine.h gives the combinations, and the meaning of the ops that it has. SEGMENT
// reduces the rows from each offset up to the next, as compiler/kernel.h says, and never by
// product.
#define STRUCTURE_OPS(X)                                                                           \
  X(INPUT, 1, "input", 0, 2, CLASS_LEAF)         /* (; dtype, rank) the next array given */        \
  X(PARAMETER, 2, "parameter", 0, 1, CLASS_LEAF) /* (; dtype) the next number given */             \
  X(OUTPUT, 3, "output", 1, 0, CLASS_OTHER)      /* (a) is a result */                             \
  X(IOTA, 4, "iota", 0, 1, CLASS_OTHER)          /* (; n) 0 to n - 1, as int64 */                  \
  X(COUNT, 5, "count", 1, 1, CLASS_OTHER)   /* (a; axis mask) the elements along those axes */     \
  X(CAST, 6, "cast", 1, 1, CLASS_MAP)       /* (a; dtype) */                                       \
  X(BITCAST, 7, "bitcast", 1, 1, CLASS_MAP) /* (a; dtype of the same size) */                      \
  X(COPY, 8, "copy", 1, 0, CLASS_MAP)       /* (a) as a value of its own, not a view */            \
  X(RANDOM, 9, "random", 2, 0, CLASS_MAP)   /* (key, counter) Threefry-2x32-20, all uint64 */      \
  X(RESHAPE, 10, "reshape", 1, VARIES, CLASS_VIEW)     /* (a; sizes, of which one may be -1) */    \
  X(EXPAND, 11, "expand", 1, 1, CLASS_VIEW)            /* (a; the new axis) */                     \
  X(TRANSPOSE, 12, "transpose", 1, VARIES, CLASS_VIEW) /* (a; a's axes in their new order) */      \
  X(BROADCAST, 13, "broadcast", 1, VARIES, CLASS_VIEW) /* (a; sizes) */                            \
  X(SLICE, 14, "slice", VARIES, VARIES, CLASS_VIEW)    /* (a, bounds...; region) */                \
  X(SUM, 15, "sum", 1, 2, CLASS_REDUCE)                /* (a; axis mask, keepdims) */              \
  X(PROD, 16, "prod", 1, 2, CLASS_REDUCE)                                                          \
  X(MIN, 17, "min", 1, 2, CLASS_REDUCE)                                                            \
  X(MAX, 18, "max", 1, 2, CLASS_REDUCE)                                                            \
  X(GATHER, 19, "gather", VARIES, 1, CLASS_OTHER) /* (a, indices of its first axes...; origin) */  \
  X(SCATTER, 20, "scatter", VARIES, 1, CLASS_OTHER)         /* (a, values, indices...; origin) */  \
  X(UPDATE, 21, "update", VARIES, VARIES, CLASS_OTHER)      /* (a, values, bounds...; region) */   \
  X(CONCATENATE, 22, "concatenate", VARIES, 1, CLASS_OTHER) /* (arrays...; axis) */                \
  X(MATMUL, 23, "matmul", 2, 0, CLASS_OTHER)                /* (a, b) of rank 2 or more */         \
  X(TRANSFER, 24, "transfer", 1, 1, CLASS_OTHER) /* (a; is an enter) where the call says */        \
  X(WINDOW, 25, "window", 1, 3, CLASS_VIEW) /* (a; axis, size, step) the window's axis is last */  \
  X(SCAN, 26, "scan", 1, 2, CLASS_OTHER)    /* (a; axis, combination) */                           \
  X(SORT, 27, "sort", 1, 1, CLASS_OTHER)    /* (a; descends) along the last axis */                \
  X(ARGSORT, 28, "argsort", 1, 1, CLASS_OTHER)                                                     \
  X(NONZERO, 29, "nonzero", 1, 1, CLASS_OTHER) /* (mask; count) the first flat positions */        \
  X(ACCUMULATE, 30, "accumulate", VARIES, 2, CLASS_OTHER) /* as SCATTER, and a combination */      \
  X(SEGMENT, 31, "segment", 2, 1, CLASS_OTHER)            /* (rows, int64 offsets; combination) */ \
  X(REQUIRE, 88, "require", 2, 2, CLASS_OTHER) /* (a, ok; check_rule, limit) a, or an error */

// Only programs have these, and no plan sees them. compiler/body.h explains their bodies.
#define CONTROL_OPS(X)                                                                             \
  X(COND, 89, "cond", VARIES, 0, CLASS_CONTROL)             /* (predicate, captures...) */         \
  X(WHILE_LOOP, 90, "while_loop", VARIES, 1, CLASS_CONTROL) /* (carries, captures...; carries) */  \
  X(SCAN_LOOP, 91, "scan_loop", VARIES, 2, CLASS_CONTROL)   /* (carries, xs, captures...; both) */ \
  X(RESULT, 93, "result", 1, 1, CLASS_OTHER)                /* (one of those three; which) */      \
  X(STOP_GRADIENT, 92, "stop_gradient", 1, 0, CLASS_OTHER)  /* (a) */                              \
  X(SUM_TO, 127, "sum_to", 1, VARIES,                                                              \
    CLASS_OTHER) /* (a; sizes that broadcast to a's, in its rank) */

// compiler/convolution.h explains the arrays, and the six settings.
#define CONVOLUTION_OPS(X)                                                                       \
  X(CONVOLVE, 94, "convolve", 2, 6, CLASS_OTHER)           /* (images, filters; settings) */     \
  X(CONVOLVE_DATA, 95, "convolve_data", 2, 8, CLASS_OTHER) /* (filters, maps; settings, size) */ \
  X(CONVOLVE_WEIGHTS, 96, "convolve_weights", 2, 8, CLASS_OTHER) /* (images, maps; the same) */

// compiler/linalg.h has their shapes.
#define LINALG_OPS(X)                                                                        \
  X(SOLVE, 100, "solve", 2, 0, CLASS_OTHER) /* (a, b) the x for which a x = b */             \
  X(INVERSE, 101, "inverse", 1, 0, CLASS_OTHER)                                              \
  X(DETERMINANT, 102, "determinant", 1, 0, CLASS_OTHER)                                      \
  X(CHOLESKY, 103, "cholesky", 1, 0, CLASS_OTHER)   /* (a) lower, from a's lower triangle */ \
  X(FACTORISE, 104, "factorise", 1, 1, CLASS_OTHER) /* (a; factorisation) */                 \
  X(FACTOR, 105, "factor", 2, 2, CLASS_OTHER)       /* (a, its factors; factorisation, which) */

typedef enum {
#define X(id, code, ...) OP_##id = (code),
  STRUCTURE_OPS(X) ELEMENTWISE_OPS(X) CONTROL_OPS(X) CONVOLUTION_OPS(X) LINALG_OPS(X)
#undef X
      OP_LIMIT = 128
} opcode;

typedef enum {
  CLASS_LEAF,
  CLASS_MAP,
  CLASS_VIEW,
  CLASS_REDUCE,
  CLASS_OTHER,
  CLASS_CONTROL
} op_class;

// Which dtypes an elementwise op takes, and what the recorder turns the others into.
typedef enum {
  RULE_NONE, // not in ELEMENTWISE_OPS
  RULE_ANY,
  RULE_NUMBER,     // refuses bool
  RULE_WIDEN_BOOL, // bool becomes int8
  RULE_DIVIDE,     // integers become float64
  RULE_FLOAT,      // integers become the smallest float that holds them
  RULE_FLOAT_TEST, // the same, and gives bool
  RULE_BITS,       // refuses floats
  RULE_SHIFT,      // the same, and bool becomes int8
  RULE_COMPARE,    // gives bool; int64, uint64 and float64 may be mixed, and compare exactly
  RULE_CHOOSE,     // the first operand is bool
} type_rule;

typedef struct {
  const char *name; // NULL for a code that is not in use
  int operands, attributes;
  op_class class;
  type_rule rule;
} op_info;

extern const op_info ops[OP_LIMIT];

// Whether it is a function of math.h that need not be correctly rounded.
static inline bool op_is_approximate(opcode op) {
  return op == OP_POW || (op >= OP_CBRT && op <= OP_HYPOT);
}

// The dtype that an elementwise op works in when given `type`; DTYPE_COUNT if it refuses it.
dtype op_working_dtype(opcode op, dtype type);
