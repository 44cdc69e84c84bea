// Casts in a kernel. Where the processor cannot convert a 16-bit float, integer and float32
// operations give the same bits with no library call.
#include "compiler/lower_cast.h"

#include <math.h>

enum {
  SINGLE_EXPONENT = 0x7f800000, // the mask, and infinity
  SINGLE_QUIET_NAN = 0x7fc00000,
  SINGLE_FRACTION_BITS = 23,
  SINGLE_BIAS = 127,
  HALF_LOST_BITS = 13, // of float32's fraction
};

static kernel_value bits_of(kernel *k, kernel_value a) { return build_bitcast(k, DTYPE_UINT32, a); }
static kernel_value single(kernel *k, kernel_value bits) {
  return build_bitcast(k, DTYPE_FLOAT32, bits);
}

kernel_value lower_from_stored(kernel *k, dtype type, kernel_value stored) {
  if (type == DTYPE_BOOL) return build_with_integer(k, K_NE, stored, 0);
  if (!dtype_is_half(type)) return stored;
  if (type == DTYPE_FLOAT16 && k->has_float16)
    return build(k, (kernel_instruction){K_WIDEN, DTYPE_FLOAT32, .operands = {stored}});
  kernel_value wide = build_convert(k, DTYPE_UINT32, stored);
  kernel_value high = build_with_integer(k, K_SHL, wide, 16);
  if (type == DTYPE_BFLOAT16) return single(k, high);
  kernel_value magnitude = build_with_integer(k, K_AND, wide, 0x7fff);
  kernel_value moved = build_with_integer(k, K_SHL, magnitude, HALF_LOST_BITS);
  // Scaling moves the exponent's bias, and normalises a subnormal.
  kernel_value finite = build_with_real(k, K_MUL, single(k, moved), 0x1p112);
  kernel_value special = single(k, build_with_integer(k, K_OR, moved, SINGLE_EXPONENT));
  kernel_value is_finite = build_with_integer(k, K_LT, magnitude, 0x7c00);
  return build_copysign(k, build_select(k, is_finite, finite, special), single(k, high));
}

static kernel_value narrow(kernel *k, kernel_value a) {
  if (k->code.items[a].op == K_WIDEN) return k->code.items[a].operands[0];
  return build(k, (kernel_instruction){K_NARROW, DTYPE_UINT16, .operands = {a}});
}

kernel_value lower_to_stored(kernel *k, dtype type, kernel_value a) {
  if (!dtype_is_half(type)) return build_convert(k, stored_dtype(type), a);
  if (type == DTYPE_FLOAT16 && k->has_float16) return narrow(k, a);
  kernel_value high = build_with_integer(k, K_SHR, bits_of(k, a), 16);
  if (type == DTYPE_BFLOAT16) return build_convert(k, DTYPE_UINT16, high);
  kernel_value scaled = build_with_real(k, K_MUL, a, 0x1p-112);
  kernel_value moved = bits_of(k, build_select(k, build_is_nan(k, a), a, scaled));
  moved = build_with_integer(k, K_AND, build_with_integer(k, K_SHR, moved, HALF_LOST_BITS), 0x7fff);
  return build_convert(k, DTYPE_UINT16,
                       build_binary(k, K_OR, moved, build_with_integer(k, K_AND, high, 0x8000)));
}

static kernel_value round_to_bfloat16(kernel *k, kernel_value a) {
  kernel_value bits = bits_of(k, a);
  kernel_value odd = build_with_integer(k, K_AND, build_with_integer(k, K_SHR, bits, 16), 1);
  kernel_value raised = build_binary(k, K_ADD, build_with_integer(k, K_ADD, bits, 0x7fff), odd);
  kernel_value rounded = single(k, build_with_integer(k, K_AND, raised, 0xffff0000));
  return build_select(k, build_is_nan(k, a), build_bits(k, DTYPE_FLOAT32, SINGLE_QUIET_NAN),
                      rounded);
}

