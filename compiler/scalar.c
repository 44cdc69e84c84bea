// Single values.
#include "compiler/scalar.h"

#include <math.h>
#include <string.h>

// A copy of a size that the compiler knows is one instruction, and any other is dozens.
static void copy_element(void *to, const void *from, dtype type) {
  switch (dtype_size(type)) {
  case 1: memcpy(to, from, 1); break;
  case 2: memcpy(to, from, 2); break;
  case 4: memcpy(to, from, 4); break;
  default: memcpy(to, from, 8);
  }
}

scalar scalar_load(dtype type, const void *data, int64_t index) {
  scalar value = 0;
  copy_element(&value, (const char *)data + index * dtype_size(type), type);
  return type == DTYPE_BOOL ? value != 0 : value;
}

void scalar_store(dtype type, void *data, int64_t index, scalar value) {
  copy_element((char *)data + index * dtype_size(type), &value, type);
}

static int fraction_bits(dtype half) { return half == DTYPE_FLOAT16 ? 10 : 7; }
static int exponent_bias(dtype half) { return half == DTYPE_FLOAT16 ? 15 : 127; }

static scalar half_from_double(dtype type, double value) {
  int fraction = fraction_bits(type), bias = exponent_bias(type);
  scalar sign = signbit(value) ? 0x8000 : 0, infinity = (scalar)(2 * bias + 1) << fraction;
  if (isnan(value)) return sign | infinity | (scalar)1 << (fraction - 1);
  if (value == 0) return sign;
  int exponent = ilogb(value);
  if (exponent > bias) return sign | infinity;
  if (exponent < 1 - bias) exponent = 1 - bias;
  // The leading bit of `units` carries into the exponent field, and on to infinity.
  scalar units = (scalar)nearbyint(ldexp(fabs(value), fraction - exponent));
  return sign | (((scalar)(exponent + bias - 1) << fraction) + units);
}

static double half_to_double(dtype type, scalar value) {
  int fraction = fraction_bits(type), bias = exponent_bias(type);
  int field = (int)(value & 0x7fff) >> fraction, units = (int)value & ((1 << fraction) - 1);
  double magnitude;
  if (field == 2 * bias + 1)
    magnitude = units ? NAN : INFINITY;
  else if (field == 0)
    magnitude = ldexp(units, 1 - bias - fraction);
  else
    magnitude = ldexp(units + (1 << fraction), field - bias - fraction);
  return value & 0x8000 ? -magnitude : magnitude;
}

static scalar float_bits(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static scalar float_from_magnitude(dtype type, bool negative, uint64_t magnitude) {
  // Keep a sticky bit for what a double would round away, so that only the last step rounds.
  if (type != DTYPE_FLOAT64 && magnitude >> 53 && magnitude & 0x7ff)
    magnitude = (magnitude & ~(uint64_t)0x7ff) | 0x800;
  return scalar_from_double(type, negative ? -(double)magnitude : (double)magnitude);
}

scalar scalar_from_integer(dtype type, int64_t value) {
  if (type == DTYPE_BOOL) return value != 0;
  if (dtype_is_float(type))
    return float_from_magnitude(type, value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value);
  return (uint64_t)value & UINT64_MAX >> (64 - dtype_bits(type));
}

scalar scalar_from_double(dtype type, double value) {
  if (type == DTYPE_FLOAT64) return scalar_load(type, &value, 0);
  if (type == DTYPE_FLOAT32) return float_bits((float)value);
  if (dtype_is_half(type)) return half_from_double(type, value);
  if (type == DTYPE_BOOL) return value != 0;
  if (isnan(value)) return 0;
  if (value >= (double)dtype_highest(type)) return dtype_highest(type);
  if (value <= (double)dtype_lowest(type)) return scalar_from_integer(type, dtype_lowest(type));
  return value < 0 ? scalar_from_integer(type, (int64_t)value) : (uint64_t)value;
}

scalar scalar_cast(dtype to, dtype from, scalar value) {
  if (to == from) return value;
  if (dtype_is_float(from)) return scalar_from_double(to, scalar_to_double(from, value));
  if (from == DTYPE_UINT64 && dtype_is_float(to)) return float_from_magnitude(to, false, value);
  return scalar_from_integer(to, scalar_to_integer(from, value));
}

int64_t scalar_to_integer(dtype type, scalar value) {
  int unused = 64 - dtype_bits(type);
  return dtype_is_signed(type) ? (int64_t)(value << unused) >> unused : (int64_t)value;
}

double scalar_to_double(dtype type, scalar value) {
  if (dtype_is_half(type)) return half_to_double(type, value);
  if (type == DTYPE_UINT64) return (double)value;
  if (!dtype_is_float(type)) return (double)scalar_to_integer(type, value);
  union {
    scalar bits;
    float single;
    double wide;
  } pun = {value};
  return type == DTYPE_FLOAT32 ? pun.single : pun.wide;
}
