// What each elementwise op and reduction means, as kernel instructions.
#include "compiler/lower_ops.h"

#include "compiler/lower_cast.h"
#include "compiler/lower_math.h"

#include <float.h>

// A call here never has two arguments that both append instructions: C leaves their order open,
// and the order is part of a kernel's identity.

static kernel_value zero_like(kernel *k, kernel_value a) {
  return build_integer(k, type_of(k, a), 0);
}
static kernel_value is_negative(kernel *k, kernel_value a) {
  return build_with_integer(k, K_LT, a, 0);
}
static kernel_value negate_integer(kernel *k, kernel_value a) {
  return build_binary(k, K_SUB, zero_like(k, a), a);
}

static kernel_value zero_if(kernel *k, kernel_value condition, kernel_value a) {
  return build_select(k, condition, zero_like(k, a), a);
}

static kernel_value divide_integers(kernel *k, bool wants_remainder, kernel_value a,
                                    kernel_value b) {
  dtype type = type_of(k, a);
  kernel_value by_zero = build_with_integer(k, K_EQ, b, 0), by_minus_one = -1, unsafe = by_zero;
  if (dtype_is_signed(type)) {
    by_minus_one = build_with_integer(k, K_EQ, b, -1);
    unsafe = build_binary(k, K_OR, by_zero, by_minus_one);
  }
  b = build_select(k, unsafe, build_integer(k, type, 1), b);
  kernel_value quotient = build_binary(k, K_DIV, a, b);
  kernel_value rest = build_binary(k, K_SUB, a, build_binary(k, K_MUL, quotient, b));
  if (dtype_is_signed(type)) {
    // With masks of all ones, which stay in vectors of the operands' width as bools would not.
    kernel_value inexact = build_binary(k, K_OR, rest, negate_integer(k, rest));
    kernel_value rose = build_binary(k, K_AND, inexact, build_binary(k, K_XOR, rest, b));
    rose = build_with_integer(k, K_SHR, rose, dtype_bits(type) - 1);
    rest = build_binary(k, K_ADD, rest, build_binary(k, K_AND, b, rose));
    kernel_value flips = negate_integer(k, build_convert(k, type, by_minus_one));
    quotient = build_binary(k, K_XOR, build_binary(k, K_ADD, quotient, rose), flips);
    quotient = build_binary(k, K_SUB, quotient, flips);
  }
  if (wants_remainder) return rest;
  kernel_value kept = build_with_integer(k, K_SUB, build_convert(k, type, by_zero), 1);
  return build_binary(k, K_AND, quotient, kept);
}

// Built on fmod, which is exact, so that a == b * (a // b) + a % b as nearly as floats allow.
static kernel_value divide_floats(kernel *k, bool wants_remainder, kernel_value a, kernel_value b) {
  kernel_value rest = lower_math(k, MATH_FMOD, a, b), zero = zero_like(k, a);
  kernel_value inexact = build_binary(k, K_NE, rest, zero), rest_negative = is_negative(k, rest);
  kernel_value rose =
      build_binary(k, K_AND, inexact, build_binary(k, K_XOR, rest_negative, is_negative(k, b)));
  if (wants_remainder) {
    rest = build_select(k, rose, build_binary(k, K_ADD, rest, b), rest);
    return build_select(k, inexact, rest, build_copysign(k, zero, b));
  }
  kernel_value near = build_binary(k, K_DIV, build_binary(k, K_SUB, a, rest), b);
  near = build_select(k, rose, build_with_real(k, K_SUB, near, 1), near);
  kernel_value whole = build_unary(k, K_FLOOR, near);
  kernel_value close = build_with_real(k, K_LE, build_binary(k, K_SUB, near, whole), 0.5);
  whole = build_select(k, close, whole, build_with_real(k, K_ADD, whole, 1));
  kernel_value plain = build_binary(k, K_DIV, a, b), signed_zero = build_copysign(k, zero, plain);
  whole = build_select(k, build_binary(k, K_EQ, near, zero), signed_zero, whole);
  return build_select(k, build_binary(k, K_EQ, b, zero), plain, whole);
}