// Adding and taking away a power of two 13 bits above the value rounds those bits off.
static kernel_value round_to_float16(kernel *k, kernel_value a) {
  kernel_value magnitude = build_abs(k, a);
  kernel_value power = build_with_integer(k, K_AND, bits_of(k, a), SINGLE_EXPONENT);
  power = build_with_integer(k, K_MAX, power, (SINGLE_BIAS - 14) << SINGLE_FRACTION_BITS);
  power = build_with_integer(k, K_MIN, power, (SINGLE_BIAS + 16) << SINGLE_FRACTION_BITS);
  power = single(k, build_with_integer(k, K_ADD, power, HALF_LOST_BITS << SINGLE_FRACTION_BITS));
  kernel_value rounded = build_binary(k, K_SUB, build_binary(k, K_ADD, magnitude, power), power);
  kernel_value overflows = build_binary(k, K_LT, build_real(k, DTYPE_FLOAT32, 65504), rounded);
  return build_copysign(
      k, build_select(k, overflows, build_real(k, DTYPE_FLOAT32, INFINITY), rounded), a);
}

kernel_value lower_round(kernel *k, dtype type, kernel_value a) {
  if (type == DTYPE_FLOAT16 && k->has_float16) return lower_from_stored(k, type, narrow(k, a));
  if (type == DTYPE_FLOAT16) return round_to_float16(k, a);
  return type == DTYPE_BFLOAT16 ? round_to_bfloat16(k, a) : a;
}

// The next two narrow toward zero and set the last bit if anything was lost. A later, coarser
// rounding of the result is then the same as one rounding of the original.
static kernel_value integer_to_odd_double(kernel *k, kernel_value a) {
  kernel_value lost = build_with_integer(k, K_ADD, build_with_integer(k, K_AND, a, 0x7ff), 0x7ff);
  kernel_value odd = build_with_integer(k, K_AND, build_binary(k, K_OR, a, lost), ~0x7ff);
  kernel_value nearest = build_convert(k, DTYPE_FLOAT64, a);
  kernel_value is_exact = build_with_real(k, K_LT, build_abs(k, nearest), 0x1p53);
  return build_select(k, is_exact, nearest, build_convert(k, DTYPE_FLOAT64, odd));
}

static kernel_value double_to_odd_single(kernel *k, kernel_value a) {
  kernel_value nearest = build_convert(k, DTYPE_FLOAT32, a);
  kernel_value back = build_convert(k, DTYPE_FLOAT64, nearest);
  kernel_value magnitude = build_abs(k, a);
  kernel_value rose = build_binary(k, K_LT, magnitude, build_abs(k, back));
  kernel_value bits =
      build_binary(k, K_SUB, bits_of(k, nearest), build_convert(k, DTYPE_UINT32, rose));
  kernel_value inexact = build_convert(k, DTYPE_UINT32, build_binary(k, K_NE, a, back));
  return single(k, build_binary(k, K_OR, bits, inexact));
}

static kernel_value cast_to_half(kernel *k, dtype to, kernel_value a) {
  dtype from = type_of(k, a);
  if (from != DTYPE_FLOAT32 && dtype_size(from) >= 4) {
    bool is_long = dtype_is_integer(from) && dtype_size(from) == 8;
    a = double_to_odd_single(k, is_long ? integer_to_odd_double(k, a)
                                        : build_convert(k, DTYPE_FLOAT64, a));
  }
  return lower_round(k, to, build_convert(k, DTYPE_FLOAT32, a));
}

static kernel_value saturate(kernel *k, dtype to, kernel_value a) {
  dtype real = type_of(k, a);
  kernel_value limit = build_real(k, real, ldexp(1, dtype_bits(to) - dtype_is_signed(to)));
  kernel_value raised = build_with_real(k, K_MAX, a, (double)dtype_lowest(to));
  kernel_value below = build_binary(k, K_LT, a, limit);
  kernel_value whole = build_convert(k, to, build_select(k, below, raised, build_real(k, real, 0)));
  kernel_value highest = build_bits(k, to, dtype_highest(to));
  return build_select(k, build_binary(k, K_LE, limit, a), highest, whole);
}

kernel_value lower_cast(kernel *k, dtype to, dtype from, kernel_value a) {
  if (to == from) return a;
  if (to == DTYPE_BOOL) return build_with_integer(k, K_NE, a, 0);
  if (dtype_is_half(to)) return cast_to_half(k, to, a);
  if (dtype_is_float(from) && !dtype_is_float(to)) return saturate(k, to, a);
  return build_convert(k, to, a);
}

kernel_value lower_bitcast(kernel *k, dtype to, dtype from, kernel_value a) {
  return lower_from_stored(k, to, build_bitcast(k, stored_dtype(to), lower_to_stored(k, from, a)));
}
