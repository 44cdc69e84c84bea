// Loops over blocks of elements, compiled once for each instruction set from isa/.
// The interpreter is made of them and compiled kernels call the maths, so the tiers agree.
#pragma once

#include "backends/cpu/keys.h"
#include "compiler/kernel.h"

// out[i] = f(a[i], b[i], c[i]) for i below count. Operands that f lacks are ignored. `out` overlaps
// no operand, or is exactly one of the same element size. Pointers need only an element's
// alignment. A result never depends on the element's position or its neighbours.
typedef void (*block_routine)(void *out, const void *a, const void *b, const void *c,
                              int64_t count);

// Combines a block into *out. For floats *out must hold the identity, and compiler/order.h applies.
typedef void (*fold_routine)(void *out, const void *block, int64_t count, bool in_sequence);

typedef struct {
  block_routine ops[K_COUNT][DTYPE_COUNT];          // by the last operand; bool uses uint8
  block_routine converts[DTYPE_COUNT][DTYPE_COUNT]; // to, from
  fold_routine folds[K_COUNT][DTYPE_COUNT];
} arithmetic_routines;

typedef struct {
  block_routine functions[MATH_COUNT][2]; // float32, float64
  // Copies the guesses that are not NaN over `out`. False if that was all of them.
  bool (*take_guesses[2])(void *out, const void *guesses, int64_t count);
} math_routines;

// A matrix as it lies in memory. The stride is in elements.
typedef struct {
  const void *data;
  int64_t count, length, stride;
} lines;

// For float32 and float64. Unlike the rest, their order of adding depends on the instruction set.
typedef struct {
  void (*dot[2])(const lines *l, const void *x, void *out);     // out[i] = line i . x
  void (*combine[2])(const lines *l, const void *x, void *out); // out += the sum of x[i] * line i
} line_routines;

typedef struct {
  const char *name;
  int vector_bytes, vector_registers;
  bool has_fma, has_masks;
  const arithmetic_routines *arithmetic;
  const math_routines *math;
  const key_routines *keys32, *keys64;
  const line_routines *lines;
} instruction_set;

// The best that this processor has. Each file in isa/ is compiled with ISA defined as `baseline`
// and, on x86-64, as `avx2` and `avx512`, and names its table with ISA_NAME.
const instruction_set *cpu_instruction_set(void);
bool cpu_check_limit(error_info *error); // that NEAP_CPU names a set, if it is given

#define ISA_JOIN(name, isa) name##_##isa
#define ISA_EXPAND(name, isa) ISA_JOIN(name, isa)
#define ISA_NAME(name) ISA_EXPAND(name, ISA)

extern const arithmetic_routines cpu_arithmetic_baseline, cpu_arithmetic_avx2,
    cpu_arithmetic_avx512;
extern const math_routines cpu_math_baseline, cpu_math_avx2, cpu_math_avx512;
extern const key_routines cpu_keys32_baseline, cpu_keys32_avx2, cpu_keys32_avx512;
extern const key_routines cpu_keys64_baseline, cpu_keys64_avx2, cpu_keys64_avx512;
extern const line_routines cpu_lines_baseline, cpu_lines_avx2, cpu_lines_avx512;