static kernel_value integer_power(kernel *k, kernel_value a, kernel_value b) {
  dtype type = type_of(k, a);
  kernel_value base = build_convert(k, DTYPE_UINT64, a);
  kernel_value power =
      build_convert(k, type, build_binary(k, K_POWER, base, build_convert(k, DTYPE_UINT64, b)));
  if (!dtype_is_signed(type)) return power;
  // To a negative power, 1 and -1 come out right by wrapping, and the rest truncate to 0.
  kernel_value vanishes = build_with_integer(k, K_NE, a, 1);
  vanishes = build_binary(k, K_AND, vanishes, build_with_integer(k, K_NE, a, -1));
  return zero_if(k, build_binary(k, K_AND, vanishes, is_negative(k, b)), power);
}

static kernel_value shift(kernel *k, kernel_op op, kernel_value a, kernel_value count) {
  dtype type = type_of(k, a);
  int last = dtype_bits(type) - 1;
  count = build_bitcast(k, dtype_integer(false, dtype_size(type)), count);
  kernel_value shifted =
      build_binary(k, op, a, build_bitcast(k, type, build_with_integer(k, K_MIN, count, last)));
  if (op == K_SHR && dtype_is_signed(type)) return shifted;
  kernel_value fits = build_with_integer(k, K_LE, count, last);
  return build_select(k, fits, shifted, zero_like(k, a));
}

static kernel_value sign(kernel *k, kernel_value a) {
  dtype type = type_of(k, a);
  kernel_value above = build_convert(k, type, build_binary(k, K_LT, zero_like(k, a), a));
  kernel_value result = build_binary(k, K_SUB, above, build_convert(k, type, is_negative(k, a)));
  return dtype_is_float(type) ? build_select(k, build_is_nan(k, a), a, result) : result;
}

// NaN wins, and -0 is below +0.
static kernel_value extreme(kernel *k, kernel_op op, kernel_value a, kernel_value b) {
  dtype type = type_of(k, a);
  if (type == DTYPE_BOOL) return build_binary(k, op == K_MIN ? K_AND : K_OR, a, b);
  kernel_value plain = build_binary(k, op, a, b);
  if (!dtype_is_float(type)) return plain;
  kernel_value bits = build_float_bits(k, a);
  kernel_value tied = build_bitcast(
      k, type, build_binary(k, op == K_MIN ? K_OR : K_AND, bits, build_float_bits(k, b)));
  plain = build_select(k, build_binary(k, K_EQ, a, b), tied, plain);
  return build_select(k, build_is_nan(k, a), a, plain);
}

// Compares two of int64, uint64 and float64. Converting to float64 keeps order, so it decides
// unless it makes a tie; then both values are whole numbers near each other.
static kernel_value compare_exactly(kernel *k, kernel_op op, kernel_value a, kernel_value b) {
  kernel_value near_a = build_convert(k, DTYPE_FLOAT64, a),
               near_b = build_convert(k, DTYPE_FLOAT64, b);
  kernel_value coarse = build_binary(k, op, near_a, near_b),
               decided = build_binary(k, K_NE, near_a, near_b);
  dtype type_a = type_of(k, a), type_b = type_of(k, b), whole = DTYPE_UINT64;
  if (dtype_is_float(type_a) || dtype_is_float(type_b))
    whole = dtype_is_float(type_a) ? type_b : type_a;
  kernel_value whole_a = lower_cast(k, whole, type_a, a);
  kernel_value fine = build_binary(k, op, whole_a, lower_cast(k, whole, type_b, b));
  if (dtype_is_float(type_a) || dtype_is_float(type_b)) {
    // A float just past the integers' range saturated, though it is above them all.
    bool left = dtype_is_float(type_a);
    kernel_value within = build_with_real(k, K_LT, left ? a : b, (double)dtype_highest(whole));
    bool outcome = op == K_NE || (op != K_EQ && !left);
    fine = build_select(k, within, fine, build_integer(k, DTYPE_BOOL, outcome));
  }
  return build_select(k, decided, coarse, fine);
}

static kernel_value compare(kernel *k, kernel_op op, kernel_value a, kernel_value b) {
  if (type_of(k, a) != type_of(k, b)) return compare_exactly(k, op, a, b);
  return build_binary(k, op, a, b);
}

