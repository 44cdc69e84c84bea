// The functions of C's math.h that a kernel may call, with C's meaning, in float32 and float64.
#pragma once

// X(NAME, C's name, operands), first for those that are also ops, with the same NAME.
#define MATH_OPS(X)  \
  X(CBRT, cbrt, 1)   \
  X(EXP, exp, 1)     \
  X(EXP2, exp2, 1)   \
  X(EXPM1, expm1, 1) \
  X(LOG, log, 1)     \
  X(LOG2, log2, 1)   \
  X(LOG10, log10, 1) \
  X(LOG1P, log1p, 1) \
  X(SIN, sin, 1)     \
  X(COS, cos, 1)     \
  X(TAN, tan, 1)     \
  X(ASIN, asin, 1)   \
  X(ACOS, acos, 1)   \
  X(ATAN, atan, 1)   \
  X(SINH, sinh, 1)   \
  X(COSH, cosh, 1)   \
  X(TANH, tanh, 1)   \
  X(ASINH, asinh, 1) \
  X(ACOSH, acosh, 1) \
  X(ATANH, atanh, 1) \
  X(ERF, erf, 1)     \
  X(ERFC, erfc, 1)   \
  X(POW, pow, 2)     \
  X(ATAN2, atan2, 2) \
  X(HYPOT, hypot, 2)
#define MATH_FUNCTIONS(X) \
  MATH_OPS(X)             \
  X(FMOD, fmod, 2)

typedef enum {
#define X(id, name, operands) MATH_##id,
  MATH_FUNCTIONS(X)
#undef X
      MATH_COUNT
} math_function;
