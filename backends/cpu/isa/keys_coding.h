// Between elements and keys, for the `key` that the including file defines. Elements are handled as
// their bits.
#pragma once

#include "backends/cpu/keys.h"
#include "base/memory.h"

static inline key flipped_bits(coding c) {
  return (c.is_unsigned ? ~highest_key : 0) ^ (c.descends ? -1 : 0);
}

static inline key float_key(key bits, key flip) {
  key magnitude = bits & highest_key;
  return magnitude > infinity_bits ? highest_key : (bits < 0 ? -magnitude : magnitude) ^ flip;
}

// The usual quiet NaN, which is the one that needs no mending.
static inline key nan_bits(void) { return infinity_bits | infinity_bits >> 1; }

static inline key float_bits(key k, key flip) {
  key value = k ^ flip;
  return k == highest_key ? nan_bits()
         : value < 0      ? (key) - (unsigned_key)value | ~highest_key
                          : value;
}

static void encode(coding c, const void *from, void *to, int64_t count) {
  const key *in = from, flip = flipped_bits(c);
  key *out = to;
  if (c.is_float) {
#pragma omp simd
    for (int64_t i = 0; i < count; i++) out[i] = float_key(in[i], flip);
  } else if (flip || from != to) {
#pragma omp simd
    for (int64_t i = 0; i < count; i++) out[i] = in[i] ^ flip;
  }
}

static void decode(coding c, const void *from, void *to, int64_t count) {
  if (!c.is_float) {
    encode(c, from, to, count);
    return;
  }
  const key *in = from, flip = flipped_bits(c);
#pragma omp simd
  for (int64_t i = 0; i < count; i++) ((key *)to)[i] = float_bits(in[i], flip);
}

// The keys of up to KEY_BATCH elements.
static inline const key *keys_of(coding c, const key *elements, int64_t count, key *buffer) {
  if (!c.is_float && !flipped_bits(c)) return elements;
  encode(c, elements, buffer, count);
  return buffer;
}

static void encode_wide(coding c, const void *from, int64_t *to, int64_t count) {
  key buffer[KEY_BATCH];
  const key *keys = keys_of(c, from, count, buffer);
  for (int64_t i = 0; i < count; i++) to[i] = keys[i];
}

static bool needs_mending(const key *elements, int64_t count) {
  key any = 0;
  for (int64_t i = 0; i < count; i++) {
    key bits = elements[i];
    any |=
        -((bits == ~highest_key) | (((bits & highest_key) > infinity_bits) & (bits != nan_bits())));
  }
  return any;
}

// Adds keys to a survey whose highest, while it is sorted, is the key before them.
static void survey_keys(survey *s, const key *keys, int64_t count) {
  key lowest = keys[0], highest = keys[0], ones = keys[0], zeros = ~keys[0];
  key descents = keys[0] < s->highest;
  for (int64_t i = 1; i < count; i++) {
    lowest = MIN(lowest, keys[i]), highest = MAX(highest, keys[i]);
    ones |= keys[i], zeros |= ~keys[i];
    descents |= -(keys[i] < keys[i - 1]);
  }
  s->lowest = MIN(s->lowest, lowest), s->highest = MAX(s->highest, highest);
  s->ones |= (unsigned_key)ones, s->zeros |= (unsigned_key)zeros;
  s->is_unsorted |= descents != 0;
}

static survey survey_elements(coding c, const void *elements, int64_t count) {
  survey s = {INT64_MAX, INT64_MIN};
  key buffer[KEY_BATCH];
  for (const key *next = elements; count > 0; next += MIN(count, KEY_BATCH), count -= KEY_BATCH) {
    int64_t length = MIN(count, KEY_BATCH);
    survey_keys(&s, keys_of(c, next, length, buffer), length);
    s.needs_mending |= c.is_float && needs_mending(next, length);
  }
  return s;
}

// How many of the sorted floats come no later than a zero.
static int64_t end_of_zeros(coding c, const key *sorted, int64_t count) {
  key flip = flipped_bits(c);
  int64_t low = 0, high = count;
  while (low < high) {
    int64_t middle = low + (high - low) / 2;
    if (float_key(sorted[middle], flip) > float_key(0, flip))
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

static void mend(coding c, const void *original, void *sorted, int64_t count) {
  key *zero = (key *)sorted + end_of_zeros(c, sorted, count), *nan = (key *)sorted + count;
  for (int64_t i = count; i--;) {
    key bits = ((const key *)original)[i], magnitude = bits & highest_key;
    if (magnitude == 0) *--zero = bits;
    if (magnitude > infinity_bits) *--nan = bits;
  }
}