// Threefry-2x32 with 20 rounds (Salmon, Moraes, Dror and Shaw, 2011).
static kernel_value random_bits(kernel *k, kernel_value key, kernel_value counter) {
  static const int rotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
  kernel_value keys[3], x[2];
  for (int half = 0; half < 2; half++) {
    keys[half] = build_convert(k, DTYPE_UINT32, half ? build_with_integer(k, K_SHR, key, 32) : key);
    x[half] =
        build_convert(k, DTYPE_UINT32, half ? build_with_integer(k, K_SHR, counter, 32) : counter);
    x[half] = build_binary(k, K_ADD, x[half], keys[half]);
  }
  keys[2] = build_with_integer(k, K_XOR, build_binary(k, K_XOR, keys[0], keys[1]), 0x1bd11bda);
  for (int round = 0; round < 20; round++) {
    int rotation = rotations[round % 8], injection = round / 4 + 1;
    x[0] = build_binary(k, K_ADD, x[0], x[1]);
    kernel_value high = build_with_integer(k, K_SHL, x[1], rotation);
    x[1] = build_binary(k, K_OR, high, build_with_integer(k, K_SHR, x[1], 32 - rotation));
    x[1] = build_binary(k, K_XOR, x[1], x[0]);
    if (round % 4 != 3) continue;
    x[0] = build_binary(k, K_ADD, x[0], keys[injection % 3]);
    x[1] = build_binary(k, K_ADD, x[1],
                        build_with_integer(k, K_ADD, keys[(injection + 1) % 3], injection));
  }
  kernel_value high = build_with_integer(k, K_SHL, build_convert(k, DTYPE_UINT64, x[1]), 32);
  return build_binary(k, K_OR, high, build_convert(k, DTYPE_UINT64, x[0]));
}

static kernel_value absolute(kernel *k, kernel_value a) {
  if (dtype_is_float(type_of(k, a))) return build_abs(k, a);
  return dtype_is_signed(type_of(k, a)) ? build_binary(k, K_MAX, a, negate_integer(k, a)) : a;
}

// Ops whose result needs no rounding in a 16-bit float; -1 for the others.
static kernel_value lower_exact(kernel *k, opcode op, kernel_value a, kernel_value b,
                                kernel_value c) {
  bool real = dtype_is_float(type_of(k, a));
  switch (op) {
  case OP_COPY: return a;
  case OP_RANDOM: return random_bits(k, a, b);
  case OP_NEGATIVE: return real ? build_negate(k, a) : negate_integer(k, a);
  case OP_ABS: return absolute(k, a);
  case OP_SIGN: return sign(k, a);
  case OP_MINIMUM: return extreme(k, K_MIN, a, b);
  case OP_MAXIMUM: return extreme(k, K_MAX, a, b);
  case OP_FLOOR: return real ? build_unary(k, K_FLOOR, a) : a;
  case OP_CEIL: return real ? build_unary(k, K_CEIL, a) : a;
  case OP_TRUNC: return real ? build_unary(k, K_TRUNC, a) : a;
  case OP_RINT: return build_unary(k, K_RINT, a);
  case OP_COPYSIGN: return build_copysign(k, a, b);
  case OP_SIGNBIT: return is_negative(k, build_float_bits(k, a));
  case OP_AND: return build_binary(k, K_AND, a, b);
  case OP_OR: return build_binary(k, K_OR, a, b);
  case OP_XOR: return build_binary(k, K_XOR, a, b);
  case OP_INVERT: return build_with_integer(k, K_XOR, a, -1);
  case OP_LEFT_SHIFT: return shift(k, K_SHL, a, b);
  case OP_RIGHT_SHIFT: return shift(k, K_SHR, a, b);
  case OP_EQ: return compare(k, K_EQ, a, b);
  case OP_NE: return compare(k, K_NE, a, b);
  case OP_LT: return compare(k, K_LT, a, b);
  case OP_LE: return compare(k, K_LE, a, b);
  case OP_GT: return compare(k, K_LT, b, a);
  case OP_GE: return compare(k, K_LE, b, a);
  case OP_WHERE: return build_select(k, a, b, c);
  default: return -1;
  }
}

static kernel_value lower_rounded(kernel *k, opcode op, kernel_value a, kernel_value b) {
  bool real = dtype_is_float(type_of(k, a)), logical = type_of(k, a) == DTYPE_BOOL;
  if (op == OP_POW && !real) return integer_power(k, a, b);
  switch (op) {
#define X(id, name, operands) \
  case OP_##id: return lower_math(k, MATH_##id, a, b);
    MATH_OPS(X)
#undef X
  case OP_ADD: return build_binary(k, logical ? K_OR : K_ADD, a, b);
  case OP_SUBTRACT: return build_binary(k, K_SUB, a, b);
  case OP_MULTIPLY: return build_binary(k, logical ? K_AND : K_MUL, a, b);
  case OP_DIVIDE: return build_binary(k, K_DIV, a, b);
  case OP_SQRT: return build_unary(k, K_SQRT, a);
  case OP_FLOOR_DIVIDE:
  case OP_REMAINDER: return (real ? divide_floats : divide_integers)(k, op == OP_REMAINDER, a, b);
  default: __builtin_unreachable(); // the rest are lower_exact's
  }
}

kernel_value lower_map(kernel *k, opcode op, dtype result, dtype from,
                       const kernel_value *operands) {
  int count = ops[op].operands;
  kernel_value a = operands[0], b = count > 1 ? operands[1] : -1;
  if (op == OP_CAST) return lower_cast(k, result, from, a);
  if (op == OP_BITCAST) return lower_bitcast(k, result, from, a);
  kernel_value exact = lower_exact(k, op, a, b, count > 2 ? operands[2] : -1);
  return exact >= 0 ? exact : lower_round(k, result, lower_rounded(k, op, a, b));
}

// Flips a negative float's magnitude, so that floats sort as integers do. It is its own inverse.
static kernel_value sortable(kernel *k, kernel_value bits) {
  dtype type = type_of(k, bits);
  kernel_value flips = build_with_integer(k, K_SHR, bits, dtype_bits(type) - 1);
  return build_binary(k, K_XOR, bits,
                      build_with_integer(k, K_AND, flips, (int64_t)dtype_highest(type)));
}

static kernel_value reduce(kernel *k, kernel_op op, kernel_value a, int axis) {
  return build(k, (kernel_instruction){K_REDUCE, type_of(k, a), {a}, axis, .bits = op});
}

kernel_value lower_reduce(kernel *k, opcode op, kernel_value a, int axis) {
  dtype type = type_of(k, a);
  if (op == OP_SUM || op == OP_PROD) return reduce(k, op == OP_SUM ? K_ADD : K_MUL, a, axis);
  kernel_op which = op == OP_MIN ? K_MIN : K_MAX;
  if (type == DTYPE_BOOL)
    return build_with_integer(k, K_NE, reduce(k, which, build_convert(k, DTYPE_UINT8, a), axis), 0);
  if (!dtype_is_float(type)) return reduce(k, which, a, axis);
  // As integers, the loop carries one quick instruction. NaNs lie at both ends of their range, and
  // a shift wraps those at the losing end round to the other.
  int64_t nans = (INT64_C(1) << (type == DTYPE_FLOAT32 ? FLT_MANT_DIG : DBL_MANT_DIG) >> 1) - 1;
  int64_t shift = op == OP_MIN ? nans : -nans;
  kernel_value key = build_with_integer(k, K_ADD, sortable(k, build_float_bits(k, a)), shift);
  key = build_with_integer(k, K_SUB, reduce(k, which, key, axis), shift);
  return build_bitcast(k, type, sortable(k, key));
}

kernel_value lower_check(kernel *k, const kernel_check *check, kernel_value a, kernel_value ok) {
  int number = ARENA_PUSH(k->arena, k->checks, *check);
  build(k, (kernel_instruction){K_CHECK, check->dtype, {ok, a}, .target = number});
  return a;
}

kernel_value lower_position(kernel *k, const kernel_check *check, dtype result,
                            kernel_value index) {
  dtype type = dtype_integer(false, MAX(dtype_size(result), dtype_size(check->dtype)));
  kernel_value size = build_uniform(k, type, (kernel_uniform){-1, (scalar)check->limit});
  kernel_value wide = build_convert(k, type, index);
  kernel_value position = build_with_integer(k, K_SUB, wide, check->origin);
  if (dtype_is_signed(check->dtype)) {
    kernel_value from_end = build_binary(k, K_ADD, wide, size);
    position = build_select(k, is_negative(k, index), from_end, position);
  }
  kernel_value valid = build_binary(k, K_LT, position, size);
  lower_check(k, check, index, valid);
  return build_convert(k, result, build_select(k, valid, position, zero_like(k, position)));
}
